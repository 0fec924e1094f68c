"""Which pixels differ to the eye: pixelmatch 7's colour distance and anti-aliasing test.

Counts must equal pixelmatch's, so the arithmetic is in doubles and keeps its order.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from irisd.visual.pixels.images import OPAQUE, Mask, Picture, packed

Area = tuple[slice, slice]
_Colours = NDArray[np.uint32]
_Places = NDArray[np.intp]
_Doubles = NDArray[np.float64]

_COLOUR_BITS = 0xFFFFFF
_GREATEST_DISTANCE = 35215
_GOLDEN_RATIO = 1.618033988749895
_GOLDEN_RATIO_SQUARED = 2.618033988749895
# Column by column: among equally bright neighbours, the first one decides.
_NEIGHBOURS = [(dy, dx) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dy or dx]
_PRECEDENCE = np.arange(len(_NEIGHBOURS), 0, -1, dtype=np.uint8)[:, None]
_SQUARE = np.ones((3, 3), np.uint8)
# The anti-aliasing test looks at the neighbours of neighbours.
_REACH = 2
# Small enough for the processor's cache, and it bounds the memory that a huge picture takes.
_STRIP_PIXELS = 1 << 17


def touched_areas(before: Picture, after: Picture) -> Iterator[Area]:
    """Boxes, one below another, that hold every differing byte of two equally large pictures."""
    height, width = before.shape[:2]
    old, new = packed(before), packed(after)
    step = max(8, _STRIP_PIXELS // width)
    for top in range(0, height, step):
        unequal = old[top : top + step] != new[top : top + step]
        if unequal.any():
            x, y, wide, high = cv2.boundingRect(unequal.view(np.uint8))
            yield slice(top + y, top + y + high), slice(x, x + wide)


def widened(area: Area, margin: int, picture: Picture) -> Area:
    rows, columns = (
        slice(max(0, span.start - margin), min(limit, span.stop + margin))
        for span, limit in zip(area, picture.shape, strict=False)
    )
    return rows, columns


def differing_pixels(before: Picture, after: Picture, area: Area, threshold: float) -> Mask:
    """A mask of the area. The pictures are equally large."""
    rows, columns = around = widened(area, _REACH, before)
    inner = (
        slice(area[0].start - rows.start, area[0].stop - rows.start),
        slice(area[1].start - columns.start, area[1].stop - columns.start),
    )
    window = _Window(before[around], after[around], rows.start, columns.start, before.shape[1])
    return window.differing(inner, threshold)


class _Window:
    """A part of both pictures, framed by one spare pixel so that neighbours are plain offsets."""

    def __init__(self, old: Picture, new: Picture, top: int, left: int, full_width: int) -> None:
        self._old, self._new = (_framed(picture) for picture in (old, new))
        self._height, self._width = self._old.shape[:2]
        self._corner = (top - 1) * full_width + left - 1
        self._full_width = full_width
        self._steps = np.array([dy * self._width + dx for dy, dx in _NEIGHBOURS])[:, None]
        inside = np.zeros((self._height, self._width), bool)
        inside[1:-1, 1:-1] = True
        self._inside = inside.ravel()

    def differing(self, inner: Area, threshold: float) -> Mask:
        found = np.zeros((self._height, self._width), bool)
        # While alpha is equal, no pixel whose channels are all this close can be too distant.
        close = int(255 * threshold)
        gaps = cv2.absdiff(self._old[1:, 1:][inner], self._new[1:, 1:][inner])
        found[1:, 1:][inner] = _any_above(gaps, close)
        flat = found.ravel()
        places = np.flatnonzero(flat)
        old, new = packed(self._old).ravel(), packed(self._new).ravel()
        flat[places] = self._distant(old.take(places), new.take(places), places, threshold)
        if flat.any():
            plain = [self._plain(self._old), self._plain(self._new)]
            plain_in_both = plain[0] & plain[1]
            beside_plain = cv2.dilate(plain_in_both.view(np.uint8).reshape(found.shape), _SQUARE)
            suspects = beside_plain.view(bool).ravel() & flat
            for colours, is_plain in zip((old, new), plain, strict=True):
                places = np.flatnonzero(suspects & ~is_plain)
                flat[places[self._smoothed(colours, places, plain_in_both)]] = False
        return found[1:, 1:][inner]

    def _distant(self, old: _Colours, new: _Colours, places: _Places, threshold: float) -> Mask:
        """Pages are mostly flat, so a run of the same two colours is judged once."""
        # The backdrop, which varies from place to place, cancels out unless alpha differs.
        fresh = (old ^ new) > _COLOUR_BITS
        fresh[:1] = True
        fresh[1:] |= (old[1:] != old[:-1]) | (new[1:] != new[:-1])
        starts = np.flatnonzero(fresh)
        distances = _distance(*self._contrast(old[starts], new[starts], places[starts]))
        distant = distances > _GREATEST_DISTANCE * threshold * threshold
        return distant.repeat(np.diff(starts, append=places.size))

    def _plain(self, picture: Picture) -> Mask:
        """Pixels with three neighbours of their own colour, the picture's edge being one."""
        colours, inside = packed(picture).ravel(), self._inside
        twins = np.zeros(colours.size, np.uint8)
        for step in (1, self._width - 1, self._width, self._width + 1):
            equal = colours[step:] == colours[:-step]
            equal &= inside[step:]
            equal &= inside[:-step]
            twins[step:] += equal.view(np.uint8)
            twins[:-step] += equal.view(np.uint8)
        grid = twins.reshape(self._height, self._width)
        inner = grid[1:-1, 1:-1]
        inner[:: max(1, inner.shape[0] - 1)] += 1
        inner[1:-1, :: max(1, inner.shape[1] - 1)] += 1
        return twins > 2

    def _smoothed(self, colours: _Colours, places: _Places, plain_in_both: Mask) -> Mask:
        """Whether each lies between a darker and a brighter neighbour, one of which is plain."""
        neighbours = places + self._steps
        exists = self._inside.take(neighbours)
        slopes = _brightness(
            *self._contrast(colours.take(places), colours.take(neighbours), places)
        )
        slopes *= exists
        level = ((slopes == 0) & exists).sum(axis=0, dtype=np.uint8) + ~exists.all(axis=0)
        lowest, highest = slopes.min(axis=0), slopes.max(axis=0)
        ends_plain = np.zeros(places.size, bool)
        for extreme in (lowest, highest):
            first = self._steps.take(
                len(_NEIGHBOURS) - ((slopes == extreme) * _PRECEDENCE).max(axis=0)
            )
            ends_plain |= plain_in_both.take(places + first)
        smoothed: Mask = (level <= 2) & (lowest < 0) & (highest > 0) & ends_plain
        return smoothed

    def _contrast(self, first: _Colours, second: _Colours, places: _Places) -> list[_Doubles]:
        """Red, green and blue differences, as seen over a patterned backdrop."""
        if (first & second).min(initial=OPAQUE) >= OPAQUE:
            return [(_channel(first, c) - _channel(second, c)).astype(np.float64) for c in range(3)]
        y, x = np.divmod(places, self._width)
        offset = 4 * (self._corner + y * self._full_width + x)
        stripes = [
            (offset / n).astype(np.int64) % 2 for n in (_GOLDEN_RATIO, _GOLDEN_RATIO_SQUARED)
        ]
        backdrop = [48, *(48 + 159 * stripe for stripe in stripes)]
        one, other = ([_channel(colours, c) for c in range(4)] for colours in (first, second))
        alpha, other_alpha = one[3], other[3]
        return [
            (one[c] * alpha - other[c] * other_alpha - backdrop[c] * (alpha - other_alpha)) / 255
            for c in range(3)
        ]


def _framed(picture: Picture) -> Picture:
    return np.asarray(cv2.copyMakeBorder(picture, 1, 1, 1, 1, cv2.BORDER_REPLICATE), np.uint8)


def _any_above(gaps: cv2.typing.MatLike, close: int) -> Mask:
    """Whether a colour channel is further off than this, or alpha is off at all."""
    beyond = np.asarray(cv2.threshold(gaps, close, 255, cv2.THRESH_BINARY)[1], np.uint8)
    above: Mask = (packed(beyond) != 0) | (packed(np.asarray(gaps, np.uint8)) > _COLOUR_BITS)
    return above


def _channel(colours: _Colours, index: int) -> NDArray[np.int32]:
    return (colours.view(np.int32) >> 8 * index) & 0xFF


def _brightness(red: _Doubles, green: _Doubles, blue: _Doubles) -> _Doubles:
    return red * 0.29889531 + green * 0.58662247 + blue * 0.11448223


def _distance(red: _Doubles, green: _Doubles, blue: _Doubles) -> _Doubles:
    """Squared, in YIQ, with the weights of Kotsarenko and Ramos."""
    y = _brightness(red, green, blue)
    i = red * 0.59597799 - green * 0.27417610 - blue * 0.32180189
    q = red * 0.21147017 - green * 0.52261711 + blue * 0.31114694
    return 0.5053 * y * y + 0.299 * i * i + 0.1957 * q * q
