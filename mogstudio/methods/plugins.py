"""Methods from a user's own code. Loading a file runs it, so only an explicit request does."""

import inspect
import re
import sys
from pathlib import Path
from threading import RLock
from types import ModuleType
from typing import Any, TypeVar

from mogstudio.common import Array
from mogstudio.errors import InputError
from mogstudio.methods import registry
from mogstudio.methods.code import Code, is_ours
from mogstudio.methods.filters import FILTERS
from mogstudio.methods.guard import blaming, guard, source_files
from mogstudio.methods.method import Method
from mogstudio.methods.own_modules import Importer, run_source
from mogstudio.methods.parameters import Parameter, Params

M = TypeVar("M", bound=type[Method])

_loaded: dict[Path, Code] = {}
"""Each file's newest good version."""
_versions: dict[Code, dict[str, type[Method]]] = {}
"""Older versions stay, since recipes may still refer to them."""
_successors: dict[Path, Path] = {}
"""For a pack's file, the user's own copy that has taken its place."""
_loading = RLock()


def load_plugin(path: str | Path, trial: Array | None = None) -> list[str]:
    """Run a plugin's file afresh, and register the methods that it defines.

    Args:
        path: The Python file.
        trial: (n, H, W, 3) frames to try each method on first.

    Returns:
        The methods' names. If the file or a trial fails, the version before stays in use.
    """
    with _loading:
        code = Code.read(path)
        return _adopt(code, trial)


def register(method: M) -> M:
    """Register a class from a notebook or a script, in place of an earlier one of its name. A decorator.

    Args:
        method: A subclass of `Rule` or `Method`, with a `name` of its own.

    Returns:
        The same class.
    """
    if not (isinstance(method, type) and issubclass(method, Method) and "name" in vars(method)):
        raise InputError(f"{method!r} is not a subclass of mogstudio.Method or Rule with a name of its own.")
    with _loading:
        _adopt(Code.of_class(method), None)
    return method


def resolve(method: str | type[Method]) -> type[Method]:
    """The newest version of a named method. A user's class is registered first."""
    if isinstance(method, str):
        return registry.find_method(method)
    if isinstance(method, type) and (is_ours(method) or vars(method).get("code")):
        return method
    return registry.find_method(register(method).name)


def method_of(name: str, code: Code | None) -> type[Method]:
    """One version of a method. A process that is new to that code, such as a Dask worker, runs it now."""
    if code:
        return methods_of(code)[name]
    return registry.built_in(name) if name in registry.YIELDING else registry.find_method(name)


def methods_of(code: Code) -> dict[str, type[Method]]:
    """Run the code once, check it and compile its rules. It registers nothing."""
    if code not in _versions:
        with _loading:
            if code not in _versions:
                _versions[code] = _build(code)
    return _versions[code]


def approve(code: Code) -> list[str]:
    """Run code that came with an experiment or a pack, exactly as the user saw it, once they have agreed.

    A name that is taken stays with its holder, since a colleague's version may stand beside the user's own.
    """
    with _loading:
        return _adopt(code, None, agreed=True)


def restore(code: Code) -> None:
    """Go back to an earlier good version of a file."""
    with _loading:
        _adopt(code, None, agreed=True)


def continue_in(code: Code, path: Path) -> None:
    """Let another file take this code's place, with its names, as soon as that file is loaded."""
    assert code.path is not None
    _successors[code.path] = path.resolve()


def newest_version(path: Path) -> Code | None:
    """The newest good version of a file, or of the copy that has taken its place."""
    return _loaded.get(_successors.get(path, path)) or _loaded.get(path)


def has_run(code: Code) -> bool:
    """Whether this process has run this version of this file, so that the user has agreed to it."""
    return code in _versions


def loaded_plugins() -> list[Code]:
    """The newest good version of each file that has been loaded."""
    return list(_loaded.copy().values())


def _adopt(code: Code, trial: Array | None, agreed: bool = False) -> list[str]:
    """A name that another holds is an error, except in code that was `agreed` to, and in its later saves."""
    methods = methods_of(code)
    before = _versions.get(_loaded[code.path], {}) if code.path in _loaded else {}
    for name, method in methods.items():
        if not (_may_register(name, code) or agreed or name in before or code.path in _successors.values()):
            holder = registry.find_method(name).code
            owner = holder.label if holder else "a built-in method"
            owner += f" in {holder.path.parent}" if holder and holder.path else ""
            raise InputError(f"{code.label} can't be used: the name {name!r} belongs to {owner}.")
        if trial is not None:
            params = Params({each.name: each.default for each in (*method.parameters, *FILTERS)})
            masks = method(params, *trial.shape[1:3]).apply_many(trial)
            method.refine(trial[-1], (masks[-1] == 255) * masks[-1], params)
    if code.path:
        _loaded[code.path] = code
    for name in before | methods:
        if _may_register(name, code):
            registry.add(methods[name]) if name in methods else registry.remove(name)
    return list(methods)


def _may_register(name: str, code: Code) -> bool:
    holder = registry.find_method(name).code if name in registry.method_names() else code
    if holder is None:
        return name in registry.YIELDING
    return holder.path == code.path or (holder.path, code.path) in _successors.items()


def _build(code: Code) -> dict[str, type[Method]]:
    plugins: list[Any] = [code.definition] if code.definition else _methods_in(_execute(code))
    if not plugins:
        raise InputError(f"{code.label} defines no subclass of mogstudio.Rule or Method with a name.")
    methods: dict[str, type[Method]] = {}
    for plugin in plugins:
        with blaming(f"{code.label} can't be used", source_files(plugin, code)):
            _check_declaration(plugin)
            if plugin.name in methods:
                raise InputError(f"the name {plugin.name!r} belongs to two of its classes")
            methods[plugin.name] = guard(plugin, code, method_of)
            methods[plugin.name].compile()
    return methods


def _execute(code: Code) -> ModuleType:
    module = ModuleType(f"mogstudio_plugin_{code.digest[:12]}")
    sys.modules[module.__name__] = module  # dataclasses and pickle look it up there
    if code.modules:
        Importer(module, code.modules)
    with blaming(f"{code.label} can't be loaded", list(map(str, code.paths))):
        run_source(module, code.path, code.source)
    return module


def _methods_in(module: ModuleType) -> list[type[Method]]:
    """Classes without a name of their own are taken for shared bases."""
    classes = dict.fromkeys(value for value in vars(module).values() if isinstance(value, type))
    return [
        each
        for each in classes
        if issubclass(each, Method) and each.__module__ == module.__name__ and "name" in vars(each)
    ]


def check_name(name: object) -> None:
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w-]*", name):
        raise InputError(f"the name {name!r} must consist of letters, digits, - and _")


def _check_declaration(method: type[Method]) -> None:
    check_name(method.name)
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
