"""One pass over a clip for many mask sources, in flat memory, sharing the stages that they have in common."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress, no_progress
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.budget import model_bytes
from mogstudio.replay.engine.requests import PaneRequest, PaneResult
from mogstudio.replay.memory import Reservation, allowance, turn
from mogstudio.replay.sources import MaskSource
from mogstudio.replay.stream_models import Block, Keep, StreamModels, by_model

BLOCK_BYTES = 48 << 20
BLOCK_FRAMES = 64
_LEAST_BLOCK_BYTES = 2 << 20
MODEL_BYTES = 768 << 20
"""What the models of one pass may take together."""
MODELS_PER_PASS = 16
"""Small enough that an interrupted batch loses little."""
_LEAST_BYTES_PER_PIXEL = 128
"""Allows for models that grow, or that don't tell their size."""

Digest = Callable[[Any, Any], Any]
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


class Stream:
    """Runs sources over a clip up to the last `wanted` frame (default: all). One thread may use it.

    Decoded blocks are kept for later runs while they fit in `keep_bytes`, and in half of `allowance`.
    With `keep_shadows`, the masks hold SHADOW where their source marks it.
    """

    def __init__(
        self,
        scoped: ScopedClip,
        wanted: Sequence[int] | None = None,
        *,
        with_truth: bool = False,
        keep_bytes: int = 0,
        keep_shadows: bool = False,
    ) -> None:
        self.scoped = scoped
        self.ms_per_frame: dict[Recipe, float] = {}
        """Of each recipe that has run: see `timing`."""
        self._wanted = range(len(scoped)) if wanted is None else frozenset(wanted)
        self.length = len(scoped) if wanted is None else max(wanted, default=-1) + 1
        self._with_truth = with_truth
        self._keep_shadows = keep_shadows
        pixels = scoped.height * scoped.width
        block_bytes = min(BLOCK_BYTES, max(allowance() // 24, _LEAST_BLOCK_BYTES))
        self._block_length = min(max(block_bytes // (3 * pixels), 1), BLOCK_FRAMES)
        self._keep_until = min(keep_bytes, allowance() // 2) // (4 * pixels) - self._block_length
        self._kept: dict[int, Block] = {}
        self._kept_memory = Reservation()

    def run(
        self,
        sources: Sequence[MaskSource],
        digest: Digest = lambda mask, truth: mask,
        progress: Progress = no_progress,
    ) -> Iterator[Moment]:
        """The wanted frames in order, from fresh models."""
        panes = [PaneRequest(source) for source in sources]
        return self._moments(panes, lambda result, truth: digest(result.mask, truth), progress)

    def results(self, panes: Sequence[PaneRequest], progress: Progress = no_progress) -> Iterator[Moment]:
        """The same, with the final `PaneResult` that the window gets for each pane."""
        for moment in self._moments(panes, lambda result, truth: result, progress):
            yield replace(moment, results=[result or PaneResult(final=True) for result in moment.results])

    def _moments(self, panes: Sequence[PaneRequest], keep: Keep, progress: Progress) -> Iterator[Moment]:
        progress(0, self.length)
        pixels, sources = self.scoped.height * self.scoped.width, [pane.source for pane in panes]
        # Three blocks of frames are in flight, and each model's raw and final masks.
        sizes = [_least_bytes(recipes[0], self.scoped) for recipes in by_model(sources)]
        buffers = self._block_length * pixels * (9 + 2 * len(sizes))
        waiting = partial(progress, 0, self.length)
        with turn(buffers + sum(sizes), waiting) as memory:
            models = StreamModels(panes, self.scoped, waiting, self._keep_shadows)
            files = {
                pane: pane.source.open(self.scoped, self._keep_shadows)
                for pane in panes
                if not isinstance(pane.source, Recipe)
            }
            for block in self.blocks(decode=bool(models.runs)):
                results = models.advance(block, keep, partial(progress, block.start, self.length))
                memory.resize(max(memory.nbytes, buffers + sum(run.model.nbytes for run in models.runs)))
                columns = [results[pane] for pane in panes]
                for index, truth in block.truths.items():
                    for pane, mask_at in files.items():
                        if (mask := mask_at(index)) is not None:
                            results[pane][index] = keep(PaneResult(mask, final=True), truth)
                    frame = None if block.frames is None else block.frames[index - block.start]
                    yield Moment(index, frame, truth, [column.get(index) for column in columns])
                progress(min(block.start + self._block_length, self.length), self.length)
        self.ms_per_frame |= models.times()

    def blocks(self, decode: bool = True) -> Iterator[Block]:
        """Each block is decoded while the caller works on the one before."""
        with ThreadPoolExecutor(1, thread_name_prefix="decode") as decoder:
            ahead = None
            for start in range(0, self.length, self._block_length):
                current, ahead = ahead, decoder.submit(self._block, start, decode)
                if current:
                    yield current.result()
            if ahead:
                yield ahead.result()

    def _block(self, start: int, decode: bool) -> Block:
        stop, block = min(start + self._block_length, self.length), self._kept.get(start)
        if block is None:
            wanted = [index for index in range(start, stop) if index in self._wanted]
            truths = {index: self.scoped.truth(index) if self._with_truth else None for index in wanted}
            block = Block(start, None, truths)
        if decode and block.frames is None:
            block = replace(block, frames=self.scoped.read(start, stop))
        if start <= self._keep_until:
            self._kept[start] = replace(block, frames=None) if self.scoped.resident_bytes else block
            channels = (1 if self._with_truth else 0) + (0 if self.scoped.resident_bytes else 3)
            frames = len(self._kept) * self._block_length
            self._kept_memory.resize(frames * channels * self.scoped.height * self.scoped.width)
        return block


def passes(sources: Sequence[MaskSource], scoped: ScopedClip, sharers: int = 1) -> list[list[MaskSource]]:
    """The sources in groups whose models fit in memory together, when `sharers` passes run at once."""
    groups: list[list[MaskSource]] = []
    room, limit = 0.0, max(min(MODEL_BYTES, allowance() * 2 // 3), 1)
    for recipes in by_model(sources):
        need = max(_expected_bytes(recipes[0], scoped) * sharers / limit, 1 / MODELS_PER_PASS)
        if need > room:
            groups.append([])
            room = 1.0
        groups[-1] += recipes
        room -= need
    files = [source for source in dict.fromkeys(sources) if not isinstance(source, Recipe)]
    return [[*groups[0], *files], *groups[1:]] if groups else [[source] for source in files]


def _least_bytes(recipe: Recipe, scoped: ScopedClip) -> int:
    return max(model_bytes(scoped, recipe), scoped.height * scoped.width * _LEAST_BYTES_PER_PIXEL)


def _expected_bytes(recipe: Recipe, scoped: ScopedClip) -> float:
    measured = recipe.start(64, 64).nbytes / 64**2 if recipe.method.any_size else 0
    return max(measured * scoped.height * scoped.width, _least_bytes(recipe, scoped))
