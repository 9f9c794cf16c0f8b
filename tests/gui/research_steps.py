"""Steps that several of the window's tests share."""

import shutil

from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QMenu, QMessageBox

from tests.gui.driver import LEFT


def menu_named(studio, title):
    return next(each for each in studio.window.findChildren(QMenu) if each.title().replace("&", "") == title)


def open_scores(studio):
    studio.action("Scores").trigger()
    studio.settle()
    return studio.window.measure.scores


def agree(studio, verb):
    """Click this button of the open question, and return the question."""
    box = studio.dialog(QMessageBox)
    question = box.text()
    QTest.mouseClick(next(each for each in box.buttons() if each.text() == verb), LEFT)
    return question


def make_dataset(clip, root):
    """Three clips in two categories, each scored on other frames."""
    for place, span in (("in/a", "21 90"), ("in/b", "40 60"), ("out/c", "70 90")):
        shutil.copytree(clip, root / place)
        (root / place / "temporalROI.txt").write_text(span)
    return root
