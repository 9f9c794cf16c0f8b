"""The short forms for scripts and notebooks.

## In short

`import mogstudio` loads no Qt. Frames are `(H, W, 3)` uint8 RGB, and masks are `(H, W)` uint8 of 0 and 255.
Bad input raises `mogstudio.InputError`, a `ValueError` with a one-line message. `resources/notebooks` has an
example that goes from arrays to a figure.

```python
import mogstudio

clip = mogstudio.open_clip("demo:camouflage")  # or a video or folder, with truth=PATH if it isn't beside it
print(len(clip), clip[0].shape, clip.number(0))

model = mogstudio.create("proposed", S=15, alpha=0.1)
masks = model.apply_many(clip.read(0, 150))  # equal to 150 calls of apply, and faster
mask = model.apply(clip[150])
print(mogstudio.count(mask, clip.truth(150)).f_measure)

print(model.mixture(x=80, y=60).weights, model.background().shape, list(model.maps()))
```

`clip[i]` and `clip.truth(i)` count from 0. `clip.number(i)` is the frame's own number, which scopes, the
window and exported files use. `mogstudio.ArrayClip(frames, {index: truth})` makes a clip of arrays.
`model.maps()` has the maps that the panes can show, such as the number of components at each pixel.

### Part of a clip

A `Scope` chooses frames, a crop, a working resolution, regions to ignore and a clean start.

```python
scope = mogstudio.Scope(first=100, last=180, scale=0.5, start_from=mogstudio.CleanStart("frames", 0, 10))

for number, mask in mogstudio.masks(clip, "haque", {"S": 20}, scope):  # memory doesn't grow with the clip
    blobs = mogstudio.find_objects(mask)  # in the mask's coordinates

rows = mogstudio.objects(clip, "haque", {"min_blob": 20}, scope)  # in the source's coordinates
print(rows[-1]["frame"], rows[-1]["centroid_x"], rows[-1]["area"])

trace = mogstudio.trace(clip, "proposed", x=80, y=60, params={"S": 15}, scope=scope)
print(trace.k, trace.foreground, trace.components[-1].means, trace.why(40))
```

Masks hold 0 and 255. With `masks(..., keep_shadows=True)`, background that the method labels as shadow is
`mogstudio.SHADOW` (50), and the foreground is `mask == 255`. `scene-aware`, `zivkovic`, `mog2` and `knn` mark
shadows.

### Scores, sweeps and tuning

These take a path, an open clip or an experiment, or a list of them. A path may be a dataset's root.
[Scores](scores.md) has the rules, and [the command line](commands.md#json) has the fields of a row.

```python
results = mogstudio.score(clip, ["haque", "proposed"], {"S": 20, "proposed.alpha": 0.05}, scope)
print(results.rows[0]["f_measure"])  # also results.categories and results.overall
print(results.table().markdown())  # or .text() and .latex()

swept = mogstudio.sweep(clip, "proposed", {"S": [5, 15, 30], "th": [10, 300]}, scope=scope)
print(max(swept.rows, key=lambda row: row["f_measure"])["params"])

tuning = mogstudio.tune(clip, "haque", scope=scope, trials=9, seed=0)
best = tuning.methods[0].best
print(best.recipe.changes, best.tuning_f, best.held_out_f)
```

Rows are plain dictionaries, which `pandas.DataFrame` takes as they are. `score(path, masks=DIR)` scores
another program's results. All three accept `scheduler=ADDRESS`, and a `progress(done, total)` that may raise
`mogstudio.Cancelled`.

`tune` takes [folds, a named split, seeds and bounds](scores.md#tuning). A clip's notices, such as one about
damage to its file, are Python warnings. `mogstudio.report(targets, out)` writes [the
report](scores.md#the-report).

### Notebooks

Scores, sweeps, tuning results and traces show as tables in Jupyter. Each has `.table()`, and `.plot()`, which
gives a Matplotlib figure.

```python
print(swept)  # one line, with the best setting
swept.plot().savefig("sweep.pdf")
trace.plot(40).savefig("pixel.png")  # the Gaussians at row 40, above the pixel's history
```

### Experiments

A `Recipe` is a method with all its values. A `Pane` adds a label, which becomes the `title` of its rows.
Either can stand for a method's name in `masks`, `objects`, `trace`, `score`, `sweep` and `tune`, and so can
the label of one of an experiment's panes.

```python
panes = (mogstudio.Pane(mogstudio.Recipe.of("haque")), mogstudio.Pane(best.recipe, label="Tuned"))
mogstudio.save_experiment(mogstudio.Experiment("demo:camouflage", scope=scope, panes=panes), "tuned.toml")

experiment = mogstudio.load_experiment("tuned.toml")  # or a pack
print(mogstudio.score(experiment).table().text())
print(mogstudio.score(experiment, "Tuned").rows[0]["title"])
```

`Experiment(root)` covers a dataset. An experiment that is loaded from a file with [several
clips](files.md#several-clips) has them in `.dataset`, and its other fields are those of the clip that the
window opens first. If the file names a plugin that you [trust](rules.md#sharing-code), `load_experiment(path,
run_code=True)` runs it.
"""

import os
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from mogstudio.clips.clip import Clip
from mogstudio.clips.scope import Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress, Row, no_progress
from mogstudio.errors import InputError
from mogstudio.evaluation.search import Vary
from mogstudio.evaluation.splits import Folds
from mogstudio.evaluation.tuning import TRIALS
from mogstudio.experiments.cases import Case, Choice, Target, choose_panes, find_cases
from mogstudio.experiments.experiment import Experiment
from mogstudio.experiments.studies import clip_notices, compare_case, score_cases, sweep_cases
from mogstudio.experiments.tuning_study import tune_cases
from mogstudio.inspection import pixel_trace
from mogstudio.inspection.comparison import Comparison
from mogstudio.methods.readings import Trace
from mogstudio.publishing.exports.objects import object_rows
from mogstudio.publishing.exports.printing import FONT_SIZE, PAGE_WIDTH, PrintStyle
from mogstudio.publishing.notebooks import NotebookResults, NotebookTuning, PixelTrace
from mogstudio.publishing.reports.options import ReportOptions
from mogstudio.replay.stream import Stream

if TYPE_CHECKING:
    from mogstudio.publishing.reports.report import Report

Methods = Choice | Sequence[Choice]
Values = Mapping[str, object] | None
T = TypeVar("T")


def masks(
    target: Target,
    method: Choice,
    params: Values = None,
    scope: Scope | None = None,
    *,
    keep_shadows: bool = False,
) -> Iterator[tuple[int, Array]]:
    """Run a method over a clip, in flat memory.

    Args:
        target: A path, a `demo:` name, an open clip or an experiment, with one clip.
        method: A method's name or class, a `Recipe`, a `Pane`, or the label of a pane in the experiment.
        params: Values to lay over the methods' own. "S" goes to all that have it, and "proposed.S" to one.
        scope: The range, crop, scale and ignored regions, in place of the clip's own.
        keep_shadows: Whether the background that the method labels as shadow is `SHADOW` (50), and not 0.

    Returns:
        An iterator of each frame's own number and its mask, at the working resolution.
    """
    case = _one_case(target, method, params, scope)
    moments = Stream(case.scoped, keep_shadows=keep_shadows).run(case.recipes)
    return _warning([case], ((case.scoped.number(moment.index), moment.results[0]) for moment in moments))


def objects(target: Target, method: Choice, params: Values = None, scope: Scope | None = None) -> list[Row]:
    """Find the objects in a method's masks.

    Args:
        target: A path, a `demo:` name, an open clip or an experiment, with one clip.
        method: A method's name or class, a `Recipe`, a `Pane`, or the label of a pane in the experiment.
        params: Values to lay over the methods' own. "S" goes to all that have it, and "proposed.S" to one.
        scope: The range, crop, scale and ignored regions, in place of the clip's own.

    Returns:
        A dictionary for each blob of each frame, in the source's coordinates.
    """
    case = _one_case(target, method, params, scope)
    return _warning([case], [row for rows in object_rows(case) for row in rows])


def trace(
    clip: Target, method: Choice, x: int, y: int, params: Values = None, scope: Scope | None = None
) -> PixelTrace:
    """Follow one pixel's model through a clip.

    Args:
        clip: A path, a `demo:` name, an open clip or an experiment, with one clip.
        method: A method's name or class, a `Recipe`, a `Pane`, or the label of a pane in the experiment.
        x: The pixel's column in the source.
        y: Its row.
        params: Values to lay over the methods' own. "S" goes to all that have it, and "proposed.S" to one.
        scope: The range, crop, scale and ignored regions, in place of the clip's own.

    Returns:
        The pixel's value, label and model after each frame, with `table()` and `plot()`.
    """
    target = ScopedClip(clip, scope or Scope()) if isinstance(clip, Clip) else clip
    case = _one_case(target, method, params, scope)
    found = pixel_trace.trace(case.scoped.clip, case.recipes[0], x, y, scope=case.experiment.scope)
    heading = f"{case.experiment.panes[0].title} at pixel ({x}, {y}) of {case.name}"
    parts = {each.name: getattr(found, each.name) for each in fields(Trace)}
    return PixelTrace(
        **parts,
        heading=heading,
        numbers=case.scoped.numbers,
        keeps_samples=case.recipes[0].method.keeps_samples,
    )


def score(
    targets: Target | Iterable[Target],
    methods: Methods = (),
    params: Values = None,
    scope: Scope | None = None,
    *,
    masks: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> NotebookResults:
    """Score methods against the truth, on clips and dataset trees.

    Args:
        targets: A path to a clip or a dataset, an open clip, an experiment, or several of these.
        methods: One method or several. With none, the experiment's panes or the default methods.
        params: Values to lay over the methods' own. "S" goes to all that have it, and "proposed.S" to one.
        scope: The range, crop, scale and ignored regions, in place of the clip's own.
        masks: A folder of masks that another program made, to score like a method.
        scheduler: The address of a Dask scheduler that is to share the work.
        progress: Called with (done, total). It may raise `Cancelled`.

    Returns:
        `rows` for each clip and method, their means in `categories` and `overall`, `table()` and `plot()`.
    """
    cases = cases_for(targets, methods, params, scope, masks)
    return _warning(cases, NotebookResults(**vars(score_cases(cases, scheduler, progress))))


def sweep(
    targets: Target | Iterable[Target],
    methods: Methods,
    vary: Mapping[str, Iterable[object]],
    params: Values = None,
    scope: Scope | None = None,
    *,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> NotebookResults:
    """Score each combination of some parameters' values.

    Args:
        targets: A path to a clip or a dataset, an open clip, an experiment, or several of these.
        methods: One method or several. With none, the experiment's panes or the default methods.
        vary: Each parameter's values, by its name.
        params: Values to lay over the methods' own. "S" goes to all that have it, and "proposed.S" to one.
        scope: The range, crop, scale and ignored regions, in place of the clip's own.
        scheduler: The address of a Dask scheduler that is to share the work.
        progress: Called with (done, total). It may raise `Cancelled`.

    Returns:
        What `score` gives, with a row for each clip and combination.
    """
    cases = cases_for(targets, methods, params, scope)
    return _warning(cases, NotebookResults(**vars(sweep_cases(cases, vary, scheduler, progress))))


def tune(
    targets: Target | Iterable[Target],
    methods: Methods = (),
    params: Values = None,
    scope: Scope | None = None,
    *,
    vary: Vary = (),
    trials: int = TRIALS,
    seed: int = 0,
    seeds: int = 1,
    folds: Folds = None,
    hold_out: Collection[str] = (),
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> NotebookTuning:
    """Search for the best F, and report it also on frames or clips that the search didn't see.

    Args:
        targets: A path to a clip or a dataset, an open clip, an experiment, or several of these.
        methods: One method or several. With none, the experiment's panes or the default methods.
        params: Values to lay over the methods' own. "S" goes to all that have it, and "proposed.S" to one.
        scope: The range, crop, scale and ignored regions, in place of the clip's own.
        vary: The parameters to search, or else each number that `params` doesn't set. A dictionary also gives
            bounds, as in {"S": (5, 40), "T": None}.
        trials: How many settings a search tries.
        seed: The first search's seed.
        seeds: How many searches to make, each with its own seed.
        folds: A number of folds or "leave-one-out", to cross-validate over the clips.
        hold_out: The names of clips or categories that the search must not see.
        scheduler: The address of a Dask scheduler that is to share the work.
        progress: Called with (done, total). It may raise `Cancelled`.

    Returns:
        The tuned `panes` and `experiment`, the `verdicts`, `table()` and `plot()`.
    """
    cases = cases_for(targets, methods, params, scope)
    tuning = tune_cases(
        cases,
        vary=[vary] if isinstance(vary, str) else vary,
        hold=list(params or ()),
        trials=trials,
        seed=seed,
        seeds=seeds,
        folds=folds,
        hold_out=_names(hold_out),
        scheduler=scheduler,
        progress=progress,
    )
    return _warning(cases, NotebookTuning(**vars(tuning)))


def compare(
    target: Target,
    first: Choice,
    second: Choice,
    params: Values = None,
    scope: Scope | None = None,
    *,
    progress: Progress = no_progress,
) -> Comparison:
    """Compare two methods' labels on one clip.

    Args:
        target: A path, a `demo:` name, an open clip or an experiment, with one clip.
        first: A method's name or class, a `Recipe`, a `Pane`, or the label of a pane in the experiment.
        second: The other method.
        params: Values to lay over the methods' own. "S" goes to all that have it, and "proposed.S" to one.
        scope: The range, crop, scale and ignored regions, in place of the clip's own.
        progress: Called with (done, total). It may raise `Cancelled`.

    Returns:
        The share of labels that differ, and where the two first differ by more than rounding.
    """
    return compare_case(_only(cases_for(target, [first, second], params, scope), target), progress)


def report(
    targets: Target | Iterable[Target],
    out: str | os.PathLike[str],
    methods: Methods = (),
    params: Values = None,
    scope: Scope | None = None,
    *,
    masks: str | os.PathLike[str] | None = None,
    metrics: str | Sequence[str] = (),
    decimals: int = ReportOptions.decimals,
    by: str = "",
    vary: Mapping[str, Iterable[object] | None] | Sequence[str] = (),
    curves: bool = True,
    with_defaults: bool = False,
    against: str = "",
    width: float = PAGE_WIDTH,
    font_size: float = FONT_SIZE,
    boxes: bool = False,
    show_f: bool = False,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> "Report":
    """Write tables, statistics, figures and `index.html` into a folder, as `mogstudio report` does.

    Args:
        targets: A path to a clip or a dataset, an open clip, an experiment, or several of these.
        out: The report's folder.
        methods: One method or several. With none, the experiment's panes or the default methods.
        params: Values to lay over the methods' own. "S" goes to all that have it, and "proposed.S" to one.
        scope: The range, crop, scale and ignored regions, in place of the clip's own.
        masks: A folder of masks that another program made, to score like a method.
        metrics: The scores that get tables. The first also gets the test and the plots. The default is F.
        decimals: How many a table prints.
        by: "video" or "category" for only those tables.
        vary: The curves' parameters, with their values or None for the whole range.
        curves: False leaves out the curves, which take most of the time.
        with_defaults: Whether a method with changed values gets its defaults beside it.
        against: The method, or the pane's title, that each of the others is tested against.
        width: Of the figures, in inches.
        font_size: Of the figures, in points.
        boxes: Whether the masks' objects get boxes.
        show_f: Whether each mask has its frame's F-measure.
        scheduler: The address of a Dask scheduler that is to share the work.
        force: Whether to replace an earlier report.
        progress: Called with (done, total). It may raise `Cancelled`.

    Returns:
        The path of its `page`, its `results`, its `verdicts` and its `notices`.
    """
    from mogstudio.publishing.reports.report import write_report  # here, since SciPy is slow to import

    several = [targets] if isinstance(targets, str | os.PathLike | Clip | Experiment) else list(targets)
    axes = vary if isinstance(vary, Mapping) else dict.fromkeys(_names(vary))
    texts = {name: "" if values is None else ",".join(map(str, values)) for name, values in axes.items()}
    look = PrintStyle(width, font_size, boxes=boxes, scores=show_f)
    options = ReportOptions(_names(metrics), decimals, by, texts, curves, with_defaults, look, against)
    cases = cases_for(several, methods, params, scope, masks)
    read = [os.fspath(each) for each in several if isinstance(each, str | os.PathLike)]
    return write_report(
        cases, Path(out), options, read=read, scheduler=scheduler, force=force, progress=progress
    )


def _names(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _warning(cases: Sequence[Case], result: T) -> T:
    """Pass on what the clips had to say, such as damage or doubtful truth."""
    for notice in clip_notices(cases):
        warnings.warn(notice, stacklevel=3)
    return result


def cases_for(
    targets: Target | Iterable[Target],
    methods: Methods,
    params: Values,
    scope: Scope | None,
    masks: str | os.PathLike[str] | None = None,
) -> list[Case]:
    cases = [case.with_scope(scope) if scope else case for case in find_cases(targets)]
    chosen = methods if isinstance(methods, Iterable) and not isinstance(methods, str) else [methods]
    return choose_panes(cases, chosen, params, [masks] if masks else [])


def _only(cases: Sequence[Case], target: Target) -> Case:
    if len(cases) > 1:
        raise InputError(f"{target} holds {len(cases)} clips: give one.")
    return cases[0]


def _one_case(target: Target, method: Choice, params: Values, scope: Scope | None) -> Case:
    case = _only(cases_for(target, method, params, scope), target)
    if not case.recipes:
        raise InputError(f"{case.experiment.panes[0].title} is a pane of imported masks: give a method.")
    if len(case.recipes) > 1:
        raise InputError(
            f"The experiment has several panes of {method}: give one pane, or its label, as the method."
        )
    return case
