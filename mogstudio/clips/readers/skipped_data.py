"""Noticing where FFmpeg has passed over a damaged part of a container, which it does without a sign."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from mogstudio.clips.readers.unheld_file import UnheldFile

LOST_BYTES = 64
"""More than Matroska or FLV puts between two packets."""
PADDED = ("asf", "nut", "ogg")
"""Containers in which the space between two packets may be padding or a repeated header."""
PADDING_BYTES = 512
ASF_HOLE = re.compile(rb"\0{64}[^\0\x82]")
"""Zeros that are no padding, which the first byte of the next block would follow."""
FLV_HEADER_BYTES, FLV_VIDEO = 13, b"\x09"
SEGMENT, CLUSTER = bytes.fromhex("18538067"), bytes.fromhex("1f43b675")
"""The Matroska elements that hold everything, and a group of packets."""


def demux_checked(
    path: Path, container: InputContainer, stream: VideoStream
) -> Iterator[tuple[av.Packet, bool]]:
    """The stream's packets, and for each whether the demuxer skipped data that it couldn't read."""
    kind = container.format.name.partition(",")[0]
    may_skip = kind in ("matroska", "flv", *PADDED)
    start, end, skipped = 0, 0, False
    with suppress(av.FFmpegError):
        for packet in container.demux() if may_skip else container.demux(stream):
            if may_skip and packet.size and packet.pos is not None:
                if packet.pos != start:  # Packets that share a block share its position.
                    skipped |= packet.pos - end > LOST_BYTES and _is_loss(path, kind, start, end, packet.pos)
                    start, end = packet.pos, max(end, packet.pos) if kind in PADDED else packet.pos
                end += packet.size
            if packet.size and packet.stream_index == stream.index:
                yield packet, skipped
                skipped = False


def _is_loss(path: Path, kind: str, start: int, end: int, following: int) -> bool:
    """Whether the space after the packet from `start` to `end` held packets. The header's `end` is 0."""
    if kind == "flv":
        return not _are_whole_tags(path, start or FLV_HEADER_BYTES, following)
    if kind == "matroska":
        return end > 0 or following - _first_cluster(path) > LOST_BYTES
    if not end or following - end <= PADDING_BYTES:
        return False
    file = UnheldFile(path)
    file.seek(start)
    return kind != "asf" or bool(ASF_HOLE.search(file.read(following - start)))


def _first_cluster(path: Path) -> int:
    """Where a Matroska file's header ends, or stops making sense. An element is a name, a size and data."""
    file = UnheldFile(path)
    while True:
        start = file.tell()
        name, size = _ebml_field(file), _ebml_field(file)
        if name == CLUSTER or not (name and size):
            return start
        if name != SEGMENT:
            file.seek(int.from_bytes(size) % 2 ** (7 * len(size)), io.SEEK_CUR)


def _ebml_field(file: UnheldFile) -> bytes:
    """Its first byte begins with as many zero bits as there are further bytes."""
    first = file.read(1)
    return first + file.read(8 - first[0].bit_length()) if any(first) else b""


def _are_whole_tags(path: Path, at: int, stop: int) -> bool:
    """An FLV tag has its size in its header of 11 bytes, and again after its end."""
    file = UnheldFile(path)
    while at < stop:
        file.seek(at)
        header = file.read(12)
        size = 11 + int.from_bytes(header[1:4])
        names_no_codec = header[:1] == FLV_VIDEO and header[11:] == b"\0"
        file.seek(at + size)
        if names_no_codec or int.from_bytes(file.read(4)) != size:
            return False
        at += size + 4
    return at == stop
