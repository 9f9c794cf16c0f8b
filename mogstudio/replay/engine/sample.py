"""A grid of a frame's pixels, which models can take as a small frame."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel

_FEW, _MANY = 4_800, 12_500
_LEVELS_PER_PIXEL = 4
"""How much a step across the frame counts, beside a step in colour."""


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
        enlarged = values.repeat(self.columns.step, 1).repeat(self.rows.step, 0)
        enlarged = enlarged[: height - top, : width - left]
        whole[top : top + len(enlarged), left : left + enlarged.shape[1]] = enlarged
        return whole

    def upsample(self, labels: Array, frame: Array) -> Array:
        """Like `spread` for a mask, with the frame as a guide, so that its edges follow the frame's."""
        whole = self.spread(labels, *frame.shape[:2])
        guide = np.ascontiguousarray(frame).view()
        guide.flags.writeable = False  # one type of array, so one compilation
        if self.rows.step > 1:
            _vote(np.array(labels), guide, self.rows.start, self.columns.start, self.rows.step, whole)
        return whole


def compile_upsampling() -> None:
    Sample.every(2, 4, 4).upsample(np.zeros((2, 2), np.uint8), np.zeros((4, 4, 3), np.uint8))


@kernel
def _vote(labels: Array, frame: Array, top: int, left: int, stride: int, whole: Array) -> None:
    """Joint bilateral upsampling: the four samples round a pixel vote, each with weight (1 + distance)⁻³."""
    weights, votes = np.empty(4, np.float32), np.empty(4, np.uint8)
    for row in range(labels.shape[0] - 1):
        for column in range(labels.shape[1] - 1):
            for corner in range(4):
                votes[corner] = labels[row + corner // 2, column + corner % 2]
            if votes[0] == votes[1] == votes[2] == votes[3]:
                continue
            first_y, first_x = top + row * stride, left + column * stride
            for y in range(first_y, first_y + stride):
                for x in range(first_x, first_x + stride):
                    for corner in range(4):
                        at_y, at_x = first_y + corner // 2 * stride, first_x + corner % 2 * stride
                        distance = np.int64(1 + _LEVELS_PER_PIXEL * (abs(y - at_y) + abs(x - at_x)))
                        for channel in range(3):
                            distance += abs(
                                np.int64(frame[y, x, channel]) - np.int64(frame[at_y, at_x, channel])
                            )
                        weights[corner] = 1 / (distance * distance * distance)
                    most = 0.0
                    for corner in range(4):
                        support = 0.0
                        for other in range(4):
                            support += weights[other] * (votes[other] == votes[corner])
                        if support > most:
                            most, whole[y, x] = support, votes[corner]
