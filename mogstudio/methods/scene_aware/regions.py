"""From evidence at pixels to regions.

Neighbours are linked, and pay their link's strength to take different labels: a Markov random field.
Min-sum messages solve it exactly along a row or a column, and alternating the two comes close overall.
"""

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel, lane_piece
from mogstudio.methods.lanes import WIDTH, Lanes, fill, smaller, store_mask
from mogstudio.methods.scene_aware.evidence import UNIT
from mogstudio.methods.scene_aware.planes import Colour, clamp, contrast, difference, load, load_colour, store

_ROUNDS = 2
_WEAKEST_LINK = 0.1
_EDGE, _EDGE_SLOPE = 6.0, 0.03
"""The contrast that halves a link, and its growth with brightness."""
_LARGEST_HOLE = 0.2
"""As a share of the region around it."""


@lane_piece
def _link(picture: Array, background: Array, colour: Colour, known: Colour, other: int, edge: Lanes) -> Lanes:
    """A link is weak across an edge of the frame, unless the background has that edge too."""
    step = difference(colour, load_colour(picture, other))
    known_step = difference(known, load_colour(background, other))
    new = smaller(contrast(step), contrast(difference(step, known_step)))
    return _WEAKEST_LINK + edge / (edge + new * new)


@kernel
def link_pixels(picture: Array, background: Array, strength: float, across: Array, down: Array) -> None:
    """Fill each pixel's links to the next one `across` and `down`."""
    last, width = across.size - WIDTH, across.shape[1]
    for offset in range(0, across.size, WIDTH):
        colour, known = load_colour(picture, offset), load_colour(background, offset)
        edge = _EDGE + _EDGE_SLOPE * colour[0]
        edge *= edge
        store(
            across,
            offset,
            strength * UNIT * _link(picture, background, colour, known, min(offset + 1, last), edge),
        )
        store(
            down,
            offset,
            strength * UNIT * _link(picture, background, colour, known, min(offset + width, last), edge),
        )


@kernel
def _pass_messages(evidence: Array, links: Array, base: Array) -> Array:
    """`base` plus what each pixel hears from above and from below."""
    height, width = evidence.shape
    result, carried = np.empty_like(base), np.zeros(2 * width, np.float32)
    for row in range(height):
        for column in range(0, width, WIDTH):
            offset = row * width + column
            message, link = load(carried, column), load(links, offset)
            store(result, offset, load(base, offset) + message)
            store(carried, column, clamp(message + load(evidence, offset), 0 - link, link))
    for row in range(height - 2, -1, -1):
        for column in range(0, width, WIDTH):
            offset = row * width + column
            link = load(links, offset)
            message = clamp(load(carried, width + column) + load(evidence, offset + width), 0 - link, link)
            store(result, offset, load(result, offset) + message)
            store(carried, width + column, message)
    return result


def confer(evidence: Array, across: Array, down: Array) -> Array:
    """Each pixel's belief once it has heard its neighbours. All planes are int16."""
    across, own = cv2.transpose(across), cv2.transpose(evidence)
    with_rows = cv2.transpose(_pass_messages(own, across, own))
    for _ in range(_ROUNDS - 1):
        with_columns = cv2.transpose(_pass_messages(with_rows, down, evidence))
        with_rows = cv2.transpose(_pass_messages(with_columns, across, own))
    return _pass_messages(with_rows, down, with_rows)


@kernel
def majority(beliefs: Array) -> Array:
    """The mask of a vote over 5×5 pixels, in which nearer and surer ones count more."""
    height, width = beliefs.shape
    mask, sums = np.empty((height, width), np.uint8), np.empty(width + 4, np.float32)
    for row in range(height):
        for column in range(0, width, WIDTH):
            total = fill(0.0)
            for step in range(-2, 3):
                belief = load(beliefs, min(max(row + step, 0), height - 1) * width + column)
                total += clamp(belief, -UNIT, UNIT) * (3 - abs(step))
            store(sums, column + 2, total)
        sums[0] = sums[1] = sums[2]
        sums[width + 2] = sums[width + 3] = sums[width + 1]
        for column in range(0, width, WIDTH):
            total = fill(0.0)
            for step in range(-2, 3):
                total += load(sums, column + 2 + step) * (3 - abs(step))
            store_mask(mask, row * width + column, total > 0)
    return mask


def fill_holes(mask: Array) -> None:
    outlines, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    if outlines:
        areas = [cv2.contourArea(outline) for outline in outlines]
        parents = family[0, :, 3].tolist()
        holes = [
            outline
            for outline, area, parent in zip(outlines, areas, parents, strict=True)
            if parent >= 0 and area < _LARGEST_HOLE * areas[parent]
        ]
        cv2.drawContours(mask, holes, -1, (255,), cv2.FILLED)
