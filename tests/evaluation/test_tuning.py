import pytest

import mogstudio
from mogstudio import ArrayClip, Experiment, InputError, Pane, Recipe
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


def test_truth_without_foreground_is_refused():
    frames, truths = square_scene(5)
    with pytest.raises(InputError, match="some foreground"):
        mogstudio.tune(ArrayClip(frames, {4: 0 * truths[4]}), "haque")
