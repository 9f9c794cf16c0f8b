"""A grid of a frame's pixels, which models can take as a small frame."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from mogstudio.common import Array

_FEW, _MANY = 4_800, 12_500


@dataclass(frozen=True)
class Sample:
    """The pixels where these rows and columns cross."""

    rows: range
    columns: range

    @classmethod
    def every(cls, stride: int, height: int, width: int) -> "Sample":
        """The middle pixel of each square of `stride` by `stride`."""
        return cls(*(range(min((stride - 1) // 2, size - 1), size, stride) for size in (height, width)))

    @classmethod
    def coarse(cls, height: int, width: int) -> "Sample":
        """Every second to fourth pixel each way, or fewer where that would be too many for a preview."""
        few, many = (math.ceil(math.sqrt(height * width / pixels)) for pixels in (_FEW, _MANY))
        return cls.every(max(2, min(few, 4), many), height, width)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @property
    def size(self) -> int:
        return len(self.rows) * len(self.columns)

    def take(self, frames: Array) -> Array:
        """(n, H, W, 3) frames cut down to the sample."""
        rows, columns = self.rows, self.columns
        taken = np.empty((len(frames), *self.shape, 3), np.uint8)
        lines = frames[:, rows.start : rows.stop : rows.step, columns.start : columns.stop]
        # OpenCV picks columns several times faster than NumPy, but rounds a last, partial square away.
        whole = lines.shape[2] // columns.step
        if whole:
            for line, picked in zip(lines[:, :, : whole * columns.step], taken[:, :, :whole], strict=True):
                cv2.resize(line, (whole, len(rows)), picked, interpolation=cv2.INTER_NEAREST)
        taken[:, :, whole:] = lines[:, :, whole * columns.step :: columns.step]
        return taken

    def spread(self, values: Array, height: int, width: int) -> Array:
        """A full-size image in which each sampled value fills its square. The rest is 0."""
        whole = np.zeros((height, width, *values.shape[2:]), values.dtype)
        top, left = (max(each.start - (each.step - 1) // 2, 0) for each in (self.rows, self.columns))
        enlarged = values.repeat(self.columns.step, 1).repeat(self.rows.step, 0)[
            : height - top, : width - left
        ]
        whole[top : top + len(enlarged), left : left + enlarged.shape[1]] = enlarged
        return whole
