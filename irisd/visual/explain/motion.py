"""How each node moved or changed its size, apart from what scrolling did."""

import math
import re
from typing import NamedTuple

from irisd.state.model import Node, PageState, Rect
from irisd.visual.explain.matching import Matching

_LEAST = 0.05
_HALOS = ("box-shadow", "text-shadow", "filter", "outline-width", "outline-offset")


class Motion(NamedTuple):
    # In the picture.
    dx: float
    dy: float
    dw: float
    dh: float
    # Within its parent, and its text within it.
    has_shifted: bool
    has_reflowed: bool

    @property
    def has_moved(self) -> bool:
        return abs(self.dx) > _LEAST or abs(self.dy) > _LEAST

    @property
    def is_resized(self) -> bool:
        return abs(self.dw) > _LEAST or abs(self.dh) > _LEAST

    @property
    def is_own(self) -> bool:
        """Whether it did more than ride along with its parent."""
        return self.has_shifted or self.is_resized or self.has_reflowed


AT_REST = Motion(0, 0, 0, 0, False, False)


def find_motion(
    before: PageState, after: PageState, matching: Matching, origin: tuple[float, float]
) -> dict[Node, Motion]:
    """By new node, for those not at rest. `origin` is how far the pictured area itself moved."""
    motions: dict[Node, Motion] = {}
    # How far each node's box differs only because something was scrolled.
    drifts: dict[Node | None, tuple[float, float]] = {None: origin}
    page = (after.scroll[0] - before.scroll[0], after.scroll[1] - before.scroll[1])
    for new in after.nodes:
        old = matching.old_of.get(new)
        x, y = page if new.looks.get("position") == "fixed" else drifts[new.parent]
        outer = motions.get(new.parent, AT_REST) if new.parent else AT_REST
        if old and old.is_rendered and new.is_rendered and "isBoxless" not in new.more:
            dx, dy = new.box.left - old.box.left - x, new.box.top - old.box.top - y
            is_scrolled = page != (0, 0) or (x, y) != origin
            if new.looks.get("position") == "sticky" and is_scrolled:
                x, y, dx, dy = x + dx - outer.dx, y + dy - outer.dy, outer.dx, outer.dy
            if not (old.box.area or old.lines or new.box.area or new.lines) and not new.children:
                dx, dy = outer.dx, outer.dy
            motion = Motion(
                dx,
                dy,
                new.box.width - old.box.width,
                new.box.height - old.box.height,
                abs(dx - outer.dx) > _LEAST or abs(dy - outer.dy) > _LEAST,
                _has_reflowed(old, new),
            )
            if motion.has_moved or motion.is_own:
                motions[new] = motion
        if old:
            was, now = (node.more.get("scroll", (0, 0)) for node in (old, new))
            x, y = x + was[0] - now[0], y + was[1] - now[1]
        drifts[new] = (x, y)
    return motions


def _has_reflowed(old: Node, new: Node) -> bool:
    if len(old.lines) != len(new.lines):
        return True
    if old.more.get("scroll") != new.more.get("scroll"):
        return False
    dx, dy = new.box.left - old.box.left, new.box.top - old.box.top
    return any(
        abs(a - b) > _LEAST * 2
        for first, second in zip(old.lines, new.lines, strict=True)
        for a, b in zip(first.moved(dx, dy), second, strict=True)
    )


def halo(node: Node) -> float:
    """How far past its box it may paint."""
    sizes = " ".join(node.looks[name] for name in _HALOS if name in node.looks)
    reach = [abs(float(size)) for size in re.findall(r"(-?[\d.]+)px", sizes)]
    marker = 48 if node.looks["display"] == "list-item" else 0
    return 3 + marker + 2 * math.fsum(sorted(reach)[-3:])


def footprint(node: Node) -> Rect:
    """All that it may paint, without its children."""
    if node.tag in ("html", "body"):
        return node.box.joined(Rect(0, 0, 1e6, 1e6))
    rect = node.box
    for line in node.lines:
        rect = rect.joined(line.padded(line.height / 4))
    return rect.padded(halo(node) + (40 if "isBoxless" in node.more else 0))
