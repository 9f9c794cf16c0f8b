"""The kernels' cache, on a small kernel with a constant from another file."""

import runpy

import numba
import pytest

from mogstudio import kernel_cache

SOURCE = """
import runpy
from pathlib import Path
from mogstudio.methods.compiling import kernel

STEP = runpy.run_path(Path(__file__).with_name("constants.py"))["STEP"]

@kernel
def advance(x):
    return x + STEP
"""


@pytest.fixture
def launch(tmp_path, monkeypatch):
    """Load the kernel as a new process would. Returns its result, and whether it was cached."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "small.py").write_text(SOURCE)
    (tmp_path / "constants.py").write_text("STEP = 1")

    def run():
        kernel_cache._digest.cache_clear()
        kernel_cache._read.cache_clear()
        advance = runpy.run_path(str(tmp_path / "small.py"), run_name="__main__")["advance"]
        return advance(1), bool(advance.stats.cache_hits)

    return run


def test_the_cache_notices_a_change_in_a_neighbouring_file(launch, tmp_path):
    assert [launch(), launch()] == [(2, False), (2, True)]
    (tmp_path / "constants.py").write_text("STEP = 5")
    assert launch() == (6, False)


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("length", [0, 60])
def test_a_broken_cache_is_rebuilt(launch, tmp_path, pattern, length):
    launch()
    (path,) = (tmp_path / "cache").rglob(pattern)
    path.write_bytes(path.read_bytes()[:length])
    assert [launch(), launch()] == [(2, False), (2, True)]


@pytest.mark.parametrize(
    "step",
    [
        "mogstudio.kernel_cache._QuickProbe.ensure_cache_path",
        "numba.core.caching.IndexDataCacheFile.save",
    ],
)
def test_an_unwritable_cache_is_done_without(launch, monkeypatch, step):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(step, refuse)
    assert [launch(), launch()] == [(2, False), (2, False)]


def test_a_failed_write_never_brings_back_an_old_kernel(launch, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError

    launch()
    (tmp_path / "small.py").write_text(SOURCE.replace("x + STEP", "x + STEP + 10"))
    with monkeypatch.context() as patch:
        patch.setattr("numba.core.caching.IndexDataCacheFile._save_data", full_disk)
        assert launch() == (12, False)
    assert [launch(), launch()] == [(12, False), (12, True)]


def test_folders_are_not_probed_with_tempfile(launch, monkeypatch):
    monkeypatch.setattr(
        "tempfile.TemporaryFile", lambda **_: pytest.fail("On Windows it can retry for ever.")
    )
    assert [launch(), launch()] == [(2, False), (2, True)]
