"""Figures for each frame of a clip: scores where there is truth, and diagnostics that need none."""

import cv2
import numpy as np

from mogstudio.common import GREY, Array
from mogstudio.evaluation.counting import count_labels
from mogstudio.evaluation.metrics import COUNT_FIELDS, Counts

F_MEASURE = "F-measure"
DIAGNOSTICS = ("Foreground share", "Blob count", "Flicker", "Brightness")
"""They describe a mask or a frame, and say nothing of accuracy."""


def measure(frame: Array, mask: Array, before: Array | None, truth: Array | None) -> tuple[float, ...]:
    """One frame's row: its counts, then its diagnostics. Flicker is the share of labels that changed."""
    counts = (np.nan,) * COUNT_FIELDS if truth is None else count_labels(mask, truth).as_tuple()
    foreground = cv2.countNonZero(mask)
    blobs = cv2.connectedComponents(mask)[0] - 1 if foreground else 0
    changed = 0 if before is None else cv2.norm(mask, before, cv2.NORM_L1) / 255
    brightness = float(np.dot(cv2.mean(frame)[:3], GREY))
    return *counts, foreground / mask.size, blobs, changed / mask.size, brightness


def total(rows: Array) -> Counts:
    """The counts of all frames that have truth."""
    return Counts(*np.nansum(rows[:, :COUNT_FIELDS], axis=0).astype(np.int64).tolist())


def wrong_pixels(rows: Array) -> Array:
    """For each frame; NaN where there is no truth."""
    return rows[:, 1] + rows[:, 2] if rows.size else np.empty(0)


def curve(rows: Array, name: str) -> Array:
    """F_MEASURE or one of DIAGNOSTICS, for each frame; NaN where it is undefined."""
    if not rows.size:
        return np.empty(0)
    if name != F_MEASURE:
        return rows[:, COUNT_FIELDS + DIAGNOSTICS.index(name)]
    tp, fn = rows[:, 0], rows[:, 2]
    undefined = np.full(len(rows), np.nan)
    return np.divide(2 * tp, 2 * tp + wrong_pixels(rows), out=undefined, where=tp + fn > 0)
