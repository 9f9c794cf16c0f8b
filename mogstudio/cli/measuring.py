"""`score`, `sweep`, `tune` and `compare`.

## JSON

`score --json` and `sweep --json` print one object with three lists. An undefined metric is `null`.

- `results` (each clip with each method or setting): `clip`, `category`, `method`, `title`, `params`,
  `frames`, `tp`, `fp`, `fn`, `tn`, `errors`, `shadow_errors`, `true_shadows`, `marked_shadows`,
  `found_shadows` and the metrics.
- `categories` (each category with each method or setting): `category`, `method`, `title`, `params` and the
  metrics.
- `overall` (each method or setting): `method`, `title`, `params` and the metrics.

The metrics are `precision`, `recall`, `f_measure`, `accuracy`, `specificity`, `fpr`, `fnr`, `pwc`,
`shadow_rate` and `ms_per_frame`. A row or mean that lacks some frames or clips also has `partial`.

`tune --json` prints `split`, `trials`, `seed`, `seeds`, `bounds`, `verdicts` and two lists.

- `results` (each method, before and after): `method`, `title`, `stage`, `tuning_f`, `held_out_f`, `params`;
  after tuning, `change`; with several seeds, `seeds_mean` and `seeds_sd`.
- `videos` (each method, clip and seed): `clip`, `category`, `method`, `title`, `seed`, `fold`, `part`,
  `start_f`, `tuned_f`, `params`.

`mark --json` prints a list, with `file` and `mistakes` for each file.
"""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from mogstudio.cli.choices import chosen_cases
from mogstudio.cli.commands import UsageError
from mogstudio.cli.output import print_json, progress_bar, tell
from mogstudio.common import counted
from mogstudio.errors import InputError, unknown_name
from mogstudio.evaluation.sweeps import values_from_text
from mogstudio.evaluation.tuning import TRIALS
from mogstudio.experiments.cases import combined
from mogstudio.experiments.file import save_experiment
from mogstudio.experiments.studies import Results, compare_case, score_cases, sweep_cases
from mogstudio.experiments.tuning_study import Tuning, tune_cases
from mogstudio.publishing.exports.destinations import check_format, check_free
from mogstudio.publishing.exports.plots import check_plottable, export_sweep_plot
from mogstudio.publishing.exports.printing import check_figure_paths
from mogstudio.publishing.exports.text import check_table_path, export_table
from mogstudio.publishing.study_tables import brief, results_table, tuning_table, video_table

DIFFERENT = 3
"""The exit code of `compare` for methods that differ."""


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
    if options.video_table:
        check_table_path(options.video_table, options.force)
    cases = chosen_cases(options)
    if options.out:
        check_format(options.out, [".toml"])
        check_free([options.out], options.force)
        combined(cases)  # refuses now what can't be saved later
    elif options.beside:
        raise UsageError("--beside says what --out saves, so give --out FILE.toml too.")
    with progress_bar("Tuning") as progress:
        tuning = tune_cases(
            cases,
            vary=dict(pair for text in options.vary for pair in _bounds(text)),
            hold=[name for name, _ in options.set],
            trials=TRIALS if options.trials is None else options.trials,
            seed=options.seed,
            seeds=options.seeds,
            folds=options.folds,
            hold_out=options.hold_out,
            scheduler=options.scheduler,
            progress=progress,
        )
    if len(tuning.cases) > 1 and not options.json:
        print(video_table(tuning).text())
    _report(tuning, options, tuning.verdicts, **tuning.protocol)
    if options.out:
        save_experiment(tuning.beside if options.beside else tuning.experiment, options.out)
    if options.video_table:
        table = video_table(tuning)
        export_table(table, tuning.cases, options.video_table, force=options.force, **tuning.protocol)


def compare(options: Namespace) -> int:
    cases = chosen_cases(options)
    with progress_bar("Comparing") as progress:
        results = [compare_case(case, progress) for case in cases]
    pairs = list(zip(cases, results, strict=True))
    if options.json:
        print_json([{"clip": case.label, **result.as_dict()} for case, result in pairs])
    else:
        print("\n\n".join(f"{case.label}: {result}" for case, result in pairs))
    tell(notice for case in cases for notice in case.notices)
    return 0 if all(result.agree for result in results) else DIFFERENT


def mark(options: Namespace) -> int:
    """Prints each file with its wrong gaps. The exit code is 3 if there are any."""
    from mogstudio.lessons.lab.marking import mistakes_in

    files = [file for path in map(Path, options.paths) for file in _submissions(path)]
    if not files:
        raise InputError(f"There is no .py file in {', '.join(options.paths)}.")
    rows = []
    for file in files:
        mistakes = list(mistakes_in(file).values())
        rows.append({"file": str(file), "mistakes": mistakes})
        if not options.json:
            print(f"{file}: {'not right' if mistakes else 'all right'}", *mistakes, sep="\n  ", flush=True)
    right = sum(not row["mistakes"] for row in rows)
    if options.json:
        print_json(rows)
    else:
        print(f"All right: {right} of {counted(len(rows), 'file')}.")
    return 0 if right == len(rows) else DIFFERENT


def _submissions(path: Path) -> list[Path]:
    """Also A.PY and a.py.txt, as Windows may save them, but not the hidden files that a Mac adds."""
    if not path.is_dir():
        return [path]
    named = (file for file in path.rglob("[!.]*") if file.name.lower().endswith((".py", ".py.txt")))
    return sorted(filter(Path.is_file, named))


def _bounds(text: str) -> list[tuple[str, list[str] | None]]:
    """From "S", "S,T" or "S=5:40"."""
    name, sign, ends = text.partition("=")
    if not sign:
        return [(each.strip(), None) for each in text.split(",")]
    if ends.count(":") != 1:
        raise InputError(f"Tuning takes a parameter's name, or its bounds as in S=5:40, not {text!r}.")
    return [(name.strip(), ends.split(":"))]


def _check_tables(options: Namespace) -> None:
    for path in options.table:
        check_table_path(path, options.force)


def _report(
    results: Results | Tuning, options: Namespace, verdicts: Sequence[str] = (), **details: object
) -> None:
    """Printed first, so that a file that can't be written doesn't lose the numbers."""
    table = tuning_table(results) if isinstance(results, Tuning) else results_table(results)
    if options.json:
        print_json(results.to_json())
    else:
        print(brief(table).text(), end="", flush=True)
    tell([*results.notices, *verdicts])
    for path in options.table:
        export_table(table, results.cases, path, force=options.force, **details)
