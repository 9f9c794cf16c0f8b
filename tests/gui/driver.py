"""Uses the real window as a person would, with mouse and keyboard events."""

import time
from dataclasses import replace

import numpy as np
from PyQt6.QtCore import QEventLoop, QPoint, QPointF, Qt, QTimer
from PyQt6.QtGui import QWheelEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import (
    QApplication,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QStyle,
    QStyleOptionSlider,
    QToolButton,
    QWidget,
)

import mogstudio
from mogstudio.experiments.experiment import Pane
from mogstudio.gui.messenger import ERROR
from mogstudio.methods.recipe import Recipe

LEFT = Qt.MouseButton.LeftButton


def pause(milliseconds):
    """Run the event loop. Unlike QTest.qWait, this lets other threads have the GIL."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


class Driver:
    def __init__(self, window):
        self.window = window
        self.session = window.session

    def wait(self, condition, seconds=180):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"still waiting; messages: {self.messages()}"
            pause(3)

    def tasks(self):
        """All but the sliders' curves, which go on in the background as they do for a user."""
        return [task for task in self.session.tasks.active if task.slot != "slider curves"]

    def settle(self):
        """Wait until the work has ended, and the window shows its results."""
        session = self.session

        def quiet():
            return not (session.replaying or self.tasks()) and (session.exact or session.clip is None)

        while True:
            self.wait(quiet)
            session.progressed.emit()
            pause(2)
            self.wait(lambda: not self.window.inspection.pending)
            if quiet():
                return

    def open(self, path):
        """Open a path, and leave it paused where it opened, wherever the first look has gone since."""
        session, opener, first = self.session, self.window.opener, []
        noting = opener.opened.connect(lambda: first.extend([session.index, session.experiment.pixel]))
        opener.open(str(path))
        self.wait(lambda: not self.tasks())
        opener.opened.disconnect(noting)
        session.set_playing(False)
        if first:
            session.seek(first[0])
            session.change(replace(session.experiment, pixel=first[1]))
        self.settle()

    def come_back(self):
        """Another window is in front for a while."""
        other = QWidget()
        other.show()
        other.activateWindow()
        self.wait(other.isActiveWindow, 5)
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow, 5)
        other.close()
        pause(20)
        self.settle()

    def show_methods(self, *names):
        panes = tuple(Pane(Recipe.of(name)) for name in names)
        self.session.change(replace(self.session.experiment, panes=panes))

    def action(self, text):
        self.window.commands.refresh()
        return self.window.commands.actions[text]

    def notice(self, topic):
        """Its text, or nothing."""
        found = self.window.notices.notices.get(topic)
        return found.text if found else ""

    def answer_notice(self, name):
        """Click a button of the notice in sight."""
        pause(1)  # Qt shows a new button in its next turn
        buttons = self.window.notices.findChildren(QToolButton)
        QTest.mouseClick(next(each for each in buttons if each.text() == name and each.isVisible()), LEFT)

    def pick(self, menu, text):
        """Choose an item of a menu that is filled as it opens."""
        menu.aboutToShow.emit()
        next(each for each in menu.actions() if each.text().replace("&&", "&") == text).trigger()

    def key(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        """Press a key in the main window, where it goes to a shortcut or to the focused widget."""
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow, 5)
        QTest.keyClick(self.window.windowHandle(), key, modifier)

    def type(self, field, text):
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)

    def handle(self, slider):
        option = QStyleOptionSlider()
        slider.initStyleOption(option)
        control, part = QStyle.ComplexControl.CC_Slider, QStyle.SubControl.SC_SliderHandle
        return slider.style().subControlRect(control, option, part, slider).center()

    def drag(self, slider, share, moves=4, each=lambda: pause(5)):
        """Drag a slider's handle to a share of its width, calling `each` after every move."""
        start = self.handle(slider)
        end = QPoint(round(share * slider.width()), start.y())
        QTest.mousePress(slider, LEFT, pos=start)
        for move in range(1, moves + 1):
            QTest.mouseMove(slider, start + (end - start) * (move / moves))
            each()
        QTest.mouseRelease(slider, LEFT, pos=end)

    def point(self, canvas, x, y):
        """Where the middle of the working pixel (x, y) is on a canvas."""
        return canvas.to_widget.map(QPointF(x + 0.5, y + 0.5)).toPoint()

    def click_pixel(self, x, y, canvas=None):
        canvas = canvas or self.window.grid.original.canvas
        QTest.mouseClick(canvas, LEFT, pos=self.point(canvas, x, y))

    def scroll(self, widget, position, notches):
        at, nothing = QPointF(position), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
        turn = QPoint(0, round(120 * notches))
        event = QWheelEvent(
            at, widget.mapToGlobal(at), QPoint(), turn, *nothing, Qt.ScrollPhase.NoScrollPhase, False
        )
        QApplication.sendEvent(widget, event)

    def dialog(self, kind=QDialog):
        """The open dialog of this kind."""
        return next(each for each in reversed(self.window.findChildren(kind)) if each.isVisible())

    def answer_file_dialog(self, path):
        dialog = self.dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    def messages(self):
        """The questions that are open, and the error in the notice bar."""
        boxes = [box.text() for box in self.window.findChildren(QMessageBox) if box.isVisible()]
        return [*boxes, *filter(None, [self.notice(ERROR)])]

    def dismiss_messages(self):
        """Close the messages, and return what they said."""
        texts = self.messages()
        for box in self.window.findChildren(QMessageBox):
            box.close()
        self.session.notify(ERROR)
        return texts

    def fresh_mask(self, position):
        """What a new model with this pane's values gives at the present frame, by the public interface."""
        recipe, clip = self.session.experiment.panes[position].recipe, self.session.clip
        model = mogstudio.create(recipe.name, **recipe.params)
        return model.apply_many(clip.read(0, self.session.index + 1))[-1]

    def shown_mask(self, position):
        """The white pixels of a pane in its mask view."""
        return (self.window.grid.methods[position].canvas.picture.image[..., :3] == 255).all(
            axis=2
        ) * np.uint8(255)

    def assert_panes_are_fresh(self):
        self.settle()
        for position, card in enumerate(self.window.grid.methods):
            assert not card.canvas.badge and not card.canvas.message
            np.testing.assert_array_equal(self.shown_mask(position), self.fresh_mask(position))
