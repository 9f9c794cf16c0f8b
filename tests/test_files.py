"""Neither the old nor the new version is lost, whatever stands in the way of a write."""

import os
import subprocess
import sys

import pytest

from mogstudio.errors import InputError
from mogstudio.files import atomic_path, check_writable, replace_files, staging_folder
from tests.file_locks import denied_folder, held_open


def fill(folder, **files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_a_file_in_use_is_refused_before_the_work(tmp_path):
    path = fill(tmp_path, scores="old") / "scores"
    with held_open(path), pytest.raises(InputError, match="open in another program"):
        check_writable(path)
    check_writable(path)
    check_writable(tmp_path / "not" / "made" / "yet")
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_a_folder_that_only_seems_writable_is_refused_at_once(tmp_path):
    with denied_folder(tmp_path), pytest.raises(InputError, match="Access is denied"):
        check_writable(tmp_path / "masks" / "a.png")


@pytest.mark.parametrize("rescue", [True, False])
def test_a_file_opened_during_the_work_stays_and_the_result_can_be_kept(tmp_path, rescue):
    path = tmp_path / "scores.csv"
    path.write_text("old")
    with held_open(path), pytest.raises(InputError) as raised, atomic_path(path, rescue=rescue) as temporary:
        temporary.write_text("new")
    assert contents(tmp_path) == {"scores.csv": "old"} | ({"scores (2).csv": "new"} if rescue else {})
    assert ("scores (2).csv" in str(raised.value)) == rescue


def test_a_run_replaces_the_old_one_and_nothing_else(tmp_path):
    folder = fill(tmp_path / "out", a="old", b="old", notes="mine")
    with staging_folder(folder) as stage:
        fill(fill(stage, a="new") / "deep", c="new")
        replace_files(stage, folder, [folder / "a", folder / "b"])
    assert contents(tmp_path) == {"out/a": "new", "out/deep/c": "new", "out/notes": "mine"}
    assert sorted(path.name for path in folder.iterdir()) == ["a", "deep", "notes"]


def test_one_old_file_in_use_loses_neither_run(tmp_path):
    folder = fill(tmp_path / "out", a="old", b="old", c="old")
    with held_open(folder / "b"), staging_folder(folder) as stage, pytest.raises(InputError) as raised:
        replace_files(fill(stage, a="new", b="new"), folder, [folder / name for name in "abc"])
    assert contents(folder) == {"a": "old", "b": "old", "c": "old", "new/a": "new", "new/b": "new"}
    assert str(folder / "new") in str(raised.value)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_staged_files_get_the_permissions_of_any_other(tmp_path):
    with staging_folder(tmp_path) as stage:
        assert stage.stat().st_mode == fill(tmp_path / "plain").stat().st_mode


KILLED = """
import os, sys
from pathlib import Path
from mogstudio.files import atomic_path, staging_folder
place = Path(sys.argv[1])
with staging_folder(place / "masks") as stage, atomic_path(place / "a.mp4", rescue=True) as video:
    with staging_folder(place, disposable=False) as aside:
        for path in (stage / "new", video, aside / "old"):
            path.write_text(path.name)
        os._exit(0)
"""


def test_the_next_export_clears_what_a_killed_one_left_and_nothing_else(tmp_path, pytestconfig):
    place = fill(tmp_path / "out")
    fill(place / ".0123456789ab", notes="mine")
    with staging_folder(place) as running:
        fill(running, mask="in use")
        subprocess.run([sys.executable, "-c", KILLED, place], cwd=pytestconfig.rootpath, check=True)
        assert len(list(place.glob("*/*"))) == 5
        check_writable(place / "a.mp4")
        assert sorted(path.read_text() for path in place.glob("*/*")) == ["in use", "mine", "old"]
    assert len(list(place.iterdir())) == 2
