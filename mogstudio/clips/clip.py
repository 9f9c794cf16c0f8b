"""What every source of frames offers."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from math import inf
from pathlib import Path

from mogstudio.clips.block_memory import empty_block
from mogstudio.clips.crop import Crop
from mogstudio.clips.former import FormerReading
from mogstudio.clips.identity import Identity
from mogstudio.common import Array
from mogstudio.errors import InputError

# Truth labels, as CDnet defines them.
BACKGROUND, SHADOW, OUTSIDE, UNKNOWN, FOREGROUND = 0, 50, 85, 170, 255


class Clip(ABC):
    """A sequence of (H, W, 3) uint8 RGB frames, indexed from 0, with truth for some of them.

    Any thread may read frames and truth. Attributes never decode, so the GUI thread may use them.
    """

    source: str = ""
    """What `open_clip` takes to open this clip again. Empty for a clip in memory."""
    name: str
    width: int
    height: int
    pixel_aspect: float = 1.0
    """A pixel's width over its height on screen. Frames, masks and coordinates keep the stored pixels."""
    fps: float = 25.0
    timed: bool = False
    """Whether `fps` and `timestamp` are real. If not, they assume 25 frames a second and mean nothing."""
    numbers: Sequence[int]
    """Each frame's own number, ascending: 470 for `in000470.jpg`."""
    numbered: bool = False
    """Whether the numbers come from file names, and not from counting."""
    files: Sequence[Path] = ()
    """The file of each frame, or the one file that holds them all."""
    inputs: tuple[Path, ...] = ()
    """Every file and folder that is read: nothing may be written to them, or below them."""
    truth_indices: Sequence[int] = ()
    """The frames that have truth and count toward scores, ascending."""
    default_start: int = 0
    """Where runs begin unless told otherwise."""
    notices: Sequence[str] = ()
    """Things worth telling the user, such as damage to the file."""
    levels: tuple[float, float] | None = None
    """For 16-bit and float clips, the stored values that become 0 and 255."""
    channel: int | None = None
    """The one channel that is shown, from 1, if one was chosen."""
    channels: int = 1
    """How many there are to choose from."""
    former: FormerReading = FormerReading()
    identity: Identity = Identity()
    suggested_pixel: tuple[int, int] | None = None
    """For generated scenes, an (x, y) worth inspecting."""
    resident_bytes: int = 0
    """Not 0 if the frames are in memory anyway, so that nobody should keep a second copy."""
    _seconds: Array | None = None

    @abstractmethod
    def _frame(self, index: int) -> Array:
        """The frame at an index that is known to be in range."""

    def truth(self, index: int) -> Array | None:
        """A frame's ground truth.

        Args:
            index: The frame's position, from 0.

        Returns:
            (H, W) uint8 CDnet labels, or None if this frame has none.
        """
        return None

    def release(self) -> None:
        """Close any decoder now, and not in a few seconds. The next read opens it again."""
        return

    def add_notices(self, *texts: str) -> None:
        """Add to `notices`. Clips that wrap this one share the list, since reading may add to it.

        Args:
            texts: Sentences for the user. Any that is already there is left out.
        """
        if not isinstance(self.notices, list):
            self.notices = list(self.notices)
        self.notices += [text for text in texts if text not in self.notices]

    def set_rate(self, fps: float) -> None:
        """Time the frames by their numbers, in place of any times in the file.

        Args:
            fps: Frames a second, above 0.
        """
        if not 0 < fps < inf:
            raise InputError(f"The frame rate is a number above 0, not {fps}.")
        self.fps, self.timed, self._seconds = float(fps), True, None

    def set_times(self, seconds: Array, timed: bool = True) -> None:
        """Give each frame its time, and set `fps` to their mean rate.

        Args:
            seconds: Each frame's time from the first.
            timed: False if the times are only assumed.
        """
        self._seconds, self.timed = seconds, timed
        if (duration := float(seconds[-1] - seconds[0])) > 0:
            self.fps = float(f"{(len(seconds) - 1) / duration:.5g}")

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: int | slice) -> Array:
        """One frame or, for a slice, an (n, H, W, 3) array."""
        if isinstance(index, slice):
            chosen, whole = range(len(self))[index], Crop.whole(self.width, self.height)
            if chosen.step > 0:
                return self.read_view(chosen, whole)
            return self.read_view(chosen[::-1], whole)[::-1].copy()
        if not -len(self) <= index < len(self):
            raise IndexError(f"{self.name} has {len(self)} frames, so there is none at index {index}.")
        return self._frame(index % len(self))

    def __iter__(self) -> Iterator[Array]:
        return map(self._frame, range(len(self)))

    def read(self, start: int, stop: int) -> Array:
        """Read consecutive frames.

        Args:
            start: The index of the first.
            stop: The index after the last.

        Returns:
            One contiguous (n, H, W, 3) uint8 array.
        """
        if not 0 <= start <= stop <= len(self):
            raise IndexError(
                f"{self.name} has {len(self)} frames, so it has none from {start} to {stop - 1}."
            )
        return self.read_view(range(start, stop), Crop.whole(self.width, self.height))

    def read_view(self, indices: range, view: Crop) -> Array:
        """Read frames, cropped and scaled.

        Args:
            indices: Their positions, which must be in range.
            view: The part of each frame to take, and the size to bring it to.

        Returns:
            An (n, height, width, 3) uint8 array at the view's size.
        """
        frames = empty_block((len(indices), view.height, view.width, 3))
        self._fill(frames, indices, view)
        return frames

    def _fill(self, frames: Array, indices: range, view: Crop) -> None:
        for frame, index in zip(frames, indices, strict=True):
            view.draw(self._frame(index), frame)

    def number(self, index: int) -> int:
        """A frame's own number.

        Args:
            index: The frame's position, from 0.

        Returns:
            The number that its file gives it, such as 470 for `in000470.jpg`.
        """
        return int(self.numbers[index])

    def index(self, number: int) -> int:
        """The reverse of `number`. It raises `InputError` if there is no such frame.

        Args:
            number: A frame's own number.

        Returns:
            Its position, from 0.
        """
        index = bisect_left(self.numbers, number)
        if index == len(self) or self.numbers[index] != number:
            raise no_frame(self, number)
        return index

    def timestamp(self, index: int) -> float:
        """A frame's time. It means nothing unless the clip is `timed`.

        Args:
            index: The frame's position, from 0.

        Returns:
            Seconds from the source's first frame.
        """
        if self._seconds is not None:
            return float(self._seconds[index])
        return (self.numbers[index] - self.numbers[0]) / self.fps


def no_frame(clip: Clip, number: int) -> InputError:
    first, last = clip.numbers[0], clip.numbers[-1]
    return InputError(f"{clip.name} has no frame {number}: its frames run from {first} to {last}.")


_DESCRIPTION = Clip.__annotations__.keys() - {"truth_indices", "default_start", "_seconds"}


class WrappedClip(Clip):
    """A clip that takes its frames from another. It starts with its attributes, but for truth and start."""

    def __init__(self, clip: Clip) -> None:
        self.clip = clip
        for name in _DESCRIPTION:
            setattr(self, name, getattr(clip, name))

    def release(self) -> None:
        self.clip.release()
