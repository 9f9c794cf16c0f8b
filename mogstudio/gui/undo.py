"""Undo and redo of the panes, their values and the scope."""

import time
from collections import deque
from dataclasses import replace

from mogstudio.experiments.experiment import Experiment

_DEPTH = 200
_PAUSE_SECONDS = 1.0


class UndoHistory:
    def __init__(self) -> None:
        self.past: deque[Experiment] = deque(maxlen=_DEPTH)
        self.future: deque[Experiment] = deque()
        self._gesture = ""
        self._when = 0.0

    def record(self, before: Experiment, after: Experiment, gesture: str) -> None:
        """Changes with the same `gesture` in quick succession, such as one drag, undo as one."""
        if _restored(after, before) == after:
            return
        continues = gesture and gesture == self._gesture and time.monotonic() - self._when < _PAUSE_SECONDS
        if not continues:
            self.past.append(before)
        self.future.clear()
        self._gesture, self._when = gesture, time.monotonic()

    def undo(self, now: Experiment) -> Experiment:
        return self._move(self.past, self.future, now)

    def redo(self, now: Experiment) -> Experiment:
        return self._move(self.future, self.past, now)

    def _move(self, source: deque[Experiment], target: deque[Experiment], now: Experiment) -> Experiment:
        if not source:
            return now
        self._gesture = ""
        target.append(now)
        return _restored(now, source.pop())


def _restored(now: Experiment, then: Experiment) -> Experiment:
    return replace(now, panes=then.panes, scope=then.scope)
