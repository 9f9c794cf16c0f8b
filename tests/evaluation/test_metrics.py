import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mogstudio import Counts, InputError, count, find_objects


@given(st.integers(1, 70), st.integers(1, 70), st.integers(0, 99))
def test_counts_follow_the_cdnet_rules(height, width, seed):
    random = np.random.default_rng(seed)
    mask = random.choice(np.uint8([0, 50, 255]), (height, 2 * width))[:, ::2]
    truth = random.choice(np.uint8([0, 50, 85, 170, 255]), (height, width))
    marked, positive, negative = mask == 255, truth == 255, truth <= 50
    parts = (
        marked & positive,
        marked & negative,
        ~marked & positive,
        ~marked & negative,
        marked & (truth == 50),
        truth == 50,
        mask == 50,
        (mask == 50) & (truth == 50),
    )
    assert count(mask, truth) == Counts(*(part.sum() for part in parts))
    assert truth.flags.writeable


def test_a_frame_of_one_outcome_overflows_nothing():
    full = np.full((1080, 1920), 255, np.uint8)
    assert count(full, full) == Counts(tp=full.size)


def test_metrics():
    counts = Counts(10, 5, 10, 50, 1) + Counts(20, 5, 10, 90, 2)
    assert counts == Counts(30, 10, 20, 140, 3)
    assert (counts.precision, counts.recall, counts.f_measure) == pytest.approx((0.75, 0.6, 2 / 3))
    assert (counts.specificity, counts.fpr, counts.fnr) == pytest.approx((14 / 15, 1 / 15, 0.4))
    assert (counts.accuracy, counts.pwc) == pytest.approx((0.85, 15))


def test_f_is_undefined_without_foreground_and_zero_without_detections():
    assert (Counts(fp=3, tn=7).recall, Counts(fp=3, tn=7).f_measure) == (None, None)
    assert (Counts(fn=3, tn=7).precision, Counts(fn=3, tn=7).f_measure) == (None, 0)
    assert Counts().accuracy is None


def test_unlike_arrays_are_refused():
    with pytest.raises(InputError, match="one shape"):
        count(np.zeros((4, 5), np.uint8), np.zeros((5, 4), np.uint8))


def test_objects_are_8_connected_and_listed_from_the_top():
    mask = np.zeros((20, 30), np.uint8)
    assert find_objects(mask) == []
    mask[10:14, 2:8] = mask[3, 20] = mask[4, 21] = 255
    assert find_objects(mask) == [(20, 3, 2, 2, 20.5, 3.5, 2), (2, 10, 6, 4, 4.5, 11.5, 24)]
