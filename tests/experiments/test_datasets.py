import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

import mogstudio
from mogstudio import Experiment, InputError, Scope, load_experiment, save_experiment
from mogstudio.experiments.cases import choose_panes, combined, find_cases
from mogstudio.experiments.studies import score_cases
from mogstudio.publishing.exports.masks import export_masks
from mogstudio.publishing.packing import pack_experiment
from tests.footage import counts_of

FILE = """
clip = "dataset"
fps = 10
shown = "lab"
scope = { scale = 0.5, crop = [0, 0, 60, 40] }

[[pane]]
method = "haque"

[[per_clip]]
clip = "indoor/lab"
frame = 9
interval = 2
scope = { ignore = [[[0, 0], [30, 0], [0, 30]]], crop = "none" }
"""
LAB = Scope(scale=0.5, ignore=(((0, 0), (30, 0), (0, 30)),))
OTHERS = Scope(scale=0.5, crop=(0, 0, 60, 40))


def written(text):
    Path("e.toml").write_text(text, encoding="utf-8")
    return Path("e.toml")


def test_each_clip_has_the_shared_setup_under_its_own(dataset):
    experiment = load_experiment(written(FILE))
    assert (experiment.clip, experiment.frame, experiment.scope) == (str(dataset / "indoor" / "lab"), 9, LAB)
    cases = find_cases(experiment)
    assert [(case.name, case.experiment.scope, case.experiment.fps) for case in cases] == [
        ("hall", OTHERS, 10),
        ("lab", LAB, 0.5),
        ("yard", OTHERS, 10),
    ]
    alone = [mogstudio.score(case.experiment.clip, "haque", scope=case.experiment.scope) for case in cases]
    assert counts_of(mogstudio.score("e.toml").rows) == counts_of([each.rows[0] for each in alone])


def test_a_clips_work_stays_with_it_through_switching_saving_and_moving(dataset, tmp_path):
    experiment = load_experiment(written(FILE))
    yard = experiment.dataset.setup_of(dataset / "outdoor" / "yard")
    experiment = replace(experiment.showing(yard), bookmarks=(7,))
    save_experiment(experiment, "saved.toml")
    loaded = load_experiment("saved.toml")
    assert loaded == replace(experiment, dataset=experiment.whole_dataset)
    (tmp_path / "moved").mkdir()
    for name in ("dataset", "saved.toml"):
        shutil.move(name, "moved")
    cases = find_cases("moved/saved.toml")
    assert [(case.experiment.frame, case.experiment.bookmarks) for case in cases] == [
        (None, ()),
        (9, ()),
        (None, (7,)),
    ]


@pytest.mark.parametrize(
    "targets", [["dataset"], ["dataset/outdoor"], ["dataset/indoor", "square", "demo:"], ["e.toml"]]
)
def test_the_combined_experiment_gives_the_same_cases(dataset, video, targets):
    written(FILE)
    cases = find_cases(targets)
    save_experiment(combined(cases), "all.toml")
    again = find_cases("all.toml")
    assert [(each.category, each.experiment) for each in again] == [
        (each.category, each.experiment) for each in cases
    ]


def test_masks_of_a_dataset_are_a_results_folder(dataset):
    export_masks(
        find_cases(load_experiment(written('clip = "dataset"\npane = [{ method = "haque" }]'))),
        Path("theirs"),
    )
    ours = mogstudio.score(Experiment(str(dataset)), "haque").rows
    save_experiment(load_experiment(written('clip = "dataset"\npane = [{ masks = "theirs" }]')), "saved.toml")
    assert counts_of(mogstudio.score("saved.toml").rows) == counts_of(ours)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('clip = "dataset"\nper_clip = [{ clip = "indoor/hal" }]', "Did you mean 'indoor/hall'"),
        ('clip = "dataset"\nper_clip = [{ frame = 3 }]', "per_clip 1: The key clip is missing"),
        ('clip = "dataset"\nper_clip = [{ clip = "lab" }, { clip = "indoor/lab" }]', "lab has 2 tables"),
        ('clip = "dataset"\nper_clip = [{ clip = "lab", pane = [{ method = "haque" }] }]', "same for all"),
        ('clip = "dataset"\ntruth = "x"', "truth belongs to one clip"),
        ('clip = ["dataset", "gone"]', "gone does not exist"),
        ("clip = []", "No clip"),
        ('clip = "dataset"\nfps = 0', "fps: Expected a number above 0"),
    ],
)
def test_slips_are_named(dataset, text, message):
    with pytest.raises(InputError, match=message):
        load_experiment(written(text))


@pytest.mark.parametrize("targets", [["e.toml"], ["square", "dataset/outdoor", "dataset/indoor"]])
def test_a_pack_of_several_clips_gives_the_same_rows(dataset, video, targets):
    shutil.copytree(video / "input", dataset / "outdoor" / "no truth")
    written(FILE.replace("scale = 0.5", 'start_from = { kind = "median" }'))
    export_masks(choose_panes(find_cases(targets), ["haque"], {"S": 40}), Path("theirs"))
    cases = choose_panes(find_cases(targets), ["haque"], masks=["theirs"])
    pack_experiment(cases, Path("all.zip"))
    before, after = score_cases(cases).rows, mogstudio.score("all.zip").rows
    assert [row | {"ms_per_frame": 0} for row in after] == [row | {"ms_per_frame": 0} for row in before]
    assert [case.name for case in find_cases("all.zip")] == [case.name for case in cases]


def test_a_pack_may_name_no_clip_outside_itself(dataset):
    with zipfile.ZipFile("bad.zip", "w") as archive:
        archive.writestr("experiment.toml", f"clip = ['demo:', '{dataset}']")
    with pytest.raises(InputError, match="outside the pack"):
        load_experiment("bad.zip")
