"""What clips share whose frames are stored at any depth, in grey or colour."""

from abc import abstractmethod

import numpy as np

from mogstudio.clips.clip import Clip
from mogstudio.clips.limits import check_count
from mogstudio.clips.readers.levels import Levels, checked_levels, choose_levels, to_rgb
from mogstudio.common import Array
from mogstudio.errors import InputError

LEVEL_SAMPLE = 12


def spread(count: int, most: int) -> list[int]:
    """Up to `most` indices below `count`, evenly spaced, with both ends."""
    return [round(index) for index in np.linspace(0, count - 1, min(count, most))]


class StoredClip(Clip):
    notices: list[str]
    lossy = False
    """Whether the values may differ from those that were saved."""

    @abstractmethod
    def stored(self, index: int) -> Array:
        """The frame's values as stored, in RGB order."""

    def _describe(self, first: Array, levels: Levels | None) -> None:
        """Take the size and depth from the first frame, once `numbers` is set."""
        check_count(self.name, len(self))
        self.height, self.width = first.shape[:2]
        self._depth = first.dtype
        if first.dtype != np.uint8:
            sample = (self._checked(index) for index in spread(len(self), LEVEL_SAMPLE))
            self.levels = choose_levels(sample) if levels is None else checked_levels(levels)

    def _frame_name(self, index: int) -> str:
        return f"Frame {self.number(index)} of {self.name}"

    def _checked(self, index: int) -> Array:
        image = self.stored(index)
        height, width = image.shape[:2]
        if (width, height) != (self.width, self.height):
            raise InputError(
                f"{self._frame_name(index)} is {width}×{height}, "
                f"but the first frame is {self.width}×{self.height}."
            )
        if image.dtype != self._depth:
            raise InputError(
                f"{self._frame_name(index)} holds {image.dtype}, but the first frame holds {self._depth}."
            )
        return image

    def _frame(self, index: int) -> Array:
        return to_rgb(self._checked(index), self.levels)
