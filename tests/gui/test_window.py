import shutil
import threading

import cv2
import numpy as np
import pytest
from PyQt6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PyQt6.QtGui import QAction, QDragEnterEvent, QDropEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QMenuBar,
    QSlider,
    QTabBar,
    QTextBrowser,
)

import mogstudio
from mogstudio.clips.readers.sequence import ImageSequence
from mogstudio.evaluation.counting import count
from mogstudio.experiments.pictures import views_of
from mogstudio.gui.command_table import MENUS, OTHERS
from mogstudio.gui.commands import keys_of, keys_text
from mogstudio.gui.features.scope.dialog import ScopeDialog
from mogstudio.gui.view import CODE_PAGES, MEASURE_PAGES
from mogstudio.methods.registry import find_method, method_names
from tests.gui.driver import LEFT, pause

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def opened(studio, small_clip):
    studio.open(small_clip)
    return studio


def test_the_demo_plays_with_a_two_mode_pixel_selected(studio):
    studio.window.opener.open("demo:")
    session = studio.session
    studio.wait(lambda: session.index > 2)
    assert session.playing
    trace = mogstudio.trace(session.source, "proposed", *session.experiment.pixel)
    assert np.median(trace.b) == 2


def test_the_five_panes_show_the_frame_its_truth_and_scores(opened, small_clip):
    opened.window.resize(2400, 1300)  # where the titles and figures are whole
    opened.session.seek(60)
    opened.assert_panes_are_fresh()
    grid, clip = opened.window.grid, mogstudio.open_clip(small_clip)
    titles = ["Original", "Ground truth", "Stauffer-Grimson", "Haque hybrid", "Proposed (variable K)"]
    assert [card.title.text() for card in grid.cards] == titles
    np.testing.assert_array_equal(grid.original.canvas.picture.image[..., 2::-1], clip[60])
    np.testing.assert_array_equal(grid.truth.canvas.picture.image[..., 0], clip.truth(60))
    counts = count(opened.fresh_mask(2), clip.truth(60))
    whole = mogstudio.score(small_clip, "proposed").rows[0]
    assert grid.methods[2].figures.text() == (
        f"P {counts.precision:.2f}  R {counts.recall:.2f}  F {counts.f_measure:.2f}"
        f" · clip F {whole['f_measure']:.2f}"
    )
    assert opened.window.timeline.position.text() == "61 / 90"


def test_scrubbing_and_stepping_agree_with_a_fresh_run(opened):
    plot = opened.window.timeline.plot
    for index in (80, 33):
        QTest.mouseClick(plot.viewport(), LEFT, pos=plot.place_of(index, 0.5).toPoint())
        assert opened.session.index == index
        opened.assert_panes_are_fresh()
    for key, index in ((Key.Key_Comma, 32), (Key.Key_Left, 31), (Key.Key_Period, 32)):
        opened.key(key)
        assert opened.session.index == index
        opened.assert_panes_are_fresh()


def test_a_key_jumps_to_the_next_frame_with_truth(opened):
    opened.key(Key.Key_G)
    assert opened.session.snapshot().frame == 21


def test_zoom_and_pan_are_shared_and_a_click_finds_its_pixel(opened):
    grid, viewport = opened.window.grid, opened.session.viewport
    first, last = grid.original.canvas, grid.methods[2].canvas
    opened.scroll(first, opened.point(first, 50, 8), 7)
    assert viewport.zoom > 4
    before = viewport.region.left()
    QTest.mousePress(first, LEFT, pos=QPoint(50, 50))
    QTest.mouseMove(first, QPoint(90, 50))
    QTest.mouseRelease(first, LEFT, pos=QPoint(90, 50))
    assert viewport.region.left() < before and opened.session.pixel is None
    opened.click_pixel(47, 9, last)
    assert opened.session.pixel == (47, 9)
    opened.key(Key.Key_Down)
    assert opened.session.pixel == (47, 10)
    # Crisp: well inside a pixel's square, the screen has exactly that pixel's colour.
    viewport.set_hover(None)
    on_screen = first.grab().toImage().pixelColor(opened.point(first, 44, 8) + QPoint(4, 4))
    assert on_screen.getRgb()[:3] == tuple(opened.session.clip[0][8, 44])


def test_panes_wrap_to_use_the_space(opened):
    grid = opened.window.grid

    def rows(width, height):
        opened.window.resize(width, height)
        pause(30)
        assert all(grid.rect().contains(card.geometry()) for card in grid.cards)
        return len({card.y() for card in grid.cards})

    assert rows(2600, 640) < rows(1366, 768) < rows(1100, 1400)
    widths = []
    for height in range(250, 900, 5):
        grid.resize(1500, height)
        widths.append(grid.original.width())
    assert widths == sorted(widths) and widths[-1] > 1.5 * widths[0]


def test_every_method_can_be_added_rewound_and_shown_in_every_view(opened):
    window, session = opened.window, opened.session
    for name in method_names():
        opened.pick(opened.action("Add method").menu(), find_method(name).title)
        for index in (70, 45):
            session.seek(index)
            opened.assert_panes_are_fresh()
        assert session.position == 3
        menu = window.grid.methods[3].menu
        for title in views_of(session.experiment.panes[3]).values():
            opened.pick(menu, title)
            opened.settle()
            canvas = window.grid.methods[3].canvas
            assert canvas.picture.image.shape == (40, 64, 4) and not canvas.message, (name, title)
            canvas.grab()
        opened.pick(menu, "Remove")


def test_the_error_view_colours_the_pixels_that_are_counted(opened):
    opened.session.seek(60)
    opened.key(Key.Key_E)
    opened.settle()
    picture = opened.window.grid.methods[0].canvas.picture
    counts = count(opened.fresh_mask(0), opened.session.clip.truth(60))
    colours = picture.image.view(np.uint32) & 0xFFFFFF
    found = {label: (colours == int(colour[1:], 16)).sum() for colour, label in picture.legend}
    assert found == {"TP": counts.tp, "FP": counts.fp, "FN": counts.fn, "ignored": 0}


def test_a_file_that_cannot_be_opened_is_named_and_the_clip_stays(opened, tmp_path):
    notes = tmp_path / "&lt;b&gt;notes.txt"
    notes.write_text("not a video")
    clip = opened.session.clip
    opened.open(notes)
    assert opened.window.notices.text.textFormat() == Qt.TextFormat.PlainText
    assert "&lt;b&gt;notes.txt" in opened.dismiss_messages()[0]
    assert opened.session.clip is clip


def test_a_dropped_clip_keeps_the_settings_and_joins_the_recent_ones(opened, small_clip, tmp_path):
    np.save(tmp_path / "stack.npy", opened.session.clip.read(0, 10))
    opened.type(opened.window.sliders.editors["S"].field, "33")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(tmp_path / "stack.npy"))])
    details = Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(opened.window, QDragEnterEvent(QPoint(9, 9), *details))
    QApplication.sendEvent(opened.window, QDropEvent(QPointF(9, 9), *details))
    opened.settle()
    assert len(opened.session.clip) == 10 and opened.session.experiment.slider_value("S") == 33
    assert "Attach truth" in opened.window.grid.truth.canvas.message
    assert opened.window.opener.recent == [str(tmp_path / "stack.npy"), str(small_clip)]


def test_truth_attached_by_hand_is_scored(studio, small_clip, tmp_path):
    shutil.copytree(small_clip / "input", tmp_path / "frames")
    studio.open(tmp_path / "frames")
    studio.session.seek(60)
    studio.pick(studio.action("Attach truth").menu(), "A folder of masks…")
    studio.answer_file_dialog(small_clip / "groundtruth")
    studio.settle()
    assert (
        f"F {count(studio.fresh_mask(0), studio.session.clip.truth(60)).f_measure:.2f}"
        in studio.window.grid.methods[0].figures.text()
    )


def test_range_crop_and_scale_are_shown_and_obey_the_one_rule(opened):
    opened.key(Key.Key_R, CONTROL)
    dialog = opened.dialog(ScopeDialog)
    for box, value in zip(
        (dialog.first, dialog.last, *dialog.crop, dialog.scale), (11, 80, 4, 0, 48, 40, 50), strict=True
    ):
        box.setValue(value)
    dialog.buttons.accepted.emit()
    opened.session.seek(50)
    opened.assert_panes_are_fresh()
    assert opened.shown_mask(0).shape == (20, 24)
    assert "frames 11–80" in opened.notice("scope")
    opened.action("Undo").trigger()
    assert len(opened.session.clip) == 90 and opened.session.snapshot().frame == 61


def test_a_clip_over_the_budget_opens_on_a_part_that_fits(studio, tmp_path):
    video = cv2.VideoWriter(str(tmp_path / "large.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 25, (1280, 720))
    for _ in range(80):
        video.write(np.zeros((720, 1280, 3), np.uint8))
    video.release()
    studio.session.set_budget(700 * 2**20)
    studio.open(tmp_path / "large.avi")
    assert studio.session.frames.fits and studio.session.clip.width < 1280
    assert "the clip is 1280×720" in studio.notice("scope")


def test_a_clip_deleted_while_open_does_not_stop_the_studio(studio, small_clip, tmp_path):
    shutil.copytree(small_clip, tmp_path / "doomed")
    studio.open(tmp_path / "doomed")
    shutil.rmtree(tmp_path / "doomed")
    studio.session.change(studio.session.experiment.with_scope(scale=0.5))
    studio.settle()
    assert "in000001.png" in studio.window.grid.original.canvas.message
    studio.dismiss_messages()
    studio.open(small_clip)
    studio.assert_panes_are_fresh()


def test_the_gui_thread_never_decodes_or_runs_a_model(studio, small_clip, monkeypatch):
    threads = set()

    def watch(owner, name):
        original = getattr(owner, name)

        def watched(*arguments):
            threads.add(threading.current_thread())
            return original(*arguments)

        monkeypatch.setattr(owner, name, watched)

    for name in ("_frame", "read"):
        watch(ImageSequence, name)
    watch(find_method("proposed"), "apply_many")
    studio.open(small_clip)
    studio.click_pixel(10, 20)
    studio.drag(studio.window.sliders.editors["S"].control, 0.5)
    studio.settle()
    assert threads and threading.main_thread() not in threads


def test_an_unexpected_error_gets_details_that_can_be_copied(opened):
    opened.session.tasks.run("Dividing", lambda progress: 1 / 0)
    opened.wait(opened.messages)
    opened.answer_notice("Copy the details")
    assert "Traceback" in QApplication.clipboard().text()
    assert "ZeroDivisionError" in opened.dismiss_messages()[0]


@pytest.mark.parametrize("tool", ["", "Label frames", "Ignore regions"])
def test_no_key_has_two_meanings_at_once(opened, tool):
    if tool:
        opened.action(tool).trigger()
        opened.settle()
    actions = [action for action in opened.window.commands.actions.values() if action.isEnabled()]
    keys = [key.toString() for action in actions for key in action.shortcuts()]
    assert len(keys) == len(set(keys)) > 30


def test_f1_lists_every_key_with_those_for_labelling(opened):
    opened.key(Key.Key_F1)
    text = opened.dialog().findChild(QTextBrowser).toPlainText()
    opened.dialog().close()
    assert "\nG\nNext frame with truth\n" in text and "\n]\nLarger brush\n" in text
    commands = {each.name: each for group in (*MENUS.values(), *OTHERS.values()) for each in group if each}
    for action in opened.window.findChildren(QAction):
        assert action.text() in commands or not action.shortcuts()
    for name, command in commands.items():
        assert not keys_of(command) or f"\n{keys_text(command)}\n{name.rstrip('…')}\n" in f"{text}\n"


def test_undo_brings_back_removed_bookmarks_and_leaves_the_sliders(opened):
    session = opened.session
    opened.type(opened.window.sliders.editors["S"].field, "33")
    for index in (30, 60):
        session.seek(index)
        opened.key(Key.Key_B)
    opened.action("Remove all bookmarks").trigger()
    assert not session.experiment.bookmarks
    opened.key(Key.Key_Z, CONTROL)
    opened.settle()
    assert session.experiment.bookmarks == (31, 61) and session.experiment.slider_value("S") == 33
    assert opened.window.timeline.plot.curves.bookmarks == [30, 60]


def test_every_control_has_a_name_for_screen_readers(opened):
    window, kinds = opened.window, (QAbstractButton, QAbstractSpinBox, QComboBox, QSlider, QLineEdit, QTabBar)
    opened.click_pixel(30, 20)
    opened.settle()
    window.sliders.more.click()
    for plot in ("now", "time", "compare", "model", "mixture"):
        opened.session.show(plot=plot)
    for page in CODE_PAGES:
        opened.session.show(workspace="Code", code=page)
    for name in (*MEASURE_PAGES, "Explore", "Ignore regions", "Export…", "Range, size and start…"):
        opened.action(name).trigger()
    opened.settle()
    parts_of_controls = (QAbstractSpinBox, QComboBox, QTabBar, QMenuBar, QAbstractItemView)
    controls = [
        each for each in window.findChildren(kinds) if not isinstance(each.parent(), parts_of_controls)
    ]
    unnamed = [
        each
        for each in controls
        if not (each.accessibleName() or (isinstance(each, QAbstractButton) and each.text()))
    ]
    assert len(controls) > 150 and not unnamed
    for dialog in window.findChildren(QDialog):
        dialog.close()
