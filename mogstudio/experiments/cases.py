"""An experiment together with its open clip: what scores, sweeps, tuning and exports work on."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from mogstudio.clips.clip import Clip
from mogstudio.clips.datasets.listing import existing, find_clips
from mogstudio.clips.opening import open_clip
from mogstudio.clips.scope import Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.errors import InputError, unknown_name
from mogstudio.experiments.experiment import Experiment, Pane
from mogstudio.experiments.file import is_experiment, load_experiment
from mogstudio.experiments.schema import is_path
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.sources import ImportedMasks

Target = str | os.PathLike[str] | Clip | Experiment
"""A clip or a dataset's root or an experiment, by its path or already open."""


def open_scoped(experiment: Experiment) -> ScopedClip:
    if not experiment.clip:
        raise InputError("This clip exists only in memory. A cluster needs clips that are given by path.")
    if experiment.clip.startswith("camera:"):
        raise InputError("A camera works only in the window, where pausing gives a clip that can be saved.")
    clip = open_clip(experiment.clip, experiment.truth, levels=experiment.levels, labels=experiment.labels)
    return ScopedClip(clip, experiment.scope)


class Case:
    """The clip is opened on first use, unless the caller has it open already."""

    def __init__(self, experiment: Experiment, scoped: ScopedClip | None = None, category: str = "") -> None:
        self.experiment = experiment
        self.category = category
        if scoped is not None:
            self.scoped = scoped

    @cached_property
    def scoped(self) -> ScopedClip:
        return open_scoped(self.experiment)

    @property
    def name(self) -> str:
        return self.scoped.name

    @property
    def recipes(self) -> list[Recipe]:
        return [pane.recipe for pane in self.experiment.panes if pane.recipe]

    def with_panes(self, panes: Iterable[Pane]) -> "Case":
        return Case(replace(self.experiment, panes=tuple(panes)), vars(self).get("scoped"), self.category)

    def with_scope(self, scope: Scope) -> "Case":
        scoped = ScopedClip(self.scoped.clip, scope) if "scoped" in vars(self) else None
        return Case(replace(self.experiment, scope=scope), scoped, self.category)

    def __reduce__(self) -> Any:
        """A cluster's worker opens the clip for itself."""
        return Case, (replace(self.experiment, panes=()), None, self.category)


def find_cases(targets: Target | Iterable[Target]) -> list[Case]:
    """One case for each clip or experiment, and for each clip below a dataset's root."""
    several = [targets] if isinstance(targets, str | os.PathLike | Clip | Experiment) else list(targets)
    if not several:
        raise InputError("No clip was given.")
    return [case for target in several for case in _cases_of(target)]


def _cases_of(target: Target) -> list[Case]:
    if isinstance(target, Experiment):
        return [Case(target)]
    if isinstance(target, Clip):
        scoped = target if isinstance(target, ScopedClip) else ScopedClip(target, Scope())
        # No path, since a clip opened by the caller may have truth or levels that its path wouldn't give.
        return [Case(Experiment(clip="", scope=scoped.scope), scoped)]
    path = os.fspath(target)
    if not is_path(path):
        return [Case(Experiment(clip=path))]
    if is_experiment(path):
        return [Case(load_experiment(path))]
    cases = [Case(Experiment(clip=str(entry.path)), category=entry.category) for entry in find_clips(path)]
    return cases or [Case(Experiment(clip=str(existing(path))))]


def choose_panes(
    cases: Sequence[Case],
    methods: Sequence[str | Recipe] = (),
    params: Mapping[str, object] | None = None,
    masks: Sequence[str | os.PathLike[str]] = (),
) -> list[Case]:
    """Keep the panes of the named methods, or all if none is named, then add imported masks and set values.

    A method that the experiment lacks is added at its defaults.
    """
    chosen = []
    for case in cases:
        panes = [] if methods or masks else list(case.experiment.panes)
        for method in dict.fromkeys(methods):
            present = [pane for pane in case.experiment.panes if pane.recipe and pane.recipe.name == method]
            panes += present or [Pane(Recipe.of(method) if isinstance(method, str) else method)]
        for folder in (existing(Path(each)) for each in masks):
            panes.append(Pane(ImportedMasks(str(_masks_of(case, folder, len(cases) > 1))), folder.name))
        if not panes:
            raise InputError("The experiment has no panes: name a method.")
        chosen.append(case.with_panes(_with_values(panes, params or {})))
    return chosen


def _masks_of(case: Case, folder: Path, several: bool) -> Path:
    """CDnet's results layout is CATEGORY/VIDEO/bin000001.png."""
    if not folder.is_dir() and not several:
        return folder
    for place in (folder / case.category / case.name, folder / case.name):
        if place.is_dir():
            return place
    elsewhere = [each / case.name for each in folder.glob("*") if (each / case.name).is_dir()]
    if len(elsewhere) == 1:
        return elsewhere[0]
    return folder / case.category / case.name if several else folder


def _with_values(panes: list[Pane], params: Mapping[str, object]) -> list[Pane]:
    """`S` goes to every method that has it, and `proposed.S` to one, for which it wins."""
    recipes = {pane.recipe.name: pane.recipe for pane in panes if pane.recipe}
    values: dict[str, dict[str, object]] = {method: {} for method in recipes}
    for key in sorted(params, key=lambda key: "." in key):
        method, _, name = key.rpartition(".")
        if not recipes:
            raise InputError(f"{key} has no method to go to: imported masks have no parameters.")
        if method and method not in recipes:
            raise InputError(f"{key} is for {method}, but the methods chosen are {', '.join(recipes)}.")
        takers = [method] if method else [each for each in recipes if name in recipes[each].params]
        if not takers:
            raise unknown_name(
                "parameter", name, [each for recipe in recipes.values() for each in recipe.params]
            )
        for taker in takers:
            values[taker][name] = params[key]
    return [pane.with_values(values[pane.recipe.name]) if pane.recipe else pane for pane in panes]
