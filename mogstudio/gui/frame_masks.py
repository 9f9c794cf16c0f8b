"""Exact masks at chosen frames of the open clip, for features that show more than the playhead's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Progress
from mogstudio.replay.engine.masks_at_frames import FrameMask
from mogstudio.replay.engine.replay import Replay
from mogstudio.replay.sources import MaskSource


@dataclass(frozen=True, eq=False)
class FrameMasks:
    """For a task's thread. It stays with its clip when the session moves on."""

    _replay: Replay
    clip: ScopedClip

    def at(
        self, sources: Sequence[MaskSource], indices: Sequence[int], progress: Progress
    ) -> Iterator[FrameMask]:
        return self._replay.masks_at(self.clip, sources, indices, progress)

    def wait_for_panes(self, sources: Sequence[MaskSource], index: int, progress: Progress) -> None:
        """The panes' own runs are on their way to this frame, and waiting beats running twice."""
        self._replay.wait_for(self.clip, sources, index, progress)
