"""What was scored, in words, where that isn't each whole clip with its own truth."""

from collections.abc import Sequence
from pathlib import Path

from mogstudio.clips.scope import CleanStart
from mogstudio.common import counted, grouped
from mogstudio.experiments.cases import Case
from mogstudio.experiments.experiment import ClipSetup

_MOST_IN_A_NOTE = 3


def scored_part(setup: ClipSetup) -> str:
    """Each of the clip's settings that changes its scores. Empty if there is none."""
    scope, parts = setup.scope, []
    if scope.first is not None or scope.last is not None:
        parts.append(_frames(scope.first, scope.last))
    if scope.step != 1:
        parts.append(f"one frame in {scope.step}")
    if scope.crop:
        x, y, width, height = scope.crop
        parts.append(f"a crop of {width}×{height} at ({x}, {y})")
    if scope.scale != 1:
        parts.append(f"{100 * scope.scale:.3g} % size")
    if scope.ignore:
        parts.append(f"{counted(len(scope.ignore), 'region')} ignored")
    if scope.start_from:
        parts.append(f"a clean start from {_start(scope.start_from)}")
    if setup.channel:
        parts.append(f"channel {setup.channel}")
    if setup.levels:
        parts.append(f"levels {setup.levels[0]:g} to {setup.levels[1]:g}")
    if setup.truth:
        parts.append(f"the truth in {Path(setup.truth).name}")
    if setup.truth_background:
        parts.append(f"{setup.truth_background} as the truth's background")
    if setup.labels:
        parts.append("own labels as truth")
    return ", ".join(parts)


def scored_notices(cases: Sequence[Case]) -> list[str]:
    """A sentence for each group of clips with the same `scored_part`."""
    groups, notices = grouped(cases, lambda case: scored_part(case.experiment)), []
    groups.pop("", None)
    for part, group in groups.items():
        if len(group) == len(cases):
            notices.append(f"Scored with {part}.")
        else:
            names = ", ".join(f"{case.category}/{case.name}".lstrip("/") for case in group)
            notices.append(f"Scored {names} with {part}.")
    return notices


def scored_note(cases: Sequence[Case]) -> str:
    """One line for a table or a figure. Empty if the clips were scored whole."""
    notices = scored_notices(cases)
    if len(notices) > _MOST_IN_A_NOTE:
        return f"Scored with {len(notices)} different ranges or other settings, which the record lists."
    return " ".join(" ".join(notices).splitlines())


def _frames(first: int | None, last: int | None) -> str:
    if first is None:
        return f"frames up to {last}"
    return f"frames from {first}" if last is None else f"frames {first} to {last}"


def _start(start: CleanStart) -> str:
    if start.image:
        return Path(start.image).name
    if start.first is None and start.last is None:
        return "the median"
    return _frames(start.first, start.last)
