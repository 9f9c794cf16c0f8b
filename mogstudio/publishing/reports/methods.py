"""Which panes a report compares, and along which parameters it draws their curves."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from mogstudio.clips.readers.file_series import RESULTS_RECORD
from mogstudio.common import Progress, share_of
from mogstudio.errors import InputError, unknown_name
from mogstudio.evaluation.sweeps import spread, values_from_text
from mogstudio.experiments.cases import Case
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.pane_names import by_title, method_name, pane_folders, pane_titles
from mogstudio.methods.parameters import Parameter, Value
from mogstudio.methods.recipe import Recipe, extends
from mogstudio.publishing.exports.masks import check_mask_folders, masks_record, write_masks
from mogstudio.publishing.reports.options import ReportOptions
from mogstudio.replay.sources import ImportedMasks

CURVE_POINTS = 9
MASKS_FOLDER = "masks"
_THRESHOLDS = ("S", "D", "epsilon")


def chosen(cases: Sequence[Case], options: ReportOptions) -> tuple[list[Case], list[str]]:
    """The cases with the panes that all of them have and any defaults that are asked for, and notices."""
    if any(set(case.recipes) != set(cases[0].recipes) for case in cases):
        raise InputError("A report compares the same methods and values on every clip, and these differ.")
    titled = [by_title(case.experiment.panes) for case in cases]
    shared = set(titled[0]).intersection(*titled)
    kept = [
        case.with_panes(pane for title, pane in own.items() if title in shared)
        for case, own in zip(cases, titled, strict=True)
    ]
    if not shared:
        raise InputError("No pane has masks for every clip: name a method.")
    partial = dict.fromkeys(title for own in titled for title in own if title not in shared)
    notices = [f"{title} is left out, since only some clips have it." for title in partial]
    kept = list(map(_with_defaults, kept)) if options.with_defaults else kept
    panes = kept[0].experiment.panes
    for place, title in enumerate(pane_titles(panes)):
        if _is_repeat(panes, place):
            notices.append(f"{title} is left out, since another pane has the same method and values.")
    return list(map(_each_once, kept)), notices


def _is_repeat(panes: Sequence[Pane], place: int) -> bool:
    """Of equal panes the first stays, and one that wasn't tuned comes before one that was."""
    same = [other for other, pane in enumerate(panes) if pane.source == panes[place].source]
    return place != min(same, key=lambda other: bool(panes[other].evidence))


def _each_once(case: Case) -> Case:
    """A tuned pane gets a label of its own, which stays when the pane gets a fold's values."""
    given = case.experiment.panes
    kept = by_title([pane for place, pane in enumerate(given) if not _is_repeat(given, place)]).items()
    return case.with_panes(replace(pane, label=title) if pane.evidence else pane for title, pane in kept)


def _with_defaults(case: Case) -> Case:
    """Before each pane with changed values, its method's defaults with the same filters."""
    panes: list[Pane] = []
    for pane in case.experiment.panes:
        if recipe := pane.recipe:
            default = recipe.with_values({each.name: each.default for each in recipe.method.parameters})
            if default not in (*case.recipes, *(each.recipe for each in panes)):
                panes.append(Pane(default, f"{recipe.method.title}, default", pane.view))
                how = "tuned" if pane.evidence else "changed"
                pane = replace(pane, label=pane.label or f"{pane.title}, {how}")
        panes.append(pane)
    return case.with_panes(panes)


def printed_names(panes: Sequence[Pane]) -> dict[str, str]:
    """By title. A method's panes stand together with its defaults first, and a tuned one has a dagger."""
    methods = [method_name(pane) for pane in panes]

    def place(titled: tuple[str, Pane]) -> tuple[int, bool]:
        pane = titled[1]
        return methods.index(method_name(pane)), bool(pane.recipe and pane.recipe.changes)

    ordered = sorted(by_title(panes).items(), key=place)
    return {title: f"{title}†" if pane.evidence else title for title, pane in ordered}


def run_once(
    cases: Sequence[Case], stored: Sequence[Case], keep_shadows: bool, force: bool, progress: Progress
) -> list[str]:
    """Write the masks that `stored` has in place of methods of `cases`, and return notices.

    Masks that are there already, from the same frames, values and code and with the same labels, are kept.
    """
    runs = [
        (case.with_panes([Pane(pane.source)]), masks.title, Path(masks.source.path))
        for case, other in zip(cases, stored, strict=True)
        for pane, masks in zip(case.experiment.panes, other.experiment.panes, strict=True)
        if pane.recipe and isinstance(masks.source, ImportedMasks)
    ]
    for position, (case, _, place) in enumerate(runs):
        if case.has_truth and not _is_stored(case, place, keep_shadows):
            check_mask_folders([place], force, [case])
            write_masks(
                case, place, [place], share_of(progress, position, len(runs)), keep_shadows=keep_shadows
            )
    return [
        f"{title} can't be seeded, so two runs of it may differ. It was run once, into "
        f"the folder {MASKS_FOLDER}, and all its numbers and pictures come from those masks."
        for title in dict.fromkeys(title for _, title, _ in runs)
    ]


def with_stored_masks(case: Case, report: Path) -> Case:
    """With a folder of masks in place of each method that can't be seeded."""
    panes, stored = case.experiment.panes, []
    for pane, title, name in zip(panes, pane_titles(panes), pane_folders(panes), strict=True):
        tree = report / MASKS_FOLDER / name
        masks = replace(pane, source=ImportedMasks(str(tree / case.entry.folder)), label=title)
        stored.append(pane if _repeatable(pane) else replace(masks, tree="" if case.alone else str(tree)))
    return case.with_panes(stored)


def curve_plan(panes: Sequence[Pane], options: ReportOptions) -> list[tuple[Pane, str, list[Value]]]:
    """Each curve's pane, parameter and values. A pane's first one is for the precision-recall plot."""
    titled = [replace(pane, label=title) for title, pane in by_title(panes).items() if _repeatable(pane)]
    methods = [(pane, pane.recipe) for pane in titled if pane.recipe]
    known = [key for _, each in methods for name in each.params for key in (name, f"{each.name}.{name}")]
    for key in options.vary:
        if key not in known:
            raise unknown_name("parameter", key, known) if known else InputError(f"No method can vary {key}.")
    plan = []
    for pane, recipe in methods if options.curves else ():
        asked = {key.removeprefix(f"{recipe.name}."): text for key, text in options.vary.items()}
        asked = {name: text for name, text in asked.items() if name in recipe.params}
        usual = _usual_parameters(recipe, [other for _, other in methods if extends(recipe, other)])
        for name, text in (asked or dict.fromkeys(usual, "")).items():
            parameter = recipe.parameters[name]
            values = values_from_text(parameter, text) if text else spread(parameter, CURVE_POINTS)
            plan.append((pane, name, list(dict.fromkeys([*values, parameter.default, recipe.params[name]]))))
    return plan


def centre(panes: Sequence[Pane], name: str) -> str:
    """The title of the pane that has this title, or is the only one of this method. Empty for no name."""
    titles = pane_titles(panes)
    if not name or name in titles:
        return name
    found = [title for pane, title in zip(panes, titles, strict=True) if method_name(pane) == name]
    if len(found) > 1:
        raise InputError(f"{len(found)} panes have the method {name}. Name one: {'; '.join(found)}.")
    if not found:
        raise unknown_name("method in this report", name, [*map(method_name, panes), *titles])
    return found[0]


def _usual_parameters(recipe: Recipe, parents: Sequence[Recipe]) -> list[str]:
    """The method's threshold, or else its first number. For a user's copy, also the numbers that it adds."""

    def is_threshold(parameter: Parameter) -> bool:
        return parameter.name in _THRESHOLDS or "threshold" in parameter.name.lower()

    numbers = [each for each in recipe.method.parameters if each.numeric and each.default is not None]
    added = [each for each in numbers if parents and not any(each.name in other.params for other in parents)]
    return [each.name for each in [*filter(is_threshold, numbers), *numbers][:1] + added]


def _repeatable(pane: Pane) -> bool:
    return pane.recipe is None or pane.recipe.method.repeatable


def _is_stored(case: Case, folder: Path, keep_shadows: bool) -> bool:
    def cause_of_masks(text: str) -> Any:
        record = json.loads(text)
        for key in ("frame", "pixel", "pins", "bookmarks", "truth", "labels"):
            record["clips"][0]["experiment"].pop(key, None)
        record["clips"][0].pop("truth_fingerprint", None)
        return record

    with suppress(OSError, ValueError, LookupError, TypeError):
        stored = (folder / RESULTS_RECORD).read_text("utf-8")
        return cause_of_masks(stored) == cause_of_masks(masks_record(case, keep_shadows))
    return False
