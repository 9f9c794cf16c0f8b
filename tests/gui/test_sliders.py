import re

import numpy as np
import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtTest import QTest

from tests.gui.driver import LEFT, pause


@pytest.fixture
def editors(studio, small_clip):
    studio.open(small_clip)
    studio.session.seek(70)
    studio.settle()
    return studio.window.sliders.editors


def values(studio, name):
    return [pane.recipe.params.get(name) for pane in studio.session.experiment.panes]


@pytest.mark.parametrize(
    ("slider", "share", "driven"),
    [
        ("S", 0.6, [1, 2]),
        ("alpha", 0.3, [2]),
        ("baseline-alpha", 0.85, [0, 1]),
        ("N", 0.3, [2]),
        ("V0", 0.4, [0, 1, 2]),
        ("T", 0.1, [0, 1, 2]),
        ("th", 0.95, [2]),
    ],
)
def test_a_slider_changes_its_panes_while_dragged_and_each_equals_a_fresh_run(
    studio, editors, slider, share, driven
):
    before = [studio.shown_mask(position) for position in range(3)]
    changed = set()

    def check_with_the_button_down():
        studio.assert_panes_are_fresh()
        changed.update(
            place for place in range(3) if not np.array_equal(studio.shown_mask(place), before[place])
        )

    studio.drag(editors[slider].control, share, moves=2, each=check_with_the_button_down)
    assert sorted(changed) == driven
    studio.assert_panes_are_fresh()


def test_a_drag_during_playback_does_not_stop_it(studio, editors):
    studio.session.seek(0)
    studio.key(Qt.Key.Key_Space)
    studio.drag(editors["T"].control, 0.3)
    reached = studio.session.index
    studio.wait(lambda: studio.session.index > reached + 3)
    assert studio.session.playing
    studio.key(Qt.Key.Key_Space)
    studio.assert_panes_are_fresh()


def test_a_pane_is_marked_as_soon_as_it_is_out_of_date(studio, editors):
    studio.type(editors["N"].field, "7")
    cards = studio.window.grid.methods
    assert [card.canvas.badge for card in cards] == ["", "", "preview"]
    assert [bool(re.search(r"\d", card.figures.text())) for card in cards] == [True, True, False]


def test_typed_values_are_read_as_meant_or_refused(studio, editors):
    studio.type(editors["alpha"].field, "0,25")
    assert values(studio, "alpha") == [0.01, 0.01, 0.25]
    for wrong in ("7", "nan", "fast"):
        studio.type(editors["alpha"].field, wrong)
        assert values(studio, "alpha")[2] == 0.25
        assert editors["alpha"].field.text() == "0.25"


def test_arrow_keys_always_change_a_whole_number(studio, editors):
    studio.type(editors["N"].field, "1")
    for expected in (2, 3, 4):
        studio.key(Qt.Key.Key_Right)
        assert values(studio, "N")[2] == expected


def test_linked_rates_move_together(studio, editors):
    studio.window.sliders.more.click()
    link = studio.window.sliders.link
    QTest.mouseClick(link, LEFT, pos=link.rect().topLeft() + link.rect().bottomLeft() / 2)
    assert values(studio, "alpha") == [0.1] * 3
    studio.type(editors["baseline-alpha"].field, "0.05")
    assert values(studio, "alpha") == [0.05] * 3


def test_one_undo_takes_back_a_whole_drag(studio, editors):
    studio.drag(editors["S"].control, 0.7)
    dragged = values(studio, "S")
    studio.key(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert values(studio, "S") == [None, 15, 15]
    studio.action("Redo").trigger()
    assert values(studio, "S") == dragged
    studio.assert_panes_are_fresh()


def test_a_duplicate_keeps_its_own_value_until_reset(studio, editors):
    sliders = studio.window.sliders
    studio.pick(studio.window.grid.methods[2].menu, "Duplicate, to compare A with B")
    assert sliders.alone.isChecked() and studio.session.position == 3
    studio.type(sliders.editors["S"].field, "40")
    sliders.alone.click()
    studio.session.select_pane(2)
    studio.type(sliders.editors["S"].field, "20")
    assert values(studio, "S") == [None, 20, 20, 40]
    studio.assert_panes_are_fresh()
    studio.session.select_pane(3)
    rows = {row.slider.positions: row for row in sliders.rows.values() if row.slider.parameter.name == "S"}
    rows[3,].reset.click()
    assert values(studio, "S") == [None, 20, 20, 20]


def test_a_trackpad_moves_a_slider_one_step_for_a_notch(studio, editors):
    slider = editors["S"].control
    studio.key(Qt.Key.Key_Shift)
    slider.setFocus()
    for _ in range(60):
        studio.scroll(slider, slider.rect().center(), 1 / 60)
    assert values(studio, "S") == [None, 16, 16]


@pytest.mark.parametrize("name", ["stauffer-grimson", "scene-aware", "frame-difference"])
def test_a_method_alone_gets_a_slider_for_each_parameter_and_no_other(studio, name):
    studio.show_methods(name)
    studio.window.sliders.more.click()
    studio.settle()
    recipe, editors = studio.session.experiment.panes[0].recipe, studio.window.sliders.editors
    assert {editor.parameter.name: editor.value for editor in editors.values()} == recipe.params
    assert all(editor.control.isEnabled() and editor.control.isVisible() for editor in editors.values())


def test_panes_that_disagree_each_show_their_own_value(studio, editors):
    experiment = studio.session.experiment
    studio.session.change(experiment.with_pane(2, experiment.panes[2].with_values({"T": 0.4})))
    rows = studio.window.sliders.rows.values()
    shown = {row.slider.positions: row.editor.value for row in rows if row.slider.parameter.name == "T"}
    assert shown == {(0, 1): 0.7, (2,): 0.4}
    studio.type(editors["T"].field, "0.5")
    assert values(studio, "T") == [0.5, 0.5, 0.4]


def test_the_first_screen_has_only_the_shared_sliders_and_the_rest_on_request(studio):
    studio.window.resize(1366, 740)
    studio.settle()
    sliders = studio.window.sliders
    for editor in sliders.editors.values():
        assert editor.control.visibleRegion().boundingRect() == editor.control.rect()
    assert "K_max" not in sliders.editors
    sliders.more.click()
    assert {"K_max", "K_sp"} <= set(sliders.editors)
    studio.session.select_pane(0)
    assert "K" in sliders.editors


def test_the_selected_panes_sliders_come_first(studio, editors):
    studio.session.change(studio.session.experiment.with_method("mog2"))
    studio.settle()
    for position, card in enumerate(studio.window.grid.methods):
        studio.click_pixel(30, 20, card.canvas)
        pause(20)
        rows = sorted(studio.window.sliders.rows.values(), key=lambda row: row.y())
        own = [position in row.slider.positions for row in rows]
        assert own == sorted(own, reverse=True) and own[0] and not own[-1]


def test_a_slider_has_the_note_that_its_parameter_declares(studio, editors):
    def notes():
        return {row.slider.parameter.name: row.note for row in studio.window.sliders.rows.values()}

    studio.window.sliders.more.click()
    studio.type(editors["th"].field, "49")
    studio.settle()
    assert notes()["th"].text().startswith("Radius 7.0 levels, ") and notes()["th"].text().endswith(" filled")
    studio.show_methods("haque", "mog2")
    assert notes()["S"].isVisible() and "th" not in notes()
