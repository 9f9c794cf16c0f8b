"""One pixel's state after each frame under a rule, and any of those frames again, line by line."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.guard import blaming
from mogstudio.methods.method import SHADOW
from mogstudio.methods.parameters import Params
from mogstudio.methods.readings import Step, Trace, Why
from mogstudio.methods.rule_compiler import reading
from mogstudio.methods.rule_compiler.colour import Colour
from mogstudio.methods.rule_compiler.lines import LineRun, Watcher, as_steps
from mogstudio.methods.rule_compiler.runner import Runner, as_values, one_pixel
from mogstudio.methods.rule_compiler.state import Record
from mogstudio.methods.rule_compiler.syntax import source_lines
from mogstudio.methods.rule_compiler.tiles import Tile


@dataclass(frozen=True)
class WatchedFrame:
    before: Record
    after: Record
    runs: list[LineRun]
    label: int


class History:
    def __init__(self, rule: Any, params: Params, values: Array, start: Array | None) -> None:
        self.values = values
        self.source = source_lines(rule.update.__code__, rule.update.__globals__)
        self._runner, self._seen = Runner(rule, params, start is not None), int(start is not None)
        states = [self._runner.blank(1)]
        frames = as_values((values if start is None else np.vstack([start.reshape(1, 3), values]))[:, None])
        labels = np.empty(frames.shape[:2], np.uint8)
        if len(frames):
            states.append(self._runner.advance(states[0], frames, labels, 0, 0, history=True))
        self._states = Tile(*map(np.concatenate, zip(*states, strict=True)))
        """Row t is the pixel when it has seen t frames, of which a clean start is one."""
        self.labels = labels[self._seen :, 0]

    def _before(self, index: int) -> Tile:
        return one_pixel(self._states, self._seen + index)

    def watch(self, index: int) -> WatchedFrame:
        index, runner = range(len(self.values))[index], self._runner
        (before,), (pixel,) = runner.unpack(self._before(index)), runner.unpack(self._before(index))
        watcher = Watcher(runner.rule.update.__code__.co_filename)
        label = runner.step(pixel, self.values[index].tolist(), self._seen + index, watcher.watch)
        names = {each: f"component {at}" for at, each in enumerate(oldest_first(pixel), 1)}
        return WatchedFrame(
            before, pixel, watcher.runs(lambda each: names.get(each, "the outgoing component")), label
        )

    def as_trace(self) -> Trace:
        counts, mixture = reading.mixtures(self._runner, self._states)
        parts, rows = reading.stacked(counts, mixture), slice(self._seen + 1, None)
        # A frame was learnt if it changed the model.
        learning = np.zeros(len(counts), bool)
        for part in parts.values():
            learning[1:] |= (part[1:] != part[:-1]).any(axis=tuple(range(1, part.ndim)))
        learning = learning[rows] | (not self._runner.rule.learning_map and not counts.any())
        parts = {name: part[rows] for name, part in parts.items()}
        k = counts[rows].astype(np.int64)
        return Trace(
            self.values, self.labels == 255, learning, k, why=self._why, arithmetic=self._steps, **parts
        )

    def _why(self, index: int) -> str:
        index, rule = range(len(self.values))[index], self._runner.rule
        opening = label_words(self.labels[index])
        if not self._seen + index and (rule.has_gate() or rule.has_own_words()):
            return f"{opening} this is the first frame, so there is nothing to compare it with."
        foreground, states = bool(self.labels[index]), (self._before(index), self._before(index + 1))
        before, after = (reading.mixtures(self._runner, state)[1] for state in states)
        reason = reading.against_gates(self.values[index], before, after, rule.spherical, foreground)
        if rule.has_own_words():
            pixels, x = (self._runner.unpack(state)[0] for state in states), Colour(*self.values[index])
            with blaming(f"{rule.name} can't explain this label", [rule.update.__code__.co_filename]):
                words = rule.explain_label(self._runner.settings, *pixels, x, foreground)
            return Why(f"{opening} {words}", reason.channel)
        if rule.has_gate():
            return Why(f"{opening} {reason}", reason.channel)
        runs = [run for run in self.watch(index).runs if run.depth == 0]
        return f"{opening} the rule says so." + "".join(f" Line {run.line} {run.text}." for run in runs[-1:])

    def _steps(self, index: int) -> list[Step]:
        return as_steps(self.watch(index).runs, self.source)


def oldest_first(pixel: Record) -> list[Record]:
    return sorted(pixel.components, key=lambda component: component.born)


def label_words(label: int) -> str:
    if label == SHADOW:
        return "Background: it is taken for a shadow. Otherwise"
    return "Foreground:" if label else "Background:"
