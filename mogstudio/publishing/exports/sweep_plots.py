"""A sweep as a figure: curves for one parameter, and a heat map for two."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mogstudio.common import Progress, no_progress
from mogstudio.errors import InputError
from mogstudio.evaluation.metrics import MEASURE_NAMES
from mogstudio.experiments.pane_names import value_text
from mogstudio.experiments.scored_part import scored_note
from mogstudio.methods.recipe import Recipe
from mogstudio.publishing.exports.plots import (
    Curve,
    axis_label,
    column_of,
    curve_of,
    parameter_axis,
    plot_precision_recall,
)
from mogstudio.publishing.exports.printing import (
    PAGE_WIDTH,
    check_figure_paths,
    new_figure,
    pane_styles,
    save_figure,
)
from mogstudio.publishing.tables import Row

if TYPE_CHECKING:
    from mogstudio.experiments.studies import Results
    from mogstudio.publishing.exports.figure import PrintFigure


def check_plottable(varied: Sequence[str]) -> None:
    if len(varied) not in (1, 2):
        raise InputError(f"A sweep can be plotted over one parameter or two, not {len(varied)}.")


def sweep_figure(results: "Results") -> "PrintFigure":
    """For one parameter, each method's curves and one precision-recall plot. For two, a heat map of each."""
    check_plottable(results.varied)
    methods = {
        title: [row for row in results.overall if row["title"] == title]
        for title in dict.fromkeys(row["title"] for row in results.overall)
    }
    if len(results.varied) == 2:
        with new_figure(4.5, 3.4 * len(methods)) as figure:
            for axes, title in zip(figure.subplots(len(methods), squeeze=False).flat, methods, strict=True):
                axes.set_title(title)
                _heat_map(axes, methods[title], results.varied)
            figure.add_note(scored_note(results.cases))
        return figure
    styles = pane_styles(results.cases)
    curves = [curve_of(title, results.varied[0], rows, []) for title, rows in methods.items()]
    with new_figure(PAGE_WIDTH, max(3.2, 1.9 * len(curves))) as figure:
        grid = figure.subplot_mosaic([[str(position), "all"] for position in range(len(curves))])
        for position, curve in enumerate(curves):
            _three_metrics(grid[str(position)], curve, styles[curve.title]["color"])
        grid["all"].legend(*plot_precision_recall(grid["all"], curves, [], styles), loc="best")
        figure.add_note(scored_note(results.cases))
    return figure


def export_sweep_plot(
    results: "Results", path: Path, *, force: bool = False, progress: Progress = no_progress
) -> None:
    check_figure_paths([path], force, results.cases)
    values = {name: _distinct_values(results.overall, name) for name in results.varied}
    save_figure(sweep_figure(results), [path], results.cases, progress, vary=values)


def _three_metrics(axes: Any, curve: Curve, colour: str) -> None:
    places = parameter_axis(axes, curve)
    for metric, line in {"f_measure": "-", "precision": "--", "recall": ":"}.items():
        style = {"color": colour, "marker": ".", "label": MEASURE_NAMES[metric]}
        axes.plot(places, column_of(curve.overall, metric), line, **style)
    axes.set_ylim(0, 1.02)
    axes.legend()


def _heat_map(axes: Any, rows: list[Row], varied: Sequence[str]) -> None:
    declared = Recipe.of(rows[0]["method"]).parameters
    values = {name: _distinct_values(rows, name) for name in varied}
    scores = column_of(rows, "f_measure").reshape([len(each) for each in values.values()])
    image = axes.imshow(scores, origin="lower", aspect="auto", cmap="viridis")
    axes.figure.colorbar(image, ax=axes, label="F")
    for axis, (name, each) in zip((axes.yaxis, axes.xaxis), values.items(), strict=True):
        places = range(0, len(each), 1 + len(each) // 11)
        axis.set_ticks(places, [value_text(each[place]) for place in places])
        axis.set_label_text(axis_label(declared[name]))
    if max(scores.shape) <= 10:
        for (y, x), f in np.ndenumerate(scores):
            if not np.isnan(f):
                ink = "black" if image.norm(f) > 0.5 else "white"
                axes.text(x, y, f"{f:.2f}", ha="center", va="center", color=ink, fontsize=7)


def _distinct_values(rows: Sequence[Row], name: str) -> list[Any]:
    return list(dict.fromkeys(row["params"][name] for row in rows))
