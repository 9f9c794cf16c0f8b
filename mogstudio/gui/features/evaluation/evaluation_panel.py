"""The small window that holds the score table, the sweep and the tuning."""

from typing import TYPE_CHECKING

from PyQt6.QtCore import QPoint, QRect, Qt
from PyQt6.QtWidgets import QDialog, QStackedWidget, QTabBar

from mogstudio.gui.common.widgets import STRETCH, Text, column, row
from mogstudio.gui.features.evaluation.clip_choice import ClipChoice
from mogstudio.gui.features.evaluation.scores import ScoresPage
from mogstudio.gui.features.evaluation.sweeps import SweepPage
from mogstudio.gui.features.evaluation.tuning import TuningPage

if TYPE_CHECKING:
    from mogstudio.gui.window import Window

_LEAST_LINES, _MOST_LINES = 22, 36


class EvaluationPanel(QDialog):
    """Closing only hides it, so that results which took an hour aren't lost to a stray Escape."""

    def __init__(self, window: "Window") -> None:
        # As a tool window it stays above the main one, whose shortcuts go on working.
        super().__init__(window, Qt.WindowType.Tool)
        self.setWindowTitle("Scores, sweeps and tuning")
        self.subject = ClipChoice(window)
        self.scores = ScoresPage(window, self.subject)
        self.sweep = SweepPage(window, self.subject)
        self.tuning = TuningPage(window, self.subject)
        self._tabs, pages = QTabBar(), QStackedWidget()
        self._tabs.setAccessibleName("Scores, sweep or tuning")
        self._tabs.setDrawBase(False)
        self._tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for title, page in (("Scores", self.scores), ("Sweep", self.sweep), ("Auto-tune", self.tuning)):
            self._tabs.addTab(title)
            pages.addWidget(page)
        self._tabs.currentChanged.connect(pages.setCurrentIndex)
        self.setLayout(column(row(self._tabs, STRETCH, Text("Measure on"), self.subject), pages, margin=8))
        window.closing.connect(self.close)
        self._cover_inspector(window)

    def show_page(self, position: int) -> None:
        self._tabs.setCurrentIndex(position)
        self.show()
        self.raise_()
        self.activateWindow()

    def _cover_inspector(self, window: "Window") -> None:
        """That leaves the panes and the sliders in sight, where the results are to be seen."""
        line = self.fontMetrics().height()
        width = max(window.width() - window.controls.width() - line // 2, self.minimumSizeHint().width())
        height = min(max(window.bottom.height() - 3 * line // 2, _LEAST_LINES * line), _MOST_LINES * line)
        place = QRect(0, 0, min(width, 80 * line), height)
        place.moveBottomRight(window.mapToGlobal(QPoint(window.width() - 4, window.status.y() - 4)))
        self.setGeometry(place)
