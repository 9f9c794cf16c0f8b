"""Clips whose frames are in an array."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from mogstudio.clips.readers.images import check_stack, load_stack
from mogstudio.clips.readers.levels import Levels
from mogstudio.clips.readers.stored import ClipFile, StoredClip
from mogstudio.clips.truth.mask_sets import examine_truth
from mogstudio.clips.truth.mask_values import as_colour
from mogstudio.common import Array
from mogstudio.errors import InputError


class ArrayClip(StoredClip):
    """A clip whose frames are in memory.

    Args:
        frames: (n, H, W, 3) RGB or (n, H, W) grey, of any numeric type.
        truths: A mask for each frame, or masks by frame index. They are read as the same masks in files
            would be: CDnet labels, 0/1, object numbers or colours.
        name: What tables and messages call it.
        fps: Frames a second, if known.
        levels: The values that become 0 and 255, for frames that aren't uint8. By default they are estimated.
        truth_background: The grey value or RGB colour that is background in the masks.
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
        self.name, self.notices = name, []
        self.numbers = range(len(self._frames))
        self._describe(self._frames[0], levels)
        if fps is not None:
            self.set_rate(fps)
        pairs = truths.items() if isinstance(truths, Mapping) else enumerate(() if truths is None else truths)
        self._masks = {int(index): self._fitting(index, np.asarray(mask)) for index, mask in pairs}
        self.truth_indices = sorted(self._masks)
        if self._masks:
            read, background = self._masks.__getitem__, as_colour(truth_background)
            self._style, self.notices = examine_truth(
                f"The truth of {name}", read, self.truth_indices, background=background
            )

    def _fitting(self, index: int, mask: Array) -> Array:
        fits = mask.shape[:2] == (self.height, self.width) and mask.shape[2:] in ((), (1,), (3,), (4,))
        if index not in self.numbers or not fits:
            raise InputError(
                f"Truth of shape {mask.shape} at index {index} doesn't fit {self.name}, "
                f"which has {len(self)} frames of {self.width}×{self.height}."
            )
        return mask

    def _read(self, index: int) -> Array:
        return np.array(self._frames[index])

    def truth(self, index: int) -> Array | None:
        mask = self._masks.get(index + len(self) if index < 0 else index)
        return None if mask is None else self._style.labels(mask)


class NumpyFile(ClipFile):
    """The file is mapped for each read, since a mapping holds it open."""

    @staticmethod
    def is_stack(path: Path) -> bool:
        return len(load_stack(path)) > 1

    def _open(self, path: Path) -> int:
        return len(load_stack(path))

    def _read(self, index: int) -> Array:
        stack = load_stack(self.files[0])
        return np.array(stack[min(index, len(stack) - 1)])  # A shorter file is reported as changed.
