"""Which pixels a polygon covers."""

import numpy as np

from mogstudio.common import Array


def inside_polygon(corners: Array, width: int, height: int) -> Array:
    """(H, W) bool, true where a pixel's centre is inside by the even-odd rule.

    OpenCV's fill also takes every pixel that the outline touches, which grows a region by up to a pixel.
    """
    crossings = np.zeros((height, width + 1), np.uint8)
    centres = np.arange(height) + 0.5
    for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        rows = np.flatnonzero((y0 <= centres) != (y1 <= centres))
        x = x0 + (centres[rows] - y0) / (y1 - y0) * (x1 - x0)
        crossings[rows, np.clip(np.ceil(x - 0.5), 0, width).astype(int)] ^= 1
    return np.bitwise_xor.accumulate(crossings, axis=1)[:, :width].astype(bool)
