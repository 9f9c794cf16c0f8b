import csv
from pathlib import Path

import numpy as np
import pytest

import mogstudio
from mogstudio import ArrayClip, Experiment, InputError, Pane, Recipe
from mogstudio.cli import main
from tests.footage import square_clip, square_scene

FIVE = [10, 17, 24, 31, 38]


def test_five_labelled_frames_are_enough_and_the_held_out_score_is_real():
    tuning = mogstudio.tune(square_clip(labelled=FIVE), "frame-difference", trials=12)
    (tuned,) = tuning.methods
    assert (len(tuned.history), tuned.split) == (12, "Tuned on 3 of 5 truth frames; 2 held out.")
    assert tuned.best.tuning_f == max(tuned.history) > tuned.start.tuning_f
    for frames, f in ((FIVE[1::3], tuned.best.held_out_f), ([10, 24, 31], tuned.best.tuning_f)):
        assert mogstudio.score(square_clip(labelled=frames), tuned.best.recipe).rows[0]["f_measure"] == f
    assert tuning.experiment.panes[0].recipe == tuned.best.recipe


def test_held_out_truth_does_not_steer_the_search():
    frames, truths = square_scene()
    honest = {index: truths[index] for index in FIVE}
    wrong = honest | {index: 255 - truths[index] for index in FIVE[1::3]}
    one, other = (
        mogstudio.tune(ArrayClip(frames, each), "haque", trials=14).methods[0] for each in (honest, wrong)
    )
    assert (one.history, one.best.recipe) == (other.history, other.best.recipe)
    assert one.best.held_out_f != other.best.held_out_f


def test_the_seed_decides_and_other_methods_do_not():
    clip = square_clip()
    alone = mogstudio.tune(clip, "haque", trials=14, seed=3).methods[0]
    together = mogstudio.tune(clip, ["mog2", "haque"], trials=14, seed=3).methods
    assert together[1] == alone
    assert (len(together[0].history), together[0].split) == (14, alone.split)
    assert mogstudio.tune(clip, "haque", trials=14, seed=4).methods[0].history != alone.history


def test_all_methods_get_the_same_filters_and_set_values_stay(video):
    panes = (Pane(Recipe.of("haque", {"median": 3})), Pane(Recipe.of("proposed")))
    tuning = mogstudio.tune(Experiment(str(video), panes=panes), params={"haque.T": 0.5}, trials=3)
    assert [row["params"]["median"] for row in tuning.rows] == [3] * 4
    assert ["T" in tuned.varied for tuned in tuning.methods] == [False, True]
    assert "filters" in tuning.notices[0]


def test_clips_with_one_truth_frame_are_held_out_whole():
    clips = [square_clip(20, seed, [19], f"clip{seed}") for seed in range(3)]
    (tuned,) = mogstudio.tune(clips, "haque", trials=5, vary=["S", "median"]).methods
    (held,) = [clip for clip in clips if clip.name in tuned.split]
    assert tuned.best.held_out_f == mogstudio.score(held, tuned.best.recipe).rows[0]["f_measure"]
    assert tuned.best.recipe.changes.keys() <= {"S", "median"}


def test_a_single_truth_frame_has_no_held_out_score():
    (tuned,) = mogstudio.tune(square_clip(20, labelled=[19]), "haque", trials=2).methods
    assert tuned.best.held_out_f is None
    assert "Nothing is held out" in tuned.split


def test_a_clip_without_foreground_is_named_as_left_out():
    frames, truth = square_scene()
    empty = ArrayClip(frames, {9: 0 * truth[9]}, name="empty")
    notices = mogstudio.tune([square_clip(), empty], "haque", trials=2).notices
    assert [each for each in notices if "left out" in each] == [
        "empty is left out, since its truth has no foreground."
    ]


def test_truth_without_foreground_is_refused():
    frames, truths = square_scene(5)
    with pytest.raises(InputError, match="some foreground"):
        mogstudio.tune(ArrayClip(frames, {4: 0 * truths[4]}), "haque")


def f_of(target, recipe):
    return mogstudio.score(target, recipe).overall[0]["f_measure"]


def test_leave_one_out_scores_each_video_with_values_tuned_without_it(dataset):
    tuning = mogstudio.tune(dataset, "haque", trials=6, folds="leave-one-out", seeds=2)
    (tuned,), places = tuning.methods, {each.name: each for each in dataset.glob("*/*")}
    assert [(row["clip"], row["seed"], row["part"]) for row in tuning.videos] == [
        (name, seed, "held out") for name in ("hall", "lab", "yard") for seed in (0, 1)
    ]
    for row in tuning.videos:
        named = mogstudio.tune(dataset, "haque", trials=6, seed=row["seed"], hold_out=row["clip"]).methods[0]
        assert row["params"] == named.best.recipe.params
        assert row["tuned_f"] == f_of(places[row["clip"]], named.best.recipe)
        assert row["start_f"] == f_of(places[row["clip"]], "haque")
    for seed, f in enumerate(tuned.by_seed):
        hall, lab, yard = (row["tuned_f"] for row in tuning.videos if row["seed"] == seed)
        assert f == pytest.approx(((hall + lab) / 2 + yard) / 2)
    assert tuned.best.held_out_f == pytest.approx(sum(tuned.by_seed) / 2)
    assert tuned.best.tuning_f == f_of(dataset, tuned.best.recipe)


def test_k_folds_hold_out_each_video_or_frame_once(dataset):
    rows = mogstudio.tune(dataset, "haque", trials=2, folds=2).videos
    assert [row["clip"] for row in rows] == ["hall", "lab", "yard"]
    assert {row["fold"] for row in rows[:2]} == {1, 2}
    (tuned,) = mogstudio.tune(square_clip(), "haque", trials=2, folds=4).methods
    assert sum(each.start.total for each in tuned.clips) == 40 * 64 * 48
    assert tuned.start.held_out_f == f_of(square_clip(), "haque")


def test_the_saved_experiment_stands_for_the_dataset_and_says_what_it_was_tuned_on(dataset, capsys):
    line = "tune dataset --method haque --trials 6 --hold-out outdoor --vary S=30:40 --vary T --beside"
    assert main([*line.split(), "--out", "t.toml", "--video-table", "videos.csv"]) == 0
    assert "held out: yard" in capsys.readouterr().err
    results = mogstudio.score("t.toml")
    assert [(row["clip"], row["title"]) for row in results.rows] == [
        (clip, title) for clip in ("hall", "lab", "yard") for title in ("Haque hybrid", "Haque hybrid, tuned")
    ]
    assert 30 <= results.rows[1]["params"]["S"] <= 40
    assert "tuned on 2 of the 3 clips" in results.notices[0]
    *_, yard = csv.DictReader(Path("videos.csv").read_text(encoding="utf-8").splitlines())
    assert [float(yard[key]) for key in ("start_f", "tuned_f")] == [
        row["f_measure"] for row in results.rows[4:]
    ]


def test_a_fall_in_held_out_f_gets_a_plain_verdict():
    frames, truths = square_scene()
    clips = [square_clip(), ArrayClip(frames // 4, dict(enumerate(truths)), "dim")]
    tuning = mogstudio.tune(clips, "haque", vary={"S": (60, 100)}, trials=3, hold_out=["dim"])
    assert tuning.methods[0].best.held_out_f < tuning.methods[0].start.held_out_f
    assert "Tuning didn't help: held-out F fell" in tuning.verdicts[0]


def test_screened_settings_never_give_a_reported_figure():
    frames, truths = (each.repeat(4, axis=1).repeat(4, axis=2) for each in square_scene(60))
    clips = [
        ArrayClip(frames[first:], dict(enumerate(truths[first:])), f"from {first}") for first in (0, 5, 9)
    ]
    (tuned,) = mogstudio.tune(clips, "proposed", trials=14, hold_out=["from 9"]).methods
    assert np.isnan(tuned.history).sum() == 9
    assert tuned.best.tuning_f == np.nanmax(tuned.history) == f_of(clips[:2], tuned.best.recipe)
    assert tuned.best.held_out_f == f_of(clips[2], tuned.best.recipe) > tuned.start.held_out_f


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 4}, "needs 4 clips"),
        ({"folds": 1}, "from 2 up"),
        ({"hold_out": ["indoor", "yard"]}, "none is left"),
        ({"hold_out": ["yrd"]}, "Unknown clip"),
        ({"hold_out": ["yard"], "folds": 2}, "either"),
        ({"vary": {"S": (40, 5)}}, "the lower first"),
        ({"vary": {"S": (5, 500)}}, "from 0 to 100"),
        ({"seeds": 0}, "seeds"),
    ],
)
def test_a_protocol_that_cannot_be_followed_is_refused(dataset, options, message):
    with pytest.raises(InputError, match=message):
        mogstudio.tune(dataset, "haque", trials=2, **options)
