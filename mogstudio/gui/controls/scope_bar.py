"""A line above the panes that says when they show less than the whole clip, and passes on its notices."""

from collections.abc import Callable

from mogstudio.clips.scoped import ScopedClip
from mogstudio.gui.common.docks import Bar
from mogstudio.gui.common.widgets import button
from mogstudio.gui.features.scope_dialog import memory_text
from mogstudio.gui.session import Session

_STARTS = {"median": "the median", "frames": "empty frames", "image": "an image"}


class ScopeBar(Bar):
    def __init__(self, session: Session, edit_scope: Callable[[], object]) -> None:
        change = button("Change…", edit_scope)
        super().__init__(change, button("Hide this note", self._dismiss, "close"), wrap=True)
        self._change, self._dismissed = change, ""
        self._session = session
        session.experiment_changed.connect(self._refresh)
        session.progressed.connect(self._refresh)

    def _refresh(self) -> None:
        session, clip = self._session, self._session.clip
        about_scope = _describe(clip) if clip else []
        if clip and session.streams:
            about_scope.append(memory_text(clip, len(session.experiment.panes), session.budget))
        text = " ".join(
            filter(None, [*about_scope, *(clip.clip.notices if clip else ()), *session.experiment.notices])
        )
        self._change.setVisible(any(about_scope))
        self.say("" if text == self._dismissed else text)

    def _dismiss(self) -> None:
        self._dismissed = self.text.text()
        self.say("")


def _describe(clip: ScopedClip) -> list[str]:
    source, scope, parts = clip.clip, clip.scope, []
    if len(clip) != len(source):
        every = f" in steps of {scope.step}" if scope.step > 1 else ""
        whole = f"{source.number(0)}–{source.number(-1)}"
        parts.append(f"on frames {clip.number(0)}–{clip.number(-1)}{every} (the clip has {whole})")
    if scope.crop:
        parts.append("in a crop of {2}×{3} at ({0}, {1})".format(*scope.crop))
    if scope.scale != 1:
        parts.append(f"at {clip.width}×{clip.height} (the clip is {source.width}×{source.height})")
    sentences = [f"Working {', '.join(parts)}."] if parts else []
    if scope.start_from:
        sentences.append(f"Models start from {_STARTS[scope.start_from.kind]}.")
    if source.levels:
        sentences.append("Values from {:.6g} to {:.6g} are mapped to 0–255.".format(*source.levels))
    return sentences
