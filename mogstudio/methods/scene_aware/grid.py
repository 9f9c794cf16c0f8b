"""The size that the model works at, and its colour space."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel
from mogstudio.methods.scene_aware.colours import load_colour
from mogstudio.methods.simd.ops import WIDTH
from mogstudio.methods.simd.planes import clamp, load, store

_TO_RGB = np.array([[1, 1.403, 0], [1, -0.714, -0.344], [1, 0, 1.773]])


@kernel
def from_rgb(rgb: Array) -> Array:
    """An RGB picture as luma and chromas."""
    picture, area = np.empty_like(rgb), rgb.size // 3
    for offset in range(0, area, WIDTH):
        red, green, blue = load(rgb, offset), load(rgb, area + offset), load(rgb, 2 * area + offset)
        luma = red * 0.299 + green * 0.587 + blue * 0.114
        store(picture, offset, luma + 0.5)
        store(picture, area + offset, (red - luma) * 0.712 + 128.5)
        store(picture, 2 * area + offset, (blue - luma) * 0.563 + 128.5)
    return picture


@kernel
def as_rgb(picture: Array) -> Array:
    """The inverse of `from_rgb`."""
    rgb, area = np.empty_like(picture), picture.size // 3
    for offset in range(0, area, WIDTH):
        luma, red, blue = load_colour(picture, offset)
        for channel in range(3):
            level = luma + red * _TO_RGB[channel, 1] + blue * _TO_RGB[channel, 2]
            store(rgb, channel * area + offset, clamp(level + 0.5, 0, 255))
    return rgb


def to_rgb(colours: Array) -> Array:
    """From (..., 3) luma and chromas around zero."""
    return np.clip(colours @ _TO_RGB.T, 0, 255)


def spread_in_rgb(luma_variances: Array, chroma_variances: Array) -> Array:
    """Each channel's σ, (k, 3). The chroma variance is the sum over both chromas."""
    variances = np.stack([luma_variances, chroma_variances / 2, chroma_variances / 2], axis=-1)
    return np.sqrt(variances @ _TO_RGB.T**2)


@dataclass(frozen=True)
class Grid:
    """Frames that are too large are reduced by a whole factor."""

    frame_height: int
    frame_width: int
    factor: int

    @classmethod
    def within(cls, pixels: int, height: int, width: int) -> "Grid":
        return cls(height, width, math.ceil(math.sqrt(height * width / pixels)))

    @property
    def size(self) -> tuple[int, int]:
        return -(-self.frame_height // self.factor), -(-self.frame_width // self.factor)

    def reduce(self, frame: Array) -> Array:
        if self.factor == 1:
            return frame
        below, beside = -self.frame_height % self.factor, -self.frame_width % self.factor
        if below or beside:
            frame = cv2.copyMakeBorder(frame, 0, below, 0, beside, cv2.BORDER_REPLICATE)
        return cv2.resize(frame, self.size[::-1], interpolation=cv2.INTER_AREA)

    def enlarge(self, image: Array, interpolation: int = cv2.INTER_NEAREST_EXACT) -> Array:
        if self.factor == 1:
            return image
        image = cv2.resize(image, None, fx=self.factor, fy=self.factor, interpolation=interpolation)
        return image[: self.frame_height, : self.frame_width]
