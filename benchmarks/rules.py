"""The rule files against OpenCV's MOG2, on one core each, and the time from saving a rule to its preview.

Each run starts from a fresh model, and a time is the least of a few runs made in turn. "Differs" is the
share of the foreground on which a rule's raw masks differ from its parent's, or zivkovic's from MOG2's.
"""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import cv2
import numpy as np

import mogstudio
from benchmarks.report import clip_path, data_folder, show
from benchmarks.watch import Heartbeat, seconds_until, studio
from mogstudio import Recipe
from mogstudio.methods import threads
from mogstudio.methods.registry import PAPER_METHODS
from mogstudio.methods.rule import rule_of

CLIPS = {"highway": 400, "canoe": 700, "WavingTrees": 0}
"""With the first frame of each."""
FRAMES, BLOCK, RUNS = 256, 32, 3
RULES = (*PAPER_METHODS, "zivkovic", "shimada", "singh", "kde", "single-gaussian", "codebook")


def run(method, params, frames, block=BLOCK):
    model, started = method(params, *frames.shape[1:3]), perf_counter()
    masks = [model.apply_many(frames[first : first + block]) for first in range(0, len(frames), block)]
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
        singly = run(rule_of(recipes[name].method), recipes[name].params, frames, block=1)[0]
        yield row | {
            "Frame by frame, × MOG2": seconds["mog2"] / singly,
            "× MOG2": seconds["mog2"] / seconds[name],
            "Differs, %": differs,
        }


def save_to_preview(driver, folder, parent):
    """In the window: from writing the file to the painted pane, for three saves in a row."""
    session, path = driver.session, Path(folder, f"my-{parent}.py")
    mogstudio.new_method(path.stem, parent, path)
    driver.show_methods(parent)
    driver.window.rules.load(str(path))
    driver.wait(lambda: len(session.experiment.panes) == 2)
    for save in range(1, 4):
        # The sliders' curves go on being worked out meanwhile, as they do for a user.
        driver.wait(lambda: session.exact and not session.replaying)
        source = path.read_bytes() + b"# a change\n"

        def previewed(source=source):
            display = session.display
            return display.order.looks[1].recipe.code.source == source and display.panes[1].picture

        heartbeat = Heartbeat()
        preview, exact = seconds_until(
            driver, partial(path.write_bytes, source), previewed, lambda: previewed() and session.exact
        )
        row = {"Copy of": parent, "Save": save, "To preview, s": preview, "To exact mask, s": exact}
        yield row | {"Longest pause of the window, ms": 1000 * heartbeat.stop()}


def saves(parents=(*PAPER_METHODS, "subsense")):
    with TemporaryDirectory() as folder, studio() as driver:
        driver.show_methods(parents[0])
        driver.window.opener.open(clip_path())
        driver.wait(lambda: driver.session.clip)
        driver.session.seek(len(driver.session.clip) * 3 // 5)
        show([row for parent in parents for row in save_to_preview(driver, folder, parent)])


def main():
    saves()
    clips = {name: mogstudio.open_clip(next(data_folder().rglob(name))) for name in CLIPS}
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
