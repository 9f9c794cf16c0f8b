"""Scores, sweeps and tuning of cases, as rows and tables."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from mogstudio.common import Progress, no_progress
from mogstudio.errors import InputError
from mogstudio.evaluation.batch import Batch
from mogstudio.evaluation.metrics import METRICS
from mogstudio.evaluation.scores import Score, category_means, overall_means
from mogstudio.evaluation.sweeps import grid
from mogstudio.evaluation.tuning import TRIALS, Tuned, tune_recipes
from mogstudio.experiments.cases import Case
from mogstudio.experiments.experiment import Experiment, Pane
from mogstudio.experiments.pane_names import method_name, pane_titles, setting_text
from mogstudio.experiments.tables import Row, Table

_MEASURES = METRICS | {"ms_per_frame": "ms/frame"}
_COUNTS = {"tp": "TP", "fp": "FP", "fn": "FN", "tn": "TN", "errors": "FP+FN", "shadow_errors": "Shadow FP"}


@dataclass(frozen=True, eq=False)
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
        naming = ({"category": "Category"} if categorised else {}) | {"clip": "Clip", "title": "Method"}
        return Table(naming | swept | _MEASURES | _COUNTS, rows, frozenset(swept))


def score_cases(
    cases: Sequence[Case], scheduler: str | None = None, progress: Progress = no_progress
) -> Results:
    """Every pane of every case."""
    entrants = [
        list(zip(each.experiment.panes, pane_titles(each.experiment.panes), strict=True)) for each in cases
    ]
    return _results(cases, entrants, (), scheduler, progress)


def sweep_cases(
    cases: Sequence[Case],
    vary: Mapping[str, Iterable[object]],
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Results:
    """Every pane that has the parameters, at each combination of their values; the last changes fastest."""
    axes = {name: list(values) for name, values in vary.items()}
    entrants, swept = [], []
    for case in cases:
        panes = [
            pane for pane in _method_panes(case) if pane.recipe and axes.keys() <= pane.recipe.params.keys()
        ]
        panes = panes or _method_panes(case)  # for `grid` to say which name is wrong
        swept.append(case.with_panes(panes))
        entrants.append(
            [
                (replace(pane, source=recipe), title)
                for pane, title, start in zip(panes, pane_titles(panes), swept[-1].recipes, strict=True)
                for recipe in grid(start, axes)
            ]
        )
    return _results(swept, entrants, tuple(axes), scheduler, progress)


def _method_panes(case: Case) -> list[Pane]:
    if not case.recipes:
        raise InputError("There is no method to vary: imported masks have no parameters.")
    return [pane for pane in case.experiment.panes if pane.recipe]


def _with_truth(cases: Sequence[Case], progress: Progress) -> tuple[list[int], list[str]]:
    """The positions of the cases that can be scored, and notices. If none can, scoring will say why."""
    usable, notices = [], []
    for position, case in enumerate(cases):
        progress(0, 1)
        notices += [f"{case.name}: {notice}" for notice in case.scoped.notices]
        if len(case.scoped.truth_indices):
            usable.append(position)
        else:
            notices.append(f"{case.name} is left out, since it has no ground truth in its range.")
    return usable or [0], notices


def _results(
    cases: Sequence[Case],
    entrants: list[list[tuple[Pane, str]]],
    varied: tuple[str, ...],
    scheduler: str | None,
    progress: Progress,
) -> Results:
    usable, notices = _with_truth(cases, progress)
    cases, entrants = [cases[each] for each in usable], [entrants[each] for each in usable]
    with Batch(cases, scheduler) as batch:
        scores = batch.score([[pane.source for pane, _ in each] for each in entrants], progress)
    if batch.resumed:
        notices.append(f"Resumed an interrupted batch, with {batch.resumed} of its scores already done.")
    rows: list[Row] = []
    videos = defaultdict(list)
    identities = {}
    for case, panes, results in zip(cases, entrants, scores, strict=True):
        for (pane, title), score in zip(panes, results, strict=True):
            params = dict(pane.recipe.params) if pane.recipe else {}
            identity = {"method": method_name(pane), "title": title, "params": params}
            rows.append({"clip": case.name, "category": case.category, **identity, **_measured(score)})
            identities[pane.recipe, title] = identity
            videos[pane.recipe, title].append((case.category, score.metrics))
    categories = [
        {"category": category, **identities[key], **metrics}
        for key in videos
        for category, metrics in category_means(videos[key]).items()
    ]
    overall = [identities[key] | overall_means(videos[key]) for key in videos]
    return Results(cases, rows, sorted(categories, key=lambda row: row["category"]), overall, varied, notices)


def _measured(score: Score) -> Row:
    return {
        **asdict(score.counts),
        "errors": score.counts.errors,
        **score.metrics,
        "frames": len(score.frames),
    }


@dataclass(frozen=True, eq=False)
class Tuning:
    cases: list[Case]
    methods: list[Tuned]
    """One for each pane of the first case that has a method."""
    experiment: Experiment
    """The first case's, with the tuned values."""
    seed: int
    notices: list[str]

    @property
    def rows(self) -> list[Row]:
        """Two for each method: where it started, and the best found."""
        rows = []
        for title, tuned in zip(pane_titles(_method_panes(self.cases[0])), self.methods, strict=True):
            start = "start" if tuned.start.recipe.changes else "default"
            for stage, outcome in ((start, tuned.start), ("tuned", tuned.best)):
                params = outcome.recipe.params
                rows.append(
                    {
                        "method": outcome.recipe.name,
                        "title": title,
                        "stage": stage,
                        "tuning_f": outcome.tuning_f,
                        "held_out_f": outcome.held_out_f,
                        "values": " ".join(setting_text(name, params[name]) for name in tuned.varied),
                        "params": dict(params),
                    }
                )
        return rows

    def to_json(self) -> dict[str, object]:
        first = self.methods[0]
        return {"results": self.rows, "split": first.split, "trials": len(first.history), "seed": self.seed}

    def table(self) -> Table:
        headings = {
            "title": "Method",
            "stage": "Settings",
            "tuning_f": "F, tuned on",
            "held_out_f": "F, held out",
        }
        return Table(headings | {"values": "Values"}, self.rows)


def tune_cases(
    cases: Sequence[Case],
    *,
    vary: Collection[str] = (),
    hold: Collection[str] = (),
    trials: int = TRIALS,
    seed: int = 0,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Tuning:
    """Tune the first case's methods over all the cases' clips. See `tune_recipes` for the rest."""
    usable, notices = _with_truth(cases, progress)
    panes = _method_panes(cases[0])
    used = [cases[each].with_panes(panes) for each in usable]
    methods = tune_recipes(
        used,
        cases[0].recipes,
        vary=vary,
        hold=hold,
        trials=trials,
        seed=seed,
        scheduler=scheduler,
        progress=progress,
    )
    if any(tuned.start.recipe != recipe for tuned, recipe in zip(methods, cases[0].recipes, strict=True)):
        notices.append(
            f"All methods were given the filters of {panes[0].title}, so that they compare fairly."
        )
    best = iter(tuned.best.recipe for tuned in methods)
    tuned_panes = [
        replace(pane, source=next(best)) if pane.recipe else pane for pane in cases[0].experiment.panes
    ]
    experiment = cases[0].with_panes(tuned_panes).experiment
    return Tuning(used, methods, experiment, seed, [*notices, methods[0].split])
