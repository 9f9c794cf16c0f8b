"""Looking through a set of masks once, to learn how it was saved and to say what is odd about it."""

from collections.abc import Callable, Sequence

from mogstudio.clips.clip import FOREGROUND
from mogstudio.clips.readers.stored import spread
from mogstudio.clips.truth.mask_values import BLACK, Colour, Greys, MaskStyle, style_of
from mogstudio.common import Array
from mogstudio.errors import InputError

SAMPLE = 8
WIDER_SAMPLE = 128
SAMPLE_BYTES = 64 << 20
HOW_TO_CHOOSE = "If that is wrong, use --truth-background, or Edit › Range, size and start."


def examine_truth(
    name: str,
    read: Callable[[int], Array],
    indices: Sequence[int],
    greys: Greys | None = None,
    background: Colour | None = None,
) -> tuple[MaskStyle, list[str]]:
    """The style of the masks at these indices, and notices about anything that would spoil scores."""
    sample = sample_masks(read, indices)
    style = style_of(sample, greys, background)
    notices = []
    if background is None and style.background != BLACK:
        notices.append(f"{name} is read with the colour {style.background} as background. {HOW_TO_CHOOSE}")
    if all((style.labels(mask) == FOREGROUND).all() for mask in sample):
        notices.append(f"{name} is read as all foreground. {HOW_TO_CHOOSE}")
        return style, notices
    if any(FOREGROUND in style.labels(mask) for mask in sample):
        return style, notices
    wider = [indices[place] for place in spread(len(indices), WIDER_SAMPLE)]
    marked = (mask for index in wider for mask in _readable(read, index) if FOREGROUND in style.labels(mask))
    if (found := next(marked, None)) is not None:
        return style_of([*sample, found], greys, style.background), notices
    if greys != "lossy" and not any(mask.any() for mask in sample):  # Plain black says what it means.
        return style, notices
    looked_at = "" if len(wider) == len(indices) else f", in {len(wider)} masks spread over the clip"
    advice = " Compression removes faint values: save masks as PNG." if greys == "lossy" else ""
    return style, [*notices, f"{name} has no foreground{looked_at}.{advice}"]


def sample_masks(read: Callable[[int], Array], indices: Sequence[int]) -> list[Array]:
    first = read(indices[0])
    places = spread(len(indices), max(2, min(SAMPLE, SAMPLE_BYTES // first.nbytes)))
    return [first, *(mask for place in places[1:] for mask in _readable(read, indices[place]))]


def _readable(read: Callable[[int], Array], index: int) -> list[Array]:
    try:
        return [read(index)]
    except InputError:  # Reported when that frame is scored.
        return []
