"""The things that count as foreground: people, a car and a chair. Each is drawn facing right."""

from collections.abc import Hashable
from dataclasses import dataclass
from math import cos, pi, sin
from typing import Protocol

from mogstudio.clips.scenes.canvas import Colour, Drawing, Point, mix, shade
from mogstudio.common import Array

POSES = 24


class Figure(Hashable, Protocol):
    @property
    def stride(self) -> float:
        """Pixels travelled in one cycle of poses."""

    def sprite(self, pose: int | None) -> Array:
        """RGBA, centred and standing on its bottom edge. A pose of None is at rest."""


def _swung(joint: Point, angle: float, length: float) -> Point:
    return joint[0] + length * sin(angle), joint[1] + length * cos(angle)


def _bend(phase: float, swing: float) -> tuple[float, float]:
    """The angles of thigh and shin from the vertical."""
    thigh = swing * (0.36 * sin(phase) + 0.1)
    return thigh, thigh - swing * (0.08 + 0.8 * max(0, cos(phase + 0.5)) ** 3)


@dataclass(frozen=True)
class Person:
    height: int
    top: Colour
    trousers: Colour = (44, 54, 84)
    skin: Colour = (226, 176, 142)
    hair: Colour = (58, 40, 30)
    bag: Colour | None = None
    plain: bool = False
    """Wears a long, bulky coat with no shading at all."""

    @property
    def stride(self) -> float:
        return 0.8 * self.height

    def sprite(self, pose: int | None) -> Array:
        width = 2 * round(0.36 * self.height)
        canvas = Drawing(width, self.height + 2, (width / 2, self.height + 2), self.height / 100)
        phase, swing = 2 * pi * (pose or 0) / POSES, 0.0 if pose is None else 1.0
        # The body rides on whichever leg reaches lower, so a foot is always on the ground.
        legs = _bend(phase, swing), _bend(phase + pi, swing)
        reach = max(24 * cos(thigh) + 23 * cos(shin) for thigh, shin in legs)
        hip = (0.0, -reach - 2.8)
        shoulder = (1.0 + swing, hip[1] - 28)
        far = 1.0 if self.plain else 0.72
        self._arm(canvas, shoulder, swing * sin(phase), far)
        self._leg(canvas, hip, phase + pi, swing, far)
        self._leg(canvas, hip, phase, swing, 1.0)
        self._body(canvas, hip, shoulder)
        self._arm(canvas, shoulder, -swing * sin(phase), 1.0 if self.plain else 0.86)
        return canvas.finished()

    def _leg(self, canvas: Drawing, hip: Point, phase: float, swing: float, light: float) -> None:
        thigh, shin = _bend(phase, swing)
        knee = _swung(hip, thigh, 24)
        ankle = _swung(knee, shin, 23)
        canvas.limb(ankle, _swung(ankle, 0.7 * shin + 1.42, 7.5), 2.8, 2, shade((46, 38, 36), light))
        canvas.limb(hip, knee, 6.3, 4.4, shade(self.trousers, light))
        canvas.limb(knee, _swung(knee, shin, 20.5), 4.4, 3.1, shade(self.trousers, light))

    def _arm(self, canvas: Drawing, shoulder: Point, swing: float, light: float) -> None:
        elbow = _swung(shoulder, 0.5 * swing - 0.08, 16)
        forearm = 0.65 * swing + 0.3
        canvas.oval(*_swung(elbow, forearm, 16), 2.5, 2.9, shade(self.skin, light))
        canvas.limb(shoulder, elbow, 4, 3.3, shade(self.top, light))
        canvas.limb(elbow, _swung(elbow, forearm, 12), 3.3, 2.6, shade(self.top, light))

    def _body(self, canvas: Drawing, hip: Point, shoulder: Point) -> None:
        x, y = shoulder
        if self.bag:
            canvas.limb((x - 10, y + 6), (x - 10.5, y + 17), 4.6, 5.4, self.bag)
        canvas.limb((x, y), (x + 1.2, y - 9), 2.8, 2.6, shade(self.skin, 0.82))
        if self.plain:
            canvas.oval(x - 1, y + 6, 11, 10.5, self.top)
            coat = [(x - 12, y + 6), (x + 10, y + 6), (14, hip[1] + 22), (-15, hip[1] + 22)]
            canvas.polygon(coat, self.top)
        else:
            canvas.limb((x - 0.5, y + 3), (hip[0], hip[1] - 5), 8, 7.2, self.top)
            canvas.box(-7.4, hip[1] - 6, 14.8, 8, self.top)
            canvas.limb((x + 4, y + 4), (4.5, hip[1] - 2), 2.6, 2, mix(self.top, (255, 250, 235), 0.16))
        canvas.oval(x + 0.8, y - 14.5, 6.5, 6.8, self.hair)
        canvas.oval(x + 3, y - 12, 4.8, 5.6, self.skin)
        canvas.oval(x + 1.8, y - 18, 5.8, 2.9, self.hair, -8)
        canvas.oval(x + 7.6, y - 12, 1, 1.2, self.skin)
        canvas.oval(x + 5.4, y - 13.8, 0.6, 0.7, (52, 40, 36))


@dataclass(frozen=True)
class Car:
    length: int
    paint: Colour

    @property
    def stride(self) -> float:
        return 0.53 * self.length

    def sprite(self, pose: int | None) -> Array:
        height = round(0.38 * self.length)
        canvas = Drawing(self.length + 2, height, (1, height), self.length / 100)
        paint, dark = self.paint, (26, 27, 31)
        roof = [(4, -22), (11, -32), (16, -35), (34, -36.2), (53, -35.2), (59, -33), (74, -23)]
        body = [(1, -7), (0, -15), (2, -23), (74, -24), (91, -20.5), (98, -17), (100, -11), (99, -6), (8, -5)]
        canvas.polygon(roof, mix(paint, (255, 255, 255), 0.14))
        canvas.polygon(body, paint)
        canvas.polygon([(1, -11), (100, -10), (99, -6), (8, -5), (1, -7)], shade(paint, 0.66))
        canvas.line((4, -20.5), (86, -19.5), 1.2, mix(paint, (255, 255, 255), 0.35))
        canvas.polygon([(10, -24), (15, -32), (33, -33.6), (53, -33), (58, -31), (69, -24)], (40, 58, 76))
        canvas.polygon([(42, -24), (48, -33), (53, -33), (47, -24)], (96, 126, 152))
        canvas.polygon([(21, -24), (27, -33), (30, -33), (24, -24)], (84, 112, 138))
        for x in (37, 68):
            canvas.line((x, -23), (x, -8), 0.4, shade(paint, 0.55))
        canvas.box(36, -34, 2.2, 10, shade(paint, 0.9))
        canvas.box(40, -18.5, 5, 0.8, (228, 230, 232))
        canvas.oval(66, -24.5, 2.4, 1.7, shade(paint, 0.75))
        canvas.oval(95, -16, 3.2, 1.7, (255, 246, 208), 25)
        canvas.box(0.6, -21, 3, 4.5, (206, 38, 34))
        for x in (20, 80):
            canvas.oval(x, -9.6, 9.8, 8.6, shade(paint, 0.25))
            canvas.oval(x, -8.3, 8.2, 8.2, dark)
            canvas.oval(x, -8.3, 5, 5, (196, 200, 206))
            for spoke in range(5):
                angle = -2 * pi * ((pose or 0) / POSES + spoke / 5)
                canvas.oval(*_swung((x, -8.3), angle, 3.1), 1, 1, (72, 76, 84))
        return canvas.finished()


@dataclass(frozen=True)
class Chair:
    height: int
    cloth: Colour
    stride = 1.0

    def sprite(self, pose: int | None) -> Array:
        width, steel = 2 * round(0.4 * self.height), (52, 54, 60)
        canvas = Drawing(width, self.height + 1, (width / 2, self.height + 1), self.height / 100)
        canvas.limb((0, -42), (0, -12), 2.5, 3.2, steel)
        for x in (-27, 3, 27):
            canvas.limb((0, -14), (x, -8), 2.6, 2, steel)
            canvas.oval(x, -4, 4, 4, shade(steel, 0.6))
        canvas.limb((-24, -88), (-19, -52), 11, 10, shade(self.cloth, 0.82))
        canvas.limb((-19, -88), (-15, -58), 6, 6, self.cloth)
        canvas.limb((-16, -45), (24, -45), 8, 7.5, self.cloth)
        canvas.limb((-16, -66), (14, -65), 2.4, 2.4, steel)
        canvas.limb((11, -65), (8, -46), 1.8, 1.8, steel)
        return canvas.finished()
