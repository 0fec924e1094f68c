"""Guesses which columns of a picture slid up or down, from which row on, and how far.

The evidence is horizontal edges that are found again in the old picture. Blank rows have
none, so they fit anywhere and decide nothing. A wrong guess costs clarity, never a change:
whoever uses it compares the pixels that it pairs up.
"""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from irisd.visual.pixels.images import Mask, Picture, grey
from irisd.visual.pixels.route import Route, Run

_Numbers = NDArray[np.int64]
_Shades = NDArray[np.uint8]

# A row is summed up in cells, each the mean shade of a few pixels.
_MOST_CELLS = 128
_NARROWEST_CELL = 8
_LEAST_EDGE = 4
# A gradient behind fixed content stretches when the page grows.
_BACKDROP_DRIFT = 12
_MOST_SHIFTS = 48
_LEAST_VOTES = 6
_MOST_BANDS = 8
_MOST_BLOCKS = 64
_LINE_OF_TEXT = 16
# The edges that one more shift, or one more band, has to explain.
_SHIFT_COST = 12
_BAND_COST = 24
# An edge outweighs any sum of shade differences, which only break ties.
_EDGE_WORTH = 1 << 36


@dataclass(frozen=True)
class Band:
    """Columns that move as one. Their runs keep their order in both pictures."""

    left: int
    right: int
    runs: list[Run]


def find_bands(before: Picture, after: Picture) -> list[Band]:
    """Side by side across two equally wide pictures."""
    width = after.shape[1]
    cell = min(width, max(_NARROWEST_CELL, -(-width // _MOST_CELLS)))
    old, new = grey(before), grey(after)
    evidence = _Evidence(_cells(old, cell), _cells(new, cell))
    cuts, lines = evidence.cuts(), _upright_lines(new)
    borders = [0]
    for neighbours in zip(cuts, cuts[1:], cuts[2:], strict=False):
        first, last = (cell * cut for cut in evidence.leeway(*neighbours))
        near = lines[(lines >= first - cell) & (lines <= last + cell)]
        borders.append(max(borders[-1], int(near[0]) if near.size else (first + last) // 2))
    unmoved = Run(0, min(len(old), len(new)), 0)
    stirred = (
        cv2.absdiff(old[: unmoved.bottom], new[: unmoved.bottom]).max(axis=0) > _BACKDROP_DRIFT
    )
    bands = []
    for (left, right), cells in zip(pairwise([*borders, width]), pairwise(cuts), strict=True):
        start, end = _without_still_panels(left, right, stirred, lines)
        bands += [
            Band(left, start, [unmoved]),
            Band(start, end, evidence.runs(*cells)),
            Band(end, right, [unmoved]),
        ]
    return [band for band in bands if band.left < band.right]


class _Evidence:
    """For each likely shift, the edges of the new picture that it explains."""

    def __init__(self, old: _Shades, new: _Shades) -> None:
        self._old, self._new = old, new
        self._routes: dict[tuple[int, int], Route] = {}
        self._shifts = _likely_shifts(old, new)
        self._rows, self._columns = _edges(new)
        self._explained = _explained(old, new, self._rows, self._columns, self._shifts)
        height, cells = new.shape
        places = self._rows * _MOST_BLOCKS // height * (cells + 1) + self._columns + 1
        counts = [
            np.bincount(places[found], minlength=_MOST_BLOCKS * (cells + 1))
            for found in self._explained
        ]
        # By cut, shift and block of rows: the edges explained to the left of the cut.
        self._left_of = np.reshape(counts, (len(counts), _MOST_BLOCKS, -1)).transpose(2, 0, 1)
        self._left_of = self._left_of.cumsum(axis=0, dtype=np.int32).copy()

    def cuts(self) -> list[int]:
        """The cells at which bands begin, and the end of the last."""
        cost = _BAND_COST
        while len(cuts := self._rough_cuts(cost)) > _MOST_BANDS + 1:
            cost *= 2
        for cut in cuts[1:-1]:
            index = cuts.index(cut)
            left, right = cuts[index - 1], cuts[index + 1]
            apart = self._route(left, cut).score + self._route(cut, right).score
            if apart - self._route(left, right).score < _BAND_COST * _EDGE_WORTH:
                cuts.remove(cut)
        return cuts

    def leeway(self, left: int, cut: int, right: int) -> tuple[int, int]:
        """The first and the last cut that would part two bands as well as this one."""
        cuts = np.arange(left + 1, right)
        scores = self._rough_score(left, cuts) + self._rough_score(cuts, right)
        as_good = cuts[scores >= scores[cut - left - 1]]
        return int(as_good[0]), int(as_good[-1])

    def runs(self, left: int, right: int) -> list[Run]:
        runs = self._route(left, right).runs()
        paired = [
            Run(max(run.top, run.dy), min(run.bottom, len(self._old) + run.dy), run.dy)
            for run in runs
        ]
        return [run for run in paired if run.top < run.bottom]

    def _rough_cuts(self, band_cost: int) -> list[int]:
        best, starts = np.zeros(len(self._left_of), np.int64), [0]
        for end in range(1, len(best)):
            scores = best[:end] + self._rough_score(np.arange(end), end) - band_cost
            best[end] = scores.max()
            starts.append(int(scores.argmax()))
        cuts = [len(best) - 1]
        while cuts[0]:
            cuts.insert(0, starts[cuts[0]])
        return cuts

    def _rough_score(self, left: int | _Numbers, right: int | _Numbers) -> _Numbers:
        """As if each block of rows were free to take its best shift."""
        return np.asarray((self._left_of[right] - self._left_of[left]).max(axis=-2).sum(axis=-1))

    def _route(self, left: int, right: int) -> Route:
        if (left, right) not in self._routes:
            within = (self._columns >= left) & (self._columns < right)
            edges = np.array(
                [
                    np.bincount(self._rows[found & within], minlength=len(self._new))
                    for found in self._explained
                ]
            )
            contenders = _contenders(edges, self._shifts)
            shifts = [self._shifts[index] for index in contenders]
            worth = edges[contenders] * _EDGE_WORTH
            old, new = self._old[:, left:right], self._new[:, left:right]
            for row, dy in zip(worth, shifts, strict=True):
                top, bottom = max(0, dy), min(len(new), len(old) + dy)
                gaps = cv2.absdiff(new[top:bottom], old[top - dy : bottom - dy])
                row[top:bottom] -= gaps.sum(axis=1, dtype=np.int32)
            self._routes[left, right] = Route(worth, shifts, _SHIFT_COST * _EDGE_WORTH)
        return self._routes[left, right]


def _contenders(edges: _Numbers, shifts: list[int]) -> list[int]:
    """No shift, and those that lead somewhere. Repeated words vote for many that never do."""
    by_line = np.add.reduceat(edges, np.arange(0, edges.shape[1], _LINE_OF_TEXT), axis=1)
    favourites = np.argsort(-edges.sum(axis=1), kind="stable")
    leaders = favourites[by_line[favourites].argmax(axis=0)]
    won = np.bincount(leaders, by_line.max(axis=0), len(shifts))
    return [index for index, dy in enumerate(shifts) if won[index] > _SHIFT_COST or not dy]


def _cells(shades: _Shades, cell: int) -> _Shades:
    height, cells = shades.shape[0], shades.shape[1] // cell
    means = cv2.resize(shades[:, : cells * cell], (cells, height), interpolation=cv2.INTER_AREA)
    return np.asarray(means, np.uint8)


def _edges(cells: _Shades) -> tuple[_Numbers, _Numbers]:
    """The rows and columns of cells that stand out from the one above."""
    rows, columns = np.nonzero(np.abs(np.diff(cells.astype(np.int16), axis=0)) >= _LEAST_EDGE)
    return rows + 1, columns


def _around(cells: _Shades, rows: _Numbers, columns: _Numbers, reach: int) -> _Shades:
    """The shades above and below each edge, one edge to a column."""
    nearby = (rows + np.arange(-reach, reach)[:, None]).clip(0, len(cells) - 1)
    shades: _Shades = cells.take(nearby * cells.shape[1] + columns)
    return shades


def _likely_shifts(old: _Shades, new: _Shades) -> list[int]:
    """In order. Edges that look alike vote, first with first and last with last."""
    looks, heights = [], []
    for cells in (old, new):
        rows, columns = _edges(cells)
        look = np.ascontiguousarray(_around(cells, rows, columns, 4).T).view(np.int64).ravel()
        looks.append(look + columns * 0x1E3779B97F4A7C15)
        heights.append(rows)
    votes = []
    for way in (1, -1):
        _, was, now = np.intersect1d(looks[0][::way], looks[1][::way], return_indices=True)
        votes.append(heights[1][::way][now] - heights[0][::way][was])
    shifts, counts = np.unique(np.concatenate(votes), return_counts=True)
    leading = np.argsort(-counts, kind="stable")[:_MOST_SHIFTS]
    return sorted(
        {0, len(new) - len(old), *shifts[leading[counts[leading] >= _LEAST_VOTES]].tolist()}
    )


def _explained(
    old: _Shades, new: _Shades, rows: _Numbers, columns: _Numbers, shifts: list[int]
) -> list[Mask]:
    now = _around(new, rows, columns, 2).astype(np.int16)
    explained = []
    for dy in shifts:
        gaps = now - _around(old, rows - dy, columns, 2)
        alike = (np.ptp(gaps, axis=0) <= 2) & (np.abs(gaps[0]) <= _BACKDROP_DRIFT)
        explained.append(alike & (rows > dy) & (rows - dy < len(old)))
    return explained


def _upright_lines(shades: _Shades) -> _Numbers:
    """The columns that stand out from the one before, nearly all the way down."""
    sample = shades[:: 1 + len(shades) // 256].astype(np.int16)
    return 1 + np.flatnonzero((np.abs(np.diff(sample, axis=1)) >= _LEAST_EDGE).mean(axis=0) > 0.85)


def _without_still_panels(left: int, right: int, stirred: Mask, lines: _Numbers) -> tuple[int, int]:
    """A sidebar that is blank beside the shifted rows fits any shift, but it did not move."""
    active = left + np.flatnonzero(stirred[left:right])
    if not active.size:
        return left, right
    return int(lines[lines <= active[0]].max(initial=left)), int(
        lines[lines > active[-1]].min(initial=right)
    )
