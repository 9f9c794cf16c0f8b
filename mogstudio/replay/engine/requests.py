"""What the window asks of an engine, and what it gets back. All are frozen values."""

from dataclasses import dataclass, field

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array
from mogstudio.methods.method import Method
from mogstudio.methods.readings import Map
from mogstudio.replay.sources import MaskSource

BACKGROUND_VIEW = "background"


def read_view(model: Method, view: str) -> Array | Map:
    """BACKGROUND_VIEW or one of the model's maps."""
    return model.background() if view == BACKGROUND_VIEW else model.maps()[view]


@dataclass(frozen=True)
class PaneRequest:
    source: MaskSource
    model_view: str | None = None
    """BACKGROUND_VIEW or one of the method's maps, if the pane shows the model itself."""


@dataclass(frozen=True, eq=False)
class Request:
    """Requests are told apart by identity, and the newest wins."""

    clip: ScopedClip
    """From one request to the next its truth, ignored regions and start may change, but not its frames."""
    index: int
    panes: tuple[PaneRequest, ...]
    playing: bool = False
    visible: tuple[range, range] | None = None
    """The rows and columns in sight, when zoomed in. A small region is previewed at full detail."""


@dataclass(frozen=True, eq=False)
class PaneResult:
    """One pane's part of a `FrameResult`. With no mask and no error, it is on its way unless `final`."""

    mask: Array | None = None
    raw: Array | None = None
    seen: Array | None = None
    """The frame after pre-processing."""
    model: Array | Map | None = None
    final: bool = False
    error: Exception | None = None
    counters: dict[str, int] = field(default_factory=dict)
    """The model's counters after this frame. A preview has none."""


@dataclass(frozen=True)
class PaneStatus:
    """How a pane's work is going."""

    compiling: bool = False
    progress: float = 0.0
    """How far its exact run is toward the frame asked for, from 0 to 1."""
    ms_per_frame: float | None = None


@dataclass(frozen=True, eq=False)
class FrameResult:
    request: Request
    frame: Array | None
    truth: Array | None
    results: tuple[PaneResult, ...]
    error: Exception | None = None
    """Why the frame or its truth can't be read."""

    @property
    def errors(self) -> list[Exception | None]:
        """The frame's, and then each pane's."""
        return [self.error, *(result.error for result in self.results)]

    @property
    def final(self) -> bool:
        return all(result.final for result in self.results)
