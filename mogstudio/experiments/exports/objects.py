"""Each frame's objects as rows, in the source's coordinates."""

from collections.abc import Iterator, Sequence
from math import ceil, floor
from pathlib import Path

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Progress, no_progress
from mogstudio.evaluation.objects import Blob, find_objects
from mogstudio.experiments.cases import Case
from mogstudio.experiments.exports.record import csv_export
from mogstudio.experiments.naming import pane_folders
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
    frame = {"frame": scoped.number(index), "timestamp": round(scoped.timestamp(index), 6), "method": method}
    return [
        {**frame, "object": number, **in_source(blob, scoped)._asdict()}
        for number, blob in enumerate(blobs, 1)
    ]


def in_source(blob: Blob, scoped: ScopedClip) -> Blob:
    left, top = scoped.to_source(blob.x, blob.y)
    right, bottom = scoped.to_source(blob.x + blob.width, blob.y + blob.height)
    # `to_source` works on pixels' edges, and a centroid on their indices, which stand for their centres.
    centre_x, centre_y = scoped.to_source(blob.centroid_x + 0.5, blob.centroid_y + 0.5)
    area = blob.area * (right - left) * (bottom - top) / (blob.width * blob.height)
    x, y = floor(round(left, 6)), floor(round(top, 6))
    width, height = ceil(round(right, 6)) - x, ceil(round(bottom, 6)) - y
    return Blob(x, y, width, height, round(centre_x - 0.5, 3), round(centre_y - 0.5, 3), round(area))
