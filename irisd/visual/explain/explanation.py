"""Explaining what differs between an old state and a page as it is now."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

from irisd.origins.markup import MarkupOrigins, Wanted
from irisd.origins.styles import StyleOrigins
from irisd.state.model import Node, PageState
from irisd.state.reading import Reading
from irisd.visual.explain import consequences, leftovers
from irisd.visual.explain.blame import Blame, Restyle
from irisd.visual.explain.cause import Cause
from irisd.visual.explain.causes import Pairing, content_causes, style_causes, without_fitted
from irisd.visual.explain.edits import Edit, find_edits, spellings_of
from irisd.visual.explain.evidence import Evidence
from irisd.visual.explain.folding import fold_repeats, with_pseudo_edits
from irisd.visual.explain.matching import Matching, match
from irisd.visual.explain.wording import as_change, severity_of
from irisd_protocol.findings import SEVERITIES, Change

MOST_CHANGES = 40
_MOST_CASCADES = 25
_MOST_SOURCED = 15
_VAST_SHARE = 0.1
_VAGUE = ("motion", "pixels")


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
    causes = with_pseudo_edits(causes, edits)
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
            cause.kind in _VAGUE,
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
    is_news: Callable[[Cause], bool] = lambda _: True,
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
    causes = list(filter(is_news, causes))
    told = causes[:MOST_CHANGES]
    await _add_sources(pairing, reading, styles, told[:_MOST_SOURCED])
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


async def _add_sources(
    pairing: Pairing, reading: Reading, styles: StyleOrigins, causes: list[Cause]
) -> None:
    before, after = pairing.before, pairing.after
    for cause in causes:
        if cause.edits and not cause.edits[0].is_of_lost_sheet:
            edit = cause.edits[0]
            cause.source = await styles.of_declared(edit.declared, is_removed=not edit.new)
    # No declaration differs, so if the sheets do, it is their order that changed the winner.
    unedited = [
        c for c in causes if c.kind == "style" and not c.edits and before.sheets != after.sheets
    ]
    asked = [(cause.members[0], next(iter(cause.properties))) for cause in unedited]
    for cause, chain in zip(unedited, await styles.winning(asked), strict=True):
        cause.source = chain[0].source if chain else None
    edited = {name for name, digest in after.modules.items() if before.modules.get(name) != digest}
    written = [c for c in causes if _is_markup(c) or _is_in_script(c, reading)]
    wanted = [_wanted(pairing, cause) for cause in written]
    for cause, source in zip(
        written, await MarkupOrigins(reading, edited).find(wanted), strict=True
    ):
        cause.source = source


def _is_markup(cause: Cause) -> bool:
    return not cause.edits and cause.kind not in (*_VAGUE, "style")


def _is_in_script(cause: Cause, reading: Reading) -> bool:
    """A style that a component makes up has no file but the component's."""
    sheet = reading.sheets.get(cause.edits[0].declared.sheet) if cause.edits else None
    return sheet is not None and cause.source is None and not sheet.url


def _wanted(pairing: Pairing, cause: Cause) -> Wanted:
    node, old = cause.node, cause.old
    if node is None:
        siblings = [each for each in cause.anchor.children if not each.is_pseudo]
        following = [each for each in siblings if each.number >= cause.position]
        neighbours = following[:1] or siblings[-1:]
        return Wanted(cause.anchor, neighbours=neighbours, is_gap=True, is_last=not following)
    if cause.kind == "markup" and old:
        return Wanted(
            node, [name for name in node.classes.split() if name not in old.classes.split()]
        )
    if cause.kind == "text" and old:
        text = node.text or node.more.get("content", "")
        fresh = [word for word in text.split() if word not in old.text.split()]
        return Wanted(node, [text, *fresh[:3]])
    if cause.kind == "picture":
        return Wanted(node, [node.more.get("content", "").partition("?")[0]])
    if cause.edits:
        return Wanted(node, [cause.edits[0].declared.value], is_scripted=True)
    texts = (each.text for each in pairing.after.within(node) if each.text and not each.is_pseudo)
    return Wanted(node, [next(texts, ""), node.classes])
