"""What the window shows, as the case that scores, sweeps and exports work on."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress, no_progress
from mogstudio.errors import InputError
from mogstudio.experiments.cases import Case, dataset_cases
from mogstudio.experiments.experiment import Experiment, Pane
from mogstudio.gui.inspector import Inspector
from mogstudio.replay.frames import Feed, FrameStore

if TYPE_CHECKING:
    from mogstudio.gui.window import Window


def open_case(window: "Window") -> Case | None:
    """The open clip with the present settings and frame. If there is none, the status bar says so."""
    session = window.session
    if not (session.clip and session.replay):
        window.status.say("Pause the camera first." if session.live else "Open a clip first.")
        return None
    frames = session.replay.frames
    return Case(session.snapshot(), _CachedClip(session.clip, frames) if frames.fits else session.clip)


def cases_below(root: str, panes: Sequence[Pane]) -> list[Case]:
    """The methods' panes on every clip of a dataset. Loaded masks belong to one clip, so they stay out."""
    methods = tuple(pane for pane in panes if pane.recipe)
    if not methods:
        raise InputError("Loaded masks belong to one clip. Add a method to run on the dataset.")
    return dataset_cases(Experiment(panes=methods), root)


def left_out(panes: Sequence[Pane]) -> list[str]:
    """What to tell the user about `cases_below`."""
    return [
        f"{pane.title} is left out, since its masks belong to one clip." for pane in panes if not pane.recipe
    ]


def inspected_position(window: "Window") -> int:
    inspector = window.findChild(Inspector)
    assert inspector is not None
    return inspector.position


class _CachedClip(ScopedClip):
    """Takes the frames that the window has decoded already. It still works after the window lets them go."""

    def __init__(self, shown: ScopedClip, frames: FrameStore) -> None:
        super().__init__(shown.clip, shown.scope)
        self._shown, self._store = shown, frames
        self.resident_bytes = len(self) * self.width * self.height * 3

    def read(self, start: int, stop: int) -> Array:
        if not (start < stop and self._store.at_hand(Feed(), start, stop - 1)):
            return super().read(start, stop)
        parts = []
        while start < stop:
            parts.append(self._store.following(Feed(), start)[: stop - start])
            start += len(parts[-1])
        return np.concatenate(parts)

    def starting_background(self, progress: Progress = no_progress) -> Array | None:
        return self._shown.starting_background(progress)
