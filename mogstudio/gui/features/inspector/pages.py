"""The plots that have more than one part."""

from html import escape

import numpy as np
from PyQt6.QtCore import QSize
from PyQt6.QtWidgets import QWidget

from mogstudio.colours import COMPONENTS
from mogstudio.experiments.pane_names import pane_titles, short_title
from mogstudio.gui.common.fitted_text import FittedText
from mogstudio.gui.common.widgets import Line, boxed, clear, column, plain_tip, row, scrolled, stretched
from mogstudio.gui.features.inspector.bells import weighted_densities
from mogstudio.gui.features.inspector.mark import Mark
from mogstudio.gui.features.inspector.model_plot import ModelPlot
from mogstudio.gui.features.inspector.value_plots import EllipsePlot
from mogstudio.gui.features.inspector.weights import WeightPlot
from mogstudio.gui.pixel.history import HistoryPlot
from mogstudio.gui.pixel.table import ComponentTable
from mogstudio.gui.session import Session
from mogstudio.gui.studio import Studio
from mogstudio.inspection.inspected_pixel import BLENDS, Look

_LEAST_LINES = QSize(13, 12)
"""Of a column side by side."""


def history_page(detail: str, studio: Studio) -> HistoryPlot:
    session, inspection, plot = studio.session, studio.inspection, HistoryPlot(detail)
    plot.sought.connect(inspection.seek)
    session.index_changed.connect(lambda: None if session.view.practice else plot.set_index(session.index))
    if detail == "full":
        plot.find_labels = lambda: inspection.follower.labels(session.position)
    return plot


class ComponentsPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bells, self.ellipses = ModelPlot(), EllipsePlot()
        self.weights, self.table = WeightPlot(), ComponentTable()
        self.plot = self.bells
        numbers = stretched(column(self.table, self.weights, spacing=4), 4, 3)
        self.setLayout(stretched(row(self.bells, self.ellipses, numbers, spacing=4), 8, 5, 9))

    def show_look(self, look: Look, channel: str) -> None:
        for plot in (self.bells, self.ellipses, self.weights):
            plot.show_look(look, channel)
        self.table.show_look(look)
        self.weights.setVisible(look.subject is None or look.subject.has_components)


class MixturePage(QWidget):
    """The bells beside p(x), written out with this pixel's numbers."""

    def __init__(self) -> None:
        super().__init__()
        self.bells, self.formula = ModelPlot(), FittedText("The mixture's formula")
        self.plot = self.bells
        self.setLayout(stretched(row(self.bells, self.formula, spacing=4), 3, 2))

    def show_look(self, look: Look, channel: str) -> None:
        self.bells.show_look(look, channel)
        if not (look.subject and look.verdict):
            self.formula.write("")
            return
        mixture, x = look.standing.mixture, int(look.subject.levels(channel)[look.row])
        means, sigmas = mixture.means @ BLENDS[channel], mixture.sigmas @ BLENDS[channel]
        rows = [
            f"<tr><td>{'+' if place else '='}</td><td>"
            f"<font color={COMPONENTS[look.standing.colours[slot]]}>■</font>"
            f" {mixture.weights[slot]:.3g}·N(x; {means[slot]:.1f}, {sigmas[slot]:.1f})</td></tr>"
            for place, slot in enumerate(np.flatnonzero(sigmas))
        ]
        density = weighted_densities(np.array([x]), mixture.weights, means, sigmas).sum()
        numbers = f"<table cellpadding=2>{''.join(rows)}</table><p>p({x}) = {density:.2g}</p>"
        none = f"<p>{escape(look.subject.recipe.method.title)} keeps no Gaussians.</p>"
        self.formula.write(
            f"<big><b>p(x) = Σ w·N(x; μ, σ)</b></big>{numbers if rows else none}", look.playing
        )


class Column(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.title, self.mark = Line(bold=True), Mark()
        self.bells, self.history = ModelPlot(compact=True), HistoryPlot("compact")
        self.history.sought.connect(session.seek)
        heading = stretched(row(self.title, self.mark), 1)
        self.setLayout(stretched(column(heading, self.bells, self.history, spacing=1), 0, 1, 1))

    def minimumSizeHint(self) -> QSize:
        return _LEAST_LINES * self.fontMetrics().height()

    def show_look(self, title: str, look: Look, channel: str) -> None:
        self.title.setText(title)
        self.title.setToolTip(plain_tip(title))
        self.mark.show_look(look)
        self.bells.show_look(look, channel)
        self.history.show_look(look, channel)


class SideBySide(QWidget):
    """The selected method at each pinned pixel; or, with no pins, every method at the inspected one."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._session, self._follower = studio.session, studio.inspection.follower
        self.columns: list[Column] = []
        self._row = row()
        self.setLayout(row(scrolled("Side by side", boxed(self._row))))

    @property
    def plot(self) -> ModelPlot:
        return self.columns[0].bells

    def show_look(self, look: Look, channel: str) -> None:
        looks = (self._pixels() if self._session.pins else self._methods()) or [("", look)]
        if len(looks) != len(self.columns):
            clear(self._row)
            self.columns = [Column(self._session) for _ in looks]
            for each in self.columns:
                self._row.addWidget(each, 1)
        # One channel for all, or the columns couldn't be compared.
        channel = next((own for _, own in looks if own.subject), look).steady_channel(channel)
        for each, (title, own) in zip(self.columns, looks, strict=True):
            each.show_look(title, own, channel)

    def _methods(self) -> list[tuple[str, Look]]:
        panes = self._session.experiment.panes
        return [
            (short_title(title), self._follower.look(place))
            for place, (pane, title) in enumerate(zip(panes, pane_titles(panes), strict=True))
            if pane.recipe and pane.recipe.method.readable
        ]

    def _pixels(self) -> list[tuple[str, Look]]:
        session, clip = self._session, self._session.clip
        assert clip is not None
        looks = [
            (f"Pin {number} {clip.source_pixel(*pin)}", self._follower.look(session.position, pin))
            for number, pin in enumerate(session.pins, 1)
        ]
        if session.pixel and session.pixel not in session.pins:
            looks.append((str(session.experiment.pixel), self._follower.look(session.position)))
        return looks
