"""One way from a file to a frame: orientation, colour, levels, channels and time."""

import ctypes
import os
import struct
import sys
from datetime import datetime, timedelta
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

import mogstudio
from mogstudio import ArrayClip, CleanStart, Experiment, InputError, Scope, load_experiment, open_clip
from mogstudio.clips import crop
from mogstudio.clips.readers.colour import pixels_of
from mogstudio.clips.scoped import ScopedClip
from mogstudio.experiments.cases import Case, open_scoped
from mogstudio.publishing.packing import pack_experiment
from tests.clips.making import mask, numbered, save, save_all, shown, video
from tests.footage import workplace  # noqa: F401

FRAMES = np.array([numbered(number) for number in range(6)])
GREY = FRAMES[..., 0]


def exif(orientation=None, taken=None):
    tags = Image.Exif()
    if orientation:
        tags[274] = orientation
    if taken:
        tags.get_ifd(0x8769)[36867] = taken.strftime("%Y:%m:%d %H:%M:%S")
    return tags


def upright(image, orientation):
    picture = Image.fromarray(image)
    picture.getexif()[274] = orientation
    return np.array(ImageOps.exif_transpose(picture))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(("suffix", "mode"), [("png", "RGB"), ("png", "RGBA"), ("png", "P"), ("tif", "L")])
def test_frames_and_truth_are_turned_alike(tmp_path, orientation, suffix, mode):
    save(tmp_path / "input" / f"1.{suffix}", numbered(1), exif=exif(orientation))
    save(tmp_path / "gt" / f"1.{suffix}", mask(1), mode, exif=exif(orientation))
    clip = open_clip(tmp_path)
    assert np.array_equal(clip[0], upright(numbered(1), orientation))
    assert np.array_equal(clip.truth(0), upright(mask(1), orientation))


@pytest.mark.parametrize("orientation", [2, 5, 6])
@pytest.mark.parametrize("compression", [None, "tiff_lzw"])
def test_stacks_are_turned(tmp_path, orientation, compression):
    first, *rest = map(Image.fromarray, FRAMES)
    tags = {"tiffinfo": {274: orientation}, "compression": compression}
    first.save(tmp_path / "a.tif", save_all=True, append_images=rest, **tags)
    assert np.array_equal(open_clip(tmp_path / "a.tif")[4], upright(FRAMES[4], orientation))


@pytest.mark.parametrize(
    ("orientation", "matrix"),
    [
        (2, (-1, 0, 0, 1)),
        (3, (-1, 0, 0, -1)),
        (4, (1, 0, 0, -1)),
        (5, (0, 1, 1, 0)),
        (6, (0, 1, -1, 0)),
        (7, (0, -1, -1, 0)),
        (8, (0, -1, 1, 0)),
    ],
)
def test_videos_are_turned_and_mirrored(tmp_path, orientation, matrix):
    path = video(tmp_path / "a.mov", 2, "png", "rgb24")
    data, (a, b, c, d) = bytearray(path.read_bytes()), (65536 * value for value in matrix)
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, a, b, 0, c, d)
    path.write_bytes(data)
    assert np.array_equal(open_clip(path)[1], upright(numbered(1), orientation))


def tagged_video(path, pixels="yuv420p", rate=25, **tags):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=rate, options={"qp": "0"})
        for name, value in ({"width": 96, "height": 64, "pix_fmt": pixels} | tags).items():
            setattr(stream.codec_context, name, value)
        for image in FRAMES:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
        container.mux(stream.encode(None))
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="finds FFmpeg in the Linux wheel")
@pytest.mark.parametrize("kind", ["601", "709", "10-bit", "mpeg4", "mjpeg"])
def test_frames_do_not_depend_on_the_processors_instructions(tmp_path, kind):
    path = {
        "601": lambda path: tagged_video(path),
        "709": lambda path: tagged_video(path, colorspace=1),
        "10-bit": lambda path: tagged_video(path, "yuv420p10le"),
        "mpeg4": lambda path: video(path, 6, "mpeg4"),
        "mjpeg": lambda path: video(path, 6, "mjpeg", "yuvj422p"),
    }[kind](tmp_path / "a.mkv")
    quick = open_clip(path).read(0, 6)
    util = ctypes.CDLL(str(next(Path(av.__file__).parents[1].glob("av.libs/libavutil*"))))
    util.av_force_cpu_flags(0)
    cv2.setUseOptimized(False)
    try:
        assert np.array_equal(open_clip(path).read(0, 6), quick)
    finally:
        util.av_force_cpu_flags(-1)
        cv2.setUseOptimized(True)


@pytest.mark.parametrize(("colorspace", "full"), [(6, False), (1, False), (6, True), (1, True)])
def test_a_videos_colour_matrix_and_range_are_honoured(tmp_path, colorspace, full):
    colour, (red, blue) = np.array([200, 60, 30]), (0.2126, 0.0722) if colorspace == 1 else (0.299, 0.114)
    luma = colour @ [red, 1 - red - blue, blue]
    chroma = np.array([(colour[2] - luma) / (2 - 2 * blue), (colour[0] - luma) / (2 - 2 * red)])
    values = [luma, *chroma + 128] if full else [16 + luma * 219 / 255, *chroma * 224 / 255 + 128]
    planes = np.repeat(np.rint(values).astype(np.uint8), [1024, 256, 256]).reshape(48, 32)
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        stream = container.add_stream("ffv1", rate=25)
        stream.codec_context.width = stream.codec_context.height = 32
        frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
        for each in (frame, stream.codec_context):
            each.colorspace, each.color_range = colorspace, 1 + full
        container.mux([*stream.encode(frame), *stream.encode(None)])
    assert np.abs(open_clip(tmp_path / "a.mkv")[0] - colour).max() <= 2


@pytest.mark.parametrize(("width", "height"), [(70, 38), (71, 37), (1, 1)])
@pytest.mark.parametrize("full", [False, True])
def test_bt_709_is_the_formula_rounded(width, height, full):
    frame, random = av.VideoFrame(width, height, "yuv420p"), np.random.default_rng(0)
    frame.colorspace, frame.color_range = 1, 1 + full
    planes = [random.integers(0, 256, (each.height, each.line_size), np.uint8) for each in frame.planes]
    for plane, values in zip(frame.planes, planes, strict=True):
        plane.update(values)
    y = planes[0][:, :width] / 1 if full else (planes[0][:, :width] - 16.0) * 255 / 219
    cb, cr = (
        (each.repeat(2, 0).repeat(2, 1)[:height, :width] - 128.0) * (1 if full else 255 / 224)
        for each in planes[1:]
    )
    exact = np.dstack([y + 1.5748 * cr, y - 0.18732 * cb - 0.46812 * cr, y + 1.8556 * cb]).clip(0, 255)
    assert np.abs(pixels_of(frame, None, (width, height), "rgb24") - exact).max() < 0.51


@pytest.mark.skipif(not crop.ON_X86, reason="compares with OpenCV on x86")
def test_scaling_gives_the_same_bytes_on_other_processors(monkeypatch):
    clip = ArrayClip(np.random.default_rng(0).integers(0, 256, (1, 241, 333, 3), np.uint8))
    scopes = [Scope(scale=scale) for scale in np.linspace(0.03, 0.99, 25)]
    expected = [ScopedClip(clip, scope)[0] for scope in scopes]
    monkeypatch.setattr(crop, "ON_X86", False)
    np.testing.assert_equal([ScopedClip(clip, scope)[0] for scope in scopes], expected)


def test_hdr_video_gets_a_notice(tmp_path):
    clip = open_clip(tagged_video(tmp_path / "a.mkv", "yuv420p10le", color_trc=18, color_primaries=9))
    assert "HDR" in clip.notices[0]


def test_a_pack_keeps_a_scaled_videos_masks_times_and_pixel_shape(tmp_path):
    path = tagged_video(tmp_path / "a.mp4", rate=5, sample_aspect_ratio=Fraction(2))
    experiment = Experiment(str(path), scope=Scope(first=1, step=2, scale=0.5))
    pack_experiment(Case(experiment), tmp_path / "a.zip")
    before, after = open_scoped(experiment), open_scoped(load_experiment(tmp_path / "a.zip"))
    assert np.array_equal(after.read(0, 3), before.read(0, 3))
    masks = [dict(mogstudio.masks(each, "proposed")) for each in (experiment, tmp_path / "a.zip")]
    np.testing.assert_equal(*masks)
    assert [after.timestamp(index) for index in range(3)] == pytest.approx([0.2, 0.6, 1])
    assert (after.fps, after.pixel_aspect, after.width, before.pixel_aspect) == (2.5, 2, 48, 2)


def test_packets_that_give_no_frame_do_not_shorten_time(tmp_path):
    """As in field-coded video, where each frame is two packets."""
    with (
        av.open(str(video(tmp_path / "a.mkv", 20, options={"bf": "0"}))) as source,
        av.open(str(tmp_path / "b.mkv"), "w") as target,
    ):
        stream = target.add_stream_from_template(source.streams.video[0])
        for packet in filter(lambda packet: packet.size, source.demux()):
            filler = av.Packet(b"\0\0\0\3\x0c\xff\x80")
            filler.time_base, filler.pts, filler.dts = packet.time_base, packet.pts + 20, packet.pts + 20
            packet.stream = filler.stream = stream
            target.mux([packet, filler])
    clip = open_clip(tmp_path / "b.mkv")
    assert (len(clip), clip.timestamp(-1), shown(clip[19])) == (20, pytest.approx(0.76), 19)


def test_an_imagej_stack_with_one_directory_has_all_its_frames(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", GREY, imagej=True, truncate=True, metadata={"axes": "TYX"})
    clip = open_clip(tmp_path / "a.tif")
    assert np.array_equal(clip.read(0, 6)[..., 0], GREY)
    assert not clip.timed


@pytest.mark.parametrize(
    "options",
    [
        {"imagej": True, "metadata": {"finterval": 0.5}},
        {"imagej": True, "metadata": {"finterval": 500, "tunit": "ms"}},
        {"imagej": True, "metadata": {"fps": 2}},
        {"ome": True, "compression": "zlib", "metadata": {"TimeIncrement": 500, "TimeIncrementUnit": "ms"}},
        {"ome": True, "metadata": {"Plane": {"DeltaT": (np.arange(12) // 2 / 2).tolist()}}},
    ],
)
def test_hyperstacks_have_channels_and_times(tmp_path, options):
    options = options | {"metadata": options["metadata"] | {"axes": "TCYX"}}
    tifffile.imwrite(tmp_path / "a.tif", np.stack([GREY, ~GREY], 1), **options)
    first, second = open_clip(tmp_path / "a.tif"), open_clip(tmp_path / "a.tif", channel=2)
    assert (len(first), first.timed, first.timestamp(5)) == (6, True, 2.5)
    assert np.array_equal(first[:][..., 0], GREY) and np.array_equal(second[:][..., 0], ~GREY)
    assert "--channel" in first.notices[0] and not second.notices
    with pytest.raises(InputError, match="no channel 3"):
        open_clip(tmp_path / "a.tif", channel=3)


def test_a_stack_that_is_cut_short_is_not_taken_for_whole(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", GREY, imagej=True)
    assert len(open_clip(tmp_path / "a.tif")) == 6
    os.truncate(tmp_path / "a.tif", 20_000)
    with pytest.raises(InputError, match="should hold 6 images"):
        open_clip(tmp_path / "a.tif")
    first, *rest = map(Image.fromarray, GREY)
    first.save(tmp_path / "b.tif", save_all=True, append_images=rest)
    os.truncate(tmp_path / "b.tif", 20_000)
    assert "cut short" in open_clip(tmp_path / "b.tif").notices[0]


def test_slices_are_not_taken_for_times(tmp_path):
    stack = np.stack([~GREY, GREY, ~GREY], 1)
    tifffile.imwrite(tmp_path / "a.tif", stack, imagej=True, metadata={"axes": "TZYX"})
    clip = open_clip(tmp_path / "a.tif")
    assert np.array_equal(clip[:][..., 0], GREY) and "Slice 2" in clip.notices[0]


def test_files_with_a_page_for_each_channel_are_a_sequence(tmp_path):
    for number, image in enumerate(GREY):
        tifffile.imwrite(
            tmp_path / f"t{number}.tif", np.stack([~image, image]), imagej=True, metadata={"axes": "CYX"}
        )
    assert np.array_equal(open_clip(tmp_path, channel=2)[:][..., 0], GREY)


def test_no_rate_is_made_up_and_one_can_be_given(tmp_path):
    folder, film = save_all(tmp_path / "a", "{}.png", [3, 4, 7]), video(tmp_path / "a.mp4", 5)
    bare = video(tmp_path / "a.mjpeg", 3, "mjpeg", "yuvj420p")
    assert [open_clip(path).timed for path in (folder, bare, film)] == [False, False, True]
    assert not ArrayClip(FRAMES).timed and ArrayClip(FRAMES, fps=2).timestamp(4) == 2
    assert open_clip(folder, fps=0.5).timestamp(2) == open_clip(film, fps=0.5).timestamp(4) == 8
    with pytest.raises(InputError, match="frame rate"):
        open_clip(folder, fps=0)


def photos(folder, numbers, minutes):
    for position, (number, minute) in enumerate(zip(numbers, minutes, strict=True)):
        taken = datetime(2024, 5, 1, 12) + timedelta(minutes=minute)
        save(folder / f"IMG_{number:04d}.JPG", numbered(position), exif=exif(taken=taken))
    return folder


def test_photos_follow_their_times_when_the_counter_starts_again(tmp_path):
    truth = save(tmp_path / "gt0002.png", mask(4))
    clip = open_clip(photos(tmp_path / "a", [9997, 9998, 9999, 1, 2], range(5)), truth)
    assert [(shown(frame), clip.timestamp(n)) for n, frame in enumerate(clip)] == [
        (n, 60 * n) for n in range(5)
    ]
    assert (clip.truth_indices, clip.number(4)) == ([4], 10002)


def test_a_clock_that_is_put_back_does_not_reorder_photos(tmp_path):
    clip = open_clip(photos(tmp_path, [10, 11, 12, 13], [50, 55, 0, 5]))
    assert ([shown(frame) for frame in clip], clip.timed) == ([0, 1, 2, 3], False)


@pytest.mark.parametrize("factor", [np.uint16(257), np.uint16(256), np.float32(1 / 255)])
def test_widened_pictures_give_the_same_frames(tmp_path, factor):
    dim = FRAMES // 3 + 2
    np.save(tmp_path / "a.npy", dim * factor)
    assert np.array_equal(open_clip(tmp_path / "a.npy").read(0, 6), dim)


def test_a_start_may_be_the_median_of_another_clip(tmp_path):
    empty = video(tmp_path / "empty.mov", [FRAMES[1], FRAMES[4], FRAMES[1]], "png", "rgb24")
    scope = Scope(crop=(8, 8, 64, 32), scale=0.5, start_from=CleanStart("image", image=str(empty)))
    scoped = ScopedClip(ArrayClip(FRAMES), scope)
    assert np.array_equal(scoped.starting_background(), scoped[1])


def test_a_script_that_says_no_start_is_named(tmp_path):
    save(save_all(tmp_path, "b{}.bmp", range(4)) / "hand_segmented_3.bmp", mask(3))
    (tmp_path / "script.txt").write_text("00002 - 00003 Train", encoding="utf-16")
    assert open_clip(tmp_path).default_start == 2
    (tmp_path / "script.txt").write_bytes(b"\xff\xfe\x01")
    with pytest.raises(InputError, match=r"script\.txt"):
        open_clip(tmp_path)


def test_slices_of_a_clip_are_arrays(tmp_path):
    clip = open_clip(video(tmp_path / "a.mov", 6, "png", "rgb24"))
    for part in (np.s_[:4], np.s_[-2:], np.s_[::-2], np.s_[1:99:3], np.s_[4:2]):
        assert np.array_equal(clip[part], FRAMES[part])
        assert np.array_equal(ScopedClip(clip, Scope(first=1))[part], FRAMES[1:][part])
