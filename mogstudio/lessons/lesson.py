"""A lesson is a series of experiments, each with a few words on what to look at, and perhaps a question."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from mogstudio.clips.scope import Scope
from mogstudio.common import Pixel
from mogstudio.experiments.experiment import ClipSetup, Experiment, Pane
from mogstudio.experiments.plugin_files import on_newest_code
from mogstudio.inspection.inspector_state import InspectorState

PANE_GROUPS = ("original", "truth", "methods")
Answer = float | str


def reading_of(experiment: Experiment) -> ClipSetup:
    """The part of an experiment that decides how its clip is opened."""
    return replace(experiment.setup, scope=Scope(), panes=(), frame=None, pixel=None, pins=(), bookmarks=())


@dataclass(frozen=True)
class Question:
    """A prediction, or a task if it has a goal. The file holds no answer: the engine gives it."""

    text: str
    measure: str
    """One of `answers.MEASURES`."""
    frame: int | None = None
    """Where to measure, if not at the step's own frame. For a practice pixel, which of its values."""
    sliders: tuple[tuple[str, Answer], ...] = ()
    """The change that a prediction is about."""
    within: float = 0
    """How far a prediction may be from the engine's number."""
    at_least: float | None = None
    at_most: float | None = None
    becomes: str = ""
    """The label that a task asks for."""
    explanation: str = ""
    """Shown after a prediction, and when a task is done."""

    @property
    def is_task(self) -> bool:
        return bool(self.becomes) or self.at_least is not None or self.at_most is not None

    @property
    def kind(self) -> str:
        return "Task" if self.is_task else "Question"


@dataclass(frozen=True)
class LessonStep:
    experiment: Experiment
    title: str = ""
    text: str = ""
    inspected: int | None = None
    """The position of the inspector's pane."""
    inspector: InspectorState = field(default_factory=InspectorState)
    zoom: float = 1.0
    centre: Pixel | None = None
    """The source pixel that the zoom is about; None for the inspected one."""
    show_panes: tuple[str, ...] | None = None
    """Which of PANE_GROUPS are in sight; None for all."""
    show_sliders: tuple[str, ...] | None = None
    question: Question | None = None
    fill: str = ""
    """What fills the pictures' area: one of PANE_GROUPS, or "plot"."""
    plot_zoom: tuple[float, ...] = ()

    @property
    def inspected_pane(self) -> Pane:
        """The one named, or else the last whose model can be read, as in the inspector."""
        panes = self.experiment.panes
        readable = (pane for pane in reversed(panes) if pane.recipe and pane.recipe.method.readable)
        return next(readable, panes[0]) if self.inspected is None else panes[self.inspected]

    def with_newest_code(self) -> "LessonStep":
        """A student edits a rule file while the lesson is open, and no step may bring the old code back."""
        panes = tuple(map(on_newest_code, self.experiment.panes))
        return replace(self, experiment=replace(self.experiment, panes=panes))


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[LessonStep, ...]

    def spliced(self, start: int, stop: int, *steps: LessonStep) -> "Lesson":
        """With these steps in place of those from `start` up to `stop`."""
        return replace(self, steps=(*self.steps[:start], *steps, *self.steps[stop:]))

    def with_experiments(self, change: Callable[[Experiment], Experiment]) -> "Lesson":
        steps = (replace(step, experiment=change(step.experiment)) for step in self.steps)
        return replace(self, steps=tuple(steps))
