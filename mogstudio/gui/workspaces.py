"""Where everything is: the three workspaces, the side panel, and a presentation's larger type."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from PyQt6.QtCore import QEvent, Qt
from PyQt6.QtGui import QFont
from PyQt6.QtWidgets import QBoxLayout, QSizePolicy, QStackedWidget, QWidget

from mogstudio.gui.common.widgets import boxed, column, lit_when_checked, row, stretched
from mogstudio.gui.studio import Studio
from mogstudio.gui.view import WORKSPACES

_ACROSS, _DOWN = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom
_LETTERS_HIGH = 48
"""In a presentation, the screen's height over the type's, so that every projector shows the same slide."""
_SLIDERS_TYPE = 0.85
"""Of a presentation's type, which leaves more of the width to the pictures."""
_SLIDERS_LINES = 25
"""The width of the sliders' column, in lines of text."""
_SMALL_SCREEN = 1366
_TIMELINE_SHARE = 0.21
"""Of the height, for the timeline with its lanes."""


class Parts(NamedTuple):
    pictures: QWidget
    reason: QWidget
    sliders: QWidget
    timeline: QWidget
    notices: QWidget
    clips: QWidget
    lesson: QWidget
    tools: list[QWidget]
    pages: Mapping[str, QWidget]
    """The lower parts of Code and Measure."""


class Workspaces(QWidget):
    def __init__(self, studio: Studio, parts: Parts) -> None:
        super().__init__()
        self._window, self._session, self._parts = studio.window, studio.session, parts
        self._presenting, self._state_before = False, Qt.WindowState.WindowNoState
        self._pages = QStackedWidget()
        self._pages.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for page in parts.pages.values():
            self._pages.addWidget(page)
        self._controls = column(parts.reason, parts.sliders, spacing=4)
        self._sidebar = boxed(self._controls)
        self._upper = stretched(column(parts.pictures, self._pages, spacing=4), 1, 1)
        self._middle = stretched(row(self._upper, self._sidebar), 1)
        work = column(*parts.tools, self._middle, parts.timeline, spacing=4)
        work.setStretchFactor(self._middle, 1)
        self._outer = stretched(row(parts.lesson, parts.clips, work), 0, 0, 1)
        self._outer.setContentsMargins(6, 2, 6, 0)
        self.setLayout(stretched(column(self._outer, parts.notices, spacing=2), 1))
        self._bind(studio)
        self.switches = [lit_when_checked(studio.commands.button(name)) for name in WORKSPACES]
        for each in self.switches:
            each.setMinimumWidth(6 * self.fontMetrics().height())
        self._corner = boxed(row(*self.switches, spacing=1, margin=2))
        self._window.menuBar().setCornerWidget(self._corner)  # type: ignore[union-attr]
        self._session.view_changed.connect(self._arrange)
        self._session.clip_changed.connect(self._arrange)
        self._session.viewport.tool_changed.connect(self._arrange)

    def _bind(self, studio: Studio) -> None:
        session, commands = studio.session, studio.commands
        for name in WORKSPACES:
            commands.bind(
                name, partial(session.show, workspace=name, filled=""), checked=partial(self._is_in, name)
            )
        commands.bind(
            "Presentation",
            lambda: session.show(presenting=not session.view.presenting),
            checked=lambda: session.view.presenting,
        )
        commands.bind(
            "Go back",
            self._go_back,
            lambda: session.view.filled or session.view.plot or session.view.presenting,
        )
        self._shows_clips = True
        commands.bind("Show the dataset's clips", self._switch_clips, checked=lambda: self._shows_clips)

    def resizeEvent(self, event: QEvent | None) -> None:
        self._arrange()

    def _is_in(self, workspace: str) -> bool:
        return self._session.view.workspace == workspace

    def _switch_clips(self) -> None:
        self._shows_clips = not self._shows_clips
        self._arrange()

    def _go_back(self) -> None:
        session, view = self._session, self._session.view
        if view.filled:
            session.show(filled="")
        else:
            session.show(presenting=False) if view.presenting else session.show(plot="")

    def _arrange(self) -> None:
        parts, session, view = self._parts, self._session, self._session.view
        self._present(view.presenting)
        line, drawing = self.fontMetrics().height(), session.viewport.tool is not None
        if view.has_page:
            self._pages.setCurrentWidget(parts.pages[view.workspace])
        self._upper.setStretch(0, not view.has_page)
        self._pages.setVisible(view.has_page)
        parts.pictures.setVisible(not (view.has_page and view.panes == ()))

        parts.lesson.setVisible(view.lesson)
        parts.clips.setVisible(
            bool(session.experiment.dataset) and self._shows_clips and not (view.lesson or view.presenting)
        )
        self._outer.setDirection(_DOWN if view.presenting else _ACROSS)

        # A lesson's step with a slider or two needs no column for them.
        in_a_strip = view.sliders is not None
        for box, turned in ((self._middle, in_a_strip), (self._controls, not in_a_strip)):
            box.setDirection(_DOWN if turned else _ACROSS)
        stretched(self._controls, *((3, 2) if in_a_strip else (0, 1)))
        width = (
            _SLIDERS_LINES * self._sidebar.fontMetrics().height() + max(self.width() - _SMALL_SCREEN, 0) // 8
        )
        self._sidebar.setMinimumWidth(0 if in_a_strip else width)
        self._sidebar.setMaximumWidth(self.maximumWidth() if in_a_strip else width)
        self._sidebar.setVisible(not drawing)
        parts.sliders.setVisible(view.sliders != ())

        tall = max(round(_TIMELINE_SHARE * self.height()), 7 * line)
        parts.timeline.setFixedHeight(tall if view.has_lanes and not drawing else round(4.2 * line))

    def _present(self, presenting: bool) -> None:
        window, font, beside = self._window, QFont(), QFont()
        if presenting == self._presenting:
            return
        self._presenting = presenting
        window.menuBar().setHidden(presenting)  # type: ignore[union-attr]
        if presenting:
            wanted = window.screen().size().height() / _LETTERS_HIGH  # type: ignore[union-attr]
            growth = max(wanted / window.fontInfo().pixelSize(), 1)
            font.setPointSizeF(font.pointSizeF() * growth)
            beside.setPointSizeF(beside.pointSizeF() * max(_SLIDERS_TYPE * growth, 1))
            self._state_before = window.windowState()
        self.setFont(font)
        self._sidebar.setFont(beside)
        full = Qt.WindowState.WindowFullScreen
        window.setWindowState(full if presenting else self._state_before & ~full)
