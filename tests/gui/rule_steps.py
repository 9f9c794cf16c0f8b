"""What the tests of plugins in the window share."""

import pytest
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QAbstractButton

from mogstudio.methods import plugins, registry
from tests.gui.driver import LEFT


@pytest.fixture(autouse=True)
def own_plugins(monkeypatch):
    monkeypatch.setattr(registry, "_METHODS", dict(registry._METHODS))
    monkeypatch.setattr(plugins, "_loaded", {})
    monkeypatch.setattr(plugins, "_versions", {})


def forget_plugins():
    """As after a restart."""
    for methods in plugins._versions.values():
        for name in methods:
            registry.remove(name)
    plugins._loaded.clear()
    plugins._versions.clear()


def press(parent, text):
    buttons = [each for each in parent.findChildren(QAbstractButton) if each.text().replace("&", "") == text]
    assert buttons[0].isVisible() and buttons[0].isEnabled()
    QTest.mouseClick(buttons[0], LEFT)


def names(studio):
    return [pane.source.name for pane in studio.session.experiment.panes]
