import numpy as np
import pytest
from scipy import stats

from mogstudio.evaluation.statistics import RANKED_METRICS, average_ranks, compare_all, mean_interval


def test_intervals_and_tests_are_scipys():
    a, b, c = np.random.default_rng(1).normal([[0.6], [0.7], [0.61]], 0.05, (3, 12))
    interval = mean_interval([*a, None])
    assert (interval.low, interval.high) == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval())
    pairs = compare_all({"a": a, "b": b, "c": c})
    assert (pairs[0].first, pairs[0].second, pairs[0].p) == ("b", "a", stats.wilcoxon(b, a).pvalue)
    lead = pairs[0].difference
    assert (lead.low, lead.high) == pytest.approx(stats.ttest_rel(b, a).confidence_interval())
    raw = sorted(pair.p for pair in pairs)
    holm = np.maximum.accumulate(np.multiply(raw, [3, 2, 1])).clip(max=1)
    assert sorted(pair.p_adjusted for pair in pairs) == pytest.approx(holm)
    assert "unlikely to be chance" in pairs[0].sentence("F")
    assert "could be chance" in pairs[1].sentence("F")


@pytest.mark.parametrize(("videos", "verdict"), [(1, "too few"), (5, "at least 6"), (6, "unlikely")])
def test_a_win_on_every_video_needs_six_videos(videos, verdict):
    (pair,) = compare_all({"a": [0.5 + n / 100 for n in range(videos)], "b": [0.1] * videos})
    assert verdict in pair.sentence("F")


def test_lower_can_be_better_and_equal_or_undefined_values_are_named():
    (pair,) = compare_all({"a": [3, 4, None], "b": [1, 2, 9]}, lower_is_better=True)
    assert (pair.first, pair.wins, pair.difference.mean) == ("b", 2, -2)
    assert "the same F" in compare_all({"a": [1, 2], "b": [1, 2]})[0].sentence("F")
    assert "can't be compared" in compare_all({"a": [None], "b": [1]})[0].sentence("F")


def test_ranks_follow_each_metrics_direction_and_share_ties():
    high, low = dict.fromkeys(RANKED_METRICS, 0.9), dict.fromkeys(RANKED_METRICS, 0.1)
    assert average_ranks([high, low]) == pytest.approx([10 / 7, 11 / 7])
    assert average_ranks([high, high | {"precision": None}]) == pytest.approx([10 / 7, 11 / 7])


@pytest.mark.parametrize("ties", [1, 10, 60])
def test_ties_dont_count_as_videos(ties):
    (pair,) = compare_all({"a": [0.5, 0.6, 0.7, 0.8, 0.9] + [0.1] * ties, "b": [0.1] * (5 + ties)})
    assert pair.p == 2 / 2**5
    assert "too few videos" in pair.sentence("F") and "6 on which they differ" in pair.sentence("F")
