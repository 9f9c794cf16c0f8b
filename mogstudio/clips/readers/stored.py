"""What clips share whose frames are stored at any depth, in grey or colour."""

from abc import abstractmethod
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from mogstudio.clips.clip import Clip
from mogstudio.clips.limits import Watch, check_count
from mogstudio.clips.readers.levels import Levels, checked_levels, choose_levels, to_rgb
from mogstudio.common import Array
from mogstudio.errors import InputError

LEVEL_SAMPLE = 12
HOW_TO_CHOOSE = "Choose one with --channel, or in Edit › Range, size and start."


def spread(count: int, most: int) -> list[int]:
    """Up to `most` indices below `count`, evenly spaced, with both ends."""
    return [round(index) for index in np.linspace(0, count - 1, min(count, most))]


class StoredClip(Clip):
    """The one way from a file to a frame: stored values, upright, then one channel or all, then levels."""

    notices: list[str]
    lossy = False
    """Whether the values may differ from those that were saved."""
    ceiling = 65535
    """The largest value that a frame of more than 8 bits can hold: 1023 in 10-bit video."""
    _watch: Watch | None = None

    @abstractmethod
    def _read(self, index: int) -> Array:
        """The frame's values as stored, upright and in RGB order."""

    def _describe(self, first: Array, levels: Levels | None, channel: int | None = None) -> None:
        """Take the size and depth from the first frame, once `numbers` is set."""
        check_count(self.name, len(self))
        self.height, self.width = first.shape[:2]
        self._depth, self._pick = first.dtype, channel
        self.channel, self.channels = channel, min(3, np.atleast_3d(first).shape[2])
        if channel is not None:
            _check_channel(self.name, channel, self.channels)
        if first.dtype != np.uint8:
            sample = map(self._chosen, spread(len(self), LEVEL_SAMPLE))
            self.levels = choose_levels(sample, self.ceiling) if levels is None else checked_levels(levels)

    def _describe_pages(self, name: str, count: int, levels: Levels | None, channel: int | None) -> None:
        """`_describe`, where each frame has a page for each of `count` channels. `_read` takes `_pages`."""
        self._pages = [0]
        if count > 1 and channel is not None:
            _check_channel(name, channel, count)
            self._pages = [channel - 1]
        elif count > 1:
            shown = "They are shown as red, green and blue" if count == 3 else "Channel 1 is shown"
            self.notices.append(f"{name} has {count} channels. {shown}. {HOW_TO_CHOOSE}")
            self._pages = [0, 1, 2] if count == 3 else [0]
        self._describe(self._read(0), levels, channel if count == 1 else None)
        self.channel, self.channels = channel, max(count, self.channels)

    def _frame_name(self, index: int) -> str:
        return f"Frame {self.number(index)} of {self.name}"

    def stored(self, index: int) -> Array:
        """The frame's values before any channel is chosen or levels are applied."""
        with self._watch.reading(index % len(self.files)) if self._watch else nullcontext():
            image = self._read(index)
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

    def _chosen(self, index: int) -> Array:
        image = self.stored(index)
        return image[..., self._pick - 1] if self._pick and image.ndim == 3 else image

    def _frame(self, index: int) -> Array:
        return to_rgb(self._chosen(index), self.levels)


class ClipFile(StoredClip):
    """A clip that is one file. A reader defines `_open` and `_read`, and holds no file open."""

    def __init__(self, path: Path, levels: Levels | None = None, channel: int | None = None) -> None:
        self.name, self.files, self.notices = path.stem, [path], []
        self._watch = Watch(self.files)
        self.numbers = range(self._open(path))
        if not self.numbers:
            raise InputError(f"{path.name} has no frames.")
        self._describe_pages(path.name, self.channels, levels, channel)
        self.release()

    @abstractmethod
    def _open(self, path: Path) -> int:
        """Read the header, and return the number of frames. It may call `set_times` and add notices.

        If each channel is a page of its own, it sets `channels`.
        """


def _check_channel(name: str, channel: int, channels: int) -> None:
    if channel not in range(1, channels + 1):
        raise InputError(f"{name} has no channel {channel}: it has {channels}, counted from 1.")
