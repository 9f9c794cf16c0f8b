"""Why a pixel got its label: the reason first, then the numbers."""

from dataclasses import dataclass

from mogstudio.methods.method import SHADOW


@dataclass(frozen=True)
class Findings:
    """What each step found at one pixel of the last frame."""

    label: int
    distance: float
    threshold: float
    evidence: float
    ratio: float
    """Its brightness over the background's."""
    ghost: bool
    cluttered: bool


def _reason(found: Findings) -> str:
    far = found.distance > found.threshold
    if found.label == 255:
        if found.evidence <= 0:
            return "its neighbourhood is an object, and that outweighs its own colour"
        if far:
            return "the colour is far from the background"
        return "the colour is near the background, but the texture is new or an object was just here"
    if found.ghost:
        return "this is a ghost, a place that an object has left. Its outline is only in the background"
    if found.label == SHADOW:
        return f"this is part of a shadow. It has {found.ratio:.0%} of the usual brightness"
    if found.evidence > 0:
        return "it has changed, but its neighbourhood has not, so it is taken for a speck"
    if not far:
        return "the colour is near the background"
    if found.cluttered:
        return "it has changed, but specks keep appearing here, so that counts for less"
    return f"it has changed as shadows here do. It has {found.ratio:.0%} of the usual brightness"


def explain(found: Findings) -> str:
    amount = "over 31" if found.distance > 31 else f"{found.distance:.1f}"
    side = "beyond" if found.distance > found.threshold else "within"
    return (
        f"{'Foreground' if found.label == 255 else 'Background'}: {_reason(found)}. The colour is {amount}σ "
        f"away, {side} {found.threshold:g}σ, and the evidence for an object is {found.evidence:+.1f}."
    )
