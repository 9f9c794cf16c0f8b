"""The open lesson and its present step. The panel and the presentation draw it."""

from dataclasses import replace
from pathlib import Path
from secrets import token_hex

from PyQt6.QtCore import QObject, pyqtSignal

from mogstudio.common import Progress
from mogstudio.experiments.fields import located
from mogstudio.experiments.lessons.file import is_lesson, lesson_for, load_lesson, save_lesson
from mogstudio.experiments.lessons.lesson import Lesson, LessonStep
from mogstudio.gui.features.lessons.drafts import Drafts
from mogstudio.gui.features.lessons.staging import Staging, check_views
from mogstudio.gui.opener import OPENING, Adjust, Opener, unchanged
from mogstudio.gui.session import Session


class Course(QObject):
    changed = pyqtSignal()
    started = pyqtSignal()
    """Another lesson is open."""

    def __init__(self, session: Session, opener: Opener, staging: Staging) -> None:
        super().__init__(session)
        self._session, self._opener, self.staging = session, opener, staging
        self.lesson: Lesson | None = None
        self.position = 0
        self.path: Path | None = None
        """The user's own file that the lesson came from, or went to."""
        self.editing = False
        self.drafts = Drafts(self, session.settings)
        self._draft = ""
        session.closing.connect(self.drafts.flush)
        opener.opened.connect(self._leave_for_other_clip)

    @property
    def step(self) -> LessonStep | None:
        return self.lesson.steps[self.position] if self.lesson else None

    @property
    def unsaved(self) -> bool:
        return bool(self._draft)

    def open(self, text: str, adjust: Adjust = unchanged) -> bool:
        if is_lesson(text):
            self._load(Path(text).absolute(), adjust, own=True)
        return is_lesson(text)

    def start_for(self, clip: str) -> None:
        """Start the lesson that comes with a scene."""
        if path := lesson_for(clip):
            self._load(path, unchanged, own=False)

    def resume(self, draft: str) -> None:
        self._begin(self.drafts.read(draft), None, draft)
        self.go_to(0)

    def go_to(self, position: int, adjust: Adjust = unchanged) -> None:
        if self.lesson and 0 <= position < len(self.lesson.steps):
            self.position, step = position, self.lesson.steps[position]
            self.changed.emit()
            self.staging.stage(replace(step, experiment=adjust(step.experiment)), f"Step {position + 1}")

    def go_by(self, steps: int) -> None:
        self.go_to(self.position + steps)

    def go_on(self) -> None:
        if self.lesson:
            self.go_by(1)
        else:
            self.start_for(self._session.experiment.clip)

    def edit(self, lesson: Lesson, position: int) -> None:
        """Take a changed lesson, and leave the panes as they are."""
        if lesson != self.lesson:
            self._draft = self._draft or token_hex(4)
            self.drafts.keep(self._draft, lesson)
        self.lesson, self.position = lesson, position
        self.changed.emit()

    def save(self, lesson: Lesson, path: Path) -> None:
        """At once, so that quitting straight after saving can't lose the file."""
        save_lesson(lesson, path)
        self._opener.remember(str(path))
        self._session.say(f"Saved {path}")
        if lesson == self.lesson:
            self.path = path
            self._drop_draft()
            self.changed.emit()

    def discard(self) -> None:
        self._drop_draft()
        self.close()

    def close(self) -> None:
        """Unsaved changes stay among the drafts."""
        if self._draft:
            self._session.say("The unsaved lesson is kept under Scenes → Lessons.")
        self.lesson, self.position, self.path, self._draft = None, 0, None, ""
        self.changed.emit()

    def _drop_draft(self) -> None:
        if self._draft:
            self.drafts.forget(self._draft)
        self._draft = ""

    def _load(self, path: Path, adjust: Adjust, own: bool) -> None:
        def read(progress: Progress) -> Lesson:
            lesson = load_lesson(path)
            with located(path.name):
                check_views(lesson)
            return lesson

        def begin(lesson: Lesson) -> None:
            if own:
                self._opener.remember(str(path))
            self._begin(lesson, path if own else None)
            self.go_to(0, adjust)

        self._session.tasks.run(f"Opening {path.name}", read, begin, slot=OPENING)

    def _begin(self, lesson: Lesson, path: Path | None, draft: str = "") -> None:
        if self._draft not in ("", draft):
            self.close()
        self.lesson, self.position, self.path, self._draft = lesson, 0, path, draft
        self.started.emit()

    def _leave_for_other_clip(self) -> None:
        """A lesson that is being written stays open, since its next step may be about the new clip."""
        step, clip = self.step, self._session.experiment.clip
        if step and step.experiment.clip != clip and not (self.editing or self._draft):
            self.close()
