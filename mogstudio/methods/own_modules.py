"""The user's own modules and packages that a plugin imports: finding them, and running one version."""

import ast
import builtins
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
from platformdirs import user_cache_path

from mogstudio.methods.parsing import parse


@dataclass(frozen=True)
class Module:
    place: str
    """Where it would be beside the plugin, such as "texture/filters.py"."""
    path: Path
    source: bytes = field(repr=False)

    @property
    def name(self) -> str:
        return self.place.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def find_modules(plugin: Path, source: bytes, on_python_path: bool) -> tuple[Module, ...]:
    """All that the plugin's imports lead to, beside it or else on PYTHONPATH. It runs no code."""
    roots = [plugin.parent, *(_python_path() if on_python_path else ())]
    modules: list[Module] = []
    seen, waiting = {plugin.stem, "mogstudio", *sys.stdlib_module_names}, list(_imported(source))
    while waiting:
        if (name := waiting.pop()) in seen:
            continue
        seen.add(name)
        found = next(filter(None, (_modules_of(name, root) for root in roots)), [])
        modules += found
        waiting += [each for module in found for each in _imported(module.source)]
    return tuple(sorted(modules, key=lambda module: module.place))


def _python_path() -> list[Path]:
    """Without the folders that libraries were installed into."""
    folders = [Path(each).resolve() for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each]
    return [folder for folder in folders if not any(folder.glob("*.dist-info"))]


def _modules_of(name: str, root: Path) -> list[Module]:
    """A package counts whole. As in Python, a folder without __init__.py comes last of all."""
    folder, file = root / name, root / f"{name}.py"
    is_package = (folder / "__init__.py").is_file()
    if file.is_file() and not is_package:
        paths = [file]
    elif is_package or (folder.is_dir() and not getattr(PathFinder.find_spec(name), "origin", None)):
        paths = [path for path in folder.rglob("*.py") if _is_importable(path.relative_to(root))]
    else:
        paths = []
    return [Module(path.relative_to(root).as_posix(), path, path.read_bytes()) for path in paths]


def _is_importable(place: Path) -> bool:
    return all(part.isidentifier() for part in place.with_suffix("").parts)


@lru_cache(maxsize=1024)
def _imported(source: bytes) -> frozenset[str]:
    """The top-level names in a file's imports."""
    try:
        nodes = list(ast.walk(parse(source)))
    except (SyntaxError, ValueError):  # running it will say so
        return frozenset()
    names = []
    for node in nodes:
        if isinstance(node, ast.Import):
            names += [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return frozenset(name.partition(".")[0] for name in names)


class Importer(MetaPathFinder, Loader):
    """Serves one version of the modules as parts of the plugin's module, so that versions can't mix."""

    def __init__(self, plugin: ModuleType, modules: Sequence[Module]) -> None:
        self._package = plugin.__name__
        self._modules = {f"{self._package}.{each.name}": each for each in modules}
        self._own = {each.name.partition(".")[0] for each in modules}
        self._builtins = vars(builtins) | {"__import__": self._import}
        vars(plugin).update(__path__=[], __builtins__=self._builtins)
        for name in [name for name in sys.modules.copy() if name.startswith(f"{self._package}.")]:
            del sys.modules[name]
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if not name.startswith(f"{self._package}."):
            return None
        module = self._modules.get(name)
        inner = [each for other, each in self._modules.items() if other.startswith(f"{name}.")]
        if not (module or inner):
            return None
        spec = ModuleSpec(name, self, is_package=bool(inner))
        if module and module.path.stem == "__init__":
            # Python itself finds the package's compiled parts and its data there.
            spec.submodule_search_locations = [str(module.path.parent)]
        return spec

    def exec_module(self, module: ModuleType) -> None:
        if own := self._modules.get(module.__name__):
            vars(module)["__builtins__"] = self._builtins
            run_source(module, own.path, own.source)

    def _import(
        self, name: str, scope: Any = None, inner: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        if not level and name.partition(".")[0] in self._own:
            scope, level = {"__package__": self._package}, 1
        return builtins.__import__(name, scope, inner, fromlist, level)


def run_source(module: ModuleType, path: Path | None, source: bytes) -> None:
    # `__source__` lets the Code workspace show this version after the file has changed.
    vars(module).update(__file__=str(path), __source__=source)
    # Each version has its own folder for Numba's cache, which notices no change in another file than the
    # function's, and would otherwise write into a pack.
    usual, version = numba.config.CACHE_DIR, module.__name__.partition(".")[0]
    numba.config.CACHE_DIR = str(user_cache_path("mogstudio") / "plugins" / version)
    try:
        exec(compile(source, str(path), "exec"), vars(module))
    finally:
        numba.config.CACHE_DIR = usual
