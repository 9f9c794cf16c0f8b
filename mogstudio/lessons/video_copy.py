"""A lesson's video without decoding it, which is far smaller than its frames as images."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np

from mogstudio.clips.opening import open_clip
from mogstudio.clips.readers.packets import open_video
from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Progress
from mogstudio.errors import InputError

_CONTAINERS = (".avi", ".mkv", ".mov", ".mp4", ".webm")


def video_copy(scoped: ScopedClip, last: int, progress: Progress) -> bytes | None:
    """The video stream up to the source's frame at index `last`, with no sound or tags.

    None unless the range starts at the first frame and the copy gives the same frames.
    """
    clip, indices = scoped.clip, range(last + 1)
    if len(clip.files) != 1 or clip.files[0].suffix.lower() not in _CONTAINERS or scoped.source_indices[0]:
        return None
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        suppress(av.FFmpegError, ValueError, InputError),
    ):
        path = Path(folder, f"copy{clip.files[0].suffix}")
        _remux(clip.files[0], path, indices[-1] + 1)
        copy = open_clip(path)
        if len(copy) <= indices[-1] or copy.pixel_aspect != clip.pixel_aspect:
            return None
        for done, index in enumerate(indices):
            progress(done, len(indices))
            if not np.array_equal(copy[index], clip[index]):
                return None
        return path.read_bytes()
    return None


def _remux(source: Path, target: Path, frames: int) -> None:
    """Packets are in decoding order, so the last frames that are wanted may need a few later ones."""
    with open_video(source) as (reading, video), av.open(str(target), "w") as writing:
        stream, times = writing.add_stream_from_template(video), list[int]()
        last = None
        for packet in reading.demux(video):
            if len(times) >= frames and last is None:
                last = max(times)
            if not packet.size or (last is not None and (packet.pts is None or packet.pts > last)):
                break
            times.append(packet.pts or 0)
            packet.stream = stream
            writing.mux(packet)
