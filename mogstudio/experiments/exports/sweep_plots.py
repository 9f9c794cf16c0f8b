"""A sweep as a figure: curves for one parameter, and a heat map for two."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mogstudio.errors import InputError
from mogstudio.experiments.exports.printing import COLOURS, PAGE_WIDTH, check_figure_paths, printed
from mogstudio.experiments.pane_names import value_text
from mogstudio.experiments.studies import Results
from mogstudio.experiments.tables import Row
from mogstudio.methods.parameters import Parameter
from mogstudio.methods.recipe import Recipe


def check_plottable(varied: Sequence[str]) -> None:
    if len(varied) not in (1, 2):
        raise InputError(f"A sweep can be plotted over one parameter or two, not {len(varied)}.")


def export_sweep_plot(results: Results, path: Path, *, force: bool = False) -> None:
    """The overall scores, in a row of plots for each method."""
    check_plottable(results.varied)
    check_figure_paths([path], force)
    titles = list(dict.fromkeys(row["title"] for row in results.overall))
    values = {
        name: list(dict.fromkeys(row["params"][name] for row in results.overall)) for name in results.varied
    }
    size = (PAGE_WIDTH, 2.7 * len(titles)) if len(values) == 1 else (4.5, 3.4 * len(titles))
    with printed(size, [path], results.cases, vary=values) as figure:
        for title, line in zip(
            titles, figure.subplots(len(titles), 3 - len(values), squeeze=False), strict=True
        ):
            rows = [row for row in results.overall if row["title"] == title]
            declared = Recipe.of(rows[0]["method"]).parameters
            line[0].set_title(title)
            if len(values) == 1:
                _curves(line, rows, declared[results.varied[0]])
            else:
                _heat_map(line[0], rows, {declared[name]: each for name, each in values.items()})


def _label(parameter: Parameter) -> str:
    return f"{parameter.label} {parameter.symbol}".strip() or parameter.name


def _column(rows: list[Row], metric: str) -> Any:
    return np.array([row[metric] for row in rows], float)


def _curves(line: Any, rows: list[Row], parameter: Parameter) -> None:
    ordered = parameter.numeric and all(row["params"][parameter.name] is not None for row in rows)
    rows = sorted(rows, key=lambda row: row["params"][parameter.name]) if ordered else rows
    values = [row["params"][parameter.name] for row in rows]
    places = values if ordered else list(map(value_text, values))
    curves = {"f_measure": ("F", "-"), "precision": ("Precision", "--"), "recall": ("Recall", ":")}
    for (metric, (label, style)), colour in zip(curves.items(), COLOURS, strict=False):
        line[0].plot(places, _column(rows, metric), style, marker=".", color=colour, label=label)
    if ordered and parameter.log and min(values) > 0:
        line[0].set_xscale("log")
        line[0].xaxis.set_major_formatter("{x:g}")
        line[0].xaxis.set_minor_formatter("")
    line[0].set(xlabel=_label(parameter), ylim=(0, 1.02))
    line[0].legend()
    line[1].plot(_column(rows, "recall"), _column(rows, "precision"), marker=".", color=COLOURS[0])
    line[1].set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.02))


def _heat_map(axes: Any, rows: list[Row], values: dict[Parameter, list[Any]]) -> None:
    (down, downs), (across, acrosses) = values.items()
    scores = _column(rows, "f_measure").reshape(len(downs), len(acrosses))
    image = axes.imshow(scores, origin="lower", aspect="auto", cmap="viridis")
    axes.figure.colorbar(image, ax=axes, label="F")
    for axis, parameter, each in ((axes.xaxis, across, acrosses), (axes.yaxis, down, downs)):
        places = range(0, len(each), 1 + len(each) // 11)
        axis.set_ticks(places, [value_text(each[place]) for place in places])
        axis.set_label_text(_label(parameter))
    if max(scores.shape) <= 10:
        for (y, x), f in np.ndenumerate(scores):
            if not np.isnan(f):
                ink = "black" if image.norm(f) > 0.5 else "white"
                axes.text(x, y, f"{f:.2f}", ha="center", va="center", color=ink, fontsize=7)
