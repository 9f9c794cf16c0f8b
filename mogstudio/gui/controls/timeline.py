"""Play, step, scrub and speed."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from typing import TYPE_CHECKING

from PyQt6.QtCore import QEvent, QObject, QSize, Qt, pyqtSignal
from PyQt6.QtGui import QAction, QResizeEvent
from PyQt6.QtWidgets import QAbstractButton, QApplication, QComboBox, QInputDialog, QSizePolicy, QWidget

from mogstudio.evaluation.frame_metrics import DIAGNOSTICS, F_MEASURE
from mogstudio.gui.common.glossary_tips import glossary_tip
from mogstudio.gui.common.icons import icon
from mogstudio.gui.common.menus import Menus
from mogstudio.gui.common.messages import present
from mogstudio.gui.common.widgets import Line, action_button, boxed, choice, column, row
from mogstudio.gui.controls.curves import Curves
from mogstudio.gui.controls.playback import Playback
from mogstudio.gui.controls.track import Track
from mogstudio.gui.session import Session

_SPEEDS = {"¼×": 0.25, "½×": 0.5, "1×": 1.0, "2×": 2.0, "4×": 4.0, "8×": 8.0, "16×": 16.0}
_PLOT_LINES = 9
"""The least height of the plot, in lines of text."""

if TYPE_CHECKING:
    from mogstudio.gui.controls.timeline_plot import TimelinePlot


class Timeline(QWidget):
    """A track with small curves. Given more height, it grows a plot with axes above the track."""

    plot_wanted = pyqtSignal(bool)

    def __init__(self, session: Session, menus: Menus) -> None:
        super().__init__()
        self._session = session
        self.playback = Playback(session)
        self.track = Track(session)
        self.plot: TimelinePlot | None = None
        self._plot_row = row()
        self._plot_area = boxed(self._plot_row)
        self._plot_area.hide()
        self._chosen_curve = ""
        self._curves_for: object = None
        self._height = 0
        self._presenting = False
        self._moving = False
        self.position = Line()
        self.position.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self.position.setAlignment(Qt.AlignmentFlag.AlignCenter)

        def transport(text: str, act: Callable[[], object], key: str, icon_name: str) -> QAction:
            action = menus.add("Go/frames", text, act, key)
            action.setIcon(icon(icon_name))
            action.setToolTip(f"{text} ({key})")
            return action

        self.play = transport("Play or pause", self.playback.toggle, "Space", "play")
        back = transport("Step back", lambda: self.step(-1), ",", "back")
        forward = transport("Step forward", lambda: self.step(1), ".", "forward")
        first = transport("First frame", lambda: self._session.go_to(0), "Ctrl+Home", "first")
        last = transport("Last frame", lambda: self._session.go_to(self.track.maximum()), "Ctrl+End", "last")
        menus.add("Go/frames", "Frame number…", self._ask_number, "Ctrl+G")
        menus.add_switch("Go/frames", "Loop", lambda on: setattr(self.playback, "loop", on), checked=True)
        menus.add("Go/truth", "Next frame with truth", lambda: self._go_to_truth(1), "G")
        menus.add("Go/truth", "Previous frame with truth", lambda: self._go_to_truth(-1), "Shift+G")

        self.speed = choice("Playback speed", _SPEEDS, self._set_speed)
        self.speed.setCurrentText("1×")
        self.speed.setToolTip("Playback speed")
        self.curves = choice("Curve on the timeline", (F_MEASURE, *DIAGNOSTICS), self._set_curve)
        tip = "What the timeline plots for each pane. Only the F-measure is about accuracy."
        self.curves.setToolTip(glossary_tip(F_MEASURE, tip))
        self.grow = menus.add_switch("View/layout", "Timeline as a plot", self.plot_wanted.emit, "T")
        self.grow.setIcon(icon("plot"))
        self.grow.setIconVisibleInMenu(False)
        self.grow.setToolTip("Show the timeline as a plot with axes (T)")
        self.buttons = row(*map(action_button, (first, back, self.play, forward, last)), spacing=0)
        controls = row(
            self.buttons, self.track, self.position, self.speed, self.curves, action_button(self.grow)
        )
        layout = column(self._plot_area, controls, spacing=3)
        layout.setContentsMargins(8, 2, 8, 2)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        session.experiment_changed.connect(self._show_curves)
        session.progressed.connect(self._show_curves)
        session.index_changed.connect(self._show_position)
        session.playing_changed.connect(self._show_motion)
        session.display_ready.connect(self._show_motion)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        following = application.focusChanged.connect(self._share_space_bar)
        session.closing.connect(lambda: QObject.disconnect(following))

    def step(self, frames: int) -> None:
        self._session.go_to(self._session.index + frames)

    def sizeHint(self) -> QSize:
        return QSize(super().sizeHint().width(), self._height or self.compact_height)

    @property
    def compact_height(self) -> int:
        return max(self.track.height_for(slim=False), self.curves.sizeHint().height()) + 4

    @property
    def least_plot_height(self) -> int:
        return _PLOT_LINES * self.fontMetrics().height()

    def set_plot_height(self, height: int) -> None:
        """Take this much more than the compact height. With 0 there is no plot."""
        self._plot_area.setVisible(height > 0)
        self.grow.setChecked(height > 0)
        self._height = self.compact_height + height
        self.updateGeometry()
        self._show_curves()

    def set_presenting(self, presenting: bool) -> None:
        self._presenting = presenting
        self.resizeEvent(None)

    def minimumSizeHint(self) -> QSize:
        return QSize(26 * self.fontMetrics().height(), self.compact_height)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        """In a narrow window the track matters more than the lists."""
        lines = self.width() / self.fontMetrics().height()
        self.speed.setHidden(self._presenting or lines < 33)
        self.curves.setHidden(self._presenting or lines < 48)

    def changeEvent(self, event: QEvent | None) -> None:
        if event and event.type() == QEvent.Type.FontChange:
            self._show_position()

    def _go_to_truth(self, direction: int) -> None:
        session = self._session
        if session.clip and len(indices := session.clip.truth_indices):
            place = (
                bisect_right(indices, session.index)
                if direction > 0
                else bisect_left(indices, session.index) - 1
            )
            self._session.go_to(int(indices[place % len(indices)]))

    def _ask_number(self) -> None:
        if clip := self._session.clip:
            self._session.set_playing(False)
            dialog = QInputDialog(self)
            dialog.setWindowTitle("Go to frame")
            dialog.setLabelText(f"Frame, from {clip.number(0)} to {clip.number(-1)}:")
            dialog.setIntRange(clip.number(0), clip.number(-1))
            dialog.setIntValue(clip.number(self._session.index))
            dialog.intValueSelected.connect(self._session.seek_number)
            present(dialog)

    def _set_speed(self, position: int) -> None:
        self.playback.speed = _SPEEDS[self.speed.itemText(position)]

    def _set_curve(self, position: int) -> None:
        self._chosen_curve = self.curves.itemText(position)
        self._show_curves()

    def _show_curves(self) -> None:
        session, grown = self._session, not self._plot_area.isHidden()
        # Only after the first picture, which must not wait for pyqtgraph's import.
        if grown and self.plot is None and session.display:
            self._make_plot()
        no_curve = session.clip and len(session.clip.truth_indices) < 2
        name = self._chosen_curve or (DIAGNOSTICS[0] if no_curve else F_MEASURE)
        panes = session.experiment.panes
        rows = [
            (id(each), each and each.done, each and each.pending) for each in map(session.score_pass, panes)
        ]
        wanted = name, grown, self.plot, id(session.clip), panes, session.experiment.bookmarks, rows
        if wanted != self._curves_for:
            self._curves_for, curves = wanted, Curves.of(session, name)
            self.curves.setCurrentText(name)
            self.track.show_curves(curves, slim=grown)
            if self.plot and grown:
                self.plot.set_index(session.index)
                self.plot.show_curves(curves)

    def _make_plot(self) -> None:
        from mogstudio.gui.controls.timeline_plot import TimelinePlot

        self.plot = TimelinePlot()
        self.plot.sought.connect(self._session.seek)
        self._plot_row.addWidget(self.plot)

    def _show_motion(self) -> None:
        moving = self._session.playing or self._session.live
        if moving != self._moving:
            self._moving = moving
            self.play.setIcon(icon("pause" if moving else "play"))

    def _show_position(self) -> None:
        self.position.setText("")
        if self.plot and self.plot.isVisible():
            self.plot.set_index(self._session.index)
        if clip := self._session.clip:
            last = clip.number(-1)
            self.position.setText(f"{clip.number(self._session.index)} / {last}")
            self.position.setFixedWidth(self.fontMetrics().horizontalAdvance(f" {last} / {last} ") + 8)

    def _share_space_bar(self, old: QWidget | None, focused: QWidget | None) -> None:
        """A button that was reached with Tab needs the space bar more than playback does."""
        needed = isinstance(focused, QAbstractButton | QComboBox)
        if needed and focused and old and old.window() is self.window() and not old.isVisible():
            focused.clearFocus()  # it got the focus only because another widget was hidden
            return
        contexts = Qt.ShortcutContext
        self.play.setShortcutContext(contexts.WidgetShortcut if needed else contexts.WindowShortcut)
