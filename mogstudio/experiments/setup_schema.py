"""One clip's setup and one pane as TOML tables, and back, with every value checked.

## Panes

Each `[[pane]]` of an experiment has these keys:

- `method`, `params`: A method and its values. `"none"` leaves an optional number unset.
- `revision`: The method's revision when the file was saved. Opening it with another revision gives a notice.
- `plugin`, `sha256`, `exact`: A plugin's file, the digest of its code, and whether only that version will do.
  See [sharing code](rules.md#sharing-code).
- `masks`: Another program's masks, in place of a method.
- `label`, `view`, `own`: The pane's name, how it is drawn, and the parameters that the shared sliders leave
  alone.
- `number`, `badge`: Which colour the pane has, from 0, and its short name of up to three letters.
- `tuned_on`, `tuned`: The clips whose truth steered its values: names, or the tables that `tune` writes.
  After cross-validation each table has the values `held_out` for that clip, which stand in for `tuned`.

A saved file lists every parameter, so a later change of defaults can't change its masks. A value that you
leave out by hand takes the present default. A plugin that the file names runs only [if you
agree](rules.md#sharing-code).
"""

from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from mogstudio.clips.scope import Scope
from mogstudio.errors import InputError, unknown_name
from mogstudio.experiments.clip_options import (
    INTERVAL,
    OWN_KEYS,
    READING_OPTIONS,
    SCOPE_OPTIONS,
    SHARED_KEYS,
    read_span,
)
from mogstudio.experiments.evidence import EVIDENCE_KEYS, evidence_from, evidence_to_dict
from mogstudio.experiments.experiment import (
    ClipSetup,
    Pane,
)
from mogstudio.experiments.fields import (
    TomlTable,
    as_pixel,
    as_table,
    as_text,
    as_whole,
    refuse,
    relative_path,
)
from mogstudio.experiments.plugin_files import PLUGIN_KEYS, plugin_keys, saved_method, was_edited
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.sources import ImportedMasks

_VALUE_KEYS = (*SHARED_KEYS, "frame", "pixel", "pins", "bookmarks")
SETUP_KEYS = ("clip", *OWN_KEYS, *_VALUE_KEYS, "interval", "scope", "pane")
_LOOK_KEYS = ("label", "view", "number", "badge")
PANE_KEYS = ("method", "revision", "masks", "own", "params", *_LOOK_KEYS, *PLUGIN_KEYS, *EVIDENCE_KEYS)


def setup_to_dict(setup: ClipSetup, folder: Path | None = None) -> dict[str, Any]:
    scope = asdict(setup.scope)
    if start := scope["start_from"]:
        scope["start_from"] = present(start | {"image": relative_path(start["image"], folder)})
    return present(
        {
            **{key: relative_path(getattr(setup, key), folder) for key in ("clip", *OWN_KEYS)},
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
    fields = TomlTable(table, SETUP_KEYS)
    if "fps" in table and "interval" in table:
        raise InputError("Give fps or interval, not both.")
    reading = {option.key: option.read(fields, folder) for option in READING_OPTIONS}
    if interval := INTERVAL.read(fields, folder):
        reading["fps"] = 1 / interval
    return ClipSetup(
        clip=fields.path("clip", folder) or "",
        **reading,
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
    fields = TomlTable(table, PANE_KEYS)
    method, masks = fields.get("method", as_text), fields.path("masks", folder)
    label, view = fields.get("label", as_text) or "", fields.get("view", as_text) or "mask"
    number, badge = fields.get("number", as_whole), fields.get("badge", _badge) or ""
    shown = partial(Pane, label=label, view=view, evidence=evidence_from(fields), number=number, badge=badge)
    if masks and not method and "params" not in table:
        return shown(ImportedMasks(masks))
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
    return shown(recipe, own=frozenset(own), saved_revision=fields.get("revision", as_whole) or revision)


def _scope(table: object, folder: Path) -> Scope:
    fields = TomlTable(table, tuple(asdict(Scope())))
    given = {option.key: option.read(fields, folder) for option in SCOPE_OPTIONS if option.key in fields}
    return Scope(*read_span(fields), **given)


def _badge(value: object) -> str:
    return as_text(value) if len(as_text(value)) <= 3 else refuse("up to three letters", value)
