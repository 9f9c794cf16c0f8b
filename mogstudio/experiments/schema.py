"""An experiment as the plain tables of a TOML file, and back, with every value checked.

## Experiment files

An experiment is a clip or a dataset, the part of it in use, and the panes with their values. There are
examples in `resources/experiments`.

```toml
version = 3
clip = "../clips/highway"        # relative to this file
frame = 900
pixel = [80, 60]

[scope]
first = 400
last = 1200
scale = 0.5
ignore = [[[0, 0], [90, 0], [0, 60]]]
start_from = { kind = "median" }

[[pane]]
method = "proposed"
params = { S = 20, alpha = 0.05, median = 3 }

[[pane]]
masks = "results/subsense"
```

The file is TOML in UTF-8. Only `clip` is required. Give frames by the clip's own numbers, and pixels at the
clip's full size.

- `version`: 3. Files of versions 1 and 2 open too.
- `clip`, `truth`, `labels`: Paths: the clip or a `demo:` scene, truth attached by hand, and the folder of
  painted labels.
- `levels`: `[low, high]`, for a 16-bit or float clip.
- `fps` or `interval`: Frames a second, or seconds between frames, in place of what the clip's file says.
- `channel`: The channel of an ImageJ or OME stack, from 1.
- `truth_background`: The value, or the `[red, green, blue]`, that is background in the truth.
- `frame`, `bookmarks`: The frame that the window shows, and a list of marked ones.
- `pixel`, `pins`: The inspected `[x, y]`, and a list of pinned ones.
- `scope.first`, `last`, `step`: The frames in use. Both ends are included.
- `scope.crop`, `scale`: `[x, y, width, height]`, and the working resolution as a share of it.
- `scope.ignore`: A list of polygons.
- `scope.start_from`: `kind` is `"median"`, `"frames"` (with `first` and `last`) or `"image"` (with `image`).

## Several clips

`clip` may be a dataset's root, or a list of clips and roots. The window and the commands then work on every
clip.

`shown` names the one that the window opens.

```toml
clip = "cdnet"                   # or ["monday.mp4", "tuesday.mp4"]
shown = "baseline/office"
scope = { scale = 0.5 }          # for all clips

[[pane]]
method = "proposed"

[[pane]]
masks = "results/subsense"       # with a folder CATEGORY/VIDEO or VIDEO for each clip

[[per_clip]]
clip = "baseline/highway"        # CATEGORY/NAME, NAME or a path
frame = 900
labels = "labels/highway"
scope = { ignore = [[[0, 0], [90, 0], [0, 60]]] }
```

The keys at the top hold for all clips. A `[[per_clip]]` table replaces them for one clip, key by key, and
`"none"` takes a value away, as in `scope.crop = "none"`. `truth` and `labels` are allowed only there. Methods
are the same for all clips, so a `[[per_clip.pane]]` can have only `masks`. A root's folders are read each
time, so clips that you add later count too.

Each clip has one name, which its rows, mask folders and objects use. Clips that would share one get what
tells their paths apart: `monday-cam1` and `tuesday-cam1`, or `cam1-avi` and `cam1-mp4`.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from mogstudio.clips.datasets.listing import find_clips
from mogstudio.clips.source import Source
from mogstudio.errors import InputError
from mogstudio.experiments.clip_options import OWN_KEYS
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
    TomlTable,
    as_path,
    as_table,
    as_text,
    relative_path,
)
from mogstudio.experiments.setup_schema import (
    SETUP_KEYS,
    pane_from_dict,
    pane_to_dict,
    present,
    setup_from_dict,
    setup_to_dict,
)
from mogstudio.experiments.upgrading import upgraded
from mogstudio.replay.sources import ImportedMasks

VERSION = 3

EXPERIMENT_KEYS = ("version", *SETUP_KEYS)
"""Those of an experiment on one clip."""
DATASET_KEYS = ("shown", "per_clip")
_RATE_KEYS = ("fps", "interval")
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
    return present(
        {
            "version": VERSION,
            **shared,
            "clip": paths[0] if is_root else paths,
            "shown": name_of(experiment.clip) if experiment.clip in list(names)[1:] else None,
            "pane": [pane_to_dict(pane, folder) for pane in experiment.panes if pane.recipe or pane.tree],
            "per_clip": own or None,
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


def experiment_from_dict(table: Mapping[str, Any], folder: Path) -> Experiment:
    """Relative paths start from `folder`. What is left out takes its default. A dataset is listed."""
    check_version(table)
    fields = TomlTable(table, (*EXPERIMENT_KEYS, *DATASET_KEYS))
    if "clip" not in table:
        raise InputError('The key clip is missing: it names the video or folder, as in clip = "highway".')
    revision = 1 if table.get("version") == 1 else None  # such files name none
    panes = fields.each("pane", lambda pane: pane_from_dict(pane, folder, revision))
    if "pane" not in table:
        panes = paper_panes()
    shared = {key: value for key, value in table.items() if key in SETUP_KEYS and key != "pane"}
    dataset = fields.get("clip", lambda clip: _dataset(clip, folder, bool(table.keys() & DATASET_KEYS)))
    if dataset is None:
        experiment = replace(Experiment().on(setup_from_dict(shared, folder)), panes=panes)
        return upgraded(experiment) if table.get("version") == 1 else experiment
    if own_keys := table.keys() & OWN_KEYS:
        raise InputError(f"{max(own_keys)} belongs to one clip, so with several it goes under [[per_clip]].")
    dataset = replace(dataset, shared=replace(setup_from_dict(shared | {"clip": "."}, folder), clip=""))

    def clip_named(value: object) -> str:
        path = as_path(value, folder)
        return path if path in dataset else str(named_entry(as_text(value), dataset.entries).path)

    def own_setup(changes: object) -> ClipSetup:
        clip = TomlTable(changes, SETUP_KEYS).get("clip", clip_named)
        if clip is None:
            raise InputError('The key clip is missing: it names one of the clips, as in clip = "highway".')
        base = shared
        if as_table(changes).keys() & _RATE_KEYS:  # A clip's rate replaces the dataset's, in either form.
            base = {key: value for key, value in shared.items() if key not in _RATE_KEYS}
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
