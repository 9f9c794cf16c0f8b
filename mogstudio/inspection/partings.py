"""Where two models of the same pixels part, and whether rounding can explain it.

Two programs for one rule round differently, so now and then one takes a close decision the other way, and
that pixel's models differ from then on. Such a parting is undone when a parameter changes by a hair,
or comes from a tie in the order of the components.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mogstudio.common import GREY, Array
from mogstudio.methods.method import Method
from mogstudio.methods.parameters import Params, Stage
from mogstudio.methods.readings import Mixture
from mogstudio.methods.recipe import Recipe

HAIRS = (1e-6, -1e-6, 3e-5, -3e-5)
"""The shares of a parameter's value by which it is changed."""
TOLERANCES = {"weights": (2e-3, 1e-4), "means": (0, 0.05), "sigmas": (5e-3, 0.01), "in_background": (0, 0)}
"""How far two models may differ: a share of the value, plus an amount."""

Mixtures = tuple[Array, Mixture]


def differences(first: Mixtures, second: Mixtures) -> dict[str, Array]:
    """For each part of a mixture, which pixels differ in it."""
    alike = first[0] == second[0]
    owners = np.repeat(np.flatnonzero(alike), first[0][alike])
    rows = [np.repeat(alike, counts) for counts, _ in (first, second)]
    found = {"components": ~alike}
    for part, (share, amount) in TOLERANCES.items():
        a, b = (
            getattr(each[1], part)[kept].astype(np.float32)
            for each, kept in zip((first, second), rows, strict=True)
        )
        found[part] = np.zeros(len(alike), bool)
        found[part][owners[np.nonzero(np.abs(a - b) > amount + share * np.abs(a))[0]]] = True
    return found


def states_differ(first: Method, second: Method) -> Array | bool:
    """For each pixel. False if either model can't be read whole."""
    a, b = first.mixtures(), second.mixtures()
    return np.any(list(differences(a, b).values()), axis=0) if a and b else False


def _tied(model: Method) -> Array | bool:
    """The pixels in which some components, but not all, have the same w/σ to within rounding."""
    if not (state := model.mixtures()):
        return False
    counts, mixture = state
    owners = np.repeat(np.arange(len(counts)), counts)
    merits = mixture.weights / np.maximum(mixture.sigmas @ GREY, 1e-6)
    merits = merits[np.lexsort((merits, owners))]
    close = (owners[1:] == owners[:-1]) & (np.diff(merits) <= max(HAIRS) * merits[1:])
    ties = np.bincount(owners[1:][close], minlength=len(counts))
    return (ties > 0) & (ties < counts - 1)


@dataclass(frozen=True, eq=False)
class Strip:
    """Some pixels as a pixelwise method sees them, side by side in one row."""

    recipe: Recipe
    values: Array
    """(frames, 1, pixels, 3)."""
    start: Array | None

    def nudged(self) -> Iterator["Strip"]:
        params = self.recipe.params
        for hair in HAIRS:
            for each in self.recipe.method.parameters:
                if isinstance(each.default, float) and each.stage is Stage.MODEL:
                    values = Params({**params, each.name: params[each.name] * (1 + hair)})
                    yield replace(self, recipe=replace(self.recipe, params=values))


class _Replay:
    def __init__(self, strip: Strip) -> None:
        self._values, self._seen = strip.values, 0
        self.model = strip.recipe.method(strip.recipe.params, *strip.values.shape[1:3])
        if strip.start is not None:
            self.model.start_from(strip.start)

    def labels(self, index: int) -> Array:
        """Go on to this frame, and say which pixels are foreground in it."""
        for first in range(self._seen, index + 1, 64):
            self._last = self.model.apply_many(self._values[first : min(first + 64, index + 1)])[-1, 0] == 255
        self._seen = index + 1
        return self._last


def _apart(first: _Replay, second: _Replay, index: int) -> Array:
    return (first.labels(index) != second.labels(index)) | states_differ(first.model, second.model)


def partings(first: Strip, second: Strip, frames: list[int]) -> Iterator[tuple[int, int, bool]]:
    """In order: the frame at which a pixel first parts, its place in the strip, and whether by rounding."""
    a, b = _Replay(first), _Replay(second)
    trials = [(_Replay(each), b) for each in first.nudged()] + [
        (a, _Replay(each)) for each in second.nudged()
    ]
    parted = np.zeros(first.values.shape[2], bool)
    for index in frames:
        if index:
            a.labels(index - 1)
        before = a.model.copy() if first.recipe.method.checkpoints and index else a.model
        new = _apart(a, b, index) & ~parted
        parted |= new
        real = new & ~np.logical_or(_tied(before), _tied(a.model)) if new.any() else new
        for trial in trials:
            if real.any():
                real &= _apart(*trial, index)
        yield from ((index, int(place), not real[place]) for place in np.flatnonzero(new))


def label_partings(strip: Strip, frames: Array) -> Iterator[tuple[int, int, bool]]:
    """The same with only one pixelwise method, from the frame at which each pixel's labels first differ."""
    own, trials = _Replay(strip), list(map(_Replay, strip.nudged()))
    for index in np.unique(frames).tolist():
        close = np.zeros(len(frames), bool)
        for trial in trials:
            close |= trial.labels(index) != own.labels(index)
        yield from ((index, int(place), bool(close[place])) for place in np.flatnonzero(frames == index))
