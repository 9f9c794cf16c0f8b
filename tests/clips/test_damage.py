import av
import numpy as np
import pytest

from mogstudio import InputError, open_clip
from tests.clips.making import numbered, video

B_FRAMES = {"g": "12", "bf": "2"}
KINDS = {
    "h264.ts": {},
    "mpeg4.avi": {"codec": "mpeg4"},
    "xvid.avi": {"codec": "mpeg4", "options": B_FRAMES},
    "hevc.mkv": {"codec": "libx265", "options": {"x265-params": "keyint=12:log-level=none"}},
    "mpeg2.mpg": {"codec": "mpeg2video", "options": B_FRAMES},
}


@pytest.mark.parametrize("name", KINDS)
def test_damage_keeps_the_numbers_and_gives_one_result_in_any_order(tmp_path, name):
    path = video(tmp_path / name, [numbered(number, 160, 128) for number in range(96)], **KINDS[name])
    clean, whole = open_clip(path).read(0, 96), path.read_bytes()
    for share in (0.4, 0.55):
        at = int(share * len(whole))
        damaged = tmp_path / f"{share}{name}"
        damaged.write_bytes(whole[:at] + bytes(512) + whole[at + 512 :])
        clip = open_clip(damaged)
        frames = clip.read(0, len(clip))
        assert len(clip) == 96 and np.array_equal(frames[-6:], clean[-6:])
        assert "damaged" in clip.notices[0]
        clip = open_clip(damaged)
        for index in np.random.default_rng(0).permutation(96)[:24]:
            assert np.array_equal(clip[index], frames[index]), index


@pytest.mark.parametrize("kind", [KINDS["hevc.mkv"], {}], ids=["hevc", "h264"])
def test_a_hole_that_begins_in_a_packets_time_keeps_the_numbers(tmp_path, kind):
    frames = [numbered(number, 160, 128) for number in range(96)]
    path = video(tmp_path / "a.mkv", frames, muxing={"cluster_time_limit": "400"}, **kind)
    clean, whole = open_clip(path).read(0, 96), path.read_bytes()
    with av.open(str(path)) as container:
        places = [packet.pos for packet in container.demux() if 0 < packet.size < 200][2:40:4]
    for at in [place + byte for place in places for byte in (1, 2)]:
        damaged = tmp_path / f"{at}.mkv"
        damaged.write_bytes(whole[:at] + bytes(256) + whole[at + 256 :])
        clip = open_clip(damaged)
        assert len(clip) == 96 and np.array_equal(clip[95], clean[95])
        assert "damaged" in clip.notices[0]


def test_zeros_inside_an_hevc_frame_get_a_notice(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (4, 128, 160, 3), np.uint8)
    path = video(tmp_path / "a.mkv", list(noise), **KINDS["hevc.mkv"])
    assert not open_clip(path).notices
    with av.open(str(path)) as container:
        at = list(container.demux())[1].pos + 600
    with path.open("r+b") as file:
        file.seek(at)
        file.write(bytes(512))
    assert "damaged" in open_clip(path).notices[0]


VP9 = {"codec": "libvpx-vp9", "options": {"g": "12", "cpu-used": "8"}}
CONTAINERS = {
    "h264.flv": {},
    "spark.flv": {"codec": "flv", "options": {"g": "12"}},
    "h264.mkv": {},
    "h264.mp4": {},
    "h264.nut": {},
    "vp9.webm": VP9,
    "live.webm": VP9 | {"muxing": {"live": "1"}},
    "mjpeg.mkv": {"codec": "mjpeg", "pixels": "yuvj420p"},
    "mjpeg.avi": {"codec": "mjpeg", "pixels": "yuvj420p"},
    "raw.h264": {},
    "windows.wmv": {"codec": "wmv2", "options": {"g": "12"}},
}


def recording(folder, name, **more):
    frames = [numbered(number, 160, 128) for number in range(96)]
    return video(folder / name, frames, **CONTAINERS[name], **more)


def with_hole(path, at, size=700):
    whole, damaged = path.read_bytes(), path.with_stem(f"hole-{at}")
    damaged.write_bytes(whole[:at] + bytes(size) + whole[at + size :])
    return damaged


def without_first_frame(path, spared=0):
    with av.open(str(path)) as container:
        first = next(container.demux())
    return with_hole(path, first.pos + spared, first.size - spared)


@pytest.mark.parametrize("name", ["h264.flv", "spark.flv", "h264.nut", "windows.wmv"])
def test_frames_that_the_container_skips_keep_their_numbers(tmp_path, name):
    path = recording(tmp_path, name)
    for share in (0.3, 0.4, 0.5, 0.6):
        clip = open_clip(with_hole(path, int(share * path.stat().st_size)))
        assert len(clip) == 96 and np.array_equal(clip.read(0, 96)[90], open_clip(path)[90])


@pytest.mark.parametrize("spared", [0, 4, 20])
@pytest.mark.parametrize("name", ["h264.mkv", "h264.flv", "vp9.webm", "mjpeg.mkv", "h264.mp4", "mjpeg.avi"])
def test_a_destroyed_first_frame_keeps_the_numbers(tmp_path, name, spared):
    path = recording(tmp_path, name)
    clip = open_clip(without_first_frame(path, spared))
    assert len(clip) == 96 and "damaged" in clip.notices[0]
    assert np.array_equal(clip.read(0, 96)[48:], open_clip(path).read(48, 96))
    assert clip.timestamp(50) == pytest.approx(2)


@pytest.mark.parametrize("name", ["live.webm", "spark.flv"])
def test_a_lost_start_that_no_index_describes_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="start is damaged"):
        open_clip(without_first_frame(recording(tmp_path, name)))


@pytest.mark.parametrize("name", ["raw.h264", "h264.mkv", "h264.flv"])
def test_a_clip_ends_at_a_loss_that_cannot_be_counted(tmp_path, name):
    times = np.random.default_rng(0).integers(1, 4, 96).cumsum().tolist()
    path = recording(tmp_path, name, times=times)
    assert not open_clip(path).notices
    with av.open(str(path)) as container:
        at = list(container.demux())[50].pos - 8
    clip = open_clip(with_hole(path, at))
    assert 40 < len(clip) <= 50 and f"first {len(clip)} frames" in clip.notices[0]
    assert np.array_equal(clip.read(0, len(clip)), open_clip(path).read(0, len(clip)))


@pytest.mark.parametrize("name", ["h264.flv", "h264.mkv", "live.webm", "h264.nut", "h264.mp4", "windows.wmv"])
def test_a_late_start_and_dropped_frames_are_no_damage(tmp_path, name):
    clip = open_clip(recording(tmp_path, name, times=[*range(500, 540), *range(545, 601)]))
    assert (len(clip), clip.notices) == (96, [])
