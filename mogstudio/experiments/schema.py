"""An experiment as the plain tables of a TOML file, and back, with every value checked."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from mogstudio.clips.datasets.listing import find_clips
from mogstudio.clips.scope import CleanStart, Polygon, Scope
from mogstudio.clips.source import Source
from mogstudio.errors import InputError, unknown_name
from mogstudio.experiments.experiment import (
    ClipSetup,
    Dataset,
    Experiment,
    Pane,
    named_entry,
    paper_panes,
    qualified_name,
)
from mogstudio.experiments.fields import (
    PATH_KEYS,
    Fields,
    as_list,
    as_number,
    as_path,
    as_pixel,
    as_several,
    as_table,
    as_text,
    as_whole,
    refuse,
    relative_path,
)
from mogstudio.experiments.plugin_files import PLUGIN_KEYS, plugin_keys, saved_method
from mogstudio.experiments.upgrading import upgraded
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.sources import ImportedMasks

VERSION = 2

_TRUTH_KEYS = ("truth", "labels")
_VALUE_KEYS = ("levels", "fps", "channel", "truth_background", "frame", "pixel", "pins", "bookmarks")
_SETUP_KEYS = ("clip", *_TRUTH_KEYS, *_VALUE_KEYS, "interval", "scope", "pane")
EXPERIMENT_KEYS = ("version", *_SETUP_KEYS)
"""Those of an experiment on one clip."""
_DATASET_KEYS = ("shown", "per_clip")
_START_KINDS = ("median", "frames", "image")
_UNSET = "none"
"""TOML has no null. A clip says this to go without a value that the dataset has."""


def experiment_to_dict(experiment: Experiment, folder: Path | None = None) -> dict[str, Any]:
    """Paths become relative to `folder`. Every parameter is written, so that defaults are free to change."""
    dataset = experiment.whole_dataset
    if dataset is None:
        panes = [pane_to_dict(replace(pane, tree=""), folder) for pane in experiment.panes]
        return {"version": VERSION, **setup_to_dict(experiment.setup, folder), "pane": panes}
    names = {str(entry.path): qualified_name(entry) for entry in dataset.entries}
    uses = Counter(names.values())

    def name_of(clip: str) -> str | None:
        """Names outlive a move of the dataset, so paths are only for clips that share one."""
        return names[clip] if uses[names[clip]] == 1 else relative_path(clip, folder)

    paths = [relative_path(path, folder) for path in dataset.paths]
    shared = setup_to_dict(replace(dataset.shared, clip="."), folder)
    own = [
        _changes(setup_to_dict(setup, folder), shared) | {"clip": name_of(setup.clip)}
        for setup in dataset.setups
        if setup.clip in names
    ]
    is_root = len(paths) == 1 and not _is_one_clip(dataset)
    return _present(
        {
            "version": VERSION,
            **shared,
            "clip": paths[0] if is_root else paths,
            "shown": name_of(experiment.clip) if experiment.clip in list(names)[1:] else None,
            "pane": [pane_to_dict(pane, folder) for pane in experiment.panes if pane.recipe or pane.tree],
            "per_clip": own or None,
        }
    )


def setup_to_dict(setup: ClipSetup, folder: Path | None = None) -> dict[str, Any]:
    scope = asdict(setup.scope)
    if start := scope["start_from"]:
        scope["start_from"] = _present(start | {"image": relative_path(start["image"], folder)})
    return _present(
        {
            **{key: relative_path(getattr(setup, key), folder) for key in ("clip", *_TRUTH_KEYS)},
            **{key: getattr(setup, key) for key in _VALUE_KEYS},
            "scope": _present(scope),
            "pane": [pane_to_dict(pane, folder) for pane in setup.panes] or None,
        }
    )


def _changes(table: Mapping[str, Any], shared: Mapping[str, Any]) -> dict[str, Any]:
    """What `_overlaid` needs to make `table` from `shared`."""
    changes = {
        key: table.get(key, _UNSET) for key in {**table, **shared} if table.get(key) != shared.get(key)
    }
    return changes | ({"scope": _changes(table["scope"], shared["scope"])} if "scope" in changes else {})


def _overlaid(shared: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = {**shared, **changes}
    if isinstance(changes.get("scope"), Mapping):
        merged["scope"] = _overlaid(shared.get("scope", {}), changes["scope"])
    return {key: value for key, value in merged.items() if value != _UNSET or key in PATH_KEYS}


def pane_to_dict(pane: Pane, folder: Path | None = None) -> dict[str, Any]:
    looks = _present({"label": pane.label or None, "view": pane.view, "own": tuple(sorted(pane.own))})
    looks |= _present({"number": pane.number, "badge": pane.badge or None, "tuned_on": pane.tuned_on})
    if isinstance(pane.source, ImportedMasks):
        return {"masks": relative_path(pane.tree or pane.source.path, folder), **looks}
    params = {name: "none" if value is None else value for name, value in pane.source.params.items()}
    method = {"method": pane.source.name, "revision": pane.source.method.revision}
    return {**method, **plugin_keys(pane.source, folder), **looks, "params": params}


def _present(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _plain(value) for key, value in table.items() if value is not None and value != ()}


def _plain(value: Any) -> Any:
    """Lists for tuples, and Python's numbers for NumPy's."""
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    return value.item() if hasattr(value, "item") else value


def experiment_from_dict(table: Mapping[str, Any], folder: Path) -> Experiment:
    """Relative paths start from `folder`. What is left out takes its default. A dataset is listed."""
    check_version(table)
    fields = Fields(table, (*EXPERIMENT_KEYS, *_DATASET_KEYS))
    if "clip" not in table:
        raise InputError('The key clip is missing: it names the video or folder, as in clip = "highway".')
    revision = 1 if table.get("version") == 1 else None  # such files name none
    panes = (
        fields.each("pane", lambda pane: pane_from_dict(pane, folder, revision))
        if "pane" in table
        else paper_panes()
    )
    shared = {key: value for key, value in table.items() if key in _SETUP_KEYS and key != "pane"}
    dataset = fields.get("clip", lambda clip: _dataset(clip, folder, bool(table.keys() & _DATASET_KEYS)))
    if dataset is None:
        experiment = replace(Experiment().on(setup_from_dict(shared, folder)), panes=panes)
        return upgraded(experiment) if table.get("version") == 1 else experiment
    for key in table.keys() & _TRUTH_KEYS:
        raise InputError(f"{key} belongs to one clip, so with several it goes under [[per_clip]].")
    dataset = replace(dataset, shared=replace(setup_from_dict(shared | {"clip": "."}, folder), clip=""))

    def clip_named(value: object) -> str:
        path = as_path(value, folder)
        return path if path in dataset else str(named_entry(as_text(value), dataset.entries).path)

    def own_setup(changes: object) -> ClipSetup:
        clip = Fields(changes, _SETUP_KEYS).get("clip", clip_named)
        if clip is None:
            raise InputError('The key clip is missing: it names one of the clips, as in clip = "highway".')
        timed = (
            as_table(changes).keys() & {"fps", "interval"} and {"fps", "interval"} - as_table(changes).keys()
        )
        base = {key: value for key, value in shared.items() if key not in timed}
        return replace(setup_from_dict(_overlaid(base, as_table(changes)), folder), clip=clip)

    setups = fields.each("per_clip", own_setup)
    for clip, uses in Counter(setup.clip for setup in setups).items():
        if uses > 1:
            raise InputError(f"per_clip: {Path(clip).name} has {uses} tables, and can have one.")
    whole = replace(dataset, setups=tuple(sorted(setups, key=lambda setup: setup.clip)))
    shown = fields.get("shown", clip_named) or dataset.entries[0].path
    return Experiment("", panes=tuple(map(as_tree, panes)), dataset=whole).showing(whole.setup_of(shown))


def as_tree(pane: Pane) -> Pane:
    """Imported masks, taken as a folder of results for a whole dataset."""
    if not isinstance(pane.source, ImportedMasks) or pane.tree:
        return pane
    return replace(pane, tree=pane.source.path, label=pane.title)


def _dataset(value: object, folder: Path, required: bool) -> Dataset | None:
    """None for one clip, which need not be there."""
    if isinstance(value, list):
        return Dataset.find(as_path(each, folder) for each in value)
    path = as_path(value, folder)
    return Dataset.find([path]) if required else dataset_at(path)


def dataset_at(path: str) -> Dataset | None:
    """The dataset whose root this is, or None."""
    if not (Source.parse(path).is_path and Path(path).is_dir()):
        return None
    entries = find_clips(path)
    dataset = Dataset((path,), tuple(entries))
    return dataset if entries and not _is_one_clip(dataset) else None


def _is_one_clip(dataset: Dataset) -> bool:
    """A folder with one video in it opens as that clip."""
    (first, *others), root = (Path(entry.path) for entry in dataset.entries), Path(dataset.paths[0])
    return not others and (first == root or (first.parent == root and not first.is_dir()))


def setup_from_dict(table: Mapping[str, Any], folder: Path) -> ClipSetup:
    fields = Fields(table, _SETUP_KEYS)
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


def pane_from_dict(table: Mapping[str, Any], folder: Path, revision: int | None = None) -> Pane:
    """`revision` is the method's, if the table names none."""
    keys = ("method", "revision", "masks", "label", "view", "own", "number", "badge", "tuned_on", "params")
    fields = Fields(table, (*keys, *PLUGIN_KEYS))
    method, masks = fields.get("method", as_text), fields.path("masks", folder)
    label, view = fields.get("label", as_text) or "", fields.get("view", as_text) or "mask"
    number, badge = fields.get("number", as_whole), fields.get("badge", _badge) or ""
    if masks and not method and "params" not in table:
        return Pane(ImportedMasks(masks), label, view, number=number, badge=badge)
    if masks or not method:
        raise InputError("A pane needs either a method, with its params, or masks.")
    recipe = Recipe.of(saved_method(method, fields, folder), fields.get("params", as_table))
    own = [name for name in fields.each("own", as_text) if name not in recipe.method.removed_parameters]
    for name in own:
        if name not in recipe.params:
            raise unknown_name(f"{method} parameter", name, recipe.params)
    return Pane(
        recipe,
        label,
        view,
        frozenset(own),
        tuned_on=fields.each("tuned_on", as_text),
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
