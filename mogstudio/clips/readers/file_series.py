"""Finding image sequences, and their frame numbers, in a folder's file names.

## Image sequences

Images are ordered by the last number that varies in their names, and may have gaps. Names that hold times, or
no numbers, are put in natural order and counted from 0. If a camera's counter starts again, the numbers go
on: `IMG_0001` after `IMG_9999` is frame 10001. Hidden files, and files that aren't images, are ignored. A
folder with two sequences, such as `left_1.png` and `right_1.png`, is two clips.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from natsort import natsorted, ns

from mogstudio.clips.limits import Watch, check_count, reading_file
from mogstudio.clips.readers.formats import BY_SUFFIX, is_image
from mogstudio.errors import InputError

LABEL_MARKER = "mogstudio-labels.json"
"""The file that makes a folder a store of painted labels, which is neither a clip nor part of one."""
RESULTS_RECORD = "mogstudio.json"
"""The file that marks a folder of results, which is no clip either."""
RESULT_NAME = re.compile(r"bin[0-9]{6,}\.png")
EXPORT_MARK = b"mogstudio export"
DIGITS = re.compile(r"[0-9]+")
CAMERA_NUMBER = re.compile(r"(?<=[a-z])[0-9]{1,2}(?![0-9])(?=.*[0-9])")
LARGEST_NUMBER = 2**63 - 1


def natural(names: Sequence[str]) -> list[str]:
    return natsorted(names, alg=ns.IGNORECASE)


def stem(name: str) -> str:
    return name.rpartition(".")[0].lower()


def suffix(name: str) -> str:
    return name[name.rfind(".") :].lower()


@dataclass(frozen=True)
class Series(Sequence[Path]):
    """Image files of one folder, in frame order."""

    folder: Path
    names: list[str]
    numbers: Sequence[int]
    numbered: bool = True
    """False if the names hold no usable frame numbers, so that `numbers` only counts."""
    counter: int = 0
    """If the names' counter starts again part way, what is added to the numbers after that."""

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, index: Any) -> Any:
        return self.folder / self.names[index]

    def watch(self) -> Watch:
        prefix = f"{self.folder}{os.sep}"
        return Watch([prefix + name for name in self.names])


class Listing:
    """A folder's visible entries, by kind."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.folders: list[str] = []
        self.images: list[str] = []
        self.videos: list[str] = []
        self.others: list[str] = []
        kinds = {ending: self.images if each.is_image else self.videos for ending, each in BY_SUFFIX.items()}
        with reading_file(folder), os.scandir(folder) as entries:
            for entry in entries:
                if not entry.name.startswith(".") and entry.name != "__MACOSX":
                    kind = self.folders if entry.is_dir() else kinds.get(suffix(entry.name), self.others)
                    kind.append(entry.name)
        check_count(folder, len(self.images))
        self.folders = [name for name in self.folders if not _is_output(folder / name)]

    def find(self, among: list[str], *wanted: str) -> Path | None:
        """The first of the `wanted` lower-case names that is there, in any case."""
        present = {name.lower(): name for name in among}
        return next((self.folder / present[name] for name in wanted if name in present), None)

    @cached_property
    def groups(self) -> list[list[str]]:
        """The images whose names differ only in their numbers, the largest group first."""
        groups = _split(self.images, lambda name: DIGITS.sub("0", stem(name)))
        parts = [part for group in groups for part in _untangle(group)]
        return sorted(parts, key=lambda part: (-len(part), min(part)))


def _is_output(folder: Path, within_results: bool = False) -> bool:
    """Whether a folder holds labels, or results and nothing else."""
    if os.path.exists(folder / LABEL_MARKER):  # noqa: PTH110, as Path's can raise
        return True
    if not (within_results or os.path.exists(folder / RESULTS_RECORD)):  # noqa: PTH110
        return False
    try:
        listing = Listing(folder)
    except InputError:
        return False
    files = listing.images + listing.videos
    only_results = all(RESULT_NAME.fullmatch(name) or is_export(folder / name) for name in files)
    return only_results and all(_is_output(folder / name, True) for name in listing.folders)


def is_export(path: Path) -> bool:
    """Whether a file is one of our figures, which begin with their record, or our marked videos."""
    with suppress(OSError), path.open("rb") as file:
        if is_image(path):
            return b'{"mogstudio"' in file.read(200)
        file.seek(-32, os.SEEK_END)
        return EXPORT_MARK in file.read()
    return False


def _split(names: list[str], key: Callable[[str], Hashable]) -> list[list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[key(name)].append(name)
    return list(groups.values())


def _untangle(names: list[str]) -> list[list[str]]:
    """Part sequences that share a pattern: `f1.jpg` from `f1.png`, and `cam1_7` from `cam2_7`."""
    stems = [stem(name) for name in names]
    if len(set(stems)) < len(names):
        by_suffix = _split(names, suffix)
        if len(by_suffix) > 1:
            return [part for group in by_suffix for part in _untangle(group)]
    if CAMERA_NUMBER.search(stems[0]) and len({CAMERA_NUMBER.sub("", s) for s in stems}) < len(names):
        cameras = _split(names, lambda name: tuple(CAMERA_NUMBER.findall(stem(name))))
        if len(cameras) ** 2 <= len(names):
            return cameras
    return [names]


def series(folder: Path, names: list[str]) -> Series:
    """Order the names by their last number that varies. Dates and times are ordered, and then counted."""
    fields = [tuple(map(int, DIGITS.findall(stem(name)))) for name in names]
    order = sorted(range(len(names)), key=fields.__getitem__)
    if all(fields):
        for a, b in pairwise(order):
            if fields[a] == fields[b] and len({DIGITS.sub("0", stem(names[i])) for i in (a, b)}) == 1:
                raise InputError(f"{names[a]} and {names[b]} in {folder} have the same frame number.")
        for place in range(-1, -min(map(len, fields)) - 1, -1):
            numbers = [fields[index][place] for index in order]
            if numbers[-1] <= LARGEST_NUMBER and all(a < b for a, b in pairwise(numbers)):
                return Series(folder, [names[index] for index in order], numbers)
            if len(set(numbers)) > 1:
                break
    return Series(folder, natural(names), range(len(names)), numbered=False)
