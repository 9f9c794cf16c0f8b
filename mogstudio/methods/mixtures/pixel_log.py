"""The kernel's log of one pixel, as mixtures and traces."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.mixtures.gaussians import LEAST_MEAN
from mogstudio.methods.mixtures.layout import BORN, COUNT, LOG_MEMBER, MEAN, VARIANCE, WEIGHT, Config
from mogstudio.methods.readings import Mixture, Step, Trace


def as_mixture(lines: Array, config: Config) -> Mixture:
    """A spherical component's gate is its sphere's radius: the reach when one channel alone differs."""
    variances = lines[:, [VARIANCE] * 3] if config["spherical"] else lines[:, VARIANCE : VARIANCE + 3]
    means = lines[:, MEAN : MEAN + 3]
    return Mixture(
        weights=lines[:, WEIGHT],
        means=np.where(means > LEAST_MEAN, means, 0),
        sigmas=np.sqrt(variances),
        gates=np.sqrt(np.maximum(config["gate"] * variances, config["least_gate"])),
        counts=lines[:, COUNT].astype(np.int32),
        born=lines[:, BORN].astype(np.int32),
        in_background=lines[:, LOG_MEMBER] > 0,
    )


@dataclass(eq=False)
class PixelLog:
    """The log holds the starting components, then each frame's: twice where an episode ends."""

    values: Array
    foreground: Array
    notes: Array
    log: Array
    seen: int
    config: Config

    def __post_init__(self) -> None:
        sizes = self.notes["unpruned"].astype(np.int64) + self.notes["k"]
        self._edges = len(self.log) - sizes.sum() + np.concatenate([[0], np.cumsum(sizes)])

    def before(self, index: int) -> Array:
        return self.after(index - 1) if index else self.log[: self._edges[0]]

    def learnt(self, index: int) -> Array:
        """Before any pruning. Its MATCHED and MERIT columns speak of the components in `before`."""
        note = self.notes[index]
        return self.log[self._edges[index] :][: note["unpruned"] or note["k"]]

    def after(self, index: int) -> Array:
        return self.log[self._edges[index + 1] - self.notes["k"][index] : self._edges[index + 1]]

    def as_trace(self, why: Callable[[int], str], arithmetic: Callable[[int], Sequence[Step]]) -> Trace:
        k = self.notes["k"].astype(np.int64)
        slots = np.arange(k.max(initial=1))
        # An empty slot points just past the log, at a line of zeros.
        lines = np.where(slots < k[:, None], (self._edges[1:] - k)[:, None] + slots, len(self.log))
        logged = as_mixture(self.log, self.config)
        stacked: dict[str, Any] = {}
        for part in fields(Mixture):
            column = getattr(logged, part.name)
            padded = np.concatenate([column, np.zeros((1, *column.shape[1:]), column.dtype)])
            stacked[part.name] = padded.take(lines, axis=0)
        learning = self.notes["learning"].copy()
        return Trace(
            self.values, self.foreground, learning, k, why=why, arithmetic=arithmetic, start=0, **stacked
        )
