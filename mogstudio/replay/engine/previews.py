"""Previews: a model run on a sample of the pixels and of the past frames, shown until the exact run arrives.

Their cost doesn't grow with the clip. The first is made at once, and finer ones follow while the frame stays.

## Previews

A first preview runs the method on a grid of at most about 12,500 pixels, through 200 frames: the last 110,
and 90 spread over the clip before them. So it costs the same at any clip length. A slow method gets fewer
pixels or frames. The labels are enlarged so that their outlines follow the edges in the frame. While the
handle rests, finer grids with more frames follow, if each costs under a fifth of the time that the exact
masks still need. A small zoomed region gets every pixel.

A first preview agrees with the exact mask at an F-measure of about 0.8 on street scenes, and 0.4 on water
(`python -m benchmarks previews`).

A preview is less accurate at a very low learning rate, where the model remembers more frames than the preview
sees. It also shows little of the effect of a small spatial smoothing, which works between the grid's pixels.
The first previews of a rule leave out its `after_pixels`, which would remove whole objects from so few
pixels.
"""

import logging
import math
from collections.abc import Sequence
from dataclasses import replace
from threading import Lock
from time import perf_counter
from typing import NamedTuple
from weakref import proxy

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.filters import Preprocessor
from mogstudio.methods.method import Method
from mogstudio.methods.parameters import Params
from mogstudio.methods.readings import Map
from mogstudio.methods.rule import Rule, pixels_of
from mogstudio.methods.threads import for_each, thread_count
from mogstudio.replay.engine.frames import UNPROCESSED, Feed, FrameStore
from mogstudio.replay.engine.requests import Request, read_view
from mogstudio.replay.engine.run import STEP_SECONDS, Run
from mogstudio.replay.engine.sample import Sample
from mogstudio.replay.memory import Reservation, allowance
from mogstudio.replay.subset import exact_on_subsets

_log = logging.getLogger(__name__)

_FIRST_SECONDS = 0.022
"""For the first previews of all panes together, which leaves time to paint 25 of them a second."""
_SLOWEST_LONE_SECONDS = 0.15
"""A first preview may take this long if no other pane has to wait for it."""
_RECENT_SHARE = 0.55
"""Of a preview's frames, these lead up to the shown one. The rest are spread over the clip before them."""
_WORTH_SHARPENING = 0.2
"""A finer preview may cost this share of the time that the exact run still needs."""
_LONGEST_SKIP = 32
_CHUNK_BYTES = 3 << 20
_KEPT_BYTES = 64 << 20


class Level(NamedTuple):
    """How much a preview looks at."""

    sample: Sample
    frames: int


class Preview:
    """One thread at a time advances it. Any may read `raw` and `views`."""

    def __init__(self, run: Run, request: Request, level: Level, owner: "Previews") -> None:
        self.level = level
        self.index = request.index
        self.raw: Array | None = None
        """At full size, once done. It stays None if the method fails, which the exact run will report."""
        self.views: dict[str, Array | Map] = {}
        self.done = False
        self._run = run
        self._owner: Previews = proxy(owner)
        self._view_names = {
            pane.model_view for pane in request.panes if pane.model_view and run.serves(pane.source)
        }
        self._left: Sequence[int] | None = None
        self._model: Method | None = None
        self._memory = Reservation()
        pre = run.feed.pre
        self._spatial = Params({**pre, "blur": pre["blur"] / level.sample.rows.step, "temporal": 1})
        self._temporal = Preprocessor(Params({**UNPROCESSED, "temporal": pre["temporal"]}))

    @property
    def seconds_left(self) -> float:
        frames = min(self.level.frames, self.index + 1) if self._left is None else len(self._left)
        return frames * self._owner.pace(self._run, self.level.sample)

    def can_go_on_to(self, index: int) -> bool:
        return self.done and self._model is not None and 0 < index - self.index <= _LONGEST_SKIP

    def go_on_to(self, index: int) -> None:
        self._left, self.index, self.done = range(self.index + 1, index + 1), index, False

    def advance(self, whole: bool = False) -> None:
        """Take one short step, or do the `whole` of the work."""
        try:
            self._step(whole)
        except Exception:
            _log.debug("No preview of %s", self._run.recipe.name, exc_info=True)
            self.raw, self._model, self.done = None, None, True

    def _step(self, whole: bool) -> None:
        run, owner, sample = self._run, self._owner, self.level.sample
        if self._left is None:
            self._left = owner.history(self.index, self.level)
            self._model = run.sampled_model(sample)
            self._memory.resize(self._model.nbytes)
        assert self._model is not None
        count = len(self._left)
        if not whole:
            # A power of two, so that the runs ask for the same chunks of frames.
            fitting = min(STEP_SECONDS / owner.pace(run, sample), _CHUNK_BYTES / (3 * sample.size))
            count = 2 ** int(math.log2(max(fitting, 1)))
        now, self._left = self._left[:count], self._left[count:]
        frames = self._temporal(owner.pixels(sample, now, self._spatial))
        started = perf_counter()
        raw = self._model.apply_many(frames)[-1]
        owner.note_pace(run, sample, (perf_counter() - started) / len(now))
        if not self._left:
            if isinstance(self._model, Rule) and self._model.has_own("after_pixels") and sample.rows.step > 2:
                # On so sparse a grid, a median or an opening would remove whole objects.
                raw = pixels_of(self._model).labels.reshape(sample.shape)
            self.views = {name: self._spread(read_view(self._model, name)) for name in self._view_names}
            self.raw, self.done = sample.upsample(raw, owner.frame(self.index)), True
            if sample.size > owner.coarse.size:
                self._model = None
                self._memory.resize(0)

    def _spread(self, view: Array | Map) -> Array | Map:
        sample, shape = self.level.sample, self._owner.shape
        if isinstance(view, Map):
            return replace(view, values=sample.spread(view.values, *shape))
        return sample.spread(view, *shape)


class Ladder:
    """One run's previews of one frame, from coarse to fine. Only the dispatcher's thread calls `climb`."""

    def __init__(self, request: Request, first: Preview | None, finer: list[Preview]) -> None:
        self.request = request
        self.first = self.best = first
        self.finer = finer

    def climb(self) -> bool:
        """Work on the next preview. True if it is ready to show."""
        preview = self.finer[0]
        preview.advance()
        if preview.done:
            del self.finer[0]
            if preview.raw is not None:
                self.best = preview
        return self.best is preview


class Previews:
    """The presenter's thread calls `ladders`."""

    def __init__(self, frames: FrameStore) -> None:
        self.shape = frames.clip.height, frames.clip.width
        self.coarse, self.frame = frames.coarse, frames.frame
        self._frames = frames
        self._seconds = _FIRST_SECONDS
        self._ladders: dict[Run, Ladder] = {}
        self._paces: dict[tuple[type[Method], tuple[int, int]], float] = {}
        self._pixels: dict[tuple[Sample, tuple[int, ...]], Array] = {}
        self._filtered: tuple[object, Array] | None = None
        self._gathering = Lock()
        self._histories: dict[tuple[int, Level], list[int]] = {}
        self._pixels_index, self._pixels_memory = -1, Reservation()

    def ladders(self, request: Request, runs: list[Run]) -> dict[Run, Ladder]:
        """Make the first preview of each run for which that is quick, and plan the finer ones."""
        runs = [run for run in runs if run.pace and _has_previews(run.recipe.method)]
        seconds = self._seconds / math.ceil(max(len(runs), 1) / thread_count())
        most = _SLOWEST_LONE_SECONDS if len(runs) == 1 and not request.playing else _FIRST_SECONDS
        self._ladders = {run: self._ladder(run, request, seconds, most) for run in runs}
        if request.index != self._pixels_index:
            self._pixels, self._histories, self._pixels_index = {}, {}, request.index
            self._pixels_memory.resize(0)
        waiting = [each.first for each in self._ladders.values() if each.first and not each.first.done]
        waiting.sort(key=lambda preview: -preview.seconds_left)
        started = perf_counter()
        for_each(lambda preview: preview.advance(whole=True), waiting)
        if waiting and not request.playing:
            # Painting and other programs slow previews down, so the plan follows what they really take.
            factor = 0.85 if perf_counter() - started > _FIRST_SECONDS else 1.05
            self._seconds = min(max(self._seconds * factor, _FIRST_SECONDS / 3), _FIRST_SECONDS)
        return self._ladders

    def pace(self, run: Run, sample: Sample) -> float:
        """Seconds a frame. Until that is measured, the run's own pace in proportion to the pixels."""
        assert run.pace
        guess = run.pace * min(2 * sample.size / math.prod(self.shape), 1)
        return self._paces.get((run.recipe.method, sample.shape), guess)

    def note_pace(self, run: Run, sample: Sample, seconds: float) -> None:
        """The least is kept, so that one slow moment doesn't coarsen every later preview."""
        key = run.recipe.method, sample.shape
        self._paces[key] = max(min(seconds, self._paces.get(key, math.inf)), 1e-9)

    def history(self, index: int, level: Level) -> list[int]:
        """The frames to learn from. Older ones are left out if they would have to be decoded."""
        key, recent, length = (index, level), _recent(index, level), self._frames.block_length
        blocks = self._frames.renew(self._feed(level.sample), index // length)
        known = self._histories.get(key)
        if known and {each // length for each in known} <= set(blocks):
            return known
        held = (np.array(blocks, int)[:, None] * length + np.arange(length)).ravel()
        held = held[held < recent.start]
        places = np.linspace(0, len(held), min(level.frames - len(recent), len(held)), endpoint=False)
        history = [*held[places.astype(int)].tolist(), *recent]
        if len(history) == min(level.frames, index + 1):  # else more may be at hand next time
            self._histories[key] = history
        return history

    def pixels(self, sample: Sample, indices: Sequence[int], spatial: Params) -> Array:
        """These frames' samples, filtered. Panes ask for the same at once, so one works and the rest wait."""
        key = sample, tuple(indices), spatial
        with self._gathering:
            if self._filtered is None or self._filtered[0] != key:
                self._filtered = key, Preprocessor(spatial)(self._gathered(sample, indices))
            return self._filtered[1]

    def _gathered(self, sample: Sample, indices: Sequence[int]) -> Array:
        """Each move of a slider asks for the same samples, so they stay as long as the frame does."""
        key, kept = (sample, tuple(indices)), self._pixels
        if (pixels := kept.get(key)) is None:
            feed = self._feed(sample)
            pixels = self._frames.gather(feed, indices)
            if feed.sample != sample:
                pixels = Sample.every(2, *self.coarse.shape).take(pixels)
            size = self._pixels_memory.nbytes + pixels.nbytes
            if not kept or size <= min(_KEPT_BYTES, allowance()):
                kept[key] = pixels
                self._pixels_memory.resize(size)
        return pixels

    def _feed(self, sample: Sample) -> Feed:
        """The sparse sample is cut from the coarse one, which the cache keeps."""
        return Feed(sample=self.coarse if sample == _sparse(self.coarse) else sample)

    def _ladder(self, run: Run, request: Request, seconds: float, most: float) -> Ladder:
        index, before = request.index, self._ladders.get(run)
        if before and _looks_alike(before.request, request):
            if before.request.index == index and before.request.playing == request.playing:
                return before
            if request.playing and before.first and before.first.can_go_on_to(index):
                before.first.go_on_to(index)
                return Ladder(request, before.first, [])
        quick, finer = self._levels(run, request)
        options = [Preview(run, request, level, self) for level in quick if self._at_hand(index, level)]
        first = next((each for each in options if each.seconds_left <= seconds), None)
        if first is None and options and options[-1].seconds_left <= most:
            first = options[-1]
        if request.playing:
            return Ladder(request, first, [])
        if not (first and first.level == quick[0]):
            finer.insert(0, quick[0])
        affordable = _WORTH_SHARPENING * run.seconds_to(index)
        planned = (Preview(run, request, level, self) for level in finer)
        return Ladder(request, first, [each for each in planned if each.seconds_left <= affordable])

    def _levels(self, run: Run, request: Request) -> tuple[list[Level], list[Level]]:
        """The choices for a first preview, best first, and the finer previews in order."""
        coarse = self.coarse
        # A method that looks at regions loses small objects on a sparser grid, so it only gets fewer frames.
        fewer = _sparse(coarse) if exact_on_subsets(run.recipe.method) else coarse
        quick = [Level(coarse, each) for each in (200, 150, 110)]
        quick += [Level(fewer, each) for each in (200, 110, 70, 40)]
        if request.visible and exact_on_subsets(run.recipe.method):
            region = Sample(*request.visible)
            if 0 < region.size <= coarse.size and self._at_hand(request.index, Level(region, 200)):
                return [Level(region, 200), *quick], [Level(region, 10_000)]
        stride = coarse.rows.step
        strides = sorted({max(stride // 2, 1), max(stride // 4, 1)}, reverse=True)
        samples = [Sample.every(each, *self.shape) for each in strides]
        return quick, list(map(Level, samples, (400, 800)))

    def _at_hand(self, index: int, level: Level) -> bool:
        return self._frames.at_hand(self._feed(level.sample), _recent(index, level).start, index)


def _has_previews(method: type[Method]) -> bool:
    return exact_on_subsets(method) or method.any_size


def _recent(index: int, level: Level) -> range:
    return range(max(index + 1 - int(level.frames * _RECENT_SHARE), 0), index + 1)


def _sparse(coarse: Sample) -> Sample:
    return Sample(coarse.rows[::2], coarse.columns[::2])


def _looks_alike(one: Request, other: Request) -> bool:
    views = [[pane.model_view for pane in each.panes] for each in (one, other)]
    return one.visible == other.visible and views[0] == views[1]
