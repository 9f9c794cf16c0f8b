"""Real clips, against the figures of an independent float64 version of the rules."""

import numpy as np
import pytest

import mogstudio

VARIANTS = [
    ("stauffer-grimson", {}),
    ("haque", {}),
    ("proposed", {"smoothing": False}),
    ("proposed", {"smoothing": False, "ranking": "every-frame"}),
]


def counts(path, variants):
    """TP, FN and FP for each variant."""
    clip = mogstudio.open_clip(path)
    models = [mogstudio.create(method, **values) for method, values in variants]
    totals, scored = np.zeros((len(models), 3), int), set(clip.truth_indices)
    for index in range(clip.default_start, max(scored) + 1):
        frame = clip[index]
        masks = [model.apply(frame) > 0 for model in models]
        if index in scored:
            truth = clip.truth(index)
            positive, negative = truth == 255, truth <= 50
            totals += [
                [np.count_nonzero(each) for each in (m & positive, ~m & positive, m & negative)]
                for m in masks
            ]
    return totals.T


@pytest.mark.parametrize(
    ("name", "misses", "false_alarms"),
    [
        ("WavingTrees", [285, 360, 289, 544], [1032, 1178, 1470, 958]),
        ("Camouflage", [349, 246, 272, 9754], [3126, 2450, 2485, 250]),
    ],
)
def test_wallflower(data, name, misses, false_alarms):
    _, fn, fp = counts(data / "wallflower" / name, VARIANTS)
    assert [*fn, *fp] == pytest.approx(misses + false_alarms, rel=0.03, abs=30)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("baseline/highway", [0.819, 0.806, 0.679, 0.498, 0.943]),
        ("baseline/office", [0.360, 0.419, 0.369, 0.125, 0.593]),
        ("cameraJitter/traffic", [0.526, 0.589, 0.513, 0.527]),
    ],
)
def test_cdnet(data, name, expected):
    variants = [*VARIANTS, ("stauffer-grimson", {"alpha": 0.001, "median": 5})]
    tp, fn, fp = counts(data / "cdnet" / name, variants[: len(expected)])
    assert list(2 * tp / (2 * tp + fn + fp)) == pytest.approx(expected, abs=0.01)
