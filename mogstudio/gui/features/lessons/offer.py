"""The bar that offers a scene's lesson."""

from mogstudio.clips.scenes.catalogue import DEFAULT, SCENES
from mogstudio.clips.source import Source
from mogstudio.experiments.lessons.file import lesson_for
from mogstudio.gui.common.docks import Bar
from mogstudio.gui.common.widgets import button
from mogstudio.gui.features.lessons.course import Course
from mogstudio.gui.opener import Opener
from mogstudio.gui.session import Session

_INTRODUCED = "introduced"
"""The setting that says the introduction needs no more offering."""
_INVITATION = "New to mixtures? The first course starts from one pixel and builds the idea step by step."


class Offer(Bar):
    def __init__(self, session: Session, opener: Opener, course: Course) -> None:
        self.start = button("Start the lesson", self._begin)
        super().__init__(self.start, button("Hide this offer", self._decline, "close"))
        self._session, self._course = session, course
        opener.opened.connect(self._offer)
        course.started.connect(self._withdraw)

    @property
    def _scene(self) -> str:
        clip = self._session.experiment.clip
        return (Source.parse(clip).name or DEFAULT) if lesson_for(clip) else ""

    def _begin(self) -> None:
        if self._scene == DEFAULT or self._course.first_course_position is not None:
            self._course.start_first_course(self._course.first_course_position or 0)
        else:
            self._course.go_on()

    def _offer(self) -> None:
        scene, position = self._scene, self._course.first_course_position
        if not scene or self._course.step:
            text = verb = ""
        elif position is not None:
            text, verb = f"You stopped at step {position + 1} of the first course.", "Continue"
        elif scene != DEFAULT:
            text, verb = SCENES[scene].summary, "Start the lesson"
        else:
            text, verb = (
                "" if self._session.settings.contains(_INTRODUCED) else _INVITATION,
                "Start the course",
            )
        self.start.setText(verb or self.start.text())
        self.start.setAccessibleName(self.start.text())
        self.say(text)

    def _decline(self) -> None:
        self._withdraw()
        self._course.close()

    def _withdraw(self) -> None:
        if self._scene == DEFAULT and self.text.text():
            self._session.settings.setValue(_INTRODUCED, True)
        self.say("")
