"""Reading the values of options. Nothing slow is imported, so that a slip is reported at once."""

import math
import os
import re
from argparse import ArgumentTypeError
from collections.abc import Callable
from typing import Any

from mogstudio.clips.scope import CleanStart, Polygon


def _expected(form: str, text: str) -> ArgumentTypeError:
    return ArgumentTypeError(f"expected {form}, not {text!r}")


def _numbers(text: str, kind: Callable[[str], Any], form: str) -> tuple[Any, ...]:
    try:
        numbers = tuple(map(kind, text.split(",")))
    except ValueError:
        raise _expected(form, text) from None
    if not all(abs(number) < math.inf for number in numbers):
        raise _expected(form, text)
    return numbers


def several(form: str, kind: Callable[[str], Any] = int) -> Callable[[str], tuple[Any, ...]]:
    """A reader for as many numbers as a form like "X,Y" has."""

    def read(text: str) -> tuple[Any, ...]:
        if text.count(",") != form.count(","):
            raise _expected(form, text)
        return _numbers(text, kind, form)

    return read


def positive(text: str) -> float:
    (number,) = _numbers(text.replace(",", "."), float, "a number above 0")
    if number <= 0:
        raise _expected("a number above 0", text)
    return number


def interval(text: str) -> float:
    """Seconds between frames, as frames a second."""
    return 1 / positive(text)


def colour(text: str) -> int | tuple[int, ...]:
    return several("R,G,B")(text) if "," in text else several("VALUE")(text)[0]


def polygon(text: str) -> Polygon:
    form = "three or more corners, as X,Y,X,Y,X,Y"
    numbers = _numbers(text, float, form)
    if len(numbers) < 6 or len(numbers) % 2:
        raise _expected(form, text)
    return tuple(zip(numbers[::2], numbers[1::2], strict=True))


_SPAN = re.compile(r"([0-9]*)[:-]([0-9]*)")


def span(text: str) -> tuple[int | None, int | None]:
    if not (found := _SPAN.fullmatch(text)):
        raise _expected("FIRST:LAST, such as 470:1700 or 470:", text)
    first, last = (int(end) if end else None for end in found.groups())
    return first, last


def clean_start(text: str) -> CleanStart:
    if text == "median":
        return CleanStart("median")
    return (
        CleanStart("frames", *span(text))
        if _SPAN.fullmatch(text)
        else CleanStart("image", image=absolute(text))
    )


def absolute(text: str) -> str:
    return os.path.abspath(os.path.expanduser(text))  # noqa: PTH100, PTH111


def assignment(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not (name.strip() and sign and value.strip()):
        raise _expected("NAME=VALUE", text)
    return name.strip(), value
