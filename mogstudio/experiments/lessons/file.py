"""Lesson files. Any key of an experiment file may stand in a step, or at the top for all steps."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from mogstudio.clips.scenes.catalogue import DEFAULT, SCENES
from mogstudio.errors import InputError, unknown_name
from mogstudio.experiments.experiment import Experiment
from mogstudio.experiments.fields import Fields, as_pixel, as_table, as_text, located
from mogstudio.experiments.file import read_toml, write_toml
from mogstudio.experiments.lessons.lesson import CHANNELS, TABS, Lesson, LessonStep
from mogstudio.experiments.schema import (
    EXPERIMENT_KEYS,
    VERSION,
    check_version,
    experiment_from_dict,
    experiment_to_dict,
)
from mogstudio.methods.parameters import Parameter

SUFFIX = ".lesson.toml"
MOST_STEPS = 200

_SHARED_KEYS = tuple(key for key in EXPERIMENT_KEYS if key != "version")
_STEP_KEYS = (
    "stack_channel",
    "title",
    "text",
    "sliders",
    "view",
    "inspect",
    "tab",
    "channel",
    "zoom",
    "centre",
    *_SHARED_KEYS,
)
_LOOKS = (
    Parameter("tab", TABS[0], choices=TABS),
    Parameter("channel", CHANNELS[0], choices=CHANNELS),
    Parameter("zoom", 1.0, 1, 10_000),
)


def is_lesson(path: str | Path) -> bool:
    """A copy that a browser has renamed `shadows.lesson (1).toml` is one too."""
    return bool(re.search(r"\.lesson\b[^.]*\.toml$", Path(path).name.lower()))


def lesson_for(clip: str) -> Path | None:
    """The lesson that comes with a `demo:` scene."""
    name = clip.removeprefix("demo:") or DEFAULT
    return Path(__file__).with_name(name + SUFFIX) if clip.startswith("demo:") and name in SCENES else None


def load_lesson(path: str | Path) -> Lesson:
    path = Path(path)
    table = read_toml(path)
    with located(path.name):
        lesson = lesson_from_dict(table, path.resolve().parent)
    return replace(lesson, title=lesson.title or path.name.partition(".lesson")[0])


def save_lesson(lesson: Lesson, path: str | Path) -> None:
    """Atomic, and it replaces an earlier file."""
    write_toml(lesson_to_dict(lesson, Path(path).resolve().parent), Path(path))


def lesson_to_dict(lesson: Lesson, folder: Path | None = None) -> dict[str, Any]:
    """What all steps have in common is written once."""
    views = [experiment_to_dict(replace(step.experiment, dataset=None), folder) for step in lesson.steps]
    shared = {key: value for key, value in views[0].items() if all(view.get(key) == value for view in views)}
    steps = [
        _words_and_looks(step) | {_in_step(key): value for key, value in view.items() if key not in shared}
        for step, view in zip(lesson.steps, views, strict=True)
    ]
    return {"version": VERSION, "title": lesson.title, **shared, "step": steps}


def _in_step(key: str) -> str:
    """A step's own `channel` is the colour that the inspector shows."""
    return "stack_channel" if key == "channel" else key


def _words_and_looks(step: LessonStep) -> dict[str, Any]:
    table: dict[str, Any] = {"title": step.title, "text": step.text}
    if step.inspected is not None:
        table["inspect"] = step.inspected + 1
    table |= {look.name: value for look in _LOOKS if (value := getattr(step, look.name)) != look.default}
    return table | ({"centre": list(step.centre)} if step.centre else {})


def lesson_from_dict(table: Mapping[str, Any], folder: Path) -> Lesson:
    """Relative paths start from `folder`."""
    check_version(table)
    fields = Fields(table, ("version", "title", "step", *_SHARED_KEYS))
    shared = {key: table[key] for key in _SHARED_KEYS if key in table}
    # Read once alone, so that an error up here isn't blamed on the first step.
    experiment_from_dict({"clip": "demo:"} | shared, folder)
    count = len(fields.each("step", as_table))
    if not 1 <= count <= MOST_STEPS:
        raise InputError(f"A lesson has 1 to {MOST_STEPS} steps, each under [[step]], and this has {count}.")
    steps = fields.each("step", lambda step: _step(step, shared, folder))
    return Lesson(fields.get("title", as_text) or "", steps)


def _step(table: Mapping[str, Any], shared: dict[str, Any], folder: Path) -> LessonStep:
    fields = Fields(table, _STEP_KEYS)
    plain = experiment_from_dict(
        shared | {key: table[_in_step(key)] for key in _SHARED_KEYS if _in_step(key) in table}, folder
    )
    experiment = fields.get("sliders", lambda sliders: _with_sliders(plain, as_table(sliders))) or plain
    if view := fields.get("view", as_text):
        experiment = replace(experiment, panes=tuple(replace(pane, view=view) for pane in experiment.panes))
    inspect: Any = Parameter("inspect", 1, 1, len(experiment.panes)).parse
    looks: dict[str, Any] = {look.name: look.parse(table[look.name]) for look in _LOOKS if look.name in table}
    return LessonStep(
        experiment,
        fields.get("title", as_text) or "",
        fields.get("text", as_text) or "",
        inspect(table["inspect"]) - 1 if "inspect" in table else None,
        centre=fields.get("centre", as_pixel),
        **looks,
    )


def _with_sliders(experiment: Experiment, values: Mapping[str, Any]) -> Experiment:
    declared = [each for pane in experiment.panes if pane.recipe for each in pane.recipe.method.parameters]
    sliders = dict.fromkeys(each.slider for each in declared if each.slider)
    for slider, value in values.items():
        if slider not in sliders:
            raise unknown_name("slider", slider, sliders)
        experiment = experiment.with_slider(slider, value)
    return experiment
