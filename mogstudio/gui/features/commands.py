"""The basic commands of the File, Edit, View, Methods and Scenes menus."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtGui import QKeySequence
from PyQt6.QtWidgets import QMenu, QWidget

from mogstudio.clips.scenes import SCENES
from mogstudio.clips.source import Source
from mogstudio.gui.common.docks import Dock
from mogstudio.gui.common.menus import Menus
from mogstudio.gui.common.messages import ask_file, ask_folder, present
from mogstudio.gui.common.theme import THEMES, apply_theme
from mogstudio.gui.common.widgets import add_item
from mogstudio.gui.controls.panel import fill_add_method_menu
from mogstudio.gui.features.scope_dialog import ScopeDialog
from mogstudio.gui.inspector.panel import Inspector
from mogstudio.gui.layout import Layout
from mogstudio.gui.opener import Opener
from mogstudio.gui.panes.grid import PaneGrid
from mogstudio.gui.panes.viewport import Viewport
from mogstudio.gui.session import Session
from mogstudio.inspection.inspector_state import TABS

_Key = QKeySequence.StandardKey


def add_file_commands(parent: QWidget, opener: Opener, menus: Menus) -> None:
    def fill_recent(menu: QMenu) -> None:
        for path in opener.recent:
            add_item(menu, path, partial(opener.open, path))
        if not opener.recent:
            add_item(menu, "Nothing yet", lambda: None).setEnabled(False)

    def fill_truth(menu: QMenu) -> None:
        add_item(menu, "A folder of masks…", lambda: ask_folder(parent, "Attach truth", opener.attach_truth))
        add_item(menu, "A video or one mask…", lambda: ask_file(parent, "Attach truth", opener.attach_truth))

    menus.add(
        "File/open",
        "&Open…",
        lambda: ask_file(parent, "Open a video, a frame or an experiment", opener.open),
        _Key.Open,
    )
    menus.add(
        "File/open",
        "Open &folder…",
        lambda: ask_folder(parent, "Open frames or a dataset", opener.open),
        "Ctrl+Shift+O",
    )
    menus.add_submenu("File/open", "Open &recent", fill_recent)
    menus.add_submenu("File/attach", "Attach &truth", fill_truth)
    menus.add("File/quit", "&Quit", lambda: opener.asks_first(parent.close) or parent.close(), "Ctrl+Q")


def edit_scope(parent: QWidget, session: Session, opener: Opener, viewport: Viewport) -> None:
    if session.source:
        present(ScopeDialog(parent, session, opener, viewport))


def add_edit_commands(session: Session, menus: Menus, edit_scope: Callable[[], object]) -> None:
    undo = menus.add("Edit/undo", "&Undo", session.undo, _Key.Undo)
    redo = menus.add("Edit/undo", "&Redo", session.redo, _Key.Redo)
    menus.add("Edit/scope", "Range, size and start…", edit_scope, "Ctrl+R")

    def enable() -> None:
        undo.setEnabled(bool(session.history.past))
        redo.setEnabled(bool(session.history.future))

    session.experiment_changed.connect(enable)
    enable()


def add_view_commands(session: Session, menus: Menus, layout: Layout, grid: PaneGrid) -> None:
    viewport, settings = grid.viewport, session.settings

    def choose_theme(name: str) -> None:
        settings.setValue("theme", name)
        apply_theme(name)

    def fill_themes(menu: QMenu) -> None:
        for name in THEMES:
            add_item(menu, name, partial(choose_theme, name), name == settings.value("theme", THEMES[0], str))

    zoom_in = menus.add("View/zoom", "Zoom &in", lambda: viewport.zoom_by(2), _Key.ZoomIn)
    zoom_in.setShortcuts([*zoom_in.shortcuts(), QKeySequence("Ctrl+=")])
    menus.add("View/zoom", "Zoom &out", lambda: viewport.zoom_by(0.5), _Key.ZoomOut)
    menus.add("View/zoom", "&Whole frame", viewport.reset, "Ctrl+0")
    for view, title, key in (("mask", "masks", "M"), ("overlay", "overlays", "O"), ("errors", "errors", "E")):
        menus.add("View/panes", f"All panes show {title}", partial(session.show_in_all_panes, view), key)
    menus.add_switch("View/panes", "Box the objects", session.set_boxes, "X")
    truth = menus.add_switch(
        "View/panes", "Show the truth pane", grid.show_truth, "Shift+T", grid.shows_truth
    )
    grid.shape_changed.connect(lambda: truth.setChecked(grid.shows_truth))
    menus.add("View/layout", "&Fill the window, or go back", layout.fill_with_pointed, "F")
    menus.add_submenu("View/layout", "Pa&nels", layout.fill_menu)
    menus.add("View/layout", "&Reset layout", layout.reset)
    menus.add_submenu("View/layout", "&Theme", fill_themes)


def add_inspector_commands(menus: Menus, inspector: Inspector, dock: Dock) -> None:
    def show_tab(name: str) -> None:
        inspector.show_tab(name)
        dock.reveal()

    for key, (name, title) in enumerate(TABS.items(), 1):
        menus.add("View/inspector", f"Inspector: {title.lower()}", partial(show_tab, name), str(key))
    menus.add("Go/pixels", "Next &interesting pixel", inspector.guide.find_next, "I")
    menus.add("Go/pixels", "&Pin or unpin the pixel", inspector.guide.toggle_pin, "P")
    menus.add("Go/pixels", "&Unpin all", inspector.guide.unpin_all)


def add_method_commands(session: Session, menus: Menus) -> None:
    menus.add_submenu("Methods/add", "&Add method", partial(fill_add_method_menu, session))


def add_scene_commands(opener: Opener, menus: Menus) -> None:
    for name, scene in SCENES.items():
        action = menus.add("Scenes/scenes", scene.title, partial(opener.open, str(Source("demo", name))))
        action.setToolTip(scene.summary)
