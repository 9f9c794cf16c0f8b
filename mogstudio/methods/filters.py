"""Processing before and after any method. Everything is off by default."""

from collections.abc import Callable, Iterator
from functools import partial

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.parameters import Parameter, Params, Stage

_before = partial(Parameter, stage=Stage.PRE)
_after = partial(Parameter, stage=Stage.POST, unit="px")

FILTERS = (
    _before("grey", False, label="Grey", help="Turn frames to grey before the model sees them."),
    _before("blur", 0.0, 0, 10, "Spatial smoothing", "Blur each frame with a Gaussian of this σ.", unit="px"),
    _before("temporal", 1, 1, 16, "Temporal smoothing", "Average this many frames.", unit="frames"),
    Parameter(
        "compensate_motion",
        False,
        label="Camera motion compensation",
        help="Undo the camera's pan, tilt, zoom and roll before the model sees a frame.",
    ),
    Parameter(
        "compensate_light",
        False,
        label="Lighting compensation",
        help="Undo changes of light, exposure and white balance before the model sees a frame.",
    ),
    _after("median", 0, 0, 31, "Median filter", "Window width; an even width acts as the next odd one."),
    _after("opening", 0, 0, 31, "Opening", "Remove specks narrower than this; even acts as the next odd."),
    _after("closing", 0, 0, 31, "Closing", "Fill gaps narrower than this; even acts as the next odd."),
    _after("min_blob", 0, 0, 100_000, "Smallest blob", "Remove blobs of fewer pixels than this.", log=True),
)


def preprocessing(params: Params) -> Params:
    """The values that act before the model. Recipes that share them see the same frames."""
    return Params({each.name: params[each.name] for each in FILTERS if each.stage is Stage.PRE})


class Preprocessor:
    """Turns a sequence's frames, given in order and in blocks of any length, into what the model sees."""

    def __init__(self, params: Params) -> None:
        self.params = params
        self.look_back: int = params["temporal"] - 1
        """How many earlier frames a frame depends on."""
        self._recent: Array | None = None

    def __call__(self, frames: Array) -> Array:
        context = 0 if self._recent is None else len(self._recent)
        if self._recent is not None:
            frames = np.concatenate([self._recent, frames])
        if self.look_back:
            self._recent = frames[-self.look_back :].copy()
        return preprocess(frames, self.params, context)

    def seek(self, index: int, frame_at: Callable[[int], Array]) -> "Preprocessor":
        """Get ready for the frame at `index`, by reading the earlier ones that it depends on."""
        earlier = [frame_at(each) for each in range(max(0, index - self.look_back), index)]
        self._recent = np.stack(earlier) if earlier else None
        return self


def preprocess(frames: Array, params: Params, context: int = 0) -> Array:
    """The frames as the model sees them, or the same array when nothing is switched on.

    The first `context` frames only feed the temporal mean, which looks back `temporal - 1` frames.
    """
    span, grey, blur = params["temporal"], params["grey"], params["blur"]
    if span == 1 and not grey and not blur:
        return frames[context:]
    result = np.empty_like(frames[context:])
    if span > 1:
        total = frames[max(0, context - span) : context].sum(axis=0, dtype=np.uint16)
    for index in range(context, len(frames)):
        frame = frames[index]
        if span > 1:
            total += frame
            if index >= span:
                total -= frames[index - span]
            frame = cv2.convertScaleAbs(total, alpha=1 / min(index + 1, span))
        if grey:
            frame = cv2.cvtColor(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        result[index - context] = cv2.GaussianBlur(frame, (0, 0), blur) if blur else frame
    return result


def postprocess(mask: Array, params: Params, ignored: Array | None = None) -> Array:
    """The mask after `postprocess_steps`, or the same array when there are none."""
    for _, after in postprocess_steps(mask, params, ignored):
        mask = after
    return mask


def postprocess_steps(mask: Array, params: Params, ignored: Array | None) -> Iterator[tuple[str, Array]]:
    """The name of each filter that is switched on, and the mask after it. The last step is "ignored"."""
    if params["median"] > 1:
        mask = cv2.medianBlur(mask, params["median"] | 1)
        yield "median", mask
    for name, operation in (("opening", cv2.MORPH_OPEN), ("closing", cv2.MORPH_CLOSE)):
        if params[name] > 1:
            disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (params[name] | 1,) * 2)
            mask = cv2.morphologyEx(mask, operation, disc)
            yield name, mask
    if params["min_blob"] > 1:
        _, blobs = cv2.connectedComponents(mask)
        inside = mask > 0
        labels = blobs[inside].astype(np.intp)
        mask = mask.copy()
        mask[inside] = np.where(np.bincount(labels)[labels] >= params["min_blob"], mask[inside], 0)
        yield "min_blob", mask
    if ignored is not None:
        yield "ignored", clear_ignored(mask, ignored)


def clear_ignored(mask: Array, ignored: Array | None) -> Array:
    """The mask with background wherever the (H, W) bool `ignored` is set."""
    return mask if ignored is None else mask * ~ignored
