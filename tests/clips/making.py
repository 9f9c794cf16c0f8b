"""Small clips, made the way that users' tools make them."""

from fractions import Fraction

import av
import numpy as np
from PIL import Image

WIDTH, HEIGHT = 96, 64


def numbered(number, width=WIDTH, height=HEIGHT):
    """A frame that shows its number as eight bars, above a pattern that moves."""
    y, x = np.mgrid[:height, :width]
    frame = np.dstack([(3 * x + 2 * number) % 256, (4 * y + number) % 256, (x + y) % 256]).astype(np.uint8)
    frame[: height // 4] = 255 * (number >> (8 * x[: height // 4, :, None] // width) & 1)
    return frame


def shown(frame):
    height, width = frame.shape[:2]
    return sum(int(frame[height // 8, (2 * bit + 1) * width // 16].mean() > 128) << bit for bit in range(8))


def mask(number):
    """A square whose place tells which frame it belongs to."""
    image = np.zeros((HEIGHT, WIDTH), np.uint8)
    image[24:40, 2 * (number % 40) :][:, :16] = 255
    return image


def save(path, image, mode=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    picture = Image.fromarray(image)
    (picture.convert(mode) if mode else picture).save(path, **options)
    return path


def save_all(folder, pattern, numbers, make=numbered, mode=None):
    for number in numbers:
        save(folder / pattern.format(number), make(number), mode)
    return folder


def cdnet(folder, numbers=range(1, 9), span=None):
    save_all(folder / "input", "in{:06d}.jpg", numbers)
    save_all(folder / "groundtruth", "gt{:06d}.png", numbers, mask)
    if span:
        (folder / "temporalROI.txt").write_bytes(span)
    return folder


def video(
    path, frames=60, codec="libx264", pixels="yuv420p", options=None, times=None, rotation=0, muxing=None
):
    frames = [numbered(number) for number in range(frames)] if isinstance(frames, int) else frames
    path.parent.mkdir(parents=True, exist_ok=True)
    if options is None:
        options = {"g": "12", "bf": "3", "b_strategy": "0"} if codec == "libx264" else {}
    with av.open(str(path), "w", options=muxing or {}) as container:
        stream = container.add_stream(codec, rate=25, options=options)
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.pix_fmt = pixels
        if rotation:
            stream.set_display_rotation(rotation)
        for index, image in enumerate(frames):
            layout = "rgb24" if image.ndim == 3 else "gray" if image.dtype == np.uint8 else "gray16le"
            frame = av.VideoFrame.from_ndarray(image, layout)
            frame.pts, frame.time_base = times[index] if times else index, Fraction(1, 25)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def thermal(count=30):
    """Values near 8000 with a dead and a hot pixel. An object at +40 shows in frame 20 alone."""
    frames = np.random.default_rng(0).normal(8000, 3, (count, HEIGHT, WIDTH)) + np.linspace(0, 60, WIDTH)
    frames[:, 0, :2] = 0, 65535
    frames[20][mask(20) > 0] += 40
    return frames.astype(np.uint16)
