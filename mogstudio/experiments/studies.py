"""Scoring, sweeping and comparing the panes of some cases."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from typing import Any

from mogstudio.common import Progress, Row, counted, no_progress
from mogstudio.errors import InputError
from mogstudio.evaluation.batch import Batch
from mogstudio.evaluation.metrics import MEASURES
from mogstudio.evaluation.scores import Score, category_means, frames_covered, overall_means
from mogstudio.evaluation.sweeps import grid
from mogstudio.experiments.cases import Case
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.pane_names import by_title, method_name
from mogstudio.experiments.scored_part import scored_notices
from mogstudio.inspection.comparison import Comparison, compare_recipes
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.sources import ImportedMasks

OnRows = Callable[[list[Row]], object]
"""Is given each clip's rows when that clip is finished."""

SCORE_HEADINGS = {name: each.short_title or each.title for name, each in MEASURES.items()}

RESUMED = "Resumed an unfinished batch"
"""Begins a notice that is about the run, and not about its results."""


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """The scores of some panes on some clips. Each row has names, counts and metrics."""

    cases: list[Case]
    rows: list[Row]
    """One for each clip and pane, or each clip and setting."""
    categories: list[Row]
    overall: list[Row]
    """One for each pane or setting, in order."""
    varied: tuple[str, ...]
    notices: list[str]

    def to_json(self) -> dict[str, list[Row]]:
        """Returns the rows and their means, as `--json` prints them."""
        return {"results": self.rows, "categories": self.categories, "overall": self.overall}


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
    entrants = [list(by_title(case.experiment.panes).items()) for case in cases]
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
        methods = method_panes(case)
        panes = [pane for pane in methods if pane.recipe and axes.keys() <= pane.recipe.params.keys()]
        swept.append(case.with_panes(panes or methods))  # with none, `grid` says which name is wrong
        titled = by_title(swept[-1].experiment.panes).items()
        entrants.append(
            [(title, replace(pane, source=each)) for title, pane in titled for each in settings(pane.recipe)]
        )
    return _results(swept, entrants, tuple(axes), scheduler, progress)


def compare_case(case: Case, progress: Progress = no_progress) -> Comparison:
    if len(case.recipes) != 2:
        names = ", ".join(recipe.name for recipe in case.recipes)
        raise InputError(f"A comparison takes two different methods or panes. These were chosen: {names}.")
    with case.opened() as scoped:
        return compare_recipes(scoped, case.recipes[0], case.recipes[1], progress)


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
    entrants: list[list[tuple[str, Pane]]],
    varied: tuple[str, ...],
    scheduler: str | None,
    progress: Progress,
    on_rows: OnRows | None = None,
    partial: bool = False,
    held_out: bool = False,
) -> Results:
    usable, notices = with_truth(given, progress, partial)
    cases, entrants = [given[each] for each in usable], [entrants[each] for each in usable]
    covered: list[Mapping[Any, int]] = list(usable.values())
    by_clip: dict[int, list[Row]] = {}

    def finished(position: int, scores: list[Score]) -> None:
        case, rows = cases[position], by_clip.setdefault(position, [])
        for (title, pane), score in zip(entrants[position], scores, strict=True):
            case.note(score.notices)
            row: Row = {"clip": case.name, "category": case.category}
            row |= {"method": method_name(pane), "title": title}
            row |= {"params": dict(pane.recipe.params) if pane.recipe else {}, **asdict(score.counts)}
            row |= {"errors": score.counts.errors, **score.metrics, "frames": len(score.frames)}
            if (some := covered[position].get(pane.source, row["frames"])) < row["frames"]:
                row |= {"frames": some, "partial": f"{some:,} of {row['frames']:,} frames"}
            if not (varied or held_out) and case.steered(pane):
                row["tuned_on"] = True
            rows.append(row)
        if on_rows:
            on_rows(rows)

    with Batch(cases, scheduler) as batch:
        plan = {position: [pane.source for _, pane in each] for position, each in enumerate(entrants)}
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
    settings = [(_setting(pane, varied), title) for each in entrants for title, pane in each]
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
        params = dict(recipe.params) if recipe else {}
        identity = {"method": own[0]["method"], "title": title, "params": params}
        if any(row.get("tuned_on") for row in own):
            identity["tuned_on"] = True
        if len(own) < clips:
            identity["partial"] = f"{len(own)} of {clips} clips"
        elif any("partial" in row for row in own):
            identity["partial"] = "some frames"
        videos = [(row["category"], {name: row[name] for name in SCORE_HEADINGS}) for row in own]
        for name, means in category_means(videos).items():
            categories.append({"category": name, **identity, **means})
        overall.append(identity | overall_means(videos))
    return sorted(categories, key=lambda row: row["category"]), overall
