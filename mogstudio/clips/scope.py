"""The part of a clip that the methods see, as a frozen value."""

from dataclasses import dataclass
from typing import Literal

Polygon = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class CleanStart:
    """A background for models to start from.

    Args:
        kind: "median" of the scope's frames, the median of other "frames", or an "image".
        first: The number of the first frame of the median. None is the clip's first.
        last: The number of its last frame. None is the clip's last.
        image: The path of a picture, or of another clip whose median is taken.
    """

    kind: Literal["median", "frames", "image"]
    first: int | None = None
    last: int | None = None
    image: str | None = None


@dataclass(frozen=True)
class Scope:
    """The part of a clip that methods see. Frames are by the clip's own numbers, and pixels are the source's.

    Args:
        first: The first frame. None is the clip's default start.
        last: The last frame, which is included. None is the clip's last.
        step: Take every Nth frame.
        crop: x, y, width and height. None is the whole frame.
        scale: The working resolution, as a share of the cropped size.
        ignore: Polygons of (x, y) corners, which are never foreground and aren't scored.
        start_from: A background for models to start from. With None they start from the first frame.
    """

    first: int | None = None
    last: int | None = None
    step: int = 1
    crop: tuple[int, int, int, int] | None = None
    scale: float = 1.0
    ignore: tuple[Polygon, ...] = ()
    start_from: CleanStart | None = None
