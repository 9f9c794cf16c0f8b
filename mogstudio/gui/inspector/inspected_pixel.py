"""What the inspector's pages are given to draw."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import GREY, Array
from mogstudio.experiments.experiment import Pixel
from mogstudio.inspection.component_tracks import ComponentTracks
from mogstudio.inspection.label_explanation import LabelExplanation
from mogstudio.methods.readings import Trace
from mogstudio.methods.recipe import Recipe

AUTO = "auto"
CHANNELS = {
    "red": np.array([1, 0, 0], np.float32),
    "green": np.array([0, 1, 0], np.float32),
    "blue": np.array([0, 0, 1], np.float32),
    "grey": np.array(GREY, np.float32),
}
"""Each blends the three channels' values, means, spreads and gates by these shares."""
COLOUR_CHANNELS = ("red", "green", "blue")
_MARGIN = 22


@dataclass(frozen=True, eq=False)
class InspectedPixel:
    """One pixel under one method. What is derived from its trace is worked out once."""

    trace: Trace
    clip: ScopedClip
    pixel: Pixel
    recipe: Recipe

    @cached_property
    def tracks(self) -> ComponentTracks:
        return ComponentTracks(self.trace)

    @cached_property
    def liveliest_channel(self) -> str:
        return COLOUR_CHANNELS[int(self._channels.std(axis=1, dtype=np.float32).argmax())]

    def levels(self, channel: str) -> Array:
        """The pixel's value in each frame, as whole numbers."""
        if channel in COLOUR_CHANNELS:
            return self._channels[COLOUR_CHANNELS.index(channel)]
        return self._grey

    def span(self, channel: str) -> tuple[float, float]:
        """The ends of the value axis, which hold still while the clip plays."""
        levels = self.levels(channel)
        return max(int(levels.min()) - _MARGIN, -8), min(int(levels.max()) + _MARGIN, 263)

    @cached_property
    def _channels(self) -> Array:
        return np.ascontiguousarray(self.trace.values.T)

    @cached_property
    def _grey(self) -> Array:
        return np.rint(self.trace.values @ CHANNELS["grey"]).astype(np.uint8)


@dataclass(frozen=True)
class Look:
    """A subject at one frame. With no verdict, the trace doesn't reach the frame, and `note` says why."""

    index: int
    subject: InspectedPixel | None = None
    verdict: LabelExplanation | None = None
    note: str = ""
    stale: bool = False
    """The subject belongs to earlier settings, or to an earlier pixel."""
    playing: bool = False

    def steady_channel(self, chosen: str) -> str:
        return self.subject.liveliest_channel if chosen == AUTO and self.subject else chosen

    def telling_channel(self, chosen: str) -> str:
        """Left to itself, a paused plot shows the channel whose gate the sentence quotes.

        If it quotes none, a foreground value is shown in the channel that sets it furthest apart.
        """
        steady = self.steady_channel(chosen)
        if chosen != AUTO or self.playing or not (self.subject and self.verdict):
            return steady
        words = self.verdict.reason.replace(",", " ").split()
        if named := [word for word in words if word in COLOUR_CHANNELS]:
            return named[0]
        mixture = self.subject.tracks.judging(self.index).mixture
        if not (self.verdict.foreground and mixture.in_background.any()):
            return steady
        gaps = np.abs(self.subject.trace.values[self.index] - mixture.means) - mixture.gates
        return COLOUR_CHANNELS[int(gaps[mixture.in_background].min(axis=0).argmax())]
