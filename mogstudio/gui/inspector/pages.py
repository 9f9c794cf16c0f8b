"""The pages that are made of plots: the overview, now, over time, and one plot alone."""

from html import escape

import numpy as np
from PyQt6.QtGui import QResizeEvent
from PyQt6.QtWidgets import QBoxLayout, QGridLayout, QWidget

from mogstudio.colours import COMPONENTS
from mogstudio.gui.common.glossary_tips import glossary_tip
from mogstudio.gui.common.widgets import button, row
from mogstudio.gui.inspector.bells import BellPlot, weighted_densities
from mogstudio.gui.inspector.fitted_text import FittedText
from mogstudio.gui.inspector.follower import Follower
from mogstudio.gui.inspector.history import HistoryPlot
from mogstudio.gui.inspector.inspected_pixel import BLENDS, Look
from mogstudio.gui.inspector.moment_plot import MomentPlot
from mogstudio.gui.inspector.page import Page
from mogstudio.gui.inspector.table import ComponentTable
from mogstudio.gui.inspector.value_plots import EllipsePlot, HistogramPlot
from mogstudio.gui.inspector.weights import WeightPlot
from mogstudio.gui.session import Session
from mogstudio.inspection.batch_em import Fit, fit_mixture
from mogstudio.methods.filters import preprocessing

_Shares = tuple[int, int, int]
_NOW_GRIDS: dict[str, tuple[list[tuple[int, int, int, int] | None], _Shares, _Shares]] = {
    "narrow": ([(0, 0, 2, 1), None, (0, 1, 1, 1), (1, 1, 1, 1)], (2, 3, 0), (1, 1, 0)),
    "wide": ([(0, 0, 2, 1), (0, 1, 2, 1), (0, 2, 1, 1), (1, 2, 1, 1)], (8, 5, 9), (4, 3, 0)),
    "large": ([(0, 0, 1, 2), (0, 2, 1, 1), (1, 0, 1, 1), (1, 1, 1, 2)], (5, 2, 4), (5, 2, 0)),
    "tall": ([(0, 0, 1, 1), (0, 1, 1, 1), (1, 0, 1, 2), (2, 0, 1, 2)], (3, 2, 0), (4, 2, 2)),
}
"""The (row, column, rows, columns) of the bells, ellipses, table and weights, then the grid's shares."""


class OverviewPage(Page):
    def __init__(self, session: Session, follower: Follower) -> None:
        super().__init__(session, follower)
        self.bells, self.history = BellPlot(), HistoryPlot()
        self.history.sought.connect(self.sought)
        self._box = row(self.bells, self.history, spacing=4)
        self._box.setStretch(0, 5)
        self._box.setStretch(1, 6)
        self.setLayout(self._box)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        directions = QBoxLayout.Direction
        self._box.setDirection(
            directions.TopToBottom if self.height() > self.width() else directions.LeftToRight
        )

    def _show(self) -> None:
        for plot in (self.bells, self.history):
            plot.show_look(self._focus.look, self._focus.channel)

    def show_index(self, index: int) -> None:
        self.history.set_index(index)


class TimePage(Page):
    def __init__(self, session: Session, follower: Follower, detail: str = "full") -> None:
        super().__init__(session, follower)
        self.history = HistoryPlot(detail)
        self.history.sought.connect(self.sought)
        self.setLayout(row(self.history))

    def _show(self) -> None:
        look, labels = self._focus.look, None
        if look.history and look.history.clip:
            labels = self.history.labels if look.stale else self.follower.labels(self._focus.position)
        self.history.show_look(look, self._focus.channel, labels)

    def show_index(self, index: int) -> None:
        self.history.set_index(index)


class NowPage(Page):
    def __init__(self, session: Session, follower: Follower) -> None:
        super().__init__(session, follower)
        self.bells, self.ellipses = BellPlot(), EllipsePlot()
        self.weights, self.table = WeightPlot(), ComponentTable()
        self.option = self.batch_em = button("Batch EM")
        tip = "Draw the mixture that scikit-learn fits to the values so far, with K chosen by BIC."
        self.batch_em.setToolTip(glossary_tip("batch EM, BIC", tip))
        self.batch_em.setCheckable(True)
        self.batch_em.toggled.connect(self._switch)
        self._asked: tuple[object, int] | None = None
        self._fitted: tuple[object, Fit] | None = None
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(4)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        width, height = self._lines()
        shape = "tall" if height > width else "large" if height > 28 else "wide" if width > 52 else "narrow"
        places, columns, rows = _NOW_GRIDS[shape]
        widgets: list[QWidget] = [self.bells, self.ellipses, self.table, self.weights]
        for widget, place in zip(widgets, places, strict=True):
            self._grid.removeWidget(widget)
            if place:
                self._grid.addWidget(widget, *place)
            widget.setVisible(bool(place))
        for line in range(3):
            self._grid.setColumnStretch(line, columns[line])
            self._grid.setRowStretch(line, rows[line])

    def _show(self) -> None:
        look, channel = self._focus.look, self._focus.channel
        self.bells.show_look(look, channel, self._fit(look) if self.batch_em.isChecked() else None)
        self.ellipses.show_look(look, channel)
        self.weights.show_look(look, channel)
        self.table.show_look(look)

    def _switch(self, on: bool) -> None:
        self.batch_em.setText("Hide batch EM" if on else "Batch EM")
        self._asked = None
        self._show()

    def _fit(self, look: Look) -> Fit | None:
        """The fit is made again for each paused frame. While the clip plays, the last one stays."""
        subject = look.history
        if not (subject and look.index < len(subject.trace)):
            return None
        source = subject.clip or subject, subject.pixel, preprocessing(subject.recipe.params)
        another = self._asked is None or self._asked[0] != source
        if another or (self._asked != (source, look.index) and not look.playing):
            title = "Fitting batch EM" if self._asked is None else ""
            self._asked, values = (source, look.index), subject.trace.values[: look.index + 1]

            def take(fit: Fit) -> None:
                self._fitted = source, fit
                self._show()

            self.session.tasks.run(
                title, lambda progress: fit_mixture(values, progress), take, slot="batch EM"
            )
        return self._fitted[1] if self._fitted and self._fitted[0] == source else None


class PlotPage(Page):
    """One plot of the present frame, alone."""

    def __init__(self, session: Session, follower: Follower, plot: MomentPlot) -> None:
        super().__init__(session, follower)
        self.plot, self._box = plot, row(plot, spacing=4)
        self.setLayout(self._box)

    def _show(self) -> None:
        self.plot.show_look(self._focus.look, self._focus.channel)


class MixturePage(PlotPage):
    """The bells beside p(x), written out with this pixel's numbers."""

    def __init__(self, session: Session, follower: Follower) -> None:
        super().__init__(session, follower, BellPlot())
        self.formula = FittedText("The mixture's formula")
        self._box.addWidget(self.formula, 2)
        self._box.setStretch(0, 3)

    def _show(self) -> None:
        super()._show()
        look, channel = self._focus.look, self.plot.channel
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


def plot_page(name: str, session: Session, follower: Follower) -> Page:
    """The page of one of `inspector_state.PLOTS`."""
    if name in ("values", "means"):
        return TimePage(session, follower, name)
    if name == "mixture":
        return MixturePage(session, follower)
    plots = {"histogram": HistogramPlot, "gaussians": BellPlot, "weights": WeightPlot, "colours": EllipsePlot}
    return PlotPage(session, follower, plots[name]())
