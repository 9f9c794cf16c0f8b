"""Masks that another program made, to be scored like a method's."""

from pathlib import Path

import cv2

from mogstudio.clips.clip import FOREGROUND, SHADOW
from mogstudio.clips.scoped import ScopedClip
from mogstudio.clips.truth.mask_files import MaskFiles, wrong_size
from mogstudio.clips.truth.mask_sets import sample_masks
from mogstudio.clips.truth.mask_values import style_of
from mogstudio.common import Array
from mogstudio.errors import InputError


class Masks:
    def __init__(self, path: str | Path, clip: ScopedClip) -> None:
        self._clip = clip
        self._files = MaskFiles(path, clip.clip, clip.numbers)
        self.notices = self._files.notices
        chosen = clip.source_indices
        self.indices = [chosen.index(index) for index in self._files.indices if index in chosen]
        """The frames of the scoped clip that have a mask, ascending."""
        if not self.indices:
            raise InputError(f"{path} has no mask for frames {clip.numbers[0]} to {clip.numbers[-1]}.")
        sample = sample_masks(self._files.stored, [chosen[index] for index in self.indices])
        # A method's mask may well be nearly all foreground, so white is never taken for background.
        self._style = style_of(sample, self._files.greys, may_be_inverted=False)
        self.inputs = self._files.inputs
        self.mask(self.indices[0])

    def mask(self, index: int, keep_shadows: bool = False) -> Array | None:
        """(H, W) uint8 at working size, 0 or 255. Greys are background, but `keep_shadows` keeps SHADOW."""
        clip, source, at = self._clip, self._clip.clip, self._clip.source_indices[index]
        if not self._files.has(at):
            return None
        labels = self._style.labels(self._files.stored(at))
        if labels.shape == (source.height, source.width):
            labels = clip.fit(labels)
        elif labels.shape != (clip.height, clip.width):
            raise wrong_size("mask", self._files.file(at), labels.shape, source)
        mask = cv2.threshold(labels, 127, FOREGROUND, cv2.THRESH_BINARY)[1]
        if keep_shadows:
            mask[labels == SHADOW] = SHADOW
        return mask


def open_masks(path: str | Path, clip: ScopedClip) -> Masks:
    """A folder of numbered masks or a video of them, at the source's size or the working size."""
    return Masks(path, clip)
