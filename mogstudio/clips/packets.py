"""What a video's packets say about its frames, learnt without decoding it all."""

from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from mogstudio.clips.guards import MAX_PIXELS, SIZE_LIMIT, check_count, check_size, unreadable
from mogstudio.common import Array
from mogstudio.errors import InputError

NO_TIME = -(2**62)
HEAD_PACKETS = 12
SAMPLED_KEYS = 4
TEXT_CODECS = ("ansi", "bintext", "xbin", "idf")
PLAYLISTS = ("concat", "hls", "dash")


class Key(NamedTuple):
    """A packet that decoding can start from."""

    ordinal: int
    position: int | None
    pts: int
    dts: int


@dataclass
class Packets:
    """Every packet of the stream, in the order stored."""

    pts: Array
    dts: Array
    shown: Array
    """False for packets that an edit list hides."""
    keys: list[Key]
    cut_short: bool = False
    sampled_keys: list[av.Packet] = field(default_factory=list)


def open_video(path: Path) -> tuple[InputContainer, VideoStream]:
    try:
        if not path.stat().st_size:
            raise InputError(f"Can't read {path}: the file is empty.")
        # Opening decodes a little, so the decoder needs the size limit from the start.
        options = {"max_pixels": str(2 * MAX_PIXELS), "protocol_whitelist": "file", "pattern_type": "none"}
        container = av.open(str(path), options=options, metadata_errors="replace")
    except OSError as error:
        raise unreadable(path, error) from error
    except av.FFmpegError as error:
        raise InputError(f"Can't read {path}: it is not a video, or its header is damaged.") from error
    try:
        return container, _video_stream(path, container)
    except InputError:
        container.close()
        raise


def _video_stream(path: Path, container: InputContainer) -> VideoStream:
    streams = [s for s in container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
    if not streams:
        raise InputError(f"{path} has {'sound but ' if container.streams.audio else ''}no video.")
    stream = streams[0]
    decoder = stream.codec_context
    if decoder is None:
        raise InputError(f"Can't read {path}: there is no decoder for its kind of video.")
    if decoder.name in TEXT_CODECS or container.format.name in PLAYLISTS:
        raise InputError(f"{path} is text, not a video.")
    check_size(path, decoder.width, decoder.height)
    decoder.options = {"max_pixels": str(2 * MAX_PIXELS)}
    return stream


def demux(container: InputContainer, stream: VideoStream) -> Iterator[av.Packet]:
    """The packets that hold data, as far as the file can be read."""
    with suppress(av.FFmpegError):
        yield from (packet for packet in container.demux(stream) if packet.size)


def decode(stream: VideoStream, packets: Iterable[av.Packet]) -> Iterator[av.VideoFrame]:
    """The frames that decode from these packets, in the order shown."""
    decoder = stream.codec_context
    decoder.flush_buffers()
    for packet in chain(packets, [None]):
        with suppress(av.FFmpegError):
            yield from decoder.decode(packet)


def scan(path: Path) -> Packets:
    pts, dts, shown, keys = array("q"), array("q"), array("b"), list[Key]()
    sampled, stride, last_key, corrupt = list[av.Packet](), 1, [], False
    container, stream = open_video(path)
    with container:
        check_count(path, len(stream.index_entries))
        for ordinal, packet in enumerate(demux(container, stream)):
            check_count(path, ordinal + 1)
            pts.append(NO_TIME if packet.pts is None else packet.pts)
            dts.append(NO_TIME if packet.dts is None else packet.dts)
            shown.append(not packet.is_discard)
            corrupt = packet.is_corrupt
            if packet.is_keyframe:
                if len(keys) % stride == 0:
                    sampled.append(packet)
                if len(sampled) > SAMPLED_KEYS:
                    sampled, stride = sampled[::2], stride * 2
                keys.append(Key(ordinal, packet.pos, pts[-1], dts[-1]))
                last_key = [packet]
        count = len(pts) - corrupt
        packets = Packets(np.array(pts[:count]), np.array(dts[:count]), np.array(shown[:count], bool), keys)
        packets.cut_short = corrupt or (count > 0 and _ends_early(container, stream, packets))
        packets.sampled_keys = sampled[1:] + last_key
    return packets


def _ends_early(container: InputContainer, stream: VideoStream, packets: Packets) -> bool:
    entries = stream.index_entries
    if len(entries) and entries[len(entries) - 1].pos + entries[len(entries) - 1].size > container.size:
        return True
    if container.format.name == "avi":
        return bool(packets.dts[-1] + 2 < 0.98 * stream.frames)
    if "matroska" in container.format.name and container.duration and len(container.streams) == 1:
        step = np.diff(np.sort(packets.pts)).max(initial=0)
        return bool(
            (packets.pts.max() + 2 * step) * stream.time_base < 0.98 * container.duration / av.time_base
        )
    return False


@dataclass
class Timeline:
    """Which frames a video has, and how a decoded one is recognised."""

    packets: Packets
    first: av.VideoFrame
    seconds: Array
    stamps: Array | None
    """Each frame's pts, if that identifies it. Otherwise frames are counted as they are decoded."""
    lost: int | None
    """When counting: how many opening packets give no frame, or None if packets and frames don't pair up."""
    changes_size: bool


def read_timeline(path: Path) -> Timeline:
    packets = scan(path)
    container, stream = open_video(path)
    with container:
        opening = min(
            len(packets.pts),
            max(
                packets.keys[0].ordinal if packets.keys else 0,
                int(packets.shown.argmax()) if packets.shown.size else 0,
            )
            + HEAD_PACKETS,
        )
        ordinals, first = _decode_ordinals(container, stream, opening)
        if first is None:
            raise InputError(
                f"Can't read {path}: no frame decodes. It is damaged or too large ({SIZE_LIMIT})."
            )
        check_size(path, first.width, first.height)
        sizes = {
            (frame.width, frame.height) for key in packets.sampled_keys for frame in decode(stream, [key])
        }
        packets.sampled_keys.clear()
        changes_size = bool(sizes - {(first.width, first.height)})
        tick, rate = float(stream.time_base or 0), float(stream.guessed_rate or stream.average_rate or 25)
        guessed = container.format.name == "mpeg" or (
            container.format.name == "avi" and stream.codec_context.has_b_frames
        )
        restartable = stream.codec_context.name != "mpeg4"  # Its B-frames may share a packet.
    stamps = None if guessed else _stamps(packets, ordinals, opening)
    if stamps is not None:
        return Timeline(packets, first, (stamps - stamps[0]) * tick, stamps, None, changes_size)
    lost: int | None = opening - len(ordinals)
    if lost == (packets.keys[0].ordinal if packets.keys else 0) and packets.shown.all():
        count, lost = len(packets.pts) - opening + len(ordinals), lost if restartable else None
    else:
        container, stream = open_video(path)
        with container:
            stream.thread_type = "AUTO"
            count, lost = len(_decode_ordinals(container, stream, len(packets.pts))[0]), None
    return Timeline(packets, first, _counted_seconds(packets, count, tick, rate), None, lost, changes_size)


def renumbered(packets: Iterable[av.Packet], first: int) -> Iterator[av.Packet]:
    """Packets stamped with their place in the file, which the decoder hands on to their frames."""
    for ordinal, packet in enumerate(packets, first):
        packet.pts = packet.dts = ordinal
        yield packet


def _decode_ordinals(
    container: InputContainer, stream: VideoStream, count: int
) -> tuple[list[int], av.VideoFrame | None]:
    ordinals, first = [], None
    for frame in decode(stream, renumbered(islice(demux(container, stream), count), 0)):
        ordinals.append(frame.pts or 0)
        first = first or frame
    return ordinals, first


def _stamps(packets: Packets, decoded: list[int], opening: int) -> Array | None:
    """The frames' timestamps in order, provided that they predict how the opening packets decoded."""
    pts = packets.pts
    known_dts = packets.dts[packets.dts != NO_TIME]
    if (pts == NO_TIME).any() or (np.diff(known_dts) < 0).any():
        return None
    wanted = packets.shown & (pts >= pts[decoded[0]])
    stamps = np.sort(pts[wanted])
    predicted = np.array_equal(np.sort(pts[:opening][wanted[:opening]]), pts[decoded])
    return stamps if predicted and (np.diff(stamps) > 0).all() else None


def _counted_seconds(packets: Packets, count: int, tick: float, rate: float) -> Array:
    dts = packets.dts
    if len(dts) == count and dts[0] != NO_TIME and (np.diff(dts) > 0).all():
        return (dts - dts[0]) * tick
    return np.arange(count) / rate
