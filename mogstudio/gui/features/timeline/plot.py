"""The lanes: a figure for each pane, the inspected pixel's values, and a number, such as K_j."""

import numpy as np

from mogstudio.colours import GREEN, PINK
from mogstudio.evaluation.frame_metrics import F_MEASURE
from mogstudio.experiments.pane_names import short_title
from mogstudio.gui.common.glossary_tips import glossary_tip
from mogstudio.gui.common.plot_lanes import Lane, faded
from mogstudio.gui.common.plot_saving import Columns
from mogstudio.gui.features.timeline.curves import Curves, in_columns, runs, value_label
from mogstudio.gui.pixel.history import HistoryPlot
from mogstudio.inspection.inspected_pixel import Look


class TimelinePlot(HistoryPlot):
    def __init__(self) -> None:
        super().__init__("compact")
        self.setAccessibleName("Timeline")
        self.scores, self.curves, self.note = self.add_lane(), Curves(), ""
        self.lanes.insert(0, self.lanes.pop())
        self.weights.share = self.strips.share = 0
        self.bottom.set_title("")

    def show_lanes(self, curves: Curves, look: Look | None, channel: str) -> None:
        """With no look there is only the top lane."""
        self.curves, self.subject, self.channel = curves, look.history if look else None, channel
        self.final = curves.final and not (look and look.stale)
        self.set_numbers(curves.numbers)
        self.set_content((curves, self.subject, self.subject and channel, self.number_name))

    def prepare(self) -> None:
        curves, lane = self.curves, self.scores
        self.values.share, self.counts.share = 1 if self.subject else 0, 0
        if self.subject:
            super().prepare()
        self.counts.share *= 1.6
        lane.share, lane.axis.home = 0.7, (0, curves.top * 1.04)
        lane.axis.set_title("F" if curves.name == F_MEASURE else "")
        lane.axis.set_ticks([(0, "0"), (curves.top, value_label(float(f"{curves.top:.2g}")))])

    def draw(self) -> None:
        curves, lane, frames = self.curves, self.scores, self.frames
        (wide, tall), low = lane.pixel, lane.axis.span[0]
        first, last = runs(np.asarray(curves.truth_indices), max(wide, 1))
        lane.bars(first - max(wide, 0.5), last + max(wide, 0.5), low, low + 3 * tall, faded(GREEN, 0.4))
        for index in curves.bookmarks:
            lane.curve(index, np.array(lane.axis.span), PINK, 2)
        for (_, colour), values in zip(curves.panes, curves.values, strict=True):
            x, y, lone = in_columns(values[: frames.stop], frames.start, wide)
            lane.curve(x, y, self.strong(colour))
            lane.dots(x[lone], y[lone], self.strong(colour), 6)
        if curves.name != F_MEASURE:
            lane.text(
                self.bottom.span[0],
                lane.axis.span[1] - self.line * tall / 2,
                curves.name,
                self.dim,
                self.paper,
            )
        if self.subject:
            super().draw()

    def data(self) -> Columns:
        curves, count = self.curves, len(self.numbers)
        padded = [np.r_[values, np.full(count - len(values), np.nan)] for values in curves.values]
        names = [f"{curves.name}, {title}" for title, _ in curves.panes]
        pixel = super().data() if self.subject else {}
        return {**pixel, "frame": np.asarray(self.numbers), **dict(zip(names, padded, strict=True))}

    def readout(self, lane: Lane, x: float, y: float) -> str:
        if lane is not self.scores:
            return super().readout(lane, x, y)
        index, curves = self.index_at(x), self.curves
        figures = [
            f"{short_title(title)} {value_label(values[index])}"
            for (title, _), values in zip(curves.panes, curves.values, strict=True)
            if index < len(values) and not np.isnan(values[index])
        ]
        return f"frame {self.numbers[index]}, {curves.name}: {', '.join(figures) or 'none'}"

    def explanation(self) -> str:
        return glossary_tip(
            "F K_j",
            "The top lane has a curve for each pane, and is green where there is truth. Below are the "
            "pixel's values, pink if foreground, with its components' means or its samples. The bottom lane "
            "is K_j, or a number of its state that the speed's menu chooses. Click to go to a frame. "
            "Scroll to zoom. Right-click to copy or save.",
        )
