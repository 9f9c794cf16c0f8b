"""Presentation mode: full screen, large type, and only what a class needs to see."""

from typing import TYPE_CHECKING

from PyQt6.QtCore import QEvent, QObject, Qt, QTimer
from PyQt6.QtGui import QFont, QKeySequence
from PyQt6.QtWidgets import QDockWidget, QWidget

from mogstudio.gui.features.lessons.course import Course
from mogstudio.gui.features.lessons.offer import Offer
from mogstudio.gui.features.lessons.panel import LessonPanel
from mogstudio.gui.features.lessons.staging import inspector_of
from mogstudio.gui.features.presentation.caption import Caption
from mogstudio.gui.features.presentation.sliders import SliderStrip

if TYPE_CHECKING:
    from mogstudio.gui.window import Window

_LETTERS_HIGH = 48
"""The screen's height over the type's, so that every projector shows the same slide."""


def install(window: "Window") -> None:
    course = window.findChild(Course)
    assert course is not None
    Presentation(window, course)


class Presentation(QObject):
    def __init__(self, window: "Window", course: Course) -> None:
        super().__init__(window)
        self._window, self._course, menus = window, course, window.menus
        self.caption: Caption | None = None
        self.sliders: SliderStrip | None = None
        self._hidden: set[QWidget] = set()
        self._state_before = window.windowState()
        menus.separate("View")
        self._switch = menus.add_switch("View", "&Presentation", self.set_presenting)
        self._switch.setShortcuts([QKeySequence("F5"), QKeySequence("F11")])
        self._keys = [
            menus.add("View", "Presentation: next slider", lambda: self._choose_slider(1), "S"),
            menus.add("View", "Presentation: previous slider", lambda: self._choose_slider(-1), "Shift+S"),
            menus.add("View", "Presentation: leave", lambda: self.set_presenting(False), "Esc"),
        ]
        for action in self._keys:
            action.setVisible(False)
        self._course.started.connect(self._hide_clutter)
        window.opener.opened.connect(self._hide_clutter)
        window.grid.shape_changed.connect(self._trim_cards)

    @property
    def presenting(self) -> bool:
        return self.caption is not None

    def set_presenting(self, presenting: bool) -> None:
        if presenting == self.presenting:
            return
        self._switch.setChecked(presenting)
        for action in self._keys:
            action.setVisible(presenting)
        if presenting:
            self._begin()
        else:
            self._end()
        self._trim_cards()
        self._window.timeline.track.setFocus()
        QTimer.singleShot(0, self._divide)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if event and event.type() == QEvent.Type.WindowStateChange and not self._window.isFullScreen():
            self.set_presenting(False)  # the system has its own ways out of full screen
        elif event and event.type() == QEvent.Type.Resize:
            QTimer.singleShot(0, self._divide)
        return False

    def _begin(self) -> None:
        window = self._window
        self.caption, self.sliders = Caption(window.session, self._course), SliderStrip(window.session)
        window.upper.insertWidget(0, self.caption)
        window.upper.addWidget(self.sliders)
        self._hide_clutter()
        font, screen = QFont(), window.screen()
        wanted = screen.size().height() / _LETTERS_HIGH if screen else 0
        font.setPointSizeF(font.pointSizeF() * max(wanted / window.fontInfo().pixelSize(), 1))
        self._set_font(font)
        self._state_before = window.windowState()
        window.showFullScreen()
        for watched in (window, self.caption, self.sliders):
            watched.installEventFilter(self)

    def _end(self) -> None:
        window = self._window
        window.removeEventFilter(self)
        for made in filter(None, (self.caption, self.sliders)):
            made.hide()
            made.deleteLater()
        self.caption = self.sliders = None
        self._set_font(QFont())
        while self._hidden:
            widget = self._hidden.pop()
            outdated = (isinstance(widget, Offer) and not widget.text.text()) or (
                isinstance(widget, LessonPanel) and not self._course.lesson
            )
            widget.setVisible(not outdated)
        window.setWindowState(self._state_before & ~Qt.WindowState.WindowFullScreen)

    def _divide(self) -> None:
        """Called late, since the window can share out its height only once new type has been laid out."""
        self._window.divide()

    def _set_font(self, font: QFont) -> None:
        self._window.splitter.setFont(font)
        # The timeline measures its frame counter when the playhead moves.
        self._window.session.index_changed.emit()

    def _hide_clutter(self) -> None:
        if not self.presenting:
            return
        window, timeline = self._window, self._window.timeline
        inspector = inspector_of(window)
        clutter = [
            *(window.menuBar(), window.status, window.controls, window.findChild(Offer)),
            *(
                timeline.speed,
                timeline.curves,
                inspector.pin,
                inspector.next,
                inspector.tabs,
                inspector.channels,
            ),
            *window.findChildren(QDockWidget),
        ]
        for widget in clutter:
            if widget and not widget.isHidden():
                widget.hide()
                self._hidden.add(widget)

    def _trim_cards(self) -> None:
        for card in self._window.grid.cards:
            card.aside.setHidden(self.presenting)

    def _choose_slider(self, direction: int) -> None:
        if self.sliders:
            self.sliders.choose(direction)
