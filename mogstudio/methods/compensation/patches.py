"""Choosing patches of the background, and finding them in a frame whatever its light.

A patch is 16 pixels a side, and is named by the flat offset of its first pixel.
"""

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel, lane_piece
from mogstudio.methods.simd.ops import WIDTH, Lanes, fill
from mogstudio.methods.simd.planes import load, total

X, Y, ACROSS, DOWN, XX, XY, YY = range(7)
"""The columns of a table of matches: a patch's centre, its shift, and its structure tensor over its trace."""

_AREA = WIDTH * WIDTH
_REGIONS = 9
"""One patch is chosen in each of this many regions across and down."""
_REACH = 6
_BORDER = 3
_LIKENESS = 0.7
"""The normalised cross-correlation of a match."""


@lane_piece
def _gradient(plane: Array, offset: int) -> tuple[Lanes, Lanes]:
    width = plane.shape[1]
    across = load(plane, offset + 1) - load(plane, offset - 1)
    return across * 0.5, (load(plane, offset + width) - load(plane, offset - width)) * 0.5


@kernel
def _best_of_regions(reference: Array, usable: Array) -> Array:
    height, width = reference.shape
    stride = WIDTH if height > 8 * WIDTH else WIDTH // 2
    strengths, best = np.zeros(_REGIONS**2), np.zeros(_REGIONS**2, np.int64)
    for top in range(_BORDER, height - WIDTH - _BORDER, stride):
        for left in range(_BORDER, width - WIDTH - _BORDER, stride):
            free, xx, xy, yy = fill(0.0), fill(0.0), fill(0.0), fill(0.0)
            for row in range(top, top + WIDTH, 3):
                across, down = _gradient(reference, row * width + left)
                xx, xy, yy = xx + across * across, xy + across * down, yy + down * down
                free += load(usable, row * width + left)
            a, b, c = total(xx), total(xy), total(yy)
            strength = (a * c - b * b) / (a + c + 1)
            region = top * _REGIONS // height * _REGIONS + left * _REGIONS // width
            if total(free) == 6 * WIDTH * 255 and strength > strengths[region]:
                strengths[region], best[region] = strength, top * width + left
    return best


def choose_patches(reference: Array, usable: Array) -> Array:
    """The best corner of each region, by det / trace of its structure tensor, among `usable` patches."""
    best = _best_of_regions(reference, usable)
    return best[best > 0]


@kernel
def track_patches(reference: Array, frame: Array, patches: Array, steps: int) -> Array:
    """The table of matches, by Lucas-Kanade steps on patches normalised to one mean and contrast."""
    height, width = reference.shape
    matches, count = np.empty((len(patches), 7)), 0
    for first in patches:
        top, left = divmod(first, width)
        t = tt = gx = gy = xx = xy = yy = tx = ty = fill(0.0)
        for offset in range(first, first + WIDTH * width, width):
            known = load(reference, offset) - 128
            across, down = _gradient(reference, offset)
            t, tt, gx, gy = t + known, tt + known * known, gx + across, gy + down
            xx, xy, yy = xx + across * across, xy + across * down, yy + down * down
            tx, ty = tx + known * across, ty + known * down
        mean, sum_x, sum_y = total(t) / _AREA, total(gx), total(gy)
        energy = total(tt) - _AREA * mean * mean + 1
        a, c = total(xx) - sum_x * sum_x / _AREA, total(yy) - sum_y * sum_y / _AREA
        b, damping = total(xy) - sum_x * sum_y / _AREA, 0.02 * (a + c) + 1
        a, c = a + damping, c + damping
        x, y, likeness = float(left), float(top), 0.0
        for _ in range(steps):
            if not (0 <= x < width - WIDTH - 1 and 0 <= y < height - WIDTH - 1):
                likeness = 0.0
                break
            shift, right, below = int(y) * width + int(x) - first, x - int(x), y - int(y)
            f = ff = ft = fx = fy = fill(0.0)
            upper = load(frame, first + shift) * (1 - right) + load(frame, first + shift + 1) * right
            for offset in range(first, first + WIDTH * width, width):
                at = offset + shift + width
                lower = load(frame, at) * (1 - right) + load(frame, at + 1) * right
                seen, upper = upper + (lower - upper) * below - 128, lower
                across, down = _gradient(reference, offset)
                f, ff, ft = f + seen, ff + seen * seen, ft + seen * (load(reference, offset) - 128)
                fx, fy = fx + seen * across, fy + seen * down
            level = total(f) / _AREA
            gain = np.sqrt(energy / (max(total(ff) - _AREA * level * level, 0) + 1))
            likeness = gain * (total(ft) - _AREA * level * mean) / energy
            error_x = gain * (total(fx) - level * sum_x) - (total(tx) - mean * sum_x)
            error_y = gain * (total(fy) - level * sum_y) - (total(ty) - mean * sum_y)
            step_x = (c * error_x - b * error_y) / (a * c - b * b)
            step_y = (a * error_y - b * error_x) / (a * c - b * b)
            x, y = x - min(max(step_x, -1), 1), y - min(max(step_y, -1), 1)
            if abs(step_x) + abs(step_y) < 0.1:
                break
        if likeness > _LIKENESS:
            match = matches[count]
            match[X], match[Y], match[ACROSS], match[DOWN] = left + 7.5, top + 7.5, x - left, y - top
            match[XX], match[XY], match[YY] = a / (a + c), b / (a + c), c / (a + c)
            count += 1
    return matches[:count]


@kernel
def search_shift(reference: Array, frame: Array, patches: Array) -> tuple[int, int]:
    """The whole shift, up to 6 pixels, at which the patches' gradients correlate best with the frame's."""
    height, width = reference.shape
    best, best_x, best_y = 0.0, 0, 0
    for y in range(-_REACH, _REACH + 1):
        for x in range(-_REACH, _REACH + 1):
            score = 0.0
            for first in patches:
                top, left = first // width + y, first % width + x
                if 0 < top < height - WIDTH and 0 < left < width - WIDTH:
                    product = known = seen = fill(0.0)
                    for offset in range(first, first + WIDTH * width, 4 * width):
                        a, b = _gradient(reference, offset)
                        c, d = _gradient(frame, offset + y * width + x)
                        product, known, seen = (
                            product + a * c + b * d,
                            known + a * a + b * b,
                            seen + c * c + d * d,
                        )
                    score += max(total(product), 0) ** 2 / (total(known) * total(seen) + 1)
            if score > best:
                best, best_x, best_y = score, x, y
    return best_x, best_y
