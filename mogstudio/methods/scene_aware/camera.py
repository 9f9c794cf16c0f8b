"""What happens to the whole frame at once: the camera shakes, or the light changes."""

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel, piece
from mogstudio.methods.scene_aware.grid import Shift

_COARSE = 4
_COARSE_REACH, _FINE_REACH = 4, 2
_MARGIN = _COARSE * _COARSE_REACH + _FINE_REACH
_OUTLIER = 20
"""A difference counts no more than this, so that objects can't outvote the scene."""
_CLEARLY_BETTER = 0.9
_BINS = 64
"""Bins for each unit of (a − b) / (a + b)."""


@piece
def _mismatch(luma: Array, reference: Array, x: int, y: int, margin: int, row_step: int) -> int:
    height, width = luma.shape
    total = 0
    for row in range(margin, height - margin, row_step):
        seen, known = luma[row + y, margin + x : width - margin + x], reference[row, margin : width - margin]
        part = np.int32(0)
        for i in range(len(known)):
            gap = np.uint8(max(seen[i], known[i]) - min(seen[i], known[i]))
            part = np.int32(part + min(gap, np.uint8(_OUTLIER)))
        total += int(part)
    return total


@kernel
def _best_near(
    luma: Array, reference: Array, x: int, y: int, reach: int, margin: int, row_step: int
) -> tuple[int, int, bool]:
    """The best shift around (x, y), and whether it is clearly better than none."""
    unshifted = least = _mismatch(luma, reference, 0, 0, margin, row_step)
    best_x = best_y = 0
    for down in range(y - reach, y + reach + 1):
        for across in range(x - reach, x + reach + 1):
            mismatch = _mismatch(luma, reference, across, down, margin, row_step)
            if mismatch < least:
                least, best_x, best_y = mismatch, across, down
    return best_x, best_y, least < _CLEARLY_BETTER * unshifted


def find_shift(luma: Array, reference: Array) -> Shift:
    """How far right and down the scene has moved, in whole pixels."""
    if min(luma.shape) < 4 * _MARGIN or _best_near(luma, reference, 0, 0, 1, _MARGIN, 8)[:2] == (0, 0):
        return 0, 0
    size = luma.shape[1] // _COARSE, luma.shape[0] // _COARSE
    small = [cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in (luma, reference)]
    x, y, _ = _best_near(*small, 0, 0, _COARSE_REACH, _COARSE_REACH, 1)
    x, y, clear = _best_near(luma, reference, _COARSE * x, _COARSE * y, _FINE_REACH, _MARGIN, 4)
    return (x, y) if clear else (0, 0)


def steady(picture: Array, background: Array, shift: Shift) -> Array:
    """The picture moved back into place. The background stands in for what has left the view."""
    (x, y), (_, height, width) = shift, picture.shape
    result = background.copy()
    result[:, max(-y, 0) : height - max(y, 0), max(-x, 0) : width - max(x, 0)] = picture[
        :, max(y, 0) : height + min(y, 0), max(x, 0) : width + min(x, 0)
    ]
    return result


@kernel
def measure_light(luma: Array, reference: Array, covered: Array) -> tuple[float, float]:
    """The commonest ratio of frame to background outside objects, and the share changed by a fifth."""
    counts, sums = np.zeros(2 * _BINS + 3), np.zeros(2 * _BINS + 3)
    samples = changed = 0
    for row in range(4, luma.shape[0], 8):
        for column in range(4, luma.shape[1], 8):
            seen, known = float(luma[row, column]), float(reference[row, column])
            change = (seen - known) / (seen + known + 8)
            samples += 1
            changed += abs(change) > 0.1
            if not covered[row, column] and 10 < known < 245 and seen < 250:  # clipped values show no ratio
                index = int((change + 1) * _BINS + 1.5)
                counts[index] += 1
                sums[index] += change
    peak, change = 10.0, 0.0  # fewer samples than this say nothing
    for index in range(2, len(counts) - 2):
        count = total = 0.0
        for near in range(index - 2, index + 3):
            count, total = count + counts[near], total + sums[near]
        if count + counts[index] > peak:
            peak, change = count + counts[index], total / count
    return (1 + change) / (1 - change), changed / samples
