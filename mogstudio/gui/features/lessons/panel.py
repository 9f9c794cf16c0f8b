"""The side panel that lists a lesson's steps, and shows or edits one. In a presentation it is the heading."""

from dataclasses import replace

from PyQt6.QtCore import QSignalBlocker, Qt, QTimer
from PyQt6.QtGui import QResizeEvent
from PyQt6.QtWidgets import QWIDGETSIZE_MAX, QBoxLayout, QListWidget, QSizePolicy, QToolButton, QWidget

from mogstudio.errors import InputError
from mogstudio.gui.common.glossary_tips import glossary_tip
from mogstudio.gui.common.widgets import (
    STRETCH,
    Header,
    Line,
    Text,
    boxed,
    button,
    column,
    row,
    scrolled,
    stretched,
)
from mogstudio.gui.features.lessons.commands import bind_lesson_commands
from mogstudio.gui.features.lessons.course import Course
from mogstudio.gui.features.lessons.editor import StepEditor
from mogstudio.gui.features.lessons.question_box import QuestionBox, unbroken
from mogstudio.gui.studio import Studio
from mogstudio.lessons.file import MOST_STEPS
from mogstudio.lessons.lesson import Lesson

_MOST_ROWS = 5
_WIDTH_LINES, _MOST_LINES = 19, 10
"""Its width at the side, and its greatest height as a heading."""


class LessonPanel(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._session = session = studio.session
        self.course = self._course = course = Course(studio)
        self.heading = Line(bold=True)
        self.steps = QListWidget()
        self.steps.setAccessibleName("The lesson's steps")
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.steps.setSpacing(2)
        self.steps.currentRowChanged.connect(course.go_to)
        self.steps.itemClicked.connect(lambda item: course.go_to(self.steps.row(item)))
        self.title, self.text = Text(bold=True, wrap=True), Text(wrap=True)
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.question = QuestionBox(course)
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.back = _wide(button("Back", lambda: course.go_by(-1), tip="Shift+N or Page Up"))
        self.forward = _wide(button("Next step", self._go_on, tip="N or Page Down"))
        self.editor = StepEditor(session, course)
        self._reader = scrolled("What to look at")
        self._reader.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._reader.setWidget(boxed(column(self.title, self.text, self.question, STRETCH, spacing=6)))
        self.editing = button("Edit")
        self.editing.setCheckable(True)
        self.editing.toggled.connect(self._set_editing)
        add = _wide(button("Add this view as a step", self.add_step))
        header = Header(self.heading, button("Close the lesson", course.close, "close"))
        self._above = boxed(column(header, self.steps, row(self.back, self.forward), spacing=4))
        self._below = boxed(row(add, self.editing))
        self.setLayout(stretched(column(self._above, self._reader, self.editor, self._below), 0, 1, 1))
        bind_lesson_commands(studio, course, self.add_step)
        studio.commands.bind(
            "Answer the question", self.question.go_to_answer, lambda: course.step and course.step.question
        )
        course.started.connect(lambda: self.editing.setChecked(False))
        course.changed.connect(self._refresh)
        session.view_changed.connect(self._fit)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._fit()

    def _fit(self) -> None:
        wide, line, content = (
            self._session.view.presenting,
            self.fontMetrics().height(),
            self._reader.widget(),
        )
        assert content is not None
        for part in (self._above, self._below):
            part.setHidden(wide)
        self.question.asking.setDirection(
            QBoxLayout.Direction.LeftToRight if wide else QBoxLayout.Direction.TopToBottom
        )
        self.question.asking.setStretch(0, wide)
        if step := self._course.step:
            total = f"/{self.steps.count()}" if wide else ""  # the list of steps is then out of sight
            self.title.setText(f"{self._course.position + 1}{total}. {step.title}")
            self.text.setText(unbroken(" ".join(step.text.split()) if wide else step.text))
        height = min(content.heightForWidth(self.width()), _MOST_LINES * line) + 2
        self.setMinimumSize(*((0, height) if wide else (_WIDTH_LINES * line, 0)))
        self.setMaximumSize(*((QWIDGETSIZE_MAX, height) if wide else (_WIDTH_LINES * line, QWIDGETSIZE_MAX)))

    def add_step(self) -> None:
        """After the present step, or as the first of a new lesson."""
        course = self._course
        lesson = course.lesson or Lesson("My lesson", ())
        with self._session.reporting():
            if len(lesson.steps) >= MOST_STEPS:
                raise InputError(f"A lesson has at most {MOST_STEPS} steps.")
            step = replace(course.staging.capture(), title="New step")
            self._session.set_playing(False)
            position = min(course.position + 1, len(lesson.steps))
            course.edit(lesson.spliced(position, position, step), position)
            self.editing.setChecked(True)
            self.editor.title.setFocus()
            self.editor.title.selectAll()

    def _go_on(self) -> None:
        self._course.close() if self._course.at_last_step else self._course.go_by(1)

    def _set_editing(self, editing: bool) -> None:
        self._course.editing = editing
        self._refresh()

    def _refresh(self) -> None:
        course, lesson, step = self._course, self._course.lesson, self._course.step
        self._session.show(lesson=lesson is not None)
        if lesson is None or step is None:
            return
        self.heading.setText(lesson.title + (" (not saved)" if course.unsaved else ""))
        steps = enumerate(lesson.steps, 1)
        self._list(
            [f"{'✓ ' if each in course.solved else ''}{number}. {each.title}" for number, each in steps]
        )
        self.text.setToolTip(glossary_tip(step.text))
        if course.feedback:  # once it has been laid out
            QTimer.singleShot(0, self._show_feedback)
        self.back.setEnabled(course.position > 0)
        self.forward.setText("Finish" if course.at_last_step else "Next step")
        self.forward.setAccessibleName(self.forward.text())
        self.forward.setEnabled(not (course.at_last_step and course.editing))
        self._reader.setVisible(not course.editing)
        self.editor.setVisible(course.editing)
        self.editor.show_step(lesson, step)
        self._fit()

    def _show_feedback(self) -> None:
        self._reader.ensureWidgetVisible(self.question.feedback)

    def _list(self, titles: list[str]) -> None:
        steps = self.steps
        with QSignalBlocker(steps):
            if titles != [item.text() for item in map(steps.item, range(steps.count())) if item]:
                steps.clear()
                steps.addItems(titles)
            steps.setCurrentRow(self._course.position)
        row_height = steps.sizeHintForRow(0) + 2 * steps.spacing()
        steps.setFixedHeight(min(len(titles), _MOST_ROWS) * row_height + 2 * steps.frameWidth() + 2)
        if not steps.underMouse():
            steps.scrollToItem(steps.currentItem(), QListWidget.ScrollHint.PositionAtCenter)


def _wide(made: QToolButton) -> QToolButton:
    made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return made
