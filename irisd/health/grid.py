"""Finding the boxes near a box without looking at them all."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Generic, TypeVar

from irisd.state.model import Rect

T = TypeVar("T")

_BAND = 64
_MOST_BANDS = 40


class Bands(Generic[T]):
    """Pages are tall, so boxes are filed by the horizontal bands that they cross."""

    def __init__(self) -> None:
        self._filed: defaultdict[int, list[tuple[Rect, T]]] = defaultdict(list)
        self._tall: list[tuple[Rect, T]] = []

    def add(self, rect: Rect, item: T) -> None:
        if rect.height > _BAND * _MOST_BANDS:
            self._tall.append((rect, item))
            return
        for band in range(int(rect.top // _BAND), int(rect.bottom // _BAND) + 1):
            self._filed[band].append((rect, item))

    def at(self, x: float, y: float) -> Iterator[tuple[Rect, T]]:
        for entries in (self._filed.get(int(y // _BAND), ()), self._tall):
            for entry in entries:
                left, top, right, bottom = entry[0]
                if left <= x < right and top <= y < bottom:
                    yield entry

    def crossing(self, rect: Rect) -> Iterator[tuple[Rect, T]]:
        """For a box of a line's height. One that is filed twice may come twice."""
        for band in dict.fromkeys((int(rect.top // _BAND), int(rect.bottom // _BAND))):
            for entry in self._filed.get(band, ()):
                left, top, right, bottom = entry[0]
                if (
                    left < rect.right
                    and rect.left < right
                    and top < rect.bottom
                    and rect.top < bottom
                ):
                    yield entry
