"""A crop of the source and the size it is shown at."""

import platform
from dataclasses import dataclass

import cv2
import numpy as np

from mogstudio.common import Array

ON_X86 = platform.machine().lower() in ("x86_64", "amd64")


@dataclass(frozen=True)
class Crop:
    crop: tuple[int, int, int, int]
    """x, y, width and height in the source."""
    width: int
    height: int

    @classmethod
    def whole(cls, width: int, height: int) -> "Crop":
        return cls((0, 0, width, height), width, height)

    def cut(self, image: Array) -> Array:
        x, y, width, height = self.crop
        return image[y : y + height, x : x + width]

    def draw(self, image: Array, out: Array) -> None:
        """Fill `out` from a source-size image, each pixel with the mean of the area that it covers."""
        part = self.cut(image)
        if part.shape == out.shape:
            out[...] = part
        elif ON_X86 or not self._is_fractional or part.shape[2:] != (3,) or part.dtype != np.uint8:
            cv2.resize(part, (self.width, self.height), out, interpolation=cv2.INTER_AREA)
        else:
            from mogstudio.clips.area_mean import shrink

            shrink(part, out)

    @property
    def _is_fractional(self) -> bool:
        return bool(self.crop[2] % self.width or self.crop[3] % self.height)

    def source_column(self, x: Array) -> Array:
        """The source column under the centre of each working column."""
        return self.crop[0] + (2 * x + 1) * self.crop[2] // (2 * self.width)

    def source_row(self, y: Array) -> Array:
        return self.crop[1] + (2 * y + 1) * self.crop[3] // (2 * self.height)

    def pick(self, image: Array) -> Array:
        """A source-size image at working size, each pixel taken from under its centre."""
        if self.crop[2:] == (self.width, self.height):
            return np.ascontiguousarray(self.cut(image))
        rows, columns = self.source_row(np.arange(self.height)), self.source_column(np.arange(self.width))
        return image.take(rows, axis=0).take(columns, axis=1)
