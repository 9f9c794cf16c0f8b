"""Seeded random use of the whole window. It finds the controls itself, so new ones are covered too."""

import random
import traceback
from collections import Counter, deque

from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QFileDialog,
    QGraphicsView,
    QLineEdit,
    QMenu,
    QMessageBox,
    QSlider,
    QTabBar,
    QWidget,
)

from mogstudio.errors import InputError
from mogstudio.gui.canvas import Canvas
from mogstudio.gui.command_table import OTHERS
from mogstudio.gui.view import CODE_PAGES, MEASURE_PAGES, WORKSPACES
from tests.gui.driver import LEFT, pause
from tests.gui.fake_camera import FakeDevice

Key = Qt.Key
_KEYS = [Key.Key_Space, Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Tab, Key.Key_Escape, Key.Key_Return]
_TEXTS = ["", "0", "1", "0,5", "7", "-3", "1e9", "nan", "<b>x</b>", "=1+1", "10 200 30", "5, 10"]
_MOST_PANES = 6
_PICKS_PER_DIALOG = 0.35


class Monkey:
    """It opens only `paths`, its own files, the scenes and a fake camera, and writes only in `folder`."""

    def __init__(self, driver, seed, paths, folder):
        self.driver, self.window, self.session = driver, driver.window, driver.session
        self.random = random.Random(seed)
        self.paths, self.folder = [str(path) for path in paths], folder
        self.log = deque(maxlen=30)
        self.done = Counter()
        self.faults = []
        self.session.failed.connect(self._note_failure)
        self.window.camera.open_device = lambda index: FakeDevice()

    def play(self, count):
        moves = {
            self.command: 25,
            self.keyed_command: 8,
            self.turn_to: 6,
            self.control: 50,
            self.key: 8,
            self.open: 3,
            self.resize: 1,
            self.rest: 8,
        }
        for _ in range(count):
            if QApplication.activePopupWidget():
                move = self.popup
            elif QApplication.activeModalWidget():
                move = self.answer
            elif len(self.session.experiment.panes) > _MOST_PANES:
                move = self.remove_pane
            else:
                (move,) = self.random.choices(list(moves), list(moves.values()))
            self.done[move.__name__] += 1
            move()
            pause(0)
            assert not self.faults, (self.faults, list(self.log))

    def calm_down(self):
        """Close what is open, stop long work, and leave an ordinary clip paused."""
        for _ in range(2):
            for task in self.session.tasks.active:
                task.cancel()
            self.driver.wait(lambda: not self.session.tasks.active)
            while box := QApplication.activePopupWidget() or QApplication.activeModalWidget():
                box.close()
                pause(0)
            self.window.camera.pause()
            self.session.set_playing(False)
        self.driver.dismiss_messages()
        assert not self.faults, (self.faults, list(self.log))

    def command(self):
        self._pick_from(self.random.choice(self.window.menuBar().actions()).menu())

    def keyed_command(self):
        """One of those that are in no menu."""
        actions = [self.driver.action(each.name) for group in OTHERS.values() for each in group]
        action = self.random.choice([each for each in actions if each.isEnabled()])
        self.log.append(action.text())
        action.trigger()

    def turn_to(self):
        """Another workspace, on any of its pages."""
        places = {"workspace": WORKSPACES, "code": CODE_PAGES, "measure": MEASURE_PAGES}
        chosen = {part: self.random.choice(names) for part, names in places.items()}
        self.log.append(f"turn to {chosen}")
        self.session.show(filled="", **chosen)

    def popup(self):
        popup = QApplication.activePopupWidget()
        popup.close()
        if isinstance(popup, QMenu):
            self._pick_from(popup)

    def remove_pane(self):
        self.driver.pick(self.random.choice(self.window.grid.methods).menu, "Remove")

    def open(self):
        path = self.random.choice(self.paths)
        self.log.append(f"open {path}")
        self.window.opener.open(path)

    def key(self):
        key = self.random.choice(_KEYS)
        self.log.append(f"key {key.name}")
        QTest.keyClick((QApplication.activeWindow() or self.window).windowHandle(), key)

    def resize(self):
        self.window.resize(self.random.randint(900, 1600), self.random.randint(600, 1000))

    def rest(self):
        pause(self.random.choice([2, 10, 60]))

    def answer(self):
        dialog = QApplication.activeModalWidget()
        self.log.append(f"answer {dialog.windowTitle()}")
        if isinstance(dialog, QFileDialog):
            self._choose_file(dialog)
        elif isinstance(dialog, QMessageBox):
            self.random.choice(dialog.buttons()).click()
        elif self.random.random() > _PICKS_PER_DIALOG:
            self.control(dialog)
        else:
            self.random.choice([dialog.reject, lambda: QTest.keyClick(dialog, Key.Key_Return)])()

    def control(self, within=None):
        kinds = {
            QAbstractButton: self._click,
            QSlider: self._drag,
            Canvas: self._drag,
            QComboBox: self._step_through,
            QTabBar: self._click,
            QLineEdit: self._type,
            QAbstractItemView: self._click_inside,
            QGraphicsView: self._click_inside,
            QWidget: self._click,
        }
        shown = sorted(filter(QWidget.isVisible, QApplication.topLevelWidgets()), key=QWidget.windowTitle)
        kind = self.random.choice(list(kinds))
        widgets = (within or self.random.choice(shown)).findChildren(kind)
        if usable := [widget for widget in widgets if widget.isVisible() and widget.isEnabled()]:
            widget = self.random.choice(usable)
            self.log.append(f"{type(widget).__name__} {widget.accessibleName()}")
            if not isinstance(widget, type(self.window.menuBar())):
                kinds[kind](widget)

    def _pick_from(self, menu):
        menu.aboutToShow.emit()
        actions = [each for each in menu.actions() if each.isEnabled() and each.text() not in ("", "Quit")]
        if actions:
            action = self.random.choice(actions)
            self.log.append(action.text())
            self._pick_from(action.menu()) if action.menu() else action.trigger()

    def _note_failure(self, error):
        if not isinstance(error, InputError):
            self.faults.append("".join(traceback.format_exception(error)))

    def _choose_file(self, dialog):
        saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
        folder = dialog.fileMode() == QFileDialog.FileMode.Directory
        reading = any(word in dialog.windowTitle().lower() for word in ("open", "truth", "load", "dataset"))
        if saving:
            path = self.folder / f"saved{self.random.randrange(5)}"
        elif folder and not (reading and self.random.random() < 0.7):
            path = self.folder / f"folder{self.random.randrange(3)}"
            path.mkdir(exist_ok=True)
        else:
            path = self.random.choice([*self.paths, *sorted(self.folder.glob("saved*"))])
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        self.log.append(f"choose {path}")
        # A dialog that refuses a path says so in a box of its own, which would block.
        exists = getattr(type(self.folder)(path), "is_dir" if folder else "is_file")()
        if (saving or exists) and self.random.random() < 0.9:
            dialog.accept()
        if dialog.isVisible():
            dialog.reject()

    def _somewhere(self, widget):
        return QPoint(
            self.random.randrange(max(widget.width(), 1)), self.random.randrange(max(widget.height(), 1))
        )

    def _click(self, widget):
        QTest.mouseClick(widget, LEFT, pos=self._somewhere(widget))

    def _click_inside(self, view):
        self._click(view.viewport())

    def _drag(self, widget):
        if self.random.random() < 0.2:
            self.driver.scroll(widget, self._somewhere(widget), self.random.randint(-6, 6))
        start = self.driver.handle(widget) if isinstance(widget, QSlider) else self._somewhere(widget)
        QTest.mousePress(widget, LEFT, pos=start)
        for _ in range(self.random.randrange(4)):
            QTest.mouseMove(widget, self._somewhere(widget))
        QTest.mouseRelease(widget, LEFT, pos=self._somewhere(widget))

    def _step_through(self, box):
        key = self.random.choice([Key.Key_Up, Key.Key_Down])
        for _ in range(self.random.randint(1, 3)):
            QTest.keyClick(box, key)

    def _type(self, field):
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, self.random.choice(_TEXTS))
        QTest.keyClick(field, Key.Key_Tab if isinstance(field.parent(), QAbstractSpinBox) else Key.Key_Return)
