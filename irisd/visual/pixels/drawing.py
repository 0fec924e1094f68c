"""The difference as a picture."""

import numpy as np

from irisd.visual.pixels.difference import Difference
from irisd.visual.pixels.images import Picture, on_white


def draw_difference(before: Picture, after: Picture, difference: Difference) -> Picture:
    canvas = np.full((difference.height, difference.width, 4), 255, np.uint8)
    canvas[: after.shape[0], : after.shape[1]] = 255 - (255 - on_white(after)) // 4
    canvas[difference.counted] = (230, 0, 60, 255)
    return canvas
