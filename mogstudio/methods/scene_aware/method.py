"""The steps of one frame, in order."""

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.method import Method
from mogstudio.methods.parameters import Params
from mogstudio.methods.readings import Map, Reading
from mogstudio.methods.scene_aware.background import Background
from mogstudio.methods.scene_aware.blob_cleanup import Blobs, Clutter
from mogstudio.methods.scene_aware.camera import find_shift, measure_light, steady
from mogstudio.methods.scene_aware.components import K
from mogstudio.methods.scene_aware.declarations import INGREDIENTS, NUMBERS
from mogstudio.methods.scene_aware.evidence import DISTANCE_UNIT, UNIT, weigh_pixels
from mogstudio.methods.scene_aware.explanation import Findings, explain
from mogstudio.methods.scene_aware.ghosts import GhostFinder
from mogstudio.methods.scene_aware.grid import Grid, Shift
from mogstudio.methods.scene_aware.palette import Palette
from mogstudio.methods.scene_aware.regions import find_objects, find_patches
from mogstudio.methods.scene_aware.shadows import ShadowTable
from mogstudio.methods.scene_aware.sleepers import WATCHED_FOR, SleeperFinder

_YOUTH, _LEARNT_SHARE = 20, 0.25
"""Every frame is learnt at first, and later only this share."""
_GOLDEN = 0.618034
_STEADY_LIGHT = 0.015
"""A gain this close to 1 isn't passed on to the model, where its errors would add up under objects."""
_MOSTLY_CHANGED, _UNEXPLAINED, _SETTLING = 0.8, 0.25, 4
_KNOCKED_BY, _KNOCKED_FOR = 4, 100
"""A camera that stays this many pixels off for this many frames has a new view."""
_SLEEPER_INTERVAL = 8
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
        self._clutter = Clutter(shape)
        self._now = -1
        self._restarts = self._displaced = self._settled_at = 0
        self._why_started = ""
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
            return self._start("this is the first frame, so there is nothing to compare it with")
        if self._displaced >= _KNOCKED_FOR:
            return self._start(
                f"the camera has stayed moved for {_KNOCKED_FOR} frames, so the model starts again"
            )
        self._follow_camera()
        shade = self._weigh()
        mask = self._segment()
        if self.params["lighting"] and self._is_new_light(mask):
            self._grid.admit(frame, self._picture)
            return self._start(
                f"a lighting change altered {self._changed:.0%} of the frame, so the model starts again"
            )
        self._tidy(mask)
        self._learn(mask)
        self._mask = mask
        self._labels = self._grid.labels(
            self._with_sleepers(mask), find_patches(shade) & ~self._ghosts.ghosts, self._shift
        )
        return self._labels.copy()

    def _start(self, why: str) -> Array:
        self._why_started, self._displaced = why, 0
        self._restarts += self._now > 0
        self._scene = Background(self._picture, self.params, self._now)
        self._palette, self._ghosts = Palette(self._grid.shape), GhostFinder(self._grid.shape)
        self._sleepers = SleeperFinder(self._picture)
        self._shift = (0, 0)
        self._mask[:] = self._labels[:] = 0
        return self._labels.copy()

    def _follow_camera(self) -> None:
        image = self._scene.image
        if self.params["shake"]:
            self._shift = find_shift(self._picture[0], image[0])
            self._displaced = self._displaced + 1 if max(map(abs, self._shift)) >= _KNOCKED_BY else 0
            if self._shift != (0, 0):
                self._picture = steady(self._picture, image, self._shift)
        if self.params["lighting"]:
            self._gain, self._changed = measure_light(self._picture[0], image[0], self._mask)

    def _weigh(self) -> Array:
        """Gather each pixel's evidence. Returns a plane that is positive where there may be shadow."""
        params, scene, picture, evidence = self.params, self._scene, self._picture, self._evidence
        shade = np.empty_like(evidence)
        weigh_pixels(
            picture,
            scene.image,
            scene.precisions,
            scene.mixed,
            scene.model,
            scene.unrest,
            scene.texture_change,
            self._gain,
            params["D"],
            params["soft_shadows"],
            params["texture"],
            evidence,
            self._distance,
            shade,
        )
        if params["memory"]:
            self._palette.favour(picture, self._mask, evidence)
        if params["learnt_shadows"]:
            self._shadow_table.discount(picture, scene.image, self._distance, self._gain, evidence, shade)
        return shade

    def _segment(self) -> Array:
        if not self.params["neighbourhood"]:
            return cv2.compare(self._evidence, np.zeros_like(self._evidence), cv2.CMP_GT)
        return find_objects(
            self._picture, self._scene.image, self._evidence, self._mask, self.params["cohesion"]
        )

    def _is_new_light(self, mask: Array) -> bool:
        """Nearly all has changed, or the exposure is still settling, and one gain doesn't explain it."""
        if self._changed > _MOSTLY_CHANGED:
            self._settled_at = self._now + _SETTLING
        return self._now < self._settled_at and cv2.countNonZero(mask) > _UNEXPLAINED * mask.size

    def _tidy(self, mask: Array) -> None:
        params, scene, picture = self.params, self._scene, self._picture
        if params["ghosts"]:
            stale = self._ghosts.remove(picture, scene.image, scene.model, scene.unrest, mask)
            if stale is not None:
                scene.replace(picture, stale, self._gain, self._now)
                self._sleepers.dismiss(stale)
        blobs = Blobs(mask)
        if params["holes"]:
            blobs.fill_holes(mask)
        if params["clutter"]:
            self._clutter.sweep(blobs, self._mask, mask)

    def _learn(self, mask: Array) -> None:
        params, scene, picture = self.params, self._scene, self._picture
        if params["memory"]:
            self._palette.learn(picture, scene.image, mask)
        age = self._now - scene.born + 1
        # Uneven intervals, so that no flicker can keep in step with them.
        if age * _GOLDEN % 1 >= max(_LEARNT_SHARE, _YOUTH / age):
            return
        if params["learnt_shadows"]:
            frames = self._now - scene.learnt_at
            self._shadow_table.learn(picture, scene.image, self._distance, self._gain, frames)
        covered = cv2.dilate(mask | self._ghosts.ghosts, _AROUND)
        if not params["protection"]:
            covered[:] = 0
        gain = self._gain if abs(self._gain - 1) > _STEADY_LIGHT else 1.0
        scene.learn(picture, self._distance, covered, gain, self._now)

    def _with_sleepers(self, mask: Array) -> Array:
        """They are labelled, but the model goes on learning them, so that a mistake here can't last."""
        age, finder = self._now - self._scene.born, self._sleepers
        if not self.params["sleepers"] or age > WATCHED_FOR:
            return mask
        finder.watch(self._picture)
        if age % _SLEEPER_INTERVAL == 0:
            finder.update(self._picture)
        return mask | finder.sleepers

    @property
    def nbytes(self) -> int:
        held = [self, *vars(self).values()]
        arrays = [each for owner in held for each in getattr(owner, "__dict__", {}).values()]
        return sum(each.nbytes for each in arrays if isinstance(each, np.ndarray))

    def read(self, x: int, y: int) -> Reading:
        row, column = self._grid.locate(x, y, self._shift)
        label = int(self._labels[y, x])
        learning = label != 255 or not self.params["protection"]
        return Reading(self._scene.mixture(row, column), self._reason(label, row, column), learning)

    def _reason(self, label: int, row: int, column: int) -> str:
        if self._now == self._scene.born:
            return f"Background: {self._why_started}."
        watched = self._now - self._scene.born <= WATCHED_FOR
        findings = Findings(
            label=label,
            distance=self._distance[row, column] / DISTANCE_UNIT,
            threshold=self.params["D"],
            evidence=self._evidence[row, column] / UNIT,
            ratio=float(self._picture[0, row, column]) / max(1.0, float(self._scene.image[0, row, column])),
            gain=self._gain,
            sleeper=watched and self._sleepers.sleepers[row, column] > self._mask[row, column],
            ghost=bool(self._ghosts.ghosts[row, column]),
        )
        return explain(findings)

    def background(self) -> Array:
        image = cv2.cvtColor(cv2.merge(list(self._scene.image)), cv2.COLOR_YCrCb2RGB)
        return np.ascontiguousarray(self._grid.spread(image, self._shift))

    def maps(self) -> dict[str, Map]:
        planes = {
            "K": (self._scene.sizes(), 1, K),
            "sigma": (self._scene.precisions[0] ** -0.5, 0, 40),
            "evidence": (self._evidence / np.float32(UNIT), -2, 6),
            "unrest": (self._scene.unrest, 0, 30),
        }
        return {
            name: Map(self._grid.spread(values, self._shift).copy(), low, high)
            for name, (values, low, high) in planes.items()
        }

    def counters(self) -> dict[str, int]:
        return {"Fresh starts, for new light or a new view": self._restarts}
