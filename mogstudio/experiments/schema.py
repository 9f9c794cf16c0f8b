"""An experiment as the plain tables of a TOML file, and back, with every value checked."""

import math
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from mogstudio.clips.scope import CleanStart, Polygon, Scope
from mogstudio.errors import InputError, unknown_name
from mogstudio.experiments.experiment import Experiment, Pane, paper_panes
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.registry import method_names
from mogstudio.replay.sources import ImportedMasks

VERSION = 1
T = TypeVar("T")

EXPERIMENT_KEYS = (
    "version",
    "clip",
    "truth",
    "labels",
    "levels",
    "frame",
    "pixel",
    "pins",
    "bookmarks",
    "scope",
    "pane",
)
_SCOPE_KEYS = ("first", "last", "step", "crop", "scale", "ignore", "start_from")
_START_KINDS = ("median", "frames", "image")


def is_path(source: str) -> bool:
    return not source.startswith(("demo:", "camera:"))


def experiment_to_dict(experiment: Experiment, folder: Path | None = None) -> dict[str, Any]:
    """Paths become relative to `folder`. Every parameter is written, so that defaults are free to change."""
    scope = asdict(experiment.scope)
    if start := scope["start_from"]:
        scope["start_from"] = _present(start | {"image": _relative(start["image"], folder)})
    return _present(
        {
            "version": VERSION,
            **{key: _relative(getattr(experiment, key), folder) for key in ("clip", "truth", "labels")},
            **{key: getattr(experiment, key) for key in ("levels", "frame", "pixel", "pins", "bookmarks")},
            "scope": _present(scope),
            "pane": [pane_to_dict(pane, folder) for pane in experiment.panes],
        }
    )


def pane_to_dict(pane: Pane, folder: Path | None = None) -> dict[str, Any]:
    looks = _present({"label": pane.label or None, "view": pane.view, "own": tuple(sorted(pane.own))})
    if isinstance(pane.source, ImportedMasks):
        return {"masks": _relative(pane.source.path, folder), **looks}
    params = {name: "none" if value is None else value for name, value in pane.source.params.items()}
    return {"method": pane.source.name, **looks, "params": params}


def _present(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _plain(value) for key, value in table.items() if value is not None and value != ()}


def _plain(value: Any) -> Any:
    """Lists for tuples, and Python's numbers for NumPy's."""
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    return value.item() if hasattr(value, "item") else value


def _relative(path: str | None, folder: Path | None) -> str | None:
    if path is None or folder is None or not is_path(path):
        return path
    try:
        # The folder may have been reached through a link, and then the path has to follow it too.
        forms = (path, Path(path).parent.resolve() / Path(path).name)
        routes = (Path(os.path.relpath(form, folder)) for form in forms)
        relative = min(routes, key=lambda frame_queue: frame_queue.parts.count("..")).as_posix()
    except ValueError:  # on another drive
        return Path(path).as_posix()
    return relative if is_path(relative) else f"./{relative}"


def experiment_from_dict(table: Mapping[str, Any], folder: Path) -> Experiment:
    """Relative paths start from `folder`. What is left out takes its default."""
    check_version(table)
    fields = Fields(table, EXPERIMENT_KEYS)
    if "clip" not in table:
        raise InputError('The key clip is missing: it names the video or folder, as in clip = "highway".')
    panes = fields.each("pane", lambda pane: pane_from_dict(pane, folder))
    return Experiment(
        clip=fields.path("clip", folder) or "",
        truth=fields.path("truth", folder),
        labels=fields.path("labels", folder),
        levels=fields.get("levels", _levels),
        scope=fields.get("scope", lambda scope: _scope(scope, folder)) or Scope(),
        panes=panes if "pane" in table else paper_panes(),
        frame=fields.get("frame", _whole),
        pixel=fields.get("pixel", as_pixel),
        pins=fields.each("pins", as_pixel),
        bookmarks=fields.each("bookmarks", _whole),
    )


def check_version(table: Mapping[str, Any]) -> None:
    version = table.get("version", VERSION)
    if type(version) is not int or version < 1:
        raise InputError(
            f"version must be a whole number without quotes, such as {VERSION}, not {version!r}."
        )
    if version > VERSION:
        raise InputError(
            f"It has version {version}, and this mogstudio reads up to {VERSION}: please upgrade."
        )


def pane_from_dict(table: Mapping[str, Any], folder: Path) -> Pane:
    fields = Fields(table, ("method", "masks", "label", "view", "own", "params"))
    method, masks = fields.get("method", as_text), fields.path("masks", folder)
    label, view = fields.get("label", as_text) or "", fields.get("view", as_text) or "mask"
    if masks and not method and "params" not in table:
        return Pane(ImportedMasks(masks), label, view)
    if masks or not method:
        raise InputError("A pane needs either a method, with its params, or masks.")
    if method not in method_names():
        raise InputError(f"{unknown_name('method', method, method_names())} A plugin's needs --plugin FILE.")
    recipe = Recipe.of(method, fields.get("params", as_table))
    own = fields.each("own", as_text)
    for name in own:
        if name not in recipe.params:
            raise unknown_name(f"{method} parameter", name, recipe.params)
    return Pane(recipe, label, view, frozenset(own))


class Fields:
    """A table whose keys are all known. An error in a value names its key."""

    def __init__(self, table: object, keys: tuple[str, ...]) -> None:
        self._table = as_table(table)
        for key in self._table:
            if key not in keys:
                raise unknown_name("key", key, keys)

    def get(self, key: str, read: Callable[[Any], T]) -> T | None:
        with located(key):
            return read(self._table[key]) if key in self._table else None

    def each(self, key: str, read: Callable[[Any], T]) -> tuple[T, ...]:
        items = []
        for number, item in enumerate(self.get(key, _list) or (), 1):
            with located(f"{key} {number}"):
                items.append(read(item))
        return tuple(items)

    def path(self, key: str, folder: Path) -> str | None:
        text = self.get(key, lambda value: as_text(value) or _refuse("a path", value))
        if text is None or not is_path(text):
            return text
        return os.path.normpath(folder.absolute() / os.path.expanduser(text))  # noqa: PTH111, as Path's can raise


@contextmanager
def located(place: str) -> Iterator[None]:
    """Say where an error is."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def _scope(table: object, folder: Path) -> Scope:
    fields = Fields(table, _SCOPE_KEYS)
    return Scope(
        first=fields.get("first", _whole),
        last=fields.get("last", _whole),
        step=fields.get("step", lambda step: _whole(step, 1)) or 1,
        crop=fields.get("crop", _crop),
        scale=fields.get("scale", _scale) or 1.0,
        ignore=fields.each("ignore", _polygon),
        start_from=fields.get("start_from", lambda start: _clean_start(start, folder)),
    )


def _clean_start(table: Mapping[str, Any], folder: Path) -> CleanStart:
    fields = Fields(table, ("kind", "first", "last", "image"))
    kind: Any = (fields.get("kind", as_text) or "").lower()
    if kind not in _START_KINDS:
        raise unknown_name("kind", kind, _START_KINDS)
    if (kind == "image") != ("image" in table):
        raise InputError('kind = "image" and the key image go together.')
    return CleanStart(
        kind, fields.get("first", _whole), fields.get("last", _whole), fields.path("image", folder)
    )


def _refuse(expected: str, value: object) -> Any:
    raise InputError(f"Expected {expected}, not {value!r}.")


def as_table(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else _refuse("a table", value)


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else _refuse("a list", value)


def as_text(value: object) -> str:
    return value if isinstance(value, str) and "\0" not in value else _refuse("text in quotes", value)


def _number(value: Any) -> float:
    finite = type(value) in (int, float) and abs(value) < math.inf
    return float(value) if finite else _refuse("a number", value)


def _whole(value: Any, least: int = 0) -> int:
    whole = type(value) is int or (type(value) is float and value.is_integer())
    return int(value) if whole and value >= least else _refuse(f"a whole number from {least} up", value)


def _several(value: object, read: Callable[[Any], Any], *names: str) -> Any:
    fits = isinstance(value, list) and len(value) == len(names)
    return tuple(map(read, _list(value))) if fits else _refuse(f"[{', '.join(names)}]", value)


def as_pixel(value: object) -> tuple[int, int]:
    return _several(value, _whole, "x", "y")


def _crop(value: object) -> tuple[int, int, int, int]:
    crop = _several(value, _whole, "x", "y", "width", "height")
    return crop if min(crop[2:]) else _refuse("a width and a height from 1 up", value)


def _levels(value: object) -> tuple[float, float]:
    low, high = _several(value, _number, "low", "high")
    return (low, high) if low < high else _refuse("[low, high] with low below high", value)


def _scale(value: object) -> float:
    return _number(value) if 0 < _number(value) <= 1 else _refuse("a number above 0 and up to 1", value)


def _polygon(value: object) -> Polygon:
    corners = tuple(_several(corner, _number, "x", "y") for corner in _list(value))
    return corners if len(corners) >= 3 else _refuse("at least three [x, y] corners", value)
