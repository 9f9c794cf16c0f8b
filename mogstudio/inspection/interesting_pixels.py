"""Finds pixels that are worth a look: wrong ones, disputed ones and those with several backgrounds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mogstudio.clips.clip import BACKGROUND, FOREGROUND, SHADOW
from mogstudio.common import Array, Pixel, Progress, no_progress
from mogstudio.inspection.first_look import deepest_pixel
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.frames import FrameStore
from mogstudio.replay.engine.requests import FrameResult
from mogstudio.replay.engine.run import Run
from mogstudio.replay.subset import exact_on_subsets

_CANDIDATES = 1500
_APART = 0.04
"""Finds keep this share of the frame's longer side between them."""


@dataclass(frozen=True)
class Find:
    pixel: Pixel
    reason: str


def next_interesting(
    view: FrameResult,
    position: int,
    frames: FrameStore,
    visited: Sequence[Pixel],
    progress: Progress = no_progress,
) -> Find | None:
    """The three kinds take turns. `position` is the inspected pane. Pixels near `visited` are left out."""
    clip = view.request.clip
    allowed = np.ones((clip.height, clip.width), bool) if clip.ignored is None else ~clip.ignored
    reach = round(_APART * max(clip.width, clip.height))
    for x, y in visited:
        allowed[max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1] = False
    searches: list[Callable[[], Find | None]] = [
        lambda: _wrong(view, position, allowed),
        lambda: _disputed(view, allowed),
        lambda: _many_modes(view, position, frames, allowed, progress),
    ]
    turn = len(visited) % len(searches)
    return next(filter(None, (search() for search in searches[turn:] + searches[:turn])), None)


def _wrong(view: FrameResult, position: int, allowed: Array) -> Find | None:
    result = view.results[position]
    if view.truth is None or result.mask is None or not result.final:
        return None
    wrong = np.where(result.mask > 0, np.isin(view.truth, (BACKGROUND, SHADOW)), view.truth == FOREGROUND)
    return _deepest(wrong & allowed, "its label is wrong")


def _disputed(view: FrameResult, allowed: Array) -> Find | None:
    masks = [result.mask for result in view.results if result.final and result.mask is not None]
    if len(masks) < 2:
        return None
    return _deepest((np.min(masks, axis=0) != np.max(masks, axis=0)) & allowed, "the methods disagree")


def _deepest(region: Array, reason: str) -> Find | None:
    return Find(deepest_pixel(region), reason) if region.any() else None


def _many_modes(
    view: FrameResult, position: int, frames: FrameStore, allowed: Array, progress: Progress
) -> Find | None:
    """It replays a grid of pixels, with the pane's method or else with the first that allows that."""
    request = view.request
    sources = [wanted.source for wanted in (request.panes[position], *request.panes)]
    recipes = (each for each in sources if isinstance(each, Recipe) and exact_on_subsets(each.method))
    recipe = next((each for each in recipes if each.method.count_map), None)
    if recipe is None:
        return None
    grid = frames.coarse
    run = Run(recipe, request.clip, frames, sample=grid)
    while run.position <= request.index:
        progress(run.position, request.index + 1)
        run.advance(request.index, stop_there=True)
        if run.error:
            raise run.error
    frames.cache.forget(run)
    model = run.model
    assert model is not None
    several = model.maps()[recipe.method.count_map].values > 1
    places = np.argwhere(several & allowed[np.ix_(grid.rows, grid.columns)])
    places = places[:: len(places) // _CANDIDATES + 1]
    mixtures = [model.mixture(column, row) for row, column in places]
    modes = [each.weights[each.in_background] for each in mixtures]
    # The weight outside the heaviest mode is largest where several modes really share the pixel.
    shared = [weights.sum() - weights.max(initial=0) for weights in modes]
    if not any(shared):
        return None
    best = int(np.argmax(shared))
    row, column = places[best]
    reason = f"{recipe.method.title} gives it {len(modes[best])} background modes"
    return Find((grid.columns[column], grid.rows[row]), reason)
