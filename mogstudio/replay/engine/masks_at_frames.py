"""Exact masks of a few frames, taken from an engine where it has them and otherwise run from its frames."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress, share_of
from mogstudio.methods.parameters import Stage
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.threads import thread_count
from mogstudio.replay.engine.engine import Engine
from mogstudio.replay.engine.packed_labels import PackedLabels
from mogstudio.replay.engine.requests import PaneRequest
from mogstudio.replay.engine.run import Run
from mogstudio.replay.memory import Reservation
from mogstudio.replay.sources import MaskSource
from mogstudio.replay.stream import Stream, passes

FrameMask = tuple[MaskSource, int, Array | None]
"""A source, a frame's index, and its mask; None if imported masks lack it, or the run failed."""
_SHARE_OF_MEMORY = 4
"""These models run beside the engine's own, so they get one part in so many of a pass's allowance."""


def masks_at(
    engine: Engine,
    clip: ScopedClip,
    sources: Sequence[MaskSource],
    indices: Sequence[int],
    progress: Progress,
) -> Iterator[FrameMask]:
    """Each source's mask at each frame, as they become known. Not for the GUI thread."""
    lacking: dict[Recipe, list[int]] = defaultdict(list)
    for source in dict.fromkeys(sources):
        if not isinstance(source, Recipe):
            mask_at = source.open(clip)
            yield from ((source, index, mask_at(index)) for index in indices)
            continue
        for index in indices:
            progress(0, 0)
            run = engine.run_registry.run_of(source, clip)
            if run and (raw := run.raw(index)) is not None:
                seen = engine.frames.frame(index, run.feed.pre)
                yield source, index, source.finish(seen, raw, clip.ignored)
            elif run and run.failed_at <= index:
                yield source, index, None
            else:
                lacking[source].append(index)
    batches = _batches(list(lacking), clip, engine.fits)
    for place, batch in enumerate(batches):
        wanted = sorted({index for recipe in batch for index in lacking[recipe]})
        report = share_of(progress, place, len(batches))
        for moment in Stream(engine.cached(clip), wanted).run(batch, progress=report):
            for recipe, mask in zip(batch, moment.results, strict=True):
                if moment.index in lacking[recipe]:
                    yield recipe, moment.index, mask


class RawMasks:
    """A run's raw masks at some frames, safe from eviction. One pass makes again those that it has lost."""

    def __init__(self, clip: ScopedClip, run: Run, indices: Sequence[int], progress: Progress) -> None:
        self._packed: dict[int, PackedLabels] = {}
        self._memory = Reservation(len(indices) * clip.width * clip.height // 4)
        for index in indices:
            progress(0, 0)
            if (raw := run.raw(index)) is not None:
                self._keep(index, raw, run)
        if lost := [index for index in indices if index not in self._packed]:
            for moment in Stream(clip, lost).results([PaneRequest(run.recipe)], progress):
                self._keep(moment.index, moment.results[0].raw, run)

    def __getitem__(self, index: int) -> Array:
        return self._packed[index].image(0)

    def _keep(self, index: int, raw: Array, run: Run) -> None:
        height, width = raw.shape
        self._packed[index] = PackedLabels(1, height, width, binary=not run.recipe.method.marks_shadows)
        self._packed[index].append(raw[None])


def _batches(recipes: list[Recipe], clip: ScopedClip, in_memory: bool) -> list[list[Recipe]]:
    """Few models at a time, so that masks come steadily, unless each batch has to decode the clip anew."""
    batches = []
    for group in passes(recipes, clip, _SHARE_OF_MEMORY):
        model_of = {each: each.through(Stage.MODEL) for each in group if isinstance(each, Recipe)}
        models = list(dict.fromkeys(model_of.values()))
        size = thread_count() if in_memory else len(models)
        for first in range(0, len(models), size):
            batches.append([each for each in model_of if model_of[each] in models[first : first + size]])
    return batches
