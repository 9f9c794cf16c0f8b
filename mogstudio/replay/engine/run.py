"""One model on its way through the clip, with the raw masks and checkpoints that it leaves."""

import logging
import math
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mogstudio.clips.scope import CleanStart, Polygon
from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress
from mogstudio.methods.filters import preprocessing
from mogstudio.methods.guard import PluginError, naming_the_update
from mogstudio.methods.method import Method
from mogstudio.methods.parameters import Params, Stage
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.cache import Shelf
from mogstudio.replay.engine.frames import Feed, FrameStore
from mogstudio.replay.engine.packed_labels import PackedLabels
from mogstudio.replay.engine.sample import Sample
from mogstudio.replay.sources import MaskSource
from mogstudio.replay.subset import clean_start, start_model
from mogstudio.replay.timing import Stopwatch
from mogstudio.replay.warm_up import is_warm

_log = logging.getLogger(__name__)

STEP_SECONDS = 0.02
_CHECKPOINTS = 8


class RunKey(NamedTuple):
    """Recipes with the same key give the same raw masks."""

    recipe: Recipe
    start: CleanStart | None
    ignore: tuple[Polygon, ...]

    @classmethod
    def of(cls, recipe: Recipe, clip: ScopedClip) -> "RunKey":
        ignore = clip.scope.ignore if recipe.method.heeds_ignored else ()
        return cls(recipe.through(Stage.MODEL), clip.scope.start_from, ignore)

    def learning(self) -> "RunKey":
        """Runs with the same learning key have the same state after each frame, and share checkpoints."""
        recipe = self.recipe
        # A subclass may learn from what its parent only labels with, so it has to declare these itself.
        names = vars(recipe.method).get("label_parameters", ())
        defaults = {name: recipe.parameters[name].default for name in names}
        return self._replace(recipe=replace(recipe, params=Params({**recipe.params, **defaults})))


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
        self.stopwatch = Stopwatch()
        self.position = 0
        """How many frames `model` has seen."""
        self.model: Method | None = None
        self.error: Exception | None = None
        self.failed_at = math.inf
        self.unreadable = False
        """Whether `error` came from the clip and not from the method, so that `retry` may clear it."""
        self.begun = False
        self.checkpoints = frames.cache.owner((RunKey.of(recipe, clip).learning(), sample))
        self._clip = clip
        self.frames = frames
        self._cache = frames.cache
        self._shape = sample.shape if sample else (clip.height, clip.width)
        self._open: tuple[int, PackedLabels] | None = None
        self._counters: dict[str, Array] = {}
        self._fails_at = 0
        """A frame at which a step failed midway. Steps end before it, so that the masks up to it are kept."""
        self._checkpoint_every = math.ceil(frames.block_count / _CHECKPOINTS)

    @property
    def warm(self) -> bool:
        return is_warm(self.recipe)

    def serves(self, source: MaskSource) -> bool:
        return isinstance(source, Recipe) and source.through(Stage.MODEL) == self.recipe

    def raw(self, index: int) -> Array | None:
        """The raw mask at this frame, if it is at hand."""
        masks, offset = self._masks_with(index)
        return masks.image(offset) if masks else None

    def has(self, index: int) -> bool:
        return self._masks_with(index)[0] is not None

    def counters_at(self, index: int) -> dict[str, int]:
        """The model's counters after a frame whose mask has been made."""
        return {label: counts[index] for label, counts in self._counters.items() if counts[index] is not None}

    def resume_point(self, index: int) -> int:
        """The first frame that must be run to reach this one."""
        length = self.frames.block_length
        saved = (block * length for block in self._cache.blocks(Shelf.CHECKPOINTS, self.checkpoints))
        return max((start for start in (self.position, *saved) if start <= index), default=0)

    def seconds_to(self, index: int) -> float:
        """The model's expected time to reach this frame. 0 while its pace is unknown."""
        return (index + 1 - self.resume_point(index)) * (self.pace or 0)

    def advance(self, index: int, *, stop_there: bool = False, paused: bool = False) -> None:
        """Take one short step toward this frame. A failure is kept in `error`, for the pane to show.

        `paused` says that the playhead rests on the frame, so that a checkpoint there will be of use.
        """
        self.begun = True
        if self.model is None or not 0 <= index - self.position < self.frames.block_length:
            start = self.resume_point(index)
        else:
            start = self.position
        try:
            frames = self._read(start)
        except Exception as error:
            self.fail(error, start, unreadable=True)
            return
        try:
            self._go_to(start)
            if self.position == start:  # else the checkpoint was evicted just now
                self._step(frames, index, stop_there, paused)
        except Exception as error:
            update = error.update if isinstance(error, PluginError) and error.named else None
            if update and update.frame > self.position and update.frame != self._fails_at:
                self._fails_at = update.frame
            else:
                self.fail(error, self.position)
            self.park()

    def model_before(self, index: int, progress: Progress) -> Method:
        """Bring the model to just before this frame, and keep no masks. A failure on the way is raised."""
        if index == 0:
            self._go_to(0)
        while self.model is None or self.position != index:
            progress(self.position, index)
            if self.error and self.failed_at < index:
                raise self.error
            self.advance(index - 1, stop_there=True)
            self._cache.forget(self)
        return self.model

    def fail(self, error: Exception, index: int, unreadable: bool = False) -> None:
        _log.info("%s stopped at frame index %d", self.recipe.name, index, exc_info=error)
        self.error, self.failed_at, self.unreadable = error, index, unreadable

    def retry(self) -> None:
        """Go on, if a read that failed now succeeds. `error` stays for a thread that saw the failure."""
        if self.unreadable:
            try:
                self._read(int(self.failed_at))
            except Exception as error:
                self.error = error
            else:
                self.failed_at, self.unreadable = math.inf, False

    def park(self) -> None:
        """Give up the model, and keep the masks."""
        self.model, self.position, self._open = None, 0, None

    def sampled_model(self, sample: Sample) -> Method:
        clip = self._clip
        ignored = (
            None
            if clip.ignored is None
            else sample.take(clip.ignored[None, ..., None].repeat(3, 3).view(np.uint8))[0, ..., 0] > 0
        )
        return start_model(
            self.recipe, sample.shape, clean_start(clip, self.recipe.params, sample.take), ignored
        )

    def _read(self, start: int) -> Array:
        self._clip.starting_background()
        return self.frames.following(self.feed, start)

    def _go_to(self, start: int) -> None:
        if self.model is not None and start == self.position:
            return
        self.park()
        if saved := self._cache.get(Shelf.CHECKPOINTS, self.checkpoints, start // self.frames.block_length):
            params = self.recipe.params
            self.model = saved.copy() if saved.params == params else saved.relabelled(params)
            self.position = start
        elif self.feed.sample:
            self.model = self.sampled_model(self.feed.sample)
        else:
            self.model = self.recipe.start(*self._shape, self._clip.starting_background(), self._clip.ignored)

    def _step(self, frames: Array, index: int, stop_there: bool, paused: bool) -> None:
        model, length = self.model, self.frames.block_length
        assert model is not None
        frames = frames[: max(1, int(STEP_SECONDS / self.pace)) if self.pace else 1]
        if stop_there or paused:
            frames = frames[: index + 1 - self.position]
        if self.position < self._fails_at:
            frames = frames[: self._fails_at - self.position]
        block, offset = divmod(self.position, length)
        if offset == 0:
            self._begin_block(block, model)
            if self._wants_checkpoint(block, model, index // length - block, stop_there, paused):
                self._cache.put(Shelf.CHECKPOINTS, self.checkpoints, block, model.copy())
        with (
            self.stopwatch.lap(len(frames)),
            nullcontext() if self.feed.sample else naming_the_update(self._clip),
        ):
            masks, counters = _apply(model, frames)
        # The first frame may include compiling.
        if self.position > 0:
            self.pace = self.stopwatch.seconds
        for label, counts in counters.items():
            if label not in self._counters:
                self._counters = self._counters | {label: np.full(len(self._clip), None)}
            self._counters[label][self.position : self.position + len(frames)] = counts
        assert self._open is not None
        self._open[1].append(masks)
        self.position += len(frames)

    def _begin_block(self, block: int, model: Method) -> None:
        masks = PackedLabels(len(self.frames.span(block)), *self._shape, binary=not model.marks_shadows)
        self._open = block, masks
        kept = self._cache.get(Shelf.MASKS, self, block)
        if kept is None or kept.filled < len(self.frames.span(block)):
            self._cache.put(Shelf.MASKS, self, block, masks)

    def _wants_checkpoint(
        self, block: int, model: Method, to_go: int, stop_there: bool, paused: bool
    ) -> bool:
        """`to_go` counts the blocks to the shown one. A pane that shows the model may step back there."""
        if not (block and model.checkpoints) or self.feed.sample:
            return False
        if self._cache.has(Shelf.CHECKPOINTS, self.checkpoints, block):
            return False
        if model.nbytes > self._cache.capacity * Shelf.CHECKPOINTS.value / 2:
            return False
        regular = block % self._checkpoint_every == 0
        if stop_there:
            return regular or to_go < 2
        # A quick run that keeps all its masks has no use for copies, unless other runs can start from them.
        useful = bool(model.label_parameters) or not (model.pixelwise and self.frames.fits)
        return useful and (regular or (paused and to_go == 0))

    def _masks_with(self, index: int) -> tuple[PackedLabels | None, int]:
        block, offset = divmod(index, self.frames.block_length)
        masks = self._cache.get(Shelf.MASKS, self, block)
        # The open block is held here too, so that even the smallest budget lets the run deliver.
        if (masks is None or offset >= masks.filled) and (held := self._open) and held[0] == block:
            masks = held[1]
        return (masks if masks and offset < masks.filled else None), offset


def _apply(model: Method, frames: Array) -> tuple[Array, dict[str, list[int | None]]]:
    """The raw masks, and the model's counters after each frame."""
    recent = model.recent_counters()
    if type(model).counters is Method.counters or (recent and recent.keys() == model.counters().keys()):
        masks = model.apply_many(frames)
        return masks, {label: counts.tolist() for label, counts in (model.recent_counters() or {}).items()}
    masks, rows = np.empty(frames.shape[:3], np.uint8), []
    for offset in range(len(frames)):
        masks[offset] = model.apply_many(frames[offset : offset + 1])[0]
        rows.append(dict(model.counters()))
    labels = dict.fromkeys(label for row in rows for label in row)
    return masks, {label: [row.get(label) for row in rows] for label in labels}
