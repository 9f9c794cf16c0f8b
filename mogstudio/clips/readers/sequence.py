"""A clip made of one image file per frame."""

import os
from concurrent.futures import ThreadPoolExecutor

from mogstudio.clips.crop import Crop
from mogstudio.clips.readers.file_series import Series
from mogstudio.clips.readers.images import ImageReader
from mogstudio.clips.readers.levels import Levels
from mogstudio.clips.readers.stored import StoredClip
from mogstudio.common import Array

DECODING_THREADS = min(8, os.cpu_count() or 1)


class ImageSequence(StoredClip):
    def __init__(self, series: Series, levels: Levels | None = None) -> None:
        self.name, self.files, self.notices = series.folder.name, series, []
        self.numbers, self.numbered = series.numbers, series.numbered
        self._reader = ImageReader()
        self._describe(self.stored(0), levels)

    def stored(self, index: int) -> Array:
        return self._reader.read(self.files[index])

    def _frame_name(self, index: int) -> str:
        return str(self.files[index])

    def _fill(self, frames: Array, indices: range, view: Crop) -> None:
        fill, threads = super()._fill, min(DECODING_THREADS, len(indices) // 2)
        if threads < 2:
            fill(frames, indices, view)
            return
        with ThreadPoolExecutor(threads - 1, "decode") as pool:
            shares = [
                pool.submit(fill, frames[n::threads], indices[n::threads], view) for n in range(1, threads)
            ]
            fill(frames[::threads], indices[::threads], view)
            for share in shares:
                share.result()
