"""The window's studies, on a rule that sees its neighbours."""

import numpy as np
import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtTest import QTest

import mogstudio
from mogstudio import Recipe
from mogstudio.clips.scoped import ScopedClip
from mogstudio.evaluation.metrics import Counts
from mogstudio.gui.features.code.comparison_text import comparison_html
from mogstudio.inspection.comparison import compare_recipes
from mogstudio.inspection.inspector_state import InspectorState


@pytest.fixture
def opened(studio, small_clip):
    studio.show_methods("subsense")
    studio.open(small_clip)
    return studio


def test_a_sliders_curve_is_made_of_exact_runs(opened):
    slider, clip = opened.window.sliders.editors["threshold"].control, opened.session.clip
    opened.wait(lambda: slider.curves and not slider.curves[0].curve.growing)
    curve = slider.curves[0].curve
    assert len(curve.points) == 10 and not curve.rough and "10 exact runs" in slider.hint_lines()[0]
    masks = mogstudio.create("subsense", threshold=curve.values[1]).apply_many(clip.read(0, len(clip)))
    counts = [mogstudio.count(masks[index], clip.truth(index)).as_tuple() for index in clip.truth_indices]
    assert curve.scores[1] == pytest.approx(Counts(*np.sum(counts, axis=0)).f_measure)


def test_the_whole_model_plots_the_mean_of_a_chosen_number(opened):
    session = opened.session
    opened.click_pixel(30, 20)
    session.show(session.view.showing(InspectorState("model")))
    opened.settle()
    page, model = opened.window.cell.page, mogstudio.create("subsense")
    model.apply_many(session.clip.read(0, len(session.clip)))
    QTest.keyClick(page.maps, Qt.Key.Key_Down)
    name = page.maps.currentText()
    assert page.plot.data()[name][-1] == pytest.approx(model.maps()[name].values.mean())
    assert f"the mean of {name} is" in page.summary.text()


def test_a_comparison_of_samples_gives_the_matches_and_the_state(small_clip):
    clip = ScopedClip(mogstudio.open_clip(small_clip), mogstudio.Scope())
    recipes = Recipe.of("subsense"), Recipe.of("subsense", {"threshold": 70})
    text = str(comparison := compare_recipes(clip, *recipes))
    html = comparison_html(comparison, list(map(mogstudio.Pane, recipes)), ["A", "B"])
    assert ("the samples" in comparison.parting.what) == (">sample " in html)
    assert "of 50 samples" in text and "R = " in text and "σ" not in text
