"""How any part of the window tells the user something. The notice bar shows it."""

import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtGui import QGuiApplication

from mogstudio.errors import InputError
from mogstudio.gui.common.messages import describe

ERROR = "error"
"""The topic of the notice that `fail` gives."""


@dataclass(frozen=True)
class Notice:
    """It stays until the user closes it, or another of its `topic` comes. One with no text only ends that."""

    topic: str
    text: str = ""
    actions: Mapping[str, Callable[[], object]] = field(default_factory=dict)
    wrong: bool = False
    closed: Callable[[], object] = lambda: None


class Messenger(QObject):
    failed = pyqtSignal(Exception)
    noticed = pyqtSignal(Notice)
    said = pyqtSignal(str)
    hinted = pyqtSignal(str)
    """What the pointer is at, or nothing."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.failed.connect(self._show_error)

    def say(self, text: str) -> None:
        """Something that needs no answer, and may soon go."""
        self.said.emit(text)

    def fail(self, error: BaseException) -> None:
        self.failed.emit(error)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Bad input ends the block, and the notice bar says why."""
        try:
            yield
        except InputError as error:
            self.fail(error)

    def notify(
        self,
        topic: str,
        text: str = "",
        actions: Mapping[str, Callable[[], object]] | None = None,
        **more: Any,
    ) -> None:
        """See `Notice`."""
        self.noticed.emit(Notice(topic, text, actions or {}, **more))

    def copy(self, text: str, what: str) -> None:
        QGuiApplication.clipboard().setText(text)  # type: ignore[union-attr]
        self.say(f"Copied {what}.")

    def _show_error(self, error: Exception) -> None:
        if isinstance(error, InputError):
            self.notify(ERROR, str(error), wrong=True)
        else:
            details = partial(self.copy, "".join(traceback.format_exception(error)), "the details")
            text = f"Something went wrong. Your settings are safe. {describe(error)}"
            self.notify(ERROR, text, {"Copy the details": details}, wrong=True)
