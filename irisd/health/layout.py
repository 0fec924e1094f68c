"""Faults of layout: overflow, clipped and overlapping text, and covered controls."""

import re
from collections.abc import Iterator

from irisd.health.fault import Fault
from irisd.health.grid import Bands
from irisd.health.layers import Layers, pieces
from irisd.state.model import Node, Rect
from irisd.state.naming import is_icon, label, label_with_text
from irisd.state.sight import Scene, page_overflow

_WIDTHS = ("width", "min-width", "white-space", "margin-left", "left", "right", "margin-right")
_PLACES = ("top", "left", "bottom", "right", "margin-top", "margin-left", "transform", "position")
_MOVES = ("transform", "translate")
_COVERED_SHARE = 0.6
_PARTLY_COVERED_SHARE = 0.4


def sideways_overflow(layers: Layers) -> Iterator[Fault]:
    state, scene = layers.state, layers.scene
    width = state.viewport[0]
    excess = round(state.size[0] - width)
    if excess < 2 or page_overflow(state) in ("hidden", "clip"):
        return

    def reach(node: Node) -> float:
        """How far it sticks out, unless something around it scrolls or clips."""
        sight = scene[node]
        if not node.is_rendered or (
            (bar := sight.floats_with) and bar.looks["position"] == "fixed"
        ):
            return 0
        rects = [node.box.cut_to(sight.own.view), *(r.cut_to(sight.inner.view) for r in node.lines)]
        rects = [rect for rect in rects if rect.area]
        beyond = (rect.right - width for rect in rects)
        before = (-rect.left for rect in rects if sight.own.hard.left < 0)
        return max([*beyond, *before, 0])

    reaches = {node: far for node in state.nodes if (far := reach(node)) > 1}
    furthest = max(reaches.values(), default=0)
    culprit = next((node for node in reaches if reaches[node] >= furthest - 1), state.nodes[0])
    # A box that only grew around its content is not the cause.
    while (
        not any(name in culprit.looks for name in ("width", "position")) and culprit.tag != "table"
    ):
        inner = [child for child in culprit.children if child in reaches]
        is_stretched = any(name.startswith("margin") for name in culprit.looks)
        if len(inner) != 1 or is_stretched or culprit.looks.get("min-width", "0")[0] not in "0a":
            break
        culprit = inner[0]
    yield Fault(
        "horizontal-overflow",
        "serious",
        culprit,
        f"the page overflows sideways by {excess}px, because of "
        f"{label(state, culprit, with_tag=True)}",
        "Let it shrink or wrap, or scroll it in a box with overflow-x: auto.",
        suspects=_WIDTHS,
    )


def clipped_text(layers: Layers) -> Iterator[Fault]:
    state, scene = layers.state, layers.scene
    for node in _readable(layers):
        clips = scene[node].inner
        size = _font_size(node)
        cut = [line for line in node.lines if _is_cut(line, clips.hard, size)]
        if not cut or not any(scene.reachable(node, line).height > size / 4 for line in node.lines):
            continue
        clipper = _clipper_of(scene, node, cut[0], size)
        between = [at for at in node.lineage() if clipper is None or clipper.contains(at)]
        if any(_shortens_on_purpose(at) for at in between):
            continue
        by = label(state, clipper, with_tag=True) if clipper else "the edge of the page"
        yield Fault(
            "clipped-text",
            "moderate",
            node,
            f"{label_with_text(state, node)} is cut off" + ("" if clipper is node else f" by {by}"),
            "Give it room or let it wrap, or end it with text-overflow: ellipsis.",
            other=clipper,
            suspects=("height", "max-height", "width", "max-width", "white-space", "overflow-x"),
            # A slide of a carousel, or a ticker.
            is_doubtful=any(name in at.looks for at in between for name in _MOVES)
            or any("isAnimated" in at.more for at in between),
        )


def overlapping_text(layers: Layers) -> Iterator[Fault]:
    state, scene = layers.state, layers.scene
    cores, reported = Bands[Node](), set[Node]()
    for node in _readable(layers):
        size = _font_size(node)
        for line in node.lines:
            # Lines may share their leading, and neighbours an edge.
            middle = line.centre[1]
            inked = Rect(line.left + 1, middle - size * 0.28, line.right - 1, middle + size * 0.32)
            if line.height > size * 2 or not (core := scene.in_view(node, inked)).area:
                continue
            for rect, other in cores.crossing(core):
                shared = core.cut_to(rect)
                if other is node or node in reported or not _collide(layers, node, other, shared):
                    continue
                reported.add(node)
                moved = node if "position" in node.looks or "position" not in other.looks else other
                yield Fault(
                    "overlapping-text",
                    "moderate",
                    node,
                    f"{label_with_text(state, node)} overlaps {label_with_text(state, other)}",
                    "Give each of them its own room.",
                    other=other if moved is other else None,
                    suspects=(*_PLACES, "height", "line-height", "width"),
                )
            cores.add(core, node)


def covered_content(layers: Layers) -> Iterator[Fault]:
    """A covered control is a fault. Covered text may be a design, so it is only doubtful."""
    state, scene = layers.state, layers.scene
    for node in state.nodes:
        is_usable = node.is_control and "disabled" not in node.more.get("states", "")
        if not (is_usable or (node.lines and not is_icon(node.text))):
            continue
        first = next(iter(node.lines or pieces(state, node)), node.box)
        seen = scene.in_view(node, first) if node.lines else scene.in_view(node).cut_to(first)
        if seen.width < 4 or seen.height < 4 or (not is_usable and _in_control(node)):
            continue
        order = scene.ink_order(node) if node.lines else scene[node].order
        # A bar across the top or the foot of it need not reach its middle.
        spots = [(seen.centre[0], seen.top + seen.height * part) for part in (0.5, 0.35, 0.65)]
        for rect, cover in (entry for spot in spots for entry in layers.over(node, order, *spot)):
            share = seen.cut_to(rect).area / seen.area
            solidity = layers.solidity(cover)
            if share < _PARTLY_COVERED_SHARE or _belongs(cover, node):
                continue
            if solidity < 0.5 and not (is_usable and _takes_clicks(layers, cover, node)):
                continue
            cover = _outermost_cover(cover, node, seen)
            how = "" if solidity else ", which is transparent and takes its clicks"
            is_meant = layers.is_meant_to_cover(cover, node)
            if is_meant and (solidity < 0.5 or not is_usable):
                break
            yield Fault(
                "covered-control" if is_usable else "covered-text",
                "serious",
                node,
                f"{label_with_text(state, node)} is covered by "
                f"{label(state, cover, with_tag=True)}{how}",
                "Move the cover or lower its z-index, or give it pointer-events: none.",
                other=cover,
                suspects=("z-index", *_PLACES, "height"),
                is_doubtful=is_meant
                or not is_usable
                or share < _COVERED_SHARE
                or _is_put_aside(node, cover),
            )
            break


def _readable(layers: Layers) -> Iterator[Node]:
    for node in layers.state.nodes:
        sight = layers.scene[node]
        if node.lines and not sight.is_hidden and sight.opacity > 0.2 and not is_icon(node.text):
            is_turned = "rotate" in node.looks or "rotate" in node.looks.get("transform", "")
            if layers.state.colour(node, "color")[3] > 50 and not is_turned:
                yield node


def _font_size(node: Node) -> float:
    found = re.match(r"[\d.]+", node.looks.get("font-size", ""))
    return float(found[0]) if found else 16


def _is_cut(line: Rect, clip: Rect, size: float) -> bool:
    """A line's box is taller than its letters, so only a cut into them counts."""
    middle = line.centre[1]
    return (
        max(line.right - clip.right, clip.left - line.left) > max(2, size * 0.4)
        or clip.top > middle - size * 0.15
        or clip.bottom < middle + size * 0.2
    )


def _clipper_of(scene: Scene, node: Node, line: Rect, size: float) -> Node | None:
    clipper = scene[node].inner.clipper
    while clipper and not _is_cut(line, clipper.box, size):
        clipper = scene[clipper].own.clipper
    return clipper


def _shortens_on_purpose(node: Node) -> bool:
    return any(name in node.looks for name in ("text-overflow", "-webkit-line-clamp", "mask-image"))


def _collide(layers: Layers, first: Node, second: Node, shared: Rect) -> bool:
    scene = layers.scene
    size = min(_font_size(first), _font_size(second))
    if shared.width < size * 0.6 or shared.height < size * 0.2 or first.text == second.text:
        return False
    # A watermark, or a big numeral behind a title.
    if max(_font_size(first), _font_size(second)) > size * 4:
        return False
    lower, upper = sorted((first, second), key=scene.ink_order)
    is_apart = scene[lower].floats_with is not scene[upper].floats_with
    if is_apart and layers.is_meant_to_cover(upper, lower):
        return False
    is_turning = any(
        "isAnimated" in at.more or re.search("rotate|matrix3d", at.looks.get("transform", ""))
        for node in (first, second)
        for at in node.lineage()
    )
    return not is_turning and not layers.hides(lower, shared)


def _in_control(node: Node) -> bool:
    return any(at.is_control for at in node.lineage())


def _belongs(cover: Node, node: Node) -> bool:
    """Whether the two make one widget, as a field does with its label or its painted stand-in."""
    if node.contains(cover):
        return True
    shared = next(at for at in cover.lineage() if at.contains(node))
    labels = (at for at in cover.lineage() if at.tag == "label" or at.is_control)
    if node.tag in ("input", "select", "textarea"):
        is_toggle = node.role in ("checkbox", "radio", "switch", "file", "slider")
        if any(at.tag == "label" for at in labels) or (is_toggle and shared is node.parent):
            return True
    return shared.is_control


def _takes_clicks(layers: Layers, cover: Node, node: Node) -> bool:
    """For a box that cannot be seen. One that is a control itself, or holds one there, is meant."""
    if cover.looks.get("position") not in ("absolute", "fixed") or "ignoresPointer" in cover.more:
        return False
    inside = layers.state.within(cover)
    return not any(at.is_control and at.box.holds(*node.box.centre) for at in inside)


def _outermost_cover(cover: Node, node: Node, seen: Rect) -> Node:
    """The thing that was placed there, of which `cover` may be just a part."""
    placed = (
        at
        for at in cover.lineage()
        if not at.contains(node) and at.box.holds(*seen.centre) and "position" in at.looks
    )
    return [cover, *placed][-1]


def _is_put_aside(node: Node, cover: Node) -> bool:
    """Stacked slides, a card's back, or a row's swipe actions: one of a set lies on the others."""
    shared = next(at for at in cover.lineage() if at.contains(node))
    own, other = ([at for at in n.lineage() if at.parent is shared] for n in (node, cover))
    are_alike = bool(own and other and own[0].stable_classes & other[0].stable_classes)
    return are_alike or any("isInert" in at.more for at in node.lineage())
