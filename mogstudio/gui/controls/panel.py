"""The panel of sliders: the shared ones or one pane's, under the buttons for presets and more methods."""

from functools import partial

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtWidgets import QComboBox, QMenu, QStackedWidget, QWidget

from mogstudio.experiments.pane_names import pane_titles
from mogstudio.gui.common.widgets import add_item, choice, column, menu_button, row, scrolled
from mogstudio.gui.controls.pane_settings import PaneSettings
from mogstudio.gui.controls.shared_sliders import SharedSliders
from mogstudio.gui.session import Session
from mogstudio.methods.registry import find_method, method_names


def fill_add_method_menu(session: Session, menu: QMenu) -> None:
    def add(name: str) -> None:
        session.change(session.experiment.with_method(name))

    for method in map(find_method, method_names()):
        add_item(menu, method.title, partial(add, method.name), tip=method.summary)


class ControlPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.shared = SharedSliders(session)
        self.own: PaneSettings | None = None
        self.page = choice(
            "Whose sliders to show", [], lambda place: self.show_pane(self.page.itemData(place))
        )
        self.page.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.add_button = menu_button("Add method", partial(fill_add_method_menu, session), "add")
        self.add_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.add_button.setAutoRaise(False)
        self.header = row(self.page, self.add_button)
        self.header.setStretch(0, 1)
        self._shared_area, self._own_area = (
            scrolled("Shared sliders", focus=False),
            scrolled("The pane's sliders", focus=False),
        )
        self._shared_area.setWidget(self.shared)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._shared_area)
        self._pages.addWidget(self._own_area)
        self.setLayout(column(self.header, self._pages, margin=6))
        self._listed: list[tuple[int, str]] = []
        session.experiment_changed.connect(self._show_experiment)
        self._show_experiment()

    def minimumSizeHint(self) -> QSize:
        return QSize(self.shared.minimumSizeHint().width() + 28, 120)

    def show_pane(self, position: int | None) -> None:
        """Show the settings of the pane at this position, or the shared sliders."""
        if old := self._own_area.takeWidget():
            old.deleteLater()
        self.own = None if position is None else PaneSettings(self._session, position)
        if self.own:
            self._own_area.setWidget(self.own)
        self._pages.setCurrentWidget(self._own_area if self.own else self._shared_area)
        self._show_page()

    def _show_experiment(self) -> None:
        panes = self._session.experiment.panes
        listed = [(at, title) for at, title in enumerate(pane_titles(panes)) if panes[at].recipe]
        if listed != self._listed or not self.page.count():
            self._listed = listed
            self.page.clear()
            self.page.addItem("All panes", None)
            for position, title in listed:
                self.page.addItem(f"{title} alone", position)
        if self.own and not self.own.follow():
            self.show_pane(None)
        self._show_page()

    def _show_page(self) -> None:
        self.page.setCurrentIndex(max(self.page.findData(self.own.position), 0) if self.own else 0)
