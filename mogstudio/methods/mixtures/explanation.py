"""The kernel's notes on one pixel, put into words. Nothing here decides anything."""

import math
from collections.abc import Iterator

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.mixtures.gaussians import LIFT
from mogstudio.methods.mixtures.layout import AHEAD, BORN, LOG_SCRATCH, MATCHED, MEAN, MERIT, SCORE
from mogstudio.methods.mixtures.pixel_log import PixelLog, as_mixture
from mogstudio.methods.parameters import Params
from mogstudio.methods.readings import Step

_CHANNELS = ("red", "green", "blue")
_RATE_FORMULAS = {"alpha": "ρ = α", "lee": "ρ = (1 − α)/C + α", "density": "ρ = α·η(x)"}


class Explanation:
    def __init__(self, history: PixelLog, params: Params) -> None:
        self._history = history
        self._params = params

    def why(self, index: int) -> str:
        return _Frame(self._history, self._params, index).why()

    def arithmetic(self, index: int) -> list[Step]:
        return list(_Frame(self._history, self._params, index).steps())


class _Frame:
    """A slot is a place in the mixture as it stood before the frame."""

    def __init__(self, history: PixelLog, params: Params, index: int) -> None:
        index = range(len(history.notes))[index]
        self.params = params
        self.note = history.notes[index]
        self.spherical = bool(history.rule["spherical"])
        self.episodic = bool(history.rule["episodic"])
        self.frozen = history.seen + index >= history.rule["learn_until"]
        learnt_from = min(history.seen + index, history.rule["learn_until"])
        self.ranked_before = not self.episodic or learnt_from < history.rule["rank_until"]
        self.ranked_after = not self.episodic or learnt_from + 1 < history.rule["rank_until"]
        self.foreground = bool(history.foreground[index])
        self.x = history.values[index].astype(np.float32)
        self.before_lines, self.learnt_lines = history.before(index), history.learnt(index)
        self.before = as_mixture(self.before_lines, history.rule)
        self.learnt = as_mixture(self.learnt_lines, history.rule)
        self.after = as_mixture(history.after(index), history.rule)
        self.matches = np.flatnonzero(self.learnt_lines[: len(self.before), LOG_SCRATCH + MATCHED]).tolist()
        offsets = np.abs(self.x - self.before.means)
        self.distances = np.linalg.norm(offsets, axis=1, keepdims=True) if self.spherical else offsets
        self.strain = self.distances / self.before.gates[:, : self.distances.shape[1]]

    def why(self) -> str:
        if not len(self.before):
            return (
                f"Background: the first frame only starts the model, with one component at {_list(self.x)}."
            )
        members = np.flatnonzero(self.before.in_background)
        if not self.foreground:
            slot = self._first([slot for slot in self.matches if slot in members])
            matched = f"{self._name(slot)} of the background set"
            return f"Background: the value matches {matched}; {self._gap(slot)}."
        if len(self.matches):
            return self._why_not_background(self._first(self.matches))
        candidates = members if len(members) else np.arange(len(self.before))
        slot = candidates[self.strain[candidates].max(axis=1).argmin()]
        nearest = "nearest in the background set" if len(members) else "nearest"
        return f"Foreground: nothing matches; the {nearest} is {self._name(slot)}, and {self._gap(slot)}."

    def _why_not_background(self, slot: int) -> str:
        ahead = self.before_lines[slot, LOG_SCRATCH + AHEAD]
        rank, weight = self._order(self.before_lines).index(slot) + 1, self.before.weights[slot]
        standing = f"rank {rank} of {len(self.before)}, weight {weight:.3g}"
        opening = f"Foreground: the value matches {self._name(slot)} ({standing}), which is not background"
        if not self.ranked_before:
            return f"{opening} because it is new; {self._wait()}."
        shown, limit = _apart(ahead, self.params["T"], 2)
        return f"{opening} because the weights ranked before it sum to {shown}, over T = {limit}."

    def _wait(self) -> str:
        if self.frozen:
            return "learning stopped before its episode ended"
        remaining = int(self.note["remaining"])
        when = f"in {remaining} frame{'s' * (remaining > 1)}" if remaining else "after this frame"
        return f"the background set is next chosen when the episode ends, {when}"

    def _gap(self, slot: int) -> str:
        """The distance against the gate, in the channel that is furthest through its gate."""
        channel = int(self.strain[slot].argmax())
        gate, sigma = self.before.gates[slot, channel], self.before.sigmas[slot, channel]
        distance, limit = _apart(self.distances[slot, channel], gate, 1)
        side = "within" if slot in self.matches else "beyond"
        if self.spherical:
            source = f"√3·D·σ with σ = {sigma:.1f}"
            return f"the colour is {distance} from its mean, {side} the gate of {limit} ({source})"
        source = "S" if self.params["S"] >= 3 * sigma else "3σ"
        subject = _CHANNELS[channel] + (", the tightest channel," if slot in self.matches else "")
        return f"{subject} is {distance} from its mean, {side} the gate of {limit} set by {source}"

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
        return f"the outgoing component at {_list(line[MEAN : MEAN + 3], '.0f')}"

    def steps(self) -> Iterator[Step]:
        yield from self._matching()
        if not self.note["learning"]:
            cause = "Learning is frozen" if self.frozen else "The pixel is at rest and its background matches"
            yield Step("No update", "", f"{cause}, so nothing changes.")
            return
        yield from self._update() if len(self.matches) else self._creation()
        yield from self._weights()
        if self.episodic:
            length = self.params["N"]
            yield Step(
                "Episode", "N frames of learning", f"frame {length - self.note['remaining']} of {length}"
            )
        yield from self._background_set()

    def _matching(self) -> Iterator[Step]:
        formula = "‖x − μ‖ ≤ √3·D·σ" if self.spherical else "|x − μ| ≤ max(3σ, S) in every channel"
        for slot, distances in enumerate(self.distances):
            gap = f"{_list(self.x)} − {_list(self.before.means[slot])}"
            gates = _list(self.before.gates[slot, : len(distances)])
            verdict = "a match" if slot in self.matches else "no match"
            bar = "‖" if self.spherical else "|"
            numbers = f"{bar}{gap}{bar} = {_list(distances)} against {gates}: {verdict}"
            yield Step(self._cite(f"Test {self._name(slot)}", 2), formula, numbers)

    def _choice(self) -> Step:
        merits = self.learnt_lines[self.matches, LOG_SCRATCH + MERIT].astype(float)
        if self.spherical:
            formula, values = "the largest w/σ", np.sqrt(merits) / LIFT
        else:
            formula, values = "the largest w·η(x)", np.exp(merits / 2) / LIFT / (2 * math.pi) ** 1.5
        pairs = zip(self.matches, values, strict=True)
        listed = "; ".join(f"{self._name(slot)}: {value:.4g}" for slot, value in pairs)
        return Step(
            self._cite("Choose", 2), formula, f"{listed}; so {self._name(self.note['chosen'])} learns"
        )

    def _update(self) -> Iterator[Step]:
        if len(self.matches) > 1:
            yield self._choice()
        slot, alpha, rate = self.note["chosen"], self.params["alpha"], self.note["rate"]
        count, mean, new_mean = self.learnt.counts[slot], self.before.means[slot], self.learnt.means[slot]
        yield Step(self._cite("Count", 3), "C ← C + 1", f"{self.before.counts[slot]} + 1 = {count}")
        lee, old = f"(1 − {alpha:g})/{count} + {alpha:g} = {rate:.5g}", f"(1 − {rate:.5g})"
        moved = f"{old}·{_list(mean)} + {rate:.5g}·{_list(self.x)} = {_list(new_mean)}"
        variance, new_variance = self.before.sigmas[slot] ** 2, self.learnt.sigmas[slot] ** 2
        if self.spherical:
            kind = self.params["rate"]
            density = f"{alpha:g}·{rate / alpha:.5g} = {rate:.5g}"
            yield Step("Rate", _RATE_FORMULAS[kind], {"lee": lee, "density": density}.get(kind, f"{alpha:g}"))
            yield Step("Mean", "μ ← (1 − ρ)μ + ρx", moved)
            blend = f"{old}·{variance[0]:.5g} + {rate:.5g}·{((self.x - new_mean) ** 2).sum():.5g}/3"
            numbers = f"max({self.params['sigma_min'] ** 2:g}, {blend}) = {new_variance[0]:.5g}"
            yield Step("Variance", "σ² ← max(σ_min², (1 − ρ)σ² + ρ‖x − μ‖²/3), with the new μ", numbers)
        else:
            yield Step("Rate (Eq. 4)", "β ← (1 − α)/C + α", lee)
            blend = f"{old}·{_list(variance)} + {rate:.5g}·{_list((self.x - mean) ** 2)}"
            formula = "σ² ← max(1, (1 − β)σ² + β(x − μ)²), with the old μ"
            yield Step("Variance (Eq. 5)", formula, f"max(1, {blend}) = {_list(new_variance)}")
            yield Step("Mean (Eq. 6)", "μ ← (1 − β)μ + βx", moved)
        numbers = f"(1 − {alpha:g})·{self.before.weights[slot]:.5g} + {alpha:g} = {self.note['gained']:.5g}"
        yield Step(self._cite("Weight", 7), "w ← (1 − α)w + α", numbers)

    def _creation(self) -> Iterator[Step]:
        if (slot := self.note["replaced"]) >= 0:
            numbers = f"{self._name(slot)}, of weight {self.before.weights[slot]:.5g}"
            yield Step("Make room", "drop the last in the order by w/σ", numbers)
        formula = f"μ = x, σ = V0, w = {'α' if len(self.before) else '1'}, C = 1"
        numbers = f"μ = {_list(self.x)}, σ = {self.params['V0']:g}, w = {self.note['gained']:.5g}, C = 1"
        yield Step("New component", formula, numbers)

    def _weights(self) -> Iterator[Step]:
        total, weights = self.note["total"], self.learnt.weights
        if self.spherical and len(weights) > 1:
            others = np.delete(self.before.weights, [s for s in self.note[["chosen", "replaced"]] if s >= 0])
            decay = 1 - self.params["alpha"]
            yield Step(
                "Other weights", "w ← (1 − α)w", f"{decay:g}·{_list(others)} = {_list(decay * others)}"
            )
        numbers = f"{_list(weights * total)} / {total:.5g} = {_list(weights)}"
        yield Step(self._cite("Normalise", 8), "w ← w / Σw", numbers)

    def _background_set(self) -> Iterator[Step]:
        if not (self.ranked_after or self.note["unpruned"]):
            yield Step("Background set", "B keeps its members during an episode", self._members())
            return
        lines = self.learnt_lines
        ahead = (f"{self._name(s, lines)}: {lines[s, LOG_SCRATCH + AHEAD]:.4g}" for s in self._order(lines))
        formula = "in order of w/σ, a component is in B if the weights before it sum to at most T"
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


def _apart(first: float, second: float, decimals: int) -> tuple[str, str]:
    """Two numbers, with as many more decimals as it takes to show that they differ."""
    for digits in range(decimals, 7):
        texts = f"{first:.{digits}f}", f"{second:.{digits}f}"
        if texts[0] != texts[1] or first == second:
            break
    return texts
