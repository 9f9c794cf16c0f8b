"""Counting right and wrong pixels as CDnet does.

## Scores

Scores follow CDnet. Truth of 255 is positive, and 0 and 50 (shadow) are negative. Pixels that are 85 or 170,
outside `ROI.bmp` or in a region to ignore don't count, nor do frames outside `temporalROI.txt`. A Wallflower
sequence runs from the start of its training range and is scored on its one truth frame.

- Counts are summed over a video before its metrics are computed. A category is the mean of its videos, and
  overall is the mean of the categories.
- A ratio whose denominator is 0 is undefined: it shows as a dash and is left out of means. F is undefined
  when the truth has no foreground, and 0 when a method finds none of it.
- The shadow detection rate, `shadow_rate`, is the share of the truth's shadow pixels that the method labels
  as shadow. A pixel that the filters make foreground is not labelled as shadow. The rate is undefined if the
  truth has no shadow, or if the method marks none in the scored frames. In imported masks, 50 is shadow.
  `score` prints the rate when a row has one, and the window's Scores has it under **Columns**.
- Under a crop or a scale, masks and truth are compared at the working size.
- A dataset's clips without truth are left out, with a notice.
- Imported masks must cover every scored frame. Only the window scores masks that don't, and marks their row
  "partial". A mean that lacks some clips is marked in the same way.
- `ms/frame` is wall time without decoding: the sum of the medians for the filters, the model and smoothing. A
  sweep runs several settings at once, and on four or more cores several clips run at once. Both make it
  longer. To compare speeds, score one clip at a time.
"""

import numpy as np

from mogstudio.clips.clip import BACKGROUND, FOREGROUND, SHADOW
from mogstudio.clips.truth.mask_values import to_labels
from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.evaluation.metrics import Counts
from mogstudio.methods.compiling import kernel


def count(mask: Array, truth: Array) -> Counts:
    """Compare a mask with its truth, pixel by pixel.

    Args:
        mask: (H, W) of bool, of 0 and 1, or of 0 and 255. As uint8 it may also hold `SHADOW`.
        truth: Labels of the same size, in any form that a truth file may have. Shadow counts as
            background, and pixels marked as unknown or as outside the region aren't counted.

    Returns:
        The `Counts`, which have the metrics as properties.
    """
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
def _tally(mask: Array, truth: Array) -> tuple[int, ...]:
    """The fields of `Counts` for two flat images."""
    tp = fp = shadow_errors = positives = negatives = true_shadows = marked_shadows = found_shadows = 0
    for start in range(0, mask.size, _RUN):
        marks, labels = mask[start : start + _RUN], truth[start : start + _RUN]
        run_tp = run_fp = run_shadow = run_positives = run_negatives = np.uint8(0)
        run_true = run_marked = run_found = np.uint8(0)
        for i in range(marks.size):
            marked = marks[i] >= 128
            positive, shadow = labels[i] == FOREGROUND, labels[i] == SHADOW
            negative = (labels[i] == BACKGROUND) | shadow
            run_tp = np.uint8(run_tp + (marked & positive))
            run_fp = np.uint8(run_fp + (marked & negative))
            run_shadow = np.uint8(run_shadow + (marked & shadow))
            run_positives = np.uint8(run_positives + positive)
            run_negatives = np.uint8(run_negatives + negative)
            run_true = np.uint8(run_true + shadow)
            run_marked = np.uint8(run_marked + (marks[i] == SHADOW))
            run_found = np.uint8(run_found + ((marks[i] == SHADOW) & shadow))
        tp += int(run_tp)
        fp += int(run_fp)
        shadow_errors += int(run_shadow)
        positives += int(run_positives)
        negatives += int(run_negatives)
        true_shadows += int(run_true)
        marked_shadows += int(run_marked)
        found_shadows += int(run_found)
    return tp, fp, positives - tp, negatives - fp, shadow_errors, true_shadows, marked_shadows, found_shadows
