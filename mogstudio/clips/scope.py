"""The part of a clip that the methods see, as a frozen value."""

from dataclasses import dataclass
from typing import Literal

Polygon = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class CleanStart:
    """A background for models to start from: a file, or the median of some frames or of all."""

    kind: Literal["median", "frames", "image"]
    first: int | None = None
    last: int | None = None
    image: str | None = None
    """A picture, or another clip whose median is taken."""


@dataclass(frozen=True)
class Scope:
    """Frames are in the clip's own numbering, inclusive. Coordinates are the source's."""

    first: int | None = None
    """None is the clip's default start."""
    last: int | None = None
    step: int = 1
    crop: tuple[int, int, int, int] | None = None
    """x, y, width, height."""
    scale: float = 1.0
    """The working resolution, as a share of the cropped size."""
    ignore: tuple[Polygon, ...] = ()
    start_from: CleanStart | None = None
