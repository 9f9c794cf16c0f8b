"""Masks and truth at one or two bits a pixel."""

import cv2
import numpy as np

from mogstudio.clips.clip import BACKGROUND, FOREGROUND, OUTSIDE, SHADOW, UNKNOWN
from mogstudio.common import Array

_LABEL_OF_CODE = np.resize(np.array([BACKGROUND, SHADOW, UNKNOWN, FOREGROUND], np.uint8), 256)
_CODE_OF_LABEL = np.zeros(256, np.uint8)
_CODE_OF_LABEL[[SHADOW, OUTSIDE, UNKNOWN, FOREGROUND]] = 1, 2, 2, 3


class PackedLabels:
    """A block of label images, filled in order. One thread appends; others may read the filled part.

    Binary labels are 0 or 255. The others are CDnet's, where OUTSIDE comes back as UNKNOWN.
    """

    def __init__(self, length: int, height: int, width: int, binary: bool = True) -> None:
        self._shape = height, width
        self._planes = np.empty((1 if binary else 2, length, -(-height * width // 8)), np.uint8)
        self.filled = 0

    @property
    def nbytes(self) -> int:
        return self._planes.nbytes

    def append(self, labels: Array) -> None:
        """Add (n, H, W) labels."""
        flat = labels.reshape(len(labels), -1)
        planes = [flat]
        if len(self._planes) == 2:
            codes: Array = cv2.LUT(flat, _CODE_OF_LABEL)
            planes = [codes & 2, codes & 1]
        for plane, bits in zip(self._planes, planes, strict=True):
            plane[self.filled : self.filled + len(labels)] = np.packbits(bits, axis=1)
        self.filled += len(labels)

    def image(self, offset: int) -> Array:
        height, width = self._shape
        bits = np.unpackbits(self._planes[:, offset], axis=1, count=height * width)
        return _labels(bits.reshape(-1, height, width))

    def history(self, x: int, y: int) -> Array:
        """One pixel's label in each filled image."""
        byte, bit = divmod(y * self._shape[1] + x, 8)
        return _labels((self._planes[:, : self.filled, byte] >> (7 - bit)) & 1)


def _labels(bits: Array) -> Array:
    if len(bits) == 1 or not bits.size:
        return bits[0] * np.uint8(255)
    return cv2.LUT(bits[0] + bits[0] + bits[1], _LABEL_OF_CODE).reshape(bits.shape[1:])
