"""The open lesson and its present step. The panel draws it."""

from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path
from secrets import token_hex

from PyQt6.QtCore import QObject, pyqtSignal

from mogstudio.common import Progress
from mogstudio.experiments.fields import located
from mogstudio.experiments.file import ClipMissing
from mogstudio.gui.common.messages import ask_for_clip, confirm, describe
from mogstudio.gui.consent import Opening
from mogstudio.gui.features.lessons.drafts import Drafts
from mogstudio.gui.features.lessons.staging import Staging, check_views
from mogstudio.gui.opener import Adjust, Then, unchanged
from mogstudio.gui.studio import Studio
from mogstudio.lessons.answers import Feedback, check_prediction, check_task
from mogstudio.lessons.file import (
    FIRST_COURSE,
    check_clips,
    is_lesson,
    lesson_for,
    lesson_from_dict,
    load_lesson,
    save_lesson,
    with_clip_moved,
)
from mogstudio.lessons.lesson import Lesson, LessonStep
from mogstudio.methods.code import Code

_POSITION = "first-course-step"
_CHECKING = "checking an answer"


class Course(QObject):
    changed = pyqtSignal()
    started = pyqtSignal()
    """Another lesson is open."""

    def __init__(self, studio: Studio) -> None:
        session, opener = studio.session, studio.opener
        super().__init__(session)
        self._parent, self._session, self._opener = studio.window, session, opener
        self.staging = Staging(session, opener, studio.inspection)
        self.lesson: Lesson | None = None
        self.position = 0
        self.path: Path | None = None
        """The user's own file that the lesson came from, or went to."""
        self.editing = False
        self.feedback = ""
        """What the engine has said to the answer to this step's question."""
        self.correct: bool | None = None
        """None if `feedback` is no verdict."""
        self.solved: set[LessonStep] = set()
        self.drafts = Drafts(self, session.settings)
        self._draft = ""
        self._opened_from: Path | None = None
        """The file or pack that was opened, which may be one of ours."""
        self._checked_code = self._code
        session.panes_changed.connect(self._withdraw_verdict)
        self.drafts.failed.connect(session.fail)
        session.closing.connect(self.drafts.flush)
        opener.guards.append(self._ask_before_losing)
        opener.opened.connect(self._leave_for_other_clip)

    @property
    def step(self) -> LessonStep | None:
        return self.lesson.steps[self.position] if self.lesson else None

    @property
    def at_last_step(self) -> bool:
        return bool(self.lesson and self.position == len(self.lesson.steps) - 1)

    @property
    def unsaved(self) -> bool:
        return bool(self._draft)

    def open(self, text: str, adjust: Adjust = unchanged) -> bool:
        if is_lesson(text):
            self._load(Path(text).absolute(), adjust, own=True)
        return is_lesson(text)

    @property
    def first_course_position(self) -> int | None:
        """The step of the first course at which the studio was last closed."""
        saved = str(self._session.settings.value(_POSITION))
        return int(saved) if saved.isdecimal() else None

    def start_first_course(self, position: int = 0) -> None:
        self._load(FIRST_COURSE, unchanged, own=False, position=position)

    def start_for(self, clip: str) -> None:
        """Start the lesson that comes with a scene."""
        if path := lesson_for(clip):
            self._load(path, unchanged, own=False)

    def resume(self, draft: str) -> None:
        def begin(lesson: Lesson) -> None:
            self._begin(lesson, None, draft)
            self.go_to(0)

        read = partial(lesson_from_dict, self.drafts.table(draft), Path())
        Opening(
            self._parent, self._session, "the lesson", lambda _: read(), begin, can_leave_out=False
        ).start()

    def go_to(self, position: int, adjust: Adjust = unchanged) -> None:
        if self.lesson and 0 <= position < len(self.lesson.steps):
            self.position, step = position, self.lesson.steps[position]
            self._session.tasks.cancel(_CHECKING)
            if self._opened_from == FIRST_COURSE:
                self._session.settings.setValue(_POSITION, position)
            self._say("")
            self.staging.stage(replace(step, experiment=adjust(step.experiment)), f"Step {position + 1}")

    def answer(self, given: str) -> None:
        """Check a prediction, or the present settings against a task, and then show the result."""
        step, present, shown = (
            self.step,
            self._session.experiment,
            self._session.case() if self._session.clip else None,
        )
        if step is None or (question := step.question) is None:
            return
        position = self.position

        def check(progress: Progress) -> Feedback:
            if question.is_task:
                return check_task(step, present, progress, shown)
            return check_prediction(step, given, progress, shown)

        def show(feedback: Feedback) -> None:
            if feedback.correct:
                self.solved.add(step)
                if self._opened_from:
                    self._session.settings.setValue(self._tick_setting(position, step), True)
            self._say(feedback.text, feedback.correct)
            # A task keeps the sliders where they are now, which may have moved during the check.
            if not question.is_task or self._session.experiment.panes == present.panes:
                self.staging.stage(feedback.shown, f"Step {self.position + 1}")

        self._checked_code = self._code
        self._say("Checking…")
        self._session.tasks.run(
            "Checking the answer",
            check,
            show,
            failed=lambda error: self._say(describe(error)),
            slot=_CHECKING,
        )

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
        """The user's work comes back. Unsaved changes to the lesson stay among the drafts."""
        self._end()
        self._opener.bring_back()

    def _end(self) -> None:
        if self._draft and self.drafts.flush():
            self._session.say("The unsaved lesson is kept under Lessons › Other lessons.")
        self._session.tasks.cancel(_CHECKING)
        self.staging.show_only(None)
        self._session.settings.remove(_POSITION)
        self._opened_from = None
        self.lesson, self.position, self.path, self._draft = None, 0, None, ""
        self.changed.emit()

    @property
    def _code(self) -> set[Code | None]:
        return {pane.recipe.code for pane in self._session.experiment.panes if pane.recipe}

    def _tick_setting(self, position: int, step: LessonStep) -> str:
        """A question that its author has changed is not yet solved."""
        return (
            "solved/" + sha256(repr((self._opened_from, position, step.question)).encode()).hexdigest()[:16]
        )

    def _withdraw_verdict(self) -> None:
        """A task's verdict is about the code that was checked."""
        question = self.step.question if self.step else None
        if question and question.is_task and self.correct is not None and self._code != self._checked_code:
            self._say("")

    def _say(self, feedback: str, correct: bool | None = None) -> None:
        self.feedback, self.correct = feedback, correct
        self.changed.emit()

    def _ask_before_losing(self, leave: Then) -> bool:
        if self.drafts.flush(quietly=True):
            return False

        def go_on() -> None:
            self.drafts.accept_loss()
            leave()

        question = f"{self.drafts.problem}\n\nGo on, and lose the changes if you quit?"
        confirm(self._parent, question, "Go on", go_on)
        return True

    def _drop_draft(self) -> None:
        if self._draft:
            self.drafts.forget(self._draft)
        self._draft = ""

    def _load(self, path: Path, adjust: Adjust, own: bool, position: int = 0) -> None:
        def read(without: object) -> Lesson:
            lesson = load_lesson(path)
            with located(path.name):
                check_views(lesson)
            return lesson

        def begin(lesson: Lesson) -> None:
            try:
                check_clips(lesson, path)
            except ClipMissing as error:
                lost = error.experiment.clip
                ask_for_clip(self._parent, error, lambda clip: begin(with_clip_moved(lesson, lost, clip)))
                return
            if own:
                self._opener.remember(str(path))
            self._begin(lesson, path if own and path.suffix.lower() == ".toml" else None)
            self._opened_from = path
            self.solved = {
                step
                for place, step in enumerate(lesson.steps)
                if self._session.settings.contains(self._tick_setting(place, step))
            }
            self.go_to(min(position, len(lesson.steps) - 1), adjust)

        Opening(self._parent, self._session, path.name, read, begin, can_leave_out=False).start()

    def _begin(self, lesson: Lesson, path: Path | None, draft: str = "") -> None:
        if self._draft not in ("", draft):
            self._end()
        self.lesson, self.position, self.path, self._draft = lesson, 0, path, draft
        self.solved, self._opened_from = set(), None
        self.started.emit()

    def _leave_for_other_clip(self) -> None:
        """A lesson that is being written stays open, since its next step may be about the new clip."""
        if self.lesson and not (self._opener.in_lesson or self.editing or self._draft):
            self._end()
