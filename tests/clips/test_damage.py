import av
import numpy as np
import pytest

from mogstudio import open_clip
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
