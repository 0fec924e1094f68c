"""Regions that differ between two loads of the same page."""

import asyncio
from dataclasses import dataclass

from irisd.state.model import Node, PageState
from irisd.state.naming import as_element, label
from irisd.state.reading import Reading
from irisd.visual.explain.blame import Blame
from irisd.visual.explain.cause import Cause
from irisd.visual.explain.causes import Pairing
from irisd.visual.explain.evidence import Evidence
from irisd.visual.explain.explanation import compare_states
from irisd.visual.explain.matching import match
from irisd_protocol.findings import Change

_MOST_NAMED = 5


@dataclass
class Restless:
    # Each with all that is in it.
    nodes: frozenset[Node]
    changes: list[Change]


async def find_restless(first: PageState, second: Reading, evidence: Evidence) -> Restless:
    state = second.state

    def subjects() -> list[Node]:
        pairing = Pairing(first, state, match(first, state), evidence)
        restyles = list(Blame(state, pairing.matching, []).restyles())
        found = {_to_mask(cause) for cause in compare_states(pairing, restyles, [], 0)[0]}
        return sorted(
            (n for n in found if not any(o is not n and o.contains(n) for o in found)),
            key=lambda n: n.number,
        )

    nodes = await asyncio.to_thread(subjects)
    described = await second.describe(nodes[:_MOST_NAMED], with_refs=False)
    area, changes = evidence.after_area, []
    for node in nodes[:_MOST_NAMED]:
        element = as_element(state, node).model_copy(update=described.get(node, {}))
        mask = element.selector.rpartition(" >>> ")[2]
        quote = '"' if "'" in mask else "'"
        advice = f"cover it with --mask {quote}{mask}{quote}"
        is_page = node.tag in ("html", "body")
        changes.append(
            Change(
                kind="animation",
                severity="minor",
                description=f"{label(state, node, with_tag=True)} will not hold still; "
                + ("the page differs each time that it loads" if is_page else advice),
                element=element,
                box=node.box.moved(-area.left, -area.top).as_box(),
                mask=None if is_page else mask,
            )
        )
    # Ignoring the whole page would hide every real change.
    parts = (node for node in nodes if node.tag not in ("html", "body"))
    return Restless(frozenset(each for node in parts for each in state.within(node)), changes)


def _to_mask(cause: Cause) -> Node:
    """What comes and goes, or is one of many, is masked by the box around it."""
    node = cause.anchor.host
    if cause.kind in ("added", "displaced") and node.parent:
        node = node.parent
    return next(
        at for at in node.lineage() if all(map(at.contains, cause.members)) or not at.parent
    )
