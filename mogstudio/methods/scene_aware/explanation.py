"""Why a pixel got its label, in one sentence."""

from dataclasses import dataclass

from mogstudio.methods.method import SHADOW

_NOTABLE_GAIN = 0.03


@dataclass(frozen=True)
class Findings:
    """What each step found at one pixel of the last frame."""

    label: int
    distance: float
    threshold: float
    evidence: float
    ratio: float
    """Its brightness over the background's."""
    gain: float
    sleeper: bool
    ghost: bool


def explain(found: Findings) -> str:
    far = found.distance > found.threshold
    amount = "over 31" if found.distance > 31 else f"{found.distance:.1f}"
    colour = (
        f"the colour is {amount}σ from the background ({'beyond' if far else 'within'} {found.threshold:g}σ)"
    )
    if abs(found.gain - 1) > _NOTABLE_GAIN:
        colour += f" after a lighting change of ×{found.gain:.2f}"
    evidence = f"evidence of {found.evidence:+.1f}"
    if found.label == 255:
        if found.sleeper:
            creep = "the edges here have crept since the start, as a standing person's do"
            return f"Foreground: {colour}, but {creep}."
        if found.evidence <= 0:
            return f"Foreground: {colour}, but its neighbourhood is an object and outweighs its {evidence}."
        if far:
            return f"Foreground: {colour}, and its neighbourhood doesn't overrule its {evidence}."
        return (
            f"Foreground: {colour}, but new texture or a likeness to the object just seen gives {evidence}."
        )
    if found.ghost:
        outline = "the region's outline lies in the background image, not in the frame"
        return f"Background: a ghost, since {colour} but {outline}."
    if found.label == SHADOW:
        return f"Background: part of a shadow, with {found.ratio:.0%} of the usual brightness; {colour}."
    if found.evidence > 0:
        return f"Background: {colour}, but the neighbourhood clean-up outweighs its {evidence}."
    if far:
        light = f"a local lighting change to {found.ratio:.0%} of the usual brightness"
        return f"Background: {colour}, but {light} explains it."
    return f"Background: {colour}."
