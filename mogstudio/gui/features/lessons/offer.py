"""The bar that offers a scene's lesson."""

from mogstudio.clips.scenes.catalogue import DEFAULT, SCENES
from mogstudio.experiments.lessons.file import lesson_for
from mogstudio.gui.common.docks import Bar
from mogstudio.gui.common.widgets import button
from mogstudio.gui.features.lessons.course import Course
from mogstudio.gui.opener import Opener
from mogstudio.gui.session import Session

_INTRODUCED = "introduced"
"""The setting that says the introduction needs no more offering."""


class Offer(Bar):
    def __init__(self, session: Session, opener: Opener, course: Course) -> None:
        self.start = button("Start the lesson", course.go_on, tip="N")
        super().__init__(self.start, button("Hide this offer", self._withdraw, "close"))
        self._session, self._course = session, course
        opener.opened.connect(self._offer)
        course.started.connect(self._withdraw)

    @property
    def _scene(self) -> str:
        experiment = self._session.experiment
        return (experiment.source.name or DEFAULT) if lesson_for(experiment.clip) else ""

    def _offer(self) -> None:
        step, scene = self._course.step, self._scene
        if not scene or step:
            self.say("")
        elif scene != DEFAULT:
            self.say(SCENES[scene].summary)
        else:
            introduced = self._session.settings.contains(_INTRODUCED)
            self.say(
                "" if introduced else "New here? A one-minute lesson explains the five panes and one pixel."
            )

    def _withdraw(self) -> None:
        if self._scene == DEFAULT and self.text.text():
            self._session.settings.setValue(_INTRODUCED, True)
        self.say("")
