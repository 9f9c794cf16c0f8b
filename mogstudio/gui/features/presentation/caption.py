"""The head of a presentation: the lesson's step in large type, and the keys."""

from PyQt6.QtCore import QEvent, Qt
from PyQt6.QtGui import QFont
from PyQt6.QtWidgets import QWidget

from mogstudio.experiments.lessons.file import lesson_for
from mogstudio.gui.common.glossary_tips import glossary_tip
from mogstudio.gui.common.widgets import Line, Text, column, row
from mogstudio.gui.features.lessons.course import Course
from mogstudio.gui.features.lessons.question_box import QuestionBox, unbroken
from mogstudio.gui.session import Session

_KEYS = "S slider  ·  ← → change  ·  Space play  ·  1–7 tabs  ·  Esc leave"
_MOST_LINES = 5


class Caption(QWidget):
    def __init__(self, session: Session, course: Course) -> None:
        super().__init__()
        self._session, self._course = session, course
        self.title, self.keys, self.text = Line(bold=True), Text(dim=True), Text(wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        heading = row(self.title, self.keys)
        heading.setStretch(0, 1)
        self.question = QuestionBox(course, wide=True)
        layout = column(heading, self.text, self.question, spacing=2)
        layout.setContentsMargins(10, 6, 10, 0)
        self.setLayout(layout)
        course.changed.connect(self._refresh)
        session.clip_changed.connect(self._refresh)
        self._refresh()

    def event(self, event: QEvent | None) -> bool:
        if event and event.type() in (QEvent.Type.FontChange, QEvent.Type.Resize):
            self._fit()
        return super().event(event)

    def _refresh(self) -> None:
        course, session = self._course, self._session
        if (lesson := course.lesson) and (step := course.step):
            self.title.setText(f"{course.position + 1}/{len(lesson.steps)}   {step.title}")
            self.text.setText(_flowing(step.text))
            self.text.setToolTip(glossary_tip(step.text))
            self.keys.setText("N next  ·  " + "Q question  ·  " * bool(step.question) + _KEYS)
        else:
            self.title.setText(session.source.name if session.source else "")
            self.keys.setText(f"N lesson  ·  {_KEYS}" if lesson_for(session.experiment.clip) else _KEYS)
        self.text.setVisible(course.lesson is not None)
        self._fit()

    def _fit(self) -> None:
        """The text has room for the longest step, so that the panes hold still through the lesson."""
        for label, scale in ((self.title, 1.3), (self.text, 1.1), (self.keys, 0.8)):
            font = QFont(self.font())
            font.setPointSizeF(font.pointSizeF() * scale)
            font.setBold(label is self.title)
            label.setFont(font)
        metrics, room = self.text.fontMetrics(), self.rect().adjusted(10, 0, -10, 0)
        steps = self._course.lesson.steps if self._course.lesson else ()
        if self._course.step and any(each.question for each in steps):  # the panes move for those anyway
            steps = (self._course.step,)
        boxes = (metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, _flowing(each.text)) for each in steps)
        height = max((box.height() for box in boxes), default=0)
        self.text.setFixedHeight(min(height, _MOST_LINES * metrics.lineSpacing()) + 2)


def _flowing(text: str) -> str:
    """As one paragraph, in which a value stays on the line of its name."""
    return unbroken(" ".join(text.split()))
