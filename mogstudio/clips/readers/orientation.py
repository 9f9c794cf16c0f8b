"""The eight ways to turn and mirror a picture, as EXIF, TIFF and video files name them."""

from typing import NamedTuple

import numpy as np

from mogstudio.common import Array


class Orientation(NamedTuple):
    """What to do to stored pixels to show them: swap the axes, then reverse rows and columns."""

    transposed: bool = False
    flip_rows: bool = False
    flip_columns: bool = False

    @classmethod
    def of_exif(cls, tag: object) -> "Orientation":
        if not isinstance(tag, int) or not 1 <= tag <= 8:
            return cls()
        return cls(tag >= 5, tag in (3, 4, 7, 8), tag in (2, 3, 6, 7))

    @classmethod
    def of_display_matrix(cls, matrix: bytes) -> "Orientation":
        """FFmpeg's 3×3 matrix, which shows the stored (x, y) at (ax + cy, bx + dy)."""
        a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5].tolist()
        return cls(True, b < 0, c < 0) if abs(b) > abs(a) else cls(False, d < 0, a < 0)

    def apply(self, image: Array) -> Array:
        """A view of the image, upright."""
        if self.transposed:
            image = image.swapaxes(0, 1)
        return image[:: -1 if self.flip_rows else 1, :: -1 if self.flip_columns else 1]

    def undo(self, image: Array) -> Array:
        image = self._replace(transposed=False).apply(image)
        return image.swapaxes(0, 1) if self.transposed else image
