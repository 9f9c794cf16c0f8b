"""The engine's table with one thread for each side, since OpenCV uses only one core on small frames."""

import cv2

from benchmarks.engine import default_row, load_clips
from benchmarks.report import show
from mogstudio.methods.threads import set_thread_count

if __name__ == "__main__":
    cv2.setNumThreads(1)
    set_thread_count(1)
    show([default_row(name, frames, peer_runs=1) for name, frames in load_clips().items()])
