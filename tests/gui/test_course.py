"""The first course in the window: its numbers are those of its plots, and its ticks are kept."""

import re
from dataclasses import replace

import numpy as np
import pytest
from PyQt6.QtCore import QPoint, QPointF, Qt
from PyQt6.QtGui import QWheelEvent
from PyQt6.QtWidgets import QApplication

from mogstudio.gui.features.inspector.bells import BellPlot
from mogstudio.gui.pixel.history import HistoryPlot
from mogstudio.lessons.file import FIRST_COURSE, load_lesson, save_lesson
from mogstudio.lessons.handout import hand_out
from mogstudio.lessons.lab import RULE, start_lab
from tests.gui.rule_steps import own_plugins, press  # noqa: F401

NUMBER = r"\d+(?:\.\d+)?"
NOT_ON_A_PLOT = r"from 0 \(black\) to 255|1 is perfect and 0|add up to 1|\(1 − α\)"


def plotted(plot, params):
    """What a student can read off the plot by pointing at it, and off the sliders, by symbol."""
    if isinstance(plot, HistoryPlot):
        text = plot.readout(plot.values, plot.index, 0)
        gates = np.array(re.findall(rf"gate ({NUMBER}) ± ({NUMBER})", text), float).reshape(-1, 2)
        found = {"x": re.findall(r"grey (\d+)", text), "μ": gates[:, 0]}
    elif isinstance(plot, BellPlot):
        text = "".join(plot.readout(plot.densities, level, 0) for level in range(256))
        parts = rf"w ({NUMBER}), μ ({NUMBER}), σ ({NUMBER}), gate ±({NUMBER})"
        bells = np.array(re.findall(parts, text), float)
        found, gates = (
            {"x": [plot._value], "w": bells[:, 0], "μ": bells[:, 1], "σ": bells[:, 2]},
            bells[:, 1::2],
        )
    else:
        found, gates = {"w": plot.data().get("weight", ())}, np.empty((0, 2))
    found |= {"from": gates[:, 0] - gates[:, 1], "to": gates.sum(axis=1)}
    return found | {
        symbol: [params.get(name, np.nan)] for symbol, name in zip("αSTD", ["alpha", *"STD"], strict=True)
    }


def test_every_number_in_a_step_is_on_its_plot(studio):
    course, checked = studio.window.lesson.course, 0
    course.start_first_course()
    studio.settle()
    for position, step in enumerate(course.lesson.steps):
        text = re.sub(NOT_ON_A_PLOT, "", step.text)
        stated = re.findall(rf"(\w+)(?: =)? ({NUMBER})", text)
        assert len(stated) == len(re.findall(NUMBER, text)), step.title
        if not stated:
            continue
        course.go_to(position)
        studio.settle()
        studio.window.grab()
        shown = plotted(studio.window.cell._inspection.plot, step.inspected_pane.recipe.params)
        for symbol, number in stated:
            places = len(number.partition(".")[2])
            gaps = np.abs(np.array(shown[symbol], float) - float(number))
            assert gaps.min() <= 0.51 * 10**-places, (step.title, symbol, number)
            checked += 1
    assert checked > 25


def test_a_foreground_value_lies_outside_the_gate_that_is_drawn_for_its_frame(studio):
    course = studio.window.lesson.course
    course.start_first_course(2)
    studio.settle()
    plot = studio.window.cell.page
    for index in range(1, 200):
        text = plot.readout(plot.values, index, 0) if index in plot.frames else ""
        for value, mean, gate in re.findall(rf"grey (\d+)\ngate ({NUMBER}) ± ({NUMBER})", text):
            assert (abs(int(value) - float(mean)) > float(gate)) == ("foreground" in text)
    assert "gate 101.0 ± 15.0" in plot.readout(plot.values, 97, 0)


def test_the_labs_verdict_is_about_the_file_as_it_is_saved(studio, tmp_path):
    studio.open(start_lab(tmp_path))
    course, rule = studio.window.lesson.course, tmp_path / RULE.name
    course.go_to(1)

    def check():
        studio.settle()
        press(studio.window, "Check")
        studio.wait(lambda: course.correct is not None, 60)
        return course.feedback

    assert "GAP 1" in check()
    rule.write_bytes(RULE.read_bytes().replace(b"variance = 1.0", b"variance = self.V0**2"))
    studio.wait(lambda: not course.feedback, 60)
    assert "GAP 2" in check()
    rule.write_bytes(RULE.read_bytes().replace(b"def rank(", b"def rank"))
    assert "SyntaxError" in check()


def ticks(studio):
    steps = studio.window.lesson.steps
    return [row for row in range(steps.count()) if "✓" in steps.item(row).text()]


def test_ticks_are_there_when_the_course_goes_on(studio):
    course = studio.window.lesson.course
    course.start_first_course(3)
    studio.settle()
    course.answer("background")
    studio.wait(lambda: course.correct)
    course.close()
    course.start_first_course(5)
    studio.settle()
    assert ticks(studio) == [3]


@pytest.mark.parametrize(("name", "write"), [("a.lesson.toml", save_lesson), ("a.zip", hand_out)])
def test_any_lesson_keeps_its_ticks_until_the_question_changes(studio, tmp_path, name, write):
    course, path, lesson = studio.window.lesson.course, tmp_path / name, load_lesson(FIRST_COURSE)
    step = lesson.steps[3]

    def ticks_on_opening(path):
        course.close()
        studio.settle()
        studio.open(path)
        studio.settle()
        return ticks(studio)

    for each in (path, tmp_path / f"other-{name}"):
        write(replace(lesson, steps=(step,)), each)
    assert ticks_on_opening(path) == []
    course.answer("background")
    studio.wait(lambda: course.correct)
    assert ticks_on_opening(tmp_path / f"other-{name}") == []
    assert ticks_on_opening(path) == [0]
    path.unlink()
    write(replace(lesson, steps=(replace(step, question=replace(step.question, text="And now?")),)), path)
    assert ticks_on_opening(path) == []


@pytest.mark.parametrize("plot", ["means", "mixture"])
def test_a_step_keeps_the_plots_zoom_and_that_it_is_alone(studio, small_clip, tmp_path, plot):
    window, session = studio.window, studio.session
    studio.open(small_clip)
    session.show(plot=plot, filled="plot")
    studio.settle()
    shown, nothing = window.cell._inspection.plot, Qt.KeyboardModifier.NoModifier
    middle = QPointF(shown.rect().center())
    turn = QWheelEvent(
        middle,
        middle,
        QPoint(),
        QPoint(0, 360),
        Qt.MouseButton.NoButton,
        nothing,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(shown.viewport(), turn)
    span = shown.bottom.zoom
    studio.action("Add this view as a step").trigger()
    save_lesson(window.lesson.course.lesson, path := tmp_path / "a.lesson.toml")
    assert load_lesson(path).steps[0].fill == "plot"
    window.lesson.course.discard()
    shown.reset_zoom()
    studio.open(path)
    studio.settle()
    assert session.view.filled == "plot" and shown.bottom.zoom == pytest.approx(span, abs=0.01)


def test_a_step_has_a_tooltip_only_if_its_text_has_a_symbol(studio):
    panel, lesson = studio.window.lesson, load_lesson(FIRST_COURSE)
    tips = []
    for text in ("Look here.", "Look at σ."):
        panel.course.edit(replace(lesson, steps=(replace(lesson.steps[0], text=text),)), 0)
        tips.append(panel.text.toolTip())
    assert tips[0] == "" and "<b>σ</b>" in tips[1]
