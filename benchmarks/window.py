"""How soon the real window answers, beside R: the time that MOG2 takes to rerun the same frames."""

import os
import random
import subprocess
import sys
import tempfile
import time
from functools import partial
from statistics import median

import cv2
from PyQt6.QtCore import QPoint, Qt, QTimer
from PyQt6.QtTest import QTest

from benchmarks.report import data_folder, show
from benchmarks.watch import Heartbeat, Paints, seconds_until, studio
from tests.gui.driver import LEFT, pause

REPEATS = 5
_FIRST_PICTURE = """
import os, sys
from mogstudio.cli import main
from mogstudio.gui.panes.canvas import Canvas
paint = Canvas.paintEvent
def paint_and_leave(canvas, event):
    paint(canvas, event)
    if canvas.picture:
        os._exit(0)
Canvas.paintEvent = paint_and_leave
main([])
"""


def rerun_seconds(store):
    """The least of three runs, so that a slow moment doesn't flatter the ratios."""
    frames, times = [store.frame(index) for index in range(len(store.clip))], []
    for _ in range(3):
        model, started = cv2.createBackgroundSubtractorMOG2(detectShadows=False), time.perf_counter()
        for frame in frames:
            model.apply(frame)
        times.append(time.perf_counter() - started)
    return min(times)


def shows_present_settings(session):
    scene = session.display
    return scene.order is session.order and all(pane.picture for pane in scene.panes)


def slider_times(driver, name):
    """Seconds to the preview and to the final masks, for moves of the held handle to new values."""
    session, slider = driver.session, driver.window.controls.shared.editors[name].control
    start, home = driver.handle(slider), session.experiment
    QTest.mousePress(slider, LEFT, pos=start)
    times = []
    for shift in (4, -4, 8, -8, 12)[:REPEATS]:
        move = partial(QTest.mouseMove, slider, start + QPoint(shift, 0))
        times.append(
            seconds_until(driver, move, lambda: shows_present_settings(session), lambda: session.exact)
        )
        pause(150)
    QTest.mouseRelease(slider, LEFT)
    session.change(home)
    driver.settle()
    return [median(column) for column in zip(*times, strict=True)]


def updates_while_dragging(driver, name, seconds=2):
    """How many new previews a second are painted while the handle moves 60 times a second."""
    session, slider = driver.session, driver.window.controls.shared.editors[name].control
    start, home, shown = driver.handle(slider), session.experiment, set()
    paints = Paints(driver.window, lambda: shown.add(session.display.order.looks))
    shifts = (QPoint(-abs(step % 120 - 60), 0) for step in range(60, 10**6))
    mover = QTimer(interval=16, timeout=lambda: QTest.mouseMove(slider, start + next(shifts)))
    QTest.mousePress(slider, LEFT, pos=start)
    mover.start()
    pause(seconds * 1000)
    mover.stop()
    QTest.mouseRelease(slider, LEFT)
    driver.window.removeEventFilter(paints)
    session.change(home)
    driver.settle()
    return (len(shown) - 1) / seconds


def paused_times(driver):
    """For each action: its seconds, and the share of R that it may take."""
    session, track, chance = driver.session, driver.window.timeline.track, random.Random(1)
    times = {}
    for name in ("S", "alpha", "baseline-alpha", "N", "V0", "T"):
        preview, final = slider_times(driver, name)
        times[f"drag {name}: preview"], times[f"drag {name}: final"] = (preview, 1 / 15), (final, 0.75)
    times["drag th: final"] = slider_times(driver, "th")[1], 1 / 100

    def repeated(act, condition):
        return median(seconds_until(driver, act, condition)[0] for _ in range(2 * REPEATS))

    def click_a_pixel():
        driver.click_pixel(chance.randrange(session.clip.width), chance.randrange(session.clip.height))

    def traced():
        found = session.traces.found if session.traces else {}
        keys = [(pane.recipe, session.pixel) for pane in session.experiment.panes]
        return all(len(found.get(key, ())) == len(session.clip) for key in keys)

    def jump():
        QTest.mouseClick(track, LEFT, pos=QPoint(chance.randrange(10, track.width() - 10), 9))

    times["click a pixel: whole history"] = repeated(click_a_pixel, traced), 1 / 30
    times["step back"] = (
        repeated(lambda: QTest.keyClick(track, Qt.Key.Key_Left), lambda: session.exact),
        1 / 30,
    )
    times["jump to a frame"] = repeated(jump, lambda: session.exact), 1 / 30
    return times


def frames_a_second(driver, seconds=5):
    """Distinct frames painted with all their exact masks, when playback is set to 80 a second."""
    session, shown = driver.session, set()
    paints = Paints(driver.window, lambda: session.display.view.final and shown.add(session.display.order))
    driver.window.timeline.playback.speed = 80 / session.clip.fps
    session.set_playing(True)
    pause(seconds * 1000)
    session.set_playing(False)
    driver.window.removeEventFilter(paints)
    return len(shown) / seconds


def launch_seconds():
    times = []
    for _ in range(4):
        with tempfile.TemporaryDirectory() as folder:
            started = time.perf_counter()
            subprocess.run(
                [sys.executable, "-c", _FIRST_PICTURE],
                env=os.environ | {"XDG_CONFIG_HOME": folder},
                check=True,
            )
            times.append(time.perf_counter() - started)
    return median(times[1:])


def rows(data):
    with studio() as driver:
        driver.open(data / "cdnet/baseline/highway")
        rerun = rerun_seconds(driver.session.replay.frames)
        table = []
        driver.click_pixel(160, 150)
        driver.session.seek(len(driver.session.clip) - 1)
        driver.settle()
        heartbeat = Heartbeat()
        times = paused_times(driver)
        held = heartbeat.stop()
        rerun = min(rerun, rerun_seconds(driver.session.replay.frames))
        table.append(("R: MOG2 over highway's 1,700 frames", f"{rerun * 1000:.0f} ms", ""))
        heartbeat = Heartbeat()
        for action, (seconds, share) in times.items():
            ratio = f"R/{rerun / seconds:.0f}" if share < 0.5 else f"{seconds / rerun:.2f} R"
            target = f"R/{1 / share:.0f}" if share < 0.5 else f"{share} R"
            table.append((action, f"{seconds * 1000:.0f} ms = {ratio}", f"≤ {target}"))
        driver.session.seek(len(driver.session.clip) - 1)
        table.append(
            ("previews during a steady drag of T", f"{updates_while_dragging(driver, 'T'):.0f} a second", "")
        )
        held = max(held, heartbeat.stop())

        driver.window.opener.open(str(data / "videos/vtest.avi"))
        driver.wait(lambda: driver.session.clip.width == 768 and driver.session.exact)
        driver.click_pixel(400, 250)
        heartbeat = Heartbeat()
        table.append(
            (
                "vtest.avi plays, straight after opening",
                f"{frames_a_second(driver):.0f} frames a second",
                "≥ 60",
            )
        )
        driver.settle()
        table.append(
            ("vtest.avi plays, once scanned", f"{frames_a_second(driver):.0f} frames a second", "≥ 60")
        )
        table.append(
            ("longest hold of the event loop", f"{max(held, heartbeat.stop()) * 1000:.0f} ms", "under 50 ms")
        )
        driver.settle()
        pause(500)
        started = time.process_time()
        pause(3000)
        table.append(
            ("CPU time in 3 idle seconds", f"{(time.process_time() - started) * 1000:.0f} ms", "none")
        )
    table.append(("launch to the first picture", f"{launch_seconds():.1f} s", "about 2 s"))
    return [dict(zip(("Window", "Measured", "Target"), row, strict=True)) for row in table]


if __name__ == "__main__":
    show(rows(data_folder()))
