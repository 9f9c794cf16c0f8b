from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from mogstudio.gui.features.visual_tuning.bookmark_strip import Strip
from mogstudio.gui.features.visual_tuning.contact_sheet import ContactSheet
from PyQt6.QtCore import Qt
from PyQt6.QtTest import QTest

import mogstudio
from mogstudio.clips.scope import CleanStart
from tests.gui.driver import LEFT

Key = Qt.Key


@pytest.fixture(params=["in memory", "streaming"])
def opened(request, studio, small_clip, monkeypatch):
    if request.param == "streaming":
        monkeypatch.setattr("mogstudio.replay.engine.frames.frames_held", lambda clip, capacity: 0)
    studio.open(small_clip)
    studio.session.seek_number(70)
    return studio


def fresh(session, recipe, index):
    return mogstudio.create(recipe.name, **recipe.params).apply_many(session.clip.read(0, index + 1))[-1]


def open_sheet(studio):
    studio.key(Key.Key_B, Qt.KeyboardModifier.ControlModifier)
    return studio.dialog(ContactSheet)


def vary(studio, axis, label, values):
    axis.names.setCurrentIndex(axis.names.findText(label, Qt.MatchFlag.MatchStartsWith))
    axis.names.activated.emit(axis.names.currentIndex())
    studio.type(axis.field, values)


def filled(studio, sheet):
    studio.wait(lambda: not any(cell.stale for cell in sheet.grid.cells))
    return sheet.grid.cells


def test_every_cell_equals_a_fresh_run(opened):
    session, sheet = opened.session, open_sheet(opened)
    assert len(filled(opened, sheet)) == 20 and sum(cell.current for cell in sheet.grid.cells) == 1
    for across, down in (
        (("Sensitivity", "8, 15, 40"), ("Median", "0, 5")),
        (("Temporal", "1, 3"), ("Grey", "on")),
    ):
        vary(opened, sheet.across, *across)
        vary(opened, sheet.down, *down)
        cells = filled(opened, sheet)
        assert len({cell.mask_shown.tobytes() for cell in cells}) > 1
        for recipe, cell in zip(sheet.recipes, cells, strict=True):
            np.testing.assert_array_equal(cell.mask_shown, fresh(session, recipe, session.index))


def test_a_click_sets_shared_sliders_or_the_panes_own_values(studio, small_clip):
    session = studio.session
    studio.open(small_clip)
    region = ((0, 0), (30, 0), (30, 25))
    experiment = session.experiment.with_scope(ignore=(region,), start_from=CleanStart("median"))
    session.change(experiment.with_pane(2, replace(experiment.panes[2], own=frozenset({"T"}))))
    session.seek_number(60)
    sheet = open_sheet(studio)
    vary(studio, sheet.across, "Sensitivity", "8, 30")
    vary(studio, sheet.down, "Background share", "0.5, 0.9")
    cell = filled(studio, sheet)[3]
    QTest.mouseClick(cell, LEFT)
    haque, proposed = (pane.recipe.params for pane in session.experiment.panes[1:])
    assert (proposed["S"], proposed["T"], haque["S"], haque["T"]) == (30, 0.9, 30, 0.7)
    assert cell.current and not cell.stale
    studio.settle()
    np.testing.assert_array_equal(cell.mask_shown, studio.shown_mask(2))


def test_the_sheet_stops_resumes_and_explains_bad_values(studio, small_clip):
    studio.open(small_clip)
    sheet = open_sheet(studio)
    sheet.stop.click()
    studio.settle()
    assert sheet.stop.text() == "Resume" and any(cell.stale for cell in sheet.grid.cells)
    sheet.stop.click()
    filled(studio, sheet)
    studio.type(sheet.across.field, "5, lots")
    assert "lots" in sheet.note.text() and not sheet.grid.cells


def test_the_strip_follows_the_sliders_and_leads_to_its_frames(opened):
    session, strip = opened.session, opened.window.findChild(Strip)
    assert not strip.isVisible()
    for number in (45, 85):
        session.seek_number(number)
        opened.key(Key.Key_B)
    opened.key(Key.Key_J)
    opened.settle()
    assert session.snapshot().frame == 45 and session.experiment.bookmarks == (45, 85)
    late = session.clip.index(85)
    session.change(session.experiment.with_slider("S", 40))
    assert [strip.thumbnails[late, position].stale for position in range(3)] == [False, True, True]
    opened.settle()
    for (index, position), thumbnail in strip.thumbnails.items():
        assert not thumbnail.stale
        recipe = session.experiment.panes[position].recipe
        np.testing.assert_array_equal(thumbnail.mask_shown, fresh(session, recipe, index))
    QTest.mouseClick(strip.thumbnails[late, 0], LEFT)
    assert session.index == late
    for key in (Key.Key_B, Key.Key_J, Key.Key_B):
        opened.key(key)
    assert not strip.isVisible()


def test_a_long_strip_scrolls_to_the_new_bookmark_and_nothing_overlaps(studio, small_clip):
    studio.open(small_clip)
    strip = studio.window.findChild(Strip)
    for _ in range(8):
        studio.key(Key.Key_Period)
        studio.key(Key.Key_B)
    studio.settle()
    thumbnails = list(strip.thumbnails.values())
    assert all(left.geometry().right() < right.x() for left, right in pairwise(thumbnails))
    assert thumbnails[0].visibleRegion().isEmpty() and not thumbnails[-1].visibleRegion().isEmpty()


def test_the_sheet_outlives_an_experiment_with_fewer_panes_and_another_size(studio, small_clip, tmp_path):
    studio.open(small_clip)
    studio.action("Contact sheet…").trigger()
    text = f"clip = '{small_clip}'\nscope = {{ scale = 0.5 }}\npane = [{{ method = 'haque' }}]"
    (tmp_path / "one.toml").write_text(text, "utf-8")
    studio.open(tmp_path / "one.toml")
    assert {recipe.name for recipe in studio.dialog().recipes} == {"haque"}
