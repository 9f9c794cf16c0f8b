"""How fast each pixel learns.

The scene is learnt at the full rate and objects hardly at all. By itself that would never admit water,
leaves or a blinking screen, so two signs of a moving background raise the rate under a mask.
"""

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel, lane_piece
from mogstudio.methods.scene_aware.colours import Colour, contrast, difference, load_colour
from mogstudio.methods.scene_aware.components import BACKGROUND_SHARE, WEIGHT
from mogstudio.methods.scene_aware.evidence import DISTANCE_UNIT
from mogstudio.methods.simd.ops import WIDTH, Flags, fill, load_mask, rows, smaller, some, store_mask, where
from mogstudio.methods.simd.planes import load, store

_UNMATCHED_RATE = 0.04
"""For pixels that match nothing, yet belong to no object."""
_SOONER = 200
"""A thin blob that keeps still, such as a glint, is learnt this many times sooner than a solid object."""
_PER_RETURN = 0.16
"""What a colour earns toward the background each time that it covers a pixel anew."""
_PER_STRAY, _PER_STRAY_AT_LEAST = 0.3, 0.2
"""What it earns for arriving with the colour of the background close by."""
_STRAY_TOLERANCE, _STRAY_SAMPLES = 14.0, 8
_DISC = np.array([(x, y) for y in range(-8, 9) for x in range(-8, 9) if x * x + y * y <= 64])
_STRIDE = 75
"""It is near the golden share of the disc's 197 pixels, so any few samples in a row lie far apart."""


def nearby_steps(lesson: int, width: int) -> Array:
    """Flat offsets to a few neighbours, which differ from lesson to lesson."""
    x, y = _DISC[(lesson * _STRAY_SAMPLES + np.arange(_STRAY_SAMPLES)) * _STRIDE % len(_DISC)].T
    return y * width + x


@lane_piece
def _is_nearby(colour: Colour, image: Array, offset: int, steps: Array, tolerance: float) -> Flags:
    last, found = image.shape[1] * image.shape[2] - WIDTH, fill(False)
    for step in steps:
        known = load_colour(image, min(max(offset + step, 0), last))
        found |= contrast(difference(colour, known)) < tolerance
    return found


@kernel
def learning_amounts(
    picture: Array,
    image: Array,
    jumps: Array,
    steps: Array,
    model: Array,
    distance: Array,
    visible: Array,
    covered: Array,
    solid: Array,
    last_covered: Array,
    threshold: float,
    frames: int,
    hold: int,
    youth: float,
    recurrence: bool,
    unit: float,
    jump: float,
) -> Array:
    """How much weight each pixel is to give to its colour.

    A background that has been seen for fewer frames than `youth` holds an object for much less time.
    """
    amounts = np.empty(covered.shape, np.float32)
    for offset in range(0, covered.size, WIDTH):
        hidden, unmatched = load_mask(covered, offset), load(distance, offset) > threshold * DISTANCE_UNIT
        amount = where(unmatched, _UNMATCHED_RATE, fill(1.0)) * frames
        if some(hidden):
            needed = BACKGROUND_SHARE * rows(model, offset // WIDTH)[WEIGHT]
            sureness = smaller(rows(model, offset // WIDTH)[WEIGHT] * (1 / youth), 1)
            held = needed * (frames / hold) / (sureness * sureness)
            jumped = load(jumps, offset) > jump
            earned = where(load_mask(solid, offset) | jumped, held, smaller(_SOONER * held, frames))
            if recurrence:
                earned += where(load_mask(last_covered, offset), 0, _PER_RETURN * needed)
                colour = load_colour(picture, offset)
                strayed = (
                    unmatched & jumped & _is_nearby(colour, image, offset, steps, _STRAY_TOLERANCE * unit)
                )
                earned += where(strayed, _PER_STRAY * needed + _PER_STRAY_AT_LEAST, 0)
            amount = where(hidden, earned, amount)
        store(amounts, offset, where(load_mask(visible, offset), amount, 0))
        store_mask(last_covered, offset, hidden)
    return amounts
