"""What the plots of a pixel are given to draw."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import GREY, Array, Pixel
from mogstudio.inspection.batch_em import Fit
from mogstudio.inspection.component_tracks import ComponentTracks, Standing
from mogstudio.inspection.inspector_state import AUTO
from mogstudio.inspection.label_explanation import LabelExplanation
from mogstudio.methods.readings import Trace
from mogstudio.methods.recipe import Recipe

BLENDS = {
    "red": np.array([1, 0, 0], np.float32),
    "green": np.array([0, 1, 0], np.float32),
    "blue": np.array([0, 0, 1], np.float32),
    "grey": np.array(GREY, np.float32) / np.float32(sum(GREY)),
}
"""Each channel blends the red, green and blue of values, means and spreads by these shares."""
COLOUR_CHANNELS = ("red", "green", "blue")
LEVELS = (-8, 263)
"""The widest span of an axis of grey levels."""
_MARGIN = 22


@dataclass(frozen=True, eq=False)
class InspectedPixel:
    """One pixel's trace under one method. A practice pixel has no clip and no place."""

    trace: Trace
    recipe: Recipe
    clip: ScopedClip | None = None
    pixel: Pixel | None = None

    @cached_property
    def tracks(self) -> ComponentTracks:
        return ComponentTracks(self.trace, self.keeps_samples)

    @property
    def keeps_samples(self) -> bool:
        return self.recipe.method.keeps_samples

    @property
    def has_components(self) -> bool:
        return not self.keeps_samples and bool(self.trace.k.any())

    @property
    def unit(self) -> str:
        return "frame" if self.clip else "step"

    @property
    def numbers(self) -> Sequence[int]:
        return self.clip.numbers if self.clip else range(1, len(self.trace) + 1)

    @cached_property
    def grey(self) -> bool:
        """Whether its three channels are always equal, so that one number stands for them."""
        return bool((self._channels == self._channels[0]).all())

    @cached_property
    def liveliest_channel(self) -> str:
        if self.grey:
            return "grey"
        return COLOUR_CHANNELS[int(self._channels.std(axis=1, dtype=np.float32).argmax())]

    def levels(self, channel: str) -> Array:
        """The pixel's value in each frame, as whole numbers."""
        if channel in COLOUR_CHANNELS:
            return self._channels[COLOUR_CHANNELS.index(channel)]
        return self._grey

    def gates(self, gates: Array, channel: str) -> Array:
        """(..., 3) gates along one channel. A grey change moves all three, so it leaves a sphere sooner."""
        together = self.recipe.method.spherical and (self.grey or channel == "grey")
        return gates @ BLENDS[channel] / (math.sqrt(3) if together else 1)

    def span(self, channel: str) -> tuple[float, float]:
        """The ends of the value axis, which hold still while the clip plays."""
        levels = self.levels(channel)
        return max(int(levels.min()) - _MARGIN, LEVELS[0]), min(int(levels.max()) + _MARGIN, LEVELS[1])

    def value_text(self, row: int) -> str:
        red, green, blue = self.trace.values[row].tolist()
        return f"grey {red}" if self.grey else f"red {red}, green {green}, blue {blue}"

    @cached_property
    def _channels(self) -> Array:
        return np.ascontiguousarray(self.trace.values.T)

    @cached_property
    def _grey(self) -> Array:
        return np.rint(self.trace.values @ BLENDS["grey"]).astype(np.uint8)


@dataclass(frozen=True)
class Look:
    """A pixel at one frame. With no verdict, nothing is known of the frame yet, and `note` says why."""

    index: int
    subject: InspectedPixel | None = None
    """Its trace holds the frame if there is a verdict. It may hold that frame alone."""
    verdict: LabelExplanation | None = None
    note: str = ""
    stale: bool = False
    """The subject belongs to earlier settings, or to an earlier pixel."""
    playing: bool = False
    history: InspectedPixel | None = None
    """From the first frame, as far as it has been traced."""
    fit: Fit | None = None
    """Batch EM's mixture for the values so far, if it was asked for."""

    @property
    def row(self) -> int:
        """The frame's row in the subject's trace."""
        return self.index - (self.subject.trace.start if self.subject else 0)

    @cached_property
    def standing(self) -> Standing:
        """The model that labelled the frame."""
        assert self.subject is not None
        return self.subject.tracks.judging(self.row)

    @property
    def when(self) -> str:
        assert self.subject is not None
        side = "before" if self.standing.before else "after"
        return f"{side} {self.subject.unit} {self.subject.numbers[self.index]}"

    def steady_channel(self, chosen: str) -> str:
        subject = self.history or self.subject
        return subject.liveliest_channel if chosen == AUTO and subject else chosen

    def telling_channel(self, chosen: str) -> str:
        """Left to itself, a paused plot shows the channel whose gate the sentence quotes.

        If it quotes none, a foreground value is shown in the channel that sets it furthest apart.
        """
        steady = self.steady_channel(chosen)
        if chosen != AUTO or self.playing or not (self.subject and self.verdict) or self.subject.grey:
            return steady
        if (named := self.verdict.channel) is not None:
            return COLOUR_CHANNELS[named]
        mixture = self.standing.mixture
        if not (self.verdict.foreground and mixture.in_background.any()):
            return steady
        gaps = np.abs(self.subject.trace.values[self.row] - mixture.means) - mixture.gates
        return COLOUR_CHANNELS[int(gaps[mixture.in_background].min(axis=0).argmax())]
