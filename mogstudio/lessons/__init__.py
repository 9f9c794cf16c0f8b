"""Lessons: their format, and the one that comes with each scene."""
