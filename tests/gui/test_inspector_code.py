import threading
from dataclasses import replace

import numpy as np
import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtTest import QTest

import mogstudio
from mogstudio.clips.readers.arrays import ArrayClip
from mogstudio.experiments.experiment import Experiment
from mogstudio.inspection.inspector_state import PLOTS, TABS, InspectorState
from mogstudio.methods import plugins, registry
from mogstudio.methods.scalar.history import History

RULE = """\
from mogstudio import Colour, Rule

class Pixel:
    last: float
    jumps: int

class Jumps(Rule):
    name, title, compiled = "jumps", "Jumps", False

    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        step = abs(x.red - pixel.last)
        if step > 40:
            pixel.jumps += 1
        pixel.last = x.red
        return t > 0 and step < 999 and step > 40
"""


@pytest.fixture
def inspector(studio):
    frames = np.random.default_rng(0).normal(100, 4, (72, 2, 3, 3)).astype(np.uint8)
    frames[::3] += 60
    frames[70] = 154
    studio.session.load(ArrayClip(frames), Experiment(pixel=(1, 1), frame=70))
    studio.settle()
    return studio.window.inspector


@pytest.fixture
def jumps(studio, inspector, tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "_METHODS", dict(registry._METHODS))
    monkeypatch.setattr(plugins, "_loaded", {})
    (tmp_path / "jumps.py").write_text(RULE, encoding="utf-8")
    mogstudio.load_plugin(tmp_path / "jumps.py")
    studio.session.change(replace(studio.session.experiment, panes=()).with_method("jumps"))


def test_the_code_of_each_mixture_ends_in_the_label_and_weights_of_its_pane(studio, inspector):
    studio.key(Qt.Key.Key_7)
    for position in range(3):
        inspector.show_pane(position)
        studio.settle()
        lines, trace = inspector.page.lines, inspector.sentence.look.subject.trace
        assert lines.foreground == trace.foreground[70] and "frame 70" in inspector.page.source.toPlainText()
        weights = [float(each["weight"]) for each in lines.after.components]
        assert weights == pytest.approx(trace.mixture(70).weights.tolist(), abs=1e-3)


def test_the_code_shows_the_lines_that_ran_for_the_practice_pixel(studio, inspector, jumps):
    inspector.show_state(InspectorState("code", practice="100 110"))
    studio.settle()
    page = inspector.page
    assert "step < 999" in page.source.toPlainText() and "pixel.jumps += 1" not in page.source.toPlainText()
    assert "abs(110 - 100) = 10" in page.source.toPlainText()
    assert " ".join(page.states.toPlainText().split()) == "Before After last 100 110 jumps 1 the same"
    QTest.keyClick(page.what, Qt.Key.Key_Down)
    assert "pixel.jumps += 1" in page.source.toPlainText()


def test_every_tab_works_for_a_rule_that_is_no_mixture_and_none_traces_on_the_gui_thread(
    studio, inspector, jumps, monkeypatch
):
    threads, watch = set(), History.watch
    monkeypatch.setattr(
        History, "watch", lambda *given: threads.add(threading.current_thread()) or watch(*given)
    )
    for state in [InspectorState(plot=name) for name in PLOTS] + [InspectorState(tab) for tab in TABS]:
        inspector.show_state(state)
        studio.settle()
        assert not inspector.grab().isNull()
    assert "Line 15" in inspector.sentence.text()
    inspector.show_tab("arithmetic")
    assert (
        "pixel.last = 154" in inspector.page.steps.toPlainText()
        and "jumps" in inspector.page.states.toPlainText()
    )
    assert threads and threading.main_thread() not in threads
