"""The three mixtures against OpenCV's MOG2, on the same frames in memory, with all cores for both.

A cell is `apply` / `apply_many`, as multiples of MOG2's speed. Each run starts from a fresh model.
`apply` includes the proposed method's smoothing and `apply_many` doesn't.
"""

from functools import partial
from time import perf_counter

import cv2
import numpy as np

import mogstudio
from benchmarks.report import CANOE, HIGHWAY, VTEST, clip_paths, rerun_seconds, show
from mogstudio.methods.registry import PAPER_METHODS

FRAMES = 400
MOST_PIXELS = 1920 * 1080 * 64


def one_by_one(method, values, frames):
    model = mogstudio.create(method, **values)
    for frame in frames:
        model.apply(frame)


def all_at_once(method, values, frames):
    unsmoothed = {"smoothing": False} if method == "proposed" else {}
    mogstudio.create(method, **values, **unsmoothed).apply_many(frames)


def seconds(run, frames, runs):
    run(frames[:2])  # compiles, or loads the kernel
    times = []
    for _ in range(runs):
        started = perf_counter()
        run(frames)
        times.append(perf_counter() - started)
    return min(times)


def speeds(method, values, frames, peer):
    return [peer / seconds(partial(way, method, values), frames, 2) for way in (one_by_one, all_at_once)]


def row(title, frames, peer, cells):
    ratios = {method: "{:.1f} / {:.1f}".format(*cell) for method, cell in cells.items()}
    return {"clip": title, "MOG2, ms a frame": 1000 * peer / len(frames), **ratios}


def default_row(name, frames, peer_runs):
    peer = rerun_seconds(frames, peer_runs)
    cells = {method: speeds(method, {}, frames, peer) for method in PAPER_METHODS}
    return row(f"{name}, {frames.shape[2]}×{frames.shape[1]}", frames, peer, cells)


def slowest_end_row(name, frames):
    peer, cells = rerun_seconds(frames), {}
    for method in PAPER_METHODS:
        sliders = [
            each for each in mogstudio.Recipe.of(method).method.parameters if each.slider and each.numeric
        ]
        ends = [{each.name: end} for each in sliders for end in (each.low, each.high)]
        slowest = max(
            ends, key=lambda end, method=method: seconds(partial(all_at_once, method, end), frames, 1)
        )
        cells[method] = speeds(method, slowest, frames, peer)
    return row(f"{name}, the slowest end of any slider", frames, peer, cells)


def load_clips():
    clips = {}
    for path in clip_paths(HIGHWAY, CANOE, VTEST):
        clip = mogstudio.open_clip(path)
        clips[clip.name] = clip.read(0, min(FRAMES, len(clip), MOST_PIXELS // (clip.width * clip.height)))
    name, frames = list(clips.items())[-1]
    large = [cv2.resize(frame, (1920, 1080)) for frame in frames[: MOST_PIXELS // (1920 * 1080)]]
    return clips | {f"{name} scaled": np.stack(large)}


if __name__ == "__main__":
    clips = load_clips()
    table = [default_row(name, frames, 2) for name, frames in clips.items()]
    show([*table, slowest_end_row(*next(iter(clips.items())))])
