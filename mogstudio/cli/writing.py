"""`run`, `export`, `pack` and `reproduce`."""

from argparse import Namespace

from mogstudio.cli.choices import chosen_cases, only
from mogstudio.cli.output import progress_bar, tell
from mogstudio.cli.parsers import UsageError
from mogstudio.errors import InputError
from mogstudio.experiments import reproduction
from mogstudio.experiments.cases import Case
from mogstudio.experiments.exports.comparison import export_comparison
from mogstudio.experiments.exports.destinations import check_format, check_free
from mogstudio.experiments.exports.masks import export_masks
from mogstudio.experiments.exports.objects import export_objects
from mogstudio.experiments.exports.printing import FIGURE_FORMATS
from mogstudio.experiments.exports.traces import TRACE_FORMATS, export_trace
from mogstudio.experiments.exports.video import VIDEO_FORMATS, export_video
from mogstudio.experiments.file import save_experiment
from mogstudio.experiments.packing import pack_experiment
from mogstudio.inspection.pixel_trace import trace


def run(options: Namespace) -> None:
    if not (options.out or options.objects):
        raise UsageError("Say what to write: --out DIR for masks, --objects FILE.csv, or both.")
    cases = chosen_cases(options)
    with progress_bar("Running") as progress:
        if options.out:
            export_masks(cases, options.out, objects=options.objects, force=options.force, progress=progress)
        else:
            export_objects(only(cases, "--objects"), options.objects, force=options.force, progress=progress)
    _finished(cases, options.out, options.objects)


def export(options: Namespace) -> None:
    formats = TRACE_FORMATS if options.pixel else (*VIDEO_FORMATS, *FIGURE_FORMATS, ".toml")
    suffix = check_format(options.out, formats)
    check_free([options.out], options.force)
    cases = chosen_cases(options)
    with progress_bar("Exporting") as progress:
        if options.pixel:
            _export_trace(only(cases, "A trace"), options)
        elif suffix in FIGURE_FORMATS:
            export_comparison(cases, options.out, force=options.force, progress=progress)
        elif suffix in VIDEO_FORMATS:
            export_video(only(cases, "A video"), options.out, force=options.force, progress=progress)
        else:
            case = only(cases, "An experiment")
            if case.experiment.frame is not None:
                case.scoped.index(case.experiment.frame)
            save_experiment(case.experiment, options.out)
    _finished(cases, options.out)


def _export_trace(case: Case, options: Namespace) -> None:
    pane, *others = case.experiment.panes
    if others or not pane.recipe:
        raise InputError("A trace is of one method: choose it with --method.")
    x, y = options.pixel
    history = trace(case.scoped.clip, pane.recipe.name, x, y, pane.recipe.params, case.experiment.scope)
    export_trace(case, pane, (x, y), history, options.out, force=options.force)


def pack(options: Namespace) -> None:
    cases = chosen_cases(options)
    with progress_bar("Packing") as progress:
        pack_experiment(only(cases, "A pack"), options.out, force=options.force, progress=progress)
    _finished(cases, options.out)


def reproduce(options: Namespace) -> None:
    with progress_bar("Reproducing") as progress:
        tables, notices = reproduction.reproduce(
            chosen_cases(options), options.out, force=options.force, progress=progress
        )
    for number, table in enumerate(tables, 1):
        print(f"Table {number}\n{table.text()}")
    tell([*notices, f"Wrote {options.out}."])


def _finished(cases: list[Case], *paths: object) -> None:
    tell(f"{case.name}: {notice}" for case in cases for notice in case.scoped.notices)
    tell(f"Wrote {path}." for path in paths if path)
