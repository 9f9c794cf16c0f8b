"""What each section of a report shows and says."""

import gc
from collections.abc import Iterator, Sequence
from itertools import starmap

from mogstudio.common import Progress, share_of
from mogstudio.evaluation.metrics import MEASURE_NAMES
from mogstudio.experiments.cases import Case
from mogstudio.experiments.experiment import qualified_name
from mogstudio.experiments.pane_names import pane_titles, setting_text
from mogstudio.experiments.scored_part import scored_part
from mogstudio.experiments.studies import Results
from mogstudio.publishing.exports.comparison import FigureRow, comparison_figure, figure_rows
from mogstudio.publishing.exports.plots import (
    Curve,
    precision_recall_figure,
    scores_figure,
    sensitivity_figure,
)
from mogstudio.publishing.exports.printing import Look
from mogstudio.publishing.reports.draft import Draft, numbered
from mogstudio.publishing.reports.options import ReportOptions
from mogstudio.publishing.reports.score_tables import ScoreTables
from mogstudio.publishing.tables import Row, Table

_PAGE_HEIGHT = 8.0
"""Inches of pictures."""
_PLOTS_PER_PAGE = 12
_RANK = "the mean of the ranks in recall, specificity, FPR, FNR, PWC, F-measure and precision"
_NOT_HELD_OUT = (
    "† These curves aren't held-out scores: they are over videos that the tuning saw. The tables use each "
    "fold's values, and not the value that was tuned on all videos."
)


def add_scores(draft: Draft, tables: ScoreTables, options: ReportOptions) -> None:
    overall = f"Overall is the mean of the {'categories' if tables.has_categories else 'videos'}."
    rank = overall_rank = bold = ""
    if tables.comparisons:
        bold = " The best is in bold."
        rank = overall_rank = f" The rank is {_RANK}."
        if tables.has_categories:
            rank = f" Avg. rank is {_RANK} in each category, averaged over the categories."
            overall_rank += " Avg. rank is the same in each category, averaged over the categories."
    draft.section("Scores")
    for metric in options.metrics or [options.metric]:
        name = MEASURE_NAMES[metric]
        if options.by == "category" or (not options.by and tables.has_categories):
            caption = f"{name} by category.{bold} {overall}{rank}"
            draft.table(f"table-{metric}-by-category", caption, tables.by_category(metric))
        if options.by != "category":
            means = " A category's line is the mean of its videos." * tables.has_categories
            draft.table(
                f"table-{metric}-by-video",
                f"{name} by video.{bold}{means} {overall}{rank}",
                tables.by_video(metric),
            )
    draft.table("table-overall", f"Overall scores.{bold}{overall_rank}", tables.summary())


def add_statistics(draft: Draft, tables: ScoreTables, results: Results, options: ReportOptions) -> list[str]:
    """Returns the verdicts."""
    name, pairs = MEASURE_NAMES[options.metric], len(tables.comparisons)
    verdicts = [pair.sentence(name, options.decimals, tables.has_categories) for pair in tables.with_centre]
    caption = f"Mean {name} over the videos, each counted once, with Student's 95 % confidence interval."
    if pairs:
        centre, which = (options.against, "its") if options.against else ("the best method", "all")
        caption += f" The p value is of the two-sided Wilcoxon signed-rank test against {centre}"
        caption += f", after Holm's correction for {which} {pairs} pairs." if pairs > 1 else "."
    draft.section("Is the difference real?" if pairs else "Spread over the videos", *verdicts)
    draft.table("table-significance", caption, tables.significance())
    figure = scores_figure(results, options.metric, options.look)
    if draft.held_out:
        figure.add_note(draft.note)
    draft.figure("scores", f"{name} on each video.", figure)
    draft.csv("statistics.csv", tables.statistics())
    return verdicts


def add_curves(draft: Draft, curves: Sequence[Curve], results: Results, options: ReportOptions) -> None:
    along = " Each curve follows one parameter, with the others held." * bool(curves)
    note = draft.note
    if any(curve.cross_validated for curve in curves):
        note = f"{draft.scored} {_NOT_HELD_OUT}".strip()
    draft.section("Precision and recall")
    figure = precision_recall_figure(curves, results, options.look)
    if draft.held_out:
        figure.add_note(note, "upper")
    caption = f"Overall precision against recall.{along} The large marks are the settings in the tables."
    draft.figure("precision-recall", caption, figure, note)
    if not curves:
        return
    draft.section("Sensitivity")
    in_use = {row["title"]: row for row in results.overall}
    caption = f"{MEASURE_NAMES[options.metric]} along one parameter, with the others held."
    for page, first in enumerate(range(0, len(curves), _PLOTS_PER_PAGE)):
        figure = sensitivity_figure(
            curves[first : first + _PLOTS_PER_PAGE], in_use, options.metric, options.look
        )
        figure.add_note(note, "upper")
        draft.figure(numbered("sensitivity", page), caption, figure, note)
    rows = [
        row | {"parameter": curve.parameter.name, "value": row["params"][curve.parameter.name]}
        for curve in curves
        for row in [*(row for rows in curve.videos.values() for row in rows), *_as_overall(curve.overall)]
    ]
    keys = ["category", "clip", "title", "parameter", "value", *MEASURE_NAMES]
    draft.csv("curves.csv", Table({key: key for key in keys if key != "ms_per_frame"}, rows))


def comparison_pages(cases: Sequence[Case], look: Look, progress: Progress) -> Iterator[list[FigureRow]]:
    """The comparison figure's rows, a page at a time, so that memory doesn't grow with the clips."""
    page: list[FigureRow] = []
    height = 0.0
    for position, case in enumerate(cases):
        for row in figure_rows(case, look, share_of(progress, position, len(cases))):
            needed = look.width / len(row.tiles) * min(row.shape, 2) + look.scores * look.font_size / 58
            if page and height + needed > _PAGE_HEIGHT:
                yield page
                page, height = [], 0.0
            page.append(row)
            height += needed
    yield page


def add_comparison(draft: Draft, cases: Sequence[Case], look: Look, progress: Progress) -> None:
    draft.section("Masks")
    caption = "Each clip at its chosen frames, or else at a frame whose truth has much foreground."
    for page, rows in enumerate(comparison_pages(cases, look, progress)):
        draft.figure(numbered("comparison", page), caption, comparison_figure(rows, look))
        gc.collect()  # a figure is full of cycles, and holds its pictures until they are found


def settings_tables(cases: Sequence[Case], results: Results, clips: Sequence[Row]) -> list[Table]:
    """`clips` are the record's, one for each of the results' cases."""
    panes, methods = cases[0].experiment.panes, []
    for pane, title in zip(panes, pane_titles(panes), strict=True):
        row = {"title": title, "method": "masks from files", "changed": "", "values": ""}
        row["tuned_on"] = ", ".join(clip.name for clip in pane.evidence.clips)
        if recipe := pane.recipe:
            own = [each.name for each in recipe.method.parameters if each.name not in recipe.changes]
            code = f"{recipe.code.label}, {recipe.code.digest[:12]}" if recipe.code else recipe.name
            row["method"] = f"{code}, revision {recipe.method.revision}"
            row["changed"] = ", ".join(setting_text(*item) for item in recipe.changes.items())
            row["values"] = ", ".join(setting_text(name, recipe.params[name]) for name in own)
        methods.append(row)
    videos = [
        row | clip | {"scope": scored_part(case.experiment) or "all"}
        for row, case, clip in zip(results.rows[:: len(panes)], results.cases, clips, strict=True)
    ]
    category = {"category": "Category"} if any(row["category"] for row in videos) else {}
    tuned = {"tuned_on": "Tuned on"} if any(pane.evidence for pane in panes) else {}
    return [
        Table(
            {"title": "Method", "method": "Code", "changed": "Changed", "values": "At their defaults"}
            | tuned,
            methods,
        ),
        Table(
            category
            | {"clip": "Clip", "frames": "Frames scored", "scope": "Part used"}
            | {"fingerprint": "Fingerprint of frames", "truth_fingerprint": "Fingerprint of truth"},
            videos,
        ),
        *_fold_values(results),
    ]


def _fold_values(results: Results) -> list[Table]:
    rows = [
        {
            "title": pane.title,
            "clip": qualified_name(case.entry),
            "values": ", ".join(starmap(setting_text, seen.held_out.items())),
        }
        for case in results.cases
        for pane in case.experiment.panes
        if pane.evidence
        for seen in pane.evidence.of(case.as_seen)
        if seen.held_out
    ]
    return (
        [Table({"title": "Method", "clip": "Clip", "values": "Values tuned without it"}, rows)]
        if rows
        else []
    )


def _as_overall(rows: Sequence[Row]) -> list[Row]:
    return [row | {"clip": "(overall)"} for row in rows]
