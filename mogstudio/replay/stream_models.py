"""The models of one pass, which share the stages that their recipes have in common."""

import copy
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array
from mogstudio.methods.filters import Preprocessor, postprocess, preprocessing
from mogstudio.methods.guard import naming_the_update
from mogstudio.methods.parameters import Stage
from mogstudio.methods.readings import Map
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.threads import for_each, thread_count
from mogstudio.replay.engine.requests import PaneRequest, PaneResult, read_view
from mogstudio.replay.sources import MaskSource
from mogstudio.replay.timing import Stopwatch, ms_per_frame
from mogstudio.replay.warm_up import warm_up

T = TypeVar("T")
_Results = dict[PaneRequest, dict[int, Any]]
_Views = dict[tuple[int, str | None], Array | Map]
"""By the frame's index and the view's name."""
Keep = Callable[[PaneResult, Array | None], Any]
"""Turns a result and its truth into what the caller wants to keep."""


@dataclass(frozen=True, eq=False)
class Block:
    start: int
    frames: Array | None
    truths: dict[int, Array | None]
    """By the index of each wanted frame."""


class StreamModels:
    """Every model of one pass."""

    def __init__(
        self, panes: Sequence[PaneRequest], scoped: ScopedClip, report: Callable[[], None], keep_shadows: bool
    ) -> None:
        groups = by_model([pane.source for pane in panes])
        background = scoped.starting_background(lambda done, total: report()) if groups else None
        self.runs = [_SharedModel(panes, recipes, scoped, background, keep_shadows) for recipes in groups]
        alike = _grouped(self.runs, lambda run: preprocessing(run.recipe.params))
        self._feeds = [(Preprocessor(runs[0].recipe.params), Stopwatch(), runs) for runs in alike]

    def advance(self, block: Block, keep: Keep, report: Callable[[], None]) -> _Results:
        results: _Results = defaultdict(dict)
        if block.frames is None:
            return results
        between_reports = 4 * thread_count()
        for preprocess, stopwatch, alike in self._feeds:
            with stopwatch.lap(len(block.frames)):
                seen = preprocess(block.frames)
            advance = partial(_SharedModel.advance, block=block, seen=seen, keep=keep, out=results)
            # Methods take turns, so that their times compare. The settings of one method run side by side.
            for settings in _grouped(alike, lambda run: run.recipe.method):
                for first in range(0, len(settings), between_reports):
                    report()
                    for_each(advance, settings[first : first + between_reports])
        return results

    def times(self) -> dict[Recipe, float]:
        return {
            recipe: ms_per_frame(stopwatch, run.learning, *finishing)
            for _, stopwatch, runs in self._feeds
            for run in runs
            for recipe, finishing in run.finishing.items()
        }


class _Output(NamedTuple):
    recipe: Recipe
    refining: Stopwatch
    filtering: Stopwatch
    columns: list[tuple[str | None, dict[int, Any]]]
    """For each pane of the recipe, its view of the model and where its results go."""


class _SharedModel:
    """One model, and the panes whose recipes differ only after it."""

    def __init__(
        self,
        panes: Sequence[PaneRequest],
        recipes: list[Recipe],
        scoped: ScopedClip,
        background: Array | None,
        keep_shadows: bool,
    ) -> None:
        self.recipe = recipes[0]
        self.learning = Stopwatch()
        self.finishing: dict[Recipe, tuple[Stopwatch, Stopwatch]] = {}
        """The times of refining, which recipes may share, and of the filters."""
        self._refined_alike = _grouped(recipes, lambda recipe: recipe.through(Stage.REFINE))
        for alike in self._refined_alike:
            refining = Stopwatch()
            self.finishing |= {recipe: (refining, Stopwatch()) for recipe in alike}
        panes = [pane for pane in dict.fromkeys(panes) if pane.source in recipes]
        self._panes = {recipe: [pane for pane in panes if pane.source == recipe] for recipe in recipes}
        self._views = {pane.model_view for pane in panes if pane.model_view}
        self._clip, self._ignored = scoped, scoped.ignored
        self._keep_shadows = keep_shadows and self.recipe.method.marks_shadows
        warm_up(self.recipe)
        self.model = self.recipe.start(scoped.height, scoped.width, background, scoped.ignored)

    def advance(self, block: Block, seen: Array, keep: Keep, out: _Results) -> None:
        raws, views = self._learn(block, seen)

        def finish(alike: list[_Output], index: int) -> None:
            """`Recipe.finish`, refining once for the recipes that differ only in their filters."""
            frame, raw, truth = seen[index - block.start], raws[index - block.start], block.truths[index]
            started = Stopwatch.start()
            refined = alike[0].recipe.refine(frame, raw, self._ignored)
            alike[0].refining.stop(started)
            for recipe, _, filtering, columns in alike:
                started = Stopwatch.start()
                mask = postprocess(refined, recipe.params, self._ignored)
                filtering.stop(started)
                if self._keep_shadows:
                    mask = recipe.with_shadows(mask, raw, self._ignored)
                for view, column in columns:
                    column[index] = keep(PaneResult(mask, raw, frame, views.get((index, view)), True), truth)

        for recipes in self._refined_alike:
            alike = []
            for recipe in recipes:
                columns = [(pane.model_view, out[pane]) for pane in self._panes[recipe]]
                alike.append(_Output(recipe, *self.finishing[recipe], columns))
            for_each(partial(finish, alike), list(block.truths))

    def _learn(self, block: Block, seen: Array) -> tuple[list[Array], _Views]:
        """Each frame's raw mask, and the views of the model at the wanted frames."""
        stops = {index + 1 - block.start for index in block.truths if self._views} | {len(seen)}
        if block.start == 0 and not self.recipe.method.any_size:
            stops |= set(range(1, len(seen)))  # it wasn't warmed up, and the median must leave compiling out
        raws: list[Array] = []
        views: _Views = {}
        for start, stop in pairwise([0, *sorted(stops)]):
            with self.learning.lap(stop - start), naming_the_update(self._clip):
                masks = self.model.apply_many(seen[start:stop])
            raws += list(masks)
            if (index := block.start + stop - 1) in block.truths:
                views |= {(index, name): copy.deepcopy(read_view(self.model, name)) for name in self._views}
        return raws, views


def by_model(sources: Sequence[MaskSource]) -> list[list[Recipe]]:
    recipes = [source for source in dict.fromkeys(sources) if isinstance(source, Recipe)]
    return _grouped(recipes, lambda recipe: recipe.through(Stage.MODEL))


def _grouped(items: Sequence[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())
