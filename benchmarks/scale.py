"""Long and large videos: time that grows in step with the length, and memory that doesn't grow."""

import itertools
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import av
import cv2
import psutil
from PyQt6.QtCore import QTimer

import mogstudio
from benchmarks.report import VTEST, clip_path, show
from benchmarks.sliders import previews_a_second
from benchmarks.watch import seconds_until, studio
from benchmarks.window import frames_a_second

MIB = 2**20
_LOOP = 100
_LONGEST_SECONDS = 900


def looped_video(source, path, size, length):
    """Real footage in H.264, encoded once and repeated packet by packet to any length."""
    piece = path.with_suffix(".piece.mp4")
    with av.open(str(piece), "w") as container:
        stream = container.add_stream("libx264", 25, {"preset": "veryfast", "g": "50"})
        stream.codec_context.width, stream.codec_context.height = size
        for frame in itertools.islice(mogstudio.open_clip(source), _LOOP):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(cv2.resize(frame, size), "rgb24")))
        container.mux(stream.encode())
    with av.open(str(path), "w") as container:
        stream = None
        for lap in range(length // _LOOP):
            with av.open(str(piece)) as reader:
                video = reader.streams.video[0]
                stream = stream or container.add_stream_from_template(video)
                shift = round(lap * _LOOP / 25 / video.time_base)
                for packet in filter(lambda packet: packet.size, reader.demux(video)):
                    packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                    container.mux(packet)
    return path


def command_cost(*arguments):
    """Seconds and peak MiB of one command."""
    started, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, "-m", "mogstudio", *arguments], stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    assert process.returncode == 0
    return f"{time.perf_counter() - started:.1f} s, {peak / MIB:.0f} MiB"


def window_rows(path):
    sizes, process = [], psutil.Process()
    with studio() as driver:
        session = driver.session
        session.set_budget(2048 * MIB)
        sampler = QTimer(interval=20, timeout=lambda: sizes.append(process.memory_info().rss))
        sampler.start()
        opening = seconds_until(
            driver, lambda: driver.window.opener.open(str(path)), lambda: session.display
        )[0]
        clip = session.clip
        table = [("opens", f"{opening:.1f} s, on {len(clip):,} frames at {clip.width}×{clip.height}")]
        driver.click_pixel(300, 150)
        table.append(("plays, straight after opening", f"{frames_a_second(driver):.0f} frames a second"))
        session.set_playing(False)
        started = time.perf_counter()
        driver.wait(lambda: not session.replaying, _LONGEST_SECONDS)
        table.append(("all panes' curves and the pixel's history", f"{time.perf_counter() - started:.0f} s"))
        jumps = (
            seconds_until(driver, lambda at=at: session.seek(at), lambda: session.exact)[0]
            for at in (9000, 5000, 700)
        )
        table.append(("jump to a frame", f"{median(jumps):.1f} s"))
        table.append(("previews during a drag of T", f"{previews_a_second(driver, 'T'):.0f} a second"))
        table.append(("peak memory", f"{max(sizes) / MIB:.0f} MiB of {session.budget / MIB:.0f}"))

        session.seek(0)
        session.change(session.experiment.with_scope(scale=1.0))
        driver.wait(lambda: session.exact)
        sizes.clear()
        table.append(("whole and at full size: plays", f"{frames_a_second(driver, 4):.0f} frames a second"))
        start, target = session.index, session.index + 400
        taken = seconds_until(driver, lambda: session.seek(target), lambda: session.exact)[0]
        table.append(("whole and at full size: replays", f"{(target - start) / taken:.0f} frames a second"))
        table.append(
            (
                "whole and at full size: peak memory",
                f"{max(sizes) / MIB:.0f} MiB of {session.budget / MIB:.0f}",
            )
        )
        sampler.stop()
    return [(f"10 minutes of 1080p in the window: {what}", result) for what, result in table]


def rows(footage):
    table = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for length in (1000, 10000):
            video = looped_video(footage, folder / f"{length}.mp4", (320, 240), length)
            cost = command_cost("run", video, "--method", "proposed", "--out", folder / f"masks{length}")
            table.append((f"run on {length:,} frames of 320×240", cost))
        video = looped_video(footage, folder / "long.mp4", (1920, 1080), 15000)
        # In a new process, so that the memory is the window's alone.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            table += pool.submit(window_rows, video).result()
    return [{"Scale": what, "Measured": result} for what, result in table]


if __name__ == "__main__":
    show(rows(clip_path(VTEST)))
