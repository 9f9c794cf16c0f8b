"""Opening a video and listing its packets, without decoding them."""

from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from mogstudio.clips.limits import MAX_PIXELS, check_count, check_size, unreadable
from mogstudio.common import Array
from mogstudio.errors import InputError

NO_TIME = -(2**62)
SAMPLED_KEYS = 2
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
            # In a long video made only of key frames, a share of them is plenty.
            if packet.is_keyframe and (not keys or ordinal - keys[-1].ordinal >= min(ordinal // 10_000, 16)):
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
    last = entries[len(entries) - 1] if len(entries) else None
    if last and container.size and last.pos + last.size > container.size:
        return True
    if container.format.name == "avi":
        return bool(packets.dts[-1] + 2 < 0.98 * stream.frames)
    if "matroska" in container.format.name and container.duration and len(container.streams) == 1:
        step = np.diff(np.sort(packets.pts)).max(initial=0)
        return bool(
            (packets.pts.max() + 2 * step) * stream.time_base < 0.98 * container.duration / av.time_base
        )
    return False


def renumbered(packets: Iterable[av.Packet], first: int) -> Iterator[av.Packet]:
    """Packets stamped with their place in the file, which the decoder hands on to their frames."""
    for ordinal, packet in enumerate(packets, first):
        packet.pts = packet.dts = ordinal
        yield packet
