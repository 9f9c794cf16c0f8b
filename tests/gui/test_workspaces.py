from itertools import combinations

import numpy as np
import pytest
from PyQt6.QtCore import QSize, Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QAbstractButton

from mogstudio.clips.readers.arrays import ArrayClip
from mogstudio.experiments.experiment import Experiment
from mogstudio.experiments.pane_names import pane_colours
from mogstudio.gui.features.panes.tiling import Tiler
from tests.gui.driver import LEFT, pause
from tests.gui.test_kept_work import another_window

Key = Qt.Key
METHODS = [
    "stauffer-grimson",
    "haque",
    "proposed",
    "mog2",
    "frame-difference",
    "running-average",
    "codebook",
    "single-gaussian",
]


@pytest.fixture
def window(studio, small_clip):
    studio.open(small_clip)
    return studio.window


def show_noise(studio, width, height):
    frames = np.random.default_rng(0).integers(0, 256, (4, height, width, 3), np.uint8)
    studio.session.load(ArrayClip(frames), Experiment(pixel=(1, 1), frame=3))


def laid_out(studio):
    studio.settle()
    pause(30)


def on_show(window):
    return [card.title.toolTip() for card in window.grid.cards if card.isVisible()]


def picture_width(card):
    return card.canvas.to_widget.m11() * card.canvas.viewport.width


@pytest.mark.parametrize(("size", "least"), [((1366, 768), 310), ((1920, 1080), 470)])
def test_explore_shows_everything_at_once_with_large_pictures_and_long_sliders(studio, size, least):
    window = studio.window
    window.resize(*size)
    show_noise(studio, 40, 30)
    laid_out(studio)
    assert len(on_show(window)) == 5
    assert min(map(picture_width, window.grid.cards)) >= least
    for name in ("S", "alpha", "N", "V0", "T", "th"):
        slider = window.sliders.editors[name].control
        assert slider.visibleRegion().boundingRect().width() >= 300
    assert window.cell.isVisible() and not window.cell.page.note
    assert window.reason.mark.word
    plot = window.timeline.plot
    assert plot.scores.share and plot.values.share and plot.counts.share


def test_the_menus_are_short_and_offer_only_what_can_act(studio):
    menus = [action.menu() for action in studio.window.menuBar().actions()]
    entries = [action for menu in menus for action in menu.actions() if not action.isSeparator()]
    assert len(entries) <= 55
    enabled = {action.text() for action in entries if action.isEnabled()}
    assert "Open…" in enabled
    assert not enabled & {"Undo", "Export…", "Save experiment", "Label frames", "Next bookmark", "Unpin all"}
    for action in studio.window.commands.actions.values():
        if action.isEnabled() and not action.menu() and action.text() != "Quit" and "…" not in action.text():
            action.trigger()
    studio.settle()


@pytest.mark.parametrize(("shape", "count"), [((40, 30), 1), ((48, 27), 3), ((27, 48), 3), ((40, 30), 8)])
def test_nothing_is_clipped_or_covered_in_any_workspace(studio, shape, count):
    window = studio.window
    show_noise(studio, *shape)
    studio.show_methods(*METHODS[:count])
    for key, cards in ((Key.Key_1, count + 2), (Key.Key_2, min(count + 1, 3)), (Key.Key_3, count + 2)):
        studio.key(key)
        laid_out(studio)
        assert window.size() == QSize(1366, 768)
        parts = [part for part in (*window.grid.cards, window.cell) if part.isVisible()]
        assert len(parts) == cards + (key == Key.Key_1)
        assert all(window.grid.rect().contains(part.geometry()) for part in parts)
        assert not any(one.geometry().intersects(other.geometry()) for one, other in combinations(parts, 2))
        assert all(
            max(card.canvas.width(), card.canvas.height()) > 150
            for card in window.grid.cards
            if card in parts
        )
        for button in window.findChildren(QAbstractButton):
            assert not button.isVisible() or button.width() >= button.minimumSizeHint().width(), button.text()


def test_a_larger_area_never_makes_the_pictures_smaller():
    random = np.random.default_rng(0)
    for _ in range(500):
        tiler = Tiler(int(random.integers(3, 11)), random.choice([4 / 3, 16 / 9]), 20, 14)
        area = QSize(*random.integers((900, 450), (1800, 900)).tolist())
        larger = area + QSize(*random.integers(0, 200, 2).tolist())
        assert tiler.with_plot(larger).picture_width >= tiler.with_plot(area).picture_width


def test_a_double_click_fills_the_pictures_area_and_escape_goes_back(studio, window):
    card, everything = window.grid.methods[0], on_show(window)
    before = picture_width(card)
    QTest.mouseDClick(card.header, LEFT)
    laid_out(studio)
    assert on_show(window) == [card.title.toolTip()] and picture_width(card) > 2 * before
    studio.key(Key.Key_Escape)
    assert on_show(window) == everything
    QTest.mouseDClick(window.cell.header, LEFT)
    assert not on_show(window) and window.cell.size() == window.grid.size()


def test_the_timeline_seeks_in_each_lane(studio, window):
    studio.click_pixel(10, 20)
    laid_out(studio)
    plot = window.timeline.plot
    for index, lane in ((20, plot.scores), (40, plot.values), (60, plot.counts)):
        place = plot.place_of(index, sum(lane.axis.span) / 2, lane)
        QTest.mouseClick(plot.viewport(), LEFT, pos=place.toPoint())
        assert studio.session.index == plot.index == index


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


def test_headers_say_what_differs_and_a_click_selects_that_pane(studio, window):
    studio.key(Key.Key_O)
    studio.pick(window.grid.methods[1].menu, "Duplicate, to compare A with B")
    studio.type(window.sliders.editors["S"].field, "40")
    studio.pick(studio.action("Add method").menu(), "OpenCV MOG2")
    assert [card.title.text().rpartition(" ")[2] for card in window.grid.methods[1:3]] == ["S=15", "S=40"]
    assert studio.session.experiment.panes[-1].view == "overlay"
    for position in (1, 0):
        studio.click_pixel(10, 20, window.grid.methods[position].canvas)
        assert studio.session.position == position


def test_footage_without_truth_gets_a_clean_mask_with_one_click(studio, window, small_clip, tmp_path):
    assert not studio.notice("clean mask")
    np.save(tmp_path / "own.npy", studio.session.clip.read(0, 5))
    studio.open(tmp_path / "own.npy")
    studio.answer_notice("Show a clean mask")
    assert studio.session.experiment.panes[-1].recipe.name == "scene-aware"
    assert not studio.notice("clean mask")
    studio.assert_panes_are_fresh()
