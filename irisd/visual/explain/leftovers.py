"""What the causes leave unexplained: things that moved, and pixels that differ."""

import re
from collections.abc import Iterator

from irisd.state.model import PICTURE_TAGS, Node, Rect
from irisd.state.properties import USUAL, is_paint, sets
from irisd.visual.explain.blame import has_new_markup
from irisd.visual.explain.cause import Cause
from irisd.visual.explain.causes import Pairing, edit_cause
from irisd.visual.explain.edits import Edit
from irisd.visual.explain.evidence import Evidence
from irisd.visual.explain.motion import footprint, halo
from irisd.visual.pixels.regions import find_regions

_UNSEEN = re.compile(
    r"(-\w+-)?(cursor|transition|pointer-events|user-select|will-change|scroll-|touch-action"
    r"|caret|tap-highlight|overscroll|font-display)"
)
_MOST_REGIONS = 30
_MOST_ORPHANS = 10
_LEAST_SHARE = 0.02


def moving_edits(pairing: Pairing, causes: list[Cause], edits: list[Edit]) -> list[Cause]:
    """Edits that states say nothing of, where something moved and no other cause is near."""
    places = [n for c in causes if c.moves_things for n in (c.anchor, *c.members)]
    explained = {at for node in places for at in node.lineage()}
    found = []
    for edit in _unused(causes, edits):
        if is_paint(edit.name) and not edit.name.startswith("overflow"):
            continue
        nodes = [
            node
            for node in _unrecorded_targets(edit)
            if pairing.stirs_within(node) and node not in explained and node not in pairing.ignored
        ]
        if nodes and not any(at in places for at in nodes[0].lineage()):
            found.append(edit_cause(pairing, edit, nodes, moves_things=True))
    return found


def unmoved_movers(pairing: Pairing, causes: list[Cause], edits: list[Edit]) -> list[Cause]:
    """If things moved and no cause moves anything: the first of them to do so by itself."""
    if any(cause.moves_things for cause in causes):
        return []
    nodes, old_of = pairing.after.nodes, pairing.matching.old_of
    stirred = [nodes[number] for number in pairing.stirred]
    if any(node in pairing.ignored for node in stirred):
        return []
    # What is masked may change its size, as long as nothing else has to move for it.
    if any("isMasked" in node.more for node in stirred):
        stirred = [node for node in stirred if pairing.motion(node).has_shifted]
    innermost = [
        node
        for node, following in zip(stirred, [*stirred[1:], None], strict=False)
        if not (following and node.contains(following)) and pairing.is_seen(old_of[node], node)
    ]
    resized = [node for node in innermost if pairing.motion(node).is_resized]
    lettered = [node for node in innermost if pairing.motion(node).has_reflowed]
    fonts = [edit for edit in edits if edit.declared.selector == "@font-face"]
    if fonts and lettered:
        return [edit_cause(pairing, fonts[0], lettered, moves_things=True)]
    first = (resized or innermost)[:1]
    marked = (at for node in first for at in node.lineage() if has_new_markup(pairing.matching, at))
    if at := next(marked, None):
        return [Cause("markup", at, old_of[at], at, members=[at], moves_things=True)]
    return [Cause("motion", n, old_of[n], n, members=[n], moves_things=True) for n in first]


def pixel_causes(
    pairing: Pairing, causes: list[Cause], edits: list[Edit], tolerated: int
) -> tuple[list[Cause], int]:
    """Also returns how many pixels are still unexplained. Up to `tolerated` make no cause."""
    evidence = pairing.evidence
    if evidence is None:
        return [], 0
    touched, counted = evidence.unexplained(*_explained(pairing, causes, evidence))
    found = list(_moved_pictures(pairing, causes, evidence))
    if not touched.any():
        return found, 0
    for edit in _unused(causes, edits):
        nodes = _unrecorded_targets(edit)
        if nodes := [node for node in nodes if evidence.within(touched, footprint(node)).any()]:
            found.append(edit_cause(pairing, edit, nodes, moves_things=False))
    for node in (member for cause in found for member in cause.members):
        evidence.within(counted, footprint(node))[:] = False
    count = int(counted.sum())
    if count <= tolerated:
        return found, count
    by_node: dict[Node, Cause] = {}
    for region in find_regions(counted, _MOST_REGIONS)[0]:
        area = Rect.sized(region.x, region.y, region.width, region.height)
        area = area.moved(evidence.after_area.left, evidence.after_area.top)
        node = _smallest_around(pairing, area)
        old = pairing.matching.old_of.get(node)
        cause = by_node.setdefault(
            node, Cause("pixels", node, old, node, members=[node], area=area)
        )
        cause.area = area.joined(cause.area or area)
        cause.pixels += region.pixels
    return found + list(by_node.values())[:_MOST_ORPHANS], count


def _unused(causes: list[Cause], edits: list[Edit]) -> Iterator[Edit]:
    used = {edit for cause in causes for edit in cause.edits}
    names = {name for cause in causes for name in cause.properties}
    for edit in edits:
        is_told = edit.name.startswith("--") and names
        if edit not in used and not is_told and not _UNSEEN.match(edit.name):
            yield edit


def _unrecorded_targets(edit: Edit) -> list[Node]:
    """Where a state holds the property and it did not change, the edit lost the cascade."""
    names = [name for name in USUAL if sets(edit.name, name)]

    def is_recorded(node: Node, pseudo: str) -> bool:
        if pseudo or node.tag in PICTURE_TAGS or node.tag == "select":
            return False
        return any(name in node.looks for name in names) and edit.name != "background"

    nodes = {node for node, pseudo in edit.targets if not is_recorded(node, pseudo)}
    return sorted((node for node in nodes if node.is_rendered), key=lambda node: node.number)


def _explained(
    pairing: Pairing, causes: list[Cause], evidence: Evidence
) -> tuple[list[Rect], list[Rect]]:
    before, after, old_of = pairing.before, pairing.after, pairing.matching.old_of
    olds = {node for node in before.nodes if "isMasked" in node.more}
    news = {node for node in after.nodes if "isMasked" in node.more} | pairing.ignored
    for cause in causes:
        for member in cause.members:
            news.update(() if member in news else after.within(member))
        olds.update(before.within(cause.old) if cause.old else ())
        olds.update(cause.lost)
    edges: list[Rect] = []
    for node, motion in pairing.motions.items():
        if motion.has_moved or motion.has_reflowed or _stretches(node):
            news.add(node)
        else:
            edges += _edges(old_of[node].box, node.box, halo(node) + _roundness(node))
    olds |= {old_of[node] for node in news if node in old_of}
    olds |= {node for node in before.nodes if node not in pairing.matching.new_of and causes}
    if causes or pairing.ignored:
        shared = [min(evidence.before.shape[n], evidence.after.shape[n]) for n in (1, 0)]
        corner = evidence.after_area[:2]
        edges += [
            Rect(shared[0], 0, 1e6, 1e6).moved(*corner),
            Rect(0, shared[1], 1e6, 1e6).moved(*corner),
        ]
    painted = (
        [
            footprint(node)
            for node in side
            if node.is_rendered and (node.box.area or node.lines or node.is_pseudo)
        ]
        for side in (olds, news)
    )
    return next(painted), next(painted) + edges


def _stretches(node: Node) -> bool:
    """Whether all of it is drawn anew when its size changes."""
    is_drawn = node.tag in PICTURE_TAGS or node.is_control or "background-image" in node.looks
    return is_drawn or any(child.is_pseudo for child in node.children)


def _roundness(node: Node) -> float:
    sizes = (
        node.looks.get(n, "")
        for n in ("border-radius", "border-right-width", "border-bottom-width")
    )
    return sum(
        1e3 if "%" in size else float((re.findall(r"[\d.]+", size) or [0])[0]) for size in sizes
    )


def _edges(old: Rect, new: Rect, reach: float) -> list[Rect]:
    whole = old.joined(new).padded(reach)
    strips = []
    if old.right != new.right:
        strips.append(whole._replace(left=min(old.right, new.right) - reach))
    if old.bottom != new.bottom:
        strips.append(whole._replace(top=min(old.bottom, new.bottom) - reach))
    return strips


def _moved_pictures(pairing: Pairing, causes: list[Cause], evidence: Evidence) -> Iterator[Cause]:
    """Moving explains where a picture is, and not that it shows something else."""
    told = {member for cause in causes for member in cause.members}
    repainted = {member for c in causes if not c.moves_things for member in c.members}
    for node, motion in pairing.motions.items():
        if node.tag not in ("img", "canvas", "video") or motion.is_resized or node in told:
            continue
        old = pairing.matching.old_of[node]
        is_whole = pairing.new_scene.in_view(node) == node.box and node not in pairing.ignored
        if is_whole and pairing.old_scene.in_view(old) == old.box and not repainted:
            differing = evidence.differing_inside(old.box, node.box) or 0
            if differing > node.box.area * _LEAST_SHARE and not _is_overlaid(pairing, node):
                yield Cause(
                    "pixels", node, old, node, members=[node], area=node.box, pixels=differing
                )


def _is_overlaid(pairing: Pairing, picture: Node) -> bool:
    """What lies over a picture, or shows through it, may not have moved with it."""
    motion = pairing.motion(picture)
    return any(
        node.box.cut_to(picture.box.padded(abs(motion.dy))).area
        and pairing.motion(node)[:2] != motion[:2]
        and (
            "background-image" in node.looks
            or ("position" in node.looks and not node.contains(picture))
        )
        for node in pairing.after.nodes
    )


def _smallest_around(pairing: Pairing, area: Rect) -> Node:
    nodes = pairing.after.nodes
    around = (
        node
        for node in reversed(nodes)
        if not node.is_pseudo
        and area.cut_to(node.box.padded(2)).area >= area.area * 0.8
        and pairing.new_scene.is_shown(node)
    )
    return min(around, key=lambda node: (bool(node.children), node.box.area), default=nodes[0])
