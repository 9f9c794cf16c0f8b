"""The score table: the open clip's keeps itself up to date, and a dataset's is made on request."""

from dataclasses import dataclass, field, replace
from functools import partial

from PyQt6.QtCore import QTimer
from PyQt6.QtGui import QHideEvent, QShowEvent

from mogstudio.common import Progress
from mogstudio.errors import Cancelled
from mogstudio.evaluation.frame_metrics import total
from mogstudio.evaluation.metrics import METRICS
from mogstudio.experiments.cases import Case
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.notebooks import counted
from mogstudio.experiments.pane_names import pane_titles
from mogstudio.experiments.studies import Results, score_cases
from mogstudio.experiments.tables import Row, Table
from mogstudio.gui.common.messages import describe
from mogstudio.gui.common.widgets import button, column, menu_button
from mogstudio.gui.features.measure.clip_choice import ClipChoice, Paths
from mogstudio.gui.features.measure.page import Page
from mogstudio.gui.features.measure.tables import (
    CATEGORY,
    OVERALL,
    VIDEO,
    TableView,
    ask_export,
    fill_copy_menu,
)
from mogstudio.gui.writer import Writer
from mogstudio.gui.session import Session
from mogstudio.replay.sources import MaskSource

Scored = dict[MaskSource, Row | str]
"""A source's row, or why it has none."""

_COUNTS = ("tp", "fp", "fn", "tn", "errors", "shadow_errors")
_PAUSE_MS = 250
_SLOT = "clip-scores"


@dataclass(eq=False)
class _DatasetScores:
    paths: Paths
    identity: object
    panes: tuple[Pane, ...]
    rows: list[Row] = field(default_factory=list)
    """The working thread adds each clip's when that clip is finished."""
    results: Results | None = None


class ScoresPage(Page):
    def __init__(self, session: Session, subject: ClipChoice, writer: Writer) -> None:
        super().__init__(session, subject, writer, "Score")
        self._scored: Scored = {}
        self._scored_on: object = None
        self._awaited: list[MaskSource] = []
        self._rows: list[Row] = []
        self._dataset: _DatasetScores | None = None
        self.view = TableView("Scores", (*_COUNTS, "specificity", "fpr", "fnr"))
        self.export_button = button(
            "Export…", self._export, tip="As CSV, LaTeX or Markdown, with the columns and order shown"
        )
        self.copy_button = menu_button("Copy", partial(fill_copy_menu, session, self.view.table))
        self._columns_button = menu_button("Columns", self.view.fill_columns_menu)
        for widget in (self.start_button, self._columns_button, self.copy_button, self.export_button):
            self.buttons.addWidget(widget)
        self.setLayout(column(self.view, self.footer))
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.setInterval(_PAUSE_MS)
        self._timer.timeout.connect(self._score_clip)
        subject.chosen.connect(self._score_new_dataset)
        session.progressed.connect(self._show_new_rows)

    def start(self) -> None:
        subject, panes = self._subject, self._session.experiment.panes
        cases = subject.cases(panes)
        scores = self._dataset = _DatasetScores(subject.dataset, subject.identity, panes)

        def done(results: Results) -> None:
            scores.results = results
            self._refresh_if_shown()
            self.view.scrollToBottom()

        def work(progress: Progress) -> Results:
            return score_cases(cases(), None, progress, scores.rows.extend, partial=True)

        self.run(f"Scoring {subject.name}", self._session.keeping_scores(work), done)

    def refresh(self) -> None:
        self.start_button.setVisible(bool(self._subject.dataset) or self.working)
        ready = self._show_dataset() if self._subject.dataset else self._show_clip()
        self.export_button.setEnabled(ready)
        self.copy_button.setEnabled(ready)
        self._columns_button.setEnabled(bool(self.view.table().rows))

    def follow_files(self) -> None:
        super().follow_files()
        self._score_new_dataset()

    def hideEvent(self, event: QHideEvent | None) -> None:
        self._abandon()

    def showEvent(self, event: QShowEvent | None) -> None:
        # Not at once, since the dock shows this page for a moment on its way to another.
        QTimer.singleShot(0, self._score_new_dataset)
        super().showEvent(event)

    @property
    def _present(self) -> _DatasetScores | None:
        return self._dataset if self._dataset and self._dataset.paths == self._subject.dataset else None

    def _score_new_dataset(self) -> None:
        if (
            self.isVisible()
            and self._subject.dataset
            and (not self._present or (self.files_changed and not self.working))
        ):
            self.start()

    def _show_new_rows(self) -> None:
        scores = self._present
        if self.working and scores and len(scores.rows) != len(self.view.table().rows):
            self._refresh_if_shown()

    def _show_dataset(self) -> bool:
        scores = self._present
        if scores is None or scores.results is None:
            rows = list(scores.rows) if scores else []
            self.view.show_table(_table_of(rows) if rows else Table({}, []))
            clips = counted(len({(row["category"], row["clip"]) for row in rows}), "clip")
            if self.working:
                self.say(f"Scoring every pane on every clip: {clips} so far.")
            else:
                self.say(f"Stopped after {clips}. Press Score to go on." if rows else "Press Score to start.")
            return False
        results = scores.results
        stale = self.outdated(scores.identity, self._subject.name)
        if _entrants(scores.panes) != _entrants(self._session.experiment.panes):
            stale = "Out of date: the panes have changed since."
        table, means = results.table(), len(results.rows)
        overall = len(table.rows) - len(results.overall) * (len(results.cases) > 1)
        levels = [
            VIDEO if place < means else CATEGORY if place < overall else OVERALL
            for place in range(len(table.rows))
        ]
        rows = [row | {"stale": stale, "level": level} for row, level in zip(table.rows, levels, strict=True)]
        self.view.show_table(replace(table, rows=rows))
        scales = {case.experiment.scope.scale for case in results.cases}
        size = f" at {min(scales):.0%} size" if len(scales) == 1 and min(scales) < 1 else ""
        about = f"{counted(len(results.cases), 'clip')} scored{size}. Overall is the mean of the categories."
        self.say(stale or about, [*self._subject.left_out(scores.panes), *results.notices])
        return True

    def _show_clip(self) -> bool:
        clip, panes = self._session.clip, self._session.experiment.panes
        if self._scored_on != self._subject.identity:
            self._scored, self._scored_on = {}, self._subject.identity
            self._abandon()
        if self._subject.obstacle or clip is None:
            self.view.show_table(Table({}, []))
            self.say(self._subject.obstacle)
            return False
        earlier = {(row["clip"], row["pane"]): row for row in self._rows}
        self._rows, problems = [], []
        for pane, title in zip(panes, pane_titles(panes), strict=True):
            names = {"clip": clip.name, "category": "", "title": title, "pane": pane.title}
            row = self._scored.get(pane.source) or self._surveyed(pane)
            row = row or earlier.get((clip.name, pane.title), {}) | {"stale": True}
            if isinstance(row, str):
                problems.append(f"{title}: {row}")
            else:
                self._rows.append(row | names)
        self.view.show_table(_table_of(self._rows))
        if self._awaited and self._awaited != list(self._missing()):
            self._abandon()
        if self._missing():
            stale = any(row.get("stale") for row in self._rows)
            self.say("Grey rows are out of date. Scoring…" if stale else "Timing the methods…", problems)
            if not (self._awaited or self._timer.isActive()):
                self._timer.start()
            return False
        self.say(
            f"Over the {len(clip.truth_indices):,} frames with truth. The table follows the sliders.",
            problems,
        )
        return bool(self._rows)

    def _surveyed(self, pane: Pane) -> Row:
        """The timeline has the counts first. Only the time per frame needs a run of its own."""
        score_pass = self._session.score_pass(pane)
        if not (pane.recipe and score_pass and score_pass.complete):
            return {}
        counts = total(score_pass.rows)
        return {key: getattr(counts, key) for key in (*METRICS, *_COUNTS)}

    def _missing(self) -> dict[MaskSource, Pane]:
        return {
            pane.source: pane for pane in self._session.experiment.panes if pane.source not in self._scored
        }

    def _abandon(self) -> None:
        self._awaited = []
        self._timer.stop()
        self._session.tasks.cancel(_SLOT)

    def _score_clip(self) -> None:
        session, subject, missing = self._session, self._subject, self._missing()
        if subject.dataset or subject.obstacle or self._awaited or not missing:
            return
        self.refresh()
        # The panes come first, and times taken while they compete for the cores would be too long.
        if session.replaying and not session.playing:
            return
        cases = subject.cases(list(missing.values()))

        def done(scored: Scored) -> None:
            self._awaited = []
            self._scored |= scored
            self._refresh_if_shown()

        self._awaited = list(missing)
        self._timer.stop()
        session.tasks.run("", lambda progress: _score_each(cases()[0], progress), done, slot=_SLOT)

    def _export(self) -> None:
        if self._present and self._present.results:
            cases = self._present.results.cases
        else:
            cases = self._subject.cases(self._session.experiment.panes)()
        ask_export(self._writer, f"{self._subject.name}-scores", self.view.table(), cases)


def _table_of(rows: list[Row]) -> Table:
    """Without means."""
    return Results([], rows, [], [], (), []).table()


def _entrants(panes: tuple[Pane, ...]) -> list[tuple[object, str]]:
    return [(pane.recipe or pane.tree, pane.title) for pane in panes if pane.recipe or pane.tree]


def _score_each(case: Case, progress: Progress) -> Scored:
    """All in one pass. If that fails, one at a time, so that a bad pane costs only its own row."""
    panes = case.experiment.panes
    try:
        rows = score_cases([case], progress=progress, partial=True).rows
    except Cancelled:
        raise
    except Exception as error:
        if len(panes) == 1:
            return {panes[0].source: describe(error)}
        return {
            source: row
            for pane in panes
            for source, row in _score_each(case.with_panes([pane]), progress).items()
        }
    return {pane.source: row for pane, row in zip(panes, rows, strict=True)}
