import shutil
from dataclasses import fields, replace
from pathlib import Path

import pytest

import mogstudio
from mogstudio import (
    CleanStart,
    Experiment,
    InputError,
    Pane,
    Recipe,
    Scope,
    load_experiment,
    save_experiment,
)
from mogstudio.experiments import presets
from mogstudio.experiments.cases import open_scoped
from mogstudio.experiments.experiment import ClipSetup
from mogstudio.experiments.file import ClipMissing
from mogstudio.methods.registry import method_names
from mogstudio.replay.sources import ImportedMasks

EXAMPLES = sorted((Path(__file__).parents[2] / "resources" / "experiments").glob("*.toml"))


def full_experiment(folder):
    start = CleanStart("image", image=str(folder / "empty é.png"))
    panes = (
        Pane(
            Recipe.of("proposed", {"S": 20.25, "freeze_after": 9}),
            'A "b" [\n1,\n]',
            "errors",
            frozenset("SN"),
        ),
        Pane(ImportedMasks(str(folder / "theirs"))),
        *(Pane(Recipe.of(name)) for name in method_names()),
    )
    scope = Scope(2, 30, 2, (1, 2, 30, 40), 0.5, (((0, 0), (9.5, 0), (9, 9)),), start)
    paths = (str(folder / name) for name in ("square", "truth", "labels"))
    reading = {"fps": 0.2, "channel": 2, "truth_background": (1, 2, 3)}
    return Experiment(*paths, (10.0, 900.5), scope, panes, 12, (3, 4), ((5, 6), (7, 8)), (4, 20), **reading)


def test_every_field_survives_and_the_folder_can_move(tmp_path):
    (tmp_path / "here" / "square").mkdir(parents=True)
    experiment = full_experiment(tmp_path / "here")
    assert all(
        getattr(experiment, each.name) != getattr(Experiment(), each.name) for each in fields(ClipSetup)
    )
    save_experiment(experiment, "here/notes/a.toml")
    assert str(tmp_path) not in Path("here/notes/a.toml").read_text(encoding="utf-8")
    shutil.move("here", "there")
    assert load_experiment("there/notes/a.toml") == full_experiment(tmp_path / "there")


def test_no_panes_stay_none_and_a_bare_file_gets_the_papers():
    save_experiment(Experiment(panes=()), "a.toml")
    assert load_experiment("a.toml").panes == ()
    Path("a.toml").write_bytes(b'\xef\xbb\xbfclip = "demo:"\r\n# typed in Notepad\r\n')
    assert load_experiment("a.toml") == Experiment()


def test_a_change_of_defaults_changes_no_saved_value(monkeypatch):
    saved = Experiment(panes=(Pane(Recipe.of("haque")),))
    save_experiment(saved, "a.toml")
    method = saved.panes[0].recipe.method
    later = tuple(replace(each, default=30.0) if each.name == "S" else each for each in method.parameters)
    monkeypatch.setattr(method, "parameters", later)
    assert Recipe.of("haque").params["S"] == 30
    assert load_experiment("a.toml") == saved


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("frmae = 3", "Unknown key 'frmae'. Did you mean 'frame'"),
        ("version = 4\nnovelty = 1", "version 4.*upgrade"),
        ("pixel = [1]", r"pixel: Expected \[x, y\]"),
        ("frame = true", "frame: Expected a whole number"),
        ("[scope]\nscale = 2", "scope: scale: Expected a number above 0 and up to 1"),
        ("[scope]\nstep = 0", "step: Expected a whole number from 1"),
        ("[scope]\nignore = [[[0, 0], [nan, 1], [2, 2]]]", "ignore 1: Expected a number"),
        ("[scope.start_from]\nkind = 'image'", "go together"),
        ("[pane]\nmethod = 'haque'", "pane: Expected a list"),
        ("[[pane]]\nmethod = 'haque'\nparams = {alpah = 1}", "pane 1: .*Did you mean 'alpha'"),
        ("[[pane]]\nmethod = 'haque'\nparams = {S = 101}", "S must be a number from 0 to 100"),
        ("[[pane]]\nmethod = 'bright.py'", "--plugin"),
        ("frame = ", "isn't valid TOML.*line 2"),
    ],
)
def test_mistakes_are_named(text, message):
    Path("a.toml").write_text(f'clip = "demo:"\n{text}\n')
    with pytest.raises(InputError, match=f"^a.toml.*{message}"):
        load_experiment("a.toml")


def test_a_moved_clip_can_be_pointed_out(video):
    save_experiment(Experiment(str(video), frame=7), "a.toml")
    moved = video.rename(video.with_name("moved"))
    with pytest.raises(ClipMissing, match="square") as raised:
        load_experiment("a.toml")
    assert raised.value.experiment.frame == 7
    assert len(open_scoped(replace(raised.value.experiment, clip=str(moved)))) == 40


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_the_examples_run(path):
    experiment = load_experiment(path)
    open_scoped(experiment).index(experiment.frame)
    rows = mogstudio.score(experiment.with_scope(first=experiment.frame - 2, last=experiment.frame)).rows
    assert len(rows) == len(experiment.panes) > 1


def values(experiment, name):
    return [pane.recipe.params.get(name) for pane in experiment.panes]


def test_built_in_presets():
    moved = Experiment().with_slider("S", 40)
    assert presets.apply_preset(moved, "Paper") == Experiment()
    assert values(presets.apply_preset(moved, "Same α for all"), "alpha") == [0.01] * 3
    changes = [pane.recipe.changes for pane in presets.apply_preset(moved, "Textbook").panes]
    assert changes == [{"rate": "density", "sigma_min": 0.1}, {}, {}]
    assert changes == [pane.recipe.method.textbook for pane in moved.panes]


def test_own_presets_keep_twin_panes_apart():
    twins = Experiment(panes=tuple(Pane(Recipe.of("haque", {"S": value})) for value in (5, 50)))
    presets.save_preset(twins, "Night/2")
    assert presets.preset_names()[-1] == "Night/2"
    assert presets.apply_preset(twins.with_slider("S", 1), "Night/2") == twins
    assert values(presets.apply_preset(Experiment(), "Night/2"), "S") == [None, 5, 15]
    presets.delete_preset("Night/2")
    assert presets.preset_names() == list(presets.BUILT_IN)


def test_a_damaged_presets_file_is_not_written_over(workplace):
    presets.save_preset(Experiment(), "Mine")
    (file,) = workplace.rglob("presets.toml")
    file.write_text("presets = [")
    assert presets.preset_names() == list(presets.BUILT_IN)
    with pytest.raises(InputError, match=r"presets\.toml"):
        presets.save_preset(Experiment(), "Other")
    assert file.read_text() == "presets = ["


def test_a_method_that_has_changed_since_the_file_was_saved_is_named(video, monkeypatch):
    save_experiment(Experiment(str(video), panes=(Pane(Recipe.of("haque")),)), "a.toml")
    assert not load_experiment("a.toml").notices
    monkeypatch.setattr(Recipe.of("haque").method, "revision", 7)
    with pytest.warns(UserWarning, match="revision 1 of haque, and this is revision 7"):
        mogstudio.score("a.toml")
