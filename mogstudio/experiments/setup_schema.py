"""One clip's setup and one pane as TOML tables, and back, with every value checked."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from mogstudio.clips.scope import CleanStart, Polygon, Scope
from mogstudio.errors import InputError, unknown_name
from mogstudio.experiments.evidence import EVIDENCE_KEYS, evidence_from, evidence_to_dict
from mogstudio.experiments.experiment import (
    ClipSetup,
    Pane,
)
from mogstudio.experiments.fields import (
    Fields,
    as_list,
    as_number,
    as_pixel,
    as_several,
    as_table,
    as_text,
    as_whole,
    refuse,
    relative_path,
)
from mogstudio.experiments.plugin_files import PLUGIN_KEYS, plugin_keys, saved_method, was_edited
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.sources import ImportedMasks

TRUTH_KEYS = ("truth", "labels")
_VALUE_KEYS = ("levels", "fps", "channel", "truth_background", "frame", "pixel", "pins", "bookmarks")
SETUP_KEYS = ("clip", *TRUTH_KEYS, *_VALUE_KEYS, "interval", "scope", "pane")
_START_KINDS = ("median", "frames", "image")


def setup_to_dict(setup: ClipSetup, folder: Path | None = None) -> dict[str, Any]:
    scope = asdict(setup.scope)
    if start := scope["start_from"]:
        scope["start_from"] = present(start | {"image": relative_path(start["image"], folder)})
    return present(
        {
            **{key: relative_path(getattr(setup, key), folder) for key in ("clip", *TRUTH_KEYS)},
            **{key: getattr(setup, key) for key in _VALUE_KEYS},
            "scope": present(scope),
            "pane": [pane_to_dict(pane, folder) for pane in setup.panes] or None,
        }
    )


def pane_to_dict(pane: Pane, folder: Path | None = None) -> dict[str, Any]:
    looks = present({"label": pane.label or None, "view": pane.view, "own": tuple(sorted(pane.own))})
    looks |= present({"number": pane.number, "badge": pane.badge or None}) | evidence_to_dict(pane.evidence)
    if isinstance(pane.source, ImportedMasks):
        return {"masks": relative_path(pane.tree or pane.source.path, folder), **looks}
    params = {name: "none" if value is None else value for name, value in pane.source.params.items()}
    method = {"method": pane.source.name, "revision": pane.source.method.revision}
    return {**method, **plugin_keys(pane.source, folder), **looks, "params": params}


def present(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _plain(value) for key, value in table.items() if value is not None and value != ()}


def _plain(value: Any) -> Any:
    """Lists for tuples, and Python's numbers for NumPy's."""
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    return value.item() if hasattr(value, "item") else value


def setup_from_dict(table: Mapping[str, Any], folder: Path) -> ClipSetup:
    fields = Fields(table, SETUP_KEYS)
    if "fps" in table and "interval" in table:
        raise InputError("Give fps or interval, not both.")
    interval = fields.get("interval", _positive)
    return ClipSetup(
        clip=fields.path("clip", folder) or "",
        truth=fields.path("truth", folder),
        labels=fields.path("labels", folder),
        levels=fields.get("levels", _levels),
        fps=1 / interval if interval else fields.get("fps", _positive),
        channel=fields.get("channel", lambda channel: as_whole(channel, 1)),
        truth_background=fields.get("truth_background", _colour),
        scope=fields.get("scope", lambda scope: _scope(scope, folder)) or Scope(),
        panes=fields.each("pane", lambda pane: _masks_pane(pane, folder)),
        frame=fields.get("frame", as_whole),
        pixel=fields.get("pixel", as_pixel),
        pins=fields.each("pins", as_pixel),
        bookmarks=fields.each("bookmarks", as_whole),
    )


def _masks_pane(table: Mapping[str, Any], folder: Path) -> Pane:
    pane = pane_from_dict(table, folder)
    if pane.recipe:
        raise InputError("Methods are the same for all clips: a clip's own pane can only have masks.")
    return pane


def pane_from_dict(table: Mapping[str, Any], folder: Path, revision: int | None = None) -> Pane:
    """`revision` is the method's, if the table names none."""
    keys = ("method", "revision", "masks", "label", "view", "own", "number", "badge", "params")
    fields = Fields(table, (*keys, *PLUGIN_KEYS, *EVIDENCE_KEYS))
    method, masks = fields.get("method", as_text), fields.path("masks", folder)
    label, view = fields.get("label", as_text) or "", fields.get("view", as_text) or "mask"
    number, badge = fields.get("number", as_whole), fields.get("badge", _badge) or ""
    if masks and not method and "params" not in table:
        return Pane(
            ImportedMasks(masks), label, view, evidence=evidence_from(fields), number=number, badge=badge
        )
    if masks or not method:
        raise InputError("A pane needs either a method, with its params, or masks.")
    found, values = saved_method(method, fields, folder), fields.get("params", as_table) or {}
    own = [name for name in fields.each("own", as_text) if name not in found.removed_parameters]
    if was_edited(found, fields):
        recipe = Recipe.of(found).with_fitting(values)
        own = [name for name in own if name in recipe.params]
    else:
        recipe = Recipe.of(found).with_saved(values)
    for name in own:
        if name not in recipe.params:
            raise unknown_name(f"{method} parameter", name, recipe.params)
    return Pane(
        recipe,
        label,
        view,
        frozenset(own),
        evidence=evidence_from(fields),
        number=number,
        badge=badge,
        saved_revision=fields.get("revision", as_whole) or revision,
    )


def _scope(table: object, folder: Path) -> Scope:
    fields = Fields(table, tuple(asdict(Scope())))
    return Scope(
        first=fields.get("first", as_whole),
        last=fields.get("last", as_whole),
        step=fields.get("step", lambda step: as_whole(step, 1)) or 1,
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
        kind, fields.get("first", as_whole), fields.get("last", as_whole), fields.path("image", folder)
    )


def _crop(value: object) -> tuple[int, int, int, int]:
    crop = as_several(value, as_whole, "x", "y", "width", "height")
    return crop if min(crop[2:]) else refuse("a width and a height from 1 up", value)


def _levels(value: object) -> tuple[float, float]:
    low, high = as_several(value, as_number, "low", "high")
    return (low, high) if low < high else refuse("[low, high] with low below high", value)


def _scale(value: object) -> float:
    return as_number(value) if 0 < as_number(value) <= 1 else refuse("a number above 0 and up to 1", value)


def _polygon(value: object) -> Polygon:
    corners = tuple(as_several(corner, as_number, "x", "y") for corner in as_list(value))
    return corners if len(corners) >= 3 else refuse("at least three [x, y] corners", value)


def _badge(value: object) -> str:
    return as_text(value) if len(as_text(value)) <= 3 else refuse("up to three letters", value)


def _positive(value: object) -> float:
    return as_number(value) if as_number(value) > 0 else refuse("a number above 0", value)


def _colour(value: object) -> int | tuple[int, int, int]:
    return as_several(value, as_whole, "red", "green", "blue") if isinstance(value, list) else as_whole(value)
