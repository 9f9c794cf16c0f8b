import os
import wave
from concurrent.futures import ThreadPoolExecutor

import av
import numpy as np
import pytest

from mogstudio import InputError, open_clip
from mogstudio.clips.readers import decoder
from tests.clips.making import numbered, shown, video

OPEN_GOP = {"x264-params": "open-gop=1:keyint=12:min-keyint=12:scenecut=0:bframes=3:b-adapt=0"}
B_FRAMES = {"g": "12", "bf": "2"}
KINDS = {
    "b-frames.mp4": {},
    "b-frames.avi": {},
    "b-frames.mkv": {},
    "b-frames.ts": {},
    "b-frames.flv": {},
    "raw.h264": {},
    "fragments.mp4": {"muxing": {"movflags": "frag_keyframe+empty_moov"}},
    "open-gop.mp4": {"options": OPEN_GOP},
    "open-gop.avi": {"options": OPEN_GOP},
    "open-gop.h264": {"options": OPEN_GOP},
    "refresh.mp4": {"options": {"x264-params": "intra-refresh=1:keyint=12"}},
    "ten-bit.mkv": {"pixels": "yuv420p10le"},
    "hevc.mp4": {"codec": "libx265", "options": {"x265-params": "keyint=12:log-level=none"}},
    "mpeg2.mpg": {"codec": "mpeg2video", "options": B_FRAMES},
    "mpeg2.ts": {"codec": "mpeg2video", "options": B_FRAMES},
    "xvid.avi": {"codec": "mpeg4", "options": B_FRAMES},
    "windows.wmv": {"codec": "wmv2"},
    "no-duration.webm": {
        "codec": "libvpx-vp9",
        "options": {"g": "12", "cpu-used": "8"},
        "muxing": {"live": "1"},
    },
    "camera.mjpeg": {"codec": "mjpeg", "pixels": "yuvj420p"},
    "animation.gif": {"codec": "gif", "pixels": "rgb8"},
    "uncompressed.avi": {"codec": "rawvideo", "pixels": "bgr24"},
}


def in_any_order(clip):
    """All the frames, once reading them in a shuffled order has given the same pixels."""
    frames = clip.read(0, len(clip))
    for index in np.random.default_rng(0).permutation(len(clip))[:40]:
        assert np.array_equal(clip[index], frames[index]), index
    return frames


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_of_video_is_frame_exact(tmp_path, name):
    clip = open_clip(video(tmp_path / name, 90, **KINDS[name]))
    assert [shown(frame) for frame in in_any_order(clip)] == list(range(90))
    assert clip.timestamp(50) == pytest.approx(2)
    assert clip.fps == pytest.approx(25)
    assert not clip.notices


def test_odd_sizes_give_contiguous_frames(tmp_path):
    frames = [numbered(number, 97, 65) for number in range(5)]
    frame = open_clip(video(tmp_path / "odd.avi", frames, "mjpeg", "yuvj420p"))[3]
    assert (frame.shape, shown(frame), frame.flags.c_contiguous) == ((65, 97, 3), 3, True)


def test_a_variable_rate_keeps_every_frame_and_its_time(tmp_path):
    times = [*range(20), *range(20, 120, 5)]
    clip = open_clip(video(tmp_path / "a.mp4", 40, times=times))
    assert [shown(frame) for frame in in_any_order(clip)] == list(range(40))
    assert [clip.timestamp(index) for index in range(40)] == pytest.approx(np.array(times) / 25)


def test_a_header_that_counts_dropped_frames_is_not_believed(tmp_path):
    clip = open_clip(video(tmp_path / "a.avi", 10, "mjpeg", "yuvj420p", times=range(0, 70, 7)))
    assert (len(clip), clip.notices) == (10, [])


def test_frames_that_an_edit_list_hides_are_left_out(tmp_path):
    clip = open_clip(video(tmp_path / "a.mp4", times=range(-10, 50)))
    assert [shown(frame) for frame in in_any_order(clip)] == list(range(10, 60))


@pytest.mark.parametrize("degrees", [90, -90, 180])
def test_rotation_is_applied(tmp_path, degrees):
    plain = open_clip(video(tmp_path / "a.mp4", 5, "mpeg4"))
    turned = open_clip(video(tmp_path / "b.mp4", 5, "mpeg4", rotation=degrees))
    assert np.array_equal(turned.read(0, 5), np.rot90(plain.read(0, 5), degrees // 90, axes=(1, 2)))


@pytest.mark.parametrize("second_start", [0, 30])
def test_joined_recordings_keep_the_first_size(tmp_path, second_start):
    first = video(tmp_path / "a.ts", 30)
    larger = [numbered(number, 128, 96) for number in range(30, 60)]
    second = video(tmp_path / "b.ts", larger, times=range(second_start, second_start + 30))
    (tmp_path / "both.ts").write_bytes(first.read_bytes() + second.read_bytes())
    clip = open_clip(tmp_path / "both.ts")
    assert "changes size" in clip.notices[0]
    assert [shown(frame) for frame in in_any_order(clip)] == list(range(60))
    assert clip[59].shape == (64, 96, 3)


@pytest.mark.parametrize("name", ["b-frames.ts", "open-gop.ts", "open-gop.h264"])
def test_a_recording_that_starts_between_key_frames(tmp_path, name):
    data = video(tmp_path / name, 90, options=OPEN_GOP if "open" in name else None).read_bytes()
    # The encoder's bytes vary, and FFmpeg can't open a raw stream that begins inside a start code.
    (tmp_path / name).write_bytes(data[len(data) // 188 // 3 * 188 :].lstrip(b"\0\1"))
    numbers = [shown(frame) for frame in in_any_order(open_clip(tmp_path / name))]
    assert len(numbers) > 30
    assert numbers == list(range(90 - len(numbers), 90))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_a_file_that_is_cut_short_gives_what_decodes(tmp_path, name):
    path = video(tmp_path / name, muxing={"movflags": "faststart"} if name == "a.mp4" else None)
    os.truncate(path, path.stat().st_size * 3 // 4)
    clip = open_clip(path)
    assert "damaged" in clip.notices[0]
    assert 20 < len(clip) < 60
    assert [shown(frame) for frame in in_any_order(clip)][:-3] == list(range(len(clip) - 3))


@pytest.mark.parametrize("name", ["a.mp4", "a.avi"])
def test_a_damaged_frame_does_not_shift_later_ones(tmp_path, name):
    path = video(tmp_path / name, 120)
    with av.open(str(path)) as container:
        lost = list(container.demux(video=0))[27]
    data = bytearray(path.read_bytes())
    data[lost.pos : lost.pos + lost.size] = b"\xff" * lost.size
    path.write_bytes(data)
    clip = open_clip(path)
    assert [shown(frame) for frame in in_any_order(clip)[36:]] == list(range(36, 120))
    assert "damaged" in clip.notices[0]


def test_readers_that_take_turns_never_seek(tmp_path, monkeypatch):
    clip = open_clip(video(tmp_path / "a.mp4", 120))
    clip[60], clip[0]
    monkeypatch.setattr(decoder.Decoder, "_seek", lambda *_: pytest.fail("sought"))
    for index in range(1, 40):
        assert (shown(clip[index]), shown(clip[60 + index])) == (index, 60 + index)


def test_threads_may_share_a_clip(tmp_path):
    clip = open_clip(video(tmp_path / "a.mp4"))
    order = np.random.default_rng(1).integers(0, 60, 120).tolist()
    with ThreadPoolExecutor(6) as pool:
        assert [shown(frame) for frame in pool.map(clip.__getitem__, order)] == order


def test_changing_a_frame_does_not_change_the_clip(tmp_path):
    clip = open_clip(video(tmp_path / "a.mov", 4, "png", "rgb24"))
    clip[1][:] = 0
    assert np.array_equal(clip[1], numbered(1))


@pytest.mark.parametrize(
    ("harm", "cause"), [(os.remove, "deleted"), (lambda p: os.truncate(p, 900), "changed")]
)
def test_a_video_that_changes_while_open_is_refused(tmp_path, harm, cause):
    clip = open_clip(video(tmp_path / "a.mp4"))
    harm(tmp_path / "a.mp4")
    with pytest.raises(InputError, match=f"a.mp4.*{cause}"):
        clip[30]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mp4", b"", "empty"),
        ("a.mp4", b"some words\n" * 200, "not a video"),
        ("a.txt", b"some words\n" * 2000, "not a video"),
        ("a.y4m", b"YUV4MPEG2 W16000 H16000 F25:1 C420\nFRAME\n", "too large"),
    ],
)
def test_files_that_are_no_video_are_named_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        open_clip(tmp_path / name)


def test_sound_alone_is_refused(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))
    with pytest.raises(InputError, match="sound but no video"):
        open_clip(tmp_path / "a.wav")
