"""The error map, the differences between panes, and the errors by reason."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor
from PyQt6.QtTest import QTest

from mogstudio import colours
from mogstudio.evaluation.frame_metrics import total
from mogstudio.publishing.exports.montage import pane_image, pane_pixels
from mogstudio.publishing.exports.printing import PrintStyle
from tests.gui.driver import LEFT


@pytest.fixture
def opened(studio, small_clip):
    studio.window.sliders.hints.set_enabled(False)
    studio.open(small_clip)
    studio.session.seek(60)
    studio.settle()
    return studio


def show(driver, position, title):
    card = driver.window.grid.methods[position]
    driver.pick(card.menu, title)
    driver.settle()
    assert not card.canvas.badge
    return card.canvas


def clip_counts(session, position):
    return total(session.score_pass(session.experiment.panes[position]).rows)


def is_wrong_now(driver, position):
    session, (x, y) = driver.session, driver.session.pixel
    return bool(driver.fresh_mask(position)[y, x]) != bool(session.clip.truth(session.index)[y, x])


def test_the_map_follows_the_sliders_and_a_hot_spot_leads_to_an_error(opened):
    session, canvas = opened.session, show(opened, 1, "Errors over the whole clip")
    session.change(session.experiment.with_slider("S", 30.0))
    opened.window.grid.methods[1].show_scene()
    assert canvas.badge
    opened.settle()
    (found,), counts = session.error_maps.values(), clip_counts(session, 1)
    assert (found.false_positives.sum(), found.misses.sum()) == (counts.fp, counts.fn)
    session.seek(0)
    opened.click_pixel(*canvas.picture.boxes[0][:2], canvas)
    assert session.index >= 20 and is_wrong_now(opened, 1)
    show(opened, 1, "Mask")
    assert not session.error_maps


def test_differences_stay_with_the_other_pane_when_it_moves(opened):
    session, canvas = opened.session, show(opened, 0, "Differences from Proposed (variable K)")
    opened.pick(opened.window.grid.methods[2].menu, "Move left")
    opened.settle()
    own, other = opened.fresh_mask(0) > 0, opened.fresh_mask(1) > 0
    for colour, expected in ((colours.ORANGE, own & ~other), (colours.SKY, other & ~own)):
        assert expected.any()
        np.testing.assert_array_equal(
            canvas.picture.image.view(np.uint32)[..., 0] == QColor(colour).rgb(), expected
        )
    session.change(replace(session.experiment, panes=session.experiment.panes[:1]))
    opened.assert_panes_are_fresh()


@pytest.mark.parametrize("title", ["Errors over the whole clip", "Differences from Stauffer-Grimson"])
def test_an_export_shows_the_view_as_on_screen(opened, title):
    canvas = show(opened, 2, title)
    on_screen = cv2.cvtColor(pane_image(canvas.picture, 64, 40), cv2.COLOR_BGR2RGB)
    np.testing.assert_array_equal(pane_pixels(opened.session.case(), 4, PrintStyle()), on_screen)


def test_the_reasons_add_up_and_lead_to_examples(opened):
    session, panel = opened.session, opened.window.measure.errors
    session.select_pane(1)
    opened.action("Errors by reason").trigger()
    opened.settle()
    counts, table = clip_counts(session, 1), panel.table
    assert [table.topLevelItem(row).text(1) for row in (0, 1)] == [f"{counts.fp:,}", f"{counts.fn:,}"]
    item = table.findItems("Matched a component outside B", Qt.MatchFlag.MatchRecursive)[0]
    visited = set()
    for _ in range(2):
        table.scrollToItem(item)
        QTest.mouseClick(table.viewport(), LEFT, pos=table.visualItemRect(item).center())
        opened.settle()
        assert is_wrong_now(opened, 1) and "It matches component" in opened.window.reason.text()
        visited.add(session.index)
    assert len(visited) == 2
    session.change(session.experiment.with_slider("S", 40.0))
    assert not panel.job.current and not table.isEnabled()
    opened.settle()
    assert panel.job.value.total(False) == clip_counts(session, 1).fn
