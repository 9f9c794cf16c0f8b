"""`score`, `sweep` and `tune`."""

from argparse import Namespace
from dataclasses import replace

from mogstudio.cli.choices import chosen_cases
from mogstudio.cli.output import print_json, progress_bar, tell
from mogstudio.cli.parsers import UsageError
from mogstudio.errors import InputError, unknown_name
from mogstudio.evaluation.sweeps import values_from_text
from mogstudio.evaluation.tuning import TRIALS
from mogstudio.experiments.exports.destinations import check_format, check_free
from mogstudio.experiments.exports.printing import check_figure_paths
from mogstudio.experiments.exports.sweep_plots import check_plottable, export_sweep_plot
from mogstudio.experiments.exports.text import check_table_path, export_table
from mogstudio.experiments.file import save_experiment
from mogstudio.experiments.studies import Results, Tuning, score_cases, sweep_cases, tune_cases

_LEFT_TO_FILES = ("tp", "tn", "shadow_errors", "specificity", "fpr", "fnr")
"""Columns that would make the table too wide for a terminal."""


def score(options: Namespace) -> None:
    _check_tables(options)
    with progress_bar("Scoring") as progress:
        results = score_cases(chosen_cases(options), options.scheduler, progress)
    _report(results, options)


def sweep(options: Namespace) -> None:
    _check_tables(options)
    cases = chosen_cases(options)
    declared = {name: each for recipe in cases[0].recipes for name, each in recipe.parameters.items()}
    vary = {}
    for name, text in options.vary:
        if name not in declared:
            raise unknown_name("parameter", name, declared)
        if name in vary:
            raise UsageError(f"{name} is varied twice: give all its values in one --vary.")
        vary[name] = values_from_text(declared[name], text)
    if options.plot:
        check_plottable(list(vary))
        check_figure_paths([options.plot], options.force)
    with progress_bar("Sweeping") as progress:
        results = sweep_cases(cases, vary, options.scheduler, progress)
    _report(results, options)
    if options.plot:
        export_sweep_plot(results, options.plot, force=options.force)


def tune(options: Namespace) -> None:
    _check_tables(options)
    if options.out:
        check_format(options.out, [".toml"])
        check_free([options.out], options.force)
    vary = [name.strip() for names in options.vary for name in names.split(",")]
    if any("=" in name for name in vary):
        raise InputError("Tuning searches each parameter's whole range: give --vary only its name.")
    trials = TRIALS if options.trials is None else options.trials
    with progress_bar("Tuning") as progress:
        tuning = tune_cases(
            chosen_cases(options),
            vary=vary,
            hold=[name for name, _ in options.set],
            trials=trials,
            seed=options.seed,
            scheduler=options.scheduler,
            progress=progress,
        )
    _report(tuning, options, trials=trials, seed=options.seed, split=tuning.methods[0].split)
    if options.out:
        save_experiment(tuning.experiment, options.out)


def _check_tables(options: Namespace) -> None:
    for path in options.table:
        check_table_path(path, options.force)


def _report(results: Results | Tuning, options: Namespace, **details: object) -> None:
    """Printed first, so that a file that can't be written doesn't lose the numbers."""
    table = results.table()
    if options.json:
        print_json(results.to_json())
    else:
        columns = {key: heading for key, heading in table.columns.items() if key not in _LEFT_TO_FILES}
        print(replace(table, columns=columns).text(), end="", flush=True)
    tell(results.notices)
    for path in options.table:
        export_table(table, results.cases, path, force=options.force, **details)
