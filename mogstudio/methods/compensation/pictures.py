"""A picture is a frame as three planes, (3, H, W) uint8, padded so that H is a multiple of 16 and W of 32."""

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.simd.ops import WIDTH

Size = tuple[int, int]
"""Height and width."""
AROUND = np.ones((3, 3), np.uint8)


def padded(size: Size) -> Size:
    return size[0] + -size[0] % WIDTH, size[1] + -size[1] % (2 * WIDTH)


def blanked(frame: Array, ignored: Array | None) -> Array:
    """With mid-grey in the ignored regions, so that nothing there can steer anything."""
    return (
        frame
        if ignored is None
        else cv2.copyTo(np.full_like(frame, 128), ignored.view(np.uint8), frame.copy())
    )


def to_picture(frame: Array) -> Array:
    """The last row and column are repeated to fill the padding."""
    size = height, width = frame.shape[:2]
    picture = np.empty((3, *padded(size)), np.uint8)
    if beside := picture.shape[2] - width:
        frame = cv2.copyMakeBorder(frame, 0, 0, 0, beside, cv2.BORDER_REPLICATE)
    cv2.split(frame, list(picture[:, :height]))
    picture[:, height:] = picture[:, height - 1 : height]
    return picture


def to_frame(picture: Array) -> Array:
    return cv2.merge(list(picture))


def copy_where(source: Array, mask: Array, target: Array) -> None:
    for plane, into in zip(source, target, strict=True):
        cv2.copyTo(plane, mask, into)


def above(plane: Array, level: int) -> Array:
    """The 0/255 mask of the values that are greater than `level`."""
    return cv2.threshold(plane, level, 255, cv2.THRESH_BINARY)[1]
