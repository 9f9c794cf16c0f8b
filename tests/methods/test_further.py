"""What sets shimada, singh, zivkovic, kde and the normalised threshold apart."""

import cv2
import numpy as np
import pytest

import mogstudio
from mogstudio import Recipe
from tests.methods.mixtures.scenes import busy_clip


def trace(name, levels, **values):
    recipe = Recipe.of(name, values)
    return recipe.method.trace_pixel(np.array(levels, np.uint8)[:, None].repeat(3, axis=1), recipe.params)


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"history": 20, "K": 3, "var_threshold": 30},
        {"shadows": False, "background_ratio": 0.62},
        {"K": 1, "shadow_threshold": 0.8},
    ],
    ids=str,
)
def test_zivkovic_gives_the_masks_of_the_opencv_call_that_it_offers(values):
    frames, recipe, names = busy_clip(200, 16, 24), Recipe.of("zivkovic", values), {"cv2": cv2}
    exec(recipe.method.opencv_call(recipe.params), names)
    expected = np.stack([names["subtractor"].apply(frame) for frame in frames])
    raw = recipe.start(16, 24).apply_many(frames)
    assert np.count_nonzero((raw == 255) != (expected == 255)) <= 0.005 * np.count_nonzero(expected == 255)
    assert np.count_nonzero((raw > 0) != (expected > 0)) <= 0.005 * np.count_nonzero(expected)


def test_zivkovic_on_a_real_clip(data):
    frames = mogstudio.open_clip(next(data.rglob("WavingTrees"))).read(0, 200)
    ours, theirs = (mogstudio.create(name).apply_many(frames) for name in ("zivkovic", "mog2"))
    assert np.count_nonzero(ours != theirs) <= 0.005 * np.count_nonzero(theirs)


def test_shimada_adds_drops_and_merges():
    assert trace("shimada", [10, 60, 110, 160, 210]).k.tolist() == [1, 2, 3, 4, 5]
    faded = trace("shimada", [50, 200] + [50] * 80)
    assert np.flatnonzero(faded.k == 2)[-1] == 1 + 68  # 0.99⁶⁹ < 0.5 < 0.99⁶⁸
    levels = [100, 130, *range(129, 99, -1)]
    merged, apart = (trace("shimada", levels, alpha=0.3, faded=0, alike=alike) for alike in (1, 0))
    assert (merged.k[-1], apart.k[-1]) == (1, 2)
    at = int(np.flatnonzero(merged.k == 2)[-1]) + 1
    both, one = apart.mixture(at), merged.mixture(at)
    mean = both.weights @ both.means[:, 0]
    assert one.means[0, 0] == pytest.approx(mean, rel=1e-5)
    spread = both.weights @ (both.sigmas[:, 0] ** 2 + (both.means[:, 0] - mean) ** 2)
    assert one.sigmas[0, 0] ** 2 == pytest.approx(spread, rel=1e-4)


def test_singh_finds_the_mean_without_a_rate_and_follows_its_seed():
    levels = [114, *np.random.default_rng(0).normal(100, 3, 300)]
    runs = [trace("singh", levels, seed=seed).means[:, 0] for seed in (0, 0, 1)]
    assert "alpha" not in Recipe.of("singh").params
    assert np.abs(runs[0][-50:].mean(axis=0) - 100).max() < 4
    assert np.array_equal(runs[0], runs[1])
    assert not np.array_equal(runs[0], runs[2])


def test_kde_thresholds_the_density_of_the_recent_values():
    values, recipe = busy_clip(150, 1, 1)[:, 0, 0], Recipe.of("kde", {"samples": 10, "every": 2})
    found, expected = recipe.method.trace_pixel(values, recipe.params), [False]
    for index in range(1, len(values)):
        kept, sigma = values[:index:2][-10:].astype(float), found.sigmas[index - 1, 0]
        kernels = np.exp(-(((values[index] - kept) / sigma) ** 2) / 2) / (sigma * np.sqrt(2 * np.pi))
        expected.append(kernels.prod(axis=1).mean() < np.exp(-16))
    assert found.foreground.tolist() == expected
    assert 5 < sum(expected) < 100
    noisy = trace("kde", np.random.default_rng(0).normal(128, 10, 2000))
    assert noisy.sigmas[-500:, 0].mean() == pytest.approx(10, rel=0.1)


def test_the_normalised_threshold_follows_its_formula_and_ignores_a_change_of_light():
    frames = np.random.default_rng(0).integers(60, 75, (12, 20, 30, 3)).astype(np.uint8)
    frames[6:] += 60
    frames[11, 4:8, 5:9] = 255
    model = Recipe.of("normalised-threshold", {"alpha": 0.125}).start(20, 30)
    average = frames[0].astype(float)
    for index, frame in enumerate(frames):
        difference = np.rint(frame - average)
        scores = abs(difference - difference.mean(axis=(0, 1))) / difference.std(axis=(0, 1)).clip(4)
        mask = model.apply(frame) > 0
        assert np.array_equal(mask, scores.max(axis=2) > 3)
        assert mask.sum() == (16 if index == 11 else 0)
        assert model.read(5, 4).reason.startswith("Foreground" if index == 11 else "Background")
        average += 0.125 * (frame - average)
