"""What the two pictures say about a part of the page."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from irisd.state.model import Rect
from irisd.visual.pixels.difference import Difference, compare
from irisd.visual.pixels.images import Picture

Mask = NDArray[np.bool_]


@dataclass
class Evidence:
    before: Picture
    after: Picture
    # The part of its document that each picture shows.
    before_area: Rect
    after_area: Rect
    difference: Difference
    threshold: float
    # Whether only what is pictured counts. If not, the states alone speak for the rest.
    is_whole: bool

    def shows(self, old: Rect | None, new: Rect | None) -> bool:
        """Whether any pixel differs there, by however little."""
        for rect, area in ((old, self.before_area), (new, self.after_area)):
            if rect and rect.area:
                if self.difference.touched[_slices(rect, area)].any():
                    return True
                if not self.is_whole and rect.cut_to(area) != rect:
                    return True
        return False

    def includes(self, old: Rect | None, new: Rect | None) -> bool:
        pictured = ((old, self.before_area), (new, self.after_area))
        return not self.is_whole or any(rect and rect.cut_to(area).area for rect, area in pictured)

    def differing_inside(self, old: Rect, new: Rect) -> int | None:
        """The pixels that differ within a box that moved. None if they cannot be laid together."""
        first = self.before[_slices(old.padded(-1), self.before_area)]
        second = self.after[_slices(new.padded(-1), self.after_area)]
        fractions = ((new.left - old.left) % 1, (new.top - old.top) % 1)
        if first.shape != second.shape or not first.size or any(0.02 < f < 0.98 for f in fractions):
            return None
        return compare(
            np.ascontiguousarray(first), np.ascontiguousarray(second), self.threshold
        ).count

    def unexplained(self, olds: Iterable[Rect], news: Iterable[Rect]) -> tuple[Mask, Mask]:
        """Outside these boxes, the pixels that differ at all, and those over the tolerance."""
        touched = self.difference.touched.copy()
        for rects, area in ((olds, self.before_area), (news, self.after_area)):
            for rect in rects:
                touched[_slices(rect, area)] = False
        return touched, touched & self.difference.counted

    def within(self, mask: Mask, rect: Rect) -> Mask:
        return mask[_slices(rect, self.after_area)]


def _slices(rect: Rect, area: Rect) -> tuple[slice, slice]:
    left, top, right, bottom = (max(0, min(n, 1e9)) for n in rect.moved(-area.left, -area.top))
    return slice(int(top), math.ceil(bottom)), slice(int(left), math.ceil(right))
