"""Explaining what differs between an old state and a page as it is now."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

from irisd.origins.styles import StyleOrigins
from irisd.state.model import Node, PageState
from irisd.state.reading import Reading
from irisd.visual.explain import consequences, leftovers
from irisd.visual.explain.blame import Blame, Restyle
from irisd.visual.explain.cause import VAGUE, Cause
from irisd.visual.explain.causes import Pairing, content_causes, style_causes, without_fitted
from irisd.visual.explain.edits import Edit, find_edits, spellings_of
from irisd.visual.explain.evidence import Evidence
from irisd.visual.explain.folding import fold_repeats, with_pseudo_edits, without_knock_ons
from irisd.visual.explain.matching import Matching, match
from irisd.visual.explain.sourcing import add_sources
from irisd.visual.explain.wording import as_change, severity_of
from irisd_protocol.findings import SEVERITIES, Change

MOST_CHANGES = 40
_MOST_CASCADES = 25
_MOST_SOURCED = 15
_VAST_SHARE = 0.1


@dataclass
class Explanation:
    pairing: Pairing
    causes: list[Cause]
    changes: list[Change]
    omitted: int
    # Differing pixels that nothing explains, but that are few enough to let pass.
    tolerated: int


def compare_states(
    pairing: Pairing, restyles: list[Restyle], edits: list[Edit], max_diff_ratio: float
) -> tuple[list[Cause], int]:
    """The causes, worst first, and the count of tolerated pixels. It is pure."""
    causes = without_fitted(pairing, style_causes(pairing, restyles) + content_causes(pairing))
    causes = without_knock_ons(with_pseudo_edits(causes, edits))
    causes += leftovers.moving_edits(pairing, causes, edits)
    causes += leftovers.unmoved_movers(pairing, causes, edits)
    consequences.add_followers(pairing, causes)
    causes += consequences.add_losses(pairing, causes)
    causes += consequences.add_harms(pairing, causes)
    causes = [cause for cause in causes if _reaches_picture(pairing, cause)]
    area = pairing.evidence.difference.counted.size if pairing.evidence else 0
    tolerance = int(area * max_diff_ratio)
    painted, unexplained = leftovers.pixel_causes(pairing, causes, edits, tolerance)
    vague = [
        c for c in painted if c.kind == "pixels" and c.anchor.tag not in ("img", "svg", "video")
    ]
    if vague and sum(cause.pixels for cause in vague) > area * _VAST_SHARE:
        max(vague, key=lambda cause: cause.pixels).is_vast = True
    causes = fold_repeats(causes + painted)
    causes.sort(
        key=lambda cause: (
            SEVERITIES.index(severity_of(pairing, cause)),
            cause.kind in VAGUE,
            not cause.edits,
            cause.place,
        )
    )
    return causes, unexplained if unexplained <= tolerance else 0


async def explain(
    before: PageState,
    reading: Reading,
    evidence: Evidence | None,
    *,
    max_diff_ratio: float = 0,
    ignoring: Callable[[Matching], frozenset[Node]] = lambda _: frozenset(),
    is_news: Callable[[Matching, Cause], bool] = lambda *_: True,
    with_refs: bool = False,
) -> Explanation:
    after = reading.state
    edits = await asyncio.to_thread(find_edits, before, after)
    await _find_targets(reading, edits)

    def pair() -> tuple[Pairing, list[Restyle]]:
        matching = match(before, after)
        pairing = Pairing(before, after, matching, evidence, ignoring(matching))
        return pairing, list(Blame(after, pairing.matching, edits).restyles())

    pairing, restyles = await asyncio.to_thread(pair)
    styles = StyleOrigins(reading)
    restyles = await _choose_suspects(styles, restyles)
    causes, tolerated = await asyncio.to_thread(
        compare_states, pairing, restyles, edits, max_diff_ratio
    )
    causes = [cause for cause in causes if is_news(pairing.matching, cause)]
    told = causes[:MOST_CHANGES]
    await add_sources(pairing, reading, styles, told[:_MOST_SOURCED])
    changes = [as_change(pairing, cause) for cause in told]
    subjects = [cause.harms[0].node if cause.harms else cause.node for cause in told]
    described = await reading.describe([node for node in subjects if node], with_refs=with_refs)
    for change, node in zip(changes, subjects, strict=True):
        if change.element and node in described:
            change.element = change.element.model_copy(update=described[node])
    return Explanation(pairing, told, changes, len(causes) - len(told), tolerated)


def _reaches_picture(pairing: Pairing, cause: Cause) -> bool:
    members = ((pairing.matching.old_of.get(node), node) for node in cause.members)
    return (
        bool(cause.followers or cause.lost or cause.harms)
        or pairing.is_pictured(cause.old, cause.node)
        or any(pairing.is_pictured(*pair) for pair in members)
    )


async def _find_targets(reading: Reading, edits: list[Edit]) -> None:
    spellings = spellings_of(reading.state) if edits else {}
    wanted: defaultdict[tuple[str, tuple[str, ...]], list[tuple[Edit, str]]] = defaultdict(list)
    for edit in edits:
        for selector, conditions, pseudo in edit.queries(spellings):
            wanted[selector, conditions].append((edit, pseudo))
    for askers, nodes in zip(wanted.values(), await reading.matching(list(wanted)), strict=True):
        for edit, pseudo in askers:
            edit.targets.update((node, pseudo) for node in nodes)


async def _choose_suspects(styles: StyleOrigins, restyles: list[Restyle]) -> list[Restyle]:
    """Where several edits could have done it, the browser's cascade says which one did."""
    doubts: dict[tuple[tuple[Edit, ...], str], Node] = {}
    for restyle in restyles:
        if len(restyle.suspects) > 1 and len(doubts) < _MOST_CASCADES:
            doubts.setdefault((restyle.suspects, restyle.name), restyle.node)
    chains = await styles.winning([(node, name) for (_, name), node in doubts.items()])
    chosen = {
        doubt: next(
            (edit for won in chain for edit in doubt[0] if won.is_written_as(edit.new)), None
        )
        for doubt, chain in zip(doubts, chains, strict=True)
    }

    def settle(restyle: Restyle) -> Restyle:
        if len(restyle.suspects) < 2:
            return restyle
        # If no edit wins now, one that won before has been taken away.
        removed = (edit for edit in restyle.suspects if not edit.new)
        edit = chosen.get((restyle.suspects, restyle.name)) or next(removed, restyle.suspects[0])
        applies = (at for at in restyle.node.lineage() if (at, "") in edit.targets)
        at = restyle.at if edit is restyle.suspects[0] else next(applies, restyle.at)
        return replace(restyle, suspects=(edit,), at=at)

    return list(map(settle, restyles))
