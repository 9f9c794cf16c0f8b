"""The pixel's past values: as a histogram, and in two channels with the components' ellipses."""

import math

import numpy as np
from PyQt6.QtGui import QPainter

from mogstudio.colours import COMPONENTS, ORANGE, SKY
from mogstudio.common import Array
from mogstudio.gui.common.plot_lanes import DOT, Lane, faded
from mogstudio.gui.common.plot_saving import Columns
from mogstudio.gui.features.inspector.moment_plot import MomentPlot
from mogstudio.inspection.inspected_pixel import COLOUR_CHANNELS, LEVELS

_MOST_POINTS = 20_000
_MOST_BINS = 80
_TURN = np.linspace(0, 2 * math.pi, 41)


class HistogramPlot(MomentPlot):
    def __init__(self) -> None:
        super().__init__("The histogram of the values", "Each bar counts the frames with that value so far.")
        self._lane = self.add_lane()
        self.bottom.limits, self.bottom.least = LEVELS, 6

    def prepare(self) -> None:
        subject = self.look.history or self.subject
        self.bottom.home = low, high = subject.span(self.channel)
        self._width = math.ceil((high - low) / _MOST_BINS)
        self._counts: Array = np.bincount(subject.levels(self.channel)[: self.index + 1] // self._width)
        self.bottom.set_title(f"{self.channel} value")
        self._lane.axis.set_title(f"{subject.unit}s")
        self._lane.axis.home = 0, max(self._counts.max() * 1.05, 5)
        until = f"up to {subject.unit} {subject.numbers[self.index]}"
        self._lane.set_heading(f"Histogram, {self.channel} channel", until)

    def draw(self) -> None:
        lefts = np.arange(len(self._counts)) * self._width - 0.5
        rights = lefts + self._width - min(self._lane.pixel[0], self._width / 4)
        self._lane.bars(lefts, rights, 0, self._counts, self.strong(COMPONENTS[0]))

    def readout(self, lane: Lane, x: float, y: float) -> str:
        place = round(x) // self._width
        count, first = self._counts[place] if 0 <= place < len(self._counts) else 0, place * self._width
        values = f"{first} to {first + self._width - 1}" if self._width > 1 else first
        return f"{self.channel} value {values}: {count} {self.subject.unit}{'' if count == 1 else 's'}"

    def data(self) -> Columns:
        return {f"{self.channel} from": np.arange(len(self._counts)) * self._width, "count": self._counts}


class EllipsePlot(MomentPlot):
    """The chosen channel across, and the next one up."""

    zooms_both = True

    def __init__(self) -> None:
        super().__init__(
            "The components in two channels",
            "Each dot is a past value. Each component has ellipses at σ and 3σ, filled if it is background.",
        )
        self._lane = self.add_lane()
        self.bottom.limits = self._lane.axis.limits = LEVELS

    def prepare(self) -> None:
        first = COLOUR_CHANNELS.index(self.channel) if self.channel in COLOUR_CHANNELS else 0
        self._pair = [first, (first + 1) % 3]
        for axis, channel in zip((self.bottom, self._lane.axis), self._pair, strict=True):
            axis.home = self.subject.span(COLOUR_CHANNELS[channel])
            axis.set_title(f"{COLOUR_CHANNELS[channel]} value")
        legend = [(DOT, self.dim, "past values"), (DOT, self.value_colour, "this frame")]
        if self.subject.keeps_samples:
            legend += [(DOT, self.strong(ORANGE), "matched"), (DOT, self.strong(SKY), "other samples")]
        remark = "ellipses at σ and 3σ, filled if background" if self.subject.has_components else ""
        self._lane.set_heading("Two channels", remark, legend)

    def draw(self) -> None:
        lane, mixture = self._lane, self.standing.mixture
        past = self._past()[:: self.index // _MOST_POINTS + 1]
        lane.dots(past[:, 0], past[:, 1], faded(self.dim, 0.5), 2.4)
        if self.subject.keeps_samples:
            for own, hue, size in ((~mixture.in_background, SKY, 5), (mixture.in_background, ORANGE, 7)):
                x, y = mixture.means[own][:, self._pair].T
                lane.dots(x, y, self.strong(hue), size)
            return
        for slot in np.argsort(mixture.in_background, kind="stable"):
            colour, member = self.colour(slot), mixture.in_background[slot]
            for reach in (3, 1):
                x, y = mixture.means[slot, self._pair]
                wide, tall = np.maximum(reach * mixture.sigmas[slot, self._pair], 2 * np.array(lane.pixel))
                fill = faded(colour, 0.2) if member else None
                lane.curve(
                    x + wide * np.cos(_TURN), y + tall * np.sin(_TURN), colour, dashed=not member, fill=fill
                )

    def draw_over(self, painter: QPainter) -> None:
        x, y = self.subject.trace.values[self.look.row, self._pair]
        self._lane.spot(painter, x, y, self.value_colour, self.paper)

    def readout(self, lane: Lane, x: float, y: float) -> str:
        return f"{self.bottom.title} {x:.0f}\n{lane.axis.title} {y:.0f}"

    def data(self) -> Columns:
        return dict(zip((COLOUR_CHANNELS[each] for each in self._pair), self._past().T, strict=True))

    def _past(self) -> Array:
        return (self.look.history or self.subject).trace.values[: self.index + 1, self._pair]
