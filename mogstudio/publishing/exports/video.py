"""The panes side by side, as MP4 or GIF."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import av
import cv2
from PIL import GifImagePlugin, Image

from mogstudio.clips.readers.file_series import EXPORT_MARK
from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress, no_progress
from mogstudio.experiments.cases import Case
from mogstudio.files import atomic_path
from mogstudio.publishing.exports.destinations import check_format, check_free
from mogstudio.publishing.exports.panels import TRUTH, panel_titles, panels_at, shown_size
from mogstudio.publishing.exports.printing import USUAL_LOOK, PrintStyle
from mogstudio.publishing.exports.record import record_of
from mogstudio.replay.engine.requests import FrameResult
from mogstudio.replay.memory import Reservation

VIDEO_FORMATS = (".mp4", ".gif")
_FRAMES_IN_FLIGHT = 8
_FRAMES_HELD = 12
"""The memory that a video takes while it is encoded, in BGRA frames."""
_H264 = {"qp": "23", "preset": "ultrafast"}
"""A fixed quantiser needs no look-ahead, and takes under a third of the time of `crf` at `veryfast`."""


def export_video(
    case: Case,
    path: Path,
    *,
    look: PrintStyle = USUAL_LOOK,
    force: bool = False,
    progress: Progress = no_progress,
) -> None:
    """The original, the truth and every pane, over the case's range."""
    write = _write_mp4 if check_format(path, VIDEO_FORMATS) == ".mp4" else _write_gif
    check_free([path], force, [case])
    with case.opened() as scoped, atomic_path(path, rescue=True) as temporary:
        write(temporary, video_frames(case, scoped, None, look, progress), scoped.fps, record_of([case]))


def video_frames(
    case: Case,
    scoped: ScopedClip,
    indices: list[int] | None,
    look: PrintStyle,
    progress: Progress,
    ready: FrameResult | None = None,
) -> Iterator[Array]:
    """BGRA pictures, each valid until the next. Truth on under a tenth of the frames gets no panel."""
    from mogstudio.publishing.exports.montage import Montage  # here, to keep the start of `run` quick

    titles = panel_titles(case.experiment.panes)
    has_truth = look.truth and 10 * len(scoped.truth_indices) >= len(scoped)
    if not has_truth:
        titles.remove(TRUTH)
    montage = Montage(titles, *shown_size(scoped, look))
    with Reservation(_FRAMES_HELD * montage.canvas.nbytes):
        for index, panels in panels_at(scoped, case.experiment.panes, indices, look, progress, ready):
            progress(index, len(scoped))
            yield montage.draw(panels, scoped.number(index))


def _write_mp4(path: Path, pictures: Iterator[Array], fps: float, record: str) -> None:
    """Each frame is encoded while the next ones are made."""

    def encode(planes: Array) -> None:
        container.mux(video.encode(av.VideoFrame.from_numpy_buffer(planes, "yuv420p")))

    with av.open(str(path), "w", format="mp4") as container, ThreadPoolExecutor(1, "encode") as encoder:
        container.metadata["comment"] = record
        rate = Fraction(fps).limit_denominator(1001) or Fraction(1, 1001)
        video = container.add_stream("libx264", rate, _H264)
        video.codec_context.colorspace = 6  # BT.601, as OpenCV converts; players assume BT.709 at this size
        waiting: deque[Future[None]] = deque()
        for picture in pictures:
            if not waiting:
                video.codec_context.height, video.codec_context.width = picture.shape[:2]
            waiting.append(encoder.submit(encode, cv2.cvtColor(picture, cv2.COLOR_BGRA2YUV_I420)))
            if len(waiting) > _FRAMES_IN_FLIGHT:
                waiting.popleft().result()
        for job in waiting:
            job.result()
        container.mux(video.encode(None))
    with path.open("ab") as file:  # a box that players skip, by which a dataset knows that this is no clip
        file.write((8 + len(EXPORT_MARK)).to_bytes(4) + b"free" + EXPORT_MARK)


def _write_gif(path: Path, pictures: Iterator[Array], fps: float, record: str) -> None:
    """Frame by frame, since Pillow's `save` holds them all in memory."""
    duration = 10 * min(max(round(100 / fps), 2), 6000)  # viewers slow down anything under 20 ms
    with path.open("wb") as file:
        for position, picture in enumerate(pictures):
            image = Image.fromarray(cv2.cvtColor(picture, cv2.COLOR_BGRA2RGB))
            image = image.quantize(method=Image.Quantize.FASTOCTREE)
            if not position:
                header, _ = GifImagePlugin.getheader(image.copy(), info={"loop": 0, "comment": record})
                file.writelines(header)
            file.writelines(GifImagePlugin.getdata(image, duration=duration, include_color_table=True))
        file.write(b"!\xfe" + bytes([len(EXPORT_MARK)]) + EXPORT_MARK + b"\0;")  # a comment, and the trailer
