"""From a lesson's step to what the window shows, and back."""

from dataclasses import dataclass, replace

from PyQt6.QtCore import QPointF

from mogstudio.errors import InputError, unknown_name
from mogstudio.experiments.experiment import Experiment
from mogstudio.experiments.fields import located
from mogstudio.experiments.lessons.lesson import Lesson, LessonStep
from mogstudio.experiments.pictures import views_of
from mogstudio.gui.inspector.panel import Inspector
from mogstudio.gui.opener import OPENING, Opener
from mogstudio.gui.panes.viewport import Viewport
from mogstudio.gui.session import Session
from mogstudio.methods.model import check_pixel


def check_views(lesson: Lesson) -> None:
    """A view that only some of a step's panes have is fine: the others show their masks."""
    for number, step in enumerate(lesson.steps, 1):
        known = {view: None for pane in step.experiment.panes for view in views_of(pane)}
        for pane in step.experiment.panes:
            if pane.view not in known:
                raise InputError(f"step {number}: {unknown_name('view', pane.view, known)}")


@dataclass
class Staging:
    session: Session
    opener: Opener
    viewport: Viewport
    inspector: Inspector

    def stage(self, step: LessonStep, place: str) -> None:
        """Show the step. Undo brings back the settings from before it. Errors name its `place`."""
        session, wanted = self.session, step.experiment

        def arrange() -> None:
            try:
                with located(place):
                    self._arrange(step)
            except InputError as error:
                session.fail(error)

        if session.source and _inputs(session.experiment) == _inputs(wanted):
            session.tasks.cancel(OPENING)
            arrange()
        else:
            panes = tuple(pane for pane in session.experiment.panes if pane.recipe) or wanted.panes
            self.opener.load(replace(wanted, panes=panes), arrange)

    def capture(self) -> LessonStep:
        """What the window shows, as a step without words."""
        session, viewport, inspector = self.session, self.viewport, self.inspector
        if session.clip is None or not session.experiment.clip:
            raise InputError("A step needs a clip that can be opened again. Open one, or save the camera's.")
        step = LessonStep(
            session.snapshot(), inspected=inspector.position, tab=inspector.tab, channel=inspector.channel
        )
        if viewport.zoom == 1:
            return step
        middle = viewport.region.center()
        centre = session.clip.source_pixel(int(middle.x()), int(middle.y()))
        return replace(step, zoom=round(viewport.zoom, 2), centre=centre)

    def _arrange(self, step: LessonStep) -> None:
        session, viewport, wanted = self.session, self.viewport, step.experiment
        assert session.source is not None
        if wanted.frame is not None:
            session.source.index(wanted.frame)
        if wanted.pixel:
            check_pixel(*wanted.pixel, session.source.width, session.source.height)
        session.set_playing(False)
        session.change(wanted)
        session.seek_number(wanted.frame or 0)
        viewport.reset()
        centre = session.clip.working_pixel(*step.centre) if session.clip and step.centre else session.pixel
        viewport.zoom_by(step.zoom)
        if centre:
            viewport.pan_by(QPointF(*centre) + QPointF(0.5, 0.5) - viewport.region.center())
        inspector = self.inspector
        if step.inspected is not None:
            inspector.show_pane(step.inspected)
        inspector.show_tab(step.tab)
        inspector.show_channel(step.channel)


def _inputs(experiment: Experiment) -> tuple[object, ...]:
    return experiment.clip, experiment.truth, experiment.labels, experiment.levels
