"""Going through the worst frames of a pane, and the frames where two panes differ most."""

from collections.abc import Callable
from functools import partial
from itertools import combinations

from PyQt6.QtCore import QObject
from PyQt6.QtWidgets import QMenu

from mogstudio.common import Array, Progress
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.pane_names import pane_titles
from mogstudio.gui.common.widgets import add_item
from mogstudio.gui.features.measure.ranking import differences, errors, peaks
from mogstudio.gui.session import Session


class Jumps(QObject):
    """The keys work on the inspected pane and its neighbour, until others are chosen in the menu."""

    def __init__(self, session: Session, inspected: Callable[[], int]) -> None:
        super().__init__(session)
        self._session, self._inspected = session, inspected
        self._chosen: dict[int, tuple[int, ...]] = {}
        """The positions of one pane and of two, by their number."""
        self._titles: list[str] = []
        self._found: dict[tuple[object, ...], list[tuple[int, int]]] = {}
        self._session.clip_changed.connect(self._found.clear)
        self._session.experiment_changed.connect(self._forget_choice)

    def fill_panes(self, menu: QMenu) -> None:
        self._fill(menu, 1, self.next_worst)

    def fill_pairs(self, menu: QMenu) -> None:
        self._fill(menu, 2, self.next_difference)

    def next_worst(self) -> None:
        case, panes = self._session.case(), self._panes(1)
        if case and panes and len(case.scoped.truth_indices):
            work = partial(errors, case.scoped, panes[0].source, self._session.score_pass(panes[0]))
            self._go(panes, work, "wrong")
        elif case:
            self._session.say(
                "The worst frames need truth. D goes to where two methods differ, which needs none."
            )

    def next_difference(self) -> None:
        case, panes, frames = self._session.case(), self._panes(2), self._session.frames
        if case and panes and frames:
            sources, score_passes = (
                [pane.source for pane in panes],
                list(map(self._session.score_pass, panes)),
            )
            self._go(panes, partial(differences, case.scoped, sources, score_passes, frames), "different")
        elif case:
            self._session.say("This takes two panes: add a method.")

    def _fill(self, menu: QMenu, count: int, jump: Callable[[], None]) -> None:
        def choose(positions: tuple[int, ...]) -> None:
            self._chosen[count] = positions
            jump()

        titles = pane_titles(self._session.experiment.panes)
        for positions in combinations(range(len(titles)), count):
            text = " and ".join(titles[position] for position in positions)
            add_item(menu, text, partial(choose, positions), positions == self._positions(count))
        if len(titles) < count:
            add_item(menu, "Add a method first", lambda: None).setEnabled(False)

    def _positions(self, count: int) -> tuple[int, ...]:
        inspected = self._inspected()
        last = max(inspected, count - 1)
        return self._chosen.get(count, tuple(range(last + 1 - count, last + 1)))

    def _panes(self, count: int) -> list[Pane]:
        panes, positions = self._session.experiment.panes, self._positions(count)
        return [panes[position] for position in positions] if positions[-1] < len(panes) else []

    def _forget_choice(self) -> None:
        titles = [pane.title for pane in self._session.experiment.panes]
        if titles != self._titles:
            self._titles, self._chosen = titles, {}

    def _go(self, panes: list[Pane], measure: Callable[[Progress], Array], verdict: str) -> None:
        session, clip = self._session, self._session.clip
        key, names = tuple(pane.source for pane in panes), " and ".join(pane.title for pane in panes)

        def jump(found: list[tuple[int, int]]) -> None:
            if session.clip is not clip or clip is None:
                return
            self._found[key] = found
            if not found:
                self._session.say(f"{names}: no pixel is {verdict} in any frame.")
                return
            indices = [index for index, _ in found]
            rank = (indices.index(session.index) + 1) % len(found) if session.index in indices else 0
            index, pixels = found[rank]
            self._session.go_to(index)
            place = f"frame {clip.number(index)} ({rank + 1} of the top {len(found)})"
            self._session.say(f"{names}: {pixels:,} pixels are {verdict} in {place}.")

        if key in self._found:
            session.tasks.cancel("jump")
            jump(self._found[key])
        else:
            session.tasks.run(
                "Ranking the frames", lambda progress: peaks(measure(progress)), jump, slot="jump"
            )
