"""The request being worked on, and the exact results that have come in for it."""

import threading

from mogstudio.common import Array
from mogstudio.methods.readings import Map
from mogstudio.replay.engine.requests import PaneRequest, PaneResult, Request
from mogstudio.replay.engine.run import Run


class Job:
    """Shared by the presenter, which makes it, and the runner, which fills it."""

    def __init__(self, request: Request, runs: dict[PaneRequest, Run]) -> None:
        self.request = request
        self.runs = runs
        self.raws: dict[Run, Array] = {}
        self.models: dict[PaneRequest, Array | Map] = {}
        self.results: dict[PaneRequest, PaneResult] = {}
        self.arrived = threading.Event()
        self.collect()

    def collect(self) -> bool:
        """Take in the raw masks that exist by now, so that no eviction can lose them. True if any is new."""
        known = len(self.raws)
        for run in self.lacking_masks():
            if (raw := run.raw(self.request.index)) is not None:
                self.raws[run] = raw
        return len(self.raws) > known

    def failed(self, run: Run) -> bool:
        return run.failed_at <= self.request.index

    def lacking_masks(self) -> list[Run]:
        runs = dict.fromkeys(self.runs.values())
        return [run for run in runs if run not in self.raws and not self.failed(run)]

    def lacking_models(self) -> list[PaneRequest]:
        return [
            wanted
            for wanted, run in self.runs.items()
            if wanted.model_view and wanted not in self.models and not self.failed(run)
        ]

    @property
    def complete(self) -> bool:
        return not self.lacking_masks() and not self.lacking_models()
