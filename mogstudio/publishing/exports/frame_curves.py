"""The timeline's curves, a value for each frame and pane, as CSV or as a figure."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mogstudio.common import Array, Progress, no_progress
from mogstudio.evaluation.frame_metrics import F_MEASURE, curve, measure
from mogstudio.experiments.cases import Case
from mogstudio.experiments.pane_names import pane_titles
from mogstudio.experiments.scored_part import scored_note
from mogstudio.names import distinct
from mogstudio.publishing.exports.destinations import check_format, check_free
from mogstudio.publishing.exports.printing import (
    FIGURE_FORMATS,
    PrintStyle,
    new_figure,
    pane_styles,
    save_figure,
)
from mogstudio.publishing.exports.text import export_table
from mogstudio.publishing.tables import Table
from mogstudio.replay.stream import Stream

if TYPE_CHECKING:
    from mogstudio.publishing.exports.figure import PrintFigure

Curves = Mapping[str, Array]
"""By the pane's title, with NaN where a value is undefined."""


def frame_curves(case: Case, name: str, progress: Progress = no_progress) -> Curves:
    """`name` is F_MEASURE or one of DIAGNOSTICS."""
    panes, scoped = case.experiment.panes, case.scoped
    values = np.full((len(panes), len(scoped)), np.nan)
    scored, before = set(scoped.truth_indices), [None] * len(panes)
    for moment in Stream(scoped, with_truth=True).run([pane.source for pane in panes], progress=progress):
        frame = scoped[moment.index] if moment.frame is None else moment.frame
        truth = moment.truth if moment.index in scored else None
        for position, mask in enumerate(moment.results):
            if mask is not None:
                row = measure(frame, mask, before[position], truth)
                values[position, moment.index] = curve(np.array([row]), name)[0]
        before = moment.results
    return dict(zip(pane_titles(panes), values, strict=True))


def curves_table(case: Case, curves: Curves) -> Table:
    keys = distinct(["frame", *curves], " ")
    columns = [[None if np.isnan(value) else value for value in each.tolist()] for each in curves.values()]
    lines = zip(map(int, case.scoped.numbers), *columns, strict=True)
    return Table.keyed(keys, [dict(zip(keys, line, strict=True)) for line in lines])


def curves_figure(case: Case, name: str, curves: Curves, look: PrintStyle) -> "PrintFigure":
    with new_figure(look.width, 1.2 + 0.12 * look.font_size, look.font_size) as figure:
        axes, numbers, lines = figure.subplots(), np.asarray(case.scoped.numbers), []
        for values, style in zip(curves.values(), pane_styles([case]).values(), strict=True):
            known = np.pad(~np.isnan(values), 1)
            lone = known[1:-1] & ~known[:-2] & ~known[2:]
            lines += axes.plot(numbers, values, linewidth=0.7, markersize=3, markevery=lone, **style)
        axes.set(xlabel=f"Frame of {case.name}", ylabel=name, ylim=(0, 1.02 if name == F_MEASURE else None))
        axes.margins(x=0.01)
        figure.wide_legend(lines, list(curves))
        figure.add_note(scored_note([case]))
    return figure


def export_curves(
    case: Case, name: str, path: Path, curves: Curves, *, look: PrintStyle, force: bool, progress: Progress
) -> None:
    """`curves` are those of `frame_curves`."""
    suffix = check_format(path, (".csv", *FIGURE_FORMATS))
    check_free([path], force, [case])
    if suffix == ".csv":
        export_table(curves_table(case, curves), [case], path, force=force, curve=name)
    else:
        save_figure(curves_figure(case, name, curves, look), [path], [case], progress, curve=name)
