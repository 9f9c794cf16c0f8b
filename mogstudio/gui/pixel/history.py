"""A pixel over time: its value, weights, number of components and labels, in lanes on one axis."""

from collections.abc import Callable

import numpy as np
from PyQt6.QtGui import QPainter

from mogstudio.clips import clip as truths
from mogstudio.colours import COMPONENTS, FOREGROUND, SKY, WRONG
from mogstudio.common import Array
from mogstudio.gui.common.frame_plot import FramePlot
from mogstudio.gui.common.plot_axis import Colour
from mogstudio.gui.common.plot_lanes import AREA, DOT, LINE, Lane, LegendEntry, faded
from mogstudio.gui.common.plot_saving import Columns
from mogstudio.gui.pixel.follower import Labels
from mogstudio.gui.pixel.history_columns import HistoryColumns
from mogstudio.inspection.inspected_pixel import BLENDS, COLOUR_CHANNELS, LEVELS, InspectedPixel, Look
from mogstudio.replay.engine.score_pass import NOT_YET

COUNT = "K_j"
_LEARNING_OPACITY = 0.08
_LONGEST_TITLE = 3
"""The letters that fit beside a low lane."""


class HistoryPlot(FramePlot):
    """`detail` is "values" alone, "means" with gates, "compact" (means and K_j) or "full"."""

    def __init__(self, detail: str) -> None:
        tip = "Lines are components' means, thick while they are background. Faint blue dots are samples."
        super().__init__("The pixel over time", "Each dot is one frame." if detail == "values" else tip)
        self.subject: InspectedPixel | None = None
        self.channel = ""
        self.labels: Labels | None = None
        self.find_labels: Callable[[], Labels | None] = lambda: None
        self.chosen_number = ""
        """For the lane below the values, where it is one of `number_names`."""
        self.note = " "
        self._detail = detail
        self.values, self.weights, self.counts, self.strips = (self.add_lane() for _ in range(4))
        self.values.axis.limits = LEVELS
        self.weights.axis.set_title("w")
        self.weights.axis.set_ticks([(0.5, "0.5"), (1, "1")])
        self.strips.axis.setGrid(False)

    @property
    def number_names(self) -> list[str]:
        """What the lane below the values can show, with the usual one first."""
        if self.subject is None:
            return []
        names = list(self.subject.trace.state)
        if not self.subject.has_components:
            return names
        return [COUNT, *names] if self.subject.recipe.method.count_map else [*names, COUNT]

    @property
    def number_name(self) -> str:
        names = self.number_names
        return self.chosen_number if self.chosen_number in names else next(iter(names), "")

    def show_look(self, look: Look, channel: str) -> None:
        self.subject, self.channel = look.history, channel
        if not look.stale:
            self.labels = self.find_labels() if look.history and look.history.clip else None
        if self.subject:
            self.set_numbers(self.subject.numbers)
        self.set_index(look.index)
        self.final = not look.stale
        note = "" if self.subject else look.note or "Following this pixel through the clip…"
        self.set_content((self.subject, self.channel, self.labels), note)

    def prepare(self) -> None:
        assert self.subject is not None
        subject, full, modelled = self.subject, self._detail == "full", self.subject.has_components
        self.bottom.set_title("" if self._detail == "compact" else subject.unit)
        self.values.axis.home = subject.span(self.channel)
        self.values.axis.set_title(self.channel if self._detail == "compact" else f"{self.channel} value")
        self.weights.share = 0.3 if full and modelled else 0
        self.counts.share = 0.3 if self.number_name and self._detail in ("compact", "full") else 0
        self.counts.axis.set_title(self.number_name if len(self.number_name) <= _LONGEST_TITLE else "")
        strips = 3 if self._has_truth else 1
        self.strips.share, self.strips.lines = 0, 0.9 * strips if full else 0
        if self._detail != "compact":
            self.values.set_heading("Over time", legend=self._legend(modelled))

    def draw(self) -> None:
        assert self.subject is not None
        columns = HistoryColumns(self.subject, self.frames, int(self.values.box.width()))
        if self._detail == "full" and self._rests:
            for lane in (self.values, self.weights, self.counts):
                columns.mark(
                    lane, self.subject.trace.learning, lane.axis.span, faded(self.ink, _LEARNING_OPACITY)
                )
        if self._detail != "values" and self.subject.keeps_samples:
            self._draw_samples(columns, self.subject)
        elif self._detail != "values" and self.subject.has_components:
            self._draw_components(columns, self.subject)
        self._draw_values(columns, self.subject)
        if self.weights.share:
            self._draw_weights(columns, self.subject)
        if self._shows_counts:
            self._draw_counts(columns, self.subject)
        elif self.counts.share:
            self._draw_number(columns, self.subject.trace.state[self.number_name].astype(float))
        if self.strips.lines:
            self._draw_strips(columns, self.subject)

    def draw_over(self, painter: QPainter) -> None:
        super().draw_over(painter)
        if self.subject and self.index < len(self.subject.trace):
            pink = self._detail != "values" and self.subject.trace.foreground[self.index]
            level = self.subject.levels(self.channel)[self.index]
            self.values.spot(painter, self.index, level, FOREGROUND if pink else self.ink, self.paper)

    def readout(self, lane: Lane, x: float, y: float) -> str:
        subject, index = self.subject, self.index_at(x)
        if subject is None or index >= len(subject.trace):
            return ""
        trace = subject.trace
        lines = [f"{subject.unit} {subject.numbers[index]}: {subject.value_text(index)}"]
        if self._detail != "values":
            judges = subject.tracks.judging(index).mixture
            gates = zip(
                judges.means @ BLENDS[self.channel], subject.gates(judges.gates, self.channel), strict=True
            )
            if subject.has_components:
                lines += [f"gate {mean:.1f} ± {gate:.1f}" for mean, gate in gates][:4]
            lines.append(f"the model says {'foreground' if trace.foreground[index] else 'background'}")
        if self._detail != "values" and subject.keeps_samples:
            lines.append(f"{trace.b[index]} of {trace.k[index]} samples matched")
        if self._shows_counts:
            lines.append(f"K_j = {trace.k[index]}, of which {trace.b[index]} in B")
        elif self.counts.share:
            lines.append(f"{self.number_name} = {float(trace.state[self.number_name][index]):.5g}")
        if lane is self.weights:
            lines.append(
                "w = " + ", ".join(f"{each:.2f}" for each in trace.mixture(max(index - 1, 0)).weights)
            )
        return "\n".join(lines)

    def data(self) -> Columns:
        assert self.subject is not None
        subject, trace, blend = self.subject, self.subject.trace, BLENDS[self.channel]
        columns: dict[str, Array] = {subject.unit: np.asarray(subject.numbers[: len(trace)])}
        columns |= dict(zip(COLOUR_CHANNELS, trace.values.T, strict=True))
        columns |= {"model says foreground": trace.foreground.astype(int)}
        columns |= {
            name: each.astype(int) if each.dtype == bool else each for name, each in trace.state.items()
        }
        if subject.keeps_samples:
            samples = enumerate((trace.means @ blend).T)
            return (
                columns
                | {"matches": trace.b}
                | {f"{self.channel} sample {slot}": each for slot, each in samples}
            )
        if subject.has_components:
            columns |= {COUNT: trace.k, "|B|": trace.b}
        for slot in range(trace.k.max(initial=0) if self._detail != "values" else 0):
            parts = {
                "weight": trace.weights[:, slot],
                f"{self.channel} mean": trace.means[:, slot] @ blend,
                f"{self.channel} gate": subject.gates(trace.gates[:, slot], self.channel),
            }
            columns |= {
                f"{name} {slot + 1}": np.where(slot < trace.k, part, np.nan) for name, part in parts.items()
            }
        return columns

    @property
    def _shows_counts(self) -> bool:
        return bool(self.counts.share) and self.number_name == COUNT

    @property
    def _has_truth(self) -> bool:
        return bool(self.subject and self.subject.clip and self.subject.clip.truth_indices)

    @property
    def _rests(self) -> bool:
        """Whether learning comes in episodes, and so is worth marking."""
        return bool(self.subject and not (self.subject.keeps_samples or self.subject.trace.learning.all()))

    def _legend(self, modelled: bool) -> list[LegendEntry]:
        first, full = self.strong(COMPONENTS[0]), self._detail == "full"
        entries: list[tuple[str, Colour, str, object]] = [
            (DOT, self.dim, "value", True),
            (DOT, FOREGROUND, "foreground", self._detail != "values"),
            (
                LINE,
                first,
                "mean (thick if background)" if full else "mean",
                modelled and self._detail != "values",
            ),
            (AREA, faded(first, 0.35), "gate", modelled and self._detail in ("full", "means")),
            (AREA, faded(self.ink, 2 * _LEARNING_OPACITY), "learning", full and self._rests),
            (LINE, self.ink, "all components", self._shows_counts),
            (AREA, faded(self.dim, 0.5), "those in B", self._shows_counts),
            (DOT, SKY, "samples", self._detail != "values" and self.subject and self.subject.keeps_samples),
        ]
        return [(sign, colour, meaning) for sign, colour, meaning, shown in entries if shown]

    def _draw_components(self, columns: HistoryColumns, subject: InspectedPixel) -> None:
        """Means as lines, and gates as bands about them."""
        lane, trace, rows = self.values, subject.trace, columns.judges
        means, members = trace.means[rows] @ BLENDS[self.channel], trace.in_background[rows]
        if self._detail in ("full", "means"):
            gates = subject.gates(trace.gates[rows], self.channel)
            for colour, own in columns.by_colour:
                for cells, opacity in ((own & members, 0.26), (own & ~members, 0.09)):
                    low, high = means[cells] - gates[cells], means[cells] + gates[cells]
                    lane.bars(*columns.sides(cells), low, high, faded(colour, opacity))
        (x, y), thick = columns.segments(means), members[columns.used]
        for colour, cells in columns.by_colour:
            own, ink = cells[columns.used], self.strong(colour)
            for lines, width in ((own & ~thick, 0.7 * self.stroke), (own & thick, 1.3 * self.stroke)):
                if lines.any():
                    lane.curve(x[lines], y[lines], ink, width, pairs=True)

    def _draw_samples(self, columns: HistoryColumns, subject: InspectedPixel) -> None:
        levels = subject.trace.means[columns.judges] @ BLENDS[self.channel]
        self.values.dots(
            columns.rows[:, None], levels, faded(SKY, 0.6), 2, solid=1 + 2 * self.values.pixel[1]
        )

    def _draw_number(self, columns: HistoryColumns, numbers: Array) -> None:
        """A line through the least and the largest of each column, so that no peak is lost."""
        lane, finite = self.counts, numbers[np.isfinite(numbers)]
        low, high = (finite.min(), finite.max()) if len(finite) else (0, 1)
        margin = 0.1 * (high - low) or max(abs(high), 1)
        lane.set_home(low - margin, high + margin)
        lane.axis.set_ticks((end, f"{round(end, 3):.3g}") for end in {low, high})
        heights = np.c_[-columns.most(-numbers), columns.most(numbers)]
        lane.curve(columns.rows[:, None], heights, self.ink)
        if not lane.axis.title:
            lane.text(self.bottom.span[0], (low + high) / 2, self.number_name, self.dim, self.paper)

    def _draw_values(self, columns: HistoryColumns, subject: InspectedPixel) -> None:
        span, alone = columns.span, self._detail == "values"
        x, y = np.arange(span.start, span.stop), subject.levels(self.channel)[span]
        pink, pitch = subject.trace.foreground[span] & (not alone), 1 / self.values.pixel[0]
        size, solid = min(max(pitch, 1.6 * self.stroke), 4 * self.stroke), max(0.04 / pitch, 1)
        self.values.dots(x[~pink], y[~pink], faded(self.ink, 0.9 if alone else 0.55), size + alone, solid)
        self.values.dots(x[pink], y[pink], FOREGROUND, size + 0.6, solid)

    def _draw_weights(self, columns: HistoryColumns, subject: InspectedPixel) -> None:
        weights, members = subject.trace.weights[columns.judges], subject.trace.in_background[columns.judges]
        tops = weights.cumsum(axis=1)
        for colour, own in columns.by_colour:
            for cells, opacity in ((own & members, 0.9), (own & ~members, 0.35)):
                top = tops[cells]
                self.weights.bars(*columns.sides(cells), top - weights[cells], top, faded(colour, opacity))

    def _draw_counts(self, columns: HistoryColumns, subject: InspectedPixel) -> None:
        lane, k = self.counts, columns.most(subject.trace.k)
        most = int(k.max(initial=2))
        lane.set_home(0, most * (1 + 2 / lane.box.height()))
        step = int(np.ceil(self.line * lane.pixel[1]))
        lane.axis.set_ticks((count, str(count)) for count in range(most, 0, -step))
        lane.bars(columns.lefts, columns.rights, 0, columns.most(subject.trace.b), faded(self.dim, 0.4))
        starts = np.flatnonzero(np.diff(k, prepend=-1))
        edges = np.append(columns.lefts[starts], columns.rights[-1:])
        lane.curve(edges.repeat(2)[1:-1], k[starts].repeat(2), self.ink, self.stroke)

    def _draw_strips(self, columns: HistoryColumns, subject: InspectedPixel) -> None:
        """Where the final label hasn't come yet, the model's own stands in, paler."""
        length, labels = len(subject.trace), self.labels
        unknown = np.full(length, NOT_YET)
        final, truth = (labels.final[:length], labels.truth[:length]) if labels else (unknown, unknown)
        scored = np.isin(truth, (truths.BACKGROUND, truths.SHADOW, truths.FOREGROUND))
        known, truly = final != NOT_YET, truth == truths.FOREGROUND
        faint, pending = faded(self.dim, 0.2), faded(FOREGROUND, 0.4)
        strips: dict[str, list[tuple[Array, Colour]]] = {
            "label": [(known, faint), (~known & subject.trace.foreground, pending), (final > 0, FOREGROUND)]
        }
        if self._has_truth:
            strips["truth"] = [(scored, faint), (truly, self.ink)]
            strips["wrong"] = [(known & scored & ((final > 0) != truly), WRONG)]
        self.strips.set_home(-len(strips), 0)
        self.strips.axis.set_ticks((-place - 0.5, name) for place, name in enumerate(strips))
        for place, marks in enumerate(strips.values()):
            for flags, colour in marks:
                columns.mark(self.strips, flags, (-place - 0.85, -place - 0.15), colour)
