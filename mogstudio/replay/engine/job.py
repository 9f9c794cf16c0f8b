"""The request being worked on, and the results that have come in for it."""

import math
import threading
from collections.abc import Collection

from mogstudio.common import Array
from mogstudio.methods.readings import Map
from mogstudio.replay.engine.previews import Ladder
from mogstudio.replay.engine.requests import PaneRequest, PaneResult, Request
from mogstudio.replay.engine.run import Run


class FrameJob:
    """Shared by the presenter, which makes it, and the dispatcher, which fills it."""

    def __init__(self, request: Request, runs: dict[PaneRequest, Run]) -> None:
        self.request = request
        self.runs = runs
        self.raws: dict[Run, Array] = {}
        self.models: dict[PaneRequest, Array | Map] = {}
        self.results: dict[PaneRequest, PaneResult] = {}
        self.ladders: dict[Run, Ladder] = {}
        self.awaited: Collection[Run] = ()
        """The runs that are due so soon that the first result waits for them."""
        self.held_until = math.inf
        """Until this time the dispatcher works on `awaited` only, and leaves the cores to the previews."""
        self.unreadable = False
        """Whether the frame, its truth or an imported mask couldn't be read."""
        self.arrived = threading.Event()
        self.collect()

    def collect(self) -> bool:
        """Take in the raw masks that exist by now, so that no eviction can lose them. True if any is new."""
        known = len(self.raws)
        for run in dict.fromkeys(self.runs.values()):
            if run not in self.raws and (raw := run.raw(self.request.index)) is not None:
                self.raws[run] = raw
        return len(self.raws) > known

    def failed(self, run: Run) -> bool:
        return run.failed_at <= self.request.index

    def lacking_models(self, run: Run) -> list[PaneRequest]:
        return [wanted for wanted in self.showing_model(run) if wanted not in self.models]

    def showing_model(self, run: Run) -> list[PaneRequest]:
        return [wanted for wanted, each in self.runs.items() if each is run and wanted.model_view]

    def lacking(self) -> list[Run]:
        """The runs that still owe a mask or a view of their model."""
        runs = (run for run in dict.fromkeys(self.runs.values()) if not self.failed(run))
        return [run for run in runs if run not in self.raws or self.lacking_models(run)]
