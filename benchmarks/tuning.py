"""`tune` with 60 trials of `proposed`, against R. The target is 3.5 R.

The time includes opening the clip, decoding it and importing Optuna. With the argument --whole-frames it also
runs the search without screening, to compare the results.
"""

import sys
from time import perf_counter
from unittest.mock import patch

import mogstudio
from benchmarks.report import CANOE, HIGHWAY, against, clip_paths, rerun_seconds, show
from mogstudio.evaluation import tuning


def search(path, name, rerun):
    started = perf_counter()
    result = mogstudio.tune(path, "proposed")
    seconds, (tuned,) = perf_counter() - started, result.methods
    return {
        "Clip": result.cases[0].name,
        "Trials on": name,
        "Time": against(seconds, rerun),
        "Held-out F, default": tuned.start.held_out_f,
        "Held-out F, tuned": tuned.best.held_out_f,
    }


def measure(path):
    clip = mogstudio.open_clip(path)
    rerun = rerun_seconds(clip.read(clip.default_start, len(clip)))
    yield search(path, "a sample", rerun)
    if "--whole-frames" in sys.argv:
        with patch.object(tuning, "can_screen", return_value=False):
            yield search(path, "whole frames", rerun)


if __name__ == "__main__":
    mogstudio.score("demo:", "proposed", scope=mogstudio.Scope(last=60))  # compiles, on the first run ever
    show([row for path in clip_paths(HIGHWAY, CANOE) for row in measure(path)])
