"""Truth that the user paints, saved as it is made.

## Painted labels

Labels made in the studio go in a folder of their own, which can't be one that already holds other images.
Each change is written at once. `open_clip(path, labels=FOLDER)` uses the frames that are marked as done, in
place of the clip's own truth for those frames.

- `gt000470.png`: a done frame: CDnet labels at the source's size, with unpainted pixels as background, 170
  for Ignore and 85 for what a crop hid.
- `drafts/draft000470.png`: the frame as painted, with 1 for unpainted pixels; not scored.
- `mogstudio-labels.json`: the format's version, the frame size, and names and digests by which the frames are
  found again.
"""

import json
import re
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from secrets import token_hex

import cv2
import numpy as np

from mogstudio.clips.clip import BACKGROUND, FOREGROUND, OUTSIDE, SHADOW, UNKNOWN, Clip
from mogstudio.clips.identity import short_digest
from mogstudio.clips.limits import unreadable
from mogstudio.clips.readers.file_series import LABEL_MARKER, Listing
from mogstudio.clips.readers.images import ImageReader
from mogstudio.clips.truth.attach import WithTruth, contains
from mogstudio.clips.truth.label_marker import VERSION, LabelMarker
from mogstudio.clips.truth.mask_files import wrong_size
from mogstudio.clips.truth.mask_values import MaskStyle
from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.files import atomic_path

UNPAINTED = 1
"""In a draft, a pixel that the user has said nothing about."""
VALUES = (UNPAINTED, BACKGROUND, SHADOW, OUTSIDE, UNKNOWN, FOREGROUND)
FILE_NAME = re.compile(r"(gt|draft)([0-9]{6,})\.png")


FrameFiles = tuple[bytes | None, bytes | None]
"""A frame's done file and its draft."""


class LabelStore:
    """Labels by frame number at the source's size. The folder is made by the first write.

    A done frame is `gt000470.png`. `drafts/` keeps each frame as painted, unpainted pixels included.
    One thread at a time may use a store; clips from `with_labels` are independent of it. Several stores may
    share a folder: each writes only the pixels that it changed. Given the `clip`, labels follow their
    frames if those are now numbered or turned differently.
    """

    def __init__(self, folder: str | Path, width: int, height: int, clip: Clip | None = None) -> None:
        self.folder, self.width, self.height = Path(folder).expanduser().absolute(), width, height
        self._marker = LabelMarker(self.folder, width, height, clip)
        self._files = self._load()

    @property
    def numbers(self) -> list[int]:
        """The frames with any labels, done or not, ascending."""
        return sorted(self._files)

    def is_done(self, number: int) -> bool:
        return self._known(number)[0] is not None

    def blank(self) -> Array:
        return np.full((self.height, self.width), UNPAINTED, np.uint8)

    def get(self, number: int) -> Array | None:
        """(H, W) uint8 CDnet labels, and `UNPAINTED` where there are none. The caller may change it."""
        return self._labels(number, self._files[number]) if number in self._files else None

    def put(self, number: int, labels: Array, done: bool | None = None) -> None:
        """Save a frame's labels. Unless told otherwise, a frame that is done stays done.

        Only a done frame counts toward scores, and its unpainted pixels then count as background.
        """
        if labels.shape != (self.height, self.width) or labels.dtype != np.uint8:
            raise InputError(
                f"Labels are uint8 {(self.height, self.width)}, not {labels.dtype} {labels.shape}."
            )
        if cv2.LUT(labels, np.isin(np.arange(256), VALUES, invert=True).astype(np.uint8)).any():
            raise InputError(f"Labels may only have the values {', '.join(map(str, sorted(VALUES)))}.")
        self._save(number, labels, self.is_done(number) if done is None else done)

    def mark_empty(self, numbers: Iterable[int], labels: Array | None = None) -> list[int]:
        """Say that nothing moves in these frames. Frames with labels keep them; the rest are returned."""
        fresh = sorted(set(map(int, numbers)) - self._files.keys())
        if not fresh:
            return []
        self._marker.write()
        fresh = [number for number in fresh if not any(path.exists() for path in self._paths(number))]
        data = self._encoded(self.blank() if labels is None else labels, done=True)[0]
        assert data is not None
        temporary = self.folder / f".{token_hex(6)}.png"
        # Waiting for the disk on each would take minutes. A power cut can leave these with no bytes,
        # which reads as an empty frame too.
        with self._changing():
            for number in fresh:
                temporary.write_bytes(data)
                temporary.replace(self._paths(number)[0])
                self._files[number] = data, None
        return fresh

    def remove(self, number: int) -> None:
        if number in self._files:
            self._save(number, self.blank(), done=False, keep_blank=False)

    def files(self, numbers: Container[int]) -> Iterator[tuple[str, bytes]]:
        """The names and bytes of a new store that holds these frames, numbered and turned as they are now."""
        marker = {"version": VERSION, "width": self.width, "height": self.height}
        yield LABEL_MARKER, json.dumps(marker).encode()
        for number in filter(numbers.__contains__, self.numbers):
            for name, data in zip(_names(number), self._known(number), strict=True):
                if data and any(self._marker.turn):
                    yield name, _png(self._decoded(self.folder / name, data))
                elif data is not None:
                    yield name, data

    def is_stale(self) -> bool:
        """Whether the folder holds anything that this store didn't read or write."""
        self._marker.read()
        return self.folder.exists() and self._load() != self._files

    def _save(self, number: int, labels: Array, done: bool, keep_blank: bool = True) -> None:
        """A three-way merge, if the files are no longer as this store knew them."""
        self._marker.write()
        known, paths = self._known(number), self._paths(number)
        found = _read(paths[0]), _read(paths[1])
        files = own = self._encoded(labels, done) if keep_blank else (None, None)
        if found not in (known, (None, None)):
            changed = labels != self._as_painted(number, known)
            merged = np.where(changed, labels, self._as_painted(number, found))
            if done == self.is_done(number):  # Unchanged here, so the other store decides.
                done = found[0] is not None
            if keep_blank or not np.isin(merged, (UNPAINTED, OUTSIDE)).all():
                files = self._encoded(merged, done)
        # The done file comes first, because it has the last word. A frame that is reopened loses it last.
        for path, data in sorted(zip(paths, files, strict=True), key=lambda pair: pair[1] is None):
            if data is None:
                with self._changing():
                    path.unlink(missing_ok=True)
            else:
                with atomic_path(path) as temporary:
                    temporary.write_bytes(data)
        if keep_blank:
            self._files[number] = own
        else:
            del self._files[number]

    def _known(self, number: int) -> FrameFiles:
        return self._files.get(number, (None, None))

    def _paths(self, number: int) -> tuple[Path, Path]:
        done, draft = _names(self._marker.stored_number(number))
        return self.folder / done, self.folder / draft

    def _encoded(self, labels: Array, done: bool) -> FrameFiles:
        stored = self._marker.turn.undo(labels)
        plain = np.where(stored == UNPAINTED, np.uint8(BACKGROUND), stored)
        return _png(plain) if done else None, _png(stored)

    def _labels(self, number: int, files: FrameFiles) -> Array:
        done, draft = files
        painted = None if draft is None else self._decoded(self._paths(number)[1], draft)
        if done is None:
            return self.blank() if painted is None else painted
        # Other tools may have edited the done file.
        labels = self._truth(number, done)
        if painted is not None:
            labels[(painted == UNPAINTED) & (labels == BACKGROUND)] = UNPAINTED
        return labels

    def _as_painted(self, number: int, files: FrameFiles) -> Array:
        """A frame where nothing moves has no draft to say that its background was never painted."""
        labels = self._labels(number, files)
        if files[1] is None and np.isin(labels, (BACKGROUND, OUTSIDE)).all():
            labels[labels == BACKGROUND] = UNPAINTED
        return labels

    def _decoded(self, path: Path, data: bytes) -> Array:
        image = np.ascontiguousarray(self._marker.turn.apply(ImageReader().decode(path, data)))
        self._marker.check_size(path, image.shape[1], image.shape[0])
        return image

    def _truth(self, number: int, data: bytes) -> Array:
        if not data:
            return np.zeros((self.height, self.width), np.uint8)
        return MaskStyle().labels(self._decoded(self._paths(number)[0], data))

    def _load(self) -> dict[int, FrameFiles]:
        done, drafts = self._load_folder(self.folder), self._load_folder(self.folder / "drafts")
        return {number: (done.get(number), drafts.get(number)) for number in done | drafts}

    def _load_folder(self, folder: Path) -> dict[int, bytes]:
        """Each frame's PNG. They are small, and the many empty frames share one copy."""
        files: dict[int, bytes] = {}
        shared: dict[bytes, bytes] = {}
        for name in Listing(folder).images if folder.is_dir() else ():
            match = FILE_NAME.fullmatch(name)
            number = self._marker.frame_number(int(match[2])) if match else None
            if number is not None and (data := _read(folder / name)) is not None:
                files[number] = shared.setdefault(data, data)
        return files

    @contextmanager
    def _changing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"Can't change the labels in {self.folder}: {error.strerror}.") from error


def _names(number: int) -> tuple[str, str]:
    return f"gt{number:06d}.png", f"drafts/draft{number:06d}.png"


def _png(image: Array) -> bytes:
    return cv2.imencode(".png", image)[1].tobytes()


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise unreadable(path, error) from error


class WithLabels(WithTruth):
    def __init__(self, clip: Clip, store: LabelStore) -> None:
        self._store = store
        done = {number: data for number, (data, _) in store._files.items() if data is not None}
        self._painted = {
            clip.index(number): done[number] for number in done if contains(clip.numbers, number)
        }
        super().__init__(clip, sorted({*clip.truth_indices, *self._painted}))
        self.inputs += (store.folder,)
        painted = [(index, short_digest(data)) for index, data in sorted(self._painted.items())]
        self.identity = replace(clip.identity, labels=short_digest(repr(painted).encode()) if painted else "")

    def _labels(self, index: int) -> Array | None:
        if index in self._painted:
            return self._store._truth(self.number(index), self._painted[index])
        return self.clip.truth(index)


def with_labels(clip: Clip, store: LabelStore) -> Clip:
    """The clip with the store's done frames, as they are now, in place of its own truth for those frames."""
    if (store.width, store.height) != (clip.width, clip.height):
        raise wrong_size("label store", store.folder, (store.height, store.width), clip)
    return WithLabels(clip, store)
