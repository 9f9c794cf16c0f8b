"""An experiment as a command or as Python that gives the same masks."""

import os
import re
import shlex
from dataclasses import fields, replace
from itertools import product
from typing import Literal

from mogstudio.clips.scope import CleanStart, Scope
from mogstudio.errors import InputError
from mogstudio.experiments.cases import find_cases
from mogstudio.experiments.clip_options import clip_flags
from mogstudio.experiments.experiment import ClipSetup, Experiment
from mogstudio.experiments.pane_names import pane_folders, setting_text
from mogstudio.experiments.scored_part import scored_part
from mogstudio.methods.parameters import Params
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.rule import Rule


def as_command(experiment: Experiment, verb: Literal["run", "score"] = "run") -> str:
    """One line for each pane that has a method. `run` writes into folders below `masks`.

    If the clips of a dataset have different settings, each clip gets its own lines.
    """
    lines = []
    for (folder, recipe), (paths, setup, below) in product(_recipes(experiment).items(), _inputs(experiment)):
        words = ["mogstudio", verb, *paths, "--method", recipe.name]
        for name, value in recipe.changes.items():
            words += ["--set", setting_text(name, value)]
        flags = _clip_flags(setup) + [("--plugin", path) for path in _plugins([recipe])]
        if verb == "run":
            flags.append(("--out", f"masks/{folder}{below}"))
        for flag, text in flags:
            words += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
        lines.append(command_line(words))
    return "\n".join(lines)


def _inputs(experiment: Experiment) -> list[tuple[tuple[str, ...], ClipSetup, str]]:
    """For each command: its paths, their setup, and the end of its folder's path."""
    dataset = experiment.whole_dataset
    if dataset is None:
        return [((experiment.clip,), experiment, "")]
    if all(_clip_flags(setup) == _clip_flags(dataset.shared) for setup in dataset.setups):
        return [(dataset.paths, dataset.shared, "")]
    return [
        ((case.experiment.clip,), case.experiment, f"/{case.entry.folder}") for case in find_cases(experiment)
    ]


def command_line(words: list[str], windows: bool = os.name == "nt") -> str:
    """The words, quoted for this platform's shell."""
    return " ".join(map(_windows_word, words)) if windows else shlex.join(words)


def _windows_word(word: str) -> str:
    """`list2cmdline` quotes only for the program. Command Prompt also acts on & ( ) ^ and %NAME%."""
    if re.fullmatch(r"[\w.:=/\\-]+", word):
        return word
    pieces = word.split("%") if word.count("%") > 1 else [word]
    escaped = (re.sub(r'(\\*)("|$)', lambda found: found[1] * 2 + found[2] * 2, piece) for piece in pieces)
    return "^%".join(f'"{piece}"' for piece in escaped)


def as_python(experiment: Experiment) -> str:
    recipes = _recipes(experiment)
    keywords = "".join(f", {name}={value!r}" for name, value in experiment.reading.items())
    lines = [
        "import mogstudio\n",
        *(f"mogstudio.load_plugin({path!r})" for path in _plugins(list(recipes.values()))),
        f"clip = mogstudio.open_clip({experiment.clip!r}{keywords})",
        f"scope = {_constructor(experiment.scope)}",
        "recipes = {",
        *(f"    {key!r}: mogstudio.Recipe.of({r.name!r}, {r.changes!r})," for key, r in recipes.items()),
        "}",
        "for name, recipe in recipes.items():",
        "    for number, mask in mogstudio.masks(clip, recipe, scope=scope):",
        '        print(name, number, (mask > 0).sum(), "foreground pixels")\n',
    ]
    return "\n".join(lines)


def as_opencv(recipe: Recipe, setup: ClipSetup) -> str:
    """Python with a function `foreground` that needs only OpenCV. Empty if OpenCV lacks the method."""
    call = recipe.method.opencv_call(recipe.params)
    if not call:
        return ""
    lines = ["import cv2", "import numpy as np", ""]
    if part := scored_part(replace(setup, truth=None, labels=None, truth_background=None)):
        lines.append(f"# The pane also has {part}. This code leaves that to you.")
    if issubclass(recipe.method, Rule):
        lines.append("# OpenCV rounds differently from the pane's rule, so a few pixels may differ.")
    lines.append(call)
    body = _opencv_before(recipe.params)
    if recipe.params["temporal"] > 1:
        lines.append("recent = []")
    if "SubtractorKNN" in call:
        lines.append("seeds = iter(range(1, 2**31))")
        body.append("cv2.setRNGSeed(next(seeds))  # KNN draws random numbers")
    body += [
        "mask = subtractor.apply(frame)",
        "mask = cv2.compare(mask, 255, cv2.CMP_EQ)  # shadows are 127, and count as background",
        *_opencv_after(recipe.params),
        "return mask",
    ]
    lines += ["", "", "def foreground(frame):", '    """Call it with each BGR frame in turn."""']
    return "\n".join([*lines, *(f"    {line}" for line in body), ""])


def _opencv_before(params: Params) -> list[str]:
    """The steps of `filters.preprocess`."""
    lines = ["frame = cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)"]
    if params["temporal"] > 1:
        lines += [
            f"recent[:] = [*recent, frame][-{params['temporal']}:]",
            "frame = cv2.convertScaleAbs(np.sum(recent, axis=0, dtype=np.uint16), alpha=1 / len(recent))",
        ]
    if params["grey"]:
        lines.append("frame = cv2.cvtColor(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)")
    if params["blur"]:
        lines.append(f"frame = cv2.GaussianBlur(frame, (0, 0), {params['blur']!r})")
    return lines


def _opencv_after(params: Params) -> list[str]:
    """The steps of `filters.postprocess`."""
    lines = []
    if params["median"] > 1:
        lines.append(f"mask = cv2.medianBlur(mask, {params['median'] | 1})")
    for name, operation in (("opening", "MORPH_OPEN"), ("closing", "MORPH_CLOSE")):
        if params[name] > 1:
            width = params[name] | 1
            lines += [
                f"disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, ({width}, {width}))",
                f"mask = cv2.morphologyEx(mask, cv2.{operation}, disc)",
            ]
    if params["min_blob"] > 1:
        lines += [
            "_, blobs, stats, _ = cv2.connectedComponentsWithStats(mask)",
            f"mask[stats[blobs, cv2.CC_STAT_AREA] < {params['min_blob']}] = 0",
        ]
    return lines


def _recipes(experiment: Experiment) -> dict[str, Recipe]:
    if not experiment.clip or experiment.source.is_camera:
        raise InputError("This clip exists only in memory: save it first.")
    named = zip(pane_folders(experiment.panes), experiment.panes, strict=True)
    return {folder: pane.recipe for folder, pane in named if pane.recipe}


def _plugins(recipes: list[Recipe]) -> list[str]:
    return list(dict.fromkeys(str(each.code.path) for each in recipes if each.code and each.code.path))


def _constructor(value: object) -> str:
    if not isinstance(value, Scope | CleanStart):
        return repr(value)
    changed = [each.name for each in fields(value) if getattr(value, each.name) != each.default]
    arguments = ", ".join(f"{name}={_constructor(getattr(value, name))}" for name in changed)
    return f"mogstudio.{type(value).__name__}({arguments})"


def _clip_flags(setup: ClipSetup) -> list[tuple[str, str]]:
    return clip_flags(setup.reading, setup.scope)
