"""A clip in a video file.

## Videos

The frame count comes from the stream, not from the header, and frames that an edit list hides are left out.
Pixels that are not square are drawn at their true shape (`clip.pixel_aspect`), while frames, masks and
coordinates keep the stored pixels. Opening reads through the file once without decoding it. Seeking is slower
in raw streams and `.mpg` files, and slowest in AVI files of MPEG-4 with B-frames, which are decoded from the
start.

A video with one of these faults opens with a notice:

- It is cut short: the frames that decode.
- The size changes: every frame at the size of the first.
- It is damaged part way: later frames keep their numbers, and the decoder fills in the damage, up to the next
  key frame.
- The first frames are destroyed: the file's index gives them their numbers, and they show the first frame
  that decodes. If the index can't tell, the file is refused.
- Frames are lost from a raw stream such as `.h264`, or at a variable rate: the clip ends there, since they
  can't be counted.
- It begins without a key frame: numbers count from the first frame that decodes. In `.ts`, `.mpg`, `.wmv` and
  raw streams, a destroyed start looks the same.
- It is HDR (HLG or PQ): pale colours, since there is no tone mapping. Convert such clips to SDR first.

Damage that still decodes as valid video can't be detected, so it gets no notice. In HEVC, such frames may
depend on the order of reading. In raw streams and `.wmv`, a loss is seen on opening only where it left a run
of zeros, and not always then. Later numbers are too low after a loss that isn't seen.
"""

from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from mogstudio.clips.crop import Crop
from mogstudio.clips.former import RENUMBERED, FormerReading
from mogstudio.clips.limits import Watch
from mogstudio.clips.readers.colour import HDR_CURVES, pixels_of, stored_format
from mogstudio.clips.readers.decoder import Decoder, Starts
from mogstudio.clips.readers.frame_index import read_index
from mogstudio.clips.readers.levels import Levels
from mogstudio.clips.readers.orientation import Orientation
from mogstudio.clips.readers.pool import POOL
from mogstudio.clips.readers.stored import StoredClip
from mogstudio.common import Array
from mogstudio.errors import InputError

DAMAGED = (
    "is damaged part way. Frames there are patched up from their neighbours, and all keep their numbers."
)
MISCOUNTED = "is damaged part way. It has no times to count lost frames by, so later numbers may be too low."
RESIZED = "changes size part way. Every frame is scaled to the size of the first."


class Video(StoredClip):
    _watch: Watch

    def __init__(self, path: Path, levels: Levels | None = None, channel: int | None = None) -> None:
        self.name, self.files, self.notices = path.stem, [path], []
        self._watch = Watch(self.files)
        self._index, first = read_index(path)
        self._starts = Starts(self._index)
        self.numbers = range(len(self._index.seconds))
        self.set_times(self._index.seconds, self._index.timed)
        self._size, self._format = (first.width, first.height), stored_format(first.format)
        if self._format != "rgb24":
            self.ceiling = 2 ** min(first.format.components[0].bits, 16) - 1
        matrix = first.side_data.get("DISPLAYMATRIX")
        self._orientation = Orientation.of_display_matrix(bytes(matrix)) if matrix else Orientation()
        self.pixel_aspect = self._index.pixel_aspect ** (-1 if self._orientation.transposed else 1)
        exact_colours = first.format.is_rgb or first.format.has_palette
        self.lossy = not exact_colours and (
            self._index.lossy_codec or not first.format.name.startswith("gray")
        )
        self.former = self._former_reading(first)
        self._notice_faults(first)
        self._describe(self._pixels(first, VideoReformatter()), levels, channel)

    def release(self) -> None:
        POOL.release(self._starts)

    def _fill(self, frames: Array, indices: range, view: Crop) -> None:
        """Frames that need only the conversion to RGB are converted in place, which saves a copy."""
        as_stored = self._format == "rgb24" and self._orientation == Orientation() and not self.channel
        if not as_stored or view != Crop.whole(self.width, self.height):
            return super()._fill(frames, indices, view)
        for frame, index in zip(frames, indices, strict=True):
            with self._watch.reading(0):
                frame[...] = self._read(index, frame)  # NumPy skips a copy of an array onto itself

    def _read(self, index: int, space: Array | None = None) -> Array:
        decoder = POOL.take(self._starts, index) or Decoder(self.files[0], self._index, self._starts)
        try:
            frame = decoder.frame(index)
            if frame is None:
                raise InputError(f"Can't read frame {index} of {self.files[0]}: the file is damaged.")
            pixels = self._pixels(frame, decoder.converter, space)
        except BaseException:
            decoder.close()
            raise
        if decoder.met_damage:
            self._notice(DAMAGED if self._index.counts_losses else MISCOUNTED)
        if (frame.width, frame.height) != self._size:
            self._notice(RESIZED)
        del frame  # When a frame is freed decides what fills the holes in damaged ones.
        if index == len(self) - 1:
            decoder.close()
        else:
            POOL.give(self._starts, decoder, index - self._starts.first_index(index))
        return pixels

    def _pixels(self, frame: av.VideoFrame, converter: VideoReformatter, space: Array | None = None) -> Array:
        return self._orientation.apply(pixels_of(frame, converter, self._size, self._format, space))

    def _former_reading(self, first: av.VideoFrame) -> FormerReading:
        """0.1.0 turned frames but didn't mirror them, and gave no number to frames that damage had taken."""
        corners = np.arange(4).reshape(2, 2)
        then, now = np.rot90(corners, round(first.rotation / 90)), self._orientation.apply(corners)
        turn = Orientation(False, np.array_equal(then[::-1], now), np.array_equal(then[:, ::-1], now))
        count = 0 if self._index.former_count == len(self) else self._index.former_count
        if not self._index.restored:
            return FormerReading(turn, count=count)
        lost = "the frames that this video has lost to damage were not counted"
        changed = "" if self._index.former_count == len(self) else "its damage was counted another way"
        return FormerReading(turn, renumbered=lost, changed=changed, count=count)

    def _notice_faults(self, first: av.VideoFrame) -> None:
        if self._index.packets.cut_short:
            self._notice(f"is damaged or cut short. Its first {len(self)} frames can be read.")
        elif self._index.restored or (self._index.packets.damaged and not self._index.is_joined):
            self._notice(DAMAGED)
        if self.former.changed:
            self._notice(f"has lost frames. {RENUMBERED}")
        if self._index.left_out:
            self._notice("begins without a key frame. Numbers count from the first frame that decodes.")
        if self._index.changes_size:
            self._notice(RESIZED)
        if curve := HDR_CURVES.get(self._index.transfer):
            self._notice(
                f"is HDR video ({curve}). It is not tone-mapped, so its colours look pale and differences "
                "between them are smaller. For true colours, export it as SDR."
            )

    def _notice(self, text: str) -> None:
        self.add_notices(f"{self.files[0].name} {text}")
