"""Keeps the sliders' curves up to date, and hands each slider its hints."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from PyQt6.QtCore import QObject, pyqtSignal

from mogstudio.common import Progress
from mogstudio.evaluation.slider_curves import SliderCurve, SliderCurves
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.pane_names import pane_colours, pane_titles, short_title
from mogstudio.gui.common.widgets import once
from mogstudio.gui.features.sliders.hint_slider import HintSlider, PaneCurve
from mogstudio.gui.features.sliders.rows import SliderRow
from mogstudio.gui.features.sliders.sliders import Slider
from mogstudio.gui.studio import Studio
from mogstudio.inspection.what_if import with_value
from mogstudio.methods.parameters import Parameter
from mogstudio.methods.recipe import Recipe

_SLOT, _SETTING = "slider curves", "slider-curves"
_CURVES_KEPT = 400

_Key = tuple[Recipe, str]
"""A recipe with one parameter at its default, and that parameter's name: a curve ignores its own slider."""


class SliderHints(QObject):
    """Only sliders in sight get curves, and only when the engine has nothing else to do."""

    _found = pyqtSignal(object, object, SliderCurve)

    def __init__(self, studio: Studio, rows: Iterable[SliderRow]) -> None:
        """`rows` is a live view of those that are listed."""
        super().__init__(session := studio.session)
        self._session, self._listed, self._what_if = session, rows, studio.inspection.what_if
        self.enabled = session.settings.value(_SETTING, True, bool)
        self._source: SliderCurves | None = None
        self._curves: dict[_Key, SliderCurve] = {}
        self._asked: set[_Key] = set()
        self._shown: dict[tuple[int | None, str, str], SliderCurve] = {}
        """By a pane's number and method, and a parameter's name. It stays, faded, until the next comes."""
        self.soon = once(self, self._refresh)
        studio.commands.bind(
            "Curves on the sliders", lambda: self.set_enabled(not self.enabled), checked=lambda: self.enabled
        )
        self._found.connect(self._take)
        session.clip_changed.connect(self._take_clip)
        session.panes_changed.connect(self.soon.start)
        session.progressed.connect(self._ask)
        self._what_if.changed.connect(self.soon.start)

    def set_enabled(self, enabled: bool) -> None:
        self.enabled = enabled
        self._session.settings.setValue(_SETTING, enabled)
        self._take_clip()

    def _take_clip(self) -> None:
        session = self._session
        self._source, self._curves, self._shown, self._asked = None, {}, {}, set()
        session.tasks.cancel(_SLOT)
        if self.enabled and session.clip and session.engine:
            self._source = SliderCurves(session.engine, session.clip)
        self.soon.start()

    def _rows(self) -> Iterator[tuple[HintSlider, list[tuple[int, Pane, Parameter]]]]:
        """Each slider, with the panes that it drives and their parameters."""
        panes = self._session.experiment.panes
        for row in self._listed:
            if isinstance(row.editor.control, HintSlider):
                driven = [(at, panes[at], _parameter(row.slider, panes[at])) for at in row.slider.positions]
                yield row.editor.control, driven

    def _refresh(self) -> None:
        self.soon.stop()
        self._show()
        self._ask()

    def _show(self) -> None:
        session, what_if = self._session, self._what_if
        scored = bool(session.clip and len(session.clip.truth_indices))
        titles, colours = pane_titles(session.experiment.panes), pane_colours(session.experiment.panes)
        for slider, driven in self._rows():
            curves, labels = [], None
            for at, pane, parameter in driven:
                place, fresh = (
                    (pane.number, pane.source.name, parameter.name),
                    self._curves.get(_key(pane, parameter)),
                )
                if curve := fresh or self._shown.get(place):
                    self._shown[place] = curve
                    curves.append(PaneCurve(short_title(titles[at]), colours[at], curve, stale=fresh is None))
                if at == what_if.position:
                    labels = what_if.tracks.get(parameter.name)
            slider.show_hints(tuple(curves), scored, labels)

    def _ask(self) -> None:
        session, source, engine = self._session, self._source, self._session.engine
        if not (source and engine and source.clip is session.clip):
            return
        seen: dict[_Key, tuple[Recipe, Parameter]] = {}
        for slider, driven in self._rows():
            for _, pane, parameter in driven if not slider.visibleRegion().isEmpty() else ():
                score_pass = session.score_pass(pane)
                ready = score_pass and not score_pass.pending
                if ready and pane.recipe:
                    seen[_key(pane, parameter)] = pane.recipe, parameter
        # Every curve is drawn before any rough one is refined.
        known = {key: self._curves.get(key) for key in seen}
        wanted: dict[_Key, SliderCurve | None] = {key: None for key in seen if known[key] is None}
        wanted = wanted or {
            key: curve for key, curve in known.items() if curve and curve.rough and not curve.refined
        }
        if wanted.keys() == self._asked:
            return
        self._asked = set(wanted)

        def work(progress: Progress) -> None:
            progress = engine.low_priority(progress)
            for key, rough in wanted.items():
                curve = source.along(*seen[key], progress, rough)
                progress(0, 0)  # raises if the window has closed, and taken the signal with it
                self._found.emit(source, key, curve)

        if wanted:
            session.tasks.run("", work, slot=_SLOT)
        else:
            session.tasks.cancel(_SLOT)

    def _take(self, source: SliderCurves, key: _Key, curve: SliderCurve) -> None:
        if source is self._source and key in self._asked:
            self._asked.remove(key)
            self._curves = dict(list(self._curves.items())[-_CURVES_KEPT:]) | {key: curve}
            self._show()


def _parameter(slider: Slider, pane: Pane) -> Parameter:
    """The panes on a shared slider may each have their own name and range for it."""
    shared = slider.parameter.slider and pane.driven_by(slider.parameter.slider)
    return shared or slider.parameter


@lru_cache(64)
def _key(pane: Pane, parameter: Parameter) -> _Key:
    assert pane.recipe is not None
    return with_value(pane.recipe, parameter, parameter.default), parameter.name
