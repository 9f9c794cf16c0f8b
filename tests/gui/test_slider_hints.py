"""The curves on the sliders, and what would change the inspected pixel."""

import re

import numpy as np
import pytest
from PyQt6.QtCore import QPoint
from PyQt6.QtGui import QColor
from PyQt6.QtTest import QTest

import mogstudio
from mogstudio.colours import FOREGROUND
from mogstudio.experiments.pane_names import pane_colours
from tests.gui.driver import LEFT, pause


@pytest.fixture
def opened(studio, small_clip):
    if not studio.window.slider_hints.enabled:
        studio.action("Curves on the sliders").trigger()
    studio.open(small_clip)
    studio.session.seek(60)
    studio.settle()
    return studio


def slider(driver, name):
    return driver.window.controls.shared.editors[name].control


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
    assert "estimated clip F" in opened.window.sliders_dock.heading.text()
    assert "An estimate" in s.accessibleDescription() and painted(s, s.curves[1].colour)
    before, curve = s.curves, s.curves[0].curve
    session.change(session.experiment.with_slider("S", curve.values[curve.best]))
    assert s.curves == before and [each.stale for each in slider(opened, "T").curves] == [False, True, True]
    opened.settle()
    assert not any(each.stale for each in slider(opened, "T").curves)
    assert opened.window.grid.methods[1].aside.text() == f"clip F {curve.scores[curve.best]:.2f}"


def test_drawn_curves_start_no_more_work_and_can_be_turned_off(opened):
    session, started = opened.session, []
    session.tasks.changed.connect(lambda: started.extend(task.slot for task in session.tasks.active))
    opened.window.update()
    pause(250)
    assert "slider curves" not in started
    opened.action("Curves on the sliders").trigger()
    session.change(session.experiment.with_slider("T", 0.5))
    assert not [task for task in session.tasks.active if task.slot == "slider curves"]
    opened.settle()
    assert not slider(opened, "S").curves and opened.window.sliders_dock.heading.text() == "Sliders"
    assert session.settings.value("slider-curves", True, bool) is False


def test_a_slider_that_comes_into_sight_gets_its_curve_or_says_why_not(opened):
    opened.show_methods("mog2")
    opened.settle()
    assert (
        "no curve, because this method runs only on whole frames"
        in slider(opened, "K").accessibleDescription()
    )
    area = opened.window.controls.shared.parent().parent()
    area.ensureWidgetVisible(slider(opened, "min_blob"))
    opened.wait(lambda: slider(opened, "min_blob").curves)
    assert slider(opened, "min_blob").curves[0].curve.values


def test_a_press_goes_to_the_value_under_the_pointer(opened):
    s = slider(opened, "S")
    QTest.mouseClick(s, LEFT, pos=QPoint(s.width() // 2, 4))
    assert opened.session.experiment.slider_value("S") == pytest.approx(50, abs=1.5)


def test_the_sentence_ends_with_an_exact_boundary_that_the_track_shows(opened):
    session, sentence = opened.session, opened.window.inspector.sentence
    opened.window.inspector.show_pane(1)
    y, x = np.argwhere(opened.fresh_mask(1)[16:34] > 0)[-1] + (16, 0)
    session.select(int(x), int(y))
    opened.settle()
    name, value = re.search(
        r"It would be background with (\w+) of ([\d.]+) or (?:more|less)\.$", sentence.text()
    ).groups()
    name = {"α": "alpha"}.get(name, name)
    assert not mogstudio.create("haque", **{name: value}).apply_many(session.clip.read(0, 61))[-1, y, x]
    s = slider(opened, "S")
    assert min(painted(s, FOREGROUND)) < opened.handle(s).x() and slider(opened, "N").labels is None
    session.change(session.experiment.with_slider("S", 16.0))
    assert "would be" not in sentence.text()
    opened.settle()
    session.set_playing(True)
    opened.wait(lambda: s.labels is None)
    assert "would be" not in sentence.text()
