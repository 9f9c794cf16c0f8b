"""The timeline as a plot with axes. It imports pyqtgraph, which is slow, so import it on first use."""

import numpy as np

from mogstudio import colours
from mogstudio.common import Array
from mogstudio.evaluation.frame_metrics import F_MEASURE
from mogstudio.gui.common.frame_plot import FramePlot
from mogstudio.gui.common.plot_lanes import AREA, LINE, Lane, faded
from mogstudio.gui.controls.curves import Curves, in_columns, runs, value_label


class TimelinePlot(FramePlot):
    def __init__(self) -> None:
        super().__init__("Timeline plot", "One curve for each pane.")
        self.lane = self.add_lane()
        self._curves = Curves()

    def show_curves(self, curves: Curves) -> None:
        self._curves, self.final = curves, curves.final
        self.set_numbers(curves.numbers)
        self.set_content(curves)

    def prepare(self) -> None:
        curves = self._curves
        legend = [(LINE, self.strong(colour), title) for title, colour in curves.panes]
        legend += [(AREA, faded(colours.GREEN, 0.4), "has truth")] * bool(len(curves.truth_indices))
        self.lane.set_heading("", "" if curves.name == F_MEASURE else "Says nothing of accuracy", legend)
        self.lane.axis.set_title("F" if curves.name == F_MEASURE else curves.name.split()[-1].lower())
        self.lane.title = curves.name
        self.lane.axis.home = 0, curves.top * 1.04

    def draw(self) -> None:
        curves, lane, frames = self._curves, self.lane, self.frames
        (wide, tall), low = lane.pixel, lane.axis.span[0]
        first, last = runs(np.asarray(curves.truth_indices), max(wide, 1))
        lane.bars(
            first - max(wide, 0.5), last + max(wide, 0.5), low, low + 5 * tall, faded(colours.GREEN, 0.4)
        )
        for index in curves.bookmarks:
            lane.curve(index, np.array(lane.axis.span), colours.PINK, 2)
        for (_, colour), values in zip(curves.panes, curves.values, strict=True):
            x, y, lone = in_columns(values[: frames.stop], frames.start, wide)
            lane.curve(x, y, self.strong(colour))
            lane.dots(x[lone], y[lone], self.strong(colour), 6)

    def data(self) -> dict[str, Array]:
        curves, count = self._curves, len(self.numbers)
        padded = [np.r_[values, np.full(count - len(values), np.nan)] for values in curves.values]
        names = [f"{curves.name}, {title}" for title, _ in curves.panes]
        return {"frame": np.asarray(self.numbers), **dict(zip(names, padded, strict=True))}

    def readout(self, lane: Lane, x: float, y: float) -> str:
        index, curves = self.index_at(x), self._curves
        lines = [
            f"{title}: {value_label(values[index])}"
            for (title, _), values in zip(curves.panes, curves.values, strict=True)
            if index < len(values) and not np.isnan(values[index])
        ]
        return "\n".join([f"frame {self.numbers[index]}", *lines])
