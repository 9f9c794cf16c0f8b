"""The sliders' curves: how soon the real window has drawn them, and how far they are from the exact scores.

`python -m benchmarks.curves timing`, `delay` or `accuracy` measures only that.
The samples' sizes and weights were chosen on highway and canoe, so accuracy is measured on other clips.
"""

import sys
import time
from functools import partial
from statistics import median

import numpy as np

import mogstudio
from benchmarks.report import CANOE, HIGHWAY, clip_paths, rerun_seconds, show
from benchmarks.sliders import shows_present_settings
from benchmarks.watch import seconds_until, studio
from mogstudio.clips.scoped import ScopedClip
from mogstudio.evaluation.frame_metrics import measure
from mogstudio.evaluation.scores import score_sources, scoring_stream
from mogstudio.evaluation.slider_curves import SliderCurves
from mogstudio.gui.features.sliders.hint_slider import HintSlider
from mogstudio.inspection.what_if import with_value
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.engine import Engine
from mogstudio.replay.engine.requests import PaneRequest, Request
from mogstudio.replay.stream import passes
from tests.gui.driver import pause

MOVES = {"S": 22.0, "V0": 12.0, "th": 30.0}
UNSEEN = (
    "sbi/CaVignal",
    "wallflower/Camouflage",
    "sbi/HighwayI",
    "sbi/CAVIAR2",
    "wallflower/WavingTrees",
    "cdnet/cameraJitter/traffic",
    "cdnet/baseline/office",
)
CURVES = {
    "model": [
        ("stauffer-grimson", {}, ("alpha", "T", "V0")),
        ("haque", {}, ("S", "alpha", "T")),
        ("proposed", {}, ("S", "alpha", "N", "V0", "T")),
    ],
    "model, th = 300": [("proposed", {"th": 300}, ("S", "T"))],
    "th and filters": [("proposed", {}, ("th", "median", "opening", "min_blob"))],
}


def timing(path):
    """From a change until all curves in sight are drawn / refined. The panes' runs and scores count too."""
    with studio() as driver:
        session = driver.session
        driver.open(path)
        session.seek(len(session.clip) - 1)
        driver.settle()
        rerun = rerun_seconds(session.engine.cached(session.clip).read(0, len(session.clip)), runs=1)
        row = {"Clip": session.clip.name, "R": f"{rerun:.1f} s"}
        in_sight = [
            each for each in driver.window.findChildren(HintSlider) if not each.visibleRegion().isEmpty()
        ]
        for slider, value in MOVES.items():
            started = time.perf_counter()
            session.change(session.experiment.with_slider(slider, value))
            driver.wait(lambda: not any(curve.stale for each in in_sight for curve in each.curves))
            drawn = time.perf_counter() - started
            driver.settle()
            row[slider] = f"{drawn / rerun:.1f} R / {(time.perf_counter() - started) / rerun:.1f} R"
        pause(1000)  # The engine finishes its own work just after the curves are drawn.
        used = time.process_time()
        pause(1000)
        return row | {"CPU once drawn": f"{time.process_time() - used:.1%}"}


def delay(path):
    """The first preview of a move of S: with the curves off, and while they are being made."""
    with studio() as driver:
        session, hints, times = driver.session, driver.window.sliders.hints, {False: [], True: []}
        hints.set_enabled(False)
        driver.open(path)
        session.seek(len(session.clip) - 1)
        for step in range(8):
            hints.set_enabled(at_work := bool(step % 2))
            driver.wait(lambda: not session.replaying)
            pause(900)
            move = partial(session.change, session.experiment.with_slider("S", 20.0 + step))
            times[at_work] += seconds_until(driver, move, partial(shows_present_settings, session))
        off, on = (f"{median(each) * 1000:.0f} ms" for each in times.values())
        return {"Clip": session.clip.name, "Preview, curves off": off, "While curves are made": on}


def accuracy(path):
    """Of each curve, the best point and two others, which move along from curve to curve."""
    clip = ScopedClip(mogstudio.open_clip(path), mogstudio.Scope())
    engine = Engine(clip, 2**30, measure, lambda _: None, print, synchronous=True)
    source, rows = SliderCurves(engine, clip), []
    for kind, settings in CURVES.items():
        points, curves, refined = {}, [], 0
        for method, values, names in settings:
            recipe = Recipe.of(method, values)
            engine.show(Request(clip, 0, (PaneRequest(recipe),)))
            for parameter in map(recipe.parameters.get, names):
                curve = source.along(recipe, parameter)
                refined += curve.rough
                curves.append(curve := source.along(recipe, parameter, rough=curve) if curve.rough else curve)
                assert curve.points, (clip.name, recipe.name, parameter.name, curve.note)
                count = len(curve.values)
                for place in {curve.best, len(curves) % count, (len(curves) + count // 2) % count}:
                    points[with_value(recipe, parameter, curve.values[place])] = (
                        curve.scores[place],
                        curve.rough,
                    )
        stream, exact = scoring_stream(engine.cached(clip), 2**28), {}
        for group in passes(list(points), clip):
            exact |= dict(zip(group, score_sources(stream, group), strict=True))
        errors = np.array([abs(exact[each].counts.f_measure - found) for each, (found, _) in points.items()])
        solid = np.array([not rough for _, rough in points.values()])
        rows.append(
            {
                "Clip": clip.name,
                "Sliders": kind,
                "Points": len(errors),
                "Mean error": f"{errors.mean():.4f}",
                "Largest": f"{errors.max():.4f}",
                "Refined": refined,
                "Dotted curves": f"{sum(each.rough for each in curves)} of {len(curves)}",
                "Largest on a solid curve": f"{errors[solid].max():.4f}" if solid.any() else "–",
            }
        )
    engine.close()
    return rows


if __name__ == "__main__":
    parts = sys.argv[1:] or ["timing", "delay", "accuracy"]
    if "accuracy" in parts:
        show([row for path in clip_paths(*UNSEEN) for row in accuracy(path)])
    if "timing" in parts:
        show([timing(path) for path in clip_paths(HIGHWAY, CANOE)])
    if "delay" in parts:
        show([delay(path) for path in clip_paths(HIGHWAY)])
