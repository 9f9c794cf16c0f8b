"""Dividing the truth into a part to tune on and a part to hold out."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.evaluation.scores import Score, ScoredClip, overall_means

Part = dict[int, Array]
"""By a subject's position, the rows of its `Score.frames` that belong to the part."""

_STRETCHES = 6
"""Neighbouring frames are nearly alike, so frames are held out in long stretches."""


@dataclass(frozen=True, eq=False)
class Split:
    tuning: Part
    held_out: Part
    description: str


def split(subjects: Sequence[ScoredClip], scores: Sequence[Score], seed: int) -> Split:
    """Hold out about a third. Only where the truth has foreground matters, so any method's `scores` do."""
    occupied = [score.frames[:, 0] + score.frames[:, 2] > 0 for score in scores]
    usable = [position for position, flags in enumerate(occupied) if flags.any()]
    if not usable:
        raise InputError("Tuning needs truth with some foreground in it, and this has none.")
    every = {position: np.arange(len(occupied[position])) for position in usable}
    if len(usable) > 2 or (len(usable) == 2 and min(occupied[each].sum() for each in usable) == 1):
        held = sorted(Random(seed).sample(usable, round(len(usable) / 3)))
        names = ", ".join(subjects[position].scoped.name for position in held)
        return Split(
            {position: rows for position, rows in every.items() if position not in held},
            {position: every[position] for position in held},
            f"Tuned on {len(usable) - len(held)} of {len(usable)} clips; held out: {names}.",
        )
    if occupied[usable[0]].sum() == 1:
        return Split(every, {}, "Nothing is held out, since only one truth frame has foreground.")
    held_out = {each: _held_rows(occupied[each]) for each in usable}
    tuning = {each: np.setdiff1d(every[each], held_out[each]) for each in usable}
    sizes = [sum(map(len, part.values())) for part in (tuning, every, held_out)]
    return Split(tuning, held_out, "Tuned on {} of {} truth frames; {} held out.".format(*sizes))


def _held_rows(occupied: Array) -> Array:
    """Frames with and without foreground are divided apart, so that both parts get some of each."""
    kinds = (np.flatnonzero(occupied), np.flatnonzero(~occupied))
    return np.concatenate([rows for kind in kinds for rows in np.array_split(kind, _STRETCHES)[1::3]])


def f_measure(part: Part, subjects: Sequence[ScoredClip], scores: dict[int, Score]) -> float | None:
    """The overall F within a part, from one recipe's score on each subject."""
    videos = [
        (subjects[position].category, {"f": scores[position].counts_in(rows).f_measure})
        for position, rows in part.items()
    ]
    return overall_means(videos)["f"] if videos else None
