"""Each frame's objects as rows, in the source's coordinates."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress, Row, no_progress, share_of
from mogstudio.evaluation.objects import Blob, blob_table
from mogstudio.experiments.cases import Case
from mogstudio.experiments.pane_names import pane_folders
from mogstudio.methods.compiling import kernel, lane_piece
from mogstudio.publishing.exports.record import csv_export
from mogstudio.publishing.tables import CsvWriter, csv_line
from mogstudio.replay.stream import Stream

OBJECT_COLUMNS = ("frame", "timestamp", "method", "object", *Blob._fields)


def export_objects(
    cases: Case | Sequence[Case], path: Path, *, force: bool = False, progress: Progress = no_progress
) -> None:
    """A CSV row for each blob in each frame of each pane."""
    cases = [cases] if isinstance(cases, Case) else cases
    with objects_file(path, cases, force) as writer:
        for position, case in enumerate(cases):
            with case.opened() as scoped:
                lines = ObjectLines(writer, case, scoped, several=len(cases) > 1)
                sources = [pane.source for pane in case.experiment.panes]
                share = share_of(progress, position, len(cases))
                for moment in Stream(scoped).run(sources, lines.of, share):
                    lines.write(moment.index, moment.results)


def objects_file(path: Path, cases: Sequence[Case], force: bool) -> AbstractContextManager[CsvWriter]:
    """With several clips, each row begins with its clip."""
    keys = ("category", "clip", *OBJECT_COLUMNS) if len(cases) > 1 else OBJECT_COLUMNS
    return csv_export(path, keys, cases, force)


class ObjectLines:
    """One clip's lines of an `objects_file`. A noisy mask has thousands, so kernels make them."""

    def __init__(self, writer: CsvWriter, case: Case, scoped: ScopedClip, several: bool) -> None:
        self._file, self._scoped = writer.file, scoped
        self._clip = [case.category, case.name] if several else []
        self._methods = pane_folders(case.experiment.panes)

    def of(self, mask: Array, truth: Array | None = None) -> str:
        """The objects' own columns, with a line break before each. Any thread may call it."""
        return _as_csv(_objects_in(mask, self._scoped)).tobytes().decode("ascii")

    def write(self, index: int, lines: Sequence[str | None]) -> None:
        """`lines` has the result of `of` for each pane."""
        for method, text in zip(self._methods, lines, strict=True):
            if text:
                start = csv_line([*self._clip, *_time_of(self._scoped, index), method])
                self._file.write(text.replace("\n", f"\r\n{start},")[2:] + "\r\n")


def object_rows(case: Case, progress: Progress = no_progress) -> Iterator[list[Row]]:
    panes = case.experiment.panes
    names, sources = pane_folders(panes), [pane.source for pane in panes]
    with case.opened() as scoped:
        for moment in Stream(scoped).run(sources, lambda mask, truth: _objects_in(mask, scoped), progress):
            for name, table in zip(names, moment.results, strict=True):
                start = *_time_of(scoped, moment.index), name
                yield [
                    dict(zip(OBJECT_COLUMNS, (*start, number, *map(int, box), x, y, int(area)), strict=True))
                    for number, (*box, x, y, area) in enumerate([] if table is None else table.tolist(), 1)
                ]


def _time_of(scoped: ScopedClip, index: int) -> tuple[int, float | None]:
    return scoped.number(index), round(scoped.timestamp(index), 6) if scoped.timed else None


def _objects_in(mask: Array, scoped: ScopedClip) -> Array:
    (left, top), (right, bottom) = scoped.to_source(0.0, 0.0), scoped.to_source(scoped.width, scoped.height)
    scales = (right - left) / scoped.width, (bottom - top) / scoped.height
    return _to_source(blob_table(mask), (left, top), scales)


@kernel
def _to_source(blobs: Array, origin: tuple[float, float], scales: tuple[float, float]) -> Array:
    """Changes a `blob_table` in place. A box grows to whole pixels, and a centroid keeps three decimals."""
    for blob in blobs:
        for axis in range(2):
            near = origin[axis] + blob[axis] * scales[axis]
            far = near + blob[2 + axis] * scales[axis]
            blob[axis] = np.floor(near + 1e-6)
            blob[2 + axis] = np.ceil(far - 1e-6) - blob[axis]
            # Scaling works on pixels' edges, and a centroid on their indices, which stand for their centres.
            blob[4 + axis] = (
                np.rint(1000 * (origin[axis] + (blob[4 + axis] + 0.5) * scales[axis] - 0.5)) / 1000
            )
        blob[6] = np.rint(blob[6] * scales[0] * scales[1])
    return blobs


_BREAK, _COMMA, _POINT, _ZERO = b"\n,.0"
_LONGEST_LINE = 128


@kernel
def _as_csv(blobs: Array) -> Array:
    """ASCII: for each blob a line break, its number from 1, and its fields as Python would print them."""
    text, end = np.empty(_LONGEST_LINE * len(blobs), np.uint8), 0
    for row in range(len(blobs)):
        text[end] = _BREAK
        end = _put_digits(text, end + 1, row + 1, 1)
        for field in range(7):
            text[end] = _COMMA
            whole = int(blobs[row, field])
            end = _put_digits(text, end + 1, whole, 1)
            if 4 <= field <= 5:
                text[end] = _POINT
                end = _put_digits(text, end + 1, int(1000 * (blobs[row, field] - whole) + 0.5), 3)
                while text[end - 1] == _ZERO and text[end - 2] != _POINT:
                    end -= 1
    return text[:end]


@lane_piece
def _put_digits(text: Array, start: int, number: int, least: int) -> int:
    """Returns where they end."""
    digits, limit = 1, 10
    while number >= limit or digits < least:
        digits, limit = digits + 1, 10 * limit
    rest, ten = np.uint64(number), np.uint64(10)  # unsigned division is much the quicker
    for place in range(start + digits - 1, start - 1, -1):
        text[np.uint64(place)] = np.uint64(_ZERO) + rest % ten
        rest //= ten
    return start + digits
