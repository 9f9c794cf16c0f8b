"""Tuning the methods of some cases: its rows, its verdicts and the tuned experiment."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, stdev
from typing import Any

from mogstudio.common import Progress, Row, grouped, no_progress
from mogstudio.errors import InputError
from mogstudio.evaluation.metrics import mean
from mogstudio.evaluation.scores import overall_means
from mogstudio.evaluation.tuning import Tuned, tune_recipes
from mogstudio.experiments.cases import Case, combined
from mogstudio.experiments.evidence import Evidence
from mogstudio.experiments.experiment import Experiment, Pane, named_entry
from mogstudio.experiments.pane_names import pane_titles, setting_text
from mogstudio.experiments.studies import Results, clip_notices, method_panes, with_truth
from mogstudio.methods.parameters import Params
from mogstudio.methods.recipe import Recipe


@dataclass(frozen=True, eq=False, repr=False)
class Tuning:
    """The values that a search found for each method, and how they scored."""

    cases: list[Case]
    """Those that have truth."""
    methods: list[Tuned]
    """One for each pane of the first case that has a method."""
    given: list[Case]
    seed: int
    seeds: int
    notices: list[str]
    """The last says what was held out."""

    @property
    def panes(self) -> list[Pane]:
        """The methods' panes with their tuned values, and the evidence for those."""
        starts = method_panes(self.given[0])
        return [self._tuned_pane(*each) for each in zip(starts, self.methods, strict=True)]

    @property
    def experiment(self) -> Experiment:
        """On all the clips that were given, with the tuned values in place of the starting ones."""
        whole, tuned = combined(self.given), iter(self.panes)
        return replace(whole, panes=tuple(next(tuned) if pane.recipe else pane for pane in whole.panes))

    @property
    def beside(self) -> Experiment:
        """The same, but with each tuned method as a new pane after its starting one, if they differ."""
        whole, pairs = combined(self.given), zip(self.methods, self.panes, strict=True)
        panes = []
        for pane in whole.panes:
            if not pane.recipe:
                panes.append(pane)
                continue
            tuned, after = next(pairs)
            panes.append(self._starting_pane(pane, tuned))
            if tuned.best.recipe != tuned.start.recipe:
                panes.append(as_new_pane(after))
        return replace(whole, panes=tuple(panes))

    @property
    def verdicts(self) -> list[str]:
        """A sentence for each method on whether tuning helped."""
        return [f"{title}: {tuned.verdict}" for title, tuned in self._titled()]

    @property
    def rows(self) -> list[Row]:
        """Two for each method: where it started, and the best found."""
        rows = []
        for title, tuned in self._titled():
            start = "start" if tuned.start.recipe.changes else "default"
            for stage, outcome in ((start, tuned.start), ("tuned", tuned.best)):
                row = {"method": outcome.recipe.name, "title": title, "stage": stage}
                scores: Row = {"tuning_f": outcome.tuning_f, "held_out_f": outcome.held_out_f}
                if stage == "tuned" and outcome.held_out_f is not None:
                    same = outcome.held_out_f == tuned.start.held_out_f
                    scores["change"] = "worse" if tuned.fell else "same" if same else "better"
                if stage == "tuned" and len(tuned.by_seed) > 1:
                    scores |= {"seeds_mean": fmean(tuned.by_seed), "seeds_sd": stdev(tuned.by_seed)}
                rows.append(row | scores | _values(outcome.recipe, tuned))
        return rows

    @property
    def videos(self) -> list[Row]:
        """For each method, clip and seed: F before and after, and whether that truth was held out."""
        return [
            {
                "clip": self.cases[each.clip].name,
                "category": self.cases[each.clip].category,
                "method": each.recipe.name,
                "title": title,
                "seed": each.seed,
                "fold": each.fold,
                "part": "held out" if each.held_out else "tuned on",
                "start_f": each.start.f_measure,
                "tuned_f": each.tuned.f_measure,
                **_values(each.recipe, tuned),
            }
            for title, tuned in self._titled()
            for each in tuned.clips
        ]

    @property
    def protocol(self) -> dict[str, Any]:
        """How the search was made: what was held out, the trials, the seeds and the bounds."""
        first = self.methods[0]
        search = {"split": first.split, "trials": len(first.history), "seed": self.seed, "seeds": self.seeds}
        return search | {"bounds": {title: tuned.bounds for title, tuned in self._titled()}}

    def to_json(self) -> dict[str, object]:
        """Returns the rows, the verdicts and the protocol, as `--json` prints them."""
        return {"results": self.rows, "videos": self.videos, "verdicts": self.verdicts, **self.protocol}

    def _held_out_results(self) -> Results:
        """Each clip's held-out F, before and after, as a mean over the seeds."""
        panes, overall = [], []
        rows: dict[int, list[Row]] = defaultdict(list)
        for (title, tuned), pane in zip(self._titled(), self.panes, strict=True):
            shown = [each for each in tuned.clips if each.held_out or not tuned.by_seed]
            for stage, label in (("start", title), ("tuned", f"{title}, tuned")):
                panes.append(Pane(pane.source, label))
                videos, names = [], {"title": label, "params": {}}
                for clip, own in grouped(shown, lambda each: each.clip).items():
                    case, f = self.cases[clip], mean(getattr(each, stage).f_measure for each in own)
                    rows[clip].append({"clip": case.name, "category": case.category, **names, "f_measure": f})
                    videos.append((case.category, {"f_measure": f}))
                overall.append(names | overall_means(videos))
        by_clip = [row for own in rows.values() for row in own]
        return Results([self.cases[0].with_panes(panes)], by_clip, [], overall, (), [])

    def _tuned_pane(self, pane: Pane, tuned: Tuned) -> Pane:
        start, best = self._starting_pane(pane, tuned), tuned.best.recipe
        if best == start.recipe:
            return start

        def searched(recipe: Recipe) -> Params:
            return Params({name: recipe.params[name] for name in tuned.varied})

        clips = list(start.evidence.adding(()).clips)
        for position in tuned.tuned_on:
            fold = tuned.held_out_recipes.get(position)
            clips.append(replace(self.cases[position].as_seen, held_out=searched(fold) if fold else None))
        values = searched(best) if tuned.held_out_recipes else None
        return replace(start, source=best, evidence=Evidence(tuple(dict.fromkeys(clips)), values))

    def _titled(self) -> Iterator[tuple[str, Tuned]]:
        return zip(pane_titles(method_panes(self.cases[0])), self.methods, strict=True)

    def _starting_pane(self, pane: Pane, tuned: Tuned) -> Pane:
        """With the filters of the first pane, which may have been tuned."""
        if tuned.start.recipe == pane.recipe:
            return pane
        first = method_panes(self.given[0])[0]
        return replace(pane, source=tuned.start.recipe).steered_by(first.evidence.clips)


def as_new_pane(tuned: Pane) -> Pane:
    """A tuned pane to stand beside the one that it started from. No shared slider moves it."""
    assert tuned.recipe
    driven = frozenset(name for name, each in tuned.recipe.parameters.items() if each.slider)
    return replace(
        tuned, label=f"{tuned.title.removesuffix(', tuned')}, tuned", own=driven, number=None, badge=""
    )


def _values(recipe: Recipe, tuned: Tuned) -> Row:
    text = " ".join(setting_text(name, recipe.params[name]) for name in tuned.varied)
    return {"values": text, "params": dict(recipe.params)}


def tune_cases(
    cases: Sequence[Case],
    *,
    hold_out: Collection[str] = (),
    seed: int = 0,
    seeds: int = 1,
    progress: Progress = no_progress,
    **search: Any,
) -> Tuning:
    """Tune the first case's methods over all the cases' clips. See `tune_recipes` for `search`.

    `hold_out` names clips or whole categories.
    """
    panes, recipes = method_panes(cases[0]), cases[0].recipes
    bare = [case.with_panes(panes) for case in cases]
    held = {case for name in hold_out for case in _named(name, bare)}
    usable, notices = with_truth(bare, progress)
    used = [bare[each] for each in usable]
    positions = [position for position, case in enumerate(used) if case in held]
    if held and not positions:
        raise InputError("The clips to hold out have no ground truth.")
    # Asked now, because the window's thread must not open a clip when it makes the tuned panes.
    known = [case.as_seen for case in used]
    seen = [place for place, clip in enumerate(known) if any(pane.evidence.of(clip) for pane in panes)]
    methods = tune_recipes(
        used, recipes, hold_out=positions, seen=seen, seed=seed, seeds=seeds, progress=progress, **search
    )
    if any(tuned.start.recipe != recipe for tuned, recipe in zip(methods, recipes, strict=True)):
        notices.append(
            f"All methods were given the filters of {panes[0].title}, so that they compare fairly."
        )
    empty = sorted(set(range(len(used))) - {each.clip for each in methods[0].clips})
    notices += [f"{used[each].label} is left out, since its truth has no foreground." for each in empty]
    return Tuning(used, methods, list(cases), seed, seeds, [*clip_notices(cases), *notices, methods[0].split])


def _named(name: str, cases: Sequence[Case]) -> list[Case]:
    if in_category := [case for case in cases if name and case.category == name]:
        return in_category
    entries = [case.entry for case in cases]
    return [cases[entries.index(named_entry(name, entries))]]
