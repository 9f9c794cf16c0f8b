"""Each folder was saved by the version of its name, and its `counts.json` holds the scores that it gave."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import mogstudio
from mogstudio import Experiment, load_experiment
from mogstudio.cli import main
from mogstudio.clips.truth import label_folders
from mogstudio.clips.truth.label_store import LabelStore
from mogstudio.experiments import presets
from mogstudio.experiments.cases import open_scoped
from mogstudio.gui.clip_store import ClipStore
from mogstudio.lessons.file import load_lesson
from tests.footage import counts_of, plugin, workplace  # noqa: F401

LAST_STATE = "config/mogstudio/last-state.toml"


def restored(version, tmp_path, monkeypatch):
    folder = shutil.copytree(Path(__file__).with_name(version), tmp_path / "saved")
    monkeypatch.setattr(label_folders, "user_data_path", lambda name: folder / "data" / name)
    monkeypatch.setattr(presets, "user_config_path", lambda name: folder / "config" / name)
    return folder


@pytest.fixture
def saved(tmp_path, monkeypatch):
    return restored("0.1.0", tmp_path, monkeypatch)


@pytest.fixture
def saved_2(tmp_path, monkeypatch, plugin):  # noqa: F811
    return restored("0.2.0", tmp_path, monkeypatch)


def counts_in(target):
    return list(map(list, counts_of(mogstudio.score(target).rows)))


def released_counts(folder, name):
    return json.loads((folder / "counts.json").read_bytes())[name]


@pytest.mark.parametrize("name", ["walk.toml", "walk.zip", LAST_STATE])
def test_scores_are_those_of_the_release(saved, name):
    assert counts_in(saved / name) == released_counts(saved, name)


@pytest.mark.parametrize("name", ["walk.toml", "walk.zip"])
def test_experiments_open_whole(saved, name):
    experiment = load_experiment(saved / name)
    assert (experiment.frame, experiment.pixel, experiment.bookmarks) == (8, (12, 6), (5, 9))
    assert (experiment.scope.crop, experiment.slider_value("S")) == ((2, 2, 28, 16), 20)


def test_presets_and_lessons_open_whole(saved):
    assert presets.apply_preset(Experiment(), "Mine").slider_value("S") == 20
    first, second = load_lesson(saved / "walk.lesson.toml").steps
    assert (first.experiment.pixel, second.text) == ((12, 6), "Look again.")
    assert (second.experiment.slider_value("S"), second.experiment.panes[0].view) == (40, "errors")


def test_work_on_a_video_that_was_shown_upside_down_stays_on_the_same_things(saved):
    experiment = load_experiment(saved / LAST_STATE)
    scoped = open_scoped(experiment)
    clip, (x, y) = scoped.clip, experiment.pixel
    red = clip[8][..., 0] > 200
    assert red[4:12].sum() == 48 and red[y, x]
    assert np.array_equal(clip.truth(8) == 255, red)
    assert scoped.ignored.sum() == 6 and (scoped[8][scoped.ignored, 0] > 200).all()

    assert label_folders.default_folder(clip) == Path(experiment.labels)
    store = LabelStore(experiment.labels, 32, 24, clip)
    store.put(8, np.where(np.arange(24)[:, None] == 0, np.uint8(170), store.get(8)))
    again = open_scoped(experiment).clip.truth(8)
    assert (again[0] == 170).all() and np.array_equal(again == 255, red)


@pytest.mark.parametrize("name", ["set.toml", "own.toml", "own.zip", LAST_STATE])
def test_scores_are_those_of_the_second_release(saved_2, name):
    assert main(["score", str(saved_2 / name), "--run-code"]) == 0
    assert counts_in(saved_2 / name) == released_counts(saved_2, name)


def test_a_pane_that_the_second_release_tuned_is_reported_only_on_other_clips(saved_2):
    rows = mogstudio.report(saved_2 / "set.toml", out="report", curves=False).results.rows
    assert [row["clip"] for row in rows] == ["yard", "yard"]
    assert list(map(list, counts_of(rows))) == released_counts(saved_2, "set.toml")[2:]


def test_presets_and_lesson_packs_of_the_second_release_open_whole(saved_2):
    assert presets.apply_preset(Experiment(), "Mine").slider_value("S") == 30
    steps = load_lesson(saved_2 / "looks.zip").steps
    assert [row for step in steps for row in counts_in(step.experiment)] == released_counts(
        saved_2, "looks.zip"
    )
    assert (steps[0].experiment.pixel, steps[1].question.measure) == ((9, 5), "components")


def test_a_clip_finds_its_labels_and_kept_work_from_the_second_release(saved_2):
    clip = mogstudio.open_clip(saved_2 / "own")
    store = LabelStore(label_folders.default_folder(clip), clip.width, clip.height, clip)
    assert {number: store.is_done(number) for number in store.numbers} == {6: True, 7: False}
    kept = ClipStore(saved_2 / "config/mogstudio/clips").recall_moved(clip).setup
    for setup in (kept, load_experiment(saved_2 / LAST_STATE)):
        assert (setup.frame, setup.pixel, setup.bookmarks) == (6, (11, 5), (3, 6))
        assert setup.scope.ignore == (((0, 0), (4, 0), (4, 3)),)
