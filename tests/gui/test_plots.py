import numpy as np
import pytest
from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtGui import QContextMenuEvent, QImage
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QMenu

from mogstudio.gui.common.frame_plot import FramePlot
from tests.gui.driver import LEFT


class Ramp(FramePlot):
    def __init__(self):
        super().__init__("A ramp")
        self.add_lane().axis.home = 0, 200
        self.set_numbers(range(1, 201))

    def draw(self):
        self.lanes[0].curve(np.arange(200), np.arange(200), "red", 3)

    def data(self):
        return {"=name": [1, 2], "value": np.array([0.5, np.nan])}


@pytest.fixture
def plot(studio):
    plot = Ramp()
    plot.setParent(studio.window)
    plot.resize(600, 300)
    plot.show()
    return plot


def point(plot, x):
    return plot.place_of(x, x).toPoint()


def menu_items(plot):
    QApplication.sendEvent(
        plot.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(99, 99), QPoint())
    )
    menu = plot.findChildren(QMenu)[-1]
    menu.hide()
    return {action.text(): action for action in menu.actions()}


def test_the_wheel_zooms_about_the_pointer_a_drag_pans_and_a_button_leads_back(studio, plot):
    before = point(plot, 50)
    studio.scroll(plot.viewport(), before, 4)
    assert abs(point(plot, 50).x() - before.x()) <= 3 and len(plot.frames) < 60
    assert plot.grab().toImage().pixelColor(point(plot, 45)).red() > 200
    start, end = point(plot, 55), point(plot, 45)
    QTest.mousePress(plot.viewport(), LEFT, Qt.KeyboardModifier.ShiftModifier, start)
    QTest.mouseMove(plot.viewport(), end)
    QTest.mouseRelease(plot.viewport(), LEFT, pos=end)
    assert abs(point(plot, 55).x() - end.x()) <= 1 and plot.reset_button.isVisible()
    QTest.mouseClick(plot.reset_button, LEFT)
    assert point(plot, 50) == before and not plot.reset_button.isVisible()


def test_a_zoom_that_is_too_narrow_widens_about_its_middle(plot):
    plot.set_zoom((48, 52))
    assert plot.zoom == (40, 60)


def test_zooming_out_ends_at_the_whole(studio, plot):
    studio.scroll(plot.viewport(), point(plot, 20), 2)
    studio.scroll(plot.viewport(), point(plot, 90), -9)
    assert plot.frames == range(200) and not plot.zoomed


def test_the_menu_copies_and_saves_the_picture_and_the_data(studio, plot, tmp_path):
    menu_items(plot)["Copy data"].trigger()
    assert QApplication.clipboard().text() == "'=name\tvalue\n1\t0.5\n2\t\n"
    menu_items(plot)["Copy picture"].trigger()
    assert QApplication.clipboard().image().size() == 2 * plot.size()
    QApplication.clipboard().clear()
    for item, name in (("Save data…", "ramp.csv"), ("Save picture…", "ramp.png")):
        menu_items(plot)[item].trigger()
        studio.answer_file_dialog(tmp_path / name)
    assert (tmp_path / "ramp.csv").read_text(encoding="utf-8").splitlines() == ["'=name,value", "1,0.5", "2,"]
    assert QImage(str(tmp_path / "ramp.png")).pixelColor(2 * point(plot, 120)).red() > 200


def test_a_plot_that_is_not_final_is_not_saved(plot):
    plot.final = False
    assert not any(action.isEnabled() for text, action in menu_items(plot).items() if text)
