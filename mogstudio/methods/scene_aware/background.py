"""The background model: every pixel's mixture, and how much its brightness and texture usually vary."""

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compensation.camera import CanvasMove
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
from mogstudio.methods.scene_aware.grid import as_rgb, spread_in_rgb, to_rgb
from mogstudio.methods.scene_aware.noise import TINT_SHARE, Noise
from mogstudio.methods.scene_aware.pacing import learning_amounts
from mogstudio.methods.scene_aware.unrest import Unrest
from mogstudio.methods.scene_aware.update import learn_colours, replace_colours
from mogstudio.methods.simd.ops import WIDTH, larger, load_mask, where
from mogstudio.methods.simd.planes import load, store

_FIRST_TEXTURE_CHANGE, _TEXTURE_RATE = 4.0, 0.02
_YOUTH = 50


@kernel
def _follow_texture(
    picture: Array, image: Array, open_ground: Array, rate: float, usual_change: Array
) -> None:
    for offset in range(0, open_ground.size, WIDTH):
        usual, change = load(usual_change, offset), texture_change(picture, image, offset)[0]
        moved = larger(usual + rate * (change - usual), 0.01)
        store(usual_change, offset, where(load_mask(open_ground, offset), moved, usual))


@kernel
def _gather(model: Array, sources: Array) -> Array:
    """The model whose pixels are those at these flat offsets."""
    old, new = len(model) // K, len(sources) // WIDTH
    result = np.empty((K * new, FIELDS, WIDTH), np.float32)
    for slot in range(K):
        for pixel, source in enumerate(sources):
            for field in range(FIELDS):
                value = model[slot * old + source // WIDTH, field, source % WIDTH]
                result[slot * new + pixel // WIDTH, field, pixel % WIDTH] = value
    return result


class Background:
    """Every pixel's mixture, started from one picture."""

    def __init__(self, picture: Array, params: Params, noise: Noise, now: int) -> None:
        shape = picture.shape[1:]
        self._params = params
        self.model = np.zeros((K * picture[0].size // WIDTH, FIELDS, WIDTH), np.float32)
        self.image = picture.copy()
        """The mean of each pixel's heaviest component."""
        self.variances = np.empty((2, *shape), np.float32)
        """Its variances of brightness and of colour."""
        self.mixed = np.zeros(len(self.model) // K, np.uint8)
        """For each block, the most further components that any pixel has in its background."""
        self.texture_change = np.full(shape, _FIRST_TEXTURE_CHANGE * noise.unit, np.float32)
        """How far the gradient usually is from the background's."""
        self.unrest = Unrest(picture)
        self.born = self.learnt_at = now
        self._lessons = 0
        self._last_covered = np.zeros(shape, np.uint8)
        self.replace(picture, np.ones(shape, np.uint8), noise, now)

    def replace(self, picture: Array, chosen: Array, noise: Noise, now: int) -> None:
        """Forget the chosen pixels, and start them again from this picture."""
        replace_colours(picture, chosen, noise, now, self.model, self.image, self.variances)
        self.rgb = as_rgb(self.image)

    def learn(
        self,
        picture: Array,
        distance: Array,
        visible: Array,
        covered: Array,
        solid: Array,
        noise: Noise,
        now: int,
    ) -> None:
        """Learn a picture that stands for all the frames since the last one."""
        params, frames = self._params, now - self.learnt_at
        self.learnt_at = now
        self._lessons += 1
        rate = max(_TEXTURE_RATE * frames, 1 / self._lessons)
        _follow_texture(picture, self.image, visible & ~(covered & solid), rate, self.texture_change)
        amounts = learning_amounts(
            self.unrest.jumps,
            self.model,
            distance,
            visible,
            covered,
            solid,
            self._last_covered,
            params["D"],
            frames,
            params["hold"],
            min(_YOUTH, 0.5 / params["alpha"]),
            params["recurrence"],
            noise.jump,
        )
        learn_colours(
            picture,
            self.unrest.jumps,
            amounts,
            noise,
            self.unrest.sigma,
            params["alpha"],
            now,
            self.model,
            self.image,
            self.variances,
            self.mixed,
        )
        self.rgb = as_rgb(self.image)

    def move(self, move: CanvasMove, noise: Noise) -> None:
        """Go to a new canvas, on which each pixel takes the nearest mixture."""
        self.model = _gather(self.model, move.sources.ravel())
        self.image, self.variances = move.nearest(self.image), move.nearest(self.variances)
        self.texture_change = move.nearest(self.texture_change)
        self._last_covered = move.nearest(self._last_covered)
        self.unrest.move(move, noise.jump)
        self.mixed = np.full(len(self.model) // K, K - 1, np.uint8)

    def recolour(self, image: Array) -> None:
        """Shift all components, so that the heaviest have the colours of this image."""
        change = np.subtract(image, self.image, dtype=np.float32).reshape(3, -1, WIDTH)
        self._slots()[:, LUMA : BLUE + 1] += change
        self.image, self.rgb = image, as_rgb(image)

    def _slots(self) -> Array:
        """A view of the model as (K, FIELDS, blocks, 16)."""
        return self.model.reshape(K, -1, FIELDS, WIDTH).swapaxes(1, 2)

    def sizes(self) -> Array:
        """How many components each pixel has."""
        return (
            (self._slots()[:, WEIGHT] > 2 * EMPTY).sum(axis=0, dtype=np.uint8).reshape(self.image.shape[1:])
        )

    def mixture(self, row: int, column: int, noise: Noise) -> Mixture:
        """One pixel's components in RGB, with the spreads that values are judged by."""
        block, lane = divmod(row * self.image.shape[2] + column, WIDTH)
        slots: Array = self._slots()[:, :, block, lane].astype(float)
        slots = slots[slots[:, WEIGHT] > 2 * EMPTY]
        floor = floors.py_func(slots[0, LUMA], noise.unit)
        fields: Array = slots[slots[:, BORN].argsort()].T
        weights, unrest = fields[WEIGHT], float(self.unrest.sigma[row, column])
        sigmas = spread_in_rgb(
            np.maximum(fields[LUMA_VARIANCE] + floor[0], max(noise.luma, unrest) ** 2),
            np.maximum(fields[CHROMA_VARIANCE] + floor[1], max(noise.chroma, TINT_SHARE * unrest) ** 2),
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
