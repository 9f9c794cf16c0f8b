"""Tidying whole blobs: filling their holes, and dropping specks where specks keep appearing."""

from collections.abc import Sequence

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.simd.ops import WIDTH

_LARGEST_HOLE = 0.2
"""As a share of the blob around it."""
_LARGEST_SPECK = 300.0
_LENIENCE = 0.25
_CLUTTER_RATE = 0.01
_TIDY, _CLUTTERED = 0.03, 0.15
"""New specks per frame, in a square of 3×3 tiles."""


class Blobs:
    """The outlines in a mask."""

    def __init__(self, mask: Array) -> None:
        x, y, width, height = cv2.boundingRect(mask)
        used = mask[y : y + max(height, 1), x : x + max(width, 1)]
        self.outlines, family = cv2.findContours(used, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE, offset=(x, y))
        self.parents: Sequence[int] = family[0, :, 3].tolist() if self.outlines else ()
        """For the outline of a hole, the index of its blob's; otherwise -1."""
        self.areas = [cv2.contourArea(outline) for outline in self.outlines]

    def fill_holes(self, mask: Array) -> None:
        for outline, area, parent in zip(self.outlines, self.areas, self.parents, strict=True):
            if parent >= 0 and area < _LARGEST_HOLE * self.areas[parent]:
                cv2.drawContours(mask, [outline], 0, (255,), cv2.FILLED)


class Clutter:
    """Where small blobs keep appearing from nowhere. An object, however small, appears only once."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self._births = np.zeros((shape[0] // WIDTH, shape[1] // WIDTH))
        self._before = np.zeros(shape, np.uint8)

    def sweep(self, blobs: Blobs, last_mask: Array, mask: Array) -> None:
        """Clear the specks from `mask`. The more cluttered the place, the larger a speck may be.

        A blob that goes on from `last_mask` is judged more leniently, so that objects can cross such places.
        """
        before, self._before = self._before, mask.copy()
        self._births *= 1 - _CLUTTER_RATE
        for outline, area, parent in zip(blobs.outlines, blobs.areas, blobs.parents, strict=True):
            if parent < 0 and area < _LARGEST_SPECK:
                x, y, width, height = cv2.boundingRect(outline)
                row, column = (y + height // 2) // WIDTH, (x + width // 2) // WIDTH
                box = np.s_[y : y + height, x : x + width]
                limit = _LARGEST_SPECK * (self._births.item(row, column) - _TIDY) / (_CLUTTERED - _TIDY)
                if area < (limit * _LENIENCE if cv2.countNonZero(last_mask[box]) else limit):
                    cv2.drawContours(mask, [outline], 0, (0,), cv2.FILLED)
                if not cv2.countNonZero(before[box]):
                    self._births[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2] += _CLUTTER_RATE
