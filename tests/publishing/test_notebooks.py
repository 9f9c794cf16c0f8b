import json
import re

import pytest

import mogstudio
from mogstudio import Experiment, Pane, Recipe
from tests.footage import square_clip

MINE = Pane(Recipe.of("haque", {"S": 30}), "<Mine>")


def test_a_pane_keeps_its_label(video):
    experiment = Experiment(str(video), panes=(Pane(Recipe.of("haque")), MINE))
    for target, method in ((video, MINE), (experiment, "<Mine>"), (experiment, MINE.recipe)):
        (row,) = mogstudio.score(target, method).rows
        assert (row["title"], row["params"]["S"]) == ("<Mine>", 30)


@pytest.mark.parametrize(
    "make",
    [
        lambda clip: mogstudio.score(clip, MINE),
        lambda clip: mogstudio.sweep(clip, MINE, {"T": [0.5, 0.9]}),
        lambda clip: mogstudio.tune(clip, MINE, trials=2),
        lambda clip: mogstudio.trace(clip, MINE, 20, 18),
    ],
)
def test_results_have_a_short_repr_a_table_and_a_plot(make):
    result = make(square_clip())
    assert "<Mine>" in repr(result)
    assert len(repr(result)) < 120
    page = result._repr_html_()
    assert ("<table" in page, "&lt;Mine&gt;" in page, "<Mine>" in page) == (True, True, False)
    assert any(axes.lines for axes in result.plot().axes)


def test_the_example_notebook_has_been_run_and_still_runs(pytestconfig, tmp_path):
    text = (pytestconfig.rootpath / "resources/notebooks/arrays-to-figure.ipynb").read_text(encoding="utf-8")
    cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
    assert "image/png" in cells[-1]["outputs"][-1]["data"]
    exec("\n".join("".join(cell["source"]) for cell in cells), {})
    assert (tmp_path / "sensitivity.pdf").read_bytes().startswith(b"%PDF")


def test_the_manuals_objects_become_tracks(pytestconfig):
    pytest.importorskip("trackpy")
    manual = (pytestconfig.rootpath / "docs/own-footage.md").read_text(encoding="utf-8")
    exec(re.search(r"```py\n(.*?)```", manual, re.DOTALL)[1], names := {})
    assert names["tracks"].groupby("particle").size().max() > 50
