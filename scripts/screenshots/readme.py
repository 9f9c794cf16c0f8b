"""Takes the README's animation and the tour's picture."""

from pathlib import Path

from PIL import Image, ImageQt
from PyQt6.QtCore import QPoint
from PyQt6.QtTest import QTest

from benchmarks.watch import studio
from tests.gui.driver import LEFT

_FRAME = 185
"""The parked car is fading, at a different pace in each method."""


def take(folder: Path) -> None:
    with studio() as driver:
        window, session, shots = driver.window, driver.session, []

        def shoot(milliseconds):
            driver.settle()
            shots.append((ImageQt.fromqpixmap(window.grab()).convert("RGB"), milliseconds))

        driver.open("demo:")
        session.notify("lesson")
        window.resize(1366, 768)
        session.seek(_FRAME)
        shoot(1500)
        shots[0][0].save(folder / "window.png", optimize=True)

        slider = window.sliders.editors["T"].control
        start = driver.handle(slider)
        QTest.mousePress(slider, LEFT, pos=start)
        for shift in (*range(-6, -55, -6), *range(-48, 25, 8), 16, 8):
            QTest.mouseMove(slider, start + QPoint(shift, 0))
            shoot(110)
        QTest.mouseRelease(slider, LEFT)
        session.change(session.experiment.with_slider("T", 0.7))
        for index in range(100, 122, 2):
            session.seek(index)
            shoot(110)
        session.seek(121)
        shoot(2500)
    # One palette for all, so that each frame stores only what changed.
    palette = shots[-1][0].quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (shot.quantize(palette=palette, dither=Image.Dither.NONE) for shot, _ in shots)
    durations = [milliseconds for _, milliseconds in shots]
    first.save(folder / "studio.gif", save_all=True, append_images=rest, duration=durations, loop=0)
