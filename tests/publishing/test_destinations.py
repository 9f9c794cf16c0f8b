"""No command writes over or into what it reads, or loses work to a file in use."""

import os
from pathlib import Path

import pytest

import mogstudio
from mogstudio import Experiment, InputError, Scope
from mogstudio.cli import main
from mogstudio.experiments.cases import find_cases
from mogstudio.publishing.exports.masks import export_masks
from mogstudio.publishing.exports.objects import export_objects
from tests.file_locks import denied_folder, held_open


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "export v.mp4 --out v.mp4",
        "export v.mp4 --out square/../v.mp4",
        "export v.mp4 --out hard.mp4",
        "export v.mp4 --out soft.mp4",
        "run square --out square/input",
        "run square --out square/groundtruth/results",
        "run square --out frames",
        "run square --objects square/input/objects.csv",
        "export square --out square/groundtruth/gt000007.png",
        "export square --start-from start.png --out start.png",
        "export square --masks masks --out masks/figure.png",
        "export e.toml --out e.toml",
        "tune e.toml --trials 2 --out e.toml",
        "sweep square --vary S=5,9 --plot square/input/in000001.png",
        "score square --table square/input/scores.csv",
        "pack square --out square/input/pack.zip",
        "report square --out square/input",
        "reproduce square --out square/groundtruth",
    ],
)
def test_an_input_is_refused_even_with_force(video, command, capsys):
    if "mp4" in command:
        main(["export", "square", "--method", "haque", "--out", "v.mp4"])
        os.link("v.mp4", "hard.mp4")
    if "soft" in command or "frames" in command:
        if os.name == "nt":
            pytest.skip("symbolic links need a privilege")
        Path("soft.mp4").symlink_to("v.mp4")
        Path("frames").symlink_to(video / "input")
    if "masks" in command:
        main(["run", "square", "--method", "haque", "--out", "masks"])
    Path("start.png").write_bytes((video / "input/in000001.png").read_bytes())
    mogstudio.save_experiment(Experiment(str(video)), "e.toml")
    before = contents(".")
    assert main([*command.split(), "--method", "haque", "--force"]) == 1
    assert "is an input" in capsys.readouterr().err
    assert contents(".") == before


def test_results_inside_a_dataset_are_not_its_clips(dataset):
    names = [case.name for case in find_cases(dataset)]
    hall = dataset / "indoor/hall"
    for _ in range(2):
        assert main(["run", str(dataset), "--out", str(dataset / "results"), "--force"]) == 0
    assert main(["run", str(dataset), "--method", "haque", "--out", str(dataset)]) == 1
    assert main(["run", str(hall), "--method", "haque", "--out", str(hall.parent)]) == 0
    for name in ("panes.mp4", "panes.gif", "a.png", "b.png"):
        assert main(["export", str(hall), "--method", "haque", "--out", str(dataset / name)]) == 0
    assert [case.name for case in find_cases(dataset)] == names


def test_a_mask_in_use_is_named_before_the_work_and_loses_no_run_after_it(video):
    cases, folder = [find_cases(video)[0].with_scope(Scope(last=9))], Path("out").absolute()
    export_masks(cases, folder)
    before, mask = contents(folder), folder / "haque/bin000005.png"
    with held_open(mask), pytest.raises(InputError, match="bin000005"):
        export_masks(cases, folder, force=True, progress=pytest.fail)

    holding = held_open(mask)
    started = []
    with pytest.raises(InputError, match="new ones are in"):
        export_masks(
            cases, folder, force=True, progress=lambda *_: started or started.append(holding.__enter__())
        )
    holding.__exit__(None, None, None)
    assert contents(folder) == before | {
        folder / "new" / path.relative_to(folder): data for path, data in before.items()
    }


def test_a_table_opened_during_the_work_is_kept_beside_it(video):
    (case,), path = find_cases(video), Path("a.csv").absolute()
    export_objects(case.with_scope(Scope(last=9)), path)
    before, holding, started = contents("."), held_open(path), []
    with pytest.raises(InputError, match=r"a \(2\).csv"):
        export_objects(
            case, path, force=True, progress=lambda *_: started or started.append(holding.__enter__())
        )
    holding.__exit__(None, None, None)
    assert before.items() < contents(".").items()
    assert Path("a (2).csv").stat().st_size > path.stat().st_size


def test_a_folder_that_cant_be_written_is_refused_at_once(video, tmp_path):
    (tmp_path / "locked").mkdir()
    with denied_folder(tmp_path / "locked"), pytest.raises(InputError, match="Access is denied"):
        export_masks(find_cases(video), tmp_path / "locked" / "masks", progress=pytest.fail)
