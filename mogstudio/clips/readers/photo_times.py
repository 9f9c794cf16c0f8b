"""When photos were taken, and their order when the camera's counter started again."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
from PIL.ExifTags import IFD, Base

from mogstudio.clips.readers.file_series import Series
from mogstudio.clips.readers.images import PILLOW_ERRORS, open_header, parse_exif
from mogstudio.common import Array


def photo_times(series: Series) -> Array | None:
    """Each file's EXIF time in seconds, if all have one."""
    times = []
    for path in series:
        if (taken := _taken(path)) is None:
            return None
        times.append(taken)
    return np.array(times)


def _taken(path: Path) -> float | None:
    try:
        if not (image := open_header(path)):
            return None
        with image:
            exif = image.getexif() if image.format == "TIFF" else parse_exif(image.info.get("exif", b""))
            details = exif.get_ifd(IFD.Exif)
        moment = datetime.strptime(details[Base.DateTimeOriginal].strip("\0 "), "%Y:%m:%d %H:%M:%S")
        fraction = float("0." + str(details.get(Base.SubsecTimeOriginal, "")).strip("\0 "))
    except (*PILLOW_ERRORS, AttributeError):
        return None
    return (moment - datetime(2000, 1, 1)).total_seconds() + fraction


def rolled_over(series: Series, times: Array | None) -> int:
    """The place of the first photo if the counter started again, as in 9999 and then 0001. Otherwise 0."""
    if not series.numbered or len(series) < 2:
        return 0
    steps, counter = np.diff(series.numbers), _counter(series)
    if times is None:
        # Without times, only a counter that stands at both of its ends, with a wide gap, is evidence.
        at_ends = counter >= 10_000 and series.numbers[0] <= 1 and series.numbers[-1] == counter - 1
        has_one_gap = np.count_nonzero(steps > 1) == 1 and steps.max() > counter / 2 + 1
        return int(steps.argmax()) + 1 if at_ends and has_one_gap else 0
    back = np.flatnonzero(np.diff(times) < 0)
    # A clock that is put back by an hour also makes a step back, but the last photo is then not the earlier.
    is_rollover = len(back) == 1 and times[-1] <= times[0] and series.numbers[-1] >= 0.9 * counter
    return int(back[0]) + 1 if is_rollover else 0


def unrolled(series: Series, first: int) -> Series:
    """The series from its first photo on, with numbers that go on past the counter's end."""
    counter, numbers = _counter(series), series.numbers
    return replace(
        series,
        names=series.names[first:] + series.names[:first],
        numbers=[*numbers[first:], *(number + counter for number in numbers[:first])],
        counter=counter,
    )


def _counter(series: Series) -> int:
    return int(10 ** len(str(series.numbers[-1])))
