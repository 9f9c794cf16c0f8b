"""Clips whose frames are in an array."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from mogstudio.clips.limits import Watch
from mogstudio.clips.readers.images import check_stack, load_stack
from mogstudio.clips.readers.levels import Levels
from mogstudio.clips.readers.stored import StoredClip
from mogstudio.common import Array
from mogstudio.errors import InputError


class ArrayClip(StoredClip):
    """Frames in memory, (n, H, W, 3) RGB or (n, H, W) grey, with CDnet labels by index for some."""

    def __init__(
        self,
        frames: Array | Sequence[Array],
        truths: Mapping[int, Array] | None = None,
        name: str = "array",
        fps: float = 25.0,
        levels: Levels | None = None,
    ) -> None:
        self._frames = np.asarray(frames)
        check_stack(name, self._frames)
        self.source, self.name, self.fps, self.notices = "", name, fps, []
        self.numbers = range(len(self._frames))
        self._describe(self._frames[0], levels)
        self._truths = {int(index): self._labels(index, truth) for index, truth in (truths or {}).items()}
        self.truth_indices = sorted(self._truths)

    def _labels(self, index: int, truth: Array) -> Array:
        if not 0 <= index < len(self) or truth.shape != (self.height, self.width):
            raise InputError(
                f"Truth of shape {truth.shape} at index {index} doesn't fit {self.name}, "
                f"which has {len(self)} frames of {self.width}×{self.height}."
            )
        return truth * np.uint8(255) if truth.dtype == bool else truth.astype(np.uint8, copy=False)

    def stored(self, index: int) -> Array:
        return np.array(self._frames[index])

    def truth(self, index: int) -> Array | None:
        labels = self._truths.get(index)
        return None if labels is None else labels.copy()


class NumpyFile(ArrayClip):
    def __init__(self, path: Path, levels: Levels | None = None) -> None:
        self.files = [path]
        self._watch = Watch()
        self._watch.check(path)
        super().__init__(load_stack(path), name=path.stem, levels=levels)

    def stored(self, index: int) -> Array:
        self._watch.check(self.files[0])
        return super().stored(index)
