import time
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtTest import QTest

import mogstudio
from mogstudio.clips.scope import CleanStart
from mogstudio.gui.jobs import Task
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
    return studio.window.measure.sweep


def vary(studio, axis, label, values):
    axis.choice.setCurrentIndex(axis.choice.findText(label, Qt.MatchFlag.MatchStartsWith))
    axis.choice.activated.emit(axis.choice.currentIndex())
    studio.type(axis.values, values)


def filled(studio, page):
    studio.wait(lambda: not any(cell.stale for cell in page.sheet.thumbnails))
    return page.sheet.thumbnails


def test_every_cell_equals_a_fresh_run(opened):
    session, page = opened.session, open_sheet(opened)
    assert len(filled(opened, page)) == 15 and sum(cell.current for cell in page.sheet.thumbnails) == 1
    for across, down in (
        (("Sensitivity", "8, 15, 40"), ("Median", "0, 5")),
        (("Temporal", "1, 3"), ("Grey", "on")),
    ):
        vary(opened, page.first, *across)
        vary(opened, page.second, *down)
        cells = filled(opened, page)
        assert len({cell.mask_shown.tobytes() for cell in cells}) > 1
        for (recipe, _), cell in zip(page.sheet.cells, cells, strict=True):
            np.testing.assert_array_equal(cell.mask_shown, fresh(session, recipe, session.index))


def test_a_click_sets_shared_sliders_or_the_panes_own_values(studio, small_clip):
    session = studio.session
    studio.open(small_clip)
    region = ((0, 0), (30, 0), (30, 25))
    experiment = session.experiment.with_scope(ignore=(region,), start_from=CleanStart("median"))
    session.change(experiment.with_pane(2, replace(experiment.panes[2], own=frozenset({"T"}))))
    session.seek_number(60)
    page = open_sheet(studio)
    vary(studio, page.first, "Sensitivity", "8, 30")
    vary(studio, page.second, "Background share", "0.5, 0.9")
    cell = filled(studio, page)[3]
    QTest.mouseClick(cell, LEFT)
    haque, proposed = (pane.recipe.params for pane in session.experiment.panes[1:])
    assert (proposed["S"], proposed["T"], haque["S"], haque["T"]) == (30, 0.9, 30, 0.7)
    assert cell.current and not cell.stale
    studio.settle()
    np.testing.assert_array_equal(cell.mask_shown, studio.shown_mask(2))


def test_the_sheet_stops_resumes_and_explains_bad_values(studio, small_clip, monkeypatch):
    studio.open(small_clip)
    report = Task.progress

    def hold(task, done, total):
        while task.title and not task.cancelled:
            time.sleep(0.005)
        report(task, done, total)

    with monkeypatch.context() as patch:
        patch.setattr(Task, "progress", hold)
        page = open_sheet(studio)
        studio.wait(studio.window.notices.cancel.isVisible, 30)
        QTest.mouseClick(studio.window.notices.cancel, LEFT)
        studio.settle()
    assert "Cancelled" in page.note.text() and any(cell.stale for cell in page.sheet.thumbnails)
    studio.action("Explore").trigger()
    assert len(filled(studio, open_sheet(studio))) == 15
    studio.type(page.first.values, "5, lots")
    assert "lots" in page.note.text() and not page.sheet.thumbnails


def test_the_bookmarks_follow_the_sliders_and_lead_to_their_frames(opened):
    session, sheet = opened.session, opened.window.measure.bookmarks.sheet
    opened.action("Bookmarks").trigger()
    assert not sheet.thumbnails
    for number in (45, 85):
        session.seek_number(number)
        opened.key(Key.Key_B)
    opened.key(Key.Key_J)
    opened.settle()
    assert session.snapshot().frame == 45 and session.experiment.bookmarks == (45, 85)
    late = sheet.thumbnails[1::2]
    session.change(session.experiment.with_slider("S", 40))
    assert [thumbnail.stale for thumbnail in late] == [False, True, True]
    opened.settle()
    cells = product(session.experiment.panes, session.bookmarks)
    for (pane, index), thumbnail in zip(cells, sheet.thumbnails, strict=True):
        assert not thumbnail.stale
        np.testing.assert_array_equal(thumbnail.mask_shown, fresh(session, pane.recipe, index))
    QTest.mouseClick(late[0], LEFT)
    assert session.snapshot().frame == 85
    for key in (Key.Key_B, Key.Key_J, Key.Key_B):
        opened.key(key)
    assert not sheet.thumbnails


def test_of_many_bookmarks_the_new_one_is_in_sight_and_nothing_overlaps(studio, small_clip):
    studio.open(small_clip)
    studio.action("Bookmarks").trigger()
    session, sheet = studio.session, studio.window.measure.bookmarks.sheet
    for _ in range(8):
        studio.key(Key.Key_Period)
        studio.key(Key.Key_B)
    studio.settle()
    boxes = [thumbnail.geometry() for thumbnail in sheet.thumbnails]
    assert all(map(sheet.rect().contains, boxes))
    assert not any(one.intersects(other) for one, other in combinations(boxes, 2))
    assert {index for _, index in sheet.cells} == set(session.bookmarks[-5:])


def test_the_sheet_outlives_an_experiment_with_fewer_panes_and_another_size(studio, small_clip, tmp_path):
    studio.open(small_clip)
    page = open_sheet(studio)
    text = f"clip = '{small_clip}'\nscope = {{ scale = 0.5 }}\npane = [{{ method = 'haque' }}]"
    (tmp_path / "one.toml").write_text(text, "utf-8")
    studio.open(tmp_path / "one.toml")
    assert {recipe.name for recipe, _ in page.sheet.cells} == {"haque"}
