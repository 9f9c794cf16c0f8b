"""One decoder that can be brought to any frame of a video, exactly."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from mogstudio.clips.readers.frame_index import MOST_REORDERED, FrameIndex
from mogstudio.clips.readers.packets import NO_TIME, Key, decode, demux, open_video, renumbered

NEAR = 16
"""A frame this close ahead is decoded up to, which is quicker than refilling the decoder after a seek."""


class Starts:
    """The key frames that decoding may start from, with the first frame that each is sure to give."""

    def __init__(self, index: FrameIndex) -> None:
        keys = index.packets.keys
        self.keys: list[Key] = []
        self.indices: list[int] = []
        self.key_slots: set[int] = set()
        if index.stamps is not None:
            self.keys = [key for key in keys if key.pts != NO_TIME]
            self.indices = np.searchsorted(index.stamps, [key.pts for key in self.keys]).tolist()
        # MPEG-4 may pack a B-frame into its neighbour's packet, so its key frames are no place to start.
        elif index.skipped is not None and index.codec != "mpeg4":
            # A count is known only from the key frame after the one that decoding started at.
            self.keys, self.key_slots = keys[:-1], {index.slots[key.ordinal] for key in keys}
            self.indices = [index.slots[key.ordinal] - index.skipped + MOST_REORDERED for key in keys[1:]]
        self.damaged = {
            place
            for at in index.packets.damaged
            for place in range(self.before(at - MOST_REORDERED), self.before(at + MOST_REORDERED) + 2)
        }
        """The keys whose frames are known to lie near damage."""

    def before(self, index: int) -> int:
        """Which key to start at for this frame. 0 is the start of the file."""
        return max(0, bisect_right(self.indices, index) - 1)

    def first_index(self, index: int) -> int:
        place = self.before(index)
        return self.indices[place] if place else 0


class _Damage(Exception):
    pass


class Decoder:
    """For one thread at a time.

    What a decoder puts in the place of damaged data depends on its threads and on all that it decoded
    before. So from the first sign of damage until the next key frame, frames come from a new decoder with
    one thread that always starts at the same place.
    """

    def __init__(self, path: Path, index: FrameIndex, starts: Starts) -> None:
        self._path, self._index, self._starts = path, index, starts
        self.converter = VideoReformatter()
        self.asked = -1
        """The frame last asked for."""
        self.reached = -1
        """The frame last decoded. It lies beyond `asked` if that one would not decode."""
        self.met_damage = False
        self._patching: int | None = None
        """The key frame whose damaged frames are being decoded, if any are."""
        self._file = ExitStack()
        self._restart(None)

    def close(self) -> None:
        self._frames: Iterator[tuple[int, av.VideoFrame]] = iter(())
        self._frame: av.VideoFrame | None = None
        self._file.close()
        # The container and its streams refer to each other, and the threads live as long as they do.
        vars(self).pop("_stream", None)
        vars(self).pop("_container", None)

    def can_reach(self, index: int) -> bool:
        """Whether decoding onward gets to this frame about as soon as a seek would."""
        return self.asked <= index and self._starts.first_index(index) <= self.reached + NEAR

    def frame(self, index: int) -> av.VideoFrame | None:
        """The frame at this index or, if it doesn't decode, the next that does, or else the last."""
        place = self._starts.before(index)
        try:
            if place != self._patching or index < self.asked:
                if place in self._starts.damaged:
                    raise _Damage
                if self._patching is not None:
                    self._restart(None)
            if self._patching is None and (not self.can_reach(index) or (place and self.reached < 0)):
                self._seek(index, place)
            self._advance(index)
        except _Damage:
            self._restart(place)
            self._seek(index, place - 1)
            self._advance(index)
        self.asked = index
        return self._frame

    def _restart(self, patching: int | None) -> None:
        self._patching, self.asked, self.reached = patching, -1, -1
        self._open()
        self._frames = self._indexed(demux(self._container, self._stream), 0)

    def _open(self) -> None:
        self.close()
        opened = open_video(self._path, self._index.packets.by_index)
        self._container, self._stream = self._file.enter_context(opened)
        decoder = self._stream.codec_context
        # With several threads, MPEG-4's decoder doesn't mark the frames that it has patched.
        if self._patching is None and self._index.codec != "mpeg4":
            decoder.thread_type = "AUTO"
        else:
            decoder.thread_count = 1
        # HEVC marks no frame as corrupt, so an error is its only sign of damage.
        if self._patching is None or self._index.codec == "hevc":
            decoder.options |= {"err_detect": "crccheck+explode"}

    def _advance(self, index: int) -> None:
        while self.reached < index:
            following = next(self._frames, None)
            if following is None or following[0] != self.reached + 1 or following[1].is_corrupt:
                self._note_damage()
            if following is None:
                return
            self.reached, self._frame = following

    def _note_damage(self) -> None:
        if self._patching is None:
            raise _Damage
        # Before a first frame, errors come from frames that refer to others before the key frame.
        self.met_damage |= self._frame is not None

    def _seek(self, index: int, place: int) -> None:
        back = 1
        while True:
            key, self._frame = self._starts.keys[place] if place > 0 else None, None
            self._frames = self._indexed(self._packets_from(key), key.ordinal if key else 0)
            self.reached, self._frame = next(self._frames, (-1, None))
            if self._frame is not None and self._frame.is_corrupt:
                self._note_damage()
            # Damage can make any packet look like a key frame. H.264 alone may recover without a real one.
            real = self._frame is not None and (self._frame.key_frame or self._index.codec == "h264")
            if key is None or (real and self.reached <= index):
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
        self._open()
        return islice(demux(self._container, self._stream), key.ordinal if key else 0, None)

    def _indexed(self, packets: Iterator[av.Packet], ordinal: int) -> Iterator[tuple[int, av.VideoFrame]]:
        index = self._index
        packets = islice(packets, len(index.packets.pts) - ordinal)
        if index.stamps is not None:
            return _by_stamp(decode(self._stream, packets, self._note_damage), index.stamps)
        frames = decode(self._stream, renumbered(packets, index.slots[ordinal:]), self._note_damage)
        if index.skipped is None:
            return enumerate(frames)
        return _by_count(
            frames, index.slots[ordinal], self._starts.key_slots, index.skipped, index.reorder_depth
        )


def _by_stamp(frames: Iterator[av.VideoFrame], stamps: np.ndarray) -> Iterator[tuple[int, av.VideoFrame]]:
    for frame in frames:
        index = int(stamps.searchsorted(frame.pts or 0))
        if index < len(stamps) and stamps[index] == frame.pts:
            yield index, frame


def _by_count(
    frames: Iterator[av.VideoFrame], start: int, keys: set[int], skipped: int, depth: int
) -> Iterator[tuple[int, av.VideoFrame]]:
    """A key frame is shown after all that are stored before it, and after those that overtake it."""
    index = None if start else 0
    recent: deque[int] = deque(maxlen=MOST_REORDERED)
    for frame in frames:
        ordinal = frame.pts or 0
        if ordinal in keys and ordinal > start:
            index = ordinal - skipped + sum(earlier > ordinal for earlier in recent)
        recent.append(ordinal)
        if index is not None:
            # No frame overtakes more than `depth` others, which puts the count right after a lost frame.
            index = max(index, ordinal - skipped - depth)
            yield index, frame
            index += 1
