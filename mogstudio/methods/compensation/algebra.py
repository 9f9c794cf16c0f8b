"""Small matrices. NumPy's go through BLAS and LAPACK, whose rounding depends on the processor."""

import numpy as np

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel


@kernel
def solve(matrix: Array, vector: Array) -> None:
    """Gauss-Jordan elimination of a positive definite system. It leaves the solution in `vector`."""
    size = len(vector)
    for pivot in range(size):
        for row in range(size):
            if row != pivot:
                factor = matrix[row, pivot] / matrix[pivot, pivot]
                vector[row] -= factor * vector[pivot]
                for column in range(size):
                    matrix[row, column] -= factor * matrix[pivot, column]
    for row in range(size):
        vector[row] /= matrix[row, row]


@kernel
def compose(outer: Array, inner: Array) -> Array:
    """The homography that applies `inner`, then `outer`."""
    result = np.zeros((3, 3))
    for row in range(3):
        for column in range(3):
            for step in range(3):
                result[row, column] += outer[row, step] * inner[step, column]
    return result


@kernel
def invert(homography: Array) -> Array:
    """The adjugate, scaled so that its last entry is 1."""
    result, h = np.empty((3, 3)), homography
    for row in range(2, -1, -1):
        for column in range(2, -1, -1):
            a, b, c, d = (column + 1) % 3, (column + 2) % 3, (row + 1) % 3, (row + 2) % 3
            result[row, column] = (h[a, c] * h[b, d] - h[a, d] * h[b, c]) / (
                h[0, 0] * h[1, 1] - h[0, 1] * h[1, 0]
            )
    return result


def similarity(scale: float = 1, x: float = 0, y: float = 0) -> Array:
    """Scales about the origin, then shifts."""
    return np.array([[scale, 0, x], [0, scale, y], [0, 0, 1]], np.float64)


def project(homography: Array, x: Array | float, y: Array | float) -> tuple[Array, Array]:
    u, v, w = (a * x + b * y + c for a, b, c in homography.tolist())
    return u / w, v / w
