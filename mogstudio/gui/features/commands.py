"""The basic commands of the File, Edit, View, Methods and Scenes menus."""

from functools import partial
from typing import TYPE_CHECKING

from PyQt6.QtGui import QKeySequence
from PyQt6.QtWidgets import QMenu

from mogstudio.clips.scenes import SCENES
from mogstudio.gui.common.messages import ask_file, ask_folder
from mogstudio.gui.common.theme import THEMES, apply_theme
from mogstudio.gui.common.widgets import add_item
from mogstudio.gui.controls.panel import fill_add_method_menu
from mogstudio.methods.plugins import load_plugin

if TYPE_CHECKING:
    from mogstudio.gui.window import Window

_Key = QKeySequence.StandardKey


def install(window: "Window") -> None:
    for add_commands in (_file, _edit, _view, _methods, _scenes):
        add_commands(window)


def _file(window: "Window") -> None:
    menus, opener = window.menus, window.opener

    def fill_recent(menu: QMenu) -> None:
        for path in opener.recent:
            add_item(menu, path, partial(opener.open, path))
        if not opener.recent:
            add_item(menu, "Nothing yet", lambda: None).setEnabled(False)

    def fill_truth(menu: QMenu) -> None:
        add_item(menu, "A folder of masks…", lambda: ask_folder(window, "Attach truth", opener.attach_truth))
        add_item(menu, "A video or one mask…", lambda: ask_file(window, "Attach truth", opener.attach_truth))

    menus.add(
        "File",
        "&Open…",
        lambda: ask_file(window, "Open a video, a frame or an experiment", opener.open),
        _Key.Open,
    )
    menus.add(
        "File",
        "Open &folder…",
        lambda: ask_folder(window, "Open frames or a dataset", opener.open),
        "Ctrl+Shift+O",
    )
    menus.add_submenu("File", "Open &recent", fill_recent)
    menus.add_submenu("File", "Attach &truth", fill_truth)


def _edit(window: "Window") -> None:
    session = window.session
    undo = window.menus.add("Edit", "&Undo", session.undo, _Key.Undo)
    redo = window.menus.add("Edit", "&Redo", session.redo, _Key.Redo)
    window.menus.separate("Edit")
    window.menus.add("Edit", "Range, size and start…", window.edit_scope, "Ctrl+R")

    def enable() -> None:
        undo.setEnabled(bool(session.history.past))
        redo.setEnabled(bool(session.history.future))

    session.experiment_changed.connect(enable)
    enable()


def _view(window: "Window") -> None:
    menus, viewport, settings = window.menus, window.grid.viewport, window.session.settings

    def choose_theme(name: str) -> None:
        settings.setValue("theme", name)
        apply_theme(name)

    def fill_themes(menu: QMenu) -> None:
        for name in THEMES:
            add_item(menu, name, partial(choose_theme, name), name == settings.value("theme", THEMES[0], str))

    zoom_in = menus.add("View", "Zoom &in", lambda: viewport.zoom_by(2), _Key.ZoomIn)
    zoom_in.setShortcuts([*zoom_in.shortcuts(), QKeySequence("Ctrl+=")])
    menus.add("View", "Zoom &out", lambda: viewport.zoom_by(0.5), _Key.ZoomOut)
    menus.add("View", "&Whole frame", viewport.reset, "Ctrl+0")
    menus.separate("View")
    for view, title, key in (("mask", "masks", "M"), ("overlay", "overlays", "O"), ("errors", "errors", "E")):
        menus.add("View", f"All panes show {title}", partial(window.show_in_all_panes, view), key)
    menus.add_switch("View", "Box the objects", window.session.set_boxes, "X")
    menus.separate("View")
    menus.add_submenu("View", "&Theme", fill_themes)


def _methods(window: "Window") -> None:
    session = window.session

    def add_panes(names: list[str]) -> None:
        for name in names:
            session.change(session.experiment.with_method(name))

    def load(path: str) -> None:
        session.tasks.run("Loading the plugin", lambda _: load_plugin(path), add_panes)

    window.menus.add_submenu("Methods", "&Add method", partial(fill_add_method_menu, session))
    window.menus.add(
        "Methods", "Load a &plugin…", lambda: ask_file(window, "Load a plugin", load, "Python (*.py)")
    )


def _scenes(window: "Window") -> None:
    for name, scene in SCENES.items():
        action = window.menus.add("Scenes", scene.title, partial(window.opener.open, f"demo:{name}"))
        action.setToolTip(scene.summary)
