"""The pane of one method, or of imported masks."""

from dataclasses import replace
from functools import partial

import numpy as np
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QLayout, QMenu

from mogstudio.colours import series_colour
from mogstudio.common import counted
from mogstudio.evaluation.frame_metrics import total, wrong_pixels
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.pane_names import differences, short_title
from mogstudio.experiments.pictures import compared_position, view_of, views_of, wanted_by
from mogstudio.gui.common.glossary_tips import glossary_tip
from mogstudio.gui.common.messages import ask_text, describe
from mogstudio.gui.common.widgets import Tags, add_item, button, column, score_text
from mogstudio.gui.display import PaneDisplay
from mogstudio.gui.features.panes.card import Card
from mogstudio.gui.session import SHOW_FAILURE, Failure
from mogstudio.gui.studio import Studio
from mogstudio.gui.view import METHODS
from mogstudio.publishing.snippets import as_opencv

_OPENCV = "Python for OpenCV, with this pane's values and filters"
_CODE_COMMANDS = ("Edit a copy of this method…", "Edit its file")


class MethodCard(Card):
    """Shows the experiment's pane at `position`."""

    def __init__(self, studio: Studio, position: int) -> None:
        super().__init__(studio, METHODS)
        self.position = position
        self._tag, self._scores, self._total = Tags(), [""], ""
        self.header.row.insertWidget(0, self._tag)
        for signal in (self.canvas.clicked, self.header.clicked):
            signal.connect(self.select)
        self._failure: Failure | None = None
        self.to_failure = button(SHOW_FAILURE, self._show_failure)
        layout = column(self.to_failure)
        layout.setAlignment(self.to_failure, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom)
        layout.setContentsMargins(0, 0, 0, 6)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.canvas.setLayout(layout)

    @property
    def pane(self) -> Pane:
        return self._session.experiment.panes[self.position]

    def select(self) -> None:
        self._session.select_pane(self.position)

    def fill(self) -> None:
        self.select()
        super().fill()

    def show_pane(self) -> None:
        pane, session = self.pane, self._session
        colour, apart = series_colour(pane.number or 0), " ".join(differences(pane, session.experiment.panes))
        self._tag.set_tags([(pane.badge, colour)], pane.title)
        # What differs matters more than the title, which the badge stands for.
        titles = (", ".join(filter(None, (each, apart))) for each in (pane.title, short_title(pane.title)))
        self.set_title(*titles, apart or short_title(pane.title))
        self.canvas.set_outline(colour if self.position == session.position else "")
        self.show_scene()
        self.show_progress()

    def show_scene(self) -> None:
        session, shown = self._session, self._shown()
        scene, self._failure = session.display, None
        if scene and shown:
            self._failure = Failure.of(
                session.clip, scene.order.looks[self.position].recipe, shown.result.error
            )
        self.to_failure.setVisible(self._failure is not None)
        if scene is None or shown is None:
            self.canvas.show_picture(None, self._working_text() if session.clip else "")
            self._show_scores([""])
            return
        result = shown.result
        # During playback the picture trails the playhead by a frame, and is exact for the frame it shows.
        same_frame = session.playing or session.live or scene.order.index == session.index
        current = scene.order.panes[self.position] == wanted_by(self.pane) and same_frame
        if result.error:
            self.canvas.show_picture(None, describe(result.error))
        elif shown.picture:
            alone = compared_position(self.pane, session.experiment.panes) is None
            final = result.final and shown.picture.final and (alone or session.answered)
            badge = "" if final and current else "preview"
            self.canvas.show_picture(shown.picture, badge=badge)
        elif result.final:
            self.canvas.show_picture(None, "No mask for this frame")
        else:
            self.canvas.show_picture(self.canvas.picture, self._working_text())
        counts = shown.counts if current else None
        scores = (counts.precision, counts.recall, counts.f_measure) if counts else ()
        figures = [f"{name} {score_text(score)}" for name, score in zip("PRF", scores, strict=False)]
        self._show_scores(["  ".join(figures), "".join(figures[-1:])])

    def show_progress(self) -> None:
        session, about = self._session, ""
        if self.canvas.message:
            self.show_scene()
        score_pass, truths = (
            session.score_pass(self.pane),
            len(session.clip.truth_indices) if session.clip else 0,
        )
        self._total = "clip F …" if truths and (score_pass is None or score_pass.pending) else ""
        if truths and score_pass and score_pass.complete:
            # Loaded masks may lack frames, and their score is then not the clip's.
            scored = np.count_nonzero(~np.isnan(wrong_pixels(score_pass.rows)))
            whose, share = ("clip", "all") if scored == truths else ("partial", f"only {scored:,} of the")
            self._total = f"{whose} F {score_text(total(score_pass.rows).f_measure)}"
            about = f"{self._total} is over {share} {counted(truths, 'frame')} with truth."
        self.figures.setToolTip(glossary_tip("P R F", f"P, R and F are this frame's. {about}"))
        self._show_scores(self._scores)

    def _show_failure(self) -> None:
        self.canvas.clearFocus()  # so that the arrow keys step through frames
        if self._failure:
            self._session.show_failure(self._failure)

    def _show_scores(self, scores: list[str]) -> None:
        self._scores = scores
        both = (" · ".join(filter(None, (each, self._total))) for each in scores)
        self.set_figures(
            *both, " · ".join(filter(None, (scores[-1], self._total.replace(" F", "")))), scores[-1]
        )

    def _shown(self) -> PaneDisplay | None:
        """This pane's part of the scene, unless that was made for another method."""
        scene = self._session.display
        if scene is None or self.position >= len(scene.panes):
            return None
        same_method = scene.order.looks[self.position].source.name == self.pane.source.name
        return scene.panes[self.position] if same_method else None

    def _working_text(self) -> str:
        if self._session.clip is None or self.pane.recipe is None:
            return "Working…"
        if (status := self._session.status(self.pane)).compiling:
            return "Getting ready…\nA method is compiled once, on its first use."
        return f"Replaying: {status.progress:.0%}"

    def _fill_menu(self, menu: QMenu) -> None:
        self.select()
        pane, count = self.pane, len(self._session.experiment.panes)
        for view, title in views_of(pane, self._session.experiment.panes).items():
            add_item(menu, title, partial(self._replace, replace(pane, view=view)), view == view_of(pane))
        menu.addSeparator()
        if pane.recipe:
            add_item(menu, "Duplicate, to compare A with B", self._duplicate)
            if call := as_opencv(pane.recipe, self._session.experiment):
                add_item(menu, "Copy the OpenCV call", partial(self._session.copy, call, _OPENCV))
            menu.addActions(self._studio.commands.actions[name] for name in _CODE_COMMANDS)
        add_item(menu, "Rename…", self._rename)
        add_item(menu, "Move left", partial(self._move, -1)).setEnabled(self.position > 0)
        add_item(menu, "Move right", partial(self._move, 1)).setEnabled(self.position < count - 1)
        add_item(menu, "Remove", self._replace).setEnabled(count > 1)
        menu.addSeparator()
        super()._fill_menu(menu)

    def _replace(self, *panes: Pane) -> None:
        experiment, at = self._session.experiment, self.position
        self._session.change(
            replace(experiment, panes=(*experiment.panes[:at], *panes, *experiment.panes[at + 1 :]))
        )

    def _duplicate(self) -> None:
        pane, titles = self.pane, {each.title for each in self._session.experiment.panes}
        label = next(name for n in range(2, len(titles) + 3) if (name := f"{pane.title} {n}") not in titles)
        self._replace(pane, replace(pane, label=label))
        self._session.select_pane(self.position + 1)
        self._session.show(alone=True)

    def _rename(self) -> None:
        def rename(label: str) -> None:
            self._replace(replace(self.pane, label=label.strip()))

        ask_text(self, "Rename pane", "Name:", self.pane.title, rename)

    def _move(self, step: int) -> None:
        panes = list(self._session.experiment.panes)
        panes.insert(self.position + step, panes.pop(self.position))
        self._session.change(replace(self._session.experiment, panes=tuple(panes)))
