"""The GUI thread's CPU time for the inspector: to show another pixel's whole history, and to play a frame."""

import time
from statistics import median

import numpy as np
from PyQt6.QtWidgets import QApplication

from benchmarks.report import show
from benchmarks.watch import studio
from mogstudio.clips.readers.arrays import ArrayClip
from mogstudio.experiments.experiment import Experiment
from mogstudio.gui.view import CODE, LINES, View
from tests.gui.driver import pause

_PLAYED = 60
_VIEWS = {
    "Explore": View(),
    "All about the components": View(plot="now"),
    "Everything over time": View(plot="time"),
    "Side by side": View(plot="compare"),
    "Code: equations": View(workspace=CODE),
    "Code: lines": View(workspace=CODE, code=LINES),
}


def busy_road(length):
    """Pixels with a noisy background, hidden a fifth of the time by things of random colours."""
    random = np.random.default_rng(0)
    things = random.integers(0, 256, (length // 2, 2, 8, 3)).repeat(2, axis=0)
    hidden = (random.random((length // 10, 2, 8, 1)) < 0.2).repeat(10, axis=0)
    frames = np.where(hidden, things, 110) + random.normal(0, 3, things.shape)
    return ArrayClip(frames.clip(0, 255).astype(np.uint8))


def history_seconds(driver, x):
    """From the click until the whole window has been painted with the new trace."""
    driver.settle()
    started = time.thread_time()
    driver.click_pixel(x, 0)
    driver.wait(lambda: driver.window.inspection.look.subject.pixel == (x, 0))
    QApplication.processEvents()
    return time.thread_time() - started


def frame_seconds(driver):
    """For the whole window, at 60 frames a second."""
    session, started = driver.session, time.thread_time()
    session.set_playing(True)
    first = session.index
    driver.wait(lambda: pause(100) or session.index > first + _PLAYED)
    session.set_playing(False)
    QApplication.processEvents()
    return (time.thread_time() - started) / (session.index - first)


def rows(lengths=(2000, 20_000, 100_000)):
    table = []
    with studio() as driver:
        for length in lengths:
            driver.session.load(busy_road(length), Experiment(pixel=(7, 1), frame=length // 2))
            driver.window.timeline.playback.speed = 60 / driver.session.clip.fps
            for title, view in _VIEWS.items():
                driver.session.show(view)
                history = median(history_seconds(driver, x) for x in range(5))
                table.append(
                    (
                        f"{length:,}",
                        title,
                        f"{history * 1000:.0f} ms",
                        f"{frame_seconds(driver) * 1000:.1f} ms",
                    )
                )
    return [
        dict(zip(("Frames", "View", "Another pixel", "A played frame"), row, strict=True)) for row in table
    ]


if __name__ == "__main__":
    show(rows())
