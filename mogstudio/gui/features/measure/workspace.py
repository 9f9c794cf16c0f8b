"""The lower part of Measure: its pages, under their tabs."""

from functools import partial

from PyQt6.QtWidgets import QStackedWidget, QWidget

from mogstudio.gui.common.widgets import STRETCH, column, row, tabs
from mogstudio.gui.features.measure.breakdown import ErrorsPage
from mogstudio.gui.features.measure.jumps import Jumps
from mogstudio.gui.features.measure.mask_sheet import BookmarksPage
from mogstudio.gui.features.measure.scores import ScoresPage
from mogstudio.gui.features.measure.subject import Subject
from mogstudio.gui.features.measure.sweeps import SweepPage
from mogstudio.gui.features.measure.tuning import TuningPage
from mogstudio.gui.studio import Studio
from mogstudio.gui.view import MEASURE, MEASURE_PAGES, SCORES, SWEEP, TUNE


class Measure(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._session = session = studio.session
        self.subject, self.jumps = Subject(session), Jumps(session, studio.commands)
        self.scores, self.errors = ScoresPage(studio, self.subject), ErrorsPage(session)
        self.sweep, self.tuning = SweepPage(studio, self.subject), TuningPage(studio, self.subject)
        self.bookmarks, self._stack = BookmarksPage(session), QStackedWidget()
        pages = self.scores, self.errors, self.sweep, self.sweep, self.tuning, self.bookmarks
        self._pages: dict[str, QWidget] = dict(zip(MEASURE_PAGES, pages, strict=True))
        for name, page in self._pages.items():
            self._stack.addWidget(page)
            studio.commands.bind(name, partial(session.show, workspace=MEASURE, measure=name, filled=""))
        self.tabs = tabs(
            "What Measure shows", MEASURE_PAGES, lambda place: session.show(measure=MEASURE_PAGES[place])
        )
        self.setLayout(column(row(self.tabs, STRETCH, self.subject), self._stack, spacing=4))
        for signal in (session.view_changed, session.clip_changed):
            signal.connect(self._show)
        self._show()

    def _show(self) -> None:
        name = self._session.view.measure
        self.tabs.setCurrentIndex(MEASURE_PAGES.index(name))
        self._stack.setCurrentWidget(self._pages[name])
        self.subject.setVisible(bool(self._session.experiment.dataset) and name in (SCORES, SWEEP, TUNE))
