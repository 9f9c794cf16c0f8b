"""How soon the real window answers a slider, with the default panes, paused at the clip's last frame.

`python -m benchmarks.sliders T S` measures only those sliders.
"""

import sys
from functools import partial
from itertools import cycle
from statistics import median

from PyQt6.QtCore import QPoint, QTimer
from PyQt6.QtTest import QTest

from benchmarks.report import against, clip_path, rerun_seconds, show
from benchmarks.watch import Paints, seconds_until, studio
from tests.gui.driver import LEFT, pause

SLIDERS = {
    "T": "T",
    "S": "S",
    "V0": "V0",
    "baseline-alpha": "α of the baselines",
    "alpha": "α of proposed",
    "N": "N",
    "th": "th",
}


def slider_named(driver, name):
    return driver.window.sliders.editors[name].control


def shows_present_settings(session):
    display = session.display
    return display.order is session.order and all(pane.picture for pane in display.panes)


def move_times(driver, name, *conditions, shifts=(5, -5, 10)):
    """Median seconds from a move of the held handle to the first preview, and to each other condition."""
    session, slider = driver.session, slider_named(driver, name)
    start, times = driver.handle(slider), []
    QTest.mousePress(slider, LEFT, pos=start)
    for shift in shifts:
        move = partial(QTest.mouseMove, slider, start + QPoint(shift, 0))
        times.append(seconds_until(driver, move, partial(shows_present_settings, session), *conditions))
        pause(150)
    QTest.mouseRelease(slider, LEFT)
    return [median(column) for column in zip(*times, strict=True)]


def previews_a_second(driver, name, seconds=1.0):
    """Settings painted in all panes each second, while the handle moves to new places 60 times a second."""
    session, slider = driver.session, slider_named(driver, name)
    start, shown = driver.handle(slider), [session.experiment.panes]
    places = range(start.x() + 1, slider.width() - 8)
    # At the low end of N, many places have one value, which would count the values and not the previews.
    if start.x() > slider.width() / 2 and name != "N":
        places = range(start.x() - 1, 8, -1)

    def count():
        looks = session.display.order.looks
        if looks != shown[-1] and all(pane.picture for pane in session.display.panes):
            shown.append(looks)

    paints = Paints(driver.window, count)
    points = (QPoint(x, start.y()) for x in cycle([*places, *places[-2:0:-1]]))
    mover = QTimer(interval=16, timeout=lambda: QTest.mouseMove(slider, next(points)))
    QTest.mousePress(slider, LEFT, pos=start)
    mover.start()
    pause(round(seconds * 1000))
    mover.stop()
    QTest.mouseRelease(slider, LEFT)
    driver.window.removeEventFilter(paints)
    return (len(shown) - 1) / seconds


def pause_at_the_end(driver):
    """With a pixel in the inspector, as in real use."""
    session = driver.session
    driver.click_pixel(session.clip.width // 2, session.clip.height * 5 // 8)
    session.seek(len(session.clip) - 1)
    driver.settle()


def go_back(driver, experiment):
    driver.session.change(experiment)
    driver.wait(lambda: driver.session.exact)
    pause(150)


def slider_row(name, rate, preview, final, rerun):
    return {
        "slider": SLIDERS[name],
        "previews a second": round(rate),
        "first preview": against(preview, rerun),
        "final masks": against(final, rerun),
    }


def rows(path, names):
    table = []
    with studio() as driver:
        session = driver.session
        driver.open(path)
        pause_at_the_end(driver)
        home, clip = session.experiment, session.case().scoped
        rerun = rerun_seconds(clip.read(0, len(clip)))
        print(f"{clip.name}, {len(clip):,} frames of {clip.width}×{clip.height}: R = {rerun:.2f} s\n")
        for name in names:
            preview, final = move_times(driver, name, lambda: session.exact)
            go_back(driver, home)
            rate = previews_a_second(driver, name)
            go_back(driver, home)
            table.append(slider_row(name, rate, preview, final, rerun))
    return table


if __name__ == "__main__":
    show(rows(clip_path(), sys.argv[1:] or SLIDERS))
