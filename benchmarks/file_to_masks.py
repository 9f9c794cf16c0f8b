"""`mogstudio run` beside a six-line OpenCV script, as whole processes from an H.264 file to PNG masks."""

import argparse
import compileall
import os
import subprocess
import sys
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import av
import psutil

import mogstudio
from benchmarks.report import VTEST, clip_path, show

RATE = 25
SIZES = {(720, 576): 6, (1920, 1080): 1}
"""Each size, with FFmpeg's number for its usual colour space: BT.601 and BT.709."""
SCRIPT = """
import sys, cv2
video, number = cv2.VideoCapture(sys.argv[1]), 0
model = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
while (frame := video.read()[1]) is not None:
    number += 1
    cv2.imwrite(f"{sys.argv[2]}/bin{number:06d}.png", model.apply(frame))
"""


def decoded(source):
    with av.open(source) as container:
        yield from container.decode(video=0)


def make_clip(source, path, size, count):
    """Scale the source to `size`, and repeat it until there are `count` frames."""
    frames = (frame for each in cycle([source]) for frame in decoded(each))
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", RATE, options={"preset": "veryfast"})
        stream.codec_context.width, stream.codec_context.height = size
        stream.codec_context.colorspace = SIZES[size]
        for number, frame in enumerate(islice(frames, count)):
            scaled = frame.reformat(*size, "yuv420p")
            scaled.pts, scaled.time_base, scaled.pict_type = number, stream.codec_context.time_base, 0
            container.mux(stream.encode(scaled))
        container.mux(stream.encode())


def cpu_seconds():
    """Of the child processes that have ended. Windows and macOS report none."""
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


def timed(*arguments):
    """The wall and CPU seconds of a Python process whose last argument is a new folder."""
    with TemporaryDirectory() as folder:
        started, used = perf_counter(), cpu_seconds()
        subprocess.run([sys.executable, *map(os.fspath, arguments), folder], check=True, capture_output=True)
        return perf_counter() - started, cpu_seconds() - used


def row(path, runs):
    run = ("-m", "mogstudio", "run", path, "--method", "proposed")
    timed(*run, "--range", "0:2", "--out")  # compiles the kernels, if they aren't on disk
    pairs = [(timed("-c", SCRIPT, path), timed(*run, "--out")) for _ in range(runs)]
    script, ours = map(min, zip(*pairs, strict=True))
    return {
        "Clip": path.stem,
        "Script, s": script[0],
        "Ours, s": ours[0],
        "Speed (target 3)": script[0] / ours[0],
        "Script, CPU s": script[1],
        "Ours, CPU s": ours[1],
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.file_to_masks", description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="each clip's length (default: 60)")
    parser.add_argument("--runs", type=int, default=2, help="the quickest of this many counts (default: 2)")
    options, rows = parser.parse_args(), []
    compileall.compile_dir(Path(mogstudio.__file__).parent, quiet=2)  # as installing does
    with TemporaryDirectory() as clips:
        for size in SIZES:
            path = Path(clips, "{}x{}.mp4".format(*size))
            make_clip(clip_path(VTEST), path, size, options.seconds * RATE)
            rows.append(row(path, options.runs))
    show(rows)
