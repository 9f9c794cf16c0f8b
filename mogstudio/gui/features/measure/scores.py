"""The score table: the open clip's keeps itself up to date, and a dataset's is made on request."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PyQt6.QtGui import QHideEvent

from mogstudio.common import Progress, Row, counted
from mogstudio.errors import Cancelled
from mogstudio.evaluation.frame_metrics import total
from mogstudio.evaluation.metrics import DETAIL_METRICS, METRICS
from mogstudio.experiments.cases import Case
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.pane_names import pane_titles
from mogstudio.experiments.studies import Results, score_cases
from mogstudio.gui.common.messages import describe
from mogstudio.gui.common.widgets import button, column, menu_button
from mogstudio.gui.features.measure.page import Page
from mogstudio.gui.features.measure.subject import Paths, Subject
from mogstudio.gui.features.measure.tables import (
    CATEGORY,
    OVERALL,
    VIDEO,
    TableView,
    ask_export,
    fill_copy_menu,
)
from mogstudio.gui.jobs import Job
from mogstudio.gui.studio import Studio
from mogstudio.publishing.study_tables import results_table
from mogstudio.publishing.tables import Table
from mogstudio.replay.sources import MaskSource

Scored = dict[MaskSource, Row | str]
"""A source's row, or why it has none."""

_COUNTS = ("tp", "fp", "fn", "tn", "errors", "shadow_errors")


class ScoresPage(Page[Results]):
    def __init__(self, studio: Studio, subject: Subject) -> None:
        super().__init__(studio, subject, "Score")
        session = studio.session
        self._scored: Scored = {}
        self._scored_on: object = None
        self._timing = Job[Scored](session.tasks, self._take_rows)
        self._rows: list[Row] = []
        self._started_on: Paths = ()
        self._so_far: list[Row] = []
        """Of a dataset. The working thread adds each clip's rows when that clip is finished."""
        self.view = TableView("Scores", (*_COUNTS, *DETAIL_METRICS))
        self.export_button = button(
            "Export…", self._export, tip="As CSV, LaTeX or Markdown, with the columns and order shown"
        )
        self.copy_button = menu_button("Copy", partial(fill_copy_menu, session, self.view.table))
        self._columns_button = menu_button("Columns", self.view.fill_columns_menu)
        for widget in (self.start_button, self._columns_button, self.copy_button, self.export_button):
            self.buttons.addWidget(widget)
        self.setLayout(column(self.view, self.footer))
        session.progressed.connect(self._refresh_if_shown)

    def start(self) -> None:
        subject, panes = self._subject, self._session.experiment.panes
        cases, rows = subject.cases(panes), list[Row]()
        self._started_on, self._so_far = subject.dataset, rows
        self.job.clear()

        def work(progress: Progress) -> Results:
            return score_cases(cases(), None, progress, rows.extend, partial=True)

        self.run(f"Scoring {subject.name}", panes, self._session.keeping_scores(work))

    def refresh(self) -> None:
        dataset = self._subject.dataset
        if dataset and (dataset != self._started_on or self.files_changed):
            self.start()
        self.start_button.setVisible(bool(dataset) or self.working)
        ready = self._show_dataset() if dataset else self._show_clip()
        self.export_button.setEnabled(ready)
        self.copy_button.setEnabled(ready)
        self._columns_button.setEnabled(bool(self.view.table().rows))

    def hideEvent(self, event: QHideEvent | None) -> None:
        self._timing.clear()

    def _show_dataset(self) -> bool:
        if (results := self.result) is None:
            rows = list(self._so_far)
            self.view.show_table(_table_of(rows) if rows else Table({}, []))
            clips = counted(len({(row["category"], row["clip"]) for row in rows}), "clip")
            stopped = f"Stopped after {clips}. Press Score to go on."
            self.say(f"Scoring every pane on every clip: {clips} so far." if self.working else stopped)
            return False
        panes, stale = self.measured.panes, self.outdated()
        if _entrants(panes) != _entrants(self._session.experiment.panes):
            stale = "Out of date: the panes have changed since."
        table, means = results_table(results), len(results.rows)
        overall = len(table.rows) - (len(results.overall) if len(results.cases) > 1 else 0)
        levels = [
            VIDEO if place < means else CATEGORY if place < overall else OVERALL
            for place in range(len(table.rows))
        ]
        rows = [row | {"stale": stale, "level": level} for row, level in zip(table.rows, levels, strict=True)]
        self.view.show_table(replace(table, rows=rows))
        about = f"{_how_scored(results.cases)}. Overall is the mean of the categories."
        left_out = [
            f"{pane.title} is left out, since its masks belong to one clip."
            for pane in panes
            if not (pane.recipe or pane.tree)
        ]
        self.say(stale or about, [*left_out, *results.notices])
        return True

    def _show_clip(self) -> bool:
        clip, panes = self._session.clip, self._session.experiment.panes
        if self._scored_on != self._subject.identity:
            self._scored, self._scored_on = {}, self._subject.identity
            self._timing.clear()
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
        if missing := self._missing():
            stale = any(row.get("stale") for row in self._rows)
            self.say("Grey rows are out of date. Scoring…" if stale else "Timing the methods…", problems)
            # The panes come first, and times taken while they compete for the cores would be too long.
            if self._session.playing or not self._session.replaying:
                cases = self._subject.cases(list(missing.values()))
                self._timing.ask(list(missing), lambda progress: _score_each(cases()[0], progress))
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

    def _take_rows(self) -> None:
        self._scored |= self._timing.value or {}
        self._refresh_if_shown()

    def _export(self) -> None:
        cases = (
            self.result.cases
            if self.result and self._subject.dataset
            else self._subject.cases(self._session.experiment.panes)()
        )
        ask_export(self._writer, f"{self._subject.name}-scores", self.view.table(), cases)


def _how_scored(cases: Sequence[Case]) -> str:
    """Each clip has a size of its own."""
    scored, sizes = (
        f"{counted(len(cases), 'clip')} scored",
        Counter(case.experiment.scope.scale for case in cases),
    )
    for scale, count in sorted(sizes.items()):
        if scale != 1:
            scored += (
                f" at {scale:.0%} size" if count == len(cases) else f", {count} of them at {scale:.0%} size"
            )
    return scored


def _table_of(rows: list[Row]) -> Table:
    """Without means."""
    return results_table(Results([], rows, [], [], (), []))


def _entrants(panes: Sequence[Pane]) -> list[tuple[object, str]]:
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
