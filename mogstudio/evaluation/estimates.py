"""A clip's F-measure, or its foreground share, estimated from a sample that is drawn where it matters.

The sampling is stratified with probability proportional to size, and each unit is weighted by the inverse of
its probability (Horvitz-Thompson). Without truth every pixel counts as background, so that the false
positives are the foreground.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from mogstudio.clips.clip import BACKGROUND, FOREGROUND, OUTSIDE, SHADOW
from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress
from mogstudio.evaluation.counting import count_labels
from mogstudio.evaluation.frame_metrics import F_MEASURE, curve, wrong_pixels
from mogstudio.methods.parameters import Params
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.threads import for_each
from mogstudio.replay.memory import Reservation, allowance
from mogstudio.replay.subset import for_grid, gather

TruthAt = Callable[[int], Array]
"""The truth of one of the frames that have some."""

_PIXELS = 4096, 16384
_FEWEST_PIXELS = 512
_FEW_TRUTHS = 20
"""With fewer frames of truth, chance doesn't even out over time, so it takes more pixels."""
_FRAMES = 256
_SMOOTHED_FRAMES = 48
_SMOOTHING_DOUBT = 0.4
"""The share of smoothing's effect that joins the margin. A small image has other blobs and clusters."""
_DOUBT_A_STEP = 0.1
"""What is added to that share for each pixel that the small image steps over."""
_SURVEYED_FRAMES = 48
_GRID_PIXELS = 4800
_STEP = 96
"""Frames between calls of `progress`. Their sum fits in a byte."""
_MOVED = 15
"""Levels from a pixel's usual grey, beyond which it counts as active."""


@dataclass(frozen=True)
class Estimate:
    value: float
    """NaN if it is undefined."""
    margin: float = 0
    """Two standard errors of the sampling, and an allowance for smoothing."""


def _draw(sizes: Array, count: int) -> tuple[Array, Array, Array]:
    """Cut the units into `count` strata of equal total size, and draw one from each by its size.

    Returns the units drawn, their weights, and each unit's stratum. If there are few, all are taken.
    """
    if np.count_nonzero(sizes) <= count:
        (drawn,) = np.nonzero(sizes)
        return drawn, np.ones(len(drawn)), np.maximum(np.cumsum(sizes > 0) - 1, 0)
    ends = np.cumsum(sizes, dtype=float)
    share = ends[-1] / count
    drawn = np.searchsorted(ends, (np.arange(count) + np.random.default_rng(0).random(count)) * share)
    return drawn, share / sizes[drawn], ((ends - sizes / 2) // share).astype(np.int32).clip(0, count - 1)


def _ratio(parts: Array, wholes: Array, weights: Array, extra: tuple[float, float] = (0, 0)) -> Estimate:
    """Σ part / Σ whole. The variance comes from the differences between neighbouring strata."""
    whole = float(wholes @ weights) + extra[1]
    if whole <= 0:
        return Estimate(math.nan)
    value = (float(parts @ weights) + extra[0]) / whole
    residuals = (parts - value * wholes) * np.sqrt(weights * np.maximum(weights - 1, 0)) / whole
    return Estimate(min(max(value, 0), 1), 2 * math.sqrt(np.square(np.diff(residuals)).sum() / 2))


def _scored(clip: ScopedClip, truth_at: TruthAt) -> tuple[Sequence[int], TruthAt]:
    """The frames that count, and their labels."""
    if len(clip.truth_indices):
        return clip.truth_indices, truth_at
    labels = np.full((clip.height, clip.width), BACKGROUND, np.uint8)
    if clip.ignored is not None:
        labels[clip.ignored] = OUTSIDE
    return range(len(clip)), lambda _: labels


def _spread(indices: Sequence[int], count: int) -> list[int]:
    """At most so many, evenly spaced."""
    count = min(count, len(indices))
    return [indices[(2 * place + 1) * len(indices) // (2 * count)] for place in range(count)]


class PixelEstimator:
    """For the parameters of a model: it replays some pixels through all frames.

    Pixels that are often foreground or often active are drawn more often. Smoothing needs neighbours, so its
    effect is measured on some frames of a small image that is made from the sample. `scale` enlarges
    all of these.
    """

    def __init__(
        self, clip: ScopedClip, truth_at: TruthAt, pre: Params, scale: int, progress: Progress
    ) -> None:
        self._area, self._has_truth = clip.height * clip.width, bool(len(clip.truth_indices))
        indices, truth_at = _scored(clip, truth_at)
        area, length = self._area, indices[-1] + 1
        least = _PIXELS[0] * (2 if len(indices) < _FEW_TRUTHS else 1)
        wanted = scale * min(max(area // 16, least), _PIXELS[1])
        # All pixels take little longer than most of them, and leave no doubt.
        count = min(area if 2 * wanted > area else wanted, max(allowance() // (10 * length), _FEWEST_PIXELS))
        order = _z_order(clip.height, clip.width)
        drawn, self._weights, strata = _draw(_importance(clip, indices, truth_at, progress)[order], count)
        self.size, self._frames = len(drawn), len(indices)
        self._memory = Reservation(5 * length * len(drawn) + scale**2 * _SMOOTHED_FRAMES * _GRID_PIXELS)
        (self._subset,) = gather(clip, order[drawn][None], [pre], length, progress)
        self._classes = np.zeros((2, length, len(drawn)), np.uint8)
        """1 where the truth is foreground, and 1 where it is background."""
        self._stride = max(round(math.sqrt(area / (scale * _GRID_PIXELS))), 1)
        cells = np.empty(area, np.int32)
        cells[order] = strata
        small = np.s_[:: self._stride, :: self._stride]
        self._grid = cells.reshape(clip.height, clip.width)[small].copy()
        """For each pixel of the small image, the sampled pixel that stands for it."""
        self._ignored = None if clip.ignored is None else clip.ignored[small].copy()
        self._small_truths: dict[int, Array] = {}
        smoothed = _spread(indices, scale * _SMOOTHED_FRAMES)
        for index in indices:
            progress(index, length)
            labels = truth_at(index).ravel()[self._subset.places[0]]
            self._classes[:, index] = labels == FOREGROUND, labels <= SHADOW
            if index in smoothed:
                self._small_truths[index] = labels[self._grid]
        self._positives = self._classes[0].sum(axis=0, dtype=np.int64)

    def estimates(self, recipes: Sequence[Recipe], progress: Progress) -> list[Estimate]:
        small = [for_grid(recipe, self._stride) for recipe in recipes]
        marked = np.zeros((len(recipes), 2, self.size), np.int64)
        filled = np.zeros((len(recipes), 2), np.int64)

        def count(position: int, first: int, raws: Array) -> None:
            raws, stop = raws[:, 0], first + len(raws)
            # Of the raw labels, only foreground is odd.
            marked[position] += np.add.reduce(raws & self._classes[:, first:stop], axis=1, dtype=np.uint8)
            if small[position].method.smooths:
                for index in self._small_truths.keys() & range(first, stop):
                    filled[position] += self._filled(small[position], index, raws[index - first])

        self._subset.replay(recipes, _STEP, count, progress)
        return list(map(self._estimate, marked, filled))

    def _filled(self, recipe: Recipe, index: int, labels: Array) -> tuple[int, int]:
        """The true and false positives that smoothing adds to one small image."""
        raw = (labels == FOREGROUND).view(np.uint8).take(self._grid) * np.uint8(255)
        frame = self._subset.values[index, 0].take(self._grid, axis=0)
        added = count_labels(recipe.refine(frame, raw, self._ignored) & ~raw, self._small_truths[index])
        return added.tp, added.fp

    def _estimate(self, marked: Array, filled: Array) -> Estimate:
        """From each pixel's true and false positives by its raw labels, and those of all the smoothing."""
        (tp, fp), area = marked, self._area
        more_tp, more_fp = filled * area / self._grid.size * self._frames / len(self._small_truths)
        if not self._has_truth:
            return _ratio(fp, np.zeros_like(fp), self._weights, (more_fp, area * self._frames))
        if not self._positives.any():
            return Estimate(math.nan)
        f_measure = partial(_ratio, 2 * tp, tp + fp + self._positives, self._weights)
        found = f_measure((2 * more_tp, more_tp + more_fp))
        if self._stride == 1 and (self._weights == 1).all() and len(self._small_truths) == self._frames:
            return found  # the small images are the frames themselves
        share = _SMOOTHING_DOUBT + _DOUBT_A_STEP * (self._stride - 1)
        return replace(found, margin=found.margin + share * abs(found.value - f_measure().value))


def _z_order(height: int, width: int) -> Array:
    """The pixels along a Morton curve, on which those that follow each other are near each other."""
    line = np.arange(max(height, width))
    spread = np.sum([(line >> bit & 1) << 2 * bit for bit in range(len(line).bit_length())], axis=0)
    return np.argsort((2 * spread[:height, None] + spread[:width]).ravel())


def _importance(clip: ScopedClip, indices: Sequence[int], truth_at: TruthAt, progress: Progress) -> Array:
    """For each pixel, a guess at the spread of its counts: the root of how often something happens there."""

    def grey(index: int) -> Array:
        progress(0, 0)
        return cv2.cvtColor(clip.read(index, index + 1)[0], cv2.COLOR_RGB2GRAY)

    usual = np.sort([grey(index) for index in _spread(range(indices[-1] + 1), 7)], axis=0)
    active, positive = np.zeros((2, clip.height, clip.width), np.float32)
    scored = np.zeros(active.shape, bool)
    for index in _spread(indices, _SURVEYED_FRAMES):
        truth = truth_at(index)
        counts = (truth <= SHADOW) | (truth == FOREGROUND)
        active += counts & (cv2.absdiff(grey(index), usual[len(usual) // 2]) > _MOVED)
        positive += truth == FOREGROUND
        scored |= counts
    # A pixel may count in a frame that wasn't looked at, so none is left without a chance.
    often = sum(each / max(float(each.mean()), 1e-9) for each in (active, positive))
    return np.sqrt(often + np.where(scored, 0.2, 0.001)).ravel()


class FrameEstimator:
    """For the steps after any model: it finishes some whole frames again from their exact raw masks.

    `rows` are the present setting's figures for each frame. Frames with much foreground are drawn more often.
    """

    def __init__(self, clip: ScopedClip, truth_at: TruthAt, rows: Array, scale: int) -> None:
        self._clip, self._has_truth = clip, bool(len(clip.truth_indices))
        indices, self._truth_at = _scored(clip, truth_at)
        rows = rows[np.asarray(indices)]
        if self._has_truth:
            sizes = 2 * rows[:, 0] + wrong_pixels(rows)
            order = np.argsort(curve(rows, F_MEASURE), kind="stable")
        else:
            sizes, order = curve(rows, "Foreground share"), np.arange(len(rows))
        drawn, self._weights, _ = _draw(sizes[order] + (sizes.mean() / 4 or 1), scale * _FRAMES)
        self._drawn, self._frames = np.asarray(indices)[order[drawn]], len(indices)

        self.indices: list[int] = np.unique(self._drawn).tolist()
        """The frames that it needs, ascending."""

    def estimates(
        self, recipes: Sequence[Recipe], frame_at: Callable[[int], tuple[Array, Array]], progress: Progress
    ) -> list[Estimate]:
        """`frame_at` gives a frame as the model saw it, and its raw mask."""
        counts = np.zeros((len(recipes), 3, len(self._drawn)))

        def count(index: int, seen: Array, raw: Array, truth: Array, place: int) -> None:
            found = count_labels(recipes[place].finish(seen, raw, self._clip.ignored), truth)
            counts[place][:, self._drawn == index] = [[found.tp], [found.fp], [found.fn]]

        for done, index in enumerate(self.indices):
            progress(done, len(self._drawn))
            for_each(partial(count, index, *frame_at(index), self._truth_at(index)), range(len(recipes)))
        if not self._has_truth:
            whole = self._clip.height * self._clip.width * self._frames
            return [_ratio(fp, np.zeros_like(fp), self._weights, (0, whole)) for _, fp, _ in counts]
        return [
            _ratio(2 * tp, 2 * tp + fp + fn, self._weights) if (tp + fn).any() else Estimate(math.nan)
            for tp, fp, fn in counts
        ]
