"""A report's tables, made from the rows of `score`."""

from collections.abc import Mapping, Sequence

import numpy as np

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
from mogstudio.publishing.reports.paper_table import Cell, Line, PaperTable
from mogstudio.publishing.tables import Row, Table

_WIDE = 55
"""Ems. Up to this width, methods are rows, as most papers have them."""
_NO_CATEGORY = "(no category)"


class ScoreTables:
    """`names` are the methods as they are printed, by their titles, in the order of the tables."""

    def __init__(self, results: Results, names: Mapping[str, str], options: ReportOptions) -> None:
        self._names, self._options = names, options
        self._overall = self._in_order(results.overall)
        self._videos = {name: self._in_order(rows) for name, rows in by_video(results.rows).items()}
        self._categories = {
            name: self._in_order([row for row in results.categories if row["category"] == name])
            for name in dict.fromkeys(row["category"] for row in results.rows)
        }
        self.has_categories = len(self._categories) > 1
        self._ranks = np.mean([average_ranks(rows) for rows in self._categories.values()], axis=0).tolist()
        values = {
            title: [rows[at][options.metric] for rows in self._videos.values()]
            for at, title in enumerate(names)
        }
        self.intervals = {title: mean_interval(each) for title, each in values.items()}
        self.comparisons = compare_all(values, options.metric in LOWER_IS_BETTER, options.against)

    def by_video(self, metric: str) -> PaperTable:
        if not self.has_categories:
            return self._oriented(
                "Video", [self._line(*video, metric) for video in self._videos.items()], metric
            )
        lines = []
        for category, rows in self._categories.items():
            lines.append(self._line(category or _NO_CATEGORY, rows, metric, "group"))
            own = (rows for rows in self._videos.values() if rows[0]["category"] == category)
            lines += [self._line(rows[0]["clip"], rows, metric, "member") for rows in own]
        return PaperTable("Video", list(self._names.values()), [*lines, *self._totals(metric)])

    def by_category(self, metric: str) -> PaperTable:
        lines = [self._line(name or _NO_CATEGORY, rows, metric) for name, rows in self._categories.items()]
        return self._oriented("Category", lines, metric)

    def summary(self) -> PaperTable:
        metrics = self._options.metrics or RANKED_METRICS
        lines = [self._line(MEASURE_NAMES[metric], self._overall, metric) for metric in metrics]
        if len(self._names) > 1:
            lines.append(Line("Rank", _cells(average_ranks(self._overall), 2, lowest=True)))
            if self.has_categories:
                lines.append(Line("Avg. rank", _cells(self._ranks, 2, lowest=True)))
        return PaperTable("", list(self._names.values()), lines).transposed("Method")

    def significance(self) -> PaperTable:
        """Each method's mean over videos, and its distance from the `centre`."""
        centre = self.centre
        against = {pair.second if pair.first == centre else pair.first: pair for pair in self.with_centre}
        is_ahead = bool(against) and all(pair.first == centre for pair in against.values())
        lines = []
        for title, interval in self.intervals.items():
            cells = [
                Cell(self._number(interval.mean), title == centre and is_ahead),
                Cell(self._span(interval)),
            ]
            if pair := against.get(title):
                p = (
                    "–"
                    if pair.p_adjusted is None
                    else "< 0.001"
                    if pair.p_adjusted < 0.001
                    else f"{pair.p_adjusted:.3f}"
                )
                lead = pair.lead_of(centre)
                cells += map(Cell, (self._number(lead.mean), self._span(lead), p))
            lines.append(Line(self._names[title], cells + [Cell("")] * (5 - len(cells)) * bool(against)))
        ahead = f"Lead of {self._names[centre] if self._options.against else 'the best'}"
        return PaperTable("Method", ["Mean", "95 % CI", *([ahead, "95 % CI", "p"] if against else [])], lines)

    @property
    def centre(self) -> str:
        """The method that was asked for, or else the one that is ahead in the most pairs."""
        return self._options.against or max(self._names, key=[pair.first for pair in self.comparisons].count)

    @property
    def with_centre(self) -> list[PairedTest]:
        centre = self.centre
        if self._options.against:
            return self.comparisons
        return [pair for pair in self.comparisons if pair.first == centre]

    def statistics(self) -> Table:
        """Every digit: a row for each method, and then one for each pair."""
        metric = {"metric": self._options.metric}
        rows = [metric | {"method": title} | vars(interval) for title, interval in self.intervals.items()]
        for pair in self.comparisons:
            test = {"wins": pair.wins, "losses": pair.losses, "p": pair.p, "p_holm": pair.p_adjusted}
            rows.append(metric | {"method": pair.first, "minus": pair.second} | vars(pair.difference) | test)
        keys = ["metric", "method", "minus", "videos", "mean", "low", "high", "wins", "losses", "p", "p_holm"]
        return Table({key: key for key in keys}, rows)

    def _in_order(self, rows: Sequence[Row]) -> list[Row]:
        titled = {row["title"]: row for row in rows}
        return [titled[title] for title in self._names]

    def _oriented(self, corner: str, lines: list[Line], metric: str) -> PaperTable:
        tall = PaperTable(corner, list(self._names.values()), [*lines, *self._totals(metric)])
        wide = tall.transposed("Method")
        return wide if wide.width <= max(_WIDE, tall.width) else tall

    def _totals(self, metric: str) -> list[Line]:
        overall = self._line("Overall", self._overall, metric, "total")
        rank = Line("Avg. rank", _cells(self._ranks, 2, lowest=True), "total")
        return [overall] * (len(self._videos) > 1) + [rank] * (len(self._names) > 1)

    def _line(self, name: str, rows: Sequence[Row], metric: str, kind: str = "") -> Line:
        values = [row[metric] for row in rows]
        return Line(name, _cells(values, self._options.decimals, metric in LOWER_IS_BETTER), kind)

    def _number(self, value: float | None) -> str:
        return _text(value, self._options.decimals)

    def _span(self, interval: Interval) -> str:
        return (
            "–" if interval.low is None else f"[{self._number(interval.low)}, {self._number(interval.high)}]"
        )


def _cells(values: Sequence[float | None], decimals: int, lowest: bool) -> list[Cell]:
    """Values that print the same as the best one share its bold."""
    best = (min if lowest else max)((value for value in values if value is not None), default=None)
    bold = _text(best, decimals) if best is not None and len(values) > 1 else None
    return [Cell(text := _text(value, decimals), text == bold) for value in values]


def _text(value: float | None, decimals: int) -> str:
    return "–" if value is None else f"{value:.{decimals}f}".replace("-", "−")
