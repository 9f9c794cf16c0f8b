"""Notices when a plugin's file, or one of its modules, is saved.

It polls, because the system's notifications lose a file that is replaced, and miss network drives.
"""

import threading
from collections.abc import Collection
from pathlib import Path

from PyQt6.QtCore import QObject, pyqtSignal

from mogstudio.errors import InputError
from mogstudio.methods.code import Code

_POLL_SECONDS = 0.08
_POLLS_IF_EMPTY = 12
"""An editor may delete or empty the file before it writes, so that has to last longer to count."""


class Watcher(QObject):
    changed = pyqtSignal(Path, object)
    """A file has changed and then held still, or is new to the watcher. With its `Code`, if it has any."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._paths: frozenset[Path] = frozenset()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._poll, name="watch", daemon=True)

    def watch(self, paths: Collection[Path]) -> None:
        self._paths = frozenset(paths)
        if paths and self._thread.ident is None:
            self._thread.start()

    def close(self) -> None:
        self._closed.set()

    def _poll(self) -> None:
        seen: dict[Path, tuple[Code | None, int]] = {}
        while not self._closed.wait(_POLL_SECONDS):
            for path in self._paths:
                code = _read(path)
                polls = seen[path][1] + 1 if path in seen and seen[path][0] == code else 0
                seen[path] = code, polls
                if polls == (1 if code and code.source else _POLLS_IF_EMPTY) and not self._closed.is_set():
                    self.changed.emit(path, code)


def _read(path: Path) -> Code | None:
    try:
        return Code.read(path)
    except InputError:
        return None
