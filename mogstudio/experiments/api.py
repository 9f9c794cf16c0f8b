"""The short forms for scripts and notebooks.

A target is a path, an open clip or an experiment. `methods` picks panes from an experiment, or starts from
the defaults. `params` are laid over them: "S" goes to every method that has it, and "proposed.S" to one.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from mogstudio.clips.scope import Scope
from mogstudio.common import Array, Progress, no_progress
from mogstudio.errors import InputError
from mogstudio.evaluation.tuning import TRIALS
from mogstudio.experiments.cases import Case, Target, choose_panes, find_cases
from mogstudio.experiments.exports.objects import object_rows
from mogstudio.experiments.studies import Results, Tuning, score_cases, sweep_cases, tune_cases
from mogstudio.experiments.tables import Row
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.stream import Stream

Methods = str | Recipe | Sequence[str | Recipe]
Values = Mapping[str, object] | None


def masks(
    target: Target, method: str | Recipe, params: Values = None, scope: Scope | None = None
) -> Iterator[tuple[int, Array]]:
    """Each frame's own number and its mask at the working resolution, in flat memory."""
    case = _one_case(target, method, params, scope)
    moments = Stream(case.scoped).run(case.recipes)
    return ((case.scoped.number(moment.index), moment.results[0]) for moment in moments)


def objects(
    target: Target, method: str | Recipe, params: Values = None, scope: Scope | None = None
) -> list[Row]:
    """A row for each blob of each frame, in the source's coordinates."""
    case = _one_case(target, method, params, scope)
    return [row for rows in object_rows(case) for row in rows]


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
    return score_cases(_cases(targets, methods, params, scope, [masks] if masks else []), scheduler, progress)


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
    return sweep_cases(_cases(targets, methods, params, scope), vary, scheduler, progress)


def tune(
    targets: Target | Iterable[Target],
    methods: Methods = (),
    params: Values = None,
    scope: Scope | None = None,
    *,
    vary: Collection[str] = (),
    trials: int = TRIALS,
    seed: int = 0,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Tuning:
    """Search for the best F, and report it also on frames or clips that the search didn't see.

    It searches the parameters in `vary`, or else each of a method's numbers that `params` doesn't set.
    """
    cases = _cases(targets, methods, params, scope)
    names = [vary] if isinstance(vary, str) else vary
    return tune_cases(
        cases,
        vary=names,
        hold=list(params or ()),
        trials=trials,
        seed=seed,
        scheduler=scheduler,
        progress=progress,
    )


def _cases(
    targets: Target | Iterable[Target],
    methods: Methods,
    params: Values,
    scope: Scope | None,
    imported: Sequence[str | os.PathLike[str]] = (),
) -> list[Case]:
    cases = [case.with_scope(scope) if scope else case for case in find_cases(targets)]
    return choose_panes(cases, [methods] if isinstance(methods, str | Recipe) else methods, params, imported)


def _one_case(target: Target, method: str | Recipe, params: Values, scope: Scope | None) -> Case:
    cases = _cases(target, method, params, scope)
    if len(cases) > 1:
        raise InputError(f"{target} holds {len(cases)} clips: give one.")
    if len(cases[0].recipes) > 1:
        raise InputError(
            f"The experiment has several panes of {method}: give one pane's recipe as the method."
        )
    return cases[0]
