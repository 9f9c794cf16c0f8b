"""How results show themselves at a prompt and in Jupyter."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from mogstudio.methods.readings import Trace
from mogstudio.publishing.tables import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ROWS = 200


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def notebook_html(tables: Iterable[Table], notes: Iterable[str], most_rows: int = _MOST_ROWS) -> str:
    parts = []
    for table in tables:
        parts.append(replace(table, rows=table.rows[:most_rows]).html())
        if len(table.rows) > most_rows:
            parts.append(f"<p>The first {most_rows} of {len(table.rows):,} rows.</p>")
    return "".join([*parts, *(f"<p>{escape(note)}</p>" for note in notes)])


@dataclass(frozen=True, eq=False, repr=False)
class PixelTrace(Trace):
    """A `Trace` that knows its pixel and its frames' own numbers."""

    heading: str = field(kw_only=True)
    numbers: Sequence[int] = field(kw_only=True)

    def table(self) -> Table:
        """A row for each frame."""
        columns = {
            "frame": "Frame",
            "red": "R",
            "green": "G",
            "blue": "B",
            "label": "Raw label",
            "k": "K",
            "b": "In B",
        }
        labels = ["foreground" if flag else "background" for flag in self.foreground]
        cells = map(int, self.numbers), *self.values.T.tolist(), labels, self.k.tolist(), self.b.tolist()
        return Table(columns, [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)])

    def plot(self, index: int = -1) -> "Figure":
        """A Matplotlib figure of the Gaussians that labelled row `index`, above the pixel's history."""
        from mogstudio.publishing.exports.traces import trace_figure

        return trace_figure(self, range(len(self))[index], np.array(self.numbers), self.heading)

    def __repr__(self) -> str:
        return f"<Trace of {self._summary}>"

    def _repr_html_(self) -> str:
        return notebook_html([self.table()], [f"{self._summary}."], most_rows=10)

    @property
    def _summary(self) -> str:
        return f"{self.heading}: {counted(len(self), 'frame')}, {self.foreground.sum():,} of them foreground"
