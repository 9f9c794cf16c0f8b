"""The report's short form for scripts and notebooks."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from mogstudio.api import Methods, Values, cases_for
from mogstudio.clips.clip import Clip
from mogstudio.clips.scope import Scope
from mogstudio.common import Progress, no_progress
from mogstudio.experiments.cases import Target
from mogstudio.experiments.experiment import Experiment
from mogstudio.publishing.exports.printing import FONT_SIZE, PAGE_WIDTH, Look
from mogstudio.publishing.reports.options import ReportOptions
from mogstudio.publishing.reports.report import Report, write_report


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
) -> Report:
    """Write tables, statistics, figures and `index.html` into the folder `out`, as `mogstudio report` does.

    `vary` names the curves' parameters, with their values or None for the whole range. `against` names
    the method, or the pane's title, that each of the others is tested against.
    """
    several = [targets] if isinstance(targets, str | os.PathLike | Clip | Experiment) else list(targets)
    axes = vary if isinstance(vary, Mapping) else dict.fromkeys([vary] if isinstance(vary, str) else vary)
    options = ReportOptions(
        (metrics,) if isinstance(metrics, str) else tuple(metrics),
        decimals,
        by,
        {name: "" if values is None else ",".join(map(str, values)) for name, values in axes.items()},
        curves,
        with_defaults,
        Look(width, font_size, boxes=boxes, scores=show_f),
        against,
    )
    return write_report(
        cases_for(several, methods, params, scope, [masks] if masks else []),
        Path(out),
        options,
        read=[os.fspath(each) for each in several if isinstance(each, str | os.PathLike)],
        scheduler=scheduler,
        force=force,
        progress=progress,
    )
