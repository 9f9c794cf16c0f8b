import io
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from mogstudio.publishing.exports.mask_png import mask_png

RANDOM = np.random.default_rng(0)
IMAGES = {
    "one pixel": np.full((1, 1), 255, np.uint8),
    "empty": np.zeros((1080, 1920), np.uint8),
    "full": np.full((3, 70_000), 255, np.uint8),
    "every length of run": np.tri(600, dtype=np.uint8) * 255,
    "specks": RANDOM.integers(0, 2, (40, 37), np.uint8) * 255,
    "every grey": RANDOM.integers(0, 256, (90, 50), np.uint8).repeat(5, 1),
    "grey noise": RANDOM.integers(1, 255, (64, 64), np.uint8),
    "not contiguous": (np.tri(50, dtype=np.uint8) * 255)[::2, ::-1],
}


@pytest.mark.parametrize("name", IMAGES)
def test_it_reads_back_as_the_same_8_bit_grey(name):
    image, data = IMAGES[name], mask_png(IMAGES[name])
    assert np.array_equal(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED), image)
    opened = Image.open(io.BytesIO(data))
    assert opened.mode == "L"
    assert np.array_equal(opened, image)
    # Decompressing the one data chunk checks its checksum, which image readers may skip.
    assert zlib.decompress(data[41:-16]) == np.pad(image, ((0, 0), (1, 0))).tobytes()
