"""Playback, and one time axis for the scores and the inspected pixel."""
