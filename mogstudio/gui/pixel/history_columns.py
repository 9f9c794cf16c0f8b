"""A trace gathered into screen columns, so that drawing it takes hardly longer for a long clip."""

from functools import cached_property

import numpy as np

from mogstudio.colours import COMPONENTS
from mogstudio.common import Array
from mogstudio.gui.common.plot_axis import Colour, Span
from mogstudio.gui.common.plot_lanes import Lane
from mogstudio.inspection.inspected_pixel import InspectedPixel


class HistoryColumns:
    """A column is at least one frame and one pixel wide. It shows the components that judged its first frame.

    `cells` are flags for each (column, slot).
    """

    def __init__(self, subject: InspectedPixel, frames: range, width: int) -> None:
        self._subject, self._trace = subject, subject.trace
        self.span = slice(frames.start, min(frames.stop, len(subject.trace)))
        evenly = np.linspace(frames.start, frames.stop, min(len(frames), width) + 1)
        edges = np.unique(evenly.round().astype(int).clip(max=self.span.stop))
        self.rows: Array = edges[:-1]
        self.lefts, self.rights = edges[:-1] - 0.5, edges[1:] - 0.5
        self.judges: Array = np.maximum(self.rows - 1, 0)
        self._born = self._trace.born[self.judges]
        self.used = np.arange(self._born.shape[1]) < self._trace.k[self.judges, None]

    @cached_property
    def by_colour(self) -> list[tuple[str, Array]]:
        """Each colour in use, with its cells."""
        colours = np.full(self._born.shape, -1)
        colours[self.used] = self._subject.tracks.colours(self._born[self.used])
        return [(colour, own) for place, colour in enumerate(COMPONENTS) if (own := colours == place).any()]

    def most(self, series: Array) -> Array:
        """The largest of each column's frames."""
        return np.maximum.reduceat(series[: self.span.stop], self.rows)

    def mark(self, lane: Lane, flags: Array, heights: Span, colour: Colour) -> None:
        """One bar for each run of columns with a flagged frame."""
        changes = np.flatnonzero(np.diff(self.most(flags), prepend=False, append=False))
        lane.bars(self.lefts[changes[::2]], self.rights[changes[1::2] - 1], *heights, colour)

    def sides(self, cells: Array) -> tuple[Array, Array]:
        columns = cells.nonzero()[0]
        return self.lefts[columns], self.rights[columns]

    def segments(self, heights: Array) -> tuple[Array, Array]:
        """(n, 2) x and y of the lines that join each used cell to its component in the column before."""
        cells = self.used
        columns, y, middles = cells.nonzero()[0], heights[cells], (self.lefts + self.rights) / 2
        earlier = np.maximum(columns - 1, 0)
        same = (self._born[earlier] == self._born[cells][:, None]) & self.used[earlier]
        goes_on = same.any(axis=1) & (columns > 0)
        from_x = np.where(goes_on, middles[earlier], self.lefts[columns])
        from_y = np.where(goes_on, heights[earlier, same.argmax(axis=1)], y)
        return np.stack([from_x, middles[columns]], 1), np.stack([from_y, y], 1)
