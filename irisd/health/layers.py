"""What lies over and under a spot of the page."""

import re
from functools import cached_property

from irisd.health.grid import Bands
from irisd.state.model import PICTURE_TAGS, Node, PageState, Rect, Rgba
from irisd.state.sight import Order, scene_of

_SOLID = 0.9
_MEANT_ROLES = {"dialog", "alertdialog", "menu", "listbox", "tooltip", "alert", "status"}
_MEANT_NAMES = re.compile(
    r"modal|dialog|backdrop|drawer|offcanvas|dropdown|menu|popover|popup|tooltip|toast|snackbar"
    r"|lightbox|autocomplete|suggest|picker|consent|cookie",
    re.IGNORECASE,
)


class Layers:
    def __init__(self, state: PageState) -> None:
        self.state = state
        self.scene = scene_of(state)

    @cached_property
    def _boxes(self) -> Bands[Node]:
        """Those that paint, and those that are placed where they could take a click."""
        boxes, foot = Bands[Node](), self.state.scroll[1] + self.state.viewport[1]
        for node in self.state.nodes:
            is_placed = "position" in node.looks and not node.is_pseudo
            if (is_placed or self.solidity(node)) and "isBoxless" not in node.more:
                for piece in pieces(self.state, node):
                    if (seen := self.scene.in_view(node).cut_to(piece)).area:
                        boxes.add(seen, node)
                # A bar at the foot also covers what it will lie on at the end of the page.
                is_at_foot = (
                    abs(node.box.bottom - foot) < 2 and node.box.top > self.state.scroll[1] + 1
                )
                if (
                    is_at_foot
                    and node.looks.get("position") == "fixed"
                    and self.scene.is_shown(node)
                ):
                    boxes.add(node.box.moved(0, self.state.size[1] - foot), node)
        return boxes

    def solidity(self, node: Node) -> float:
        """How much of what is behind it a box hides. What a picture hides is a guess."""
        if node.tag in ("img", "video", "iframe", "canvas") or "background-image" in node.looks:
            return self.scene[node].opacity * _SOLID
        return self.scene[node].opacity * self.state.colour(node, "background-color")[3] / 255

    def over(self, node: Node, order: Order, x: float, y: float) -> list[tuple[Rect, Node]]:
        """The boxes at a spot that are drawn later than `order`, the topmost first."""
        found = [
            (rect, other)
            for rect, other in self._boxes.at(x, y)
            if self.scene[other].order > order and not other.contains(node)
        ]
        return sorted(found, key=lambda entry: self.scene[entry[1]].order, reverse=True)

    def hides(self, node: Node, rect: Rect) -> bool:
        """Whether something solid is drawn over the middle of this piece of its text."""
        above = self.over(node, self.scene.ink_order(node), *rect.centre)
        return any(self.solidity(other) > 0.3 for _, other in above)

    def backdrop(self, node: Node, x: float, y: float) -> Rgba | None:
        """The colour behind its text at a spot. None if a picture or an effect has a part in it."""
        ink = self.scene.ink_order(node)
        found = [each for _, each in self._boxes.at(x, y) if self.scene[each].order < ink]
        found += [each for each in node.lineage() if each.tag in ("html", "body") or each is node]
        layers = []
        for each in sorted(set(found), key=lambda each: self.scene[each].order, reverse=True):
            if is_patterned(each):
                return None
            if (colour := self.state.colour(each, "background-color"))[3]:
                layers.append(colour)
            if colour[3] == 255:
                break
        else:
            # With no background of its own, a page is white or, in a dark scheme, nearly black.
            if self.state.nodes[0].more.get("isDark"):
                layers.append((18, 18, 18, 255))
        mixed: Rgba = (255, 255, 255, 255)
        for colour in reversed(layers):
            mixed = blend(colour, mixed)
        return mixed

    def is_meant_to_cover(self, cover: Node, covered: Node) -> bool:
        """Dialogs, menus and the like, and bars that the page can be scrolled out from under."""
        for at in cover.lineage():
            if at.contains(covered):
                break
            names = f"{at.tag} {at.id} {at.classes}"
            if at.role in _MEANT_ROLES or "isTopLayer" in at.more or _MEANT_NAMES.search(names):
                return True
        bar = self.scene[cover].floats_with
        if bar is None or bar is self.scene[covered].floats_with:
            return False
        width, height = self.state.viewport
        if bar.box.width >= width * 0.9 and bar.box.height >= height * 0.9:
            return self._has_dialog or self._holds_panel(bar)
        return self._scrolls_clear(covered, bar)

    @cached_property
    def _has_dialog(self) -> bool:
        dialogs = (node for node in self.state.nodes if node.role in ("dialog", "alertdialog"))
        return any(map(self.scene.is_shown, dialogs))

    def _holds_panel(self, veil: Node) -> bool:
        """Whether there is something to use or read on a layer that fills the screen."""
        order = self.scene[veil].order
        return any(
            self.scene[node].order > order and self.scene.shows_content(node)
            for node in self.state.nodes
        )

    def _scrolls_clear(self, node: Node, bar: Node) -> bool:
        if self.scene[node].floats_with:
            return bar.looks["position"] == "sticky"
        if any(at.looks.get("overflow-y") in ("auto", "scroll") for at in node.lineage()):
            return True
        scrolled, height = self.state.scroll[1], self.state.viewport[1]
        room_below = self.state.size[1] - height - scrolled
        clears_upward = node.box.bottom - room_below <= bar.box.top and bar.box.top > scrolled + 1
        has_room_under = bar.box.bottom + node.box.height < scrolled + height
        clears_downward = has_room_under and node.box.top + scrolled >= bar.box.bottom - 1
        return clears_upward or clears_downward or (bar.looks["position"] == "sticky")


def pieces(state: PageState, node: Node) -> list[Rect]:
    """The box of an element that runs over several lines holds much that is not the element."""
    if "isWrapped" not in node.more:
        return [node.box]
    return [line for each in state.within(node) for line in each.lines]


def is_patterned(node: Node) -> bool:
    return (
        node.tag in PICTURE_TAGS
        or any(name in node.looks for name in ("background-image", "backdrop-filter", "filter"))
        or "inset" in node.looks.get("box-shadow", "")
    )


def blend(top: Rgba, under: Rgba) -> Rgba:
    share = top[3] / 255
    red, green, blue = (round(top[n] * share + under[n] * (1 - share)) for n in range(3))
    return red, green, blue, 255


def contrast(first: Rgba, second: Rgba) -> float:
    """As WCAG defines it."""

    def luminance(colour: Rgba) -> float:
        parts = (part / 255 for part in colour[:3])
        linear = [p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts]
        return float(0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2])

    darker, lighter = sorted(map(luminance, (first, second)))
    return (lighter + 0.05) / (darker + 0.05)


def as_hex(colour: Rgba) -> str:
    return "#" + bytes(colour if colour[3] < 255 else colour[:3]).hex()
