"""How experiments and packs name a plugin's code. Opening one never runs that code: the user has to agree."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from mogstudio.errors import InputError, unknown_name
from mogstudio.experiments.fields import Fields, as_text, relative_path
from mogstudio.methods.code import Code
from mogstudio.methods.method import Method
from mogstudio.methods.plugins import version_in_use
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.registry import find_method, method_names

PLUGIN_KEYS = ("plugin", "sha256", "exact")
"""Of a pane: the file, the digest of its code when it was saved, and whether no other version will do."""
_MOST_BYTES = 4 << 20


class NeedsConsent(InputError):
    """Show `code` to the user. If they agree, call `plugins.approve(code)` and open the file again."""

    def __init__(self, method: str, code: Code) -> None:
        super().__init__(
            f"The method {method!r} is code, which runs with your rights. Read it, and if you trust it, "
            f'load it first: --plugin "{code.path}", or mogstudio.load_plugin in Python.'
        )
        self.code = code


def code_to_approve(error: BaseException | None) -> Code | None:
    """The code for want of which a file couldn't be opened, if that was the cause."""
    while error and not isinstance(error, NeedsConsent):
        error = error.__cause__
    return error.code if isinstance(error, NeedsConsent) else None


def plugin_keys(recipe: Recipe, folder: Path | None) -> dict[str, Any]:
    if not (code := recipe.code):
        return {}
    return ({"plugin": relative_path(str(code.path), folder)} if code.path else {}) | {"sha256": code.digest}


def saved_method(name: str, pane: Fields, folder: Path) -> type[Method]:
    """The method of a saved pane. An experiment follows its plugin's edits, and a pack keeps its own copy."""
    path, digest = pane.path("plugin", folder), pane.get("sha256", as_text)
    exact = pane.get("exact", bool)
    if exact and (method := version_in_use(name, digest or "")):
        return method
    if name in method_names() and not exact:
        return find_method(name)
    if path and Path(path).is_file() and Path(path).stat().st_size <= _MOST_BYTES:
        code = Code.read(path)
        if exact and code.digest != digest:
            raise InputError(f"{path} is not the file that was packed: its digest differs.")
        if method := version_in_use(name, code.digest):
            return method
        raise NeedsConsent(name, code)
    hint = f"It was in {path}, which isn't there. " if path else ""
    raise InputError(f"{unknown_name('method', name, method_names())} {hint}A plugin's needs --plugin FILE.")


def carry_plugins(table: Any, recipes: Iterable[Recipe], carry: bool = True) -> Iterator[tuple[str, bytes]]:
    """A pack's files, each as it ran. It points the panes in an experiment's or lesson's table at them."""
    codes = {code.digest: code for recipe in recipes if (code := recipe.code) and code.path and carry}
    names = {digest: f"plugins/{digest[:12]}/{code.label}" for digest, code in codes.items()}
    for pane in _plugin_panes(table):
        pane.pop("plugin", None)
        if pane["sha256"] in names:
            pane.update(plugin=names[pane["sha256"]], exact=True)
    return ((names[digest], code.source) for digest, code in codes.items())


def _plugin_panes(table: Any) -> list[dict[str, Any]]:
    if isinstance(table, dict):
        return [table] if "sha256" in table else _plugin_panes(list(table.values()))
    return [pane for each in table for pane in _plugin_panes(each)] if isinstance(table, list | tuple) else []
