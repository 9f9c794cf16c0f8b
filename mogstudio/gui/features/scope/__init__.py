"""The notices that say when the panes show less than the whole clip, and what a clip or file has to tell."""

from dataclasses import replace
from functools import partial

from mogstudio.clips.scoped import ScopedClip
from mogstudio.gui.common.messages import present
from mogstudio.gui.features.scope.dialog import ScopeDialog, memory_text
from mogstudio.gui.session import Session
from mogstudio.gui.studio import Studio
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.registry import CLEAN_METHOD

_STARTS = {"median": "the median", "frames": "empty frames", "image": "an image"}


def install(studio: Studio) -> None:
    session, declined = studio.session, set[str]()

    def edit() -> None:
        present(ScopeDialog(studio.window, session, studio.opener))

    def tell() -> None:
        clip, experiment = session.clip, session.experiment
        about = _describe(clip) if clip else []
        if clip and session.streams:
            about.append(memory_text(clip, experiment.panes, session.budget))
        text = " ".join(filter(None, [*about, *(clip.clip.notices if clip else ()), *experiment.notices]))
        session.notify("scope", text, {"Change…": edit} if any(about) else {})

    def offer_clean_mask() -> None:
        missing = not any(pane.source.name == CLEAN_METHOD for pane in session.experiment.panes)
        offered = session.source and not len(session.source.truth_indices) and missing and not declined
        text = f"Do you want whole objects and less noise? Add the {CLEAN_METHOD} method." if offered else ""
        actions = {"Show a clean mask": partial(_add_clean_mask, session)}
        session.notify("clean mask", text, actions, closed=lambda: declined.add(CLEAN_METHOD))

    studio.commands.bind("Range, size and start…", edit)
    session.panes_changed.connect(offer_clean_mask)
    for signal in (session.experiment_changed, session.progressed):
        signal.connect(tell)


def _add_clean_mask(session: Session) -> None:
    """At its defaults, whatever the shared sliders say."""
    experiment = session.experiment.with_method(CLEAN_METHOD)
    position = len(experiment.panes) - 1
    session.change(
        experiment.with_pane(position, replace(experiment.panes[position], source=Recipe.of(CLEAN_METHOD)))
    )
    session.select_pane(position)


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
