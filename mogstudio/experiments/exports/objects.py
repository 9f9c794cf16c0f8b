"""Each frame's objects as rows, in the source's coordinates."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Progress, no_progress
from mogstudio.evaluation.objects import Blob, find_objects
from mogstudio.experiments.cases import Case
from mogstudio.experiments.exports.record import csv_export
from mogstudio.experiments.pane_names import pane_folders
from mogstudio.experiments.tables import Row
from mogstudio.replay.stream import Stream

OBJECT_COLUMNS = ("frame", "timestamp", "method", "object", *Blob._fields)


def export_objects(case: Case, path: Path, *, force: bool = False, progress: Progress = no_progress) -> None:
    """A CSV row for each blob in each frame of each pane."""
    with csv_export(path, OBJECT_COLUMNS, [case], force) as writer:
        for rows in object_rows(case, progress):
            writer.write(rows)


def object_rows(case: Case, progress: Progress = no_progress) -> Iterator[list[Row]]:
    panes = case.experiment.panes
    names, sources = pane_folders(panes), [pane.source for pane in panes]
    for moment in Stream(case.scoped).run(sources, lambda mask, truth: find_objects(mask), progress):
        for name, blobs in zip(names, moment.results, strict=True):
            yield rows_of(blobs or (), case.scoped, moment.index, name)


def rows_of(blobs: Sequence[Blob], scoped: ScopedClip, index: int, method: str) -> list[Row]:
    frame = scoped.number(index), round(scoped.timestamp(index), 6), method
    return [
        dict(zip(OBJECT_COLUMNS, (*frame, number, *values), strict=True))
        for number, values in enumerate(zip(*_in_source(blobs, scoped), strict=True), 1)
    ]


def _in_source(blobs: Sequence[Blob], scoped: ScopedClip) -> list[list[float]]:
    """A column for each field of `Blob`. A box grows to whole pixels."""
    x, y, width, height, centroid_x, centroid_y, area = (
        np.array(blobs, float).reshape(-1, len(Blob._fields)).T
    )
    near, far = np.array(scoped.to_source(x, y)), np.array(scoped.to_source(x + width, y + height))
    corner = np.floor(near.round(6)).astype(int)
    size = np.ceil(far.round(6)).astype(int) - corner
    # `to_source` works on pixels' edges, and a centroid on their indices, which stand for their centres.
    centroid = np.array(scoped.to_source(centroid_x + 0.5, centroid_y + 0.5)) - 0.5
    area = np.rint(area * (far - near).prod(axis=0) / (width * height)).astype(int)
    return [column.tolist() for column in (*corner, *size, *centroid.round(3), area)]
