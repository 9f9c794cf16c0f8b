"""From the options that commands share to the cases that they work on."""

from argparse import Namespace
from dataclasses import replace
from itertools import cycle
from typing import Any

from mogstudio.errors import InputError
from mogstudio.experiments.cases import Case, choose_panes, find_cases
from mogstudio.experiments.presets import apply_preset
from mogstudio.publishing.exports.destinations import protect_inputs


def clip_cases(options: Namespace) -> list[Case]:
    """Options are laid over what an experiment file says."""
    cases = find_cases(options.paths)
    given = {name: value for name, value in vars(options).items() if value is not None}
    names = ("truth", "labels", "levels", "fps", "channel", "truth_background")
    own = {name: given[name] for name in names if name in given}
    if len(cases) > 1 and own.keys() & {"truth", "labels"}:
        raise InputError(f"--truth and --labels are for one clip, and here are {len(cases)}.")
    scope: dict[str, Any] = {
        name: given[name] for name in ("step", "crop", "scale", "start_from") if name in given
    }
    if options.range:
        scope["first"], scope["last"] = options.range
    if options.ignore:
        scope["ignore"] = tuple(options.ignore)
    frames = given.get("frame") or [None]
    if len(frames) > 1 and len(cases) == 1:
        own["bookmarks"], frames = tuple(frames[1:]), frames[:1]
    if len(frames) not in (1, len(cases)):
        raise InputError(
            f"Give --frame once, or once for each of the {len(cases)} clips, not {len(frames)} times."
        )
    return [
        case.with_setup(
            **own,
            scope=replace(case.experiment.scope, **scope),
            frame=case.experiment.frame if frame is None else frame,
        )
        for case, frame in zip(cases, cycle(frames))
    ]


def chosen_cases(options: Namespace) -> list[Case]:
    cases = choose_panes(clip_cases(options), options.method, masks=getattr(options, "masks", ()))
    if options.preset:
        cases = [case.with_panes(apply_preset(case.experiment, options.preset).panes) for case in cases]
    cases = choose_panes(cases, params=dict(options.set))
    outputs = [getattr(options, name, None) for name in ("out", "objects", "plot", "video_table")]
    outputs += getattr(options, "table", ())
    protect_inputs(filter(None, outputs), cases, [*options.paths, *options.plugin])
    return cases


def only(cases: list[Case], purpose: str) -> Case:
    if len(cases) > 1:
        raise InputError(f"{purpose} is for one clip, and here are {len(cases)}.")
    return cases[0]
