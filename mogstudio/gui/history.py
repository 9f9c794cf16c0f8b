"""The steps of the one undo history."""

import time
from collections.abc import Callable
from typing import Any

from PyQt6.QtGui import QUndoCommand

_PAUSE_SECONDS = 1.0


class UndoStep(QUndoCommand):
    """Something that has been done already. `go` takes the state to go to: `before` or `after`.

    Steps with the same `gesture` in quick succession, such as one drag, undo as one.
    """

    def __init__(self, go: Callable[[Any], object], before: object, after: object, gesture: str = "") -> None:
        super().__init__()
        self._go, self._before, self._after, self._gesture = go, before, after, gesture
        self._when, self._undone = time.monotonic(), False

    def undo(self) -> None:
        self._undone, self._gesture = True, ""
        self._go(self._before)

    def redo(self) -> None:
        if self._undone:
            self._go(self._after)

    def id(self) -> int:
        return 1

    def mergeWith(self, other: QUndoCommand | None) -> bool:
        assert isinstance(other, UndoStep)
        goes_on = bool(self._gesture) and other._gesture == self._gesture
        if goes_on and other._when - self._when < _PAUSE_SECONDS:
            self._after, self._when = other._after, other._when
            return True
        return False
