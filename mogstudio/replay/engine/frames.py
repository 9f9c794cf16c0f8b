"""Decoded frames in blocks, as models see them, whole or as a sample of their pixels."""

import math
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

import numpy as np

from mogstudio.clips.clip import Clip
from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress, no_progress
from mogstudio.errors import InputError
from mogstudio.methods.filters import FILTERS, Preprocessor, preprocessing
from mogstudio.methods.parameters import Params
from mogstudio.replay.engine.budget import frames_held
from mogstudio.replay.engine.cache import Cache, Shelf
from mogstudio.replay.engine.sample import Sample
from mogstudio.replay.engine.worker import Workers
from mogstudio.replay.timing import Stopwatch

UNPROCESSED = preprocessing(Params({each.name: each.default for each in FILTERS}))
_READ_AHEAD = 2
_NEAR_FRAMES = 128
"""On each side of the playhead. A first preview learns from no more of the latest frames."""


class Feed(NamedTuple):
    """What a model is fed: frames after this pre-processing, and all their pixels or a sample."""

    pre: Params = UNPROCESSED
    sample: Sample | None = None


class FrameStore:
    """Any thread but the GUI's may call. A thread of its own decodes ahead of the others."""

    def __init__(self, clip: Clip, cache: Cache, block_length: int, workers: Workers) -> None:
        self.clip = clip
        self.cache = cache
        self.block_length = block_length
        self.block_count = math.ceil(len(clip) / block_length)
        self.coarse = Sample.coarse(clip.height, clip.width)
        self.fits = len(clip) <= frames_held(clip, cache.capacity)
        """Whether all frames stay in memory. If not, the clip streams."""
        cache.streams = not self.fits
        self._before_playhead: Iterator[int] = iter(())
        self._decoder_lock = threading.Lock()
        self._ahead = iter(range(self.block_count if self.fits else 0))
        self._last_single: tuple[int, Array] | None = None
        self.decoding = Stopwatch()
        self.preprocessing: dict[Params, Stopwatch] = defaultdict(Stopwatch)
        self.workers = workers
        self.reader = workers.add("decode", self._read_ahead)

    def span(self, block: int) -> range:
        return range(block * self.block_length, min((block + 1) * self.block_length, len(self.clip)))

    def follow(self, index: int) -> None:
        """The playhead is at this frame now."""
        first, last = (index - _NEAR_FRAMES) // self.block_length, (index + _NEAR_FRAMES) // self.block_length
        self.cache.near = range(first, last + 1)
        self._before_playhead = iter(range(max(first, 0), index // self.block_length + 1))

    def prepare_previews(self) -> bool:
        """Decode one block that previews at the playhead would lack. False if there is none."""
        feed = Feed(sample=self.coarse)
        for block in self._before_playhead:
            if not self.cache.has(Shelf.SAMPLES, feed, block):
                self._block(feed, block)
                return True
        return False

    def at_hand(self, feed: Feed, first: int, last: int) -> bool:
        """Whether these frames can be had without decoding or pre-processing."""
        blocks = range(first // self.block_length, last // self.block_length + 1)
        kinds = [(self._shelf(each), each) for each in (Feed(feed.pre), feed)]
        return all(any(self.cache.has(shelf, each, block) for shelf, each in kinds) for block in blocks)

    def renew(self, feed: Feed, last: int) -> list[int]:
        """The blocks up to `last` that are at hand, ascending. They become the last to be evicted."""
        held = set()
        for kind in (Feed(feed.pre), feed):
            held.update(self.cache.renew(self._shelf(kind), kind, last))
        return sorted(held)

    def gather(self, feed: Feed, indices: Sequence[int]) -> Array:
        """The frames at these ascending indices."""
        parts = []
        for block, members in groupby(indices, lambda index: index // self.block_length):
            offsets = [index % self.block_length for index in members]
            if feed.sample in (None, self.coarse):
                parts.append(self._block(feed, block)[offsets])
            else:
                whole = self._block(Feed(feed.pre), block)
                parts += [self._cut(feed, whole[offset : offset + 1]) for offset in offsets]
        return np.concatenate(parts)

    def following(self, feed: Feed, index: int) -> Array:
        """The frames from `index` to the end of its block: at least one."""
        block, offset = divmod(index, self.block_length)
        frames = self._block(feed, block)[offset:]
        if not self.fits and feed.sample is None:
            self._ahead = iter(range(block + 1, min(block + 1 + _READ_AHEAD, self.block_count)))
            self.reader.wake()
        if len(frames):
            return frames
        # A block ends early at a frame that couldn't be read. That raises the reason, unless it has passed.
        frame = self.frame(index, feed.pre)
        for each in (feed, Feed(feed.pre), Feed(), Feed(sample=self.coarse)):
            self.cache.discard(self._shelf(each), each, block)
        return self._cut(feed, frame[None])

    def between(self, feed: Feed, start: int, stop: int) -> Iterator[Array]:
        """The frames from `start` to the one before `stop`, block by block."""
        while start < stop:
            frames = self.following(feed, start)[: stop - start]
            start += len(frames)
            yield frames

    def frame(self, index: int, pre: Params = UNPROCESSED) -> Array:
        """One frame, without decoding its whole block."""
        block, offset = divmod(index, self.block_length)
        frames = self.cache.get(self._shelf(Feed(pre)), Feed(pre), block)
        if frames is not None and offset < len(frames):
            return frames[offset]
        if pre != UNPROCESSED:
            return Preprocessor(pre).seek(index, self.frame)(self.frame(index)[None])[0]
        single = self._last_single
        if single is None or single[0] != index:
            single = self._last_single = index, np.ascontiguousarray(self.clip[index])
        return single[1]

    def _shelf(self, feed: Feed) -> Shelf:
        if feed.sample:
            return Shelf.SAMPLES
        return Shelf.WHOLE_CLIP if self.fits and feed.pre == UNPROCESSED else Shelf.FRAMES

    def _block(self, feed: Feed, block: int) -> Array:
        shelf = self._shelf(feed)
        frames = self.cache.get(shelf, feed, block)
        if frames is not None:
            return frames
        if feed.sample:
            frames = feed.sample.take(self._block(Feed(feed.pre), block))
            if feed.sample == self.coarse:
                self.cache.put(shelf, feed, block, frames)
            return frames
        if feed.pre != UNPROCESSED:
            return self._keep(feed, block, self._preprocessed(feed.pre, block))
        with self._decoder_lock:
            frames = self.cache.get(shelf, feed, block)
            return self._keep(feed, block, self._decoded(block)) if frames is None else frames

    def _keep(self, feed: Feed, block: int, frames: Array) -> Array:
        self.cache.put(self._shelf(feed), feed, block, frames)
        if feed.pre == UNPROCESSED:
            self.cache.put(Shelf.SAMPLES, Feed(sample=self.coarse), block, self.coarse.take(frames))
        return frames

    def _decoded(self, block: int) -> Array:
        span = self.span(block)
        with suppress(InputError), self.decoding.lap(len(span)):
            return self.clip.read(span.start, span.stop)
        readable = []
        with suppress(InputError):
            for index in span:
                readable.append(self.clip[index])
        return np.array(readable, np.uint8).reshape(-1, self.clip.height, self.clip.width, 3)

    def _preprocessed(self, pre: Params, block: int) -> Array:
        preprocess = Preprocessor(pre).seek(self.span(block).start, self.frame)
        frames = self._block(Feed(), block)
        with self.preprocessing[pre].lap(len(frames)):
            return preprocess(frames)

    @staticmethod
    def _cut(feed: Feed, frames: Array) -> Array:
        return feed.sample.take(frames) if feed.sample else frames

    def _read_ahead(self) -> bool:
        block = next(self._ahead, None)
        if block is not None:
            self._block(Feed(), block)
        return block is not None


class CachedClip(ScopedClip):
    """A clip that takes the frames which are decoded already. It still works after they are evicted."""

    def __init__(self, shown: ScopedClip, frames: FrameStore) -> None:
        super().__init__(shown.clip, shown.scope)
        self._shown, self._store = shown, frames
        if frames.fits:
            self.resident_bytes = len(self) * self.width * self.height * 3

    def read(self, start: int, stop: int) -> Array:
        if not (start < stop and self._store.at_hand(Feed(), start, stop - 1)):
            return super().read(start, stop)
        return np.concatenate(list(self._store.between(Feed(), start, stop)))

    def starting_background(self, progress: Progress = no_progress) -> Array | None:
        return self._shown.starting_background(progress)
