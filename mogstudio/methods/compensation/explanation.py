"""Saying when compensation decided a label."""

from dataclasses import replace

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.readings import Mixture, Reading

NEW_IN_VIEW = (
    "Background: the camera has only just come to this place, so there is nothing to compare it with."
)


def _matches(mixture: Mixture, colour: Array) -> bool:
    return bool(((np.abs(colour - mixture.means) <= mixture.gates).all(axis=1) & mixture.in_background).any())


def explain(reading: Reading, recorded: Array, compensated: Array, unmoved: Array | None) -> Reading:
    """The model's reading of a pixel, with its components in the frame's light and each step that mattered.

    The colours are as the camera `recorded` it, as the model saw it, and, if the camera has moved, what the
    first frame had at this place in the picture.
    """
    mixture, gain = reading.mixture, (recorded + 1) / (compensated + 1)
    label, _, reason = reading.reason.partition(": ")
    background, causes, numbers = label != "Foreground", [], []
    if background and unmoved is not None and not _matches(mixture, unmoved):
        causes.append("camera motion")
        numbers.append("The camera has moved, so the pixel is compared with the same place in the scene.")
    if _matches(mixture, compensated) == background != _matches(mixture, recorded):
        causes.append("lighting")
        share = (recorded.sum() + 1) / (compensated.sum() + 1)
        before, after = (", ".join(f"{level:.0f}" for level in each) for each in (recorded, compensated))
        numbers.append(
            f"The light here is {share:.0%} of what was learnt, so ({before}) counts as ({after})."
        )
    if causes:
        outcome = "matches" if background else "differs from"
        reason = (
            f"this colour {outcome} the background only after {' and '.join(causes)} compensation. "
            f"{' '.join(numbers)} After that, {reason}"
        )
    lit = replace(
        mixture, means=mixture.means * gain, sigmas=mixture.sigmas * gain, gates=mixture.gates * gain
    )
    return replace(reading, mixture=lit, reason=f"{label}: {reason}")
