import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import mogstudio
from mogstudio import InputError, Recipe
from mogstudio.methods import plugins, registry
from mogstudio.methods.plugins import load_plugin, loaded_plugins

EXAMPLE = Path(__file__).parents[2] / "resources" / "plugins" / "approximate_median.py"
FRAME = np.arange(36, dtype=np.uint8).reshape(3, 4, 3)
SOURCE = """import numpy as np
from mogstudio import Method, Parameter
class Mine(Method):
    name = {name!r}
    parameters = {parameters}
    def apply(self, frame):
        {body}
"""


@pytest.fixture
def write(tmp_path):
    def write(body="return frame[..., 0] > 9", name="mine", parameters="()", file="mine.py"):
        (tmp_path / file).write_text(SOURCE.format(name=name, parameters=parameters, body=body))
        return tmp_path / file

    return write


def test_the_example_finds_objects_and_obeys_its_parameters():
    assert load_plugin(EXAMPLE) == load_plugin(str(EXAMPLE)) == ["approximate-median"]
    assert [code.path for code in loaded_plugins()] == [EXAMPLE.resolve()]
    later = FRAME.copy()
    later[1] += 60
    masks = mogstudio.create("approximate-median").apply_many([FRAME, later])
    assert masks.sum(axis=2).tolist() == [[0, 0, 0], [0, 4 * 255, 0]]
    assert not mogstudio.create("approximate-median", threshold=70).apply_many([FRAME, later]).any()


def test_a_copy_of_the_example_goes_its_own_way():
    load_plugin(EXAMPLE)
    model = Recipe.of("approximate-median", {"step": 10}).start(3, 4, FRAME)
    twin = model.copy()
    assert not model.apply_many(np.stack([FRAME + 60] * 9))[-1].any()
    assert twin.apply(FRAME + 60).all()
    assert twin.nbytes == 4 * FRAME.size


@pytest.mark.parametrize("form", ["{}", "({}) * 1", "({}) * 255.0", "({}).tolist()", "np.asfortranarray({})"])
def test_masks_of_any_usual_kind_are_accepted(write, form):
    load_plugin(write("return " + form.format("frame[..., 0] > 9")))
    mask = mogstudio.create("mine").apply(FRAME)
    assert mask.dtype == np.uint8
    assert mask.flags.c_contiguous
    assert np.array_equal(mask, (FRAME[..., 0] > 9) * 255)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return frame > 9", r"shape \(3, 4, 3\).*must have shape \(3, 4\)"),
        ("pass", "returned None"),
        ("return frame[..., 0] / 100", "the value 0.03"),
        ("return 1 / 0", "line 7: ZeroDivisionError"),
        ("raise SystemExit('two\\nlines')", "two lines"),
    ],
)
def test_a_failure_names_the_plugin(write, body, message):
    load_plugin(write(body))
    with pytest.raises(InputError, match=rf"plugin mine \(mine.py\) failed.*{message}"):
        mogstudio.create("mine").apply(FRAME)


def test_a_plugin_cannot_alter_the_frame(write):
    load_plugin(write("frame[:] = 0; return frame[..., 0]"))
    frame = FRAME.copy()
    mogstudio.create("mine").apply(frame)
    Recipe.of("mine").start(3, 4, frame)
    assert np.array_equal(frame, FRAME)


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ({"body": "return ("}, "line 7: SyntaxError"),
        ({"parameters": "missing"}, "line 5: NameError"),
        ({"name": "proposed"}, "belongs to a built-in method"),
        ({"name": "my.method"}, "letters, digits"),
        ({"parameters": "(Parameter('a', 0.5))"}, "needs a comma"),
        ({"parameters": "(Parameter('a', 5.0),)"}, "a must be a number from 0 to 1"),
        ({"parameters": "(Parameter('a', 1, 1, 1),)"}, "can't range"),
        ({"parameters": "(Parameter('blur', 0.5),)"}, "by a filter"),
    ],
)
def test_a_broken_file_registers_nothing(write, faults, message):
    before = dict(registry._METHODS)
    with pytest.raises(InputError, match=f"mine.py.*{message}"):
        load_plugin(write(**faults))
    assert before == registry._METHODS
    assert loaded_plugins() == []
    assert load_plugin(write()) == ["mine"]


def test_files_without_a_usable_method(write, tmp_path):
    with pytest.raises(InputError, match="Can't read the plugin"):
        load_plugin(tmp_path / "absent.py")
    (tmp_path / "empty.py").write_text("from mogstudio.methods.opencv import Mog2")
    with pytest.raises(InputError, match="defines no subclass"):
        load_plugin(tmp_path / "empty.py")
    path = write()
    path.write_text(path.read_text().replace("def apply", "def aply"))
    with pytest.raises(InputError, match="Mine lacks apply"):
        load_plugin(path)


def test_threads_may_load_one_file_together(write):
    path = write()
    path.write_text("import time; time.sleep(0.05)\n" + path.read_text())
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(load_plugin, [path] * 4)) == [["mine"]] * 4


def test_two_files_cannot_share_a_name(write):
    load_plugin(write())
    with pytest.raises(InputError, match=r"belongs to mine\.py"):
        load_plugin(write(file="other.py"))


def test_an_edited_file_loaded_again_runs_the_new_code(write):
    load_plugin(write("return frame[..., 0] > 9"))
    load_plugin(write("return frame[..., 0] > 20"))
    assert np.array_equal(mogstudio.create("mine").apply(FRAME) > 0, FRAME[..., 0] > 20)


@pytest.mark.parametrize("body", ["return (", "return 1 / 0"])
def test_a_failed_reload_leaves_the_last_good_version(write, body):
    path = write()
    load_plugin(path)
    with pytest.raises(InputError) as caught:
        load_plugin(write(body), trial=FRAME[None])
    assert (caught.value.file, caught.value.line) == (str(path.resolve()), 7)
    assert np.array_equal(mogstudio.create("mine").apply(FRAME) > 0, FRAME[..., 0] > 9)


def test_a_reading_made_of_slices_gives_a_true_history(tmp_path):
    (tmp_path / "last.py").write_text("""
import numpy as np
from mogstudio import Method
from mogstudio.methods.readings import Mixture, Reading
class Last(Method):
    name, pixelwise, readable, last = "last", True, True, None
    def apply(self, frame):
        if self.last is None:
            self.last = np.zeros(frame.shape)
        self.last[:] = frame
        return frame[..., 0] > 9
    def read(self, x, y):
        mean, one = self.last[y, x : x + 1], np.ones(1)
        return Reading(Mixture(one, mean, mean, mean, one, one, one > 0), "Background: always.")
""")
    load_plugin(tmp_path / "last.py")
    recipe = Recipe.of("last")
    assert np.array_equal(recipe.method.trace_pixel(FRAME[0], recipe.params).means[:, 0], FRAME[0])


@pytest.mark.parametrize("inverted", [False, True])
def test_a_subclass_keeps_its_parents_abilities(inverted):
    parent = mogstudio.find_method("proposed")

    @mogstudio.register
    class Child(parent):
        name = "child"

        def apply(self, frame):
            return (super().apply(frame) > 0) ^ inverted

    recipe, frames = Recipe.of("child"), np.stack([FRAME, FRAME + 99, FRAME])
    expected = Recipe.of("proposed").start(3, 4).apply_many(frames) ^ 255 * inverted
    assert np.array_equal(recipe.start(3, 4).copy().apply_many(frames), expected)
    trace = recipe.method.trace_pixel(frames[:, 0, 0], recipe.params)
    assert np.array_equal(trace.foreground, expected[:, 0, 0] > 0)
    assert "Count (Eq. 3)" in [step.title for step in trace.arithmetic(2)]
    assert issubclass(recipe.method, parent)


def test_a_class_defined_again_with_another_constant_is_another_version():
    def define(limit):
        @mogstudio.register
        class Mine(mogstudio.Method):
            name = "mine"

            def apply(self, frame):
                return frame[..., 0] > limit

        return mogstudio.find_method("mine").identity()["sha256"]

    assert define(9) == define(9) != define(20)
    assert np.array_equal(mogstudio.create("mine").apply(FRAME) > 0, FRAME[..., 0] > 20)


def test_two_versions_of_a_file_run_side_by_side_and_pickle(write, monkeypatch):
    declared = "(Parameter('a', 0.5), Parameter('b', 0.5))"
    load_plugin(write("return frame[..., 0] > 9", parameters=declared))
    before = Recipe.of("mine", {"a": 0.1, "b": 0.2})
    load_plugin(write("return frame[..., 0] > 20", parameters="(Parameter('a', 0.5),)"))
    after = before.updated()
    assert after.changes == {"a": 0.1}
    stored = pickle.dumps([before, after, before.start(3, 4)])
    monkeypatch.setattr(plugins, "_versions", {})  # as in another process
    first, second, model = pickle.loads(stored)
    assert first == before != second
    for each, limit in ((first.start(3, 4), 9), (second.start(3, 4), 20), (model, 9)):
        assert np.array_equal(each.apply(FRAME) > 0, FRAME[..., 0] > limit)


def test_a_removed_parameter_is_dropped_only_from_saved_values(write):
    load_plugin(write(parameters="(); removed_parameters = ('old',)"))
    with pytest.raises(InputError, match="old"):
        Recipe.of("mine", {"old": 3})
    assert Recipe.of("mine").with_saved({"old": 3}) == Recipe.of("mine")
