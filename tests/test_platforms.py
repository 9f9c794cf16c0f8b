"""What differs on Windows and macOS: shells, pipes, consoles and the first install."""

import os
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

from mogstudio import windowed
from mogstudio.cli import main
from mogstudio.native_imports import import_quietly
from mogstudio.publishing.snippets import command_line
from scripts.install import check_platform, step
from tests.shell import shell_words

AWKWARD = [r"C:\R&D\cam(1).mp4", "C:\\my clips\\", "10,20", "a^b|c>d", "100%", "it's", 'say "hi" & go']


def test_windows_words_are_quoted_whenever_the_shell_would_act_on_them():
    words = ["mogstudio", r"C:\clips\a.mp4", r"C:\R&D\cam(1).mp4", "C:\\my clips\\", "%PATH%.avi"]
    expected = r'mogstudio C:\clips\a.mp4 "C:\R&D\cam(1).mp4" "C:\my clips\\" ""^%"PATH"^%".avi"'
    assert command_line(words, windows=True) == expected


def test_a_copied_command_reaches_the_program_unchanged_through_this_shell():
    assert shell_words(command_line(AWKWARD)) == AWKWARD


def test_wildcards_are_expanded_where_the_shell_did_not(tmp_path, capsys):
    folder = tmp_path / "day [1]"
    folder.mkdir()
    for name in ("a", "b"):
        np.save(folder / f"{name}.npy", np.zeros((3, 8, 8), np.uint8))
    out = tmp_path / "masks"
    assert main(["run", str(folder / "*.npy"), "--method", "mog2", "--out", str(out)]) == 0
    assert {path.parent.name for path in out.rglob("bin*.png")} == {"a", "b"}
    assert main(["info", str(folder / "*.avi")]) == 1
    assert "*.avi" in capsys.readouterr().err


def test_piped_output_is_utf8_whatever_the_code_page():
    command = [sys.executable, "-m", "mogstudio", "run", "--help"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "α" in printed.decode("utf-8")


def test_it_runs_without_a_console(monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert main(["methods"]) == 0


@pytest.mark.parametrize(
    ("words", "missing", "cause"),
    [
        (["--frame", "soon"], "", "soon"),
        (["--plugin", "absent.py"], "", "absent.py"),
        ([], "mogstudio.gui.app", "mogstudio.gui.app"),
        ([], "mogstudio.cli", "mogstudio.cli"),
    ],
)
def test_without_a_console_an_early_error_is_shown_in_a_box(monkeypatch, words, missing, cause):
    boxes = []
    monkeypatch.setattr(windowed, "_show_error", boxes.append)
    monkeypatch.setattr(sys, "argv", ["mogstudio-window", *words])
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    if missing:
        monkeypatch.setitem(sys.modules, missing, None)
    assert windowed.main() != 0
    assert len(boxes) == 1 and cause in boxes[0]


def test_the_tests_have_a_profile_of_their_own_in_other_processes_too(user_folders):
    program = (
        "import platformdirs as p\nfor f in p.user_config_dir, p.user_data_dir, p.user_cache_dir: print(f())"
    )
    folders = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()
    assert [Path(each).is_relative_to(user_folders) for each in folders] == [True] * 3


def test_an_install_step_speaks_at_once_and_shows_why_it_failed(capsys):
    with pytest.raises(SystemExit, match="no such wheel"):
        step("Installing", [sys.executable, "-c", "raise SystemExit('no such wheel')"])
    assert capsys.readouterr().err.startswith("Installing (0 s)")


def test_the_warning_about_duplicate_classes_is_dropped_and_others_are_kept(tmp_path, monkeypatch, capfd):
    noise = b"objc[7]: Class AVFFrameReceiver is implemented in both a.dylib and b.dylib.\nreal trouble\n"
    (tmp_path / "noisy_library.py").write_text(f"import os; os.write(2, {noise!r})")
    monkeypatch.syspath_prepend(tmp_path)
    import_quietly("noisy_library")
    assert capfd.readouterr().err.split() == ["real", "trouble"]


@pytest.mark.parametrize(
    ("machine", "mac", "glibc", "python", "refusal"),
    [
        ("arm64", "14.1", "", (3, 14), ""),
        ("arm64", "13.6.1", "", (3, 11), "needs macOS 14"),
        ("x86_64", "10.15.7", "", (3, 11), "needs macOS 14"),
        ("x86_64", "15.0", "", (3, 13), ""),
        ("x86_64", "15.0", "", (3, 14), "needs Python 3.11 to 3.13"),
        ("aarch64", "", "2.28", (3, 14), ""),
        ("x86_64", "", "2.17", (3, 11), "needs glibc 2.28"),
    ],
)
def test_a_system_that_has_no_wheels_is_told_so_at_once(monkeypatch, machine, mac, glibc, python, refusal):
    with monkeypatch.context() as patch:
        patch.setattr("platform.machine", lambda: machine)
        patch.setattr("platform.mac_ver", lambda: (mac, (), machine))
        patch.setattr("platform.libc_ver", lambda: ("glibc" if glibc else "", glibc))
        patch.setattr("sys.version_info", python)
        with pytest.raises(SystemExit, match=refusal) if refusal else nullcontext():
            check_platform()


def test_the_kernels_follow_their_reference_on_a_generic_processor():
    """Apple silicon and AVX-512 get the code that a processor without AVX gets."""
    rules = Path(__file__).parent / "methods" / "mixtures" / "test_rules.py"
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        f"{rules}::test_follows_the_reference",
    ]
    done = subprocess.run(command, env=os.environ | {"NUMBA_CPU_NAME": "generic"}, capture_output=True)
    assert done.returncode == 0, done.stdout.decode(errors="replace")
