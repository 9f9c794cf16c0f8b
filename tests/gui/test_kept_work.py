"""A user's work belongs to its clip: after another clip, a restart, a move or a second window."""

import shutil
from contextlib import contextmanager
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PyQt6.QtCore import QEvent, QSettings
from PyQt6.QtWidgets import QApplication

import mogstudio
from mogstudio.clips.scope import Scope
from mogstudio.experiments.experiment import Pane
from mogstudio.gui.window import Window
from mogstudio.inspection.first_look import first_look
from mogstudio.replay.sources import ImportedMasks
from tests.gui.driver import Driver

REGION, OTHER_REGION = ((1.0, 1.0), (9.0, 1.0), (9.0, 9.0)), ((20.0, 20.0), (30.0, 20.0), (30.0, 30.0))


@pytest.fixture
def clips(small_clip, tmp_path):
    return [shutil.copytree(small_clip, tmp_path / "work" / name) for name in ("first", "second")]


@contextmanager
def another_window(studio):
    window = Window(QSettings(studio.session.settings.fileName(), QSettings.Format.IniFormat))
    window.show()
    try:
        yield Driver(window)
    finally:
        window.close()
        studio.wait(lambda: not window.session.tasks.active)
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def restart(driver):
    driver.window.last_state.restore()
    driver.settle()


def change(driver, **values):
    driver.session.change(replace(driver.session.experiment, **values))


def work_on(studio, clip):
    masks = Pane(ImportedMasks(str(clip / "groundtruth")), "Theirs")
    scope = Scope(crop=(0, 0, 48, 40), ignore=(REGION,))
    panes = (*studio.session.experiment.panes, masks)
    change(studio, scope=scope, bookmarks=(30, 60), pixel=(5, 6), pins=((7, 8),), panes=panes)
    studio.session.seek_number(44)
    return studio.session.snapshot()


@pytest.mark.parametrize("as_dataset", [False, True])
def test_each_clip_is_as_it_was_left(studio, clips, as_dataset):
    studio.open(clips[0].parent if as_dataset else clips[0])
    left = work_on(studio, clips[0]).setup
    studio.open(clips[1])
    other = studio.session.experiment
    assert (other.scope, other.bookmarks, len(other.panes)) == (Scope(), (), 3)
    studio.open(clips[0])
    assert studio.session.snapshot().setup == left
    assert bool(studio.session.experiment.dataset) == as_dataset


def test_work_outlives_a_restart_and_a_move_of_the_folder(studio, clips, tmp_path):
    studio.open(clips[0])
    left = work_on(studio, clips[0])
    studio.open(clips[1])
    studio.window.close()
    there = clips[0].parent.rename(tmp_path / "moved") / "first"
    with another_window(studio) as later:
        later.open(there)
        masks = Pane(ImportedMasks(str(there / "groundtruth")), "Theirs")
        assert later.session.snapshot().setup == replace(left.setup, clip=str(there), panes=(masks,))


def test_a_dataset_has_the_work_on_clips_that_are_not_on_show(studio, clips):
    studio.open(clips[1])
    change(studio, scope=Scope(ignore=(REGION,)))
    studio.open(clips[0].parent)
    experiment = studio.session.experiment
    assert experiment.clip == str(clips[0]) and experiment.dataset.setup_of(clips[1]).scope.ignore == (
        REGION,
    )


def test_two_windows_on_one_clip_lose_nothing(studio, clips):
    studio.open(clips[0])
    change(studio, bookmarks=(10, 20))
    studio.window.opener.store.flush()
    with another_window(studio) as second:
        second.open(clips[0])
        change(studio, scope=Scope(ignore=(REGION,)), bookmarks=(10, 20, 30))
        change(second, scope=Scope(ignore=(OTHER_REGION,)), bookmarks=(10, 40))
        studio.window.close()
    for come_back in (restart, lambda later: later.open(clips[0])):
        with another_window(studio) as later:
            come_back(later)
            experiment = later.session.experiment
            assert set(experiment.scope.ignore) == {REGION, OTHER_REGION}
            assert experiment.bookmarks == (10, 30, 40)


def test_an_experiment_file_takes_nothing_from_its_clip(studio, clips, tmp_path):
    studio.open(clips[0])
    change(studio, bookmarks=(30,))
    (tmp_path / "plain.toml").write_text('clip = "work/first"', encoding="utf-8")
    studio.open(tmp_path / "plain.toml")
    assert studio.session.experiment.bookmarks == ()
    studio.open(clips[0])
    assert studio.session.experiment.bookmarks == (30,)


def test_a_clip_opens_though_its_attached_truth_has_gone(studio, clips, tmp_path):
    truth = shutil.copytree(clips[0] / "groundtruth", tmp_path / "truth")
    studio.open(clips[0])
    studio.window.opener.attach_truth(str(truth))
    studio.settle()
    change(studio, bookmarks=(30,))
    studio.open(clips[1])
    shutil.rmtree(truth)
    studio.open(clips[0])
    assert (studio.session.experiment.truth, studio.session.experiment.bookmarks) == (None, (30,))
    assert "left out" in studio.window.notices.said


def test_a_scale_that_the_window_chose_is_not_the_datasets(studio, tmp_path):
    (tmp_path / "set").mkdir()
    for name in "ab":
        path, codec = str(tmp_path / "set" / f"{name}.avi"), cv2.VideoWriter.fourcc(*"MJPG")
        video = cv2.VideoWriter(path, codec, 25, (1280, 720))
        for _ in range(3):
            video.write(np.zeros((720, 1280, 3), np.uint8))
        video.release()
    studio.session.set_budget(2**29)
    studio.open(tmp_path / "set")
    studio.open(tmp_path / "set" / "b.avi")
    assert studio.session.clip.width < 1280
    dataset = studio.session.unfitted().whole_dataset
    assert [dataset.setup_of(entry.path).scope for entry in dataset.entries] == [Scope()] * 2


def test_edited_truth_is_scored_once_a_slider_moves(studio, clips):
    studio.open(clips[0])
    card = studio.window.grid.methods[1]
    before = card.figures.text()
    for path in (clips[0] / "groundtruth").iterdir():
        cv2.imwrite(str(path), cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)[:, ::-1])
    studio.type(studio.window.sliders.editors["S"].field, "16")
    fresh = mogstudio.score(clips[0], "haque", params={"S": 16}).rows[0]["f_measure"]
    assert "clip" in before and not before.endswith(f"{fresh:.2f}")
    studio.wait(lambda: card.figures.text().endswith(f"clip F {fresh:.2f}"), 30)


def test_masks_for_a_part_of_the_clip_are_marked_as_partial(studio, clips, tmp_path):
    some = shutil.copytree(clips[0] / "groundtruth", tmp_path / "some")
    for path in sorted(some.iterdir())[50:]:
        path.unlink()
    studio.open(clips[0])
    change(studio, panes=tuple(Pane(ImportedMasks(str(each))) for each in (some, clips[0] / "groundtruth")))
    studio.settle()
    part, whole = (card.figures for card in studio.window.grid.methods)
    assert part.text().endswith("partial F 1.00") and whole.text().endswith("clip F 1.00")
    assert "30 of the 70 frames" in part.toolTip()


@pytest.mark.parametrize("with_truth", [True, False])
def test_a_clip_opens_where_there_is_something_to_see(studio, tmp_path, with_truth):
    for part in ("input", "groundtruth")[: 1 + with_truth]:
        (tmp_path / "late" / part).mkdir(parents=True)
        for number in range(1, 61):
            image = np.zeros((24, 32), np.uint8)
            image[8:16, 8:16] = 255 * (40 <= number <= 50)
            cv2.imwrite(str(tmp_path / "late" / part / f"{number:06}.png"), image)
    studio.window.opener.open(str(tmp_path / "late"))
    studio.settle()
    assert 40 <= studio.session.snapshot().frame <= 50
    assert all(8 <= each < 16 for each in studio.session.pixel)


def test_a_change_of_exposure_or_a_shadow_is_not_taken_for_an_object():
    frames = np.full((60, 40, 60, 3), 80.0)
    frames[:, :, :20] = 180
    frames[:20] *= 1.3
    frames[25:35, :, :20] -= 45
    frames[40:50, 16:24, 40:48] = 220
    index, (x, y) = first_look(mogstudio.ArrayClip(frames.astype(np.uint8)), lambda *_: None)
    assert 40 <= index < 50 and 40 <= x < 48 and 16 <= y < 24
