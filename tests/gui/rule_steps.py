"""What the tests of plugins in the window share."""

import os

import pytest
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QAbstractButton

from mogstudio.gui import code_editor
from mogstudio.methods import plugins, registry
from tests.gui.driver import LEFT

RULE = """\
from mogstudio import Colour, Rule

class Pixel:
    last: float
    jumps: int

class Jumps(Rule):
    name, title, compiled = "jumps", "Jumps", False

    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        step = abs(x.red - pixel.last)
        if step > 40:
            pixel.jumps += 1
        pixel.last = x.red
        return t > 0 and step < 999 and step > 40
"""


@pytest.fixture(autouse=True)
def own_plugins(monkeypatch):
    monkeypatch.setattr(registry, "_METHODS", dict(registry._METHODS))
    monkeypatch.setattr(plugins, "_loaded", {})
    monkeypatch.setattr(plugins, "_versions", {})
    monkeypatch.setattr(plugins, "_successors", {})


def forget_plugins():
    """As after a restart."""
    for methods in plugins._versions.values():
        for name in methods:
            registry.remove(name)
    for known in (plugins._loaded, plugins._versions, plugins._successors):
        known.clear()


def press(parent, text):
    buttons = [each for each in parent.findChildren(QAbstractButton) if each.text().replace("&", "") == text]
    assert buttons[0].isVisible() and buttons[0].isEnabled()
    QTest.mouseClick(buttons[0], LEFT)


def names(studio):
    return [pane.source.name for pane in studio.session.experiment.panes]


@pytest.fixture
def started(monkeypatch):
    """The commands that would have been started."""
    commands = []
    monkeypatch.setattr(code_editor, "_start", lambda *words: not commands.append(list(map(str, words))))
    monkeypatch.setattr(os, "startfile", lambda path, verb: commands.append([verb, str(path)]), raising=False)
    return commands
