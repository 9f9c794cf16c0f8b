"""From a lesson's step to what the window shows, and back."""

from dataclasses import dataclass, replace

from PyQt6.QtCore import QPointF

from mogstudio.errors import InputError, unknown_name
from mogstudio.experiments.fields import located
from mogstudio.experiments.pictures import views_of
from mogstudio.gui.opener import OPENING, Opener
from mogstudio.gui.pixel.inspection import Inspection
from mogstudio.gui.session import Session
from mogstudio.gui.view import View
from mogstudio.lessons.lesson import Lesson, LessonStep, reading_of
from mogstudio.methods.model import check_pixel


def check_views(lesson: Lesson) -> None:
    """A view that only some of a step's panes have is fine: the others show their masks."""
    for number, step in enumerate(lesson.steps, 1):
        panes = step.experiment.panes
        known = {view: None for pane in panes for view in views_of(pane, panes)}
        for pane in panes:
            if pane.view not in known:
                raise InputError(f"step {number}: {unknown_name('view', pane.view, known)}")


@dataclass
class Staging:
    session: Session
    opener: Opener
    inspection: Inspection

    def show_only(self, step: LessonStep | None) -> None:
        """Leave in sight the panes and sliders that the step needs; or, with None, all of them."""
        if step:
            view = self.session.view.showing(step.inspector)
            # A hint could answer the question, or name a slider that isn't in sight.
            hints = not step.question and step.show_sliders != ()
            self.inspection.wanted_zoom = step.plot_zoom
            shown = replace(view, panes=step.show_panes, sliders=step.show_sliders, filled=step.fill)
            self.session.show(shown, hints=hints, alone=False)
        else:
            self.session.show(View(presenting=self.session.view.presenting))

    def stage(self, step: LessonStep, place: str) -> None:
        """Show the step over the user's work. Errors name its `place`."""
        step = step.with_newest_code()
        session, wanted = self.session, step.experiment

        def arrange() -> None:
            with session.reporting(), located(place):
                self._arrange(step)

        if session.source and reading_of(session.experiment) == reading_of(wanted):
            session.tasks.cancel(OPENING)
            self.opener.set_aside()
            arrange()
        else:
            self.opener.load(wanted, arrange, in_lesson=True)

    def capture(self) -> LessonStep:
        """What the window shows, as a step without words."""
        session, viewport, view = self.session, self.session.viewport, self.session.view
        if session.clip is None or not session.experiment.clip:
            raise InputError("A step needs a clip that can be opened again. Open one, or save the camera's.")
        step = LessonStep(
            session.snapshot(),
            inspected=session.position,
            inspector=view.saved,
            show_panes=view.panes,
            show_sliders=view.sliders,
            fill=view.filled,
            plot_zoom=plot.zoom if (plot := self.inspection.plot) and plot.isVisible() else (),
        )
        if viewport.zoom == 1:
            return step
        middle = viewport.region.center()
        centre = session.clip.source_pixel(int(middle.x()), int(middle.y()))
        return replace(step, zoom=round(viewport.zoom, 2), centre=centre)

    def _arrange(self, step: LessonStep) -> None:
        session, viewport, wanted = self.session, self.session.viewport, step.experiment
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
        if wanted.panes:
            session.select_pane(
                wanted.panes.index(step.inspected_pane) if step.inspected is None else step.inspected
            )
        self.show_only(step)
        self.inspection.refresh()
