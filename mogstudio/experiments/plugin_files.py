"""How experiments and packs name a plugin's code. Opening one never runs that code: the user has to agree.

## Sharing code

A plugin runs with your rights, so opening a file never runs one by itself. When an experiment, a pack, a
lesson or the last state names a plugin, the window shows you its code and asks. **Run it and open** agrees to
that file, and to its later saves, until you quit. **Open without it** leaves out its panes; a lesson doesn't
offer that.

On the command line and in Python, the error says where the file is. Read it, then give it to `--plugin` or
`load_plugin`. If you already trust the experiment or pack, `--run-code` or `load_experiment(path,
run_code=True)` runs all its plugins.

An experiment names its plugin's file, and follows its edits. Saved values that the edited code doesn't allow
are left out. If the file has moved, load it from its new place first. A pack or a report carries the file as
it ran, and uses exactly that version. **Edit its file** then asks for a folder for your own copy, and the
panes and a lesson's steps follow that copy. When you open the pack again, the studio offers to go on with it.
A class from a notebook has no file, so a pack carries only its digest.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from mogstudio.errors import InputError, unknown_name
from mogstudio.experiments.experiment import Pane
from mogstudio.experiments.fields import TomlTable, as_text, relative_path
from mogstudio.methods.code import Code
from mogstudio.methods.method import Method
from mogstudio.methods.plugins import approve, has_run, methods_of, newest_version
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.registry import YIELDING, built_in, find_method, method_names

PLUGIN_KEYS = ("plugin", "sha256", "exact")
"""Of a pane: the file, the digest of its code when it was saved, and whether no other version will do."""
_MOST_BYTES = 4 << 20
T = TypeVar("T")


class PluginNeeded(InputError):
    """A saved pane's method isn't loaded. If the user agrees to `code`, approve it and open again."""

    def __init__(self, method: str, code: Code | None, problem: str = "") -> None:
        """`problem` says why there is no code to agree to."""
        modules = "".join(f" and {each.place}" for each in code.modules) if code else ""
        super().__init__(
            f"The method {method!r} is code, which runs with your rights. Read it{modules}, and if you trust "
            f'it, add --plugin "{code.path}" or --run-code. '
            "In Python, give that file to mogstudio.load_plugin."
            if code
            else f"{problem} A plugin's needs --plugin FILE."
        )
        self.method, self.code, self.problem = method, code, problem


def plugin_needed(error: BaseException | None) -> PluginNeeded | None:
    """The cause, if a file couldn't be opened for want of a plugin."""
    while error and not isinstance(error, PluginNeeded):
        error = error.__cause__
    return error if isinstance(error, PluginNeeded) else None


def running_code(read: Callable[[], T]) -> T:
    """Call `read`, and run each plugin that it asks for. Only for a user who has agreed to all of them."""
    while True:
        try:
            return read()
        except InputError as error:
            needed = plugin_needed(error)
            if not (needed and needed.code):
                raise
        approve(needed.code)


def is_packed(code: Code) -> bool:
    """Whether it is the copy in a pack or a report, which has to stay as it is."""
    return bool(code.path and code.path.parent.parts[-2:] == ("plugins", code.digest[:12]))


def plugin_keys(recipe: Recipe, folder: Path | None) -> dict[str, Any]:
    if not (code := recipe.code):
        return {}
    return ({"plugin": relative_path(str(code.path), folder)} if code.path else {}) | {"sha256": code.digest}


def saved_method(name: str, pane: TomlTable, folder: Path) -> type[Method]:
    """The method of a saved pane. An experiment follows its plugin's edits, and a pack keeps its own copy."""
    path, digest = pane.path("plugin", folder), pane.get("sha256", as_text)
    exact, loaded = pane.get("exact", bool), find_method(name) if name in method_names() else None
    if name in YIELDING and "revision" in pane and not digest:
        return built_in(name)
    if digest and loaded and not loaded.code:  # it was a plugin, whose name a built-in method now has
        loaded = None
    if not (path and Path(path).is_file() and Path(path).stat().st_size <= _MOST_BYTES):
        if loaded and (not exact or (loaded.code and loaded.code.digest == digest)):
            return loaded
        gone = f"The method {name!r} was in {path}, which isn't there."
        raise PluginNeeded(name, None, gone if path else str(unknown_name("method", name, method_names())))
    code = Code.read(path)
    if exact and code.digest != digest:
        raise InputError(f"{path} is not the file that was packed: its digest differs.")
    # Two students' files may use one name, so the name alone doesn't say which is meant.
    if loaded and loaded.code and (loaded.code.path == code.path or loaded.code.digest == code.digest):
        return loaded
    if not has_run(code):
        raise PluginNeeded(name, code)
    if name not in methods_of(code):
        raise PluginNeeded(name, None, f"{code.label} no longer has a method called {name!r}.")
    return methods_of(code)[name]


def was_edited(method: type[Method], pane: TomlTable) -> bool:
    """Whether a plugin has changed since the pane was saved, and so may have other parameters."""
    return bool(method.code and pane.get("sha256", as_text) not in (None, method.code.digest))


def without_methods(table: dict[str, Any], names: Collection[str]) -> dict[str, Any]:
    """An experiment's table without the panes of these methods. With none left, it gets the usual ones."""
    if not (names and isinstance(table.get("pane"), list)):
        return table
    panes = [pane for pane in table["pane"] if not (isinstance(pane, dict) and pane.get("method") in names)]
    return {key: value for key, value in (table | {"pane": panes}).items() if key != "pane" or panes}


def on_newest_code(pane: Pane) -> Pane:
    """The pane on the newest good version of its plugin's file, with the values that still fit."""
    recipe = pane.recipe
    newest = newest_version(recipe.code.path) if recipe and recipe.code and recipe.code.path else None
    if not (recipe and newest) or newest == recipe.code:
        return pane
    methods = methods_of(newest)
    if recipe.name not in methods and len(methods) > 1:
        return pane
    method = methods.get(recipe.name) or next(iter(methods.values()))  # which was renamed
    updated = Recipe.of(method).with_fitting(recipe.changes)
    return replace(pane, source=updated, own=pane.own.intersection(updated.params))


def carry_plugins(table: Any, recipes: Iterable[Recipe], carry: bool = True) -> Iterator[tuple[str, bytes]]:
    """The plugins' files, each as it ran. It points the panes of an experiment or a lesson at them."""
    codes = {code.digest: code for recipe in recipes if (code := recipe.code) and code.path and carry}
    names = {digest: f"plugins/{digest[:12]}/{code.label}" for digest, code in codes.items()}
    files: dict[str, bytes] = {}
    for pane in _plugin_panes(table):
        pane.pop("plugin", None)
        if pane["sha256"] in names:
            pane.update(plugin=names[pane["sha256"]], exact=True)
    for digest, code in codes.items():
        files |= {f"plugins/{digest[:12]}/{place}": source for place, source in code.files.items()}
    return iter(files.items())


def _plugin_panes(table: Any) -> list[dict[str, Any]]:
    if isinstance(table, dict):
        return [table] if "sha256" in table else _plugin_panes(list(table.values()))
    return [pane for each in table for pane in _plugin_panes(each)] if isinstance(table, list | tuple) else []
