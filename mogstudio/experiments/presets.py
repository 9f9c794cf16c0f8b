"""Named sets of parameter values: three that are built in, and the user's own.

## Presets

A preset sets the values of the panes whose methods it covers.

- Paper: The defaults: α = 0.1 for `proposed`, and 0.01 for the two baselines.
- Same α for all: The defaults, with α = 0.01 for all three.
- Textbook: The defaults, with Stauffer-Grimson as first published: `rate` is `density`, and `sigma_min` has
  its least value, 0.1.

Your own are in `presets.toml` in your configuration folder (`~/.config/mogstudio` on Linux).
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from mogstudio.errors import InputError, unknown_name
from mogstudio.experiments.evidence import EVIDENCE_KEYS, evidence_from, evidence_to_dict
from mogstudio.experiments.experiment import Experiment, Pane
from mogstudio.experiments.fields import TomlTable, located
from mogstudio.experiments.file import read_toml, write_toml
from mogstudio.experiments.schema import VERSION, check_version
from mogstudio.experiments.setup_schema import pane_to_dict
from mogstudio.methods.registry import PAPER_METHODS, find_method

Preset = Mapping[str, list[Mapping[str, object]]]
"""By method, the values for its first pane, its second and so on. The rest take their defaults."""

_EVIDENCE = "how-tuned"
"""Among the values of a tuned pane. No parameter has such a name."""

BUILT_IN: dict[str, Preset] = {
    "Paper": {name: [{}] for name in PAPER_METHODS},
    "Same α for all": {name: [{"alpha": 0.01}] for name in PAPER_METHODS},
    "Textbook": {name: [find_method(name).textbook] for name in PAPER_METHODS},
}


def preset_names() -> list[str]:
    """A damaged file of the user's presets is reported when one is saved, and stops nothing here."""
    try:
        return [*BUILT_IN, *_own()]
    except InputError:
        return list(BUILT_IN)


def apply_preset(experiment: Experiment, name: str) -> Experiment:
    """Set the panes whose methods the preset covers. Other panes, and the choice of panes, stay."""
    presets = BUILT_IN if name in BUILT_IN else BUILT_IN | _own()
    if name not in presets:
        raise unknown_name("preset", name, presets)
    waiting = {method: list(values) for method, values in presets[name].items()}

    def applied(pane: Pane) -> Pane:
        if not pane.recipe or not (values := waiting.get(pane.recipe.name)):
            return pane
        with located(f"The preset {name}"):
            saved = dict(values.pop(0) if values[1:] else values[0])
            evidence = evidence_from(TomlTable(saved.pop(_EVIDENCE, {}), EVIDENCE_KEYS))
            defaults = pane.at_defaults().recipe
            assert defaults is not None
            return replace(pane, source=defaults.with_saved(saved), evidence=evidence)

    return replace(experiment, panes=tuple(map(applied, experiment.panes)))


def save_preset(experiment: Experiment, name: str) -> None:
    """Keep the panes' values under a name, in place of any earlier preset of the user's with that name."""
    name = name.strip()
    if not name or name in BUILT_IN:
        raise InputError(f"A preset needs a name of its own, not {name!r}.")
    preset: dict[str, list[Mapping[str, object]]] = {}
    for pane in experiment.panes:
        if pane.recipe:
            evidence = {_EVIDENCE: evidence_to_dict(pane.evidence)} if pane.evidence else {}
            preset.setdefault(pane.recipe.name, []).append(pane_to_dict(pane)["params"] | evidence)
    _store(_own() | {name: preset})


def delete_preset(name: str) -> None:
    _store({other: preset for other, preset in _own().items() if other != name})


def _path() -> Path:
    return user_config_path("mogstudio") / "presets.toml"


def _own() -> dict[str, Preset]:
    """A damaged file raises, so that saving can't write over the presets that are in it."""
    if not _path().exists():
        return {}
    table = read_toml(_path())
    with located(str(_path())):
        check_version(table)
        presets = table.get("presets", {})
        if not _nested(presets, dict, dict, list, dict):
            raise InputError("Expected tables named [[presets.NAME.METHOD]].")
    return presets


def _nested(value: Any, kind: type, *inner: type) -> bool:
    if not isinstance(value, kind):
        return False
    items: Any = value.values() if isinstance(value, dict) else value
    return not inner or all(_nested(item, *inner) for item in items)


def _store(presets: Mapping[str, Preset]) -> None:
    write_toml({"version": VERSION, "presets": presets}, _path())
