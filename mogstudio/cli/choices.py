"""From the options that commands share to the cases that they work on."""

from argparse import Namespace
from collections.abc import Iterable
from dataclasses import replace
from itertools import cycle
from typing import Any

from mogstudio.errors import InputError
from mogstudio.experiments.cases import Case, choose_panes, find_cases
from mogstudio.experiments.clip_options import OWN_KEYS, READING_OPTIONS, SCOPE_OPTIONS, ClipOption
from mogstudio.experiments.presets import apply_preset
from mogstudio.publishing.exports.destinations import protect_inputs


def clip_cases(options: Namespace) -> list[Case]:
    """Options are laid over what an experiment file says."""
    cases = find_cases(options.paths)
    own, scope = _given(options, READING_OPTIONS), _given(options, SCOPE_OPTIONS)
    if len(cases) > 1 and own.keys() & OWN_KEYS:
        raise InputError(f"--truth and --labels are for one clip, and here are {len(cases)}.")
    if options.interval:
        own["fps"] = 1 / options.interval
    if options.range:
        scope["first"], scope["last"] = options.range
    frames = getattr(options, "frame", None) or [None]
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


def _given(options: Namespace, declared: Iterable[ClipOption]) -> dict[str, Any]:
    values = {each: value for each in declared if (value := getattr(options, each.key)) not in (None, [])}
    return {each.key: tuple(value) if each.repeatable else value for each, value in values.items()}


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
