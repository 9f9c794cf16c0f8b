"""Puts the session's traces, masks and truth together into looks."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from mogstudio.common import Array, Pixel
from mogstudio.experiments.experiment import Pane
from mogstudio.gui.jobs import Job
from mogstudio.gui.session import Session
from mogstudio.inspection.inspected_pixel import InspectedPixel, Look
from mogstudio.inspection.label_explanation import SOME_STEP, FinalLabel, explain, find_cause, outcome_at
from mogstudio.inspection.pixel_trace import trace_of_labels
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.rule import Rule
from mogstudio.replay.engine.requests import PaneResult

_LABEL_UPDATES = 12
"""How often the strip of labels is redrawn while the clip is being scored."""


@dataclass(frozen=True, eq=False)
class Labels:
    """A pixel's final and true labels in each frame, or NOT_YET."""

    final: Array
    truth: Array


class Follower:
    """`changed` is called when a look would now say more."""

    def __init__(self, session: Session, changed: Callable[[], object]) -> None:
        self._session = session
        self._held: dict[tuple[int, Pixel | None], InspectedPixel] = {}
        self._causes: dict[tuple[int, Pixel], Job[str]] = defaultdict(lambda: Job(session.tasks, changed))
        self._labels: tuple[object, Labels] | None = None
        self._reasons: dict[object, Job[str]] = defaultdict(lambda: Job(session.tasks, changed))
        session.clip_changed.connect(self._held.clear)
        session.clip_changed.connect(self._reasons.clear)
        session.index_changed.connect(self._causes.clear)

    def look(self, position: int, pin: Pixel | None = None) -> Look:
        """The pane at `position`, at the selected pixel or at a pin."""
        session = self._session
        index, panes, pixel = session.index, session.experiment.panes, pin or session.pixel
        pane = panes[position] if position < len(panes) else None
        if note := self._obstacle(pane, pixel):
            self._held.pop((position, pin), None)
            return Look(index, note=note)
        assert pane and pane.recipe and pixel
        history, stale = self._subject(position, pin, pane.recipe, pixel)
        subject = history
        behind = stale or history is None or index >= len(history.trace)
        if behind and (present := self._present(pane.recipe, pixel)):
            subject, history, stale = present, None if stale else history, False
        if subject is None or not 0 <= (row := index - subject.trace.start) < len(subject.trace):
            return Look(index, subject, note=self._wait(position), stale=stale, history=history)
        trace, why = subject.trace, self.why((position, pin), subject, row)
        method, result = pane.recipe.method, self._result(position)
        if not (method.repeatable or method.readable) and result and result.final and result.raw is not None:
            # The trace is of another run, and the sentence is about the pane's.
            trace = trace_of_labels(method, trace.values[row, None], result.raw[None, pixel[1], pixel[0]])
            row, why = 0, ""
        verdict = explain(trace, row, None if stale else self._outcome(position, pane, pixel), why)
        return Look(index, subject, verdict, stale=stale, playing=session.playing, history=history)

    def why(self, asker: object, subject: InspectedPixel, row: int) -> str:
        """A rule that has no gate is explained by the line that decided, which takes a job to trace."""
        method, trace, job = subject.recipe.method, subject.trace, self._reasons[asker]
        if not issubclass(method, Rule) or method.has_own("gate") or method.sees_neighbours:
            return trace.why(row)
        if not self._session.playing:
            job.ask((subject, row), lambda _: trace.why(row))
        found = job.value if job.key == (subject, row) else ""
        return found or f"{'Foreground' if trace.foreground[row] else 'Background'}: the rule says so."

    def counters(self, position: int) -> Mapping[str, int]:
        """Of all pixels, up to the frame on screen."""
        display, panes = self._session.display, self._session.experiment.panes
        if not (display and position < len(panes)) or display.order.looks != panes:
            return {}
        result = display.view.results[position]
        return result.counters if result.final else {}

    def labels(self, position: int) -> Labels | None:
        session = self._session
        panes, pixel = session.experiment.panes, session.pixel
        score_pass = session.score_pass(panes[position]) if position < len(panes) else None
        if not (score_pass and pixel):
            return None
        key = score_pass, pixel, score_pass.done * _LABEL_UPDATES // len(score_pass.truth.clip)
        if self._labels is None or self._labels[0] != key:
            self._labels = key, Labels(score_pass.history(*pixel), score_pass.truth.history(*pixel))
        return self._labels[1]

    def _obstacle(self, pane: Pane | None, pixel: Pixel | None) -> str:
        if self._session.live:
            return "A live camera keeps no history. Pause it, or click a pixel, to inspect what it recorded."
        if self._session.clip is None:
            return "Open a clip, then click a pixel to see why it got its label."
        if pane is None:
            return "Add a method, then click a pixel to see why it got its label."
        if pane.recipe is None:
            return f"{pane.title} holds masks from another program, so there is no model to read."
        return "" if pixel else "Click a pixel in any pane to see why it got its label."

    def _wait(self, position: int) -> str:
        result = self._result(position)
        if result and result.error:
            return "This frame has no label. The method's pane says why."
        return "Following this pixel through the clip…"

    def _subject(
        self, position: int, pin: Pixel | None, recipe: Recipe, pixel: Pixel
    ) -> tuple[InspectedPixel | None, bool]:
        """The subject, and whether it only stands in until the right one comes."""
        session, held = self._session, self._held.get((position, pin))
        clip, traces, panes = session.clip, session.traces, session.experiment.panes
        trace, traced = None, recipe
        if traces and traces.request.clip is clip:
            if (recipe, pixel) not in traces.found:
                # A drag may stay ahead of every trace, so the newest for this pane has to do.
                earlier = sum(
                    bool(pane.recipe and pane.recipe.name == recipe.name) for pane in panes[:position]
                )
                alike = [each for each in traces.request.recipes if each.name == recipe.name]
                traced = next(iter(alike[earlier:]), recipe)
            trace = traces.found.get((traced, pixel))
        if trace is None or clip is None:
            return (held, True) if held and held.recipe.name == recipe.name else (None, False)
        if held is None or held.trace is not trace:
            kept = None, *session.pins
            for gone in [each for each in self._held if each[0] >= len(panes) or each[1] not in kept]:
                del self._held[gone]
                self._reasons.pop(gone, None)
            held = self._held[position, pin] = InspectedPixel(trace, traced, clip, pixel)
        return held, traced != recipe

    def _present(self, recipe: Recipe, pixel: Pixel) -> InspectedPixel | None:
        """This frame alone, for a method whose history is slow to come."""
        session, traces = self._session, self._session.traces
        trace = (
            traces.present.get((recipe, pixel)) if traces and traces.request.clip is session.clip else None
        )
        if trace is None or trace.start != session.index:
            return None
        return InspectedPixel(trace, recipe, session.clip, pixel)

    def _result(self, position: int) -> PaneResult | None:
        """The pane's part of the display, if that is of this frame and these settings."""
        session, display = self._session, self._session.display
        if not display or display.order.clip is not session.clip or display.order.index != session.index:
            return None
        looks, source = display.order.looks, session.experiment.panes[position].source
        return (
            display.view.results[position]
            if position < len(looks) and looks[position].source == source
            else None
        )

    def _outcome(self, position: int, pane: Pane, pixel: Pixel) -> FinalLabel | None:
        result, display = self._result(position), self._session.display
        if not (result and display and pane.recipe):
            return None
        ignored = display.order.clip.ignored
        outcome = outcome_at(pane.recipe, result, display.view.truth, pixel, ignored)
        if outcome and outcome.cause == SOME_STEP and not self._session.playing:
            job, recipe = self._causes[position, pixel], pane.recipe
            job.ask(result, lambda _: find_cause(recipe, result, pixel, ignored))
            return replace(outcome, cause=(job.current and job.value) or SOME_STEP)
        return outcome
