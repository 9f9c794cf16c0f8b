"""One source's score on one clip, and the means over categories and datasets."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from mogstudio.clips.scoped import ScopedClip
from mogstudio.clips.truth.imported_masks import open_masks
from mogstudio.common import Array, Progress, no_progress
from mogstudio.errors import InputError
from mogstudio.evaluation.counting import count_labels
from mogstudio.evaluation.metrics import COUNT_FIELDS, METRICS, Counts, mean
from mogstudio.replay.sources import ImportedMasks, MaskSource
from mogstudio.replay.stream import Stream

Metrics = dict[str, float | None]


class ScoredClip(Protocol):
    """A clip to score on. For a cluster it must pickle."""

    @property
    def label(self) -> str: ...

    @property
    def category(self) -> str: ...

    def opened(self) -> AbstractContextManager[ScopedClip]: ...


@dataclass(frozen=True, eq=False)
class Score:
    frames: Array
    """A row of `Counts` for each of the clip's `truth_indices`. 0 where there is no mask."""
    ms_per_frame: float | None
    """None for imported masks."""
    notices: tuple[str, ...] = ()
    """The clip's, after its frames and truth were read."""

    @cached_property
    def counts(self) -> Counts:
        return self.counts_in(slice(None))

    def counts_in(self, rows: slice | Array) -> Counts:
        return Counts(*self.frames[rows].sum(axis=0, dtype=np.int64).tolist())

    @property
    def metrics(self) -> Metrics:
        return {name: getattr(self.counts, name) for name in METRICS} | {"ms_per_frame": self.ms_per_frame}


def check_scorable(scoped: ScopedClip) -> None:
    if not len(scoped.truth_indices):
        if len(scoped.clip.truth_indices):
            raise InputError(f"{scoped.name} has no ground truth in the chosen frames: widen the range.")
        raise InputError(f"{scoped.name} has no ground truth: attach some, or label a few frames.")


def scoring_stream(scoped: ScopedClip, keep_bytes: int = 0) -> Stream:
    return Stream(scoped, scoped.truth_indices, with_truth=True, keep_bytes=keep_bytes, keep_shadows=True)


def score_sources(
    stream: Stream, sources: Sequence[MaskSource], progress: Progress = no_progress
) -> list[Score]:
    """Score the sources in one pass of a `scoring_stream`."""
    tallies = np.zeros((len(sources), len(stream.scoped.truth_indices), COUNT_FIELDS), np.int32)
    for row, moment in enumerate(stream.run(sources, count_labels, progress)):
        for tally, each in zip(tallies, moment.results, strict=True):
            if each is not None:
                tally[row] = each.as_tuple()
    times = [None if isinstance(each, ImportedMasks) else stream.ms_per_frame[each] for each in sources]
    notices = tuple(stream.scoped.clip.notices)
    return [Score(frames, ms, notices) for frames, ms in zip(tallies, times, strict=True)]


def frames_covered(source: ImportedMasks, scoped: ScopedClip, partial: bool) -> int:
    """How many of the scored frames have a mask. Without `partial`, all must."""
    missing = set(scoped.truth_indices) - set(open_masks(source.path, scoped).indices)
    if missing and (not partial or len(missing) == len(scoped.truth_indices)):
        raise InputError(
            f"{source.path} has no mask for {len(missing)} of the {len(scoped.truth_indices)} frames "
            f"that {scoped.name} is scored on; the first is frame {scoped.number(min(missing))}."
        )
    return len(scoped.truth_indices) - len(missing)


def category_means(videos: Sequence[tuple[str, Metrics]]) -> dict[str, Metrics]:
    """Each category's mean over its videos, from (category, metrics) pairs."""
    members = defaultdict(list)
    for category, metrics in videos:
        members[category].append(metrics)
    return {category: _means(each) for category, each in members.items()}


def overall_means(videos: Sequence[tuple[str, Metrics]]) -> Metrics:
    """The mean of the categories, as CDnet ranks methods."""
    return _means(list(category_means(videos).values()))


def _means(rows: Sequence[Metrics]) -> Metrics:
    return {name: mean(row[name] for row in rows) for name in rows[0]}
