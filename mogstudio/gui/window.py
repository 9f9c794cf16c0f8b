"""The main window. It makes every part and feature, and hands each what it needs."""

from functools import partial
from pathlib import Path

from PyQt6.QtCore import QEvent, QSettings, Qt
from PyQt6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PyQt6.QtWidgets import QMainWindow

from mogstudio.experiments.cases import find_cases
from mogstudio.experiments.exports.destinations import protect_inputs
from mogstudio.gui.common.docks import Dock
from mogstudio.gui.common.menus import Menus
from mogstudio.gui.common.messages import confirm, show_error
from mogstudio.gui.controls.panel import ControlPanel
from mogstudio.gui.controls.scope_bar import ScopeBar
from mogstudio.gui.controls.status import StatusBar
from mogstudio.gui.controls.timeline import Timeline
from mogstudio.gui.features import (
    camera,
    commands,
    datasets,
    evaluation,
    exports,
    files,
    labelling,
    lessons,
    regions,
    visual_tuning,
)
from mogstudio.gui.features import help as help_menu
from mogstudio.gui.features.clean_mask import CleanMaskOffer
from mogstudio.gui.features.disk_watch import DiskWatch
from mogstudio.gui.features.errors.breakdown import BreakdownPanel
from mogstudio.gui.features.errors.maps import ErrorMaps
from mogstudio.gui.features.exports.writing import Writer
from mogstudio.gui.features.files.last_state import LastState
from mogstudio.gui.features.presentation import Presentation
from mogstudio.gui.features.rules.commands import RuleCommands
from mogstudio.gui.features.slider_hints import SliderHints
from mogstudio.gui.inspector.panel import Inspector
from mogstudio.gui.layout import Layout
from mogstudio.gui.opener import Opener
from mogstudio.gui.panes.grid import PaneGrid
from mogstudio.gui.session import Session


class Window(QMainWindow):
    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self.session = session = Session(self, settings)
        self.opener = Opener(session)
        self.menus = Menus(self)
        self.grid = PaneGrid(session)
        self.timeline = Timeline(session, self.menus)
        self.controls = ControlPanel(session)
        self.inspector = Inspector(session)
        self.status = StatusBar(session, self.grid.viewport)
        self.parts = Layout(self, settings, self.grid, self.timeline)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.setWindowTitle("mogstudio")
        self._add_docks()
        self._add_features()
        self._connect()
        self.parts.restore()
        self.timeline.track.setFocus()

    def _add_docks(self) -> None:
        self.sliders_dock = self.parts.add_dock(Dock("Sliders", "bottom", 30))
        self.sliders_dock.setWidget(self.controls)
        self.inspector_dock = self.parts.add_dock(Dock("Inspector", "bottom", 0), presentation=True)
        self.inspector_dock.setWidget(self.inspector)

    def _add_features(self) -> None:
        session, opener, menus, layout, grid = self.session, self.opener, self.menus, self.parts, self.grid
        inspector, writer = self.inspector, Writer(self, session, opener.documents)
        edit_scope = partial(commands.edit_scope, self, session, opener, grid.viewport)

        def inspected() -> int:
            return inspector.position

        self.scope_bar = ScopeBar(session, edit_scope)
        layout.add_bar(self.scope_bar)
        self.clean_mask = CleanMaskOffer(session)
        self.clean_mask.added.connect(inspector.show_pane)
        layout.add_bar(self.clean_mask, presentation=False)
        self.last_state = LastState(self, session, opener)
        DiskWatch(session)
        commands.add_file_commands(self, opener, menus)
        commands.add_edit_commands(session, menus, edit_scope)
        commands.add_view_commands(session, menus, layout, grid)
        commands.add_inspector_commands(menus, inspector, self.inspector_dock)
        commands.add_method_commands(session, menus)
        self.rules = RuleCommands(self, session, menus, layout, grid, inspector, self.controls)
        commands.add_scene_commands(opener, menus)
        files.install(self, session, opener, menus, writer, self.controls)
        datasets.install(session, opener, layout)
        label_sync = labelling.install(self, session, opener, menus, layout, grid)
        regions.install(session, opener, menus, layout, grid)
        camera.install(self, session, opener, menus, layout, grid.viewport, self.timeline.play, label_sync)
        course = lessons.install(
            self, session, opener, menus, layout, grid, self.sliders_dock, inspector, writer
        )
        Presentation(self, session, menus, layout, course)
        evaluation.install(session, menus, layout, writer, self.controls, inspected)
        exports.install(session, menus, writer, inspected, grid, self.timeline)
        self.slider_hints = SliderHints(session, menus, self.controls, self.sliders_dock, inspector.what_if)
        ErrorMaps(session, menus, grid)
        self.breakdown = BreakdownPanel(session, menus, layout, grid, inspector, self.inspector_dock)
        visual_tuning.install(self, session, menus, layout, grid)
        help_menu.install(self, menus)

    def _connect(self) -> None:
        session, grid = self.session, self.grid
        session.failed.connect(self.show_error)
        session.clip_changed.connect(self._show_name)
        session.closing.connect(self.parts.save)
        self.opener.opened.connect(grid.viewport.reset)
        self.inspector.said.connect(session.say)
        grid.pane_clicked.connect(self.inspector.show_pane)
        grid.settings_wanted.connect(self.controls.show_pane)
        grid.settings_wanted.connect(lambda: self.sliders_dock.reveal())
        self.parts.presenting_changed.connect(self._set_presenting)

    def check_output(self, path: Path) -> None:
        """Refuse to write over the open clip or dataset, or over what belongs to it."""
        session = self.session
        if session.clip and (case := session.case()):
            # The other clips have to be opened to be checked, so only for a file that would be replaced.
            others = find_cases(session.unfitted()) if session.experiment.dataset and path.exists() else []
            protect_inputs([path], [case, *others], self.opener.documents)

    def show_error(self, error: BaseException) -> None:
        show_error(self, error)

    def changeEvent(self, event: QEvent | None) -> None:
        if event and event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.session.returned.emit()
        super().changeEvent(event)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        assert event is not None
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.timeline.step(1 if event.key() == Qt.Key.Key_Right else -1)
        elif event.key() == Qt.Key.Key_Escape:
            self.parts.fill(None)
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent | None) -> None:
        if event and _dropped_path(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent | None) -> None:
        if event and (path := _dropped_path(event)):
            self.opener.open(path)

    def closeEvent(self, event: QCloseEvent | None) -> None:
        asking = self._asks_to_stop_writing()
        if event and (asking or (event.spontaneous() and self.opener.asks_first(self.close))):
            event.ignore()
        else:
            self.session.close()
            for dock in self.parts.docks:
                if dock.isFloating():
                    dock.hide()

    def _asks_to_stop_writing(self) -> bool:
        writing = [task for task in self.session.tasks.active if task.writes and not task.cancelled]

        def stop() -> None:
            for task in writing:
                task.cancel()
            if not self.opener.asks_first(self.close):
                self.close()

        if writing:
            lines = ["This isn't finished, and would be lost:", *(task.title for task in writing)]
            confirm(self, "\n".join(lines), "Stop and quit", stop)
        return bool(writing)

    def _set_presenting(self, presenting: bool) -> None:
        for bar in filter(None, (self.menuBar(), self.status)):
            bar.setHidden(presenting)
        for part in (self.grid, self.timeline, self.inspector):
            part.set_presenting(presenting)
        self.timeline.track.setFocus()

    def _show_name(self) -> None:
        if self.session.source:
            self.setWindowTitle(f"{self.session.source.name} – mogstudio")


def _dropped_path(event: QDropEvent) -> str:
    data = event.mimeData()
    return data.urls()[0].toLocalFile() if data and data.urls() else ""
