"""Which frames a video really has, whatever its header says, and how a decoded one is recognised."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from mogstudio.clips.limits import SIZE_LIMIT, check_count, check_size
from mogstudio.clips.readers.packets import (
    NO_TIME,
    NO_TIMESTAMPS,
    Packets,
    decode,
    demux,
    is_steady,
    open_video,
    renumbered,
    scan,
)
from mogstudio.clips.readers.skipped_data import PADDED
from mogstudio.common import Array
from mogstudio.errors import InputError

TRIAL_PACKETS = 8
"""How many packets are decoded at first, to see whether their timestamps tell the truth."""
MOST_REORDERED = 32
LONGEST_LOSS = 30
"""In seconds. A longer gap is a pause in the recording."""


@dataclass
class FrameIndex:
    packets: Packets
    seconds: Array = field(init=False)
    timed: bool = True
    stamps: Array | None = None
    """Each frame's pts, if that identifies it. Otherwise frames are counted as they are decoded."""
    skipped: int | None = None
    """When counting: how many opening packets give no frame, or None if packets and frames don't pair up."""
    slots: Sequence[int] = ()
    """When counting: each packet's place in the file, had none been lost."""
    restored: int = 0
    """How many frames the file has lost to damage, whose places are kept."""
    former_count: int = 0
    """How many frames 0.2.0 found."""
    left_out: int = 0
    """How many packets come before the first key frame of a recording that began between two."""
    counts_losses: bool = True
    """False for a bare stream, which has no times to count lost frames by."""
    codec: str = ""
    lossy_codec: bool = True
    reorder_depth: int = 0
    changes_size: bool = False
    pixel_aspect: float = 1.0
    transfer: int = 0
    """The transfer curve, by its number in ITU-T H.273."""

    @property
    def is_joined(self) -> bool:
        """Whether it is several recordings end to end, whose seams look like damage."""
        return self.changes_size or self.packets.clock_goes_back


@dataclass
class _Decoded:
    ordinals: list[int] = field(default_factory=list)
    """The packet that each frame came from."""
    first: av.VideoFrame | None = None
    damaged: bool = False
    failed_at_first: bool = False


def read_index(path: Path) -> tuple[FrameIndex, av.VideoFrame]:
    """The index, and the first frame."""
    packets = scan(path)
    if not packets.shown.any():
        raise InputError(f"Can't read {path}: it holds no whole frame.")
    before_key = packets.keys[0].ordinal if packets.keys else 0
    trial = min(len(packets.pts), max(before_key, int(packets.shown.argmax())) + TRIAL_PACKETS)
    with open_video(path, packets.by_index) as (container, stream):
        decoded = _decode(container, stream, trial)
        index = _described(stream, packets, decoded.first)
        kind = container.format.name
        has_guessed_times = kind == "mpeg" or (kind == "avi" and stream.codec_context.has_b_frames)
        tick, rate = float(stream.time_base or 0), float(stream.guessed_rate or stream.average_rate or 25)
        # FFmpeg makes up 25 frames a second for a bare stream that names no rate.
        if container.format.flags & NO_TIMESTAMPS or kind.endswith(("_pipe", "image2")):
            index.counts_losses = False
            index.timed = bool(stream.codec_context.framerate) and index.codec != "mjpeg"
            rate = float(stream.codec_context.framerate or rate)
    stamps = None if has_guessed_times or not decoded.ordinals else _stamps(packets, decoded.ordinals, trial)
    paired = packets.shown.all() and (trial - len(decoded.ordinals) == before_key or decoded.damaged)
    ordinals, damaged = np.arange(before_key, len(packets.pts)), np.array(packets.damaged)
    if stamps is None and not (paired and (has_guessed_times or not decoded.damaged)):
        with open_video(path, packets.by_index) as (container, stream):
            stream.codec_context.thread_type = "AUTO"
            decoded, paired = _decode(container, stream, len(packets.pts)), False
        ordinals = np.array(decoded.ordinals, int)
        shown_at = packets.pts[ordinals]
        in_order = NO_TIME not in shown_at and (np.diff(shown_at) > 0).all()
        if not has_guessed_times and _has_times(packets) and in_order:
            stamps = shown_at
            if decoded.damaged:
                damaged = np.append(damaged, np.setdiff1d(np.arange(before_key, len(packets.pts)), ordinals))
    if decoded.first is None:
        raise InputError(f"Can't read {path}: no frame decodes. It is damaged or too large ({SIZE_LIMIT}).")
    check_size(path, decoded.first.width, decoded.first.height)
    first_fails = decoded.failed_at_first and packets.shown.argmax() not in decoded.ordinals
    if stamps is not None:
        if kind.startswith("mov"):  # Its table lists every frame, so a gap is never a loss.
            damaged = np.setdiff1d(damaged, packets.damaged)
        index.stamps = _with_lost_frames(path, stamps, damaged - before_key, tick)
        index.seconds, index.restored = (index.stamps - stamps[0]) * tick, len(index.stamps) - len(stamps)
    else:
        index.seconds = _counted_seconds(packets.dts[np.sort(ordinals)], tick, rate)
        index.skipped, index.slots = before_key if paired else None, range(len(packets.pts))
        if paired and kind == "mpeg" and index.codec in ("mpeg1video", "mpeg2video"):
            _restore_slots(index, tick * rate, rate)
    index.former_count = len(index.seconds) - (index.restored if kind in ("flv", *PADDED) else 0)
    if packets.start_skipped or (first_fails and packets.first_key is not None):
        _restore_start(path, index, tick, rate)
    else:
        index.left_out = before_key if packets.shown[0] else 0
        _end_at_uncounted_loss(path, index, stamps, tick)
    if packets.by_index:
        index.restored += 1
    return index, decoded.first


def _restore_start(path: Path, index: FrameIndex, tick: float, rate: float) -> None:
    """Give the destroyed frames at the start their numbers back, by the file's own index."""
    packets, count, stamps = index.packets, len(index.seconds), index.stamps
    if stamps is not None:
        times = packets.pts[packets.shown & (packets.pts != NO_TIME)]
        stamps = np.union1d(times[times < stamps[0]], stamps)
        if packets.start_skipped:
            first = packets.first_key
            if first is None or (stamps[0] - first) * tick > LONGEST_LOSS or not is_steady(stamps):
                raise _lost_start(path)
            stamps = _with_lost_frames(path, np.union1d([first], stamps), np.array([0]), tick)
        index.stamps, index.seconds = stamps, (stamps - stamps[0]) * tick
    elif index.skipped is not None and not packets.start_skipped:
        index.skipped, index.seconds = 0, _counted_seconds(packets.dts, tick, rate)
    else:
        raise _lost_start(path)
    index.restored += len(index.seconds) - count


def _end_at_uncounted_loss(path: Path, index: FrameIndex, stamps: Array | None, tick: float) -> None:
    """Without times, or at a variable rate, nothing says how many frames are gone."""
    packets = index.packets
    varies = stamps is not None and index.restored and not is_steady(stamps)
    if packets.damaged and not index.is_joined and (varies or not index.counts_losses):
        # The packet before may be harmed too, and lost frames may belong before those that overtake them.
        count = packets.damaged[0] - 1 - index.reorder_depth - index.left_out
        if count < 1:
            raise _lost_start(path)
        if stamps is not None:
            index.stamps, index.seconds = stamps, (stamps - stamps[0]) * tick
        index.seconds, packets.cut_short = index.seconds[:count], True


def _lost_start(path: Path) -> InputError:
    return InputError(f"Can't read {path}: its start is damaged, so its frames' numbers can't be known.")


def _described(stream: VideoStream, packets: Packets, first: av.VideoFrame | None) -> FrameIndex:
    decoder = stream.codec_context
    index = FrameIndex(packets, codec=decoder.name, lossy_codec=decoder.codec.lossy)
    index.pixel_aspect = float(stream.sample_aspect_ratio or decoder.sample_aspect_ratio or 1)
    index.transfer, index.reorder_depth = decoder.color_trc, decoder.reorder_depth
    sizes = {(frame.width, frame.height) for key in packets.sampled_keys for frame in decode(stream, [key])}
    index.changes_size = bool(first and sizes - {(first.width, first.height)})
    packets.sampled_keys.clear()
    return index


def _decode(container: InputContainer, stream: VideoStream, count: int) -> _Decoded:
    """Decode the first `count` packets."""
    decoded = _Decoded()

    def note_error() -> None:
        decoded.damaged |= decoded.first is not None
        decoded.failed_at_first |= decoded.first is None  # The recording may have begun between key frames.

    for frame in decode(stream, renumbered(demux(container, stream), range(count)), note_error):
        decoded.ordinals.append(frame.pts or 0)
        decoded.first = decoded.first or frame
        decoded.damaged |= frame.is_corrupt
    return decoded


def _has_times(packets: Packets) -> bool:
    """Whether all packets have one, except next to damage."""
    return bool(_is_near(np.flatnonzero(packets.pts == NO_TIME), np.array(packets.damaged)).all())


def _stamps(packets: Packets, decoded: list[int], trial: int) -> Array | None:
    """The frames' timestamps in order, provided that they predict how the trial packets decoded."""
    pts = packets.pts
    if not _has_times(packets) or packets.clock_goes_back:
        return None
    wanted = packets.shown & (pts != NO_TIME) & (pts >= pts[decoded[0]])
    stamps = np.sort(pts[wanted])
    predicted = np.array_equal(np.sort(pts[:trial][wanted[:trial]]), pts[decoded])
    return stamps if predicted and (np.diff(stamps) > 0).all() else None


def _with_lost_frames(path: Path, stamps: Array, damaged: Array, tick: float) -> Array:
    """A gap in time next to damage held frames. Any other gap is a recording with a variable rate."""
    if not len(damaged) or len(stamps) < 3:
        return stamps
    gaps = np.diff(stamps)
    usual = np.median(gaps)
    steps = np.rint(gaps / gaps[gaps < 1.5 * usual].mean()).astype(int)
    lossy = _is_near(np.arange(len(gaps)), damaged) & (steps > 1) & (gaps * tick <= LONGEST_LOSS)
    check_count(path, len(stamps) + int(steps[lossy].sum()))
    lost = [stamps[at] + np.arange(1, steps[at]) * gaps[at] // steps[at] for at in np.flatnonzero(lossy)]
    return np.sort(np.concatenate([stamps, *lost]))


def _restore_slots(index: FrameIndex, frames_a_tick: float, rate: float) -> None:
    """An MPEG program stream shows no sign of lost data, but its rate is steady, so its clock tells."""
    dts = index.packets.dts
    if len(dts) < 3 or (dts == NO_TIME).any():
        return
    late = np.rint((dts - dts[0]) * frames_a_tick).astype(int) - np.arange(len(dts))
    # Only some packets carry a time, and the rest are guessed. So only a delay that lasts is a loss.
    lost = np.maximum(np.minimum.accumulate(late[::-1])[::-1], 0)
    if lost[-1] and (np.diff(lost) > 0).mean() < 0.05 and np.diff(lost).max() <= LONGEST_LOSS * rate:
        index.slots, index.restored = (np.arange(len(dts)) + lost).tolist(), int(lost[-1])
        index.seconds = np.arange(len(index.seconds) + index.restored) / rate


def _is_near(places: Array, damaged: Array) -> Array:
    damaged = np.sort(damaged)
    before = damaged.searchsorted(places - MOST_REORDERED)
    return np.asarray(damaged.searchsorted(places + MOST_REORDERED) > before)


def _counted_seconds(dts: Array, tick: float, rate: float) -> Array:
    if dts[0] != NO_TIME and (np.diff(dts) > 0).all():
        return (dts - dts[0]) * tick
    return np.arange(len(dts)) / rate
