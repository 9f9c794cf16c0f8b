"""A lesson is a series of experiments, each with a few words on what to look at."""

from dataclasses import dataclass, replace

from mogstudio.experiments.experiment import Experiment, Pixel
from mogstudio.inspection import inspector_state

TABS, CHANNELS = tuple(inspector_state.TABS), inspector_state.CHANNELS


@dataclass(frozen=True)
class LessonStep:
    experiment: Experiment
    title: str = ""
    text: str = ""
    inspected: int | None = None
    """The position of the inspector's pane."""
    tab: str = TABS[0]
    channel: str = CHANNELS[0]
    zoom: float = 1.0
    centre: Pixel | None = None
    """The source pixel that the zoom is about; None for the inspected one."""


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[LessonStep, ...]

    def spliced(self, start: int, stop: int, *steps: LessonStep) -> "Lesson":
        """With these steps in place of those from `start` up to `stop`."""
        return replace(self, steps=(*self.steps[:start], *steps, *self.steps[stop:]))
