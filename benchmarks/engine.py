"""The three mixtures against OpenCV's MOG2, on the same frames in memory, with all cores for both.

Each run starts from a fresh model, and a time is the least of a few runs made in turn. `apply` includes the
proposed method's smoothing and `apply_many` doesn't. The 1080p rows need about 5 GB of memory.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from time import perf_counter

import cv2
import numpy as np

import mogstudio
from benchmarks.report import data_folder, show
from mogstudio.common import Array
from mogstudio.experiments.tables import Row
from mogstudio.methods.registry import PAPER_METHODS

FRAMES = 400
RUNS = 3
COLUMNS = {
    "clip": "Clip",
    "method": "Method",
    "setting": "Setting",
    "peer_ms": "MOG2, ms",
    "apply_ms": "apply, ms",
    "apply_ratio": "× MOG2",
    "many_ms": "apply_many, ms",
    "many_ratio": "× MOG2",
}

Case = tuple[str, dict[str, object]]
DEFAULTS: list[Case] = [(method, {}) for method in PAPER_METHODS]


def slider_ends() -> Iterator[Case]:
    for method in PAPER_METHODS:
        for each in mogstudio.Recipe.of(method).method.parameters:
            if each.slider and each.numeric:
                yield from ((method, {each.name: end}) for end in (each.low, each.high))


def one_by_one(start: Callable[[], object], frames: Array) -> None:
    model = start()
    for frame in frames:
        model.apply(frame)


def all_at_once(method: str, values: dict[str, object], frames: Array) -> None:
    unsmoothed = {"smoothing": False} if method == "proposed" else {}
    mogstudio.create(method, **values, **unsmoothed).apply_many(frames)


def compare(name: str, frames: Array, cases: Sequence[Case]) -> Iterator[Row]:
    runs = [partial(one_by_one, partial(cv2.createBackgroundSubtractorMOG2, detectShadows=False))]
    for method, values in cases:
        runs.append(partial(one_by_one, partial(mogstudio.create, method, **values)))
        runs.append(partial(all_at_once, method, values))
    for run in runs:
        run(frames[:2])  # compiles, on the first run ever
    seconds = np.full(len(runs), np.inf)
    for _ in range(RUNS):
        for index, run in enumerate(runs):
            started = perf_counter()
            run(frames)
            seconds[index] = min(seconds[index], perf_counter() - started)
    peer, *ours = (1000 * seconds / len(frames)).tolist()
    for (method, values), single, many in zip(cases, ours[::2], ours[1::2], strict=True):
        yield {
            "clip": f"{name}, {frames.shape[2]}×{frames.shape[1]}",
            "method": method,
            "setting": ", ".join(f"{key} = {value}" for key, value in values.items()) or "default",
            "peer_ms": peer,
            "apply_ms": single,
            "apply_ratio": peer / single,
            "many_ms": many,
            "many_ratio": peer / many,
        }


def measure(data: Path) -> list[Row]:
    """With default settings, the targets are 2 for `apply_ratio` and 4 for `many_ratio`."""
    paths = ("cdnet/baseline/highway", "cdnet/dynamicBackground/canoe", "videos/vtest.avi")
    highway, canoe, vtest = (mogstudio.open_clip(data / path).read(0, FRAMES) for path in paths)
    rows = [*compare("highway", highway, DEFAULTS), *compare("vtest", vtest, DEFAULTS)]
    large = np.empty((FRAMES, 1080, 1920, 3), np.uint8)
    for frame, scaled in zip(vtest, large, strict=True):
        cv2.resize(frame, (1920, 1080), scaled)
    rows += compare("vtest", large, DEFAULTS)
    return [*rows, *compare("canoe", canoe, DEFAULTS), *compare("highway", highway, list(slider_ends()))]


if __name__ == "__main__":
    show(measure(data_folder()), COLUMNS)
