"""Resampling planes through a homography, by bilinear interpolation."""

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compensation.pictures import Size
from mogstudio.methods.compiling import kernel
from mogstudio.methods.simd.ops import WIDTH, fill, larger, smaller, some, store_mask, where
from mogstudio.methods.simd.planes import RAMP, clamp, fabs, highest, load, lowest, store


@kernel
def _warp(
    source: Array, area: int, pitch: int, size: Size, rim: int, h: Array, result: Array, inside: Array
) -> None:
    """Neighbouring pixels come from nearly the same offset, so 16 of them are a few weighted runs."""
    planes, height, width = result.shape
    bottom, right, ramp = size[0] - 1, size[1] - 1, load(RAMP, 0)
    for row in range(height):
        for column in range(0, width, WIDTH):
            offset, x = row * width + column, ramp + column
            scale = 1 / (x * h[2, 0] + (row * h[2, 1] + h[2, 2]))
            u = (x * h[0, 0] + (row * h[0, 1] + h[0, 2])) * scale
            v = (x * h[1, 0] + (row * h[1, 1] + h[1, 2])) * scale
            depth = smaller(smaller(u, right - u), smaller(v, bottom - v)) + 0.5
            store_mask(inside, offset, depth > rim)
            within = depth > 0
            if not some(within):
                continue
            u, v = clamp(u, 0, right) + (WIDTH - ramp), clamp(v, 0, bottom)
            left, last = int(lowest(where(within, u, 1e9))), int(np.ceil(highest(where(within, u, 0))))
            first = second = third = fill(0.5)
            for y in range(int(lowest(v)), int(np.ceil(highest(v))) + 1):
                along = larger(1 - fabs(v - y), 0)
                for start in range(left, last + 1):
                    weight, at = along * larger(1 - fabs(u - start), 0), y * pitch + start
                    first += weight * load(source, at)
                    if planes > 1:
                        second += weight * load(source, at + area)
                    if planes > 2:
                        third += weight * load(source, at + 2 * area)
            store(result, offset, first)
            if planes > 1:
                store(result, height * width + offset, second)
            if planes > 2:
                store(result, 2 * height * width + offset, third)


def warp(planes: Array, size: Size, homography: Array, shape: Size, rim: int = 0) -> tuple[Array, Array]:
    """Up to three uint8 planes of a padded `shape`, and the mask of those within the source's `size`.

    The homography leads from a pixel of the result to its place in the source. A `rim` of the source is
    warped too, but left out of the mask.
    """
    source = np.empty(planes.size + 2 * WIDTH, np.uint8)  # runs may begin before the first pixel
    source[WIDTH:-WIDTH] = planes.ravel()
    result, inside = np.zeros((len(planes), *shape), np.uint8), np.empty(shape, np.uint8)
    _warp(source, planes[0].size, planes.shape[2], size, rim, homography, result, inside)
    return result, inside
