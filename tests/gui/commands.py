"""The window as it ships, by its commands. The stateful test knows no other command's name and no widget."""

import re
import threading
from dataclasses import replace

from PyQt6.QtCore import QEvent, QSettings
from PyQt6.QtWidgets import QApplication, QFileDialog, QMessageBox

from mogstudio.evaluation.frame_metrics import total
from mogstudio.evaluation.painting import FrameLabels
from mogstudio.gui.features.measure.tables import VIDEO
from mogstudio.gui.window import Window
from tests.gui.driver import Driver

COUNTS = ("tp", "fp", "fn", "tn")
_WORKERS = {"compile", "present", "replay", "decode", "trace", "task"}


class Commands:
    def __init__(self, settings_file):
        self._window = Window(QSettings(str(settings_file), QSettings.Format.IniFormat))
        self._window.resize(1366, 768)
        self._window.show()
        self._driver, self.session = Driver(self._window), self._window.session

    def settle(self):
        self._driver.settle()
        assert not self._driver.messages()

    def quit(self):
        self._driver.dismiss_messages()
        self._window.close()
        self._driver.wait(lambda: not _WORKERS & {thread.name for thread in threading.enumerate()}, 60)
        self._window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def restore(self):
        self._window.last_state.restore()

    def come_back(self):
        self.session.returned.emit()

    def open(self, path):
        self._window.opener.open(str(path))

    def change(self, **values):
        self.session.change(replace(self.session.experiment, **values))

    def undo(self):
        self._run("Undo")

    def redo(self):
        self._run("Redo")

    def toggle_bookmark(self, number):
        self.session.seek_number(number)
        self._run("Bookmark this frame, or remove its bookmark")

    def toggle_pin(self, pixel):
        self.session.select(*pixel)
        self._run("Pin or unpin the pixel")

    def paint(self, number, labels):
        """Replace a frame's labels, and call it done."""
        self.session.seek_number(number)
        self._run("Label frames")
        self.settle()
        self._window.labelling.label_editor.replace_sheet(lambda _: FrameLabels.of(labels, done=True))
        self.settle()
        self._run("Label frames")

    def save(self, path):
        """Returns whether the window asked where to, which `path` answers."""
        self._run("Save experiment")
        asked = any(each.isVisible() for each in self._window.findChildren(QFileDialog))
        if asked:
            self._driver.answer_file_dialog(path)
        return asked

    def save_as(self, path):
        self._run("Save experiment as…")
        self._driver.answer_file_dialog(path)

    def pack(self, path, whole_dataset):
        self._run("Pack with its clip…")
        if self.session.experiment.dataset:
            start, box = "All" if whole_dataset else "Only", self._driver.dialog(QMessageBox)
            next(each for each in box.buttons() if each.text().startswith(start)).click()
        self._driver.answer_file_dialog(path)

    def next_step(self):
        self._run("Next step, or start the lesson")

    def previous_step(self):
        self._run("Previous step")

    def close_lesson(self):
        self._window.lesson.course.close()

    @property
    def lesson_is_open(self):
        return self._window.lesson.course.lesson is not None

    def score_dataset(self):
        self._run("Scores")
        self.settle()
        self._window.measure.scores.begin()

    def pane_counts(self):
        passes = [self.session.score_pass(pane) for pane in self.session.experiment.panes]
        assert all(each and each.complete for each in passes)
        return [tuple(getattr(total(each.rows), key) for key in COUNTS) for each in passes]

    def pane_captions(self):
        """From the tooltips, since a narrow pane has no room for the figure."""
        tips = (card.figures.toolTip() for card in self._window.grid.methods)
        return [re.search(r"clip F \S+", tip)[0] for tip in tips]

    def dataset_counts(self):
        """For each clip and each pane in turn, or None unless the table shows them as final."""
        page = self._window.measure.scores
        rows = page.view.table().rows if page.isVisible() else []
        final = [row for row in rows if row.get("level") == VIDEO and not row["stale"]]
        return [tuple(row[key] for key in COUNTS) for row in final] or None

    def _run(self, name):
        action = self._driver.action(name)
        assert action.isEnabled(), f"{name} is greyed out"
        action.trigger()
