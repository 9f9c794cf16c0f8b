"""Recognising a clip after it has moved, to find the user's work on it. Saved work holds these values.

They come from a sample, so they never show that a clip is unchanged: `identity.py` does that.
"""

import json
from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from mogstudio.clips.clip import Clip
from mogstudio.clips.identity import short_digest
from mogstudio.clips.limits import unreadable
from mogstudio.clips.readers.sequence import DESCRIPTION
from mogstudio.clips.readers.stored import spread

SAMPLED_FRAMES = 16
SIZED_FILES = 5000
PIECE = 2**16
PIECES = 128


def likeness(clip: Clip, former_count: int = 0) -> str:
    """Sixteen hex digits from a sample of the frames. Names, dates, truth and levels play no part.

    Files are hashed as stored, so the result outlives any change in how they are decoded.
    """
    count, last = (former_count, former_count - 1) if former_count else (len(clip), clip.number(-1))
    header = f"{clip.width} {clip.height} {count} {clip.number(0)} {last}".encode()
    return short_digest(chain([header], _content(clip)))


def origin(clip: Clip) -> str:
    """The likeness of this clip or, for the frames in a pack, of the clip that they were taken from."""
    if clip.files:
        with suppress(OSError, ValueError, LookupError, TypeError):
            return str(json.loads(clip.files[0].with_name(DESCRIPTION).read_bytes())["origin"])
    return likeness(clip)


def file_digests(clip: Clip, names: Container[str] | None = None) -> dict[str, str]:
    """Digests by name of some files of an image sequence: a sample, or those of `names` that it has."""
    if len(clip.files) < 2:
        return {}
    if names is None:
        files = [clip.files[index] for index in spread(len(clip.files), SAMPLED_FRAMES)]
    else:
        files = [path for path in clip.files if path.name in names]
    digests = {}
    for path in files:
        with suppress(OSError):
            digests[path.name] = short_digest(_pieces(path, 4))
    return digests


def _content(clip: Clip) -> Iterator[bytes]:
    if not clip.files:
        yield from (clip[index].tobytes() for index in spread(len(clip), SAMPLED_FRAMES))
        return
    try:
        sizes = [clip.files[index].stat().st_size for index in spread(len(clip.files), SIZED_FILES)]
        yield str(sizes).encode()
        sample = spread(len(clip.files), SAMPLED_FRAMES)
        for index in sample:
            yield from _pieces(clip.files[index], PIECES // len(sample))
    except OSError as error:
        raise unreadable(error.filename or clip.name, error) from error


def _pieces(path: Path, most: int) -> Iterator[bytes]:
    with path.open("rb") as file:
        for place in spread(path.stat().st_size // PIECE + 1, most):
            file.seek(place * PIECE)
            yield file.read(PIECE)
