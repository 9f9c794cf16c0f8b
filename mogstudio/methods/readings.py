"""What can be read from a model: one pixel now, one pixel over time, and maps of all pixels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np

from mogstudio.common import GREY, Array


@dataclass(frozen=True, eq=False)
class Mixture:
    """One pixel's k components, oldest first. Colours and spreads are (k, 3), in grey levels.

    Args:
        weights: Each one's share of the weight.
        means: Their colours.
        sigmas: Their standard deviations.
        gates: How far from the mean, in each channel, a value still matches.
        counts: How many values each has learnt.
        born: How many frames the model had seen when it made each. It tells components apart.
        in_background: Whether each is in the background set.
    """

    weights: Array
    means: Array
    sigmas: Array
    gates: Array
    counts: Array
    born: Array
    in_background: Array

    def __len__(self) -> int:
        return len(self.weights)


def merits(mixture: Mixture) -> Array:
    """w/σ, or NaN for a component that has no spread."""
    sigmas = mixture.sigmas @ np.array(GREY, np.float32)
    return mixture.weights / np.where(sigmas > 0, sigmas, np.nan)


@dataclass(frozen=True, eq=False)
class Reading:
    """One pixel's model at one frame.

    Args:
        mixture: Its components.
        reason: One sentence, with the numbers, that begins "Foreground: " or "Background: ".
        learning: Whether it learnt that frame.
    """

    mixture: Mixture
    reason: str
    learning: bool = True


@dataclass(frozen=True, eq=False)
class Map:
    """A number for each pixel: (H, W) `values`, to show with a colour bar from `low` to `high`."""

    values: Array
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Smoothing:
    """The smoothing of one frame. It has no centres if there is no box, or too little foreground."""

    raw: Array
    mask: Array
    """The result: `raw` with the filled pixels set."""
    boxes: Array
    """(n, 4): left, top, right and bottom, the last two exclusive."""
    kept: Array
    """(m, 3) colours that fill, largest cluster first."""
    dropped: Array
    """(0 or 1, 3): the smallest cluster's colour."""

    @property
    def filled(self) -> Array:
        """(H, W) bool."""
        return self.mask != self.raw


@dataclass(frozen=True)
class Step:
    """One line of an update's arithmetic: its `title`, its `formula`, and that with the `numbers` put in."""

    title: str
    formula: str
    numbers: str


class Why(str):
    """A reason that gives the numbers of one channel, which a plot should then show. Red is 0."""

    channel: int | None

    def __new__(cls, text: str, channel: int | None = None) -> "Why":
        made = super().__new__(cls, text)
        made.channel = channel
        return made


@dataclass(frozen=True, eq=False)
class Trace:
    """One pixel through n frames. Row i is the model after frame i.

    `weights`, `means`, `sigmas`, `gates`, `counts`, `born` and `in_background` are those of `Mixture`,
    stacked to (n, K, ...) and valid in the first `k[i]` slots of row i.

    Args:
        values: The pixel's (n, 3) colours.
        foreground: The raw labels, before smoothing and filters.
        learning: Whether each frame was learnt.
        k: The number of components.
        why: From a row to the sentence that explains its label.
        arithmetic: From a row to the steps of its update.
        start: The clip's index of row 0.
        own_order: For a rule that sorts its components, each row's slots in that order.
        state: For a rule, each number in the pixel's state after each frame, by the field's name.
    """

    values: Array
    foreground: Array
    learning: Array
    k: Array
    weights: Array
    means: Array
    sigmas: Array
    gates: Array
    counts: Array
    born: Array
    in_background: Array
    why: Callable[[int], str] = field(repr=False)
    arithmetic: Callable[[int], Sequence[Step]] = field(default=lambda index: (), repr=False)
    start: int = 0
    state: Mapping[str, Array] = field(default_factory=dict, repr=False)
    own_order: Array | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.k)

    @cached_property
    def b(self) -> Array:
        """How many components are in the background set."""
        return self.in_background.sum(axis=1)

    def mixture(self, index: int) -> Mixture:
        """Returns the components in row `index`."""
        return Mixture(*(getattr(self, part.name)[index, : self.k[index]] for part in fields(Mixture)))

    def order(self, index: int) -> Array:
        """Returns the slots of row `index`, likeliest first: as a rule has sorted them, or else by w/σ."""
        if self.own_order is not None:
            return self.own_order[index, : self.k[index]]
        mixture = self.mixture(index)
        return np.argsort(-np.fmax(merits(mixture), mixture.weights * 1e-9), kind="stable")

    @cached_property
    def components(self) -> list[Mixture]:
        return [self.mixture(index) for index in range(len(self))]

    @classmethod
    def of_readings(cls, values: Array, labels: Array, readings: Sequence[Reading]) -> "Trace":
        k = np.array([len(reading.mixture) for reading in readings])
        used = np.arange(k.max()) < k[:, None]
        stacked = {}
        for part in fields(Mixture):
            rows = np.concatenate([getattr(reading.mixture, part.name) for reading in readings])
            stacked[part.name] = np.zeros(used.shape + rows.shape[1:], rows.dtype)
            stacked[part.name][used] = rows
        reasons = [reading.reason for reading in readings]
        learning = np.array([reading.learning for reading in readings])
        return cls(values, labels == 255, learning, k, why=reasons.__getitem__, **stacked)  # type: ignore[arg-type]
