"""Steady light needn't be estimated in every frame."""

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compensation.cells import CELL

_MOST_SKIPPED = 3
_SAME_GAIN, _FEW = 0.02, 0.05
"""The light is steady if an estimate changes the gain by more than the first in only this share of cells."""
_DRIFT = 0.003
"""A smaller change of all gains together, as in rising fog, counts too."""
_MARGIN = 1.2


class Steadiness:
    def __init__(self) -> None:
        self._sample: Array | None = None
        self._usual, self._change, self._skips_left = 0.0, 0.0, 0

    def holds(self, picture: Array) -> bool:
        """Whether the last estimate will do. It won't if the picture changes more than it has been doing."""
        last, self._sample = self._sample, picture[:, ::CELL, ::CELL].ravel()
        self._change = 0 if last is None else cv2.norm(last, self._sample, cv2.NORM_L1)
        self._skips_left -= 1
        return self._skips_left >= 0 and self._change <= _MARGIN * self._usual

    def note(self, last_gains: Array, gains: Array) -> None:
        """After an estimate."""
        changed = np.count_nonzero(np.abs(gains - last_gains) > _SAME_GAIN * gains)
        drift = abs(float(gains.sum(dtype=np.float64) / last_gains.sum(dtype=np.float64)) - 1)
        steady = changed < _FEW * gains.size and drift < _DRIFT
        self._skips_left, self._usual = _MOST_SKIPPED if steady else 0, self._change
