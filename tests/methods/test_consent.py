"""Code that comes with an experiment or a pack."""

import numpy as np
import pytest

import mogstudio
from mogstudio import Experiment, InputError, Pane, Recipe, Scope
from mogstudio.experiments.cases import Case
from mogstudio.experiments.plugin_files import plugin_needed
from mogstudio.methods import plugins, registry
from mogstudio.publishing.packing import pack_experiment

SOURCE = """from pathlib import Path
from mogstudio import Method
Path({mark!r}).touch()
class Mine(Method):
    name = "mine"
    def apply(self, frame):
        return frame[..., 0] > {limit}
"""


@pytest.mark.parametrize("name", ["saved.toml", "saved.zip"])
def test_code_runs_only_after_the_user_agrees(tmp_path, monkeypatch, name):
    monkeypatch.setattr("mogstudio.experiments.unpacking.user_data_path", lambda _: tmp_path / "data")
    mark, plugin, saved = tmp_path / "ran", tmp_path / "mine.py", tmp_path / name

    def write(limit):
        plugin.write_text(SOURCE.format(mark=str(mark), limit=limit), encoding="utf-8")

    def masks(experiment):
        return [mask for _, mask in mogstudio.masks(experiment, experiment.panes[0])]

    write(100)
    mogstudio.load_plugin(plugin)
    experiment = Experiment("demo:", scope=Scope(last=1), panes=(Pane(Recipe.of("mine")),))
    expected = masks(experiment)
    pack_experiment(Case(experiment), saved) if name.endswith("zip") else mogstudio.save_experiment(
        experiment, saved
    )
    registry.remove("mine")  # as on another machine
    monkeypatch.setattr(plugins, "_versions", {})
    monkeypatch.setattr(plugins, "_loaded", {})
    mark.unlink()

    with pytest.raises(InputError, match=r"--plugin .*mine\.py") as caught:
        mogstudio.load_experiment(saved)
    assert not mark.exists()
    plugins.approve(plugin_needed(caught.value).code)
    assert np.array_equal(masks(mogstudio.load_experiment(saved)), expected)

    registry.remove("mine")
    monkeypatch.setattr(plugins, "_versions", {})
    assert np.array_equal(masks(mogstudio.load_experiment(saved, run_code=True)), expected)

    registry.remove("mine")
    write(50)
    mogstudio.load_plugin(plugin)
    assert np.array_equal(masks(mogstudio.load_experiment(saved)), expected) == name.endswith("zip")
