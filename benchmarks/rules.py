"""The rule files against OpenCV's MOG2, on one core each, and the time from saving a rule to its preview.

Each run starts from a fresh model, and a time is the least of a few runs made in turn. "Differs" is the
share of the foreground on which a rule's raw masks differ from its parent's, or zivkovic's from MOG2's.
"""

from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from time import perf_counter

import cv2
import numpy as np

import mogstudio
from benchmarks.report import data_folder, show
from mogstudio import Recipe, Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.evaluation.frame_metrics import measure
from mogstudio.methods import threads
from mogstudio.methods.registry import PAPER_METHODS
from mogstudio.methods.rule import rule_of
from mogstudio.replay.engine.replay import Replay
from mogstudio.replay.engine.requests import PaneRequest, Request

CLIPS = {"highway": 400, "canoe": 700, "WavingTrees": 0}
"""With the first frame of each."""
FRAMES, BLOCK, RUNS = 256, 32, 3
RULES = (*PAPER_METHODS, "zivkovic", "shimada", "singh", "kde")


def run(method, params, frames):
    model, started = method(params, *frames.shape[1:3]), perf_counter()
    masks = [model.apply_many(frames[first : first + BLOCK]) for first in range(0, len(frames), BLOCK)]
    return perf_counter() - started, np.concatenate(masks) == 255


def speeds(clip, frames, names=RULES):
    recipes = {name: Recipe.of(name) for name in ("mog2", *names)}
    seconds, masks = dict.fromkeys(recipes, np.inf), {}
    for _ in range(RUNS):
        for name, recipe in recipes.items():
            spent, masks[name] = run(rule_of(recipe.method) or recipe.method, recipe.params, frames)
            seconds[name] = min(seconds[name], spent)
    parents = {name: run(recipes[name].method, recipes[name].params, frames)[1] for name in PAPER_METHODS}
    parents["zivkovic"] = masks["mog2"]
    for name in names:
        differs = (
            100 * float((masks[name] != parents[name]).sum() / parents[name].sum())
            if name in parents
            else None
        )
        row = {"Clip": clip, "Rule": name, "ms a frame": 1000 * seconds[name] / len(frames)}
        yield row | {"× MOG2": seconds["mog2"] / seconds[name], "Differs, %": differs}


def save_to_preview(clip, index, parent):
    """Seconds for loading with compiling, and until the first mask, for three saves in a row."""
    scoped, views = ScopedClip(clip, Scope()), SimpleQueue()
    replay = Replay(scoped, 1 << 30, measure, views.put, print)

    def wait_for(recipe, final):
        replay.show(request := Request(scoped, index, (PaneRequest(recipe),)))
        while True:
            view = views.get()
            if view.request is request and view.results[0].mask is not None and (view.final or not final):
                return

    wait_for(Recipe.of(parent), final=True)
    with TemporaryDirectory() as folder:
        path = mogstudio.new_method(f"my-{parent}", parent, Path(folder, "mine.py"))
        for save in range(1, 4):
            path.write_text(path.read_text(encoding="utf-8") + f"# {save}\n", encoding="utf-8")
            started = perf_counter()
            (name,) = mogstudio.load_plugin(path)
            loaded = perf_counter() - started
            wait_for(Recipe.of(name), final=False)
            yield {
                "Copy of": parent,
                "Save": save,
                "Compile, s": loaded,
                "To preview, s": perf_counter() - started,
            }
            wait_for(Recipe.of(name), final=True)
    replay.close()


def main():
    clips = {name: mogstudio.open_clip(next(data_folder().rglob(name))) for name in CLIPS}
    show([row for parent in PAPER_METHODS for row in save_to_preview(clips["highway"], 1000, parent)])
    threads.set_thread_count(1)
    cv2.setNumThreads(1)
    show(
        [
            row
            for name, first in CLIPS.items()
            for row in speeds(name, clips[name].read(first, first + FRAMES))
        ]
    )


if __name__ == "__main__":
    main()
