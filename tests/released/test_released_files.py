"""The folder `0.1.0` was saved by that version, and `counts.json` holds the scores that it gave."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import mogstudio
from mogstudio import Experiment, load_experiment
from mogstudio.clips.truth import label_folders
from mogstudio.clips.truth.label_store import LabelStore
from mogstudio.experiments import presets
from mogstudio.experiments.cases import open_scoped
from mogstudio.experiments.lessons.file import load_lesson
from tests.footage import workplace  # noqa: F401

LAST_STATE = "config/mogstudio/last-state.toml"


@pytest.fixture
def saved(tmp_path, monkeypatch):
    folder = shutil.copytree(Path(__file__).with_name("0.1.0"), tmp_path / "saved")
    monkeypatch.setattr(label_folders, "user_data_path", lambda name: folder / "data" / name)
    monkeypatch.setattr(presets, "user_config_path", lambda name: folder / "config" / name)
    return folder


@pytest.mark.parametrize("name", ["walk.toml", "walk.zip", LAST_STATE])
def test_scores_are_those_of_the_release(saved, name):
    counts = [[row[key] for key in ("tp", "fp", "fn", "tn")] for row in mogstudio.score(saved / name).rows]
    assert counts == json.loads((saved / "counts.json").read_bytes())[name]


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
