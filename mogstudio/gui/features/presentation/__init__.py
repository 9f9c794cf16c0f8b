"""Presentation mode: full screen, large type, and only what a class needs to see."""

from functools import partial

from PyQt6.QtCore import QEvent, QObject, Qt
from PyQt6.QtGui import QFont, QKeySequence
from PyQt6.QtWidgets import QMainWindow

from mogstudio.gui.common.menus import Menus
from mogstudio.gui.features.lessons.course import Course
from mogstudio.gui.features.presentation.caption import Caption
from mogstudio.gui.features.presentation.sliders import SliderStrip
from mogstudio.gui.layout import Layout
from mogstudio.gui.session import Session

_LETTERS_HIGH = 48
"""The screen's height over the type's, so that every projector shows the same slide."""


class Presentation(QObject):
    def __init__(
        self, frame: QMainWindow, session: Session, menus: Menus, layout: Layout, course: Course
    ) -> None:
        super().__init__(frame)
        self._frame, self._session, self._layout, self._course = frame, session, layout, course
        self.caption: Caption | None = None
        self.sliders = SliderStrip(session, course)
        layout.add_bar(self.sliders, below=True)
        course.changed.connect(self._show_sliders)
        self._show_sliders()
        self._state_before = frame.windowState()
        self._switch = menus.add_switch("View/presentation", "&Presentation", self.set_presenting)
        self._switch.setShortcuts([QKeySequence("F5"), QKeySequence("F11")])
        add = partial(menus.add, "View/presentation")
        self._keys = [
            add("Presentation: next slider", lambda: self.sliders.choose(1), "S"),
            add("Presentation: previous slider", lambda: self.sliders.choose(-1), "Shift+S"),
            add("Presentation: answer", self._answer, "Q"),
            add("Presentation: leave", self._escape, "Esc"),
        ]
        for action in self._keys:
            action.setVisible(False)

    @property
    def presenting(self) -> bool:
        return self._layout.presenting

    def set_presenting(self, presenting: bool) -> None:
        if presenting == self.presenting:
            return
        self._switch.setChecked(presenting)
        for action in self._keys:
            action.setVisible(presenting)
        if self.caption is None:
            self.caption = Caption(self._session, self._course)
            self._layout.add_bar(self.caption, everyday=False)
        frame = self._frame
        self._layout.set_presenting(presenting)
        self._show_sliders()
        font = self._large_font() if presenting else QFont()
        for part in (self._layout.centre, *self._layout.docks):
            part.setFont(font)
        if presenting:
            self._state_before = frame.windowState()
            frame.showFullScreen()
            frame.installEventFilter(self)
        else:
            frame.removeEventFilter(self)
            frame.setWindowState(self._state_before & ~Qt.WindowState.WindowFullScreen)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if event and event.type() == QEvent.Type.WindowStateChange and not self._frame.isFullScreen():
            self.set_presenting(False)  # the system has its own ways out of full screen
        return False

    def _show_sliders(self) -> None:
        """The row also stands in for the sliders' panel in a step that needs only some of them."""
        step = self._course.step
        chosen = step.show_sliders if step else None
        self.sliders.setVisible(self.presenting if chosen is None else bool(chosen))
        self._layout.set_beside_timeline(len(chosen or ()) in (1, 2))

    def _large_font(self) -> QFont:
        font, screen = QFont(), self._frame.screen()
        wanted = screen.size().height() / _LETTERS_HIGH if screen else 0
        font.setPointSizeF(font.pointSizeF() * max(wanted / self._frame.fontInfo().pixelSize(), 1))
        return font

    def _answer(self) -> None:
        if self.caption:
            self.caption.question.go_to_answer()

    def _escape(self) -> None:
        self._layout.fill(None) if self._layout.filled else self.set_presenting(False)
