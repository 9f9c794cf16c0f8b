"""Play, step and scrub, beside the timeline's lanes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PyQt6.QtCore import QEvent, Qt
from PyQt6.QtWidgets import QMenu, QWidget

from mogstudio.evaluation.frame_metrics import DIAGNOSTICS, F_MEASURE
from mogstudio.gui.commands import Commands
from mogstudio.gui.common.icons import icon
from mogstudio.gui.common.messages import ask_number
from mogstudio.gui.common.widgets import STRETCH, Line, add_item, column, flat_menu, row, stretched
from mogstudio.gui.features.timeline.curves import Curves
from mogstudio.gui.features.timeline.playback import Playback
from mogstudio.gui.features.timeline.plot import TimelinePlot
from mogstudio.gui.studio import Studio

_SPEEDS = {"¼×": 0.25, "½×": 0.5, "1×": 1.0, "2×": 2.0, "4×": 4.0, "8×": 8.0, "16×": 16.0}
_TRANSPORT = {
    "First frame": "first",
    "Step back": "back",
    "Play or pause": "play",
    "Step forward": "forward",
    "Last frame": "last",
}


class Timeline(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._session = session = studio.session
        self._inspection = studio.inspection
        self.playback, self.plot, self.position = Playback(session), TimelinePlot(), Line()
        self.curves, self._chosen_curve = Curves(), ""
        self._curves_for: object = None
        self._moving = False
        self._bind(studio.commands)
        self.buttons = {
            name: studio.commands.button(name, icon_name=drawn) for name, drawn in _TRANSPORT.items()
        }
        self.options = flat_menu("Speed, loop and lanes", self._fill_menu)
        self.options.setText("1× ▾")
        self.position.setAlignment(Qt.AlignmentFlag.AlignCenter)
        below = stretched(row(self.position, self.options, spacing=0), 1)
        controls = column(STRETCH, row(*self.buttons.values(), spacing=0), below, STRETCH, spacing=0)
        self.setLayout(stretched(row(controls, self.plot), 0, 1))
        self.plot.sought.connect(session.seek)
        for signal in (session.clip_changed, session.viewport.tool_changed, self._inspection.changed):
            signal.connect(self._show_lanes)
        for signal in (session.index_changed, session.playing_changed, session.display_ready):
            signal.connect(self._show_position)

    def changeEvent(self, event: QEvent | None) -> None:
        if event and event.type() == QEvent.Type.FontChange:
            self._show_position()

    def _bind(self, commands: Commands) -> None:
        session = self._session
        commands.bind("Play or pause", self.playback.toggle)
        commands.bind("Step back", lambda: session.go_to(session.index - 1))
        commands.bind("Step forward", lambda: session.go_to(session.index + 1))
        commands.bind("First frame", partial(session.go_to, 0))
        commands.bind("Last frame", lambda: session.go_to(len(self.plot.numbers)))
        commands.bind("Frame number…", self._ask_number)
        for word, way in (("Next", 1), ("Previous", -1)):
            commands.bind(
                f"{word} frame with truth", partial(self._go, lambda: self.curves.truth_indices, way)
            )
            commands.bind(f"{word} bookmark", partial(self._go, lambda: session.bookmarks, way))
        commands.bind("Bookmark this frame, or remove its bookmark", self._toggle_bookmark)
        commands.bind(
            "Remove all bookmarks", lambda: session.change(replace(session.experiment, bookmarks=()))
        )

    def _toggle_bookmark(self) -> None:
        experiment = self._session.experiment
        numbers = set(experiment.bookmarks) ^ {self.plot.numbers[self._session.index]}
        self._session.change(replace(experiment, bookmarks=tuple(sorted(numbers))))

    def _go(self, find: Callable[[], Sequence[int]], direction: int) -> None:
        self._session.go_among(find(), direction)

    def _ask_number(self) -> None:
        session, numbers = self._session, self.plot.numbers
        session.set_playing(False)
        label = f"Frame, from {numbers[0]} to {numbers[-1]}:"
        ask_number(self, "Go to frame", label, numbers, numbers[session.index], session.seek_number)

    def _fill_menu(self, menu: QMenu) -> None:
        playback = self.playback

        def set_speed(name: str) -> None:
            playback.speed = _SPEEDS[name]
            self.options.setText(f"{name} ▾")

        def set_curve(name: str) -> None:
            self._chosen_curve = name
            self._show_lanes()

        def set_number(name: str) -> None:
            self.plot.chosen_number = name
            self._show_lanes()

        for name, speed in _SPEEDS.items():
            add_item(menu, name, partial(set_speed, name), speed == playback.speed)
        add_item(menu, "Loop", lambda: setattr(playback, "loop", not playback.loop), playback.loop)
        menu.addSeparator()
        for name in (F_MEASURE, *DIAGNOSTICS):
            tip = "" if name == F_MEASURE else "It says nothing of accuracy."
            add_item(menu, f"Top lane: {name}", partial(set_curve, name), name == self.curves.name, tip)
        menu.addSeparator()
        for name in self.plot.number_names:
            add_item(menu, f"Bottom lane: {name}", partial(set_number, name), name == self.plot.number_name)

    def _show_lanes(self) -> None:
        session, panes = self._session, self._session.experiment.panes
        no_curve = session.clip and len(session.clip.truth_indices) < 2
        name = self._chosen_curve or (DIAGNOSTICS[0] if no_curve else F_MEASURE)
        passes = [
            (id(each), each and each.done, each and each.pending) for each in map(session.score_pass, panes)
        ]
        if (wanted := (name, id(session.clip), panes, session.bookmarks, passes)) != self._curves_for:
            self._curves_for, self.curves = wanted, Curves.of(session, name)
        look = self._inspection.look
        shown = session.view.has_lanes and look.history and look.history.clip is session.clip
        self.plot.show_lanes(
            self.curves, look if shown and not session.viewport.tool else None, self._inspection.channel
        )

    def _show_position(self) -> None:
        session, clip = self._session, self._session.clip
        self.plot.set_index(session.index)
        self.position.setText(f"{clip.number(session.index)} / {clip.number(-1)}" if clip else "")
        widest = f"{clip.number(-1)} / {clip.number(-1)} " if clip else ""
        self.position.setMinimumWidth(self.fontMetrics().horizontalAdvance(widest))
        if (moving := session.playing or session.live) != self._moving:
            self._moving = moving
            self.buttons["Play or pause"].setIcon(icon("pause" if moving else "play"))
