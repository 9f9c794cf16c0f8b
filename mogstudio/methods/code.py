"""One version of a user's code. It is part of a `Recipe`, so no cache confuses two versions.

## Versions

A file may hold several methods. `load_plugin` reads it afresh each time, and its methods' names then refer to
the new code. A `Recipe` keeps the version that it was made with, so two versions can run side by side;
`recipe.updated()` moves to the newest. A version is known by the SHA-256 digest of its code.

A plugin's code is its file, with your own modules and packages that its `import` lines name. Put them beside
the file, or on `PYTHONPATH`. The window follows their saves too, and packs, reports and Dask's workers get
them. Installed libraries and data files are not part of the code.

Every export's record has the digest. Dask's workers get the code with their work, so they need no copy of the
file.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Self, get_args

import numpy as np

from mogstudio.errors import InputError
from mogstudio.methods.own_modules import Module, find_modules

_PACKED = re.compile("plugins/[0-9a-f]{12}")
"""The folder of a plugin in a pack or a report, which holds all of its code."""


@dataclass(frozen=True)
class Code:
    """Holding or unpickling one runs nothing. `plugins.methods_of` runs it."""

    path: Path | None
    """None for a class that was defined in a notebook or a script."""
    source: bytes = field(repr=False)
    """The file as it was read. Without a file, a description of the class that serves only for the digest."""
    definition: type | None = field(default=None, compare=False, repr=False)
    modules: tuple[Module, ...] = ()
    """The user's own modules that the file imports, as they were read."""

    @classmethod
    def read(cls, path: str | Path) -> Self:
        path = Path(path).expanduser().resolve()
        try:
            source = path.read_bytes()
            in_pack = _PACKED.fullmatch("/".join(path.parent.parts[-2:]))
            return cls(path, source, modules=find_modules(path, source, on_python_path=not in_pack))
        except OSError as error:
            raise InputError(f"Can't read the plugin {error.filename or path}: {error.strerror}.") from error

    @classmethod
    def of_class(cls, definition: type) -> Self:
        return cls(None, "\n".join(_describe(definition, set())).encode(), definition)

    @cached_property
    def digest(self) -> str:
        """SHA-256, in hexadecimal: of the file, followed by the place and the digest of each module."""
        modules = (each.place.encode() + hashlib.sha256(each.source).digest() for each in self.modules)
        return hashlib.sha256(self.source + b"".join(modules)).hexdigest()

    @property
    def files(self) -> dict[str, bytes]:
        """The file and its modules, by their places in one folder."""
        return {self.label: self.source} | {each.place: each.source for each in self.modules}

    @property
    def paths(self) -> list[Path]:
        return [self.path, *(each.path for each in self.modules)] if self.path else []

    @property
    def label(self) -> str:
        """What messages call it."""
        return self.path.name if self.path else f"class {getattr(self.definition, '__name__', '')}"

    def __deepcopy__(self, memo: object) -> Self:
        return self


def is_ours(thing: object) -> bool:
    """Whether a class or function is part of mogstudio or of Python, and so not of a plugin."""
    return str(getattr(thing, "__module__", "")).partition(".")[0] in ("mogstudio", "builtins", "abc")


def names_in(code: CodeType) -> set[str]:
    """The global names and attributes that a function mentions."""
    return set(code.co_names).union(
        *(names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    )


def _describe(value: object, visited: set[int]) -> Iterator[str]:
    """Everything that a class's behaviour depends on: its bytecode, and the values that this refers to."""
    value = getattr(value, "__func__", None) or getattr(value, "py_func", None) or value
    parts: list[object] = []
    if isinstance(value, type | FunctionType):
        yield value.__qualname__
        if id(value) in visited or is_ours(value):
            return
        visited.add(id(value))
    if isinstance(value, type):
        members = [each for each in vars(value).items() if not each[0].startswith("_abc")]
        parts = [*value.__bases__, *(each for each in members if each[0] not in ("__dict__", "__weakref__"))]
    elif isinstance(value, FunctionType):
        parts = [
            value.__code__,
            value.__defaults__,
            value.__annotations__,
            *(cell.cell_contents for cell in value.__closure__ or ()),
        ]
        used = [value.__globals__[name] for name in sorted(names_in(value.__code__) & set(value.__globals__))]
        # A library's functions and classes are known by name.
        parts += [
            each.__qualname__
            if isinstance(each, type | FunctionType) and each.__module__ != value.__module__
            else each
            for each in used
        ]
    elif isinstance(value, CodeType):
        parts = [value.co_code, value.co_names, value.co_consts]
    elif isinstance(value, property):
        parts = [value.fget]
    elif isinstance(value, dict):
        parts = list(value.items())
    elif get_args(value):
        parts = list(get_args(value))
    elif isinstance(value, tuple | list):
        parts = list(value)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    else:
        yield value.__name__ if isinstance(value, ModuleType) else repr(value)
    for part in parts:
        yield from _describe(part, visited)
