"""Writes docs/reference from the code: `python -m scripts.reference`.

A page takes each module's docstring from its first heading on, so a limit or a format is described beside the
code that has it. Commands, parameters, terms and Python names come from their declarations.
"""

import ast
import inspect
import re
from argparse import SUPPRESS, Action, ArgumentParser
from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path

import mogstudio
from mogstudio.cli.commands import COMMANDS, command_parser, window_parser
from mogstudio.inspection.glossary import GLOSSARY
from mogstudio.methods.filters import FILTERS
from mogstudio.methods.parameters import Parameter
from mogstudio.methods.registry import find_method, method_names

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "reference"
_NOTE = "<!-- Written by `python -m scripts.reference`. Change the code or its docstring, not this file. -->"
_SHARED_BY = 3
"""An option of this many commands is listed once."""


def described(*modules: str) -> Iterator[str]:
    for name in modules:
        text = import_module(f"mogstudio.{name}").__doc__ or ""
        yield text[text.index("\n## ") :].strip()


def _table(head: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [list(head), ["---" for _ in head], *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def _options(parser: ArgumentParser) -> list[tuple[str, str]]:
    return [
        (f"`{_usage(action)}`", (action.help or "") % vars(action))
        for action in parser._actions
        if action.help != SUPPRESS and action.dest != "help"
    ]


def _usage(action: Action) -> str:
    value = action.metavar or ("/".join(action.choices) if action.choices else action.dest.upper())
    return " ".join([*action.option_strings[-1:], *([] if action.nargs == 0 else [str(value)])])


def commands() -> Iterator[str]:
    yield from described("cli")
    yield "## The window"
    yield _table(("option", "meaning"), _options(window_parser()))
    users = defaultdict(list)
    for name in COMMANDS:
        for option in _options(command_parser(name)):
            users[option].append(name)
    shared = defaultdict(list)
    for option, names in users.items():
        if len(names) >= _SHARED_BY:
            shared[tuple(names)].append(option)
    yield "## Options that commands share"
    for names, options in shared.items():
        yield "For " + ", ".join(f"`{name}`" for name in names) + ":"
        yield _table(("option", "meaning"), options)
    for name in COMMANDS:
        parser = command_parser(name)
        yield f"## {name}\n\n{parser.description} It takes [shared options](#options-that-commands-share)."
        if own := [option for option in _options(parser) if len(users[option]) < _SHARED_BY]:
            yield _table(("option", "meaning"), own)
    yield from described("cli.measuring")


def _parameter_table(parameters: Iterable[Parameter]) -> str:
    rows = [
        (
            f"`{each.name}`",
            f"**{each.label}.** {each.help}",
            f"{each.default:g}" if isinstance(each.default, float) else str(each.default).lower(),
            each.expected + (f" ({each.unit})" if each.unit else ""),
        )
        for each in parameters
    ]
    return _table(("name", "meaning", "default", "values"), rows)


def parameters() -> Iterator[str]:
    for method in map(find_method, method_names()):
        yield f"## {method.name}\n\n{method.title}, revision {method.revision}. {method.summary}"
        yield _parameter_table(method.parameters)
    yield "## Filters\n\nEvery method takes these. The first five act on the frame, and the rest on the mask."
    yield _parameter_table(FILTERS)
    yield from described("experiments.presets", "methods.compensation", "methods.opencv")


def glossary() -> Iterator[str]:
    for title, terms in GLOSSARY.items():
        yield f"## {title}"
        for term in terms:
            yield f"**{term.symbol}**{f' ({term.name})' if term.name else ''}: {term.meaning}"


def python() -> Iterator[str]:
    yield from described("api")
    for name in sorted(mogstudio.__all__, key=str.lower):
        thing = getattr(mogstudio, name)
        if name not in _IN_RULES and (inspect.isfunction(thing) or inspect.isclass(thing)):
            yield f"## {name}"
            yield from _definition(ast.parse(inspect.getsource(inspect.unwrap(thing))).body[0])


_IN_RULES = ("Byte", "Word", "ByteColour", "WordColour")
"""The table of a rule's fields has these."""


def _definition(node: ast.stmt, owner: str = "") -> Iterator[str]:
    """From the source, since `inspect.signature` prints types differently in each Python."""
    assert isinstance(node, ast.FunctionDef | ast.ClassDef)
    if isinstance(node, ast.FunctionDef):
        is_property = any("property" in ast.unparse(each) for each in node.decorator_list)
        call = re.sub(r"^\((self|cls)(, )?", "(", f"({ast.unparse(node.args)})")
        returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
        if owner:
            yield f"### {owner}{node.name}"
        yield f"`{node.name}{'' if is_property else call}{returns}`"
    yield _markdown(ast.get_docstring(node) or "")
    if isinstance(node, ast.ClassDef):
        for member, after in zip(node.body, [*node.body[1:], None], strict=True):
            if isinstance(member, ast.FunctionDef):
                if not member.name.startswith("_") and ast.get_docstring(member):
                    yield from _definition(member, f"{node.name}.")
            elif isinstance(member, ast.Assign | ast.AnnAssign) and isinstance(after, ast.Expr):
                meaning = inspect.cleandoc(ast.literal_eval(after.value))
                yield f"`{node.name}.{ast.unparse(member)}`: {meaning}"


def _markdown(docstring: str) -> str:
    """Google's sections become lists."""
    text = re.sub(r"\n {8,}", " ", docstring)
    text = re.sub(r"^    ([*\w, ]+?): ", lambda found: f"- `{found[1]}`: ", text, flags=re.MULTILINE)
    text = re.sub(r"^(\w+):\n(?=-)", r"\1:\n\n", text, flags=re.MULTILINE)
    return re.sub(r"\n    ", " ", text)


PAGES = {
    "window": ("The window", lambda: described(*_WINDOW)),
    "commands": ("Commands", commands),
    "parameters": ("Parameters", parameters),
    "inputs": ("Inputs", lambda: described(*_INPUTS)),
    "files": ("Files", lambda: described(*_FILES)),
    "scores": ("Scores, tuning and reports", lambda: described(*_SCORES)),
    "rules": ("Rules and plugins", lambda: described(*_RULES)),
    "python": ("Python", python),
    "glossary": ("Glossary", glossary),
}
_WINDOW = (
    "experiments.pictures",
    "gui.features.timeline",
    "evaluation.slider_curves",
    "inspection.what_if",
    "gui.features.inspector",
    "gui.features.code",
    "evaluation.error_reasons",
    "gui.features.measure",
    "gui.features.labelling",
    "replay.engine.previews",
    "replay.engine.budget",
    "gui.clip_store",
    "replay.live",
)
_INPUTS = (
    "clips.opening",
    "clips.readers.video",
    "clips.readers.file_series",
    "clips.readers.tiff_layout",
    "clips.readers.levels",
    "clips.truth.attach",
    "clips.scoped",
    "clips.scenes.catalogue",
    "clips.readers.camera",
    "clips.limits",
)
_FILES = (
    "experiments.schema",
    "experiments.setup_schema",
    "lessons.file",
    "publishing.packing",
    "clips.truth.label_store",
    "publishing.exports",
    "publishing.exports.destinations",
    "publishing.exports.record",
)
_SCORES = (
    "evaluation.counting",
    "evaluation.sweeps",
    "evaluation.tuning",
    "experiments.evidence",
    "evaluation.screening",
    "evaluation.journal",
    "publishing.reports.report",
    "publishing.reports.score_tables",
    "publishing.reports.held_out",
    "evaluation.statistics",
)
_RULES = (
    "methods.rule",
    "methods.rule_compiler.state",
    "methods.rule_compiler.colour",
    "methods.rule_compiler.place",
    "methods.rule_compiler.numbers",
    "methods.rule_compiler.loops",
    "methods.guard",
    "inspection.comparison",
    "methods.method",
    "methods.code",
    "experiments.plugin_files",
)


def page_text(name: str) -> str:
    title, parts = PAGES[name]
    return "\n\n".join(filter(None, [f"# {title}", _NOTE, *parts()])) + "\n"


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for page in PAGES:
        (FOLDER / f"{page}.md").write_text(page_text(page), encoding="utf-8", newline="\n")
