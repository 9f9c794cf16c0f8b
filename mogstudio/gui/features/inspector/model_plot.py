"""The model that labelled this frame, in one channel: its Gaussians, or its samples as stacked dots."""

import math

import numpy as np

from mogstudio.colours import ORANGE, SKY
from mogstudio.gui.common.plot_lanes import AREA, DOT, Lane, LegendEntry, faded
from mogstudio.gui.common.plot_saving import Columns
from mogstudio.gui.features.inspector.bells import BellPlot

_DOT_PIXELS = 7
_GATE_OPACITY = 0.15


class ModelPlot(BellPlot):
    def prepare(self) -> None:
        super().prepare()
        if self.subject.keeps_samples:
            self.gates.lines = 0
            self.densities.axis.set_title("samples")

    def draw(self) -> None:
        if not self.subject.keeps_samples:
            super().draw()
            return
        lane, matched, reach = self.densities, self.standing.mixture.in_background, self._reaches[0]
        width = math.ceil(_DOT_PIXELS * lane.pixel[0])
        stacks = self._means.round() // width
        order = np.lexsort((~matched, stacks))
        heights = np.empty(len(order))
        heights[order] = np.arange(len(order)) - np.searchsorted(stacks[order], stacks[order]) + 0.5
        # In steps of ten, so that the axis seldom moves while the clip plays.
        most = 10 * math.ceil(heights.max() / 10)
        lane.set_home(0, most * self._headroom())
        lane.axis.set_ticks((count, str(count)) for count in (0, most // 2, most))
        lane.bars(self._value - reach, self._value + reach, *lane.axis.span, faded(ORANGE, _GATE_OPACITY))
        past = np.bincount(self._past().astype(int) // width)
        edges = np.arange(len(past) + 1) * width - 0.5
        lane.bars(
            edges[:-1],
            edges[1:],
            0,
            past * min(len(order) / past.sum(), most / past.max()),
            faded(self.dim, 0.3),
        )
        self._draw_value()
        x, size = (stacks + 0.5) * width - 0.5, min(max(1 / lane.pixel[1], 3), _DOT_PIXELS)
        lane.dots(x[~matched], heights[~matched], self.strong(SKY), size)
        lane.dots(x[matched], heights[matched], self.strong(ORANGE), size + 2)

    def explanation(self) -> str:
        if self.note or not self.subject.keeps_samples:
            return super().explanation()
        return (
            "Each dot is a sample. To match, it must lie in the gate round the value in all three channels, "
            "and pass the method's other tests. A method may stop looking when enough have matched."
        )

    def readout(self, lane: Lane, x: float, y: float) -> str:
        if not self.subject.keeps_samples:
            return super().readout(lane, x, y)
        here = self.standing.mixture.in_background[self._means.round() == round(x)]
        gate = f"\ngate {self._value} ± {self._reaches[0]:g}" if self._reaches[0] else ""
        return f"{self.channel} value {x:.0f}\nsamples: {len(here)}, of which {here.sum()} matched{gate}"

    def data(self) -> Columns:
        if not self.subject.keeps_samples:
            return super().data()
        matched = self.standing.mixture.in_background.astype(int)
        return {"sample": range(len(matched)), self.channel: self._means, "matched": matched}

    def _legend(self) -> list[LegendEntry]:
        if not self.subject.keeps_samples:
            return super()._legend()
        entries: list[LegendEntry] = [
            (DOT, self.strong(ORANGE), "matched"),
            (DOT, self.strong(SKY), "other"),
            (AREA, faded(self.dim, 0.4), "past values"),
        ]
        if self._reaches[0]:
            entries.append((AREA, faded(ORANGE, 2 * _GATE_OPACITY), "gate"))
        return entries
