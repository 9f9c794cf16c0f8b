"""Truth that the user paints, saved as it is made."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from mogstudio.clips.clip import BACKGROUND, FOREGROUND, OUTSIDE, SHADOW, UNKNOWN, Clip
from mogstudio.clips.limits import unreadable
from mogstudio.clips.readers.file_series import LABEL_MARKER, Listing
from mogstudio.clips.readers.images import ImageReader
from mogstudio.clips.truth.attach import WithTruth
from mogstudio.clips.truth.mask_files import wrong_size
from mogstudio.clips.truth.mask_values import exact_labels
from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.files import atomic_path

UNPAINTED = 1
"""In a draft, a pixel that the user has said nothing about."""
VALUES = (UNPAINTED, BACKGROUND, SHADOW, OUTSIDE, UNKNOWN, FOREGROUND)
VERSION = 1
FILE_NAME = re.compile(r"(gt|draft)([0-9]{6,})\.png")


class LabelStore:
    """Labels by frame number at the source's size. The folder is made by the first write.

    A done frame is `gt000470.png`. `drafts/` keeps each frame as painted, unpainted pixels included.
    One thread at a time may use a store; clips from `with_labels` are independent of it.
    """

    def __init__(self, folder: str | Path, width: int, height: int) -> None:
        self.folder, self.width, self.height = Path(folder).expanduser().absolute(), width, height
        self._check_folder()
        self._done, self._drafts = _load(self.folder), _load(self.folder / "drafts")

    @property
    def numbers(self) -> list[int]:
        """The frames with any labels, done or not, ascending."""
        return sorted(self._done.keys() | self._drafts.keys())

    @property
    def done_numbers(self) -> list[int]:
        return sorted(self._done)

    def is_done(self, number: int) -> bool:
        return number in self._done

    def blank(self) -> Array:
        return np.full((self.height, self.width), UNPAINTED, np.uint8)

    def get(self, number: int) -> Array | None:
        """(H, W) uint8 CDnet labels, and `UNPAINTED` where there are none. The caller may change it."""
        draft = (
            self._decoded(self._draft_path(number), self._drafts[number]) if number in self._drafts else None
        )
        if number not in self._done:
            return draft
        # The done file has the last word: it is written first, and other tools may have edited it.
        labels = self._truth(number, self._done[number])
        if draft is not None:
            labels[(draft == UNPAINTED) & (labels == BACKGROUND)] = UNPAINTED
        return labels

    def put(self, number: int, labels: Array) -> None:
        """Save a frame's labels. A frame that is done stays done."""
        if labels.shape != (self.height, self.width) or labels.dtype != np.uint8:
            raise InputError(
                f"Labels are uint8 {(self.height, self.width)}, not {labels.dtype} {labels.shape}."
            )
        if cv2.LUT(labels, np.isin(np.arange(256), VALUES, invert=True).astype(np.uint8)).any():
            raise InputError(f"Labels may only have the values {', '.join(map(str, sorted(VALUES)))}.")
        if number in self._done:
            self._write_done(number, labels)
        self._drafts[number] = self._write(self._draft_path(number), labels)

    def set_done(self, number: int, done: bool = True) -> None:
        """Only a done frame counts toward scores, and its unpainted pixels then count as background."""
        if done == self.is_done(number):
            return
        labels = self.get(number)
        if labels is None:
            labels = self.blank()
        self._drafts[number] = self._write(self._draft_path(number), labels)
        if done:
            self._write_done(number, labels)
        else:
            self._delete(self._done_path(number), self._done, number)

    def mark_empty(self, numbers: Iterable[int], labels: Array | None = None) -> list[int]:
        """Say that nothing moves in these frames. Frames with labels keep them; the rest are returned."""
        fresh = sorted(set(map(int, numbers)) - self._done.keys() - self._drafts.keys())
        if fresh:
            self._write_done(fresh[0], self.blank() if labels is None else labels)
            data, temporary = self._done[fresh[0]], self.folder / ".empty.png"
            # Waiting for the disk on each would take minutes. A power cut can leave these with no bytes,
            # which reads as an empty frame too.
            with self._changing():
                for number in fresh[1:]:
                    temporary.write_bytes(data)
                    temporary.replace(self._done_path(number))
                    self._done[number] = data
        return fresh

    def remove(self, number: int) -> None:
        self._delete(self._done_path(number), self._done, number)
        self._delete(self._draft_path(number), self._drafts, number)

    def _done_path(self, number: int) -> Path:
        return self.folder / f"gt{number:06d}.png"

    def _draft_path(self, number: int) -> Path:
        return self.folder / "drafts" / f"draft{number:06d}.png"

    def _decoded(self, path: Path, data: bytes) -> Array:
        image = ImageReader().decode(path, data)
        if image.shape[:2] != (self.height, self.width):
            raise self._wrong_size(path, image.shape[1], image.shape[0])
        return image

    def _truth(self, number: int, data: bytes) -> Array:
        if not data:
            return np.zeros((self.height, self.width), np.uint8)
        return exact_labels(self._decoded(self._done_path(number), data))

    def _wrong_size(self, path: Path, width: int, height: int) -> InputError:
        return InputError(
            f"The labels in {path} are {width}×{height}, but the frames are {self.width}×{self.height}."
        )

    def _check_folder(self) -> bool:
        """Whether the store is on disk yet. A folder that holds anything else is refused."""
        marker = self.folder / LABEL_MARKER
        if not self.folder.exists():
            return False
        listing = Listing(self.folder)
        if LABEL_MARKER not in listing.others:
            if listing.images or listing.videos or listing.folders:
                raise InputError(
                    f"{self.folder} holds other files, so labels can't go there. Choose a new folder."
                )
            return False
        try:
            saved = json.loads(marker.read_bytes())
            if saved["version"] > VERSION:
                raise InputError(f"The labels in {self.folder} need a newer mogstudio.")
            if (saved["width"], saved["height"]) != (self.width, self.height):
                raise self._wrong_size(self.folder, saved["width"], saved["height"])
        except (OSError, json.JSONDecodeError, UnicodeError, KeyError, TypeError) as error:
            raise InputError(f"Can't read {marker}, which describes the labels beside it.") from error
        return True

    def _write_done(self, number: int, labels: Array) -> None:
        plain = np.where(labels == UNPAINTED, np.uint8(BACKGROUND), labels)
        self._done[number] = self._write(self._done_path(number), plain)

    def _write(self, path: Path, image: Array) -> bytes:
        if not (self.folder / LABEL_MARKER).exists() and not self._check_folder():
            with atomic_path(self.folder / LABEL_MARKER) as temporary:
                temporary.write_text(
                    json.dumps({"version": VERSION, "width": self.width, "height": self.height})
                )
        data = cv2.imencode(".png", image)[1].tobytes()
        with atomic_path(path) as temporary:
            temporary.write_bytes(data)
        return data

    def _delete(self, path: Path, files: dict[int, bytes], number: int) -> None:
        if number in files:
            with self._changing():
                path.unlink(missing_ok=True)
            del files[number]

    @contextmanager
    def _changing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"Can't change the labels in {self.folder}: {error.strerror}.") from error


def _load(folder: Path) -> dict[int, bytes]:
    """Each frame's PNG. They are small, and the many empty frames share one copy."""
    files: dict[int, bytes] = {}
    shared: dict[bytes, bytes] = {}
    for name in Listing(folder).images if folder.is_dir() else ():
        if match := FILE_NAME.fullmatch(name):
            try:
                data = (folder / name).read_bytes()
            except OSError as error:
                raise unreadable(folder / name, error) from error
            files[int(match[2])] = shared.setdefault(data, data)
    return files


def with_labels(clip: Clip, store: LabelStore) -> Clip:
    """The clip with the store's done frames, as they are now, in place of its own truth for those frames."""
    if (store.width, store.height) != (clip.width, clip.height):
        raise wrong_size("label store", store.folder, (store.height, store.width), clip)
    painted = {}
    for number, data in store._done.items():
        index = bisect_left(clip.numbers, number)
        if index < len(clip) and clip.numbers[index] == number:
            painted[index] = data

    def labels(index: int) -> Array | None:
        return store._truth(clip.number(index), painted[index]) if index in painted else clip.truth(index)

    return WithTruth(clip, sorted({*clip.truth_indices, *painted}), labels)
