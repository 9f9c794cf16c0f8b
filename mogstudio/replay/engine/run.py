"""One model on its way through the clip, with the raw masks and checkpoints that it leaves."""

import math
import time
from typing import NamedTuple

from mogstudio.clips.scope import CleanStart
from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array
from mogstudio.methods.method import Method
from mogstudio.methods.parameters import Stage
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.cache import Shelf
from mogstudio.replay.engine.frames import Feed, FrameStore, Sample, preprocessing
from mogstudio.replay.engine.packed_labels import PackedLabels

_STEP_SECONDS = 0.03
_CHECKPOINTS = 8


class RunKey(NamedTuple):
    """Recipes with the same key give the same raw masks."""

    recipe: Recipe
    start: CleanStart | None

    @classmethod
    def of(cls, recipe: Recipe, clip: ScopedClip) -> "RunKey":
        return cls(recipe.through(Stage.MODEL), clip.scope.start_from)


class Run:
    """One thread advances a run; any may read its masks and figures.

    `pace` is the expected seconds a frame. Without one, the first step is a single frame.
    """

    def __init__(
        self,
        recipe: Recipe,
        clip: ScopedClip,
        frames: FrameStore,
        pace: float | None = None,
        sample: Sample | None = None,
    ) -> None:
        self.recipe = recipe
        self.feed = Feed(preprocessing(recipe.params), sample)
        self.pace = pace
        self.position = 0
        """How many frames `model` has seen."""
        self.model: Method | None = None
        self.error: Exception | None = None
        self.failed_at = math.inf
        self.counters: dict[str, int] = {}
        self._clip = clip
        self._frames = frames
        self._cache = frames.cache
        self._shape = sample.shape if sample else (clip.height, clip.width)
        self._open: tuple[int, PackedLabels] | None = None
        self._seconds, self._timed_frames = 0.0, 0
        self._checkpoint_every = math.ceil(frames.block_count / _CHECKPOINTS)

    def raw(self, index: int) -> Array | None:
        """The raw mask at this frame, if it is at hand."""
        masks, offset = self._masks_with(index)
        return masks.image(offset) if masks else None

    def has(self, index: int) -> bool:
        return self._masks_with(index)[0] is not None

    def resume_point(self, index: int) -> int:
        """The first frame that must be run to reach this one."""
        length = self._frames.block_length
        saved = (block * length for block in self._cache.blocks(Shelf.CHECKPOINTS, self))
        return max((start for start in (self.position, *saved) if start <= index), default=0)

    def advance(self, index: int, *, stop_there: bool = False) -> None:
        """Take one short step toward this frame. A failure is kept in `error`, for the pane to show."""
        try:
            self._step(index, stop_there)
        except Exception as error:
            self.error, self.failed_at = error, self.position
            self.park()

    def park(self) -> None:
        """Give up the model, and keep the masks."""
        self.model, self.position, self._open = None, 0, None

    def _step(self, index: int, stop_there: bool) -> None:
        length = self._frames.block_length
        if self.model is None or not 0 <= index - self.position < length:
            self._go_to(self.resume_point(index))
        assert self.model is not None
        block, offset = divmod(self.position, length)
        frames = self._frames.following(self.feed, self.position)
        frames = frames[: max(1, int(_STEP_SECONDS / self.pace)) if self.pace else 1]
        if stop_there:
            frames = frames[: index + 1 - self.position]
        if offset == 0:
            self._begin_block(block, self.model)
            if self._wants_checkpoint(block, self.model, index // length if stop_there else None):
                self._cache.put(Shelf.CHECKPOINTS, self, block, self.model.copy())

        started = time.perf_counter()
        masks = self.model.apply_many(frames)
        self._time(time.perf_counter() - started, len(frames))
        assert self._open is not None
        self._open[1].append(masks)
        self.position += len(frames)
        if not self.feed.sample:
            self.counters = self.model.counters()

    def _go_to(self, start: int) -> None:
        if self.model is not None and start == self.position:
            return
        self.park()
        if saved := self._cache.get(Shelf.CHECKPOINTS, self, start // self._frames.block_length):
            self.model, self.position = saved.copy(), start
        elif self.feed.sample:
            self.model = self._sampled_model(self.feed.sample)
        else:
            self.model = self.recipe.start(*self._shape, self._clip.starting_background())

    def _sampled_model(self, sample: Sample) -> Method:
        model = self.recipe.start(*self._shape)
        if (background := self._clip.starting_background()) is not None:
            model.start_from(sample.take(self.recipe.seen_alone(background)[None])[0])
        return model

    def _begin_block(self, block: int, model: Method) -> None:
        masks = PackedLabels(len(self._frames.span(block)), *self._shape, binary=not model.marks_shadows)
        self._open = block, masks
        kept = self._cache.get(Shelf.MASKS, self, block)
        if kept is None or kept.filled < len(self._frames.span(block)):
            self._cache.put(Shelf.MASKS, self, block, masks)

    def _wants_checkpoint(self, block: int, model: Method, shown_block: int | None) -> bool:
        """`shown_block` is where a pane shows the model itself, and may step back through it."""
        if (
            not (block and model.checkpoints)
            or self.feed.sample
            or self._cache.has(Shelf.CHECKPOINTS, self, block)
        ):
            return False
        if model.nbytes > self._cache.capacity * Shelf.CHECKPOINTS.value / 2:
            return False
        if shown_block is not None:
            return shown_block - block < 2 or block % self._checkpoint_every == 0
        # A quick run that keeps all its masks would spend more on copies than they could save.
        return block % self._checkpoint_every == 0 and not (model.pixelwise and self._frames.fits)

    def _masks_with(self, index: int) -> tuple[PackedLabels | None, int]:
        block, offset = divmod(index, self._frames.block_length)
        masks = self._cache.get(Shelf.MASKS, self, block)
        # The open block is held here too, so that even the smallest budget lets the run deliver.
        if (masks is None or offset >= masks.filled) and (held := self._open) and held[0] == block:
            masks = held[1]
        return (masks if masks and offset < masks.filled else None), offset

    def _time(self, seconds: float, frames: int) -> None:
        # A run's first step may include compiling.
        if self.position > 0:
            self._seconds += seconds
            self._timed_frames += frames
            self.pace = self._seconds / self._timed_frames
