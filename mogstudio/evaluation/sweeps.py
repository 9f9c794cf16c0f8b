"""Every combination of some parameters' values.

## Sweeps

A sweep scores up to 10,000 combinations, and each row equals a score with those values. Settings that differ
only after the model, such as `th` or `median`, share one run of it.

Memory doesn't grow with the number of models or clips. Models run in passes of at most 16, and a clip is open
only while it is worked on. A batch holds up to 1.5 GiB, and in the window it stays inside the memory budget.
"""

import math
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

from mogstudio.errors import InputError
from mogstudio.methods.parameters import Parameter, Value
from mogstudio.methods.recipe import Recipe

MOST_SETTINGS = 10_000


def grid(recipe: Recipe, vary: Mapping[str, Iterable[object]]) -> list[Recipe]:
    """The recipe at each combination of values. The last parameter changes fastest."""
    axes = {name: list(values) for name, values in vary.items()}
    settings = math.prod(map(len, axes.values()))
    if not axes or not settings:
        raise InputError("A sweep needs a parameter and its values, such as S=5,10,15.")
    if settings > MOST_SETTINGS:
        raise InputError(f"This sweep has {settings:,} settings, and the limit is {MOST_SETTINGS:,}.")
    recipes = (recipe.with_values(dict(zip(axes, each, strict=True))) for each in product(*axes.values()))
    return list(dict.fromkeys(recipes))


def spread(
    parameter: Parameter, count: int, low: float | None = None, high: float | None = None
) -> list[Value]:
    """Up to `count` values, evenly along the parameter's own scale; for a switch or a choice, all."""
    if not parameter.numeric:
        return list(parameter.choices) or [False, True]
    if not 2 <= count <= MOST_SETTINGS:
        raise InputError(f"A range needs from 2 to {MOST_SETTINGS:,} values, not {count}.")
    low, high = parameter.low if low is None else low, parameter.high if high is None else high
    first, last = parameter.position(low), parameter.position(high)
    between = (parameter.at(first + (last - first) * step / (count - 1)) for step in range(1, count - 1))
    return list(dict.fromkeys(map(parameter.parse, (low, *between, high))))


def values_from_text(parameter: Parameter, text: str) -> list[Value]:
    """Read a list such as "5,10,15", or "0,1;0,2" with decimal commas, or LOW:HIGH:COUNT."""
    if ":" not in text:
        return [parameter.parse(each) for each in text.split(";" if ";" in text else ",") if each.strip()]
    *ends, count = text.split(":")
    bounds: list[Any] = [parameter.parse(end) for end in ends]
    if len(ends) != 2 or None in bounds or not (parameter.numeric and count.strip().isdecimal()):
        raise InputError(f"A range of {parameter.name} is written LOW:HIGH:COUNT with numbers, not {text!r}.")
    return spread(parameter, int(count), *bounds)
