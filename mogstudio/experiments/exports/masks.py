"""Masks as PNG files, in CDnet's results layout."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from mogstudio.common import Array, Progress, no_progress
from mogstudio.errors import InputError
from mogstudio.evaluation.objects import Blob, find_objects
from mogstudio.evaluation.progress import share_of
from mogstudio.experiments.cases import Case
from mogstudio.experiments.exports.destinations import check_free
from mogstudio.experiments.exports.objects import OBJECT_COLUMNS, rows_of
from mogstudio.experiments.exports.record import csv_export, record_of
from mogstudio.experiments.pane_names import distinct, folder_name, pane_folders
from mogstudio.experiments.tables import CsvWriter
from mogstudio.replay.stream import Stream

RECORD_NAME = "mogstudio.json"


def export_masks(
    cases: Sequence[Case],
    folder: Path,
    *,
    objects: Path | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> None:
    """Write `folder/[PANE/][CATEGORY/VIDEO/]bin000470.png`, and in the same pass the `objects` of one clip.

    PANE is there for several panes, and the clip's part for several clips.
    """
    if objects and len(cases) > 1:
        raise InputError(f"Objects are exported for one clip at a time, and here are {len(cases)}.")
    videos = distinct((_video_folder(case) for case in cases), "-") if len(cases) > 1 else [""]
    places = [
        [
            folder / (name if len(case.experiment.panes) > 1 else "") / video
            for name in pane_folders(case.experiment.panes)
        ]
        for case, video in zip(cases, videos, strict=True)
    ]
    for place in (place for each in places for place in each):
        check_free([place / RECORD_NAME, *_masks_in(place)[:1]], force)
    for position, case in enumerate(cases):
        with ExitStack() as stack:
            writer = (
                stack.enter_context(csv_export(objects, OBJECT_COLUMNS, cases, force)) if objects else None
            )
            stages = [stack.enter_context(_staged(place)) for place in places[position]]
            _write(case, stages, writer, share_of(progress, position, len(cases)))
            for pane, stage in zip(case.experiment.panes, stages, strict=True):
                record = record_of([case.with_panes([pane])], 2)
                (stage / RECORD_NAME).write_text(record, encoding="utf-8")


def mask_name(number: int) -> str:
    return f"bin{number:06d}.png"


def png_bytes(image: Array) -> bytes:
    return cv2.imencode(".png", image)[1].tobytes()


def _video_folder(case: Case) -> str:
    return "/".join(folder_name(part) for part in (case.category, case.name) if part)


def _write(case: Case, stages: list[Path], writer: CsvWriter | None, progress: Progress) -> None:
    def encode(mask: Array, truth: Array | None) -> tuple[bytes, list[Blob]]:
        return png_bytes(mask), find_objects(mask) if writer else []

    panes = case.experiment.panes
    names = pane_folders(panes)
    for moment in Stream(case.scoped).run([pane.source for pane in panes], encode, progress):
        for name, stage, result in zip(names, stages, moment.results, strict=True):
            if result:
                (stage / mask_name(case.scoped.number(moment.index))).write_bytes(result[0])
                if writer:
                    writer.write(rows_of(result[1], case.scoped, moment.index, name))


def _masks_in(folder: Path) -> list[Path]:
    return [path for path in folder.glob("bin*.png") if re.fullmatch(r"bin\d{6,}\.png", path.name)]


@contextmanager
def _staged(folder: Path) -> Iterator[Path]:
    """A hidden folder to fill. Its files then replace the masks in `folder`, and nothing else there."""
    try:
        nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
        with TemporaryDirectory(dir=nearest, prefix=".") as hidden:
            stage = Path(hidden, "masks")
            stage.mkdir()
            yield stage
            if not folder.exists():
                folder.parent.mkdir(parents=True, exist_ok=True)
                stage.rename(folder)
                return
            # The old masks go first and the record comes last, so that two runs are never found mixed.
            for old in (folder / RECORD_NAME, *_masks_in(folder)):
                old.unlink(missing_ok=True)
            for new in (*_masks_in(stage), stage / RECORD_NAME):
                new.replace(folder / new.name)
    except OSError as error:
        raise InputError(f"Can't write {folder}: {error.strerror or error}.") from error
