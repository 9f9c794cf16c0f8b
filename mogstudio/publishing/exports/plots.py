"""Scores as figures: by video, as precision-recall curves, along a parameter, and as a heat map over two."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mogstudio.colours import series_colour
from mogstudio.common import Array, Progress, Row, grouped, no_progress
from mogstudio.errors import InputError
from mogstudio.evaluation.metrics import MEASURE_NAMES, MEASURES
from mogstudio.experiments.pane_names import value_text
from mogstudio.experiments.scored_part import scored_note
from mogstudio.experiments.studies import Results
from mogstudio.methods.parameters import Parameter
from mogstudio.methods.recipe import Recipe
from mogstudio.names import distinct
from mogstudio.publishing.exports.printing import (
    PAGE_WIDTH,
    USUAL_LOOK,
    PrintStyle,
    check_figure_paths,
    new_figure,
    pane_styles,
    save_figure,
)

if TYPE_CHECKING:
    from mogstudio.publishing.exports.figure import PrintFigure

_NAMED_VIDEOS = 8
"""With more, the videos' curves are grey and have no legend."""


@dataclass(frozen=True, eq=False)
class Curve:
    """One method's scores along one parameter."""

    title: str
    parameter: Parameter
    overall: list[Row]
    """One for each value, in order."""
    videos: dict[str, list[Row]]
    cross_validated: bool = False
    """Whether these videos tuned the parameter, so that each one's held-out score has its fold's value."""

    @property
    def values(self) -> list[Any]:
        return [row["params"][self.parameter.name] for row in self.overall]

    @property
    def is_numeric(self) -> bool:
        return self.parameter.numeric and None not in self.values


def curve_of(title: str, name: str, overall: Sequence[Row], rows: Sequence[Row]) -> Curve:
    """From one method's overall rows and its rows for each video."""
    parameter = Recipe.of(overall[0]["method"]).parameters[name]

    def ordered(some: Sequence[Row]) -> list[Row]:
        sortable = parameter.numeric and all(row["params"][name] is not None for row in some)
        return sorted(some, key=lambda row: row["params"][name]) if sortable else list(some)

    return Curve(title, parameter, ordered(overall), {k: ordered(v) for k, v in by_video(rows).items()})


def by_video(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """Rows by the video's name, to which its category and then a number are added if it isn't unique."""
    videos: list[list[Row]] = []
    for row in rows:
        last = videos[-1] if videos else []
        same = last and (last[0]["category"], last[0]["clip"]) == (row["category"], row["clip"])
        if same and (row["title"], row["params"]) != (last[0]["title"], last[0]["params"]):
            last.append(row)
        else:
            videos.append([row])
    plain = [own[0]["clip"] for own in videos]
    names = [
        f"{own[0]['category']}/{name}" if plain.count(name) > 1 and own[0]["category"] else name
        for name, own in zip(plain, videos, strict=True)
    ]
    return dict(zip(distinct(names, " "), videos, strict=True))


def scores_figure(
    results: Results, metric: str = "f_measure", look: PrintStyle = USUAL_LOOK
) -> "PrintFigure":
    """A dot plot: a line for each video, with a mark for each method."""
    width, font_size, videos = look.width, look.font_size, by_video(results.rows)
    if len(videos) > 1:
        videos["Overall"] = results.overall
    titles = list(dict.fromkeys(row["title"] for row in results.rows))
    scores = [{row["title"]: row[metric] for row in reversed(rows)} for rows in videos.values()]
    line = min(2.2 * font_size / 72, 7.5 / len(videos))
    with new_figure(width, line * len(videos) + 5 * font_size / 72, font_size) as figure:
        axes = figure.subplots()
        marks, styles = [], pane_styles(results.cases)
        for title in titles:
            own = np.array([each.get(title) for each in scores], float)
            marks += axes.plot(own, range(len(own)), ls="none", ms=4.5, clip_on=False, **styles[title])
        axes.set_yticks(range(len(videos)), list(videos), fontsize=min(font_size, 0.9 * 72 * line))
        axes.set(xlabel=MEASURE_NAMES[metric], ylim=(len(videos) - 0.5, -0.5), xlim=_limits(metric))
        axes.grid()
        axes.tick_params(axis="y", length=0)
        figure.wide_legend(marks, titles)
        figure.add_note(scored_note(results.cases))
    return figure


def precision_recall_figure(curves: Sequence[Curve], results: Results, look: PrintStyle) -> "PrintFigure":
    """The settings of `results` are marked, whether or not they have a curve."""
    width, font_size = min(look.width, 4.2), look.font_size
    with new_figure(width, 0.9 * width, font_size) as figure:
        axes, styles = figure.subplots(), pane_styles(results.cases)
        figure.wide_legend(*_plot_precision_recall(axes, curves, results.overall, styles), "lower")
        figure.add_note(scored_note(results.cases), "upper")
    return figure


def sensitivity_figure(
    curves: Sequence[Curve], in_use: Mapping[str, Row], metric: str, look: PrintStyle
) -> "PrintFigure":
    """A plot for each curve, with every video's own. `in_use` has the overall row of each title."""
    width, font_size = look.width, look.font_size
    across = min(len(curves), max(1, round(width / 2.3)))
    down = math.ceil(len(curves) / across)
    with new_figure(width, min(2.1 * down, 8), font_size) as figure:
        grid = figure.subplots(down, across, squeeze=False, sharey=True)
        figure.set_layout_engine("constrained", hspace=0.08, wspace=0.04)
        entries: dict[str, Any] = {}
        for axes, curve in zip(grid.flat, curves, strict=False):
            entries |= _sensitivity(axes, curve, metric, in_use[curve.title]["params"][curve.parameter.name])
        for axes in grid.flat[len(curves) :]:
            axes.set_visible(False)
        for axes in grid[:, 0]:
            axes.set_ylabel(MEASURE_NAMES[metric])
        figure.wide_legend(list(entries.values()), list(entries), "lower")
    return figure


def _plot_precision_recall(
    axes: Any, curves: Sequence[Curve], points: Sequence[Row], styles: Mapping[str, Any]
) -> tuple[list[Any], list[str]]:
    """Returns the legend's handles and labels."""
    for f in (0.2, 0.4, 0.6, 0.8):
        recall = np.linspace(f / (2 - f), 1, 100)
        axes.plot(recall, f * recall / (2 * recall - f), color="0.87", linewidth=0.6)
        axes.text(1.01, f / (2 - f), f"F = {f}", color="0.45", fontsize="x-small", va="center")
    handles, labels = [], []
    for title in [row["title"] for row in points] or [curve.title for curve in curves]:
        style, drawn, label = styles[title], [], title
        if curve := next((each for each in curves if each.title == title), None):
            ends = [value_text(curve.values[end]) for end in (0, -1)]
            label = f"{title}, {curve.parameter.symbol or curve.parameter.name} from {ends[0]} to {ends[1]}"
            along = _column_of(curve.overall, "recall"), _column_of(curve.overall, "precision")
            drawn += axes.plot(*along, markersize=2.5, linewidth=1.2, **style)
        if own := [row for row in points if row["title"] == title]:
            mark = {"markersize": 6.5, "markeredgecolor": "black", "markeredgewidth": 0.7, "zorder": 3}
            at = _column_of(own, "recall"), _column_of(own, "precision")
            drawn += axes.plot(*at, linestyle="none", clip_on=False, **style, **mark)
        handles.append(tuple(drawn))
        labels.append(label)
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.01))
    axes.set_box_aspect(1)
    return handles, labels


def _sensitivity(axes: Any, curve: Curve, metric: str, in_use: Any) -> dict[str, Any]:
    """Returns the legend's entries."""
    places, entries = _parameter_axis(axes, curve), {}
    for position, (video, rows) in enumerate(curve.videos.items() if len(curve.videos) > 1 else ()):
        named = len(curve.videos) <= _NAMED_VIDEOS
        colour = series_colour(position) if named else "0.72"
        (line,) = axes.plot(places, _column_of(rows, metric), color=colour, linewidth=0.8 if named else 0.5)
        entries[video if named else "Each video"] = line
    (line,) = axes.plot(places, _column_of(curve.overall, metric), ".-", color="black", linewidth=1.6)
    entries["Overall" if len(curve.videos) > 1 else next(iter(curve.videos))] = line
    own = ("Tuned on all videos", "-.") if curve.cross_validated else ("In use", ":")
    for value, (label, style) in {in_use: own, curve.parameter.default: ("Default", "--")}.items():
        if value in curve.values:
            place = places[curve.values.index(value)]
            entries[label] = axes.axvline(place, color="0.3", linestyle=style, linewidth=0.8)
    axes.set_ylim(_limits(metric), auto=_limits(metric)[1] is None)
    axes.grid(axis="y")
    return entries


def _parameter_axis(axes: Any, curve: Curve) -> list[Any]:
    """Set up the x axis, and return each value's place on it."""
    axes.set(title=curve.title, xlabel=_axis_label(curve.parameter))
    if curve.is_numeric and curve.parameter.log and min(curve.values) > 0:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
    return curve.values if curve.is_numeric else list(map(value_text, curve.values))


def _axis_label(parameter: Parameter) -> str:
    return f"{parameter.label} {parameter.symbol}".strip() or parameter.name


def _column_of(rows: Sequence[Row], metric: str) -> Array:
    return np.array([row[metric] for row in rows], float)


def _limits(metric: str) -> tuple[float, float | None]:
    return 0, MEASURES[metric].axis_top


def check_plottable(varied: Sequence[str]) -> None:
    if len(varied) not in (1, 2):
        raise InputError(f"A sweep can be plotted over one parameter or two, not {len(varied)}.")


def sweep_figure(results: Results) -> "PrintFigure":
    """For one parameter, each method's curves and one precision-recall plot. For two, a heat map of each."""
    check_plottable(results.varied)
    methods = grouped(results.overall, lambda row: row["title"])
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
        grid["all"].legend(*_plot_precision_recall(grid["all"], curves, [], styles), loc="best")
        figure.add_note(scored_note(results.cases))
    return figure


def export_sweep_plot(
    results: Results, path: Path, *, force: bool = False, progress: Progress = no_progress
) -> None:
    check_figure_paths([path], force, results.cases)
    values = _varied_values(results.overall, results.varied)
    save_figure(sweep_figure(results), [path], results.cases, progress, vary=values)


def _three_metrics(axes: Any, curve: Curve, colour: str) -> None:
    places = _parameter_axis(axes, curve)
    for metric, line in {"f_measure": "-", "precision": "--", "recall": ":"}.items():
        style = {"color": colour, "marker": ".", "label": MEASURE_NAMES[metric]}
        axes.plot(places, _column_of(curve.overall, metric), line, **style)
    axes.set_ylim(0, 1.02)
    axes.legend()


def _heat_map(axes: Any, rows: list[Row], varied: Sequence[str]) -> None:
    declared = Recipe.of(rows[0]["method"]).parameters
    values = _varied_values(rows, varied)
    scores = _column_of(rows, "f_measure").reshape([len(each) for each in values.values()])
    image = axes.imshow(scores, origin="lower", aspect="auto", cmap="viridis")
    axes.figure.colorbar(image, ax=axes, label="F")
    for axis, (name, each) in zip((axes.yaxis, axes.xaxis), values.items(), strict=True):
        places = range(0, len(each), 1 + len(each) // 11)
        axis.set_ticks(places, [value_text(each[place]) for place in places])
        axis.set_label_text(_axis_label(declared[name]))
    if max(scores.shape) <= 10:
        for (y, x), f in np.ndenumerate(scores):
            if not np.isnan(f):
                ink = "black" if image.norm(f) > 0.5 else "white"
                axes.text(x, y, f"{f:.2f}", ha="center", va="center", color=ink, fontsize=7)


def _varied_values(rows: Sequence[Row], varied: Sequence[str]) -> dict[str, list[Any]]:
    return {name: list(dict.fromkeys(row["params"][name] for row in rows)) for name in varied}
