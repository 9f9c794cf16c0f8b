"""Sweeping one or two parameters of a pane. Choosing a point sets the sliders."""

from dataclasses import dataclass, replace
from functools import cached_property

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QMenu

from mogstudio.common import Progress
from mogstudio.errors import InputError
from mogstudio.evaluation.sweeps import grid
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.pane_names import setting_text
from mogstudio.experiments.studies import Results, sweep_cases
from mogstudio.gui.applying import find_pane, with_sliders_at
from mogstudio.gui.common.widgets import (
    Text,
    add_item,
    button,
    column,
    menu_button,
    row,
    score_text,
    stretched,
    value_text,
)
from mogstudio.gui.features.measure.axis_fields import AxisFields
from mogstudio.gui.features.measure.mask_sheet import MaskSheet
from mogstudio.gui.features.measure.page import Page
from mogstudio.gui.features.measure.subject import Subject
from mogstudio.gui.features.measure.sweep_plots import Axes, PointPlot
from mogstudio.gui.features.measure.tables import ask_export
from mogstudio.gui.studio import Studio
from mogstudio.gui.view import MASKS
from mogstudio.gui.writer import FIGURES
from mogstudio.methods.recipe import Recipe
from mogstudio.publishing.exports.plots import export_sweep_plot
from mogstudio.publishing.study_tables import results_table
from mogstudio.replay.sources import MaskSource

_CURVE_VALUES, _MAP_VALUES, _MOST_MASKS = 11, 6, 12
_NO_METHOD = "It needs a clip, and a pane with a method. Select that pane."
_HINT = """One parameter gives curves of F, precision and recall. Two give a heat map of F.
Values are a list, such as 5,10,15, or a range, LOW:HIGH:COUNT.
The selected pane's other values stay as they are."""


@dataclass(frozen=True, eq=False)
class _Sweep:
    pane: Pane
    axes: Axes
    results: Results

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


class SweepPage(Page[_Sweep]):
    """As scores, on request; or as masks of this frame, which follow by themselves."""

    def __init__(self, studio: Studio, subject: Subject) -> None:
        super().__init__(studio, subject, "Sweep")
        self._offered: object = None
        self._drawn: _Sweep | None = None
        self.first = AxisFields("Parameter to sweep", False, self._suggest_values)
        self.second = AxisFields("Second parameter", True, self._suggest_values)
        self.plot, self.trade_off = PointPlot("Scores of the sweep"), PointPlot("Precision against recall")
        for plot in (self.plot, self.trade_off):
            plot.picked.connect(self._apply_point)
        self.sheet = MaskSheet(studio.session, self._apply_mask, self._say_of_masks)
        self._hint = Text(_HINT, dim=True, wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.best_button = button(
            "Use the best", lambda: self._apply_point(self.result.best if self.result else 0)
        )
        self.export_button = menu_button("Export", self._fill_export_menu)
        self.buttons.addWidget(self.best_button)
        self.buttons.addWidget(self.export_button)
        fields = row(Text("Vary"), *self.first.widgets, Text("and"), *self.second.widgets, self.start_button)
        plots = stretched(row(self._hint, self.plot, self.trade_off, self.sheet), 1, 2, 1, 1)
        self.setLayout(stretched(column(fields, plots, self.footer), 0, 1))
        for axis in (self.first, self.second):
            axis.values.returnPressed.connect(lambda: None if self._as_masks else self.begin())
            axis.values.editingFinished.connect(self._refresh_if_shown)
        for signal in (studio.session.index_changed, studio.session.playing_changed):
            signal.connect(self._refresh_if_shown)

    @property
    def _as_masks(self) -> bool:
        return self._session.view.measure == MASKS

    @property
    def _recipe(self) -> Recipe | None:
        return self._session.selected.recipe if self._session.selected else None

    def start(self) -> None:
        if (pane := self._session.selected) is None or pane.recipe is None:
            return
        axes, cases = self._axes(), self._subject.cases([pane])
        vary = {parameter.name: values for parameter, values in axes.items()}

        def work(progress: Progress) -> _Sweep:
            results = sweep_cases(cases(), vary, progress=progress)
            return _Sweep(pane.steered_by(case.as_seen for case in results.cases), axes, results)

        self.run(f"Sweeping {' and '.join(vary)}", [pane], work)

    def refresh(self) -> None:
        self._offer_parameters()
        sweep = None if self._as_masks else self.result
        self.sheet.setVisible(self._as_masks)
        self._hint.setVisible(not (sweep or self._as_masks))
        self.trade_off.setVisible(bool(sweep and len(sweep.axes) == 1))
        for widget in (self.plot, self.best_button, self.export_button):
            widget.setVisible(sweep is not None)
        self.start_button.setVisible(not self._as_masks)
        self.start_button.setEnabled(self.working or bool(self._recipe and not self._subject.obstacle))
        if self._as_masks:
            self._show_masks()
        elif sweep:
            self._show_scores(sweep)
        else:
            pane = self._session.selected
            about = (
                f"This sweeps {pane.title}. Click another pane to change that."
                if pane and pane.recipe
                else _NO_METHOD
            )
            self.say(self._subject.obstacle or about)

    def _axes(self) -> Axes:
        if self.first.parameter == self.second.parameter:
            raise InputError("Choose two different parameters, or one and nothing else.")
        return self.first.read() | self.second.read()

    def _offer_parameters(self) -> None:
        """Those with shared sliders lead. Masks begin with two parameters, and scores with one."""
        recipe = self._recipe
        parameters = sorted(
            recipe.parameters.values() if recipe else (), key=lambda each: not (each.slider and each.numeric)
        )
        if (parameters, self._as_masks) != self._offered:
            self._offered = parameters, self._as_masks
            self.first.offer(parameters)
            self.second.offer(parameters)
            another = 1 if self.first.choice.currentIndex() else 2
            self.second.choice.setCurrentIndex(another if self._as_masks else 0)
            self._suggest_values()

    def _suggest_values(self) -> None:
        counts = (_MAP_VALUES, _MAP_VALUES) if self.second.parameter else (_CURVE_VALUES, 2)
        for_masks = (7, 2) if self._session.viewport.aspect < 1 else (5, 3)
        for axis, count in zip(
            (self.first, self.second), for_masks if self._as_masks else counts, strict=True
        ):
            axis.suggest(count, self._recipe if self._as_masks else None)
        self._refresh_if_shown()

    def _show_scores(self, sweep: _Sweep) -> None:
        rows, experiment = sweep.results.overall, self._session.experiment
        if sweep is not self._drawn:
            self._drawn = sweep
            (self.plot.show_curves if len(sweep.axes) == 1 else self.plot.show_map)(rows, sweep.axes)
            self.trade_off.show_trade_off(rows)
        place = find_pane(experiment, sweep.pane)
        at = None if place is None else sweep.rows_by_source.get(experiment.panes[place].source)
        self.plot.mark(at)
        self.trade_off.mark(at)
        if warning := self.outdated():
            self.say(warning)
        elif at is None:
            best = f"The best for {sweep.pane.title} is {sweep.describe(sweep.best)}"
            self.say(f"Click a point to set the sliders. {best}", sweep.results.notices)
        else:
            self.say(f"The sliders are at {'the best, ' if at == sweep.best else ''}{sweep.describe(at)}")

    def _show_masks(self) -> None:
        session, recipe = self._session, self._recipe
        if session.playing and self.sheet.cells:
            return
        try:
            if not (session.clip and recipe):
                raise InputError(_NO_METHOD)
            axes = self._axes()
            if max(map(len, axes.values())) > _MOST_MASKS:
                raise InputError(f"Give each parameter at most {_MOST_MASKS} values.")
            labels = [
                [f"{each.symbol or each.name} = {value_text(value)}" for value in values]
                for each, values in axes.items()
            ]
            recipes = grid(recipe, {each.name: axes[each] for each in reversed(axes)})
        except InputError as error:
            self.sheet.forget()
            self.note.setText(str(error))
            return
        self.sheet.show_cells(recipes, [session.index], labels[0], labels[1] if labels[1:] else [""])
        self.sheet.mark([(recipe, session.index)])

    def _say_of_masks(self) -> None:
        if self.sheet.cells and self._session.selected:
            hint = (
                "Click a mask to take its values. The masks follow the panes' zoom. C selects the next pane."
            )
            self.note.setText(f"{self._session.selected.title}. {self.sheet.status() or hint}")

    def _apply_point(self, place: int) -> None:
        if sweep := self.result:
            self._session.change(with_sliders_at(self._session.experiment, sweep.pane_at(place)))

    def _apply_mask(self, place: int) -> None:
        if pane := self._session.selected:
            self._session.change(
                with_sliders_at(self._session.experiment, replace(pane, source=self.sheet.cells[place][0]))
            )

    def _fill_export_menu(self, menu: QMenu) -> None:
        assert self.result is not None
        results, name = self.result.results, f"{self.measured.name}-sweep"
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
        add_item(
            menu, "The table…", lambda: ask_export(self._writer, name, results_table(results), results.cases)
        )
