"""Which parameters a search varies, between which bounds, and the sampler that proposes their values."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from mogstudio.errors import InputError, unknown_name
from mogstudio.methods.parameters import Parameter, Value
from mogstudio.methods.recipe import Recipe

Vary = Collection[str] | Mapping[str, Sequence[object] | None]
"""Parameters as "S" or "proposed.S", each perhaps with its (low, high)."""
Space = dict[str, Parameter]
"""The parameters to search, with `low` and `high` at the bounds."""


def tunable(recipe: Recipe, hold: Collection[str] = ()) -> list[str]:
    """The parameters that are searched unless others are named: the method's own numbers."""
    numbers = [each for each in recipe.method.parameters if each.numeric and each.default is not None]
    held = {name.removeprefix(f"{recipe.name}.") for name in hold}
    return [each.name for each in numbers if each.tunable and each.name not in held]


def spaces(recipes: Sequence[Recipe], vary: Vary, hold: Collection[str]) -> list[Space]:
    """What each recipe has of `vary`. Without that, its `tunable` parameters that aren't in `hold`."""
    bounds = vary if isinstance(vary, Mapping) else dict.fromkeys(vary)
    known = [name for recipe in recipes for name in recipe.params]
    qualified = [f"{recipe.name}.{name}" for recipe in recipes for name in recipe.params]
    for key in bounds:
        if key not in (*known, *qualified):
            raise unknown_name("parameter", key, qualified if "." in key else known)
    found = []
    for recipe in recipes:
        chosen = dict.fromkeys(() if bounds else tunable(recipe, hold))
        for key in sorted(bounds, key=lambda key: "." in key):
            if (name := key.removeprefix(f"{recipe.name}.")) in recipe.params:
                chosen[name] = bounds[key]
        if not chosen:
            raise InputError(
                f"{recipe.name} has none of the parameters to tune. Name one of its own too, or leave it out."
            )
        found.append({name: _bounded(recipe.parameters[name], ends) for name, ends in chosen.items()})
    return found


def _bounded(parameter: Parameter, ends: Any) -> Parameter:
    if ends is None:
        return parameter
    if not parameter.numeric:
        raise InputError(f"{parameter.name} isn't a number, so it takes no bounds.")
    values: list[Any] = list(map(parameter.parse, ends)) if isinstance(ends, tuple | list) else []
    if len(values) != 2 or None in values or values[0] >= values[1]:
        raise InputError(f"The bounds of {parameter.name} are two numbers, the lower first, not {ends!r}.")
    return replace(parameter, low=values[0], high=values[1])


class Search:
    """Optuna's TPE over positions along the sliders, so that each parameter keeps its own scale.

    The first trial is the start, moved inside the bounds.
    """

    def __init__(self, start: Recipe, space: Space, seed: int) -> None:
        self._space = space
        inside = {name: _inside(each, start.params[name]) for name, each in space.items()}
        self._first = start.with_values(inside)
        self.trials: list[tuple[Recipe, float]] = []
        self._asked: list[tuple[Any, Recipe]] = []
        with warnings.catch_warnings():
            # Its import warns in Jupyter, and some releases call these options experimental.
            warnings.simplefilter("ignore")
            import optuna

            optuna.logging.set_verbosity(optuna.logging.ERROR)
            sampler = optuna.samplers.TPESampler(seed=seed, multivariate=True, constant_liar=True)
        self._study = optuna.create_study(direction="maximize", sampler=sampler)
        first = {name: _encoded(each, self._first.params[name]) for name, each in space.items()}
        self._study.enqueue_trial(first)

    def ask(self, count: int) -> list[Recipe]:
        for _ in range(count):
            trial = self._study.ask()
            values = {name: _suggest(trial, each) for name, each in self._space.items()}
            self._asked.append((trial, self._first.with_values(values) if trial.number else self._first))
        return [recipe for _, recipe in self._asked]

    def tell(self, scores: Sequence[float]) -> None:
        """The F of each recipe that was last asked for."""
        for (trial, recipe), f in zip(self._asked, scores, strict=True):
            self._study.tell(trial, f)
            self.trials.append((recipe, f))
        self._asked = []


def _inside(parameter: Parameter, value: Any) -> Value:
    if not parameter.numeric or value is None:
        return value
    return min(max(value, parameter.low), parameter.high)


def _suggest(trial: Any, parameter: Parameter) -> Value:
    if parameter.numeric:
        return parameter.at(trial.suggest_float(parameter.name, 0, 1))
    return trial.suggest_categorical(parameter.name, parameter.choices or (False, True))


def _encoded(parameter: Parameter, value: Any) -> Value:
    if not parameter.numeric:
        return value
    return 1.0 if value is None else min(max(parameter.position(value), 0.0), 1.0)
