"""Masks as PNG files, in CDnet's results layout."""

import re
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import cv2

from mogstudio.clips.clip import SHADOW
from mogstudio.clips.readers.file_series import RESULTS_RECORD
from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress, no_progress, share_of
from mogstudio.errors import InputError
from mogstudio.experiments.cases import Case
from mogstudio.experiments.pane_names import pane_folders
from mogstudio.files import check_writable, replace_files, staging_folder
from mogstudio.publishing.exports.destinations import check_free, protect_inputs
from mogstudio.publishing.exports.mask_png import mask_png
from mogstudio.publishing.exports.objects import ObjectLines, objects_file
from mogstudio.publishing.exports.record import record_of
from mogstudio.publishing.tables import CsvWriter
from mogstudio.replay.stream import Stream


def export_masks(
    cases: Sequence[Case],
    folder: Path,
    *,
    objects: Path | None = None,
    keep_shadows: bool = False,
    force: bool = False,
    progress: Progress = no_progress,
) -> None:
    """Write `folder/[PANE/][CATEGORY/VIDEO/]bin000470.png`, and in the same pass the `objects`.

    PANE is there for several panes, and the clip's part for several clips.
    """
    places = mask_folders(cases, folder)
    check_mask_folders([place for each in places for place in each], force, cases)
    with ExitStack() as stack:
        writer = stack.enter_context(objects_file(objects, cases, force)) if objects else None
        for position, case in enumerate(cases):
            share = share_of(progress, position, len(cases))
            write_masks(
                case,
                folder,
                places[position],
                share,
                writer,
                several=len(cases) > 1,
                keep_shadows=keep_shadows,
            )


def mask_folders(cases: Sequence[Case], folder: Path) -> list[list[Path]]:
    """For each case, the place of each pane's masks."""
    videos = [case.entry.folder for case in cases] if len(cases) > 1 else [""]
    several_panes = any(len(case.experiment.panes) > 1 for case in cases)
    return [
        [folder / (name if several_panes else "") / video for name in pane_folders(case.experiment.panes)]
        for case, video in zip(cases, videos, strict=True)
    ]


def region_notices(cases: Sequence[Case]) -> list[str]:
    """Which clips of a dataset have ignored regions, since each clip has its own."""
    counts = [len(case.experiment.scope.ignore) for case in cases]
    if len(cases) == 1 or not any(counts):
        return []
    if all(counts) and len({case.experiment.scope.ignore for case in cases}) == 1:
        return [f"The same ignored regions apply to all {len(cases)} clips."]
    named = ", ".join(
        f"{case.entry.folder} ({count})" for case, count in zip(cases, counts, strict=True) if count
    )
    rest = f" Clips with none: {counts.count(0)} of {len(cases)}." if 0 in counts else ""
    return [f"Ignored regions: {named}.{rest}"]


def mask_name(number: int) -> str:
    return f"bin{number:06d}.png"


def png_bytes(image: Array) -> bytes:
    return cv2.imencode(".png", image)[1].tobytes()


def masks_record(case: Case, keep_shadows: bool) -> str:
    return record_of([case], 2, keep_shadows=True) if keep_shadows else record_of([case], 2)


def write_masks(
    case: Case,
    folder: Path,
    places: Sequence[Path],
    progress: Progress,
    writer: CsvWriter | None = None,
    several: bool = False,
    keep_shadows: bool = False,
) -> None:
    """Replace the masks in each pane's place below `folder`, all together, and nothing else there."""
    try:
        with staging_folder(folder) as stage, case.opened() as scoped:
            staged = [stage / place.relative_to(folder) for place in places]
            for pane, place in zip(case.experiment.panes, staged, strict=True):
                place.mkdir(parents=True, exist_ok=True)
                record = masks_record(case.with_panes([pane]), keep_shadows)
                (place / RESULTS_RECORD).write_text(record, encoding="utf-8")
            lines = ObjectLines(writer, case, scoped, several) if writer else None
            _fill(case, scoped, staged, lines, progress, keep_shadows)
            if folder.exists():
                replace_files(stage, folder, [old for place in places for old in _masks_in(place)])
            else:
                folder.parent.mkdir(parents=True, exist_ok=True)
                stage.rename(folder)
    except OSError as error:
        raise InputError(f"Can't write {folder}: {error.strerror or error}.") from error


def _fill(
    case: Case,
    scoped: ScopedClip,
    places: list[Path],
    lines: ObjectLines | None,
    progress: Progress,
    keep_shadows: bool,
) -> None:
    def encode(mask: Array, truth: Array | None) -> tuple[bytes, str]:
        png = mask_png(mask)
        if lines and keep_shadows:  # a shadow is no part of an object
            mask = cv2.threshold(mask, SHADOW, 255, cv2.THRESH_BINARY)[1]
        return png, lines.of(mask) if lines else ""

    stream = Stream(scoped, keep_shadows=keep_shadows)
    for moment in stream.run([pane.source for pane in case.experiment.panes], encode, progress):
        for place, result in zip(places, moment.results, strict=True):
            if result:
                (place / mask_name(scoped.number(moment.index))).write_bytes(result[0])
        if lines:
            lines.write(moment.index, [result and result[1] for result in moment.results])


def check_mask_folders(places: Sequence[Path], force: bool, cases: Sequence[Case]) -> None:
    protect_inputs((path for place in places for path in (place / RESULTS_RECORD, *_masks_in(place))), cases)
    for place in places:
        old = _masks_in(place)
        check_free([place / RESULTS_RECORD, *old[:1]], force)
        for path in old:
            try:
                path.replace(path)  # fails on Windows if the file is open
            except OSError:
                check_writable(path)


def _masks_in(folder: Path) -> list[Path]:
    with suppress(OSError):
        return [path for path in folder.iterdir() if re.fullmatch(r"bin\d{6,}\.png", path.name)]
    return []
