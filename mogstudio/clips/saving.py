"""Saving a clip's frames without loss."""

from fractions import Fraction
from pathlib import Path

import av

from mogstudio.clips.clip import Clip
from mogstudio.common import Progress, no_progress
from mogstudio.errors import InputError
from mogstudio.files import atomic_path

SUFFIXES = (".mkv", ".avi")
MILLISECOND = Fraction(1, 1000)


def save_clip(clip: Clip, path: str | Path, progress: Progress = no_progress) -> None:
    """Write FFV1 video, which opens again to the same pixels. `.mkv` also keeps each frame's time."""
    path = Path(path)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"Can't save {path} without loss: end its name with {' or '.join(SUFFIXES)}.")
    if clip.source and path.resolve() == Path(clip.source).resolve():
        raise InputError(f"Can't save over {path}, which the frames are being read from.")
    with atomic_path(path) as temporary:
        try:
            _encode(clip, temporary.absolute(), progress)
        except av.FFmpegError as error:
            raise InputError(f"Can't write {path}: {error.strerror}.") from error


def _encode(clip: Clip, path: Path, progress: Progress) -> None:
    rate = max(Fraction(min(clip.fps, 1000)).limit_denominator(1001), MILLISECOND)
    timed = path.suffix.lower() == ".mkv"
    with av.open(str(path), "w") as container:
        stream = container.add_stream("ffv1", rate=rate)
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = clip.width, clip.height, "bgr0"
        encoder.time_base = MILLISECOND if timed else 1 / rate
        encoder.gop_size = 1
        pts = -1
        for index, pixels in enumerate(clip):
            progress(index, len(clip))
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            pts = max(pts + 1, round((clip.timestamp(index) - clip.timestamp(0)) * 1000) if timed else 0)
            frame.pts = pts
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    progress(len(clip), len(clip))
