"""For a long run, set MOGSTUDIO_MONKEY to the number of actions, and MOGSTUDIO_MONKEY_SEED."""

import gc
import os
import shutil
import threading
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import psutil
import pytest
from PyQt6.QtCore import QEvent
from PyQt6.QtGui import QDesktopServices
from PyQt6.QtWidgets import QApplication

from mogstudio.experiments.experiment import Experiment
from mogstudio.gui.view import CODE, CODE_PAGES, MEASURE_PAGES, View
from mogstudio.inspection.inspector_state import TABS, InspectorState
from mogstudio.methods.registry import find_method
from mogstudio.replay.engine.engine import Engine
from mogstudio.replay.stream import Stream
from tests.gui.monkey import Monkey

ACTIONS = int(os.environ.get("MOGSTUDIO_MONKEY", 600))
SEED = int(os.environ.get("MOGSTUDIO_MONKEY_SEED", 1))
ROUND = 200
SLACK = {"threads": 1, "widgets": 120, "engines": 0, "MiB": 200}
"""How much may be added in the second half of a run, which may still use something for the first time."""


@pytest.fixture
def monkey(studio, small_clip, tmp_path, monkeypatch):
    # It must start no editor and no browser.
    monkeypatch.setattr("mogstudio.gui.code_editor._start", lambda *_: True)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda *_: True)
    monkeypatch.setattr(os, "startfile", lambda *_: None, raising=False)
    dataset, scratch = tmp_path / "dataset", tmp_path / "scratch"
    for name in ("first", "second"):
        shutil.copytree(small_clip, dataset / name)
    scratch.mkdir()
    monkeypatch.chdir(scratch)  # what it types may name a folder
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
        if pane.recipe:
            assert not shown.result.error, pane.title
            fresh = next(
                moment for moment in Stream(session.clip).run([pane.recipe]) if moment.index == session.index
            )
            np.testing.assert_array_equal(shown.result.mask, fresh.results[0])


def use_everything_once(studio):
    """Panels are built on first use, which must not count as growth."""
    studio.open(studio.session.experiment.clip + "/..")
    studio.click_pixel(30, 20)
    for text in (
        *MEASURE_PAGES,
        "Explore",
        "Label frames",
        "Ignore regions",
        "Ignore regions",
        "Presentation",
        "Presentation",
    ):
        studio.action(text).trigger()
        studio.settle()
    studio.action("Add this view as a step").trigger()
    for tab in TABS:
        studio.session.show(studio.session.view.showing(InspectorState(tab)))
        studio.settle()
    for page in CODE_PAGES:
        studio.session.show(workspace=CODE, code=page)
        studio.settle()


def footprint(studio, path):
    """What is alive, with the same small clip, panes and sliders each time."""
    studio.open(path)
    studio.session.change(Experiment(studio.session.experiment.clip))
    studio.session.show(View())
    studio.window.sliders.more.setChecked(False)
    studio.settle()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    return {
        "threads": threading.active_count(),
        "widgets": len(QApplication.allWidgets()),
        "engines": sum(type(each) is Engine for each in gc.get_objects()),
        "MiB": psutil.Process().memory_info().rss >> 20,
    }


def assert_no_growth(before, after, slack=SLACK):
    assert all(after[name] - before[name] <= most for name, most in slack.items()), (before, after)


def test_random_use_harms_nothing(studio, monkey):
    use_everything_once(studio)
    footprints = []
    for _ in range(ACTIONS // ROUND):
        monkey.play(ROUND)
        monkey.calm_down()
        assert_settles_on_a_fresh_run(studio)
        footprints.append(footprint(studio, monkey.paths[0]))
        monkey.calm_down()
        print(footprints[-1], flush=True)
    # Libraries and kernels load on first use, so only growth after the first half counts.
    earlier = footprints[: len(footprints) // 2 + 1]
    assert_no_growth({name: max(each[name] for each in earlier) for name in SLACK}, footprints[-1])


def test_an_open_menu_goes_with_its_pane(studio, monkey):
    studio.window.grid.methods[2].menu_button.click()
    assert QApplication.activePopupWidget()
    experiment = studio.session.experiment
    studio.session.change(replace(experiment, panes=experiment.panes[:2]))
    assert not QApplication.activePopupWidget()


def test_a_finished_comparison_keeps_no_engine_alive(studio, monkey):
    before = footprint(studio, monkey.paths[0])["engines"]
    studio.action("Compare two methods").trigger()
    studio.settle()
    assert footprint(studio, monkey.paths[-3])["engines"] == before


@pytest.mark.parametrize("leaks", [False, True])
def test_the_same_actions_again_leave_nothing_behind(studio, monkey, leaks):
    kept = []

    def act():
        for path in (monkey.paths[0], monkey.paths[-3]):
            studio.open(path)
            kept.append(leaks and studio.session._engine)
            studio.pick(studio.window.grid.methods[2].menu, "Duplicate, to compare A with B")
            studio.pick(studio.window.grid.methods[3].menu, "Remove")
            studio.action("Range, size and start…").trigger()
            studio.dialog().reject()
        return footprint(studio, monkey.paths[0])

    before, _, after = act(), act(), act()
    with pytest.raises(AssertionError, match="engines") if leaks else nullcontext():
        assert_no_growth(before, after, {"threads": 0, "widgets": 0, "engines": 0, "MiB": 16})


def test_the_check_fails_when_a_pane_does(studio, monkey, monkeypatch):
    monkeypatch.setattr(find_method("haque"), "apply_many", lambda *_: 1 / 0)
    studio.open(monkey.paths[-3])
    with pytest.raises(AssertionError, match="Haque"):
        assert_settles_on_a_fresh_run(studio)


def test_the_window_closes_while_it_is_busy(studio, monkey):
    monkey.play(60)
    monkey.calm_down()
    studio.window.opener.guards.clear()  # it may have left a camera's clip unsaved
    monkey.open()
    studio.window.opener.open("demo:")
    studio.wait(lambda: studio.session.playing)
    studio.dismiss_messages()
    assert studio.session.busy
    studio.window.close()
    studio.wait(lambda: not any(thread.name in ("replay", "decode") for thread in threading.enumerate()), 60)
