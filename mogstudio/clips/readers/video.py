"""A clip in a video file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from weakref import finalize

import av
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter

from mogstudio.clips.crop import Crop
from mogstudio.clips.limits import Watch
from mogstudio.clips.readers.decoder import Decoder, Starts
from mogstudio.clips.readers.frame_index import read_timeline
from mogstudio.clips.readers.levels import Levels
from mogstudio.clips.readers.stored import StoredClip
from mogstudio.common import Array
from mogstudio.errors import InputError

KEPT_CURSORS = 3
"""So that playback, a replay and a pixel's trace can each read onward from their own place."""


class Video(StoredClip):
    def __init__(self, path: Path, levels: Levels | None = None) -> None:
        self.name, self.files, self.notices = path.stem, [path], []
        self._path, self._watch, self._lock = path, Watch(), Lock()
        self._watch.check(path)
        self._timeline = timeline = read_timeline(path)
        self._starts = Starts(timeline)
        self._idle: list[Decoder] = []
        finalize(self, _close_all, self._idle)
        self.numbers, self.timed = range(len(timeline.seconds)), True
        if timeline.seconds[-1] > 0:
            self.fps = round((len(self) - 1) / float(timeline.seconds[-1]), 3) or self.fps
        first = timeline.first
        self._size, self._turns = (first.width, first.height), round(first.rotation / 90) % 4
        self._format = _stored_format(first.format)
        exact_colours = first.format.is_rgb or first.format.has_palette
        self.lossy = not exact_colours and (timeline.lossy_codec or not first.format.name.startswith("gray"))
        if timeline.packets.cut_short:
            self._notice(f"is damaged or cut short. Its first {len(self)} frames can be read.")
        if timeline.changes_size:
            self._notice_size()
        self._describe(self._pixels(first, VideoReformatter(), self._size), levels)

    def timestamp(self, index: int) -> float:
        return float(self._timeline.seconds[index])

    def stored(self, index: int) -> Array:
        with self._cursor(index) as cursor:
            return self._pixels(self._decoded(cursor, index), cursor.converter, self._size)

    def _fill(self, frames: Array, indices: range, view: Crop) -> None:
        if self.levels or not indices:
            super()._fill(frames, indices, view)
            return
        size = self._size
        if view.crop == (0, 0, self.width, self.height):  # Scaling first leaves far fewer pixels to convert.
            size = (view.height, view.width) if self._turns % 2 else (view.width, view.height)
            view = Crop.whole(view.width, view.height)
        with self._cursor(indices[0]) as cursor:
            for frame, index in zip(frames, indices, strict=True):
                view.draw(self._pixels(self._decoded(cursor, index), cursor.converter, size), frame)

    def _pixels(self, frame: av.VideoFrame, converter: VideoReformatter, size: tuple[int, int]) -> Array:
        converted = converter.reformat(
            frame, *size, self._format, interpolation=Interpolation.AREA, threads=1
        )
        # An unconverted frame is the decoder's own memory, which later frames may be predicted from.
        pixels = converted.to_ndarray().copy() if converted is frame else converted.to_ndarray()
        return np.rot90(pixels, self._turns) if self._turns else pixels

    def _decoded(self, cursor: Decoder, index: int) -> av.VideoFrame:
        frame = cursor.frame(index)
        if frame is None:
            raise InputError(f"Can't read frame {index} of {self._path}: the file is damaged.")
        if cursor.reached != index or cursor.met_damage:
            self._notice("is damaged part way. Frames there are patched up from their neighbours.")
        if (frame.width, frame.height) != self._size:
            self._notice_size()
        return frame

    @contextmanager
    def _cursor(self, index: int) -> Iterator[Decoder]:
        self._watch.check(self._path)
        with self._lock:
            near = [cursor for cursor in self._idle if cursor.can_reach(index)]
            spare = self._idle[0] if len(self._idle) >= KEPT_CURSORS else None
            cursor = max(near, key=lambda cursor: cursor.asked, default=spare)
            if cursor:
                self._idle.remove(cursor)
        cursor = cursor or Decoder(self._path, self._timeline, self._starts)
        try:
            yield cursor
            self._watch.check(self._path)
        except BaseException:
            cursor.close()
            raise
        with self._lock:
            self._idle.append(cursor)
            if len(self._idle) > KEPT_CURSORS:
                self._idle.pop(0).close()

    def _notice(self, text: str) -> None:
        if (notice := f"{self._path.name} {text}") not in self.notices:
            self.notices.append(notice)

    def _notice_size(self) -> None:
        self._notice("changes size part way. Every frame is scaled to the size of the first.")


def _stored_format(layout: av.VideoFormat) -> str:
    """Deep grey video is measurement, such as thermal, so its values are kept for the levels to map."""
    if not layout.name.startswith("gray") or layout.components[0].bits <= 8:
        return "rgb24"
    return "grayf32le" if layout.name.startswith("grayf") else "gray16le"


def _close_all(cursors: list[Decoder]) -> None:
    for cursor in cursors:
        cursor.close()
