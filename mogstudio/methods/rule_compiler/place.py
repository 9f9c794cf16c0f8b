"""What a rule may read besides its own pixel, in plain Python. `neighbours` has the same in LLVM code.

All of it lies in planes: arrays with a value for each pixel, which stay as they are while the pixels run.

## Neighbours

Give `update` one more argument, a `Place`, and it can read the pixels around it. It still changes only its
own pixel, so the masks are the same for any number of cores, and rewinding is exact.

- `here.near(1, -2)`: the place one column to the right and two rows up. At the frame's edges, the last pixel
  repeats.
- `place.colour`: its colour in this frame.
- `place.pixel.mean`, `place.pixel.components`: its state after the last frame. For `here` too, this is the
  state before your changes.
- `place.foreground`, `place.final`: its label in the last frame: from `update`, and after `after_pixels`.
- `place.column`, `.row`, `.width`, `.height`: its position, and the frame's size.
- `here.random()`: a new number from 0 up to 1 at each call. The position, the frame and a parameter `seed`,
  which the studio adds, decide it. `int(n * here.random())` is a whole number under n.

A rule may also have a step before the pixels and one after them. They run once a frame as ordinary Python,
with NumPy or OpenCV. They hand **planes** to `update`: arrays of the frame's size, or single numbers. Declare
those in a subclass of `Place`.

```python
import cv2

import mogstudio
from mogstudio import Colour, Place, Rule


class Pixel:
    mean: Colour


class Here(Place):
    light: float


@mogstudio.register
class Relit(Rule):
    name = "relit"

    def before_pixels(self, planes, t):
        planes.light = cv2.blur(planes.colour.mean(axis=2), (61, 61)) + 1

    def update(self, pixel: Pixel, x: Colour, t: int, here: Here) -> bool:
        if t == 0:
            pixel.mean = x / here.light
        return max(abs(x / here.light - pixel.mean)) > 0.3

    def after_pixels(self, planes, mask, t):
        return cv2.medianBlur(mask, 5)


masks = mogstudio.create("relit").apply_many(mogstudio.open_clip("demo:").read(0, 10))
```

`planes.colour` is the (H, W, 3) frame, and `planes.foreground` and `planes.final` are the last frame's labels
as bools. A plane starts at 0, and stays until a step sets it. Keep whatever else a step must remember on
`planes` too, and not on `self`. `after_pixels` gets a mask of 0 and 255, and returns the final one. Smoothing
and filters come after that, and never feed back.

Such a rule runs on whole frames, so a pixel's history takes as long as the masks, and it has no practice
pixel. [`subsense`](../other-methods.md#subsense) is a full example.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral
from types import SimpleNamespace
from typing import Any, get_type_hints

import numpy as np

from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.methods.rule_compiler.colour import NOISE_STEPS, mixed, noise
from mogstudio.methods.rule_compiler.state import (
    HUGE,
    KINDS,
    OWN_PIXEL_ONLY,
    SLACK,
    ByteColour,
    Field,
    Fields,
    Record,
    Row,
    freeze,
)

NEAR_TAKES = "near takes two whole numbers, as in near(-1, 0)"
WIDTH, HEIGHT, KEY, FIRST_PLANE = range(4)
"""The words of the table that compiled code reads. Each plane then has its address and its stride."""


class Planes(SimpleNamespace):
    """The arrays of a rule's steps, by name. They stay from frame to frame.

    `colour` is this frame, `foreground` what `update` said of the last one, and `final` the last mask.
    """


class _OwnPlanes:
    colour: ByteColour
    foreground: bool
    final: bool


@dataclass(frozen=True, eq=False)
class Surroundings:
    """What every pixel may read in one frame."""

    width: int
    height: int
    key: int
    """Of this frame's random numbers."""
    fields: Fields
    planes: Mapping[str, Array]
    """Each has a row for every pixel, or one row for all."""
    state_at: Callable[[int], Record]
    """From a pixel's position in reading order to its state after the last frame."""

    def place(self, index: int, reads: dict[str, Any] | None = None) -> "Place":
        """`reads` collects what is read through the place."""
        row, column = divmod(index, self.width)
        chance = mixed(self.key + (row << 32 | column) * NOISE_STEPS[0])
        return Place(_Visit(self, column, row, chance, {} if reads is None else reads), column, row)

    def table(self, shared: list[Array | None]) -> Array:
        """`shared` has the planes of the state that neighbours read."""
        words = [self.width, self.height, self.key]
        for plane in (*self.planes.values(), *shared):
            words += (
                [0, 0] if plane is None else [plane.ctypes.data, plane[:1].nbytes if len(plane) > 1 else 0]
            )
        return np.array(words, np.int64)


@dataclass
class _Visit:
    """One call of `update`."""

    surroundings: Surroundings
    column: int
    row: int
    chance: int
    reads: dict[str, Any]


class Place:
    """A position in the frame. A rule gets its own as a fifth argument of `update`.

    A subclass declares planes, as `class Pixel` declares fields, and each is then an attribute. Every place
    has `column` and `row`, this frame's `colour`, and the last frame's labels: `foreground`, which `update`
    returned, and `final`, which `after_pixels` left.
    """

    def __init__(self, visit: _Visit, column: int, row: int) -> None:
        vars(self).update(_visit=visit, _position=(column, row))

    def __setattr__(self, name: str, value: object) -> None:
        raise InputError(OWN_PIXEL_ONLY)

    @property
    def column(self) -> int:
        return self._position[0]

    @property
    def row(self) -> int:
        return self._position[1]

    @property
    def width(self) -> int:
        """Of the frame."""
        return self._visit.surroundings.width

    @property
    def height(self) -> int:
        """Of the frame."""
        return self._visit.surroundings.height

    @property
    def pixel(self) -> Any:
        """The state here after the last frame, which can only be read."""
        state = self._visit.surroundings.state_at(self.row * self.width + self.column)
        for record in (state, *state.components):
            freeze(record)
        return self._noted("pixel", state)

    def near(self, across: int, down: int) -> Any:
        """Returns the place `across` columns to the right and `down` rows below. The edges repeat."""
        if not (isinstance(across, Integral) and isinstance(down, Integral)):
            raise InputError(NEAR_TAKES)
        column, row = self.column + int(across), self.row + int(down)
        return Place(self._visit, min(max(column, 0), self.width - 1), min(max(row, 0), self.height - 1))

    def random(self) -> float:
        """Returns the pixel's next number from 0 up to 1, which its seed, position and frame decide."""
        self._visit.chance += NOISE_STEPS[0]
        return (mixed(self._visit.chance) >> 11) / 2**53

    def __getattr__(self, name: str) -> Any:
        if name[0] == "_":
            raise AttributeError(name)
        surroundings = self._visit.surroundings
        field, plane = surroundings.fields.find(name), surroundings.planes[name]
        value = field.loaded(plane[(self.row * self.width + self.column) % len(plane)])
        return self._noted(name, Row(field, value, frozen=True) if field.length else value)

    def __repr__(self) -> str:
        return f"here{self._offset or ''}"

    @property
    def _offset(self) -> tuple[int, int] | None:
        offset = self.column - self._visit.column, self.row - self._visit.row
        return offset if any(offset) else None

    def _noted(self, name: str, value: Any) -> Any:
        self._visit.reads[f"{self}.{name}"] = value
        return value


def declared_planes(update: Callable[..., Any]) -> Fields:
    """Those that every place has, and those of the class that annotates `update`'s place."""
    fields, names = Fields("Place", _OwnPlanes), list(inspect.signature(update).parameters)
    declaration = get_type_hints(update).get(names[4], Place) if len(names) > 4 else Place
    if not (isinstance(declaration, type) and issubclass(declaration, Place)):
        raise InputError(f"annotate {names[4]} with Place, or with a subclass of it that declares planes")
    own = Fields(declaration.__name__, declaration, skip=dir(Place))
    if taken := own.keys() & {*fields, *dir(Place)}:
        raise InputError(f"every place has {min(taken)}, so give that plane another name")
    fields.what = own.what
    fields.update(own)
    return fields


def first_planes(fields: Fields, height: int, width: int) -> Planes:
    return Planes(
        **{
            name: np.full((height, width, *np.shape(field.default)), field.default, field.item.base)
            for name, field in fields.items()
        }
    )


def frame_key(seed: float, t: int) -> int:
    return int(noise(seed, t) * 2**53)


def checked_plane(field: Field, given: object, height: int, width: int) -> Array:
    """A step's array or number as compiled code reads it."""
    values, own = np.asarray(given), np.shape(field.default)
    if values.shape not in (own, (height, width, *own)):
        shapes = f"{(height, width, *own)}, or {own or 'be one number'}"
        raise InputError(f"the plane {field.name} has the shape {values.shape}, and it must have {shapes}")
    if values.dtype != field.item.base or values.dtype.kind == "f":
        _check_values(field, values)
    stored = field.stored(values.reshape(-1, *own))
    plane = empty_plane(field, len(stored))
    plane[:] = stored
    return plane


def _check_values(field: Field, values: Array) -> None:
    """Any number will do for a bool, since OpenCV's masks are 0 and 255."""
    is_whole = field.kind is int or field.small
    low, high = (0, field.limit) if field.small else (-(2**31), 2**31) if is_whole else (-HUGE, HUGE)
    if values.dtype.kind not in ("biu" if is_whole else "biuf"):
        kind = "whole numbers" if is_whole else KINDS[field.kind]
        raise InputError(f"the plane {field.name} holds {kind}, not {values.dtype}")
    for end in (float(values.min()), float(values.max())):
        if not low <= end < high:
            raise InputError(f"the plane {field.name} can't hold {end:g}")


def empty_plane(field: Field, rows: int) -> Array:
    memory = np.empty(rows * field.dtype.itemsize + SLACK, np.uint8)
    return memory[:-SLACK].view(field.dtype.base).reshape(rows, *field.dtype.shape)
