from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

import mogstudio
from mogstudio import Recipe
from mogstudio.methods.method import SHADOW

RNG = np.random.default_rng(0)
SCENE = RNG.integers(100, 200, (24, 32, 3), np.uint8)
FRAMES = (SCENE + RNG.integers(0, 35, (60, 24, 32, 3))).astype(np.uint8)


@pytest.mark.parametrize(
    ("name", "make"),
    [("mog2", cv2.createBackgroundSubtractorMOG2), ("knn", cv2.createBackgroundSubtractorKNN)],
)
def test_the_defaults_are_opencvs(name, make):
    theirs, ours = make(), mogstudio.create(name)
    for seed, frame in enumerate(FRAMES, 1):
        cv2.setRNGSeed(seed)
        assert np.array_equal(theirs.apply(frame) == 255, ours.apply(frame) == 255)


def test_knn_is_the_same_alone_in_turn_and_on_threads():
    alone = mogstudio.create("knn").apply_many(FRAMES)
    first, second = mogstudio.create("knn"), mogstudio.create("knn")
    for frame, mask in zip(FRAMES, alone, strict=True):
        assert np.array_equal(first.apply(frame), mask)
        assert np.array_equal(second.apply(frame), mask)
    with ThreadPoolExecutor(3) as pool:
        for masks in pool.map(lambda _: mogstudio.create("knn").apply_many(FRAMES), range(6)):
            assert np.array_equal(masks, alone)


@pytest.mark.parametrize("name", ["mog2", "knn"])
@pytest.mark.parametrize(("shadows", "label"), [(True, SHADOW), (False, 255)])
def test_shadows_are_marked_after_a_clean_start(name, shadows, label):
    frame = SCENE.copy()
    frame[:8] = frame[:8] * 0.7
    raw = Recipe.of(name, {"shadows": shadows}).start(24, 32, SCENE).apply(frame)
    assert (raw[:8] == label).all()
    assert not raw[8:].any()
