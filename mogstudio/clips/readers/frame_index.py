"""Which frames a video really has, whatever its header says, and how a decoded one is recognised."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from mogstudio.clips.limits import SIZE_LIMIT, check_size
from mogstudio.clips.readers.packets import NO_TIME, Packets, decode, demux, open_video, renumbered, scan
from mogstudio.common import Array
from mogstudio.errors import InputError

TRIAL_PACKETS = 8
"""How many packets are decoded at first, to see whether their timestamps tell the truth."""


@dataclass
class FrameIndex:
    packets: Packets
    first: av.VideoFrame
    changes_size: bool
    lossy_codec: bool
    seconds: Array
    stamps: Array | None = None
    """Each frame's pts, if that identifies it. Otherwise frames are counted as they are decoded."""
    lost: int | None = None
    """When counting: how many opening packets give no frame, or None if packets and frames don't pair up."""


def read_timeline(path: Path) -> FrameIndex:
    packets = scan(path)
    if not packets.shown.any():
        raise InputError(f"Can't read {path}: it holds no whole frame.")
    before_key = packets.keys[0].ordinal if packets.keys else 0
    trial = min(len(packets.pts), max(before_key, int(packets.shown.argmax())) + TRIAL_PACKETS)
    container, stream = open_video(path)
    with container:
        decoded, first = _decode_ordinals(container, stream, trial)
        decoder, kind = stream.codec_context, container.format.name
        codec, lossy = decoder.name, decoder.codec.lossy
        has_guessed_times = kind == "mpeg" or (kind == "avi" and decoder.has_b_frames)
        tick, rate = float(stream.time_base or 0), float(stream.guessed_rate or stream.average_rate or 25)
        sizes = {
            (frame.width, frame.height) for key in packets.sampled_keys for frame in decode(stream, [key])
        }
        packets.sampled_keys.clear()
    stamps = None if has_guessed_times or not decoded else _stamps(packets, decoded, trial)
    paired = trial - len(decoded) == before_key and packets.shown.all()
    count = len(packets.pts) - before_key
    if stamps is None and not paired:
        container, stream = open_video(path)
        with container:
            stream.thread_type = "AUTO"
            decoded, first = _decode_ordinals(container, stream, len(packets.pts))
        count = len(decoded)
    if first is None:
        raise InputError(f"Can't read {path}: no frame decodes. It is damaged or too large ({SIZE_LIMIT}).")
    check_size(path, first.width, first.height)
    changes_size = bool(sizes - {(first.width, first.height)})
    if stamps is not None:
        return FrameIndex(packets, first, changes_size, lossy, (stamps - stamps[0]) * tick, stamps=stamps)
    # MPEG-4 may pack a B-frame into its neighbour's packet, so a packet's place says nothing there.
    lost = before_key if paired and codec != "mpeg4" else None
    return FrameIndex(
        packets, first, changes_size, lossy, _counted_seconds(packets, count, tick, rate), lost=lost
    )


def _decode_ordinals(
    container: InputContainer, stream: VideoStream, count: int
) -> tuple[list[int], av.VideoFrame | None]:
    """Which of the first `count` packets each frame comes from, and the first frame."""
    ordinals, first = [], None
    for frame in decode(stream, renumbered(islice(demux(container, stream), count), 0)):
        ordinals.append(frame.pts or 0)
        first = first or frame
    return ordinals, first


def _stamps(packets: Packets, decoded: list[int], trial: int) -> Array | None:
    """The frames' timestamps in order, provided that they predict how the trial packets decoded."""
    pts = packets.pts
    if (pts == NO_TIME).any() or (np.diff(packets.dts[packets.dts != NO_TIME]) < 0).any():
        return None
    wanted = packets.shown & (pts >= pts[decoded[0]])
    stamps = np.sort(pts[wanted])
    predicted = np.array_equal(np.sort(pts[:trial][wanted[:trial]]), pts[decoded])
    return stamps if predicted and (np.diff(stamps) > 0).all() else None


def _counted_seconds(packets: Packets, count: int, tick: float, rate: float) -> Array:
    dts = packets.dts
    if len(dts) == count and dts[0] != NO_TIME and (np.diff(dts) > 0).all():
        return (dts - dts[0]) * tick
    return np.arange(count) / rate
