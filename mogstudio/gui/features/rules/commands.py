"""The commands for one's own methods, in the Methods menu and in each pane's."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt6.QtCore import QEvent, QTimer
from PyQt6.QtWidgets import QApplication, QMenu, QScrollArea, QWidget

from mogstudio.experiments.plugin_files import is_packed
from mogstudio.gui.common.docks import Dock
from mogstudio.gui.common.menus import Menus
from mogstudio.gui.common.messages import ask_file, present
from mogstudio.gui.common.widgets import add_item
from mogstudio.gui.controls.panel import ControlPanel
from mogstudio.gui.features.rules.bar import SaveBar
from mogstudio.gui.code_editor import fill_editor_menu, open_in_editor
from mogstudio.gui.features.rules.copies import CopyDialog
from mogstudio.gui.features.rules.packed_files import PackedFiles
from mogstudio.gui.features.rules.reloader import PluginFile, Reloader
from mogstudio.gui.features.inspector.panel import Inspector
from mogstudio.gui.layout import Layout
from mogstudio.gui.features.panes.grid import PaneGrid
from mogstudio.gui.session import Session
from mogstudio.methods.new_method import can_copy
from mogstudio.methods.plugins import method_of

if TYPE_CHECKING:
    from mogstudio.gui.features.rules.comparison_panel import ComparisonPanel

_LAYOUT_MS = 50
_NO_RULE = "It needs whole frames, or is OpenCV's own, so it has no rule to copy. For MOG2, copy Zivkovic."


class RuleCommands:
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        menus: Menus,
        layout: Layout,
        grid: PaneGrid,
        inspector: Inspector,
        controls: ControlPanel,
    ) -> None:
        self._parent, self._session, self._grid, self._inspector = parent, session, grid, inspector
        self.reloader = Reloader(session)
        self.bar = SaveBar(session, self.reloader, self.compare)
        self._packed = PackedFiles(parent, session, self.reloader)
        self.comparison: ComparisonPanel | None = None
        self._dock = layout.add_dock(Dock("Compare two methods", "right", 26, available=False, tall=True))
        layout.add_bar(self.bar)
        self._controls = controls
        self.reloader.changed.connect(self._show_new_slider)
        grid.menu_opening.connect(self._fill_pane_menu)
        menus.add("Methods/add", "Load a &plugin…", self._ask_for_plugin)
        menus.add_submenu("Methods/add", "Code &editor", partial(fill_editor_menu, parent, session))
        menus.add("Methods/add", "&Compare two methods…", self.compare)

    def load(self, path: str) -> None:
        """Each of its methods that has no pane gets one."""

        def add(names: list[str]) -> None:
            experiment = self._session.experiment
            shown = {each.name for each in self.reloader.recipes_of(Path(path).resolve())}
            for name in names:
                experiment = experiment if name in shown else experiment.with_method(name)
            self._session.change(experiment)

        self.reloader.load(Path(path), add)

    def compare(self) -> None:
        if self.comparison is None:
            from mogstudio.gui.features.rules import comparison_panel

            self.comparison = comparison_panel.ComparisonPanel(self._session, self._inspector)
            self._dock.setWidget(self.comparison)
        self._dock.reveal()
        self.comparison.begin()

    def _show_new_slider(self, file: PluginFile) -> None:
        """It would be at the end of a long list, out of sight."""

        def scroll() -> None:
            shown = self._controls.own or self._controls.shared
            editor = shown.editors.get(added[0].name)
            for area in self._controls.findChildren(QScrollArea):
                if editor and area.isAncestorOf(editor.control):
                    # The list and then its area have to take in the new row first.
                    for part in (shown, area):
                        QApplication.sendEvent(part, QEvent(QEvent.Type.LayoutRequest))
                    area.ensureWidgetVisible(editor.control, 0)

        if not (file.compiling or file.mistake) and (added := file.new_parameters):
            QTimer.singleShot(_LAYOUT_MS, scroll)

    def _ask_for_plugin(self) -> None:
        ask_file(self._parent, "Load a plugin, which runs its code", self.load, "Python (*.py)")

    def _fill_pane_menu(self, menu: QMenu, index: int) -> None:
        card, session = self._grid.cards[index], self._session
        pane = next((each.pane for each in self._grid.methods if each is card), None)
        if not (pane and pane.recipe):
            return

        def copy() -> None:
            present(CopyDialog(self._parent, session, self.reloader, pane, self._inspector.show_pane))

        menu.addSeparator()
        if (code := pane.recipe.code) and is_packed(code):
            add_item(menu, "Edit its file", partial(self._packed.edit, code), tip="Save your own copy first.")
        elif code and code.path:
            add_item(menu, "Edit its file", partial(open_in_editor, session, code.path), tip=str(code.path))
        possible = can_copy(method_of(pane.recipe.name, code))
        item = add_item(menu, "Edit a copy of this method…", copy, tip="" if possible else _NO_RULE)
        item.setEnabled(possible)
        menu.addSeparator()
