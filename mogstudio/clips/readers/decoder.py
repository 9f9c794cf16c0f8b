"""One decoder that can be brought to any frame of a video, exactly."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from mogstudio.clips.readers.frame_index import FrameIndex
from mogstudio.clips.readers.packets import NO_TIME, Key, decode, demux, open_video, renumbered

MOST_REORDERED = 32
RUN_UP_KEYS = 2
NEAR = 16
"""A frame this close ahead is decoded up to, which is quicker than refilling the decoder after a seek."""


class Starts:
    """The key frames that decoding may start from, with the first frame that each is sure to give."""

    def __init__(self, timeline: FrameIndex) -> None:
        keys = timeline.packets.keys
        if timeline.stamps is not None:
            self.keys, self.indices = (
                keys,
                np.searchsorted(timeline.stamps, [key.pts for key in keys]).tolist(),
            )
        elif timeline.lost is not None:
            # A count is known only from the key frame after the one that decoding started at.
            self.keys = keys[:-1]
            self.indices = [key.ordinal - timeline.lost + MOST_REORDERED for key in keys[1:]]
        else:
            self.keys, self.indices = [], []
        self.key_ordinals = {key.ordinal for key in keys}

    def before(self, index: int) -> int:
        """Which key to start at for this frame. Below 1, it is the start of the file."""
        return bisect_right(self.indices, index) - 1

    def first_index(self, index: int) -> int:
        place = self.before(index)
        return self.indices[place] if place > 0 else 0


class Decoder:
    """For one thread at a time."""

    def __init__(self, path: Path, timeline: FrameIndex, starts: Starts) -> None:
        self._path, self._timeline, self._starts = path, timeline, starts
        self.converter = VideoReformatter()
        self.asked = -1
        """The frame last asked for."""
        self.reached = -1
        """The frame last decoded. It lies beyond `asked` if that one would not decode."""
        self.met_damage = False
        self._frame: av.VideoFrame | None = None
        self._place = 0
        self._open()
        self._frames = self._indexed(demux(self._container, self._stream), 0)

    def _open(self) -> None:
        self._container, self._stream = open_video(self._path)
        self._stream.thread_type = "AUTO"

    def close(self) -> None:
        self._frames = iter(())
        self._container.close()

    def can_reach(self, index: int) -> bool:
        """Whether decoding onward gets to this frame about as soon as a seek would."""
        return self.asked <= index and self._starts.first_index(index) <= self.reached + NEAR

    def frame(self, index: int) -> av.VideoFrame | None:
        """The frame at this index or, if it doesn't decode, the next that does, or else the last."""
        if not self.can_reach(index):
            self._seek(index, self._starts.before(index))
        self.asked = index
        # Decoders patch damage from earlier frames, so it needs the run-up that reading in order gives it.
        if self._advance(index) and self._place > max(0, run_up := self._starts.before(index) - RUN_UP_KEYS):
            self._seek(index, run_up)
            self._advance(index)
        return self._frame

    def _advance(self, index: int) -> bool:
        """Decode up to a frame, and say whether there was damage on the way."""
        damaged = self._frame is not None and self._frame.is_corrupt
        while self.reached < index and (following := next(self._frames, None)):
            damaged |= following[0] != self.reached + 1 or following[1].is_corrupt
            self.reached, self._frame = following
        self.met_damage |= damaged
        return damaged

    def _seek(self, index: int, place: int) -> None:
        back = 1
        while True:
            self._place = place
            key = self._starts.keys[place] if place > 0 else None
            self._frames = self._indexed(self._packets_from(key), key.ordinal if key else 0)
            self.reached, self._frame = next(self._frames, (-1, None))
            if key is None or 0 <= self.reached <= index:
                return
            place, back = place - back, back * 2

    def _packets_from(self, key: Key | None) -> Iterator[av.Packet]:
        """Containers seek only roughly, so the key's packet is recognised by where it lies in the file."""
        if key and key.position is not None and self._container.format.name != "mpeg":
            second = int(1 / (self._stream.time_base or 1))
            for time in (key.pts, key.dts, key.dts - second):
                with suppress(av.FFmpegError):
                    if time > NO_TIME:
                        self._container.seek(time, stream=self._stream)
                        packets = demux(self._container, self._stream)
                        found = next((p for p in packets if (p.pos or 0) >= key.position), None)
                        if found is not None and found.pos == key.position and found.pts == key.pts:
                            return chain([found], packets)
        self.close()
        self._open()
        return islice(demux(self._container, self._stream), key.ordinal if key else 0, None)

    def _indexed(self, packets: Iterator[av.Packet], ordinal: int) -> Iterator[tuple[int, av.VideoFrame]]:
        timeline = self._timeline
        packets = islice(packets, len(timeline.packets.pts) - ordinal)
        if timeline.stamps is not None:
            return _by_stamp(decode(self._stream, packets), timeline.stamps)
        frames = decode(self._stream, renumbered(packets, ordinal))
        if timeline.lost is None:
            return enumerate(frames)
        return _by_count(frames, ordinal, self._starts.key_ordinals, timeline.lost)


def _by_stamp(frames: Iterator[av.VideoFrame], stamps: np.ndarray) -> Iterator[tuple[int, av.VideoFrame]]:
    for frame in frames:
        index = int(stamps.searchsorted(frame.pts or 0))
        if index < len(stamps) and stamps[index] == frame.pts:
            yield index, frame


def _by_count(
    frames: Iterator[av.VideoFrame], start: int, keys: set[int], lost: int
) -> Iterator[tuple[int, av.VideoFrame]]:
    """A key frame is shown after all that are stored before it, and after those that overtake it."""
    index = None if start else 0
    recent: deque[int] = deque(maxlen=MOST_REORDERED)
    for frame in frames:
        ordinal = frame.pts or 0
        if ordinal in keys and ordinal > start:
            index = ordinal - lost + sum(earlier > ordinal for earlier in recent)
        recent.append(ordinal)
        if index is not None:
            yield index, frame
            index += 1
