"""The components' weights end to end, with a line at the share that counts as background."""

import numpy as np

from mogstudio.colours import COMPONENTS, ON_COLOUR
from mogstudio.gui.common.plot_lanes import Lane, faded
from mogstudio.gui.common.plot_saving import Columns
from mogstudio.gui.features.inspector.moment_plot import MomentPlot
from mogstudio.inspection.inspected_pixel import Look


class WeightPlot(MomentPlot):
    def __init__(self) -> None:
        super().__init__(
            "The weights",
            "The weights lie end to end, likeliest first. When the background set is chosen, it takes "
            "those that begin at or before the line. The bright ones are in it now.",
        )
        self._lane = self.add_lane()
        self._lane.axis.setGrid(False)
        self.bottom.set_title("sum of the weights")
        self.threshold: float | None = None

    def show_look(self, look: Look, channel: str) -> None:
        if look.subject and look.verdict and not look.subject.has_components:
            look = Look(look.index, note=f"{look.subject.recipe.method.title} has no weights to show.")
        super().show_look(look, channel)

    def prepare(self) -> None:
        recipe, mixture = self.subject.recipe, self.standing.mixture
        self._order = self.standing.order
        self._ends = mixture.weights[self._order].cumsum()
        self.bottom.home = 0, max(float(self._ends.max(initial=0)), 1)
        share = recipe.method.share_parameter
        self.threshold = recipe.params[share] if share else None
        self._symbol = next(
            (each.symbol or each.name for each in recipe.method.parameters if each.name == share), ""
        )
        remarks = self.look.when, recipe.method.background_note(recipe.params)
        title = "Weights in order of w/σ" if mixture.sigmas.any() else "Weights"
        title = title if self.subject.trace.own_order is None else "Weights in the rule's order"
        self._lane.set_heading(title, "; ".join(filter(None, remarks)))

    def draw(self) -> None:
        lane, mixture, (wide, tall) = self._lane, self.standing.mixture, self._lane.pixel
        top = 1 if self.threshold is None else max(1 - 1.2 * self.line * tall, 0.4)
        lane.axis.set_ticks([(top / 2, "w")])
        for slot, end in zip(self._order, self._ends, strict=True):
            member, weight, name = (
                mixture.in_background[slot],
                mixture.weights[slot],
                self.standing.names[slot],
            )
            colour = faded(COMPONENTS[self.standing.colours[slot]], 1 if member else 0.35)
            lane.bars(end - weight, max(end - wide, end - weight + wide), 0, top, colour)
            if weight > 0.5 * len(name) * self.line * wide:
                text = f"{name}: w = {weight:.2f}" if weight > 5.5 * self.line * wide else name
                # In the wider side of the line, which would otherwise cross it.
                cut = np.clip(self.threshold or 0, end - weight, end)
                side = max((end - weight, cut), (cut, end), key=lambda ends: ends[1] - ends[0])
                lane.text(sum(side) / 2, top / 2, text, ON_COLOUR if member else self.ink)
        if self.threshold is not None:
            lane.curve(
                np.clip(self.threshold, wide, self.bottom.home[1] - wide), [0, 1], self.ink, 2 * self.stroke
            )
            text = f"{self._symbol} = {self.threshold:g}"
            lane.text(self.threshold, 1 - 0.5 * self.line * tall, text, self.paper, self.ink)

    def readout(self, lane: Lane, x: float, y: float) -> str:
        if (place := int(np.searchsorted(self._ends, x))) >= len(self._ends):
            return ""
        slot = self._order[place]
        weight = self.standing.mixture.weights[slot]
        start = max(self._ends[place] - weight, 0)
        return f"component {self.standing.names[slot]}: w = {weight:.3g}, begins at {start:.3g}"

    def data(self) -> Columns:
        mixture, order = self.standing.mixture, self._order
        return {
            "component": [self.standing.names[slot] for slot in order],
            "weight": mixture.weights[order],
            "in background": mixture.in_background[order].astype(int),
        }
