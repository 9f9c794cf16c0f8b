"""The blobs of a mask, as objects with a box, a centroid and an area."""

from typing import NamedTuple

import cv2

from mogstudio.common import Array


class Blob(NamedTuple):
    """The box covers columns `x` to `x + width - 1`. The centroid is the mean of the pixels' indices."""

    x: int
    y: int
    width: int
    height: int
    centroid_x: float
    centroid_y: float
    area: int


def find_objects(mask: Array) -> list[Blob]:
    """The 8-connected blobs of a 0/255 mask, in its own coordinates, from the top down."""
    _, _, boxes, centroids = cv2.connectedComponentsWithStats(mask, connectivity=8)
    blobs = [
        Blob(x, y, width, height, centroid_x, centroid_y, area)
        for (x, y, width, height, area), (centroid_x, centroid_y) in zip(
            boxes[1:].tolist(), centroids[1:].tolist(), strict=True
        )
    ]
    return sorted(blobs, key=lambda blob: (blob.y, blob))
