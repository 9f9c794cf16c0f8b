import operator
import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from mogstudio.methods.simd.ops import between, bits, load_rgb, rows, some, store_mask, store_rgb, where


@numba.njit(boundscheck=True)
def brighten(colours, offset, table, index, row):
    red, green, blue = load_rgb(colours, offset)
    rows(table, index)[row] = where((red > 30) & ~(blue == 44), red / 2 + green, -1)
    store_rgb(colours, offset, blue, green, red + 0.9)


def test_lanes_compute_as_numpy_does():
    colours, table = np.arange(54, dtype=np.uint8), np.zeros((2, 3, 16), np.float32)
    red, green, blue = colours[6:].reshape(16, 3).T.copy()
    brighten(colours, 6, table, 1, 2)
    assert np.array_equal(table[1, 2], np.where((red > 30) & (blue != 44), red / 2 + green, -1))
    assert np.array_equal(colours[6:].reshape(16, 3).T, [blue, green, red])


@pytest.mark.parametrize("place", [(7, 0, 0), (-1, 0, 0), (0, 2, 0), (0, 0, 3)])
def test_lanes_honour_bounds_checks(place):
    with pytest.raises(IndexError):
        brighten(np.zeros(54, np.uint8), place[0], np.zeros((2, 3, 16), np.float32), *place[1:])


def test_between_sees_every_byte():
    inside = numba.njit(lambda values, bounds: between(values, 0, bounds, 0))
    bounds = np.repeat(np.uint8([100, 200]), 48)
    for at in range(48):
        for value in (99, 100, 200, 201):
            values = np.full(48, 150, np.uint8)
            values[at] = value
            assert inside(values, bounds) == (100 <= value <= 200)


@pytest.mark.parametrize("compare", [operator.lt, operator.le, operator.eq, operator.ge, operator.gt])
def test_flags_compare_as_numpy_does(compare):
    @numba.njit
    def run(table, mask):
        flags = compare(rows(table, 0)[0], 1) & True
        store_mask(mask, 0, flags)
        return bits(flags), some(flags)

    for at in (0, 7, 8, 15):
        for value in (-np.inf, -0.0, 1, 2, np.nan):
            table, mask = np.full((1, 1, 16), np.nan, np.float32), np.ones(16, np.uint8)
            table[0, 0, at] = value
            expected = compare(table[0, 0], 1)
            assert run(table, mask) == (int(expected[at]) << at, expected.any())
            assert np.array_equal(mask, expected * 255)


def test_the_same_holds_on_a_processor_without_avx():
    command = [sys.executable, "-m", "pytest", __file__, "-k", "as_numpy_does"]
    done = subprocess.run(
        command, env=os.environ | {"NUMBA_CPU_NAME": "generic"}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
