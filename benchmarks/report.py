"""Where the benchmarks find their clips, what they compare with, and how they print."""

import os
import sys
from pathlib import Path
from time import perf_counter

import cv2

from mogstudio.publishing.tables import Table

HIGHWAY, CANOE, VTEST = "cdnet/baseline/highway", "cdnet/dynamicBackground/canoe", "videos/vtest.avi"


def data_folder():
    return Path(os.environ.get("MOGSTUDIO_DATA") or sys.exit("Set MOGSTUDIO_DATA to the folder of clips."))


def clip_path(usual=HIGHWAY):
    """The clip named with --clip, or else the usual one."""
    return os.environ.get("MOGSTUDIO_CLIP") or str(data_folder() / usual)


def clip_paths(*usual):
    return list(dict.fromkeys(map(clip_path, usual)))


def rerun_seconds(frames, runs=2):
    """R: MOG2's time for these frames. The least of some runs, so that a slow moment can't flatter us."""
    times = []
    for _ in range(runs):
        model, started = cv2.createBackgroundSubtractorMOG2(detectShadows=False), perf_counter()
        for frame in frames:
            model.apply(frame)
        times.append(perf_counter() - started)
    return min(times)


def against(seconds, rerun):
    """A time, and its share of R."""
    ratio = f"R/{rerun / seconds:.0f}" if seconds < rerun / 10 else f"{seconds / rerun:.2f} R"
    return f"{seconds * 1000:.0f} ms = {ratio}"


def show(rows, columns=None):
    """Print rows as a Markdown table. Without `columns`, their keys are the headings."""
    rounded = [dict(zip(row, map(_cell, row.values()), strict=True)) for row in rows]
    print(Table(columns or {key: key for key in rows[0]}, rounded).markdown(), flush=True)


def _cell(value):
    return f"{value:.3g}" if isinstance(value, float) else value
