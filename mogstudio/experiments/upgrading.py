"""Bringing what mogstudio 0.1.0 saved into line with clips that are now read differently."""

from dataclasses import replace
from typing import TypeVar

from mogstudio.clips.clip import Clip
from mogstudio.clips.opening import open_clip
from mogstudio.errors import InputError
from mogstudio.experiments.experiment import ClipSetup

Setup = TypeVar("Setup", bound=ClipSetup)


def upgraded(setup: Setup) -> Setup:
    """A setup from a file of version 1, with its regions, pixels and frame numbers on the same things."""
    scope, start = setup.scope, setup.scope.start_from
    numbers = (scope.first, scope.last, *setup.bookmarks, *((start.first, start.last) if start else ()))
    names_frames = any(number is not None for number in numbers)
    names_pixels = scope.crop or scope.ignore or setup.pixel or setup.pins
    if not setup.source.is_path or not (names_frames or names_pixels or setup.frame):
        return setup
    try:
        clip = open_clip(setup.clip)
    except InputError:  # Reported when the clip is used.
        return setup
    if clip.former.renumbered and names_frames:
        raise InputError(
            f"Its frame numbers may mean other frames now: in mogstudio 0.1.0, {clip.former.renumbered}. "
            "Check them, and then change its first line to version = 2."
        )
    return _turned(_renumbered(setup, clip), clip)


def _renumbered(setup: Setup, clip: Clip) -> Setup:
    def now(number: int | None) -> int | None:
        return None if number is None else clip.former.number(number, clip.number(0))

    if not clip.former.counter:
        return setup
    scope, start = setup.scope, setup.scope.start_from
    first, last = now(scope.first), now(scope.last)
    if first is not None and last is not None and first > last:
        raise InputError(
            f"Its range from {scope.first} to {scope.last} crosses the place where the counter starts "
            f"again, and mogstudio 0.1.0 had the photos out of order. They now run from {clip.number(0)} to "
            f"{clip.number(-1)}: correct the range, and change its first line to version = 2."
        )
    start = start and replace(start, first=now(start.first), last=now(start.last))
    bookmarks = tuple(sorted(clip.former.number(each, clip.number(0)) for each in setup.bookmarks))
    setup = replace(setup, frame=now(setup.frame), bookmarks=bookmarks)
    return setup.with_scope(first=first, last=last, start_from=start)


def _turned(setup: Setup, clip: Clip) -> Setup:
    turn, scope = clip.former.turn, setup.scope

    def point(x: float, y: float) -> tuple[float, float]:
        x, y = (y, x) if turn.transposed else (x, y)
        return clip.width - x if turn.flip_columns else x, clip.height - y if turn.flip_rows else y

    def box(x: int, y: int, width: int = 1, height: int = 1) -> tuple[int, int, int, int]:
        (x0, y0), (x1, y1) = point(x, y), point(x + width, y + height)
        return int(min(x0, x1)), int(min(y0, y1)), int(abs(x1 - x0)), int(abs(y1 - y0))

    pixel, pins = setup.pixel and box(*setup.pixel)[:2], tuple(box(*pin)[:2] for pin in setup.pins)
    return replace(setup, pixel=pixel, pins=pins).with_scope(
        crop=scope.crop and box(*scope.crop),
        ignore=tuple(tuple(point(*corner) for corner in polygon) for polygon in scope.ignore),
    )
