"""Moves the playhead with the clock."""

import time

from PyQt6.QtCore import QObject, Qt

from mogstudio.gui.common.widgets import once
from mogstudio.gui.session import Session

_SCREEN_RATE = 90
_LONGEST_SKIP = 8


class Playback(QObject):
    """A frame is asked for only when the last has been shown, so slow work never queues."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.speed = 1.0
        self.loop = True
        self._session = session
        self._due = 0.0
        self._timer = once(self, self._advance)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        session.playing_changed.connect(self._restart)
        session.display_ready.connect(self._schedule)

    def toggle(self) -> None:
        session = self._session
        if session.clip and not session.playing and session.index == len(session.clip) - 1:
            session.seek(0)
        session.set_playing(bool(session.clip) and not session.playing)

    @property
    def _interval(self) -> float:
        clip = self._session.clip
        return 1 / (clip.fps * self.speed) if clip else 1.0

    def _restart(self) -> None:
        self._timer.stop()
        self._due = time.perf_counter() + self._interval

    def _schedule(self) -> None:
        session = self._session
        if session.playing and session.display and session.display.order.index == session.index:
            if session.display.view.frame is None:
                session.set_playing(False)
            elif not self._timer.isActive():
                self._timer.start(max(0, round((self._due - time.perf_counter()) * 1000)))

    def _advance(self) -> None:
        session, now, interval = self._session, time.perf_counter(), self._interval
        if not (session.playing and session.clip):
            return
        frames = max(int(1 / (interval * _SCREEN_RATE)), 1)
        # Exact runs must go through every frame anyway, so only a late preview is worth skipping for.
        if not session.exact:
            frames = max(frames, min(1 + int((now - self._due) / interval), _LONGEST_SKIP))
        self._due = max(self._due + frames * interval, now - interval)
        last = len(session.clip) - 1
        if session.index < last:
            session.seek(session.index + frames)
        elif self.loop and last > 0:
            session.seek(0)
        else:
            session.set_playing(False)
