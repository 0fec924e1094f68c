"""Structural similarity (Wang et al. 2004) on luma, with the 11 x 11 Gaussian window."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from irisd.visual.pixels.images import Picture, on_white
from irisd.visual.pixels.metric import Area, widened

_RADIUS = 5
_SIGMA = 1.5
_C1 = (0.01 * 255) ** 2
_C2 = (0.03 * 255) ** 2
_LUMA = np.array([[0.299, 0.587, 0.114, 0]])

_Plane = NDArray[np.float64]


def mean_ssim(before: Picture, after: Picture, touched: Iterable[Area]) -> float:
    """Over the windows that fit the pictures. One that holds no touched pixel scores 1."""
    height, width = before.shape[:2]
    radius = min(_RADIUS, (min(height, width) - 1) // 2)
    loss = 0.0
    for area in _disjoint([widened(area, radius, before) for area in touched]):
        around = widened(area, radius, before)
        scores = _scores(_luma(before[around]), _luma(after[around]), radius)
        rows, columns = scores.shape
        loss += float((1 - scores[radius : rows - radius, radius : columns - radius]).sum())
    windows: int = (height - 2 * radius) * (width - 2 * radius)
    return 1 - loss / windows


def _disjoint(areas: list[Area]) -> Iterable[Area]:
    """Rows that two areas share go to the upper one, which takes the width of both."""
    done = 0
    for index, (rows, _) in enumerate(areas):
        sharing = [span for below, span in areas[index : index + 4] if below.start < rows.stop]
        columns = slice(min(span.start for span in sharing), max(span.stop for span in sharing))
        if done < rows.stop:
            yield slice(max(done, rows.start), rows.stop), columns
        done = rows.stop


def _luma(picture: Picture) -> _Plane:
    return np.asarray(cv2.transform(on_white(picture).astype(np.float64), _LUMA), np.float64)


def _scores(old: _Plane, new: _Plane, radius: int) -> _Plane:
    def mean(plane: _Plane) -> _Plane:
        return np.asarray(cv2.GaussianBlur(plane, (2 * radius + 1,) * 2, _SIGMA), np.float64)

    old_mean, new_mean = mean(old), mean(new)
    product, squares = old_mean * new_mean, old_mean * old_mean + new_mean * new_mean
    covariance, variances = mean(old * new) - product, mean(old * old + new * new) - squares
    return (2 * product + _C1) * (2 * covariance + _C2) / ((squares + _C1) * (variances + _C2))
