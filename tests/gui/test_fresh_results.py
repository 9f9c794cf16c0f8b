"""What the window shows and writes follows the files, and a lesson leaves the user's work alone."""

import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PyQt6.QtCore import Qt

import mogstudio
from mogstudio import Experiment, Pane, Recipe
from mogstudio.clips.opening import open_clip
from mogstudio.clips.truth.label_folders import default_folder
from mogstudio.clips.truth.label_store import LabelStore
from mogstudio.errors import InputError
from mogstudio.evaluation.frame_metrics import total
from mogstudio.experiments.cases import find_cases
from mogstudio.lessons.file import FIRST_COURSE
from mogstudio.publishing.exports.masks import export_masks
from mogstudio.publishing.packing import pack_experiment
from mogstudio.replay.sources import ImportedMasks
from tests.footage import counts_of, read_masks, same_masks, write_cdnet
from tests.gui.research_steps import open_scores


def shown_counts(studio):
    passes = [studio.session.score_pass(pane) for pane in studio.session.experiment.panes]
    return [(each.tp, each.fp, each.fn, each.tn) for each in (total(one.rows) for one in passes)]


def overwrite_frames(clip):
    for path in sorted((clip / "input").iterdir())[10:30]:
        cv2.imwrite(str(path), 255 - cv2.imread(str(path)))


def paint(clip, number):
    store = LabelStore(default_folder(clip), clip.width, clip.height, clip)
    labels = np.zeros((clip.height, clip.width), np.uint8)
    labels[5:15, 5:15] = 255
    store.put(number, labels, done=True)
    return store.folder


def test_overwritten_frames_give_new_scores_and_masks(studio, tmp_path):
    clip = write_cdnet(tmp_path / "walk")
    studio.open(clip)
    studio.show_methods("haque")
    studio.settle()
    before, old = shown_counts(studio), studio.session.case()
    overwrite_frames(clip)
    with pytest.raises(InputError, match="changed after it was opened"):
        export_masks([old], tmp_path / "old")
    studio.come_back()
    assert before != shown_counts(studio) == counts_of(mogstudio.score(clip, "haque").rows)
    export_masks([studio.session.case()], tmp_path / "new")
    assert same_masks(read_masks(tmp_path / "new"), mogstudio.masks(clip, "haque"))


def test_replaced_masks_of_another_program_are_read_again(studio, tmp_path):
    clip = write_cdnet(tmp_path / "walk")
    export_masks(find_cases(Experiment(str(clip), panes=(Pane(Recipe.of("haque")),))), tmp_path / "theirs")
    studio.open(clip)
    studio.session.change(
        replace(studio.session.experiment, panes=(Pane(ImportedMasks(str(tmp_path / "theirs"))),))
    )
    studio.come_back()
    before = shown_counts(studio)
    other = Experiment(str(clip), panes=(Pane(Recipe.of("frame-difference")),))
    export_masks(find_cases(other), tmp_path / "theirs", force=True)
    studio.come_back()
    assert before != shown_counts(studio) == counts_of(mogstudio.score(other).rows)


def test_a_datasets_table_follows_the_truth_of_every_clip(studio, tmp_path):
    shown, hidden = (write_cdnet(tmp_path / "set" / name, seed=seed) for seed, name in enumerate("ab"))
    studio.open(tmp_path / "set")
    studio.show_methods("haque")
    page = open_scores(studio)
    studio.settle()
    region = np.full(cv2.imread(str(shown / "input" / "in000001.png")).shape[:2], 255, np.uint8)
    region[:, :20] = 0
    for path, image in ((hidden / "groundtruth" / "gt000020.png", region), (shown / "ROI.bmp", region)):
        before = counts_of(page.view.table().rows[:2])
        cv2.imwrite(str(path), image)
        studio.come_back()
        rows = page.view.table().rows[:2]
        assert before != counts_of(rows) == counts_of(mogstudio.score(tmp_path / "set", "haque").rows)
        assert not any(row["stale"] for row in rows)


def test_labels_count_for_every_clip_of_a_folder_even_a_renamed_one(studio, tmp_path):
    for seed, name in enumerate("abc"):
        clip = write_cdnet(tmp_path / "set" / name, seed=seed)
        shutil.rmtree(clip / "groundtruth")
        paint(open_clip(clip), 20)
    clip.rename(clip.with_name("renamed"))
    studio.open(tmp_path / "set")
    cases = find_cases(studio.session.unfitted())
    assert [len(case.scoped.truth_indices) for case in cases] == [1, 1, 1]
    pack_experiment(cases, tmp_path / "set.zip")
    assert counts_of(mogstudio.score(tmp_path / "set.zip").rows) == counts_of(
        mogstudio.score(studio.session.unfitted()).rows
    )


def test_painting_in_a_pack_changes_a_copy_that_comes_back(studio, tmp_path):
    clip, pack = write_cdnet(tmp_path / "walk"), tmp_path / "walk.zip"
    pack_experiment(find_cases(Experiment(str(clip), labels=str(paint(open_clip(clip), 20)))), pack)
    packed = counts_of(mogstudio.score(pack).rows)
    studio.open(pack)
    studio.session.seek_number(20)
    studio.key(Qt.Key.Key_L)
    studio.settle()
    studio.click_pixel(40, 30, studio.window.grid.truth.canvas)
    studio.settle()
    painted = shown_counts(studio)
    assert painted != packed == counts_of(mogstudio.score(pack).rows)
    studio.open(pack)
    assert shown_counts(studio) == packed
    studio.key(Qt.Key.Key_L)
    studio.settle()
    assert shown_counts(studio) == painted


def test_an_experiment_that_is_opened_during_the_course_is_saved_as_it_was(studio, tmp_path):
    path, mine = tmp_path / "mine.toml", (Pane(Recipe.of("haque", {"S": 33})),)
    mogstudio.save_experiment(Experiment(str(write_cdnet(tmp_path / "walk")), panes=mine), path)
    studio.open("demo:")
    studio.action("First course").trigger()
    studio.settle()
    studio.open(path)
    studio.action("Save experiment").trigger()
    assert studio.session.experiment.panes == mogstudio.load_experiment(path).panes == mine


@pytest.mark.parametrize("clip", ["demo:", "walk"])
def test_quitting_in_a_lesson_keeps_the_users_state(studio, tmp_path, clip):
    studio.open(clip if clip == "demo:" else write_cdnet(tmp_path / clip))
    studio.session.change(replace(studio.session.experiment.with_slider("S", 33), bookmarks=(7,)))
    mine = studio.session.snapshot()
    studio.open(FIRST_COURSE)
    for _ in range(2):
        studio.key(Qt.Key.Key_N)
        studio.settle()
    assert studio.session.experiment.panes != mine.panes
    studio.window.close()
    assert mogstudio.load_experiment(studio.window.last_state.path) == mine
    kept = studio.window.opener.store.recall([mine.clip])[mine.clip].setup
    assert (kept.bookmarks, kept.scope, kept.frame) == (mine.bookmarks, mine.scope, mine.frame)
