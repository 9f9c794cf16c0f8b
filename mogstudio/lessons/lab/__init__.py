"""The lab: a rule file with gaps, and the lesson that leads through it."""

from pathlib import Path

from mogstudio.files import atomic_path
from mogstudio.methods.code import Code
from mogstudio.methods.plugins import approve

RULE, LESSON = (Path(__file__).with_name(name) for name in ("my_mixture.py", "lab.lesson.toml"))


def start_lab(folder: Path) -> Path:
    """Write the lab's files, and return its lesson. Files that are there hold a student's work, and stay."""
    for shipped in (RULE, LESSON):
        if not (folder / shipped.name).exists():
            with atomic_path(folder / shipped.name) as temporary:
                temporary.write_bytes(shipped.read_bytes())
            if shipped == RULE:  # Only our own copy runs without asking.
                approve(Code.read(folder / RULE.name))
    return folder / LESSON.name
