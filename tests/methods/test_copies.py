"""From `new_method` to `compare` and the line trace, as a student would go."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import mogstudio
from mogstudio import ArrayClip, InputError, Recipe
from mogstudio.cli import main
from mogstudio.inspection import comparison
from mogstudio.inspection.line_trace import has_code
from mogstudio.methods.registry import PAPER_METHODS
from tests.methods.mixtures.scenes import busy_clip

CLIP = ArrayClip(busy_clip(70, 12, 16))


@pytest.fixture
def copy(tmp_path):
    def copy(parent, old="", new=""):
        path = mogstudio.new_method("my-copy", parent, tmp_path / "copy.py")
        source = path.read_text(encoding="utf-8")
        assert len(source.splitlines()) <= 120
        assert old in source
        path.write_text(source.replace(old, new), encoding="utf-8")
        assert mogstudio.load_plugin(path) == ["my-copy"]
        return "my-copy"

    return copy


@pytest.mark.parametrize("parent", [*PAPER_METHODS, "shimada", "singh", "zivkovic", "kde"])
def test_an_unedited_copy_is_its_parent(copy, parent):
    mine, theirs = Recipe.of(copy(parent)), Recipe.of(parent)
    assert mine.parameters == theirs.parameters
    for ability in ("map_names", "smooths", "share_parameter", "learning_map", "spherical"):
        assert getattr(mine.method, ability) == getattr(theirs.method, ability)
    result = mogstudio.compare(CLIP, parent, "my-copy", {"th": 900, "N": 9} if parent == "proposed" else {})
    assert (result.agree, result.differing) == (True, 0)
    assert result.foreground > 0


@pytest.mark.parametrize("parent", PAPER_METHODS)
def test_a_copy_agrees_on_a_real_clip_up_to_rounding(copy, parent, data):
    result = mogstudio.compare(next(data.rglob("WavingTrees")), parent, copy(parent))
    assert result.agree, str(result)
    assert result.foreground_share <= 0.002


@pytest.mark.parametrize(
    ("old", "new", "what"),
    [
        ("c.sigma**2", "c.sigma", "σ"),
        ("3 * c.sigma", "3 * c.sigma**2", "the number of components"),
        ("            normalise(pixel.components)\n", "", "the weights"),
        ("reverse=True", "reverse=False", "the background set"),
        ("c.weight / grey(c.sigma)", "c.weight", "the background set"),
    ],
)
def test_compare_goes_to_the_first_sign_of_a_mistake(copy, old, new, what):
    values = {"alpha": 0.1}
    result = mogstudio.compare(CLIP, "haque", copy("haque", old, new), values)
    parting = result.parting
    assert not result.agree
    assert what in parting.what
    assert f"frame {parting.frame}, pixel {parting.pixel}" in str(result)
    assert json.loads(json.dumps(result.as_dict()))["parting"]["pixel"] == list(parting.pixel)
    models = [Recipe.of(name, values).start(12, 16) for name in ("haque", "my-copy")]
    for model in models:
        model.apply_many(CLIP.read(0, 70)[: parting.index])
    for part in ("weights", "means", "sigmas", "in_background") if parting.index else ():
        assert np.allclose(*(getattr(model.mixtures()[1], part) for model in models), atol=0.01)


def test_short_blocks_give_the_same_comparison_without_reading_the_models_more_often(copy, monkeypatch):
    name = copy("haque", "c.weight / grey(c.sigma)", "c.weight")
    usual = mogstudio.compare(CLIP, "haque", name, {"alpha": 0.1})
    reads, read = [], comparison.states_differ
    monkeypatch.setattr("mogstudio.replay.subset.block_length", lambda pixels: 1)
    monkeypatch.setattr(comparison, "states_differ", lambda *models: reads.append(1) or read(*models))
    assert str(mogstudio.compare(CLIP, "haque", name, {"alpha": 0.1})) == str(usual)
    assert len(reads) == 8  # after 1, 2, 4, 8, 16, 32, 64 and 70 frames


def test_compare_sees_a_difference_after_the_model_and_without_one():
    result = mogstudio.compare(CLIP, "haque", Recipe.of("haque", {"median": 3}))
    assert result.parting.what == ["the label, after smoothing or a filter"]
    masks = [mogstudio.create(name).apply_many(CLIP.read(0, 70)) for name in ("mog2", "knn")]
    result = mogstudio.compare(CLIP, "mog2", "knn")
    assert result.share == np.mean(masks[0] != masks[1])
    assert [result.parting.index, *result.parting.pixel[::-1]] == np.argwhere(masks[0] != masks[1])[
        0
    ].tolist()


@pytest.mark.parametrize(
    ("name", "parent", "file", "message"),
    [
        ("haque", "proposed", "a.py", "already a method"),
        ("my method", "proposed", "a.py", "letters, digits"),
        ("mine", "mog2", "a.py", "Start from one of: stauffer-grimson, haque, proposed"),
        ("mine", "haque", "a.txt", "must end in .py"),
        ("mine", "haque", "kept.py", "already exists"),
    ],
)
def test_new_method_refuses(tmp_path, name, parent, file, message):
    (tmp_path / "kept.py").write_text("work")
    with pytest.raises(InputError, match=message):
        mogstudio.new_method(name, parent, tmp_path / file)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("kept.py", "work")]


@pytest.mark.parametrize("name", ["pixel", "rule", "2nd", "mój"])
def test_any_name_gives_a_file_that_loads(tmp_path, name):
    assert mogstudio.load_plugin(mogstudio.new_method(name, "kde", tmp_path / "a.py")) == [name]


def test_the_lines_that_ran_are_a_hand_calculation():
    recipe = Recipe.of("proposed")
    values = np.array([(100, 100, 100), (200, 100, 100), (110, 100, 100)], np.uint8)
    found = mogstudio.trace_lines(recipe.method, recipe.params, values)

    def texts(fragment):
        (line,) = [number for number, text in enumerate(found.source, 1) if fragment in text]
        return found.by_line.get(line)

    assert texts("# Eq. 4") == ["beta = (1 - 0.1) / 2 + 0.1 = 0.55"]
    assert texts("# Eq. 6")[0].endswith("= (105.5, 100, 100)")
    assert [text.partition(":")[0] for text in texts("max(3σ, S)")] == ["yes", "no"]
    assert texts("# Make room") is None
    assert [each["count"] for each in found.before.components] == ["1", "1"]
    assert [each["count"] for each in found.after.components] == ["2", "1"]
    assert (found.after.pixel["age"], found.foreground, found.note) == ("3", False, "")
    assert not has_code(Recipe.of("mog2").method)


def test_the_line_trace_shows_the_version_that_runs(copy, tmp_path):
    recipe = Recipe.of(copy("haque"))
    (tmp_path / "copy.py").write_text("edited")
    found = mogstudio.trace_lines(recipe.method, recipe.params, CLIP.read(0, 9)[:, 0, 0])
    assert "def update" in found.source[found.first_line - 1]
    assert found.runs[-1].text == f"returns {found.foreground}"


def test_the_manuals_walk_through(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "change-a-method.md").read_text(encoding="utf-8")
    commands = [line.split()[1:] for line in page.splitlines() if re.match(r"mogstudio \w.*merging", line)]
    monkeypatch.chdir(tmp_path)
    assert main(commands[0]) == 0
    path = tmp_path / "merging.py"
    source, change = path.read_text(encoding="utf-8"), re.search(r"```diff\n(.*?)```", page, re.DOTALL)[1]
    assert main([*commands[1], "--range", "0:40"]) == 0
    for hunk in (each.splitlines() for each in change.split("@@\n")):
        old, new = ("".join(f"{line[1:]}\n" for line in hunk if line[:1] not in left) for left in (["+"], []))
        assert source.count(old) == 1
        source = source.replace(old, new)
    path.write_text(source, encoding="utf-8")
    assert change.count("\n+") <= 10
    assert main([*commands[1], "--range", "0:120"]) == 3
    assert "the number of components" in capsys.readouterr().out
    assert main([*commands[2], "--json"]) == 0
    assert "merging" in capsys.readouterr().out
    frames = mogstudio.open_clip("demo:waving-trees").read(0, 40)
    models = [mogstudio.create(name) for name in ("proposed", "merging")]
    for model in models:
        model.apply_many(frames)
    assert models[1].maps()["K"].values.sum() < models[0].maps()["K"].values.sum()
