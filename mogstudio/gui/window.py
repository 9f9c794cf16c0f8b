"""The main window: panes, timeline, sliders and inspector around one session."""

from dataclasses import replace

from PyQt6.QtCore import QSettings, Qt, pyqtSignal
from PyQt6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QResizeEvent, QShowEvent
from PyQt6.QtWidgets import QMainWindow, QSplitter

from mogstudio.gui.assembly import install_features
from mogstudio.gui.common.menus import Menus
from mogstudio.gui.common.messages import present, show_error
from mogstudio.gui.common.widgets import boxed, column
from mogstudio.gui.controls.panel import ControlPanel
from mogstudio.gui.controls.scope_bar import ScopeBar
from mogstudio.gui.controls.status import StatusBar
from mogstudio.gui.controls.timeline import Timeline
from mogstudio.gui.features.scope_dialog import ScopeDialog
from mogstudio.gui.opener import Opener
from mogstudio.gui.panes.grid import PaneGrid
from mogstudio.gui.session import Session

_LOWER_LINES = 21
"""The height that the sliders and the inspector keep, in lines of text."""


class Window(QMainWindow):
    closing = pyqtSignal()
    """The last moment at which the session is whole."""

    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self.session = session = Session(self, settings)
        self.opener = Opener(session)
        self.menus = Menus(self)
        self.grid = PaneGrid(session)
        self.timeline = Timeline(session, self.menus)
        self.controls = ControlPanel(session)
        self.status = StatusBar(session, self.grid.viewport)
        self.upper = column(self.grid, self.timeline, spacing=0)
        self.upper.setStretchFactor(self.grid, 1)
        self.bottom = QSplitter(Qt.Orientation.Horizontal)
        self.bottom.addWidget(self.controls)
        self.splitter = QSplitter(Qt.Orientation.Vertical)
        self.splitter.addWidget(boxed(self.upper))
        self.splitter.addWidget(self.bottom)
        self.splitter.setCollapsible(0, False)
        self._divided_by_user = False
        self.setCentralWidget(self.splitter)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.setWindowTitle("mogstudio")

        self.scope_bar = ScopeBar(self)
        install_features(self)
        self.menus.separate("File")
        self.menus.add("File", "&Quit", lambda: self.opener.asks_first(self.close) or self.close(), "Ctrl+Q")
        session.failed.connect(self.show_error)
        session.clip_changed.connect(self._show_name)
        self.opener.opened.connect(self.grid.viewport.reset)
        self.grid.settings_wanted.connect(self.controls.show_pane)
        self.grid.shape_changed.connect(self.divide)
        self.splitter.splitterMoved.connect(self._keep_division)
        self.timeline.track.setFocus()

    def show_error(self, error: BaseException) -> None:
        show_error(self, error)

    def edit_scope(self) -> None:
        if self.session.source:
            present(ScopeDialog(self, self.session, self.opener, self.grid.viewport))

    def show_in_all_panes(self, view: str) -> None:
        experiment = self.session.experiment
        self.session.change(
            replace(experiment, panes=tuple(replace(pane, view=view) for pane in experiment.panes))
        )

    def divide(self) -> None:
        """Give the panes the height that they can fill and the rest to the inspector, unless the user has."""
        if self._divided_by_user or self.bottom.isHidden():
            return
        self.upper.activate()
        total = self.splitter.height() - self.splitter.handleWidth()
        trim = self.splitter.sizes()[0] - self.grid.height()
        lower = max(_LOWER_LINES * self.fontMetrics().height(), total * 0.4)
        upper = trim + self.grid.height_within(round(total - trim - min(lower, total * 0.55)))
        self.splitter.setSizes([upper, total - upper])

    def showEvent(self, event: QShowEvent | None) -> None:
        self.divide()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self.divide()

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        assert event is not None
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.timeline.step(1 if event.key() == Qt.Key.Key_Right else -1)
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent | None) -> None:
        if event and _dropped_path(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent | None) -> None:
        if event and (path := _dropped_path(event)):
            self.opener.open(path)

    def closeEvent(self, event: QCloseEvent | None) -> None:
        if event and event.spontaneous() and self.opener.asks_first(self.close):
            event.ignore()
            return
        self.closing.emit()
        self.session.close()

    def _keep_division(self) -> None:
        self._divided_by_user = True

    def _show_name(self) -> None:
        if self.session.source:
            self.setWindowTitle(f"{self.session.source.name} – mogstudio")


def _dropped_path(event: QDropEvent) -> str:
    data = event.mimeData()
    return data.urls()[0].toLocalFile() if data and data.urls() else ""
