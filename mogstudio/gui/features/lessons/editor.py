"""Writing a lesson: its words, the order of its steps, and saving it to hand out."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PyQt6.QtCore import QSignalBlocker
from PyQt6.QtWidgets import QGridLayout, QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from mogstudio.gui.common.messages import ask_save, confirm, present
from mogstudio.gui.common.widgets import Text, button, column
from mogstudio.gui.features.lessons.course import Course
from mogstudio.gui.features.lessons.question_dialog import QuestionDialog
from mogstudio.gui.session import Session
from mogstudio.lessons.file import SUFFIX, is_lesson
from mogstudio.lessons.lesson import Lesson, LessonStep, Question
from mogstudio.names import folder_name


class StepEditor(QWidget):
    """Every keystroke goes straight into the course's lesson."""

    def __init__(self, session: Session, course: Course) -> None:
        super().__init__()
        self._session, self._course = session, course
        self.lesson_title, self.title, self.text = QLineEdit(), QLineEdit(), QPlainTextEdit()
        self.text.setTabChangesFocus(True)
        self.text.setPlaceholderText("Two sentences are usually enough.")
        self.lesson_title.textEdited.connect(self._take_words)
        self.title.textEdited.connect(self._take_words)
        self.text.textChanged.connect(self._take_words)
        fields = {"Lesson title": self.lesson_title, "Step title": self.title, "What to look at": self.text}
        layout = column(spacing=3)
        for name, field in fields.items():
            field.setAccessibleName(name)
            layout.addWidget(Text(name, dim=True))
            layout.addWidget(field)
        self.up, self.down = (
            button("Move up", partial(self._move, -1)),
            button("Move down", partial(self._move, 1)),
        )
        self.remove = button("Remove step…", self._ask_to_remove)
        self.discard = button("Discard changes…", self._ask_to_discard)
        retake = button("Use this view", self._retake, tip="Set this step to what the window shows now")
        buttons = QGridLayout()
        save = button("Save lesson…", self._ask_where)
        ask = button("Question…", self._ask_for_question, tip="Add a prediction or a task to this step")
        for place, each in enumerate((self.up, self.down, retake, self.remove, save, self.discard, ask)):
            each.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            buttons.addWidget(each, *divmod(place, 2))
        layout.addLayout(buttons)
        self.setLayout(layout)

    def show_step(self, lesson: Lesson, step: LessonStep) -> None:
        # Text that is already there is left alone, or the cursor would jump while typing.
        for field, text in ((self.lesson_title, lesson.title), (self.title, step.title)):
            if field.text() != text:
                field.setText(text)
        if self.text.toPlainText() != step.text:
            with QSignalBlocker(self.text):
                self.text.setPlainText(step.text)
        self.up.setEnabled(self._course.position > 0)
        self.down.setEnabled(self._course.position < len(lesson.steps) - 1)
        self.remove.setEnabled(len(lesson.steps) > 1)
        self.discard.setEnabled(self._course.unsaved)

    def _take_words(self) -> None:
        if (lesson := self._course.lesson) and (step := self._course.step):
            step = replace(step, title=self.title.text(), text=self.text.toPlainText())
            self._put(replace(lesson, title=self.lesson_title.text()), step)

    def _retake(self) -> None:
        if (lesson := self._course.lesson) and (step := self._course.step):
            with self._session.reporting():
                view = self._course.staging.capture()
                self._put(lesson, replace(view, title=step.title, text=step.text, question=step.question))
                self._course.staging.show_only(view)

    def _ask_for_question(self) -> None:
        def take(question: Question | None) -> None:
            if (lesson := self._course.lesson) and (step := self._course.step):
                self._put(lesson, replace(step, question=question))

        if step := self._course.step:
            present(QuestionDialog(self, step, take))

    def _put(self, lesson: Lesson, step: LessonStep) -> None:
        position = self._course.position
        self._course.edit(lesson.spliced(position, position + 1, step), position)

    def _move(self, by: int) -> None:
        course, target = self._course, self._course.position + by
        if (lesson := course.lesson) and (step := course.step):
            course.edit(
                lesson.spliced(course.position, course.position + 1).spliced(target, target, step), target
            )

    def _ask_to_remove(self) -> None:
        course, lesson, position = self._course, self._course.lesson, self._course.position

        def remove() -> None:
            if lesson and lesson is course.lesson:
                course.edit(lesson.spliced(position, position + 1), max(position - 1, 0))
                course.go_by(0)

        confirm(self, f"Remove step {position + 1}?", "Remove", remove)

    def _ask_to_discard(self) -> None:
        course, lesson = self._course, self._course.lesson
        question = "Close this lesson, and lose what has changed since it was last saved?"
        confirm(self, question, "Discard", lambda: course.discard() if lesson is course.lesson else None)

    def _ask_where(self) -> None:
        if lesson := self._course.lesson:
            name = str(self._course.path or folder_name(lesson.title) + SUFFIX)
            ask_save(self, "Save the lesson", name, f"Lesson (*{SUFFIX})", partial(self._save_as, lesson))

    def _save_as(self, lesson: Lesson, name: str) -> None:
        """Only its ending tells a lesson from an experiment, so the name may change after the dialog."""
        path = Path(name if is_lesson(name) else name.removesuffix(".toml") + SUFFIX)
        save = partial(self._save, lesson, path)
        if path != Path(name) and path.exists():
            confirm(self, f"{path} already exists.\n\nReplace it?", "Replace", save)
        else:
            save()

    def _save(self, lesson: Lesson, path: Path) -> None:
        with self._session.reporting():
            self._course.save(lesson, path)
