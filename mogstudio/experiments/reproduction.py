"""The paper's experiment: its Fig. 2, Table 1 (accuracy) and Table 2 (time per frame)."""

from collections.abc import Sequence
from pathlib import Path

from mogstudio.common import Progress, no_progress
from mogstudio.evaluation.metrics import mean
from mogstudio.evaluation.progress import share_of
from mogstudio.experiments.cases import Case
from mogstudio.experiments.exports.comparison import export_comparison
from mogstudio.experiments.exports.destinations import check_free
from mogstudio.experiments.exports.text import export_table
from mogstudio.experiments.pane_names import pane_titles
from mogstudio.experiments.studies import Results, score_cases
from mogstudio.experiments.tables import Row, Table
from mogstudio.replay.stream import Stream

FIGURES = ("figure-2.png", "figure-2.pdf")
TABLES = tuple(f"table-{number}.{kind}" for number in (1, 2) for kind in ("md", "csv", "tex"))


def reproduce(
    cases: Sequence[Case], folder: Path, *, force: bool = False, progress: Progress = no_progress
) -> tuple[tuple[Table, Table], list[str]]:
    """Write the figure and both tables into a folder, and return the tables and any notices."""
    check_free([folder / name for name in (*FIGURES, *TABLES)], force)
    results = score_cases(cases, progress=share_of(progress, 0, 3))
    tables = _accuracy(results), _times(results.cases, share_of(progress, 1, 3))
    figures = [folder / name for name in FIGURES]
    export_comparison(results.cases, *figures, force=force, progress=share_of(progress, 2, 3))
    for name in TABLES:
        export_table(tables[name.startswith("table-2")], results.cases, folder / name, force=force)
    return tables, results.notices


def _accuracy(results: Results) -> Table:
    """The paper averages over sequences, whatever folders they are in."""
    metrics = {"precision": "Precision", "recall": "Recall", "accuracy": "Accuracy"}
    counts = {"fn": "FN", "fp": "FP", "errors": "FN+FP"}
    rows = list(results.rows)
    for title in dict.fromkeys(row["title"] for row in results.rows):
        own = [row for row in results.rows if row["title"] == title]
        rows.append(
            {"clip": "Mean, total", "title": title}
            | {name: mean(row[name] for row in own) for name in metrics}
            | {name: sum(row[name] for row in own) for name in counts}
        )
    return Table({"clip": "Sequence", "title": "Method"} | metrics | counts, rows)


def _times(cases: Sequence[Case], progress: Progress) -> Table:
    """A pass of its own, since scoring smooths only the frames that have truth."""
    rows: list[Row] = []
    for position, case in enumerate(cases):
        stream = Stream(case.scoped)
        for _ in stream.run(case.recipes, lambda mask, truth: None, share_of(progress, position, len(cases))):
            pass
        titled = zip(pane_titles(case.experiment.panes), case.experiment.panes, strict=True)
        rows.append(
            {"clip": case.name}
            | {title: stream.ms_per_frame[pane.recipe] for title, pane in titled if pane.recipe}
        )
    titles = list(dict.fromkeys(title for row in rows for title in row if title != "clip"))
    rows.append({"clip": "Mean"} | {title: mean(row.get(title) for row in rows) for title in titles})
    return Table({"clip": "Sequence (ms a frame)"} | {title: title for title in titles}, rows)
