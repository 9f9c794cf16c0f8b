"""Compensation for camera motion and for lighting: part of `scene-aware`, and optional before any method.

The arithmetic is all in our own kernels, in a fixed order, so results are the same on every machine.
"""
