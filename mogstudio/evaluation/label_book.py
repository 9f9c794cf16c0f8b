"""A clip's labels while they are being edited, and where they are kept."""

import shutil
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from threading import Lock

from mogstudio.clips.clip import BACKGROUND, OUTSIDE, Clip
from mogstudio.clips.truth.label_store import UNPAINTED, LabelStore, with_labels
from mogstudio.errors import InputError
from mogstudio.evaluation.painting import FrameLabels


class LabelBook:
    """`write` and `held` never wait for the disk, and belong to one thread. Any thread may call the rest.

    What is written stays in memory until a `save` succeeds. Each `save` takes the newest state of every
    frame, so saves can't overtake each other.
    """

    def __init__(self, folder: str | Path, width: int, height: int, clip: Clip | None = None) -> None:
        self._store, self._clip = LabelStore(folder, width, height, clip), clip
        self.folder = self._store.folder
        self.blank = FrameLabels.blank(width, height)
        self.done = {number: self._store.is_done(number) for number in self._store.numbers}
        """Every frame that has labels, and whether it is done."""
        self.revision = 0
        """Goes up with each change that alters scores."""
        self._sheets: dict[int, FrameLabels] = {}
        self._unsaved: dict[int, FrameLabels] = {}
        self._store_lock, self._unsaved_lock = Lock(), Lock()

    @property
    def saved(self) -> bool:
        return not self._unsaved

    def held(self, number: int) -> FrameLabels | None:
        """A frame's labels, or None if they have to be `read` first."""
        return self._sheets.get(number, None if number in self.done else self.blank)

    def read(self, number: int) -> FrameLabels:
        if sheet := self.held(number):
            return sheet
        with self._store_lock:
            labels, done = self._store.get(number), self._store.is_done(number)
        sheet = self.blank if labels is None else FrameLabels.of(labels, done)
        if labels is not None and done and set(sheet.values) <= {BACKGROUND, OUTSIDE}:
            labels[labels == BACKGROUND] = UNPAINTED  # an empty frame has no draft to say so
            sheet = FrameLabels.of(labels, done)
        return self._sheets.setdefault(number, sheet)

    def write(self, sheets: Mapping[int, FrameLabels]) -> None:
        self._sheets.update(sheets)
        with self._unsaved_lock:
            self._unsaved.update(sheets)
        if any(sheet.done or self.done.get(number) for number, sheet in sheets.items()):
            self.revision += 1
        for sheet, numbers in _by_sheet(sheets).items():
            if sheet.done or sheet.painted:
                self.done.update(dict.fromkeys(numbers, sheet.done))
            else:
                for number in numbers:
                    self.done.pop(number, None)

    def save(self) -> None:
        with self._store_lock:
            for sheet, numbers in _by_sheet(self._unsaved.copy()).items():
                self._put(sheet, numbers)
                with self._unsaved_lock:
                    for number in numbers:
                        if self._unsaved[number] == sheet:
                            del self._unsaved[number]

    def is_stale(self) -> bool:
        """Whether another window or program has changed the folder."""
        with self._store_lock:
            return self._store.is_stale()

    def over(self, clip: Clip) -> Clip:
        """The clip with the saved frames that are done as its truth."""
        with self._store_lock:
            return with_labels(clip, self._store)

    def copy(self, folder: Path) -> "LabelBook":
        """Save everything to a new folder, even if this one can no longer be written or has gone."""
        with self._store_lock:
            try:
                if self.folder.is_dir():
                    shutil.copytree(self.folder, folder, copy_function=shutil.copyfile)
                    for copied in (folder, *folder.glob("drafts")):
                        copied.chmod(copied.stat().st_mode | 0o200)  # the original may be read-only
            except OSError as error:
                raise InputError(f"Can't copy the labels to {folder}: {error.strerror or error}.") from error
            unsaved = self._unsaved.copy()
        twin = LabelBook(folder, self._store.width, self._store.height, self._clip)
        twin.write({number: self.read(number) for number in self.done.copy() - twin.done.keys()} | unsaved)
        twin.save()
        return twin

    def hand_over(self, twin: "LabelBook") -> None:
        """Make a `copy` answerable for all that was written here, before it was made or since."""
        sheets = self._sheets.copy()
        twin.write({number: sheet for number, sheet in sheets.items() if sheet != twin.held(number)})

    def _put(self, sheet: FrameLabels, numbers: list[int]) -> None:
        store, labels = self._store, sheet.labels()
        if not sheet.painted:
            for number in numbers:
                store.remove(number)
            if sheet.done:
                store.mark_empty(numbers, labels)
            return
        for number in numbers:
            store.put(number, labels, sheet.done)


def _by_sheet(sheets: Mapping[int, FrameLabels]) -> dict[FrameLabels, list[int]]:
    groups = defaultdict(list)
    for number, sheet in sheets.items():
        groups[sheet].append(number)
    return groups
