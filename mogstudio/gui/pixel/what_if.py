"""Keeps "what would change this pixel" up with the inspected pane, pixel and frame."""

from collections.abc import Callable

from PyQt6.QtCore import QObject, pyqtSignal

from mogstudio.common import Pixel, Progress
from mogstudio.errors import InputError
from mogstudio.gui.session import Session
from mogstudio.inspection.what_if import LabelTrack, WhatIf, with_value
from mogstudio.methods.parameters import Stage
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.subset import exact_on_subsets

_SLOT = "what if"


class WhatIfFollower(QObject):
    """It works only while the clip is paused, and what it holds is never out of date."""

    changed = pyqtSignal()
    """`tracks` or `position` has changed."""
    _found = pyqtSignal(object, LabelTrack)

    def __init__(self, session: Session, concluded: Callable[[], object]) -> None:
        """`concluded` is called when there is a `sentence`."""
        super().__init__(session)
        self._session, self._concluded = session, concluded
        self.position: int | None = None
        self.tracks: dict[str, LabelTrack] = {}
        """By the parameter's name."""
        self.sentence = ""
        self._place: object = None
        self._recipe: Recipe | None = None
        self._asked: object = None
        self._found.connect(self._take_track)

    def follow(self, position: int | None) -> None:
        """Call it whenever anything may have changed. None stops the work."""
        session, panes = self._session, self._session.experiment.panes
        active = position is not None and position < len(panes) and not session.playing and session.pixel
        recipe = panes[position].recipe if position is not None and active else None
        place = (position, session.engine, session.clip, session.pixel, session.index) if recipe else None
        if (place, recipe) != (self._place, self._recipe):
            tracks = self.tracks.items() if place == self._place else ()
            kept = {name: each for name, each in tracks if self._holds(each, recipe)}
            self.tracks, self.sentence, self._asked = kept, "", None
            self.position, self._place, self._recipe = position, place, recipe
            session.tasks.cancel(_SLOT)
            self.changed.emit()
        if position is not None and recipe and session.pixel and self._asked is None:
            self._ask(position, recipe, session.pixel)

    def _holds(self, track: LabelTrack, recipe: Recipe | None) -> bool:
        """A track stays true while only its own slider moves."""
        parameter, before = track.parameter, self._recipe
        if not (recipe and before and parameter.name in recipe.params):
            return False
        return with_value(before, parameter, recipe.params[parameter.name]) == recipe

    def _ask(self, position: int, recipe: Recipe, pixel: Pixel) -> None:
        session, traces = self._session, self._session.traces
        clip, engine, display, index = session.clip, session.engine, session.display, session.index
        if not (clip and engine and display and session.exact):
            return
        result, history = display.view.results[position], None
        if result.mask is None:
            return
        if exact_on_subsets(recipe.method) and recipe.method.readable:
            trace = traces.found.get((recipe, pixel)) if traces and traces.request.clip is clip else None
            if trace is None or len(trace) <= index:
                return
            history = trace.values[: index + 1]
        asked = self._asked = object()

        def work(progress: Progress) -> str:
            progress = engine.low_priority(progress)
            progress(0, 0)
            background = clip.starting_background(progress)
            start = None if background is None else recipe.seen_alone(background)[pixel[::-1]]
            what_if, tracks = WhatIf(recipe, pixel, result, history, start, clip.ignored), []
            for parameter in sorted(what_if.parameters, key=lambda each: each.stage > Stage.MODEL):
                try:
                    tracks.append(what_if.track(parameter, progress))
                except InputError:
                    continue  # a plugin may fail at a slider's far end
                self._found.emit(asked, tracks[-1])
            change = what_if.nearest_change(tracks, progress)
            return change.sentence if change else ""

        session.tasks.run("", work, self._take_sentence, failed=self._fail, slot=_SLOT)

    def _take_track(self, asked: object, track: LabelTrack) -> None:
        if asked is self._asked:
            self.tracks[track.parameter.name] = track
            self.changed.emit()

    def _take_sentence(self, sentence: str) -> None:
        self.sentence = sentence
        if sentence:
            self._concluded()

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            self._session.fail(error)
