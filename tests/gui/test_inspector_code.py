import threading
from dataclasses import replace

import numpy as np
import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtTest import QTest

import mogstudio
from mogstudio.clips.readers.arrays import ArrayClip
from mogstudio.experiments.experiment import Experiment
from mogstudio.gui.view import CODE, CODE_PAGES, EQUATIONS, LINES, WHOLE_FILE
from mogstudio.inspection.inspector_state import PLOTS, TABS, InspectorState
from mogstudio.methods import plugins, registry
from mogstudio.methods.rule_compiler.history import History
from tests.gui.rule_steps import RULE


@pytest.fixture
def page(studio):
    frames = np.random.default_rng(0).normal(100, 4, (72, 2, 3, 3)).astype(np.uint8)
    frames[::3] += 60
    frames[70] = 154
    studio.session.load(ArrayClip(frames), Experiment(pixel=(1, 1), frame=70))
    studio.settle()
    return studio.window.code


@pytest.fixture
def jumps(studio, page, tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "_METHODS", dict(registry._METHODS))
    monkeypatch.setattr(plugins, "_loaded", {})
    (tmp_path / "jumps.py").write_text(RULE, encoding="utf-8")
    mogstudio.load_plugin(tmp_path / "jumps.py")
    studio.session.change(replace(studio.session.experiment, panes=()).with_method("jumps"))


def test_the_code_of_each_mixture_ends_in_the_label_and_weights_of_its_pane(studio, page):
    studio.key(Qt.Key.Key_2)
    page.tabs.setCurrentIndex(CODE_PAGES.index(LINES))
    for position in range(3):
        studio.session.select_pane(position)
        studio.settle()
        look = studio.window.inspection.look
        lines, trace = page.tracer.trace(look)[0].trace, look.subject.trace
        assert lines.foreground == trace.foreground[70] and "frame 70" in page.text.toPlainText()
        weights = [float(each["weight"]) for each in lines.after.components]
        assert weights == pytest.approx(trace.mixture(70).weights.tolist(), abs=1e-3)


def test_the_code_shows_the_lines_that_ran_for_the_practice_pixel(studio, page, jumps):
    studio.session.show(workspace=CODE, code=LINES, practice="100 110")
    studio.settle()
    assert "step < 999" in page.text.toPlainText() and "pixel.jumps += 1" not in page.text.toPlainText()
    assert "abs(110 - 100) = 10" in page.text.toPlainText()
    assert " ".join(page.states.toPlainText().split()) == "Before After last 100 110 jumps 1 the same"
    QTest.keyClick(page.tabs, Qt.Key.Key_Right)
    assert "pixel.jumps += 1" in page.text.toPlainText()


def test_the_whole_file_opens_at_the_update(studio, page):
    studio.session.show(workspace=CODE, code=WHOLE_FILE)
    studio.settle()
    assert page.text.verticalScrollBar().value() > 0


def test_every_tab_works_for_a_rule_that_is_no_mixture_and_none_traces_on_the_gui_thread(
    studio, page, jumps, monkeypatch
):
    threads, watch = set(), History.watch
    monkeypatch.setattr(
        History, "watch", lambda *given: threads.add(threading.current_thread()) or watch(*given)
    )
    for state in [InspectorState(plot=name) for name in PLOTS] + [InspectorState(tab) for tab in TABS]:
        studio.session.show(studio.session.view.showing(state))
        studio.settle()
        assert not studio.window.grab().isNull()
    assert "Line 15" in studio.window.reason.text()
    studio.session.show(workspace=CODE, code=EQUATIONS)
    assert "pixel.last = 154" in page.text.toPlainText() and "jumps" in page.states.toPlainText()
    assert threads and threading.main_thread() not in threads
