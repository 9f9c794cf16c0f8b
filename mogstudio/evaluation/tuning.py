"""Searching for the values with the best F, on equal terms for every method."""

import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from mogstudio.common import Progress, no_progress
from mogstudio.errors import InputError, unknown_name
from mogstudio.evaluation.batch import Batch
from mogstudio.evaluation.progress import share_of
from mogstudio.evaluation.scores import Score, ScoredClip
from mogstudio.evaluation.splits import Part, f_measure, split
from mogstudio.methods.filters import FILTERS
from mogstudio.methods.parameters import Parameter, Value
from mogstudio.methods.recipe import Recipe

TRIALS = 60
_ROUND = 4
"""Trials that share one pass over the clips. Fixed, so that a seed means the same on every machine."""
_GUARDS = {"K_max"}
"""Limits on memory, which are no part of a method's accuracy."""


@dataclass(frozen=True)
class Outcome:
    recipe: Recipe
    tuning_f: float
    held_out_f: float | None


@dataclass(frozen=True)
class Tuned:
    """One method, before and after."""

    start: Outcome
    best: Outcome
    varied: tuple[str, ...]
    history: tuple[float, ...]
    """F on the tuning part for each trial. The first trial is the start."""
    split: str
    """What was held out, in a sentence."""


def tunable(recipe: Recipe, hold: Collection[str] = ()) -> list[str]:
    """The parameters that are searched unless others are named: the method's own numbers."""
    numbers = [each for each in recipe.method.parameters if each.numeric and each.default is not None]
    return [
        each.name for each in numbers if not {each.name, f"{recipe.name}.{each.name}"} & {*_GUARDS, *hold}
    ]


def tune_recipes(
    subjects: Sequence[ScoredClip],
    recipes: Sequence[Recipe],
    *,
    vary: Collection[str] = (),
    hold: Collection[str] = (),
    trials: int = TRIALS,
    seed: int = 0,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> list[Tuned]:
    """Every recipe gets the same number of trials, the same seed and split, and the first one's filters.

    `vary` names the parameters to search. Without it they are the `tunable` ones that aren't in `hold`,
    as "S" or as "proposed.S".
    """
    if trials < 1:
        raise InputError(f"Tuning needs at least one trial, not {trials}.")
    if not 0 <= seed < 2**32:
        raise InputError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {seed}.")
    known = {name: None for recipe in recipes for name in recipe.params}
    for name in vary:
        if name not in known:
            raise unknown_name("parameter", name, known)
    filters = {each.name: recipes[0].params[each.name] for each in FILTERS}
    searches = [
        _Search(recipe.with_values(filters), vary or tunable(recipe, hold), seed) for recipe in recipes
    ]
    rounds = [min(_ROUND, trials - done) for done in range(1, trials, _ROUND)]
    steps = len(rounds) + 2
    with Batch(subjects, scheduler, repeated=True) as batch:

        def evaluate(candidates: list[Recipe], part: Collection[int], step: int) -> list[dict[int, Score]]:
            plan = [candidates if position in part else [] for position in range(len(subjects))]
            scores = batch.score(plan, share_of(progress, step, steps))
            return [{position: scores[position][row] for position in part} for row in range(len(candidates))]

        def measure(part: Part, scores: dict[int, Score]) -> float:
            return f_measure(part, subjects, scores) or 0.0

        starts = evaluate([search.start for search in searches], range(len(subjects)), 0)
        parts = split(subjects, list(starts[0].values()), seed)
        for search, scores in zip(searches, starts, strict=True):
            search.begin(measure(parts.tuning, scores))
        for step, size in enumerate(rounds, 1):
            asked = [(search, *search.ask()) for search in searches for _ in range(size)]
            results = evaluate([recipe for _, _, recipe in asked], parts.tuning, step)
            for (search, trial, recipe), scores in zip(asked, results, strict=True):
                search.tell(trial, recipe, measure(parts.tuning, scores))
        finals = evaluate([search.best for search in searches], parts.held_out, steps - 1)
    return [
        Tuned(
            Outcome(search.start, search.history[0], f_measure(parts.held_out, subjects, start)),
            Outcome(search.best, max(search.history), f_measure(parts.held_out, subjects, final)),
            tuple(search.space),
            tuple(search.history),
            parts.description,
        )
        for search, start, final in zip(searches, starts, finals, strict=True)
    ]


class _Search:
    """Optuna's TPE over positions along the sliders, so that each parameter keeps its own scale."""

    def __init__(self, start: Recipe, vary: Collection[str], seed: int) -> None:
        import optuna

        self.start = self.best = start
        self.history: list[float] = []
        self.space = {name: start.parameters[name] for name in vary if name in start.params}
        if not self.space:
            raise InputError(f"{start.name} has none of the parameters to tune.")
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # some releases call these options experimental
            sampler = optuna.samplers.TPESampler(seed=seed, multivariate=True, constant_liar=True)
        self._study = optuna.create_study(direction="maximize", sampler=sampler)

    def begin(self, f: float) -> None:
        """Record the start as the first trial."""
        values = {name: self.start.params[name] for name in self.space}
        self._study.enqueue_trial({name: _encoded(self.space[name], each) for name, each in values.items()})
        self.tell(self.ask()[0], self.start, f)

    def ask(self) -> tuple[Any, Recipe]:
        trial = self._study.ask()
        return trial, self.start.with_values(
            {name: _suggest(trial, each) for name, each in self.space.items()}
        )

    def tell(self, trial: Any, recipe: Recipe, f: float) -> None:
        self._study.tell(trial, f)
        if f > max(self.history, default=-1):
            self.best = recipe
        self.history.append(f)


def _suggest(trial: Any, parameter: Parameter) -> Value:
    if parameter.numeric:
        return parameter.at(trial.suggest_float(parameter.name, 0, 1))
    return trial.suggest_categorical(parameter.name, parameter.choices or (False, True))


def _encoded(parameter: Parameter, value: Any) -> Value:
    if not parameter.numeric:
        return value
    return 1.0 if value is None else min(max(parameter.position(value), 0.0), 1.0)
