"""Compensation for camera motion and for lighting: part of `scene-aware`, and optional before any method.

The arithmetic is all in our own kernels, in a fixed order, so results are the same on every machine.

## Compensation

The filters `compensate_motion` and `compensate_light` are the first two steps of
[`scene-aware`](../scene-aware.md).

The steps keep a running median of the scene to compare frames with. Another method can't move its model. So
when 4 % of the view is new, or the light has become three times brighter, its model starts again from that
median. Until then, a place that has just come into view is background. MOG2 learns very fast after a start,
so it can miss objects while the camera moves. With either step on, a pixel depends on the whole frame.
"""
