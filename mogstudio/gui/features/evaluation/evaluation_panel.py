"""The panel that holds the score table, the sweep and the tuning."""

from collections.abc import Callable

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QStackedWidget, QTabBar, QWidget

from mogstudio.gui.common.docks import Dock
from mogstudio.gui.common.widgets import STRETCH, Text, column, row, scrolled
from mogstudio.gui.controls.panel import ControlPanel
from mogstudio.gui.features.evaluation.clip_choice import ClipChoice
from mogstudio.gui.features.evaluation.scores import ScoresPage
from mogstudio.gui.features.evaluation.sweeps import SweepPage
from mogstudio.gui.features.evaluation.tuning import TuningPage
from mogstudio.gui.features.exports.writing import Writer
from mogstudio.gui.session import Session


class EvaluationPanel(QWidget):
    """Closing its dock only hides it, so that results which took an hour aren't lost."""

    def __init__(
        self,
        session: Session,
        dock: Dock,
        writer: Writer,
        controls: ControlPanel,
        inspected: Callable[[], int],
    ) -> None:
        super().__init__()
        self.dock = dock
        self.subject = ClipChoice(session)
        self.scores = ScoresPage(session, self.subject, writer)
        self.sweep = SweepPage(session, self.subject, writer, controls, inspected)
        self.tuning = TuningPage(session, self.subject, writer, controls)
        self._tabs, pages = QTabBar(), QStackedWidget()
        self._tabs.setAccessibleName("Scores, sweep or tuning")
        self._tabs.setDrawBase(False)
        self._tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for title, page in (("Scores", self.scores), ("Sweep", self.sweep), ("Auto-tune", self.tuning)):
            self._tabs.addTab(title)
            pages.addWidget(page)
        self._tabs.currentChanged.connect(pages.setCurrentIndex)
        top = row(self._tabs, STRETCH, Text("Measure on"), self.subject, self.subject.working_size)
        self.setLayout(column(top, pages, margin=4))
        dock.setWidget(scrolled(dock.name, self, focus=False))

    def show_page(self, position: int) -> None:
        self._tabs.setCurrentIndex(position)
        self.dock.reveal()
