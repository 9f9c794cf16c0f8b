"""A lesson as one web page to print: each step's text, pictures and question, with room for the answer."""

from base64 import b64encode
from html import escape
from typing import Any

import numpy as np

from mogstudio.common import Progress, no_progress, share_of
from mogstudio.experiments.fields import located
from mogstudio.lessons.answers import StepResult
from mogstudio.lessons.lesson import PANE_GROUPS, Lesson, LessonStep
from mogstudio.publishing.exports.masks import png_bytes
from mogstudio.publishing.exports.printing import PAGE_WIDTH, Look, new_figure
from mogstudio.publishing.exports.sheet import pane_image
from mogstudio.publishing.exports.tiles import shown_size, tile_titles, tiles_at
from mogstudio.publishing.exports.traces import component_colours, plot_gaussians, plot_history

_CHANNELS = ("red", "green", "blue")
_STYLE = """
body { font: 10pt/1.35 sans-serif; max-width: 18cm; margin: 1.5em auto; color: #111; }
section { break-inside: avoid; border-top: 1px solid #bbb; padding-bottom: .6em; }
h2 { font-size: 13pt; margin: .7em 0 .3em; }
p { white-space: pre-line; margin: .4em 0; }
.panes { display: flex; gap: 2mm; }
figure { margin: 0; flex: 0 1 4cm; min-width: 0; font-size: 9pt; }
figure div { position: relative; outline: 1px solid #888; }
img { width: 100%; display: block; }
.mark { position: absolute; width: 3mm; height: 3mm; margin: -2mm;
  border: .5mm solid #fd0; border-radius: 50%; }
.question { font-weight: bold; border-bottom: 1px dotted #555; padding-bottom: 1.8em; }
td { padding: 1px 1em 1px 0; vertical-align: top; font-size: 10pt; }
"""


def lesson_html(lesson: Lesson, progress: Progress = no_progress) -> str:
    sections = []
    for number, step in enumerate(lesson.steps, 1):
        with located(f"Step {number}"):
            sections.append(_section(number, step, share_of(progress, number - 1, len(lesson.steps))))
    title = escape(lesson.title)
    head = f'<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8"><title>{title}</title>'
    return "\n".join([head, f"<style>{_STYLE}</style>", f"<h1>{title}</h1>", *sections, "</html>"])


def _section(number: int, step: LessonStep, progress: Progress) -> str:
    parts = [f"<h2>{number}. {escape(step.title)}</h2><p>{escape(step.text)}</p>"]
    result, recipe = StepResult(step), step.inspected_pane.recipe if step.experiment.panes else None
    if step.show_panes != ():
        parts.append(_panes(step, progress))
    if recipe and recipe.method.readable and (step.experiment.pixel or step.inspector.practice):
        parts.append(_arithmetic(step, result) or _plot(step, result))
    if question := step.question:
        parts.append(f'<p class="question">{question.kind}: {escape(question.text)}</p>')
    return f"<section>{''.join(parts)}</section>"


def _panes(step: LessonStep, progress: Progress) -> str:
    experiment, clip = step.experiment, StepResult(step).clip
    left, top, width, height = region = _zoomed(step, clip.clip.width, clip.clip.height)
    look = Look(zoom=region if step.zoom > 1 else None, scores=True)
    index = 0 if experiment.frame is None else clip.index(experiment.frame)
    ((_, tiles),) = tiles_at(clip, experiment.panes, [index], look, progress)
    mark = ""
    if experiment.pixel:
        if step.zoom == 1 and experiment.scope.crop:
            left, top, width, height = experiment.scope.crop
        x, y = (experiment.pixel[0] + 0.5 - left) / width, (experiment.pixel[1] + 0.5 - top) / height
        mark = f'<span class="mark" style="left:{x:.1%};top:{y:.1%}"></span>' * (0 < x < 1 and 0 < y < 1)
    figures, size = [], shown_size(clip, look)
    for place, (title, tile) in enumerate(zip(tile_titles(experiment.panes), tiles, strict=True)):
        if tile.picture and PANE_GROUPS[min(place, 2)] in (step.show_panes or PANE_GROUPS):
            image = _image(png_bytes(pane_image(tile.picture, *size)), title)
            caption = escape(f"{title}, frame {clip.number(index)}" if place == 0 else f"{title} {tile.note}")
            figures.append(f"<figure><div>{image}{mark * (place == 0)}</div>{caption}</figure>")
    return f'<div class="panes">{"".join(figures)}</div>'


def _zoomed(step: LessonStep, width: int, height: int) -> tuple[float, float, float, float]:
    across, down = width / step.zoom, height / step.zoom
    x, y = step.centre or step.experiment.pixel or (width / 2, height / 2)
    return min(max(x - across / 2, 0), width - across), min(max(y - down / 2, 0), height - down), across, down


def _arithmetic(step: LessonStep, result: StepResult) -> str:
    state = step.inspector
    lines = result.trace.arithmetic(result.index) if state.tab == "arithmetic" and not state.plot else ()
    rows = (
        "".join(f"<td>{escape(cell)}" for cell in (each.title, each.formula, each.numbers)) for each in lines
    )
    values = f"<p>Values: {escape(state.practice)}</p>" * bool(state.practice)
    return f"{values}<table><tr>{'<tr>'.join(rows)}</table>" if lines else ""


def _plot(step: LessonStep, result: StepResult) -> str:
    """The nearest match for print to the plot that the step shows."""
    trace, index, shown = result.trace, result.index, step.inspector.plot or step.inspector.tab
    channel = int(trace.values.std(axis=0).argmax())
    channel = _CHANNELS.index(step.inspector.channel) if step.inspector.channel in _CHANNELS else channel
    numbers = np.arange(1, len(trace) + 1) if step.inspector.practice else np.array(result.clip.numbers)
    value, colours = f"{_CHANNELS[channel].capitalize()} value", component_colours(trace)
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
    return _image(figure.to_bytes("png", 170), "The plot of the marked pixel")


def _plot_weights(axes: Any, step: LessonStep, result: StepResult, colours: dict[int, str]) -> None:
    mixture, recipe = result.trace.mixture(max(result.index - 1, 0)), step.inspected_pane.recipe
    order = np.lexsort((-mixture.weights, ~mixture.in_background))
    weights = mixture.weights[order]
    fills = [colours.get(born, "0.6") for born in mixture.born[order]]
    axes.bar_label(
        axes.barh(0, weights, left=weights.cumsum() - weights, color=fills), fmt="%.2f", label_type="center"
    )
    if recipe and (name := recipe.method.share_parameter):
        axes.axvline(recipe.params[name], color="black")
        axes.set_title(f"The line is {name} = {recipe.params[name]:g}")
    axes.set(xlabel="Weights, added up", xlim=(0, 1), yticks=[])


def _image(png: bytes, description: str) -> str:
    return f'<img alt="{escape(description)}" src="data:image/png;base64,{b64encode(png).decode()}">'
