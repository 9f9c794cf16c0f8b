"""From evidence at pixels to regions."""

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel, lane_piece
from mogstudio.methods.scene_aware.colours import Colour, contrast, difference, load_colour
from mogstudio.methods.scene_aware.evidence import UNIT
from mogstudio.methods.scene_aware.messages import min_sum
from mogstudio.methods.scene_aware.tiles import mark_tiles, no_tiles
from mogstudio.methods.simd.ops import WIDTH, Lanes, rows, smaller, store_mask
from mogstudio.methods.simd.planes import clamp, load, store

_LEAST_EVIDENCE = 8
"""A tile with less than this in all can't hold an object."""
_LARGEST_HOLE = 0.2
"""As a share of the blob around it."""
_WEAKEST_LINK = 0.1
_EDGE, _EDGE_SLOPE = 7.5, 0.03
"""The contrast that halves a link, and its growth with brightness."""


@lane_piece
def _link(picture: Array, background: Array, colour: Colour, known: Colour, other: int, unit: float) -> Lanes:
    """A link is weak across an edge of the frame, unless the background has that edge too."""
    step = difference(colour, load_colour(picture, other))
    known_step = difference(known, load_colour(background, other))
    new = smaller(contrast(step), contrast(difference(step, known_step)))
    edge = (_EDGE + _EDGE_SLOPE * colour[0]) * unit
    return _WEAKEST_LINK + edge * edge / (edge * edge + new * new)


@kernel
def _link_pixels(
    picture: Array, background: Array, marks: Array, strength: float, unit: float, across: Array, down: Array
) -> None:
    height, width = across.shape
    last = across.size - WIDTH
    for row in range(height):
        for column in range(width // WIDTH):
            if marks[row // WIDTH, column]:
                offset = row * width + column * WIDTH
                colour, known = load_colour(picture, offset), load_colour(background, offset)
                store(
                    across,
                    offset,
                    strength * _link(picture, background, colour, known, min(offset + 1, last), unit),
                )
                store(
                    down,
                    offset,
                    strength * _link(picture, background, colour, known, min(offset + width, last), unit),
                )


@lane_piece
def _five(a: Lanes, b: Lanes, c: Lanes, d: Lanes, e: Lanes) -> Lanes:
    return a + e + 2 * (b + d) + 3 * c


@kernel
def _majority(beliefs: Array, marks: Array, mask: Array) -> None:
    """In the marked tiles, a vote over 5×5 pixels, in which nearer and surer ones count more."""
    height, width = beliefs.shape
    sums = np.empty((1, WIDTH + 4, WIDTH), np.float32)
    votes = np.empty((WIDTH + 4, WIDTH + 4), np.float32)
    for top in range(0, height, WIDTH):
        for left in range(0, width, WIDTH):
            if not marks[top // WIDTH, left // WIDTH]:
                continue
            for step in range(WIDTH + 4):
                row, first = min(max(top + step - 2, 0), height - 1), step * (WIDTH + 4)
                store(votes, first + 2, clamp(load(beliefs, row * width + left), -UNIT, UNIT))
                for side in (0, 1, WIDTH + 2, WIDTH + 3):
                    votes[step, side] = min(
                        max(beliefs[row, min(max(left + side - 2, 0), width - 1)], -UNIT), UNIT
                    )
            across = rows(sums, 0)
            for step in range(WIDTH + 4):
                at = step * (WIDTH + 4)
                across[step] = _five(
                    load(votes, at),
                    load(votes, at + 1),
                    load(votes, at + 2),
                    load(votes, at + 3),
                    load(votes, at + 4),
                )
            for step in range(WIDTH):
                total = _five(
                    across[step], across[step + 1], across[step + 2], across[step + 3], across[step + 4]
                )
                store_mask(mask, (top + step) * width + left, total > 0)


def find_objects(
    picture: Array, background: Array, evidence: Array, last_mask: Array, cohesion: float, unit: float
) -> Array:
    marks = no_tiles(evidence)
    mark_tiles(evidence, _LEAST_EVIDENCE * UNIT, marks)
    mark_tiles(last_mask, 1, marks)
    across, down = np.empty_like(evidence), np.empty_like(evidence)
    _link_pixels(picture, background, marks, cohesion * UNIT, unit, across, down)
    beliefs, mask = np.full_like(evidence, -UNIT), np.zeros(evidence.shape, np.uint8)
    min_sum(evidence, across, down, marks, -cohesion * UNIT, beliefs)
    _majority(beliefs, marks, mask)
    return mask


def find_patches(signs: Array) -> Array:
    """The mask of where a plane of 1 and -1 is mostly 1."""
    marks, mask = no_tiles(signs), np.zeros(signs.shape, np.uint8)
    mark_tiles(signs, WIDTH, marks)
    _majority(signs, marks, mask)
    return mask


def fill_holes(mask: Array) -> None:
    x, y, width, height = cv2.boundingRect(mask)
    used = mask[y : y + max(height, 1), x : x + max(width, 1)]
    outlines, family = cv2.findContours(used, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE, offset=(x, y))
    areas = [cv2.contourArea(outline) for outline in outlines]
    for index, parent in enumerate(family[0, :, 3].tolist() if outlines else ()):
        if parent >= 0 and areas[index] < _LARGEST_HOLE * areas[parent]:
            cv2.drawContours(mask, [outlines[index]], 0, (255,), cv2.FILLED)
