"""Scoring many sources on many clips: on all cores or on a cluster, resuming after an interruption."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, nullcontext
from threading import Event
from typing import Any, Self

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Progress, no_progress, share_of
from mogstudio.errors import Cancelled
from mogstudio.evaluation.cluster import Cluster
from mogstudio.evaluation.journal import Journal, resumable
from mogstudio.evaluation.scores import Score, ScoredClip, check_scorable, score_sources, scoring_stream
from mogstudio.evaluation.screening import GridSample
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.threads import thread_count
from mogstudio.replay.sources import MaskSource
from mogstudio.replay.stream import Stream, passes

KEEP_BYTES = 768 << 20
"""Decoded frames that a batch may hold, to spare decoding them for each pass."""
_MOST_KEPT_CLIPS = 8
_CORES_PER_CLIP = 2
"""One decodes while the other computes."""
_MOST_CLIPS_ON_CLUSTER = 64
_STEPS = 1000
"""Units of progress for each clip."""

_Passes = Iterator[tuple[list[MaskSource], list[Score]]]


class Batch:
    """Use it in a `with` block: leaving that without an error says that nothing is left to resume.

    A clip is open only while it is worked on. With `repeated`, a few clips keep their decoded frames from
    one call of `score` to the next.
    """

    def __init__(
        self, clips: Sequence[ScoredClip], scheduler: str | None = None, repeated: bool = False
    ) -> None:
        self.clips = clips
        self._scheduler = scheduler
        self._keeps = repeated and len(clips) <= _MOST_KEPT_CLIPS
        self._journals: dict[int, Journal] = {}
        self._streams: dict[int, Stream] = {}
        self._samples: dict[int, GridSample] = {}
        self._width = max(1, min(thread_count() // _CORES_PER_CLIP, len(clips)))

    @property
    def resumed(self) -> int:
        """How many scores came from an earlier, interrupted batch."""
        return sum(journal.resumed for journal in self._journals.values())

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._entries = stack.enter_context(resumable())
            self._cluster = (
                stack.enter_context(closing(Cluster(self._scheduler))) if self._scheduler else None
            )
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *details: Any) -> None:
        self._streams.clear()
        self._samples.clear()
        self._stack.__exit__(*details)

    def score(
        self,
        plan: Mapping[int, Sequence[MaskSource]],
        finished: Callable[[int, list[Score]], object],
        progress: Progress = no_progress,
        samples: Mapping[int, int] | None = None,
    ) -> None:
        """Score the sources that `plan` has for each clip's position, and hand each clip's to `finished`.

        A clip in `samples` is scored on that many of its pixels. Both callbacks run on this thread.
        """
        done = {position: 0 for position, sources in plan.items() if sources}
        total, stopping = _STEPS * len(done), Event()

        def work(position: int) -> list[Score]:
            def report(steps: int, out_of: int) -> None:
                if stopping.is_set():
                    raise Cancelled
                done[position] = _STEPS * steps // max(out_of, 1)

            return self._score_clip(position, plan[position], (samples or {}).get(position, 0), report)

        progress(0, total)
        width = self._width
        if self._cluster and not samples:
            width = min(2 * self._cluster.wait_for_threads(progress), _MOST_CLIPS_ON_CLUSTER)
        with ThreadPoolExecutor(width, thread_name_prefix="batch") as pool:
            try:
                jobs = {pool.submit(work, position): position for position in done}
                while jobs:
                    for job in sorted(wait(jobs, 0.05, FIRST_COMPLETED).done, key=jobs.__getitem__):
                        finished(jobs.pop(job), job.result())
                    if self._cluster:
                        self._cluster.threads()
                    progress(sum(done.values()), total)
            finally:
                stopping.set()

    def _score_clip(
        self, position: int, sources: Sequence[MaskSource], pixels: int, progress: Progress
    ) -> list[Score]:
        progress(0, 1)
        holder = self._streams.get(position) or self._samples.get(position)
        with nullcontext(holder.scoped) if holder else self.clips[position].opened() as scoped:
            check_scorable(scoped)
            if position not in self._journals:
                self._journals[position] = Journal(scoped, self._entries, lambda *_: progress(0, 1))
            journal = self._journals[position]
            scores: dict[MaskSource, Score] = {}
            for source in sources:
                if isinstance(source, Recipe) and (score := journal.recall(source, pixels)):
                    scores[source] = score
            missing = [source for source in dict.fromkeys(sources) if source not in scores]
            if pixels:
                done = self._score_sample(position, scoped, pixels, missing, progress)
            elif self._cluster:
                done = self._cluster.score(self.clips[position], passes(missing, scoped), progress)
            else:
                done = self._score_here(position, scoped, passes(missing, scoped, self._width), progress)
            for group, results in done:
                for source, score in zip(group, results, strict=True):
                    scores[source] = score
                    if isinstance(source, Recipe):
                        journal.record(source, pixels, score)
        progress(1, 1)
        return [scores[source] for source in sources]

    def _score_here(
        self, position: int, scoped: ScopedClip, groups: list[list[MaskSource]], progress: Progress
    ) -> _Passes:
        if not self._keeps:
            stream = scoring_stream(scoped, KEEP_BYTES // self._width if len(groups) > 1 else 0)
        elif position in self._streams:
            stream = self._streams[position]
        else:
            stream = self._streams[position] = scoring_stream(scoped, KEEP_BYTES // len(self.clips))
        for number, group in enumerate(groups):
            yield group, score_sources(stream, group, share_of(progress, number, len(groups)))

    def _score_sample(
        self, position: int, scoped: ScopedClip, pixels: int, recipes: list[Any], progress: Progress
    ) -> _Passes:
        if recipes:
            if position not in self._samples:
                stream = self._streams.get(position) or scoring_stream(scoped)
                self._samples[position] = GridSample(stream, pixels)
            yield recipes, self._samples[position].score(recipes, progress)
