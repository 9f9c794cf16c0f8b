"""Quick masks from a sample of the pixels, shown until the exact run arrives."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress

from mogstudio.common import Array
from mogstudio.methods.threads import for_each
from mogstudio.replay.engine.frames import Feed, FrameStore, Sample
from mogstudio.replay.engine.job import Job
from mogstudio.replay.engine.requests import Request
from mogstudio.replay.engine.run import Run


class Previews:
    """For the presenter's thread. A preview run goes on from where it was, so playback keeps its pace."""

    def __init__(self, frames: FrameStore) -> None:
        self._frames = frames
        self._runs: dict[Run, Run] = {}

    def raws(self, job: Job, runs: list[Run], stale: Callable[[], bool]) -> dict[Run, Array]:
        """Full-size raw masks for those of `runs` that can be previewed without decoding or compiling."""
        request, index = job.request, job.request.index
        sample = self._sample(request)
        previews = {run: self._preview_of(run, request, sample) for run in runs if _can_preview(run)}
        for run, preview in self._runs.items():
            if previews.get(run) is not preview:
                self._frames.cache.forget(preview)
        self._runs = previews
        raws: dict[Run, Array] = {}
        waiting = deque(run for run, preview in previews.items() if self._at_hand(preview, index))

        def take_turns(thread: int) -> None:
            """Runs pass from thread to thread a step at a time, so that three share two cores evenly."""
            with suppress(IndexError):
                while not stale():
                    run = waiting.popleft()
                    preview = previews[run]
                    if (raw := preview.raw(index)) is not None:
                        raws[run] = sample.spread(raw, request.clip.height, request.clip.width)
                    elif not preview.error:
                        preview.advance(index)
                        waiting.append(run)

        for_each(take_turns, range(len(waiting)))
        return raws

    def _at_hand(self, preview: Run, index: int) -> bool:
        return preview.has(index) or self._frames.at_hand(preview.feed, preview.resume_point(index), index)

    def _preview_of(self, run: Run, request: Request, sample: Sample) -> Run:
        preview = self._runs.get(run)
        if preview and preview.feed.sample == sample:
            return preview
        assert run.pace is not None
        share = sample.shape[0] * sample.shape[1] / (request.clip.height * request.clip.width)
        return Run(run.recipe, request.clip, self._frames, run.pace * share, sample)

    def _sample(self, request: Request) -> Sample:
        coarse = self._frames.coarse
        if request.visible and self._frames.at_hand(Feed(), 0, request.index):
            rows, columns = request.visible
            if 0 < len(rows) * len(columns) <= coarse.shape[0] * coarse.shape[1]:
                return Sample(rows, columns)
        return coarse


def _can_preview(run: Run) -> bool:
    return run.recipe.method.pixelwise and run.pace is not None
