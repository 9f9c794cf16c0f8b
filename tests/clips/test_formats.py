"""Every way of storing the same picture gives that picture."""

import av
import numpy as np
import pytest
import tifffile
from PIL import Image

from mogstudio import open_clip
from mogstudio.clips.datasets.listing import find_clips
from tests.clips.making import mask, numbered, save, save_all, shown, video

FRAMES = np.stack([numbered(number) for number in range(5)])


@pytest.mark.parametrize(
    "pixels", ["yuv422p", "yuv411p", "yuv440p", "yuva420p", "yuv420p10le", "yuv422p10le", "yuv420p12le"]
)
def test_greys_keep_their_level_in_any_pixel_format(tmp_path, pixels):
    levels = [0, 64, 128, 200, 255]
    frames = [np.full((16, 32, 3), level, np.uint8) for level in levels]
    read = open_clip(video(tmp_path / "a.mkv", frames, "ffv1", pixels)).read(0, 5).astype(int)
    assert (read[0] == 0).all() and (read[-1] == 255).all()
    assert np.abs(read - frames).max() <= 1


def grey_video(path, frames, bits, color_range=0):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("ffv1", rate=25)
        encoder = stream.codec_context
        encoder.height, encoder.width = frames[0].shape
        encoder.pix_fmt, encoder.color_range = f"gray{bits}le", color_range
        for image in frames:
            frame = av.VideoFrame.from_ndarray(image.astype(np.uint16), encoder.pix_fmt)
            frame.color_range = color_range
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


@pytest.mark.parametrize("color_range", [0, 1, 2])
@pytest.mark.parametrize("bits", [9, 10, 12, 14, 16])
def test_deep_grey_video_keeps_its_stored_values(tmp_path, bits, color_range):
    path = grey_video(tmp_path / "a.mkv", [np.full((16, 32), 400)] * 2, bits, color_range)
    assert (open_clip(path, levels=(300, 555))[1] == 100).all()


@pytest.mark.parametrize("bits", [10, 12])
def test_deep_grey_pictures_and_masks_fill_their_own_range(tmp_path, bits):
    greys, labels = FRAMES[..., 0], np.maximum(mask(3), 170 * (mask(20) > 0)).astype(np.uint8)
    factor = (2**bits - 1) / 255
    clip = open_clip(
        grey_video(tmp_path / "a.mkv", np.rint(greys * factor), bits),
        grey_video(tmp_path / "b.mkv", [np.rint(labels * factor)] * 5, bits),
    )
    assert np.array_equal(clip.read(0, 5)[..., 0], greys)
    assert np.array_equal(clip.truth(2), labels)


@pytest.mark.parametrize("kind", ["grey", "rgb", "channels"])
def test_an_ome_file_written_frame_by_frame_has_all_its_frames(tmp_path, kind):
    with tifffile.TiffWriter(tmp_path / "a.ome.tif") as file:
        for number, frame in enumerate(FRAMES):
            if kind == "channels":
                file.write(np.moveaxis(frame, 2, 0), photometric="minisblack", metadata={"axes": "CYX"})
            else:
                times = {"Plane": {"DeltaT": [2.0 * number]}}
                file.write(frame if kind == "rgb" else frame[..., 0], metadata=times)
    clip = open_clip(tmp_path / "a.ome.tif")
    assert [shown(frame) for frame in clip] == list(range(5))
    assert kind == "channels" or (clip.timestamp(4), clip.notices) == (8, [])


@pytest.mark.parametrize("first", [{"imagej": True}, {"ome": True}])
def test_pages_appended_after_a_description_are_frames(tmp_path, first):
    tifffile.imwrite(tmp_path / "a.tif", FRAMES[0, ..., 0], **first)
    for frame in FRAMES[1:]:
        tifffile.imwrite(tmp_path / "a.tif", frame[..., 0], append="force", metadata=None)
    assert [shown(frame) for frame in open_clip(tmp_path / "a.tif")] == list(range(5))


def tiff_clip(folder, as_stack, frames, **options):
    if as_stack:
        tifffile.imwrite(folder / "a.tif", frames, **options)
        return folder / "a.tif"
    for number, frame in enumerate(frames):
        tifffile.imwrite(folder / f"f{number}.tif", frame, **options)
    return folder


@pytest.mark.parametrize("as_stack", [True, False])
@pytest.mark.parametrize("options", [{}, {"compression": "zlib"}, {"byteorder": ">"}])
@pytest.mark.parametrize(("dtype", "white"), [(np.uint8, 255), (np.uint16, 65535), (np.float32, 1)])
def test_a_tiff_whose_zero_is_white_is_inverted(tmp_path, as_stack, options, dtype, white):
    stored = ((255 - FRAMES[..., 0]) * (white / 255)).astype(dtype)
    clip = open_clip(tiff_clip(tmp_path, as_stack, stored, photometric="miniswhite", **options))
    assert np.array_equal(clip.read(0, 5)[..., 0], FRAMES[..., 0])


@pytest.mark.parametrize("factor", [1, 257])
def test_an_lzw_tiff_whose_zero_is_white_is_inverted(tmp_path, factor):
    stored = ~FRAMES[0, ..., 0] if factor == 1 else ~(FRAMES[0, ..., 0] * np.uint16(factor))
    with tifffile.TiffFile(save(tmp_path / "a.tif", stored, compression="tiff_lzw"), mode="r+b") as file:
        file.pages[0].tags["PhotometricInterpretation"].overwrite(0)
    assert np.array_equal(open_clip(tmp_path / "a.tif")[0][..., 0], FRAMES[0, ..., 0])


def test_a_packed_tiff_keeps_its_stored_values(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.tile(np.uint8([0x19, 0x01, 0x90]), (8, 4)), metadata=None)
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+b") as file:
        file.pages[0].tags["BitsPerSample"].overwrite(12)
        file.pages[0].tags["ImageWidth"].overwrite(8)
    assert (open_clip(tmp_path / "a.tif", levels=(300, 555))[0] == 100).all()


@pytest.mark.parametrize("as_stack", [True, False])
@pytest.mark.parametrize("options", [{}, {"compression": "zlib"}, {"metadata": None}])
@pytest.mark.parametrize("factor", [1, 256, 257])
def test_a_tiffs_colour_map_may_have_8_or_16_bits(tmp_path, as_stack, options, factor):
    colours = np.random.default_rng(0).integers(0, 256, (3, 256), np.uint16)
    path = tiff_clip(
        tmp_path, as_stack, FRAMES[..., 0], photometric="palette", colormap=colours * factor, **options
    )
    assert np.array_equal(open_clip(path).read(0, 5), colours.T[FRAMES[..., 0]])


def with_cover(path, mode="RGB"):
    cover, *frames = (Image.fromarray(each).convert(mode) for each in (numbered(99), *FRAMES))
    cover.save(path, "PNG", save_all=True, append_images=frames, default_image=True, duration=100)
    return path


@pytest.mark.parametrize("name", ["a.png", "a.apng"])
@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L"])
def test_the_cover_of_an_animated_png_is_no_frame(tmp_path, name, mode):
    clip = open_clip(with_cover(tmp_path / name, mode))
    assert [shown(frame) for frame in clip] == list(range(5))
    assert (shown(clip[1]), clip.timed, clip.fps) == (1, True, 10)


@pytest.mark.parametrize("part", ["", "{}", "{}/f2.png"])
@pytest.mark.parametrize("name", ["Imgs", "RGB", "caméra 1"])
def test_truth_is_found_whatever_the_frames_folder_is_called(tmp_path, name, part):
    save_all(tmp_path / "walk" / name, "f{}.png", range(4))
    save_all(tmp_path / "walk" / "GT", "f{}.png", range(4), mask)
    (tmp_path / "walk" / "notes").mkdir()
    clip = open_clip(tmp_path / "walk" / part.format(name))
    assert clip.name == "walk" and np.array_equal(clip.truth(3), mask(3))
    assert [entry.name for entry in find_clips(tmp_path)] == ["walk"]


def test_truth_beside_two_folders_of_frames_is_not_guessed(tmp_path):
    for name in ("left", "right", "GT"):
        save_all(tmp_path / name, "f{}.png", range(4), mask)
    clip = open_clip(tmp_path / "left")
    assert not clip.truth_indices and "--truth" in clip.notices[0]


def test_frames_beside_their_truth_folder_come_before_another_folder(tmp_path):
    for name in ("", "results", "GT"):
        save_all(tmp_path / name, "f{}.png", range(4), mask if name else numbered)
    assert shown(open_clip(tmp_path)[3]) == 3
