"""The components of a trace as individuals: when each lived, and which of a few colours it keeps."""

from dataclasses import dataclass, replace

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.readings import Mixture, Trace

COLOURS = 8


@dataclass(frozen=True, eq=False)
class Standing:
    """A mixture at one frame, with what tells its components apart."""

    mixture: Mixture
    names: list[str]
    """The numbers that the frame's sentence and arithmetic use; "out" for one that the frame removes."""
    colours: Array
    ages: Array
    order: Array
    """The slots, likeliest first."""
    before: bool
    """Whether this is the model before the frame, and not after it."""


class ComponentTracks:
    def __init__(self, trace: Trace, keeps_samples: bool = False) -> None:
        self._trace, self._keeps_samples = trace, keeps_samples
        born = trace.born[np.arange(trace.born.shape[1]) < trace.k[:, None]]
        rows = np.repeat(np.arange(len(trace)), trace.k)
        self._eldest = born.min(initial=0)
        self._first = np.full(born.max(initial=0) - self._eldest + 1, len(trace))
        last = np.full(len(self._first), -1)
        np.minimum.at(self._first, born - self._eldest, rows)
        np.maximum.at(last, born - self._eldest, rows)
        self._colours = np.zeros(len(last), np.int8)
        self._colours[last >= 0] = _share_colours(last[last >= 0].tolist())

    def colours(self, born: Array) -> Array:
        return self._colours[born - self._eldest]

    def after(self, index: int) -> Standing:
        return self._standing(index, index)

    def judging(self, index: int) -> Standing:
        """The model that labelled this frame. A trace has none before its first row, so that stands in."""
        return self._standing(max(index - 1, 0), index)

    def _standing(self, row: int, index: int) -> Standing:
        mixture = self._trace.mixture(row)
        if self._keeps_samples:  # a frame's matches are in its own row
            mixture = replace(mixture, in_background=self._trace.mixture(index).in_background)
        numbers = {born: str(slot) for slot, born in enumerate(self._trace.mixture(index).born.tolist(), 1)}
        names = [numbers.get(born, "out") for born in mixture.born.tolist()]
        ages = index - self._first[mixture.born - self._eldest]
        return Standing(mixture, names, self.colours(mixture.born), ages, self._trace.order(row), row < index)


def _share_colours(deaths: list[int]) -> list[int]:
    """In order of birth, each takes the colour that has been free longest, or that will be free soonest."""
    taken_until, colours = [-1] * COLOURS, []
    for death in deaths:
        colour = taken_until.index(min(taken_until))
        taken_until[colour] = max(taken_until[colour], death)
        colours.append(colour)
    return colours
