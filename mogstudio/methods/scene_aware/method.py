"""The steps of one frame, in order."""

from dataclasses import replace

import cv2
import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compensation.cells import CELL
from mogstudio.methods.compensation.compensator import Compensator
from mogstudio.methods.compensation.explanation import NEW_IN_VIEW
from mogstudio.methods.compensation.fixed_view import SETTLED, SETTLING
from mogstudio.methods.compensation.pictures import AROUND, above, blanked, to_picture
from mogstudio.methods.method import SHADOW, Method
from mogstudio.methods.parameters import Params
from mogstudio.methods.readings import Map, Reading
from mogstudio.methods.scene_aware.background import Background
from mogstudio.methods.scene_aware.clutter import Clutter
from mogstudio.methods.scene_aware.components import K
from mogstudio.methods.scene_aware.declarations import INGREDIENTS, NUMBERS, REMOVED
from mogstudio.methods.scene_aware.evidence import DISTANCE_UNIT, UNIT, weigh_pixels
from mogstudio.methods.scene_aware.explanation import Findings, explain
from mogstudio.methods.scene_aware.ghosts import GhostFinder
from mogstudio.methods.scene_aware.grid import Grid, from_rgb
from mogstudio.methods.scene_aware.noise import NoiseMeter
from mogstudio.methods.scene_aware.outlines import is_scattered, trim_halos
from mogstudio.methods.scene_aware.regions import fill_holes, find_objects, find_patches
from mogstudio.methods.scene_aware.shadows import ShadowTable

_YOUTH, _LEARNT_SHARE = 20, 0.25
"""Every frame is learnt at first, and later only this share."""
_GOLDEN = 0.618034
_DAWN = 1.5
"""Under this much more light the model is brightened."""
_FOR_PLACE = 0.6
"""The evidence that a pixel gains for having been foreground in the last frame."""
_SOLID, _NEAR = np.ones((7, 7), np.uint8), np.ones((17, 17), np.uint8)
"""A blob that holds the first square is solid, and specks within the second are its faint parts."""


class SceneAware(Method):
    name = "scene-aware"
    title = "Scene-aware"
    summary = "A mixture that also reasons about camera motion, lighting, noise, regions, shadows and ghosts."
    parameters = (*NUMBERS, *INGREDIENTS)
    removed_parameters = REMOVED
    revision = 3
    checkpoints = readable = marks_shadows = any_size = heeds_ignored = True
    map_names = ("K", "sigma", "evidence")
    count_map = "K"

    def __init__(self, params: Params, height: int, width: int) -> None:
        super().__init__(params, height, width)
        self._grid = Grid.within(params["working_size"], height, width)
        self._shadow_table = ShadowTable(params["D"])
        self._now, self._restarts = -1, 0

    def apply(self, frame: Array) -> Array:
        self._now += 1
        rgb = to_picture(self._grid.reduce(blanked(frame, self.ignored)))
        if self._now == 0:
            ignored = None if self.ignored is None else self._grid.reduce(self.ignored * np.uint8(255)) > 0
            switches = self.params["shake"], self.params["lighting"]
            self._compensator = Compensator(rgb, self._grid.size, ignored, *switches, _DAWN, median=5)
            return self._start(rgb)
        self._admit(rgb)
        shadows = find_patches(self._weigh())
        mask = self._segment()
        self._tidy(mask)
        if self._compensator.is_lost(rgb, mask):
            self._restarts += 1
            self._compensator.start(rgb)
            return self._start(rgb)
        if self._compensator.in_doubt:
            return self._label(np.zeros_like(mask), np.zeros_like(mask))
        self._settle(mask)
        self._learn(mask, shadows)
        self._mask = mask
        return self._label(mask, shadows & ~self._ghosts.ghosts)

    def _start(self, rgb: Array) -> Array:
        params = self.params
        self._picture, self._mask = from_rgb(rgb), np.zeros(rgb.shape[1:], np.uint8)
        self._meter = NoiseMeter(self._picture, self._compensator.cells.valid)
        self._scene = Background(self._picture, params, self._meter.noise, self._now)
        self._fit_canvas()
        return self._label(self._mask, self._mask)

    def _fit_canvas(self) -> None:
        shape = self._mask.shape
        self._ghosts, self._clutter = GhostFinder(shape), Clutter(shape)
        self._ages: Array = np.zeros(shape, np.uint8)
        """For how many frames each pixel has been foreground."""
        self._evidence, self._distance = np.zeros(shape, np.int16), np.zeros(shape, np.uint8)

    @property
    def _learns(self) -> bool:
        """Frames are learnt at uneven intervals, so that no flicker can keep in step with them."""
        age = self._now - self._scene.born + 1
        return age * _GOLDEN % 1 < max(_LEARNT_SHARE, _YOUTH / age)

    def _admit(self, rgb: Array) -> None:
        """Bring the frame to the model's canvas and light, and measure its noise."""
        scene, compensator, meter = self._scene, self._compensator, self._meter
        if renewal := compensator.follow(rgb, scene.rgb, self._mask):
            if renewal.move:
                scene.move(renewal.move, meter.noise)
                self._mask = renewal.move.nearest(self._mask)
                self._fit_canvas()
            scene.recolour(from_rgb(renewal.background))
        picture = from_rgb(compensator.compensate(rgb, scene.rgb, self._mask))
        valid, free, trusted = compensator.cells
        self._picture = meter.measure(picture, scene.image, valid, free, trusted & ~scene.unrest.rough)
        compensator.fill_unseen(self._picture, scene.image)
        if self._learns:
            scene.unrest.learn(self._picture, scene.image, meter.noise.jump)
        scene.unrest.smooth(self._picture)
        if self._now == scene.born + 1:
            first = meter.denoised(scene.image.copy())
            scene.unrest.smooth(first)
            scene.recolour(first)
        if compensator.revealed is not None:
            scene.replace(self._picture, compensator.revealed, meter.noise, self._now)

    def _weigh(self) -> Array:
        """Gather each pixel's evidence. Returns a plane that is positive where there may be shadow."""
        params, scene, picture, evidence = self.params, self._scene, self._picture, self._evidence
        shade = np.empty_like(evidence)
        weigh_pixels(
            picture,
            scene.image,
            scene.variances,
            scene.mixed,
            scene.model,
            scene.texture_change,
            self._meter.noise,
            scene.unrest.sigma,
            params["D"],
            params["shadows"],
            params["texture"],
            evidence,
            self._distance,
            shade,
        )
        cv2.add(evidence, (_FOR_PLACE * UNIT,), evidence, self._mask)
        if params["shadows"]:
            self._shadow_table.discount(picture, scene.image, self._distance, evidence, shade)
        self._clutter.discount(evidence)
        return shade

    def _segment(self) -> Array:
        if not self.params["neighbourhood"]:
            return cv2.compare(self._evidence, np.zeros_like(self._evidence), cv2.CMP_GT)
        cohesion, unit = self.params["cohesion"], self._meter.noise.unit
        return find_objects(self._picture, self._scene.image, self._evidence, self._mask, cohesion, unit)

    def _tidy(self, mask: Array) -> None:
        scene, picture, noise = self._scene, self._picture, self._meter.noise
        if self.params["ghosts"]:
            stale = self._ghosts.remove(picture, scene.image, scene.model, noise.unit, mask)
            if stale is not None:
                scene.replace(picture, stale, noise, self._now)
        if self.params["neighbourhood"]:
            fill_holes(mask)
        if self._meter.blurs:
            trim_halos(picture, scene.image, noise.luma, mask)

    def _settle(self, mask: Array) -> None:
        """What came at once all over the view, and has stayed, is part of the scene."""
        view, camera, stale = self._compensator.view, self._compensator.camera, None
        if (arrivals := view.arrivals()) is not None:
            stale = camera.mask_on_canvas(arrivals) & mask & ~above(self._ages, view.upheaval + SETTLED + 2)
        elif view.age > SETTLED and self._now % SETTLED == 0:
            # In a steady flow of objects, at most half of the pixels can have such an age.
            together = cv2.inRange(self._ages, (2 * SETTLING,), (4 * SETTLING,)) & mask
            stale = together if is_scattered(together, mask) else None
        if stale is not None:
            self._scene.replace(self._picture, stale, self._meter.noise, self._now)
            mask &= ~stale
        self._ages = cv2.add(self._ages, (1,)) & mask

    def _learn(self, mask: Array, shadows: Array) -> None:
        params, scene, picture, noise = self.params, self._scene, self._picture, self._meter.noise
        if not self._learns:
            return
        frames, found = self._now - scene.learnt_at, mask | self._ghosts.ghosts
        covered, solid = cv2.dilate(found, AROUND), cv2.dilate(cv2.erode(found, _SOLID), _NEAR)
        if params["shadows"]:
            self._shadow_table.learn(picture, scene.image, self._distance, frames, noise.unit)
        if params["clutter"]:
            self._clutter.learn(self._evidence, scene.unrest.jumps, noise.jump, solid | shadows, frames)
        scene.learn(
            picture,
            self._distance,
            self._compensator.camera.visible,
            covered,
            solid & ~self._clutter.branches(mask),
            noise,
            self._now,
        )

    def _label(self, objects: Array, shadows: Array) -> Array:
        camera, grid = self._compensator.camera, self._grid
        if camera.still and grid.factor == 1:
            objects, shadows = camera.values_in_view(objects), camera.values_in_view(shadows)
        else:
            objects, shadows = (
                above(grid.enlarge(plane, cv2.INTER_LINEAR_EXACT), 127)
                for plane in camera.to_view(np.stack([objects, shadows]))
            )
        self._labels = objects | shadows & SHADOW
        return self._labels.copy()

    @property
    def nbytes(self) -> int:
        held = [self, *vars(self).values()]
        held += [*vars(self._compensator).values(), self._scene.unrest] if self._now >= 0 else ()
        arrays = [each for owner in held for each in getattr(owner, "__dict__", {}).values()]
        return sum({id(each): each.nbytes for each in arrays if isinstance(each, np.ndarray)}.values())

    def read(self, x: int, y: int) -> Reading:
        label, (x, y) = int(self._labels[y, x]), (x // self._grid.factor, y // self._grid.factor)
        scene, compensator = self._scene, self._compensator
        place = row, column = compensator.camera.locate(x, y)
        findings = Findings(
            label=label,
            distance=self._distance[place] / DISTANCE_UNIT,
            threshold=self.params["D"],
            evidence=self._evidence[place] / UNIT,
            ratio=compensator.brightness(row, column, scene.rgb),
            ghost=bool(self._ghosts.ghosts[place]),
            cluttered=bool(self._clutter.taken[row // CELL, column // CELL]),
        )
        reading = Reading(scene.mixture(row, column, self._meter.noise), explain(findings), label != 255)
        if self._now == scene.born:
            why = (
                "the whole scene has changed, so the model starts again"
                if self._restarts
                else "this is the first frame"
            )
            return replace(reading, reason=f"Background: {why}, and there is nothing to compare it with.")
        if label != 255 and compensator.revealed is not None and compensator.revealed[place]:
            return replace(reading, reason=NEW_IN_VIEW)
        return compensator.explain(x, y, reading)

    def background(self) -> Array:
        return np.ascontiguousarray(self._grid.enlarge(self._compensator.as_recorded(self._scene.rgb)))

    def maps(self) -> dict[str, Map]:
        planes = {
            "K": (self._scene.sizes(), 1, K),
            "sigma": (np.sqrt(self._scene.variances[0]), 0, 40),
            "evidence": (self._evidence / np.float32(UNIT), -2, 6),
        }
        in_view = self._compensator.camera.values_in_view
        return {
            name: Map(self._grid.enlarge(in_view(values)).copy(), low, high)
            for name, (values, low, high) in planes.items()
        }

    def counters(self) -> dict[str, int]:
        return {"Fresh starts, for new light or a new view": self._restarts}
