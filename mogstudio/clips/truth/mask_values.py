"""The one way from a mask, in a file or an array, to CDnet labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from mogstudio.clips.clip import BACKGROUND, FOREGROUND, OUTSIDE, SHADOW, UNKNOWN
from mogstudio.common import Array
from mogstudio.errors import InputError

Colour = tuple[int, int, int]
Greys = Literal["labels", "objects", "soft", "lossy", "colours"]
"""What grey values mean: CDnet labels, object numbers, soft edges, labels after compression, or colours."""

BLACK, WHITE = (0, 0, 0), (255, 255, 255)
SPECIAL = [SHADOW, OUTSIDE, UNKNOWN]
OPENCV_SHADOW = 127
LEAST_PATCH = 16
TINT = 32
"""Values that differ by more than this are different colours, and not noise."""

_VALUES = np.arange(256)
THRESHOLD = np.where(_VALUES >= 128, FOREGROUND, BACKGROUND).astype(np.uint8)
NON_ZERO = np.where(_VALUES > 0, FOREGROUND, BACKGROUND).astype(np.uint8)
CDNET = THRESHOLD.copy()
CDNET[SPECIAL] = SPECIAL
IS_SPECIAL = np.isin(_VALUES, SPECIAL).astype(np.uint8)
IS_OTHER = (CDNET != _VALUES).astype(np.uint8)


@dataclass(frozen=True)
class MaskStyle:
    """How a set of masks was saved. One mask can't always tell: its 50 may be shadow, or object 50."""

    greys: Greys | None = None
    """None leaves it to each mask."""
    background: Colour = BLACK

    def labels(self, mask: Array) -> Array:
        """A new (H, W) uint8 array of CDnet labels."""
        image, lossy = _as_bytes(mask), self.greys == "lossy"
        if self.background == WHITE and not _is_coloured(image):
            image = cv2.bitwise_not(image)
        elif self.background != BLACK:
            return cv2.bitwise_not(_matches(image, self.background, TINT if lossy else 0))
        if self.greys == "colours" or (self.greys != "soft" and _is_coloured(image)):
            return _lossy_colours(image) if lossy else _colours(image)
        grey = _as_grey(image)
        greys = self.greys or _meaning_of_greys(grey)
        if greys is None:
            return grey.copy()
        if greys == "lossy":
            return _nearest_labels(grey)
        return cv2.LUT(grey, {"labels": CDNET, "objects": NON_ZERO, "soft": THRESHOLD}[greys])


def to_labels(mask: Array) -> Array:
    """One mask of any type as CDnet labels. A mask that holds only CDnet labels is returned as it is."""
    if mask.dtype == np.uint8 and mask.ndim == 2 and not cv2.countNonZero(cv2.LUT(mask, IS_OTHER)):
        return mask
    return style_of([mask], may_be_inverted=False).labels(mask)


def style_of(
    sample: Sequence[Array],
    greys: Greys | None = None,
    background: Colour | None = None,
    may_be_inverted: bool = True,
) -> MaskStyle:
    """The style that some masks of a set show, as far as `greys` and `background` don't give it."""
    images = [_as_bytes(mask) for mask in sample]
    if background is None and greys == "colours":
        background = BLACK
    if background is None:
        background = _background(images, TINT if greys == "lossy" else 0)
        if background == WHITE and not any(map(_is_coloured, images)):
            background = WHITE if may_be_inverted and sample[0].dtype != bool else BLACK
    if greys is None and background == BLACK:
        marked = [_as_grey(image) for image in images if image.any() and not _is_coloured(image)]
        votes = Counter(map(_meaning_of_greys, marked))
        if 2 * votes["objects"] > len(marked):
            greys = "objects"
        elif 2 * votes["soft"] > len(marked):
            greys = "soft"
    return MaskStyle(greys, background)


def as_colour(value: int | Sequence[int] | None) -> Colour | None:
    if value is None:
        return None
    channels = np.ravel(value)
    if len(channels) not in (1, 3) or not np.isin(channels, _VALUES).all():
        raise InputError(f"The truth's background is one number or three, from 0 to 255, not {value}.")
    red, green, blue = np.broadcast_to(channels, 3).astype(int).tolist()
    return red, green, blue


def is_picture(image: Array) -> bool:
    """Whether an image is a photograph: many shades, and little black."""
    grey = _as_grey(_as_bytes(image))
    return len(np.unique(grey)) > 64 and float((grey < 8).mean()) < 0.25


def _background(images: list[Array], tolerance: int) -> Colour:
    """The colour along the edges of the masks. Where they also hold black, it has to be clearly so."""
    edges = np.concatenate([_as_rgb(edge) for i in images for edge in (i[0], i[-1], i[:, 0], i[:, -1])])
    colours, counts = np.unique(edges @ np.array([1 << 16, 1 << 8, 1]), return_counts=True)
    red, green, blue = int(colours[counts.argmax()]).to_bytes(3)
    colour = red, green, blue
    if any(np.abs(np.subtract(colour, label)).max() <= tolerance for label in (BACKGROUND, *SPECIAL)):
        return BLACK
    colour = WHITE if min(colour) >= 255 - tolerance else colour
    covered = [_matches(image, colour, tolerance).mean() / 255 for image in images]
    if colour == WHITE and min(covered) == 1:
        return BLACK
    if colour != WHITE and not any(_matches(image, BLACK, tolerance).any() for image in images):
        return colour
    around = _matches(edges[None], colour, tolerance).mean() / 255
    return colour if around >= 0.9 and min(covered) > 0.5 else BLACK


def _meaning_of_greys(grey: Array) -> Greys | None:
    """None if it holds nothing but CDnet labels."""
    other = cv2.LUT(grey, IS_OTHER)
    if not (others := cv2.countNonZero(other)):
        return None
    most = grey.max()
    if most < SHADOW:
        return "objects"
    if cv2.countNonZero(cv2.LUT(grey, IS_SPECIAL)) > 4 * others:
        return "labels"
    values = np.unique(grey[other > 0]).tolist()
    if values == [OPENCV_SHADOW] or (most == FOREGROUND and len(values) == 1 and values != [1]):
        return "labels"
    # An object fills an area with one value, while a soft edge changes from each pixel to the next.
    inner = grey[:-1, :-1]
    flat = (inner == grey[1:, :-1]) & (inner == grey[:-1, 1:]) & (other[:-1, :-1] > 0)
    if most < 128 or (3 * np.count_nonzero(flat) > others and not _has_ramps(grey, flat)):
        return "objects"
    # A soft edge also hits 50, 85 and 170, but no more often than the other greys.
    return "labels" if cv2.countNonZero(cv2.LUT(grey, IS_SPECIAL)) > others else "soft"


def _has_ramps(grey: Array, flat: Array) -> bool:
    """Whether most values fill no area, as in a map of probabilities that has a flat floor."""
    return 2 * len(np.unique(grey[:-1, :-1][flat])) + 4 < len(np.unique(grey))


def _nearest_labels(grey: Array) -> Array:
    """The nearest of 0, 255 and those of CDnet's greys that fill an area."""
    square = np.ones((3, 3), np.uint8)
    used = [
        value
        for value in SPECIAL
        if cv2.countNonZero(cv2.erode(_matches(grey, (value,) * 3, 6), square)) >= LEAST_PATCH
    ]
    labels = np.array([BACKGROUND, *used, FOREGROUND], np.uint8)
    return cv2.LUT(grey, labels[np.abs(_VALUES[:, None] - labels).argmin(axis=1)])


def _colours(image: Array) -> Array:
    """LASIESTA's rule: black is background, grey 128 unknown, and any other colour an object."""
    labels = cv2.bitwise_not(_matches(image, BLACK, 0))
    labels[_matches(image, (128, 128, 128), 0) > 0] = UNKNOWN
    return labels


def _lossy_colours(image: Array) -> Array:
    brightest = _as_grey(image)
    return cv2.threshold(brightest, int(brightest.max()) // 2, FOREGROUND, cv2.THRESH_BINARY)[1]


def _matches(image: Array, colour: Sequence[int], tolerance: int) -> Array:
    """255 where a pixel has this colour, and 0 elsewhere."""
    wanted = np.array(colour, float)
    if image.ndim == 2:
        return cv2.inRange(image, np.array(wanted.max() - tolerance), np.array(wanted.min() + tolerance))
    return cv2.inRange(image, wanted - tolerance, wanted + tolerance)


def _as_rgb(pixels: Array) -> Array:
    return np.broadcast_to(pixels.reshape(len(pixels), -1), (len(pixels), 3))


def _as_grey(image: Array) -> Array:
    if image.ndim == 2:
        return image
    red, green, blue = cv2.split(image)
    return np.maximum(np.maximum(red, green), blue)


def _is_coloured(image: Array) -> bool:
    if image.ndim == 2:
        return False
    red, green, blue = cv2.split(image)
    return max(cv2.norm(red, green, cv2.NORM_INF), cv2.norm(green, blue, cv2.NORM_INF)) > TINT


def _as_bytes(image: Array) -> Array:
    """Contiguous uint8, grey or RGB, and black where transparent."""
    if image.dtype != np.uint8:
        image = _narrowed(np.nan_to_num(image))
    if image.ndim == 3 and image.shape[2] == 4:
        colour, opaque = image[..., :3], image[..., 3] >= 128
        drawn_in_black = not opaque.all() and not colour[opaque].any()
        image = opaque * np.uint8(255) if drawn_in_black else colour * opaque[..., None]
    return np.ascontiguousarray(image[..., 0] if image.ndim == 3 and image.shape[2] < 3 else image)


def _narrowed(image: Array) -> Array:
    most = image.max()
    if image.dtype.kind in "bf" and most <= 1:
        if image.dtype.kind == "f" and not np.isin(np.rint(image * 255.0), CDNET).all():
            image = image >= 0.5  # probabilities
        image = image * 255.0
    elif most > 60_000 or (most > 255 and not (image.astype(np.int64) % 257).any()):
        image = image / 257
    elif most > 255:  # object numbers
        image = np.sign(image)
    return np.clip(np.rint(image), 0, 255).astype(np.uint8)
