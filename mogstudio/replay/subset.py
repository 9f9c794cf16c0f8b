"""A subset of a clip's pixels, laid out as a small frame: it gathers their values, and runs models on them.

The caller chooses the pixels. This module alone says which methods give them their exact labels.
"""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mogstudio.clips.scoped import ScopedClip
from mogstudio.clips.truth.mask_values import FOREGROUND
from mogstudio.common import Array, Progress, no_progress
from mogstudio.methods.code import is_ours
from mogstudio.methods.filters import Preprocessor, preprocess
from mogstudio.methods.guard import naming_the_update
from mogstudio.methods.method import Method
from mogstudio.methods.parameters import Params, Stage
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.threads import for_each
from mogstudio.replay.engine.budget import block_length


def exact_on_subsets(method: type[Method]) -> bool:
    """Whether the pixels of a subset get the same raw labels as they do in whole frames."""
    return method.pixelwise


def replays_pixels(method: type[Method]) -> bool:
    """Whether a subset may be run many times. An uncompiled rule would print, or stop, on each run."""
    return exact_on_subsets(method) and getattr(method, "compiled", True)


def refines_whole_frames(method: type[Method]) -> bool:
    """Whether it has a step after the model other than our smoothing, which works on a subset too."""
    refine = inspect.unwrap(inspect.getattr_static(method, "refine"))
    if refine is inspect.unwrap(vars(Method)["refine"]):
        return False
    # A plugin inherits `smooths` even if it replaces the step.
    return not (method.smooths and is_ours(refine))


def why_no_sample(recipe: Recipe) -> str:
    """Why a subset can't stand for the whole frames in a score. Empty if it can."""
    if not replays_pixels(recipe.method):
        return "this method runs only on whole frames"
    if recipe.through(Stage.REFINE) != recipe:
        return "the filters on the mask need whole frames"
    if refines_whole_frames(recipe.method):
        return "the method's last step needs whole frames"
    return ""


def for_grid(recipe: Recipe, stride: int) -> Recipe:
    """The recipe with its areas in pixels turned into squares of a grid."""
    sizes = {
        name: max(round(recipe.params[name] / stride**2), int(each.low))
        for name, each in recipe.parameters.items()
        if each.unit == "px" and each.stage is Stage.REFINE
    }
    return replace(recipe, params=Params({**recipe.params, **sizes}))


@dataclass(frozen=True, eq=False)
class Subset:
    """Some pixels through the first frames of a clip, as models with the same pre-processing see them."""

    places: Array
    """(h, w): each pixel's y × width + x in the clip."""
    values: Array
    """(frames, h, w, 3)."""
    start: Array | None
    """(h, w, 3): their colours in the clean background, if the scope has one."""
    clip: ScopedClip | None = None

    @classmethod
    def empty(cls, clip: ScopedClip, places: Array, params: Params, length: int) -> "Subset":
        """With room for `length` frames, which `fill` takes."""
        start = clean_start(clip, params, partial(_take, places))
        return cls(places, np.empty((length, *places.shape, 3), np.uint8), start, clip)

    @classmethod
    def of_pixel(cls, values: Array, start: Array | None) -> "Subset":
        """One pixel whose (n, 3) values are known already."""
        start = None if start is None else start.reshape(1, 1, 3)
        return cls(np.zeros((1, 1), int), np.ascontiguousarray(values).reshape(-1, 1, 1, 3), start)

    def fill(self, first: int, seen: Array) -> None:
        """Take the values from whole, pre-processed frames that begin at the index `first`."""
        self.values[first : first + len(seen)] = _take(self.places, seen)

    def replay(
        self,
        recipes: Sequence[Recipe],
        step: int,
        visit: Callable[[int, int, Array], None],
        progress: Progress,
    ) -> None:
        """Run the recipes side by side through all frames, `step` frames at a time.

        `visit` gets a recipe's position, a step's first index and its raw labels, on several threads.
        """
        runs = [SubsetRun(self, recipe) for recipe in recipes]

        def advance(first: int, position: int) -> None:
            visit(position, first, runs[position].advance(first + step))

        for first in range(0, len(self.values), step):
            progress(first, len(self.values))
            for_each(partial(advance, first), range(len(runs)))


class SubsetRun:
    """One model on its way through a subset's frames."""

    def __init__(self, subset: Subset, recipe: Recipe) -> None:
        self.subset, self.recipe = subset, recipe
        self.model = start_model(recipe, subset.places.shape, subset.start)
        self._seen = 0

    def advance(self, stop: int) -> Array:
        """The raw labels of the frames that it hasn't seen, up to the one before `stop`."""
        frames, self._seen = self.subset.values[self._seen : stop], stop
        clip = self.subset.clip
        with naming_the_update(clip, self.subset.places) if clip else nullcontext():
            return self.model.apply_many(frames)

    def foreground(self, index: int) -> Array:
        """Go on to this frame, and say which pixels are foreground in it, as a flat array."""
        if index >= self._seen:
            self._foreground = self.advance(index + 1)[-1].ravel() == FOREGROUND
        return self._foreground


def gather(
    clip: ScopedClip, places: Array, settings: Sequence[Params], stop: int, progress: Progress
) -> list[Subset]:
    """The same pixels under each setting's pre-processing, from one pass over the frames before `stop`."""
    subsets = [Subset.empty(clip, places, params, stop) for params in settings]
    for first, seen in seen_blocks(clip, settings, stop, progress):
        for subset, frames in zip(subsets, seen, strict=True):
            subset.fill(first, frames)
    return subsets


def seen_blocks(
    clip: ScopedClip, settings: Sequence[Params], stop: int, progress: Progress = no_progress
) -> Iterator[tuple[int, list[Array]]]:
    """Each block's first index, and its frames as each setting's model sees them.

    The first blocks are short, since that is where two methods usually part.
    """
    preprocessors = [Preprocessor(params) for params in settings]
    first, longest = 0, block_length(clip.width * clip.height)
    while first < stop:
        progress(first, stop)
        frames = clip.read(first, min(first + max(first, 1), first + longest, stop))
        yield first, [each(frames) for each in preprocessors]
        first += len(frames)


def clean_start(clip: ScopedClip, params: Params, take: Callable[[Array], Array]) -> Array | None:
    """The part of the clean background that `take` cuts from frames, as a model is to see it."""
    background = clip.starting_background()
    return None if background is None else take(preprocess(background[None], params))[0]


def start_model(
    recipe: Recipe, shape: tuple[int, ...], start: Array | None, ignored: Array | None = None
) -> Method:
    """A new model for small frames of this shape, which has learnt their `clean_start`."""
    model = recipe.start(shape[0], shape[1], ignored=ignored)
    if start is not None:
        model.start_from(start)
    return model


def _take(places: Array, frames: Array) -> Array:
    return frames.reshape(len(frames), -1, 3).take(places, axis=1)
