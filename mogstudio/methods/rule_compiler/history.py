"""One pixel's state after each frame under a rule, and any of those frames again, line by line."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.guard import blaming
from mogstudio.methods.method import SHADOW
from mogstudio.methods.readings import Step, Trace, Why
from mogstudio.methods.rule_compiler import reading
from mogstudio.methods.rule_compiler.colour import Colour
from mogstudio.methods.rule_compiler.lines import LineRun, Watcher, as_steps
from mogstudio.methods.rule_compiler.loops import EndlessLoop, counting_turns
from mogstudio.methods.rule_compiler.place import Place, Surroundings
from mogstudio.methods.rule_compiler.runner import Block, Runner, as_values, joined, one_pixel
from mogstudio.methods.rule_compiler.state import Record
from mogstudio.methods.rule_compiler.syntax import source_lines
from mogstudio.methods.rule_compiler.tiles import Tile


@dataclass(frozen=True)
class WatchedFrame:
    before: Record
    after: Record
    runs: list[LineRun]
    label: int | None
    """None if the update failed."""
    error: Exception | None
    reads: dict[str, Any]
    """What it read through its place, by names such as "here(1, 0).colour"."""


def watch_update(
    runner: Runner,
    state: Tile,
    value: Array,
    t: int,
    surroundings: Surroundings | None = None,
    index: int = 0,
) -> WatchedFrame:
    """Run one update in Python, as far as it goes."""
    (before,), (pixel,) = runner.unpack(state), runner.unpack(state)
    watcher, label, failure = Watcher(runner.rule.update.__code__.co_filename), None, None
    reads: dict[str, Any] = {}
    try:
        _check_that_it_ends(runner, state, value, t, surroundings.place(index) if surroundings else None)
        place = surroundings.place(index, reads) if surroundings else None
        label = runner.step(pixel, value.tolist(), t, place, watcher.watch)
    except Exception as error:
        failure = error
    names = {each: f"component {at}" for at, each in enumerate(oldest_first(pixel), 1)}

    def name(record: Record) -> str:
        return names.get(
            record, "a neighbour's component" if "_of_neighbour" in vars(record) else "the outgoing component"
        )

    return WatchedFrame(before, pixel, watcher.runs(name), label, failure, reads)


def _check_that_it_ends(runner: Runner, state: Tile, value: Array, t: int, place: Place | None) -> None:
    """Python has one tracer, so an update can't be watched and have its turns counted in one run."""
    counting = partial(counting_turns, runner.most_turns)
    try:
        runner.step(runner.unpack(state)[0], value.tolist(), t, place, counting)
    except EndlessLoop:
        raise
    except Exception:  # the watched run shows it, with the lines before it
        return


@dataclass(frozen=True, eq=False)
class History:
    runner: Runner
    values: Array
    labels: Array
    """What `update` returned."""
    states: Tile
    """Row i is the pixel before the frame at index i, and the last row is the pixel after them all."""
    finals: Array
    """The labels after the rule's `after_pixels`."""

    @classmethod
    def of_values(cls, runner: Runner, values: Array, start: Array | None) -> Self:
        """For a rule that sees only its own pixel."""
        frames = as_values((values if start is None else np.vstack([start.reshape(1, 3), values]))[:, None])
        states, labels = [runner.blank(1)], np.empty(frames.shape[:2], np.uint8)
        if len(frames):
            states.append(runner.advance(states[0], Block(frames, labels, 0), 0, history=True))
        if start is not None:
            states, labels = states[1:], labels[1:]
        return cls(runner, values, labels[:, 0], joined(states), labels[:, 0])

    def watch(self, index: int) -> WatchedFrame:
        index = range(len(self.values))[index]
        t = index + self.runner.settings.clean_start
        return watch_update(self.runner, one_pixel(self.states, index), self.values[index], t)

    def as_trace(self) -> Trace:
        runner = self.runner
        counts, mixture = reading.mixtures(runner, self.states)
        parts = reading.stacked(counts, mixture)
        # A frame was learnt if it changed the model.
        learning = np.full(len(self.values), not runner.rule.learning_map and not counts.any())
        for name in ("means",) if runner.rule.keeps_samples else parts:
            part = parts[name]
            learning |= (part[1:] != part[:-1]).any(axis=tuple(range(1, part.ndim)))
        pixels = runner.layout.pixel.view(self.states.pixels)[1:]
        return Trace(
            self.values,
            self.finals == 255,
            learning,
            counts[1:].astype(np.int64),
            why=self._why,
            arithmetic=self._steps,
            state={name: pixels[name].copy() for name in runner.layout.pixel.numbers},
            own_order=reading.own_order(runner, self.states)[1:] if runner.rule._sorts else None,
            **{name: part[1:] for name, part in parts.items()},
        )

    def _why(self, index: int) -> str:
        index = range(len(self.values))[index]
        reason, opening = self._reason(index), label_words(self.finals[index])
        if (self.finals[index] == 255) != (self.labels[index] == 255):
            own = label_words(self.labels[index]).lower()
            opening += f" the rule's step after the pixels made it so. By itself it was {own}"
        return Why(f"{opening} {reason}", reason.channel)

    def _reason(self, index: int) -> Why:
        runner, rule, foreground = self.runner, self.runner.rule, bool(self.labels[index] == 255)
        if not (rule.has_own("gate") or rule.has_own("explain_label") or rule.keeps_samples):
            runs = [] if rule.sees_neighbours else [run for run in self.watch(index).runs if run.depth == 0]
            return Why("the rule says so." + "".join(f" Line {run.line} {run.text}." for run in runs[-1:]))
        if not (index or runner.settings.clean_start):
            return Why("this is the first frame, so there is nothing to compare it with.")
        states = one_pixel(self.states, index), one_pixel(self.states, index + 1)
        before, after = (reading.mixtures(runner, state)[1] for state in states)
        if rule.keeps_samples:
            reason = reading.against_samples(self.values[index], before, after)
        else:
            reason = reading.against_gates(
                self.values[index], before, after, rule.spherical, self.labels[index] > 0
            )
        if not rule.has_own("explain_label"):
            return reason
        pixels, x = (runner.unpack(state)[0] for state in states), Colour(*self.values[index])
        with blaming(f"{rule.name} can't explain this label", [rule.update.__code__.co_filename]):
            return Why(rule.explain_label(runner.settings, *pixels, x, foreground), reason.channel)

    def _steps(self, index: int) -> list[Step]:
        """A history doesn't hold the neighbours, so it can't run a rule that reads them."""
        update = self.runner.rule.update
        if self.runner.rule.sees_neighbours:
            return []
        return as_steps(self.watch(index).runs, source_lines(update.__code__, update.__globals__))


def oldest_first(pixel: Record) -> list[Record]:
    return sorted(pixel.components, key=lambda component: component.born)


def label_words(label: int) -> str:
    if label == SHADOW:
        return "Background: it is taken for a shadow. Otherwise"
    return "Foreground:" if label else "Background:"
