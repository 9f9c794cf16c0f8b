"""Where in the frame a mask source is wrong: each pixel's false positives and misses, summed over a clip."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from mogstudio.clips.clip import FOREGROUND, SHADOW
from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress, no_progress
from mogstudio.evaluation.scores import scoring_stream
from mogstudio.replay.engine.engine import Engine
from mogstudio.replay.memory import Reservation
from mogstudio.replay.sources import MaskSource

Box = tuple[int, int, int, int]

_HOT_SPOTS = 5
_SPOTS_ACROSS = 16
_LEAST_HEAT = 0.2
"""A hot spot has at least this share of the hottest one's errors."""
_BYTES_PER_PIXEL = 28
"""Six counts, and the picture made from them."""


def wrong_places(mask: Array, truth: Array) -> tuple[Array, Array]:
    """The false positives and the misses of one frame, each as ascending y × width + x."""
    marked = mask >= 128
    return np.flatnonzero(marked & (truth <= SHADOW)), np.flatnonzero(~marked & (truth == FOREGROUND))


class ErrorMap:
    """One thread adds the frames, in order. After that any thread may read it."""

    def __init__(self, height: int, width: int) -> None:
        self._memory = Reservation(_BYTES_PER_PIXEL * height * width)
        self.false_positives, self.misses = np.zeros((2, height, width), np.int32)
        self.indices: list[int] = []
        """Of the frames that were added."""
        self._run, self._run_end, self._longest, self._longest_end = np.zeros((4, height * width), np.int32)
        """Each pixel's latest and longest runs of wrong labels. An end is a length of `indices`."""

    def add(self, index: int, mask: Array, truth: Array) -> None:
        false_positives, misses = wrong_places(mask, truth)
        self.false_positives.ravel()[false_positives] += 1
        self.misses.ravel()[misses] += 1
        wrong = np.concatenate([false_positives, misses])
        run = self._run[wrong] = np.where(self._run_end[wrong] == len(self.indices), self._run[wrong] + 1, 1)
        self.indices.append(index)
        self._run_end[wrong] = len(self.indices)
        record = wrong[run > self._longest[wrong]]
        self._longest[record], self._longest_end[record] = self._run[record], len(self.indices)

    def example(self, x: int, y: int) -> int | None:
        """The index of the frame in the middle of this pixel's longest run of errors, if it has any."""
        place = y * self.misses.shape[1] + x
        length = self._longest[place]
        return self.indices[self._longest_end[place] - 1 - length // 2] if length else None

    @cached_property
    def hot_spots(self) -> list[Box]:
        """The squares with most errors, worst first, as x, y, width and height. They don't overlap."""
        height, width = self.misses.shape
        side = min(max(max(height, width) // _SPOTS_ACROSS, 3), height, width)
        errors = (self.false_positives + self.misses).astype(np.float32)
        heat = cv2.boxFilter(errors, -1, (side, side), anchor=(0, 0), normalize=False)
        heat = heat[: height - side + 1, : width - side + 1]
        spots: list[Box] = []
        least = max(_LEAST_HEAT * heat.max(), 1)
        while len(spots) < _HOT_SPOTS and heat.max() >= least:
            y, x = divmod(int(heat.argmax()), heat.shape[1])
            spots.append((x, y, side, side))
            heat[max(y - 2 * side, 0) : y + 2 * side, max(x - 2 * side, 0) : x + 2 * side] = 0
        return spots

    def worst_near(self, x: int, y: int) -> tuple[int, int]:
        """The pixel with most errors in the hot spot that holds (x, y), or else that pixel itself."""
        for left, top, width, height in self.hot_spots:
            if left <= x < left + width and top <= y < top + height:
                spot = np.s_[top : top + height, left : left + width]
                down, across = divmod(int((self.false_positives[spot] + self.misses[spot]).argmax()), width)
                return left + across, top + down
        return x, y


def error_maps(
    scoped: ScopedClip, sources: Sequence[MaskSource], progress: Progress = no_progress
) -> dict[MaskSource, ErrorMap]:
    """Each source's map, from one pass over the clip."""
    maps = {source: ErrorMap(scoped.height, scoped.width) for source in sources}
    for moment in scoring_stream(scoped).run(list(maps), progress=progress) if maps else ():
        for each, mask in zip(maps.values(), moment.results, strict=True):
            if mask is not None and moment.truth is not None:
                each.add(moment.index, mask, moment.truth)
    return maps


def shown_error_map(engine: Engine, clip: ScopedClip, source: MaskSource, progress: Progress) -> ErrorMap:
    """The map of a pane's source, from the masks that the engine holds if it has them all."""
    progress(0, 0)
    score_pass = engine.score_pass(source, clip)
    if score_pass is None or (masks := score_pass.masks()) is None:
        return error_maps(engine.cached(clip), [source], progress)[source]
    found = ErrorMap(clip.height, clip.width)
    for index, mask in enumerate(masks):
        progress(index, len(clip))
        if mask is not None and index in score_pass.truth.scored:
            found.add(index, mask, score_pass.truth.at(index))
    return found
