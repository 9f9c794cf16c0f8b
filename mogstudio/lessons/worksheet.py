"""A lesson as one web page to print: each step's text, pictures and question, with room for the answer."""

from base64 import b64encode
from collections.abc import Iterator
from typing import Any

import numpy as np

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Progress, no_progress, share_of
from mogstudio.experiments.fields import located
from mogstudio.lessons.answers import StepResult
from mogstudio.lessons.lesson import PANE_GROUPS, Lesson, LessonStep
from mogstudio.publishing.exports.masks import png_bytes
from mogstudio.publishing.exports.montage import pane_image
from mogstudio.publishing.exports.panels import panels_at, shown_size
from mogstudio.publishing.exports.printing import PAGE_WIDTH, PrintStyle, new_figure
from mogstudio.publishing.exports.traces import RGB_NAMES, component_colours, plot_gaussians, plot_history
from mogstudio.publishing.templating import render


def lesson_html(lesson: Lesson, progress: Progress = no_progress) -> str:
    sections = []
    for position, step in enumerate(lesson.steps):
        with located(f"Step {position + 1}"):
            sections.append(_section(step, share_of(progress, position, len(lesson.steps))))
    return render("worksheet.html", title=lesson.title, sections=sections)


def _section(step: LessonStep, progress: Progress) -> dict[str, object]:
    result, recipe = StepResult(step), step.inspected_pane.recipe if step.experiment.panes else None
    panes = [] if step.show_panes == () else list(_panes(step, result.clip, progress))
    section: dict[str, object] = {"step": step, "panes": panes, "arithmetic": (), "plot": ""}
    if recipe and recipe.method.readable and (step.experiment.pixel or step.inspector.practice):
        if step.inspector.tab == "arithmetic" and not step.inspector.plot:
            section["arithmetic"] = result.trace.arithmetic(result.index)
        if not section["arithmetic"]:
            section["plot"] = _plot(step, result)
    return section


def _panes(step: LessonStep, clip: ScopedClip, progress: Progress) -> Iterator[tuple[str, str, str, object]]:
    """Each picture's title, caption and PNG in Base64, and where on it the pixel is marked, if it is."""
    experiment, region = step.experiment, _zoomed(step, clip.clip.width, clip.clip.height)
    look = PrintStyle(zoom=region if step.zoom > 1 else None, scores=True)
    index = 0 if experiment.frame is None else clip.index(experiment.frame)
    ((_, panels),) = panels_at(clip, experiment.panes, [index], look, progress)
    mark = None
    if experiment.pixel:
        left, top, width, height = region if step.zoom > 1 else experiment.scope.crop or region
        x, y = (experiment.pixel[0] + 0.5 - left) / width, (experiment.pixel[1] + 0.5 - top) / height
        mark = (x, y) if 0 < x < 1 and 0 < y < 1 else None
    for place, (title, panel) in enumerate(panels.items()):
        if panel.picture and PANE_GROUPS[min(place, 2)] in (step.show_panes or PANE_GROUPS):
            png = b64encode(png_bytes(pane_image(panel.picture, *shown_size(clip, look)))).decode()
            caption = f"{title}, frame {clip.number(index)}" if place == 0 else f"{title} {panel.note}"
            yield title, caption, png, mark if place == 0 else None


def _zoomed(step: LessonStep, width: int, height: int) -> tuple[float, float, float, float]:
    across, down = width / step.zoom, height / step.zoom
    x, y = step.centre or step.experiment.pixel or (width / 2, height / 2)
    return min(max(x - across / 2, 0), width - across), min(max(y - down / 2, 0), height - down), across, down


def _plot(step: LessonStep, result: StepResult) -> str:
    """The nearest match for print to the plot that the step shows, as a PNG in Base64."""
    trace, index, shown = result.trace, result.index, step.inspector.plot or step.inspector.tab
    channel = int(trace.values.std(axis=0).argmax())
    channel = RGB_NAMES.index(step.inspector.channel) if step.inspector.channel in RGB_NAMES else channel
    numbers = np.arange(1, len(trace) + 1) if step.inspector.practice else np.array(result.clip.numbers)
    value, colours = f"{RGB_NAMES[channel].capitalize()} value", component_colours(trace)
    with new_figure(PAGE_WIDTH, 1.35) as figure:
        axes: Any = figure.subplots()
        if shown == "histogram":
            axes.hist(trace.values[: index + 1, channel], np.arange(0, 257, 2))
            axes.set(xlabel=value, ylabel="Frames")
        elif shown == "weights":
            _plot_weights(axes, step, result, colours)
        elif shown in ("values", "means", "time", "model"):
            if shown == "values":
                axes.plot(numbers, trace.values[:, channel], ".", color="0.35", markersize=2)
                axes.set_ylabel(value)
            else:
                plot_history(axes, trace, numbers, colours)
                figure.legend(loc="outside upper right", ncols=3)
            axes.axvline(numbers[index], color="black", linewidth=0.6)
            axes.tick_params(labelbottom=True)
            axes.set_xlabel("Frame")
        else:
            plot_gaussians(axes, trace.mixture(max(index - 1, 0)), trace.values[index], channel, colours)
            axes.set_ylabel("Density")
            past = axes.twinx()
            past.hist(trace.values[: index + 1, channel], np.arange(0, 257, 2), color="0.5", alpha=0.3)
            past.set_axis_off()
    return b64encode(figure.to_bytes("png", 170)).decode()


def _plot_weights(axes: Any, step: LessonStep, result: StepResult, colours: dict[int, str]) -> None:
    mixture, recipe = result.trace.mixture(max(result.index - 1, 0)), step.inspected_pane.recipe
    order = np.lexsort((-mixture.weights, ~mixture.in_background))
    weights = mixture.weights[order]
    fills = [colours.get(born, "0.6") for born in mixture.born[order]]
    bars = axes.barh(0, weights, left=weights.cumsum() - weights, color=fills)
    axes.bar_label(bars, fmt="%.2f", label_type="center")
    if recipe and (name := recipe.method.share_parameter):
        axes.axvline(recipe.params[name], color="black")
        axes.set_title(f"The line is {name} = {recipe.params[name]:g}")
    axes.set(xlabel="Weights, added up", xlim=(0, 1), yticks=[])
