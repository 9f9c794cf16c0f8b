"""The side panel that lists a lesson's steps, and shows or edits the present one."""

from dataclasses import replace

from PyQt6.QtCore import QSignalBlocker, Qt, QTimer
from PyQt6.QtGui import QFont
from PyQt6.QtWidgets import QListWidget, QSizePolicy, QToolButton, QWidget

from mogstudio.errors import InputError
from mogstudio.experiments.lessons.file import MOST_STEPS
from mogstudio.experiments.lessons.lesson import Lesson
from mogstudio.gui.common.docks import Dock
from mogstudio.gui.common.glossary_tips import glossary_tip
from mogstudio.gui.common.widgets import Text, boxed, button, column, row, scrolled
from mogstudio.gui.features.lessons.course import Course
from mogstudio.gui.features.lessons.editor import StepEditor
from mogstudio.gui.features.lessons.question_box import QuestionBox, unbroken
from mogstudio.gui.session import Session

_MOST_ROWS = 5


class LessonPanel(QWidget):
    def __init__(self, session: Session, course: Course, dock: Dock) -> None:
        super().__init__()
        self._session, self._course, self.dock = session, course, dock
        self.steps = QListWidget()
        self.steps.setAccessibleName("The lesson's steps")
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.steps.setSpacing(2)
        self.steps.currentRowChanged.connect(course.go_to)
        self.steps.itemClicked.connect(lambda item: course.go_to(self.steps.row(item)))
        self.title, self.text = Text(bold=True, wrap=True), Text(wrap=True)
        self.text.setFont(_larger(self.font(), 1.1))
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.question = QuestionBox(course)
        self.title.setFont(_larger(self.title.font()))
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.back = _wide(button("Back", lambda: course.go_by(-1), tip="Shift+N or Page Up"))
        self.forward = _wide(button("Next", self._go_on, tip="N or Page Down"))
        self.editor = StepEditor(session, course)
        self._reader = scrolled("What to look at")
        self._reader.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._reader.setWidget(boxed(column(self.title, self.text, self.question, None, spacing=10)))
        self.editing = button("Edit")
        self.editing.setCheckable(True)
        self.editing.toggled.connect(self._set_editing)
        add = _wide(button("Add this view as a step", self.add_step))
        self.setLayout(
            column(
                self.steps,
                row(self.back, self.forward),
                self._reader,
                self.editor,
                row(add, self.editing),
                margin=6,
            )
        )
        dock.setWidget(self)
        dock.closed.connect(course.close)
        course.changed.connect(self._refresh)

    def present(self) -> None:
        self.editing.setChecked(False)
        self._refresh()
        self.dock.set_available(True)

    def add_step(self) -> None:
        """After the present step, or as the first of a new lesson."""
        course = self._course
        lesson = course.lesson or Lesson("My lesson", ())
        try:
            if len(lesson.steps) >= MOST_STEPS:
                raise InputError(f"A lesson has at most {MOST_STEPS} steps.")
            step = replace(course.staging.capture(), title="New step")
        except InputError as error:
            self._session.fail(error)
            return
        self._session.set_playing(False)
        position = min(course.position + 1, len(lesson.steps))
        course.edit(lesson.spliced(position, position, step), position)
        self.editing.setChecked(True)
        self.dock.reveal()
        self.editor.title.setFocus()
        self.editor.title.selectAll()

    def _go_on(self) -> None:
        self._course.close() if self._course.at_last_step else self._course.go_by(1)

    def _set_editing(self, editing: bool) -> None:
        self._course.editing = editing
        self._refresh()

    def _refresh(self) -> None:
        course, lesson, step = self._course, self._course.lesson, self._course.step
        if lesson is None or step is None:
            self.dock.set_available(False)
            return
        self.dock.set_heading(lesson.title + (" (not saved)" if course.unsaved else ""))
        steps = enumerate(lesson.steps, 1)
        self._list(["✓ " * (each in course.solved) + f"{number}. {each.title}" for number, each in steps])
        self.title.setText(step.title)
        self.text.setText(unbroken(step.text))
        self.text.setToolTip(glossary_tip(step.text))
        if course.feedback:  # once it has been laid out
            QTimer.singleShot(0, self._show_feedback)
        self.back.setEnabled(course.position > 0)
        self.forward.setText("Finish" if course.at_last_step else "Next")
        self.forward.setAccessibleName(self.forward.text())
        self.forward.setEnabled(not (course.at_last_step and course.editing))
        self._reader.setVisible(not course.editing)
        self.editor.setVisible(course.editing)
        self.editor.show_step(lesson, step)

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


def _larger(font: QFont, factor: float = 1.2) -> QFont:
    larger = QFont(font)
    larger.setPointSizeF(font.pointSizeF() * factor)
    return larger


def _wide(made: QToolButton) -> QToolButton:
    made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return made
