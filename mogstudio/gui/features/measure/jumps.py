"""Going through the worst frames of the selected pane, and those where it differs most from another."""

from collections.abc import Callable
from functools import partial

from mogstudio.common import Array, Progress
from mogstudio.experiments.experiment import Pane
from mogstudio.gui.commands import Commands
from mogstudio.gui.features.measure.ranking import differences, errors, peaks
from mogstudio.gui.session import Session


class Jumps:
    def __init__(self, session: Session, commands: Commands) -> None:
        self._session = session
        self._found: dict[tuple[object, ...], list[tuple[int, int]]] = {}
        session.clip_changed.connect(self._found.clear)
        commands.bind("Next worst frame", self.next_worst, lambda: session.selected)
        commands.bind("Next frame where two methods differ", self.next_difference)

    def next_worst(self) -> None:
        session, pane = self._session, self._session.selected
        assert pane is not None
        self._go(
            [pane], partial(errors, session.case().scoped, pane.source, session.score_pass(pane)), "wrong"
        )

    def next_difference(self) -> None:
        session = self._session
        assert session.compared and session.selected and session.frames
        panes = [session.compared, session.selected]
        sources, passes = [pane.source for pane in panes], list(map(session.score_pass, panes))
        self._go(
            panes, partial(differences, session.case().scoped, sources, passes, session.frames), "different"
        )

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
