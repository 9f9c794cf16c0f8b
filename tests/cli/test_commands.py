import ast
import json
import os
import signal
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

import pytest

import mogstudio
from mogstudio import Experiment, Pane, Recipe, Scope, load_experiment, save_experiment
from mogstudio.cli import main
from mogstudio.cli.commands import COMMANDS
from tests.footage import counts_of, read_masks, same_masks


@pytest.fixture
def run(capsys):
    """Runs a command line that must succeed, and gives what it printed, parsed if it is JSON."""

    def running(line):
        code = main(line.split())
        printed = capsys.readouterr()
        assert code == 0, printed.err
        return json.loads(printed.out) if "--json" in line else printed.out

    return running


@pytest.fixture
def python(pytestconfig, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    return sys.executable


def test_info_and_methods(run, video, dataset, plugin):
    info = run("info square --json --range 3:9")
    assert [info[key] for key in ("frames", "width", "height", "truth_frames", "range")] == [
        40,
        64,
        48,
        35,
        [3, 9],
    ]
    assert "yard" in run("info dataset")
    assert "bright" in run("--plugin bright.py methods")
    assert "a number from 0 to 100" in run("methods haque")


@pytest.mark.parametrize(
    "scope", ["", "--range 4:30 --step 2 --crop 2,3,50,40 --scale 0,5 --start-from median"]
)
def test_exported_masks_score_as_the_method_does(run, video, scope):
    run(f"run square --method proposed --set N=8 --out masks --objects masks/a.csv {scope}")
    (theirs,) = run(f"score square --masks masks --json {scope}")["results"]
    (ours,) = run(f"score square --method proposed --set N=8 --json {scope}")["results"]
    assert counts_of([theirs]) == counts_of([ours])
    assert ours.keys() >= {"clip", "method", "params", "precision", "recall", "f_measure", "accuracy"}
    run(f"run square --method proposed --set N=8 --objects b.csv {scope}")
    assert Path("masks/a.csv").read_text() == Path("b.csv").read_text()


def test_a_dataset_goes_through_the_results_layout(run, dataset):
    run("run dataset --method haque --out results")
    assert Path("results/indoor/lab/bin000025.png").exists()
    ours = run("score dataset --method haque --json")
    assert counts_of(run("score dataset --masks results --json")["results"]) == counts_of(ours["results"])
    one = run("score dataset/indoor/lab --masks results --json")["results"]
    assert counts_of(one) == counts_of(ours["results"][1:2])
    assert [row["category"] for row in ours["categories"]] == ["indoor", "outdoor"]
    assert run("score dataset --method haque").splitlines()[-1].split()[0] == "(overall)"


def test_incomplete_masks_are_not_scored(run, video, capsys):
    run("run square --method haque --range :30 --out masks")
    assert main(["score", "square", "--masks", "masks"]) == 1
    assert "no mask for 10 of the 35 frames" in capsys.readouterr().err


def test_every_command_opens_an_experiment(run, video):
    panes = (Pane(Recipe.of("haque", {"S": 30})), Pane(Recipe.of("proposed", {"N": 7}), "Short"))
    experiment = Experiment(str(video), scope=Scope(5, scale=0.5), panes=panes)
    save_experiment(experiment, "a.toml")
    run("run a.toml --out masks")
    for pane, folder in zip(panes, ("haque", "Short"), strict=True):
        assert same_masks(
            read_masks(Path("masks", folder)), mogstudio.masks(video, pane.recipe, scope=experiment.scope)
        )
    scored = run("score a.toml --json")["results"]
    swept = run("sweep a.toml --method haque --vary S=5,30 --json")["results"]
    assert counts_of(swept[1:]) == counts_of(scored[:1]) != counts_of(swept[:1])
    tuned = run("tune a.toml --trials 3 --out b.toml --table b.md --json")["results"]
    assert [dict(pane.recipe.params) for pane in load_experiment("b.toml").panes] == [
        r["params"] for r in tuned[1::2]
    ]
    run("pack a.toml --out a.zip")
    assert counts_of(run("score a.zip --json")["results"]) == counts_of(scored)


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("export square --range :9 --out a.gif", b"GIF89a"),
        ("export square --frame 9 --preset Textbook --out a.toml", b"version = 3"),
        ("export square --method haque --pixel 20,18 --out a.csv", b"frame,"),
        ("sweep square --method haque --vary alpha=0.001:0.1:3 --plot a.svg", b"<?xml"),
        ("sweep square --method haque --vary S=5,9 --vary grey=on,off --plot a.pdf", b"%PDF"),
        ("score square --plugin bright.py --method bright --table a.tex", b"% {"),
    ],
)
def test_exports_are_reachable_and_need_force_to_replace(run, video, plugin, capsys, line, start):
    path = Path(line.split()[-1])
    path.write_text("mine")
    assert main(line.split()) == 1
    assert ("--force" in capsys.readouterr().err, path.read_text()) == (True, "mine")
    run(f"{line} --force")
    assert path.read_bytes().startswith(start)


def test_reproduce(run, dataset):
    printed = run("reproduce dataset")
    assert len(list(Path("paper-rerun").glob("table-[12].*"))) == 8
    assert Path("paper-rerun/figure-2.png").stat().st_size > 10_000
    row = mogstudio.score(dataset / "outdoor", "haque").rows[0]
    assert f"{row['precision']:.4f}" in printed.partition("Table 2")[0]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("score missing.avi", "missing.avi does not exist"),
        ("score square --method propsed", "Did you mean 'proposed'"),
        ("score square --set alpah=0.1", "Did you mean 'alpha'"),
        ("score square --set S=nan", "from 0 to 100"),
        ("score square --set S", "expected NAME=VALUE"),
        ("score square --method haque --set proposed.S=1", "methods chosen are haque"),
        ("score square --crop 1,2,3", "expected X,Y,W,H"),
        ("score square --range 30:99", "no frame 99"),
        ("score square --table a.xls", "end its name with .csv"),
        ("score square --plugin missing.py", "missing.py"),
        ("score square square --truth square", "for one clip"),
        ("scroe square", "Did you mean 'score'"),
        ("sweep square", "needs a parameter"),
        ("tune square --trials 0", "at least one trial"),
        ("tune square --vary alpah", "Did you mean 'alpha'"),
        ("run square", "--out DIR"),
        ("run square --out square/temporalROI.txt/masks", "Can't write"),
        ("run camera:0 --out masks", "only in the window"),
        ("export square --pixel 1,1 --out a.csv", "--method"),
        ("export square --pixel 99,1 --method haque --out a.csv", "outside"),
        ("export square --frame 99 --out a.png", "no frame 99"),
        ("--pixel 3", "expected X,Y"),
    ],
)
def test_an_error_is_one_line(video, capsys, line, message):
    assert main(line.split()) in (1, 2)
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n"), os.listdir()) == ("", 1, ["square"])  # noqa: PTH208
    assert message in printed.err


def test_the_bare_command_opens_the_window(monkeypatch):
    calls = []
    monkeypatch.setattr("mogstudio.gui.app.launch", lambda path, **flags: calls.append((path, flags)) or 0)
    assert main(["clip.avi", "--pixel", "3,4", "--frame", "7", "--memory", "0.5"]) == 0
    flags = {"truth": None, "frame": 7, "pixel": (3, 4), "screenshot": None, "memory_gib": 0.5}
    assert calls == [("clip.avi", flags)]


@pytest.mark.parametrize("words", [[], *([name] for name in COMMANDS)])
def test_help(words, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([*words, "--help"])
    assert "--plugin" in capsys.readouterr().out


def test_help_and_headless_work_load_nothing_they_do_not_need(python, video):
    check = "assert not {} & sys.modules.keys()".format
    script = [
        "import sys; from mogstudio.cli import main",
        check({"numpy", "numba", "cv2"}),
        "assert main(['score', 'square']) == 0",
        check({"PyQt6", "matplotlib", "optuna", "sklearn", "distributed"}),
    ]
    subprocess.run([python, "-c", "\n".join(script)], check=True)


@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C can't be sent to one process")
def test_ctrl_c_stops_a_run_and_leaves_nothing(python):
    command = [python, "-m", "mogstudio", "run", "demo:", "--out", "masks"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not any(Path().rglob("*.png")):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=20)[1]
    assert (process.returncode, errors, list(Path().iterdir())) == (130, "mogstudio: Interrupted.\n", [])


def test_a_mistyped_scheduler_is_one_line(python, video):
    command = [python, "-m", "mogstudio", "score", "square", "--scheduler", "nonsense://x"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n"), "Dask" in done.stderr) == (1, 1, True)


def test_type_checkers_see_the_public_names():
    stub = ast.parse(Path(mogstudio.__file__).with_suffix(".pyi").read_text())
    declared = {
        each.name: node.module
        for node in stub.body
        if isinstance(node, ast.ImportFrom)
        for each in node.names
    }
    assert declared.keys() == set(mogstudio.__all__)
    assert all(
        getattr(import_module(home), name) is getattr(mogstudio, name) for name, home in declared.items()
    )
