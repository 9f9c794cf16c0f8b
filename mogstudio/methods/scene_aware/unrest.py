"""Unrest: the noise of one place, such as water or leaves, which the frame as a whole doesn't show.

It is measured under the mask too. Otherwise water would be foreground at once, and never be learnt.
"""

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compensation.camera import CanvasMove
from mogstudio.methods.compensation.cells import CELL

_SIGMA_PER_CHANGE = 1.2
_RATE = 0.02
_OFFSET, _MEDIAN, _UP, _SMOOTH = 1.0, 5, 1.5, 1


def _cell_means(plane: Array) -> Array:
    return cv2.resize(plane, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA).astype(np.float32)


class Unrest:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self._usual = np.zeros((shape[0] // CELL, shape[1] // CELL), np.float32)
        self._lessons = 0
        self.sigma: Array = np.zeros(shape, np.uint8)
        """The least σ of each pixel's brightness."""

    def learn(self, luma: Array, last_luma: Array, background: Array) -> None:
        """Ripples cancel out over a few cells. An object doesn't, so its mean difference is taken off."""
        offset = np.abs(cv2.blur(_cell_means(luma) - _cell_means(background), (_SMOOTH, _SMOOTH)))
        change = (_cell_means(cv2.absdiff(luma, last_luma)) - _OFFSET * offset).clip(0)
        if self._lessons:
            change = np.minimum(change, _UP * self._usual + 1)
        self._lessons += 1
        self._usual += max(_RATE, 1 / self._lessons) * (change - self._usual)
        self._spread()

    def move(self, move: CanvasMove) -> None:
        self._usual = _cell_means(move.nearest(self.sigma)) / np.float32(_SIGMA_PER_CHANGE or 1)
        self._spread()

    def _spread(self) -> None:
        cells = cv2.medianBlur((_SIGMA_PER_CHANGE * self._usual).clip(0, 255).astype(np.uint8), _MEDIAN)
        self.sigma = cv2.resize(cells, None, fx=CELL, fy=CELL, interpolation=cv2.INTER_NEAREST_EXACT)
