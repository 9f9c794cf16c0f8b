"""`subsense` beside the authors' C++, as pybgs has it: the F-measure on each clip, and the time a frame.

pybgs is built from source, with OpenCV's headers: `pip install pybgs`. Its SuBSENSE uses one core.
"""

from contextlib import chdir
from importlib.util import find_spec
from tempfile import TemporaryDirectory
from time import perf_counter

import cv2
import numpy as np

import mogstudio
from benchmarks.report import data_folder, show
from mogstudio.methods import threads

CLIPS = ("highway", "office", "traffic", "canoe", "CAVIAR2", "CaVignal", "HighwayI")
TIMED_FRAMES = 200


class Peer(mogstudio.Method):
    name = "pybgs-subsense"

    def __init__(self, params, height, width):
        import pybgs

        super().__init__(params, height, width)
        self._model = pybgs.SuBSENSE()

    def apply(self, frame):
        return self._model.apply(np.ascontiguousarray(frame[..., ::-1]))


def milliseconds(name, frames, cores):
    threads.set_thread_count(cores)
    cv2.setNumThreads(cores)
    model = mogstudio.create(name)
    model.apply_many(frames[:2])
    started = perf_counter()
    for frame in frames[2:]:
        model.apply(frame)
    return 1000 * (perf_counter() - started) / (len(frames) - 2)


def row(name):
    clip = mogstudio.open_clip(next(data_folder().rglob(name)))
    first = max((len(clip) - TIMED_FRAMES) // 2, 0)
    frames = clip.read(first, first + TIMED_FRAMES)
    peer, one, two = (
        milliseconds(*each)
        for each in ((Peer.name, frames, 1), ("subsense", frames, 1), ("subsense", frames, 2))
    )
    ours, theirs = (each["f_measure"] for each in mogstudio.score(clip, ["subsense", Peer.name]).rows)
    speeds = {"pybgs, ms": peer, "Speed, one core": peer / one, "Speed, two cores": peer / two}
    return {"Clip": name, "F": ours, "F of pybgs": theirs, **speeds}


if __name__ == "__main__":
    if not find_spec("pybgs"):
        print("This part needs pybgs.")
        raise SystemExit
    mogstudio.register(Peer)
    with TemporaryDirectory() as folder, chdir(folder):  # pybgs looks for its settings there
        show([row(name) for name in CLIPS])
