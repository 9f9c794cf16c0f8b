"""The steps of one frame, in order."""

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.lanes import WIDTH
from mogstudio.methods.method import Method
from mogstudio.methods.parameters import Params
from mogstudio.methods.readings import Map, Mixture, Reading
from mogstudio.methods.scene_aware import components as part
from mogstudio.methods.scene_aware.camera import find_shift, measure_light, steady
from mogstudio.methods.scene_aware.declarations import INGREDIENTS, NUMBERS
from mogstudio.methods.scene_aware.evidence import DISTANCE_UNIT, UNIT, weigh_colour, weigh_texture
from mogstudio.methods.scene_aware.explanation import Findings, explain
from mogstudio.methods.scene_aware.ghosts import GhostFinder
from mogstudio.methods.scene_aware.grid import Grid, Shift, spread_in_rgb, to_rgb
from mogstudio.methods.scene_aware.learning import Background
from mogstudio.methods.scene_aware.palette import Palette
from mogstudio.methods.scene_aware.regions import fill_holes, find_objects, find_patches
from mogstudio.methods.scene_aware.shadows import ShadowTable

_YOUTH, _LEARNT_SHARE = 20, 0.25
"""Every frame is learnt at first, and later only this share."""
_GOLDEN = 0.618034
_STEADY_LIGHT = 0.015
"""A gain this close to 1 isn't passed on to the model, where its errors would add up under objects."""
_MOSTLY_CHANGED, _UNEXPLAINED, _SETTLING = 0.8, 0.25, 4
_AROUND = np.ones((3, 3), np.uint8)


class SceneAware(Method):
    name = "scene-aware"
    title = "Scene-aware"
    summary = "A mixture that also reasons about regions, shadows, ghosts, lighting and camera shake."
    parameters = (*NUMBERS, *INGREDIENTS)
    checkpoints = readable = marks_shadows = True
    map_names = ("K", "sigma", "evidence", "unrest")

    _scene: Background

    def __init__(self, params: Params, height: int, width: int) -> None:
        super().__init__(params, height, width)
        self._grid = Grid.within(params["working_size"], height, width)
        shape = self._grid.shape
        self._shadow_table = ShadowTable(params["D"])
        self._now = -1
        self._restarts = 0
        # What was found in the last frame.
        self._picture = np.zeros((3, *shape), np.uint8)
        self._evidence = np.zeros(shape, np.int16)
        self._distance = np.zeros(shape, np.uint8)
        self._mask = np.zeros(shape, np.uint8)
        self._labels = np.zeros((height, width), np.uint8)
        self._shift: Shift = (0, 0)
        self._gain, self._changed = 1.0, 0.0

    def apply(self, frame: Array) -> Array:
        self._now += 1
        self._grid.admit(frame, self._picture)
        if self._now == 0:
            return self._start()
        self._follow_camera()
        shade = self._weigh()
        mask = self._segment()
        if self.params["lighting"] and self._is_new_light(mask):
            self._restarts += 1
            self._grid.admit(frame, self._picture)
            return self._start()
        self._learn(mask)
        self._mask = mask
        self._labels = self._grid.labels(mask, find_patches(shade) & ~self._ghosts.ghosts, self._shift)
        return self._labels.copy()

    def _start(self) -> Array:
        self._scene = Background(self._picture, self.params, self._now)
        self._palette, self._ghosts = Palette(self._grid.shape), GhostFinder(self._grid.shape)
        self._shift = (0, 0)
        self._mask[:] = self._labels[:] = 0
        return self._labels.copy()

    def _follow_camera(self) -> None:
        image = self._scene.image
        if self.params["shake"]:
            self._shift = find_shift(self._picture[0], image[0])
            if self._shift != (0, 0):
                self._picture = steady(self._picture, image, self._shift)
        if self.params["lighting"]:
            self._gain, self._changed = measure_light(self._picture[0], image[0], self._mask)

    def _weigh(self) -> Array:
        """Gather each pixel's evidence. Returns a plane that is positive where there may be shadow."""
        params, scene, picture, evidence = self.params, self._scene, self._picture, self._evidence
        shade = np.empty_like(evidence)
        weigh_colour(
            picture,
            scene.image,
            scene.precisions,
            scene.mixed,
            scene.model,
            scene.unrest,
            self._gain,
            params["D"],
            params["soft_shadows"],
            evidence,
            self._distance,
            shade,
        )
        if params["texture"]:
            weigh_texture(picture, scene.image, scene.texture_change, scene.unrest, evidence)
        if params["learnt_shadows"]:
            self._shadow_table.discount(picture, scene.image, self._distance, self._gain, evidence, shade)
        if params["memory"]:
            self._palette.favour(picture, self._mask, evidence)
        return shade

    def _segment(self) -> Array:
        if not self.params["neighbourhood"]:
            return cv2.compare(self._evidence, np.zeros_like(self._evidence), cv2.CMP_GT)
        return find_objects(
            self._picture, self._scene.image, self._evidence, self._mask, self.params["cohesion"]
        )

    def _is_new_light(self, mask: Array) -> bool:
        """Nearly all has changed, or the exposure is still settling, and one gain doesn't explain it."""
        settling = self._restarts and self._now - self._scene.born < _SETTLING
        return (
            bool(self._changed > _MOSTLY_CHANGED or settling)
            and cv2.countNonZero(mask) > _UNEXPLAINED * mask.size
        )

    def _learn(self, mask: Array) -> None:
        """Take ghosts out of the mask and fill its holes, then learn from what it says."""
        params, scene, picture = self.params, self._scene, self._picture
        if params["ghosts"]:
            stale = self._ghosts.remove(picture, scene.image, scene.model, scene.unrest, mask)
            if stale is not None:
                scene.replace(picture, stale, self._gain, self._now)
        if params["holes"]:
            fill_holes(mask)
        if params["memory"]:
            self._palette.learn(picture, scene.image, mask)
        age = self._now - scene.born + 1
        # Uneven intervals, so that no flicker can keep in step with them.
        if age * _GOLDEN % 1 < max(_LEARNT_SHARE, _YOUTH / age):
            if params["learnt_shadows"]:
                self._shadow_table.learn(
                    picture, scene.image, self._distance, self._gain, self._now - scene.learnt_at
                )
            covered = (
                cv2.dilate(mask | self._ghosts.ghosts, _AROUND)
                if params["protection"]
                else np.zeros_like(mask)
            )
            gain = self._gain if abs(self._gain - 1) > _STEADY_LIGHT else 1.0
            scene.learn(picture, self._distance, covered, gain, self._now)

    @property
    def nbytes(self) -> int:
        owners = (
            [self] if self._now < 0 else [self, self._scene, self._shadow_table, self._palette, self._ghosts]
        )
        return sum(
            each.nbytes for owner in owners for each in vars(owner).values() if isinstance(each, np.ndarray)
        )

    def read(self, x: int, y: int) -> Reading:
        row, column = self._grid.locate(x, y, self._shift)
        block, lane = divmod(row * self._grid.shape[1] + column, WIDTH)
        slots = self._scene.slots()[:, :, block, lane].astype(float)
        slots = slots[slots[:, part.WEIGHT] > 2 * part.EMPTY]
        least = part.floors.py_func(slots[0, part.LUMA], float(self._scene.unrest[row, column]))
        fields = slots[slots[:, part.BORN].argsort()].T
        weights = fields[part.WEIGHT]
        sigmas = spread_in_rgb(
            np.maximum(fields[part.LUMA_VARIANCE] + least[0], least[1]),
            np.maximum(fields[part.CHROMA_VARIANCE] + least[2], least[3]),
        )
        mixture = Mixture(
            weights=weights / weights.sum(),
            means=to_rgb(fields[part.LUMA : part.BLUE + 1].T),
            sigmas=sigmas,
            gates=self.params["D"] * sigmas,
            counts=np.ceil(weights).astype(int),
            born=fields[part.BORN].astype(int),
            in_background=weights > part.BACKGROUND_SHARE * weights.max(),
        )
        label = int(self._labels[y, x])
        return Reading(
            mixture, self._reason(label, row, column), label != 255 or not self.params["protection"]
        )

    def _reason(self, label: int, row: int, column: int) -> str:
        if self._now == 0:
            return "Background: this is the first frame, so there is nothing to compare it with."
        if self._now == self._scene.born:
            return (
                f"Background: a lighting change altered {self._changed:.0%} of the frame by a fifth or more, "
                "so the model starts again."
            )
        findings = Findings(
            label=label,
            distance=self._distance[row, column] / DISTANCE_UNIT,
            threshold=self.params["D"],
            evidence=self._evidence[row, column] / UNIT,
            ratio=float(self._picture[0, row, column]) / max(1.0, float(self._scene.image[0, row, column])),
            gain=self._gain,
            ghost=bool(self._ghosts.ghosts[row, column]),
        )
        return explain(findings)

    def background(self) -> Array:
        image = cv2.cvtColor(cv2.merge(list(self._scene.image)), cv2.COLOR_YCrCb2RGB)
        return np.ascontiguousarray(self._grid.spread(image, self._shift))

    def maps(self) -> dict[str, Map]:
        slots, unrest = self._scene.slots(), self._scene.unrest
        planes = {
            "K": ((slots[:, part.WEIGHT] > 2 * part.EMPTY).sum(axis=0, dtype=np.uint8), 1, part.K),
            "sigma": (self._scene.precisions[0] ** -0.5, 0, 40),
            "evidence": (self._evidence / np.float32(UNIT), -2, 6),
            "unrest": (unrest, 0, 30),
        }
        return {
            name: Map(self._grid.spread(values.reshape(unrest.shape), self._shift).copy(), low, high)
            for name, (values, low, high) in planes.items()
        }

    def counters(self) -> dict[str, int]:
        return {"Fresh starts after a lighting change": self._restarts}
