"""The paper's experiment as a report: its Fig. 2, Table 1 (accuracy) and Table 2 (time per frame)."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from mogstudio.common import Progress, Row, grouped, no_progress, share_of
from mogstudio.evaluation.metrics import mean
from mogstudio.experiments.cases import Case
from mogstudio.experiments.pane_names import by_title
from mogstudio.experiments.studies import Results
from mogstudio.publishing.exports.comparison import comparison_figure, comparison_rows
from mogstudio.publishing.exports.printing import USUAL_LOOK, save_figure
from mogstudio.publishing.exports.text import TABLE_FORMATS, export_table
from mogstudio.publishing.reports.draft import Draft, Exhibit
from mogstudio.publishing.reports.options import ReportOptions
from mogstudio.publishing.reports.report import Edition, write_report
from mogstudio.publishing.tables import Table
from mogstudio.replay.stream import Stream, passes

FIGURES = ("figure-2.png", "figure-2.pdf", "figure-2.svg")
TABLES = tuple(f"table-{number}.{kind}" for number in (1, 2) for kind in ("md", "csv", "tex"))
_CAPTIONS = "Table 1: accuracy.", "Table 2: milliseconds a frame, without decoding."


def reproduce(
    cases: Sequence[Case],
    folder: Path,
    *,
    read: Iterable[str | Path] = (),
    force: bool = False,
    progress: Progress = no_progress,
) -> tuple[list[Table], list[str]]:
    """Write a report that begins with the figure and both tables, and return the tables and any notices."""
    tables: list[Table] = []

    def add_section(draft: Draft, progress: Progress) -> None:
        results = draft.results
        draft.section("The paper's figure and tables")
        rows = comparison_rows(results.cases, USUAL_LOOK, share_of(progress, 0, 2))
        figure = comparison_figure(rows, USUAL_LOOK)
        draft.figure("figure-2", "Fig. 2: each method's mask at the frame that has truth.", figure)
        save_figure(figure, [draft.folder / FIGURES[0]], results.cases, frames=[[row.frame] for row in rows])
        tables.extend([_accuracy(results), _times(results.cases, share_of(progress, 1, 2))])
        for number, (table, caption) in enumerate(zip(tables, _CAPTIONS, strict=True), 1):
            for suffix in TABLE_FORMATS:
                export_table(table, results.cases, draft.folder / f"table-{number}{suffix}")
            draft.add(Exhibit(caption, [f"table-{number}"], table))

    edition = Edition("reproduce", (*FIGURES, *TABLES, "table-1.csv.json", "table-2.csv.json"), add_section)
    options = ReportOptions(curves=False)
    report = write_report(cases, folder, options, edition=edition, read=read, force=force, progress=progress)
    return tables, report.notices


def _accuracy(results: Results) -> Table:
    """The paper averages over sequences, whatever folders they are in."""
    metrics = {"precision": "Precision", "recall": "Recall", "accuracy": "Accuracy"}
    counts = {"fn": "FN", "fp": "FP", "errors": "FN+FP"}
    rows = list(results.rows)
    for title, own in grouped(results.rows, lambda row: row["title"]).items():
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
        with case.opened() as scoped:
            stream, share = Stream(scoped), share_of(progress, position, len(cases))
            for group in passes(case.recipes, scoped):
                for _ in stream.run(group, lambda mask, truth: None, share):
                    pass
        titled = by_title(case.experiment.panes).items()
        times = {title: stream.ms_per_frame[pane.recipe] for title, pane in titled if pane.recipe}
        rows.append({"clip": case.name, **times})
    titles = list(dict.fromkeys(title for row in rows for title in row if title != "clip"))
    rows.append({"clip": "Mean"} | {title: mean(row.get(title) for row in rows) for title in titles})
    return Table({"clip": "Sequence (ms a frame)"} | {title: title for title in titles}, rows)
