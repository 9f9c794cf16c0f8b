"""`run`, `export`, `pack`, `report`, `reproduce` and `new-method`."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from mogstudio.cli.choices import chosen_cases, only
from mogstudio.cli.commands import UsageError
from mogstudio.cli.output import progress_bar, tell
from mogstudio.errors import InputError, unknown_name
from mogstudio.experiments.cases import Case, combined
from mogstudio.experiments.file import save_experiment
from mogstudio.experiments.pictures import views_of
from mogstudio.experiments.studies import clip_notices
from mogstudio.inspection.pixel_trace import trace
from mogstudio.publishing.exports.comparison import export_comparison
from mogstudio.publishing.exports.destinations import check_format, check_free
from mogstudio.publishing.exports.masks import export_masks, region_notices
from mogstudio.publishing.exports.objects import export_objects
from mogstudio.publishing.exports.printing import FIGURE_FORMATS, PrintStyle
from mogstudio.publishing.exports.traces import TRACE_FORMATS, export_trace
from mogstudio.publishing.exports.video import VIDEO_FORMATS, export_video
from mogstudio.publishing.packing import pack_experiment


def run(options: Namespace) -> None:
    if not (options.out or options.objects):
        raise UsageError("Say what to write: --out DIR for masks, --objects FILE.csv, or both.")
    if options.keep_shadows and not options.out:
        raise UsageError("--keep-shadows is for masks: give --out DIR.")
    cases = chosen_cases(options)
    with progress_bar("Running") as progress:
        if options.out:
            export_masks(
                cases,
                options.out,
                objects=options.objects,
                keep_shadows=options.keep_shadows,
                force=options.force,
                progress=progress,
            )
        else:
            export_objects(cases, options.objects, force=options.force, progress=progress)
    tell(region_notices(cases))
    _finished(cases, options.out, options.objects)


def export(options: Namespace) -> None:
    if _handed_out_lesson(options):
        return
    formats = TRACE_FORMATS if options.pixel else (*VIDEO_FORMATS, *FIGURE_FORMATS, ".toml")
    suffix = check_format(options.out, formats)
    cases, look = _viewed_cases(options), _look(options)
    check_free([options.out], options.force)
    with progress_bar("Exporting") as progress:
        if options.pixel:
            _export_trace(only(cases, "A trace"), options)
        elif suffix in FIGURE_FORMATS:
            export_comparison(cases, options.out, look=look, force=options.force, progress=progress)
        elif suffix in VIDEO_FORMATS:
            case = only(cases, "A video")
            export_video(case, options.out, look=look, force=options.force, progress=progress)
        else:
            for case in cases:
                with case.opened() as scoped:
                    if case.experiment.frame is not None:
                        scoped.index(case.experiment.frame)
            save_experiment(combined(cases), options.out)
    _finished(cases, options.out)


def _export_trace(case: Case, options: Namespace) -> None:
    pane, *others = case.experiment.panes
    if others or not pane.recipe:
        raise InputError("A trace is of one method: choose it with --method.")
    x, y = options.pixel
    history = trace(case.scoped.clip, pane.recipe, x, y, scope=case.experiment.scope)
    export_trace(case, pane, (x, y), history, options.out, look=_look(options), force=options.force)


def pack(options: Namespace) -> None:
    if _handed_out_lesson(options):
        return
    cases = chosen_cases(options)
    with progress_bar("Packing") as progress:
        pack_experiment(
            cases, options.out, code=not options.without_code, force=options.force, progress=progress
        )
    _finished(cases, options.out)


def _handed_out_lesson(options: Namespace) -> bool:
    """If the path is a lesson, write it as a pack or a sheet."""
    from mogstudio.lessons.file import check_clips, is_lesson, load_lesson

    if not any(map(is_lesson, options.paths)):
        return False
    from mogstudio.lessons.handout import hand_out

    if len(options.paths) > 1:
        raise UsageError("A lesson is handed out alone: give no other path with it.")
    path = Path(options.paths[0])
    lesson = load_lesson(path)
    check_clips(lesson, path)
    with progress_bar("Writing") as progress:
        hand_out(lesson, options.out, read=[path], force=options.force, progress=progress)
    _finished([], options.out)
    return True


def report(options: Namespace) -> None:
    from mogstudio.publishing.reports.options import ReportOptions
    from mogstudio.publishing.reports.report import write_report

    vary = {name.strip(): values for name, _, values in (text.partition("=") for text in options.vary)}
    chosen = ReportOptions(
        tuple(name.strip() for names in options.metric for name in names.split(",")),
        options.decimals,
        options.by,
        vary,
        not options.no_curves,
        options.with_defaults,
        _look(options),
        options.against,
    )
    cases = _viewed_cases(options)
    if options.frame:  # as a bookmark, so that even the first frame counts as chosen
        cases = [
            case.with_setup(bookmarks=(*case.experiment.bookmarks, case.experiment.frame)) for case in cases
        ]
    with progress_bar("Reporting") as progress:
        made = write_report(
            cases,
            options.out,
            chosen,
            read=options.paths,
            scheduler=options.scheduler,
            force=options.force,
            progress=progress,
        )
    for verdict in made.verdicts:
        print(verdict)
    tell([*made.notices, f"Wrote {options.out / made.page.name}."])


def reproduce(options: Namespace) -> None:
    from mogstudio.publishing.reports import reproduction  # here, since SciPy is slow to import

    with progress_bar("Reproducing") as progress:
        tables, notices = reproduction.reproduce(
            chosen_cases(options), options.out, read=options.paths, force=options.force, progress=progress
        )
    for number, table in enumerate(tables, 1):
        print(f"Table {number}\n{table.text()}")
    tell([*notices, f"Wrote {options.out}."])


def copy_method(options: Namespace) -> None:
    from mogstudio.methods.new_method import new_method

    out = new_method(options.name, options.parent, options.out or f"{options.name}.py", force=options.force)
    tell([f'Wrote {out}. Open it in the window with: mogstudio --plugin "{out}"'])


def _look(options: Namespace) -> PrintStyle:
    sizes = {name: getattr(options, name) for name in ("width", "font_size") if getattr(options, name)}
    return PrintStyle(
        **sizes, zoom=getattr(options, "zoom", None), boxes=options.boxes, scores=options.show_f
    )


def _viewed_cases(options: Namespace) -> list[Case]:
    """A pane that lacks the chosen view shows its mask."""
    cases = chosen_cases(options)
    if not options.view:
        return cases
    panes = cases[0].experiment.panes
    views = list({view: None for pane in panes for view in views_of(pane, panes)})
    if options.view not in views:
        raise unknown_name("view", options.view, views)
    return [
        case.with_panes(replace(pane, view=options.view) for pane in case.experiment.panes) for case in cases
    ]


def _finished(cases: list[Case], *paths: object) -> None:
    tell(clip_notices(cases))
    tell(f"Wrote {path}." for path in paths if path)
