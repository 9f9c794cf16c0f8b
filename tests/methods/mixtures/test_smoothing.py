import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans

import mogstudio
from mogstudio.methods.mixtures.kmeans import SAMPLE
from mogstudio.methods.mixtures.smoothing import smooth


def smoothed(frame, mask, **values):
    return smooth(frame, mask, mogstudio.Recipe.of("proposed", values).params)


def centres(colours, **values):
    found = smoothed(colours[None], np.full((1, len(colours)), 255, np.uint8), min_area=1, **values)
    return np.vstack([found.kept, found.dropped])


@given(
    st.integers(1, 40),
    st.sampled_from([1, 7, 15, 16, 17, 31, 32, 33, 64, 75]),
    st.sampled_from([0.05, 0.3, 0.45, 0.9, 1]),
    st.integers(1, 12),
)
def test_fills_near_colours_in_the_blobs_boxes(height, width, share, min_area):
    random = np.random.default_rng(height)
    frame = random.integers(60, 130, (height, width, 3), np.uint8)
    mask = np.uint8(255) * (random.random((height, width)) < share)
    given_mask = mask.copy()
    found = smoothed(frame, given_mask, th=700, min_area=min_area)

    stats = cv2.connectedComponentsWithStats(mask, connectivity=8)[2][1:].tolist()
    boxes = [[x, y, x + w, y + h] for x, y, w, h, area in stats if area >= min_area]
    assert sorted(found.boxes.tolist()) == sorted(boxes)
    inside = np.zeros(mask.shape, bool)
    for left, top, right, bottom in boxes:
        inside[top:bottom, left:right] = True
    near = (((frame[:, :, None] - found.kept) ** 2).sum(axis=3) <= 700).any(axis=2)
    assert np.array_equal(found.mask, np.where(inside & near, 255, mask))
    assert np.array_equal(given_mask, mask)
    assert len(found.kept) == (2 if boxes and np.count_nonzero(mask) >= 3 else 0)


@pytest.mark.parametrize("clusters", [1, 2, 3, 6])
def test_kmeans_stops_where_scikit_learn_stops_and_fits_as_well(clusters):
    colours = np.random.default_rng(clusters).normal(128, (50, 30, 20), (SAMPLE - 3, 3)).clip(0, 255)
    colours = colours.astype(np.uint8)
    ours = centres(colours, K_sp=clusters)
    resumed = KMeans(clusters, init=ours, n_init=1, tol=0).fit(colours.astype(float))
    assert np.allclose(ours, resumed.cluster_centers_, atol=1e-3)
    assert (np.diff(np.bincount(resumed.labels_)) <= 0).all()
    assert resumed.inertia_ < 1.1 * KMeans(clusters, n_init=5, random_state=0).fit(colours).inertia_


def test_a_sample_finds_the_clusters_of_many_pixels_even_at_one_brightness():
    random = np.random.default_rng(0)
    colours = np.repeat([(200, 50, 50), (50, 200, 50), (50, 50, 200)], (5000, 9000, 2000), axis=0)
    colours = (colours + random.normal(0, 4, colours.shape)).astype(np.uint8)
    reference = KMeans(3, n_init=1, random_state=0).fit(colours.astype(float))
    by_size = reference.cluster_centers_[np.argsort(-np.bincount(reference.labels_))]
    assert np.allclose(centres(colours), by_size, atol=1.5)


@pytest.mark.parametrize(("second", "dropped"), [(200, []), (20, [[20, 20, 20]])])
def test_the_smallest_cluster_is_dropped_unless_it_is_alone(second, dropped):
    frame = np.full((10, 10, 3), 200, np.uint8)
    frame[:2] = second
    found = smoothed(frame, np.full((10, 10), 255, np.uint8))
    assert (found.kept.tolist(), found.dropped.tolist()) == ([[200, 200, 200]], dropped)


@pytest.mark.parametrize(
    ("values", "hole"), [({"th": 400}, 255), ({"th": 399}, 0), ({"smoothing": False}, 0)]
)
def test_a_model_fills_a_camouflaged_hole(values, hole):
    frames = np.full((61, 20, 20, 3), 50, np.uint8)
    frames[:, 9:11, 9:11] = (180, 200, 200)
    frames[60, 5:15, 5:15][frames[60, 5:15, 5:15, 0] == 50] = 200
    masks = mogstudio.create("proposed", **{"th": 3000} | values).apply_many(frames)
    assert masks[60, 9, 9] == hole
    assert np.count_nonzero(masks) == (100 if hole else 96)
