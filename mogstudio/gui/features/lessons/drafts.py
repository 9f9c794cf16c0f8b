"""Lessons with unsaved changes, kept with the settings so that neither quitting nor a crash loses them."""

import json
from typing import Any

from PyQt6.QtCore import QObject, QSettings, pyqtSignal

from mogstudio.errors import InputError
from mogstudio.gui.common.widgets import once
from mogstudio.lessons.file import lesson_to_dict
from mogstudio.lessons.lesson import Lesson

_GROUP = "lesson-drafts/"
_DELAY_MS = 500


class Drafts(QObject):
    failed = pyqtSignal(Exception)
    """Once, when the drafts stop reaching the disk."""

    def __init__(self, parent: QObject, settings: QSettings) -> None:
        super().__init__(parent)
        self._settings = settings
        self._waiting: dict[str, Lesson] = {}
        self._unwritten = False
        self._warned = False
        self._timer = once(self, self.flush)

    def titles(self) -> dict[str, str]:
        """By key."""
        self.flush()
        names = [name for name in self._settings.allKeys() if name.startswith(_GROUP)]
        return {
            name.split("/")[1]: self._settings.value(name, "", str)
            for name in names
            if name.endswith("/title")
        }

    def table(self, key: str) -> dict[str, Any]:
        self.flush()
        return json.loads(self._settings.value(f"{_GROUP}{key}/lesson", "{}", str))

    def keep(self, key: str, lesson: Lesson) -> None:
        self._waiting[key] = lesson
        if not self._timer.isActive():
            self._timer.start(_DELAY_MS)

    def forget(self, key: str) -> None:
        self._waiting.pop(key, None)
        self._settings.remove(_GROUP + key)
        self._unwritten &= any(name.startswith(_GROUP) for name in self._settings.allKeys())

    @property
    def problem(self) -> str:
        return (
            f"Your lesson's changes can't be written to {self._settings.fileName()}. The disk may be full. "
            "Use Save lesson to keep them in another place."
        )

    def accept_loss(self) -> None:
        self._unwritten = False

    def flush(self, quietly: bool = False) -> bool:
        """Whether every draft is on the disk."""
        self._unwritten |= bool(self._waiting)
        while self._waiting:
            key, lesson = self._waiting.popitem()
            self._settings.setValue(f"{_GROUP}{key}/title", lesson.title)
            self._settings.setValue(f"{_GROUP}{key}/lesson", json.dumps(lesson_to_dict(lesson)))
        if self._unwritten:
            # A QSettings keeps its first error for ever, so a new one has to say how this write went.
            attempt = QSettings(self._settings.fileName(), QSettings.Format.IniFormat)
            attempt.sync()
            self._unwritten = attempt.status() != QSettings.Status.NoError
        if self._unwritten and not (self._warned or quietly):
            self.failed.emit(InputError(self.problem))
        self._warned = self._unwritten
        return not self._unwritten
