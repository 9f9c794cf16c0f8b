"""What each section of a report shows and says."""

import gc
from collections.abc import Iterator, Sequence
from itertools import chain, starmap

from mogstudio.common import Progress, Row, share_of
from mogstudio.evaluation.metrics import MEASURE_NAMES
from mogstudio.experiments.cases import Case
from mogstudio.experiments.experiment import qualified_name
from mogstudio.experiments.pane_names import by_title, setting_text
from mogstudio.experiments.scored_part import scored_part
from mogstudio.experiments.studies import Results
from mogstudio.publishing.exports.comparison import FigureRow, comparison_figure, figure_rows
from mogstudio.publishing.exports.plots import (
    Curve,
    precision_recall_figure,
    scores_figure,
    sensitivity_figure,
)
from mogstudio.publishing.exports.printing import PrintStyle
from mogstudio.publishing.reports.draft import Draft, numbered
from mogstudio.publishing.reports.score_tables import ScoreTables
from mogstudio.publishing.tables import Table

_PAGE_HEIGHT = 8.0
"""Inches of pictures."""
_PLOTS_PER_PAGE = 12
_RANK = "the mean of the ranks in recall, specificity, FPR, FNR, PWC, F-measure and precision"
_NOT_HELD_OUT = (
    "† These curves aren't held-out scores: they are over videos that the tuning saw. The tables use each "
    "fold's values, and not the value that was tuned on all videos."
)


def add_scores(draft: Draft, tables: ScoreTables) -> None:
    options = draft.options
    overall = f"Overall is the mean of the {'categories' if tables.has_categories else 'videos'}."
    means = " A category's line is the mean of its videos." if tables.has_categories else ""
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
            caption = f"{name} by video.{bold}{means} {overall}{rank}"
            draft.table(f"table-{metric}-by-video", caption, tables.by_video(metric))
    draft.table("table-overall", f"Overall scores.{bold}{overall_rank}", tables.summary())


def add_statistics(draft: Draft, tables: ScoreTables, results: Results) -> list[str]:
    """Returns the verdicts."""
    options, pairs = draft.options, len(tables.comparisons)
    name = MEASURE_NAMES[options.metric]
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


def add_curves(draft: Draft, curves: Sequence[Curve], results: Results) -> None:
    along = " Each curve follows one parameter, with the others held." if curves else ""
    note, options = draft.note, draft.options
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
        some = curves[first : first + _PLOTS_PER_PAGE]
        figure = sensitivity_figure(some, in_use, options.metric, options.look)
        figure.add_note(note, "upper")
        draft.figure(numbered("sensitivity", page), caption, figure, note)
    rows = []
    for curve in curves:
        name, overall = curve.parameter.name, [row | {"clip": "(overall)"} for row in curve.overall]
        for row in chain(*curve.videos.values(), overall):
            rows.append(row | {"parameter": name, "value": row["params"][name]})
    keys = ["category", "clip", "title", "parameter", "value", *MEASURE_NAMES]
    draft.csv("curves.csv", Table.keyed([key for key in keys if key != "ms_per_frame"], rows))


def _comparison_pages(
    cases: Sequence[Case], look: PrintStyle, progress: Progress
) -> Iterator[list[FigureRow]]:
    """The comparison figure's rows, a page at a time, so that memory doesn't grow with the clips."""
    page: list[FigureRow] = []
    height, notes = 0.0, look.font_size / 58 if look.scores else 0
    for position, case in enumerate(cases):
        for row in figure_rows(case, look, share_of(progress, position, len(cases))):
            needed = look.width / len(row.panels) * min(row.shape, 2) + notes
            if page and height + needed > _PAGE_HEIGHT:
                yield page
                page, height = [], 0.0
            page.append(row)
            height += needed
    yield page


def add_comparison(draft: Draft, cases: Sequence[Case], progress: Progress) -> None:
    draft.section("Masks")
    caption = "Each clip at its chosen frames, or else at a frame whose truth has much foreground."
    for page, rows in enumerate(_comparison_pages(cases, draft.options.look, progress)):
        draft.figure(numbered("comparison", page), caption, comparison_figure(rows, draft.options.look))
        gc.collect()  # a figure is full of cycles, and holds its pictures until they are found


def settings_tables(cases: Sequence[Case], results: Results, clips: Sequence[Row]) -> list[Table]:
    """`clips` are the record's, one for each of the results' cases."""
    panes, methods = cases[0].experiment.panes, []
    for title, pane in by_title(panes).items():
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
    of_methods = {"title": "Method", "method": "Code", "changed": "Changed", "values": "At their defaults"}
    if any(pane.evidence for pane in panes):
        of_methods["tuned_on"] = "Tuned on"
    of_videos = {"category": "Category"} if any(row["category"] for row in videos) else {}
    of_videos |= {"clip": "Clip", "frames": "Frames scored", "scope": "Part used"}
    of_videos |= {"fingerprint": "Fingerprint of frames", "truth_fingerprint": "Fingerprint of truth"}
    tables = [Table(of_methods, methods), Table(of_videos, videos)]
    if folds := [row for case in results.cases for row in _fold_values(case)]:
        tables.append(Table({"title": "Method", "clip": "Clip", "values": "Values tuned without it"}, folds))
    return tables


def _fold_values(case: Case) -> Iterator[Row]:
    for pane in case.experiment.panes:
        for seen in pane.evidence.of(case.as_seen) if pane.evidence else ():
            if seen.held_out:
                values = ", ".join(starmap(setting_text, seen.held_out.items()))
                yield {"title": pane.title, "clip": qualified_name(case.entry), "values": values}
