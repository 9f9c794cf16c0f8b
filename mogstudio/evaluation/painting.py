"""Painting labels. Pixel i spans i to i + 1, and a shape covers the pixels whose centres it holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, dist, floor

import numpy as np

from mogstudio.clips.clip import OUTSIDE
from mogstudio.clips.polygons import inside_polygon
from mogstudio.clips.truth.label_store import UNPAINTED
from mogstudio.common import Array

Point = tuple[float, float]
Box = tuple[int, int, int, int]
"""x, y, width and height."""
_PIECE = 48


@dataclass(frozen=True)
class FrameLabels:
    """One frame's labels as runs of equal values, which makes every step of undo small enough to keep."""

    shape: tuple[int, int]
    values: bytes
    lengths: bytes
    done: bool = False

    @classmethod
    def of(cls, labels: Array, done: bool = False) -> "FrameLabels":
        flat = labels.ravel()
        starts = np.append(0, np.flatnonzero(flat[1:] != flat[:-1]) + 1)
        lengths = np.diff(starts, append=flat.size).astype(np.int32)
        return cls((labels.shape[0], labels.shape[1]), flat[starts].tobytes(), lengths.tobytes(), done)

    @classmethod
    def blank(cls, width: int, height: int) -> "FrameLabels":
        return cls((height, width), bytes([UNPAINTED]), np.int32(width * height).tobytes())

    @property
    def painted(self) -> bool:
        return not set(self.values) <= {UNPAINTED, OUTSIDE}

    def labels(self) -> Array:
        """A new (H, W) uint8 array."""
        values, lengths = np.frombuffer(self.values, np.uint8), np.frombuffer(self.lengths, np.int32)
        return np.repeat(values, lengths).reshape(self.shape)

    def finished(self, seen: Box) -> "FrameLabels":
        """Marked as done. What the crop hid is left out of the scores, since nobody has looked at it."""
        labels = self.labels()
        hidden = labels == UNPAINTED
        _part(hidden, seen)[:] = False
        labels[hidden] = OUTSIDE
        return FrameLabels.of(labels, done=True)

    def reopened(self) -> "FrameLabels":
        labels = self.labels()
        labels[labels == OUTSIDE] = UNPAINTED
        return FrameLabels.of(labels)


def brush(labels: Array, within: Box, start: Point, end: Point, size: float, value: int) -> None:
    """Drag a round brush `size` pixels across from one point to the other."""
    if size <= 1:  # so fine a brush could pass between the pixels' centres
        start, end = ((floor(x) + 0.5, floor(y) + 0.5) for x, y in (start, end))
    # Piece by piece, since the box around a long diagonal is mostly far from it.
    points = np.linspace(start, end, 2 + int(dist(start, end) / max(size, _PIECE))).tolist()
    for first, second in pairwise(points):
        _capsule(labels, within, first, second, size / 2, value)


def _capsule(labels: Array, within: Box, start: Point, end: Point, radius: float, value: int) -> None:
    box = _around([start, end], radius, within)
    left, top, width, height = box
    x = (np.arange(width) + (left + 0.5 - start[0])).astype(np.float32)
    y = (np.arange(height) + (top + 0.5 - start[1])).astype(np.float32)[:, None]
    across, down = float(end[0] - start[0]), float(end[1] - start[1])
    along = np.clip((x * across + y * down) / (across**2 + down**2 or 1), 0, 1)
    _part(labels, box)[(x - along * across) ** 2 + (y - along * down) ** 2 <= radius**2] = value


def fill(labels: Array, within: Box, corners: Sequence[Point], value: int) -> None:
    box = _around(corners, 0, within)
    _part(labels, box)[inside_polygon(np.subtract(corners, box[:2]), *box[2:])] = value


def _around(points: Sequence[Point], margin: float, within: Box) -> Box:
    xs, ys = zip(*points, strict=True)
    left, top = max(floor(min(xs) - margin), within[0]), max(floor(min(ys) - margin), within[1])
    right = min(ceil(max(xs) + margin), within[0] + within[2])
    bottom = min(ceil(max(ys) + margin), within[1] + within[3])
    return left, top, max(right - left, 0), max(bottom - top, 0)


def _part(image: Array, box: Box) -> Array:
    left, top, width, height = box
    return image[top : top + height, left : left + width]
