"""Decoded frames in blocks, as models see them, whole or as a sample of their pixels."""

import math
import threading
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from mogstudio.clips.clip import Clip
from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.methods.filters import FILTERS, Preprocessor, preprocessing
from mogstudio.methods.parameters import Params
from mogstudio.replay.engine.budget import frames_held
from mogstudio.replay.engine.cache import Cache, Shelf
from mogstudio.replay.engine.worker import OnError, Worker

UNPROCESSED = preprocessing(Params({each.name: each.default for each in FILTERS}))
_READ_AHEAD = 2
_QUICK_PREVIEW = 8_000_000
_SLOWEST_PREVIEW = 30_000_000
"""In pixels times frames."""


@dataclass(frozen=True)
class Sample:
    """The pixels where these rows and columns cross."""

    rows: range
    columns: range

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    def take(self, frames: Array) -> Array:
        """(n, H, W, 3) frames cut down to the sample."""
        rows, columns = self.rows, self.columns
        # As 3-byte items, NumPy copies a pixel at a time and not a byte.
        pixels = np.ascontiguousarray(frames).view("V3")
        taken = pixels[:, rows.start : rows.stop : rows.step, columns.start : columns.stop : columns.step]
        return np.ascontiguousarray(taken).view(np.uint8)

    def spread(self, mask: Array, height: int, width: int) -> Array:
        """A full-size mask in which each sampled label stands for its neighbours too."""
        rows, columns = self.rows, self.columns
        enlarged = cv2.resize(mask, None, fx=columns.step, fy=rows.step, interpolation=cv2.INTER_NEAREST)
        whole = np.zeros((height, width), np.uint8)
        region = whole[rows.start : rows.stop, columns.start : columns.stop]
        region[:] = enlarged[: region.shape[0], : region.shape[1]]
        return whole


class Feed(NamedTuple):
    """What a model is fed: frames after this pre-processing, and all their pixels or a sample."""

    pre: Params = UNPROCESSED
    sample: Sample | None = None


class FrameStore:
    """Any thread but the GUI's may call. A thread of its own decodes ahead of the others."""

    def __init__(self, clip: Clip, cache: Cache, block_length: int, on_error: OnError) -> None:
        self.clip = clip
        self.cache = cache
        self.block_length = block_length
        self.block_count = math.ceil(len(clip) / block_length)
        self.coarse = _coarse_sample(clip)
        self.fits = len(clip) <= frames_held(clip, cache.capacity)
        """Whether all frames stay in memory. If not, the clip streams."""
        self._decoding = threading.Lock()
        self._ahead = iter(range(self.block_count if self.fits else 0))
        self._last_single: tuple[int, Array] | None = None
        self.reader = Worker("decode", self._read_ahead, on_error)

    def span(self, block: int) -> range:
        return range(block * self.block_length, min((block + 1) * self.block_length, len(self.clip)))

    def at_hand(self, feed: Feed, first: int, last: int) -> bool:
        """Whether these frames can be had without decoding or pre-processing."""
        whole = Feed(feed.pre)
        return all(
            any(self.cache.has(self._shelf(each), each, block) for each in (whole, feed))
            for block in range(first // self.block_length, last // self.block_length + 1)
        )

    def following(self, feed: Feed, index: int) -> Array:
        """The frames from `index` to the end of its block: at least one."""
        block, offset = divmod(index, self.block_length)
        frames = self._block(feed, block)[offset:]
        if not self.fits and feed.sample is None:
            self._ahead = iter(range(block + 1, min(block + 1 + _READ_AHEAD, self.block_count)))
            self.reader.wake()
        # A block ends early at a frame that can't be read; asking for that one raises the reason.
        return frames if len(frames) else self._cut(feed, self.frame(index, feed.pre)[None])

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
        with self._decoding:
            frames = self.cache.get(shelf, feed, block)
            return self._keep(feed, block, self._decoded(block)) if frames is None else frames

    def _keep(self, feed: Feed, block: int, frames: Array) -> Array:
        self.cache.put(self._shelf(feed), feed, block, frames)
        self.cache.put(Shelf.SAMPLES, Feed(feed.pre, self.coarse), block, self.coarse.take(frames))
        return frames

    def _decoded(self, block: int) -> Array:
        span = self.span(block)
        with suppress(InputError):
            return self.clip.read(span.start, span.stop)
        readable = []
        with suppress(InputError):
            for index in span:
                readable.append(self.clip[index])
        return np.array(readable, np.uint8).reshape(-1, self.clip.height, self.clip.width, 3)

    def _preprocessed(self, pre: Params, block: int) -> Array:
        return Preprocessor(pre).seek(self.span(block).start, self.frame)(self._block(Feed(), block))

    @staticmethod
    def _cut(feed: Feed, frames: Array) -> Array:
        return feed.sample.take(frames) if feed.sample else frames

    def _read_ahead(self) -> bool:
        block = next(self._ahead, None)
        if block is not None:
            self._block(Feed(), block)
        return block is not None


def _coarse_sample(clip: Clip) -> Sample:
    """Every second to fourth pixel each way, and fewer only for a clip that streams."""
    work = len(clip) * clip.height * clip.width
    quick, bearable = (math.ceil(math.sqrt(work / limit)) for limit in (_QUICK_PREVIEW, _SLOWEST_PREVIEW))
    stride = max(2, min(quick, 4), bearable)
    return Sample(range(0, clip.height, stride), range(0, clip.width, stride))
