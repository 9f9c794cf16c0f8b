import numba
import numpy as np
import pytest

from mogstudio.methods.lanes import between, load_rgb, rows, store_rgb, where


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
