"""Scores, sweeps and tuning as tables."""

from dataclasses import replace

from mogstudio.common import Row
from mogstudio.evaluation.metrics import DETAIL_METRICS
from mogstudio.experiments.studies import SCORE_HEADINGS, Results
from mogstudio.experiments.tuning_study import Tuning
from mogstudio.publishing.tables import Table

_COUNTS = {"tp": "TP", "fp": "FP", "fn": "FN", "tn": "TN", "errors": "FP+FN", "shadow_errors": "Shadow FP"}
_DETAILS = ("tp", "tn", "shadow_errors", *DETAIL_METRICS)


def results_table(results: Results) -> Table:
    """With several clips, the means of the categories and the overall means come last."""
    rows = list(results.rows)
    categorised = any(row["category"] for row in rows)
    if len(results.cases) > 1:
        rows += [row | {"clip": "(mean)"} for row in results.categories if categorised]
        rows += [row | {"clip": "(overall)"} for row in results.overall]
    swept = {f"params.{name}": name for name in results.varied}
    rows = [row | {key: row["params"][name] for key, name in swept.items()} for row in rows]
    rows = [row | {"title": marked_title(row)} for row in rows]
    naming = ({"category": "Category"} if categorised else {}) | {"clip": "Clip", "title": "Method"}
    return Table(naming | swept | SCORE_HEADINGS | _COUNTS, rows, frozenset(swept))


def marked_title(row: Row) -> str:
    partial = f" (partial: {row['partial']})" if "partial" in row else ""
    return row["title"] + partial + (" (not held out)" if row.get("tuned_on") else "")


def brief(table: Table) -> Table:
    """Without the columns that would make it too wide for a terminal or a notebook."""
    hidden = set(_DETAILS)
    if any(row.get("shadow_rate") is not None for row in table.rows):
        hidden.remove("shadow_rate")
    return replace(table, columns={key: text for key, text in table.columns.items() if key not in hidden})


def tuning_table(tuning: Tuning) -> Table:
    columns = {"title": "Method", "stage": "Settings", "tuning_f": "F, tuned on", "held_out_f": "F, held out"}
    seeds = {"seeds_mean": "Mean of seeds", "seeds_sd": "SD"} if len(tuning.methods[0].by_seed) > 1 else {}
    return Table(columns | seeds | {"change": "Verdict", "values": "Values"}, tuning.rows)


def video_table(tuning: Tuning) -> Table:
    rows = tuning.videos
    columns = {"title": "Method", "category": "Category", "clip": "Clip", "seed": "Seed", "fold": "Fold"}
    for key in ("category", "seed", "fold"):
        if len({row[key] for row in rows}) <= 1:
            del columns[key]
    scores = {"part": "Truth", "start_f": "F, start", "tuned_f": "F, tuned", "values": "Values"}
    return Table(columns | scores, rows)
