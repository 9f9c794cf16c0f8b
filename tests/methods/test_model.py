import multiprocessing
import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from mogstudio import InputError, create
from mogstudio.methods.mixtures import kernels
from mogstudio.methods.registry import PAPER_METHODS, method_names
from tests.methods.mixtures.scenes import busy_clip

FRAMES = busy_clip(70, 21, 30)
FILTERED = {"temporal": 4, "blur": 1, "grey": True, "median": 3, "closing": 3, "min_blob": 4, "th": 900}


@pytest.mark.parametrize("values", [{}, {"th": 900}, FILTERED], ids=str)
def test_apply_many_equals_apply(values):
    one, many = create("proposed", **values), create("proposed", **values)
    blocks = [many.apply_many(block) for block in (FRAMES[:2], [], list(FRAMES[2:9]), FRAMES[:0], FRAMES[9:])]
    assert np.array_equal(np.concatenate(blocks), [one.apply(frame) for frame in FRAMES])


@pytest.mark.parametrize("method", PAPER_METHODS)
def test_takes_arrays_as_they_come(method):
    frozen = FRAMES.copy()
    frozen.flags.writeable = False
    views = (
        FRAMES[:, 3:17:2, ::-1, ::-1],
        np.asfortranarray(FRAMES),
        frozen,
        FRAMES[:, :1, :1],
        FRAMES[..., 1],
    )
    for frames in views:
        plain = np.ascontiguousarray(frames if frames.ndim == 4 else np.stack([frames] * 3, axis=3))
        model = create(method)
        assert np.array_equal([model.apply(frame) for frame in frames], create(method).apply_many(plain))
    assert len(kernels.replay.signatures) == 1


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (FRAMES[0] / 255, "uint8, not float64"),
        (FRAMES[0, 1:], "30×20, but the model's frames are 30×21"),
        (np.zeros((21, 30, 4), np.uint8), "shape"),
        (np.zeros((0, 30, 3), np.uint8), "shape"),
        (np.zeros(30, np.uint8), "shape"),
        (None, "uint8"),
    ],
)
def test_a_bad_frame_is_refused_and_does_no_harm(frame, cause):
    model = create("proposed", temporal=2)
    model.apply_many(FRAMES[:30])
    with pytest.raises(ValueError, match=cause):
        model.apply(frame)
    assert np.array_equal(
        model.apply_many(FRAMES[30:]), create("proposed", temporal=2).apply_many(FRAMES)[30:]
    )


def test_one_frame_is_not_taken_for_many():
    with pytest.raises(InputError, match="one RGB frame"):
        create("haque").apply_many(FRAMES[0])


def test_reading_needs_a_frame_and_a_pixel_inside_it():
    model = create("haque")
    with pytest.raises(InputError, match="no frame yet"):
        model.background()
    model.apply(FRAMES[0])
    assert np.array_equal(model.background(), FRAMES[0])
    assert np.array_equal(model.mixture(x=29, y=20).means, FRAMES[0, 20:, 29])
    with pytest.raises(InputError, match="outside the 30×21 frame"):
        model.mixture(x=30, y=0)


def test_models_on_several_threads_equal_their_solo_runs():
    frames = busy_clip(20, 130, 130)

    def run(method):
        model = create(method)
        return np.stack([model.apply(frame) for frame in frames])

    with ThreadPoolExecutor(3) as pool:
        assert np.array_equal(list(pool.map(run, PAPER_METHODS)), list(map(run, PAPER_METHODS)))


def test_one_model_shared_by_threads_learns_every_frame():
    frames = np.repeat(busy_clip(2, 130, 260), 60, axis=0)
    frames[60:] = np.random.default_rng(0).integers(0, 256, frames.shape[1:], np.uint8)
    shared, alone = create("proposed"), create("proposed")
    with ThreadPoolExecutor(4) as pool:
        for half in (frames[:60], frames[60:]):
            list(pool.map(shared.apply, half))
    alone.apply_many(frames)
    assert np.array_equal(shared.mixture(200, 100).counts, alone.mixture(200, 100).counts)
    assert np.array_equal(shared.apply_many(frames[::9]), alone.apply_many(frames[::9]))


@pytest.mark.parametrize("method", [name for name in method_names() if name not in ("mog2", "knn")])
def test_a_pickled_model_goes_on_as_the_original_does(method):
    model = create(method, temporal=3)
    model.apply_many(FRAMES[:40])
    twin = pickle.loads(pickle.dumps(model))
    assert np.array_equal(twin.apply_many(FRAMES[40:]), model.apply_many(FRAMES[40:]))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_model_works_in_a_forked_pool():
    frames, model = busy_clip(20, 130, 260), create("proposed")
    model.apply_many(frames[:10])
    with multiprocessing.get_context("fork").Pool(1) as pool:
        masks = pool.apply_async(model.apply_many, (frames[10:],)).get(120)
    assert np.array_equal(masks, model.apply_many(frames[10:]))
