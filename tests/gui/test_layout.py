import numpy as np
import pytest
from mogstudio.gui.common.docks import Bar
from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QAbstractScrollArea

from mogstudio.experiments.pane_names import pane_colours
from mogstudio.gui.common.widgets import button
from tests.gui.driver import LEFT, pause
from tests.gui.test_kept_work import another_window

Key, Area = Qt.Key, Qt.DockWidgetArea
METHODS = ["stauffer-grimson", "haque", "proposed", "mog2", "frame-difference", "running-average"]


@pytest.fixture
def window(studio, small_clip):
    studio.open(small_clip)
    return studio.window


def laid_out(studio):
    studio.settle()
    pause(30)


def place_of(widget):
    return widget.rect().translated(widget.mapToGlobal(QPoint()))


def test_the_layout_is_remembered_and_can_be_reset(studio, window):
    window.addDockWidget(Area.RightDockWidgetArea, window.sliders_dock)
    window.inspector_dock.setFloating(True)
    studio.key(Key.Key_T, Qt.KeyboardModifier.ShiftModifier)
    window.close()
    with another_window(studio) as later:
        again = later.window
        assert again.dockWidgetArea(again.sliders_dock) == Area.RightDockWidgetArea
        later.wait(again.inspector.isVisible, 5)
        assert again.inspector_dock.isFloating() and not again.grid.truth.isVisible()
        again.sliders_dock.close()
    with another_window(studio) as later:
        again = later.window
        assert not again.controls.isVisible()
        later.action("Reset layout").trigger()
        assert again.controls.isVisible() and again.grid.truth.isVisible()
        for dock in (again.sliders_dock, again.inspector_dock):
            assert again.dockWidgetArea(dock) == Area.BottomDockWidgetArea and not dock.isFloating()


def test_presentation_has_a_layout_of_its_own(studio, window):
    studio.key(Key.Key_F5)
    window.inspector_dock.close()
    for presenting in (False, True, False):
        studio.key(Key.Key_F5)
        assert window.inspector.isVisible() == window.controls.isVisible() == (not presenting)


def test_a_double_click_fills_the_window_and_escape_goes_back(studio, window):
    card, dock = window.grid.methods[1], window.inspector_dock
    laid_out(studio)
    before = place_of(card), dock.y()
    for part, target in ((card, card.canvas), (card, card.header), (dock, dock.titleBarWidget())):
        QTest.mouseDClick(target, LEFT)
        laid_out(studio)
        assert part.width() * part.height() > 0.75 * window.width() * window.height()
        assert not window.controls.isVisible() and not window.grid.original.isVisible()
        studio.key(Key.Key_Escape)
        laid_out(studio)
        assert (place_of(card), dock.y()) == before


def test_the_scores_leave_the_inspector_in_sight(studio, window):
    laid_out(studio)
    pane = window.grid.original.size()
    studio.action("Score table…").trigger()
    laid_out(studio)
    assert window.grid.original.size() == pane
    scores = next(dock for dock in window.parts.docks if dock.name.startswith("Scores"))
    assert scores.isVisible() and window.inspector.isVisible() and window.width() == 1366
    assert not place_of(scores).intersects(place_of(window.inspector))


def blank_as_large_as(size, grid):
    """Whether a rectangle of this size fits between the panes."""
    taken = np.zeros((grid.height() + 1, grid.width() + 1), int)
    for box in (card.geometry() for card in grid.cards):
        taken[box.top() + 1 : box.bottom() + 2, box.left() + 1 : box.right() + 2] = 1
    sums, wide, high = taken.cumsum(0).cumsum(1), size.width(), size.height()
    return (sums[high:, wide:] - sums[:-high, wide:] - sums[high:, :-wide] + sums[:-high, :-wide] == 0).any()


@pytest.mark.parametrize("size", [(1366, 710), (1920, 1020)])
@pytest.mark.parametrize("side", ["", "Clips", "Lesson"])
def test_nothing_is_clipped_and_no_pane_is_missing_from_the_grid(studio, window, size, side):
    window.resize(*size)
    for dock in window.parts.docks:
        if dock.name == side:
            dock.setWidget(QAbstractScrollArea())
            dock.reveal()
    for count in range(1, 7):
        studio.show_methods(*METHODS[:count])
        laid_out(studio)
        assert (window.width(), window.height()) == size
        for card in window.grid.cards:
            assert window.grid.rect().contains(card.geometry())
            assert card.title.fontMetrics().horizontalAdvance(card.title.text()) <= card.title.width(), count
        assert not blank_as_large_as(card.canvas.size(), window.grid), count
        assert window.controls.shared.width() <= window.controls.shared.parentWidget().width()


def test_the_timeline_grows_into_a_plot_that_seeks(studio, window):
    timeline = window.timeline
    if not timeline.grow.isChecked():
        studio.key(Key.Key_T)
    laid_out(studio)
    plot = timeline.plot
    QTest.mouseClick(plot.viewport(), LEFT, pos=plot.place_of(60, 0.5).toPoint())
    studio.settle()
    assert studio.session.index == 60
    assert plot.data()["F-measure, Haque hybrid"][60] == pytest.approx(
        studio.session.display.panes[1].counts.f_measure
    )
    studio.key(Key.Key_T)
    laid_out(studio)
    assert not plot.isVisible()


def test_a_pane_keeps_its_colour_and_badge_for_life(studio, window):
    def looks():
        panes = studio.session.experiment.panes
        return {
            pane.title: (pane.badge, colour) for pane, colour in zip(panes, pane_colours(panes), strict=True)
        }

    studio.pick(window.grid.methods[2].menu, "Duplicate, to compare A with B")
    before = looks()
    assert [len(set(each)) for each in zip(*before.values(), strict=True)] == [4, 4]
    for position, command in ((2, "Remove"), (0, "Move right"), (0, "Remove")):
        studio.pick(window.grid.methods[position].menu, command)
        assert looks().items() <= before.items()
    window.close()
    with another_window(studio) as later:
        later.open(window.last_state.path)
        assert [pane.badge for pane in later.session.experiment.panes] == ["SG", "P2"]


def test_headers_say_what_differs_and_a_click_inspects_that_pane(studio, window):
    studio.key(Key.Key_O)
    studio.pick(window.grid.methods[1].menu, "Duplicate, to compare A with B")
    studio.type(window.controls.own.editors["S"].field, "40")
    studio.pick(studio.action("Add method").menu(), "OpenCV MOG2")
    assert [card.differences.text() for card in window.grid.methods] == ["", "S=15", "S=40", "", ""]
    assert studio.session.experiment.panes[-1].view == "overlay"
    for position in (1, 0):
        studio.click_pixel(10, 20, window.grid.methods[position].canvas)
        assert window.inspector.position == position


def test_footage_without_truth_gets_a_clean_mask_with_one_click(studio, window, small_clip, tmp_path):
    assert not window.clean_mask.isVisible()
    np.save(tmp_path / "own.npy", studio.session.clip.read(0, 5))
    studio.open(tmp_path / "own.npy")
    QTest.mouseClick(window.clean_mask.accept, LEFT)
    assert studio.session.experiment.panes[-1].recipe.name == "scene-aware"
    assert not window.clean_mask.isVisible()
    studio.assert_panes_are_fresh()


def test_a_narrow_bar_puts_its_text_above_its_buttons(studio, window):
    bar = Bar(*(button("A button with a long name") for _ in range(2)), wrap=True)
    bar.setParent(window)
    bar.say("A message of some length, which must not become a column of single words.")
    for width, above in ((400, True), (1000, False)):
        bar.resize(width, 80)
        laid_out(studio)
        assert (bar.text.width() > width - 20) == above
