"""What stands in for OpenCV's capture device, so that no test opens a real one."""

import time

import numpy as np


class FakeDevice:
    """A noisy wall, with a red block from frame 10 on. Each frame carries its number in its first pixel."""

    def __init__(self, size=(48, 64), fps=100):
        self.count, self.released, self.plugged_in = 0, False, True
        self._interval = 1 / fps
        self._random = np.random.default_rng(2)
        self._wall = self._random.integers(90, 130, (*size, 3), np.uint8)

    def isOpened(self):
        return True

    def read(self):
        time.sleep(self._interval)
        if not self.plugged_in:
            return False, None
        frame = self._wall + self._random.integers(0, 3, self._wall.shape, np.uint8)
        if self.count >= 10:
            left = self.count % 40
            frame[20:36, left : left + 8] = 20, 20, 240
        frame[0, 0] = 0, *divmod(self.count, 256)
        self.count += 1
        return True, frame

    def release(self):
        self.released = True


def number_of(frame):
    return int(frame[0, 0, 1]) * 256 + int(frame[0, 0, 0])
