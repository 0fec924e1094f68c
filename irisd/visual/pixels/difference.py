"""How two pictures differ. They are laid over each other at the top left corner."""

from functools import cached_property

import numpy as np

from irisd.visual.pixels.images import Mask, Picture, packed
from irisd.visual.pixels.metric import differing_pixels, touched_areas
from irisd.visual.pixels.ssim import mean_ssim


class Difference:
    """A pixel that only one picture has always differs."""

    def __init__(self, before: Picture, after: Picture, threshold: float) -> None:
        self.threshold = threshold
        self._sizes = [before.shape[:2], after.shape[:2]]
        heights, widths = zip(*self._sizes, strict=True)
        self.height: int = max(heights)
        self.width: int = max(widths)
        self._shared = (slice(min(heights)), slice(min(widths)))
        self._old, self._new = before[self._shared], after[self._shared]
        self._found = [
            (area, differing_pixels(self._old, self._new, area, threshold))
            for area in touched_areas(self._old, self._new)
        ]
        self._shared_pixels: int = min(heights) * min(widths)
        self._pixels: int = (before.size + after.size) // 4 - self._shared_pixels
        within = sum(int(np.count_nonzero(mask)) for _, mask in self._found)
        self.count: int = within + self._pixels - self._shared_pixels

    @property
    def similarity(self) -> float:
        return 1 - self.count / self._pixels

    def exceeds(self, max_diff_ratio: float) -> bool:
        """Unequal sizes are never forgiven."""
        return self._sizes[0] != self._sizes[1] or self.count / self._pixels > max_diff_ratio

    @cached_property
    def counted(self) -> Mask:
        mask = self._unshared()
        for area, found in self._found:
            mask[area] = found
        return mask

    @cached_property
    def touched(self) -> Mask:
        """Pixels whose bytes differ, however little."""
        mask = self._unshared()
        for area, _ in self._found:
            mask[area] = packed(self._old[area]) != packed(self._new[area])
        return mask

    @cached_property
    def ssim(self) -> float:
        """What only one picture has scores 0."""
        shared = mean_ssim(self._old, self._new, [area for area, _ in self._found])
        return shared * self._shared_pixels / self._pixels

    def _unshared(self) -> Mask:
        mask = np.zeros((self.height, self.width), bool)
        rows, columns = self._shared
        for height, width in self._sizes:
            mask[rows.stop : height, :width] = True
            mask[:height, columns.stop : width] = True
        return mask


def compare(before: Picture, after: Picture, threshold: float) -> Difference:
    return Difference(before, after, threshold)
