"""The five simple methods, against plain references."""

import hashlib
import math

import numpy as np
import pytest

import mogstudio
from mogstudio import Recipe
from mogstudio.methods import threads

NAMES = ["frame-difference", "static-background", "running-average", "single-gaussian", "codebook"]
RELEASED = {
    "frame-difference": "dd85291b9f8e",
    "static-background": "6cb23d0f2948",
    "running-average": "4c550a54d4b9",
    "single-gaussian": "b86e51cac9d1",
    "codebook": "e50b9f6d24e5",
}


def footage(count=60, height=5, width=7, surprises=0.15):
    """Noisy pixels that now and then take another of a few colours."""
    rng = np.random.default_rng(3)
    colours = rng.integers(0, 256, (14, height, width, 3))
    colours[0, 0, 0] = 0
    shown = np.where(
        rng.random((count, height, width)) < surprises, rng.integers(0, 14, (count, height, width)), 0
    )
    shown[count // 2 :, 1] = 1
    frames = colours[shown, *np.indices((height, width))] + rng.integers(-9, 10, (count, height, width, 3))
    return frames.clip(0, 255).astype(np.uint8)


def foreground(name, frames, **params):
    return mogstudio.create(name, **params).apply_many(frames) == 255


def beyond(frames, references, limit):
    return np.abs(frames.astype(float) - references).max(axis=-1) > limit


@pytest.mark.parametrize("limit", [0, 9, 15])
def test_frame_difference(limit):
    frames = footage()
    previous = np.concatenate([frames[:1], frames[:-1]])
    assert np.array_equal(foreground("frame-difference", frames, S=limit), beyond(frames, previous, limit))


@pytest.mark.parametrize("count", [1, 3, 20])
def test_static_background_is_the_mean_of_the_first_frames(count):
    frames = footage()
    means = np.array([frames[: max(1, min(index, count))].mean(axis=0) for index in range(len(frames))])
    assert np.array_equal(foreground("static-background", frames, N=count, S=9), beyond(frames, means, 9))


def test_running_average():
    frames = footage()
    means = [frames[0].astype(float)]
    for frame in frames[:-1]:
        means.append(means[-1] + 0.07 * (frame - means[-1]))
    assert np.array_equal(foreground("running-average", frames, alpha=0.07), beyond(frames, means, 15))


def test_single_gaussian():
    frames = footage()
    mean, variance, expected = frames[0].astype(float), 100.0, [np.zeros(frames.shape[1:3], bool)]
    for frame in frames[1:]:
        square = ((frame - mean) ** 2).mean(axis=-1)
        expected.append(square > 2.5**2 * variance)
        mean, variance = mean + 0.2 * (frame - mean), np.maximum(16, variance + 0.2 * (square - variance))
    assert np.array_equal(foreground("single-gaussian", frames, alpha=0.2), expected)


def plain_codebook(values, training, absorb_after):
    def matches(word, value):
        mean, brightness = np.mean(word["values"], axis=0), math.hypot(*value)
        levels = [math.hypot(*each) for each in word["values"]]
        along = (value @ mean) ** 2 / (mean @ mean) if mean.any() else brightness**2
        low, high = 0.7 * max(levels) - 10, min(1.2 * max(levels), min(levels) / 0.7) + 10
        return brightness**2 - along <= 100 and low <= brightness <= high

    def absence(word, now):
        times = word["times"]
        if now == training - 1:
            return max(np.diff([*times, times[0] + training])) - 1
        return 0 if word["background"] or now < training else now - times[-1]

    words = []
    for now, value in enumerate(values.astype(float)):
        found = sorted(
            (word for word in words if matches(word, value)), key=lambda word: not word["background"]
        )
        yield now > 0 and not (found and found[0]["background"])
        if not found:
            if len(words) == 8:
                del words[min(range(8), key=lambda i: (words[i]["background"], words[i]["times"][-1]))]
            found = [{"values": [], "times": [], "background": now < training}]
            words += found
        found[0]["values"].append(value)
        found[0]["times"].append(now)
        found[0]["background"] |= now - found[0]["times"][0] >= absorb_after
        words = [word for word in words if absence(word, now) <= training // 2]


@pytest.mark.parametrize(("training", "surprises"), [(10, 0.15), (30, 0.8), (1, 0.15)])
def test_codebook(training, surprises):
    frames = footage(surprises=surprises)
    found = foreground("codebook", frames, N=training, absorb_after=12)
    for y, x in np.ndindex(found.shape[1:]):
        assert found[:, y, x].tolist() == list(plain_codebook(frames[:, y, x], training, 12))


@pytest.mark.parametrize("name", NAMES)
def test_blocks_threads_copies_and_subsets_agree(name):
    frames, recipe, before = footage(8, 150, 131), Recipe.of(name), threads.thread_count()
    try:
        threads.set_thread_count(3)
        whole = recipe.start(150, 131).apply_many(frames)
        threads.set_thread_count(1)
        model = recipe.start(150, 131)
        assert np.array_equal([model.apply(frame) for frame in frames[:4]], whole[:4])
    finally:
        threads.set_thread_count(before)
    twin = model.copy()
    model.apply(255 - frames[0])
    assert np.array_equal(twin.apply_many(frames[4:]), whole[4:])
    assert np.array_equal(recipe.start(50, 44).apply_many(frames[:, ::3, ::3].copy()), whole[:, ::3, ::3])


@pytest.mark.parametrize("name", NAMES)
def test_a_trace_gives_the_reason_for_every_label(name):
    frames = footage(surprises=0.4)
    recipe = Recipe.of(name, {"N": 10} if "N" in Recipe.of(name).params else {})
    labels = recipe.start(5, 7).apply_many(frames) == 255
    for y, x in [(0, 0), (1, 2), (3, 3)]:
        trace = recipe.method.trace_pixel(frames[:, y, x].copy(), recipe.params)
        assert np.array_equal(trace.foreground, labels[:, y, x])
        for index, label in enumerate(trace.foreground):
            assert trace.why(index).startswith("Foreground: " if label else "Background: ")


def test_a_reason_has_the_numbers():
    recipe = Recipe.of("frame-difference")
    trace = recipe.method.trace_pixel(np.array([[10, 20, 30], [12, 61, 30]], np.uint8), recipe.params)
    assert "green differs from the previous frame, by 41, which is more than S = 15" in trace.why(1)
    assert trace.why(1).channel == 1


@pytest.mark.parametrize("name", NAMES)
def test_a_clean_start_shows_an_object_in_the_first_frame(name):
    clean = np.full((4, 6, 3), (40, 90, 140), np.uint8)
    frame = clean.copy()
    frame[1:3] = (200, 30, 30)
    model = Recipe.of(name).start(4, 6, clean)
    assert np.array_equal(model.background(), clean)
    for _ in range(1 if name == "frame-difference" else 5):
        assert np.array_equal(model.apply(frame) == 255, (frame != clean).any(axis=2))
    assert {key: each.values.shape for key, each in model.maps().items()} == dict.fromkeys(
        model.map_names, (4, 6)
    )


@pytest.mark.parametrize("name", NAMES)
def test_the_masks_are_those_of_release_0_2_0(name):
    """Long runs with many near ties, so that one rounding in another place would show."""
    frames = footage(300, 48, 48, surprises=0.05)
    frames[100:, :8] = frames[100, :8] + 15 * (np.arange(200) % 50 == 49)[:, None, None, None]
    frames[20:, 8] = 0
    digest = hashlib.sha256()
    for values in ({}, {"S": 0, "alpha": 0.5, "epsilon": 3.3, "D": 1}, {"S": 7.1, "alpha": 0.2, "N": 10}):
        digest.update(Recipe.of(name).with_fitting(values).start(48, 48).apply_many(frames).tobytes())
    assert digest.hexdigest()[:12] == RELEASED[name]
