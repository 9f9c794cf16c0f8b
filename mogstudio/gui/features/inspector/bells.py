"""The mixture that labelled this frame, in one channel: weighted Gaussians over the values' histogram."""

import math

import numpy as np
from PyQt6.QtWidgets import QMenu

from mogstudio.colours import COMPONENTS, ON_COLOUR
from mogstudio.common import Array
from mogstudio.gui.common.plot_lanes import AREA, DASH, LINE, Lane, LegendEntry, faded
from mogstudio.gui.common.plot_saving import Columns
from mogstudio.gui.common.widgets import add_item
from mogstudio.gui.features.inspector.moment_plot import MomentPlot
from mogstudio.inspection.inspected_pixel import BLENDS, LEVELS

_BIN_PIXELS = 4
_SPAN_STEP = 20
_BELL = np.linspace(-4.5, 4.5, 91)
"""Where a bell is drawn, in σ from its mean."""
_LINEAR_RATIO = 12
"""The scale turns logarithmic if the tallest bell is this many times the lowest."""


class BellPlot(MomentPlot):
    """`compact` is for a plot among others: it has no heading, and its span ignores the frame."""

    margin = 4.3

    def __init__(self, compact: bool = False) -> None:
        super().__init__(
            "The weighted Gaussians",
            "Each bell is a component, scaled by its weight. The bar below it is its gate. "
            "A value is background if it lies in the gate of a filled bell, in all three channels.",
        )
        self.densities, self.gates = self.add_lane(), self.add_lane(0, 1)
        self.log_scale: bool | None = None
        """None chooses it when a component would be too low to see."""
        self.knee = 0.0
        """The log scale is linear below this density. 0 on the linear scale."""
        self._compact, self._peak = compact, 1.0
        self.bottom.limits, self.bottom.least = LEVELS, 6

    def height_of(self, density: Array | float) -> Array:
        """From 0 to 1, on the present scale."""
        if self.knee:
            return np.log1p(np.asarray(density) / self.knee) / math.log1p(self._peak / self.knee)
        return np.asarray(density) / self._peak

    def fill_menu(self, menu: QMenu) -> None:
        def choose(log_scale: bool | None) -> None:
            self.log_scale = log_scale
            self.redraw()

        for text, scale in (("Automatic scale", None), ("Linear scale", False), ("Log scale", True)):
            add_item(menu, text, lambda scale=scale: choose(scale), self.log_scale is scale)  # type: ignore[misc]
        menu.addSeparator()
        super().fill_menu(menu)

    def prepare(self) -> None:
        mixture, blend, roomy = self.standing.mixture, BLENDS[self.channel], self.height() > 14 * self.line
        self._means, self._sigmas = mixture.means @ blend, mixture.sigmas @ blend
        self._reaches = self.subject.gates(mixture.gates, self.channel)
        self.bottom.home = self._span()
        self._value = int(self.subject.levels(self.channel)[self.look.row])
        headed = not self._compact and self.height() > 17 * self.line
        detail = f"(now {self._value})" if self._compact else f"value, {self.look.when}"
        self.bottom.set_title(f"{self.channel} {'value' if headed else detail}")
        self._choose_scale()
        self.densities.axis.set_title(
            "density" if not self.knee else "density (log)" if roomy else "p(x) (log)"
        )
        self.gates.lines = 0 if not len(mixture) else 2.1 if roomy and len(mixture) > 1 else 1.05
        self.gates.axis.set_ticks([(0.5, "gates")])
        self.gates.axis.setGrid(False)
        self.densities.set_heading("")
        if headed:
            title = "Gaussians" if self._sigmas.any() else "Model" if len(mixture) else "Values"
            title = "Samples" if self.subject.keeps_samples else title
            self.densities.set_heading(f"{title}, {self.channel} channel", self.look.when, self._legend())

    def draw(self) -> None:
        lane, mixture = self.densities, self.standing.mixture
        lane.set_home(0, self._headroom())
        lane.axis.set_ticks(self._ticks())
        edges, past = self._histogram()
        lane.bars(edges[:-1], edges[1:], 0, self.height_of(past * self._shrunk), faded(self.dim, 0.3))
        levels = np.linspace(*self.bottom.span, max(int(lane.box.width()), 2))
        if np.count_nonzero(self._sigmas) > 1:
            # A rim just above the bells, which hides none of their lines.
            total = self.height_of(self._bells(levels).sum(axis=0))
            rim = np.where(total > 0.3 * lane.pixel[1], total + 2 * lane.pixel[1], np.nan)
            lane.curve(levels, rim, faded(self.ink, 0.55))
        for slot in np.argsort(mixture.in_background, kind="stable"):
            self._draw_bell(slot)
        if self.fit:
            fitted = self.height_of(self._fitted(levels))
            lane.curve(levels, np.where(fitted > 0.004, fitted, np.nan), self.ink, self.stroke, dashed=True)
        self._draw_value()
        self._draw_gates()

    def _headroom(self) -> float:
        """The lane's top, as a multiple of its highest mark. It leaves room for the value's tag."""
        tag = 1.3 * self.line
        return 1.02 if self._compact else 1 + tag / max(self.densities.box.height() - tag, self.line)

    def _draw_value(self) -> None:
        lane, value, colour = self.densities, self._value, self.value_colour
        for each in (lane, self.gates):
            each.curve(value, each.axis.span, colour, self.stroke)
        if not self._compact:
            ink = self.paper if colour == self.ink else ON_COLOUR
            lane.text(
                value, lane.axis.span[1] - 0.5 * self.line * lane.pixel[1], f"value {value}", ink, colour
            )

    def readout(self, lane: Lane, x: float, y: float) -> str:
        lines, mixture = [f"{self.channel} value {x:.0f}"], self.standing.mixture
        densities = self._bells(np.array([round(x)]))[:, 0]
        if self._sigmas.any():
            lines[0] += f": density {densities.sum():.2g}"
        for slot in np.flatnonzero(np.abs(x - self._means) <= np.maximum(self._reaches, 3 * self._sigmas))[
            :4
        ]:
            numbers = f"w {mixture.weights[slot]:.3g}, μ {self._means[slot]:.1f}, σ {self._sigmas[slot]:.1f}"
            lines.append(f"{self.standing.names[slot]}: {numbers}, gate ±{self._reaches[slot]:.1f}")
        return "\n".join(lines)

    def data(self) -> Columns:
        levels = np.arange(256)
        bells = self._bells(levels)
        columns = {self.channel: levels, "past values": np.bincount(self._past(), minlength=256)}
        columns |= {f"component {name}": bell for name, bell in zip(self.standing.names, bells, strict=True)}
        if not len(bells):
            return columns
        return (
            columns
            | {"mixture": bells.sum(axis=0)}
            | ({"batch EM": self._fitted(levels)} if self.fit else {})
        )

    def _span(self) -> tuple[float, float]:
        """It holds still while the clip plays. Paused, it closes in on the gates and the usual values."""
        whole, levels = self.look.history or self.subject, self.subject.levels(self.channel)
        if (self.look.playing or self._compact) and whole is self.subject:
            return whole.span(self.channel)
        usual = np.searchsorted(np.bincount(levels).cumsum(), np.array([0.03, 0.97]) * len(levels))
        value = levels[self.look.row]
        centres = value if self.subject.keeps_samples else self._means
        shown = np.r_[centres - self._reaches, centres + self._reaches, self._means, usual, value]
        shown = shown[np.isfinite(shown)].clip(*LEVELS)
        low, high = math.floor((shown.min() - 4) / _SPAN_STEP), math.ceil((shown.max() + 4) / _SPAN_STEP)
        return max(low * _SPAN_STEP, LEVELS[0]), min(high * _SPAN_STEP, LEVELS[1])

    def _choose_scale(self) -> None:
        spread = self._sigmas > 0
        bells = self._bells(self._means)
        tops, model = bells.diagonal()[spread], bells.sum(axis=0).max(initial=0)
        tallest_bar = self._histogram()[1].max()
        others = max(
            tallest_bar,
            self._fitted(self.fit.means @ BLENDS[self.channel]).max() if self.fit else 0,
        )
        # A still pixel's histogram is one spike, which would flatten the bells.
        self._peak = max(model, min(others, 1.6 * model or math.inf), 1e-9)
        self._shrunk = min(self._peak / tallest_bar, 1)
        lowest = tops.min(initial=self._peak)
        # While the clip plays, a log scale stays, so that the plot doesn't jump to and fro.
        needed = self._peak > _LINEAR_RATIO * lowest or (self.look.playing and self.knee > 0)
        logarithmic = needed if self.log_scale is None else self.log_scale
        self.knee = float(np.clip(lowest / 2, self._peak / 1e6, self._peak / 20)) if logarithmic else 0

    def _ticks(self) -> list[tuple[float, str]]:
        lane = self.densities
        if self.knee:
            densities = [10.0**power for power in range(0, math.floor(math.log10(self.knee)) - 1, -1)]
        else:
            low, high = (each * self._peak for each in lane.axis.span)
            densities = lane.axis.tickValues(low, high, lane.box.height())[0][1][::-1]
        ticks: list[tuple[float, str]] = [(0, "0")]
        for density in densities:
            height = float(self.height_of(density))
            if all(abs(height - other) > self.line * lane.pixel[1] for other, _ in ticks):
                ticks.append(
                    (height, f"{density:.3g}" if density > 0.0009 else f"{density:.0e}".replace("-0", "-"))
                )
        return ticks

    def _legend(self) -> list[LegendEntry]:
        members = self.standing.mixture.in_background
        entries = [
            (
                AREA,
                self.colour(int(members.argmax())) if members.any() else self.dim,
                "background",
                members.any() or self.look.playing,
            ),
            (DASH, self.dim, "other", not members.all() or self.look.playing),
            (
                AREA,
                faded(self.dim, 0.4),
                "past values" if self._shrunk == 1 else "past values (scaled)",
                True,
            ),
            (LINE, faded(self.ink, 0.55), "sum", np.count_nonzero(self._sigmas) > 1 or self.look.playing),
            (DASH, self.ink, f"batch EM, K = {len(self.fit.weights)}" if self.fit else "", self.fit),
        ]
        return [(sign, colour, meaning) for sign, colour, meaning, shown in entries if shown]

    def _past(self) -> Array:
        return (self.look.history or self.subject).levels(self.channel)[: max(self.index, 1)]

    def _histogram(self) -> tuple[Array, Array]:
        """The edges of bins of whole levels, and the density of the past values."""
        low, high = self.bottom.span
        width = math.ceil(_BIN_PIXELS * (high - low) / max(self.width() - 4 * self.line, 20))
        counts = np.bincount(self._past() // min(width, 255))
        return np.arange(len(counts) + 1) * width - 0.5, counts / counts.sum() / width

    def _bells(self, levels: Array) -> Array:
        return weighted_densities(levels, self.standing.mixture.weights, self._means, self._sigmas)

    def _fitted(self, levels: Array) -> Array:
        assert self.fit is not None
        blend = BLENDS[self.channel]
        sigmas = np.sqrt(self.fit.covariances @ blend @ blend)
        return weighted_densities(levels, self.fit.weights, self.fit.means @ blend, sigmas).sum(axis=0)

    def _draw_bell(self, slot: int) -> None:
        lane, mixture, colour = self.densities, self.standing.mixture, self.colour(slot)
        member, mean = bool(mixture.in_background[slot]), self._means[slot]
        if self._sigmas[slot] > 0:
            levels = mean + self._sigmas[slot] * _BELL
            heights = self.height_of(self._bells(levels)[slot])
            seen = heights >= min(0.3 * lane.pixel[1], heights.max() / 50)
            fill = faded(colour, 0.42 if member else 0.1)
            lane.curve(levels[seen], heights[seen], colour, self.stroke, dashed=not member, fill=fill)
        else:  # no spread to draw: a stem as tall as the weight
            top = 0.9 * mixture.weights[slot]
            lane.curve(mean, [0, top], colour, 2, dashed=not member)
            lane.dots(mean, top, colour, 7)

    def _draw_gates(self) -> None:
        """Members go last, so that they lie on top. Each gate takes the row where it covers least."""
        lane, mixture, means, reaches = self.gates, self.standing.mixture, self._means, self._reaches
        rows: list[list[int]] = [[] for _ in range(max(int(lane.lines), 1))]
        order, heights = np.lexsort((-mixture.weights, ~mixture.in_background)), {}
        for slot in order:
            overlaps = np.maximum(reaches + reaches[slot] - np.abs(means - means[slot]), 0)
            row = int(np.argmin([overlaps[others].sum() for others in rows]))
            rows[row].append(slot)
            heights[slot] = 1 - (row + 0.5) / len(rows)
        for slot in order[::-1]:
            colour, member, y = self.colour(slot), mixture.in_background[slot], heights[slot]
            half, ends = (
                self.line / 5 * lane.pixel[1],
                (means[slot] - reaches[slot], means[slot] + reaches[slot]),
            )
            lane.bars(*ends, y - half, y + half, faded(colour, 0.85 if member else 0.35))
            fill, ink = (
                (COMPONENTS[self.standing.colours[slot]], ON_COLOUR) if member else (self.paper, self.ink)
            )
            lane.text(means[slot], y, self.standing.names[slot], ink, fill, colour)


def weighted_densities(levels: Array, weights: Array, means: Array, sigmas: Array) -> Array:
    """w·N(x; μ, σ), as (k, levels). It is 0 for a component that has no spread."""
    spreads = np.where(sigmas > 0, sigmas, np.inf)[:, None]
    bells = np.exp(-0.5 * ((levels - means[:, None]) / spreads) ** 2) / (spreads * math.sqrt(2 * math.pi))
    return weights[:, None] * bells
