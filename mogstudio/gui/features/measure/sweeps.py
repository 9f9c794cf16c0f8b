"""Sweeping one or two parameters of a pane. Choosing a point sets the sliders."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QGridLayout, QMenu

from mogstudio.common import Progress
from mogstudio.errors import InputError
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.exports.sweep_plots import export_sweep_plot
from mogstudio.experiments.pane_names import pane_titles, setting_text
from mogstudio.experiments.studies import Results, sweep_cases
from mogstudio.gui.common.widgets import Text, add_item, button, choice, column, menu_button, row, score_text
from mogstudio.gui.controls.panel import ControlPanel
from mogstudio.gui.applying import find_pane, with_sliders_at
from mogstudio.gui.features.measure.axis_fields import AxisFields, narrow
from mogstudio.gui.features.measure.clip_choice import ClipChoice
from mogstudio.gui.features.measure.page import Page
from mogstudio.gui.features.measure.sweep_plots import Axes, PointPlot
from mogstudio.gui.features.measure.tables import ask_export
from mogstudio.gui.writer import FIGURES, Writer
from mogstudio.gui.session import Session
from mogstudio.methods.parameters import Parameter
from mogstudio.replay.sources import MaskSource

_CURVE_VALUES, _MAP_VALUES = 11, 6
_HINT = """One parameter gives curves of F, precision and recall. Two give a heat map of F.
Values are a list, such as 5,10,15, or a range, LOW:HIGH:COUNT.
The pane's other values stay as they are."""


@dataclass(frozen=True, eq=False)
class _Sweep:
    position: int
    pane: Pane
    axes: Axes
    results: Results
    subject: object
    name: str

    @cached_property
    def rows_by_source(self) -> dict[MaskSource, int]:
        return {self.pane_at(place).source: place for place in range(len(self.results.overall))}

    @cached_property
    def best(self) -> int:
        scores = [each["f_measure"] or 0 for each in self.results.overall]
        return scores.index(max(scores))

    def pane_at(self, place: int) -> Pane:
        params = self.results.overall[place]["params"]
        return self.pane.with_values({each.name: params[each.name] for each in self.axes})

    def describe(self, place: int) -> str:
        found = self.results.overall[place]
        values = ", ".join(setting_text(each.name, found["params"][each.name]) for each in self.axes)
        scores = (score_text(found[metric], 3) for metric in ("f_measure", "precision", "recall"))
        return "{}: F {}, precision {}, recall {}.".format(values, *scores)


class SweepPage(Page):
    def __init__(
        self,
        session: Session,
        subject: ClipChoice,
        writer: Writer,
        controls: ControlPanel,
        inspected: Callable[[], int],
    ) -> None:
        super().__init__(session, subject, writer, "Sweep")
        self._controls, self._inspected = controls, inspected
        self._sweep: _Sweep | None = None
        self._listed: list[tuple[int, str, tuple[Parameter, ...]]] | None = None
        self.panes = narrow(choice("Pane to sweep", [], lambda _: self._offer_parameters()), 15)
        self.first = AxisFields("Parameter to sweep", False, self._suggest_values)
        self.second = AxisFields("Second parameter", True, self._suggest_values)
        self.plot, self.trade_off = PointPlot("Scores of the sweep"), PointPlot("Precision against recall")
        for plot in (self.plot, self.trade_off):
            plot.picked.connect(self._apply)
            plot.pointed.connect(self._point_at)
            plot.hide()
        self._hint = Text(_HINT, dim=True, wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.best_button = button("Use the best", self._apply_best)
        self.export_button = menu_button("Export", self._fill_export_menu)
        self.buttons.addWidget(self.best_button)
        self.buttons.addWidget(self.export_button)
        fields = QGridLayout()
        fields.setSpacing(6)
        lines = (self.panes, Text("vary"), self.first), (self.start_button, Text("and"), self.second)
        for down, (lead, word, axis) in enumerate(lines):
            fields.addWidget(lead, down, 0)
            for across, widget in enumerate((word, axis.choice, axis.values), 1):
                fields.addWidget(widget, down, across)
        plots = row(self._hint, self.plot, self.trade_off)
        for place, share in enumerate((1, 2, 1)):
            plots.setStretch(place, share)
        layout = column(fields, plots, self.footer)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        for axis in (self.first, self.second):
            axis.values.returnPressed.connect(self.begin)

    def start(self) -> None:
        position, pane, subject = self.panes.currentData(), self._chosen_pane(), self._subject
        if pane is None or pane.recipe is None:
            return
        try:
            if self.first.parameter == self.second.parameter:
                raise InputError("Choose two different parameters, or one and nothing else.")
            axes = self.first.read() | self.second.read()
            vary = {parameter.name: values for parameter, values in axes.items()}
        except InputError as error:
            self._session.fail(error)
            return
        cases = subject.cases([pane])
        result = partial(_Sweep, position, subject=subject.identity, name=subject.name)

        def work(progress: Progress) -> _Sweep:
            results = sweep_cases(cases(), vary, progress=progress)
            return result(pane.steered_by(case.as_seen for case in results.cases), axes, results)

        self.run(f"Sweeping {' and '.join(vary)}", work, self._show_sweep)

    def refresh(self) -> None:
        self._list_panes()
        sweep, obstacle = self._sweep, self._subject.obstacle
        self.start_button.setEnabled(self.working or not (obstacle or self._chosen_pane() is None))
        self.best_button.setEnabled(sweep is not None)
        self.export_button.setEnabled(sweep is not None)
        if sweep is None:
            self.say(obstacle)
            return
        experiment = self._session.experiment
        place = find_pane(experiment, sweep.position, sweep.pane)
        at = None if place is None else sweep.rows_by_source.get(experiment.panes[place].source)
        self.plot.mark(at)
        if len(sweep.axes) == 1:
            self.trade_off.mark(at)
        if warning := self.outdated(sweep.subject, sweep.name) or self.edited([sweep.pane]):
            self.say(warning)
        elif at is None:
            self.say(
                f"Click a point to set the sliders. The best is {sweep.describe(sweep.best)}",
                sweep.results.notices,
            )
        else:
            self.say(f"The sliders are at {'the best, ' * (at == sweep.best)}{sweep.describe(at)}")

    def _chosen_pane(self) -> Pane | None:
        position = self.panes.currentData()
        return None if position is None else self._session.experiment.panes[position]

    def _list_panes(self) -> None:
        panes = self._session.experiment.panes
        listed = [
            (position, title, tuple(pane.recipe.parameters.values()))
            for position, (pane, title) in enumerate(zip(panes, pane_titles(panes), strict=True))
            if pane.recipe
        ]
        if listed == self._listed:
            return
        title, before, self._listed = self.panes.currentText(), self.panes.currentData(), listed
        self.panes.clear()
        for position, each, _ in listed:
            self.panes.addItem(each, position)
        inspected = self.panes.findData(self._inspected())
        self.panes.setCurrentIndex(
            next(
                place
                for place in (self.panes.findText(title), self.panes.findData(before), inspected, 0)
                if place >= 0
            )
        )
        self._offer_parameters()

    def _offer_parameters(self) -> None:
        pane = self._chosen_pane()
        parameters = list(pane.recipe.parameters.values()) if pane and pane.recipe else []
        self.first.offer(parameters)
        self.second.offer(parameters)
        self._suggest_values()

    def _suggest_values(self) -> None:
        for axis in (self.first, self.second):
            axis.suggest(_MAP_VALUES if self.second.parameter else _CURVE_VALUES)

    def _show_sweep(self, sweep: _Sweep) -> None:
        self._sweep, rows = sweep, sweep.results.overall
        self._hint.hide()
        self.plot.show()
        self.trade_off.setVisible(len(sweep.axes) == 1)
        if len(sweep.axes) == 1:
            self.plot.show_curves(rows, sweep.axes)
            self.trade_off.show_trade_off(rows)
        else:
            self.plot.show_map(rows, sweep.axes)

    def _point_at(self, place: int) -> None:
        if self._sweep and place >= 0:
            self.say(self._sweep.describe(place))
        else:
            self._refresh_if_shown()

    def _apply_best(self) -> None:
        if self._sweep:
            self._apply(self._sweep.best)

    def _apply(self, place: int) -> None:
        sweep, session, controls = self._sweep, self._session, self._controls
        if sweep is None:
            return
        session.change(with_sliders_at(session.experiment, sweep.position, sweep.pane_at(place)))
        position = find_pane(session.experiment, sweep.position, sweep.pane)
        assert position is not None
        own = session.experiment.panes[position].own
        shared = all(each.slider and each.name not in own for each in sweep.axes)
        in_sight = controls.own.position == position if controls.own else shared
        if not in_sight:
            controls.show_pane(position)
        self.refresh()

    def _fill_export_menu(self, menu: QMenu) -> None:
        if self._sweep is None:
            return
        results, name = self._sweep.results, f"{self._sweep.name}-sweep"
        add_item(
            menu,
            "The plot…",
            lambda: self._writer.export_file(
                "Export the sweep's plot",
                name,
                FIGURES,
                lambda path, force, progress: export_sweep_plot(
                    results, path, force=force, progress=progress
                ),
            ),
        )
        add_item(menu, "The table…", lambda: ask_export(self._writer, name, results.table(), results.cases))
