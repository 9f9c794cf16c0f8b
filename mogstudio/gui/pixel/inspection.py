"""The selected pane at the inspected pixel, kept up with the session, for everything that shows it."""

import time
from dataclasses import replace

from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtGui import QGuiApplication

from mogstudio.gui.common.plots import Plot
from mogstudio.gui.common.widgets import once
from mogstudio.gui.jobs import Job
from mogstudio.gui.pixel.follower import Follower
from mogstudio.gui.pixel.what_if import WhatIfFollower
from mogstudio.gui.session import Session
from mogstudio.inspection.inspected_pixel import InspectedPixel, Look
from mogstudio.inspection.inspector_state import AUTO
from mogstudio.inspection.label_explanation import explain
from mogstudio.inspection.practice_pixel import parse_values, practise

_BUSY_SECONDS = 0.125
"""While the clip plays or a slider is dragged, it changes only this often, which leaves time to the panes."""
_WAIT_MS = 60
"""A new frame's masks and a new pixel's trace usually come sooner, which spares a half-finished picture."""


class Inspection(QObject):
    changed = pyqtSignal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.look, self.channel = Look(0), AUTO
        self.plot: Plot | None = None
        """The inspector's plot that is in sight."""
        self.wanted_zoom: tuple[float, ...] | None = None
        """For that plot to take, once it shows the right pixel."""
        self.follower = Follower(session, self.refresh)
        self.what_if = WhatIfFollower(session, self.refresh)
        self._practice = Job[InspectedPixel](session.tasks, self.refresh)
        self._refreshed = 0.0
        self._later = once(self, self.refresh)
        for signal in (session.experiment_changed, session.index_changed, session.progressed):
            signal.connect(self._refresh_soon)
        for signal in (
            session.panes_changed,
            session.view_changed,
            session.playing_changed,
            session.traces_ready,
            session.display_ready,
        ):
            signal.connect(self.refresh)
        session.closing.connect(self._later.stop)

    @property
    def pending(self) -> bool:
        """Whether `look` is about to be brought up to date."""
        return self._later.isActive() and not (self._session.playing or QGuiApplication.mouseButtons())

    def seek(self, index: int) -> None:
        """Go to a frame, or to a step of the practice pixel."""
        if self._session.view.practice:
            self._session.show(practice_step=index + 1)
        else:
            self._session.seek(index)

    def _refresh_soon(self) -> None:
        self._follow_what_if()
        if not self._later.isActive():
            self._later.start(_WAIT_MS)

    def refresh(self) -> None:
        session, dragging = self._session, bool(QGuiApplication.mouseButtons())
        if (wait := self._refreshed + _BUSY_SECONDS - time.perf_counter()) > 0 and (
            session.playing or dragging
        ):
            self._later.start(round(1000 * wait) + 1)
            return
        self._later.stop()
        self._refreshed = time.perf_counter()
        self.look = self._practice_look() if session.view.practice else self.follower.look(session.position)
        # The automatic channel holds still during a drag, so that the axes do.
        if dragging and self.channel != AUTO and session.view.channel == AUTO:
            self._later.start(round(1000 * _BUSY_SECONDS))
        else:
            self.channel = self.look.telling_channel(session.view.channel)
        self._follow_what_if()
        self.changed.emit()

    def _follow_what_if(self) -> None:
        view = self._session.view
        self.what_if.follow(self._session.position if view.hints and not view.practice else None)

    def _practice_look(self) -> Look:
        view, pane, job = self._session.view, self._session.selected, self._practice
        if not (pane and (recipe := pane.recipe)):
            return Look(0, note="Choose a method to practise with.")
        job.ask(
            (recipe, view.practice),
            lambda _: InspectedPixel(practise(recipe, parse_values(view.practice)), recipe),
        )
        if (subject := job.value) is None:
            return Look(0, note=job.problem or "Working…")
        index = min(view.practice_step or len(subject.trace), len(subject.trace)) - 1
        verdict = explain(subject.trace, index, None, self.follower.why(job, subject, index))
        return Look(index, subject, replace(verdict, remark=""), stale=not job.current, history=subject)
