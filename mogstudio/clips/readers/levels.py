"""The one linear mapping that brings a 16-bit or float clip to 0–255.

## Deep clips

16-bit and float clips, and grey video of more than 8 bits, get one linear mapping to 0–255, chosen from
twelve frames spread over the clip. It covers the scene's values with a margin, ignores dead and hot pixels,
and keeps the σ of sensor noise at or below 4 grey levels. Pictures that fill 0–1, 0–255 or their whole depth
keep that range, and 8-bit pictures that were saved as 16 bits or as floats give their 8-bit values back.
`clip.levels` shows the mapping, and `open_clip(path, levels=(7900, 8155))` sets it: narrow it if a faint
object is lost in a scene of wide range.
"""

from collections.abc import Iterable
from math import isfinite, isqrt

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.errors import InputError

Levels = tuple[float, float]

SAMPLE_PIXELS = 65_536
OUTLIER_PERCENT = 0.5
HEADROOM = 0.125
NOISE_LEVELS = 4
"""Sensor noise is never stretched beyond this σ in grey levels, which the methods' defaults suit."""


def choose_levels(frames: Iterable[Array], ceiling: int) -> Levels:
    """Levels that cover the scene, ignore dead and hot pixels, and leave room for objects not sampled.

    `ceiling` is the largest whole number that the file can store.
    """
    sample = np.stack([_thin(frame) for frame in frames])
    values = sample[np.isfinite(sample)]
    if not values.size:
        return 0.0, 1.0
    low, high = np.percentile(values, [OUTLIER_PERCENT, 100 - OUTLIER_PERCENT])
    least, most = values.min(), values.max()
    whole_numbers = bool((values == np.rint(values)).all())
    for white in (1.0, 255.0):  # Ordinary pictures that were only stored in a wider type.
        if least >= 0 and most <= white and (high - low > white / 2 or whole_numbers):
            return 0.0, white
    for step in (ceiling / 255, (ceiling + 1) / 256, 1 / 255):  # 8-bit pictures, multiplied to fit the type.
        in_steps = values / step
        if least >= 0 and in_steps.max() < 255.5 and np.abs(in_steps - np.rint(in_steps)).max() < 1e-3:
            return 0.0, round(255.0 * step, 6)
    if whole_numbers and least >= 0 and most <= ceiling and high - low > ceiling / 2:
        return 0.0, float(ceiling)
    noise = max(_noise(sample), 1.0 if whole_numbers else 0.0)
    span = max((high - low) * (1 + 2 * HEADROOM), noise * 255 / NOISE_LEVELS) or 2 * (most - least) or 1.0
    middle = (low + high) / 2
    digits = 3 - int(np.log10(span))
    return round(float(middle - span / 2), digits), round(float(middle + span / 2), digits)


def _thin(frame: Array) -> Array:
    step = isqrt(frame.shape[0] * frame.shape[1] // SAMPLE_PIXELS) + 1
    part = frame[::step, ::step]
    return (part[..., :3] if part.ndim == 3 else part).astype(np.float64)


def _noise(sample: Array) -> float:
    """σ, from the median change between frames once a drift of the whole picture is taken out."""
    spreads = []
    with np.errstate(invalid="ignore"):
        changes = np.diff(sample, axis=0)
    for change in changes:
        known = change[np.isfinite(change)]
        if known.size:
            spreads.append(np.median(np.abs(known - np.median(known))))
    return float(np.median(spreads)) / (0.6745 * 2**0.5) if spreads else 0.0


def checked_levels(levels: Levels) -> Levels:
    if len(levels) != 2 or not (isfinite(levels[1] - levels[0]) and levels[0] < levels[1]):
        raise InputError(f"Levels are two numbers, the lower first, not {levels}.")
    return float(levels[0]), float(levels[1])


def to_rgb(image: Array, levels: Levels | None) -> Array:
    """Stored values as contiguous (H, W, 3) uint8. Alpha is dropped, and NaN is black."""
    if image.ndim == 3:
        image = image[..., :3] if image.shape[2] >= 3 else image[..., 0]
    if levels:
        low, high = levels
        scaled = np.subtract(image, low, dtype=np.float32 if image.itemsize <= 2 else np.float64)
        scaled *= 255 / (high - low)
        image = np.rint(np.fmin(np.fmax(scaled, 0, out=scaled), 255, out=scaled)).astype(np.uint8)
    image = np.ascontiguousarray(image)
    return cv2.cvtColor(image, cv2.COLOR_GRAY2RGB) if image.ndim == 2 else image
