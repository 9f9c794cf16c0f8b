"""The engine's table with one thread for each side, since OpenCV uses only one core on small frames."""

import cv2

from benchmarks.engine import rows
from benchmarks.report import show
from mogstudio.methods.threads import set_thread_count

if __name__ == "__main__":
    cv2.setNumThreads(1)
    set_thread_count(1)
    show(rows(peer_runs=1))
