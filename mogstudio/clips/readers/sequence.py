"""A clip made of one image file per frame."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from math import inf
from pathlib import Path

import numpy as np

from mogstudio.clips.crop import Crop
from mogstudio.clips.former import FormerReading
from mogstudio.clips.readers.file_series import Series
from mogstudio.clips.readers.images import ImageReader, is_tiff
from mogstudio.clips.readers.levels import Levels
from mogstudio.clips.readers.photo_times import photo_times, rolled_over, unrolled
from mogstudio.clips.readers.stored import StoredClip
from mogstudio.common import Array
from mogstudio.errors import InputError

DECODING_THREADS = min(8, os.cpu_count() or 1)
DECODING_PIXELS = 2**24
"""The most pixels being decoded at once, unless one frame has more."""
DESCRIPTION = "mogstudio-frames.json"
"""A file among a pack's frames, with what images can't hold: `seconds`, `fps` and `pixel_aspect`."""


class ImageSequence(StoredClip):
    def __init__(self, series: Series, levels: Levels | None = None, channel: int | None = None) -> None:
        self.name, self.notices = series.folder.name, []
        described = (series.folder / DESCRIPTION).exists()
        times = None if described else photo_times(series)
        if not described and (first := rolled_over(series, times)):
            series, times = unrolled(series, first), None if times is None else np.roll(times, -first)
            self.former = FormerReading(counter=series.counter)
            self.notices.append(
                f"The counter in the file names starts again, so {series.names[-first]} "
                f"is frame {series.numbers[-first]}."
            )
        self.files, self.numbers, self.numbered = series, series.numbers, series.numbered
        self._watch, self._reader = series.watch(), ImageReader()
        self._page_count = self._tiff_channels()
        self._describe_pages(self.name, self._page_count, levels, channel)
        if described:
            self._read_description(series.folder / DESCRIPTION)
        elif times is not None and (np.diff(times) < 0).any():
            self.add_notices("The photos' times are not in the order of their names, so they are not used.")
        elif times is not None and times[-1] > times[0]:
            self.set_times(times - times[0])

    def _tiff_channels(self) -> int:
        """Microscopes may save one file for each time, with a page for each channel."""
        if not is_tiff(self.files[0]):
            return 1
        from mogstudio.clips.readers.tiff import read_layout

        return int(read_layout(self.files[0]).planes.shape[1])

    def _read_description(self, path: Path) -> None:
        try:
            saved = json.loads(path.read_bytes())
            self.pixel_aspect = float(saved["pixel_aspect"])
            if "seconds" in saved:
                self.set_times(np.array([saved["seconds"][str(number)] for number in self.numbers], float))
            self.fps = float(saved["fps"])
            if not (0 < self.fps < inf and 0.01 < self.pixel_aspect < 100):
                raise ValueError
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"Can't read {path}, or it doesn't describe the frames beside it.") from error

    def _read(self, index: int) -> Array:
        path = self.files[index]
        if self._page_count > 1:
            from mogstudio.clips.readers.tiff import read_layout, read_planes

            return read_planes(path, read_layout(path), 0, self._pages)
        return self._reader.read(path)

    def _frame_name(self, index: int) -> str:
        return str(self.files[index])

    def _fill(self, frames: Array, indices: range, view: Crop) -> None:
        fill = super()._fill
        threads = min(DECODING_THREADS, len(indices) // 2, DECODING_PIXELS // (self.width * self.height))
        if threads < 2:
            fill(frames, indices, view)
            return
        with ThreadPoolExecutor(threads - 1, "decode") as pool:
            others = range(1, threads)
            shares = [pool.submit(fill, frames[n::threads], indices[n::threads], view) for n in others]
            fill(frames[::threads], indices[::threads], view)
            for share in shares:
                share.result()
