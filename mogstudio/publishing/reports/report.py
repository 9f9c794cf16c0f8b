"""Measuring an experiment, and writing its report into a folder.

## The report

A report is a folder. `index.html` shows everything, with the settings, the fingerprints of each clip, and the
command that remakes it.

- `scores.csv`: The rows of `score`, with every digit. All tables are made from them.
- `table-f_measure-by-video.tex`, `…-by-category.tex`: Methods by videos or by categories, with the best in
  bold and the average rank.
- `table-overall.tex`: Methods by metrics.
- `table-significance.tex`, `statistics.csv`: Intervals and tests. The CSV file has every pair of methods.
- `scores.pdf`: Each method's score on each video.
- `precision-recall.pdf`: A curve for each method, along its own parameter.
- `sensitivity.pdf`, `curves.csv`: The score along each parameter, for each video and overall, with the
  default marked.
- `comparison.pdf`: The masks of each clip at one frame, or at its chosen frames.
- `report.tex`: A document with all of them: `pdflatex report.tex`.
- `report.toml`, `mogstudio.json`: The experiment, and [the record](files.md#the-record).
- `plugins/`: The code of each plugin, as it ran.

Each figure is also there as SVG. What doesn't fit on one page goes on in `NAME-2`, `NAME-3` and so on.

Without `--vary`, each method is swept along its threshold, at nine values across its range, at its default
and at the value in use. A method with no threshold is swept along its first number. Beside its parent, your
copy of a method is also swept along each number that it adds. Masks from files are a single point. A method's
first `--vary` is for its precision-recall curve. The first `--metric` also gets the test and the plots.

Memory doesn't grow with the number of clips. The report's files appear only when all are finished. After an
interruption, run the same command again, and it reuses the scores that were finished.

`comparison.pdf` shows a clip at its bookmarks and at the playhead. A playhead on the first frame counts as
not moved, unless `--frame` names it. With no frame chosen, it shows a truth frame with much foreground.

### What was scored

A report says "CDnet's protocol" only if each clip was scored whole, with its own truth. Otherwise a sentence
such as "Scored with frames 3 to 18, 50 % size." gives the range, step, crop, scale, ignored regions, clean
start, channel, levels, attached truth and own labels. It is on the first page, in each caption, under each
plot of scores and in a comment in each LaTeX table. `score`, `sweep` and `tune` print it, and exported tables
and plots have it too. A CSV file has these settings in [its record](files.md#the-record).

A method with `repeatable = False` runs once, into the report's folder `masks`. The report takes every number
and picture from those files, and says so. It gets no curve and no time. A later report in the same folder
keeps the masks if the frames, values and code are the same. Delete them to run it again.
"""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mogstudio.clips.readers.file_series import RESULTS_RECORD
from mogstudio.common import Progress, counted, no_progress, share_of
from mogstudio.errors import InputError
from mogstudio.evaluation.journal import resumable
from mogstudio.evaluation.metrics import MEASURE_NAMES
from mogstudio.experiments.cases import Case, combined
from mogstudio.experiments.file import toml_text
from mogstudio.experiments.plugin_files import carry_plugins, is_packed
from mogstudio.experiments.schema import experiment_to_dict
from mogstudio.experiments.studies import RESUMED, score_cases, sweep_cases
from mogstudio.experiments.unpacking import with_packed_paths
from mogstudio.files import replace_files, staging_folder
from mogstudio.methods.code import Code
from mogstudio.publishing.exports.comparison import without_unmoved_playhead
from mogstudio.publishing.exports.destinations import check_free, protect_inputs
from mogstudio.publishing.exports.plots import Curve, curve_of
from mogstudio.publishing.latex import needs_unicode_engine
from mogstudio.publishing.notebooks import NotebookResults
from mogstudio.publishing.reports import methods, sections
from mogstudio.publishing.reports.draft import Draft
from mogstudio.publishing.reports.held_out import held_out_part, with_daggers
from mogstudio.publishing.reports.options import ReportOptions
from mogstudio.publishing.reports.score_tables import ScoreTables
from mogstudio.publishing.snippets import command_line
from mogstudio.publishing.study_tables import results_table
from mogstudio.publishing.templating import render

PAGE_NAME, EXPERIMENT_NAME = "index.html", "report.toml"
_OWN_FILES = re.compile(
    r"index\.html|mogstudio\.json|report\.(toml|tex)|(scores|statistics|curves)\.csv"
    rf"|table-(overall|significance|({'|'.join(MEASURE_NAMES)})-by-(video|category))(-\d+)?\.tex"
    r"|(scores|precision-recall|sensitivity|comparison)(-\d+)?\.(pdf|svg)"
)
"""A new report replaces these, and nothing else in its folder."""
_PLUGIN_FOLDERS = "plugins/" + "[0-9a-f]" * 12
_LACKING_LETTERS = (
    "pdflatex prints some letters of the names as Unicode numbers. XeLaTeX and LuaLaTeX print the "
    "letters, with a font that has them."
)


@dataclass(frozen=True, eq=False)
class Report:
    """What `report` returns."""

    page: Path
    """Its `index.html`."""
    results: NotebookResults
    """What `score` gives."""
    verdicts: list[str]
    """Whether the best method's lead over each other one is real."""
    notices: list[str]

    def __repr__(self) -> str:
        return f"<Report: {self.page}>"


@dataclass(frozen=True)
class Edition:
    """A report with a section of its own in place of the comparison figure, as `reproduce` makes."""

    command: str
    files: Sequence[str]
    add_section: Callable[[Draft, Progress], None]


def write_report(
    cases: Sequence[Case],
    folder: Path,
    options: ReportOptions,
    *,
    edition: Edition | None = None,
    read: Iterable[str | Path] = (),
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> Report:
    """The report appears whole or not at all. `read` names the files that the cases came from."""
    folder = folder.absolute()
    cases, notices = methods.chosen(cases, options)
    # What would fail at the end is refused now: a frame that isn't there, or a clip that is there twice.
    cases = [without_unmoved_playhead(case) for case in cases]
    if all(case.experiment.clip for case in cases):
        combined(cases)
    cases, scored, left_out = held_out_part(cases)
    options = replace(options, against=methods.centre(cases[0].experiment.panes, options.against))
    plan = methods.curve_plan(cases[0].experiment.panes, options)
    own = [folder / name for name in (PAGE_NAME, RESULTS_RECORD, *(edition.files if edition else ()))]
    own += _earlier_files(folder)
    protect_inputs(own, cases, read)
    check_free(own, force)
    steps = len(plan) + 3
    try:
        with resumable():
            stored = [methods.with_stored_masks(case, folder) for case in scored]
            keep_shadows = "shadow_rate" in options.metrics
            once = methods.run_once(scored, stored, keep_shadows, force, share_of(progress, 0, steps))
            results = score_cases(stored, scheduler, share_of(progress, 1, steps), held_out=True)
            curves: list[Curve] = []
            for step, (pane, name, values) in enumerate(plan, 2):
                alone = [case.with_panes([case.held_out(pane) or pane]) for case in results.cases]
                swept = sweep_cases(alone, {name: values}, scheduler, share_of(progress, step, steps))
                curve = curve_of(pane.title, name, swept.overall, swept.rows)
                crossed = name in (pane.evidence.values or {}) and any(case.steered(pane) for case in alone)
                curves.append(replace(curve, cross_validated=crossed))
            notices += [*left_out, *once, *results.notices]
            with staging_folder(folder) as stage:
                draft = Draft(stage, results, options)
                verdicts = _write_sections(draft, curves, edition, share_of(progress, steps - 1, steps))
                if any(needs_unicode_engine(path.read_text("utf-8")) for path in stage.glob("*.tex")):
                    notices.append(_LACKING_LETTERS)
                command = _write_experiment(draft, cases, folder, edition)
                lasting = [each for each in notices if not each.startswith(RESUMED)]
                _write_documents(draft, cases, lasting, command)
                progress(1, 1)
                replace_files(stage, folder, _earlier_files(folder))
                _remove_empty(folder.glob(f"{_PLUGIN_FOLDERS}/**"))
    except OSError as error:
        raise InputError(f"Can't write {folder}: {error.strerror or error}.") from error
    return Report(folder / PAGE_NAME, NotebookResults(**vars(results)), verdicts, notices)


def _earlier_files(folder: Path) -> list[Path]:
    named = (path for path in folder.glob("*") if _OWN_FILES.fullmatch(path.name))
    return sorted([*named, *_plugin_files(folder)])


def _plugin_files(folder: Path) -> list[Path]:
    """The copies that are as a report wrote them. One that the user has edited is theirs."""
    codes = map(Code.read, filter(Path.is_file, folder.glob(f"{_PLUGIN_FOLDERS}/*")))
    return sorted(path for code in codes if is_packed(code) for path in code.paths)


def _remove_empty(folders: Iterable[Path]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()


def _write_sections(
    draft: Draft, curves: list[Curve], edition: Edition | None, progress: Progress
) -> list[str]:
    """Returns the verdicts."""
    names = methods.printed_names(draft.results.cases[0].experiment.panes)
    tables, marked = ScoreTables(draft.results, names, draft.options), with_daggers(draft.results, names)
    draft.csv("scores.csv", results_table(draft.results))
    if edition:
        edition.add_section(draft, progress)
    sections.add_scores(draft, tables)
    verdicts = sections.add_statistics(draft, tables, marked)
    curves = [replace(curve, title=names.get(curve.title, curve.title)) for curve in curves]
    sections.add_curves(draft, curves, marked)
    if not edition:
        sections.add_comparison(draft, marked.cases, progress)
    return verdicts


def _write_documents(draft: Draft, cases: Sequence[Case], notices: list[str], command: str) -> None:
    record, results = json.loads(draft.record), draft.results
    draft.write(RESULTS_RECORD, json.dumps(record, indent=2))
    roots = {Path(case.root).name for case in cases}
    shared_root = roots.pop() if len(roots) == 1 else ""
    name = cases[0].name if len(cases) == 1 else shared_root
    what = f"{counted(len(results.overall), 'method')} on {counted(len(results.cases), 'video')}"
    how = "with the settings below" if draft.scored else "by CDnet's protocol"
    files = [*sorted(path.name for path in draft.folder.glob("*.csv")), "report.tex"]
    files += [EXPERIMENT_NAME, RESULTS_RECORD] if command else [RESULTS_RECORD]
    files += [path.relative_to(draft.folder).as_posix() for path in _plugin_files(draft.folder)]
    values = {
        "title": f"Results on {name}" if name else "Results",
        "summary": f"{what}, scored {how}. {draft.held_out}".strip(),
        "notices": notices,
        "sections": draft.sections,
        "settings": sections.settings_tables(cases, results, record["clips"]),
    }
    draft.write("report.tex", render("report.tex", **values))
    draft.write(PAGE_NAME, render("report.html", **values, command=command, data_files=files))


def _write_experiment(draft: Draft, given: Sequence[Case], report: Path, edition: Edition | None) -> str:
    """Write it with the code of its plugins, and return the command that remakes the report.

    Clips in memory have no experiment file and no command.
    """
    cases, folder = [methods.with_stored_masks(case, report) for case in given], report.resolve()
    has_paths = all(case.experiment.clip for case in cases)
    table = with_packed_paths(experiment_to_dict(combined(cases), folder), folder) if has_paths else {}
    for name, source in carry_plugins(table, given[0].recipes):
        (draft.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (draft.folder / name).write_bytes(source)
    if not has_paths:
        return ""
    draft.write(EXPERIMENT_NAME, toml_text(table))
    words = ["mogstudio", edition.command if edition else "report", EXPERIMENT_NAME, "--out", "remade"]
    if any("plugin" in pane for pane in table["pane"]):
        words.append("--run-code")
    return command_line(words if edition else [*words, *draft.options.words()])
