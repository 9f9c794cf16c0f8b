"""The background model: every pixel's mixture, and how much its brightness and texture usually vary."""

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel
from mogstudio.methods.parameters import Params
from mogstudio.methods.readings import Mixture
from mogstudio.methods.scene_aware.components import (
    BACKGROUND_SHARE,
    BLUE,
    BORN,
    CHROMA_VARIANCE,
    EMPTY,
    FIELDS,
    LUMA,
    LUMA_VARIANCE,
    WEIGHT,
    K,
    floors,
)
from mogstudio.methods.scene_aware.evidence import texture_change
from mogstudio.methods.scene_aware.grid import spread_in_rgb, to_rgb
from mogstudio.methods.scene_aware.pacing import learning_amounts, nearby_steps
from mogstudio.methods.scene_aware.planes import fabs, load, store
from mogstudio.methods.scene_aware.update import learn_colours, replace_colours
from mogstudio.methods.simd.ops import WIDTH, larger, load_mask, where

_FIRST_UNREST, _FIRST_TEXTURE_CHANGE = 2.0, 4.0
_TEXTURE_RATE = 0.02
_UNREST_RATE, _COVERED_UNREST_RATE = 0.02, 0.005
_YOUNG_UNREST_RATE, _YOUTH = 2.0, 10.0
"""The first lessons take far larger steps, under objects too, since nothing is known yet."""


@kernel
def _follow_texture(picture: Array, image: Array, covered: Array, rate: float, usual_change: Array) -> None:
    for offset in range(0, covered.size, WIDTH):
        usual, change = load(usual_change, offset), texture_change(picture, image, offset)[0]
        store(
            usual_change,
            offset,
            where(load_mask(covered, offset), usual, larger(usual + rate * (change - usual), 0.01)),
        )


@kernel
def _follow_unrest(
    picture: Array,
    last_luma: Array,
    covered: Array,
    gain: float,
    rate: float,
    covered_rate: float,
    unrest: Array,
) -> None:
    """Step toward the median change between pictures, which passing objects hardly move."""
    for offset in range(0, covered.size, WIDTH):
        stir, factor = load(unrest, offset), 1 + where(load_mask(covered, offset), covered_rate, rate)
        change = fabs(load(picture, offset) - load(last_luma, offset) * gain)
        store(unrest, offset, where(change > stir, stir * factor, larger(0.5, stir / factor)))


class Background:
    """Every pixel's mixture, started from one picture."""

    def __init__(self, picture: Array, params: Params, now: int) -> None:
        shape = picture.shape[1:]
        self._params = params
        self.model = np.zeros((K * picture[0].size // WIDTH, FIELDS, WIDTH), np.float32)
        self.image = picture.copy()
        """The mean of each pixel's heaviest component."""
        self.precisions = np.empty((2, *shape), np.float32)
        """One over its variances of brightness and of colour."""
        self.mixed = np.zeros(len(self.model) // K, np.uint8)
        """For each block, the most further components that any pixel has in its background."""
        self.unrest = np.full(shape, _FIRST_UNREST, np.float32)
        """The median change in luma between two pictures that were learnt."""
        self.texture_change = np.full(shape, _FIRST_TEXTURE_CHANGE, np.float32)
        """How far the gradient usually is from the background's."""
        self.born = self.learnt_at = now
        self._lessons = 0
        self._last_luma = picture[0].copy()
        self._last_covered = np.zeros(shape, np.uint8)
        self.replace(picture, np.ones(shape, np.uint8), 1.0, now)

    def replace(self, picture: Array, chosen: Array, gain: float, now: int) -> None:
        """Forget the chosen pixels, and start them again from this picture."""
        replace_colours(picture, chosen, self.unrest, gain, now, self.model, self.image, self.precisions)

    def learn(self, picture: Array, distance: Array, covered: Array, gain: float, now: int) -> None:
        """Learn a picture that stands for all the frames since the last one."""
        params, frames = self._params, now - self.learnt_at
        self.learnt_at = now
        self._lessons += 1
        texture_rate = max(_TEXTURE_RATE * frames, 1 / self._lessons)
        _follow_texture(picture, self.image, covered, texture_rate, self.texture_change)
        if params["unrest"]:
            young = _YOUNG_UNREST_RATE / (self._lessons + 1)
            rate = max(_UNREST_RATE * frames, young)
            covered_rate = max(_COVERED_UNREST_RATE * frames, young * min(1, _YOUTH / self._lessons))
            _follow_unrest(picture, self._last_luma, covered, gain, rate, covered_rate, self.unrest)
        amounts = learning_amounts(
            picture,
            self.image,
            self.model,
            self.unrest,
            distance,
            covered,
            self._last_luma,
            self._last_covered,
            gain,
            params["D"],
            frames,
            params["hold"],
            params["recurrence"],
            nearby_steps(self._lessons, covered.shape[1]),
        )
        learn_colours(
            picture,
            amounts,
            self.unrest,
            gain,
            params["alpha"],
            now,
            self.model,
            self.image,
            self.precisions,
            self.mixed,
        )
        self._last_luma[:] = picture[0]

    def _slots(self) -> Array:
        """A view of the model as (K, FIELDS, blocks, 16)."""
        return self.model.reshape(K, -1, FIELDS, WIDTH).swapaxes(1, 2)

    def sizes(self) -> Array:
        """How many components each pixel has."""
        return (self._slots()[:, WEIGHT] > 2 * EMPTY).sum(axis=0, dtype=np.uint8).reshape(self.unrest.shape)

    def mixture(self, row: int, column: int) -> Mixture:
        """One pixel's components in RGB, with the spreads that values are judged by."""
        block, lane = divmod(row * self.image.shape[2] + column, WIDTH)
        slots: Array = self._slots()[:, :, block, lane].astype(float)
        slots = slots[slots[:, WEIGHT] > 2 * EMPTY]
        least = floors.py_func(slots[0, LUMA], float(self.unrest[row, column]))
        fields: Array = slots[slots[:, BORN].argsort()].T
        weights = fields[WEIGHT]
        sigmas = spread_in_rgb(
            np.maximum(fields[LUMA_VARIANCE] + least[0], least[1]),
            np.maximum(fields[CHROMA_VARIANCE] + least[2], least[3]),
        )
        return Mixture(
            weights=weights / weights.sum(),
            means=to_rgb(fields[LUMA : BLUE + 1].T),
            sigmas=sigmas,
            gates=self._params["D"] * sigmas,
            counts=np.ceil(weights).astype(int),
            born=fields[BORN].astype(int),
            in_background=weights > BACKGROUND_SHARE * weights.max(),
        )
