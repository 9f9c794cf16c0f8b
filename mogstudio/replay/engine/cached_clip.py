"""A clip that takes the frames which a replay has decoded already."""

import numpy as np

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress, no_progress
from mogstudio.replay.engine.frames import Feed, FrameStore


class CachedClip(ScopedClip):
    """It still works after the replay has let them go."""

    def __init__(self, shown: ScopedClip, frames: FrameStore) -> None:
        super().__init__(shown.clip, shown.scope)
        self._shown, self._store = shown, frames
        if frames.fits:
            self.resident_bytes = len(self) * self.width * self.height * 3

    def read(self, start: int, stop: int) -> Array:
        if not (start < stop and self._store.at_hand(Feed(), start, stop - 1)):
            return super().read(start, stop)
        parts = []
        while start < stop:
            parts.append(self._store.following(Feed(), start)[: stop - start])
            start += len(parts[-1])
        return np.concatenate(parts)

    def starting_background(self, progress: Progress = no_progress) -> Array | None:
        return self._shown.starting_background(progress)
