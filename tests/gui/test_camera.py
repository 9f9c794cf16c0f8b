import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QToolButton

import mogstudio
from mogstudio.gui.features import camera as camera_feature
from mogstudio.gui.features.camera import LiveCamera
from mogstudio.replay.warm_up import warm_up
from tests.gui.driver import LEFT, pause
from tests.gui.fake_camera import FakeDevice, number_of
from tests.gui.research_steps import agree


@pytest.fixture
def camera(studio):
    """The window's camera, whose `devices` are the fakes that it has opened."""
    for pane in studio.session.experiment.panes:  # or a slow first compile outlasts the recording
        warm_up(pane.recipe)
    live = studio.window.findChild(LiveCamera)
    live.devices = []
    live.open_device = lambda index: live.devices.append(FakeDevice()) or live.devices[-1]
    yield live
    unread = studio.dismiss_messages()
    studio.window.close()
    studio.wait(lambda: all(device.released for device in live.devices), 10)
    assert not unread


def shown_number(studio):
    return number_of(studio.session.display.view.frame) if studio.session.live else -1


def go_live(studio, frames=20):
    studio.action("Open camera").trigger()
    studio.wait(lambda: shown_number(studio) >= frames)


def press(camera, name):
    (found,) = [each for each in camera.bar.findChildren(QToolButton) if each.text() == name]
    assert found.isVisible()
    QTest.mouseClick(found, LEFT)


def test_space_turns_the_live_picture_into_an_exact_clip(studio, camera):
    go_live(studio)
    assert "from now on" in camera.bar.text.text()
    assert studio.window.windowTitle().startswith("Camera 0")
    studio.key(Qt.Key.Key_Space)
    session = studio.session
    assert not session.live and not session.playing
    assert session.index == len(session.clip) - 1
    assert list(map(number_of, session.clip)) == list(range(len(session.clip)))
    studio.wait(lambda: camera.devices[0].released, 5)
    session.change(session.experiment.with_slider("S", 30))
    session.seek(15)
    studio.assert_panes_are_fresh()
    assert studio.shown_mask(0)[28, 18] == 255
    press(camera, "Discard and go live")
    studio.wait(lambda: session.live)
    assert session.experiment.slider_value("S") == 30


def test_a_click_pauses_and_inspects_that_pixel(studio, camera):
    studio.window.opener.open("camera:0")
    studio.wait(lambda: studio.session.live)
    studio.click_pixel(12, 30)
    assert studio.session.clip and studio.session.pixel == (12, 30)


def test_a_slow_window_drops_frames_and_says_so(studio, camera):
    go_live(studio)
    studio.session.display_ready.connect(lambda: time.sleep(0.05))
    pause(700)
    assert camera.devices[0].count - shown_number(studio) < 30
    assert camera.run.camera.dropped > 20
    assert "frames dropped" in camera.bar.text.text()


def test_sliders_act_on_the_live_panes(studio, camera):
    go_live(studio)
    studio.wait(lambda: studio.shown_mask(1).any(), 5)
    studio.type(studio.window.controls.shared.editors["S"].field, "100")
    studio.session.show_in_all_panes("background")
    studio.wait(lambda: studio.session.display.order.looks == studio.session.experiment.panes, 5)
    assert studio.session.display.order.looks[1].recipe.params["S"] == 100
    assert abs(studio.window.grid.methods[1].canvas.picture.image[5, 5, :3].mean() - 110) < 25


def test_the_experiment_refers_to_the_saved_clip(studio, camera, tmp_path):
    go_live(studio)
    press(camera, "Pause")
    frames = np.array(list(studio.session.clip))
    press(camera, "Save clip…")
    studio.answer_file_dialog(tmp_path / "class")
    studio.settle()
    assert studio.session.experiment.clip == studio.session.source.source == str(tmp_path / "class.mkv")
    np.testing.assert_array_equal(list(mogstudio.open_clip(tmp_path / "class.mkv")), frames)
    assert "class.mkv" in camera.bar.text.text()
    studio.assert_panes_are_fresh()


def test_an_unsaved_clip_goes_only_when_the_user_agrees(studio, camera, small_clip):
    go_live(studio)
    press(camera, "Pause")
    recording = studio.session.source
    for leave in (studio.action("Quit").trigger, studio.action("Open camera").trigger):
        leave()
        agree(studio, "Cancel")
        studio.settle()
        assert studio.session.source is recording and studio.window.isVisible()
    studio.window.opener.open(str(small_clip))
    agree(studio, "Discard")
    studio.settle()
    assert studio.session.clip.name == "small"


def test_saving_an_unsaved_clip_goes_on_to_what_was_asked(studio, camera, small_clip, tmp_path):
    go_live(studio)
    press(camera, "Pause")
    frames = np.array(list(studio.session.source))
    studio.window.opener.open(str(small_clip))
    agree(studio, "Save clip…")
    studio.answer_file_dialog(tmp_path / "class")
    studio.wait(lambda: studio.session.clip.name == "small", 30)
    np.testing.assert_array_equal(list(mogstudio.open_clip(tmp_path / "class.mkv")), frames)


def test_an_unplugged_camera_keeps_what_was_recorded(studio, camera):
    go_live(studio)
    camera.devices[0].plugged_in = False
    studio.wait(studio.messages, 10)
    assert "unplugged" in studio.dismiss_messages()[0]
    assert len(studio.session.clip) == camera.devices[0].count


def refuse(index):
    raise PermissionError


def silent(index):
    device = FakeDevice()
    device.plugged_in = False
    return device


def absent(index):
    device = FakeDevice()
    device.isOpened = lambda: False
    return device


@pytest.mark.parametrize(
    ("opener", "cause"), [(refuse, "not permitted"), (silent, "busy"), (absent, "not found|is missing")]
)
def test_a_camera_that_will_not_open_leaves_the_clip(studio, camera, small_clip, opener, cause):
    studio.open(small_clip)
    camera.open_device = opener
    studio.window.opener.open("camera:977")
    studio.wait(studio.messages, 10)
    (message,) = studio.dismiss_messages()
    assert any(words in message for words in cause.split("|"))
    assert studio.session.clip.name == "small" and not camera.bar.isVisible()


def test_opening_a_clip_turns_the_camera_off(studio, camera, small_clip):
    go_live(studio, 1)
    studio.open(small_clip)
    studio.wait(lambda: camera.devices[0].released, 5)
    assert not camera.bar.isVisible()
    studio.assert_panes_are_fresh()


@pytest.mark.parametrize("opened_first", [False, True])
def test_a_cancelled_opening_turns_the_camera_off(studio, camera, small_clip, opened_first):
    may_open, open_device = threading.Event(), camera.open_device
    camera.open_device = lambda index: (open_device(index), may_open.wait())[0]
    studio.window.opener.open("camera:0")
    studio.wait(lambda: camera.devices, 5)
    if opened_first:
        may_open.set()
        studio.session.tasks.active[0].thread.join()
    studio.window.opener.open(str(small_clip))
    may_open.set()
    studio.wait(lambda: camera.devices[0].released and studio.session.clip, 10)
    assert not camera.run


def test_a_discarded_clip_is_guarded_again_if_the_next_one_fails_to_open(studio, camera, tmp_path):
    go_live(studio)
    press(camera, "Pause")
    studio.window.opener.open(str(tmp_path / "nowhere.mp4"))
    agree(studio, "Discard")
    studio.settle()
    assert "nowhere.mp4" in studio.dismiss_messages()[0]
    pause(20)
    studio.action("Quit").trigger()
    agree(studio, "Cancel")
    assert studio.window.isVisible()


def test_the_camera_waits_for_permission(studio, camera, monkeypatch):
    answers = []
    system = SimpleNamespace(
        checkPermission=lambda _: Qt.PermissionStatus.Undetermined,
        requestPermission=lambda permission, answer: answers.append(answer),
    )
    monkeypatch.setattr(camera_feature, "QCoreApplication", SimpleNamespace(instance=lambda: system))
    studio.action("Open camera").trigger()
    studio.settle()
    assert not camera.devices
    answers[0](None)
    studio.wait(lambda: studio.session.live)
