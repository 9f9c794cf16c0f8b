import numpy as np
import pytest

import mogstudio
from mogstudio import ArrayClip, Counts, InputError, Recipe, Scope
from mogstudio.evaluation.sweeps import values_from_text
from tests.footage import counts_of, square_clip, square_scene, write_cdnet


def test_a_score_sums_the_frames_that_count(video):
    clip = mogstudio.open_clip(video)
    masks = mogstudio.create("haque", S=20).apply_many(clip)
    total = sum((mogstudio.count(masks[index], clip.truth(index)) for index in range(5, 40)), Counts())
    (row,) = mogstudio.score(video, "haque", {"S": 20}).rows
    assert counts_of([row]) == [(total.tp, total.fp, total.fn, total.tn)]
    assert (row["clip"], row["method"], row["params"]["S"], row["frames"]) == ("square", "haque", 20, 35)


def test_a_category_is_the_mean_of_its_videos_and_overall_of_the_categories(dataset):
    results = mogstudio.score(dataset, "haque")
    hall, lab, yard = (row["f_measure"] for row in results.rows)
    categories = {row["category"]: row["f_measure"] for row in results.categories}
    assert categories == pytest.approx({"indoor": (hall + lab) / 2, "outdoor": yard})
    assert results.overall[0]["f_measure"] == pytest.approx(((hall + lab) / 2 + yard) / 2)


def test_undefined_metrics_and_clips_without_truth_stay_out_of_the_means():
    frames, truths = square_scene()
    empty, unlabelled = ArrayClip(frames, {39: 0 * truths[39]}), ArrayClip(frames, name="unlabelled")
    results = mogstudio.score([square_clip(), empty, unlabelled], "haque")
    assert [row["f_measure"] for row in results.rows] == [results.overall[0]["f_measure"], None]
    assert "unlabelled is left out" in results.notices[0]
    with pytest.raises(InputError, match="unlabelled has no ground truth"):
        mogstudio.score(unlabelled)


def test_a_value_for_one_method_wins_over_a_value_for_all():
    rows = mogstudio.score(square_clip(5), params={"proposed.S": 5, "S": 20}).rows
    assert [row["params"].get("S") for row in rows] == [None, 20, 5]


def test_each_row_of_a_sweep_equals_a_score():
    clip = square_clip()
    vary = {"S": range(0, 60, 3), "th": [10, 3000]}
    results = mogstudio.sweep(clip, "proposed", vary, {"N": 10})
    assert [(row["params"]["S"], row["params"]["th"]) for row in results.rows[:3]] == [
        (0, 10),
        (0, 3000),
        (3, 10),
    ]
    assert len(set(counts_of(results.rows))) > 2
    for row in results.rows[::3]:
        assert counts_of([row]) == counts_of(mogstudio.score(clip, "proposed", row["params"]).rows)


def test_sweep_values_as_they_are_typed():
    parameters = Recipe.of("proposed").parameters
    assert values_from_text(parameters["S"], "5, 10,15") == [5, 10, 15]
    assert values_from_text(parameters["alpha"], "0,1;0,25") == [0.1, 0.25]
    assert values_from_text(parameters["alpha"], "0.001:0.1:3") == [0.001, 0.01, 0.1]
    assert values_from_text(parameters["smoothing"], "on,off") == [True, False]
    with pytest.raises(InputError, match="LOW:HIGH:COUNT"):
        values_from_text(parameters["S"], "5:10")


def test_an_endless_sweep_is_refused():
    with pytest.raises(InputError, match="limit is 10,000"):
        mogstudio.sweep(square_clip(2), "proposed", {"S": range(100), "N": range(1, 1000)})


def test_a_range_without_truth_is_named(tmp_path):
    with pytest.raises(InputError, match="in the chosen frames"):
        mogstudio.score(write_cdnet(tmp_path / "clip", 10), scope=Scope(last=4))


@pytest.mark.parametrize(
    ("name", "positives", "pixels"), [("highway", 5_457_989, 92_112_458), ("office", 8_642_094, 125_180_780)]
)
def test_cdnet_pixel_counts(data, name, positives, pixels):
    counts = counts_of(mogstudio.score(data / "cdnet" / "baseline" / name, "frame-difference").rows)[0]
    assert (counts[0] + counts[2], np.sum(counts)) == (positives, pixels)
