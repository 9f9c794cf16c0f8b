"""Results as the Python interface returns them: each has a table and a plot, and shows itself in Jupyter."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from mogstudio.common import counted
from mogstudio.errors import unknown_name
from mogstudio.evaluation.tuning import Tuned
from mogstudio.experiments.studies import SCORE_HEADINGS, Results
from mogstudio.experiments.tuning_study import Tuning
from mogstudio.methods.readings import Trace
from mogstudio.publishing.exports.plots import scores_figure, sweep_figure
from mogstudio.publishing.exports.traces import trace_figure
from mogstudio.publishing.study_tables import brief, marked_title, results_table, tuning_table, video_table
from mogstudio.publishing.tables import Table
from mogstudio.publishing.templating import render

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ROWS = 200


class NotebookResults(Results):
    """What `score` and `sweep` return."""

    def table(self) -> Table:
        """Returns a row for each clip and method. With several clips, their means come last."""
        return results_table(self)

    def plot(self, metric: str = "f_measure") -> "Figure":
        """Draw the scores of each clip and method, or a sweep's curves or heat map.

        Args:
            metric: The key of the score to draw. A sweep doesn't use it.

        Returns:
            A Matplotlib figure.
        """
        if metric not in SCORE_HEADINGS:
            raise unknown_name("metric", metric, SCORE_HEADINGS)
        return sweep_figure(self) if self.varied else scores_figure(self, metric)

    def __repr__(self) -> str:
        kind = f"Sweep of {', '.join(self.varied)}" if self.varied else "Scores"
        summary = f"{kind}: {counted(len(self.rows), 'row')} on {counted(len(self.cases), 'clip')}"
        whole = [row for row in self.overall if marked_title(row) == row["title"]]
        if scored := [row for row in whole if row["f_measure"] is not None]:
            best = max(scored, key=lambda row: row["f_measure"])
            setting = "".join(f", {name}={best['params'][name]}" for name in self.varied)
            summary += f"; best F {best['f_measure']:.4f} ({best['title']}{setting})"
        return f"<{summary}>"

    def _repr_html_(self) -> str:
        return render("notebook.html", tables=[brief(self.table())], notes=self.notices, most_rows=_MOST_ROWS)


class NotebookTuning(Tuning):
    """What `tune` returns."""

    def table(self) -> Table:
        """Returns two rows for each method: where it started, and the best values found."""
        return tuning_table(self)

    def video_table(self) -> Table:
        """Returns a row for each method, clip and seed, with F before and after."""
        return video_table(self)

    def plot(self) -> "Figure":
        """Returns a Matplotlib figure of each clip's held-out F, before and after, as a mean over seeds."""
        return scores_figure(self._held_out_results())

    def __repr__(self) -> str:
        def change(tuned: Tuned) -> str:
            if tuned.best.held_out_f is None:
                return f"F {tuned.start.tuning_f:.4f} to {tuned.best.tuning_f:.4f}, nothing held out"
            return f"held-out F {tuned.start.held_out_f:.4f} to {tuned.best.held_out_f:.4f}"

        changes = "; ".join(f"{title}: {change(tuned)}" for title, tuned in self._titled())
        return f"<Tuning on {counted(len(self.cases), 'clip')}. {changes}>"

    def _repr_html_(self) -> str:
        tables = [self.table(), self.video_table()] if len(self.cases) > 1 else [self.table()]
        return render(
            "notebook.html", tables=tables, notes=self.notices + self.verdicts, most_rows=_MOST_ROWS
        )


@dataclass(frozen=True, eq=False, repr=False)
class PixelTrace(Trace):
    """A `Trace` that knows its pixel and its frames' own numbers."""

    heading: str = field(kw_only=True)
    numbers: Sequence[int] = field(kw_only=True)
    keeps_samples: bool = field(default=False, kw_only=True)

    def table(self) -> Table:
        """Returns a row for each frame: its colour, its raw label, and how many components there are."""
        keys = "frame", "red", "green", "blue", "label", "k", "b"
        headings = "Frame", "R", "G", "B", "Raw label", "K", "In B"
        labels = ["foreground" if flag else "background" for flag in self.foreground]
        cells = map(int, self.numbers), *self.values.T.tolist(), labels, self.k.tolist(), self.b.tolist()
        rows = [dict(zip(keys, row, strict=True)) for row in zip(*cells, strict=True)]
        return Table(dict(zip(keys, headings, strict=True)), rows)

    def plot(self, index: int = -1) -> "Figure":
        """Draw the Gaussians that labelled one frame, above the pixel's history.

        Args:
            index: The frame's position in the trace. The default is the last.

        Returns:
            A Matplotlib figure.
        """
        return trace_figure(
            self, range(len(self))[index], np.array(self.numbers), self.heading, samples=self.keeps_samples
        )

    def __repr__(self) -> str:
        return f"<Trace of {self._summary}>"

    def _repr_html_(self) -> str:
        return render("notebook.html", tables=[self.table()], notes=[f"{self._summary}."], most_rows=10)

    @property
    def _summary(self) -> str:
        return f"{self.heading}: {counted(len(self), 'frame')}, {self.foreground.sum():,} of them foreground"
