"""A file format is one class and one entry in the table."""

import sys

import numpy as np

from mogstudio.clips.datasets.listing import find_clips
from mogstudio.clips.opening import open_clip
from mogstudio.clips.readers import formats
from mogstudio.clips.readers.stored import ClipFile


class RawFile(ClipFile):
    """Grey frames of 4×3 bytes."""

    def _open(self, path):
        return path.stat().st_size // 12

    def _read(self, index):
        return np.fromfile(self.files[0], np.uint8, 12, offset=12 * index).reshape(3, 4)


def test_a_new_format_opens_and_is_listed_and_can_be_truth(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "mogstudio.clips.readers.raw", sys.modules[__name__])
    monkeypatch.setitem(formats.BY_SUFFIX, ".raw", formats.FileFormat("raw:RawFile", ".raw"))
    (tmp_path / "a.raw").write_bytes(bytes(range(24)))
    (tmp_path / "a-gt.raw").write_bytes(bytes(17) + b"\xff" + bytes(6))
    assert [entry.path for entry in find_clips(tmp_path)] == [tmp_path]
    clip = open_clip(tmp_path / "a.raw")
    assert (len(clip), clip[1][0, 0].tolist(), clip.truth(1)[1, 1]) == (2, [12, 12, 12], 255)
