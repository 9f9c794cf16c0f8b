"""Masks on disk, paired with a clip's frames by number. Truth and other programs' results are both these."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mogstudio.clips.clip import Clip
from mogstudio.clips.datasets.layouts import TRUTH_FILE, TRUTH_FOLDERS, is_truth_name
from mogstudio.clips.datasets.listing import existing
from mogstudio.clips.readers.file_series import Listing, Series, series, stem, suffix
from mogstudio.clips.readers.formats import is_frame, open_file
from mogstudio.clips.readers.images import ImageReader
from mogstudio.clips.readers.stored import StoredClip
from mogstudio.clips.truth.mask_values import Greys
from mogstudio.common import Array
from mogstudio.errors import InputError

LASIESTA_NAME = re.compile(r".*-GT_[0-9]+\.", re.I)


class MaskFiles:
    """A folder of masks, one mask, or a video or stack of them.

    `part` is the numbers of the frames in use, which a video of masks may cover instead of the whole clip.
    """

    def __init__(self, where: str | Path | Series, clip: Clip, part: Sequence[int] = ()) -> None:
        found = where if isinstance(where, Series) else _find(existing(where))
        self.notices: list[str] = []
        self._reader = ImageReader(alpha=True)
        self._stack: StoredClip | None = None
        if isinstance(found, Series):
            self._files: Sequence[Path] = found
            self.path, self._watch = found.folder, found.watch()
            in_own_folder = not isinstance(where, Series) and existing(where).is_dir()
            self.inputs = (self.path,) if in_own_folder else tuple(found)
            numbers = self._file_numbers(found, clip)
        else:
            self.path, self._files, self.inputs = found, [found], (found,)
            self._stack = open_file(found, levels=(0, 255))
            numbers = self._stack_numbers(len(self._stack), clip, part)
        _, indices, self._places = np.intersect1d(
            as_array(clip.numbers), as_array(numbers), assume_unique=True, return_indices=True
        )
        self.indices: list[int] = indices.tolist()
        """The clip's frames that have a mask, ascending."""
        if len(set(numbers)) < len(numbers):
            raise InputError(f"{self.path} has two masks for one frame.")
        if not self.indices:
            raise InputError(
                f"The masks in {self.path} are numbered {numbers[0]} to {numbers[-1]}, "
                f"which matches no frame of {clip.name} ({clip.numbers[0]} to {clip.numbers[-1]})."
            )
        if extra := len(numbers) - len(self.indices):
            self.notices.append(f"{self.path.name} has {extra} masks whose numbers match no frame.")

    @property
    def greys(self) -> Greys | None:
        """What grey values mean, if the kind of file or its name tells."""
        name = self._files[0].name
        if suffix(name) in (".jpg", ".jpeg") or (self._stack and self._stack.lossy):
            return "lossy"
        if name.lower().startswith("hand_segmented"):
            return "soft"
        return "colours" if LASIESTA_NAME.match(name) else None

    def release(self) -> None:
        if self._stack:
            self._stack.release()

    def _file_numbers(self, files: Series, clip: Clip) -> Sequence[int]:
        if not files.numbered:
            frames = {path.stem.lower(): clip.number(index) for index, path in enumerate(clip.files)}
            names = [re.sub("[-_]gt$", "", stem(name)) for name in files.names]
            if len(clip.files) != len(clip) or not all(name in frames for name in names):
                raise InputError(f"{files[0]} has no frame number in its name, as gt000470.png has.")
            return [frames[name] for name in names]
        if not clip.numbered and (files.numbers[0], files.numbers[-1]) == (1, len(clip)):
            self.notices.append(f"The masks in {self.path.name} count from 1, so mask 1 goes with frame 0.")
            return [number - 1 for number in files.numbers]
        return [clip.former.number(number, clip.number(0)) for number in files.numbers]

    def _stack_numbers(self, count: int, clip: Clip, part: Sequence[int]) -> Sequence[int]:
        with_gaps = range(clip.numbers[0], clip.numbers[-1] + 1)
        for numbers in (clip.numbers, part, with_gaps):
            if count == len(numbers):
                return numbers
        lengths = f"{self.path.name} has {count} masks, but {clip.name} has {len(clip)} frames"
        if clip.numbers[0] != 0:
            raise InputError(f"{lengths}, so they can't be paired. Save the masks as numbered images.")
        self.notices.append(f"{lengths}. They are paired from frame 0.")
        return range(count)

    def _place(self, index: int) -> int | None:
        at = bisect_left(self.indices, index)
        return int(self._places[at]) if self.indices[at : at + 1] == [index] else None

    def file(self, index: int) -> Path:
        return self._files[0 if self._stack else self._place(index) or 0]

    def has(self, index: int) -> bool:
        return self._place(index) is not None

    def stored(self, index: int) -> Array:
        """The mask of a frame that has one, with the values and the size that it was saved in."""
        place = self._place(index)
        assert place is not None
        if self._stack:
            mask, ceiling = self._stack.stored(place), self._stack.ceiling
            if ceiling < 65535 and mask.max() > ceiling / 2:  # White is the ceiling, unlike object numbers.
                return np.rint(mask * (255 / ceiling)).astype(np.uint8)
            return mask
        with self._watch.reading(place):
            return self._reader.read(self._files[place])


def wrong_size(kind: str, path: object, shape: Sequence[int], clip: Clip) -> InputError:
    return InputError(
        f"The {kind} {path} is {shape[1]}×{shape[0]}, "
        f"but the frames of {clip.name} are {clip.width}×{clip.height}."
    )


def as_array(numbers: Sequence[int]) -> Array:
    if isinstance(numbers, range):
        return np.arange(numbers.start, numbers.stop, numbers.step)
    return np.asarray(numbers, np.int64)


def _find(path: Path) -> Series | Path:
    if not path.is_dir():
        return series(path.parent, [path.name]) if is_frame(path) else path
    listing = Listing(path)
    if inner := listing.find(listing.folders, *TRUTH_FOLDERS):
        return _find(inner)
    groups = [group for group in listing.groups if stem(group[0]) != "roi"]
    groups = [group for group in groups if TRUTH_FILE.match(group[0])] or groups
    if len(groups) > 1 and len(groups[1]) >= max(2, len(groups[0]) / 2):
        raise InputError(f"{path} holds two sets of masks, such as {min(groups[0])} and {min(groups[1])}.")
    if groups:
        return _find(path / groups[0][0]) if len(groups[0]) == 1 else series(path, groups[0])
    videos = [name for name in listing.videos if is_truth_name(stem(name))] or listing.videos
    if len(videos) != 1:
        raise InputError(f"{path} holds {'several videos: choose one' if videos else 'no masks'}.")
    return path / videos[0]
