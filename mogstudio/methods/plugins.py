"""Methods from a researcher's own file. Loading one runs its code, so only an explicit request does."""

import contextlib
import hashlib
import inspect
import re
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from threading import RLock
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.methods.filters import FILTERS
from mogstudio.methods.method import SHADOW, Method
from mogstudio.methods.parameters import Parameter, Params
from mogstudio.methods.readings import Map, Reading
from mogstudio.methods.registry import is_built_in, register


class _Plugin(NamedTuple):
    names: list[str]
    digest: str


_loaded: dict[Path, _Plugin] = {}
_loading = RLock()


class PluginError(InputError):
    """A plugin's code failed while it ran. The original exception is the cause."""


def load_plugin(path: str | Path) -> list[str]:
    """Register the methods that a file defines, and return their names. A file is loaded only once."""
    path = Path(path).expanduser().resolve()
    with _loading:
        if path not in _loaded:
            _loaded[path] = _load(path)
        return list(_loaded[path].names)


def loaded_plugins() -> dict[str, str]:
    """Each file loaded so far, with a digest of the code that runs. The file may have been edited since."""
    return {str(path): plugin.digest for path, plugin in _loaded.copy().items()}


def _load(path: Path) -> _Plugin:
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"Can't read the plugin {path}: {error.strerror}.") from error
    methods = _methods_in(_execute(source, path))
    if not methods:
        raise InputError(f"{path.name} defines no subclass of mogstudio.Method with a name and an apply.")
    taken = {name: other.name for other, plugin in _loaded.items() for name in plugin.names}
    for method in methods:
        with _blaming(f"{path.name} can't be used", path):
            _check_declaration(method, taken)
        taken[method.name] = path.name
    for method in methods:
        register(_guard(method, path))
    return _Plugin([method.name for method in methods], hashlib.sha256(source).hexdigest())


def _execute(source: bytes, path: Path) -> ModuleType:
    module = ModuleType("mogstudio_plugin_" + hashlib.sha256(bytes(path)).hexdigest()[:12])
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses and pickle look it up there
    with _blaming(f"{path.name} can't be loaded", path):
        exec(compile(source, path, "exec"), vars(module))
    return module


def _methods_in(module: ModuleType) -> list[type[Method]]:
    """Classes without a name of their own are taken for shared bases."""
    classes = dict.fromkeys(value for value in vars(module).values() if isinstance(value, type))
    return [
        each
        for each in classes
        if issubclass(each, Method) and each.__module__ == module.__name__ and "name" in vars(each)
    ]


def _check_declaration(method: type[Method], taken: dict[str, str]) -> None:
    name = method.name
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w-]*", name):
        raise InputError(f"the name {name!r} must consist of letters, digits, - and _")
    if is_built_in(name) or name in taken:
        raise InputError(f"the name {name!r} belongs to {taken.get(name, 'a built-in method')}")
    if inspect.isabstract(method):
        raise InputError(f"{method.__name__} lacks {', '.join(sorted(method.__abstractmethods__))}")
    declared = method.parameters
    if not isinstance(declared, tuple | list) or not all(isinstance(each, Parameter) for each in declared):
        raise InputError("parameters must be a tuple of mogstudio.Parameter; a single one needs a comma")
    names = [each.name for each in (*declared, *FILTERS)]
    for each in declared:
        if names.count(each.name) > 1:
            raise InputError(f"the parameter name {each.name!r} is used twice, or by a filter")
        if each.numeric and (each.low >= each.high or (each.log and each.low < 0)):
            raise InputError(f"{each.name} can't range from {each.low} to {each.high}")
        each.parse(each.default)


@contextlib.contextmanager
def _blaming(what: str, path: Path) -> Iterator[None]:
    """Turn any failure into one line that says where in the plugin it happened."""
    try:
        yield
    except (Exception, SystemExit) as error:
        lines = [
            step.lineno for step in traceback.extract_tb(error.__traceback__) if step.filename == str(path)
        ]
        place = f" at line {lines[-1]}" if lines else ""
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise PluginError(f"{what}{place}: {kind}{' '.join(str(error).split()).rstrip('.')}.") from error


def _as_mask(result: object, shape: tuple[int, ...], shadows: bool) -> Array:
    mask = np.asarray(result)
    if mask.shape != shape:
        found = "None" if result is None else f"shape {mask.shape}"
        raise InputError(f"it returned {found}, and a mask must have shape {shape}")
    labels = np.multiply((mask == 1) | (mask == 255), 255, dtype=np.uint8, order="C")
    if shadows:
        labels[mask == SHADOW] = SHADOW
    if len(strays := mask[(labels == 0) & (mask != 0)]):
        raise InputError(
            f"it returned the value {strays[0]}, and a mask holds booleans, 0 and 1, or 0 and 255"
        )
    return labels


def _guard(plugin: type[Method], path: Path) -> type[Method]:
    """A method that runs `plugin` on copies of its inputs, and checks what comes back."""

    def blaming() -> Any:
        return _blaming(f"The plugin {plugin.name} ({path.name}) failed", path)

    class Guarded(Method):
        name = plugin.name
        title = getattr(plugin, "title", plugin.name)
        summary = plugin.summary or (plugin.__doc__ or "").strip().partition("\n")[0]
        parameters = tuple(plugin.parameters)
        pixelwise, checkpoints, readable = plugin.pixelwise, plugin.checkpoints, plugin.readable
        marks_shadows, map_names = plugin.marks_shadows, plugin.map_names

        def __init__(self, params: Params, height: int, width: int) -> None:
            super().__init__(params, height, width)
            with blaming():
                self._model = plugin(params, height, width)

        def apply(self, frame: Array) -> Array:
            with blaming():
                return _as_mask(self._model.apply(frame.copy()), frame.shape[:2], self.marks_shadows)

        def start_from(self, background: Array) -> None:
            with blaming():
                self._model.start_from(background.copy())

        @classmethod
        def refine(cls, frame: Array, mask: Array, params: Params) -> Array:
            if inspect.getattr_static(plugin, "refine") is vars(Method)["refine"]:
                return mask
            with blaming():
                return _as_mask(plugin.refine(frame.copy(), mask.copy(), params), mask.shape, False)

        def copy(self) -> "Guarded":
            twin = object.__new__(Guarded)
            with blaming():
                vars(twin).update(vars(self), _model=self._model.copy())
            return twin

        @property
        def nbytes(self) -> int:
            with blaming():
                return self._model.nbytes

        def read(self, x: int, y: int) -> Reading:
            with blaming():
                return self._model.read(x, y)

        def background(self) -> Array:
            with blaming():
                return self._model.background()

        def maps(self) -> dict[str, Map]:
            with blaming():
                return self._model.maps()

        def counters(self) -> dict[str, int]:
            with blaming():
                return self._model.counters()

    return Guarded
