"""What one frame shows of its own noise, and of the scene's contrast."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compensation.cells import CELL, contrast
from mogstudio.methods.compiling import kernel, lane_piece
from mogstudio.methods.scene_aware.colours import gradient
from mogstudio.methods.simd.ops import Lanes, larger
from mogstudio.methods.simd.planes import load

_SAMPLES, _FEWEST = 900, 60
_SIGMA_PER_MEDIAN = 1.48
TINT_SHARE = 0.25
"""Unrest in colour is about this share of that in brightness."""
_JUMP, _JUMP_PER_NOISE = 5.0, 2.5
_EDGE_MARGIN, _STEADY_EDGES = 1.4, 0.1
"""Errors at edges have longer tails than a Gaussian's. The learnt variances hold their steady part."""
_CLEAR, _FAINTEST = 34.0, 0.1
"""The contrast of a clear scene, and the least unit."""
_CONTRAST_INTERVAL, _CONTRAST_RATE, _BLUR_RATE = 5, 0.1, 0.1
_BLUR, _LEAST_BLUR, _MOST_BLUR = 0.2, 0.65, 1.1
"""The blur's σ in pixels for each grey level of noise, in a scene of clear contrast."""


class Noise(NamedTuple):
    unit: float = 1.0
    """Multiplies every threshold in grey levels: 1 in a clear scene, and less in a faint one."""
    luma: float = 0.0
    """σ of the frame's difference from the background, where that is flat."""
    chroma: float = 0.0
    edges: float = 0.0
    """How much σ grows with the background's gradient, through blur, registration or new light."""

    @property
    def jump(self) -> float:
        """A change between frames that is more than noise or drift."""
        return _JUMP * self.unit + _JUMP_PER_NOISE * self.luma


@lane_piece
def frame_variances(noise: Noise, unrest: Array, background: Array, offset: int) -> tuple[Lanes, Lanes]:
    """The least variances of brightness and of colour, given this frame's noise and the place's unrest."""
    across, down, _ = gradient(background, offset)
    own = load(unrest, offset)
    luma, chroma = larger(own, noise.luma), larger(own * TINT_SHARE, noise.chroma)
    return (across * across + down * down) * noise.edges**2 + luma * luma, chroma * chroma


@kernel
def _quantile(counts: Array, share: float) -> float:
    """Of whole numbers from 0 up, each taken to be spread over the values that round to it."""
    below = half = 0.0
    for count in counts:
        half += count * share
    for value, count in enumerate(counts):
        if count and below + count >= half:
            return value - 0.5 + (half - below) / count if value else 0.5 * half / count
        below += count
    return 0.0


@kernel
def _measure(picture: Array, background: Array, cells: Array, trusted: Array) -> tuple[float, float, float]:
    """`Noise.luma`, `chroma` and `edges`, from median differences at a sample of these cells' pixels.

    The first two use only the `trusted` cells, so that no new object can pass for noise. Blur spoils trust.
    """
    counts = np.zeros((4, 512), np.int32)
    slopes, changes = np.empty(_SAMPLES, np.int32), np.empty(_SAMPLES, np.int32)
    sure = np.empty(_SAMPLES, np.int32)
    for sample in range(_SAMPLES):
        row, column = divmod(cells[sample * len(cells) // _SAMPLES], trusted.shape[1])
        y, x, known = row * CELL + 1 + sample % 6, column * CELL + 1 + sample % 5, background[0]
        slopes[sample] = abs(np.int32(known[y, x + 1]) - known[y, x - 1]) + abs(
            np.int32(known[y + 1, x]) - known[y - 1, x]
        )
        changes[sample] = abs(np.int32(picture[0, y, x]) - known[y, x])
        counts[0, slopes[sample]] += 1
        sure[sample] = trusted[row, column]
        for channel in (1, 2):
            counts[1, abs(np.int32(picture[channel, y, x]) - background[channel, y, x])] += sure[sample]
    middle, high, steep, steepness = _quantile(counts[0], 0.5), _quantile(counts[0], 0.9), 0, 0.0
    for sample in range(_SAMPLES):
        if slopes[sample] <= middle + 0.5:
            counts[2, changes[sample]] += sure[sample]
        elif slopes[sample] > max(high, 2 * middle + 2):
            counts[3, changes[sample]] += 1
            steep, steepness = steep + 1, steepness + 1 / slopes[sample]
    flat, edge = _SIGMA_PER_MEDIAN * _quantile(counts[2], 0.5), _SIGMA_PER_MEDIAN * _quantile(counts[3], 0.5)
    edges = np.sqrt(max(edge * edge - flat * flat, 0)) * steepness / max(steep, 1)
    return (
        flat,
        _SIGMA_PER_MEDIAN * np.sqrt(2) * _quantile(counts[1], 0.5),
        _EDGE_MARGIN * np.sqrt(max(edges * edges - _STEADY_EDGES**2, 0.0)),
    )


def _contrast(picture: Array, valid: Array) -> float:
    if np.count_nonzero(valid) < 2:
        return _CLEAR
    return contrast(
        cv2.resize(picture[0], valid.shape[::-1], interpolation=cv2.INTER_AREA).astype(np.float32), valid
    )


class NoiseMeter:
    """Follows the noise and the contrast, and how much blur it takes to bring the one under the other."""

    def __init__(self, first: Array, valid: Array) -> None:
        self._contrast, self._blur, self._frames = _contrast(first, valid), 0.0, 0
        self.noise = Noise(self._unit())

    def _unit(self) -> float:
        """It falls a little faster than the contrast, since the strongest edges in fog are the nearest."""
        share = min(self._contrast / _CLEAR, 1.0)
        return max(share * math.sqrt(math.sqrt(share)), _FAINTEST)

    def measure(self, picture: Array, background: Array, valid: Array, free: Array, trusted: Array) -> Array:
        """Update `noise`, and return the picture that it holds for. The last three arguments are of cells."""
        self._frames += 1
        if self._frames % _CONTRAST_INTERVAL == 1:
            rate = max(_CONTRAST_RATE, 1 / (self._frames // _CONTRAST_INTERVAL + 1))
            self._contrast += rate * (_contrast(picture, valid) - self._contrast)
        if np.count_nonzero(free & trusted) <= min(_FEWEST, int(np.count_nonzero(valid)) // 4):
            return self.denoised(picture)
        cells = np.flatnonzero(free)
        levels, unit = _measure(picture, background, cells, trusted), self._unit()
        own = levels[0] * math.sqrt(self._frames / (self._frames + 1))  # a young background is noisy too
        wanted = min(_BLUR * own / unit, _MOST_BLUR)
        self._blur += max(_BLUR_RATE, 1 / self._frames) * (wanted - self._blur)
        if (denoised := self.denoised(picture)) is not picture:
            levels = _measure(denoised, background, cells, trusted)
        self.noise = Noise(unit, *levels)
        return denoised

    @property
    def blurs(self) -> bool:
        return self._blur >= _LEAST_BLUR

    def denoised(self, picture: Array) -> Array:
        if not self.blurs:
            return picture
        return np.stack([cv2.GaussianBlur(plane, (5, 5), round(self._blur, 1)) for plane in picture])
