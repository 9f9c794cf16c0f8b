"""The blobs of a mask, as objects with a box, a centroid and an area."""

from typing import NamedTuple

import numpy as np

from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.methods.blobs import AREA, BOTTOM, LEFT, RIGHT, SUM_X, SUM_Y, TOP, find_runs, measure_blobs
from mogstudio.methods.compiling import kernel


class Blob(NamedTuple):
    """The box covers columns `x` to `x + width - 1`. The centroid is the mean of the pixels' indices."""

    x: int
    y: int
    width: int
    height: int
    centroid_x: float
    centroid_y: float
    area: int


def find_objects(mask: Array) -> list[Blob]:
    """The 8-connected blobs of a mask, in its own coordinates, from the top down.

    Args:
        mask: An (H, W) array in which all but 0 is foreground.

    Returns:
        A named tuple for each blob: `x`, `y`, `width`, `height`, `centroid_x`, `centroid_y` and `area`.
    """
    return [
        Blob(int(x), int(y), int(width), int(height), centroid_x, centroid_y, int(area))
        for x, y, width, height, centroid_x, centroid_y, area in blob_table(mask).tolist()
    ]


def blob_table(mask: Array) -> Array:
    """`find_objects` as an (n, 7) array of floats."""
    if np.ndim(mask) != 2:
        raise InputError(f"A mask has the shape (height, width), not {np.shape(mask)}.")
    mask = np.asarray(mask)
    pixels = np.ascontiguousarray(mask if mask.dtype == np.uint8 else mask != 0).view(np.uint8)
    pixels.flags.writeable = False  # always, so that the kernel is compiled for one signature
    blobs = _blobs_of(pixels)
    table = blobs[np.lexsort((blobs[:, RIGHT], blobs[:, LEFT], blobs[:, TOP]))].astype(float)
    table[:, RIGHT : BOTTOM + 1] -= table[:, LEFT : TOP + 1]
    table[:, SUM_X : SUM_Y + 1] /= table[:, AREA, None]
    return table


@kernel
def _blobs_of(mask: Array) -> Array:
    return measure_blobs(find_runs(mask)[0], 1)
