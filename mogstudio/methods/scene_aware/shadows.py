"""Learning what this scene's shadows look like, from the texture that shows through them.

Changed pixels are binned by how their brightness and colour changed. In each bin, the frame's gradient is
regressed on the background's. Light keeps the background's texture (a slope near 1) and an object hides
it (a slope near 0), so the slope tells how much of a bin is light, also for pixels with no texture.
"""

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel, lane_piece
from mogstudio.methods.scene_aware.colours import gradient, load_colour
from mogstudio.methods.scene_aware.components import chroma_change
from mogstudio.methods.scene_aware.evidence import DISTANCE_UNIT, UNIT
from mogstudio.methods.simd.ops import WIDTH, Lanes, lane, larger, some, sqrt, where
from mogstudio.methods.simd.planes import clamp, fabs, floor, load, look_up, store

_RATIO_BINS, _TINT_BINS = 19, 7
_BINS_PER_ROOT, _BINS_PER_LEVEL = 20, 0.4
_DARKEST_BIN = 10
"""A shadow leaves from a quarter to nine tenths of the light. What is darker shows no texture to judge by."""
_NO_BIN = _RATIO_BINS * _TINT_BINS**2

_KEPT = 0.998
_FLAT = 20.0
"""Squared gradients well below this are noise, and get little say."""
_DOUBT = 10.0
_LEAST_SLOPE, _SURE_SLOPE = 0.14, 0.26
"""Noise, compression and the edges of shadows hold even a true shadow's slope far below 1."""
_MOST_TAKEN, _LEFT_AGAINST = 4.5, 0.9


@lane_piece
def _bins(picture: Array, background: Array, offset: int) -> tuple[Lanes, Lanes]:
    colour, known = load_colour(picture, offset), load_colour(background, offset)
    ratio = (colour[0] + 4) / (known[0] + 4)
    red, blue = chroma_change(colour, known)
    level, red, blue = floor(sqrt(ratio) * _BINS_PER_ROOT), red * _BINS_PER_LEVEL, blue * _BINS_PER_LEVEL
    middle = _TINT_BINS / 2
    index = (level * _TINT_BINS + floor(red + middle)) * _TINT_BINS + floor(blue + middle)
    return where(
        (level < _RATIO_BINS) & (level >= _DARKEST_BIN) & (larger(fabs(red), fabs(blue)) < middle - 0.01),
        index,
        _NO_BIN,
    ), ratio


@kernel
def _discount(
    picture: Array,
    background: Array,
    distance: Array,
    threshold: float,
    shares: Array,
    evidence: Array,
    shade: Array,
) -> None:
    for offset in range(0, evidence.size, WIDTH):
        changed = load(distance, offset) > threshold * DISTANCE_UNIT
        if some(changed):
            bins, _ = _bins(picture, background, offset)
            share, weight = where(changed, look_up(shares, bins), 0), load(evidence, offset)
            store(
                evidence, offset, weight - share * clamp(weight + _LEFT_AGAINST * UNIT, 0, _MOST_TAKEN * UNIT)
            )
            store(shade, offset, where(share > 0.3, 1, load(shade, offset)))


@kernel
def _regress(
    picture: Array,
    background: Array,
    distance: Array,
    threshold: float,
    frames: int,
    unit: float,
    sums: Array,
    shares: Array,
) -> None:
    kept = _KEPT**frames
    for index in range(_NO_BIN):
        for part in range(2):
            sums[index, part] = sums[index, part] * kept if sums[index, 1] > 1e-6 else 0
    for offset in range(0, distance.size, WIDTH):
        changed = load(distance, offset) > threshold * DISTANCE_UNIT
        if some(changed):
            bins, ratio = _bins(picture, background, offset)
            counted, scale = where(changed, bins, _NO_BIN), ratio
            across, down, _ = gradient(picture, offset)
            known = gradient(background, offset)
            known_across, known_down = known[0] * scale, known[1] * scale
            energy = known_across * known_across + known_down * known_down
            say = frames / (energy + across * across + down * down + _FLAT * unit * unit)
            product, energy = (across * known_across + down * known_down) * say, energy * say
            for i in range(WIDTH):
                own = int(lane(counted, i))
                if own != _NO_BIN:
                    sums[own, 0] += lane(product, i)
                    sums[own, 1] += lane(energy, i)
    for index in range(_NO_BIN):
        slope = sums[index, 0] / (sums[index, 1] + _DOUBT)
        shares[index] = min(max((slope - _LEAST_SLOPE) / (_SURE_SLOPE - _LEAST_SLOPE), 0), 1)


class ShadowTable:
    def __init__(self, threshold: float) -> None:
        self._threshold = threshold
        self._sums = np.zeros((_NO_BIN, 2), np.float32)
        self._shares = np.zeros(_NO_BIN + 1, np.float32)

    def discount(
        self, picture: Array, background: Array, distance: Array, evidence: Array, shade: Array
    ) -> None:
        """Take evidence from changes that look like light, and mark them in `shade`."""
        _discount(picture, background, distance, self._threshold, self._shares, evidence, shade)

    def learn(self, picture: Array, background: Array, distance: Array, frames: int, unit: float) -> None:
        """Learn from one picture, which stands for several frames."""
        _regress(picture, background, distance, self._threshold, frames, unit, self._sums, self._shares)
