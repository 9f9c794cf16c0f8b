"""A pixel fed with typed values, against which a hand calculation can be checked."""

import re

import numpy as np

from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.methods.readings import Trace
from mogstudio.methods.recipe import Recipe

_VALUE = re.compile(r"\([^()]*\)|[^\s,;]+")
_LEVEL = re.compile(r"[0-9]{1,3}")


def parse_values(text: str) -> Array:
    """(n, 3) values from grey levels and bracketed colours, as in "100, 104 (90, 120, 60)"."""
    values = []
    for item in _VALUE.findall(text):
        bracketed = item.startswith("(") and item.endswith(")")
        levels = _VALUE.findall(item[1:-1]) if bracketed else [item] * 3
        if len(levels) != 3 or not all(_LEVEL.fullmatch(each) and int(each) < 256 for each in levels):
            raise InputError(
                f"“{item}” is neither a whole number from 0 to 255 nor three of them in brackets."
            )
        values.append([int(each) for each in levels])
    if not values:
        raise InputError("Type grey levels, as in 100 104 98, or colours, as in (90, 120, 60).")
    return np.array(values, np.uint8)


def practise(recipe: Recipe, values: Array) -> Trace:
    """The values go straight to the model, with no filter before or after it."""
    method = recipe.method
    if not method.readable:
        raise InputError(f"The model of {method.title} can't be read, so it has no practice pixel.")
    if not method.pixelwise:
        raise InputError(f"{method.title} looks at a pixel's neighbours, so it has no practice pixel.")
    return method.trace_pixel(values, recipe.params)
