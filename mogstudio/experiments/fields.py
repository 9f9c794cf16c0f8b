"""Reading the values of a TOML table, with errors that name the key."""

import math
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from mogstudio.clips.source import Source
from mogstudio.errors import InputError, unknown_name

PATH_KEYS = ("clip", "truth", "labels", "masks", "image", "plugin")
"""The keys, in any table of an experiment, whose values are paths."""
T = TypeVar("T")


class TomlTable:
    """A table whose keys are all known. An error in a value names its key."""

    def __init__(self, table: object, keys: tuple[str, ...]) -> None:
        self._table = as_table(table)
        for key in self._table:
            if key not in keys:
                raise unknown_name("key", key, keys)

    def __contains__(self, key: str) -> bool:
        return key in self._table

    def get(self, key: str, read: Callable[[Any], T]) -> T | None:
        with located(key):
            return read(self._table[key]) if key in self._table else None

    def each(self, key: str, read: Callable[[Any], T]) -> tuple[T, ...]:
        items = []
        for number, item in enumerate(self.get(key, as_list) or (), 1):
            with located(f"{key} {number}"):
                items.append(read(item))
        return tuple(items)

    def path(self, key: str, folder: Path) -> str | None:
        return self.get(key, lambda value: as_path(value, folder))


@contextmanager
def located(place: str) -> Iterator[None]:
    """Say where an error is."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def refuse(expected: str, value: object) -> Any:
    raise InputError(f"Expected {expected}, not {value!r}.")


def as_table(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else refuse("a table", value)


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else refuse("a list", value)


def as_text(value: object) -> str:
    return value if isinstance(value, str) and "\0" not in value else refuse("text in quotes", value)


def as_number(value: Any) -> float:
    finite = type(value) in (int, float) and abs(value) < math.inf
    return float(value) if finite else refuse("a number", value)


def as_whole(value: Any, least: int = 0) -> int:
    whole = type(value) is int or (type(value) is float and value.is_integer())
    return int(value) if whole and value >= least else refuse(f"a whole number from {least} up", value)


def as_several(value: object, read: Callable[[Any], Any], *names: str) -> Any:
    fits = isinstance(value, list) and len(value) == len(names)
    return tuple(map(read, as_list(value))) if fits else refuse(f"[{', '.join(names)}]", value)


def as_pixel(value: object) -> tuple[int, int]:
    return as_several(value, as_whole, "x", "y")


def as_path(value: object, folder: Path) -> str:
    text = as_text(value) or refuse("a path", value)
    if not Source.parse(text).is_path:
        return text
    return os.path.normpath(folder.absolute() / os.path.expanduser(text))  # noqa: PTH111, as Path's can raise


def with_paths(table: Any, change: Callable[[str, str], object], key: str = "") -> Any:
    """A copy of an experiment's or a lesson's table, with `change(key, path)` in place of each path."""
    if isinstance(table, dict):
        return {
            name: each if name == "params" else with_paths(each, change, name) for name, each in table.items()
        }
    if isinstance(table, list):
        return [with_paths(each, change, key) for each in table]
    return change(key, table) if key in PATH_KEYS and isinstance(table, str) else table


def relative_path(path: str | None, folder: Path | None) -> str | None:
    if path is None or folder is None or not Source.parse(path).is_path:
        return path
    try:
        # The folder may have been reached through a link, and then the path has to follow it too.
        forms = (path, Path(path).parent.resolve() / Path(path).name)
        routes = (Path(os.path.relpath(form, folder)) for form in forms)
        relative = min(routes, key=lambda route: route.parts.count("..")).as_posix()
    except ValueError:  # on another drive
        return Path(path).as_posix()
    return relative if Source.parse(relative).is_path else f"./{relative}"
