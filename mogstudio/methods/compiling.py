"""How kernels are compiled, and kept on disk."""

import contextlib
import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first call, release the GIL, and cache on disk where that is possible."""
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    with contextlib.suppress(RuntimeError):  # no folder is writable
        dispatcher._cache = _KernelCache(function)
    return dispatcher


def piece(function: Callable[..., Any], **options: bool) -> Any:
    """A piece of a kernel, which LLVM always merges into its caller. Only kernels may call it."""
    options |= {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(error_model="numpy", **options)(function)


def lane_piece(function: Callable[..., Any]) -> Any:
    """A `piece` for inner loops: it counts no references to arrays, so it can't allocate."""
    return piece(function, _nrt=False)


class _KernelCache(FunctionCache):
    """Numba's cache, which here also notices a change to a callee's file, and survives being broken."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._folder = Path(function.__code__.co_filename).parent

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return super()._index_key(signature, codegen), _digest(self._folder), numba.config.BOUNDSCHECK

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(signature, result)


@cache
def _digest(folder: Path) -> str:
    """A fingerprint of what a kernel in this folder can inline: its neighbours, and what all share."""
    here = Path(__file__).parent
    sources = [
        *sorted(folder.glob("*.py")),
        *sorted(here.glob("simd/*.py")),
        here.parent / "common.py",
    ]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
