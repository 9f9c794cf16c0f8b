"""Telling objects from ghosts: the places that an object, once learnt as background, has left.

An object's outline is an edge in the frame, and a ghost's is an edge in the background image. Outline
pixels vote, and the votes spread inward but stop at the frame's edges, so a ghost comes apart from an
object that still touches it. All of this runs on every second row and column.
"""

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compensation.pictures import AROUND
from mogstudio.methods.compiling import kernel, lane_piece
from mogstudio.methods.scene_aware.colours import Colour, contrast, difference
from mogstudio.methods.scene_aware.components import WEIGHT
from mogstudio.methods.scene_aware.messages import min_sum
from mogstudio.methods.scene_aware.tiles import no_tiles
from mogstudio.methods.simd.ops import WIDTH, fill, rows, some, where
from mogstudio.methods.simd.planes import fabs, load, load_alternate, store

_SPAN = 2 * WIDTH
_UNIT = 64
_REACH = 3
"""How far outside the outline is sampled, as a mask's edge is rarely exact."""
_FAINT = 10.0
_FIRST_BIAS, _BIAS_RISE = -0.25, 0.7
_PATIENCE, _PATIENCE_PER_WEIGHT = 3.0, 0.5
"""A vote leans toward a ghost as the pixel stays still for longer than its background was seen."""
_MOTION, _FOR_MOTION = 14.0, 0.2
_WEAKEST_LINK, _STRONGEST_LINK, _EDGE = 1.5, 12.0, 6.0
_SETTLED = 5.0
"""Links across edges only form over about this many still frames, so a moving object parts from its ghost."""
_CONFIRMED_AFTER = 4
_COLUMNS = np.arange(0, _SPAN, 2, dtype=np.float32)


@lane_piece
def _sample(picture: Array, offset: int) -> Colour:
    area = picture.shape[1] * picture.shape[2]
    return (
        load_alternate(picture, offset),
        load_alternate(picture, area + offset),
        load_alternate(picture, 2 * area + offset),
    )


@kernel
def _vote(
    picture: Array,
    background: Array,
    mask: Array,
    model: Array,
    unit: float,
    stillness: Array,
    result: Array,
    marks: Array,
) -> bool:
    """Fill `result` with the votes and the links across and down. Returns whether any vote is for a ghost.

    `stillness` is each pixel's luma, and for how long it has kept it.
    """
    height, width = mask.shape
    area, last, suspected = result.size // 3, mask.size - _SPAN, False
    weights = np.empty(_SPAN, np.float32)
    for row in range(0, height, 2):
        for column in range(0, width, _SPAN):
            offset, cell = row * width + column, (row * width // 2 + column) // 2
            inside = load_alternate(mask, offset) > 0
            if not some(inside):
                store(stillness, area + cell, 0)
                continue
            colour, known = _sample(picture, offset), _sample(background, offset)
            kept = load(stillness, cell)
            moved = fabs(colour[0] - kept) > _MOTION * unit
            still = where(inside & ~moved, load(stillness, area + cell) + 1, 0)
            store(stillness, cell, where(moved, colour[0], kept))
            store(stillness, area + cell, still)
            for half in range(2):
                store(weights, half * WIDTH, rows(model, offset // WIDTH + half)[WEIGHT])
            patience = _PATIENCE + _PATIENCE_PER_WEIGHT * load_alternate(weights, 0)
            bias = _FIRST_BIAS + _BIAS_RISE * still / (still + patience)
            votes = where(moved, -_FOR_MOTION, fill(0.0))
            for x, y in ((_REACH, 0), (-_REACH, 0), (0, _REACH), (0, -_REACH)):
                other, columns = offset + y * width + x, load(_COLUMNS, 0) + (column + x)
                if 0 <= row + y < height and 0 <= other <= last:
                    outline = (load_alternate(mask, other) == 0) & (columns >= 0) & (columns < width)
                    seen = contrast(difference(colour, _sample(picture, other)))
                    remembered = contrast(difference(known, _sample(background, other)))
                    votes += where(
                        outline, (remembered - seen) / (remembered + seen + _FAINT * unit) + bias, 0
                    )
            store(result, cell, where(inside, votes * _UNIT, 0))
            marks[row // _SPAN, column // _SPAN] = 1
            suspected |= some(inside & (votes > 0))
            for plane, other in ((1, min(offset + 2, last)), (2, min(offset + 2 * width, last))):
                edge = contrast(difference(colour, _sample(picture, other))) * (1 / (_EDGE * unit))
                link = _WEAKEST_LINK * (still + 0.01) / (still + 0.01 + _SETTLED) + _STRONGEST_LINK / (
                    1 + edge * edge
                )
                linked = inside & (load_alternate(mask, other) > 0)
                store(result, plane * area + cell, where(linked, link * _UNIT, 0))
    return suspected


@kernel
def _remove_ghosts(beliefs: Array, streaks: Array, mask: Array, ghosts: Array, confirmed: Array) -> bool:
    """Move ghosts from `mask` to `ghosts`, and mark those that have lasted. Returns whether any has."""
    height, width = beliefs.shape
    found = False
    for cell in range(0, beliefs.size, WIDTH):
        streak = load(streaks, cell)
        store(streaks, cell, where(load(beliefs, cell) > 0, where(streak < 255, streak + 1, streak), 0))
    for row in range(len(mask) // 2):
        for first in range(0, width, WIDTH):
            if not some(load(streaks, row * width + first) > 0):
                continue
            for column in range(first, first + WIDTH):
                if not streaks[row, column]:
                    continue
                for y in range(max(2 * row - 1, 0), 2 * row + 2):
                    for x in range(max(2 * column - 1, 0), 2 * column + 2):
                        top, left = y // 2, x // 2
                        bottom, right = min((y + 1) // 2, height - 1), min((x + 1) // 2, width - 1)
                        belief = (
                            beliefs[top, left]
                            + beliefs[top, right]
                            + beliefs[bottom, left]
                            + beliefs[bottom, right]
                        )
                        if belief > 0 and (mask[y, x] or ghosts[y, x]):
                            mask[y, x], ghosts[y, x] = 0, 255
                            if streaks[row, column] >= _CONFIRMED_AFTER:
                                confirmed[y, x], found = 255, True
    return found


class GhostFinder:
    def __init__(self, shape: tuple[int, int]) -> None:
        half = (shape[0] + shape[0] % _SPAN) // 2, shape[1] // 2
        self._stillness = np.zeros((2, *half), np.float32)
        self._streaks = np.zeros(half, np.uint8)
        self.ghosts = np.zeros(shape, np.uint8)
        """Where the last mask had ghosts."""

    def remove(
        self, picture: Array, background: Array, model: Array, unit: float, mask: Array
    ) -> Array | None:
        """Take the ghosts out of `mask`. Returns the pixels to learn anew, if there are any."""
        self.ghosts[:] = 0
        field, marks = np.zeros((3, *self._streaks.shape), np.int16), no_tiles(self._streaks)
        if not _vote(picture, background, mask, model, unit, self._stillness, field, marks):
            self._streaks[:] = 0
            return None
        beliefs, confirmed = np.zeros(self._streaks.shape, np.int16), np.zeros(mask.shape, np.uint8)
        min_sum(field[0], field[1], field[2], marks, 0.0, beliefs)
        if not _remove_ghosts(beliefs, self._streaks, mask, self.ghosts, confirmed):
            return None
        return cv2.dilate(confirmed, AROUND) & ~mask
