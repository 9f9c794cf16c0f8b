"""The tone map: how the camera's exposure, white balance and curve change every colour of the frame alike.

Each channel is a weighted sum of the background's red, green, blue, a constant and the square of its luma.
The best map is the one that leaves the smoothest gain between neighbouring cells, so clouds don't disturb it.
"""

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compensation.algebra import solve
from mogstudio.methods.compensation.cells import KNOWN, SEEN
from mogstudio.methods.compiling import kernel, lane_piece

TERMS = 5
CONSTANT, SQUARE = 100.0, 1 / 200
"""The last two terms are scaled to the size of the others."""
_MOST_PAIRS, _FEWEST_PAIRS = 300, 30
_OUTLIER = 10.0
"""In grey levels."""
_BETTER, _CLEARLY_BETTER, _NEGLIGIBLE = 0.9, 0.85, 0.04
_INTERVAL = 8
"""A map is fitted once in this many frames, and whenever the present one gets clearly worse."""
_RIDGE = 20.0
_MIDDLE = 100


def _unchanged() -> Array:
    return np.eye(3, TERMS)


@kernel
def _neighbours(usable: Array) -> Array:
    """The flat offsets of pairs of usable cells. Those in a row skip a cell, so that blur matters less."""
    tall, wide = usable.shape
    places, count = np.empty((2 * usable.size, 2), np.int64), 0
    for row in range(tall):
        for column in range(wide):
            for y, x in ((row, column + 2), (row + 1, column)):
                if y < tall and x < wide and usable[row, column] and usable[y, x]:
                    places[count, 0], places[count, 1] = row * wide + column, y * wide + x
                    count += 1
    return places[:count]


@kernel
def _pairs(cells: Array, places: Array) -> tuple[Array, Array]:
    """Between each two cells at these flat offsets: the step in terms / frame. Also the terms' means."""
    steps, means = np.zeros((3, len(places), TERMS)), np.zeros(TERMS)
    for pair in range(len(places)):
        for side in range(2):
            own, other = places[pair, side], places[pair, 1 - side]
            red, green, blue = (
                1.0 * cells[KNOWN, own],
                1.0 * cells[KNOWN + 1, own],
                1.0 * cells[KNOWN + 2, own],
            )
            luma = (red + blue) / 4 + green / 2
            terms = red, green, blue, CONSTANT, SQUARE * luma * luma
            for channel in range(3):
                here, there = cells[SEEN + channel, own] + 0.5, cells[SEEN + channel, other] + 0.5
                weight = (1 - 2 * side) * 2 * there / (here + there)
                for term in range(TERMS):
                    steps[channel, pair, term] += weight * terms[term]
            for term in range(TERMS):
                means[term] += terms[term] / (2 * len(places))
    return steps, means


@lane_piece
def _miss(steps: Array, tone: Array, channel: int, pair: int) -> float:
    miss = 0.0
    for term in range(TERMS):
        miss += steps[channel, pair, term] * tone[channel, term]
    return miss


@kernel
def _roughness(steps: Array, tone: Array) -> float:
    roughness = 0.0
    for channel in range(3):
        for pair in range(steps.shape[1]):
            roughness += min(abs(_miss(steps, tone, channel, pair)), _OUTLIER)
    return roughness / (3 * steps.shape[1])


@kernel
def _refit(steps: Array, means: Array, tolerance: float, tone: Array) -> None:
    """One round of reweighted least squares. Each channel keeps its mean: the gain field holds the scale."""
    for channel in range(3):
        normal, found, mean = np.zeros((TERMS, TERMS)), np.empty(TERMS), 1e-12
        for pair in range(steps.shape[1]):
            miss = _miss(steps, tone, channel, pair) / tolerance
            weight = 1 / (1 + miss * miss)
            for i in range(TERMS):
                for j in range(TERMS):
                    normal[i, j] += weight * steps[channel, pair, i] * steps[channel, pair, j]
        for term in range(TERMS):
            normal[term, term] += 1e-3 if term == channel else _RIDGE
            found[term] = means[term]
        solve(normal, found)
        for term in range(TERMS):
            mean += found[term] * means[term]
        for term in range(TERMS):
            tone[channel, term] = found[term] * means[channel] / mean


class Tone:
    def __init__(self) -> None:
        self.weights = _unchanged()
        """(3, TERMS)."""
        self._roughness, self._frames = 0.0, 0

    @property
    def veil(self) -> float:
        """The grey levels that haze adds before any gain, going by the map's tangent at mid-grey."""
        red, green, blue, constant, square = self.weights[1].tolist()
        slope = red + green + blue + 2 * square * SQUARE * _MIDDLE
        return max(constant * CONSTANT - square * SQUARE * _MIDDLE**2, 0) / max(slope, 0.03)

    def follow(self, cells: Array, usable: Array) -> None:
        """Keep the present map unless another is clearly better. No change at all is preferred to both."""
        places = _neighbours(usable)
        if len(places) < _FEWEST_PAIRS:
            return
        steps, means = _pairs(cells.reshape(len(cells), -1), places[:: len(places) // _MOST_PAIRS + 1].copy())
        present, self._frames = _roughness(steps, self.weights), self._frames + 1
        if present * _CLEARLY_BETTER < self._roughness and self._frames % _INTERVAL:
            return
        fitted = _unchanged()
        for tolerance in (20.0, 6.0, 2.0, 2.0):
            _refit(steps, means, tolerance, fitted)
        least = _roughness(steps, fitted) + _NEGLIGIBLE
        if _roughness(steps, _unchanged()) * _CLEARLY_BETTER < least:
            self.weights = _unchanged()
        elif present * _BETTER > least:
            self.weights = fitted
        self._roughness = _roughness(steps, self.weights)
