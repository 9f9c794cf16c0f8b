"""Plain cells: those whose texture differs from the background's by no more than noise."""

import math

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compensation.cells import CELL, MISMATCH, PIXELS
from mogstudio.methods.compensation.pictures import Size
from mogstudio.methods.compiling import kernel

_PLAIN, _USUAL = 3.0, 2.0
"""A plain cell's mismatch is at most so many times the frame's noise, or so many times its own usual one."""
_NOISE_GROWTH = 3.0
"""In one frame. So a plain object that fills the view can't pass for noise, and then for light."""
_OWN_SHARE = 0.4
"""Only this share of a cell's own noise counts toward its σ, or objects on water would pass for light."""
_RATE = 0.03
_YOUTH = 5
"""For so many frames, cells under the mask are learnt too. At first, the mask often covers water."""
_WHOLE = 48
"""Clipping hides only the bright ripples, so a rough cell needs this many unclipped pixels."""


@kernel
def _find(
    cells: Array, valid: Array, learnt: Array, noise: float, rate: float, usual: Array
) -> tuple[Array, Array]:
    plain, sigmas = np.empty_like(valid), np.empty_like(usual)
    for row in range(usual.shape[0]):
        for column in range(usual.shape[1]):
            relative, own = cells[MISMATCH, row, column] * (1 / noise), usual[row, column]
            rough = (relative < _USUAL * own) & (cells[PIXELS, row, column] > _WHOLE)
            plain[row, column] = valid[row, column] & ((relative < _PLAIN) | rough)
            sigmas[row, column] = math.sqrt(noise * max(_OWN_SHARE * own, 1))
            usual[row, column] += learnt[row, column] * rate * min(relative - own, own + 1)
    return plain, sigmas


class PlainCells:
    def __init__(self, shape: Size) -> None:
        self._noise, self._frames = math.inf, 0
        self._usual = np.zeros(shape, np.float32)
        """Each cell's mismatch over the frame's noise. It is high on water, and where shake blurs."""

    def find(self, cells: Array, valid: Array, free: Array) -> tuple[Array, Array]:
        """The plain cells, and each cell's σ. Both are learnt from the `free` cells, outside objects."""
        mismatches = np.sort(cells[MISMATCH][free & (cells[PIXELS] >= CELL)][::3])
        noise = max(float(mismatches[len(mismatches) // 4]) if len(mismatches) else 0.0, 0.25)
        noise = min(noise, _NOISE_GROWTH * self._noise)
        if 2 * np.count_nonzero(free) > np.count_nonzero(valid):
            self._noise = noise
        if not self._frames:
            self._usual[:] = cells[MISMATCH] / noise
        self._frames += 1
        learnt = valid if self._frames <= _YOUTH else free
        return _find(cells, valid, learnt, noise, max(_RATE, 1 / self._frames), self._usual)
