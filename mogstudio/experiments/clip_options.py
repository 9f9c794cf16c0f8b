"""A clip's options, each declared once. Flags, experiment files and copied commands are made from these.

Nothing slow is imported, so that `--help` and a slip on the command line are answered at once.
"""

import math
import os
import re
from argparse import ArgumentTypeError
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from mogstudio.clips.scope import CleanStart, Polygon, Scope
from mogstudio.errors import InputError, unknown_name
from mogstudio.experiments.fields import (
    TomlTable,
    as_list,
    as_number,
    as_path,
    as_several,
    as_text,
    as_whole,
    refuse,
)

_SPAN = re.compile(r"([0-9]*)[:-]([0-9]*)")
_START_KINDS = ("median", "frames", "image")

# From the text of a flag.


def expected(form: str, text: str) -> ArgumentTypeError:
    return ArgumentTypeError(f"expected {form}, not {text!r}")


def parse_numbers(form: str, text: str, kind: Callable[[str], Any] = int) -> tuple[Any, ...]:
    """As many numbers as a form like "X,Y" has."""
    if text.count(",") != form.count(","):
        raise expected(form, text)
    return _finite_numbers(form, text, kind)


def _finite_numbers(form: str, text: str, kind: Callable[[str], Any]) -> tuple[Any, ...]:
    with suppress(ValueError):
        numbers = tuple(map(kind, text.split(",")))
        if all(abs(number) < math.inf for number in numbers):
            return numbers
    raise expected(form, text)


def parse_positive(text: str) -> float:
    (number,) = _finite_numbers("a number above 0", text.replace(",", "."), float)
    if number <= 0:
        raise expected("a number above 0", text)
    return number


def _parse_path(text: str) -> str:
    return os.path.abspath(os.path.expanduser(text))  # noqa: PTH100, PTH111


def _parse_colour(text: str) -> int | tuple[int, ...]:
    return parse_numbers("R,G,B", text) if "," in text else parse_numbers("VALUE", text)[0]


def _parse_polygon(text: str) -> Polygon:
    form = "three or more corners, as X,Y,X,Y,X,Y"
    numbers = _finite_numbers(form, text, float)
    if len(numbers) < 6 or len(numbers) % 2:
        raise expected(form, text)
    return tuple(zip(numbers[::2], numbers[1::2], strict=True))


def _parse_span(text: str) -> tuple[int | None, int | None]:
    if not (found := _SPAN.fullmatch(text)):
        raise expected("FIRST:LAST, such as 470:1700 or 470:", text)
    first, last = (int(end) if end else None for end in found.groups())
    return first, last


def _parse_start(text: str) -> CleanStart:
    if _SPAN.fullmatch(text):
        return CleanStart("frames", *_parse_span(text))
    return CleanStart("median") if text == "median" else CleanStart("image", image=_parse_path(text))


# From a value in an experiment file.


def _as_count(value: object) -> int:
    return as_whole(value, least=1)


def _as_positive(value: object) -> float:
    return as_number(value) if as_number(value) > 0 else refuse("a number above 0", value)


def _as_share(value: object) -> float:
    return as_number(value) if 0 < as_number(value) <= 1 else refuse("a number above 0 and up to 1", value)


def _as_levels(value: object) -> tuple[float, float]:
    low, high = as_several(value, as_number, "low", "high")
    return (low, high) if low < high else refuse("[low, high] with low below high", value)


def _as_colour(value: object) -> int | tuple[int, int, int]:
    return as_several(value, as_whole, "red", "green", "blue") if isinstance(value, list) else as_whole(value)


def _as_crop(value: object) -> tuple[int, int, int, int]:
    crop = as_several(value, as_whole, "x", "y", "width", "height")
    return crop if min(crop[2:]) else refuse("a width and a height from 1 up", value)


def _as_polygon(value: object) -> Polygon:
    corners = tuple(as_several(corner, as_number, "x", "y") for corner in as_list(value))
    return corners if len(corners) >= 3 else refuse("at least three [x, y] corners", value)


def _as_start(table: Any, folder: Path) -> CleanStart:
    fields = TomlTable(table, ("kind", "first", "last", "image"))
    kind: Any = (fields.get("kind", as_text) or "").lower()
    if kind not in _START_KINDS:
        raise unknown_name("kind", kind, _START_KINDS)
    if (kind == "image") != ("image" in table):
        raise InputError('kind = "image" and the key image go together.')
    return CleanStart(kind, *read_span(fields), fields.path("image", folder))


def read_span(fields: TomlTable) -> tuple[int | None, int | None]:
    return fields.get("first", as_whole), fields.get("last", as_whole)


# To the text of a flag.


def _plain_text(value: object) -> str:
    if isinstance(value, tuple | list):
        return ",".join(map(_plain_text, value))
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _span_text(span: tuple[int | None, int | None]) -> str:
    return ":".join("" if end is None else str(end) for end in span)


def _start_text(start: CleanStart) -> str:
    if start.kind == "image":
        return str(start.image)
    return "median" if start == CleanStart("median") else _span_text((start.first, start.last))


@dataclass(frozen=True)
class ClipOption:
    key: str
    """Its name as a field, as a Python keyword and in an experiment file."""
    metavar: str
    help: str
    parse: Callable[[str], Any]
    """The value for a flag's text."""
    check: Callable[..., Any]
    """The value for what a file says."""
    text: Callable[[Any], str] = _plain_text
    """The reverse of `parse`."""
    has_path: bool = False
    """If so, `check` also takes the `folder` that relative paths start from."""
    repeatable: bool = False
    """If so, the value is a tuple, and the three functions are for one item of it."""

    @property
    def flag(self) -> str:
        return "--" + self.key.replace("_", "-")

    def read(self, fields: TomlTable, folder: Path) -> Any:
        """Its value in a file's table, or None."""
        check = partial(self.check, folder=folder) if self.has_path else self.check
        return fields.each(self.key, check) if self.repeatable else fields.get(self.key, check)

    def flags(self, value: Any, default: object = None) -> list[tuple[str, str]]:
        """The flags, each with its text, that give this value."""
        if value == default:
            return []
        return [(self.flag, self.text(item)) for item in (value if self.repeatable else [value])]


_path_option = partial(ClipOption, parse=_parse_path, check=as_path, has_path=True)
_parse_levels = partial(parse_numbers, "LOW,HIGH", kind=float)
parse_box = partial(parse_numbers, "X,Y,W,H")

TRUTH = _path_option("truth", "PATH", "ground truth, in place of any that is found")
FPS = ClipOption("fps", "RATE", "frames a second, in place of the file's", parse_positive, _as_positive)
READING_OPTIONS = (
    TRUTH,
    _path_option("labels", "DIR", "labels painted in the window"),
    ClipOption("levels", "LOW,HIGH", "black and white of a deep clip", _parse_levels, _as_levels),
    FPS,
    ClipOption("channel", "N", "the channel of a stack, from 1", int, _as_count),
    ClipOption(
        "truth_background",
        "VALUE",
        "the value, or the colour R,G,B, that is background in the truth",
        _parse_colour,
        _as_colour,
    ),
)
"""How a clip's files are read. Each is a field of `ClipSetup` and a keyword of `open_clip`."""

SCOPE_OPTIONS = (
    ClipOption("step", "N", "take every Nth frame", int, _as_count),
    ClipOption("crop", "X,Y,W,H", "the part of each frame to run on", parse_box, _as_crop),
    ClipOption("scale", "SHARE", "the working resolution, up to 1", parse_positive, _as_share),
    ClipOption(
        "ignore",
        "X,Y,X,Y,...",
        "a polygon that is never foreground and isn't scored",
        _parse_polygon,
        _as_polygon,
        repeatable=True,
    ),
    ClipOption(
        "start_from",
        "FROM",
        "a clean background: median, FIRST:LAST or an image",
        _parse_start,
        _as_start,
        _start_text,
        has_path=True,
    ),
)
"""What the methods see of it. Each is a field of `Scope`."""

INTERVAL = ClipOption("interval", "SECONDS", "the time between frames", parse_positive, _as_positive)
"""Another way to give `fps`."""
RANGE = ClipOption(
    "range", "FIRST:LAST", "the frames to run on, both ends included", _parse_span, as_whole, _span_text
)
"""One flag for the scope's `first` and `last`, which are two keys in a file."""

OWN_KEYS = tuple(option.key for option in READING_OPTIONS if option.has_path)
"""The options that belong to one clip. The clips of a dataset can share the others."""
SHARED_KEYS = tuple(option.key for option in READING_OPTIONS if not option.has_path)


def clip_flags(reading: Mapping[str, Any], scope: Scope) -> list[tuple[str, str]]:
    """The flags, each with its text, for the values that aren't at their defaults."""
    flags = [flag for option in READING_OPTIONS for flag in option.flags(reading.get(option.key))]
    flags += RANGE.flags((scope.first, scope.last), default=(None, None))
    for option in SCOPE_OPTIONS:
        flags += option.flags(getattr(scope, option.key), default=getattr(Scope, option.key))
    return [(flag, text) for flag, text in flags if text]
