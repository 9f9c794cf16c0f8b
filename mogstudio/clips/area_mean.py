"""Area-mean scaling that rounds as OpenCV does on x86.

On ARM, OpenCV fuses each multiplication with its addition, which moves about one value in 30,000 by a level.
"""

import numpy as np
from numba import njit

from mogstudio.common import Array
from mogstudio.kernel_cache import cached


def shrink(image: Array, out: Array) -> None:
    """Fill `out` from a larger image. Both are (H, W, 3) uint8."""
    _weighted_sums(
        np.ascontiguousarray(image),
        *_taps(image.shape[0], len(out)),
        *_taps(image.shape[1], out.shape[1]),
        out,
    )


def _taps(source: int, target: int) -> tuple[Array, Array]:
    """For each target pixel, the source pixels that it may cover, and the share of it that each fills."""
    step = 1 / (target / source)
    start = np.arange(target)[:, None] * step
    pixels = np.floor(start) + np.arange(int(step) + 2)
    overlap = np.minimum(np.minimum(start + step, source), pixels + 1) - np.maximum(start, pixels)
    shares = np.where(overlap > 1e-3, overlap, 0) / np.minimum(step, source - start)
    return np.minimum(pixels, source - 1).astype(np.uint32), shares.astype(np.float32)


@cached
@njit(nogil=True)
def _weighted_sums(image: Array, rows: Array, down: Array, columns: Array, across: Array, out: Array) -> None:
    total = np.empty(out.shape[1:], np.float32)
    for y in range(len(rows)):
        total[:] = 0
        for row_tap in range(rows.shape[1]):
            if not down[y, row_tap]:
                continue
            row = image[rows[y, row_tap]]
            for x in range(len(columns)):
                red = green = blue = np.float32(0)
                for tap in range(columns.shape[1]):
                    at, share = columns[x, tap], across[x, tap]
                    red += np.float32(row[at, 0]) * share
                    green += np.float32(row[at, 1]) * share
                    blue += np.float32(row[at, 2]) * share
                total[x, 0] += red * down[y, row_tap]
                total[x, 1] += green * down[y, row_tap]
                total[x, 2] += blue * down[y, row_tap]
        for x in range(len(columns)):
            for channel in range(3):
                out[y, x, channel] = np.rint(total[x, channel])
