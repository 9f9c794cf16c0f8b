"""Listing the clips below a dataset's root."""

import os
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from natsort import natsorted, ns

from mogstudio.clips.datasets.layouts import is_truth_name, members, recognise
from mogstudio.clips.limits import reading_file
from mogstudio.clips.readers.file_series import Listing, natural
from mogstudio.clips.source import Source
from mogstudio.errors import InputError
from mogstudio.names import distinct, folder_name

MAX_DEPTH = 4
MAX_FOLDERS = 2000


@dataclass(frozen=True)
class DatasetEntry:
    path: Path | str
    """What `open_clip` takes. It is text only for a `demo:` scene."""
    name: str
    category: str = ""
    """The name of the folder around the clip, unless that is the root."""
    has_namesake: bool = False
    """Whether a clip in another category has the same name."""

    @property
    def folder(self) -> str:
        """CATEGORY/VIDEO, where its masks go."""
        return "/".join(folder_name(part) for part in (self.category, self.name) if part)


class DatasetRoot(InputError):
    """The path holds clips, but is not one."""

    def __init__(self, root: Path, entries: list[DatasetEntry]) -> None:
        super().__init__(root, entries)
        self.root, self.entries = root, entries

    def __str__(self) -> str:
        clips = f"{len(self.entries)} clips" if len(self.entries) > 1 else "1 clip"
        return f"{self.root} holds {clips}. Open one, such as {self.entries[0].path}."


def find_clips(root: str | Path) -> list[DatasetEntry]:
    """The clips below a folder in natural order, found by name alone. A clip's own path gives that clip."""
    if Source.parse(root).is_demo:
        return [DatasetEntry(str(root), str(root))]
    root = existing(root)
    if not root.is_dir():
        return [DatasetEntry(root, root.stem)]
    entries: list[DatasetEntry] = []
    waiting, seen = deque([(root, 0)]), set()
    while waiting:
        folder, depth = waiting.popleft()
        if (real := folder.resolve()) in seen:
            continue
        seen.add(real)
        if len(seen) > MAX_FOLDERS:
            raise InputError(f"{root} has over {MAX_FOLDERS:,} folders. Choose one nearer to the clips.")
        try:
            found, below = _look_in(folder, depth)
        except InputError:
            if not depth:
                raise
            # Listed all the same, so that a score over the dataset can't leave a broken clip out unseen.
            found, below = [DatasetEntry(folder, folder.name, folder.parent.name if depth > 1 else "")], []
        entries += found
        waiting += [(folder / name, depth + 1) for name in below if depth < MAX_DEPTH]
    in_order = natsorted(entries, key=lambda entry: (entry.category, str(entry.path)), alg=ns.IGNORECASE)
    return uniquely_named(in_order)


def uniquely_named(entries: Sequence[DatasetEntry]) -> list[DatasetEntry]:
    """Clips of one category and name get what tells their paths apart, as in monday-cam1 and cam1-avi."""
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.folder.casefold()].append(entry)
    names = (_telling_name(entry, groups[entry.folder.casefold()]) for entry in entries)
    named = [replace(entry, name=name) for entry, name in zip(entries, names, strict=True)]
    # The rest are numbered by their paths, so that the order in which they were given doesn't count.
    places = sorted(range(len(named)), key=lambda at: (named[at] != entries[at], str(named[at].path)))
    for place, folder in zip(places, distinct([named[at].folder for at in places], "-"), strict=True):
        if folder != named[place].folder:
            named[place] = replace(named[place], name=folder.rpartition("/")[2])
    uses = Counter(entry.name.casefold() for entry in named)
    return [replace(entry, has_namesake=uses[entry.name.casefold()] > 1) for entry in named]


def _telling_name(entry: DatasetEntry, namesakes: Sequence[DatasetEntry]) -> str:
    path, paths = Path(entry.path), {Path(each.path) for each in namesakes}
    shared = set(path.parent.parts).intersection(*(each.parent.parts for each in paths))
    folders = [folder_name(part) for part in path.parent.parts if part not in shared]
    is_beside_another = any(each != path and each.parent == path.parent for each in paths)
    suffix = [path.suffix[1:]] if is_beside_another and path.suffix else []
    return "-".join([*folders, entry.name, *suffix])


def _look_in(folder: Path, depth: int) -> tuple[list[DatasetEntry], list[str]]:
    """The clips that a folder is or holds, and the folders in it that are still to be searched."""
    listing = Listing(folder)
    if depth and "pyvenv.cfg" in listing.others:
        return [], []
    below = [name for name in natural(listing.folders) if not is_truth_name(name)]
    layout = recognise(listing)
    is_alone = not depth and not below
    if layout and (layout.truth or isinstance(layout.frames, list) or layout.folder != folder or is_alone):
        return [DatasetEntry(folder, layout.name, folder.parent.name if depth > 1 else "")], []
    paths = [clip if isinstance(clip, Path) else folder / min(clip) for clip in members(listing)]
    return [DatasetEntry(path, path.stem, folder.name if depth else "") for path in paths], below


def existing(path: str | Path) -> Path:
    """The absolute form of a path that the user gave, which must be there."""
    if not str(path):
        raise InputError("The path is empty.")
    with reading_file(path):
        full = Path(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111
        if not full.exists():
            raise InputError(f"{path} does not exist.")
    if not (full.is_dir() or full.is_file()):
        raise InputError(f"{path} is neither a file nor a folder.")
    return full
