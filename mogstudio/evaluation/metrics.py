"""Counting right and wrong pixels as CDnet does, and the metrics that follow from the counts."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mogstudio.clips.clip import BACKGROUND, FOREGROUND, SHADOW
from mogstudio.clips.truth.mask_values import to_labels
from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.methods.compiling import kernel

METRICS = {
    "precision": "Precision",
    "recall": "Recall",
    "f_measure": "F",
    "accuracy": "Accuracy",
    "specificity": "Specificity",
    "fpr": "FPR",
    "fnr": "FNR",
    "pwc": "PWC",
}
"""The metrics of `Counts`, with their headings."""


@dataclass(frozen=True, slots=True)
class Counts:
    """Pixels by outcome. A metric with nothing under its ratio is None."""

    tp: int = 0
    fp: int = 0
    fn: int = 0
    tn: int = 0
    shadow_errors: int = 0
    """The false positives that the truth marks as shadow."""

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.tp + other.tp,
            self.fp + other.fp,
            self.fn + other.fn,
            self.tn + other.tn,
            self.shadow_errors + other.shadow_errors,
        )

    @property
    def total(self) -> int:
        return self.tp + self.fp + self.fn + self.tn

    @property
    def errors(self) -> int:
        return self.fp + self.fn

    @property
    def precision(self) -> float | None:
        return _ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> float | None:
        return _ratio(self.tp, self.tp + self.fn)

    @property
    def f_measure(self) -> float | None:
        """Undefined without true foreground. Detecting nothing scores 0, so it can't drop out of a mean."""
        return _ratio(2 * self.tp, 2 * self.tp + self.errors) if self.tp + self.fn else None

    @property
    def accuracy(self) -> float | None:
        return _ratio(self.tp + self.tn, self.total)

    @property
    def specificity(self) -> float | None:
        return _ratio(self.tn, self.tn + self.fp)

    @property
    def fpr(self) -> float | None:
        return _ratio(self.fp, self.tn + self.fp)

    @property
    def fnr(self) -> float | None:
        return _ratio(self.fn, self.tp + self.fn)

    @property
    def pwc(self) -> float | None:
        """The percentage of wrong classifications."""
        return _ratio(100 * self.errors, self.total)


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def mean(values: Iterable[float | None]) -> float | None:
    """The mean of the values that are defined."""
    defined = [value for value in values if value is not None]
    return sum(defined) / len(defined) if defined else None


def count(mask: Array, truth: Array) -> Counts:
    """Compare a mask (bool, 0 and 1, or 0 and 255) with truth in any form that a truth file may have."""
    mask, labels = np.asarray(mask), to_labels(np.asarray(truth))
    if mask.shape != labels.shape:
        raise InputError(
            f"A mask and its truth must be arrays of one shape, not {mask.shape} and {labels.shape}."
        )
    if mask.dtype != np.uint8 or mask.max(initial=0) == 1:
        mask = (mask >= (0.5 if mask.max(initial=0) <= 1 else 128)) * np.uint8(255)
    return count_labels(mask, labels)


def count_labels(mask: Array, labels: Array) -> Counts:
    """Compare an (H, W) uint8 mask, foreground from 128 up, with CDnet labels. Releases the GIL."""
    if mask.shape != labels.shape:
        raise ValueError(f"A mask of shape {mask.shape} doesn't fit labels of shape {labels.shape}.")
    return Counts(*_tally(_flat(mask), _flat(labels)))


def _flat(image: Array) -> Array:
    """Always read-only, so that the kernel is compiled for one signature."""
    flat = image.ravel()
    flat.flags.writeable = False
    return flat


_RUN = 224
"""Pixels summed in bytes before widening: few enough not to overflow, and a multiple of a vector."""


@kernel
def _tally(mask: Array, truth: Array) -> tuple[int, int, int, int, int]:
    """tp, fp, fn, tn and shadow errors of two flat images."""
    tp = fp = shadow_errors = positives = negatives = 0
    for start in range(0, mask.size, _RUN):
        marks, labels = mask[start : start + _RUN], truth[start : start + _RUN]
        run_tp = run_fp = run_shadow = run_positives = run_negatives = np.uint8(0)
        for i in range(marks.size):
            marked = marks[i] >= 128
            positive, shadow = labels[i] == FOREGROUND, labels[i] == SHADOW
            negative = (labels[i] == BACKGROUND) | shadow
            run_tp = np.uint8(run_tp + (marked & positive))
            run_fp = np.uint8(run_fp + (marked & negative))
            run_shadow = np.uint8(run_shadow + (marked & shadow))
            run_positives = np.uint8(run_positives + positive)
            run_negatives = np.uint8(run_negatives + negative)
        tp += int(run_tp)
        fp += int(run_fp)
        shadow_errors += int(run_shadow)
        positives += int(run_positives)
        negatives += int(run_negatives)
    return tp, fp, positives - tp, negatives - fp, shadow_errors
