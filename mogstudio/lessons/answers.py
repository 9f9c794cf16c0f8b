"""Checking a student's prediction or task against the engine."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress, no_progress
from mogstudio.errors import InputError
from mogstudio.evaluation.counting import count
from mogstudio.evaluation.metrics import Counts
from mogstudio.experiments.cases import Case, open_scoped
from mogstudio.experiments.experiment import Experiment
from mogstudio.inspection.inspected_pixel import BLENDS
from mogstudio.inspection.pixel_trace import scoped_trace
from mogstudio.inspection.practice_pixel import parse_values, practise
from mogstudio.lessons.lab.marking import GAPS, find_mistakes, mistakes_in
from mogstudio.lessons.lesson import Answer, LessonStep, Question, reading_of
from mogstudio.methods.parameters import Parameter
from mogstudio.methods.readings import Trace
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.stream import Stream

LABELS = ("background", "foreground")
_TYPED_NUMBER = Parameter("Your answer", 0.0, -1e9, 1e9)


class StepResult:
    """What a step's inspected pane gives at its frame and pixel. Only what is asked for is computed."""

    def __init__(self, step: LessonStep, progress: Progress = no_progress, shown: Case | None = None) -> None:
        """`shown` is the clip in the window, whose frames are already decoded."""
        self._shown = shown
        self._step, self._progress = step, progress
        self._experiment, self._practice = step.experiment, step.inspector.practice
        self.blend = BLENDS.get(step.inspector.channel, BLENDS["grey"])

    @cached_property
    def clip(self) -> ScopedClip:
        shown, wanted = self._shown, self._experiment
        same_frames = shown and reading_of(shown.experiment) == reading_of(wanted)
        if shown and same_frames and shown.scoped.scope == wanted.scope:
            return shown.scoped
        return open_scoped(wanted)

    @cached_property
    def index(self) -> int:
        if self._practice:
            return min(self._step.inspector.practice_step or len(self.trace), len(self.trace)) - 1
        return 0 if self._experiment.frame is None else self.clip.index(self._experiment.frame)

    @property
    def recipe(self) -> Recipe:
        if (recipe := self._step.inspected_pane.recipe) is None:
            raise InputError("The question is about a model, and the inspected pane has none.")
        return recipe

    @cached_property
    def trace(self) -> Trace:
        if self._practice:
            return practise(self.recipe, parse_values(self._practice))
        return scoped_trace(self.clip, self.recipe, self._working_pixel, self._progress)

    @cached_property
    def mistakes(self) -> dict[int, str]:
        """Of the file as it is saved, since a pane goes on with the last version that ran."""
        code = self.recipe.code
        return mistakes_in(code.path) if code and code.path else find_mistakes(self.recipe)

    @cached_property
    def mask(self) -> Array:
        source = self._step.inspected_pane.source
        (moment,) = Stream(self.clip, [self.index]).run([source], progress=self._progress)
        if moment.results[0] is None:
            raise InputError("The inspected pane has no mask for the question's frame.")
        return moment.results[0]

    @property
    def label(self) -> str:
        if self._practice:
            return LABELS[int(self.trace.foreground[self.index])]
        return LABELS[int(self.mask[self._working_pixel[::-1]] > 0)]

    @property
    def counts(self) -> Counts:
        if (truth := self.clip.truth(self.index)) is None:
            raise InputError("The question asks for a score, and its frame has no truth.")
        return count(self.mask, truth)

    @property
    def foreground_run(self) -> int:
        """How many frames in a row, from this one on, the model labels the pixel foreground."""
        return int(np.argmin([*self.trace.foreground[self.index :], False]))

    def of_heaviest(self, values: Array) -> Array:
        if not self.trace.k[self.index]:
            raise InputError("The question is about a component, and this pixel has none.")
        return values[self.index, self.trace.mixture(self.index).weights.argmax()]

    @property
    def _working_pixel(self) -> tuple[int, int]:
        pixel = self._experiment.pixel and self.clip.working_pixel(*self._experiment.pixel)
        if pixel is None:
            raise InputError("The question is about a pixel, and its step has none inside the crop.")
        return pixel


@dataclass(frozen=True)
class Quantity:
    title: str
    sentence: str
    """Says the result, which stands for {}."""
    read: Callable[[StepResult], Answer | Array | None]
    hint: Callable[[StepResult], str] = lambda at: ""
    """For a task that is not done yet."""


MEASURES = {
    "label": Quantity("the pixel's label", "The method says {}.", lambda at: at.label),
    "frames": Quantity(
        "for how many frames it stays foreground", "Frames as foreground: {}.", lambda at: at.foreground_run
    ),
    "seconds": Quantity(
        "for how many seconds it stays foreground",
        "The method says foreground for {} s.",
        lambda at: at.foreground_run / at.clip.fps,
    ),
    "median": Quantity(
        "the median of its values so far",
        "The median is {}.",
        lambda at: float(np.median(at.trace.values[: at.index + 1] @ at.blend)),
    ),
    "components": Quantity("how many components it has", "Components: {}.", lambda at: at.trace.k[at.index]),
    "weight": Quantity(
        "its largest weight", "The weight is {}.", lambda at: at.of_heaviest(at.trace.weights)
    ),
    "mean": Quantity(
        "the mean of its heaviest component",
        "The mean is {}.",
        lambda at: at.of_heaviest(at.trace.means) @ at.blend,
    ),
    "sigma": Quantity(
        "σ of its heaviest component", "σ is {}.", lambda at: at.of_heaviest(at.trace.sigmas) @ at.blend
    ),
    "precision": Quantity("the frame's precision", "The precision is {}.", lambda at: at.counts.precision),
    "recall": Quantity("the frame's recall", "The recall is {}.", lambda at: at.counts.recall),
    "F": Quantity("the frame's F-measure", "F is {}.", lambda at: at.counts.f_measure),
    "gaps": Quantity(
        "how many of the lab's gaps are right, from the first",
        "All gaps up to GAP {} are right.",
        lambda at: min(min(at.mistakes), GAPS) - 1 if at.mistakes else GAPS,
        lambda at: next(iter(at.mistakes.values()), ""),
    ),
}


@dataclass(frozen=True)
class Feedback:
    correct: bool
    text: str
    shown: LessonStep
    """The view in which the student can see the result."""


def asked_view(step: LessonStep, question: Question) -> LessonStep:
    """The step at the question's frame, with the question's sliders."""
    experiment, inspector = step.experiment, step.inspector
    for slider, value in question.sliders:
        experiment = experiment.with_slider(slider, value)
    if question.frame is not None and inspector.practice:
        inspector = replace(inspector, practice_step=question.frame)
    elif question.frame is not None:
        experiment = replace(experiment, frame=question.frame)
    return replace(step, experiment=experiment, inspector=inspector)


def measured(at: StepResult, measure: str) -> Answer:
    """Rounded as it is shown, so that what the student reads is what is checked. An undefined score is 0."""
    value = MEASURES[measure].read(at)
    return value if isinstance(value, str) else round(float(0 if value is None else value), 3)


def check_prediction(
    step: LessonStep, given: str, progress: Progress = no_progress, shown: Case | None = None
) -> Feedback:
    question = step.question
    assert question is not None
    view = asked_view(step.with_newest_code(), question)
    guess = given if question.measure == "label" else typed_number(given)
    result = measured(StepResult(view, progress, shown), question.measure)
    if isinstance(result, str) or isinstance(guess, str):
        correct = guess == result
    else:
        correct = abs(guess - result) <= question.within + 1e-9
    words = ("Correct." if correct else "Not correct.", _sentence(question, result), question.explanation)
    return Feedback(correct, " ".join(words).strip(), view)


def check_task(
    step: LessonStep, present: Experiment, progress: Progress = no_progress, shown: Case | None = None
) -> Feedback:
    """The student's values count. The clip, frame and pixel are the step's, wherever the student has gone."""
    question, wanted = step.question, step.inspected_pane
    assert question is not None
    position = step.experiment.panes.index(wanted)
    pane = present.panes[position] if position < len(present.panes) else None
    if not (pane and pane.recipe and wanted.recipe and pane.recipe.name == wanted.recipe.name):
        raise InputError(
            f"The task is about {wanted.title}, which has moved. Click the step to bring it back."
        )
    own = replace(step, experiment=replace(step.experiment, panes=present.panes), inspected=position)
    view = asked_view(own, question)
    at = StepResult(view, progress, shown)
    result = measured(at, question.measure)
    if isinstance(result, str):
        done = result == question.becomes
    else:
        low, high = question.at_least, question.at_most
        done = (-math.inf if low is None else low) <= result <= (math.inf if high is None else high)
    if not done:
        return Feedback(
            False, f"Not yet. {MEASURES[question.measure].hint(at) or _sentence(question, result)}", view
        )
    return Feedback(True, f"Done. {_sentence(question, result)} {question.explanation}".strip(), view)


def model_answer(step: LessonStep, progress: Progress = no_progress) -> str:
    """For the teacher's key."""
    question = step.question
    assert question is not None
    if question.is_task:
        return question.explanation
    result = measured(StepResult(asked_view(step, question), progress), question.measure)
    return f"{_sentence(question, result)} {question.explanation}".strip()


def typed_number(text: str) -> float:
    try:
        return float(str(_TYPED_NUMBER.parse(text)))
    except InputError as error:
        raise InputError("Type a number, such as 12 or 0.5.") from error


def _sentence(question: Question, result: Answer) -> str:
    return MEASURES[question.measure].sentence.format(result if isinstance(result, str) else f"{result:g}")
