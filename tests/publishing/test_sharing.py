"""Packs, commands and Python that others can rerun."""

import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mogstudio
from mogstudio import CleanStart, Experiment, InputError, Pane, Recipe, Scope, load_experiment
from mogstudio.cli import main
from mogstudio.clips.truth.label_store import LabelStore
from mogstudio.experiments import unpacking
from mogstudio.experiments.cases import Case, open_scoped
from mogstudio.publishing.exports.masks import export_masks
from mogstudio.publishing.packing import pack_experiment
from mogstudio.publishing.snippets import as_command, as_python
from mogstudio.replay.sources import ImportedMasks
from tests.footage import counts_of, read_masks, same_masks, square_clip, write_cdnet
from tests.shell import shell_words

SCOPE = Scope(10, 36, 2, (4, 2, 56, 40), 0.75, (((-1, 0), (30.5, 0), (30, 20)),), CleanStart("frames", 1, 9))
PANES = (
    Pane(Recipe.of("proposed", {"alpha": 0.123456789, "N": 5, "smoothing": False, "temporal": 2})),
    Pane(Recipe.of("proposed", {"S": 5, "freeze_after": 4})),
)


@pytest.mark.parametrize("suffix", ["png", "jpg"])
def test_a_pack_gives_the_same_masks_and_scores_on_its_own(tmp_path, suffix):
    work = tmp_path / "work"
    labels = LabelStore(work / "labels", 64, 48)
    labels.put(12, np.full((48, 64), 255, np.uint8), done=True)
    clip = str(write_cdnet(work / "it's", suffix=suffix))
    export_masks([Case(Experiment(clip, panes=PANES[:1]))], work / "theirs")
    panes = (*PANES, Pane(ImportedMasks(str(work / "theirs"))))
    experiment = Experiment(
        clip, labels=str(work / "labels"), scope=SCOPE, panes=panes, frame=20, bookmarks=(2, 14)
    )
    masks, rows = dict(mogstudio.masks(experiment, PANES[0].recipe)), mogstudio.score(experiment).rows
    pack_experiment(Case(experiment), Path("a.zip"))
    shutil.rmtree(work)

    opened = load_experiment("a.zip")
    assert same_masks(mogstudio.masks(opened, PANES[0].recipe), masks)
    assert counts_of(mogstudio.score("a.zip").rows) == counts_of(rows)
    assert (opened.frame, opened.bookmarks, opened.panes[2].title) == (20, (14,), "theirs")
    assert (open_scoped(opened).name, len(open_scoped(opened).clip)) == ("it's", 14)
    LabelStore(opened.labels, 64, 48).mark_empty([14])
    packed = LabelStore(load_experiment("a.zip").labels, 64, 48)
    assert list(filter(packed.is_done, packed.numbers)) == [12]


def test_a_clip_in_memory_can_be_packed():
    clip = square_clip(labelled=[20])
    pack_experiment(mogstudio.score(clip).cases[0], Path("a.zip"))
    assert counts_of(mogstudio.score("a.zip").rows) == counts_of(mogstudio.score(clip).rows)


def zipped(members):
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in ({"experiment.toml": 'clip = "demo:"'} | members).items():
            archive.writestr(name, text)
    return "a.zip"


@pytest.mark.parametrize("name", ["../stray.txt", "clip/../../stray.txt", "..\\stray.txt", "C:stray.txt"])
def test_a_pack_cannot_unpack_outside_its_folder(name, workplace):
    with pytest.raises(InputError, match="outside its folder"):
        load_experiment(zipped({name: "x"}))
    assert not list(workplace.iterdir())


@pytest.mark.parametrize("line", ['labels = "../elsewhere"', 'truth = "../elsewhere"', 'labels = "demo:"'])
def test_a_pack_cannot_refer_outside_its_folder(line):
    with pytest.raises(InputError, match="outside the pack"):
        load_experiment(zipped({"experiment.toml": f'clip = "demo:"\n{line}'}))


def test_oversized_and_broken_packs_are_refused(monkeypatch):
    monkeypatch.setattr(unpacking, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match="past the limit"):
        load_experiment(zipped({"large.png": "0" * 2000}))
    Path("a.zip").write_bytes(Path("a.zip").read_bytes()[:60])
    with pytest.raises(InputError, match="Can't unpack"):
        load_experiment("a.zip")


@pytest.fixture(params=[SCOPE, Scope(last=20, start_from=CleanStart("median"))])
def elaborate(request, tmp_path, plugin):
    mogstudio.load_plugin(plugin)
    clip = write_cdnet(tmp_path / "it's a $clip")
    panes = (*PANES, Pane(Recipe.of("bright", {"level": 100}), "Mine"))
    return Experiment(str(clip), str(clip / "groundtruth"), scope=request.param, panes=panes)


def test_the_copied_command_gives_the_same_masks(elaborate):
    lines = as_command(elaborate).splitlines()
    assert ["--plugin" in line for line in lines] == [False, False, True]
    for line, pane in zip(lines, elaborate.panes, strict=True):
        program, *words = shell_words(line)
        assert (program, main(words)) == ("mogstudio", 0)
        assert same_masks(read_masks(Path(words[-1])), mogstudio.masks(elaborate, pane.recipe))


def test_the_copied_python_gives_the_same_masks(elaborate, capsys):
    exec(as_python(elaborate), {})
    printed = [tuple(map(int, line.split()[1:3])) for line in capsys.readouterr().out.splitlines()]
    runs = (mogstudio.masks(elaborate, pane.recipe) for pane in elaborate.panes)
    assert printed == [(number, np.count_nonzero(mask)) for run in runs for number, mask in run]
    with pytest.raises(InputError, match="only in memory"):
        as_python(replace(elaborate, clip=""))
