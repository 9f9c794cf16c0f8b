"""The curves on the sliders, and what would change the inspected pixel."""

import re

import numpy as np
import pytest
from PyQt6.QtCore import QPoint
from PyQt6.QtGui import QColor
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QScrollArea

import mogstudio
from mogstudio.colours import FOREGROUND
from mogstudio.experiments.pane_names import pane_colours
from tests.gui.driver import LEFT, pause


@pytest.fixture
def opened(studio, small_clip):
    studio.open(small_clip)
    studio.session.seek(60)
    settle(studio)
    return studio


def settle(driver):
    """With the curves."""
    driver.settle()
    pause(20)
    while driver.session.busy:
        driver.wait(lambda: not driver.session.busy)
        driver.settle()


def slider(driver, name):
    return driver.window.sliders.editors[name].control


def painted(widget, colour):
    image = widget.grab().toImage()
    return [
        x
        for x in range(image.width())
        for y in range(image.height())
        if image.pixelColor(x, y) == QColor(colour)
    ]


def test_each_driven_pane_has_a_curve_whose_best_is_its_clip_f(opened):
    session, s = opened.session, slider(opened, "S")
    assert [each.colour for each in s.curves] == pane_colours(session.experiment.panes)[1:]
    assert "An estimate" in s.accessibleDescription() and painted(s, s.curves[1].colour)
    before, curve = s.curves, s.curves[0].curve
    session.change(session.experiment.with_slider("S", curve.values[curve.best]))
    pause(1)
    assert s.curves == before and [each.stale for each in slider(opened, "T").curves] == [False, True, True]
    settle(opened)
    assert not any(each.stale for each in slider(opened, "T").curves)
    assert f"clip F {curve.scores[curve.best]:.2f}" in opened.window.grid.methods[1].figures.toolTip()


def test_drawn_curves_start_no_more_work_and_can_be_turned_off(opened):
    session, started = opened.session, []
    session.tasks.changed.connect(lambda: started.extend(task.slot for task in session.tasks.active))
    opened.window.update()
    pause(250)
    assert "slider curves" not in started
    opened.action("Curves on the sliders").trigger()
    session.change(session.experiment.with_slider("T", 0.5))
    assert not [task for task in session.tasks.active if task.slot == "slider curves"]
    settle(opened)
    assert not slider(opened, "S").curves
    assert session.settings.value("slider-curves", True, bool) is False


def test_a_slider_that_comes_into_sight_gets_its_curve_or_says_why_not(opened):
    opened.show_methods("mog2")
    settle(opened)
    assert (
        "no curve, because this method runs only on whole frames"
        in slider(opened, "K").accessibleDescription()
    )
    opened.window.sliders.more.click()
    pause(20)
    area = opened.window.sliders.findChild(QScrollArea)
    area.ensureWidgetVisible(slider(opened, "min_blob"))
    opened.wait(lambda: slider(opened, "min_blob").curves)
    assert slider(opened, "min_blob").curves[0].curve.values


def test_a_press_goes_to_the_value_under_the_pointer(opened):
    s = slider(opened, "S")
    QTest.mouseClick(s, LEFT, pos=QPoint(s.width() // 2, 4))
    assert opened.session.experiment.slider_value("S") == pytest.approx(50, abs=1.5)


def test_the_sentence_ends_with_an_exact_boundary_that_the_track_shows(opened):
    session, sentence = opened.session, opened.window.reason
    session.select_pane(1)
    y, x = np.argwhere(opened.fresh_mask(1)[16:34] > 0)[-1] + (16, 0)
    session.select(int(x), int(y))
    settle(opened)
    name, value = re.search(
        r"It would be background with (\w+) of ([\d.]+) or (?:more|less)\.$", sentence.text()
    ).groups()
    name = {"α": "alpha"}.get(name, name)
    assert not mogstudio.create("haque", **{name: value}).apply_many(session.clip.read(0, 61))[-1, y, x]
    s = slider(opened, "S")
    assert min(painted(s, FOREGROUND)) < opened.handle(s).x() and slider(opened, "N").labels is None
    session.change(session.experiment.with_slider("S", 16.0))
    assert "would be" not in sentence.text()
    settle(opened)
    session.set_playing(True)
    opened.wait(lambda: s.labels is None)
    assert "would be" not in sentence.text()


def test_a_curve_and_a_pink_track_say_what_they_are_when_pointed_at(opened):
    opened.session.select(30, 20)
    settle(opened)
    s, line = slider(opened, "S"), opened.window.notices.line
    QTest.mouseMove(s, QPoint(s.width() // 2, 4))
    assert "curves show an estimate of the clip's F-measure" in line.text()
    QTest.mouseMove(s, QPoint(s.width() // 2, s.height() - 6))
    assert "pink where" in line.text() and "foreground" in line.text()
    QTest.mouseMove(opened.window.timeline.position)
    assert "pink" not in line.text()
