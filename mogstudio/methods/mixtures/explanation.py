"""The kernel's log of one pixel, as a sentence and as arithmetic. Nothing here decides anything."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.mixtures.gaussians import LIFT
from mogstudio.methods.mixtures.layout import AHEAD, BORN, LOG_SCRATCH, MATCHED, MEAN, MERIT, SCORE
from mogstudio.methods.mixtures.pixel_log import PixelLog, as_mixture
from mogstudio.methods.parameters import Params
from mogstudio.methods.readings import Step, Trace, Why

_CHANNELS = ("red", "green", "blue")
_RATE_FORMULAS = {"alpha": "ρ = α", "lee": "ρ = (1 − α)/C + α", "density": "ρ = α·η(x)"}
_MOST_TESTS = 3
"""With more components than this, the tests that fail share one line."""


def explained_trace(history: PixelLog, params: Params) -> Trace:
    """Each frame is put into words only when it is asked for."""
    return history.as_trace(partial(_why, history, params), partial(_arithmetic, history, params))


def _why(history: PixelLog, params: Params, index: int) -> str:
    frame = _LoggedFrame(history, params, index)
    return Why(frame.why(), frame.named_channel())


def _arithmetic(history: PixelLog, params: Params, index: int) -> list[Step]:
    return list(_LoggedFrame(history, params, index).steps())


class _LoggedFrame:
    """A slot is a place in the mixture as it stood before the frame."""

    def __init__(self, history: PixelLog, params: Params, index: int) -> None:
        index = range(len(history.notes))[index]
        self.params = params
        self.note = history.notes[index]
        self.spherical = bool(history.config["spherical"])
        self.episodic = bool(history.config["episodic"])
        self.frozen = history.seen + index >= history.config["learn_until"]
        learnt_from = min(history.seen + index, history.config["learn_until"])
        self.ranked_before = not self.episodic or learnt_from < history.config["rank_until"]
        self.ranked_after = not self.episodic or learnt_from + 1 < history.config["rank_until"]
        self.foreground = bool(history.foreground[index])
        self.x = history.values[index].astype(np.float32)
        self.before_lines, self.learnt_lines = history.before(index), history.learnt(index)
        self.before = as_mixture(self.before_lines, history.config)
        self.learnt = as_mixture(self.learnt_lines, history.config)
        self.after = as_mixture(history.after(index), history.config)
        self.matches = np.flatnonzero(self.learnt_lines[: len(self.before), LOG_SCRATCH + MATCHED]).tolist()
        offsets = np.abs(self.x - self.before.means)
        # A grey pixel's channels are equal, so one of them stands for all three, as in a hand calculation.
        colours = np.vstack([self.x, self.before.means, self.before.sigmas])
        self.grey = not np.ptp(colours, axis=1).any()
        self.distances, self.gates = offsets, self.before.gates
        if self.grey:
            self.distances = offsets[:, :1]
            self.gates = self.gates[:, :1] / (math.sqrt(3) if self.spherical else 1.0)
        elif self.spherical:
            self.distances, self.gates = np.linalg.norm(offsets, axis=1, keepdims=True), self.gates[:, :1]
        self.strain = self.distances / self.gates

    def why(self) -> str:
        """The plain reason comes first, as a sentence with no numbers."""
        if not len(self.before):
            start = f"Its one component has the mean {self._colour(self.x)}."
            return f"Background: the first frame only starts the model. {start}"
        members, kind = np.flatnonzero(self.before.in_background), "grey level" if self.grey else "colour"
        if not self.foreground:
            slot = self._deciding_slot()
            matched = f"It matches {self._name(slot)} of the background set: {self._gap(slot)}."
            return f"Background: this {kind} is usual here. {matched}"
        if len(self.matches):
            return self._why_not_background(self._first(self.matches), kind)
        slot = self._deciding_slot()
        nearest = "nearest in the background set" if len(members) else "nearest"
        numbers = f"The {nearest} is {self._name(slot)}: {self._gap(slot)}."
        return f"Foreground: this {kind} is far from every {kind} that the model knows. {numbers}"

    def named_channel(self) -> int | None:
        quotes_a_gate = len(self.before) and not (self.foreground and self.matches)
        if not quotes_a_gate or self.grey or self.spherical:
            return None
        return int(self.strain[self._deciding_slot()].argmax())

    def _deciding_slot(self) -> int:
        """The component in the background set that matched, or else the nearest."""
        members = np.flatnonzero(self.before.in_background)
        if not self.foreground:
            return self._first([slot for slot in self.matches if slot in members])
        candidates = members if len(members) else np.arange(len(self.before))
        return int(candidates[self.strain[candidates].max(axis=1).argmin()])

    def _why_not_background(self, slot: int, kind: str) -> str:
        ahead = self.before_lines[slot, LOG_SCRATCH + AHEAD]
        rank, weight = self._order(self.before_lines).index(slot) + 1, self.before.weights[slot]
        standing = f"rank {rank} of {len(self.before)}, weight {weight:.3g}"
        matched = f"It matches {self._name(slot)} ({standing}), which is not background"
        if not self.ranked_before:
            return f"Foreground: this {kind} is too new to be background. {matched}: {self._wait()}."
        shown, limit = _apart(ahead, self.params["T"], 2)
        numbers = f"the weights ranked before it sum to {shown}, over T = {limit}"
        return f"Foreground: this {kind} is not yet common enough to be background. {matched}: {numbers}."

    def _wait(self) -> str:
        if self.frozen:
            return "learning stopped before its episode ended"
        remaining = int(self.note["remaining"])
        when = {0: "after this frame", 1: "in 1 frame"}.get(remaining, f"in {remaining} frames")
        return f"the background set is next chosen when the episode ends, {when}"

    def _gap(self, slot: int) -> str:
        """The distance against the gate, in the channel that is furthest through its gate."""
        channel = int(self.strain[slot].argmax())
        sigma = self.before.sigmas[slot, channel]
        distance, limit = _apart(self.distances[slot, channel], self.gates[slot, channel], 1)
        side = "within" if slot in self.matches else "beyond"
        subject = "the value" if self.grey else "the colour" if self.spherical else _CHANNELS[channel]
        gap = f"{subject} is {distance} from its mean, {side} the gate of {limit}"
        if self.spherical:
            return f"{gap} ({'' if self.grey else '√3·'}D·σ with σ = {sigma:.1f})"
        gap += f" set by {'S' if self.params['S'] >= 3 * sigma else '3σ'}"
        return f"{gap}, and the other channels match too" if slot in self.matches and not self.grey else gap

    def _colour(self, values: Array, style: str = ".5g") -> str:
        return _list(values[:1] if self.grey else values, style)

    def _first(self, slots: list[int]) -> int:
        """The one that learnt, or else the first in the order."""
        chosen = int(self.note["chosen"])
        if self.note["learning"] and chosen in slots:
            return chosen
        return min(slots, key=self._order(self.before_lines).index)

    @staticmethod
    def _order(lines: Array) -> list[int]:
        return list(np.argsort(-lines[:, LOG_SCRATCH + SCORE], kind="stable"))

    def _name(self, slot: int, lines: Array | None = None) -> str:
        """Components are numbered as they stand after the frame."""
        line = (self.before_lines if lines is None else lines)[slot]
        (places,) = np.nonzero(self.after.born == line[BORN])
        if len(places):
            return f"component {places[0] + 1}"
        return f"the outgoing component at {self._colour(line[MEAN : MEAN + 3], '.0f')}"

    def steps(self) -> Iterator[Step]:
        yield from self._matching()
        if not self.note["learning"]:
            resting = "The pixel is not in an episode and its value is background"
            cause = "Learning is frozen" if self.frozen else resting
            yield Step("No update", "", f"{cause}, so nothing changes.")
            return
        yield from self._update() if len(self.matches) else self._creation()
        yield from self._weights()
        if self.episodic:
            done = self.params["N"] - self.note["remaining"]
            yield Step("Episode", "N frames of learning", f"frame {done} of {self.params['N']}")
        yield from self._background_set()

    def _matching(self) -> Iterator[Step]:
        bar = "‖" if self.spherical and not self.grey else "|"
        gate = "max(3σ, S)" if not self.spherical else "D·σ" if self.grey else "√3·D·σ"
        formula, others = f"{bar}x − μ{bar} ≤ {gate}", []
        if self.gates.shape[1] > 1:
            formula += ", all channels"
        for slot, (distances, gates) in enumerate(zip(self.distances, self.gates, strict=True)):
            if slot not in self.matches and len(self.before) > _MOST_TESTS:
                worst = self.strain[slot].argmax()
                others.append(f"{self._number(slot)}: {distances[worst]:.4g} > {gates[worst]:.4g}")
                continue
            gap = (
                f"|{self._colour(self.x)} − {self._colour(self.before.means[slot])}| = " if self.grey else ""
            )
            verdict = "a match" if slot in self.matches else "no match"
            numbers = f"{gap}{_list(distances, '.4g')} against {_list(gates, '.4g')}: {verdict}"
            yield Step(self._cite(f"Test {self._number(slot)}", 2), formula, numbers)
        if others:
            title = "Test the others" if self.matches else "Test all"
            yield Step(title, formula, f"{'; '.join(others)}: no match")

    def _number(self, slot: int, lines: Array | None = None) -> str:
        """As in the inspector's tables."""
        name = self._name(slot, lines)
        return name.removeprefix("component ") if name.startswith("component ") else "out"

    def _choice(self) -> Step:
        merits = self.learnt_lines[self.matches, LOG_SCRATCH + MERIT].astype(float)
        if self.spherical:
            formula, values = "the largest w/σ", np.sqrt(merits) / LIFT
        else:
            formula, values = "the largest w·η(x)", np.exp(merits / 2) / LIFT / (2 * math.pi) ** 1.5
            if self.grey:
                formula += ", with η = N(x; μ, σ)³"
        pairs = zip(self.matches, values, strict=True)
        listed = "; ".join(f"{self._number(slot)}: {value:.4g}" for slot, value in pairs)
        winner = self._number(self.note["chosen"])
        return Step(self._cite("Choose", 2), formula, f"{listed}; so {winner} learns")

    def _update(self) -> Iterator[Step]:
        if len(self.matches) > 1:
            yield self._choice()
        slot, alpha, rate, text = self.note["chosen"], self.params["alpha"], self.note["rate"], self._colour
        count, mean, new_mean = self.learnt.counts[slot], self.before.means[slot], self.learnt.means[slot]
        kind = self.params["rate"] if self.spherical else "lee"
        if kind == "lee":
            yield Step(self._cite("Count", 3), "C ← C + 1", f"{self.before.counts[slot]} + 1 = {count}")
        lee, old = f"(1 − {alpha:g})/{count} + {alpha:g} = {rate:.5g}", f"(1 − {rate:.5g})"
        moved = f"{old}·{text(mean)} + {rate:.5g}·{text(self.x)} = {text(new_mean)}"
        variance, new_variance = self.before.sigmas[slot] ** 2, self.learnt.sigmas[slot] ** 2
        if self.spherical:
            if kind == "density" and self.grey:
                numbers = f"{(rate / alpha) ** (1 / 3):.5g}³ = {rate / alpha:.5g}"
                yield Step("Density", "η = N(x; μ, σ)³, for 3 equal channels", numbers)
            density = f"{alpha:g}·{rate / alpha:.5g} = {rate:.5g}"
            yield Step("Rate", _RATE_FORMULAS[kind], {"lee": lee, "density": density}.get(kind, f"{alpha:g}"))
            yield Step("Mean", "μ ← (1 − ρ)μ + ρx", moved)
            squares = (self.x - new_mean) ** 2
            square = f"{squares[0]:.5g}" if self.grey else f"{squares.sum():.5g}/3"
            term = "(x − μ)²" if self.grey else "‖x − μ‖²/3"
            blend = f"{old}·{variance[0]:.5g} + {rate:.5g}·{square}"
            blend = _floored(blend, new_variance[:1], self.params["sigma_min"] ** 2)
            yield Step("Variance", f"σ² ← (1 − ρ)σ² + ρ{term}, new μ", f"{blend} = {new_variance[0]:.5g}")
        else:
            yield Step("Rate (Eq. 4)", "β ← (1 − α)/C + α", lee)
            blend = f"{old}·{text(variance)} + {rate:.5g}·{text((self.x - mean) ** 2)}"
            numbers = f"{_floored(blend, new_variance, 1)} = {text(new_variance)}"
            yield Step("Variance (Eq. 5)", "σ² ← (1 − β)σ² + β(x − μ)², old μ", numbers)
            yield Step("Mean (Eq. 6)", "μ ← (1 − β)μ + βx", moved)
        numbers = f"(1 − {alpha:g})·{self.before.weights[slot]:.5g} + {alpha:g} = {self.note['gained']:.5g}"
        yield Step(self._cite("Weight", 7), "w ← (1 − α)w + α", numbers)

    def _creation(self) -> Iterator[Step]:
        if (slot := self.note["replaced"]) >= 0:
            numbers = f"{self._name(slot)}, of weight {self.before.weights[slot]:.5g}"
            yield Step("Make room", "remove the last by w/σ", numbers)
        formula = f"μ = x, σ = V0, w = {'α' if len(self.before) else '1'}, C = 1"
        mean, sigma, weight = self._colour(self.x), self.params["V0"], self.note["gained"]
        yield Step("New component", formula, f"μ = {mean}, σ = {sigma:g}, w = {weight:.5g}, C = 1")

    def _weights(self) -> Iterator[Step]:
        total, weights = self.note["total"], self.learnt.weights
        if self.spherical and len(weights) > 1:
            others = np.delete(self.before.weights, [s for s in self.note[["chosen", "replaced"]] if s >= 0])
            decay = 1 - self.params["alpha"]
            numbers = f"{decay:g}·{_list(others)} = {_list(decay * others)}"
            yield Step("Other weights", "w ← (1 − α)w", numbers)
        divided = _list(weights * total) if len(weights) <= _MOST_TESTS else "w"
        numbers = f"{divided} / {total:.5g} = {_list(weights)}"
        yield Step(self._cite("Normalise", 8), "w ← w / Σw", numbers)

    def _background_set(self) -> Iterator[Step]:
        if not (self.ranked_after or self.note["unpruned"]):
            yield Step("Background set", "B is fixed during an episode", self._members())
            return
        lines = self.learnt_lines
        ahead = (f"{self._number(s, lines)}: {lines[s, LOG_SCRATCH + AHEAD]:.4g}" for s in self._order(lines))
        formula = "in B if Σw ranked before it ≤ T"
        numbers = f"{'; '.join(ahead)}; T = {self.params['T']:g}, so {self._members()}"
        yield Step(self._cite("Background set", 9), formula, numbers)
        if self.note["unpruned"]:
            numbers = f"{len(self.after)} of {len(lines)} kept, with w = {_list(self.after.weights)}"
            yield Step("End of the episode", "K ← |B|, then w ← w / Σw", numbers)

    def _members(self) -> str:
        return "B = {" + ", ".join(str(slot + 1) for slot in np.flatnonzero(self.after.in_background)) + "}"

    def _cite(self, title: str, equation: int) -> str:
        """The paper prints no equations for Stauffer-Grimson."""
        return title if self.spherical else f"{title} (Eq. {equation})"


def _list(values: Array, style: str = ".5g") -> str:
    text = ", ".join(format(value, style) for value in values)
    return text if len(values) == 1 else f"({text})"


def _floored(blend: str, variances: Array, least: float) -> str:
    """The floor on σ² is shown where it acts."""
    return f"at least {least:g}: max({least:g}, {blend})" if variances.min() < least * 1.00001 else blend


def _apart(first: float, second: float, decimals: int) -> tuple[str, str]:
    """Two numbers, with as many more decimals as it takes to show that they differ."""
    for digits in range(decimals, 7):
        texts = f"{first:.{digits}f}", f"{second:.{digits}f}"
        if texts[0] != texts[1] or first == second:
            break
    return texts
