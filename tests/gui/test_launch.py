"""The command that opens the window, run as a process of its own."""

import os
import shutil
import signal
import subprocess
import sys
import time

import cv2
import pytest

COMMAND = [sys.executable, "-m", "mogstudio"]


@pytest.fixture
def environment(tmp_path):
    (tmp_path / "mogstudio").mkdir()
    (tmp_path / "mogstudio" / "window.ini").write_bytes(
        b"[General\nmemory=lots\n\xff\x00theme=@Variant(\nrecent=7"
    )
    folders = {"XDG_CONFIG_HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    return os.environ | folders | {"QT_QPA_PLATFORM": "offscreen"}


def run(command, environment):
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_it_opens_on_a_real_x_server_despite_a_broken_settings_file(small_clip, tmp_path, environment):
    shot = tmp_path / "window.png"
    flags = ["--frame", "60", "--pixel", "25,20", "--screenshot", shot]
    server = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1366x768x24"]
    done = run([*server, *COMMAND, small_clip, *flags], environment | {"QT_QPA_PLATFORM": "xcb"})
    assert done.returncode == 0, done.stderr
    picture = cv2.imread(str(shot))
    assert picture.shape == (768, 1366, 3)
    masks = picture[360:550, 10:1000]
    assert (masks == 0).all(axis=2).mean() > 0.5 and (masks == 255).all(axis=2).mean() > 0.02


@pytest.mark.parametrize(
    ("flags", "cause"), [(["--frame", "999"], "no frame 999"), (["--pixel", "64,0"], "outside")]
)
def test_a_screenshot_of_what_does_not_exist_is_one_line_of_error(
    small_clip, tmp_path, environment, flags, cause
):
    done = run([*COMMAND, small_clip, *flags, "--screenshot", tmp_path / "window.png"], environment)
    assert done.returncode != 0 and cause in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "window.png").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
@pytest.mark.parametrize("display", [{}, {"DISPLAY": ":4711"}])
def test_without_a_display_it_points_to_the_headless_commands(environment, display):
    bare = {name: value for name, value in environment.items() if "DISPLAY" not in name and "QT_" not in name}
    done = run(COMMAND, bare | display)
    assert done.returncode > 0 and "score" in done.stderr and len(done.stderr.splitlines()) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="sends a POSIX signal")
def test_ctrl_c_ends_it_while_it_plays(tmp_path, environment):
    with subprocess.Popen(COMMAND, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            # The state is saved once the demo is on show.
            deadline = time.monotonic() + 120
            while not list(tmp_path.rglob("*.toml")) and time.monotonic() < deadline:
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=20)[1]
            assert process.returncode == 130
        finally:
            process.kill()
