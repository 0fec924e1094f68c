"""A difference, told apart into what moved, what came, what went and what really changed."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

import numpy as np

from irisd.visual.pixels.difference import Difference, compare
from irisd.visual.pixels.images import Mask, Picture
from irisd.visual.pixels.regions import MOST_REGIONS, find_regions
from irisd.visual.pixels.route import Run
from irisd.visual.pixels.shifts import Band, find_bands
from irisd_protocol.operations.visual import Region


@dataclass(frozen=True)
class Seam:
    """The line in the new picture where removed rows were."""

    left: int
    right: int
    y: int


@dataclass
class Alignment:
    # In the new picture: the pixels that still differ once shifts are undone.
    changed: Mask
    # What was added, removed or moved.
    blocks: list[Region] = field(default_factory=list)
    seams: list[Seam] = field(default_factory=list)

    def regions(self, most: int = MOST_REGIONS) -> tuple[list[Region], int]:
        """Those with the most differing pixels first, and how many others there are."""
        changes, omitted = find_regions(self.changed, most)
        ranked = sorted(self.blocks + changes, key=lambda region: -region.pixels)
        return ranked[:most], omitted + len(ranked[most:])


def align(before: Picture, after: Picture, difference: Difference) -> Alignment:
    return _Aligner(before, after, difference).align()


class _Aligner:
    def __init__(self, before: Picture, after: Picture, difference: Difference) -> None:
        self._before, self._after, self._difference = before, after, difference
        self._found = Alignment(np.zeros(after.shape[:2], bool))

    def align(self) -> Alignment:
        if not self._difference.count:
            return self._found
        (old_height, old_width), (height, width) = self._before.shape[:2], self._after.shape[:2]
        shared = min(old_width, width)
        guesses = find_bands(self._before[:, :shared], self._after[:, :shared])
        bands = [self._confirmed(band) for band in guesses]
        any_moved = any(run.dy for band in bands for run in band.runs)
        for band in bands:
            columns = slice(band.left, band.right)
            self._note_runs(band.runs, columns)
            self._note_end(band.runs[-1], columns, any_moved)
        self._note("added", slice(0, height), slice(shared, width))
        self._note("removed", slice(0, old_height), slice(shared, old_width))
        return self._found

    def _confirmed(self, band: Band) -> Band:
        """Mark what changed in the band. Shifts that explain nothing are dropped."""
        columns = slice(band.left, band.right)
        runs, unmoved = band.runs, Run(0, min(len(self._before), len(self._after)), 0)
        changes = [self._changes(run, columns) for run in runs]
        in_place = self._changes(unmoved, columns)
        if not runs or sum(map(np.count_nonzero, changes)) >= np.count_nonzero(in_place):
            runs, changes = [unmoved], [in_place]
        for run, changed in zip(runs, changes, strict=True):
            self._found.changed[run.top : run.bottom, columns] = changed
        return Band(band.left, band.right, runs)

    def _note_runs(self, runs: list[Run], columns: slice) -> None:
        """A shift by a fraction of a pixel is rounded one way or the other for each line of text.

        Runs that only such a spare row parts are told as one move.
        """
        moves: list[list[Run]] = []
        for above, run in pairwise([Run(0, 0, 0), *runs]):
            old_rows = slice(above.bottom - above.dy, run.top - run.dy)
            rows = slice(above.bottom, run.top)
            if (
                moves
                and old_rows.stop - old_rows.start + rows.stop - rows.start == 1
                and abs(run.dy - moves[-1][0].dy) <= 1
                and moves[-1][0].dy
                and self._only_stretches(old_rows, rows, columns)
            ):
                moves[-1].append(run)
            else:
                self._gap(old_rows, rows, columns)
                moves.append([run])
        for move in moves:
            if dy := max(move, key=lambda run: (run.dy != 0, run.bottom - run.top)).dy:
                self._note("moved", slice(move[0].top, move[-1].bottom), columns, dy)

    def _note_end(self, last: Run, columns: slice, any_moved: bool) -> None:
        old_rows = slice(last.bottom - last.dy, len(self._before))
        rows = slice(last.bottom, len(self._after))
        pushed_out = last.bottom == len(self._after) >= len(self._before)
        follows_suit = any_moved and self._only_stretches(old_rows, rows, columns)
        if not (pushed_out or follows_suit):
            self._gap(old_rows, rows, columns)

    def _only_stretches(self, old_rows: slice, rows: slice, columns: slice) -> bool:
        """Whether the rows that went and came merely repeat the row above them."""
        for picture, span in ((self._before, old_rows), (self._after, rows)):
            if (part := picture[span, columns]).size:
                repeated = picture[span.start - 1 : span.start, columns].repeat(len(part), axis=0)
                if compare(repeated, part, self._difference.threshold).count:
                    return False
        return True

    def _changes(self, run: Run, columns: slice) -> Mask:
        if not run.dy:
            return self._difference.counted[run.top : run.bottom, columns]
        old = self._before[run.top - run.dy : run.bottom - run.dy, columns]
        new = self._after[run.top : run.bottom, columns]
        return compare(old, new, self._difference.threshold).counted

    def _gap(self, old_rows: slice, rows: slice, columns: slice) -> None:
        self._note("added", rows, columns)
        self._note("removed", old_rows, columns)
        if old_rows.start < old_rows.stop:
            self._found.seams.append(Seam(columns.start, columns.stop, rows.start))

    def _note(
        self,
        kind: Literal["added", "removed", "moved"],
        rows: slice,
        columns: slice,
        dy: int | None = None,
    ) -> None:
        counted = self._difference.counted[rows, columns]
        if counted.size:
            height, width = counted.shape
            pixels = int(np.count_nonzero(counted))
            self._found.blocks.append(
                Region(
                    x=columns.start,
                    y=rows.start,
                    width=width,
                    height=height,
                    pixels=pixels,
                    kind=kind,
                    dy=dy,
                )
            )
