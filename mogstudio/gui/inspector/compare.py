"""Several methods at one pixel, or one method at several, side by side."""

from PyQt6.QtCore import QSize
from PyQt6.QtGui import QResizeEvent
from PyQt6.QtWidgets import QBoxLayout, QWidget

from mogstudio.experiments.experiment import Pixel
from mogstudio.experiments.pane_names import pane_titles
from mogstudio.gui.common.widgets import Line, boxed, choice, column, plain_tip, row, scrolled
from mogstudio.gui.inspector.bells import BellPlot
from mogstudio.gui.inspector.follower import Follower
from mogstudio.gui.inspector.history import HistoryPlot
from mogstudio.gui.inspector.inspected_pixel import Look
from mogstudio.gui.inspector.page import Focus, Page
from mogstudio.gui.inspector.sentence import Mark
from mogstudio.gui.session import Session

_NO_PINS = "Press P to pin a pixel. Then click another one to see them side by side."
_LEAST_LINES = QSize(10, 14)


class Column(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.title, self.mark = Line(bold=True), Mark()
        self.bells, self.history = BellPlot(compact=True), HistoryPlot("compact")
        self.history.sought.connect(session.seek)
        self._heading = row(self.title, self.mark, spacing=1)
        layout = column(self._heading, column(self.bells, self.history, spacing=0), spacing=3)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def minimumSizeHint(self) -> QSize:
        return _LEAST_LINES * self.fontMetrics().height()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        narrow = self.width() < 2.1 * self.mark.sizeHint().width()
        self._heading.setDirection(
            QBoxLayout.Direction.TopToBottom if narrow else QBoxLayout.Direction.LeftToRight
        )

    def show_look(self, title: str, look: Look, channel: str) -> None:
        self.title.setText(title)
        self.title.setToolTip(plain_tip(title))
        self.mark.show_look(look)
        self.bells.show_look(look, channel)
        self.history.show_look(look, channel)


class ComparePage(Page):
    def __init__(self, session: Session, follower: Follower) -> None:
        super().__init__(session, follower)
        self.option = self.what = choice(
            "What to compare", ("Methods", "Pinned pixels"), lambda _: self._show()
        )
        self.columns: list[Column] = []
        self._pins = session.experiment.pins
        self._row = row(spacing=6)
        self.setLayout(row(scrolled("The comparison", boxed(self._row))))
        self.what.setCurrentIndex(bool(self._pins))

    def show_focus(self, focus: Focus) -> None:
        pins = self.session.experiment.pins
        if pins != self._pins:
            self._pins = pins
            self.what.setCurrentIndex(bool(pins))
        super().show_focus(focus)

    def show_index(self, index: int) -> None:
        for each in self.columns:
            each.history.set_index(index)

    def _show(self) -> None:
        focus = self._focus
        looks = self._pixels(focus) if self.what.currentIndex() else self._methods(focus)
        while len(self.columns) > len(looks):
            gone = self.columns.pop()
            gone.hide()
            gone.deleteLater()
        while len(self.columns) < len(looks):
            self.columns.append(Column(self.session))
            self._row.addWidget(self.columns[-1], 1)
        # One channel for all, or the columns couldn't be compared.
        channel = next((look for _, look in looks if look.subject), focus.look).steady_channel(focus.channel)
        for each, (title, look) in zip(self.columns, looks, strict=True):
            each.show_look(title, look, channel)

    def _methods(self, focus: Focus) -> list[tuple[str, Look]]:
        panes, titles = enumerate(self.session.experiment.panes), pane_titles(self.session.experiment.panes)
        readable = [place for place, pane in panes if pane.recipe and pane.recipe.method.readable]
        return [(titles[place], self.follower.look(place)) for place in readable] or [("", focus.look)]

    def _pixels(self, focus: Focus) -> list[tuple[str, Look]]:
        session = self.session
        looks = [
            (f"Pin {number} {self._place(pin)}", self.follower.look(focus.position, pin))
            for number, pin in enumerate(session.pins, 1)
        ]
        if session.pixel and session.pixel not in session.pins:
            looks.append((self._place(session.pixel), focus.look))
        return looks if len(looks) > 1 else [*looks, ("", Look(focus.look.index, note=_NO_PINS))]

    def _place(self, pixel: Pixel) -> str:
        assert self.session.clip is not None
        return str(self.session.clip.source_pixel(*pixel))
