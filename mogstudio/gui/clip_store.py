"""Keeps each clip's setup (regions, bookmarks, crop, frame, pixel, loaded masks) in a file of its own.

A window writes only what its user has changed, by a three-way merge, so two windows don't undo each other.

## What the studio keeps

- **The clip, the methods and their values** come back at the next start, also after a crash. They are in
  `last-state.toml`, beside the window's settings. If that can't be opened, it stays under **File › Open
  recent**. A plugin runs only after you [agree](rules.md#sharing-code).
- **Each clip's regions, bookmarks, range, crop, frame, pixel, pins, attached truth, loaded masks and
  [labels](../own-footage.md)** come back whenever you open that clip. A clip that has moved is known by its
  content. If two windows work on one clip, the regions and bookmarks of both are kept.

An experiment file always opens as it was saved. If its clip or dataset has moved, **Find it** asks where it
is, and finds the truth, labels and masks that moved with it. If you edit truth files, the studio scores them
when you come back to it.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from threading import RLock
from typing import Any

from PyQt6.QtCore import QLockFile

from mogstudio.clips.clip import Clip
from mogstudio.clips.likeness import likeness
from mogstudio.errors import InputError
from mogstudio.experiments.experiment import ClipSetup
from mogstudio.experiments.file import read_toml, write_toml
from mogstudio.experiments.relocation import moved
from mogstudio.experiments.schema import setup_from_dict, setup_to_dict

Table = dict[str, Any]
_SETS = ("ignore", "bookmarks", "pins", "pane")
"""The lists whose items are merged one by one."""
_LOCK_WAIT_MS = 2000


@dataclass(frozen=True)
class Kept:
    setup: ClipSetup
    sized: bool = False
    """The user has replaced the range or scale that the window chose to fit in memory."""


@dataclass(eq=False)
class _Edit:
    source: Clip
    before: Kept
    after: Kept
    fingerprint: str = ""


class ClipStore:
    """`begin` and `note` are for the GUI thread. The others use the disk, and any thread may call them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._edits: list[_Edit] = []
        self._expected: dict[str, Table] = {}
        """Each clip's file, as it would be if no other window wrote to it."""
        self._lock = RLock()

    def begin(self, source: Clip, shown: Kept) -> None:
        """Whatever differs from this, from now on, is the user's change."""
        self._edits.append(_Edit(source, shown, shown))

    def note(self, source: Clip, shown: Kept) -> None:
        if not (self._edits and self._edits[-1].after.setup.clip == shown.setup.clip):
            self.begin(source, Kept(ClipSetup(shown.setup.clip)))
        edit = self._edits[-1]
        edit.after = replace(shown, sized=shown.sized or edit.after.sized)

    def flush(self) -> None:
        """A change that can't be written raises, and is tried again next time."""
        with self._lock:
            for edit in self._edits.copy():
                finished = edit is not self._edits[-1]
                self._write(edit)
                if finished:
                    self._edits.remove(edit)

    def recall(self, clips: Iterable[str]) -> dict[str, Kept]:
        with self._lock:
            with suppress(InputError):
                self.flush()
            files = {path.name.partition("-")[0]: path for path in self._folder.glob("*.toml")}
            tables = {clip: _read(files[_key(clip)]) if _key(clip) in files else {} for clip in clips}
            self._expected |= tables
            for edit in self._edits:  # on a full disk, these are nowhere else
                if (clip := edit.after.setup.clip) in tables:
                    tables[clip] = _merged(tables[clip], _table(edit.before), _table(edit.after))
        return {clip: kept for clip, table in tables.items() if table and (kept := _kept(table, clip))}

    def recall_moved(self, source: Clip) -> Kept | None:
        """The setup of a clip with the same content that is no longer where it was."""
        files = sorted(self._folder.glob(f"*-{_shape(source)}.toml"), key=os.path.getmtime, reverse=True)
        lost = [
            table
            for table in map(_read, files)
            if "fingerprint" in table and not Path(table["clip"]).exists()
        ]
        lost.sort(key=lambda table: Path(table["clip"]).name != Path(source.source).name)
        content = likeness(source) if lost else ""
        for table in lost:
            if table["fingerprint"] == content and (kept := _kept(table, table["clip"])):
                return replace(kept, setup=moved(kept.setup, source.source))
        return None

    def with_others(self, setup: ClipSetup) -> ClipSetup:
        """With what other windows have changed in this clip's setup since it was opened here."""
        found = self._read(setup.clip)
        expected = self._expected.setdefault(setup.clip, found)
        kept = found != expected and _kept(_merged(_table(Kept(setup)), expected, found), setup.clip)
        return replace(kept.setup, labels=setup.labels) if kept else setup

    def _files(self, clip: str) -> list[Path]:
        return sorted(self._folder.glob(f"{_key(clip)}-*.toml"))

    def _read(self, clip: str) -> Table:
        return next(map(_read, self._files(clip)), {})

    def _write(self, edit: _Edit) -> None:
        shown, clip = edit.after, edit.after.setup.clip
        before, after = _table(edit.before), _table(shown)
        if before == after:
            return
        if shown.setup.source.is_path and not edit.fingerprint:
            with suppress(InputError):
                edit.fingerprint = likeness(edit.source)
        identity = {"clip": clip} | ({"fingerprint": edit.fingerprint} if edit.fingerprint else {})
        path, lock = (
            self._folder / f"{_key(clip)}-{_shape(edit.source)}.toml",
            QLockFile(str(self._folder / "lock")),
        )
        if self._folder.exists():
            lock.tryLock(_LOCK_WAIT_MS)
        try:
            found = self._read(clip)
            write_toml(_merged(found, before, after) | identity, path)
            for other in set(self._files(clip)) - {path}:
                other.unlink(missing_ok=True)
        finally:
            lock.unlock()
        self._expected[clip] = _merged(self._expected.get(clip, found), before, after) | identity
        edit.before = shown


def _merged(target: Table, before: Table, after: Table) -> Table:
    """`target` with the changes that lead from `before` to `after`."""
    result = dict(target)
    for key in {**before, **after}:
        old, new = before.get(key), after.get(key)
        if old == new:
            continue
        if key == "scope":
            new = _merged(target.get(key, {}), old or {}, new or {})
        elif key in _SETS:
            old, new = old or [], new or []
            stay = [each for each in target.get(key, []) if each in new or each not in old]
            new = stay + [each for each in new if each not in old and each not in stay]
        result[key] = new
    return {key: value for key, value in result.items() if value not in (None, [])}


def _table(kept: Kept) -> Table:
    """Painted labels have a store of their own."""
    return setup_to_dict(replace(kept.setup, labels=None)) | {"sized": kept.sized}


def _kept(table: Table, clip: str) -> Kept | None:
    values = {key: value for key, value in table.items() if key not in ("sized", "fingerprint")}
    try:
        setup = setup_from_dict(values | {"clip": clip}, Path())
    except InputError:
        return None
    return Kept(replace(setup, clip=clip, bookmarks=tuple(sorted(setup.bookmarks))), bool(table.get("sized")))


def _read(path: Path) -> Table:
    try:
        return read_toml(path)
    except InputError:
        return {}


def _key(clip: str) -> str:
    return sha256(os.fsencode(os.path.normcase(clip))).hexdigest()[:16]


def _shape(source: Clip) -> str:
    """In the file's name, so that looking for a moved clip reads few files."""
    return f"{source.width}x{source.height}x{len(source)}"
