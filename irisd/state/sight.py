"""What can be seen of each node, and what is drawn over what. It is worked out from a state."""

import math
import re
from dataclasses import dataclass

from irisd.state.model import PICTURE_TAGS, Node, PageState, Rect, per_state

EVERYWHERE = Rect(-math.inf, -math.inf, math.inf, math.inf)
NOWHERE = Rect(0, 0, 0, 0)
_SMALLEST_SEEN = 1.5  # screen-reader-only boxes are one pixel
_DRAWN_ROLES = ("img", "progressbar", "meter")
_FAINTEST = 0.02
_TRANSFORMS = ("transform", "translate", "rotate", "scale", "filter", "backdrop-filter")
_MAKES_CONTEXT = (*_TRANSFORMS, "opacity", "clip-path", "mask-image")
_CUT_AWAY = re.compile(r"rect\(([01]px),? \1,? \1,? \1\)|inset\((50|100)%\)|circle\(0.*")

# Layers from the root's inward. A greater one is drawn later.
Order = tuple[tuple[float, int, int], ...]


@dataclass(slots=True, frozen=True)
class Clips:
    hard: Rect  # what no scrolling gets past
    view: Rect  # what shows as things are scrolled now
    clipper: Node | None


@dataclass(slots=True)
class Sight:
    opacity: float
    is_hidden: bool
    own: Clips
    inner: Clips
    for_absolute: Clips
    for_fixed: Clips
    context: Order
    group: tuple[float, int, int]
    is_atomic: bool
    order: Order
    # The nearest node, itself included, that stays put while the page scrolls.
    floats_with: Node | None


class Scene:
    def __init__(self, state: PageState) -> None:
        self._sights: list[Sight] = []
        page = Clips(_page_clip(state), EVERYWHERE, None)
        screen = Rect.sized(*state.scroll, *state.viewport)
        fixed = Clips(screen, screen, None)
        outside = Sight(1, False, page, page, page, fixed, (), (0, 0, 0), False, (), None)
        for node in state.nodes:
            outer = self._sights[node.parent.number] if node.parent else outside
            self._sights.append(_sight(node, outer))

    def __getitem__(self, node: Node) -> Sight:
        return self._sights[node.number]

    def reachable(self, node: Node, rect: Rect | None = None) -> Rect:
        """The part of its box, or of something in it, that a user could scroll to and see."""
        sight = self._sights[node.number]
        if sight.is_hidden or sight.opacity < _FAINTEST:
            return NOWHERE
        seen = rect.cut_to(sight.inner.hard) if rect else node.box.cut_to(sight.own.hard)
        thinnest = 0.4 if seen == node.box and max(seen.width, seen.height) > 2 else _SMALLEST_SEEN
        return seen if seen.width >= thinnest and seen.height >= thinnest else NOWHERE

    def in_view(self, node: Node, rect: Rect | None = None) -> Rect:
        """The part that a full-page picture shows."""
        sight = self._sights[node.number]
        seen = self.reachable(node, rect).cut_to((sight.inner if rect else sight.own).view)
        return seen if seen.area else NOWHERE

    def is_shown(self, node: Node) -> bool:
        return any(self.reachable(node, rect).area for rect in (None, *node.lines))

    def is_scrolled_away(self, node: Node) -> bool:
        """Whether its box would have to be scrolled to show it."""
        rect = node.lines[0] if node.lines else None
        return self.in_view(node, rect).area < self.reachable(node, rect).area / 2

    def stand_in(self, node: Node) -> Node:
        """Itself, or the box that it is scrolled away in."""
        return (self.is_scrolled_away(node) and self[node].own.clipper) or node

    def shows_content(self, node: Node) -> bool:
        """Whether it is, in itself, something to read or use."""
        if node.lines and any(self.reachable(node, line).area for line in node.lines):
            return True
        is_content = node.is_control or node.tag in PICTURE_TAGS or node.role in _DRAWN_ROLES
        is_content = is_content or "isMasked" in node.more
        return is_content and self.reachable(node).area > 0

    def ink_order(self, node: Node) -> Order:
        """Text is drawn over the backgrounds of all the blocks in its layer."""
        sight = self._sights[node.number]
        return (*sight.context, sight.group, (1, node.number, 1))


scene_of = per_state(Scene)


def page_overflow(state: PageState) -> str:
    """The `overflow-x` that the root, or failing that the body, gives the viewport."""
    roots = [node for node in state.nodes[:1] for node in (node, *node.children)]
    found = (node.looks.get("overflow-x") for node in roots if node.tag in ("html", "body"))
    return next(filter(None, found), "visible")


def _page_clip(state: PageState) -> Rect:
    width = state.viewport[0]
    if page_overflow(state) in ("hidden", "clip"):
        return Rect(0, 0, width, math.inf)
    # A right-to-left page scrolls leftwards.
    is_leftward = state.size[0] > width and all(n.box.right <= width + 1 for n in state.nodes)
    return Rect(width - state.size[0] if is_leftward else 0, 0, math.inf, math.inf)


def _sight(node: Node, outer: Sight) -> Sight:
    looks = node.looks
    position, display = looks.get("position"), looks["display"]
    own = outer.for_absolute if position == "absolute" else outer.inner
    own = outer.for_fixed if position == "fixed" else own
    if any(_CUT_AWAY.fullmatch(looks[name]) for name in ("clip", "clip-path") if name in looks):
        own = Clips(NOWHERE, NOWHERE, node)
    inner = _inner_clips(node, own)
    holds_fixed = node.tag == "iframe" or any(name in looks for name in _TRANSFORMS)
    is_cut_away = own.hard is NOWHERE

    context, group, is_atomic = outer.context, outer.group, outer.is_atomic
    is_context = position in ("fixed", "sticky") or "z-index" in looks or node.tag == "iframe"
    order: Order
    if "isTopLayer" in node.more:
        context, group, is_atomic = ((math.inf, 1, node.number),), (0, 0, 0), False
        order = context
    elif is_context or any(name in looks for name in _MAKES_CONTEXT):
        context = (*context, (float(looks.get("z-index", 0)), 1, node.number))
        group, is_atomic, order = (0, 0, 0), False, context
    else:
        if position:
            group, is_atomic = (0, 1, node.number), False
        else:
            is_item = node.parent and re.search("flex|grid", node.parent.looks["display"])
            is_inline = display.startswith("inline") or node.tag in PICTURE_TAGS
            is_atomic = is_atomic or bool(is_item) or is_inline or "float" in looks
        order = (*context, group, (is_atomic, node.number, 0))
    is_frame_hidden = outer.is_hidden and node.tag == "html"
    return Sight(
        opacity=0 if is_frame_hidden else outer.opacity * float(looks.get("opacity", 1)),
        is_hidden=display == "none" or "visibility" in looks,
        own=own,
        inner=inner,
        for_absolute=inner if position or holds_fixed or is_cut_away else outer.for_absolute,
        for_fixed=inner if holds_fixed or is_cut_away else outer.for_fixed,
        context=context,
        group=group,
        is_atomic=is_atomic,
        order=order,
        floats_with=node if position in ("fixed", "sticky") else outer.floats_with,
    )


def _inner_clips(node: Node, own: Clips) -> Clips:
    across, down = (node.looks.get(f"overflow-{axis}") for axis in "xy")
    if node.tag == "iframe":
        across = down = "auto"
    is_viewports = node.tag == "html" or (
        node.tag == "body" and node.parent and "overflow-y" not in node.parent.looks
    )
    if not (across or down) or is_viewports:
        return own
    box = node.box
    edges = Rect(
        box.left if across else -math.inf,
        box.top if down else -math.inf,
        box.right if across else math.inf,
        box.bottom if down else math.inf,
    )
    hard = own.hard.cut_to(edges)
    if min(hard.width, hard.height) < _SMALLEST_SEEN:
        return Clips(NOWHERE, NOWHERE, node)
    if across in ("auto", "scroll"):
        hard = Rect(-math.inf, hard.top, math.inf, hard.bottom)
    if down in ("auto", "scroll"):
        hard = Rect(hard.left, -math.inf, hard.right, math.inf)
    return Clips(hard, own.view.cut_to(edges), node)
