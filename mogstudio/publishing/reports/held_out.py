"""A report's scores are held out: no pane is scored on truth that steered the values it has there.

## Tuned methods in a report

A tuned pane has a †, and each caption says how it was held out.

- After cross-validation by video, the report scores each video with the values that were tuned without it,
  from the first seed, and lists them.
- After tuning on some of the clips, it leaves those clips out for all methods, so that every mean is over the
  same clips.
- After tuning on all of the clips, or if you have changed a cross-validated value, it leaves the pane out.

Panes with the same method and values make one column.

A curve along a cross-validated parameter is not a held-out score. It gives every video the same value of that
parameter, and its fold's values of the others. `sensitivity.pdf` marks the final value as "Tuned on all
videos". The tables use each fold's value, so they can differ from the curve at that mark.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from mogstudio.common import Row
from mogstudio.errors import InputError
from mogstudio.experiments.cases import Case
from mogstudio.experiments.experiment import Pane, qualified_name
from mogstudio.experiments.studies import Results

_HOW = "Cross-validate with tune --folds, or give clips that the tuning didn't see."


def held_out_part(cases: Sequence[Case]) -> tuple[list[Case], list[Case], list[str]]:
    """The cases without any pane that has no held-out clip; of those, the ones that every pane has held-out
    values for, each with these values; and notices."""
    if not any(pane.evidence for case in cases for pane in case.experiment.panes):
        return list(cases), list(cases), []
    with_truth = [case for case in cases if case.has_truth] or cases
    panes = dict.fromkeys(pane for case in cases for pane in case.experiment.panes if pane.evidence)
    usable = {pane.title for case in with_truth for pane in case.experiment.panes if case.held_out(pane)}
    notices = [
        f"{title} is left out, since it has no values that were tuned without these clips. {_HOW}"
        for title in dict.fromkeys(pane.title for pane in panes)
        if title not in usable
    ]
    cases = [
        case.with_panes(each for each in case.experiment.panes if each.title in usable) for case in cases
    ]
    scored, dropped = [], []
    for case in cases:
        held_out = [case.held_out(pane) for pane in case.experiment.panes]
        if usable and all(held_out):
            scored.append(case.with_panes(filter(None, held_out)))
        else:
            dropped.append(qualified_name(case.entry))
    if not scored:
        raise InputError(f"No clip here was held out from the tuning of these methods. {_HOW}")
    if dropped:
        names = ", ".join(dropped)
        notices.append(f"Left out for all methods, since a method was tuned on their truth: {names}.")
    return cases, scored, notices


def held_out_note(cases: Sequence[Case]) -> str:
    """What the dagger means, for the cases that are scored. Empty if no pane has one."""
    tuned = [(case, pane) for case in cases for pane in case.experiment.panes if pane.evidence]
    if any(pane.evidence.of(case.as_seen) for case, pane in tuned):
        return "† Cross-validated: each video is scored with values that were tuned without it."
    return "† Tuned on other videos than these." if tuned else ""


def with_daggers(results: Results, names: Mapping[str, str]) -> Results:
    """For figures: with the tables' `names`, which have a dagger after each tuned pane's title."""

    def rows(own: list[Row]) -> list[Row]:
        return [row | {"title": names.get(row["title"], row["title"])} for row in own]

    def pane(own: Pane) -> Pane:
        return replace(own, label=f"{own.title}†") if own.evidence else own

    cases = [case.with_panes(map(pane, case.experiment.panes)) for case in results.cases]
    return replace(results, cases=cases, rows=rows(results.rows), overall=rows(results.overall))
