import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QMenu

import mogstudio
from mogstudio.cli import main
from mogstudio.clips.clip import BACKGROUND, FOREGROUND, OUTSIDE, UNKNOWN
from mogstudio.clips.truth import label_folders
from mogstudio.clips.truth.label_store import UNPAINTED, LabelStore
from mogstudio.evaluation.frame_metrics import total
from mogstudio.experiments.file import save_experiment
from tests.gui.driver import LEFT
from tests.gui.fake_camera import FakeDevice
from tests.gui.research_steps import agree, make_dataset

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Only on Linux does the data folder follow XDG_DATA_HOME."""
    monkeypatch.setattr(label_folders, "user_data_path", lambda name: tmp_path / "home")
    return tmp_path / "home" / "labels"


@pytest.fixture
def footage(small_clip, tmp_path):
    """The small clip with no truth."""
    return shutil.copytree(small_clip / "input", tmp_path / "videos" / "walk")


def start_labelling(studio, number):
    studio.session.seek_number(number)
    studio.key(Key.Key_L)
    studio.settle()
    bar = studio.window.labelling
    bar.brush_size.setValue(5)
    assert bar.label_editor.size == 8
    return bar


def at(studio, x, y):
    """Where a point of the source is on the frame."""
    canvas = studio.window.grid.original.canvas
    position = canvas.to_widget.map(QPointF(*studio.session.clip.from_source(x, y))).toPoint()
    assert canvas.rect().contains(position)
    return position


def stroke(studio, *points, release=True):
    canvas = studio.window.grid.original.canvas
    QTest.mousePress(canvas, LEFT, pos=at(studio, *points[0]))
    for point in points[1:]:
        QTest.mouseMove(canvas, at(studio, *point))
    if release:
        QTest.mouseRelease(canvas, LEFT, pos=at(studio, *points[-1]))


def saved(folder, pattern):
    (path,) = Path(folder).rglob(pattern)
    return cv2.imread(str(path), cv2.IMREAD_UNCHANGED)


def test_labels_painted_zoomed_cropped_and_downscaled_reopen_and_score_as_on_the_command_line(
    studio, footage, small_clip, home, tmp_path, capsys
):
    session, canvas = studio.session, studio.window.grid.original.canvas
    studio.open(footage)
    session.change(session.experiment.with_scope(crop=(8, 4, 48, 34), scale=0.5))
    start_labelling(studio, 61)
    studio.scroll(canvas, at(studio, 28, 26), 2)
    assert studio.session.viewport.zoom > 1.5
    studio.key(Key.Key_P)
    for corner in ((20, 16), (34, 16), (34, 33), (20, 33), (20, 16)):
        stroke(studio, corner)
    studio.key(Key.Key_B)
    studio.key(Key.Key_3)
    stroke(studio, (41, 20), (41, 24), (41, 28))
    studio.key(Key.Key_E)
    stroke(studio, (27, 25))
    studio.settle()
    assert not len(session.clip.truth_indices)
    frames = session.frames
    studio.key(Key.Key_Return)
    studio.settle()
    assert session.frames is frames and list(session.clip.truth_indices) == [60]

    x, y = np.meshgrid(np.arange(64) + 0.5, np.arange(40) + 0.5)
    expected = np.full((40, 64), OUTSIDE, np.uint8)
    expected[4:38, 8:56] = BACKGROUND
    expected[16:33, 20:34] = FOREGROUND
    expected[np.hypot(x - 41, y - y.clip(20, 28)) <= 4] = UNKNOWN
    expected[np.hypot(x - 27, y - 25) <= 4] = BACKGROUND
    np.testing.assert_array_equal(saved(home, "gt000061.png"), expected)
    assert [path.name for path in footage.parent.iterdir()] == ["walk"] and len(list(footage.iterdir())) == 90

    def scores():
        return [total(session.score_pass(pane).rows).f_measure for pane in session.experiment.panes]

    at_once = scores()
    save_experiment(session.snapshot(), tmp_path / "walk.toml")
    studio.open(small_clip)
    studio.open(tmp_path / "walk.toml")
    np.testing.assert_array_equal(session.source.truth(60), expected)
    capsys.readouterr()
    assert not main(["score", str(tmp_path / "walk.toml"), "--json"])
    printed = json.loads(capsys.readouterr().out)["results"]
    assert scores() == at_once == [row["f_measure"] for row in printed]
    assert 0.2 < max(at_once) < 1


def test_undo_goes_to_the_frame_of_the_stroke_that_it_takes_back(studio, footage, home):
    session = studio.session
    studio.open(footage)
    start_labelling(studio, 30)
    stroke(studio, (10, 10))
    stroke(studio, (40, 20))
    studio.key(Key.Key_Return)
    studio.key(Key.Key_Period)
    for _ in range(2):
        studio.key(Key.Key_Z, CONTROL)
    studio.settle()
    draft = saved(home, "draft000030.png")
    assert (draft[10, 10], draft[20, 40]) == (FOREGROUND, UNPAINTED)
    assert (session.index, list(session.clip.truth_indices)) == (29, [])


@pytest.mark.parametrize("put_down", [False, True])
def test_undo_takes_back_the_last_thing_done_be_it_a_stroke_or_a_slider(studio, footage, home, put_down):
    def state():
        studio.settle()
        draft = saved(home, "draft000030.png")
        return draft[10, 10], studio.session.experiment.slider_value("S"), draft[20, 40]

    studio.open(footage)
    start_labelling(studio, 30)
    stroke(studio, (10, 10))
    studio.key(Key.Key_Escape)
    studio.type(studio.window.sliders.editors["S"].field, "22")
    studio.window.timeline.plot.setFocus()
    start_labelling(studio, 30)
    stroke(studio, (40, 20))
    if put_down:
        studio.key(Key.Key_Escape)
    states = [(FOREGROUND, 15, UNPAINTED), (FOREGROUND, 22, UNPAINTED), (FOREGROUND, 22, FOREGROUND)]
    for expected in (states[1], states[0]):
        studio.key(Key.Key_Z, CONTROL)
        assert state() == expected
    for expected in states[1:]:
        studio.key(Key.Key_Z, CONTROL | Qt.KeyboardModifier.ShiftModifier)
        assert state() == expected
    assert studio.window.sliders.isVisible() == put_down != studio.window.labelling.isVisible()


def test_a_stroke_that_another_clip_cut_short_is_not_in_that_clips_history(studio, footage, small_clip, home):
    studio.open(footage)
    start_labelling(studio, 30)
    stroke(studio, (10, 10), (20, 10), release=False)
    studio.open(small_clip)
    QTest.mouseRelease(studio.window.grid.original.canvas, LEFT)
    assert saved(home, "draft000030.png")[10, 15] == FOREGROUND
    assert not studio.action("Undo").isEnabled()


def test_damage_found_after_painting_is_still_told(studio, small_clip):
    studio.open(small_clip)
    opened = studio.session.source
    start_labelling(studio, 30)
    stroke(studio, (10, 10))
    studio.key(Key.Key_Return)
    studio.settle()
    opened.add_notices("It is damaged.")
    assert list(studio.session.source.notices) == ["It is damaged.", "Your labels are the truth on 1 frame."]


def test_a_moved_clip_finds_its_labels_but_an_experiment_without_them_does_not(studio, footage, tmp_path):
    session = studio.session
    studio.open(footage)
    save_experiment(session.snapshot(), tmp_path / "before.toml")
    start_labelling(studio, 30)
    stroke(studio, (10, 10))
    studio.key(Key.Key_Return)
    studio.settle()
    studio.open(tmp_path / "before.toml")
    assert not len(session.clip.truth_indices) and studio.session.viewport.tool is None
    studio.open(shutil.copytree(footage, tmp_path / "renamed"))
    assert session.clip.truth(29)[10, 10] == FOREGROUND


def test_labels_on_a_cameras_clip_are_found_for_its_saved_file(studio, tmp_path):
    camera = studio.window.camera
    camera.open_device = lambda index: FakeDevice()
    camera.go_live()
    studio.wait(lambda: camera.run and camera.run.shown > 10)
    camera.pause()
    studio.settle()
    start_labelling(studio, 5)
    stroke(studio, (10, 10), (20, 20))
    studio.key(Key.Key_Return)
    studio.settle()
    studio.window.opener.open("demo:")
    agree(studio, "Save clip…")
    studio.answer_file_dialog(tmp_path / "class")
    studio.wait(lambda: studio.session.experiment.clip.startswith("demo:"))
    studio.open(tmp_path / "class.mkv")
    assert list(studio.session.clip.truth_indices) == [5]
    assert studio.session.clip.truth(5)[15, 15] == FOREGROUND


def test_a_datasets_truth_is_covered_and_never_overwritten(studio, small_clip):
    session, file = studio.session, small_clip / "groundtruth" / "gt000050.png"
    before = file.read_bytes()
    studio.open(small_clip)
    start_labelling(studio, 50)
    studio.key(Key.Key_Return)
    studio.settle()
    assert not session.source.truth(49).any() and "1 frame" in studio.notice("scope")
    studio.key(Key.Key_Return)
    studio.settle()
    assert session.source.truth(49).any() and file.read_bytes() == before


def test_an_empty_range_spares_painted_frames_and_can_be_undone_or_cleared(studio, footage):
    session = studio.session
    studio.open(footage)
    bar = start_labelling(studio, 8)
    stroke(studio, (10, 10))

    def over(command, first, last):
        studio.pick(bar.more.findChild(QMenu), command)
        dialog = studio.dialog()
        dialog.first.setValue(first)
        studio.type(dialog.last, str(last))
        studio.settle()
        return [session.clip.number(index) for index in session.clip.truth_indices]

    assert over("Nothing moves in this range…", 5, 10) == [5, 6, 7, 9, 10]
    assert not session.clip.truth(4).any()
    assert over("Clear a range…", 7, 9) == [5, 6, 10]
    QTest.mouseClick(bar.undo, LEFT)
    QTest.mouseClick(bar.undo, LEFT)
    studio.settle()
    assert bar.label_sync.book.done == {8: False} and not len(session.clip.truth_indices)


def test_next_visits_five_suggestions_spread_over_the_clip(studio, footage):
    studio.open(footage)
    start_labelling(studio, 1)
    visited = []
    for _ in range(6):
        studio.key(Key.Key_N)
        visited.append(studio.session.index)
    assert visited[5] == visited[0] and np.diff(visited[:5]).min() > 5 and visited[4] > 72


def test_closing_saves_even_the_stroke_under_way(studio, footage, home):
    studio.open(footage)
    start_labelling(studio, 30)
    stroke(studio, (10, 10))
    stroke(studio, (30, 20), (40, 20), release=False)
    studio.window.close()
    draft = saved(home, "draft000030.png")
    assert draft[10, 10] == draft[20, 35] == FOREGROUND


def test_a_failed_save_is_shown_holds_the_window_open_and_loses_nothing(studio, footage, home, tmp_path):
    studio.open(footage)
    start_labelling(studio, 30)
    home.parent.write_text("a file where the folder should be")
    stroke(studio, (10, 10))
    studio.settle()
    assert "aren't saved" in studio.dismiss_messages()[0]
    stroke(studio, (40, 20))
    QTest.mouseClick(studio.window.labelling.done, LEFT)
    studio.settle()
    assert "NOT SAVED" in studio.window.labelling.progress.text()
    assert not studio.window.close()
    agree(studio, "Save elsewhere…")
    (tmp_path / "safe").mkdir()
    studio.answer_file_dialog(tmp_path / "safe")
    studio.settle()
    labels = saved(tmp_path / "safe", "gt000030.png")
    assert labels[10, 10] == labels[20, 40] == FOREGROUND
    assert studio.session.experiment.labels == str(tmp_path / "safe" / "walk-labels")
    studio.open(footage)
    np.testing.assert_array_equal(studio.session.clip.truth(29), labels)


def test_regions_are_drawn_in_source_coordinates_removed_and_undone(studio, small_clip):
    session = studio.session
    studio.open(small_clip)
    session.change(session.experiment.with_scope(crop=(16, 0, 48, 40), scale=0.5))
    session.seek_number(40)
    studio.key(Key.Key_L)
    studio.key(Key.Key_L, CONTROL)
    studio.settle()
    corners = (20, 12), (44, 12), (44, 36), (20, 36)
    assert session.display.panes[0].result.mask[6:18, 2:14].any()
    for corner in corners:
        stroke(studio, corner)
    studio.key(Key.Key_Return)
    studio.settle()
    (region,) = session.experiment.scope.ignore
    np.testing.assert_allclose(region, corners, atol=0.2)
    assert not session.display.panes[0].result.mask[6:18, 2:14].any()
    stroke(studio, (30, 20))
    studio.key(Key.Key_Delete)
    assert not session.experiment.scope.ignore
    studio.key(Key.Key_Z, CONTROL)
    studio.key(Key.Key_Escape)
    assert session.experiment.scope.ignore == (region,) and studio.window.sliders.isVisible()


def test_the_tools_need_a_clip(studio):
    for command in ("Label frames", "Ignore regions"):
        studio.action(command).trigger()
        assert not studio.action(command).isChecked() and studio.session.viewport.tool is None


def test_another_windows_strokes_are_kept_and_shown_on_coming_back(studio, footage, home):
    studio.window.opener.open(str(footage))
    studio.settle()
    bar = start_labelling(studio, 30)
    stroke(studio, (10, 10), (12, 10))
    studio.settle()
    other = LabelStore(next(home.iterdir()), studio.session.source.width, studio.session.source.height)
    labels = other.get(30)
    labels[30:34, 40:44] = 170
    other.put(30, labels)
    stroke(studio, (25, 10), (27, 10))
    studio.settle()
    assert saved(home, "draft000030.png")[[10, 10, 31], [11, 26, 41]].tolist() == [255, 255, 170]
    studio.come_back()
    studio.wait(lambda: bar.label_editor.page and bar.label_editor.page.labels[31, 41] == 170, 10)
    studio.key(Key.Key_Z, CONTROL)
    studio.settle()
    assert saved(home, "draft000030.png")[31, 41] == 170 and "changed" in studio.window.notices.said


def test_labels_that_may_be_this_clips_are_offered(studio, footage, home):
    clip = mogstudio.open_clip(footage)
    LabelStore(home / "walk-0123456789abcdef", clip.width, clip.height).mark_empty([30])
    studio.window.opener.open(str(footage))
    studio.settle()
    agree(studio, "Use those labels")
    studio.wait(lambda: len(studio.session.source.truth_indices) == 1, 10)


def test_a_datasets_scores_follow_each_stroke(studio, small_clip, tmp_path):
    studio.open(make_dataset(small_clip, tmp_path / "set"))
    studio.show_methods("frame-difference")
    studio.action("Scores").trigger()
    studio.settle()
    scores = studio.window.measure.scores
    for x in (10, 40):
        assert not any(row["stale"] for row in scores.view.table().rows)
        before = scores.view.table().rows[0]["fn"]
        start_labelling(studio, 40)
        stroke(studio, (x, 4), (x + 9, 4))
        studio.key(Key.Key_Return)
        studio.key(Key.Key_Escape)
        studio.settle()
        if "Out of date" in scores.note.text():
            scores.start_button.click()
            studio.settle()
        assert scores.view.table().rows[0]["fn"] != before
