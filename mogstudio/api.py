"""The short forms for scripts and notebooks.

A target is a path, an open clip or an experiment. `methods` picks panes from an experiment, or starts from
the defaults. `params` are laid over them: "S" goes to every method that has it, and "proposed.S" to one.
"""

import os
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from typing import TypeVar

from mogstudio.clips.clip import Clip
from mogstudio.clips.scope import Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress, no_progress
from mogstudio.errors import InputError
from mogstudio.evaluation.search import Vary
from mogstudio.evaluation.splits import Folds
from mogstudio.evaluation.tuning import TRIALS
from mogstudio.experiments.cases import Case, Choice, Target, choose_panes, find_cases
from mogstudio.experiments.studies import Results, clip_notices, score_cases, sweep_cases
from mogstudio.experiments.tuning_study import Tuning, tune_cases
from mogstudio.inspection import pixel_trace
from mogstudio.methods.readings import Trace
from mogstudio.publishing.exports.objects import object_rows
from mogstudio.publishing.notebooks import PixelTrace
from mogstudio.publishing.tables import Row
from mogstudio.replay.stream import Stream

Methods = Choice | Sequence[Choice]
Values = Mapping[str, object] | None
T = TypeVar("T")


def masks(
    target: Target, method: Choice, params: Values = None, scope: Scope | None = None
) -> Iterator[tuple[int, Array]]:
    """Each frame's own number and its mask at the working resolution, in flat memory."""
    case = _one_case(target, method, params, scope)
    moments = Stream(case.scoped).run(case.recipes)
    return _warning([case], ((case.scoped.number(moment.index), moment.results[0]) for moment in moments))


def objects(target: Target, method: Choice, params: Values = None, scope: Scope | None = None) -> list[Row]:
    """A row for each blob of each frame, in the source's coordinates."""
    case = _one_case(target, method, params, scope)
    return _warning([case], [row for rows in object_rows(case) for row in rows])


def trace(
    clip: Target, method: Choice, x: int, y: int, params: Values = None, scope: Scope | None = None
) -> PixelTrace:
    """Follow the source's pixel (x, y) through the clip's default range, or through `scope`."""
    target = ScopedClip(clip, scope or Scope()) if isinstance(clip, Clip) else clip
    case = _one_case(target, method, params, scope)
    found = pixel_trace.trace(case.scoped.clip, case.recipes[0], x, y, scope=case.experiment.scope)
    heading = f"{case.experiment.panes[0].title} at pixel ({x}, {y}) of {case.name}"
    parts = {each.name: getattr(found, each.name) for each in fields(Trace)}
    return PixelTrace(**parts, heading=heading, numbers=case.scoped.numbers)


def score(
    targets: Target | Iterable[Target],
    methods: Methods = (),
    params: Values = None,
    scope: Scope | None = None,
    *,
    masks: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Results:
    """Score methods, or the `masks` that another program made, on clips and dataset trees."""
    cases = cases_for(targets, methods, params, scope, [masks] if masks else [])
    return _warning(cases, score_cases(cases, scheduler, progress))


def sweep(
    targets: Target | Iterable[Target],
    methods: Methods,
    vary: Mapping[str, Iterable[object]],
    params: Values = None,
    scope: Scope | None = None,
    *,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Results:
    """Score each combination of the values in `vary`."""
    cases = cases_for(targets, methods, params, scope)
    return _warning(cases, sweep_cases(cases, vary, scheduler, progress))


def tune(
    targets: Target | Iterable[Target],
    methods: Methods = (),
    params: Values = None,
    scope: Scope | None = None,
    *,
    vary: Vary = (),
    trials: int = TRIALS,
    seed: int = 0,
    seeds: int = 1,
    folds: Folds = None,
    hold_out: Collection[str] = (),
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Tuning:
    """Search for the best F, and report it also on frames or clips that the search didn't see.

    It searches the parameters in `vary`, or else each of a method's numbers that `params` doesn't set. A
    dictionary also gives bounds, as in {"S": (5, 40), "T": None}. `folds` is a number or "leave-one-out",
    and `hold_out` names clips or categories.
    """
    cases = cases_for(targets, methods, params, scope)
    tuning = tune_cases(
        cases,
        vary=[vary] if isinstance(vary, str) else vary,
        hold=list(params or ()),
        trials=trials,
        seed=seed,
        seeds=seeds,
        folds=folds,
        hold_out=[hold_out] if isinstance(hold_out, str) else hold_out,
        scheduler=scheduler,
        progress=progress,
    )
    return _warning(cases, tuning)


def _warning(cases: Sequence[Case], result: T) -> T:
    """Pass on what the clips had to say, such as damage or doubtful truth."""
    for notice in clip_notices(cases):
        warnings.warn(notice, stacklevel=3)
    return result


def cases_for(
    targets: Target | Iterable[Target],
    methods: Methods,
    params: Values,
    scope: Scope | None,
    imported: Sequence[str | os.PathLike[str]] = (),
) -> list[Case]:
    cases = [case.with_scope(scope) if scope else case for case in find_cases(targets)]
    chosen = methods if isinstance(methods, Iterable) and not isinstance(methods, str) else [methods]
    return choose_panes(cases, chosen, params, imported)


def _one_case(target: Target, method: Choice, params: Values, scope: Scope | None) -> Case:
    cases = cases_for(target, method, params, scope)
    if len(cases) > 1:
        raise InputError(f"{target} holds {len(cases)} clips: give one.")
    if not cases[0].recipes:
        raise InputError(f"{cases[0].experiment.panes[0].title} is a pane of imported masks: give a method.")
    if len(cases[0].recipes) > 1:
        raise InputError(
            f"The experiment has several panes of {method}: give one pane, or its label, as the method."
        )
    return cases[0]
