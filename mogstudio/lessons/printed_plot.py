"""A step's plot for print, with the channel, the colours and the model that the window shows."""

from dataclasses import replace
from typing import Any

import numpy as np

from mogstudio.colours import COMPONENTS, FOREGROUND
from mogstudio.inspection.component_tracks import Standing
from mogstudio.inspection.inspected_pixel import BLENDS, InspectedPixel, Look
from mogstudio.lessons.lesson import LessonStep
from mogstudio.publishing.exports.printing import PAGE_WIDTH, new_figure
from mogstudio.publishing.exports.traces import plot_gaussians


def printed_plot(step: LessonStep, subject: InspectedPixel, index: int) -> bytes:
    """As a PNG. A plot that has no form for print gives way to the nearest one."""
    shown, standing = step.inspector.plot or step.inspector.tab, subject.tracks.judging(index)
    channel = Look(index, subject).steady_channel(step.inspector.channel)
    with new_figure(PAGE_WIDTH, 1.7, 9) as figure:
        axes: Any = figure.subplots()
        if shown == "histogram":
            axes.hist(subject.levels(channel)[: index + 1], np.arange(0, 257, 2))
            axes.set(xlabel=f"{channel} value", ylabel="frames")
        elif shown == "weights":
            _plot_weights(axes, subject, standing)
        elif shown in ("values", "means", "time", "model"):
            _plot_history(axes, subject, index, channel, with_model=shown != "values")
        else:
            _plot_gaussians(axes, subject, index, channel, standing)
        if ends := step.plot_zoom:
            over_time = axes.get_xlabel() == subject.unit
            numbers = np.interp(ends[:2], range(len(subject.numbers)), subject.numbers)
            axes.set(xlim=numbers if over_time else ends[:2], ylim=ends[2:] or axes.get_ylim())
        if axes.get_legend_handles_labels()[0]:
            figure.legend(loc="outside right upper", fontsize=9, markerscale=2)
    return figure.to_bytes("png", 170)


def _plot_history(axes: Any, subject: InspectedPixel, index: int, channel: str, with_model: bool) -> None:
    trace, numbers, levels = subject.trace, np.array(subject.numbers), subject.levels(channel)
    pink = trace.foreground & with_model
    axes.plot(numbers[~pink], levels[~pink], ".", color="0.3", markersize=3, label="value")
    if with_model:
        axes.plot(numbers[pink], levels[pink], ".", color=FOREGROUND, markersize=4, label="foreground")
    used = np.arange(trace.born.shape[1]) < trace.k[:, None]
    for place, born in enumerate(
        np.unique(trace.born[used]) if with_model and subject.has_components else ()
    ):
        rows, slots = np.nonzero((used & (trace.born == born))[:-1])
        means, gates = (
            trace.means[rows, slots] @ BLENDS[channel],
            subject.gates(trace.gates[rows, slots], channel),
        )
        judged, colour = numbers[rows + 1], COMPONENTS[subject.tracks.colours(born)]
        axes.plot(judged, means, color=colour, drawstyle="steps-mid", label=None if place else "mean")
        band = {"color": colour, "alpha": 0.25, "linewidth": 0, "label": None if place else "gate"}
        axes.fill_between(judged, means - gates, means + gates, step="mid", **band)
    axes.axvline(numbers[index], color="black", linewidth=0.6)
    axes.set(xlabel=subject.unit, ylabel=f"{channel} value", ylim=subject.span(channel))


def _plot_gaussians(axes: Any, subject: InspectedPixel, index: int, channel: str, standing: Standing) -> None:
    mixture, levels = standing.mixture, subject.levels(channel)
    means, sigmas = mixture.means @ BLENDS[channel], mixture.sigmas @ BLENDS[channel]
    gates = subject.gates(mixture.gates, channel)
    in_channel = replace(mixture, means=means[:, None], sigmas=sigmas[:, None], gates=gates[:, None])
    colours = {born: COMPONENTS[each] for born, each in zip(mixture.born, standing.colours, strict=True)}
    plot_gaussians(axes, in_channel, levels[index : index + 1], 0, colours)
    for slot in standing.order[:5]:
        weight = f"w = {mixture.weights[slot]:.2f}, " if len(mixture) > 1 else ""
        label = f"{weight}μ = {means[slot]:.1f}, σ = {sigmas[slot]:.1f}"
        axes.plot([], [], color=colours[mixture.born[slot]], label=label)
    axes.set(xlabel=f"{channel} value (now {levels[index]})", ylabel="density")
    past = axes.twinx()
    past.hist(levels[:index], np.arange(0, 257, 2), color="0.5", alpha=0.3)
    past.set_axis_off()


def _plot_weights(axes: Any, subject: InspectedPixel, standing: Standing) -> None:
    weights, recipe = standing.mixture.weights[standing.order], subject.recipe
    fills = [COMPONENTS[each] for each in standing.colours[standing.order]]
    bars = axes.barh(0, weights, left=weights.cumsum() - weights, color=fills)
    axes.bar_label(bars, fmt="%.2f", label_type="center")
    if name := recipe.method.share_parameter:
        axes.axvline(recipe.params[name], color="black", label=f"{name} = {recipe.params[name]:g}")
    axes.set(xlabel="sum of the weights", xlim=(0, 1), yticks=[])
