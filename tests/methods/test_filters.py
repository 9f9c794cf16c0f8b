import numpy as np
import pytest

from mogstudio import Recipe
from mogstudio.methods.filters import postprocess, preprocess


def params(**values):
    return Recipe.of("haque", values).params


@pytest.mark.parametrize("context", [0, 1, 2, 3, 7])
def test_temporal_smoothing_is_the_mean_of_recent_frames(context):
    frames = np.random.default_rng(0).integers(0, 256, (12, 4, 5, 3), np.uint8)
    means = [frames[max(0, index - 2) : index + 1].mean(axis=0) for index in range(context, 12)]
    assert np.abs(preprocess(frames, params(temporal=3), context) - means).max() <= 0.5


def test_grey_gives_equal_channels():
    assert preprocess(np.array([[[(255, 0, 0)]]], np.uint8), params(grey=True)).tolist() == [[[[76, 76, 76]]]]


@pytest.mark.parametrize(
    ("values", "speck", "hole"),
    [
        ({}, 255, 0),
        ({"median": 3}, 0, 255),
        ({"opening": 3}, 0, 0),
        ({"closing": 2}, 255, 255),
        ({"min_blob": 2}, 0, 0),
    ],
)
def test_filters_remove_specks_and_holes(values, speck, hole):
    mask = np.zeros((24, 24), np.uint8)
    mask[3, 3] = mask[10:20, 10:20] = 255
    mask[15, 15] = 0
    result = postprocess(mask, params(**values))
    assert (result[3, 3], result[15, 15], result[12, 12], result[3, 20]) == (speck, hole, 255, 0)
    assert (mask[3, 3], mask[15, 15]) == (255, 0)
