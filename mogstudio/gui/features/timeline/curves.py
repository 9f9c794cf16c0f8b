"""What the timeline draws: one figure for each frame and pane, where truth exists, and the bookmarks."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from mogstudio.common import Array
from mogstudio.evaluation.frame_metrics import F_MEASURE, curve
from mogstudio.experiments.pane_names import pane_colours, pane_titles
from mogstudio.gui.session import Session


@dataclass(frozen=True, eq=False)
class Curves:
    name: str = F_MEASURE
    numbers: Sequence[int] = range(1)
    truth_indices: Sequence[int] = ()
    bookmarks: Sequence[int] = ()
    """As indices."""
    panes: list[tuple[str, str]] = field(default_factory=list)
    """Each one's title and colour."""
    values: list[Array] = field(default_factory=list)
    """Each pane's, as far as its run has come."""
    final: bool = True

    @classmethod
    def of(cls, session: Session, name: str) -> "Curves":
        clip, panes = session.clip, session.experiment.panes
        if clip is None:
            return cls(name)
        passes = [session.score_pass(pane) for pane in panes]
        return cls(
            name,
            clip.numbers,
            clip.truth_indices,
            session.bookmarks,
            list(zip(pane_titles(panes), pane_colours(panes), strict=True)),
            [curve(each.rows, name) if each else np.empty(0) for each in passes],
            all(each and not each.pending for each in passes),
        )

    @property
    def top(self) -> float:
        highest = max((np.nanmax(values, initial=0) for values in self.values), default=0)
        return 1.0 if self.name == F_MEASURE else float(highest) or 1.0


def value_label(value: float) -> str:
    if 0 < value < 0.001:  # its zeros wouldn't fit beside the axis
        return np.format_float_scientific(value, 1, trim="-", exp_digits=1)
    return (
        f"{value:,.0f}" if value >= 100 else np.format_float_positional(value, 3, fractional=False, trim="-")
    )


def runs(indices: Array, gap: float) -> tuple[Array, Array]:
    """The first and the last of each run of indices that are at most `gap` apart."""
    breaks = np.diff(indices, prepend=-np.inf, append=np.inf) > gap
    return indices[breaks[:-1]], indices[breaks[1:]]


def in_columns(values: Array, start: int, width: float) -> tuple[Array, Array, Array]:
    """The mean index and value in each column of `width` frames, and which points have no neighbour.

    A column without a value is NaN, which breaks the line.
    """
    known = start + np.flatnonzero(~np.isnan(values[start:]))
    columns = (known // max(width, 1)).astype(np.intp)
    columns -= columns.min(initial=len(values))
    counts = np.bincount(columns)
    with np.errstate(invalid="ignore"):
        x, y = np.bincount(columns, known) / counts, np.bincount(columns, values[known]) / counts
    beside = np.r_[0, counts, 0]
    return x, y, (counts > 0) & (beside[:-2] + beside[2:] == 0)
