"""The main window. It makes what the features share, then each feature, and lays them out."""

from functools import partial
from pathlib import Path

from PyQt6.QtCore import QEvent, QObject, QSettings, Qt
from PyQt6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PyQt6.QtWidgets import QAbstractButton, QApplication, QComboBox, QMainWindow, QMenu, QWidget

from mogstudio.experiments.cases import find_cases
from mogstudio.gui.commands import Commands
from mogstudio.gui.common.messages import confirm
from mogstudio.gui.common.theme import THEMES, apply_theme
from mogstudio.gui.common.widgets import add_item
from mogstudio.gui.features import exports, files, scope
from mogstudio.gui.features import help as help_menu
from mogstudio.gui.features.camera import LiveCamera
from mogstudio.gui.features.code.page import CodePage
from mogstudio.gui.features.datasets import DatasetPanel
from mogstudio.gui.features.files.last_state import LastState
from mogstudio.gui.features.inspector.cell import PlotCell
from mogstudio.gui.features.inspector.reason import Reason
from mogstudio.gui.features.labelling.bar import LabelBar
from mogstudio.gui.features.lessons.panel import LessonPanel
from mogstudio.gui.features.measure.workspace import Measure
from mogstudio.gui.features.panes.grid import PaneGrid
from mogstudio.gui.features.regions import RegionBar
from mogstudio.gui.features.rules.commands import Rules
from mogstudio.gui.features.sliders.panel import SliderPanel
from mogstudio.gui.features.timeline.timeline import Timeline
from mogstudio.gui.notices import NoticeBar
from mogstudio.gui.opener import Opener
from mogstudio.gui.pixel.inspection import Inspection
from mogstudio.gui.session import Session
from mogstudio.gui.studio import Studio
from mogstudio.gui.tools import bind_tool_commands
from mogstudio.gui.view import CODE, MEASURE
from mogstudio.gui.workspaces import Parts, Workspaces
from mogstudio.gui.writer import Writer
from mogstudio.publishing.exports.destinations import protect_inputs

_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class Window(QMainWindow):
    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self.session = session = Session(self, settings)
        self.opener, self.commands = Opener(session), Commands(self, session)
        writer, self.inspection = Writer(self, session, self.opener.documents), Inspection(session)
        studio = Studio(self, session, self.commands, self.opener, writer, self.inspection)
        self.notices, self.last_state = NoticeBar(session), LastState(self, session, self.opener)
        self.cell = PlotCell(studio)
        self.grid, self.reason = PaneGrid(studio, self.cell), Reason(studio)
        self.sliders, self.timeline = SliderPanel(studio), Timeline(studio)
        self.clips, self.lesson = DatasetPanel(studio), LessonPanel(studio)
        self.labelling, self.regions = LabelBar(studio), RegionBar(studio)
        self.code, self.measure = CodePage(studio), Measure(studio)
        self.rules, self.camera = Rules(studio), LiveCamera(studio)
        for feature in (files, scope, exports, help_menu):
            feature.install(studio)
        bind_tool_commands(studio)
        self.workspaces = Workspaces(
            studio,
            Parts(
                self.grid,
                self.reason,
                self.sliders,
                self.timeline,
                self.notices,
                self.clips,
                self.lesson,
                [self.labelling, self.regions],
                {CODE: self.code, MEASURE: self.measure},
            ),
        )
        self.setCentralWidget(self.workspaces)
        self.setAcceptDrops(True)
        self.setWindowTitle("mogstudio")
        self._connect()
        self.timeline.plot.setFocus()

    def _connect(self) -> None:
        session, commands = self.session, self.commands
        commands.bind("Quit", lambda: self.opener.asks_first(self.close) or self.close())
        commands.bind("Undo", session.undo)
        commands.bind("Redo", session.redo)
        commands.bind_menu("Theme", self._fill_themes)
        commands.refresh()
        session.clip_changed.connect(self._show_name)
        self.opener.opened.connect(session.viewport.reset)
        following = QApplication.instance().focusChanged.connect(self._follow_focus)  # type: ignore[union-attr]
        session.closing.connect(lambda: QObject.disconnect(following))

    def check_output(self, path: Path) -> None:
        """Refuse to write over the open clip or dataset, or over what belongs to it."""
        session = self.session
        if session.clip:
            # The other clips have to be opened to be checked, so only for a file that would be replaced.
            others = find_cases(session.unfitted()) if session.experiment.dataset and path.exists() else []
            protect_inputs([path], [session.case(), *others], self.opener.documents)

    def changeEvent(self, event: QEvent | None) -> None:
        if event and event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.session.returned.emit()
        if event and event.type() == QEvent.Type.WindowStateChange and not self.isFullScreen():
            self.session.show(presenting=False)  # the system has its own ways out of full screen
        super().changeEvent(event)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if event and event.key() in _STEPS:
            self.session.go_to(self.session.index + _STEPS[Qt.Key(event.key())])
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

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        """A button that gets the focus only because another widget was hidden must not take the space bar."""
        if (
            isinstance(new, QAbstractButton | QComboBox)
            and old
            and old.window() is self
            and not old.isVisible()
        ):
            self.timeline.plot.setFocus()
        self.commands.refresh()

    def _fill_themes(self, menu: QMenu) -> None:
        settings = self.session.settings

        def choose(name: str) -> None:
            settings.setValue("theme", name)
            apply_theme(name)

        for name in THEMES:
            add_item(menu, name, partial(choose, name), name == settings.value("theme", THEMES[0], str))

    def _show_name(self) -> None:
        if self.session.source:
            self.setWindowTitle(f"{self.session.source.name} – mogstudio")


def _dropped_path(event: QDropEvent) -> str:
    data = event.mimeData()
    return data.urls()[0].toLocalFile() if data and data.urls() else ""
