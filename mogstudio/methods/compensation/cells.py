"""Comparing a frame with the background in cells of 8×8 pixels."""

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel, piece
from mogstudio.methods.simd.ops import WIDTH, fill, larger, rows, smaller, sqrt, where
from mogstudio.methods.simd.planes import RAMP, load, store, transpose

CELL = 8
CLIPPED = 251
"""A level from here up only says that the light was at least this bright."""

SEEN, KNOWN = 0, 3
"""Three planes each: the mean RGB of the frame and of the background. Clipped pixels hardly count."""
PIXELS = 6
"""How many pixels aren't clipped."""
CORRELATION = 7
"""Of the two textures. A texture is the luma less the plane that fits it best."""
MISMATCH = 8
"""The variance of what is left of the frame's texture after the background's, under the cell's gain."""
RAMPS = 9
"""Two planes: how much the gain grows over one cell, across and down, as a share of itself."""
_CLIPPED_WEIGHT = 1 / 64
_PLANES = 11
_WINDOW = 32
"""In cells. Windows overlap by half."""
_MOMENT = CELL * CELL * (CELL * CELL - 1) / 12
"""The sum of x² over a cell, from its centre."""


def compare_cells(picture: Array, background: Array, veil: float) -> Array:
    """The planes above, as (11, rows, columns) float32. Haze has added a `veil` of grey levels."""
    return np.ascontiguousarray(_compare(picture, background, veil)[..., : picture.shape[2] // CELL])


@kernel
def _compare(picture: Array, background: Array, veil: float) -> Array:
    _, height, width = picture.shape
    area, tall, wide = height * width, height // CELL, width // CELL
    pitch = wide + -wide % WIDTH
    result = np.empty((_PLANES, tall, pitch), np.float32)
    tiles, spare = np.zeros((2, WIDTH, WIDTH), np.float32), np.empty((1, WIDTH, WIDTH), np.float32)
    sums, cells, ramp = rows(tiles, 0), rows(tiles, 1), load(RAMP, 0)
    x = where(ramp < CELL, ramp, ramp - CELL) - 3.5
    for row in range(tall):
        for first in range(0, wide, WIDTH):
            for pair in range(0, min(WIDTH, wide - first), 2):
                r = g = b = known_r = known_g = known_b = n = fill(0.0)
                f = k = ff = kk = fk = yf = yk = fill(0.0)
                for line in range(CELL):
                    at = (row * CELL + line) * width + (first + pair) * CELL
                    red, green, blue = (
                        load(picture, at),
                        load(picture, at + area),
                        load(picture, at + 2 * area),
                    )
                    was = load(background, at), load(background, at + area), load(background, at + 2 * area)
                    top = larger(larger(larger(red, green), blue), larger(larger(was[0], was[1]), was[2]))
                    counts = where(top < CLIPPED, 1, fill(_CLIPPED_WEIGHT))
                    r, g, b, n = r + counts * red, g + counts * green, b + counts * blue, n + counts
                    known_r, known_g = known_r + counts * was[0], known_g + counts * was[1]
                    known_b += counts * was[2]
                    seen = (red + blue) * 0.25 + green * 0.5
                    known = (was[0] + was[2]) * 0.25 + was[1] * 0.5
                    f, k, yf, yk = f + seen, k + known, yf + seen * (line - 3.5), yk + known * (line - 3.5)
                    ff, kk, fk = ff + seen * seen, kk + known * known, fk + seen * known
                sums[0], sums[1], sums[2], sums[3], sums[4], sums[5] = r, g, b, known_r, known_g, known_b
                sums[6], sums[7], sums[8], sums[9], sums[10], sums[11] = n, f, k, ff, kk, fk
                sums[12], sums[13], sums[14], sums[15] = f * x, k * x, yf, yk
                # After a transposition, adding eight rows adds up all 16 sums of one cell at once.
                transpose(tiles, 0, spare)
                left = right = fill(0.0)
                for line in range(CELL):
                    left, right = left + sums[line], right + sums[CELL + line]
                cells[pair], cells[pair + 1] = left, right
            transpose(tiles, 1, spare)
            at, plane = row * pitch + first, tall * pitch
            for mean in range(PIXELS):
                store(result, mean * plane + at, cells[mean] / cells[6])
            f, k, xf, xk, yf, yk = cells[7], cells[8], cells[12], cells[13], cells[14], cells[15]
            ff = larger(cells[9] - f * f * (1 / CELL**2) - (xf * xf + yf * yf) * (1 / _MOMENT), 0)
            kk = larger(cells[10] - k * k * (1 / CELL**2) - (xk * xk + yk * yk) * (1 / _MOMENT), 0)
            fk = cells[11] - f * k * (1 / CELL**2) - (xf * xk + yf * yk) * (1 / _MOMENT)
            gain = smaller((f + 64) / (k + 64 * (1 + veil)), 8)
            store(result, PIXELS * plane + at, cells[6])
            store(result, CORRELATION * plane + at, fk / (sqrt(ff * kk) + 8))
            store(result, MISMATCH * plane + at, (ff - 2 * gain * fk + gain * gain * kk) * (1 / CELL**2))
            per_level = CELL**3 / _MOMENT / (f + 256)
            store(result, RAMPS * plane + at, (xf - gain * xk) * per_level)
            store(result, (RAMPS + 1) * plane + at, (yf - gain * yk) * per_level)
    return result


@kernel
def cells_within(mask: Array) -> Array:
    """Which cells lie wholly in a 0/255 mask, going by their corners and centre."""
    result = np.empty((mask.shape[0] // CELL, mask.shape[1] // CELL), np.bool_)
    for row in range(result.shape[0]):
        upper, middle, lower = mask[row * CELL], mask[row * CELL + CELL // 2], mask[row * CELL + CELL - 1]
        for column in range(result.shape[1]):
            left, right = column * CELL, column * CELL + CELL - 1
            result[row, column] = upper[left] & upper[right] & lower[left] & lower[right] & middle[left + 4]
    return result


@piece
def _mean_step(plane: Array, usable: Array) -> float:
    """Between neighbouring cells, weighted by itself so that plain areas don't count."""
    steps, squares = 1.0, 0.0
    for row in range(0, plane.shape[0] - 1, 2):
        for column in range(plane.shape[1] - 1):
            for y, x in ((row, column + 1), (row + 1, column)):
                if usable[row, column] and usable[y, x]:
                    step = abs(1.0 * plane[row, column] - plane[y, x])
                    steps, squares = steps + step, squares + step * step
    return squares / steps


@kernel
def contrast(plane: Array, usable: Array) -> float:
    """The mean step in the clearest window of a plane of cells. A large wall or sky is no sign of fog."""
    tall, wide = plane.shape
    down, across, most = max(2 * tall // _WINDOW, 2), max(2 * wide // _WINDOW, 2), 0.0
    for row in range(down - 1):
        for column in range(across - 1):
            top, bottom = row * tall // down, (row + 2) * tall // down
            left, right = column * wide // across, (column + 2) * wide // across
            most = max(most, _mean_step(plane[top:bottom, left:right], usable[top:bottom, left:right]))
    return most
