"""The pass over the whole clip that finishes and measures every mask of one pane."""

import logging
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from mogstudio.clips.clip import UNKNOWN
from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.threads import for_each
from mogstudio.replay.engine.cache import Shelf
from mogstudio.replay.engine.frames import Feed, FrameStore
from mogstudio.replay.engine.packed_labels import PackedLabels
from mogstudio.replay.engine.run import Run
from mogstudio.replay.sources import MaskSource
from mogstudio.replay.timing import Stopwatch

FrameMeasure = Callable[[Array, Array, Array | None, Array | None], Sequence[float]]
"""A row of figures from a frame, its mask, the mask before and the truth."""

NOT_YET = -1

_log = logging.getLogger(__name__)


class TruthStore:
    """A clip's truth, packed by block. A frame with none that counts is all UNKNOWN."""

    def __init__(self, clip: ScopedClip, frames: FrameStore) -> None:
        self.clip = clip
        self.scored = frozenset(clip.truth_indices)
        self._frames = frames

    def block(self, block: int) -> list[Array | None]:
        span = self._frames.span(block)
        if self.scored.isdisjoint(span):
            return [None] * len(span)
        packed = self._packed(block)
        return [packed.image(offset) if index in self.scored else None for offset, index in enumerate(span)]

    def at(self, index: int) -> Array:
        block, offset = divmod(index, self._frames.block_length)
        return self._packed(block).image(offset)

    def _packed(self, block: int) -> PackedLabels:
        span, cache = self._frames.span(block), self._frames.cache
        packed = cache.get(Shelf.MASKS, self, block)
        if packed is None:
            labels = np.full((len(span), self.clip.height, self.clip.width), UNKNOWN, np.uint8)
            for offset, index in enumerate(span):
                if index in self.scored and (truth := self.clip.truth(index)) is not None:
                    labels[offset] = truth
            packed = PackedLabels(*labels.shape, binary=False)
            packed.append(labels)
            cache.put(Shelf.MASKS, self, block, packed)
        return packed

    def history(self, x: int, y: int) -> Array:
        """One pixel's true label in each frame: NOT_YET where there is none, or it hasn't been read."""
        return _history(self._frames, self, x, y)


class ScorePass:
    """The dispatcher's thread steps it; any thread may read `rows` and `history`."""

    def __init__(
        self,
        source: MaskSource,
        run: Run | None,
        truth: TruthStore,
        frames: FrameStore,
        measure: FrameMeasure,
    ) -> None:
        self.source = source
        self.run = run
        self.truth = truth
        self.done = 0
        self.error: Exception | None = None
        self.unreadable = False
        """Whether `error` came from a file, so that `retry` may get further."""
        self.finishing = Stopwatch()
        self._frames = frames
        self._measure = measure
        self._rows = np.empty((0, 0))
        self._previous: Array | None = None
        self._imported: Callable[[int], Array | None] | None = None

    @property
    def rows(self) -> Array:
        """What `FrameMeasure` gave for each frame so far. A frame that has no mask has a row of NaN."""
        done = self.done
        return self._rows[:done]

    @property
    def complete(self) -> bool:
        return self.done == len(self.truth.clip)

    @property
    def pending(self) -> bool:
        return not self.complete and self.error is None

    @property
    def at_hand(self) -> bool:
        """Whether the next block can be scored without decoding, and without running the model."""
        last = self._frames.span(self.done // self._frames.block_length)[-1]
        return self._frames.at_hand(Feed(), last, last) and (self.run is None or self.run.has(last))

    def history(self, x: int, y: int) -> Array:
        """One pixel's final label in each frame, or NOT_YET."""
        return _history(self._frames, self, x, y)

    def masks(self) -> Iterator[Array | None] | None:
        """Every frame's final mask, or None unless all are held. Imported masks may lack some frames."""
        frames = self._frames
        blocks = [frames.cache.get(Shelf.MASKS, self, block) for block in range(frames.block_count)]
        if not (self.complete and all(blocks)):
            return None
        places = (divmod(index, frames.block_length) for index in range(self.done))
        lacking = np.isnan(self.rows[:, -1]).tolist()
        return (
            None if gap else blocks[block].image(offset)
            for gap, (block, offset) in zip(lacking, places, strict=True)
        )

    def retry(self) -> None:
        if self.unreadable:
            self.error, self.unreadable = None, False

    def imported(self, index: int) -> Array | None:
        """The mask that another program made for this frame."""
        assert not isinstance(self.source, Recipe)
        self._imported = self._imported or self.source.open(self.truth.clip)
        return self._imported(index)

    def step(self, overtaken: Callable[[], bool]) -> None:
        """Work on the next block. Once `overtaken`, it is dropped, to leave the cores to newer work."""
        block = self.done // self._frames.block_length
        last = self._frames.span(block)[-1]
        if self.run and self.run.failed_at <= last:
            self.error, self.unreadable = self.run.error, self.run.unreadable
        elif self.run and not self.run.has(last):
            self.run.advance(last)
        else:
            try:
                self._measure_block(block, overtaken)
            except Exception as error:
                _log.info("%s can't be scored", self.source.name, exc_info=True)
                self.error, self.unreadable = error, isinstance(error, InputError)

    def _measure_block(self, block: int, overtaken: Callable[[], bool]) -> None:
        span, clip = self._frames.span(block), self.truth.clip
        raws = [self.run.raw(index) if self.run else self.imported(index) for index in span]
        if self.run and any(raw is None for raw in raws):
            return  # evicted just now; the next step runs the block again
        truths = self.truth.block(block)
        masks = np.zeros((len(span), clip.height, clip.width), np.uint8)
        rows: dict[int, Sequence[float]] = {}

        def finish(offset: int) -> None:
            mask = raws[offset]
            if mask is None or overtaken():
                return
            if self.run and isinstance(self.source, Recipe):
                seen = self._frames.frame(span[offset], self.run.feed.pre)
                with self.finishing.lap():
                    mask = self.source.finish(seen, mask, clip.ignored)
            masks[offset] = mask

        def measure(offset: int) -> None:
            if not overtaken():
                before = masks[offset - 1] if offset else self._previous
                frame = self._frames.frame(span[offset])
                rows[span[offset]] = self._measure(frame, masks[offset], before, truths[offset])

        offsets = [offset for offset, raw in enumerate(raws) if raw is not None]
        if offsets:
            # Frames that have been evicted are decoded as one block, and not one by one for each stage.
            self._frames.following(self.run.feed if self.run else Feed(), span[offsets[0]])
        for_each(finish, offsets)
        for_each(measure, offsets)
        if overtaken():
            return
        packed = PackedLabels(*masks.shape)
        packed.append(masks)
        self._frames.cache.put(Shelf.MASKS, self, block, packed)
        for index, row in rows.items():
            if not self._rows.size:
                self._rows = np.full((len(clip), len(row)), np.nan)
            self._rows[index] = row
        self._previous = masks[-1].copy()
        self.done = span.stop


def _history(frames: FrameStore, owner: object, x: int, y: int) -> Array:
    labels = np.full(len(frames.clip), NOT_YET, np.int16)
    for block in frames.cache.blocks(Shelf.MASKS, owner):
        if packed := frames.cache.get(Shelf.MASKS, owner, block):
            span = frames.span(block)
            labels[span.start : span.stop] = packed.history(x, y)
    return labels
