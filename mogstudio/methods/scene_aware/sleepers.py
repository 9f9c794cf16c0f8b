"""Finding people who stand still from the first frame, and whom the model therefore takes for background.

Nobody stands quite still. Their edges creep away from where they began, by more than they ever changed in one
frame. The edges of leaves, water and passing things jump, and those of the scene stay. Edges vote, and flat
areas side with the edges around them. All of this runs at half size.
"""

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel
from mogstudio.methods.scene_aware.blob_cleanup import Blobs
from mogstudio.methods.scene_aware.messages import min_sum
from mogstudio.methods.scene_aware.planes import (
    clamp,
    contrast,
    difference,
    gradient,
    load,
    load_colour,
    store,
)
from mogstudio.methods.scene_aware.tiles import mark_tiles, no_tiles
from mogstudio.methods.simd.ops import WIDTH, larger

WATCHED_FOR = 300
"""Frames. Over longer times the sun moves edges too."""

_UNIT = 64
_OVER_JUMPS, _NOISE, _SURE = 1.3, 0.9, 0.5
"""An edge has crept when it has changed by this many of its largest jump, and these grey levels more."""
_FLAT = 12.0
"""The gradient at which an edge has half a vote."""
_AGAINST_FLAT = 0.08
_WEAKEST_LINK, _STRONGEST_LINK, _EDGE = 0.1, 12.0, 10.0
_MOST_CREEPING = 0.5
"""With this share of the edges creeping, it is the camera that does."""
_AROUND = np.ones((3, 3), np.uint8)


@kernel
def _vote(picture: Array, luma: Array, first: Array, creep: Array, field: Array) -> None:
    """Fill `field` with the votes and the links across and down."""
    area, width = creep.size, creep.shape[1]
    for offset in range(0, area, WIDTH):
        across, down, _ = gradient(luma, offset)
        first_across, first_down, _ = gradient(first, offset)
        shared = larger(0, across * first_across + down * first_down)
        vote = clamp((load(creep, offset) - _NOISE) / _SURE, -1, 1)
        store(field, offset, (vote * shared / (shared + _FLAT * _FLAT) - _AGAINST_FLAT) * _UNIT)
        colour = load_colour(picture, offset)
        for plane, step in ((1, 1), (2, width)):
            edge = (
                contrast(difference(colour, load_colour(picture, min(offset + step, area - WIDTH)))) / _EDGE
            )
            store(field, plane * area + offset, (_WEAKEST_LINK + _STRONGEST_LINK / (1 + edge * edge)) * _UNIT)


def _halve(plane: Array) -> Array:
    half = cv2.resize(plane, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.copyMakeBorder(half, 0, len(half) % WIDTH, 0, 0, cv2.BORDER_REPLICATE)


class SleeperFinder:
    def __init__(self, picture: Array) -> None:
        self._last = _halve(picture[0])
        self._first = self._last.astype(np.float32)
        self._first_level = cv2.blur(self._first, (5, 5)) + 8
        self._jumps = np.zeros_like(self._last)
        self.sleepers = np.zeros(picture.shape[1:], np.uint8)

    def watch(self, picture: Array) -> None:
        """Call on every frame."""
        luma = _halve(picture[0])
        np.maximum(self._jumps, cv2.absdiff(luma, self._last), out=self._jumps)
        self._last = luma

    def dismiss(self, ghosts: Array) -> None:
        """What the first frame showed at these pixels has left."""
        self._jumps |= _halve(ghosts)

    def update(self, picture: Array) -> None:
        """Find the sleepers in the picture that was last watched."""
        luma: Array = self._last.astype(np.float32)
        luma *= self._first_level / (cv2.blur(luma, (5, 5)) + 8)  # takes out changes of light
        creep = cv2.blur(np.abs(luma - self._first) - np.float32(_OVER_JUMPS) * self._jumps, (3, 3))
        field, marks = np.empty((3, *luma.shape), np.int16), no_tiles(luma)
        half = np.stack([self._last, _halve(picture[1]), _halve(picture[2])])
        _vote(half, luma[None], self._first[None], creep, field)
        mark_tiles(field[0], 8 * _UNIT, marks)
        self.sleepers[:] = 0
        creeping, staying = np.count_nonzero(field[0] > _UNIT // 4), np.count_nonzero(field[0] < -_UNIT // 2)
        if marks.any() and creeping < _MOST_CREEPING * (creeping + staying):
            beliefs = np.full(luma.shape, -_UNIT, np.int16)
            min_sum(*field, cv2.dilate(marks, _AROUND), -_STRONGEST_LINK * _UNIT, beliefs)
            self.sleepers[cv2.resize(beliefs, None, fx=2, fy=2)[: len(self.sleepers)] > 0] = 255
            Blobs(self.sleepers).fill_holes(self.sleepers)
