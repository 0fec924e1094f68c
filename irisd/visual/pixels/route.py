"""The best way down a picture's rows, when each row may take one of several shifts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_IMPOSSIBLE = -(1 << 62)
# Each pass over a block finds routes with one more change of shift, so blocks are short.
_BLOCK_ROWS = 96


@dataclass(frozen=True)
class Run:
    """Rows of the new picture that were `dy` higher in the old one."""

    top: int
    bottom: int
    dy: int


class Route:
    """It starts unshifted. A step to a greater shift passes over the rows that were inserted."""

    def __init__(self, worth: NDArray[np.int64], shifts: list[int], step_cost: int) -> None:
        """`worth` is by shift and row. One of the shifts is 0."""
        self._shifts = shifts
        self._sums = np.pad(worth.cumsum(axis=1), ((0, 0), (1, 0)))
        ends = self._sums.shape[1]
        # By shift and row, the best score on arriving there. Row -1 is for what cannot be reached.
        self._best = np.full((len(shifts), ends + 1), _IMPOSSIBLE)
        self._best[shifts.index(0), :ends] = self._sums[shifts.index(0)]
        self._inserted = np.subtract.outer(shifts, shifts).clip(min=0)
        for top in range(0, ends, _BLOCK_ROWS):
            self._settle(top, min(ends, top + _BLOCK_ROWS), step_cost)
        self.score = int(self._best[:, ends - 1].max())

    def runs(self) -> list[Run]:
        runs: list[Run] = []
        leads = self._best[:, :-1] - self._sums
        bottom = leads.shape[1] - 1
        index = int(self._best[:, bottom].argmax())
        while True:
            top = int(np.searchsorted(leads[index], leads[index, bottom]))
            runs.append(Run(top, bottom, self._shifts[index]))
            if top == self._shifts[index] == 0:
                return runs[::-1]
            ends = (top - self._inserted[index]).clip(min=-1)
            ends[index] = -1
            index = int(self._best[np.arange(len(ends)), ends].argmax())
            bottom = int(ends[index])

    def _settle(self, top: int, bottom: int, step_cost: int) -> None:
        best, sums = self._best[:, top:bottom], self._sums[:, top:bottom]
        if top:
            staying = self._best[:, top - 1] - self._sums[:, top - 1]
            np.maximum(best, staying[:, None] + sums, out=best)
        # By the shift stepped to, the shift stepped from, and the row of arrival.
        sources = (np.arange(top, bottom) - self._inserted[..., None]).clip(min=-1)
        sources = (
            sources % self._best.shape[1] + np.arange(len(best))[:, None] * self._best.shape[1]
        )
        while True:
            stepping = self._best.take(sources).max(axis=1) - step_cost
            arriving = sums + np.maximum.accumulate(stepping - sums, axis=1)
            if (arriving <= best).all():
                return
            np.maximum(best, arriving, out=best)
