r"""A report's tables, made from the rows of `score`.

## Tables and ranks

A table is set in the largest type that fits, from `\small` to `\scriptsize`. With `graphicx` loaded, it also
shrinks to the width and height that are there. One table holds up to 66 lines, which is all of CDnet, and
about 10 methods beside them. Values that print the same as the best share its bold.

Names are escaped. pdflatex prints a letter that it lacks, such as a Chinese one, as its Unicode number.
XeLaTeX and LuaLaTeX print the letter, if the font has it.

The methods are ranked by CDnet's seven metrics: recall, specificity, FPR, FNR, PWC, F and precision. "Rank"
in `table-overall` is the mean of these ranks on the overall scores. "Avg. rank" is the same in each category,
averaged over the categories. It need not equal the "average ranking across categories" of CDnet's site. Equal
scores share a rank, and an undefined one comes last.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from mogstudio.common import Row, grouped
from mogstudio.evaluation.metrics import MEASURE_NAMES
from mogstudio.evaluation.statistics import (
    LOWER_IS_BETTER,
    RANKED_METRICS,
    Interval,
    PairedTest,
    average_ranks,
    compare_all,
    mean_interval,
)
from mogstudio.experiments.studies import Results
from mogstudio.publishing.exports.plots import by_video
from mogstudio.publishing.reports.options import ReportOptions
from mogstudio.publishing.tables import Cell, Table, named_row

_WIDE = 55
"""Ems. Up to this width, methods are rows, as most papers have them."""
_NO_CATEGORY = "(no category)"


class ScoreTables:
    """`names` are the methods as they are printed, by their titles, in the order of the tables."""

    def __init__(self, results: Results, names: Mapping[str, str], options: ReportOptions) -> None:
        self._names, self._options = names, options
        self._overall = self._in_order(results.overall)
        self._videos = {name: self._in_order(rows) for name, rows in by_video(results.rows).items()}
        means = grouped(results.categories, lambda row: row["category"])
        self._categories = {row["category"]: self._in_order(means[row["category"]]) for row in results.rows}
        self.has_categories = len(self._categories) > 1
        self._ranks = np.mean([average_ranks(rows) for rows in self._categories.values()], axis=0).tolist()
        values = {
            title: [rows[at][options.metric] for rows in self._videos.values()]
            for at, title in enumerate(names)
        }
        self.intervals = {title: mean_interval(each) for title, each in values.items()}
        self.comparisons = compare_all(values, options.metric in LOWER_IS_BETTER, options.against)

    def by_video(self, metric: str) -> Table:
        if not self.has_categories:
            lines = [self._line(name, rows, metric) for name, rows in self._videos.items()]
            return self._oriented("Video", lines, metric)
        lines = []
        for category, rows in self._categories.items():
            lines.append(self._line(category or _NO_CATEGORY, rows, metric, "group"))
            own = (rows for rows in self._videos.values() if rows[0]["category"] == category)
            lines += [self._line(rows[0]["clip"], rows, metric, "member") for rows in own]
        return self._with_totals("Video", lines, metric)

    def by_category(self, metric: str) -> Table:
        lines = [self._line(name or _NO_CATEGORY, rows, metric) for name, rows in self._categories.items()]
        return self._oriented("Category", lines, metric)

    def summary(self) -> Table:
        metrics = self._options.metrics or RANKED_METRICS
        lines = [self._line(MEASURE_NAMES[metric], self._overall, metric) for metric in metrics]
        if len(self._names) > 1:
            lines.append(named_row("Rank", _cells(average_ranks(self._overall), 2, lowest=True)))
            if self.has_categories:
                lines.append(named_row("Avg. rank", _cells(self._ranks, 2, lowest=True)))
        return Table.headed(["", *self._names.values()], lines).transposed("Method")

    def significance(self) -> Table:
        """Each method's mean over videos, and its distance from the `centre`."""
        centre, lines = self.centre, []
        against = {pair.second if pair.first == centre else pair.first: pair for pair in self.with_centre}
        is_ahead = bool(against) and all(pair.first == centre for pair in against.values())
        for title, interval in self.intervals.items():
            cells = self._mean_and_span(interval, best=title == centre and is_ahead)
            if pair := against.get(title):
                cells += [*self._mean_and_span(pair.lead_of(centre)), Cell(_p_text(pair.p_adjusted))]
            lines.append(named_row(self._names[title], cells))
        ahead = f"Lead of {self._names[centre] if self._options.against else 'the best'}"
        return Table.headed(
            ["Method", "Mean", "95 % CI", *([ahead, "95 % CI", "p"] if against else [])], lines
        )

    @property
    def centre(self) -> str:
        """The method that was asked for, or else the one that is ahead in the most pairs."""
        return self._options.against or max(self._names, key=[pair.first for pair in self.comparisons].count)

    @property
    def with_centre(self) -> list[PairedTest]:
        centre = self.centre
        return [pair for pair in self.comparisons if self._options.against or pair.first == centre]

    def statistics(self) -> Table:
        """Every digit: a row for each method, and then one for each pair."""
        metric = {"metric": self._options.metric}
        rows = [metric | {"method": title} | vars(interval) for title, interval in self.intervals.items()]
        for pair in self.comparisons:
            test = {"wins": pair.wins, "losses": pair.losses, "p": pair.p, "p_holm": pair.p_adjusted}
            rows.append(metric | {"method": pair.first, "minus": pair.second} | vars(pair.difference) | test)
        keys = ["metric", "method", "minus", "videos", "mean", "low", "high", "wins", "losses", "p", "p_holm"]
        return Table.keyed(keys, rows)

    def _in_order(self, rows: Sequence[Row]) -> list[Row]:
        titled = {row["title"]: row for row in rows}
        return [titled[title] for title in self._names]

    def _oriented(self, corner: str, lines: list[Row], metric: str) -> Table:
        tall = self._with_totals(corner, lines, metric)
        wide = tall.transposed("Method")
        return wide if sum(wide.widths()) <= max(_WIDE, sum(tall.widths())) else tall

    def _with_totals(self, corner: str, lines: list[Row], metric: str) -> Table:
        if len(self._videos) > 1:
            lines = [*lines, self._line("Overall", self._overall, metric, "total")]
        if len(self._names) > 1:
            lines = [*lines, named_row("Avg. rank", _cells(self._ranks, 2, lowest=True), "total")]
        return Table.headed([corner, *self._names.values()], lines)

    def _line(self, name: str, rows: Sequence[Row], metric: str, style: str = "") -> Row:
        values = [row[metric] for row in rows]
        return named_row(name, _cells(values, self._options.decimals, metric in LOWER_IS_BETTER), style)

    def _mean_and_span(self, interval: Interval, best: bool = False) -> list[Cell]:
        numbers = interval.mean, interval.low, interval.high
        mean, low, high = (_text(number, self._options.decimals) for number in numbers)
        return [Cell(mean, best), Cell("–" if interval.low is None else f"[{low}, {high}]")]


def _p_text(p: float | None) -> str:
    return "< 0.001" if p is not None and p < 0.001 else _text(p, 3)


def _cells(values: Sequence[float | None], decimals: int, lowest: bool) -> list[Cell]:
    """Values that print the same as the best one share its bold."""
    best = (min if lowest else max)((value for value in values if value is not None), default=None)
    bold = _text(best, decimals) if best is not None and len(values) > 1 else None
    texts = [_text(value, decimals) for value in values]
    return [Cell(text, best=text == bold) for text in texts]


def _text(value: float | None, decimals: int) -> str:
    return "–" if value is None else f"{value:.{decimals}f}".replace("-", "−")
