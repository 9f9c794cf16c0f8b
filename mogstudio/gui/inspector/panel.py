"""The inspector's frame: the pixel, the method, the sentence and the tabs, kept up with the session."""

import sys
import time
from dataclasses import replace
from importlib import import_module

from PyQt6.QtCore import QEvent, QSignalBlocker, QSize, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QColor, QGuiApplication, QHideEvent, QPalette, QResizeEvent, QShowEvent
from PyQt6.QtWidgets import QComboBox, QSizePolicy, QStackedWidget, QTabBar, QWidget

from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.pane_names import pane_titles
from mogstudio.gui.common.glossary_tips import glossary_tip
from mogstudio.gui.common.tasks import Task
from mogstudio.gui.common.widgets import Line, Text, boxed, button, choice, column, plain_tip, row
from mogstudio.gui.inspector.follower import Follower
from mogstudio.gui.inspector.inspected_pixel import Look
from mogstudio.gui.inspector.page import Focus, Page
from mogstudio.gui.inspector.pixel_commands import PixelCommands
from mogstudio.gui.inspector.practice import PracticeRow
from mogstudio.gui.inspector.sentence import Sentence, Swatch
from mogstudio.gui.inspector.what_if import WhatIfFollower
from mogstudio.gui.session import Session
from mogstudio.inspection.inspector_state import AUTO, CHANNELS, TABS, InspectorState

_CLIP_ONLY = ("compare", "model")
"""Tabs that never show the practice pixel, and that need no selected one."""
_TEXT_ONLY = ("arithmetic", "code")
_UNLABELLED = ("values", "histogram")
"""Plots that show no model, and so come without its sentence."""
_PLAYING_SECONDS = 0.125
"""While the clip plays, all but the playheads is redrawn this often."""
_DRAGGING_MS = 125
_MASK_WAIT_MS = 60
"""A new frame's masks usually come sooner, and waiting for them spares a half-finished sentence."""


class Inspector(QWidget):
    said = pyqtSignal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._follower = Follower(session, self._refresh)
        self.what_if = WhatIfFollower(session, self)
        self.gives_hints = True
        """False while a lesson asks a question, which "what would change this pixel" could answer."""
        self.what_if.concluded.connect(self._refresh)
        self.guide = PixelCommands(session, lambda: self.position, self.said.emit)
        self._panes, self._pixel = session.experiment.panes, session.experiment.pixel
        self._chosen: int | None = None
        self._plot = ""
        self._plotted = AUTO
        self._presenting = False
        self._pages: dict[str, Page] = {}
        self._importing: Task | None = None
        self._refreshed = 0.0
        self._drawn: tuple[object, float] = None, 0.0
        self._panes_changed = 0.0
        self._later = QTimer(self)
        self._later.setSingleShot(True)
        self._later.timeout.connect(self._refresh)
        self._build()
        self._list_panes()
        session.experiment_changed.connect(self._take_experiment)
        session.index_changed.connect(self._take_index)
        session.playing_changed.connect(self._refresh)
        session.traces_ready.connect(self._refresh)
        session.display_ready.connect(self._refresh_when_due)
        session.progressed.connect(self._take_progress)

    @property
    def position(self) -> int:
        """The pane that is inspected: the one chosen, or else the last whose model can be read."""
        if self._chosen is not None:
            return self._chosen
        panes = enumerate(self._panes)
        return max((place for place, pane in panes if pane.recipe and pane.recipe.method.readable), default=0)

    def show_pane(self, position: int) -> None:
        self._chosen = position if 0 <= position < len(self._panes) else None
        self.methods.setCurrentIndex(self.position)
        self._refresh()

    @property
    def state(self) -> InspectorState:
        state = InspectorState(self.tab, self._plot, self.channel)
        if self.practise.isChecked():
            return replace(
                state, practice=self.practice.typed.text(), practice_step=self.practice.chosen_step
            )
        return state

    def show_state(self, state: InspectorState) -> None:
        with QSignalBlocker(self.tabs), QSignalBlocker(self.practice), QSignalBlocker(self.practise):
            self._plot = state.plot
            self.tabs.setCurrentIndex(list(TABS).index(state.tab))
            self.channels.setCurrentIndex(CHANNELS.index(state.channel))
            self.practise.setChecked(bool(state.practice))
            if state.practice:
                self.practice.typed.setText(state.practice)
                self.practice.chosen_step = max(state.practice_step, 0)
        self._refresh()

    @property
    def tab(self) -> str:
        return list(TABS)[self.tabs.currentIndex()]

    def show_tab(self, name: str) -> None:
        self.show_state(replace(self.state, tab=name, plot=""))

    @property
    def channel(self) -> str:
        return CHANNELS[self.channels.currentIndex()]

    def set_presenting(self, presenting: bool) -> None:
        """While presenting, the tabs and buttons are hidden."""
        self._presenting = presenting
        self._refresh()

    @property
    def page(self) -> Page:
        """The page in sight, which is built on first use."""
        if self._shown not in self._pages:
            page = self._pages[self._shown] = _make_page(self._shown, self._session, self._follower)
            page.sought.connect(self._seek)
            self._stack.addWidget(page)
            if page.option:
                self._options.addWidget(page.option)
        return self._pages[self._shown]

    def sizeHint(self) -> QSize:
        return QSize(60, 26) * self.fontMetrics().height()

    def minimumSizeHint(self) -> QSize:
        return QSize(28, 13) * self.fontMetrics().height()

    def showEvent(self, event: QShowEvent | None) -> None:
        self._refresh()

    def hideEvent(self, event: QHideEvent | None) -> None:
        self.what_if.follow(None)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._refresh()

    def changeEvent(self, event: QEvent | None) -> None:
        if event and event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange):
            self._later.start(0)

    def _build(self) -> None:
        self.setAccessibleName("Pixel inspector")
        self.swatch, self.place, self.details = Swatch(), Text(bold=True), Line(dim=True)
        self.methods = choice("Method to inspect", (), self.show_pane)
        self.methods.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.methods.setMinimumWidth(7 * self.fontMetrics().height())
        self.channels = choice(
            "Channel to plot", ["Auto channel", *map(str.capitalize, CHANNELS[1:])], lambda _: self._refresh()
        )
        self.channels.setToolTip(
            plain_tip("Auto plots the channel that the sentence names, or the one that varies most.")
        )
        self.pin = button(
            "Pin or unpin", self.guide.toggle_pin, tip="Keep this pixel for the Compare tab (P)."
        )
        tip = "Go to a pixel with a wrong label, with different labels, or with several backgrounds (I)."
        self.next = button("Next interesting pixel", self.guide.find_next, tip=tip)
        self.practise = button("Practice pixel", tip="Type a pixel's values, to check a calculation by hand.")
        self.practise.setCheckable(True)
        self.practise.toggled.connect(self._refresh)
        self.practice, self.sentence = PracticeRow(self._session.tasks), Sentence()
        self.practice.changed.connect(self._refresh)
        self.all_tabs = button("Show all tabs", lambda: self.show_tab(self.tab))
        self.tabs = QTabBar()
        self.tabs.setAccessibleName("Inspector tabs")
        self.tabs.setExpanding(False)
        self.tabs.setDrawBase(False)
        for title in TABS.values():
            self.tabs.addTab(title)
        self.tabs.currentChanged.connect(self._refresh)
        self.tab_list = choice("Inspector tab", TABS.values(), self.tabs.setCurrentIndex)
        self._stack, self._options = QStackedWidget(), row()
        self.note = Text(dim=True, wrap=True)
        self.note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.note.setBackgroundRole(QPalette.ColorRole.Base)
        self.note.setAutoFillBackground(True)
        self._stack.addWidget(self.note)
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        heading = row(
            self.swatch,
            self.place,
            self.details,
            self.practice,
            self.methods,
            self.pin,
            self.next,
            self.all_tabs,
        )
        for stretching in (self.details, self.practice):
            heading.setStretchFactor(stretching, 1)
        tabs = row(self.tabs, self.tab_list, None, self._options, self.practise, self.channels)
        tabs.setAlignment(self.tabs, Qt.AlignmentFlag.AlignBottom)
        self._tab_row = boxed(tabs)
        pages = column(self._tab_row, self._stack, spacing=0)
        pages.setStretchFactor(self._stack, 1)
        layout = column(heading, self.sentence, pages, spacing=3, margin=4)
        layout.setStretchFactor(pages, 1)
        self.setLayout(layout)

    @property
    def _shown(self) -> str:
        return self._plot or self.tab

    @property
    def _practising(self) -> bool:
        return self.practise.isChecked() and self._shown not in _CLIP_ONLY

    @property
    def _in_sight(self) -> bool:
        return self.isVisible() and not self.size().isEmpty()

    def _seek(self, index: int) -> None:
        if self._practising:
            self.practice.go_to(index + 1)
        else:
            self._session.seek(index)

    def _take_experiment(self) -> None:
        experiment = self._session.experiment
        before, self._panes = self._panes, experiment.panes
        if before != self._panes:
            self._panes_changed = time.perf_counter()
        if self._chosen is not None:
            self._chosen = _moved(self._chosen, before, self._panes)
        self._list_panes()
        if experiment.pixel != self._pixel:
            self._pixel = experiment.pixel
            self.practise.setChecked(False)
        self._refresh()

    def _list_panes(self) -> None:
        titles = pane_titles(self._panes)
        with QSignalBlocker(self.methods):
            if titles != [self.methods.itemText(place) for place in range(self.methods.count())]:
                self.methods.clear()
                self.methods.addItems(titles)
            self.methods.setCurrentIndex(self.position)

    def _take_index(self) -> None:
        if self._in_sight and not self._practising:
            self.what_if.follow(self.position if self.gives_hints else None)
            if page := self._pages.get(self._shown):
                page.show_index(self._session.index)
            if not (self._session.playing or self._later.isActive()):
                self._later.start(_MASK_WAIT_MS)

    def _take_progress(self) -> None:
        if not (self._session.playing or self._later.isActive()):
            self._refresh()

    def _refresh_when_due(self) -> None:
        if not self._session.playing or time.perf_counter() - self._refreshed > _PLAYING_SECONDS:
            self._refresh()

    def _refresh(self) -> None:
        self._later.stop()
        if not self._in_sight:
            self.what_if.follow(None)
            return
        self._refreshed, position = time.perf_counter(), self.position
        if self._practising:
            look = self.practice.look(self._panes[position].recipe if self._panes else None)
        else:
            look = self._follower.look(position)
        empty = look.subject is None and self._shown not in (*_CLIP_ONLY, *_TEXT_ONLY)
        self._show_heading(look)
        self.note.setText(look.note if empty else "")
        self.what_if.follow(position if self.gives_hints and not self._practising else None)
        self.sentence.show_look(look if look.subject else Look(look.index), self.what_if.sentence)
        if empty or not self._can_draw():
            self._stack.setCurrentWidget(self.note)
        elif self._must_wait(look):
            self._later.start(_DRAGGING_MS)
        else:
            self._stack.setCurrentWidget(self.page)
            self.page.show_focus(Focus(position, look, self._channel_for(look)))
        self._show_controls()

    def _channel_for(self, look: Look) -> str:
        """The automatic channel holds still during a drag, so that the axes do."""
        wanted = look.telling_channel(self.channel)
        if wanted != self._plotted != AUTO == self.channel and QGuiApplication.mouseButtons():
            self._later.start(_DRAGGING_MS)
        else:
            self._plotted = wanted
        return self._plotted

    def _must_wait(self, look: Look) -> bool:
        """While a slider is dragged, the page is drawn less often, which leaves the time to the panes."""
        subject, since = self._drawn
        if look.subject is not subject or self._refreshed - self._panes_changed < _DRAGGING_MS / 1000:
            if QGuiApplication.mouseButtons() and self._refreshed - since < _DRAGGING_MS / 1000:
                return True
            self._drawn = look.subject, self._refreshed
        return False

    def _can_draw(self) -> bool:
        """pyqtgraph is slow to import, so a working thread does that, after the panes have their picture."""
        if self._importing is None and "pyqtgraph" not in sys.modules:
            if self._session.clip and not self._session.display:
                return False
            work = lambda _: import_module("pyqtgraph")  # noqa: E731
            self._importing = self._session.tasks.run("", work, lambda _: self._refresh())
        return self._importing not in self._session.tasks.active

    def _show_controls(self) -> None:
        """What doesn't fit gives way: the tabs to a list, and the buttons to the Go menu."""
        lines, plain = self.width() / self.fontMetrics().height(), self._presenting or bool(self._plot)
        self._tab_row.setVisible(not plain)
        self.all_tabs.setVisible(bool(self._plot) and not self._presenting)
        self.sentence.setVisible(self._shown not in _UNLABELLED)
        self.methods.setVisible(self._shown not in _UNLABELLED)
        self.practice.setVisible(self._practising)
        self.details.setVisible(not self._practising)
        self.place.setVisible(not self._practising or lines > 34)
        self.practise.setText("End practice" if self._practising else "Practice pixel")
        self.next.setText("Next interesting pixel" if lines > 56 else "Next")
        for each in (self.pin, self.next):
            each.setVisible(lines > 42 and not (plain or self._practising))
        controls: dict[QWidget, bool] = {
            self.practise: self._shown in _TEXT_ONLY or self._practising,
            self.channels: self._shown not in (*_TEXT_ONLY, "model"),
        }
        controls |= {page.option: name == self._shown for name, page in self._pages.items() if page.option}
        for control, wanted in controls.items():
            control.setVisible(wanted)
        taken = sum(control.sizeHint().width() + 6 for control, wanted in controls.items() if wanted)
        # Room is kept for two controls, so that the tabs stay as they are from page to page.
        fits = self.tabs.sizeHint().width() + max(taken + 14, 14 * self.fontMetrics().height()) < self.width()
        self.tabs.setVisible(fits)
        self.tab_list.setVisible(not fits)
        self.tab_list.setCurrentIndex(self.tabs.currentIndex())

    def _show_heading(self, look: Look) -> None:
        session, colour, details = self._session, None, []
        place = f"Pixel {session.experiment.pixel}" if session.pixel else "No pixel"
        self.place.setText("Practice pixel" if self._practising else place)
        self.pin.setText("Unpin" if self.guide.pinned else "Pin")
        if look.subject and look.verdict and look.subject.pixel in (None, session.pixel):
            colour = QColor(*look.subject.trace.values[look.row].tolist())
            details.append(look.subject.value_text(look.row))
        counters = self._follower.counters(self.position).items()
        details += [f"{name} so far: {count:,}" for name, count in counters if count]
        self.swatch.set_colour(colour)
        if (text := "  ·  ".join(details)) != self.details.text():
            self.details.setText(text)
            self.details.setToolTip(glossary_tip(text, text + " (in all pixels)" * (len(details) > 1)))


def _make_page(name: str, session: Session, follower: Follower) -> Page:
    """The imports wait until here, since they bring pyqtgraph."""
    from mogstudio.gui.inspector import arithmetic, code, compare, pages, whole_model

    tabs = {
        "overview": pages.OverviewPage,
        "now": pages.NowPage,
        "time": pages.TimePage,
        "arithmetic": arithmetic.ArithmeticPage,
        "compare": compare.ComparePage,
        "model": whole_model.ModelPage,
        "code": code.CodePage,
    }
    return tabs[name](session, follower) if name in tabs else pages.plot_page(name, session, follower)


def _moved(position: int, before: tuple[Pane, ...], after: tuple[Pane, ...]) -> int | None:
    """Where a pane is after panes were added, removed or moved; None if it has gone."""
    pane = before[position]
    if after[position : position + 1] == (pane,):
        return position
    if pane in after and (len(after) != len(before) or set(after) == set(before)):
        return after.index(pane)
    return position if len(after) == len(before) else None
