"""Retakes every picture in resources/. Run `python -m scripts.screenshots` on a screen of 1366×768."""

from pathlib import Path

from scripts.screenshots import inspector, readme, teaching

for pictures in (readme, inspector, teaching):
    pictures.take(Path(__file__).parents[2] / "resources")
