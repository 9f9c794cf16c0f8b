"""Reading the many ways in which a mask is saved as CDnet labels."""

import cv2
import numpy as np

from mogstudio.clips.clip import BACKGROUND, FOREGROUND, OUTSIDE, SHADOW, UNKNOWN
from mogstudio.common import Array

SPECIAL = [SHADOW, OUTSIDE, UNKNOWN]
LEAST_PATCH = 16
TINT = 32
"""Channels that differ by more than this make a colour, and not a grey."""

THRESHOLD = np.where(np.arange(256) >= 128, FOREGROUND, BACKGROUND).astype(np.uint8)
NON_ZERO = np.where(np.arange(256) > 0, FOREGROUND, BACKGROUND).astype(np.uint8)
CDNET = THRESHOLD.copy()
CDNET[SPECIAL] = SPECIAL
IS_SPECIAL = np.isin(np.arange(256), SPECIAL).astype(np.uint8)
IS_BETWEEN = (np.arange(256) % 255 > 0).astype(np.uint8)


def soft_labels(image: Array) -> Array:
    """Wallflower's rule: foreground from 128 up."""
    return cv2.LUT(_as_grey(image), THRESHOLD)


def lossy_labels(image: Array) -> Array:
    """For JPEG and video. Where one of CDnet's greys fills an area, values go to the nearest label."""
    image = _as_grey(image)
    square = np.ones((3, 3), np.uint8)
    patches = [
        cv2.erode(cv2.inRange(image, np.array(grey - 6.0), np.array(grey + 6.0)), square) for grey in SPECIAL
    ]
    used = [
        grey for grey, patch in zip(SPECIAL, patches, strict=True) if cv2.countNonZero(patch) >= LEAST_PATCH
    ]
    labels = np.array([BACKGROUND, *used, FOREGROUND], np.uint8)
    return cv2.LUT(image, labels[np.abs(np.arange(256)[:, None] - labels).argmin(axis=1)])


def colour_labels(image: Array) -> Array:
    """LASIESTA's rule: black is background, grey 128 unknown, and any other colour an object."""
    image = _as_bytes(image)
    channels = 1 if image.ndim == 2 else 3
    labels = cv2.bitwise_not(cv2.inRange(image, np.zeros(channels), np.zeros(channels)))
    labels[cv2.inRange(image, np.full(channels, 128.0), np.full(channels, 128.0)) > 0] = UNKNOWN
    return labels


def exact_labels(image: Array) -> Array:
    """For lossless masks of unknown make: CDnet labels, 0/1 or object numbers, colours, or soft edges."""
    image = _as_bytes(image)
    if image.ndim == 3:
        if _is_coloured(image):
            return colour_labels(image)
        image = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    if image.max() < SHADOW:
        return cv2.LUT(image, NON_ZERO)
    special, between = (cv2.countNonZero(cv2.LUT(image, table)) for table in (IS_SPECIAL, IS_BETWEEN))
    # A soft edge also hits 50, 85 and 170, but no more often than the other greys.
    return cv2.LUT(image, CDNET if 2 * special > between else THRESHOLD)


def is_picture(image: Array) -> bool:
    """Whether an image is a photograph: many shades, and little black."""
    grey = _as_grey(image)
    return len(np.unique(grey)) > 64 and (grey < 8).mean() < 0.25


def _as_grey(image: Array) -> Array:
    image = _as_bytes(image)
    if image.ndim == 2:
        return image
    return image.max(axis=2) if _is_coloured(image) else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def _is_coloured(image: Array) -> bool:
    red, green, blue = cv2.split(image)
    return max(cv2.norm(red, green, cv2.NORM_INF), cv2.norm(green, blue, cv2.NORM_INF)) > TINT


def _as_bytes(image: Array) -> Array:
    """Contiguous uint8, grey or RGB, and black where transparent."""
    if image.dtype != np.uint8:
        image = np.nan_to_num(image)
        most = image.max()
        gain = 255.0 if most <= 1 else 255 / 65535 if most >= 32768 else 1.0
        image = np.clip(np.rint(image * gain), 0, 255).astype(np.uint8)
    if image.ndim == 3 and image.shape[2] == 4:
        colour, opaque = image[..., :3], image[..., 3] >= 128
        drawn_in_black = not opaque.all() and not colour[opaque].any()
        image = opaque * np.uint8(255) if drawn_in_black else colour * opaque[..., None]
    return np.ascontiguousarray(image[..., 0] if image.ndim == 3 and image.shape[2] == 1 else image)
