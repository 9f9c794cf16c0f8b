"""How soon the real window answers clicks and keys, and how fast it plays."""

import random
import time
from dataclasses import replace
from statistics import median

from PyQt6.QtCore import Qt
from PyQt6.QtTest import QTest

import mogstudio
from benchmarks.report import VTEST, against, clip_path, rerun_seconds, show
from benchmarks.sliders import pause_at_the_end, previews_a_second
from benchmarks.watch import Heartbeat, Paints, seconds_until, studio
from mogstudio.experiments.experiment import Pane
from tests.gui.driver import LEFT, pause

_CHANCE = random.Random(1)


def click_a_pixel(driver):
    clip = driver.session.clip
    driver.click_pixel(_CHANCE.randrange(clip.width), _CHANCE.randrange(clip.height))


def traced(session):
    found = session.traces.found if session.traces else {}
    keys = [(pane.recipe, session.pixel) for pane in session.experiment.panes]
    return all(len(found.get(key, ())) == len(session.clip) for key in keys)


def paused_times(driver):
    session, track = driver.session, driver.window.timeline.plot

    def repeated(act, condition):
        return median(seconds_until(driver, act, condition)[0] for _ in range(9))

    def jump():
        QTest.mouseClick(
            track.viewport(), LEFT, pos=track.place_of(_CHANCE.randrange(len(session.clip)), 0.5).toPoint()
        )

    return {
        "click a pixel: its history in three methods": repeated(
            lambda: click_a_pixel(driver), lambda: traced(session)
        ),
        "step back": repeated(lambda: QTest.keyClick(track, Qt.Key.Key_Left), lambda: session.exact),
        "jump to a frame": repeated(jump, lambda: session.exact),
    }


def whole_model_times(driver):
    session, recipe = driver.session, mogstudio.Recipe.of("scene-aware")
    session.change(replace(session.experiment, panes=(Pane(recipe),)))
    pause_at_the_end(driver)

    def present():
        return traced(session) or (recipe, session.pixel) in session.traces.present

    times = [
        seconds_until(driver, lambda: click_a_pixel(driver), present, lambda: traced(session))
        for _ in range(2)
    ]
    state, history = map(median, zip(*times, strict=True))
    return {"another pixel of scene-aware: its present state": state, "... and its whole history": history}


def frames_a_second(driver, seconds=3):
    """Distinct frames painted with all their exact masks, when playback is set to 80 a second."""
    session, shown = driver.session, set()
    paints = Paints(driver.window, lambda: session.display.view.final and shown.add(session.display.order))
    driver.window.timeline.playback.speed = 80 / session.clip.fps
    session.set_playing(True)
    pause(seconds * 1000)
    session.set_playing(False)
    driver.window.removeEventFilter(paints)
    return len(shown) / seconds


def rows():
    with studio() as driver:
        session = driver.session
        driver.open(clip_path())
        pause_at_the_end(driver)
        clip, panes = session.case().scoped, session.experiment.panes
        rerun = rerun_seconds(clip.read(0, len(clip)), 1)
        heartbeat = Heartbeat()
        times = paused_times(driver)
        held = heartbeat.stop()
        times |= whole_model_times(driver)
        table = {action: against(seconds, rerun) for action, seconds in times.items()}
        table["previews during a drag of scene-aware's D"] = f"{previews_a_second(driver, 'D'):.0f} a second"

        session.change(replace(session.experiment, panes=panes))
        driver.window.opener.open(clip_path(VTEST))
        driver.wait(lambda: not session.tasks.active and session.exact)
        click_a_pixel(driver)
        heartbeat = Heartbeat()
        table[f"{session.clip.name} plays, from the moment it opens"] = (
            f"{frames_a_second(driver):.0f} frames a second"
        )
        table["longest hold of the event loop"] = f"{max(held, heartbeat.stop()) * 1000:.0f} ms"
        driver.settle()
        pause(500)
        started = time.process_time()
        pause(2000)
        table["CPU time in 2 idle seconds"] = f"{(time.process_time() - started) * 1000:.0f} ms"
    return [{"action": action, "measured": result} for action, result in table.items()]


if __name__ == "__main__":
    show(rows())
