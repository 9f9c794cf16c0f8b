"""A clip as the methods see it: a range of its frames, cropped and at the working resolution.

## Scope

A scope is the part of a clip that the methods see. Frames keep their numbers and timestamps, and its
coordinates are the source's.

- `first`, `last`, `step`: frame numbers, inclusive, and every how many frames to take.
- `crop`: x, y, width, height.
- `scale`: the working resolution, up to 1; frames are averaged, and truth is taken from each pixel's centre.
- `ignore`: polygons; a pixel whose centre is inside one is never foreground and never scored.
- `start_from`: a background to start from: an image, or the median of up to 51 frames spread over a range or
  over another clip.

```python
import mogstudio
from mogstudio.clips.scoped import ScopedClip

clip = mogstudio.open_clip("demo:")
part = ScopedClip(clip, mogstudio.Scope(first=100, last=199, crop=(80, 40, 160, 200), scale=0.5))
assert part.read(0, len(part)).shape == (100, 100, 80, 3)
assert part.source_pixel(0, 0) == (81, 41)
```
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from math import floor
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from mogstudio.clips.clip import OUTSIDE, Clip, WrappedClip, no_frame
from mogstudio.clips.crop import Crop
from mogstudio.clips.datasets.listing import existing
from mogstudio.clips.identity import Identity
from mogstudio.clips.opening import open_clip
from mogstudio.clips.polygons import inside_polygon
from mogstudio.clips.readers.file_series import series
from mogstudio.clips.readers.formats import is_frame
from mogstudio.clips.readers.sequence import ImageSequence
from mogstudio.clips.readers.stored import spread
from mogstudio.clips.scope import Scope
from mogstudio.clips.truth.mask_files import wrong_size
from mogstudio.common import Array, Progress, no_progress
from mogstudio.errors import InputError

MEDIAN_FRAMES = 51
MEDIAN_BYTES = 320 * 2**20
FEWEST_MEDIAN_FRAMES = 9


class ScopedClip(WrappedClip):
    """Frames keep the source's numbers and timestamps."""

    def __init__(self, clip: Clip, scope: Scope) -> None:
        super().__init__(clip)
        self.scope = scope
        self.source_indices = _frame_range(clip, scope.first, scope.last, scope.step, clip.default_start)
        """Each frame's index in `clip`."""
        self._view = _view(clip, scope)
        self._is_whole = self._view == Crop.whole(clip.width, clip.height)
        self.width, self.height = self._view.width, self._view.height
        indices = self.source_indices
        self.numbers = clip.numbers[indices.start : indices.stop : indices.step]
        self.fps, self.files, self.identity = clip.fps / scope.step, (), Identity()
        self.truth_indices = _within(clip.truth_indices, indices)
        self.suggested_pixel = clip.suggested_pixel and self.working_pixel(*clip.suggested_pixel)
        if any(len(polygon) < 3 or not np.isfinite(polygon).all() for polygon in scope.ignore):
            raise InputError("A region to ignore needs three or more corners, each a pair of numbers.")
        start = scope.start_from
        if start and start.kind == "image" and not start.image:
            raise InputError("Starting from an image needs the image's path.")
        if start and start.image:
            self.inputs += (Path(start.image),)
        self.start_indices = indices
        """The frames of `clip` whose median is the clean start, if that is no image."""
        if start and (start.kind == "frames" or start.first is not None or start.last is not None):
            self.start_indices = _frame_range(clip, start.first, start.last, 1, 0)
        self._background: Array | None = None
        self._background_lock = Lock()

    def __reduce__(self) -> Any:
        return ScopedClip, (self.clip, self.scope)

    def _frame(self, index: int) -> Array:
        return self.clip[self.source_indices[index]] if self._is_whole else self.read(index, index + 1)[0]

    def read_view(self, indices: range, view: Crop) -> Array:
        if view != Crop.whole(self.width, self.height):
            return super().read_view(indices, view)
        chosen = self.source_indices[indices.start : indices.stop : indices.step]
        if self._is_whole and chosen and chosen.step == 1:
            return self.clip.read(chosen.start, chosen[-1] + 1)
        return self.clip.read_view(chosen, self._view)

    def timestamp(self, index: int) -> float:
        return self.clip.timestamp(self.source_indices[index])

    def truth(self, index: int) -> Array | None:
        labels = self.clip.truth(self.source_indices[index])
        if labels is None:
            return None
        labels = self.fit(labels)
        return labels if self.ignored is None else np.where(self.ignored, np.uint8(OUTSIDE), labels)

    @cached_property
    def ignored(self) -> Array | None:
        """(H, W) bool, true for pixels whose centres lie in a region to ignore. None if there are none."""
        if not self.scope.ignore:
            return None
        ignored = np.zeros((self.height, self.width), bool)
        for polygon in self.scope.ignore:
            corners = np.column_stack(self.from_source(*np.array(polygon, float).T))
            ignored |= inside_polygon(corners, self.width, self.height)
        return ignored

    def fit(self, image: Array, nearest: bool = True) -> Array:
        """A source-size image at working size. Labels need `nearest`; pictures are better averaged."""
        if nearest:
            return self._view.pick(image)
        fitted = np.empty((self.height, self.width, *image.shape[2:]), image.dtype)
        self._view.draw(image, fitted)
        return fitted

    def to_source(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Working coordinates, numbers or arrays, as the source's. Pixel i spans i to i + 1 in both."""
        left, top, width, height = self._view.crop
        return left + x * (width / self.width), top + y * (height / self.height)

    def from_source(self, x: Any, y: Any) -> tuple[Any, Any]:
        left, top, width, height = self._view.crop
        return (x - left) * (self.width / width), (y - top) * (self.height / height)

    def source_pixel(self, x: int, y: int) -> tuple[int, int]:
        """The source pixel under the centre of a working pixel."""
        return int(self._view.source_column(np.array(x))), int(self._view.source_row(np.array(y)))

    def working_pixel(self, x: int, y: int) -> tuple[int, int] | None:
        """The working pixel that holds the centre of a source pixel, or None outside the crop."""
        column, row = map(floor, self.from_source(x + 0.5, y + 0.5))
        return (column, row) if 0 <= column < self.width and 0 <= row < self.height else None

    def starting_background(self, progress: Progress = no_progress) -> Array | None:
        """The (H, W, 3) image that models start from, if the scope names one. The first call decodes."""
        start = self.scope.start_from
        if start is None:
            return None
        with self._background_lock:
            if self._background is None and start.kind == "image":
                self._background = self._given(str(start.image), progress)
            elif self._background is None:
                self._background = self._median(progress)
            return self._background

    def _given(self, path: str, progress: Progress) -> Array:
        """The picture in a file, or the median of another clip."""
        found = existing(path)
        if found.is_file() and is_frame(found):
            picture = series(found.parent, [found.name])
            other: Clip = ImageSequence(picture, self.levels)
            if self.channel:
                with suppress(InputError):  # A picture may hold the chosen channel alone.
                    other = ImageSequence(picture, self.levels, self.channel)
        else:
            other = open_clip(found, levels=self.levels, channel=self.channel)
        if other.levels and not self.levels and other.levels[0] != 0:
            raise InputError(f"The background {path} has more than 8 bits, but the frames are 8-bit.")
        scope = Scope(first=other.number(0))
        if (other.width, other.height) == (self.clip.width, self.clip.height):
            scope = replace(scope, crop=self.scope.crop, scale=self.scope.scale)
        elif (other.width, other.height) != (self.width, self.height):
            raise wrong_size("background", path, (other.height, other.width), self.clip)
        return ScopedClip(other, scope)._median(progress)

    def _median(self, progress: Progress) -> Array:
        room = max(FEWEST_MEDIAN_FRAMES, MEDIAN_BYTES // (3 * self.width * self.height))
        chosen = spread(len(self.start_indices), min(MEDIAN_FRAMES, room))
        sample = np.empty((len(chosen), self.height, self.width, 3), np.uint8)
        for done, place in enumerate(chosen):
            progress(done, len(chosen))
            sample[done] = self.clip.read_view(self.start_indices[place : place + 1], self._view)[0]
        progress(len(chosen), len(chosen))
        if len(sample) == 1:
            return sample[0]
        # The median bit by bit from the top, which needs no sort and no second copy of the sample.
        median = np.zeros_like(sample[0])
        for bit in (128, 64, 32, 16, 8, 4, 2, 1):
            trial, below = median | bit, np.zeros_like(median)
            for frame in sample:
                below += frame < trial
            median = np.where(below <= len(sample) // 2, trial, median)
        return median


def _frame_range(clip: Clip, first: int | None, last: int | None, step: int, default_start: int) -> range:
    for number in (first, last):
        if number is not None and not clip.number(0) <= number <= clip.number(-1):
            raise no_frame(clip, number)
    if step < 1:
        raise InputError(f"The step between frames is 1 or more, not {step}.")
    first = clip.number(default_start) if first is None else first
    last = clip.number(-1) if last is None else last
    indices = range(bisect_left(clip.numbers, first), bisect_right(clip.numbers, last), step)
    if not indices:
        raise InputError(f"The range from frame {first} to frame {last} of {clip.name} is empty.")
    return indices


def _view(clip: Clip, scope: Scope) -> Crop:
    x, y, width, height = scope.crop or (0, 0, clip.width, clip.height)
    if not (0 <= x < x + width <= clip.width and 0 <= y < y + height <= clip.height):
        raise InputError(
            f"The crop of {width}×{height} at ({x}, {y}) doesn't fit in {clip.name}, "
            f"which is {clip.width}×{clip.height}."
        )
    if not 0 < scope.scale <= 1:
        raise InputError(f"The scale is above 0 and at most 1, not {scope.scale}.")
    size = max(1, round(width * scope.scale)), max(1, round(height * scope.scale))
    return Crop((x, y, width, height), *size)


def _within(indices: Sequence[int], chosen: range) -> Sequence[int]:
    """The places in `chosen` of those `indices` that it holds."""
    inside = indices[bisect_left(indices, chosen.start) : bisect_left(indices, chosen.stop)]
    if chosen.start == 0 and chosen.step == 1:
        return inside
    places, between = np.divmod(np.asarray(inside, np.int64) - chosen.start, chosen.step)
    return places[between == 0].tolist()
