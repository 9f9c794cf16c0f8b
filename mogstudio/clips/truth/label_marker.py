"""The file that describes a folder of painted labels, and which frames they belong to."""

import json
from pathlib import Path
from typing import Any

from mogstudio.clips.clip import Clip
from mogstudio.clips.likeness import file_digests
from mogstudio.clips.readers.file_series import LABEL_MARKER, Listing
from mogstudio.clips.readers.orientation import Orientation
from mogstudio.errors import InputError
from mogstudio.files import atomic_path

VERSION = 3
"""Versions 1 and 2 were painted on frames as 0.1.0 and 0.2.0 read them. 1 says nothing of its clip."""


def read_marker(folder: Path) -> dict[str, Any]:
    path = folder / LABEL_MARKER
    try:
        saved = json.loads(path.read_bytes())
        newer = saved["version"] > VERSION
        size = {key: int(saved[key]) for key in ("width", "height")}
        clip = {"names": list(saved.get("names", ())), "digests": dict(saved.get("digests", {}))}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"Can't read {path}, which describes the labels beside it.") from error
    if newer:
        raise InputError(f"The labels in {folder} need a newer mogstudio.")
    return {**saved, **size, **clip}


class LabelMarker:
    """Maps frames as they are now to the files in the folder, which are never renamed or turned."""

    def __init__(self, folder: Path, width: int, height: int, clip: Clip | None) -> None:
        self._folder, self._size, self._clip = folder, (width, height), clip
        # Frames that are only counted get other numbers when a file is added or deleted, so names are kept.
        counted = clip is not None and not clip.numbered and len(clip.files) == len(clip) > 1
        self._names = [path.name for path in clip.files] if clip is not None and counted else []
        self._numbers = {name: number for number, name in enumerate(self._names)}
        self.read()

    def read(self) -> bool:
        """Whether the store is on disk yet. A folder that holds anything else is refused."""
        self.turn = Orientation()
        """From the files to the frames."""
        self._saved: dict[str, Any] = {"version": VERSION, "names": [], "digests": {}}
        self._counter, self._places = 0, {}
        if not (self._folder / LABEL_MARKER).exists():
            listing = Listing(self._folder) if self._folder.exists() else None
            if listing and (listing.images or listing.videos or listing.folders):
                raise InputError(
                    f"{self._folder} holds other files, so labels can't go there. Choose a new folder."
                )
            return False
        self._saved = saved = read_marker(self._folder)
        size = saved["width"], saved["height"]
        if self._numbers.keys() & saved["names"]:  # Otherwise all were renamed, and their order still holds.
            self._places = {name: place for place, name in enumerate(saved["names"])}
        if saved["version"] < VERSION and self._clip is not None:
            former, is_first = self._clip.former, saved["version"] == 1
            if reason := former.changed or (is_first and former.renumbered):
                raise InputError(
                    f"The labels in {self._folder} may belong to other frames: they were painted with "
                    f"mogstudio 0.{saved['version']}.0, where {reason}. Move that folder away to label again."
                )
            if is_first:
                self.turn, self._counter = former.turn, former.counter
        self.check_size(self._folder, *(size[::-1] if self.turn.transposed else size))
        return True

    def write(self) -> None:
        """Make the folder a store if it isn't one, and note how to find the clip's frames again."""
        exists, saved = self.read(), self._saved
        before = dict(saved)
        if not exists:
            saved["width"], saved["height"] = self._size
        if self._places or not saved["names"]:
            saved["names"] = saved["names"] + [name for name in self._names if name not in self._places]
        if self._clip is not None and not saved["digests"]:
            saved["digests"] = file_digests(self._clip)
        if saved != before:
            with atomic_path(self._folder / LABEL_MARKER) as temporary:
                temporary.write_text(json.dumps(saved), encoding="ascii")
            self.read()

    def stored_number(self, number: int) -> int:
        if self._places and number < len(self._names):
            return self._places.get(self._names[number], number)
        return number % self._counter if self._counter else number

    def frame_number(self, stored: int) -> int | None:
        """None if that frame's file has gone."""
        if self._places:
            return next(map(self._numbers.get, self._saved["names"][stored : stored + 1]), None)
        if self._clip and self._counter:
            return self._clip.former.number(stored, self._clip.number(0))
        return stored

    def check_size(self, path: Path, width: int, height: int) -> None:
        if (width, height) != self._size:
            raise InputError(
                f"The labels in {path} are {width}×{height}, "
                f"but the frames are {self._size[0]}×{self._size[1]}."
            )
