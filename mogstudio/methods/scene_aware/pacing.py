"""How fast each pixel learns.

The scene is learnt at the full rate and objects hardly at all. By itself that would never admit water,
leaves or a blinking screen, so three signs of a moving background raise the rate under a mask.
"""

from functools import cache

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel, lane_piece
from mogstudio.methods.scene_aware.components import BACKGROUND_SHARE, WEIGHT, lit
from mogstudio.methods.scene_aware.evidence import DISTANCE_UNIT
from mogstudio.methods.scene_aware.planes import (
    Colour,
    clamp,
    contrast,
    difference,
    fabs,
    load,
    load_colour,
    store,
)
from mogstudio.methods.simd.ops import WIDTH, Flags, fill, load_mask, rows, some, store_mask, where

_UNMATCHED_RATE = 0.2
"""For pixels that match nothing, yet belong to no object."""
_CALM, _RESTLESS, _RESTLESS_RATE = 4.0, 14.0, 0.1
_PER_RETURN = 0.16
"""What a colour earns toward the background each time that it covers a pixel anew."""
_PER_STRAY, _PER_STRAY_AT_LEAST = 0.3, 0.2
"""What it earns for arriving with the colour of the background close by."""
_STRAY_CHANGE, _STRAY_TOLERANCE, _STRAY_REACH, _STRAY_SAMPLES = 10.0, 14.0, 8, 8
_ROUND = 61


def nearby_steps(lesson: int, width: int) -> Array:
    """Flat offsets to a few neighbours, which differ from lesson to lesson."""
    return _disc(width)[lesson % _ROUND]


@cache
def _disc(width: int) -> Array:
    """Irrational strides in radius and angle cover a disc evenly."""
    turns = np.arange(_ROUND * _STRAY_SAMPLES).reshape(_ROUND, -1)
    points = np.rint(_STRAY_REACH * np.sqrt(turns * 0.7548777 % 1) * np.exp(2.399963j * turns))
    return (points.imag * width + points.real).astype(np.int64)


@lane_piece
def _is_nearby(colour: Colour, image: Array, offset: int, steps: Array, gain: float) -> Flags:
    last, found = image.shape[1] * image.shape[2] - WIDTH, fill(False)
    for step in steps:
        known = lit(load_colour(image, min(max(offset + step, 0), last)), gain)
        found |= contrast(difference(colour, known)) < _STRAY_TOLERANCE
    return found


@kernel
def learning_amounts(
    picture: Array,
    image: Array,
    model: Array,
    unrest: Array,
    distance: Array,
    covered: Array,
    last_luma: Array,
    last_covered: Array,
    gain: float,
    threshold: float,
    frames: int,
    hold: int,
    recurrence: bool,
    steps: Array,
) -> Array:
    """How much weight each pixel is to give to its colour."""
    amounts = np.empty_like(unrest)
    for offset in range(0, covered.size, WIDTH):
        hidden, unmatched = load_mask(covered, offset), load(distance, offset) > threshold * DISTANCE_UNIT
        amount = where(unmatched, _UNMATCHED_RATE, fill(1.0)) * frames
        if some(hidden):
            needed = BACKGROUND_SHARE * rows(model, offset // WIDTH)[WEIGHT]
            restless = clamp((load(unrest, offset) - _CALM) * (1 / (_RESTLESS - _CALM)), 0, 1)
            earned = (needed * (1 / hold) + _RESTLESS_RATE * restless) * frames
            if recurrence:
                earned += where(load_mask(last_covered, offset), 0, _PER_RETURN * needed)
                colour = load_colour(picture, offset)
                arrived = unmatched & (fabs(colour[0] - load(last_luma, offset) * gain) > _STRAY_CHANGE)
                strayed = arrived & _is_nearby(colour, image, offset, steps, gain)
                earned += where(strayed, _PER_STRAY * needed + _PER_STRAY_AT_LEAST, 0)
            amount = where(hidden, earned, amount)
        store(amounts, offset, amount)
        store_mask(last_covered, offset, hidden)
    return amounts
