"""One pass over a clip for many mask sources, in flat memory, sharing the stages that they have in common."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from threading import Lock
from time import perf_counter
from typing import Any, TypeVar

import numpy as np

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress, no_progress
from mogstudio.methods.filters import Preprocessor, postprocess, preprocessing
from mogstudio.methods.parameters import Stage
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.registry import is_built_in
from mogstudio.methods.threads import for_each, thread_count
from mogstudio.replay.sources import MaskSource

BLOCK_BYTES = 48 << 20
BLOCK_FRAMES = 64
MODEL_BYTES = 768 << 20
"""What the models of one pass may take together."""
MODELS_PER_PASS = 16
"""Small enough that an interrupted batch loses little."""
_LEAST_BYTES_PER_PIXEL = 128
"""Allows for models that grow, or that don't tell their size."""

T = TypeVar("T")
_Results = dict[MaskSource, dict[int, Any]]
Digest = Callable[[Array, Any], Any]
"""Turns (mask, truth) into what the caller wants to keep of a mask. It is called from several threads."""


@dataclass(frozen=True, eq=False)
class Moment:
    """One wanted frame."""

    index: int
    frame: Array | None
    """None when no model needed it decoded."""
    truth: Array | None
    results: list[Any]
    """Each source's mask or its digest; None where imported masks lack this frame."""


@dataclass(frozen=True, eq=False)
class _Block:
    start: int
    frames: Array | None
    truths: dict[int, Array | None]
    """By the index of each wanted frame."""


class Stream:
    """Runs sources over a clip up to the last `wanted` frame (default: all). One thread may use it.

    Decoded blocks are kept for later runs while they fit in `keep_bytes`.
    """

    def __init__(
        self,
        scoped: ScopedClip,
        wanted: Sequence[int] | None = None,
        *,
        with_truth: bool = False,
        keep_bytes: int = 0,
    ) -> None:
        self.scoped = scoped
        self.ms_per_frame: dict[Recipe, float] = {}
        """Wall time of each recipe that has run, without decoding."""
        self._wanted = range(len(scoped)) if wanted is None else frozenset(wanted)
        self.length = len(scoped) if wanted is None else max(wanted, default=-1) + 1
        self._with_truth = with_truth
        pixels = scoped.height * scoped.width
        self._block_length = min(max(BLOCK_BYTES // (3 * pixels), 1), BLOCK_FRAMES)
        self._keep_until = keep_bytes // (4 * pixels) - self._block_length
        self._kept: dict[int, _Block] = {}

    def run(
        self,
        sources: Sequence[MaskSource],
        digest: Digest = lambda mask, truth: mask,
        progress: Progress = no_progress,
    ) -> Iterator[Moment]:
        """The wanted frames in order, from fresh models."""
        progress(0, self.length)
        models = _Models(sources, self.scoped, partial(progress, 0, self.length))
        files = {each: each.open(self.scoped) for each in sources if not isinstance(each, Recipe)}
        for block in self._blocks(decode=bool(models.runs)):
            results = models.advance(block, digest, partial(progress, block.start, self.length))
            columns = [results[source] for source in sources]
            for index, truth in block.truths.items():
                for source, mask_at in files.items():
                    if (mask := mask_at(index)) is not None:
                        results[source][index] = digest(mask, truth)
                frame = None if block.frames is None else block.frames[index - block.start]
                yield Moment(index, frame, truth, [column.get(index) for column in columns])
            progress(min(block.start + self._block_length, self.length), self.length)
        for run in models.runs:
            for recipe, seconds in run.finish_seconds.items():
                per_frame = run.model_seconds / max(self.length, 1) + seconds / max(len(self._wanted), 1)
                self.ms_per_frame[recipe] = 1000 * per_frame

    def _blocks(self, decode: bool) -> Iterator[_Block]:
        """Each block is decoded while the caller works on the one before."""
        with ThreadPoolExecutor(1, thread_name_prefix="decode") as decoder:
            ahead = None
            for start in range(0, self.length, self._block_length):
                current, ahead = ahead, decoder.submit(self._block, start, decode)
                if current:
                    yield current.result()
            if ahead:
                yield ahead.result()

    def _block(self, start: int, decode: bool) -> _Block:
        stop, block = min(start + self._block_length, self.length), self._kept.get(start)
        if block is None:
            wanted = [index for index in range(start, stop) if index in self._wanted]
            truths = {index: self.scoped.truth(index) if self._with_truth else None for index in wanted}
            block = _Block(start, None, truths)
        if decode and block.frames is None:
            block = replace(block, frames=self.scoped.read(start, stop))
        if start <= self._keep_until:
            self._kept[start] = replace(block, frames=None) if self.scoped.resident_bytes else block
        return block


def passes(sources: Sequence[MaskSource], scoped: ScopedClip, sharers: int = 1) -> list[list[MaskSource]]:
    """The sources in groups whose models fit in memory together, when `sharers` passes run at once."""
    groups: list[list[MaskSource]] = []
    room = 0.0
    for recipes in _by_model(sources):
        state = _bytes_per_pixel(recipes[0])
        need = max(state * scoped.height * scoped.width * sharers / MODEL_BYTES, 1 / MODELS_PER_PASS)
        if need > room:
            groups.append([])
            room = 1.0
        groups[-1] += recipes
        room -= need
    files = [source for source in dict.fromkeys(sources) if not isinstance(source, Recipe)]
    return [[*groups[0], *files], *groups[1:]] if groups else [[source] for source in files]


class _Models:
    """Every model of one pass."""

    def __init__(self, sources: Sequence[MaskSource], scoped: ScopedClip, report: Callable[[], None]) -> None:
        groups = _by_model(sources)
        background = scoped.starting_background(lambda done, total: report()) if groups else None
        self.runs = [_Run(recipes, scoped, background) for recipes in groups]
        alike = _grouped(self.runs, lambda run: preprocessing(run.recipe.params))
        self._feeds = [(Preprocessor(runs[0].recipe.params), runs) for runs in alike]

    def advance(self, block: _Block, digest: Digest, report: Callable[[], None]) -> _Results:
        results: _Results = defaultdict(dict)
        if block.frames is None:
            return results
        between_reports = 4 * thread_count()
        for preprocess, alike in self._feeds:
            started = perf_counter()
            seen = preprocess(block.frames)
            for run in alike:
                run.model_seconds += perf_counter() - started
            advance = partial(_Run.advance, block=block, seen=seen, digest=digest, out=results)
            # Methods take turns, so that their times compare. The settings of one method run side by side.
            for settings in _grouped(alike, lambda run: run.recipe.name):
                for first in range(0, len(settings), between_reports):
                    report()
                    for_each(advance, settings[first : first + between_reports])
        return results


class _Run:
    """One model, and the recipes that differ only after it."""

    def __init__(self, recipes: list[Recipe], scoped: ScopedClip, background: Array | None) -> None:
        self.recipe = recipes[0]
        self.model_seconds = 0.0
        self.finish_seconds = dict.fromkeys(recipes, 0.0)
        self._clock_lock = Lock()
        self._refined_alike = _grouped(recipes, lambda recipe: recipe.through(Stage.REFINE))
        self._ignored = scoped.ignored
        _rehearse(self.recipe.name)
        self._model = self.recipe.start(scoped.height, scoped.width, background)

    def advance(self, block: _Block, seen: Array, digest: Digest, out: _Results) -> None:
        started = perf_counter()
        raw = self._model.apply_many(seen)
        self.model_seconds += perf_counter() - started
        for alike in self._refined_alike:
            for_each(
                partial(self._finish, alike, block, seen, raw, digest, [out[recipe] for recipe in alike]),
                list(block.truths),
            )

    def _finish(
        self,
        alike: list[Recipe],
        block: _Block,
        seen: Array,
        raw: Array,
        digest: Digest,
        outputs: list[dict[int, Any]],
        index: int,
    ) -> None:
        """`Recipe.finish`, with the refining done once for recipes that differ only in their filters."""
        started = perf_counter()
        refined = alike[0].refine(seen[index - block.start], raw[index - block.start], self._ignored)
        refining = perf_counter() - started
        for recipe, output in zip(alike, outputs, strict=True):
            started = perf_counter()
            mask = postprocess(refined, recipe.params, self._ignored)
            spent = refining + perf_counter() - started
            with self._clock_lock:
                self.finish_seconds[recipe] += spent
            output[index] = digest(mask, block.truths[index])


def _bytes_per_pixel(recipe: Recipe) -> float:
    """Only our own methods are known to work at any size."""
    measured = recipe.start(64, 64).nbytes / 64**2 if is_built_in(recipe.name) else 0
    return max(measured, _LEAST_BYTES_PER_PIXEL)


@cache
def _rehearse(method: str) -> None:
    """Load a method's kernels off the clock. It takes a ghost, an object and room to shake to reach all."""
    if is_built_in(method):
        recipe = Recipe.of(method)
        frames = np.zeros((10, 96, 96, 3), np.uint8)
        frames[0, 56:72, 56:72] = frames[-1, 8:24, 8:24] = np.arange(128, 256, 8)[:, None]
        recipe.finish(frames[-1], recipe.start(96, 96).apply_many(frames)[-1])


def _by_model(sources: Sequence[MaskSource]) -> list[list[Recipe]]:
    recipes = [source for source in dict.fromkeys(sources) if isinstance(source, Recipe)]
    return _grouped(recipes, lambda recipe: recipe.through(Stage.MODEL))


def _grouped(items: Sequence[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())
