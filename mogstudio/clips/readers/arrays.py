"""Clips whose frames are in an array."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from mogstudio.clips.limits import Watch
from mogstudio.clips.readers.images import check_stack, load_stack
from mogstudio.clips.readers.levels import Levels
from mogstudio.clips.readers.stored import StoredClip
from mogstudio.clips.truth.mask_sets import examine_truth
from mogstudio.clips.truth.mask_values import as_colour
from mogstudio.common import Array
from mogstudio.errors import InputError


class ArrayClip(StoredClip):
    """Frames in memory, (n, H, W, 3) RGB or (n, H, W) grey, with masks by index for some or all.

    Masks are read as the same masks in files would be: CDnet labels, 0/1, object numbers or colours.
    """

    def __init__(
        self,
        frames: Array | Sequence[Array],
        truths: Mapping[int, Array] | Sequence[Array] | Array | None = None,
        name: str = "array",
        fps: float | None = None,
        levels: Levels | None = None,
        truth_background: int | Sequence[int] | None = None,
    ) -> None:
        self._frames = np.asarray(frames)
        check_stack(name, self._frames)
        self.source, self.name, self.notices = "", name, []
        self.numbers = range(len(self._frames))
        self._describe(self._frames[0], levels)
        if fps is not None:
            self.set_rate(fps)
        pairs = truths.items() if isinstance(truths, Mapping) else enumerate(() if truths is None else truths)
        self._masks = {int(index): self._fitting(index, np.asarray(mask)) for index, mask in pairs}
        self.truth_indices = sorted(self._masks)
        if self._masks:
            self._style, self.notices = examine_truth(
                f"The truth of {name}",
                self._masks.__getitem__,
                self.truth_indices,
                None,
                as_colour(truth_background),
            )

    def _fitting(self, index: int, mask: Array) -> Array:
        size, channels = mask.shape[:2], mask.shape[2:]
        if (
            index not in self.numbers
            or size != (self.height, self.width)
            or channels not in ((), (1,), (3,), (4,))
        ):
            raise InputError(
                f"Truth of shape {mask.shape} at index {index} doesn't fit {self.name}, "
                f"which has {len(self)} frames of {self.width}×{self.height}."
            )
        return mask

    def _read(self, index: int) -> Array:
        return np.array(self._frames[index])

    def truth(self, index: int) -> Array | None:
        mask = self._masks.get(index + len(self) * (index < 0))
        return None if mask is None else self._style.labels(mask)


class NumpyFile(StoredClip):
    """The file is mapped for each read, since a mapping holds it open."""

    def __init__(self, path: Path, levels: Levels | None = None, channel: int | None = None) -> None:
        self.name, self.files, self.notices = path.stem, [path], []
        self._watch = Watch(self.files)
        self.numbers = range(len(load_stack(path)))
        self._describe(self._read(0), levels, channel)

    def _read(self, index: int) -> Array:
        stack = load_stack(self.files[0])
        return np.array(stack[min(index, len(stack) - 1)])  # A shorter file is reported as changed.
