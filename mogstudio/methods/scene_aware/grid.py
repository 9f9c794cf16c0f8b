"""The grid that the model works on. Large frames are reduced, so sizes in pixels scale with the frame."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel
from mogstudio.methods.method import SHADOW
from mogstudio.methods.scene_aware.planes import store
from mogstudio.methods.simd.ops import WIDTH, load_rgb

_TO_RGB = np.array([[1, 1.403, 0], [1, -0.714, -0.344], [1, 0, 1.773]])

Shift = tuple[int, int]


@kernel
def _split(frame: Array, picture: Array) -> None:
    """From RGB to luma and chromas, repeating the last row and column to fill the picture."""
    _, height, width = picture.shape
    area, tail = height * width, np.empty((WIDTH, 3), np.uint8)
    for row in range(height):
        source = min(row, frame.shape[0] - 1)
        for column in range(0, width, WIDTH):
            if column + WIDTH <= frame.shape[1]:
                red, green, blue = load_rgb(frame, 3 * (source * frame.shape[1] + column))
            else:
                for i in range(WIDTH):
                    for channel in range(3):
                        tail[i, channel] = frame[source, min(column + i, frame.shape[1] - 1), channel]
                red, green, blue = load_rgb(tail, 0)
            offset, luma = row * width + column, red * 0.299 + green * 0.587 + blue * 0.114
            store(picture, offset, luma + 0.5)
            store(picture, area + offset, (red - luma) * 0.712 + 128.5)
            store(picture, 2 * area + offset, (blue - luma) * 0.563 + 128.5)


def to_rgb(colours: Array) -> Array:
    """From (..., 3) luma and chromas around zero."""
    return np.clip(colours @ _TO_RGB.T, 0, 255)


def spread_in_rgb(luma_variances: Array, chroma_variances: Array) -> Array:
    """Each channel's σ, (k, 3). The chroma variance is the sum over both chromas."""
    variances = np.stack([luma_variances, chroma_variances / 2, chroma_variances / 2], axis=-1)
    return np.sqrt(variances @ _TO_RGB.T**2)


@dataclass(frozen=True)
class Grid:
    frame_height: int
    frame_width: int
    height: int
    width: int

    @classmethod
    def within(cls, pixels: int, height: int, width: int) -> "Grid":
        factor = math.ceil(math.sqrt(height * width / pixels))
        return cls(height, width, math.ceil(height / factor), math.ceil(width / factor))

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of a plane, which is padded to whole lanes."""
        return self.height + -self.height % WIDTH, self.width + -self.width % (2 * WIDTH)

    @property
    def _reduced(self) -> bool:
        return (self.height, self.width) != (self.frame_height, self.frame_width)

    def admit(self, frame: Array, picture: Array) -> None:
        if self._reduced:
            frame = cv2.resize(frame, (self.width, self.height), interpolation=cv2.INTER_AREA)
        frame = frame.view()
        frame.flags.writeable = False  # one type of array, so one compilation
        _split(frame, picture)

    def locate(self, x: int, y: int, shift: Shift) -> tuple[int, int]:
        """The row and column that model a pixel of a frame that was shaken by `shift`."""
        row = int((y + 0.5) * self.height / self.frame_height) - shift[1]
        column = int((x + 0.5) * self.width / self.frame_width) - shift[0]
        return min(max(row, 0), self.height - 1), min(max(column, 0), self.width - 1)

    def spread(self, plane: Array, shift: Shift) -> Array:
        """The value that `locate` finds for every pixel of the frame."""
        return self._enlarge(self._shake(plane, shift), cv2.INTER_NEAREST_EXACT)

    def labels(self, mask: Array, shadows: Array, shift: Shift) -> Array:
        mask = self._shake(mask, shift)
        if self._reduced:
            mask = cv2.threshold(self._enlarge(mask, cv2.INTER_LINEAR), 127, 255, cv2.THRESH_BINARY)[1]
        return mask | self.spread(shadows & SHADOW, shift)

    def _shake(self, plane: Array, shift: Shift) -> Array:
        plane = plane[: self.height, : self.width]
        if shift == (0, 0):
            return plane
        x, y = shift
        wider = cv2.copyMakeBorder(plane, max(y, 0), max(-y, 0), max(x, 0), max(-x, 0), cv2.BORDER_REPLICATE)
        return wider[max(-y, 0) :, max(-x, 0) :][: self.height, : self.width]

    def _enlarge(self, plane: Array, interpolation: int) -> Array:
        if not self._reduced:
            return plane
        return cv2.resize(plane, (self.frame_width, self.frame_height), interpolation=interpolation)
