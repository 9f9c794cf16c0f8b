"""The model that judged this frame, in one channel and in two."""

import math

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPen

from mogstudio.common import Array
from mogstudio.gui.inspector.chart import Chart
from mogstudio.gui.inspector.drawing import COMPONENTS, FOREGROUND, LegendEntry, Scale, Sheet, faded
from mogstudio.gui.inspector.inspected_pixel import CHANNELS, COLOUR_CHANNELS, InspectedPixel, Look
from mogstudio.inspection.batch_em import Fit
from mogstudio.inspection.component_tracks import Standing

_GATE_ROWS = 2
_BIN_PIXELS = 4
_SPAN_STEP = 20
_MOST_POINTS = 20_000


def when(subject: InspectedPixel, index: int, standing: Standing) -> str:
    return f"{'before' if standing.before else 'after'} frame {subject.clip.number(index)}"


class MomentChart(Chart):
    """A chart of the components that judged one frame."""

    subject: InspectedPixel
    standing: Standing
    index = 0
    channel = ""
    playing = False
    fit: Fit | None = None

    def show_look(self, look: Look, chosen: str, fit: Fit | None = None) -> None:
        if look.subject and look.verdict:
            self.subject, self.index, self.fit = look.subject, look.index, fit
            self.playing = look.playing
            self.standing, self.channel = (
                look.subject.tracks.judging(look.index),
                look.telling_channel(chosen),
            )
            self.setAccessibleDescription(look.verdict.text)
        self.set_content((look.subject, look.index, look.playing, self.channel, fit), look.note)

    def value_colour(self, sheet: Sheet) -> QColor:
        return QColor(FOREGROUND) if self.subject.trace.foreground[self.index] else sheet.ink


class BellChart(MomentChart):
    def __init__(self, closes_in: bool = True) -> None:
        super().__init__(
            "The weighted Gaussians",
            "Each bell is a component, scaled by its weight, and the bar below it is its gate. "
            "A value is background if it matches a solid one, which takes all three channels.",
        )
        self._closes_in = closes_in

    def draw(self, sheet: Sheet, box: QRectF) -> None:
        line, roomy = sheet.line, box.height() > 11 * sheet.line
        heading = QRectF(box.left(), box.top(), box.width(), line)
        sheet.title(
            heading,
            f"{'Gaussians' if self.standing.mixture.sigmas.any() else 'Model'} in {self.channel}",
            when(self.subject, self.index, self.standing),
        )
        axis = box.bottom() - line - 4 - (line + 2) * roomy
        plot = QRectF(box.left(), box.top() + 2.5 * line, box.width(), 0)
        plot.setBottom(axis - (_GATE_ROWS if roomy else 1) * (line + 1) - 5)
        if not roomy:  # the bells rise behind the value's tag
            plot.setTop(min(heading.bottom() + line / 2, plot.bottom() - 1))
        tag_height = box.top() + 1.8 * line
        across = Scale(*self._span(), plot.left(), plot.right())
        ticks = [tick for tick in across.ticks(3 * line) if line < across(tick) < self.width() - line]
        sheet.bottom_axis(axis, across, [(tick, tick) for tick in ticks])
        if roomy:
            sheet.legend(heading.translated(0, box.height() - line), self._legend(sheet))
        sheet.painter.setClipRect(plot.adjusted(0, -4, 0, 2))
        self._draw_densities(sheet, plot, across)
        sheet.painter.setClipping(False)
        value = int(self.subject.levels(self.channel)[self.index])
        x, colour = float(across(value)), self.value_colour(sheet)
        sheet.curve(x, [tag_height, axis], colour)
        self._draw_gates(sheet, QRectF(plot.bottomLeft(), QPointF(plot.right(), axis)), across)
        sheet.tag(
            min(max(x, plot.left() + 2 * line), plot.right() - 2 * line),
            tag_height,
            f"value {value}",
            colour,
        )

    def _span(self) -> tuple[float, float]:
        """It holds still while the clip plays. Paused, it closes in on the gates and the usual values."""
        if self.playing or not self._closes_in:
            return self.subject.span(self.channel)
        mixture, blend, levels = (
            self.standing.mixture,
            CHANNELS[self.channel],
            self.subject.levels(self.channel),
        )
        means, gates = mixture.means @ blend, mixture.gates @ blend
        usual = np.searchsorted(np.bincount(levels).cumsum(), np.array([0.03, 0.97]) * len(levels))
        shown = np.r_[means - gates, means + gates, usual, levels[self.index]]
        low, high = math.floor((shown.min() - 4) / _SPAN_STEP), math.ceil((shown.max() + 4) / _SPAN_STEP)
        return max(low * _SPAN_STEP, -8), min(high * _SPAN_STEP, 263)

    def _legend(self, sheet: Sheet) -> list[LegendEntry]:
        entries: list[LegendEntry] = [("area", faded(COMPONENTS[0], 0.8), "background")]
        if self.fit:
            entries.insert(0, ("dash", sheet.ink, f"batch EM, K = {len(self.fit.weights)}"))
        entries.append(("area", faded(sheet.dim, 0.35), "past values"))
        if not self.standing.mixture.in_background.all():
            entries.insert(-1, ("dash", sheet.dim, "other"))
        if np.count_nonzero(self.standing.mixture.sigmas[:, 0]) > 1:
            entries.append(("line", faded(sheet.ink, 0.45), "sum"))
        return entries

    def _draw_densities(self, sheet: Sheet, plot: QRectF, across: Scale) -> None:
        mixture, blend = self.standing.mixture, CHANNELS[self.channel]
        means, sigmas = mixture.means @ blend, mixture.sigmas @ blend
        levels = np.linspace(across.low, across.high, max(int(plot.width()), 2))
        bells = _bells(levels, mixture.weights, means, sigmas)
        edges, past = self._histogram(across)
        fitted = np.zeros_like(levels)
        if self.fit:
            spreads = np.sqrt(self.fit.covariances @ blend @ blend)
            fitted = _bells(levels, self.fit.weights, self.fit.means @ blend, spreads).sum(axis=0)
        model = bells.sum(axis=0).max()
        # A still pixel's histogram is one spike, which would flatten the bells.
        peak = max(model, min(max(past.max(), fitted.max()), 1.6 * model or math.inf), 1e-9)
        up, x = Scale(0, peak, plot.bottom(), plot.top()), across(levels)
        sheet.boxes(across(edges[:-1]), up(past), across(edges[1:]), plot.bottom(), faded(sheet.dim, 0.3))
        sheet.boxes(plot.left(), plot.bottom(), plot.right(), plot.bottom() + 1, sheet.rule)
        if np.count_nonzero(sigmas) > 1:
            y = up(bells.sum(axis=0)) - 2  # a rim just above the bells, which hides none of their lines
            raised = np.flatnonzero(y[:-1] < plot.bottom() - 2.3)
            sheet.segments(x[raised], y[raised], x[raised + 1], y[raised + 1], faded(sheet.ink, 0.45))
        for slot in np.argsort(mixture.in_background, kind="stable"):
            colour, member = COMPONENTS[self.standing.colours[slot]], bool(mixture.in_background[slot])
            near = np.abs(levels - means[slot]) < 3.3 * sigmas[slot]
            if near.sum() > 1:
                y = up(bells[slot, near])
                sheet.area(x[near], y, plot.bottom(), faded(colour, 0.42 if member else 0.08))
                sheet.curve(x[near], y, colour, dashed=not member)
            else:  # no spread to draw: a stem as tall as the weight
                top = up(mixture.weights[slot] * peak * 0.9)
                sheet.curve(across(means[slot]), [plot.bottom(), top], colour, 2, dashed=not member)
                sheet.dots(across(means[slot]), top, colour, 7)
        if self.fit:
            shown = np.flatnonzero(fitted > peak / 300)
            for run in np.split(shown, np.flatnonzero(np.diff(shown) > 1) + 1):
                sheet.curve(x[run], up(fitted[run]), sheet.ink, dashed=True)

    def _histogram(self, across: Scale) -> tuple[Array, Array]:
        """The edges of bins of whole levels, and the density of the values so far."""
        width = math.ceil(_BIN_PIXELS / max(float(across(1) - across(0)), 0.1))
        counts = np.bincount(self.subject.levels(self.channel)[: self.index + 1] // width)
        return np.arange(len(counts) + 1) * width - 0.5, counts / counts.sum() / width

    def _draw_gates(self, sheet: Sheet, box: QRectF, across: Scale) -> None:
        """Members go last, so that they lie on top; each gate takes the row where it covers least."""
        mixture, blend, line = self.standing.mixture, CHANNELS[self.channel], sheet.line
        middles = across(mixture.means @ blend)
        reaches = across(mixture.gates @ blend) - across(0)
        rows: list[list[int]] = [[] for _ in range(max(int(box.height() / (line + 1)), 1))]
        order = np.lexsort((-mixture.weights, ~mixture.in_background))
        heights = {}
        for slot in order:
            overlaps = np.maximum(reaches + reaches[slot] - np.abs(middles - middles[slot]), 0)
            row = int(np.argmin([overlaps[others].sum() for others in rows]))
            rows[row].append(slot)
            heights[slot] = box.top() + 3 + (row + 0.5) * (line + 1)
        for slot in order[::-1]:
            colour, member = COMPONENTS[self.standing.colours[slot]], bool(mixture.in_background[slot])
            x, y = middles[slot], heights[slot]
            left, right = max(x - reaches[slot], box.left()), min(x + reaches[slot], box.right())
            sheet.boxes(left, y - 3, right, y + 3, faded(colour, 0.8 if member else 0.3))
        for slot in order[::-1]:
            colour, member = COMPONENTS[self.standing.colours[slot]], bool(mixture.in_background[slot])
            sheet.tag(middles[slot], heights[slot], self.standing.names[slot], colour, solid=member)


class EllipseChart(MomentChart):
    """The chosen channel across, and the next one up."""

    def __init__(self) -> None:
        super().__init__(
            "The components in two channels",
            "The values so far, with each component's ellipses at σ and 3σ, solid for the background.",
        )

    def draw(self, sheet: Sheet, box: QRectF) -> None:
        first = COLOUR_CHANNELS.index(self.channel) if self.channel in COLOUR_CHANNELS else 0
        pair = [first, (first + 1) % 3]
        names, line, subject = [COLOUR_CHANNELS[each] for each in pair], sheet.line, self.subject
        heading = QRectF(box.left(), box.top(), box.width(), line)
        sheet.title(heading, f"{names[1].capitalize()} against {names[0]}", "σ, 3σ")
        plot = box.adjusted(sheet.width_of("255") + 6, 1.5 * line, 0, -line - 4)
        across = Scale(*subject.span(names[0]), plot.left(), plot.right())
        up = Scale(*subject.span(names[1]), plot.bottom(), plot.top())
        sheet.left_axis(plot, up, up.ticks(2 * line))
        sheet.bottom_axis(plot.bottom(), across, [(tick, tick) for tick in across.ticks(3 * line)])
        sheet.painter.setClipRect(plot)
        x, y = (subject.levels(name)[self.index :: -(self.index // _MOST_POINTS + 1)] for name in names)
        sheet.dots(across(x), up(y), faded(sheet.dim, 0.5), 2.4)
        mixture = self.standing.mixture
        for slot in np.argsort(mixture.in_background, kind="stable"):
            colour, member = COMPONENTS[self.standing.colours[slot]], mixture.in_background[slot]
            (mean_x, mean_y), (sigma_x, sigma_y) = mixture.means[slot, pair], mixture.sigmas[slot, pair]
            centre = QPointF(float(across(mean_x)), float(up(mean_y)))
            style = Qt.PenStyle.SolidLine if member else Qt.PenStyle.DashLine
            sheet.painter.setPen(QPen(QColor(colour), 1, style))
            sheet.painter.setBrush(faded(colour, 0.2 if member else 0.03))
            for reach in (3, 1):
                wide, tall = across(reach * sigma_x) - across(0), up(0) - up(reach * sigma_y)
                sheet.painter.drawEllipse(centre, max(float(wide), 2), max(float(tall), 2))
        sheet.dots(across(x[0]), up(y[0]), sheet.paper, 11)
        sheet.dots(across(x[0]), up(y[0]), self.value_colour(sheet), 7)


def _bells(levels: Array, weights: Array, means: Array, sigmas: Array) -> Array:
    """(k, levels) weighted densities; zero for a component that has no spread."""
    spreads = np.where(sigmas > 0, sigmas, np.inf)[:, None]
    bells = np.exp(-0.5 * ((levels - means[:, None]) / spreads) ** 2) / (spreads * math.sqrt(2 * math.pi))
    return weights[:, None] * bells
