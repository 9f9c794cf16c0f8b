"""Compiles a method's kernels, or loads them from disk, before they are needed."""

import logging
from dataclasses import replace
from time import perf_counter
from weakref import WeakSet

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.method import Method
from mogstudio.methods.parameters import Params
from mogstudio.methods.recipe import Recipe

_log = logging.getLogger(__name__)
_warm: WeakSet[type[Method]] = WeakSet()


def is_warm(recipe: Recipe) -> bool:
    """A method that can't be tried on small frames has nothing to wait for."""
    method = recipe.method
    return method in _warm or not method.any_size


def warm_up(recipe: Recipe) -> None:
    """Run the method on a few small frames, once in each process."""
    if is_warm(recipe):
        return
    started, frames = perf_counter(), trial_frames()
    defaults = Params({name: each.default for name, each in recipe.parameters.items()})
    try:
        # The defaults reach the steps that this recipe switches off.
        for each in dict.fromkeys([replace(recipe, params=defaults), recipe]):
            each.finish(frames[-1], each.start(*frames.shape[1:3]).apply_many(frames)[-1])
    except Exception:
        _log.info("%s failed on trial frames; its real run will say why", recipe.name, exc_info=True)
    _warm.add(recipe.method)
    _log.debug("%s was ready in %.2f s", recipe.name, perf_counter() - started)


def trial_frames() -> Array:
    """It takes a textured scene, a ghost, an object and a jump of the camera to reach every kernel."""
    world = np.random.default_rng(0).integers(40, 216, (48, 54), np.uint8).repeat(2, 0).repeat(2, 1)
    lefts = [0] * 8 + [12] * 2
    frames = np.array([world[:, left : left + 96, None].repeat(3, 2) for left in lefts])
    frames[0, 56:72, 56:72] = frames[-1, 8:24, 8:24] = 255, 0, 0
    return frames
