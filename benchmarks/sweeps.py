"""A sweep of 50 settings against 50 runs of OpenCV's MOG2.

A sweep's time includes opening the clip, decoding it and scoring. MOG2 gets its frames already in memory
and isn't scored; its time is 50 times the faster of two runs.
"""

from time import perf_counter

import mogstudio
from benchmarks.report import clip_path, rerun_seconds, show
from mogstudio.common import Row

SETTINGS = 50
SWEEPS = (
    ("stauffer-grimson", "alpha", [0.001 * 100 ** (step / (SETTINGS - 1)) for step in range(SETTINGS)]),
    ("haque", "S", range(1, SETTINGS + 1)),
    ("proposed", "S", range(1, SETTINGS + 1)),
    ("proposed", "th", range(0, 20 * SETTINGS, 20)),
)
COLUMNS = {
    "method": "Method",
    "varied": "Varied",
    "seconds": "Sweep, s",
    "peer": "50 × MOG2, s",
    "share": "Share",
}


def measure(path: str) -> list[Row]:
    """The target for `share` is a third or less."""
    clip = mogstudio.open_clip(path)
    frames = clip.read(clip.default_start, len(clip))
    peer = SETTINGS * rerun_seconds(frames)
    del frames
    rows = []
    for method, name, values in SWEEPS:
        mogstudio.score("demo:", method, scope=mogstudio.Scope(last=60))  # compiles, on the first run ever
        started = perf_counter()
        mogstudio.sweep(path, method, {name: values})
        seconds = perf_counter() - started
        rows.append(
            {"method": method, "varied": name, "seconds": seconds, "peer": peer, "share": seconds / peer}
        )
    return rows


if __name__ == "__main__":
    show(measure(clip_path()), COLUMNS)
