"""A first variance for water and the like, which would else be foreground at once and never be learnt."""

import cv2
import numpy as np

from mogstudio.common import Array

_WIDTH = 75
"""In pixels. A change that is narrower is more likely an object."""
_CALM, _ROUGHEST = 7, 16
"""In grey levels."""
_LEAST_SHARE = 0.3
"""Of the frame. Less may be traffic."""


def first_variances(picture: Array, first: Array) -> Array:
    """Of brightness, from the local median change between two frames. σ is 1.48 medians."""
    change = cv2.medianBlur(cv2.absdiff(picture[0], first[0]), _WIDTH)
    rough = change >= _CALM
    rough &= rough.mean() > _LEAST_SHARE
    return np.square(np.minimum(change, _ROUGHEST) * rough * np.float32(1.48))
