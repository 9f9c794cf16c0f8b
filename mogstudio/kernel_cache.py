"""Keeping compiled kernels on disk."""

import contextlib
import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from secrets import token_hex
from typing import Any, Self

import numba
from numba.core import caching
from numba.core.runtime import rtsys

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^from mogstudio([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def cached(dispatcher: Any) -> Any:
    """Decorate a `numba.njit` function, to keep its code on disk where that is possible."""
    dispatcher._cache = _KernelCache.of(dispatcher.py_func) or dispatcher._cache
    return dispatcher


class _QuickProbe:
    """Numba tries a folder with `tempfile`, which on Windows retries for ever if the folder is denied."""

    def ensure_cache_path(self: Any) -> None:
        probe = Path(self.get_cache_path(), f".{token_hex(6)}")
        probe.parent.mkdir(parents=True, exist_ok=True)
        probe.open("xb").close()
        probe.unlink()


_LOCATORS = [
    type(each.__name__, (_QuickProbe, each), {})
    for each in (caching.UserProvidedCacheLocator, caching.InTreeCacheLocator, caching.UserWideCacheLocator)
]


class _KeyedFiles(caching.IndexDataCacheFile):
    """Each data file holds its own key. Numba writes the index first and reuses file names, so after a
    failed write the index can lead to an older kernel."""

    def save(self, key: Any, data: Any) -> None:
        super().save(key, (self._source_stamp, key, data))

    def load(self, key: Any) -> Any:
        entry = super().load(key)
        return entry[2] if entry and entry[:2] == (self._source_stamp, key) else None


class _Cache(caching.Cache):
    """Numba's cache, which here also notices a change to a callee's file, and survives being broken."""

    @classmethod
    def of(cls, function: Callable[..., Any]) -> Self | None:
        try:
            return cls(function)
        except RuntimeError:  # no folder is writable
            return None

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _KeyedFiles(self._cache_path, self._impl.filename_base, stamp)
        self._sources = _digest(Path(function.__code__.co_filename).parent)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return super()._index_key(signature, codegen), self._sources, numba.config.BOUNDSCHECK

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # Numba's own method first imports all that compiling needs, which takes about half a second.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(signature, result)


class _KernelCache(_Cache):
    class _impl_class(caching.CompileResultCacheImpl):
        _locator_classes = _LOCATORS


class LibraryCache(_Cache):
    """For a built-in rule's native code, by its `update`. An entry is the library, and facts about it."""

    class _impl_class(caching.CodeLibraryCacheImpl):
        _locator_classes = _LOCATORS
        _filename_prefix = "rule"

        def reduce(self, entry: Any) -> Any:
            return super().reduce(entry[0]), *entry[1:]

        def rebuild(self, context: Any, payload: Any) -> Any:
            return super().rebuild(context, payload[0]), *payload[1:]

        def check_cachable(self, entry: Any) -> bool:
            return super().check_cachable(entry[0])

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return (
            super()._index_key(signature, codegen),
            _digest(_PACKAGE / "methods/rule_compiler"),
            _digest(_PACKAGE / "methods"),
        )


@cache
def _digest(folder: Path) -> str:
    """Of all that a kernel in this folder can inline: its neighbours, and whatever of ours they import."""
    found, waiting = set[Path](), list(folder.glob("*.py"))
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += _read(path)[1]
    return hashlib.sha256(b"".join(_read(path)[0] for path in sorted(found))).hexdigest()


@cache
def _read(path: Path) -> tuple[bytes, list[Path]]:
    """A file's digest, and the files that it imports. Parsing them all would slow every start."""
    source, imported = path.read_bytes(), []
    for module, names in _IMPORT.findall(source.decode()):
        place = _PACKAGE.joinpath(*module.split("."))
        imported += (
            [place / f"{name}.py" for name in re.findall(r"\w+", names)]
            if place.is_dir()
            else [place.with_suffix(".py")]
        )
    return hashlib.sha256(source).digest(), list(filter(Path.exists, imported))
