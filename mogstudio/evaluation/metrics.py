"""Counts of right and wrong pixels, and the metrics that follow from them.

To add a metric, give `Counts` a property with `@_metric`. Tables, plots, reports and options then offer it.
The command line's help imports this module, so it must stay quick to import.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from operator import add
from typing import Any


@dataclass(frozen=True)
class Metric:
    """How a metric is shown and compared."""

    title: str
    """In figures and printed tables."""
    short_title: str = ""
    """In tables on screen, if the title is too wide."""
    lower_is_better: bool = False
    axis_top: float | None = 1
    """None lets a plot's axis fit the values."""
    detail: bool = False
    """Whether tables leave it out unless it is asked for."""


METRICS: dict[str, Metric] = {}
"""By the name of the property of `Counts`, in the order of the tables' columns."""

_Formula = Callable[["Counts"], float | None]


def _metric(title: str, **how: Any) -> Callable[[_Formula], _Formula]:
    def declare(formula: _Formula) -> _Formula:
        METRICS[formula.__name__] = Metric(title, **how)
        return formula

    return declare


@dataclass(frozen=True, slots=True)
class Counts:
    """Pixels by outcome. Counts can be added with `+`. A metric whose denominator is 0 is None.

    Args:
        tp: Foreground pixels that were labelled foreground.
        fp: Background pixels that were labelled foreground.
        fn: Foreground pixels that were labelled background.
        tn: Background pixels that were labelled background.
        shadow_errors: The false positives that the truth marks as shadow.
        true_shadows: The pixels that the truth marks as shadow.
        marked_shadows: The pixels that were labelled shadow.
        found_shadows: The pixels that are both.
    """

    tp: int = 0
    fp: int = 0
    fn: int = 0
    tn: int = 0
    shadow_errors: int = 0
    true_shadows: int = 0
    marked_shadows: int = 0
    found_shadows: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*map(add, self.as_tuple(), other.as_tuple()))

    def as_tuple(self) -> tuple[int, ...]:
        """Returns the counts, in the order of the arguments."""
        shadows = self.shadow_errors, self.true_shadows, self.marked_shadows, self.found_shadows
        return self.tp, self.fp, self.fn, self.tn, *shadows

    @property
    def total(self) -> int:
        """All pixels that were counted."""
        return self.tp + self.fp + self.fn + self.tn

    @property
    def errors(self) -> int:
        """The wrong pixels: FP + FN."""
        return self.fp + self.fn

    @property
    @_metric("Precision")
    def precision(self) -> float | None:
        """The share of the found foreground that is correct: TP / (TP + FP)."""
        return _ratio(self.tp, self.tp + self.fp)

    @property
    @_metric("Recall")
    def recall(self) -> float | None:
        """The share of the true foreground that was found: TP / (TP + FN)."""
        return _ratio(self.tp, self.tp + self.fn)

    @property
    @_metric("F-measure", short_title="F")
    def f_measure(self) -> float | None:
        """2TP / (2TP + FP + FN), or None without true foreground.

        Detecting nothing scores 0, so it can't drop out of a mean.
        """
        return _ratio(2 * self.tp, 2 * self.tp + self.errors) if self.tp + self.fn else None

    @property
    @_metric("Accuracy")
    def accuracy(self) -> float | None:
        """The share of all pixels that have the right label."""
        return _ratio(self.tp + self.tn, self.total)

    @property
    @_metric("Specificity", detail=True)
    def specificity(self) -> float | None:
        """The share of the background that was labelled background: TN / (TN + FP)."""
        return _ratio(self.tn, self.tn + self.fp)

    @property
    @_metric("FPR", lower_is_better=True, axis_top=None, detail=True)
    def fpr(self) -> float | None:
        """The false positive rate: FP / (TN + FP)."""
        return _ratio(self.fp, self.tn + self.fp)

    @property
    @_metric("FNR", lower_is_better=True, detail=True)
    def fnr(self) -> float | None:
        """The false negative rate: FN / (TP + FN)."""
        return _ratio(self.fn, self.tp + self.fn)

    @property
    @_metric("PWC", lower_is_better=True, axis_top=None)
    def pwc(self) -> float | None:
        """The percentage of wrong classifications."""
        return _ratio(100 * self.errors, self.total)

    @property
    @_metric("Shadow detection rate", short_title="Shadow rate", detail=True)
    def shadow_rate(self) -> float | None:
        """The share of the true shadow that was labelled shadow, or None if nothing was labelled so."""
        return _ratio(self.found_shadows, self.true_shadows) if self.marked_shadows else None


COUNT_FIELDS = len(fields(Counts))
MEASURES = METRICS | {"ms_per_frame": Metric("ms/frame", lower_is_better=True, axis_top=None)}
"""All that a score has: the metrics and the time."""
DETAIL_METRICS = tuple(name for name, each in METRICS.items() if each.detail)
MEASURE_NAMES = {"f_measure": METRICS["f_measure"].title} | {
    name: each.title for name, each in MEASURES.items()
}
"""The titles, with the usual choice first."""


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def mean(values: Iterable[float | None]) -> float | None:
    """The mean of the values that are defined."""
    defined = [value for value in values if value is not None]
    return sum(defined) / len(defined) if defined else None
