"""The pictures' area: the panes that the workspace shows, and the plot among them."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial

from PyQt6.QtCore import QEvent, QObject, QSize
from PyQt6.QtGui import QResizeEvent
from PyQt6.QtWidgets import QWIDGETSIZE_MAX, QWidget

from mogstudio.experiments.pictures import ERROR_MAP
from mogstudio.gui.commands import Commands
from mogstudio.gui.common.messages import describe
from mogstudio.gui.common.widgets import discard
from mogstudio.gui.features.panes.card import Card
from mogstudio.gui.features.panes.error_maps import ErrorMaps
from mogstudio.gui.features.panes.method_card import MethodCard
from mogstudio.gui.features.panes.tiling import Tiler
from mogstudio.gui.studio import Studio
from mogstudio.gui.view import CODE, METHODS, ORIGINAL, PLOT, TRUTH

_VIEWS = {"Masks": "mask", "Overlays": "overlay", "Errors": "errors", "Errors over the whole clip": ERROR_MAP}
_PAGE_SHARE = 0.7
"""Of the window's height, for the panes and a workspace's page together."""


class PaneGrid(QWidget):
    def __init__(self, studio: Studio, plot: QWidget) -> None:
        super().__init__()
        self._studio, self._plot = studio, plot
        self._session = session = studio.session
        self.original, self.truth = Card(studio, ORIGINAL, "Original"), Card(studio, TRUTH, "Ground truth")
        self.methods: list[MethodCard] = []
        self._legends_for: object = None
        self._error_maps = ErrorMaps(session)
        for child in (*self.cards, plot):
            child.setParent(self)
        self.setMinimumWidth(200)
        self._bind(studio.commands)
        session.experiment_changed.connect(lambda: session.viewport.set_marks(session.pixel, session.pins))
        for signal in (session.panes_changed, session.view_changed):
            signal.connect(self._show_experiment)
        for signal in (session.index_changed, session.display_ready):
            signal.connect(self._show_scene)
        for signal in (session.viewport.reshaped, session.viewport.tool_changed):
            signal.connect(self._arrange)
        session.progressed.connect(self._show_progress)
        session.viewport.moved.connect(self._show_zoom)
        session.viewport.hovered.connect(self._show_pointer)
        studio.window.installEventFilter(self)
        self._show_experiment()

    @property
    def cards(self) -> list[Card]:
        return [self.original, self.truth, *self.methods]

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._arrange()

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        """Above a page, the pictures' height follows the window's."""
        if isinstance(event, QResizeEvent):
            self._arrange()
        return False

    def _bind(self, commands: Commands) -> None:
        session, viewport = self._session, self._session.viewport

        def switch_truth() -> None:
            session.settings.setValue("truth-pane", not session.shows_truth)
            self._arrange()

        for name, view in _VIEWS.items():
            commands.bind(name, partial(session.show_in_all_panes, view))
        commands.bind_menu(
            "All panes show", lambda menu: menu.addActions(commands.actions[name] for name in _VIEWS)
        )
        commands.bind(
            "Box the objects", lambda: session.set_boxes(not session.boxes), checked=lambda: session.boxes
        )
        commands.bind("Show the truth pane", switch_truth, checked=lambda: session.shows_truth)
        commands.bind("Zoom in", partial(viewport.zoom_by, 2))
        commands.bind("Zoom out", partial(viewport.zoom_by, 0.5))
        commands.bind("Whole frame", viewport.reset)
        commands.bind("Fill the pictures' area, or go back", self._fill)
        commands.bind(
            "Select the next pane",
            lambda: session.select_pane((session.position + 1) % len(self.methods)),
            lambda: session.selected,
        )

    def _fill(self) -> None:
        """With what the pointer is at, or else with the selected pane."""
        pointed = [card for card in self.cards if card.underMouse()]
        if self._plot.underMouse() and not self._session.view.filled:
            self._session.show(filled=PLOT)
        else:
            [*pointed, *self.methods[self._session.position :], self.original][0].fill()

    def _on_show(self) -> list[Card]:
        session, view = self._session, self._session.view
        methods = self.methods
        if view.filled or view.workspace == CODE:
            chosen = [session.selected] if view.filled else [session.compared, session.selected]
            methods = [card for pane in chosen for card in methods if card.pane is pane]
        parts: dict[str, Sequence[Card]] = {ORIGINAL: [self.original], TRUTH: [self.truth], METHODS: methods}
        usual = parts if session.shows_truth and view.workspace != CODE else (ORIGINAL, METHODS)
        wanted = (view.filled,) if view.filled else usual if view.panes is None else view.panes
        return [card for part, cards in parts.items() if part in wanted for card in cards]

    def _arrange(self) -> None:
        session, view, viewport = self._session, self._session.view, self._session.viewport
        if len(self.methods) != len(session.experiment.panes):
            return  # a new clip's shape is announced before its panes
        cards, has_page = self._on_show(), view.has_page
        has_plot = view.filled == PLOT or not (has_page or view.filled or viewport.tool)
        for card in self.cards:
            card.legend.setVisible(self._views == self._legends_for)
        tiler = Tiler(len(cards), viewport.aspect, self.original.trim_height, self.fontMetrics().height())
        if has_page:
            tiles = tiler.above(QSize(self.width(), round(_PAGE_SHARE * self._studio.window.height())))
        elif not cards or (has_plot and not view.has_lanes):
            tiles = tiler.above(self.size())
        else:
            tiles = tiler.with_plot(self.size()) if has_plot else tiler.alone(self.size())
        self.setMinimumHeight(tiles.bottom if has_page else 0)
        self.setMaximumHeight(tiles.bottom if has_page else QWIDGETSIZE_MAX)
        shift = max(self.height() - max(tiles.bottom, tiles.plot.bottom() + 1), 0) // 2
        for card in self.cards:
            card.setVisible(card in cards)
        for card, tile in zip(cards, tiles.cards, strict=True):
            card.setGeometry(tile.translated(0, shift))
        self._plot.setGeometry(tiles.plot.translated(0, shift))
        self._plot.setVisible(has_plot)
        if viewport.tool:
            self.original.canvas.setFocus()

    @property
    def _views(self) -> list[tuple[str, str]]:
        return [(pane.source.name, pane.view) for pane in self._session.experiment.panes]

    def _show_experiment(self) -> None:
        count = len(self._session.experiment.panes)
        for card in self.methods[count:]:
            discard(card)
        del self.methods[count:]
        for position in range(len(self.methods), count):
            card = MethodCard(self._studio, position)
            card.setParent(self)
            card.canvas.clicked.connect(self._error_maps.expect_click)
            QWidget.setTabOrder(self.cards[-1].canvas, card.menu_button)
            QWidget.setTabOrder(card.menu_button, card.canvas)
            self.methods.append(card)
        for card in self.methods:
            card.show_pane()
        self._arrange()

    def _show_scene(self) -> None:
        scene = self._session.display
        original, truth = (scene.original, scene.truth) if scene else (None, None)
        problem = describe(scene.view.error) if scene and scene.view.error else ""
        self.original.canvas.show_picture(original, "" if original else problem)
        self.truth.canvas.show_picture(truth, "" if truth or not scene else problem or self._no_truth_text())
        for card in self.methods:
            card.show_scene()
        self._show_zoom()
        if self._session.viewport.hover:
            self._show_pointer()
        # All panes get a legend's line, and keep it until a view changes, so that pictures hold still.
        pictures = (card.canvas.picture for card in self.methods)
        if any(each and (each.legend or each.scale) for each in pictures):
            self._legends_for = self._views
        if (self._views == self._legends_for) == self.original.legend.isHidden():
            self._arrange()

    def _show_zoom(self) -> None:
        """A first frame's masks are always empty, which a newcomer could take for a fault."""
        session, zoom = self._session, self._session.viewport.zoom
        waiting = session.clip is not None and session.index == 0 and not session.playing
        self.original.set_figures(
            f"zoom {zoom:.1f}×" if zoom > 1 else "Press Space to play" if waiting else ""
        )

    def _show_pointer(self) -> None:
        scene, pixel, text = self._session.display, self._session.viewport.hover, ""
        if scene and scene.view.frame is not None and pixel:
            red, green, blue = scene.view.frame[pixel[1], pixel[0]]
            text = f"{scene.order.clip.source_pixel(*pixel)}   R {red}  G {green}  B {blue}"
        self._session.hinted.emit(text)

    def _no_truth_text(self) -> str:
        clip = self._session.clip
        if clip is None:
            return "A camera has no ground truth."
        if not len(clip.truth_indices) and len(clip.clip.truth_indices):
            return "No ground truth in this range of frames."
        if not len(clip.truth_indices):
            return "No ground truth.\nAdd it with File › Attach truth, or paint it with Edit › Label frames."
        following = bisect_left(clip.truth_indices, self._session.index) % len(clip.truth_indices)
        return (
            f"No truth at this frame.\nPress G to go to frame {clip.number(clip.truth_indices[following])}."
        )

    def _show_progress(self) -> None:
        for card in self.methods:
            card.show_progress()
