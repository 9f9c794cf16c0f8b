"""What the last few masks say: an object is likely to be near where it was, and to keep its colours."""

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel, lane_piece
from mogstudio.methods.scene_aware.colours import load_colour
from mogstudio.methods.scene_aware.evidence import UNIT
from mogstudio.methods.simd.ops import WIDTH, Lanes, lane, larger, load_mask, some, where
from mogstudio.methods.simd.planes import clamp, floor, load, look_up, store

_LEVELS = 16
_BINS = _LEVELS**3
_KEPT = 0.8
_DOUBT = 5.0
_FOR_COLOUR, _FOR_PLACE = 1.0, 0.3
_AROUND = np.ones((3, 3), np.uint8)


@lane_piece
def _bins(picture: Array, offset: int) -> Lanes:
    luma, red, blue = load_colour(picture, offset)
    red, blue = (
        clamp(floor(red * 0.25 + 8.5), 0, _LEVELS - 1),
        clamp(floor(blue * 0.25 + 8.5), 0, _LEVELS - 1),
    )
    return (floor(luma * (_LEVELS / 256)) * _LEVELS + red) * _LEVELS + blue


@kernel
def _occupied(mask: Array) -> Array:
    """Which squares of 16 pixels a side hold foreground."""
    height, width = mask.shape
    cells = np.zeros((height // WIDTH, width // WIDTH), np.uint8)
    for row in range(0, height, 4):
        for cell in range(width // WIDTH):
            cells[row // WIDTH, cell] |= some(load_mask(mask, row * width + cell * WIDTH))
    return cells


@kernel
def _count(picture: Array, background: Array, mask: Array, near: Array, counts: Array, favour: Array) -> None:
    """Count the colours of objects (row 1) and of the scene around and behind them (row 0), on a sample."""
    height, width = mask.shape
    for row in range(0, height, 4):
        for cell in range(width // WIDTH):
            if near[row // WIDTH, cell]:
                offset = row * width + cell * WIDTH
                covered, seen = load_mask(mask, offset), _bins(picture, offset)
                scene = where(covered, _bins(background, offset), seen)
                for i in range(0, WIDTH, 2):
                    counts[0, int(lane(scene, i))] += 2
                    counts[1, int(lane(seen, i))] += 2 * (mask[row, cell * WIDTH + i] > 0)
    for index in range(0, _BINS, WIDTH):
        scene, objects = load(counts, index), load(counts, _BINS + index)
        store(favour, index, _FOR_COLOUR * UNIT * larger(0, objects - scene) / (objects + scene + _DOUBT))
        store(counts, index, larger(scene * _KEPT, 1e-6))
        store(counts, _BINS + index, larger(objects * _KEPT, 1e-6))


@kernel
def _favour(picture: Array, mask: Array, near: Array, favour: Array, evidence: Array) -> None:
    height, width = mask.shape
    for row in range(height):
        for cell in range(width // WIDTH):
            if near[row // WIDTH, cell]:
                offset = row * width + cell * WIDTH
                weight = look_up(favour, _bins(picture, offset)) + where(
                    load_mask(mask, offset), _FOR_PLACE * UNIT, 0
                )
                store(evidence, offset, load(evidence, offset) + weight)


class Palette:
    def __init__(self, shape: tuple[int, int]) -> None:
        self._counts = np.zeros((2, _BINS), np.float32)
        self._favour = np.zeros(_BINS, np.float32)
        self._near: Array = np.zeros((shape[0] // WIDTH, shape[1] // WIDTH), np.uint8)

    def favour(self, picture: Array, last_mask: Array, evidence: Array) -> None:
        _favour(picture, last_mask, self._near, self._favour, evidence)

    def learn(self, picture: Array, background: Array, mask: Array) -> None:
        self._near = cv2.dilate(_occupied(mask), _AROUND)
        _count(picture, background, mask, self._near, self._counts, self._favour)
