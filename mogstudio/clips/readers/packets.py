"""Opening a video and listing its packets, without decoding them."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from mogstudio.clips.limits import MAX_PIXELS, check_count, check_size
from mogstudio.clips.readers.skipped_data import PADDED, demux_checked
from mogstudio.clips.readers.unheld_file import UnheldFile
from mogstudio.common import Array
from mogstudio.errors import InputError

NO_TIME = -(2**62)
NO_TIMESTAMPS = 0x80
"""The flag of FFmpeg's formats that store no times."""
SAMPLED_KEYS = 2
READ_BYTES = 2**18
HOLE = bytes(64)
NEARBY = 4
"""In frames: how far reordering moves a gap in time from the place of its packets."""
LENIENT_TEXT: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
)
START_CODE_CODECS = ("h264", "mpeg1video", "mpeg2video", "mpeg4")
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
    damaged: list[int] = field(default_factory=list)
    """The packets next to which the file has lost data."""
    first_key: int | None = None
    """The first key frame's pts by the file's index, unless that comes after the first packet."""
    start_skipped: bool = False
    """Whether frames before the first packet have been destroyed."""
    by_index: bool = False
    """Whether the file has to be read by its index, because reading straight through misses packets."""
    sampled_keys: list[av.Packet] = field(default_factory=list)

    @property
    def clock_goes_back(self) -> bool:
        return bool((np.diff(self.dts[self.dts != NO_TIME]) < 0).any())


@contextmanager
def open_video(path: Path, by_index: bool = False) -> Iterator[tuple[InputContainer, VideoStream]]:
    file = UnheldFile(path)
    if not file.size:
        raise InputError(f"Can't read {path}: the file is empty.")
    # Opening decodes a little, so the decoder needs the size limit from the start.
    options = {"max_pixels": str(2 * MAX_PIXELS), "protocol_whitelist": "file", "pattern_type": "none"}
    if by_index:
        options["fflags"] = "+sortdts"
    try:
        container = av.open(file, "r", options=options, buffer_size=READ_BYTES, **LENIENT_TEXT)
    except av.FFmpegError as error:
        raise InputError(f"Can't read {path}: it is not a video, or its header is damaged.") from error
    with container:
        yield container, _video_stream(path, container)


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
    # Older codecs leave the inverse DCT's rounding open, and FFmpeg's quickest differs between processors.
    decoder.options = {"max_pixels": str(2 * MAX_PIXELS), "flags": "+bitexact", "idct": "simple"}
    return stream


def demux(container: InputContainer, stream: VideoStream) -> Iterator[av.Packet]:
    """The packets that hold data, as far as the file can be read."""
    with suppress(av.FFmpegError):
        yield from (packet for packet in container.demux(stream) if packet.size)


def decode(
    stream: VideoStream, packets: Iterable[av.Packet], on_error: Callable[[], None] = lambda: None
) -> Iterator[av.VideoFrame]:
    """The frames that decode from these packets, in the order shown."""
    decoder = stream.codec_context
    decoder.flush_buffers()
    for packet in chain(packets, [None]):
        try:
            yield from decoder.decode(packet)
        except av.FFmpegError:
            on_error()


def scan(path: Path, by_index: bool = False) -> Packets:
    pts, dts, shown, keys = array("q"), array("q"), array("b"), list[Key]()
    sampled, stride, last_key, damaged = list[av.Packet](), 1, [], set[int]()
    with open_video(path, by_index) as (container, stream):
        indexed = len(stream.index_entries)
        check_count(path, indexed)
        codec, is_bare = stream.codec_context.name, container.format.flags & NO_TIMESTAMPS
        escapes_zeros = codec == "hevc" or (is_bare and codec in START_CODE_CODECS)
        previous = None
        for ordinal, (packet, after_loss) in enumerate(demux_checked(path, container, stream)):
            check_count(path, ordinal + 1)
            if after_loss and previous is not None and not any(bytes(previous)[:4]):
                pts[-1] = dts[-1] = NO_TIME  # The hole began in that packet's header, so its time is wrong.
            previous = packet
            pts.append(NO_TIME if packet.pts is None else packet.pts)
            dts.append(NO_TIME if packet.dts is None else packet.dts)
            shown.append(not packet.is_discard)
            if after_loss or packet.is_corrupt or (escapes_zeros and _has_hole(packet)):
                damaged.add(ordinal)
            # In a long video made only of key frames, a share of them is plenty.
            if packet.is_keyframe and (not keys or ordinal - keys[-1].ordinal >= min(ordinal // 10_000, 16)):
                if len(keys) % stride == 0:
                    sampled.append(packet)
                if len(sampled) > SAMPLED_KEYS:
                    sampled, stride = sampled[::2], stride * 2
                keys.append(Key(ordinal, packet.pos, pts[-1], dts[-1]))
                last_key = [packet]
        cut = len(pts) > 0 and packet.is_corrupt
        count = len(pts) - 1 if cut else len(pts)
        packets = Packets(np.array(pts[:count]), np.array(dts[:count]), np.array(shown[:count], bool), keys)
        packets.cut_short = cut or (count > 0 and _ends_early(container, stream, packets))
        packets.damaged, packets.by_index = sorted(damaged - {count}), by_index
        packets.sampled_keys = sampled[1:] + last_key
        if count:
            _check_start(container, stream, packets)
        if container.format.name in PADDED:
            packets.damaged = _before_gaps(packets)
        misses_packets = container.format.name == "avi" and count < indexed and not by_index
    if misses_packets and len((whole := scan(path, by_index=True)).pts) > count:
        whole.damaged = whole.damaged or [0]
        return whole
    return packets


def _check_start(container: InputContainer, stream: VideoStream, packets: Packets) -> None:
    kind = container.format.name.partition(",")[0]
    # Most indexes hold the times of decoding.
    times = packets.pts if kind in ("matroska", "nut") else packets.dts
    packets.start_skipped = kind in ("matroska", "flv") and 0 in packets.damaged and bool(times[0] > 0)
    if kind == "matroska" and packets.start_skipped:
        with suppress(av.FFmpegError):
            container.seek(0)  # which reads the index
    listed = next((entry.timestamp for entry in stream.index_entries if entry.is_keyframe), None)
    if listed is None or kind == "mpeg":  # whose index calls every packet a key frame
        return
    if listed < times[0] or (listed == times[0] and not packets.start_skipped):
        packets.first_key = listed + int(np.median(np.sort(packets.pts) - np.sort(times)))


def is_steady(times: Array) -> bool:
    """Whether frames come at one rate, but for a few gaps, so that the frames in a gap can be counted."""
    gaps = np.diff(np.sort(times[times != NO_TIME]))
    return len(gaps) > 1 and bool((abs(gaps - np.median(gaps)) < np.median(gaps) / 2).mean() >= 0.85)


def _before_gaps(packets: Packets) -> list[int]:
    """Skipped bytes may be padding. They held frames if a steady clock jumps there too."""
    if not packets.damaged or not is_steady(packets.pts):
        return []
    times = np.sort(packets.pts)
    gaps = np.diff(times, prepend=times[0])
    jumps = gaps > 1.5 * np.median(gaps)
    return [at for at in packets.damaged if jumps[max(0, at - NEARBY) : at + NEARBY].any()]


def _has_hole(packet: av.Packet) -> bool:
    """A decoder may take zeroed bytes for picture data, though these formats allow no run of them."""
    data = bytes(packet)
    at = data.find(HOLE)
    return at >= 0 and data[at:].lstrip(b"\0")[:1] not in (b"", b"\1")  # Padding may precede a start code.


def _ends_early(container: InputContainer, stream: VideoStream, packets: Packets) -> bool:
    entries = stream.index_entries
    last = entries[len(entries) - 1] if len(entries) else None
    if last and container.size and last.pos + last.size > container.size:
        return True
    if container.format.name == "avi":
        return bool(packets.dts[-1] + 2 < 0.98 * stream.frames)
    if "matroska" in container.format.name and container.duration and len(container.streams) == 1:
        step = np.diff(np.sort(packets.pts[packets.pts != NO_TIME])).max(initial=0)
        end = (packets.pts.max() + 2 * step) * stream.time_base
        return bool(end < 0.98 * container.duration / av.time_base)
    return False


def renumbered(packets: Iterable[av.Packet], numbers: Iterable[int]) -> Iterator[av.Packet]:
    """Packets stamped with these numbers, which the decoder hands on to their frames."""
    for number, packet in zip(numbers, packets, strict=False):
        packet.pts = packet.dts = number
        yield packet
