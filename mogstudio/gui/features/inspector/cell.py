"""The plot among the panes: the pixel's Gaussians, or another plot of the user's choice."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PyQt6.QtGui import QShowEvent
from PyQt6.QtWidgets import QMenu, QSizePolicy, QStackedWidget, QWidget

from mogstudio.experiments.pane_names import short_title
from mogstudio.gui.common.plots import Plot
from mogstudio.gui.common.widgets import Header, Line, add_item, column, flat_menu, stretched
from mogstudio.gui.features.inspector.model_plot import ModelPlot
from mogstudio.gui.features.inspector.pages import ComponentsPage, MixturePage, SideBySide, history_page
from mogstudio.gui.features.inspector.value_plots import EllipsePlot, HistogramPlot
from mogstudio.gui.features.inspector.weights import WeightPlot
from mogstudio.gui.features.inspector.whole_model import ModelPage
from mogstudio.gui.jobs import Job
from mogstudio.gui.studio import Studio
from mogstudio.gui.view import EXPLORE, PLOT
from mogstudio.inspection.batch_em import Fit, fit_mixture
from mogstudio.inspection.inspected_pixel import Look
from mogstudio.inspection.inspector_state import AUTO, CHANNELS
from mogstudio.methods.filters import preprocessing

_PAGES: dict[str, tuple[str, Callable[[Studio], QWidget]]] = {
    "": ("Gaussians, among the panes", lambda _: ModelPlot()),
    "gaussians": ("Gaussians, large", lambda _: ModelPlot()),
    "mixture": ("The mixture with its formula", lambda _: MixturePage()),
    "now": ("All about the components", lambda _: ComponentsPage()),
    "weights": ("Weights", lambda _: WeightPlot()),
    "colours": ("Components in two channels", lambda _: EllipsePlot()),
    "histogram": ("Histogram of the values", lambda _: HistogramPlot()),
    "values": ("Values over time", partial(history_page, "values")),
    "means": ("Means and gates over time", partial(history_page, "means")),
    "time": ("Everything over time", partial(history_page, "full")),
    "compare": ("Side by side: pinned pixels, or else all methods", SideBySide),
    "model": ("The whole model over time", ModelPage),
}
"""Each one's title, and how to make it. A page has `show_look(look, channel)`.

It is a `Plot`, or names as `plot` the one whose zoom a lesson keeps.
"""
_EM_TIP = "Draw the mixture that scikit-learn fits to the values so far, with K chosen by BIC."


class PlotCell(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio, self._session, self._inspection = studio, studio.session, studio.inspection
        self._pages: dict[str, QWidget] = {}
        self.batch_em = False
        self._fit = Job[Fit](studio.session.tasks, self._show)
        self.title, self._stack = Line(bold=True), QStackedWidget()
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.menu_button = flat_menu("Plot", self._fill_menu)
        self.header = Header(self.title, self.menu_button)
        self.header.double_clicked.connect(partial(self._session.fill, PLOT))
        self.setLayout(stretched(column(self.header, self._stack, spacing=2), 0, 1))
        studio.commands.bind_menu("Plot", self._fill_menu)
        self._inspection.changed.connect(self._show)

    @property
    def page(self) -> Any:
        """The one in sight, which is built on first use."""
        name = self._session.view.plot
        if name not in self._pages:
            self._pages[name] = _PAGES[name][1](self._studio)
            self._stack.addWidget(self._pages[name])
        return self._pages[name]

    def showEvent(self, event: QShowEvent | None) -> None:
        self._show()

    def _show(self) -> None:
        if not self.isVisible():
            return
        session, look, pane = self._session, self._inspection.look, self._session.selected
        place = f"Pixel {session.experiment.pixel}" if session.pixel else "No pixel"
        if session.view.plot == "model":
            place = "All pixels"
        elif session.view.practice:
            place = "Practice pixel"
        self.title.setText(f"{place} in {short_title(pane.title)}" if pane else place)
        self._stack.setCurrentWidget(self.page)
        self.page.show_look(
            replace(look, fit=self._fitted(look)) if self.batch_em else look, self._inspection.channel
        )
        self._inspection.plot = plot = self.page if isinstance(self.page, Plot) else self.page.plot
        if plot and self._inspection.wanted_zoom is not None and look.verdict and not look.stale:
            plot.set_zoom(self._inspection.wanted_zoom)
            self._inspection.wanted_zoom = None

    def _fitted(self, look: Look) -> Fit | None:
        """The fit is made again for each paused frame. While the clip plays, the last one stays."""
        subject, job = look.history, self._fit
        if not (subject and look.index < len(subject.trace)):
            return None
        source = subject.clip or subject, subject.pixel, preprocessing(subject.recipe.params)
        known = isinstance(job.key, tuple) and job.key[0] == source
        if not (look.playing and (known or job.running)):
            job.ask((source, look.index), partial(fit_mixture, subject.trace.values[: look.index + 1]))
        return job.value if known else None

    def _fill_menu(self, menu: QMenu) -> None:
        session, view = self._session, self._session.view

        def switch_fit() -> None:
            self.batch_em = not self.batch_em
            self._fit.clear()
            self._show()

        for name, (title, _) in _PAGES.items():
            add_item(menu, title, partial(session.show, workspace=EXPLORE, plot=name), name == view.plot)
        menu.addSeparator()
        for channel in CHANNELS:
            title = "The channel that tells most" if channel == AUTO else channel.capitalize()
            add_item(menu, title, partial(session.show, channel=channel), channel == view.channel)
        menu.addSeparator()
        add_item(menu, "Batch EM", switch_fit, self.batch_em, _EM_TIP)
