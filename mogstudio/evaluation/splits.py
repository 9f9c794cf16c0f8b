"""Dividing the truth into what a search tunes on and what is held out: one split, or cross-validation."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from mogstudio.common import Array
from mogstudio.errors import Refusal
from mogstudio.evaluation.scores import ScoredClip

Folds = int | str | None
"""A number of folds, `LEAVE_ONE_OUT`, or None for one split."""
LEAVE_ONE_OUT = "leave-one-out"

_STRETCHES = 6
"""Neighbouring frames are nearly alike, so frames are held out in long stretches."""


@dataclass(frozen=True, eq=False)
class TruthPart:
    """Truth frames of one clip that are always on the same side of a split."""

    clip: int
    """The clip's position."""
    rows: Array
    """Of its `Score.frames`."""


@dataclass(frozen=True, eq=False)
class Split:
    parts: list[TruthPart]
    folds: list[list[TruthPart]]
    """What each search may not see. In cross-validation, each part is in exactly one."""
    description: str

    @property
    def cross_validated(self) -> bool:
        return len(self.folds) > 1

    @property
    def held_out_by_search(self) -> list[list[TruthPart]]:
        """Cross-validation ends with one more search, which sees all the truth."""
        return [*self.folds, []] if self.cross_validated else self.folds

    def without(self, held_out: Collection[TruthPart]) -> list[TruthPart]:
        return [part for part in self.parts if part not in held_out]


def split(
    clips: Sequence[ScoredClip],
    occupied: Sequence[Array],
    seed: int,
    folds: Folds = None,
    hold_out: Collection[int] = (),
    seen: Collection[int] = (),
) -> Split:
    """`occupied` says which of each clip's truth frames have foreground, and `hold_out` has positions.

    With neither `folds` nor `hold_out`, about a third is held out. The clips at the positions `seen`
    have steered the starting values, so they never are.
    """
    usable = {position: flags for position, flags in enumerate(occupied) if flags.any()}
    if not usable:
        raise Refusal("Tuning needs truth with some foreground in it, and this has none.")
    whole = [TruthPart(position, np.arange(len(flags))) for position, flags in usable.items()]
    unseen = [position for position in usable if position not in seen]
    if spoilt := [clips[each].label for each in (usable if folds else hold_out) if each in seen]:
        raise Refusal(
            f"The starting values were tuned on {', '.join(spoilt)}, so that truth can't be held out. "
            "Tune again from untuned values: give the clips in place of the tuned file or preset, as in "
            f"mogstudio tune CLIPS --method NAME {'--folds 2' if folds else '--hold-out CLIP'}, "
            "with --plugin FILE for a plugin. In the window, start from the defaults, not the sliders."
        )
    if not unseen:
        return Split(whole, [[]], "Nothing is held out, since the starting values were tuned on this truth.")
    if folds is not None:
        by_clip = len(whole) > 1 or folds == LEAVE_ONE_OUT
        return _clip_folds(clips, whole, folds, seed) if by_clip else _frame_folds(usable, int(folds))
    fewest = min(flags.sum() for flags in usable.values())
    if hold_out or len(whole) > 2 or (len(whole) == 2 and (fewest == 1 or len(unseen) == 1)):
        held = hold_out or Random(seed).sample(unseen, min(round(len(whole) / 3), len(unseen)))
        return _held_clips(clips, whole, [part for part in whole if part.clip in held])
    if fewest == 1:
        return Split(whole, [[]], "Nothing is held out, since only one truth frame has foreground.")
    held_out = [
        TruthPart(clip, _rows_in(flags, _STRETCHES, slice(1, None, 3))) for clip, flags in usable.items()
    ]
    tuning = [
        TruthPart(held.clip, np.setdiff1d(each.rows, held.rows))
        for each, held in zip(whole, held_out, strict=True)
    ]
    sizes = [sum(len(part.rows) for part in parts) for parts in (tuning, whole, held_out)]
    return Split(tuning + held_out, [held_out], "Tuned on {} of {} truth frames; {} held out.".format(*sizes))


def parse_folds(folds: object) -> Folds:
    text = str(folds).strip().lower()
    if folds is None:
        return None
    if text in (LEAVE_ONE_OUT, "loo"):
        return LEAVE_ONE_OUT
    if not text.isdecimal() or int(text) < 2:
        raise Refusal(f"The folds are a whole number from 2 up, or {LEAVE_ONE_OUT}, not {folds!r}.")
    return int(text)


def _held_clips(clips: Sequence[ScoredClip], whole: list[TruthPart], held: list[TruthPart]) -> Split:
    if not held:
        raise Refusal("The clips to hold out have no truth with foreground.")
    if len(held) == len(whole):
        raise Refusal("Every clip is held out, so none is left to tune on.")
    names = ", ".join(clips[part.clip].label for part in held)
    description = f"Tuned on {len(whole) - len(held)} of {len(whole)} clips; held out: {names}."
    return Split(whole, [held], description)


def _clip_folds(clips: Sequence[ScoredClip], whole: list[TruthPart], folds: int | str, seed: int) -> Split:
    """Stratified: each category's clips are dealt round the folds, in an order drawn by the seed."""
    count = len(whole) if folds == LEAVE_ONE_OUT else int(folds)
    if len(whole) < max(count, 2):
        raise Refusal(
            f"This cross-validation needs {max(count, 2)} clips with foreground in their truth, "
            f"and there {'is 1' if len(whole) == 1 else f'are {len(whole)}'}."
        )
    if count == len(whole):
        return Split(whole, [[part] for part in whole], f"Leave-one-out cross-validation over {count} clips.")
    order = sorted(Random(seed).sample(whole, len(whole)), key=lambda part: clips[part.clip].category)
    dealt = [sorted(order[fold::count], key=lambda part: part.clip) for fold in range(count)]
    return Split(whole, dealt, f"{count}-fold cross-validation over {len(whole)} clips.")


def _frame_folds(usable: Mapping[int, Array], count: int) -> Split:
    ((clip, flags),) = usable.items()
    if flags.sum() < count:
        raise Refusal(f"{count} folds need {count} truth frames with foreground, and this has {flags.sum()}.")
    parts = [TruthPart(clip, _rows_in(flags, count, slice(fold, fold + 1))) for fold in range(count)]
    description = f"{count}-fold cross-validation over stretches of one clip's {len(flags)} truth frames."
    return Split(parts, [[part] for part in parts], description)


def _rows_in(occupied: Array, stretches: int, chosen: slice) -> Array:
    """Frames with and without foreground are divided apart, so that each side gets some of both."""
    kinds = (np.flatnonzero(occupied), np.flatnonzero(~occupied))
    return np.concatenate([rows for kind in kinds for rows in np.array_split(kind, stretches)[chosen]])
