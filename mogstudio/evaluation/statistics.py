"""Whether a difference between methods is real, with videos as the sample, and CDnet's average rank.

## Is the difference real?

The tests count each video once. So these means can differ from "Overall", which is the mean of the
categories. A video on which the metric is undefined is left out.

- Interval of a mean, or of a difference: Student's t at 95 %, as from `scipy.stats.ttest_1samp` and
  `ttest_rel`. It can reach past 0 or 1 when there are few videos.
- `p`: `scipy.stats.wilcoxon`: the two-sided signed-rank test, on the videos where the two methods differ.
- `p_holm`: `p` after Holm's correction for all pairs of methods, or with `--against` for that method's pairs.
  The table and the sentences use this one, at a level of 0.05.

With few videos, even a win on every one could be chance. Two methods need at least 6 videos, three need 7,
and five need 9. A tie doesn't count as a video. Below that, the sentence says that there are too few videos
to tell.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy import stats

from mogstudio.evaluation.metrics import MEASURES

LEVEL = 0.05
LOWER_IS_BETTER = frozenset(name for name, each in MEASURES.items() if each.lower_is_better)
RANKED_METRICS = ("recall", "specificity", "fpr", "fnr", "pwc", "f_measure", "precision")
"""The seven that CDnet ranks by."""

Values = Sequence[float | None]
"""One for each video; None where the metric is undefined."""


@dataclass(frozen=True)
class Interval:
    """A mean with Student's 95 % confidence interval, which needs two values."""

    videos: int
    mean: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class PairedTest:
    """`first` is the method with the better mean, on the videos where both have a value."""

    first: str
    second: str
    difference: Interval
    wins: int
    losses: int
    p: float | None
    """Of the two-sided Wilcoxon signed-rank test. None if no video tells the two apart."""
    p_adjusted: float | None = None
    """After Holm's correction for the number of pairs."""
    videos_needed: int = 0
    """The fewest wins that would be significant without a loss. Ties don't count."""

    @property
    def significant(self) -> bool:
        return self.p_adjusted is not None and self.p_adjusted < LEVEL

    @property
    def too_few(self) -> bool:
        return not self.significant and self.wins + self.losses < self.videos_needed

    def lead_of(self, method: str) -> Interval:
        """The difference as `method` minus the other one."""
        found = self.difference
        if method == self.first:
            return found
        mean, high, low = (None if each is None else -each for each in (found.mean, found.low, found.high))
        return Interval(found.videos, mean, low, high)

    def sentence(self, metric: str, decimals: int = 3, has_categories: bool = False) -> str:
        """`metric` is its name in words. With categories, the lead isn't that of the tables' Overall."""
        first, second = (f"“{name}”" if "," in name else name for name in (self.first, self.second))
        videos = self.difference.videos
        if self.difference.mean is None:
            return f"{first} and {second} can't be compared: no video gives both a value of {metric}."
        if self.p_adjusted is None:
            return f"{first} and {second} have the same {metric} on every video."
        unlike = " (Overall is the mean of the categories)" if has_categories else ""
        lead = (
            f"{first} leads {second} by {abs(self.difference.mean):.{decimals}f} in {metric}, "
            f"as a mean of the videos{unlike}, "
            f"and is better on {self.wins} of {videos} {'videos' if videos > 1 else 'video'}."
        )
        if self.too_few:
            needs = f"the test needs at least {self.videos_needed} on which they differ"
            return f"{lead} There are too few videos to tell whether this is real: {needs}."
        p = "p < 0.001" if self.p_adjusted < 0.001 else f"p = {self.p_adjusted:.3f}"
        if not self.significant:
            return f"{lead} This could be chance ({p})."
        if self.wins < self.losses:
            return f"{lead} On most videos {second} is better, and that is unlikely to be chance ({p})."
        return f"{lead} This is unlikely to be chance ({p})."


def mean_interval(values: Values) -> Interval:
    defined = np.array([value for value in values if value is not None], float)
    if len(defined) < 2:
        return Interval(len(defined), *defined.tolist())
    mean = float(defined.mean())
    margin = float(stats.t.ppf(1 - LEVEL / 2, len(defined) - 1) * defined.std(ddof=1) / len(defined) ** 0.5)
    return Interval(len(defined), mean, mean - margin, mean + margin)


def compare_all(
    values: Mapping[str, Values], lower_is_better: bool = False, against: str = ""
) -> list[PairedTest]:
    """Every pair of methods, or only those that have the method `against`.

    The methods' values are on the same videos in the same order.
    """
    named = [pair for pair in combinations(values, 2) if not against or against in pair]
    pairs = [_compare(a, b, values, -1 if lower_is_better else 1) for a, b in named]
    tested = sorted((pair.p, position) for position, pair in enumerate(pairs) if pair.p is not None)
    # The smallest two-sided p of n videos is 2 / 2**n.
    needed = math.floor(math.log2(2 * max(len(tested), 1) / LEVEL)) + 1
    adjusted = 0.0
    for rank, (p, position) in enumerate(tested):
        adjusted = min(1.0, max(adjusted, (len(tested) - rank) * p))
        pairs[position] = replace(pairs[position], p_adjusted=adjusted, videos_needed=needed)
    return pairs


def _compare(first: str, second: str, values: Mapping[str, Values], sign: int) -> PairedTest:
    paired = zip(values[first], values[second], strict=True)
    differences = np.array([a - b for a, b in paired if a is not None and b is not None])
    if sign * differences.sum() < 0:
        first, second, differences = second, first, -differences
    # Given ties, SciPy may switch to an approximation that is wrong for few videos.
    p = float(stats.wilcoxon(differences[differences != 0]).pvalue) if differences.any() else None
    wins, losses = int((sign * differences > 0).sum()), int((sign * differences < 0).sum())
    return PairedTest(first, second, mean_interval(differences.tolist()), wins, losses, p)


def average_ranks(methods: Sequence[Mapping[str, float | None]]) -> list[float]:
    """Each method's mean rank over `RANKED_METRICS`, from 1. Ties share a rank, and undefined comes last."""
    ranks = []
    for metric in RANKED_METRICS:
        sign = 1 if metric in LOWER_IS_BETTER else -1
        costs = [math.inf if (value := each[metric]) is None else sign * value for each in methods]
        if min(costs) < math.inf:
            ranks.append(stats.rankdata(costs))
    return np.mean(ranks, axis=0).tolist() if ranks else [(len(methods) + 1) / 2] * len(methods)
