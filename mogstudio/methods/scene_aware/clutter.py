"""Clutter: places, such as leaves and glints, where evidence keeps turning up in stray specks."""

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compensation.cells import CELL
from mogstudio.methods.compensation.pictures import AROUND, above
from mogstudio.methods.compiling import kernel
from mogstudio.methods.scene_aware.evidence import UNIT
from mogstudio.methods.simd.ops import fill, load_mask, some, where
from mogstudio.methods.simd.planes import RAMP, load, store, total

_SPECK = 2
"""This many pixels with evidence make a cell speckled."""
_TIDY, _CLUTTERED, _MOST_TAKEN = 0.1, 0.7, 3.0
"""Between these shares of the time that a cell is speckled, up to this much evidence is taken around it."""
_THICK = 20
_RATE, _FIRST_WEIGHT = 0.01, 20


@kernel
def _count(
    evidence: Array, jumps: Array, jump: float, covered: Array, rate: float, taken: Array, shares: Array
) -> None:
    width, first = evidence.shape[1], load(RAMP, 0) < CELL
    for row in range(shares.shape[0]):
        for pair in range(0, shares.shape[1], 2):
            specks, hidden, bar = (
                fill(0.0),
                fill(False),
                -1.0 * where(first, taken[row, pair], fill(taken[row, pair + 1])),
            )
            for line in range(row * CELL, (row + 1) * CELL):
                at = line * width + pair * CELL
                specks += where((load(evidence, at) > bar) & (load(jumps, at) >= jump), 1, fill(0.0))
                hidden |= load_mask(covered, at)
            for column, own in ((pair, first), (pair + 1, ~first)):
                speckled = total(where(own, specks, 0)) >= _SPECK and not some(hidden & own)
                shares[row, column] += rate * (speckled - shares[row, column])


@kernel
def _take(taken: Array, evidence: Array) -> None:
    width, first = evidence.shape[1], load(RAMP, 0) < CELL
    for row in range(taken.shape[0]):
        for pair in range(0, taken.shape[1], 2):
            if taken[row, pair] or taken[row, pair + 1]:
                amount = where(first, taken[row, pair], fill(taken[row, pair + 1]))
                for offset in range(row * CELL * width + pair * CELL, (row + 1) * CELL * width, width):
                    store(evidence, offset, load(evidence, offset) - amount)


class Clutter:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self._shares = np.zeros((shape[0] // CELL, shape[1] // CELL), np.float32)
        self.taken: Array = np.zeros(self._shares.shape, np.uint8)
        """The evidence that each cell loses."""
        self._frames = _FIRST_WEIGHT

    def discount(self, evidence: Array) -> None:
        _take(self.taken, evidence)

    def branches(self, mask: Array) -> Array:
        """The small blobs near heavy clutter. One that stays there is more likely a branch than an object."""
        cells = cv2.dilate(above(self.taken, _THICK), AROUND, iterations=2)
        if not cells.any():
            return np.zeros_like(mask)
        near = cv2.resize(cells, None, fx=CELL, fy=CELL, interpolation=cv2.INTER_NEAREST)
        return near & mask & ~above(cv2.blur(mask, (10 * CELL + 1,) * 2), 255 // 6)

    def learn(self, evidence: Array, jumps: Array, jump: float, covered: Array, frames: int) -> None:
        """Learn from discounted evidence that stands for several frames. A speck has changed by a `jump`."""
        self._frames += frames
        _count(
            evidence, jumps, jump, covered, frames * max(_RATE, 1 / self._frames), self.taken, self._shares
        )
        share = ((self._shares - _TIDY) / (_CLUTTERED - _TIDY)).clip(0, 1)
        self.taken = cv2.dilate((share * _MOST_TAKEN * UNIT).astype(np.uint8), AROUND)
