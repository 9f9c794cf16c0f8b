"""Opens clips off the GUI thread. If that fails, the open clip and the settings stay."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PyQt6.QtCore import QObject, pyqtSignal

from mogstudio.clips.clip import Clip
from mogstudio.clips.opening import open_clip
from mogstudio.clips.scope import Scope
from mogstudio.errors import InputError
from mogstudio.experiments.experiment import Experiment, paper_panes
from mogstudio.gui.session import Session
from mogstudio.replay.engine.budget import fitting_scope

Adjust = Callable[[Experiment], Experiment]
Then = Callable[[], object]
Failed = Callable[[Exception], object]
OPENING = "opening"
"""The task slot of everything that replaces the clip, so that the newest wins."""
_RECENT_FILES = 10


def unchanged(experiment: Experiment) -> Experiment:
    return experiment


def open_source(experiment: Experiment) -> Clip:
    return open_clip(experiment.clip, experiment.truth, levels=experiment.levels, labels=experiment.labels)


class Opener(QObject):
    opened = pyqtSignal()
    """Another clip is on show, and not just another part of the same one."""
    opening_clip = pyqtSignal()
    """A clip is being opened by itself, without an experiment."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.handlers: list[Callable[[str, Adjust], bool]] = []
        """Features that open other things than clips. At most one returns True, for a path of its kind."""
        self.rescuers: list[Callable[[Exception], bool]] = []
        """Features that can do better than show an error. One returns True if it took this one on."""
        self.guards: list[Callable[[Then], bool]] = []
        """Features that would lose something with the clip. One returns True if it asks the user."""

    @property
    def recent(self) -> list[str]:
        return self._session.settings.value("recent", [], list)

    def remember(self, path: str) -> None:
        paths = dict.fromkeys([path, *self.recent])
        self._session.settings.setValue("recent", list(paths)[:_RECENT_FILES])

    def asks_first(self, leave: Then) -> bool:
        """Whether the user is being asked before the clip goes. If they agree, `leave` is called."""
        return any(guard(leave) for guard in self.guards)

    def open(self, path: str, adjust: Adjust = unchanged, then: Then | None = None) -> None:
        """Open whatever the path names. A clip keeps the present panes, then `adjust` has its say."""
        if self.asks_first(partial(self.open, path, adjust, then)):
            return
        if any(handler(path, adjust) for handler in self.handlers):
            return
        self.opening_clip.emit()
        wanted = adjust(Experiment(path))

        def show(source: Clip) -> None:
            session = self._session
            panes = tuple(pane for pane in session.experiment.panes if pane.recipe) or paper_panes()
            scope = fitting_scope(source, _scope_with(source, wanted.frame), len(panes), session.budget)
            if wanted.frame is not None and scope.last is not None and wanted.frame > scope.last:
                scope = fitting_scope(source, Scope(first=wanted.frame), len(panes), session.budget)
            start = Experiment(source.source, scope=scope, panes=panes, pixel=source.suggested_pixel)
            self._show(source, adjust(start))
            if source.suggested_pixel is None:
                self.remember(source.source)
            elif wanted.frame is None:
                session.set_playing(True)
            if then:
                then()

        self._in_background(wanted, show)

    def load(self, experiment: Experiment, then: Then | None = None, failed: Failed | None = None) -> None:
        """Open an experiment's clip, and show the experiment just as it is."""

        def show(source: Clip) -> None:
            self._show(source, experiment)
            if then:
                then()

        if not self.asks_first(partial(self.load, experiment, then, failed)):
            self._in_background(experiment, show, failed)

    def attach_truth(self, path: str) -> None:
        session, truth = self._session, str(Path(path).absolute())

        def show(source: Clip) -> None:
            session.set_truth(source, replace(session.experiment, truth=truth))

        self._in_background(replace(session.experiment, truth=truth), show)

    def fail(self, error: Exception) -> None:
        if not any(rescue(error) for rescue in self.rescuers):
            self._session.failed.emit(error)

    def _in_background(
        self, experiment: Experiment, show: Callable[[Clip], None], failed: Failed | None = None
    ) -> None:
        fail = failed or self.fail

        def work(progress: object) -> Clip:
            source = open_source(experiment)
            source[
                source.default_start
            ]  # a clip whose first frame can't be read must not replace the open one
            return source

        def done(source: Clip) -> None:
            try:
                show(source)
            except InputError as error:
                fail(error)

        title = f"Opening {Path(experiment.clip).name}"
        self._session.tasks.run(title, work, done, failed=fail, slot=OPENING)

    def _show(self, source: Clip, experiment: Experiment) -> None:
        if experiment.pixel and not (
            0 <= experiment.pixel[0] < source.width and 0 <= experiment.pixel[1] < source.height
        ):
            raise InputError(
                f"Pixel {experiment.pixel} is outside {source.name}, which is {source.width}×{source.height}."
            )
        self._session.load(source, experiment)
        self._session.set_playing(False)
        self.opened.emit()


def _scope_with(source: Clip, number: int | None) -> Scope:
    """The default range, or the whole clip if that leaves out the frame asked for."""
    if number is not None and source.index(number) < source.default_start:
        return Scope(first=source.number(0))
    return Scope()
