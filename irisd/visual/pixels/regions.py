"""Differing pixels, gathered into boxes."""

import cv2
import numpy as np

from irisd.visual.pixels.images import Mask
from irisd_protocol.operations.visual import Region

MOST_REGIONS = 50
# Pixels in adjoining cells belong together, which joins the letters and words of a line.
_CELL = 8


def find_regions(mask: Mask, most: int = MOST_REGIONS) -> tuple[list[Region], int]:
    """The regions with the most pixels, largest first, and how many others there are."""
    left, top, width, height = cv2.boundingRect(np.ascontiguousarray(mask).view(np.uint8))
    if not width:
        return [], 0
    mask = np.pad(
        mask[top : top + height, left : left + width], ((0, -height % _CELL), (0, -width % _CELL))
    )
    columns = mask.view(np.uint8).reshape(-1, _CELL, mask.shape[1]).sum(axis=1, dtype=np.uint8)
    cells = columns.reshape(len(columns), -1, _CELL).sum(axis=2, dtype=np.uint8)
    count, labels, boxes, _ = cv2.connectedComponentsWithStats((cells > 0).view(np.uint8))
    pixels = np.bincount(np.ravel(labels).astype(np.intp), cells.ravel())
    regions = []
    for label in np.argsort(-pixels[1:], kind="stable")[:most] + 1:
        x, y, wide, high = boxes[label, :4].tolist()
        own = (labels[y : y + high, x : x + wide] == label).repeat(_CELL, 0).repeat(_CELL, 1)
        own &= mask[y * _CELL : (y + high) * _CELL, x * _CELL : (x + wide) * _CELL]
        dx, dy, wide, high = cv2.boundingRect(own.view(np.uint8))
        x, y = left + x * _CELL + dx, top + y * _CELL + dy
        regions.append(Region(x=x, y=y, width=wide, height=high, pixels=int(pixels[label])))
    return regions, count - 1 - len(regions)
