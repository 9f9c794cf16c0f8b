"""Counts the errors for the panes that show them over the whole clip, and answers clicks on those."""

from PyQt6.QtCore import QObject

from mogstudio.common import Progress
from mogstudio.errors import InputError
from mogstudio.evaluation.error_map import ErrorMap, shown_error_map
from mogstudio.experiments.pictures import ERROR_MAP
from mogstudio.gui.common.messages import describe
from mogstudio.gui.session import Session
from mogstudio.replay.sources import MaskSource

_SLOT = "error map"


class ErrorMaps(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._asked: MaskSource | None = None
        self._failed: set[MaskSource] = set()
        self._clicked = False
        session.clip_changed.connect(self._start_anew)
        session.experiment_changed.connect(self._ask)
        session.progressed.connect(self._ask)
        session.viewport.picked.connect(self._go_to_error)

    def _start_anew(self) -> None:
        self._asked, self._failed = None, set()
        self._session.tasks.cancel(_SLOT)
        if self._session.error_maps:
            self._session.set_error_maps({})

    def _ask(self) -> None:
        """One map at a time, each when its pane has been scored."""
        session, clip, engine = self._session, self._session.clip, self._session.engine
        if not (clip and engine and len(clip.truth_indices)):
            return
        panes = {pane.source: pane for pane in session.experiment.panes if pane.view == ERROR_MAP}
        if session.error_maps.keys() - panes.keys():
            session.set_error_maps(
                {each: found for each, found in session.error_maps.items() if each in panes}
            )
        passes = {source: session.score_pass(pane) for source, pane in panes.items()}
        ready = [source for source, each in passes.items() if each and not each.pending]
        source = next((each for each in ready if each not in {*session.error_maps, *self._failed}), None)
        if source == self._asked:
            return
        self._asked = source
        session.tasks.cancel(_SLOT)
        if source is None:
            return

        def work(progress: Progress) -> ErrorMap:
            return shown_error_map(engine, clip, source, engine.low_priority(progress))

        def take(found: ErrorMap) -> None:
            session.set_error_maps({**session.error_maps, source: found})
            self._ask()

        def fail(error: Exception) -> None:
            self._failed.add(source)
            if isinstance(error, InputError):
                session.say(f"The errors can't be counted. {describe(error)}")
            else:
                session.fail(error)

        session.tasks.run("Counting errors" if session.streams else "", work, take, failed=fail, slot=_SLOT)

    def expect_click(self) -> None:
        """A method's pane was clicked, and its pixel follows at once."""
        self._clicked = True

    def _go_to_error(self, x: int, y: int) -> None:
        session, pane = self._session, self._session.selected if self._clicked else None
        self._clicked = False
        found = session.error_maps.get(pane.source) if pane and pane.view == ERROR_MAP else None
        if found is None or session.clip is None:
            return
        if session.viewport.zoom <= 1:
            x, y = found.worst_near(x, y)
        if (index := found.example(x, y)) is None:
            session.say("This pixel is never wrong.")
            return
        session.select(x, y)
        session.go_to(index)
        session.say(
            f"This pixel is a false positive in {found.false_positives[y, x]:,} and a miss in "
            f"{found.misses[y, x]:,} of the frames. Frame {session.clip.number(index)} is an example."
        )
