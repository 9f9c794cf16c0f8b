"""Which frames are worth labelling: some from each part of the clip, where the methods disagree."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from mogstudio.common import Array

_WARM_UP = 0.1
"""The share of the clip that is passed over, since models disagree there only because they are new."""
_CANDIDATES = 12


def stretches(length: int, count: int) -> list[list[int]]:
    """Candidate frames from the middle of each of `count` equal stretches, so that no two picks are close."""
    edges = np.linspace(int(length * _WARM_UP), length, min(count, length) + 1)
    places = np.linspace(0.2, 0.8, _CANDIDATES)
    return [sorted({int(at) for at in start + places * (stop - start)}) for start, stop in pairwise(edges)]


def disagreement(masks: Sequence[Array]) -> float:
    """The share of pixels on which the masks differ. A lone mask is compared with an empty one."""
    if not masks:
        return 0.0
    agreed = np.bitwise_and.reduce(masks) if len(masks) > 1 else 0
    return float(np.mean(np.bitwise_or.reduce(masks) != agreed))


def suggest(candidates: Sequence[Sequence[int]], disagreements: Mapping[int, float]) -> list[int]:
    """One frame from each stretch. Of equals, the one nearest its middle."""

    def best(stretch: Sequence[int]) -> int:
        middle = stretch[len(stretch) // 2]
        return max(stretch, key=lambda index: (disagreements.get(index, 0), -abs(index - middle)))

    return sorted(set(map(best, candidates)))
