"""Objects' outlines: placing them where the difference from the background falls off, and their spread."""

import cv2
import numpy as np

from mogstudio.common import Array

_FAINT = 20
"""A difference of this many σ of noise spreads too little to leave a halo."""
_AROUND = np.ones((5, 5), np.uint8)


def trim_halos(picture: Array, background: Array, noise: float, mask: Array) -> None:
    """Blur spreads a strong object by two pixels. Cut the mask back to half the maximum of the difference."""
    x, y, width, height = cv2.boundingRect(mask)
    if not width:
        return
    box = np.s_[max(y - 1, 0) : y + height + 1, max(x - 1, 0) : x + width + 1]
    luma, red, blue = (cv2.absdiff(a[box], b[box]) for a, b in zip(picture, background, strict=True))
    difference = cv2.add(luma, cv2.add(red, blue))
    bars = ((np.arange(256) - _FAINT * noise) / 2).clip(0).astype(np.uint8)
    strong = cv2.compare(difference, cv2.LUT(cv2.dilate(difference, _AROUND), bars), cv2.CMP_GE)
    mask[box] &= cv2.bitwise_or(strong, cv2.erode(mask[box], _AROUND))


def is_scattered(part: Array, objects: Array) -> bool:
    """Whether a part is most of the objects and has outlines all over, like light through a blind."""
    if 2 * cv2.countNonZero(part) <= cv2.countNonZero(objects):
        return False
    own, covered = (
        cv2.resize(each, (20, 15), interpolation=cv2.INTER_AREA) / 255 for each in (part, objects)
    )
    return bool(((own > 0.03) & (covered < 0.9)).mean() > 1 / 5)
