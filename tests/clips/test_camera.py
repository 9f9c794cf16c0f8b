import shutil
import time
from threading import Event
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from mogstudio import InputError, open_clip
from mogstudio.clips.likeness import likeness
from mogstudio.clips.readers import camera as camera_module
from mogstudio.clips.readers.camera import Camera
from mogstudio.clips.saving import save_clip
from mogstudio.errors import Cancelled
from tests.clips.making import cdnet, numbered, save, shown, video


class Device:
    """Gives its frames at once, on its own clock, and is then unplugged."""

    def __init__(self, frames, opened=True, size=(96, 64), seconds=0.04):
        self.frames, self.opened, self.size, self.seconds = frames, opened, size, seconds
        self.given, self.released = 0, Event()

    def isOpened(self):
        return self.opened

    def read(self):
        if self.given == self.frames:
            return False, None
        time.sleep(0.002 if self.frames is None else 0)
        self.given += 1
        return True, numbered(self.given - 1, *self.size)[..., ::-1].copy()

    def release(self):
        self.released.set()


def run_out(device, **options):
    camera = Camera("camera:0", lambda _: device, clock=lambda: device.given * device.seconds, **options)
    assert device.released.wait(10)
    return camera


def test_a_slow_reader_gets_the_newest_frame_and_then_the_cause():
    with run_out(Device(50)) as camera:
        assert np.array_equal(camera.next_frame(0), numbered(49))
        assert camera.dropped == 49
        with pytest.raises(InputError, match="unplugged"):
            camera.next_frame(0)


def test_the_recording_is_the_last_half_minute():
    with run_out(Device(100, seconds=0.5)) as camera:
        clip = camera.recording()
    assert [shown(frame) for frame in clip] == list(range(39, 100))
    assert (clip.timestamp(60), clip.fps) == (30, 2)


def test_memory_is_bounded_and_large_frames_are_scaled():
    with run_out(Device(8, size=(1280, 960)), memory=3 * 640 * 480 * 3) as camera:
        assert camera.recording().read(0, len(camera.recording())).shape == (3, 480, 640, 3)


def test_closing_releases_the_device():
    device = Device(None)
    with Camera(0, lambda _: device) as camera:
        assert shown(camera.next_frame(5)) != shown(camera.next_frame(5))
    assert device.released.wait(10)
    assert camera.next_frame(0) is None


@pytest.mark.parametrize(
    ("device", "cause"), [(Device(0, opened=False), "not found|missing"), (Device(0), "busy")]
)
def test_a_camera_that_does_not_start_says_why(device, cause):
    with pytest.raises(InputError, match=cause):
        Camera(987, lambda _: device)
    assert device.released.is_set()


def test_a_forbidden_camera_says_so():
    def forbidden(index):
        raise PermissionError

    with pytest.raises(InputError, match="not permitted"):
        Camera(0, forbidden)
    with pytest.raises(InputError, match="camera:0, camera:1"):
        Camera("camera:front", forbidden)


@pytest.mark.parametrize("name", ["a.mkv", "a.avi"])
def test_a_saved_recording_opens_to_the_same_frames(tmp_path, name):
    with run_out(Device(20, size=(97, 65), seconds=0.07)) as camera:
        clip = camera.recording()
    save_clip(clip, tmp_path / name)
    saved = open_clip(tmp_path / name)
    assert np.array_equal(saved.read(0, len(saved)), clip.read(0, 20))
    assert saved.timestamp(19) == pytest.approx(clip.timestamp(19), abs=0.002)
    assert not saved.notices


def test_a_cancelled_or_lossy_save_writes_nothing(tmp_path):
    def cancel(done, total):
        if done == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        save_clip(open_clip("demo:"), tmp_path / "a.mkv", cancel)
    with pytest.raises(InputError, match=r"\.mkv"):
        save_clip(open_clip("demo:"), tmp_path / "a.mp4")
    assert not list(tmp_path.iterdir())


def test_a_fingerprint_follows_the_content_and_not_the_path(tmp_path):
    folder, film = cdnet(tmp_path / "a"), video(tmp_path / "a.mp4", 5)
    before = [likeness(open_clip(path)) for path in (folder, film, "demo:", "demo:shadows")]
    copies = shutil.copytree(folder, tmp_path / "b"), shutil.copy(film, tmp_path / "b.mp4"), "demo:courtyard"
    assert [likeness(open_clip(path)) for path in copies] == before[:3]
    save(folder / "input" / "in000004.jpg", numbered(99))
    assert len({*before, likeness(open_clip(folder))}) == 5


@pytest.mark.parametrize("works", [True, False])
def test_windows_tries_its_quick_back_end_first(monkeypatch, works):
    asked = []
    device = SimpleNamespace(isOpened=lambda: works, release=lambda: None)
    monkeypatch.setattr(camera_module, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(cv2, "VideoCapture", lambda *arguments: asked.append(arguments) or device)
    camera_module.open_capture(1)
    assert asked == [(1, cv2.CAP_DSHOW), (1,)][: 2 - works]
