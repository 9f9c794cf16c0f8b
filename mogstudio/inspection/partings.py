"""Where two models of the same pixels part, and whether rounding can explain it.

Two programs for one rule round differently, so now and then one takes a close decision the other way, and
that pixel's models differ from then on. Such a parting is undone when a parameter changes by a hair,
or comes from a tie in the order of the components.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from mogstudio.common import GREY, Array
from mogstudio.inspection.what_if import with_value
from mogstudio.methods.method import Method
from mogstudio.methods.parameters import Stage
from mogstudio.methods.readings import Mixture
from mogstudio.replay.subset import SubsetRun

HAIRS = (1e-6, -1e-6, 3e-5, -3e-5)
"""The shares of a parameter's value by which it is changed."""
TOLERANCES = {"weights": (2e-3, 1e-4), "means": (0, 0.05), "sigmas": (5e-3, 0.01), "in_background": (0, 0)}
"""How far two models may differ: a share of the value, plus an amount."""

Mixtures = tuple[Array, Mixture]


def differences(first: Mixtures, second: Mixtures) -> dict[str, Array]:
    """For each part of a mixture, which pixels differ in it."""
    alike = first[0] == second[0]
    owners = np.repeat(np.flatnonzero(alike), first[0][alike])
    sides = [(mixture, np.repeat(alike, counts)) for counts, mixture in (first, second)]
    found = {"components": ~alike}
    for part, (share, amount) in TOLERANCES.items():
        a, b = (getattr(mixture, part)[kept].astype(np.float32) for mixture, kept in sides)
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


def _nudged(run: SubsetRun) -> Iterator[SubsetRun]:
    """New runs, each with one of the model's parameters changed by a hair."""
    recipe = run.recipe
    for hair, each in product(HAIRS, recipe.method.parameters):
        if isinstance(each.default, float) and each.stage is Stage.MODEL:
            yield SubsetRun(run.subset, with_value(recipe, each, recipe.params[each.name] * (1 + hair)))


def _apart(first: SubsetRun, second: SubsetRun, index: int) -> Array:
    return (first.foreground(index) != second.foreground(index)) | states_differ(first.model, second.model)


def partings(a: SubsetRun, b: SubsetRun, frames: list[int]) -> Iterator[tuple[int, int, bool]]:
    """In order: the frame at which a pixel first parts, its place in the subset, and whether by rounding."""
    trials = [(each, b) for each in _nudged(a)] + [(a, each) for each in _nudged(b)]
    parted = np.zeros(a.subset.places.size, bool)
    for index in frames:
        if index:
            a.foreground(index - 1)
        before = a.model.copy() if a.model.checkpoints and index else a.model
        new = _apart(a, b, index) & ~parted
        parted |= new
        real = new & ~np.logical_or(_tied(before), _tied(a.model)) if new.any() else new
        for trial in trials:
            if real.any():
                real &= _apart(*trial, index)
        yield from ((index, int(place), not real[place]) for place in np.flatnonzero(new))


def label_partings(run: SubsetRun, frames: Array) -> Iterator[tuple[int, int, bool]]:
    """The same for one run, from the frame at which each pixel's label first differs from the other's."""
    trials = list(_nudged(run))
    for index in np.unique(frames).tolist():
        close = np.zeros(len(frames), bool)
        for trial in trials:
            close |= trial.foreground(index) != run.foreground(index)
        yield from ((index, int(place), bool(close[place])) for place in np.flatnonzero(frames == index))
