"""How true the previews are: their F-measure against the exact raw mask, as a mean over methods and frames.

The yardstick is one pixel in 16, replayed through the whole history.
"""

from contextlib import suppress

import cv2
import numpy as np

import mogstudio
from benchmarks.report import CANOE, HIGHWAY, VTEST, clip_paths, show
from mogstudio.clips.scoped import ScopedClip
from mogstudio.evaluation.counting import count
from mogstudio.evaluation.frame_metrics import measure
from mogstudio.evaluation.metrics import mean
from mogstudio.methods.registry import PAPER_METHODS
from mogstudio.replay.engine.engine import Engine
from mogstudio.replay.engine.requests import PaneRequest, Request

PLACES = (0.6, 0.8, 1)


class Settled(Exception):
    """Stops the engine before it scores the clip."""


def raw_masks(engine, shown, request):
    """Each pane's raw masks, from the first preview to the exact one."""
    shown.clear()
    with suppress(Settled):
        engine.show(request)
    return [[result.raw for result in pane] for pane in zip(*(each.results for each in shown), strict=True)]


def row(path):
    source = mogstudio.open_clip(path)
    frames = source.read(0, min(len(source), 2**30 // (3 * source.width * source.height)))
    clip, shown = ScopedClip(mogstudio.ArrayClip(frames), mogstudio.Scope()), []

    def take(result):
        shown.append(result)
        if result.final:
            raise Settled

    engine = Engine(clip, 2**31, measure, take, print, synchronous=True)
    recipes = [mogstudio.Recipe.of(name) for name in PAPER_METHODS]
    raw_masks(engine, shown, Request(clip, len(clip) - 1, tuple(map(PaneRequest, recipes))))
    agreement = {"whole history, 1 pixel in 16": [], "first preview": [], "last preview": []}
    for step, place in enumerate(PLACES, 1):
        index, moved = (
            round(place * (len(clip) - 1)),
            [each.with_values({"V0": 10 + step}) for each in recipes],
        )
        panes = raw_masks(engine, shown, Request(clip, index, tuple(map(PaneRequest, moved))))
        sparse = np.ascontiguousarray(frames[: index + 1, ::4, ::4])
        for recipe, masks in zip(moved, panes, strict=True):
            exact, small = masks[-1], recipe.start(*sparse.shape[1:3]).apply_many(sparse)[-1]
            yardstick = cv2.resize(small, exact.shape[::-1], interpolation=cv2.INTER_NEAREST)
            previews = [mask for mask in masks if mask is not None and mask is not exact] or [exact]
            for scores, mask in zip(agreement.values(), (yardstick, previews[0], previews[-1]), strict=True):
                scores.append(count(mask, exact).f_measure)
    engine.close()
    return {"clip": source.name} | {name: f"{mean(scores):.2f}" for name, scores in agreement.items()}


if __name__ == "__main__":
    show([row(path) for path in clip_paths(HIGHWAY, CANOE, VTEST)])
