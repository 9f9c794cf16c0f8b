"""Where the panes, bars and docks are. There are two layouts, everyday and presentation, both remembered."""

from dataclasses import dataclass, field
from functools import partial

from PyQt6.QtCore import QByteArray, QEvent, QObject, QSettings, QSize, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QMouseEvent
from PyQt6.QtWidgets import QApplication, QBoxLayout, QMainWindow, QMenu, QTabBar, QTabWidget, QWidget

from mogstudio.gui.common.docks import Dock
from mogstudio.gui.common.widgets import add_item, boxed, column
from mogstudio.gui.controls.timeline import Timeline
from mogstudio.gui.panes.card import Card
from mogstudio.gui.panes.grid import PaneGrid

_Area, _Ways = Qt.DockWidgetArea, QBoxLayout.Direction
_AREAS = {
    "left": _Area.LeftDockWidgetArea,
    "right": _Area.RightDockWidgetArea,
    "bottom": _Area.BottomDockWidgetArea,
}
_SPARE_LINES = 3
_USUAL_LINES = 98
"""The width of a small screen, in lines of text."""
_LOWER_LINES = 26
"""The height that the docks below the panes keep, in lines of text."""


@dataclass
class _Arrangement:
    closed: set[str] = field(default_factory=set)
    """The names of the docks that are closed."""
    state: QByteArray = field(default_factory=QByteArray)
    by_hand: set[str] = field(default_factory=set)
    """Which of "places", "widths" and "heights" the user has set. The others follow the panes."""
    plot: str = "auto"
    """Whether the timeline is a plot: "always", "never", or "auto" for when there is height to spare."""


class Layout(QObject):
    presenting_changed = pyqtSignal(bool)

    def __init__(self, window: QMainWindow, settings: QSettings, grid: PaneGrid, timeline: Timeline) -> None:
        super().__init__(window)
        self.docks: list[Dock] = []
        self.presenting = False
        self.filled: Card | Dock | None = None
        """What fills the window."""
        self._window, self._settings, self._grid, self._timeline = window, settings, grid, timeline
        self._defaults = {False: set[str](), True: set[str]()}
        self._arrangements = {False: _Arrangement(), True: _Arrangement()}
        self._bars: dict[QWidget, set[bool]] = {}
        self._pressed: tuple[QSize, QByteArray] | None = None
        self._applying = False
        self._lower = column(timeline, spacing=0)
        self._column = column(grid, self._lower, spacing=0)
        self._column.setStretchFactor(grid, 1)
        self.centre = boxed(self._column)
        self._later = QTimer(self)
        self._later.setSingleShot(True)
        self._later.timeout.connect(self._fit)
        window.setCentralWidget(self.centre)
        window.setDockOptions(
            QMainWindow.DockOption.AllowNestedDocks | QMainWindow.DockOption.AllowTabbedDocks
        )
        window.setTabPosition(_Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        window.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        for watched in (window, grid, self.centre):
            watched.installEventFilter(self)
        grid.shape_changed.connect(self._follow_grid)
        grid.fill_wanted.connect(self.toggle_fill)
        timeline.plot_wanted.connect(self._set_plot)

    @property
    def _now(self) -> _Arrangement:
        return self._arrangements[self.presenting]

    def add_dock(self, dock: Dock, *, presentation: bool = False) -> Dock:
        """`presentation` says whether that layout shows it at first."""
        self.docks.append(dock)
        if not presentation:
            self._defaults[True].add(dock.name)
        dock.revealed.connect(partial(self._reveal, dock))
        dock.closed.connect(partial(self._close, dock))
        dock.availability_changed.connect(partial(self._follow_availability, dock))
        dock.put_away_changed.connect(self._show)
        dock.fill_wanted.connect(partial(self.toggle_fill, dock))
        dock.dockLocationChanged.connect(self._note_move)
        dock.topLevelChanged.connect(self._note_move)
        return dock

    def add_bar(
        self, bar: QWidget, *, below: bool = False, everyday: bool = True, presentation: bool = True
    ) -> None:
        """Put a widget above the panes, or below the timeline. It may still hide itself."""
        holder = boxed(column(bar))
        self._bars[holder] = {key for key, shown in ((False, everyday), (True, presentation)) if shown}
        if below:
            self._lower.addWidget(holder)
        else:
            self._column.insertWidget(self._column.indexOf(self._grid), holder)
        holder.setVisible(self.presenting in self._bars[holder])

    def set_beside_timeline(self, beside: bool) -> None:
        """Put the bars that are below the timeline in its row, which leaves more height to the panes."""
        self._lower.setDirection(_Ways.LeftToRight if beside else _Ways.TopToBottom)
        for place, share in enumerate((3, 2)):
            self._lower.setStretch(place, share * beside)
        self._later.start(0)

    def restore(self) -> None:
        """Take up the remembered layouts, once all docks have been added."""
        for presenting, key in ((False, "layout"), (True, "presentation-layout")):
            value = self._settings.value
            self._arrangements[presenting] = _Arrangement(
                set(value(f"{key}/closed", list(self._defaults[presenting]), list)),
                value(f"{key}/state", QByteArray(), QByteArray),
                set(value(f"{key}/by-hand", [], list)),
                value(f"{key}/plot", "auto", str),
            )
        self._place()

    def save(self) -> None:
        self._keep_state()
        for presenting, key in ((False, "layout"), (True, "presentation-layout")):
            arrangement = self._arrangements[presenting]
            self._settings.setValue(f"{key}/closed", sorted(arrangement.closed))
            self._settings.setValue(f"{key}/state", arrangement.state)
            self._settings.setValue(f"{key}/by-hand", sorted(arrangement.by_hand))
            self._settings.setValue(f"{key}/plot", arrangement.plot)

    def reset(self) -> None:
        self.fill(None)
        self._arrangements[self.presenting] = _Arrangement(set(self._defaults[self.presenting]))
        self._grid.show_truth(True)
        self._place()

    def set_presenting(self, presenting: bool) -> None:
        self.fill(None)
        self._keep_state()
        self.presenting = presenting
        self._place()
        self.presenting_changed.emit(presenting)

    def fill(self, part: Card | Dock | None) -> None:
        """Let one pane or dock fill the window; or, with None, bring everything back."""
        if part is self.filled:
            return
        self._keep_state()
        self.filled = part
        self._grid.set_solo(part if isinstance(part, Card) else None)
        self._show() if part else self._place()

    def toggle_fill(self, part: Card | Dock | None) -> None:
        if isinstance(part, Dock) and part.isFloating():
            part.showNormal() if part.isMaximized() else part.showMaximized()
        else:
            self.fill(None if self.filled else part)

    def fill_with_pointed(self) -> None:
        """The pane or dock under the pointer, else the one with the keyboard's focus, else the frame."""
        parts: list[Card | Dock] = [*self._grid.cards, *self.docks]
        parts = [part for part in parts if part.isVisible()]
        pointed = [part for part in parts if part.underMouse()]
        focused = [part for part in parts if part.isAncestorOf(QApplication.focusWidget())]
        self.toggle_fill([*pointed, *focused, self._grid.original][0])

    def focus_timeline(self) -> None:
        self._timeline.track.setFocus()

    def fill_menu(self, menu: QMenu) -> None:
        for dock in self.docks:
            shown = not dock.isHidden()
            add_item(menu, dock.name, dock.close if shown else dock.reveal, shown).setEnabled(dock.available)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if event is not None and event.type() == QEvent.Type.Show and watched is self._window:
            QTimer.singleShot(0, self._show)
        elif event is not None and event.type() in (QEvent.Type.Resize, QEvent.Type.Show):
            self._later.start(0)
        elif isinstance(event, QMouseEvent) and watched is self._window:
            self._note_drag(event)
        return False

    def _note_drag(self, event: QMouseEvent) -> None:
        """Qt has no signal for a drag of the line between two docks."""
        if event.type() == QEvent.Type.MouseButtonPress:
            self._pressed = self.centre.size(), self._window.saveState()
        elif event.type() == QEvent.Type.MouseButtonRelease and self._pressed:
            (size, state), self._pressed = self._pressed, None
            if state != self._window.saveState():
                self._now.by_hand.add("heights" if size.height() != self.centre.height() else "widths")

    def _note_move(self) -> None:
        if not self._applying:
            self._now.by_hand.add("places")
            self._later.start(0)

    def _set_plot(self, shown: bool) -> None:
        self._now.plot = "always" if shown else "never"
        self._later.start(0)

    def _follow_grid(self) -> None:
        for part in (self._grid, self._timeline):
            part.setHidden(self._grid.is_empty)
        if isinstance(self.filled, Card) and self.filled not in self._grid.cards:
            self.fill(None)
        self._later.start(0)

    def _follow_availability(self, dock: Dock) -> None:
        if dock.available:
            self._arrangements[False].closed.discard(dock.name)
        elif dock is self.filled:
            self.fill(None)
        self._show()
        dock.raise_()

    def _reveal(self, dock: Dock) -> None:
        if dock is not self.filled and not dock.isFloating():
            self.fill(None)
        self._now.closed.discard(dock.name)
        self._show()
        dock.raise_()

    def _close(self, dock: Dock) -> None:
        self._now.closed.add(dock.name)
        if dock is self.filled:
            self.fill(None)
        self._show()

    def _keep_state(self) -> None:
        if self.filled is None:
            self._now.state = self._window.saveState()

    def _place(self) -> None:
        """Put each dock where the present layout has it."""
        window, self._applying = self._window, True
        first_at: dict[str, Dock] = {}
        for dock in self.docks:
            if self._now.state.isEmpty() or dock.parent() is None:
                dock.setFloating(False)
                window.addDockWidget(_AREAS[dock.side], dock)
                # These share one place as tabs, so that two take no more room than one.
                if dock.occasional and first_at.setdefault(dock.side, dock) is not dock:
                    window.tabifyDockWidget(first_at[dock.side], dock)
        window.restoreState(self._now.state)
        self._applying = False
        self._show()

    def _show(self) -> None:
        for holder, layouts in self._bars.items():
            holder.setVisible(self.presenting in layouts)
        self.centre.setHidden(isinstance(self.filled, Dock))
        for dock in self.docks:
            # A floating dock that is shown before the window would end up behind it.
            has_room = self._window.isVisible() if dock.isFloating() else self.filled in (None, dock)
            dock.setVisible(
                dock.available and not dock.put_away and has_room and dock.name not in self._now.closed
            )
        tall = {dock.side for dock in self.docks if dock.tall and not (dock.isHidden() or dock.isFloating())}
        for side, corner in (("left", Qt.Corner.BottomLeftCorner), ("right", Qt.Corner.BottomRightCorner)):
            self._window.setCorner(corner, _AREAS[side if side in tall else "bottom"])
        self._later.start(0)

    def _fit(self) -> None:
        """Size what the user hasn't: the panes get the height that they can fill, and the docks the rest."""
        window, line = self._window, self.centre.fontMetrics().height()
        for tabs in window.children():
            if isinstance(tabs, QTabBar):  # Qt makes these for docks that share a place
                tabs.setAccessibleName("Panels")
        # A dock behind another's tab is visible to Qt, but lies outside the window.
        docked = [dock for dock in self.docks if dock.isVisible() and not dock.isFloating() and dock.x() >= 0]
        by_hand = {"heights", "widths"} if self._pressed else self._now.by_hand
        if not (self.filled or by_hand & {"widths", "places"}):
            sized = [dock for dock in docked if dock.lines]
            # On a wide screen, sliders and tables gain from more room, and lists don't.
            more = max(window.width() - _USUAL_LINES * line, 0) // 8
            widths = [
                min(dock.lines * line + more * (dock.side != "left"), window.width() // 2) for dock in sized
            ]
            # Qt takes width from a dock only if it is named too.
            rest = [dock for dock in docked if not dock.lines]
            free = sum(dock.width() for dock in docked if dock.side == "bottom")
            free -= sum(width for dock, width in zip(sized, widths, strict=True) if dock.side == "bottom")
            window.resizeDocks(sized + rest, widths + [max(free, 1)] * len(rest), Qt.Orientation.Horizontal)
        if self.centre.isHidden():
            return
        areas = {dock: window.dockWidgetArea(dock) for dock in docked}
        lower = [dock for dock in docked if areas[dock] == _Area.BottomDockWidgetArea]
        if self._grid.is_empty:
            window.resizeDocks(lower, [window.height()] * len(lower), Qt.Orientation.Vertical)
            return
        heights = {holder: holder.sizeHint().height() for holder in self._bars if holder.isVisible()}
        lowest = [heights.pop(each) for each in list(heights) if self._lower.indexOf(each) >= 0]
        stacked = sum if self._lower.direction() == _Ways.TopToBottom else max
        bars = sum(holder.height() for holder in heights) + stacked([self._timeline.compact_height, *lowest])
        room = self.centre.height() - bars
        """The height for the panes and the timeline's plot."""
        if lower and "heights" not in by_hand:
            below = max(dock.geometry().bottom() for dock in lower) - self.centre.geometry().bottom()
            total = room + bars + below
            most = total * (0.42 if self.presenting else 0.54)  # a caption and the sliders take height too
            wanted = round(room + below - min(max(_LOWER_LINES * line, total * 0.4), most))
            if all(dock.tall for dock in docked if areas[dock] == _Area.RightDockWidgetArea):
                # The docks get the first of what the panes can't use, and share the rest with the plot.
                if self._now.plot == "auto" and self._plot_height(wanted):
                    wanted -= _SPARE_LINES * line
                plot, least = self._plot_height(wanted), self._timeline.least_plot_height
                wanted = wanted - (plot - least) // 2 if plot else self._grid.height_within(wanted)
            self._timeline.set_plot_height(self._plot_height(wanted))
            window.resizeDocks(
                lower, [dock.height() + room - wanted for dock in lower], Qt.Orientation.Vertical
            )
        else:
            self._timeline.set_plot_height(self._plot_height(room))

    def _plot_height(self, room: int) -> int:
        least, plot = self._timeline.least_plot_height, self._now.plot
        spare = room - self._grid.height_within(room - least * (plot == "always"))
        if plot == "always":
            return max(spare, least)
        return spare if plot == "auto" and spare >= least and not self.filled else 0
