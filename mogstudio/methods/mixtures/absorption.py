"""How long a method takes to accept a stopped object as background."""

import math

import numpy as np

from mogstudio.methods.readings import Trace
from mogstudio.methods.recipe import Recipe

_GROUND, _OBJECT = 64, 192
_SETTLING = 200
_HORIZONS = (128, 2048, 32768)


def frames_to_absorb(recipe: Recipe) -> int | None:
    """The frames for which a light object on a settled dark pixel is foreground, in a pixelwise method.

    None means never: the model has come back to a state that it was in, or the longest horizon has passed.
    """
    episode = recipe.params.get(recipe.method.episode_parameter, 1)
    settled = math.ceil(_SETTLING / episode) * episode
    for horizon in _HORIZONS:
        values = np.full((settled + horizon, 3), _OBJECT, np.uint8)
        values[:settled] = _GROUND
        trace = recipe.method.trace_pixel(values, recipe.params)
        foreground = trace.foreground[settled:]
        if not foreground.all():
            return int(foreground.argmin())
        if horizon > episode and _repeats(trace, settled):
            break
    return None


def _repeats(trace: Trace, first: int) -> bool:
    parts = (trace.weights, trace.means, trace.sigmas)
    states = np.hstack([part[first:].reshape(len(trace) - first, -1) for part in parts])
    return bool((states[:-1] == states[-1]).all(axis=1).any())
