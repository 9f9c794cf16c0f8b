"""The kernel against the plain rules, and against itself under every way of dividing the work."""

import itertools
import pickle
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mogstudio import Recipe
from mogstudio.methods import threads
from mogstudio.methods.mixtures.absorption import frames_to_absorb
from mogstudio.methods.registry import PAPER_METHODS
from mogstudio.methods.rule import rule_of
from tests.methods.mixtures.scenes import SETTINGS, busy_clip


def start(method, frames, **values):
    return Recipe.of(method, values).start(*frames.shape[1:3])


def same_mixture(first, second):
    return all(np.array_equal(a, b) for a, b in zip(astuple(first), astuple(second), strict=True))


@pytest.mark.parametrize(("method", "values"), SETTINGS, ids=str)
@pytest.mark.parametrize("clean", [False, True])
def test_follows_the_reference(method, values, clean):
    frames = busy_clip(100, 6, 9)
    model = start(method, frames, **values)
    rule = rule_of(type(model))(model.params, 6, 9)
    for each in (model, rule) if clean else ():
        each.start_from(frames[-1])
    assert np.array_equal(model.apply_many(frames), rule.apply_many(frames))
    for y, x in np.ndindex(frames.shape[1:3]):
        mixture, expected = model.mixture(x, y), rule.mixture(x, y)
        assert mixture.born.tolist() == expected.born.tolist()
        assert mixture.counts.tolist() == expected.counts.tolist()
        assert mixture.in_background.tolist() == expected.in_background.tolist()
        assert np.allclose(mixture.weights, expected.weights, rtol=1e-4, atol=1e-20)
        assert np.allclose(mixture.means, expected.means, atol=2e-3)
        assert np.allclose(mixture.sigmas**2, expected.sigmas**2, rtol=1e-3)
        assert np.allclose(mixture.gates, expected.gates, rtol=1e-3)
    assert model.counters() == rule.counters()
    assert np.abs(model.background().astype(int) - rule.background()).max() <= 1
    for name, each in model.maps().items():
        assert np.allclose(each.values, rule.maps()[name].values, rtol=1e-3)


@given(
    st.sampled_from(SETTINGS), st.integers(1, 70), st.integers(1, 7), st.integers(1, 5), st.integers(0, 99)
)
def test_blocks_subsets_and_copies_change_nothing(setting, block, x_step, y_step, seed):
    frames = busy_clip(90, 19, 37, seed)
    whole = start(setting[0], frames, **setting[1])
    expected = np.stack([whole.apply(frame) for frame in frames])[:, ::y_step, ::x_step]
    subset = np.ascontiguousarray(frames[:, ::y_step, ::x_step])
    part = start(setting[0], subset, **setting[1])
    for first in range(0, len(frames), block):
        original, part = part, part.copy()
        original.apply_many(255 - subset[:3])
        assert np.array_equal(part.apply_many(subset[first : first + block]), expected[first : first + block])
    for y, x in itertools.islice(np.ndindex(subset.shape[1:3]), 0, None, 5):
        assert same_mixture(part.mixture(x, y), whole.mixture(x * x_step, y * y_step))


@pytest.mark.parametrize("method", PAPER_METHODS)
def test_thread_count_changes_nothing(method):
    frames = busy_clip(24, 201, 203)
    results, before = [], threads.thread_count()
    for count in (1, 2, 5):
        threads.set_thread_count(count)
        try:
            model = start(method, frames, **({"N": 6, "K_max": 3} if method == "proposed" else {}))
            results.append((model.apply_many(frames), model.background(), model.maps()["K"].values))
            assert same_mixture(
                model.mixture(202, 200), model.trace_pixel(frames[:, -1, -1], model.params).mixture(-1)
            )
        finally:
            threads.set_thread_count(before)
    assert all(np.array_equal(a, b) for other in results[1:] for a, b in zip(results[0], other, strict=True))


@pytest.mark.parametrize("S", [0, 3, 15, 15.5, 100])
def test_a_resting_pixel_keeps_its_exact_gate(S):
    gate = int(max(3, S))
    for offset, channel in itertools.product((-gate - 1, -gate, gate, gate + 1), range(3)):
        frames = np.full((130, 2, 16, 3), 128, np.uint8)
        frames[-1, 1, 5, channel] = 128 + offset
        masks = start("proposed", frames, S=S).apply_many(frames)
        assert np.argwhere(masks).tolist() == ([[129, 1, 5]] if abs(offset) > gate else [])


@pytest.mark.parametrize("method", PAPER_METHODS)
@pytest.mark.parametrize("size", [(1, 1), (3, 4), (5, 7)])
def test_background_and_maps_show_each_pixels_mixture(method, size):
    frames = busy_clip(80, *size)
    model = start(method, frames)
    masks = model.apply_many(frames)
    background, maps = model.background(), model.maps()
    assert tuple(maps) == model.map_names
    for y, x in np.ndindex(size):
        mixture, reading = model.mixture(x, y), model.read(x, y)
        sigmas = mixture.sigmas @ (0.2989, 0.5870, 0.1140)
        top = np.argmax(mixture.in_background * mixture.weights / sigmas)
        assert np.array_equal(background[y, x], np.rint(mixture.means[top]))
        assert maps["K"].values[y, x] == len(mixture)
        assert maps["sigma"].values[y, x] == pytest.approx(sigmas[top], rel=1e-3)
        assert reading.reason.startswith("Foreground: " if masks[-1, y, x] else "Background: ")


def test_the_learning_map_shows_episodes():
    frames = np.zeros((70, 3, 11, 3), np.uint8)
    frames[60, 2, 9] = 200
    model = start("proposed", frames)
    model.apply_many(frames[:49])
    assert model.maps()["learning"].values.all()
    model.apply_many(frames[49:])
    assert np.argwhere(model.maps()["learning"].values).tolist() == [[2, 9]]


def test_memory_follows_the_components_in_use():
    noise = np.random.default_rng(0).integers(0, 256, (40, 64, 64, 3), np.uint8)
    still = np.zeros((120, 64, 64, 3), np.uint8)
    model = start("proposed", still, K_max=128, T=0)
    model.apply_many(still)
    at_rest = model.nbytes
    assert at_rest < 80 * 64 * 64
    model.apply_many(noise)
    assert model.nbytes > 10 * at_rest
    model.apply_many(still)
    assert model.nbytes < 2 * at_rest


@pytest.mark.parametrize("method", PAPER_METHODS)
def test_a_pickled_model_goes_on_alike(method):
    frames = busy_clip()
    model = start(method, frames)
    model.apply_many(frames[:70])
    twin = pickle.loads(pickle.dumps(model))
    assert np.array_equal(twin.apply_many(frames[70:]), model.apply_many(frames[70:]))


@pytest.mark.parametrize("method", PAPER_METHODS)
def test_a_clean_background_leaves_no_ghost(method):
    frames = np.full((120, 4, 9, 3), 60, np.uint8)
    frames[:12, 1:3, 2:5] = 200
    masks = Recipe.of(method).start(4, 9, frames[-1]).apply_many(frames)
    assert np.array_equal(masks > 0, frames[..., 0] == 200)


@pytest.mark.parametrize(
    ("method", "values", "frames"),
    [
        *(("proposed", {"alpha": alpha}, 50) for alpha in (0.01, 0.1, 0.5, 0.9)),
        ("proposed", {"N": 1000}, 1000),
        ("proposed", {"alpha": 0.007}, None),
        ("proposed", {"N": 4}, None),
        ("proposed", {"ranking": "every-frame", "alpha": 0.01}, 43),
        ("proposed", {"ranking": "every-frame", "alpha": 0.1}, 5),
        ("proposed", {"ranking": "every-frame", "alpha": 0.5}, 1),
        ("haque", {}, 43),
        ("haque", {"freeze_after": 20}, None),
        ("stauffer-grimson", {}, 36),  # 0.99³⁶ < 0.7 < 0.99³⁵
        ("stauffer-grimson", {"alpha": 0.0001}, 3567),
        ("frame-difference", {}, 1),
        ("static-background", {}, None),
    ],
    ids=str,
)
def test_frames_to_absorb(method, values, frames):
    assert frames_to_absorb(Recipe.of(method, values)) == frames


def assert_sound(mixture):
    assert all(np.isfinite(part).all() for part in astuple(mixture))
    assert mixture.weights.sum() == pytest.approx(1, abs=1e-5)
    assert mixture.weights.min() > np.finfo(np.float32).tiny
    assert mixture.sigmas.min() > 0


@pytest.mark.parametrize("method", PAPER_METHODS)
def test_every_corner_of_the_ranges(method):
    frames = np.random.default_rng(0).integers(0, 256, (60, 1, 16, 3), np.uint8)
    frames[:, 0, 0], frames[:, 0, 1], frames[:, 0, 2] = 0, 255, 90
    frames[:, 0, 3] = frames[:, 0, 3] // 128 * 255
    declared = [each for each in Recipe.of(method).method.parameters if each.stage == 1]
    ends = {each.name: each.choices or (each.low, each.high) for each in declared}
    for corner in itertools.product(*ends.values()):
        model = start(method, frames, **dict(zip(ends, corner, strict=True)))
        assert not model.apply_many(frames)[:, 0, :3].any()
        for x in (0, 1, 3, 4):
            assert_sound(model.mixture(x, 0))


@pytest.mark.parametrize("method", PAPER_METHODS)
@pytest.mark.parametrize("alpha", [0.0001, 0.9])
def test_a_hundred_thousand_frames(method, alpha):
    frames = np.random.default_rng(0).integers(0, 256, (100_000, 1, 4, 3), np.uint8)
    frames[5:, 0, 0] = 0  # weights that decay for ever
    frames[0, 0, 1], frames[1:, 0, 1] = 9, 0  # a mean that does
    frames[:, 0, 2] = frames[:, 0, 2] // 128 * 255
    model = start(method, frames, alpha=alpha, **({"learning": "always"} if method == "proposed" else {}))
    model.apply_many(frames)
    for x in range(4):
        assert_sound(model.mixture(x, 0))
    state = model.copy()._bands[0].pool.slabs[0]
    assert not ((state != 0) & (abs(state) < np.finfo(np.float32).tiny)).any()
