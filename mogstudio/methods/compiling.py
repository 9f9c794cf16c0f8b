"""How kernels and their pieces are compiled."""

from collections.abc import Callable
from typing import Any

import numba

from mogstudio.kernel_cache import cached


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first call, release the GIL, and cache on disk where that is possible."""
    return cached(numba.njit(nogil=True, error_model="numpy")(function))


def piece(function: Callable[..., Any], **options: bool) -> Any:
    """A piece of a kernel, which LLVM always merges into its caller. Only kernels may call it."""
    options |= {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(error_model="numpy", **options)(function)


def lane_piece(function: Callable[..., Any]) -> Any:
    """A `piece` for inner loops: it counts no references to arrays, so it can't allocate."""
    return piece(function, _nrt=False)
