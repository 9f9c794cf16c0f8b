"""What the window shows, as the case that scores, sweeps and exports work on."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mogstudio.errors import InputError
from mogstudio.experiments.cases import Case, find_cases
from mogstudio.experiments.experiment import Pane
from mogstudio.gui.inspector import Inspector
from mogstudio.replay.engine.cached_clip import CachedClip

if TYPE_CHECKING:
    from mogstudio.gui.window import Window


def open_case(window: "Window") -> Case | None:
    """The open clip with the present settings and frame. If there is none, the status bar says so."""
    session = window.session
    if not (session.clip and session.replay):
        window.status.say("Pause the camera first." if session.live else "Open a clip first.")
        return None
    return Case(session.snapshot(), CachedClip(session.clip, session.replay.frames))


def cases_below(root: str, panes: Sequence[Pane]) -> list[Case]:
    """The methods' panes on every clip of a dataset. Loaded masks belong to one clip, so they stay out."""
    methods = tuple(pane for pane in panes if pane.recipe)
    if not methods:
        raise InputError("Loaded masks belong to one clip. Add a method to run on the dataset.")
    return [case.with_panes(methods) for case in find_cases(root)]


def left_out(panes: Sequence[Pane]) -> list[str]:
    """What to tell the user about `cases_below`."""
    return [
        f"{pane.title} is left out, since its masks belong to one clip." for pane in panes if not pane.recipe
    ]


def inspected_position(window: "Window") -> int:
    inspector = window.findChild(Inspector)
    assert inspector is not None
    return inspector.position
