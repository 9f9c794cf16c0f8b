"""Scores and sweeps of cases, as rows and tables."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from mogstudio.common import Progress, no_progress
from mogstudio.errors import InputError, unknown_name
from mogstudio.evaluation.batch import Batch
from mogstudio.evaluation.metrics import DETAIL_METRICS, MEASURES
from mogstudio.evaluation.scores import Score, category_means, frames_covered, overall_means
from mogstudio.evaluation.sweeps import grid
from mogstudio.experiments.cases import Case
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.pane_names import method_name, pane_titles
from mogstudio.experiments.scored_part import scored_notices
from mogstudio.methods.recipe import Recipe
from mogstudio.publishing.notebooks import counted, notebook_html
from mogstudio.publishing.tables import Row, Table
from mogstudio.replay.sources import ImportedMasks

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OnRows = Callable[[list[Row]], object]
"""Is given each clip's rows when that clip is finished."""

_MEASURES = {name: each.short_title or each.title for name, each in MEASURES.items()}
_COUNTS = {"tp": "TP", "fp": "FP", "fn": "FN", "tn": "TN", "errors": "FP+FN", "shadow_errors": "Shadow FP"}
_DETAILS = ("tp", "tn", "shadow_errors", *DETAIL_METRICS)

RESUMED = "Resumed an unfinished batch"
"""Begins a notice that is about the run, and not about its results."""


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """Of `score_cases` or `sweep_cases`."""

    cases: list[Case]
    rows: list[Row]
    """One for each clip and pane, or each clip and setting."""
    categories: list[Row]
    overall: list[Row]
    """One for each pane or setting, in order."""
    varied: tuple[str, ...]
    notices: list[str]

    def to_json(self) -> dict[str, list[Row]]:
        return {"results": self.rows, "categories": self.categories, "overall": self.overall}

    def table(self) -> Table:
        """With several clips, the means of the categories and the overall means come last."""
        rows = list(self.rows)
        categorised = any(row["category"] for row in rows)
        if len(self.cases) > 1:
            rows += [row | {"clip": "(mean)"} for row in self.categories if categorised]
            rows += [row | {"clip": "(overall)"} for row in self.overall]
        swept = {f"params.{name}": name for name in self.varied}
        rows = [row | {key: row["params"][name] for key, name in swept.items()} for row in rows]
        rows = [row | {"title": _marked_title(row)} for row in rows]
        naming = ({"category": "Category"} if categorised else {}) | {"clip": "Clip", "title": "Method"}
        return Table(naming | swept | _MEASURES | _COUNTS, rows, frozenset(swept))

    def plot(self, metric: str = "f_measure") -> "Figure":
        """A Matplotlib figure: `metric` for each clip and method, or a sweep's curves or heat map."""
        from mogstudio.publishing.exports.plots import scores_figure
        from mogstudio.publishing.exports.sweep_plots import sweep_figure

        if metric not in _MEASURES:
            raise unknown_name("metric", metric, _MEASURES)
        return sweep_figure(self) if self.varied else scores_figure(self, metric)

    def __repr__(self) -> str:
        kind = f"Sweep of {', '.join(self.varied)}" if self.varied else "Scores"
        summary = f"{kind}: {counted(len(self.rows), 'row')} on {counted(len(self.cases), 'clip')}"
        whole = [
            row for row in self.overall if row["f_measure"] is not None and _marked_title(row) == row["title"]
        ]
        if best := max(whole, key=lambda row: row["f_measure"], default=None):
            setting = "".join(f", {name}={best['params'][name]}" for name in self.varied)
            summary += f"; best F {best['f_measure']:.4f} ({best['title']}{setting})"
        return f"<{summary}>"

    def _repr_html_(self) -> str:
        return notebook_html([brief(self.table())], self.notices)


def _marked_title(row: Row) -> str:
    partial = f" (partial: {row['partial']})" if "partial" in row else ""
    return row["title"] + partial + (" (not held out)" if row.get("tuned_on") else "")


def brief(table: Table) -> Table:
    """Without the columns that would make it too wide for a terminal or a notebook."""
    return replace(table, columns={key: text for key, text in table.columns.items() if key not in _DETAILS})


def score_cases(
    cases: Sequence[Case],
    scheduler: str | None = None,
    progress: Progress = no_progress,
    on_rows: OnRows | None = None,
    *,
    partial: bool = False,
    held_out: bool = False,
) -> Results:
    """Every pane of every case. With `partial`, imported masks may lack frames, and their rows say so.

    `held_out` says that the panes came from `Case.held_out`, so that no row is marked as tuned on.
    """
    entrants = [
        list(zip(each.experiment.panes, pane_titles(each.experiment.panes), strict=True)) for each in cases
    ]
    return _results(cases, entrants, (), scheduler, progress, on_rows, partial, held_out)


def sweep_cases(
    cases: Sequence[Case],
    vary: Mapping[str, Iterable[object]],
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Results:
    """Every pane that has the parameters, at each combination of their values; the last changes fastest."""
    axes = {name: list(values) for name, values in vary.items()}
    entrants, swept = [], []
    settings = cache(lambda start: grid(start, axes))
    for case in cases:
        panes = [
            pane for pane in method_panes(case) if pane.recipe and axes.keys() <= pane.recipe.params.keys()
        ]
        panes = panes or method_panes(case)  # for `grid` to say which name is wrong
        swept.append(case.with_panes(panes))
        entrants.append(
            [
                (replace(pane, source=recipe), title)
                for pane, title, start in zip(panes, pane_titles(panes), swept[-1].recipes, strict=True)
                for recipe in settings(start)
            ]
        )
    return _results(swept, entrants, tuple(axes), scheduler, progress)


def method_panes(case: Case) -> list[Pane]:
    if not case.recipes:
        raise InputError("There is no method to vary: imported masks have no parameters.")
    return [pane for pane in case.experiment.panes if pane.recipe]


def with_truth(
    cases: Sequence[Case], progress: Progress, partial: bool = False
) -> tuple[dict[int, dict[ImportedMasks, int]], list[str]]:
    """Open each clip once, so that a bad one is found before the long work.

    Gives the positions of those that can be scored, each with how many frames its imported masks cover, and
    notices. If none can be scored, scoring will say why.
    """
    usable, notices = {}, []
    for position, case in enumerate(cases):
        progress(0, 1)
        masks = [pane.source for pane in case.experiment.panes if isinstance(pane.source, ImportedMasks)]
        with case.opened() as scoped:
            if len(scoped.truth_indices):
                usable[position] = {each: frames_covered(each, scoped, partial) for each in masks}
            else:
                notices.append(f"{case.label} is left out, since it has no ground truth in its range.")
    notices += scored_notices([cases[position] for position in usable])
    return usable or {0: {}}, notices


def clip_notices(cases: Iterable[Case]) -> list[str]:
    return [f"{case.label}: {notice}" for case in cases for notice in case.notices]


def _results(
    given: Sequence[Case],
    entrants: list[list[tuple[Pane, str]]],
    varied: tuple[str, ...],
    scheduler: str | None,
    progress: Progress,
    on_rows: OnRows | None = None,
    partial: bool = False,
    held_out: bool = False,
) -> Results:
    usable, notices = with_truth(given, progress, partial)
    cases, entrants = [given[each] for each in usable], [entrants[each] for each in usable]
    covered = list(usable.values())
    by_clip: dict[int, list[Row]] = {}

    def finished(position: int, scores: list[Score]) -> None:
        case, rows = cases[position], by_clip.setdefault(position, [])
        for (pane, title), score in zip(entrants[position], scores, strict=True):
            case.note(score.notices)
            row = {"clip": case.name, "category": case.category, **_identity(pane, title), **_measured(score)}
            if (
                isinstance(pane.source, ImportedMasks)
                and (some := covered[position][pane.source]) < row["frames"]
            ):
                row |= {"frames": some, "partial": f"{some:,} of {row['frames']:,} frames"}
            if not (varied or held_out) and case.steered(pane):
                row["tuned_on"] = True
            rows.append(row)
        if on_rows:
            on_rows(rows)

    with Batch(cases, scheduler) as batch:
        plan = {position: [pane.source for pane, _ in each] for position, each in enumerate(entrants)}
        batch.score(plan, finished, progress)
    notices = [*clip_notices(given), *notices]
    if batch.resumed:
        notices.append(f"{RESUMED}, with {batch.resumed} of its scores already done.")
    rows = [row for position in sorted(by_clip) for row in by_clip[position]]
    for title, seen in Counter(row["title"] for row in rows if row.get("tuned_on")).items():
        notices.append(
            f"{title}: its values were tuned on {seen} of the {counted(len(cases), 'clip')} here, "
            "so this is no held-out score. A report gives only held-out scores."
        )
    settings = [(_setting(pane, varied), title) for each in entrants for pane, title in each]
    categories, overall = _means(rows, settings, len(cases))
    return Results(cases, rows, categories, overall, varied, notices)


def _setting(pane: Pane, varied: Sequence[str]) -> Recipe | None:
    """What a pane's rows on several clips have in common, though each may have its own fold's values."""
    values = pane.evidence.values
    if not (pane.recipe and values):
        return pane.recipe
    tuned = pane.recipe.with_fitting({name: value for name, value in values.items() if name not in varied})
    folds = (
        {name: each for name, each in (clip.held_out or values).items() if name not in varied}
        for clip in pane.evidence.clips
    )
    return tuned if any(tuned.with_fitting(fold) == pane.recipe for fold in folds) else pane.recipe


def _means(
    rows: list[Row], settings: list[tuple[Recipe | None, str]], clips: int
) -> tuple[list[Row], list[Row]]:
    """Of each category, and overall. A mean that lacks clips or frames is marked as partial."""
    groups = defaultdict(list)
    for row, setting in zip(rows, settings, strict=True):
        groups[setting].append(row)
    categories, overall = [], []
    for (recipe, title), own in groups.items():
        identity = {
            "method": own[0]["method"],
            "title": title,
            "params": dict(recipe.params) if recipe else {},
        }
        if any(row.get("tuned_on") for row in own):
            identity["tuned_on"] = True
        if len(own) < clips:
            identity["partial"] = f"{len(own)} of {clips} clips"
        elif any("partial" in row for row in own):
            identity["partial"] = "some frames"
        videos = [(row["category"], {name: row[name] for name in _MEASURES}) for row in own]
        categories += [
            {"category": name, **identity, **each} for name, each in category_means(videos).items()
        ]
        overall.append(identity | overall_means(videos))
    return sorted(categories, key=lambda row: row["category"]), overall


def _identity(pane: Pane, title: str) -> Row:
    return {
        "method": method_name(pane),
        "title": title,
        "params": dict(pane.recipe.params) if pane.recipe else {},
    }


def _measured(score: Score) -> Row:
    return {
        **asdict(score.counts),
        "errors": score.counts.errors,
        **score.metrics,
        "frames": len(score.frames),
    }
