"""One pixel's trace, as CSV or as the inspector's plots."""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mogstudio.colours import BLUE, COMPONENTS, FOREGROUND, ORANGE, SKY
from mogstudio.common import GREY, Array, Pixel, Progress, Row, no_progress
from mogstudio.experiments.cases import Case
from mogstudio.experiments.experiment import Pane
from mogstudio.inspection.component_tracks import ComponentTracks
from mogstudio.methods.readings import Mixture, Trace
from mogstudio.publishing.exports.destinations import check_format
from mogstudio.publishing.exports.printing import (
    FIGURE_FORMATS,
    USUAL_LOOK,
    PrintStyle,
    check_figure_paths,
    new_figure,
    save_figure,
)
from mogstudio.publishing.exports.record import csv_export

if TYPE_CHECKING:
    from mogstudio.publishing.exports.figure import PrintFigure

TRACE_FORMATS = (".csv", *FIGURE_FORMATS)

RGB_NAMES = ("red", "green", "blue")
_FRAME_COLUMNS = ("frame", *RGB_NAMES, "foreground", "learning", "k")
_COMPONENT_COLUMNS = (
    *("component", "born", "in_background", "weight", "count"),
    *(f"{part}_{channel}" for part in ("mean", "sigma", "gate") for channel in RGB_NAMES),
)
_SAMPLE_COLUMNS = (
    "sample",
    "matched",
    *(f"{part}_{each}" for part in ("sample", "gate") for each in RGB_NAMES),
)
_LUMA = np.array(GREY)
_OTHER_COLOUR = "0.6"


def export_trace(
    case: Case,
    pane: Pane,
    pixel: Pixel,
    trace: Trace,
    path: Path,
    *,
    look: PrintStyle = USUAL_LOOK,
    force: bool = False,
    progress: Progress = no_progress,
) -> None:
    """`trace` is that of the source's `pixel` in `pane`, from the first frame of the case's range.

    The plots show the Gaussians that labelled the experiment's frame, or the trace's last.
    """
    numbers = np.array(case.scoped.numbers[: len(trace)])
    recorded, where = [case.with_panes([pane])], list(map(int, pixel))
    if check_format(path, TRACE_FORMATS) == ".csv":
        samples = _keeps_samples(pane)
        parts = _SAMPLE_COLUMNS if samples else _COMPONENT_COLUMNS
        columns = (*_FRAME_COLUMNS, *parts, *(f"state_{name}" for name in trace.state))
        with csv_export(path, columns, recorded, force, pixel=where) as writer:
            for index, number in enumerate(numbers.tolist()):
                progress(index, len(trace))
                writer.write(_rows(trace, index, number, samples))
        return
    check_figure_paths([path], force, recorded)
    save_figure(pixel_figure(case, pane, pixel, trace, look), [path], recorded, progress, pixel=where)


def pixel_figure(case: Case, pane: Pane, pixel: Pixel, trace: Trace, look: PrintStyle) -> "PrintFigure":
    frame = case.experiment.frame
    now = len(trace) - 1 if frame is None else min(case.scoped.index(frame), len(trace) - 1)
    heading = f"{pane.title} at pixel ({pixel[0]}, {pixel[1]}) of {case.name}"
    return trace_figure(
        trace, now, np.array(case.scoped.numbers[: len(trace)]), heading, look, _keeps_samples(pane)
    )


def _keeps_samples(pane: Pane) -> bool:
    return bool(pane.recipe and pane.recipe.method.keeps_samples)


def trace_figure(
    trace: Trace, now: int, numbers: Array, heading: str, look: PrintStyle = USUAL_LOOK, samples: bool = False
) -> "PrintFigure":
    """The Gaussians or `samples` that labelled row `now`, above the history. `numbers` are the frames'."""
    standing = ComponentTracks(trace, samples).judging(now)
    side = "before" if standing.before else "after"
    with new_figure(look.width, 5.2, look.font_size) as figure:
        axes = figure.subplot_mosaic([list(RGB_NAMES), ["time"] * 3, ["k"] * 3], height_ratios=(3, 4, 2))
        lines = f"{heading}: the model {side} frame {numbers[now]}", trace.why(now)
        letters = int(130 * look.width / look.font_size)
        figure.suptitle("\n".join(textwrap.fill(line, letters) for line in lines), fontsize="medium")
        gaussians = bool(trace.k.any()) and not samples
        colours = component_colours(trace) if gaussians else {}
        for channel, name in enumerate(RGB_NAMES):
            if gaussians:
                plot_gaussians(axes[name], standing.mixture, trace.values[now], channel, colours)
            else:
                _plot_samples(axes[name], standing.mixture, trace.values[: now + 1, channel], channel)
        axes["red"].set_ylabel("Weighted density" if gaussians else "Samples" if samples else "Frames")
        plot_history(axes["time"], trace, numbers, colours)
        if samples:
            figure.legend(
                *axes["red"].get_legend_handles_labels(),
                loc="outside lower center",
                ncols=2 if look.width < 0.65 * look.font_size else 4,
            )
            every = len(trace) // 1000 + 1
            greys = trace.means[::every] @ _LUMA
            frames = numbers[::every].repeat(greys.shape[1])
            axes["time"].scatter(
                frames, greys, 2, SKY, alpha=0.3, linewidths=0, rasterized=True, label="Samples"
            )
        if gaussians:
            _plot_counts(axes["k"], trace, numbers)
        else:
            name, series = next(iter(trace.state.items()), ("Foreground", trace.foreground))
            axes["k"].step(numbers, series, where="post", color="black", linewidth=0.8, label=name)
            axes["k"].set_xlabel("Frame")
        axes["time"].sharex(axes["k"])
        for name in ("time", "k"):
            axes[name].axvline(numbers[now], color="black", linewidth=0.6)
            axes[name].margins(x=0.005)
            columns = 3 if look.width >= 0.65 * look.font_size else 1
            axes[name].legend(
                loc="lower left", bbox_to_anchor=(0, 0.98), ncols=columns, borderaxespad=0, markerscale=1.5
            )
    return figure


def _rows(trace: Trace, index: int, number: int, samples: bool) -> Iterator[Row]:
    """One for each component or sample."""
    flags = int(trace.foreground[index]), int(trace.learning[index]), int(trace.k[index])
    frame = dict(zip(_FRAME_COLUMNS, (number, *trace.values[index].tolist(), *flags), strict=True))
    for name, series in trace.state.items():
        frame[f"state_{name}"] = int(series[index]) if series.dtype == bool else series[index]
    mixture = trace.mixture(index)
    if not len(mixture):
        yield frame
    for slot in range(len(mixture)):
        if samples:
            cells = (slot, int(mixture.in_background[slot]), *mixture.means[slot], *mixture.gates[slot])
            yield frame | dict(zip(_SAMPLE_COLUMNS, cells, strict=True))
            continue
        state = (slot + 1, mixture.born[slot], int(mixture.in_background[slot]), mixture.weights[slot])
        shape = (mixture.counts[slot], *mixture.means[slot], *mixture.sigmas[slot], *mixture.gates[slot])
        yield frame | dict(zip(_COMPONENT_COLUMNS, state + shape, strict=True))


def _used(trace: Trace) -> Array:
    return np.arange(trace.born.shape[1]) < trace.k[:, None]


def component_colours(trace: Trace) -> dict[int, str]:
    """By `born`. The components that carry the most weight over time have a colour, and the rest are grey."""
    used = _used(trace)
    births, which = np.unique(trace.born[used], return_inverse=True)
    heaviest = births[np.argsort(-np.bincount(which, trace.weights[used]), kind="stable")]
    return dict(zip(heaviest.tolist(), COMPONENTS, strict=False))


def plot_gaussians(axes: Any, mixture: Mixture, value: Array, channel: int, colours: dict[int, str]) -> None:
    """Components of the background set are filled, with their gates as bars under the curves."""
    reach = np.maximum(mixture.gates[:, channel], 3 * mixture.sigmas[:, channel])
    ends = [int(value[channel]), *(mixture.means[:, channel] - reach), *(mixture.means[:, channel] + reach)]
    low, high = max(min(ends) - 5, 0), min(max(ends) + 5, 255)
    levels = np.linspace(low, high, 800)
    for slot in range(len(mixture)):
        centre, sigma = mixture.means[slot, channel], max(mixture.sigmas[slot, channel], 0.5)
        bell = np.exp(-(((levels - centre) / sigma) ** 2) / 2)
        density = mixture.weights[slot] * bell / (sigma * np.sqrt(2 * np.pi))
        colour = colours.get(mixture.born[slot], _OTHER_COLOUR)
        axes.plot(levels, density, color=colour, linestyle="-" if mixture.in_background[slot] else "--")
        if mixture.in_background[slot]:
            axes.fill_between(levels, density, color=colour, alpha=0.25, linewidth=0)
            gate = centre + mixture.gates[slot, channel] * np.array([-1, 1])
            axes.plot(gate, [0, 0], color=colour, linewidth=5, solid_capstyle="butt")
    axes.axvline(value[channel], color="black", linewidth=0.8)
    label = f"{RGB_NAMES[channel].capitalize()} (now {value[channel]})"
    axes.set(xlim=(low, high), ylim=(0, None), xlabel=label)


def _plot_samples(axes: Any, samples: Mixture, past: Array, channel: int) -> None:
    """Any samples as stacked dots, over the histogram of the `past` values. The last is the frame's."""
    value, step = int(past[-1]), 4
    counts = np.bincount(past // step)
    heights = counts * (len(samples) or len(past)) / len(past)
    (used,) = counts.nonzero()
    axes.bar((used + 0.5) * step - 0.5, heights[used], step, color="0.8", label="Past values")
    if len(samples):
        stacks, matched = samples.means[:, channel] // step, samples.in_background
        for own, below, colour, label in (
            (~matched, stacks[matched], SKY, "Other samples"),
            (matched, [], ORANGE, "Matched"),
        ):
            places = stacks[own]
            rows = [
                np.count_nonzero(np.r_[below, places[:at]] == each) + 0.5 for at, each in enumerate(places)
            ]
            axes.scatter((places + 0.5) * step - 0.5, rows, 9, colour, linewidths=0, label=label, zorder=3)
        if gate := samples.gates[0, channel]:
            axes.axvspan(
                max(value - gate, 0),
                min(value + gate, 255),
                color=ORANGE,
                alpha=0.15,
                linewidth=0,
                label="Gate",
            )
    axes.axvline(value, color="black", linewidth=0.8)
    axes.set_xlabel(f"{RGB_NAMES[channel].capitalize()} (now {value})")


def plot_history(axes: Any, trace: Trace, numbers: Array, colours: dict[int, str]) -> None:
    grey, means, used = trace.values @ _LUMA, trace.means @ _LUMA, _used(trace)
    dots = {"linestyle": "none", "marker": ".", "markeredgewidth": 0, "rasterized": len(trace) > 5000}
    flags = trace.foreground
    axes.plot(numbers[~flags], grey[~flags], color="0.35", markersize=3, label="Background", **dots)
    axes.plot(numbers[flags], grey[flags], color=FOREGROUND, markersize=5, label="Foreground", **dots)
    for position, (born, colour) in enumerate(colours.items()):
        own = used & (trace.born == born)
        course = np.where(own.any(axis=1), (means * own).sum(axis=1), np.nan)
        label = None if position else "Means of the heaviest components"
        axes.plot(numbers, course, color=colour, label=label)
    axes.set_ylabel("Grey level")
    axes.tick_params(labelbottom=False)


def _plot_counts(axes: Any, trace: Trace, numbers: Array) -> None:
    top = int(trace.k.max()) + 0.5
    axes.step(numbers, trace.k, where="post", color="black", label="Components")
    axes.step(numbers, trace.b, where="post", color=BLUE, linestyle="--", label="In the background set")
    axes.fill_between(numbers, top * trace.learning, step="post", color="0.92", linewidth=0, label="Learning")
    axes.set(xlabel="Frame", ylabel="K", ylim=(0, top))
    axes.locator_params(integer=True)
