"""Comparing two methods, for scripts and the command line."""

from mogstudio.api import Values, cases_for
from mogstudio.clips.scope import Scope
from mogstudio.common import Progress, no_progress
from mogstudio.errors import InputError
from mogstudio.experiments.cases import Case, Choice, Target
from mogstudio.inspection.comparison import Comparison, compare_recipes


def compare(
    target: Target,
    first: Choice,
    second: Choice,
    params: Values = None,
    scope: Scope | None = None,
    *,
    progress: Progress = no_progress,
) -> Comparison:
    """The share of labels that differ on one clip, and where the two first part by more than rounding."""
    cases = cases_for(target, [first, second], params, scope)
    if len(cases) > 1:
        raise InputError(f"{target} holds {len(cases)} clips: give one.")
    return compare_case(cases[0], progress)


def compare_case(case: Case, progress: Progress = no_progress) -> Comparison:
    if len(case.recipes) != 2:
        names = ", ".join(recipe.name for recipe in case.recipes)
        raise InputError(f"A comparison takes two different methods or panes. These were chosen: {names}.")
    with case.opened() as scoped:
        return compare_recipes(scoped, case.recipes[0], case.recipes[1], progress)
