"""Lesson files. Any key of an experiment file may stand in a step, or at the top for all steps.

## Lessons

[Teaching](../teaching.md#write-a-lesson) has an example.

Any key of an [experiment file](files.md#experiment-files), such as `clip`, `frame`, `pixel`, `scope` or
`pane`, may be given in a step, or at the top for all steps. A step never inherits from the one before it. A
lesson has at most 200 steps, which also take these keys:

- `title`, `text`: plain text.
- `sliders`: values for `S`, `alpha` (the proposed method's), `baseline-alpha`, `N`, `V0`, `T`, `th` and
  `ranking`.
- `view`: what all method panes show: `mask`, `overlay`, `outline`, `errors`, `background`, `K`, `sigma`,
  `learning` or `smoothing`.
- `inspect`: which method pane is selected, from 1.
- `tab`: `overview` (Explore); `arithmetic` or `code` (Equations or Lines that ran, in Code); or a [large
  plot](window.md#more-plots): `now` (All about the components), `time`, `compare` (Side by side) or `model`.
- `plot`: another large plot, in place of `tab`: `values`, `histogram`, `means`, `gaussians`, `mixture`,
  `weights` or `colours`.
- `practice`, `practice_step`: the values of a practice pixel, such as `"100 110"`, and which one to show,
  from 1.
- `show_panes`: a list of `original`, `truth` and `methods`; the others are hidden.
- `show_sliders`: a list of the sliders to show.
- `fill`: what fills the pictures' area: `original`, `truth`, `methods` or `plot`.
- `plot_zoom`: the plot's `[left, right]`, or `[left, right, bottom, top]`. A plot over time counts the
  clip's frames from 0 here, and shows at least 20.
- `stack_channel`: the experiment's `channel`, for a stack with several.
- `channel`: `auto`, `red`, `green`, `blue` or `grey`.
- `zoom`, `centre`: the magnification, about `[x, y]` or else the pixel.
- `question`: a table with the keys below.

A question holds no answer. The studio measures the selected pane at the step's pixel.

- `text`, `explanation`: the question, and what to say after the answer.
- `measure`: `label`; `frames` or `seconds` (how long the model keeps the pixel foreground, from this frame);
  `median` (of the values so far); `components`; `weight`, `mean` or `sigma` (of the heaviest component, after
  this frame); `precision`, `recall` or `F` (of this frame); `gaps` (how many of the lab's gaps are right,
  from the first).
- `frame`: where to measure, if not at the step's frame. For a practice pixel, the number of the value.
- `sliders`, `within`: for a prediction: the change that it is about, and how far the answer may be wrong.
- `at_least`, `at_most`, `becomes`: the goal, which makes it a task: limits for a number, or `foreground` or
  `background` for a label.

A video without truth goes into the pack as a video, without its sound and tags, if its range starts at the
first frame. It ends with the range, or a few frames later. Any other clip goes in as one image for each
frame, which is far larger.

If a lesson's clip has moved, the studio looks beside the lesson and in the folders there, and then asks.
"""

import re
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from operator import lt
from pathlib import Path
from typing import Any

from mogstudio.clips.scenes.catalogue import DEFAULT, SCENES
from mogstudio.clips.source import Source
from mogstudio.errors import InputError, unknown_name
from mogstudio.experiments.experiment import Experiment
from mogstudio.experiments.fields import (
    TomlTable,
    as_list,
    as_number,
    as_pixel,
    as_table,
    as_text,
    as_whole,
    located,
    refuse,
)
from mogstudio.experiments.file import ClipMissing, read_toml, write_toml
from mogstudio.experiments.relocation import found_beside, is_missing, moved
from mogstudio.experiments.schema import (
    EXPERIMENT_KEYS,
    VERSION,
    check_version,
    experiment_from_dict,
    experiment_to_dict,
)
from mogstudio.experiments.unpacking import check_contained, unpack
from mogstudio.inspection.inspector_state import CHANNELS, PLOTS, TABS, InspectorState
from mogstudio.inspection.practice_pixel import parse_values
from mogstudio.lessons.answers import LABELS, MEASURES
from mogstudio.lessons.lesson import PANE_GROUPS, Lesson, LessonStep, Question
from mogstudio.methods.parameters import Parameter

SUFFIX = ".lesson.toml"
PACKED_NAME = "lesson" + SUFFIX
MOST_STEPS = 200
FIRST_COURSE = Path(__file__).with_name("first-course" + SUFFIX)

_SHARED_KEYS = tuple(key for key in EXPERIMENT_KEYS if key != "version")
_INSPECTOR_KEYS = tuple(asdict(InspectorState()))
STEP_KEYS = (
    *("title", "text", "sliders", "view", "inspect", "zoom", "centre", "show_panes", "show_sliders"),
    *("fill", "plot_zoom", "question", "stack_channel", *_INSPECTOR_KEYS, *_SHARED_KEYS),
)
_ZOOM = Parameter("zoom", 1.0, 1, 10_000)


def is_lesson(path: str | Path) -> bool:
    """A copy that a browser has renamed `shadows.lesson (1).toml` is one too, and so is a lesson's pack."""
    if _is_pack(Path(path)):
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            return PACKED_NAME in archive.namelist()
    return bool(re.search(r"\.lesson\b[^.]*\.toml$", Path(path).name.lower()))


def lesson_for(clip: str) -> Path | None:
    """The lesson that comes with a `demo:` scene."""
    source = Source.parse(clip)
    name = source.name or DEFAULT
    return Path(__file__).with_name(name + SUFFIX) if source.is_demo and name in SCENES else None


def load_lesson(path: str | Path) -> Lesson:
    """Read a lesson's file or pack. A clip that has moved is looked for beside the file."""
    path = Path(path)
    file = unpack(path).with_name(PACKED_NAME) if _is_pack(path) else path.resolve()
    table = read_toml(file)
    with located(path.name):
        if _is_pack(path):
            check_contained(table, file.parent)
        lesson = lesson_from_dict(table, file.parent)
    for clip in {step.experiment.clip for step in lesson.steps if is_missing(step.experiment)}:
        lesson = with_clip_moved(lesson, clip, found_beside(clip, file.parent) or clip)
    return replace(lesson, title=lesson.title or path.name.partition(".lesson")[0])


def with_clip_moved(lesson: Lesson, old: str, new: str) -> Lesson:
    return lesson.with_experiments(lambda each: moved(each, new) if each.clip == old else each)


def check_clips(lesson: Lesson, path: Path) -> None:
    for step in lesson.steps:
        if is_missing(step.experiment):
            raise ClipMissing(step.experiment, path)


def _is_pack(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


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
    table = {
        "inspect": None if step.inspected is None else step.inspected + 1,
        **_changed(step.inspector, InspectorState()),
        "zoom": None if step.zoom == 1 else step.zoom,
        "centre": step.centre,
        "show_panes": step.show_panes,
        "show_sliders": step.show_sliders,
        "fill": step.fill or None,
        "plot_zoom": step.plot_zoom or None,
    }
    if question := step.question:
        table["question"] = _changed(question, Question("", ""))
        table["question"] |= {"sliders": dict(question.sliders)} if question.sliders else {}
    given = {key: list(value) if isinstance(value, tuple) else value for key, value in table.items()}
    return {"title": step.title, "text": step.text} | {k: v for k, v in given.items() if v is not None}


def _changed(value: Any, default: Any) -> dict[str, Any]:
    return {key: each for key, each in asdict(value).items() if each != getattr(default, key)}


def lesson_from_dict(table: Mapping[str, Any], folder: Path) -> Lesson:
    """Relative paths start from `folder`."""
    check_version(table)
    fields = TomlTable(table, ("version", "title", "step", *_SHARED_KEYS))
    shared = {key: table[key] for key in EXPERIMENT_KEYS if key in table}
    # Read once alone, so that an error up here isn't blamed on the first step.
    experiment_from_dict({"clip": "demo:"} | shared, folder)
    count = len(fields.each("step", as_table))
    if not 1 <= count <= MOST_STEPS:
        raise InputError(f"A lesson has 1 to {MOST_STEPS} steps, each under [[step]], and this has {count}.")
    steps = fields.each("step", lambda step: _step(step, shared, folder))
    return Lesson(fields.get("title", as_text) or "", steps)


def _step(table: Mapping[str, Any], shared: dict[str, Any], folder: Path) -> LessonStep:
    fields = TomlTable(table, STEP_KEYS)
    plain = experiment_from_dict(
        shared | {key: table[_in_step(key)] for key in _SHARED_KEYS if _in_step(key) in table}, folder
    )
    experiment = fields.get("sliders", lambda sliders: _with_sliders(plain, as_table(sliders))) or plain
    if view := fields.get("view", as_text):
        experiment = replace(experiment, panes=tuple(replace(pane, view=view) for pane in experiment.panes))
    inspect: Any = Parameter("inspect", 1, 1, len(experiment.panes)).parse
    step = LessonStep(
        experiment,
        fields.get("title", as_text) or "",
        fields.get("text", as_text) or "",
        inspect(table["inspect"]) - 1 if "inspect" in table else None,
        _inspector(fields),
        float(str(_ZOOM.parse(table.get("zoom", 1)))),
        fields.get("centre", as_pixel),
        fields.get("show_panes", lambda names: _names(names, "pane", PANE_GROUPS)),
        fields.get("show_sliders", lambda names: _names(names, "slider", _sliders_of(experiment))),
        fill=fields.get("fill", lambda name: _name(name, "fill", (*PANE_GROUPS, "plot"))) or "",
        plot_zoom=fields.get("plot_zoom", _plot_zoom) or (),
    )
    return replace(step, question=fields.get("question", lambda question: question_from_dict(question, step)))


def _plot_zoom(value: object) -> tuple[float, ...]:
    ends = tuple(map(as_number, as_list(value)))
    ordered = len(ends) in (2, 4) and all(map(lt, ends[::2], ends[1::2]))
    return ends if ordered else refuse("[left, right] or [left, right, bottom, top]", value)


def _inspector(fields: TomlTable) -> InspectorState:
    def practice(value: object) -> str:
        parse_values(as_text(value))
        return as_text(value)

    given: dict[str, Any] = {
        "tab": fields.get("tab", lambda name: _name(name, "tab", TABS)),
        "plot": fields.get("plot", lambda name: _name(name, "plot", PLOTS)),
        "channel": fields.get("channel", lambda name: _name(name, "channel", CHANNELS)),
        "practice": fields.get("practice", practice),
        "practice_step": fields.get("practice_step", as_whole),
    }
    return InspectorState(**{key: value for key, value in given.items() if value is not None})


def question_from_dict(table: object, step: LessonStep) -> Question:
    fields = TomlTable(table, tuple(asdict(Question("", ""))))
    sliders = fields.get("sliders", as_table) or {}
    with located("sliders"):
        _with_sliders(step.experiment, sliders)
    question = Question(
        fields.get("text", as_text) or "",
        fields.get("measure", lambda name: _name(name, "measure", MEASURES)) or "",
        fields.get("frame", as_whole),
        tuple(sliders.items()),
        fields.get("within", as_number) or 0,
        fields.get("at_least", as_number),
        fields.get("at_most", as_number),
        fields.get("becomes", lambda name: _name(name, "label", LABELS)) or "",
        fields.get("explanation", as_text) or "",
    )
    if not (question.text and question.measure):
        raise InputError("A question needs text and a measure.")
    bounded = question.at_least is not None or question.at_most is not None
    wrong_goal = bounded if question.measure == "label" else question.becomes
    if wrong_goal:
        raise InputError("A label's goal is becomes, and a number's goal is at_least or at_most.")
    if question.is_task and sliders:
        raise InputError("A task can't have sliders: the student moves them.")
    return question


def _name(value: object, kind: str, known: Iterable[str]) -> str:
    return str(Parameter(kind, "", choices=tuple(known)).parse(value))


def _names(values: object, kind: str, known: Iterable[str]) -> tuple[str, ...]:
    return tuple(_name(value, kind, known) for value in as_list(values))


def _sliders_of(experiment: Experiment) -> list[str]:
    declared = [each for pane in experiment.panes if pane.recipe for each in pane.recipe.method.parameters]
    return list(dict.fromkeys(each.slider for each in declared if each.slider))


def _with_sliders(experiment: Experiment, values: Mapping[str, Any]) -> Experiment:
    sliders = _sliders_of(experiment)
    for slider, value in values.items():
        if slider not in sliders:
            raise unknown_name("slider", slider, sliders)
        experiment = experiment.with_slider(slider, value)
    return experiment
