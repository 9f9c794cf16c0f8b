"""The manual is short and current, its examples run, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mogstudio.cli.commands import COMMANDS
from mogstudio.clips.saving import save_clip
from mogstudio.experiments import schema, setup_schema
from mogstudio.gui.command_table import MENUS
from mogstudio.gui.features.help.manual import anchor, manual_pages
from mogstudio.lessons import answers, file, lab
from scripts import reference
from tests.footage import square_clip, write_cdnet

ROOT = Path(__file__).parent.parent
WRITTEN = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
PAGES = [*WRITTEN, *sorted(reference.FOLDER.glob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)


def pages_with(language=None):
    chosen = [page for page in PAGES if not language or examples(page, language)]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.name)


def run_python(words, folder):
    # As in a terminal or a notebook. On Windows, Python gives a pipe a code page that has no σ.
    console = os.environ | {"PYTHONIOENCODING": "utf-8", "QT_QPA_PLATFORM": "offscreen"}
    return subprocess.run(
        [sys.executable, *words], cwd=folder, env=console, capture_output=True, encoding="utf-8"
    )


@pages_with("python")
def test_the_python_examples_run(page, tmp_path):
    (tmp_path / "examples.py").write_text("\n".join(examples(page, "python")), encoding="utf-8")
    done = run_python(["examples.py"], tmp_path)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def readers_files(tmp_path):
    """What the shell examples expect the reader to have."""
    for seed in range(3):
        write_cdnet(tmp_path / "cdnet" / "baseline" / f"clip{seed}", seed=seed)
    write_cdnet(tmp_path / "wallflower" / "Camouflage")
    for folder in ("videos", "submissions"):
        (tmp_path / folder).mkdir()
    for name in ("monday.mkv", "tuesday.mkv"):
        save_clip(square_clip(), tmp_path / "videos" / name)
    shutil.copy(lab.RULE, tmp_path / "submissions")
    (lesson,) = examples(ROOT / "docs" / "teaching.md", "toml")
    (tmp_path / "rates.lesson.toml").write_text(lesson, encoding="utf-8")
    return tmp_path


@pages_with("sh")
def test_the_shell_examples_run(page, readers_files):
    for line in "".join(examples(page, "sh")).splitlines():
        words = shlex.split(line)
        window = [] if words[1] in COMMANDS else ["--screenshot", "window.png"]
        done = run_python(["-m", *words, *window], readers_files)
        assert done.returncode == (3 if words[1] == "mark" else 0), (line, done.stderr)


@pages_with()
def test_the_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", text_of(page)):
        name, _, heading = link.partition("#")
        target = page.parent / (name or page.name)
        assert target.exists(), link
        assert not heading or heading in map(anchor, re.findall(r"^#+ (.+)", text_of(target), re.M)), link


@pages_with()
def test_the_menu_items_exist(page):
    text = " ".join(text_of(page).split())
    for menu, item in re.findall(rf"\*\*({'|'.join(MENUS)}) › (.+?)(?:\*\*| ›)", text):
        assert any(each.name.startswith(item) for each in MENUS[menu] if each), item


def test_help_has_every_page():
    assert sorted(manual_pages().values()) == sorted(PAGES)


def test_the_written_manual_is_short():
    assert sum(len(text_of(page).split()) for page in WRITTEN) <= 16_000


@pytest.mark.parametrize("name", reference.PAGES)
def test_the_reference_is_current(name):
    """If it isn't, run `python -m scripts.reference`."""
    assert text_of(reference.FOLDER / f"{name}.md") == reference.page_text(name)


def test_the_reference_describes_every_key_of_a_file():
    keys = {*schema.EXPERIMENT_KEYS, *schema.DATASET_KEYS, *setup_schema.PANE_KEYS, *file.STEP_KEYS}
    quoted = " ".join(re.findall(r"`[^`\n]+`", reference.page_text("files")))
    assert (keys | set(answers.MEASURES)) - set(re.findall(r"\w+", quoted)) == set()
