"""An editable copy of a rule's file, under a new name."""

import ast
import re
from collections.abc import Mapping
from functools import lru_cache
from importlib.util import decode_source
from io import BytesIO
from pathlib import Path
from tokenize import detect_encoding

from mogstudio.errors import InputError
from mogstudio.files import atomic_path
from mogstudio.methods.code import Code
from mogstudio.methods.method import Method
from mogstudio.methods.parsing import parse
from mogstudio.methods.plugins import check_name, methods_of, resolve
from mogstudio.methods.registry import find_method, method_names
from mogstudio.methods.rule import Rule, rule_of
from mogstudio.methods.rule_compiler.syntax import source_lines


@lru_cache(16)
def can_copy(method: type[Method]) -> bool:
    """Whether it is alone in a plugin's file, or is a rule that is, or follows one."""
    return _has_rule_file(method) or bool(
        method.code and method.code.path and len(methods_of(method.code)) == 1
    )


def _has_rule_file(method: type[Method]) -> bool:
    rule = rule_of(method)
    return bool(rule and (not rule.code or rule.code.path) and _class_in_file(rule))


def new_method(name: str, parent: str | type[Method], out: str | Path, *, force: bool = False) -> Path:
    """Write a copy of a method's rule to edit. Unedited, it gives its parent's masks. It isn't loaded.

    Args:
        name: The copy's name.
        parent: The method to copy, or its name.
        out: The Python file to write.
        force: Whether to replace a file that is there.

    Returns:
        The file's path.
    """
    out, method = Path(out).expanduser(), resolve(parent)
    try:
        check_name(name)
    except InputError as error:
        raise InputError(f"Can't make that method: {error}.") from None
    if name in method_names() and getattr(find_method(name).code, "path", None) != out.resolve():
        raise InputError(f"There is already a method called {name!r}. Choose another name.")
    if not can_copy(method):
        rules = ", ".join(each for each in method_names() if can_copy(find_method(each)))
        raise InputError(
            f"{method.name} is not written as a rule in a file of its own. Start from one of: {rules}."
        )
    if out.suffix != ".py":
        raise InputError(f"{out.name} must end in .py.")
    if out.exists() and not force:
        raise InputError(f"{out} already exists. Choose another file, or replace it with --force.")
    if method.code and not (issubclass(method, Rule) and _has_rule_file(method)):
        write_renamed(method.code, {method.name: name}, out)
    else:
        write_code(method.code, out, _renamed(method, name).encode())
    return out


def write_renamed(code: Code, names: Mapping[str, str], out: Path) -> None:
    """Write a version of a plugin under new names, so that it can be loaded beside the original."""
    lines, found = decode_source(code.source).split("\n"), set()
    classes = [node for node in parse("\n".join(lines)).body if isinstance(node, ast.ClassDef)]
    for settings in map(_settings, classes):
        name = getattr(settings["name"].value, "value", None) if "name" in settings else None
        if isinstance(name, str) and name in names:
            found.add(name)
            for statement in (settings[each] for each in ("name", "title") if each in settings):
                # As many lines as before, so that their numbers stay true.
                first, last = statement.lineno, statement.end_lineno or statement.lineno
                indent = lines[first - 1][: statement.col_offset]
                text = f'{indent}{ast.unparse(statement.targets[0])} = "{names[name]}"'
                lines[first - 1 : last] = [text, *[""] * (last - first)]
    if missing := sorted(set(names) - found):
        raise InputError(
            f'{code.label} can\'t be copied, since it has no line name = "{missing[0]}" to change.'
        )
    encoding, _ = detect_encoding(BytesIO(code.source).readline)
    write_code(code, out, "\n".join(lines).encode(encoding))


def write_code(code: Code | None, out: Path, source: bytes) -> None:
    """Write a copy of a plugin, and beside it the modules that it needs. No other module is replaced."""
    modules = {out.parent / each.place: each.source for each in (code.modules if code else ())}
    if code and any(each.name.partition(".")[0] == out.stem for each in code.modules):
        raise InputError(f"The copy imports a module called {out.stem}. Choose another name for its file.")
    for path, wanted in modules.items():
        if path.exists() and path.read_bytes() != wanted:
            raise InputError(
                f"The copy needs its own {path.name}, and {path} differs. Choose another folder."
            )
    missing = {path: data for path, data in modules.items() if not path.exists()}
    for path, data in (missing | {out: source}).items():
        with atomic_path(path) as temporary:
            temporary.write_bytes(data)


def _class_in_file(rule: type[Method]) -> tuple[list[str], ast.ClassDef] | None:
    update = rule.update  # type: ignore[attr-defined]
    lines = source_lines(update.__code__, update.__globals__)
    classes = [node for node in parse("".join(lines)).body if isinstance(node, ast.ClassDef)]
    named = [node for node in classes if _settings(node).get("name")]
    return (list(lines), named[0]) if [node.name for node in named] == [rule.__name__] else None


def _settings(node: ast.ClassDef) -> dict[str, ast.Assign]:
    return {ast.unparse(each.targets[0]): each for each in node.body if isinstance(each, ast.Assign)}


def _renamed(method: type[Method], name: str) -> str:
    lines, node = _class_in_file(rule_of(method))  # type: ignore[arg-type, misc]
    class_name = "".join(word.capitalize() for word in re.split(r"[\W_]+", name))
    taken = set(re.findall(r"\w+", "".join(lines))) | {"None", "True", "False"}
    if not class_name.isidentifier() or class_name in taken:
        class_name = f"My{class_name}"
    lines[node.lineno - 1] = lines[node.lineno - 1].replace(f"class {node.name}", f"class {class_name}")
    for setting, statement in reversed(_settings(node).items()):
        if setting in ("name", "title", "summary"):
            text = [f'{" " * statement.col_offset}name = "{name}"\n'] if setting == "name" else []
            lines[statement.lineno - 1 : statement.end_lineno] = text
    return "".join(lines)
