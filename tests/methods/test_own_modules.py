"""A plugin's own modules and packages are part of it, and no version of any code outlives an edit."""

import os
import pickle
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import mogstudio
from mogstudio import Cancelled, InputError, Recipe
from mogstudio.api import cases_for
from mogstudio.cli import main
from mogstudio.experiments.unpacking import unpack
from mogstudio.methods import plugins, registry
from mogstudio.publishing.packing import pack_experiment
from tests.footage import counts_of, dataset, video, workplace  # noqa: F401

RAMP = np.arange(256, dtype=np.uint8).repeat(3).reshape(1, 256, 3)
METHOD = """import mogstudio
{imports}
class Mine(mogstudio.Method):
    name = "mine"
    def apply(self, frame):
        {inside}
        return frame[..., 0] >= {level}
"""
RULE = """from mogstudio import Colour, Rule
{imports}
class Pixel:
    last: float
class Mine(Rule):
    name = "mine"
    def update(self, pixel: Pixel, x: Colour, t: int) -> bool:
        return x.red >= {level}
"""
CACHED = (
    "from numba import njit\nfrom values import LEVEL\n@njit(cache=True)\ndef level():\n    return LEVEL\n"
)
HELPER = "from values import LEVEL\ndef level():\n    return LEVEL\n"


def method(imports, level, inside=""):
    return METHOD.format(imports=imports, level=level, inside=inside)


# The plugin, the file that holds LEVEL, and any files between them.
LAYOUTS = {
    "module": (method("import values", "values.LEVEL"), "values.py", {}),
    "module of a module": (
        method("from features import level", "level()"),
        "values.py",
        {"features.py": HELPER},
    ),
    "late import": (method("", "values.LEVEL", "import values"), "values.py", {}),
    "package": (
        method("import kit.deep.values", "kit.deep.values.LEVEL"),
        "kit/deep/values.py",
        {"kit/__init__.py": "", "kit/deep/__init__.py": ""},
    ),
    "relative imports": (
        method("from kit import LEVEL", "LEVEL"),
        "kit/values.py",
        {
            "kit/__init__.py": "from .deep.inner import LEVEL",
            "kit/deep/inner.py": "from .. import values\nLEVEL = values.LEVEL",
        },
    ),
    "plain folder": (method("import kit.values as values", "values.LEVEL"), "kit/values.py", {}),
    "rule's constant": (RULE.format(imports="import values", level="values.LEVEL"), "values.py", {}),
    "rule's helper": (
        RULE.format(imports="from features import level", level="level()"),
        "values.py",
        {"features.py": HELPER},
    ),
    "rule's helper by its module": (
        RULE.format(imports="import features", level="features.level()"),
        "values.py",
        {"features.py": HELPER},
    ),
    "numba's cache": (method("import features", "features.level()"), "values.py", {"features.py": CACHED}),
    "numba's cache, late": (
        method("", "features.level()", "import features"),
        "values.py",
        {"features.py": CACHED},
    ),
}
every_layout = pytest.mark.parametrize("layout", LAYOUTS)


def write(layout, level, folder="code"):
    source, holder, others = LAYOUTS[layout]
    for name, text in {"mine.py": source, **others, holder: f"LEVEL = {level}\n"}.items():
        path = Path(folder, name)
        if not path.exists() or name == holder:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
    return Path(folder, "mine.py").absolute()


def load(path):
    return Recipe.of(mogstudio.load_plugin(path)[0])


def level_of(recipe):
    return int(recipe.start(1, 256).apply(RAMP).argmax())


def python(script, root=None, data=b""):
    root = root or Path(mogstudio.__file__).parents[1]
    environment = os.environ | {"PYTHONPATH": str(root)}
    done = subprocess.run([sys.executable, "-c", script], input=data, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().split()


@pytest.fixture
def restart(monkeypatch):
    """Forget every plugin, and that the user agreed to it."""
    built_in = dict(registry._METHODS)

    def restart():
        monkeypatch.setattr(registry, "_METHODS", dict(built_in))
        monkeypatch.setattr(plugins, "_loaded", {})
        monkeypatch.setattr(plugins, "_versions", {})

    return restart


@every_layout
def test_an_edit_to_a_module_makes_a_new_version_beside_the_old(layout):
    old = load(write(layout, 100))
    assert level_of(old) == 100
    new = load(write(layout, 150))
    assert old.code.digest != new.code.digest
    assert (level_of(new), level_of(old)) == (150, 100)
    assert not {"values", "features", "kit"} & set(sys.modules)


def test_a_version_that_first_imports_after_an_edit_gets_its_own_module():
    old, new = (load(write("late import", level)) for level in (101, 151))
    assert (level_of(old), level_of(new)) == (101, 151)


def test_two_plugins_each_have_their_own_module_of_one_name():
    first, second = write("module", 100, "ann"), write("module", 150, "bob")
    second.write_text(second.read_text().replace('"mine"', '"other"'))
    assert list(map(level_of, [load(first), load(second)])) == [100, 150]


def test_a_module_on_the_python_path_counts_too(monkeypatch):
    plugin = write("module", 100)
    Path("library").mkdir()
    module = Path("code/values.py").rename("library/values.py").absolute()
    monkeypatch.setenv("PYTHONPATH", str(module.parent))
    monkeypatch.syspath_prepend(module.parent)
    assert level_of(load(plugin)) == 100
    module.write_text("LEVEL = 50\n")
    assert level_of(load(plugin)) == 50


def test_a_mistake_in_a_module_names_its_file_and_line():
    plugin = write("module", "1\n1 / 0")
    with pytest.raises(InputError, match=r"line 2 of values\.py"):
        load(plugin)


def test_a_worker_gets_each_version_without_the_files():
    recipes = []
    for place, layout in enumerate(LAYOUTS):
        plugin = write(layout, 100 + place, f"code/{place}")
        plugin.write_text(plugin.read_text().replace('"mine"', f'"mine{place}"'))
        recipes.append(load(plugin))
    recipes.append(load(write("module", 50, "code/0")))
    for place, layout in enumerate(LAYOUTS):
        if "numba" not in layout:  # which caches only what has a file
            shutil.rmtree(f"code/{place}")
    script = """import pickle, sys
recipes, frame = pickle.load(sys.stdin.buffer)
for recipe in recipes:
    print(pickle.loads(pickle.dumps(recipe.start(1, 256))).apply(frame).argmax())
"""
    levels = python(script, data=pickle.dumps((recipes, RAMP)))
    assert list(map(int, levels)) == [*range(100, 100 + len(LAYOUTS)), 50]


def test_a_resumed_score_does_not_mix_two_versions(dataset):  # noqa: F811
    def interrupt(done, total):
        if done > 0.6 * total:
            raise Cancelled

    load(write("package", 100))
    with pytest.raises(Cancelled):
        mogstudio.score(dataset, "mine", progress=interrupt)
    load(write("package", 200))
    assert [row["f_measure"] for row in mogstudio.score(dataset, "mine").rows] == [1, 1, 1]


@every_layout
def test_a_pack_holds_the_modules_and_runs_without_the_originals(layout, video, restart):  # noqa: F811
    load(write(layout, 200))
    Path("code/private.py").write_text("")
    pack_experiment(cases_for(video, "mine", None, None), Path("mine.zip"))
    with zipfile.ZipFile("mine.zip") as pack:
        assert not any("private" in name for name in pack.namelist())
    shutil.rmtree("code")
    restart()
    assert main(["score", "mine.zip"]) != 0
    assert main(["score", "mine.zip", "--run-code"]) == 0
    assert mogstudio.score("mine.zip").rows[0]["f_measure"] == 1


def test_running_a_packs_plugin_does_not_change_the_pack(video, restart):  # noqa: F811
    Path("mine.py").write_text(method(CACHED.replace("from values import LEVEL", "LEVEL = 200"), "level()"))
    load("mine.py")
    pack_experiment(cases_for(video, "mine", None, None), Path("mine.zip"))
    folder = unpack(Path("mine.zip")).parent
    before = set(folder.parent.rglob("*"))
    restart()
    assert main(["score", "mine.zip", "--run-code"]) == 0
    assert set(folder.parent.rglob("*")) == before


def test_a_report_written_twice_holds_only_the_newest_version(video, restart):  # noqa: F811
    for level in (100, 200, 200):
        load(write("relative imports", level))
        rows = mogstudio.report(video, out="r", methods="mine", curves=False, force=True).results.rows
    (folder,) = Path("r/plugins").iterdir()
    assert (folder / "kit/values.py").read_text() == "LEVEL = 200\n"
    shutil.rmtree("code")
    restart()
    assert main(["report", "r/report.toml", "--run-code", "--no-curves", "--out", "again"]) == 0
    assert counts_of(mogstudio.score("r/report.toml").rows) == counts_of(rows)


@pytest.mark.parametrize("layout", ["relative imports", "rule's helper"])
@pytest.mark.parametrize("out", ["code/copy1.py", "elsewhere/copy1.py"])
def test_a_new_method_from_a_plugin_has_its_modules(layout, out):
    Path("elsewhere").mkdir()
    assert (
        main(["new-method", "copy1", "--plugin", str(write(layout, 100)), "--from", "mine", "--out", out])
        == 0
    )
    assert level_of(load(out)) == 100


@pytest.mark.parametrize("out", ["other/copy1.py", "empty/values.py", "code/values.py"])
def test_a_new_method_never_takes_the_place_of_a_module(out):
    write("module", 150, "other")
    Path("empty").mkdir()
    load(write("module", 100))
    before = {path: path.read_bytes() for path in Path().rglob("*.py")}
    with pytest.raises(InputError):
        mogstudio.new_method("copy1", "mine", out, force=True)
    assert {path: path.read_bytes() for path in Path().rglob("*.py")} == before


def test_a_cached_kernel_follows_a_constant_from_another_folder(tmp_path):
    package = shutil.copytree(
        Path(mogstudio.__file__).parent, tmp_path / "copy/mogstudio", ignore=shutil.ignore_patterns("*.nb?")
    )
    (cells,) = package.rglob("compensation/cells.py")
    (folder,) = filter(Path.is_dir, package.rglob("scene_aware"))
    module, home = (
        ".".join(each.relative_to(package.parent).with_suffix("").parts) for each in (cells, folder)
    )
    (folder / "probe.py").write_text(
        f"from numba import njit\nfrom {module} import CELL\nfrom mogstudio.kernel_cache import cached\n"
        "@cached\n@njit\ndef cell():\n    return CELL\n"
    )
    script = f"from {home}.probe import cell; print(cell())"
    (before,) = python(script, package.parent)
    cells.write_bytes(cells.read_bytes() + b"CELL *= 2\n")
    assert python(script, package.parent) == [str(2 * int(before))]
