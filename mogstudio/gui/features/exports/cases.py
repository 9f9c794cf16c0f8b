"""The cases of a dataset, for scores, sweeps and exports."""

from collections.abc import Sequence

from mogstudio.errors import InputError
from mogstudio.experiments.cases import Case, find_cases
from mogstudio.experiments.experiment import Pane


def cases_below(root: str, panes: Sequence[Pane]) -> list[Case]:
    """The methods' panes on every clip of a dataset. Loaded masks belong to one clip, so they stay out."""
    methods = tuple(pane for pane in panes if pane.recipe)
    if not methods:
        raise InputError("Loaded masks belong to one clip. Add a method to run on the dataset.")
    return [case.with_panes(methods) for case in find_cases(root)]


def left_out(panes: Sequence[Pane]) -> list[str]:
    """What to tell the user about `cases_below`."""
    return [
        f"{pane.title} is left out, since its masks belong to one clip." for pane in panes if not pane.recipe
    ]
