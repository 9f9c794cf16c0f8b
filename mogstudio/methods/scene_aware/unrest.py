"""Unrest: the noise of one place, such as water, which the frame as a whole doesn't show.

It is measured under the mask too. Otherwise water would be foreground at once, and never be learnt.
"""

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compensation.camera import CanvasMove
from mogstudio.methods.compensation.cells import CELL
from mogstudio.methods.compiling import kernel
from mogstudio.methods.simd.ops import fill, where
from mogstudio.methods.simd.planes import RAMP, load, total

_RATE, _GROWTH = 0.02, 1.5
"""A change counts as at most this many times the usual one, so a passing object adds little."""
_MEDIAN, _LEFT_BY_MEDIAN = 5, 0.6
"""A median filter of this width leaves about this share of the unrest."""


@kernel
def _ripples(luma: Array, background: Array, jumps: Array) -> Array:
    """Each cell's mean jump, less its mean difference from the background: ripples cancel, objects don't."""
    height, width = luma.shape
    result, left = np.empty((height // CELL, width // CELL), np.float32), load(RAMP, 0) < CELL
    for row in range(height // CELL):
        for pair in range(0, width // CELL, 2):
            jumped = offset = fill(0.0)
            for line in range(row * CELL, (row + 1) * CELL):
                at = line * width + pair * CELL
                jumped, offset = jumped + load(jumps, at), offset + load(luma, at) - load(background, at)
            for column, own in ((pair, left), (pair + 1, ~left)):
                ripples = total(where(own, jumped, 0)) - abs(total(where(own, offset, 0)))
                result[row, column] = max(ripples, 0) * (1 / CELL**2)
    return result


def _at_pixels(cells: Array) -> Array:
    return cv2.resize(cells, None, fx=CELL, fy=1, interpolation=cv2.INTER_NEAREST).repeat(CELL, axis=0)


class Unrest:
    def __init__(self, first: Array) -> None:
        self._last, self._lessons = first[0].copy(), 0
        self._usual: Array = np.zeros((len(self._last) // CELL, self._last.shape[1] // CELL), np.float32)
        self.jumps: Array = np.zeros_like(self._last)
        """How much each pixel's brightness changed between the last two pictures that were learnt."""
        self._spread(1.0)

    def learn(self, picture: Array, background: Array, jump: float) -> None:
        self.jumps, self._last = cv2.absdiff(picture[0], self._last), picture[0].copy()
        change: Array = _ripples(picture[0], background[0], self.jumps)
        if self._lessons:
            change = np.minimum(change, _GROWTH * self._usual + 1)
        self._lessons += 1
        self._usual += max(_RATE, 1 / self._lessons) * (change - self._usual)
        self._spread(jump)

    def move(self, move: CanvasMove, jump: float) -> None:
        self._last = move.nearest(self._last)
        self._usual = _at_pixels(self._usual).take(move.sources[CELL // 2 :: CELL, CELL // 2 :: CELL])
        self._spread(jump)

    def _spread(self, jump: float) -> None:
        """A place is rough if it usually changes by a `jump`. The median leaves out objects' outlines."""
        cells = cv2.medianBlur(self._usual, 5).astype(np.uint8)
        self.rough: Array = cells > jump
        """The cells whose noise says nothing of the camera's."""
        self._smoothed = _at_pixels(self.rough.view(np.uint8)) if self.rough.any() else None
        self.sigma: Array = _at_pixels(np.where(self.rough, _LEFT_BY_MEDIAN * cells, cells).astype(np.uint8))
        """The least σ of each pixel's brightness."""

    def smooth(self, picture: Array) -> None:
        """Filter the brightness of rough places. An object among ripples then stands out, and stays sharp."""
        if self._smoothed is not None:
            x, y, width, height = cv2.boundingRect(self._smoothed)
            box = np.s_[y : y + height, x : x + width]
            cv2.copyTo(cv2.medianBlur(picture[0][box], _MEDIAN), self._smoothed[box], picture[0][box])
