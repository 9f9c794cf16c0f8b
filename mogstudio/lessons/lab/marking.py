"""Marking the lab. Each gap is checked against the student's own model, so one mistake hides no other."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.methods.code import Code
from mogstudio.methods.plugins import methods_of
from mogstudio.methods.readings import Mixture, Trace, merits
from mogstudio.methods.recipe import Recipe

GAPS = 6
ELSEWHERE = GAPS + 1
_DECISIONS = ("foreground", "born", "in_background")
_ALPHA, _V0, _D = 0.2, 7.0, 3.0
_SETTING = {"K": 3, "alpha": _ALPHA, "T": 0.6, "V0": _V0, "D": _D, "sigma_min": 0.5}
"""Not the defaults, so that an answer with a default's number in it doesn't pass."""


def find_mistakes(recipe: Recipe) -> dict[int, str]:
    """A sentence for each wrong gap, in order, with numbers to check by hand and no formula."""
    values = _values()
    theirs, ours = (
        each.method.trace_pixel(values, each.params)
        for each in (Recipe.of(recipe.method, _SETTING), Recipe.of("stauffer-grimson", _SETTING))
    )
    found: dict[int, str] = {}
    for row in range(len(values)):
        for gap, words in _mistakes_at(theirs, row):
            found.setdefault(gap, f"GAP {gap}: {words}")
    agree = all(np.array_equal(getattr(theirs, part), getattr(ours, part)) for part in _DECISIONS)
    if not (found or agree):
        found[ELSEWHERE] = "The gaps are right, but another line differs from a new copy of the lab."
    return dict(sorted(found.items()))


def mistakes_in(path: Path) -> dict[int, str]:
    """Run a student's file. Files may share their method's name, since none is registered."""
    try:
        method, *_ = methods_of(Code.read(path)).values()
        return find_mistakes(Recipe.of(method))
    except InputError as error:
        return {1: str(error)}  # so that no gap counts as right


def _values() -> Array:
    """Four colours of different spreads and shares, so that every line of the rule has an effect."""
    chance = np.random.RandomState(0)  # its numbers are the same in every version of NumPy
    kinds = chance.choice(4, 300, p=(0.4, 0.3, 0.2, 0.1))
    means, sigmas = np.array((100, 40, 160, 220)), np.array((6, 1.5, 3, 4))
    return chance.normal(means[kinds, None], sigmas[kinds, None], (len(kinds), 3)).round().astype(np.uint8)


def _mistakes_at(trace: Trace, row: int) -> Iterator[tuple[int, str]]:
    after = trace.mixture(row)
    if not len(after):
        return
    sigmas, total = after.sigmas[:, 0], after.weights.sum()
    if after.born[-1] == row and _differ(sigmas[-1], _V0):
        yield 1, f"with V0 = {_V0:g}, a new component has σ = {sigmas[-1]:.4g}. It should be {_V0:g}."
    if _differ(total, 1):
        yield 2, f"your weights add up to {total:.4g}. They should add up to 1."
    for sigma, gate in zip(sigmas, after.gates[:, 0], strict=True):
        if _differ(gate, right := math.sqrt(3) * _D * sigma):
            yield (
                3,
                f"with D = {_D:g} and σ = {sigma:.4g}, your gate is {gate:.4g}. It should be {right:.4g}.",
            )
    if row and np.array_equal(after.born, (before := trace.mixture(row - 1)).born):
        yield from _learning_mistakes(before, after, trace.values[row])
    order = trace.order(row)
    ranks = merits(after)[order]
    for place in np.flatnonzero(ranks[1:] > 1.001 * ranks[:-1]) + 1:
        listed = ", then ".join(
            f"w = {after.weights[slot]:.4g} with σ = {sigmas[slot]:.4g}" for slot in order
        )
        yield 6, f"your order is {listed}. Number {place + 1} should come before number {place}."


def _learning_mistakes(before: Mixture, after: Mixture, x: Array) -> Iterator[tuple[int, str]]:
    slot = (after.weights / np.maximum(before.weights, 1e-30)).argmax()
    old, new = before.means[slot], after.means[slot]
    if _differ(new, right := (1 - _ALPHA) * old + _ALPHA * x):
        red = f"μ = {old[0]:.5g} and x = {x[0]}, your new μ is {new[0]:.5g}"
        yield 4, f"with α = {_ALPHA:g}, {red}. It should be {right[0]:.5g}."
    spread, was, now = np.mean((x - new) ** 2), before.sigmas[slot, 0] ** 2, after.sigmas[slot, 0] ** 2
    if _differ(now, variance := max((1 - _ALPHA) * was + _ALPHA * spread, _SETTING["sigma_min"] ** 2)):
        given = f"with α = {_ALPHA:g}, σ² = {was:.4g} and spread = {spread:.4g}"
        yield 5, f"{given}, your new σ² is {now:.4g}. It should be {variance:.4g}."


def _differ(own: Array | float, right: Array | float) -> bool:
    return not np.allclose(own, right, rtol=1e-3, atol=1e-4)
