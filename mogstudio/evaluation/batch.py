"""Scoring many sources on many clips: on all cores or on a cluster, resuming after an interruption."""

from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from threading import Event
from typing import Self

from mogstudio.common import Progress, no_progress
from mogstudio.errors import Cancelled
from mogstudio.evaluation.cluster import Cluster
from mogstudio.evaluation.journal import Journal
from mogstudio.evaluation.progress import share_of
from mogstudio.evaluation.scores import Score, ScoredClip, check_scorable, score_sources, scoring_stream
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.threads import thread_count
from mogstudio.replay.sources import MaskSource
from mogstudio.replay.stream import Stream, passes

KEEP_BYTES = 768 << 20
"""Decoded frames that a batch may hold, to spare decoding them for each pass."""
_CORES_PER_CLIP = 2
"""One decodes while the other computes."""
_CLIPS_ON_CLUSTER = 64
_STEPS = 1000
"""Units of progress for each clip."""


class Batch:
    """Use it in a `with` block: leaving that without an error says that nothing is left to resume.

    `repeated` keeps decoded frames from one call of `score` to the next.
    """

    def __init__(
        self, subjects: Sequence[ScoredClip], scheduler: str | None = None, repeated: bool = False
    ) -> None:
        self.subjects = subjects
        self.resumed = 0
        """How many scores came from an earlier, interrupted batch."""
        self._repeated = repeated
        self._journals: dict[int, Journal] = {}
        self._streams: dict[int, Stream] = {}
        self._cluster = Cluster(scheduler) if scheduler else None
        width = _CLIPS_ON_CLUSTER if scheduler else thread_count() // _CORES_PER_CLIP
        self._width = max(1, min(width, len(subjects)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if self._cluster:
            self._cluster.close()
        if kind is None:
            for journal in self._journals.values():
                journal.clear()

    def score(
        self, plan: Sequence[Sequence[MaskSource]], progress: Progress = no_progress
    ) -> list[list[Score]]:
        """For each subject, the scores of its sources in `plan`. `progress` is called on this thread."""
        done = [0] * len(plan)
        total = _STEPS * sum(map(bool, plan))
        stopping = Event()

        def work(position: int) -> list[Score]:
            def report(steps: int, out_of: int) -> None:
                if stopping.is_set():
                    raise Cancelled
                done[position] = _STEPS * steps // out_of

            return self._score_subject(position, plan[position], report) if plan[position] else []

        progress(0, total)
        with ThreadPoolExecutor(self._width, thread_name_prefix="batch") as pool:
            jobs = [pool.submit(work, position) for position in range(len(plan))]
            try:
                pending = set(jobs)
                while pending:
                    finished, pending = wait(pending, 0.05, FIRST_EXCEPTION)
                    for job in finished:
                        job.result()
                    progress(sum(done), total)
            finally:
                stopping.set()
        return [job.result() for job in jobs]

    def _score_subject(self, position: int, sources: Sequence[MaskSource], progress: Progress) -> list[Score]:
        def preparing(done: int, total: int) -> None:
            progress(0, 1)

        progress(0, 1)
        scoped = self.subjects[position].scoped
        check_scorable(scoped)
        if position not in self._journals:
            self._journals[position] = Journal(scoped, preparing)
        journal = self._journals[position]
        scores: dict[MaskSource, Score] = {}
        for source in sources:
            if isinstance(source, Recipe) and (score := journal.recall(source, preparing)):
                scores[source] = score
        self.resumed += len(scores)
        missing = [source for source in sources if source not in scores]
        groups = passes(missing, scoped, 1 if self._cluster else self._width)
        if self._cluster:
            finished = self._cluster.score(self.subjects[position], groups, progress)
        else:
            finished = self._score_here(position, groups, progress)
        for group, results in finished:
            for source, score in zip(group, results, strict=True):
                scores[source] = score
                if isinstance(source, Recipe):
                    journal.record(source, score)
        progress(1, 1)
        return [scores[source] for source in sources]

    def _score_here(
        self, position: int, groups: list[list[MaskSource]], progress: Progress
    ) -> Iterator[tuple[list[MaskSource], list[Score]]]:
        scoped = self.subjects[position].scoped
        if not self._repeated:
            stream = scoring_stream(scoped, KEEP_BYTES // self._width if len(groups) > 1 else 0)
        elif position in self._streams:
            stream = self._streams[position]
        else:
            stream = self._streams[position] = scoring_stream(scoped, KEEP_BYTES // len(self.subjects))
        for number, group in enumerate(groups):
            yield group, score_sources(stream, group, share_of(progress, number, len(groups)))
