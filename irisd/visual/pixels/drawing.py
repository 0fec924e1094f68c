"""The difference as a picture."""

import cv2
import numpy as np

from irisd.visual.pixels.alignment import Alignment, align
from irisd.visual.pixels.difference import Difference
from irisd.visual.pixels.images import Picture, grey, on_white
from irisd.visual.pixels.regions import find_regions

CHANGED = (230, 0, 60, 255)
ADDED = (0, 170, 80, 255)
REMOVED = (150, 40, 220, 255)
MOVED = (40, 120, 255, 255)
FORGIVEN = (255, 190, 0, 255)

_Colour = tuple[int, int, int, int]
_FADE = 0.7
_SEAM_REACH = 2
_FRAME = (245, 130, 160, 255)
_FRAME_GAP = 4


def draw_difference(
    before: Picture, after: Picture, difference: Difference, alignment: Alignment | None = None
) -> Picture:
    """The new picture, faded, with marks. It is as large as both pictures together."""
    alignment = alignment or align(before, after, difference)
    canvas = np.full((difference.height, difference.width, 4), 255, np.uint8)
    for picture in (after,) if before.shape == after.shape else (before, after):
        height, width = picture.shape[:2]
        faded = cv2.convertScaleAbs(grey(picture), alpha=1 - _FADE, beta=255 * _FADE)
        canvas[:height, :width] = cv2.cvtColor(faded, cv2.COLOR_GRAY2RGBA)
    for gone in (canvas[height:, : before.shape[1]], canvas[: len(before), width:]):
        gone[:] = _tinted(gone, REMOVED, 0.2)
    page = canvas[:height, :width]
    for block in alignment.blocks:
        area = np.s_[block.y : block.y + block.height, block.x : block.x + block.width]
        if block.kind == "moved":
            page[area] = _tinted(page[area], MOVED, 0.07)
        elif block.kind == "added":
            page[area] = _tinted(on_white(after[area]), ADDED, 0.35)
    for seam in alignment.seams:
        page[max(0, seam.y - _SEAM_REACH) : seam.y + _SEAM_REACH, seam.left : seam.right] = REMOVED
    if not difference.count:
        # There is nothing else to see, and a change of one shade may be why the picture is wanted.
        canvas[difference.touched] = FORGIVEN
    # A frame makes a few pixels easy to find on a long page.
    for region in find_regions(alignment.changed)[0]:
        corner = (region.x - _FRAME_GAP, region.y - _FRAME_GAP)
        size = (region.width + 2 * _FRAME_GAP, region.height + 2 * _FRAME_GAP)
        cv2.rectangle(canvas, (*corner, *size), _FRAME)
    page[alignment.changed] = CHANGED
    return canvas


def _tinted(part: Picture, colour: _Colour, strength: float) -> Picture:
    if not part.size:
        return part
    mix = np.column_stack([np.eye(4) * (1 - strength), np.multiply(colour, strength)])
    return np.asarray(cv2.transform(part, mix), np.uint8)
