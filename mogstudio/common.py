"""Types and small helpers that every layer shares."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from numpy.typing import NDArray

Array = NDArray[Any]
Pixel = tuple[int, int]
"""x, then y."""
Row = dict[str, Any]
"""A line of results, by the keys of its columns."""
_Item = TypeVar("_Item")
_Key = TypeVar("_Key")

GREY = (0.2989, 0.5870, 0.1140)
"""How much red, green and blue count in a grey level."""

Progress = Callable[[int, int], None]
"""Called with (done, total) during long work, on the working thread. It may raise `Cancelled`."""


def no_progress(done: int, total: int) -> None:
    """The `Progress` of callers that show none."""


def share_of(progress: Progress, part: int, parts: int) -> Progress:
    """The `Progress` of one of several equal parts, numbered from 0, which reports on the whole."""
    steps = 1000
    return lambda done, total: progress(steps * part + steps * done // max(total, 1), steps * parts)


def counted(count: int, noun: str) -> str:
    """Such as "1 clip" or "1,200 frames"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    """The items by their keys, in the order in which they come."""
    groups: dict[_Key, list[_Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
