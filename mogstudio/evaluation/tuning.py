"""Searching for the values with the best F, on equal terms for every method, and testing them.

## Tuning

Optuna's TPE sampler searches for the best overall F, along each parameter's slider scale. The first of the 60
trials is the starting point, and a seed always gives the same search. Several methods get the same number of
trials, the same seeds and split, and the first method's filters.

By default it searches each numeric parameter that `--set` hasn't fixed, other than `K_max` and
`freeze_after`. With `--folds`, each category is spread over the folds, and a single clip is divided into
groups of consecutive frames. `--seeds` gives the mean and standard deviation of the held-out F, on one split.
In Python, the result's `.experiment`, `.beside` and `.video_table()` are what `--out`, `--beside` and
`--video-table` write.

Without `--hold-out` or folds, about a third of the truth is held out. It depends on the truth frames that
have foreground:

- If they are in three or more clips, or in two clips of which one has only one: a third of the clips, chosen
  by the seed.
- Otherwise, if each clip has two or more: the second and fifth of six consecutive groups of frames. Of five
  labelled frames, two.
- If there is only one: nothing, and no held-out score is given.

Cross-validation runs one search for each fold, and scores each video with the values that were tuned without
it. The held-out F is the overall F of those scores. One more search on all the truth gives the values to use.
With several seeds, the values come from the seed with the best F on the tuning truth, so held-out truth never
chooses anything.

Messages and figures name a clip as `CATEGORY/NAME` if a clip in another category has the same name.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from statistics import fmean, stdev

from mogstudio.common import Array, Progress, no_progress, share_of
from mogstudio.errors import InputError
from mogstudio.evaluation.batch import Batch
from mogstudio.evaluation.metrics import Counts
from mogstudio.evaluation.scores import Score, ScoredClip, overall_means
from mogstudio.evaluation.screening import can_screen, finalists, sample_sizes
from mogstudio.evaluation.search import Search, Space, Vary, spaces
from mogstudio.evaluation.splits import Folds, Split, TruthPart, parse_folds, split
from mogstudio.methods.filters import FILTERS
from mogstudio.methods.recipe import Recipe

TRIALS = 60
MOST_TRIALS = 10_000
MOST_SEEDS = 100
_ROUND = 4
"""Trials that share one pass over the clips. Fixed, so that a seed means the same on every machine."""


@dataclass(frozen=True)
class ScoredRecipe:
    recipe: Recipe
    tuning_f: float
    held_out_f: float | None
    """In cross-validation it is each clip's F under the values tuned without it, as a mean over the seeds."""


@dataclass(frozen=True)
class ClipOutcome:
    """One search's values on one clip, or on the clip's frames on one side of the split."""

    clip: int
    seed: int
    fold: int
    held_out: bool
    recipe: Recipe
    start: Counts
    tuned: Counts


@dataclass(frozen=True)
class Tuned:
    """One method, before and after."""

    start: ScoredRecipe
    best: ScoredRecipe
    """Of the seed with the best tuning F. After cross-validation, from one more search on all the truth."""
    varied: tuple[str, ...]
    history: tuple[float, ...] = field(repr=False)
    """F on the tuning part for each trial of that search; NaN for one that was dropped on a sample."""
    split: str
    """What was held out, in a sentence."""
    bounds: dict[str, tuple[float, float]] = field(repr=False)
    by_seed: tuple[float, ...] = field(repr=False)
    """The held-out F of each seed. Empty if nothing was held out."""
    clips: tuple[ClipOutcome, ...] = field(repr=False)
    tuned_on: tuple[int, ...] = field(repr=False)
    """The positions of the clips whose truth `best` has seen."""
    held_out_recipes: dict[int, Recipe] = field(repr=False)
    """After cross-validation by clip, the first seed's best without each clip, by its position."""

    @property
    def fell(self) -> bool:
        return (self.best.held_out_f or 0) < (self.start.held_out_f or 0)

    @property
    def verdict(self) -> str:
        before, after = self.start.held_out_f, self.best.held_out_f
        if self.best.recipe == self.start.recipe and before == after:
            return "The search found nothing better than the starting values."
        if before is None or after is None:
            return "Nothing was held out, so the gain may not hold on other frames."
        seeds = self.by_seed
        spread = ""
        if len(seeds) > 1:
            spread = f" Over {len(seeds)} seeds: {fmean(seeds):.4f} ± {stdev(seeds):.4f} (SD)."
        if after > before:
            return f"Held-out F rose from {before:.4f} to {after:.4f}.{spread}"
        change = f"fell from {before:.4f} to {after:.4f}" if self.fell else f"stayed at {before:.4f}"
        return f"Tuning didn't help: held-out F {change}. Keep the starting values.{spread}"


def tune_recipes(
    clips: Sequence[ScoredClip],
    recipes: Sequence[Recipe],
    *,
    vary: Vary = (),
    hold: Collection[str] = (),
    trials: int = TRIALS,
    seed: int = 0,
    seeds: int = 1,
    folds: Folds = None,
    hold_out: Collection[int] = (),
    seen: Collection[int] = (),
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> list[Tuned]:
    """Every recipe gets the same number of trials, the same seeds and split, and the first one's filters.

    `seed` draws the split, and is the first of the searches' `seeds`. See `spaces` and `split` for the rest.
    """
    if not 1 <= trials <= MOST_TRIALS:
        raise InputError(f"Tuning needs at least one trial, and at most {MOST_TRIALS:,}, not {trials}.")
    if not 1 <= seeds <= MOST_SEEDS:
        raise InputError(f"The number of seeds is from 1 to {MOST_SEEDS}, not {seeds}.")
    if not 0 <= seed <= 2**32 - seeds:
        raise InputError(f"The seed must be a whole number from 0 to {2**32 - seeds}, not {seed}.")
    if (folds := parse_folds(folds)) and hold_out:
        raise InputError("Choose either folds or clips to hold out.")
    filters = {each.name: recipes[0].params[each.name] for each in FILTERS}
    starts = [recipe.with_values(filters) for recipe in recipes]
    searched = spaces(starts, vary, hold)
    rounds = [1, *(min(_ROUND, trials - done) for done in range(1, trials, _ROUND))]
    steps = (share_of(progress, step, len(rounds) + 3) for step in range(len(rounds) + 3))
    with Batch(clips, scheduler, repeated=True) as batch:
        divide = partial(split, clips, seed=seed, folds=folds, hold_out=hold_out, seen=seen)
        tally = _Tally(batch, starts, next(steps), divide)
        searches = list(product(range(seed, seed + seeds), tally.split.held_out_by_search))
        methods = [
            [_SearchRun(tally, start, space, each, held, trials) for each, held in searches]
            for start, space in zip(starts, searched, strict=True)
        ]
        runs = [run for method in methods for run in method]
        for size in rounds:
            asked = [(run, run.search.ask(size)) for run in runs]
            wanted = [(each, run.tuning, run.screened) for run, candidates in asked for each in candidates]
            tally.measure(wanted, next(steps))
            for run, candidates in asked:
                run.search.tell([tally.f(each, run.tuning, run.screened) or 0.0 for each in candidates])
        tally.measure([(each, run.tuning, False) for run in runs for each in run.finalists], next(steps))
        tally.measure([(run.best, run.held_out, False) for run in runs], next(steps))
    return [_summary(tally, method) for method in methods]


class _Tally:
    """Each recipe's counts on each part of the truth. Searches that try the same values share them."""

    def __init__(
        self, batch: Batch, starts: list[Recipe], progress: Progress, divide: Callable[[list[Array]], Split]
    ) -> None:
        self._batch = batch
        scores: dict[int, list[Score]] = {}
        batch.score(dict.fromkeys(range(len(batch.clips)), starts), scores.__setitem__, progress)
        foreground = [scores[clip][0].frames[:, [0, 2]].sum(axis=1) for clip in range(len(batch.clips))]
        self.split = divide([each > 0 for each in foreground])
        self.samples = sample_sizes(batch.clips, self.split, foreground)
        self._counts: dict[tuple[Recipe, TruthPart, bool], Counts] = {}
        for clip, each in scores.items():
            self._record(starts, clip, each, False)

    def measure(self, wanted: Iterable[tuple[Recipe, list[TruthPart], bool]], progress: Progress) -> None:
        """Score each recipe on its parts: exactly, or on a sample of pixels if its flag is set."""
        plans: dict[bool, dict[int, dict[Recipe, None]]] = defaultdict(lambda: defaultdict(dict))
        for recipe, parts, screened in wanted:
            for part in parts:
                if (key := self._key(recipe, part, screened)) not in self._counts:
                    plans[key[2]][part.clip][recipe] = None
        for number, (sampled, asked) in enumerate(plans.items()):
            plan = {clip: list(recipes) for clip, recipes in sorted(asked.items())}
            self._batch.score(
                plan,
                lambda clip, scores: self._record(plan[clip], clip, scores, sampled),  # noqa: B023
                share_of(progress, number, len(plans)),
                self.samples if sampled else None,
            )

    def counts(self, recipe: Recipe, parts: Iterable[TruthPart], screened: bool = False) -> dict[int, Counts]:
        """By the clip's position."""
        by_clip: dict[int, Counts] = defaultdict(Counts)
        for part in parts:
            by_clip[part.clip] += self._counts[self._key(recipe, part, screened)]
        return by_clip

    def f(self, recipe: Recipe, parts: list[TruthPart], screened: bool = False) -> float | None:
        return self.overall(self.counts(recipe, parts, screened))

    def overall(self, by_clip: Mapping[int, Counts]) -> float | None:
        clips = self._batch.clips
        videos = [(clips[clip].category, {"f": by_clip[clip].f_measure}) for clip in sorted(by_clip)]
        return overall_means(videos)["f"] if videos else None

    def _key(self, recipe: Recipe, part: TruthPart, screened: bool) -> tuple[Recipe, TruthPart, bool]:
        return recipe, part, screened and part.clip in self.samples

    def _record(self, recipes: list[Recipe], clip: int, scores: list[Score], sampled: bool) -> None:
        parts = [part for part in self.split.parts if part.clip == clip]
        for recipe, score in zip(recipes, scores, strict=True):
            self._counts |= {(recipe, part, sampled): score.counts_in(part.rows) for part in parts}


class _SearchRun:
    """One search: a method, a seed and the truth that it may not see."""

    def __init__(
        self, tally: _Tally, start: Recipe, space: Space, seed: int, held_out: list[TruthPart], trials: int
    ) -> None:
        self._tally, self.start, self.space, self.seed, self.held_out = tally, start, space, seed, held_out
        self.tuning = tally.split.without(held_out)
        self.search = Search(start, space, seed)
        sampled = any(part.clip in tally.samples for part in self.tuning)
        self.screened = sampled and can_screen(start, space, trials)

    @property
    def finalists(self) -> list[Recipe]:
        trials = self.search.trials
        return finalists(trials) if self.screened else [recipe for recipe, _ in trials]

    @property
    def best(self) -> Recipe:
        return max(self.finalists, key=self.tuning_f)

    def tuning_f(self, recipe: Recipe) -> float:
        return self._tally.f(recipe, self.tuning) or 0.0


def _summary(tally: _Tally, runs: list[_SearchRun]) -> Tuned:
    crossed, start = tally.split.cross_validated, runs[0].start
    candidates = [run for run in runs if not (crossed and run.held_out)]
    final = max(candidates, key=lambda run: run.tuning_f(run.best))
    clips = []
    pooled: dict[int, dict[int, Counts]] = defaultdict(lambda: defaultdict(Counts))
    for position, run in enumerate(runs):
        fold, best = position % len(tally.split.held_out_by_search) + 1, run.best
        for held_out, parts in ((True, run.held_out), (False, [] if crossed else run.tuning)):
            before = tally.counts(start, parts)
            for clip, after in tally.counts(best, parts).items():
                clips.append(ClipOutcome(clip, run.seed, fold, held_out, best, before[clip], after))
                if held_out:
                    pooled[run.seed][clip] += after
    by_seed = tuple(f for each in pooled.values() if (f := tally.overall(each)) is not None)
    held = [part for fold in tally.split.folds for part in fold]
    exact, best = set(final.finalists), final.best
    return Tuned(
        ScoredRecipe(start, final.tuning_f(start), tally.f(start, held)),
        ScoredRecipe(best, final.tuning_f(best), fmean(by_seed) if crossed else tally.f(best, held)),
        tuple(final.space),
        tuple(final.tuning_f(recipe) if recipe in exact else math.nan for recipe, _ in final.search.trials),
        tally.split.description,
        {name: (each.low, each.high) for name, each in final.space.items() if each.numeric},
        by_seed,
        tuple(sorted(clips, key=lambda each: (each.clip, each.seed, each.fold))),
        tuple(sorted({part.clip for part in final.tuning})),
        {
            part.clip: run.best
            for run in runs
            for part in run.held_out
            if crossed and run.seed == runs[0].seed and all(each.clip != part.clip for each in run.tuning)
        },
    )
