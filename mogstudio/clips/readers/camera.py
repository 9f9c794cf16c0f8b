"""A live camera, and its last half minute as a clip.

## Camera

`camera:0` is the first camera. When processing is slower than the camera, frames are dropped and counted, so
the picture stays current. The last 30 seconds are kept, in at most 800 MiB. So frames with more pixels than
640×480 are scaled down. That recording is an ordinary clip, and saves without loss as FFV1 in `.mkv` (with
each frame's time) or `.avi`.

A camera that is missing, busy, not permitted or unplugged gets a message. Only on Linux does the message say
which of the first three it is. On macOS the window asks for permission first. The camera code has been tested
only with simulated devices.
"""

import os
import re
import sys
from collections import deque
from collections.abc import Callable, Sequence
from math import sqrt
from pathlib import Path
from threading import Condition, Thread
from time import monotonic
from typing import Any

import cv2
import numpy as np

from mogstudio.clips.clip import Clip
from mogstudio.clips.readers.images import swap_red_and_blue
from mogstudio.clips.readers.levels import to_rgb
from mogstudio.clips.source import Source
from mogstudio.common import Array
from mogstudio.errors import InputError

KEPT_SECONDS = 30
MOST_PIXELS = 640 * 480
MEMORY = 800 * 2**20
"""Enough for half a minute of `MOST_PIXELS` at 30 frames a second."""
FAILED_READS = 5
"""Cameras miss a frame now and then, above all as they start. This many in a row mean that it is gone."""
SILENT_SECONDS = 10
BUSY = "It may be busy: close other programs that use it."
PERMISSION = "Allow camera access in the system's privacy settings or, on Linux, join the video group."


class Recording(Clip):
    def __init__(self, name: str, frames: Sequence[tuple[float, Array]]) -> None:
        self.name, self._frames = name, frames
        self.height, self.width = frames[0][1].shape[:2]
        self.numbers = range(len(frames))
        self.resident_bytes = len(frames) * frames[0][1].nbytes
        self.set_times(np.array([time - frames[0][0] for time, _ in frames]))

    def _frame(self, index: int) -> Array:
        return self._frames[index][1].copy()


def open_capture(index: int) -> cv2.VideoCapture:
    """Windows' default back end, Media Foundation, can take 20 s to open, so DirectShow is tried first."""
    if sys.platform == "win32":
        device = cv2.VideoCapture(index, cv2.CAP_DSHOW)
        if device.isOpened():
            return device
        device.release()
    return cv2.VideoCapture(index)


class Camera:
    """Captures on its own thread until closed. Opening waits for the first frame, which can take seconds."""

    def __init__(
        self,
        index: int | str = 0,
        open_device: Callable[[int], Any] = open_capture,
        memory: int = MEMORY,
        clock: Callable[[], float] = monotonic,
    ) -> None:
        match = re.fullmatch(r"([0-9]{0,3})", Source.parse(str(index)).name)
        if not match:
            raise InputError(f"{index} is not a camera. Cameras are camera:0, camera:1 and so on.")
        self.index = int(match[1] or 0)
        self.name = f"Camera {self.index}"
        self.dropped = 0
        """How many frames `next_frame` has skipped in order to stay current."""
        self._changed, self._clock = Condition(), clock
        self._waiting, self._closed, self._lost = 0, False, False
        self._device = _open(self.index, open_device)
        first = self._read()
        if first is None:
            self._device.release()
            raise InputError(f"{self.name} gives no picture. {BUSY}")
        shrink = min(1, sqrt(MOST_PIXELS / (first.shape[0] * first.shape[1])))
        self.height, self.width = (max(1, int(side * shrink)) for side in first.shape[:2])
        most_frames = max(1, memory // (3 * self.width * self.height))
        self._ring: deque[tuple[float, Array]] = deque(maxlen=most_frames)
        self._keep(first)
        self._thread = Thread(target=self._capture, name="camera", daemon=True)
        self._thread.start()

    def next_frame(self, timeout: float | None = None) -> Array | None:
        """The newest frame not yet given, read-only RGB. None if none comes in time, or once closed."""
        with self._changed:
            wait = SILENT_SECONDS if timeout is None else min(timeout, SILENT_SECONDS)
            self._changed.wait_for(lambda: self._waiting or self._lost or self._closed, wait)
            if self._closed:
                return None
            if self._waiting:
                self.dropped, self._waiting = self.dropped + self._waiting - 1, 0
                return self._ring[-1][1]
            if self._lost or self._clock() - self._ring[-1][0] >= SILENT_SECONDS:
                raise InputError(f"{self.name} stopped sending pictures. It may have been unplugged.")
            return None

    def recording(self) -> Clip:
        """The last half minute, dropped frames included. It outlives the camera, and copies no frames."""
        with self._changed:
            return Recording(self.name, list(self._ring))

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._thread.join(timeout=1)  # A driver that hangs must not hold up the caller.

    def __enter__(self) -> "Camera":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read(self) -> Array | None:
        for _ in range(FAILED_READS):
            try:
                got, frame = self._device.read()
            except (cv2.error, OSError):
                got = False
            if got and frame is not None:
                return frame
            with self._changed:
                if self._changed.wait_for(lambda: self._closed, 0.05):
                    break
        return None

    def _keep(self, frame: Array) -> None:
        now = self._clock()
        if frame.shape[:2] != (self.height, self.width):
            frame = cv2.resize(frame, (self.width, self.height), interpolation=cv2.INTER_AREA)
        frame = to_rgb(swap_red_and_blue(frame), None)
        frame.flags.writeable = False
        with self._changed:
            self._ring.append((now, frame))
            while now - self._ring[0][0] > KEPT_SECONDS:
                self._ring.popleft()
            self._waiting += 1
            self._changed.notify_all()

    def _capture(self) -> None:
        try:
            while not self._closed and (frame := self._read()) is not None:
                self._keep(frame)
        finally:
            with self._changed:
                self._lost = True
                self._changed.notify_all()
            self._device.release()


def _open(index: int, open_device: Callable[[int], Any]) -> Any:
    try:
        device = open_device(index)
    except PermissionError as error:
        raise InputError(f"Using camera {index} is not permitted. {PERMISSION}") from error
    except (cv2.error, OSError) as error:
        raise InputError(_why_closed(index)) from error
    if not device.isOpened():
        device.release()
        raise InputError(_why_closed(index))
    return device


def _why_closed(index: int) -> str:
    """OpenCV gives no cause. Only Linux has a file to ask."""
    if sys.platform != "linux":
        return f"Camera {index} is missing, busy in another program, or not permitted. {PERMISSION}"
    node = Path(f"/dev/video{index}")
    if not node.exists():
        return f"Camera {index} was not found. Check that it is plugged in."
    if not os.access(node, os.R_OK | os.W_OK):
        return f"Using camera {index} is not permitted. {PERMISSION}"
    return f"Camera {index} won't open. {BUSY}"
