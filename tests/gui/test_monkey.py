"""For a long run, set MOGSTUDIO_MONKEY to the number of actions, and MOGSTUDIO_MONKEY_SEED."""

import gc
import os
import shutil
import threading

import numpy as np
import psutil
import pytest
from PyQt6.QtCore import QEvent
from PyQt6.QtWidgets import QApplication

from mogstudio.replay.stream import Stream
from tests.gui.monkey import Monkey

ACTIONS = int(os.environ.get("MOGSTUDIO_MONKEY", 600))
SEED = int(os.environ.get("MOGSTUDIO_MONKEY_SEED", 1))
ROUND = 200


@pytest.fixture
def monkey(studio, small_clip, tmp_path):
    dataset, scratch = tmp_path / "dataset", tmp_path / "scratch"
    for name in ("first", "second"):
        shutil.copytree(small_clip, dataset / name)
    scratch.mkdir()
    np.save(tmp_path / "no-truth.npy", np.random.default_rng(1).integers(0, 256, (12, 9, 5, 3), np.uint8))
    np.save(tmp_path / "thermal.npy", np.random.default_rng(1).integers(7900, 8100, (6, 30, 40), np.uint16))
    (tmp_path / "notes.txt").write_text("not a video")
    paths = [dataset / "first"] * 6 + [dataset, dataset / "first/groundtruth", tmp_path / "missing.mp4"]
    paths += [tmp_path / name for name in ("no-truth.npy", "thermal.npy", "notes.txt")]
    studio.open(dataset / "first")
    return Monkey(studio, SEED, paths, scratch)


def assert_settles_on_a_fresh_run(studio):
    studio.settle()
    session = studio.session
    for pane, shown in zip(session.experiment.panes, session.display.panes, strict=True):
        if pane.recipe and not shown.result.error:
            fresh = next(
                moment for moment in Stream(session.clip).run([pane.recipe]) if moment.index == session.index
            )
            np.testing.assert_array_equal(shown.result.mask, fresh.results[0])


def footprint(studio, path):
    """Threads, widgets and MiB, with the same small clip open each time."""
    studio.open(path)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    return threading.active_count(), len(QApplication.allWidgets()), psutil.Process().memory_info().rss >> 20


def test_random_use_harms_nothing(studio, monkey):
    footprints = []
    for _ in range(ACTIONS // ROUND):
        monkey.play(ROUND)
        monkey.calm_down()
        assert_settles_on_a_fresh_run(studio)
        footprints.append(footprint(studio, monkey.paths[0]))
        monkey.calm_down()
        print(footprints[-1], flush=True)
    # Panels and libraries load on first use, so only growth after the first half counts.
    earlier = np.max(footprints[: len(footprints) // 2 + 1], axis=0)
    assert (footprints[-1] - earlier <= (4, 500, 400)).all(), footprints


def test_the_window_closes_while_it_is_busy(studio, monkey):
    monkey.play(60)
    monkey.calm_down()
    monkey.open()
    studio.window.opener.open("demo:")
    studio.wait(lambda: studio.session.playing)
    studio.dismiss_messages()
    assert studio.session.busy
    studio.window.close()
    studio.wait(lambda: not any(thread.name in ("replay", "decode") for thread in threading.enumerate()), 60)
