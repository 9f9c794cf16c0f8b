"""The inspector's frame: the pixel, the method, the sentence and the tabs, kept up with the session."""

import time

from PyQt6.QtCore import QEvent, QSignalBlocker, QSize, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QColor, QPalette, QResizeEvent, QShowEvent
from PyQt6.QtWidgets import QComboBox, QSizePolicy, QStackedWidget, QTabBar, QWidget

from mogstudio.errors import unknown_name
from mogstudio.experiments.experiment import Pane
from mogstudio.gui.common.widgets import Line, Text, button, choice, column, plain_tip, row
from mogstudio.gui.inspector.arithmetic import ArithmeticPage
from mogstudio.gui.inspector.compare import ComparePage
from mogstudio.gui.inspector.follower import Follower
from mogstudio.gui.inspector.inspected_pixel import AUTO, CHANNELS, Look
from mogstudio.gui.inspector.pages import Focus, NowPage, OverviewPage, Page, TimePage
from mogstudio.gui.inspector.pixel_commands import PixelCommands
from mogstudio.gui.inspector.sentence import Sentence, Swatch
from mogstudio.gui.inspector.whole_model import ModelPage
from mogstudio.gui.panes.pictures import wanted_by
from mogstudio.gui.session import Session

TABS = {
    "overview": "Overview",
    "now": "Now",
    "time": "Over time",
    "arithmetic": "Arithmetic",
    "compare": "Compare",
    "model": "Whole model",
}
_PAGES = dict(
    zip(TABS, (OverviewPage, NowPage, TimePage, ArithmeticPage, ComparePage, ModelPage), strict=True)
)
_CHANNELS = (AUTO, *CHANNELS)
_PLAYING_SECONDS = 0.125
"""While the clip plays, all but the playheads is redrawn this often."""
_SCENE_WAIT_MS = 60
"""A new frame's masks usually come sooner, and waiting for them spares a half-finished sentence."""


class Inspector(QWidget):
    said = pyqtSignal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._follower = Follower(session, self._refresh)
        self.guide = PixelCommands(session, lambda: self.position, self.said.emit)
        self._panes = session.experiment.panes
        self._chosen: int | None = None
        self._pages: dict[str, Page] = {}
        self._refreshed = 0.0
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
    def tab(self) -> str:
        return list(TABS)[self.tabs.currentIndex()]

    def show_tab(self, name: str) -> None:
        if name not in TABS:
            raise unknown_name("inspector tab", name, TABS)
        self.tabs.setCurrentIndex(list(TABS).index(name))

    @property
    def channel(self) -> str:
        """ "auto", "red", "green", "blue" or "grey"."""
        return _CHANNELS[self.channels.currentIndex()]

    def show_channel(self, name: str) -> None:
        if name not in _CHANNELS:
            raise unknown_name("channel", name, _CHANNELS)
        self.channels.setCurrentIndex(_CHANNELS.index(name))
        self._refresh()

    @property
    def page(self) -> Page:
        """The page of the present tab, which is built on first use."""
        if self.tab not in self._pages:
            page = self._pages[self.tab] = _PAGES[self.tab](self._session, self._follower)
            self._stack.addWidget(page)
            if page.option:
                self._options.addWidget(page.option)
        return self._pages[self.tab]

    def minimumSizeHint(self) -> QSize:
        return QSize(28, 13) * self.fontMetrics().height()

    def showEvent(self, event: QShowEvent | None) -> None:
        self._refresh()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        if event and event.oldSize().isEmpty():
            self._refresh()

    def changeEvent(self, event: QEvent | None) -> None:
        if event and event.type() == QEvent.Type.PaletteChange:
            self._refresh()

    def _build(self) -> None:
        self.setAccessibleName("Pixel inspector")
        self.swatch, self.place, self.details = Swatch(), Text(bold=True), Line(dim=True)
        self.methods = choice("Method to inspect", (), self.show_pane)
        self.methods.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.methods.setMinimumContentsLength(18)
        names = ["Auto channel", *(name.capitalize() for name in CHANNELS)]
        self.channels = choice("Channel to plot", names, lambda _: self._refresh())
        self.channels.setToolTip(
            plain_tip("Auto plots the channel that the sentence names, or the liveliest.")
        )
        self.pin = button(
            "Pin or unpin", self.guide.toggle_pin, tip="Keep this pixel for the Compare tab (P)."
        )
        tip = "Go to a pixel with a wrong label, disagreeing methods or several modes (I)."
        self.next = button("Next interesting pixel", self.guide.find_next, tip=tip)
        self.sentence = Sentence()
        self.tabs = QTabBar()
        self.tabs.setAccessibleName("Inspector tabs")
        self.tabs.setExpanding(False)
        self.tabs.setDrawBase(False)
        for title in TABS.values():
            self.tabs.addTab(title)
        self.tabs.currentChanged.connect(self._turn_page)
        self._stack, self._options = QStackedWidget(), row()
        self.note = Text(dim=True, wrap=True)
        self.note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.note.setBackgroundRole(QPalette.ColorRole.Base)
        self.note.setAutoFillBackground(True)
        self._stack.addWidget(self.note)
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        heading = row(self.swatch, self.place, self.details, self.methods, self.pin, self.next)
        heading.setStretchFactor(self.details, 1)
        tabs = row(self.tabs, None, self._options, self.channels)
        tabs.setAlignment(self.tabs, Qt.AlignmentFlag.AlignBottom)
        pages = column(tabs, self._stack, spacing=0)
        pages.setStretchFactor(self._stack, 1)
        layout = column(heading, self.sentence, pages, spacing=4, margin=6)
        layout.setStretchFactor(pages, 1)
        self.setLayout(layout)

    def _turn_page(self) -> None:
        shown = self.page
        for page in self._pages.values():
            if page.option:
                page.option.setVisible(page is shown)
        self._refresh()

    def _take_experiment(self) -> None:
        before, self._panes = self._panes, self._session.experiment.panes
        if self._chosen is not None:
            self._chosen = _moved(self._chosen, before, self._panes)
        self._list_panes()
        self._refresh()

    def _list_panes(self) -> None:
        titles = [pane.title for pane in self._panes]
        with QSignalBlocker(self.methods):
            if titles != [self.methods.itemText(place) for place in range(self.methods.count())]:
                self.methods.clear()
                self.methods.addItems(titles)
            self.methods.setCurrentIndex(self.position)

    def _take_index(self) -> None:
        if self._in_sight:
            self.page.show_index(self._session.index)
            if not (self._session.playing or self._later.isActive()):
                self._later.start(_SCENE_WAIT_MS)

    def _take_progress(self) -> None:
        if not (self._session.playing or self._later.isActive()):
            self._refresh()

    def _refresh_when_due(self) -> None:
        if not self._session.playing or time.perf_counter() - self._refreshed > _PLAYING_SECONDS:
            self._refresh()

    @property
    def _in_sight(self) -> bool:
        return self.isVisible() and not self.size().isEmpty()

    def _refresh(self) -> None:
        self._later.stop()
        if not self._in_sight:
            return
        self._refreshed = time.perf_counter()
        look = self._follower.look(self.position)
        self._show_heading(look)
        empty = look.subject is None and self.page.needs_subject
        self.note.setText(look.note if empty else "")
        self.sentence.show_look(Look(look.index) if empty else look)
        self._stack.setCurrentWidget(self.note if empty else self.page)
        self.page.show_focus(Focus(self.position, look, self.channel))

    def _show_heading(self, look: Look) -> None:
        session, colour, details = self._session, None, []
        self.place.setText(f"Pixel {session.experiment.pixel}" if session.pixel else "No pixel")
        self.pin.setText("Unpin" if self.guide.pinned else "Pin")
        if look.subject and look.verdict and look.subject.pixel == session.pixel:
            red, green, blue = look.subject.trace.values[look.index].tolist()
            colour = QColor(red, green, blue)
            details.append(f"R {red}  G {green}  B {blue}")
        if session.replay and self._panes:
            run = session.replay.run_registry.runs.get(wanted_by(self._panes[self.position]))
            counters = run.counters.items() if run else ()
            details += [f"{name} in all pixels: {count:,}" for name, count in counters if count]
        self.swatch.set_colour(colour)
        self.details.setText("   ·   ".join(details))


def _moved(position: int, before: tuple[Pane, ...], after: tuple[Pane, ...]) -> int | None:
    """Where a pane is after panes were added, removed or moved; None if it has gone."""
    pane = before[position]
    if after[position : position + 1] == (pane,):
        return position
    if pane in after and (len(after) != len(before) or set(after) == set(before)):
        return after.index(pane)
    return position if len(after) == len(before) else None
