"""Play, step, scrub and speed."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable

from PyQt6.QtCore import QEvent, Qt
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QAbstractButton, QApplication, QComboBox, QInputDialog, QSizePolicy, QWidget

from mogstudio.evaluation.frame_metrics import DIAGNOSTICS, F_MEASURE
from mogstudio.gui.common.icons import icon
from mogstudio.gui.common.menus import Menus
from mogstudio.gui.common.messages import present
from mogstudio.gui.common.widgets import Line, action_button, choice, row
from mogstudio.gui.controls.playback import Playback
from mogstudio.gui.controls.track import Track
from mogstudio.gui.session import Session

_SPEEDS = {"¼×": 0.25, "½×": 0.5, "1×": 1.0, "2×": 2.0, "4×": 4.0, "8×": 8.0, "16×": 16.0}
_CURVES = {F_MEASURE: F_MEASURE} | {f"{name} (diagnostic)": name for name in DIAGNOSTICS} | {"No curve": None}


class Timeline(QWidget):
    def __init__(self, session: Session, menus: Menus) -> None:
        super().__init__()
        self._session = session
        self.playback = Playback(session)
        self.track = Track(session)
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
        self.curves = choice("Curve on the timeline", _CURVES, self._set_curve)
        self.curves.setToolTip("What the timeline plots for each pane. Diagnostics say nothing of accuracy.")
        self.buttons = row(*map(action_button, (first, back, self.play, forward, last)), spacing=0)
        layout = row(self.buttons, self.track, self.position, self.speed, self.curves)
        layout.setContentsMargins(8, 2, 8, 2)
        self.setLayout(layout)
        session.index_changed.connect(self._show_position)
        session.playing_changed.connect(self._show_motion)
        session.display_ready.connect(self._show_motion)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._share_space_bar)

    def step(self, frames: int) -> None:
        self._session.go_to(self._session.index + frames)

    def set_presenting(self, presenting: bool) -> None:
        self.speed.setHidden(presenting)
        self.curves.setHidden(presenting)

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
        self.track.set_curve(_CURVES[self.curves.itemText(position)])

    def _show_motion(self) -> None:
        moving = self._session.playing or self._session.live
        if moving != self._moving:
            self._moving = moving
            self.play.setIcon(icon("pause" if moving else "play"))

    def _show_position(self) -> None:
        self.position.setText("")
        if clip := self._session.clip:
            last = clip.number(-1)
            self.position.setText(f"{clip.number(self._session.index)} / {last}")
            self.position.setFixedWidth(self.fontMetrics().horizontalAdvance(f" {last} / {last} ") + 8)

    def _share_space_bar(self, old: QWidget | None, focused: QWidget | None) -> None:
        """A button that was reached with Tab needs the space bar more than playback does."""
        needed = isinstance(focused, QAbstractButton | QComboBox)
        contexts = Qt.ShortcutContext
        self.play.setShortcutContext(contexts.WidgetShortcut if needed else contexts.WindowShortcut)
