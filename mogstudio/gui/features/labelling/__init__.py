"""Painting truth for a clip that has none."""
