"""How fast each pixel learns.

The scene is learnt at the full rate and objects hardly at all. By itself that would never admit water,
leaves or a blinking screen, so a colour that keeps returning is learnt under a mask too.
"""

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel
from mogstudio.methods.scene_aware.components import BACKGROUND_SHARE, WEIGHT
from mogstudio.methods.scene_aware.evidence import DISTANCE_UNIT
from mogstudio.methods.simd.ops import WIDTH, fill, load_mask, rows, smaller, some, store_mask, where
from mogstudio.methods.simd.planes import load, store

_UNMATCHED_RATE = 0.04
"""For pixels that match nothing, yet belong to no object."""
_SOONER = 200
"""A thin blob that keeps still, such as a glint, is learnt this many times sooner than a solid object."""
_PER_RETURN = 0.16
"""What a colour earns toward the background each time that it covers a pixel anew."""


@kernel
def learning_amounts(
    jumps: Array,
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
            amount = where(hidden, earned, amount)
        store(amounts, offset, where(load_mask(visible, offset), amount, 0))
        store_mask(last_covered, offset, hidden)
    return amounts
