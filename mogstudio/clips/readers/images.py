"""Decoding one image file."""

import struct
import warnings
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image
from PIL.ExifTags import Base

from mogstudio.clips.limits import SIZE_LIMIT, check_size, reading_file, unreadable
from mogstudio.clips.readers.orientation import Orientation
from mogstudio.common import Array
from mogstudio.errors import InputError

WITHOUT_ALPHA = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR | cv2.IMREAD_IGNORE_ORIENTATION
PILLOW_ERRORS = (OSError, ValueError, EOFError, SyntaxError, TypeError, KeyError, struct.error)

# Both libraries would print their own line beside the InputError that reports the same fault.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", module="PIL.TiffImagePlugin")
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


class ImageReader:
    """Gives stored values of any depth, upright: (H, W), (H, W, 3) RGB or, with `alpha`, (H, W, 4)."""

    def __init__(self, *, alpha: bool = False) -> None:
        self._alpha = alpha
        self._approved: tuple[bytes, int] | None = None

    def read(self, path: Path) -> Array:
        if path.suffix.lower() == ".npy":
            return np.array(load_stack(path)[0])
        if is_tiff(path):
            from mogstudio.clips.readers.tiff import read_single_sample

            if (image := read_single_sample(path)) is not None:
                return image
        with reading_file(path):
            data = path.read_bytes()
        return self.decode(path, data)

    def decode(self, path: Path, data: bytes) -> Array:
        if not data:
            raise InputError(f"Can't read {path}: the file is empty.")
        return decode_image(path, np.frombuffer(data, np.uint8), self._approve(path, data))

    def _approve(self, path: Path, data: bytes) -> int:
        """Check the size before memory is taken, and choose the flags to decode with."""
        # A sequence's files mostly begin alike, and parsing holds the GIL while decoding does not.
        if (approved := self._approved) and data.startswith(approved[0]):
            return approved[1]
        stream = BytesIO(data)
        header = open_header(path, stream)
        flags = _flags(header, self._alpha)
        if header:
            check_size(path, *header.size)
            if header.format in ("JPEG", "BMP", "PNG"):
                # PNG's header is followed by the length of its pixel data, which differs from file to file.
                end = stream.tell() - 8 if header.format == "PNG" else stream.tell()
                self._approved = data[:end], flags
        return flags


def is_tiff(path: Path) -> bool:
    """False for a file that only has the name, which is then read, or refused, like any other image."""
    if path.suffix.lower() in (".tif", ".tiff"):
        with suppress(OSError), path.open("rb") as file:
            return file.read(2) in (b"II", b"MM")
    return False


def read_image(path: Path) -> Array:
    return ImageReader().read(path)


def decode_image(path: Path, data: Array, flags: int = WITHOUT_ALPHA) -> Array:
    image = None
    with suppress(cv2.error):
        image, kinds, metadata = cv2.imdecodeWithMetadata(data, flags)
    if image is None:
        raise InputError(f"Can't read {path}: it is damaged, or not an image.")
    check_size(path, image.shape[1], image.shape[0])
    image = swap_red_and_blue(image, image)
    # OpenCV applies EXIF orientation under some flags only, so it is told not to, except in TIFF.
    for kind, content in zip(np.ravel(kinds), metadata, strict=True):
        if kind == cv2.IMAGE_METADATA_EXIF:
            return Orientation.of_exif(parse_exif(content.tobytes()).get(Base.Orientation)).apply(image)
    return image


def parse_exif(data: bytes) -> Image.Exif:
    exif = Image.Exif()
    with suppress(*PILLOW_ERRORS):
        exif.load(data)
    return exif


def _flags(header: Image.Image | None, alpha: bool) -> int:
    if header and header.format == "PNG" and header.palette and "transparency" not in header.info:
        colours = header.palette.palette
        if colours[0::3] == colours[1::3] == colours[2::3]:  # As CDnet's truth is: a third of the work.
            return cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION
    return cv2.IMREAD_UNCHANGED if alpha else WITHOUT_ALPHA


def open_header(path: Path, data: BinaryIO | None = None) -> Image.Image | None:
    """The image with no pixels decoded yet, or None if Pillow doesn't know its kind."""
    try:
        return Image.open(data or path)
    except Image.DecompressionBombError:
        raise InputError(f"{path} is too large: {SIZE_LIMIT}.") from None
    except (OSError, ValueError):
        return None


def swap_red_and_blue(image: Array, out: Array | None = None) -> Array:
    if image.ndim == 2:
        return image
    if image.dtype == np.uint8 and image.shape[2] == 3:
        return cv2.cvtColor(image, cv2.COLOR_BGR2RGB, out)
    return image[..., [2, 1, 0, 3][: image.shape[2]]]


def load_stack(path: Path) -> Array:
    """A `.npy` file mapped into memory as (n, H, W) or (n, H, W, channels)."""
    try:
        array = np.load(path, mmap_mode="r")
    except OSError as error:
        raise unreadable(path, error) from error
    except (ValueError, EOFError, OverflowError) as error:
        raise InputError(f"Can't read {path}: it is damaged, or not a NumPy array of numbers.") from error
    if not isinstance(array, np.ndarray):
        raise InputError(f"Can't read {path}: it is an archive of arrays. Save one with numpy.save.")
    if array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4)):
        array = array[None]
    elif array.ndim == 4 and array.shape[3] > 4:
        array = np.moveaxis(array, 1, 3)
    check_stack(path, array)
    return array


def check_stack(name: object, array: Array) -> None:
    shaped = array.ndim == 3 or (array.ndim == 4 and array.shape[3] in (1, 3, 4))
    if not shaped or not array.size or array.dtype.kind not in "buif":
        raise InputError(
            f"{name} holds {array.dtype} in the shape {array.shape}: frames are numbers, "
            "shaped (n, height, width) or (n, height, width, 3)."
        )
    check_size(name, array.shape[2], array.shape[1])
