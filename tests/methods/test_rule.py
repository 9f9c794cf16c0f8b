"""The language of rules: compiled against uncompiled, and what each kind of mistake says."""

import linecache
import pickle
import textwrap

import numpy as np
import pytest

import mogstudio
from mogstudio import InputError, Recipe
from mogstudio.methods import threads
from mogstudio.methods.rule import pixels_of
from tests.methods.mixtures.scenes import busy_clip

FRAMES = busy_clip(30, 2, 5)
SOURCE = """\
import math, random
import numpy as np
from mogstudio import SHADOW, Colour, Components, Parameter, Rule, exp, grey, log, minimum, noise, sqrt
WHITE, TABLE, NAMES = Colour(255), np.arange(3.0), ["a"]
class Component:
    weight: float = 1
    mean: Colour
    past: list[float] = [0.5] * 3
class Pixel:
    components: Components[Component]
    level: float
    steps: int
def half(value, by=2):
    return value / by
class Mine(Rule):
    name, capacity, compiled, LIMIT = "mine", 3, {compiled}, 4
    parameters = (Parameter("S", 9.0, 0, 99), Parameter("mode", "a", choices=("a", "b")))
    def update(self, pixel: Pixel, x, t):
        cs = pixel.components
        if len(cs) < 2:
            cs.add(mean=x, weight=x.red + t)
{body}
        return x.red > 100
"""
LINE = SOURCE.splitlines().index("{body}") + 1


@pytest.fixture
def load(tmp_path):
    def load(body="pass", compiled=True):
        path = tmp_path / "mine.py"
        path.write_text(
            SOURCE.format(body=textwrap.indent(body, " " * 8), compiled=compiled), encoding="utf-8"
        )
        mogstudio.load_plugin(path)
        return Recipe.of("mine")

    return load


def state(model):
    return [part.tobytes() for tile in pixels_of(model).tiles for part in tile]


EVERYTHING = """\
r, g, b = x
a = max(cs, key=lambda c: c.weight * self.S)
near = min((c for c in cs if all(abs(c.mean - x) < 40)), key=lambda c: c.born, default=None)
if near:
    near.mean += half(x - near.mean, by=self.LIMIT)
elif len(cs) < len(x) and self.mode in ("a", "b") and any(x != WHITE):
    cs.add(mean=minimum(x, 200) ** 1.5 / 14, past=a.past)
else:
    for i, c in enumerate(cs):
        for d in cs:
            if d in cs and d is not c and d != a and i == 0:
                cs.remove(d)
a.past[t % 3] = math.tanh(g / 99) + grey(sqrt(x)) + log(1 + b) * exp(-r / 99) + x[-1] + TABLE[t % 3]
cs.sort(key=lambda c: sum(c.past))
cs[-1].weight = noise(t, x) + math.prod(-x) + sum(c.weight for c in cs if c is not a) % 7 + 2**-t
pixel.level = max(sum(c.mean for c in cs)) + min(r, 3, t) + sum(v for v in x) + mogstudio_pi
while pixel.steps < t * 2:
    pixel.steps += int(r // 100) + 1
""".replace("mogstudio_pi", "math.pi")


def test_compiled_and_uncompiled_agree_bit_for_bit(load):
    models = [load(EVERYTHING, compiled).start(2, 5) for compiled in (True, False)]
    masks = [model.apply_many(FRAMES) for model in models]
    assert np.array_equal(masks[0], (FRAMES[..., 0] > 100) * 255)
    assert np.array_equal(*masks)
    first, second = (model.mixtures() for model in models)
    assert len(set(first[0])) > 1
    assert np.array_equal(first[0], second[0])
    for part in ("weights", "means", "born"):
        assert np.array_equal(getattr(first[1], part), getattr(second[1], part))
    for name in ("level", "steps"):
        assert np.array_equal(*(model.maps()[name].values for model in models))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("cs[0].wieght = 1", "Did you mean 'weight'"),
        ("pixel.level = self.s", "Did you mean 'S'"),
        ("pixel.level = S", "A parameter is self.S"),
        ("pixel.level = x", "level holds a number, and this is a colour"),
        ("pixel.steps = t / 2", "steps holds a whole number, and this is a number"),
        ("if x > 3: pixel.level = 1", r"all\(...\) or any\(...\)"),
        ("if self.mode == 'c': pixel.level = 1", "Unknown value of mode 'c'"),
        ("y = max(x, 3)", "use maximum"),
        ("y = math.sqrt(x)", "from mogstudio import sqrt"),
        ("y = cs[0] + 1", r"`\+` can't take a component and a whole number"),
        ("y = cs[0.5]", "an index must be a whole number"),
        ("y = half()", "doesn't fit half"),
        ("y = [c for c in cs]", "can't make a list"),
        ("y = x.red ^ 2", r"For a power, write \*\*"),
        ("y = np.zeros(3)", "`zeros` can't take"),
        ("y = NAMES", "can't use NAMES, a list"),
        ("y = random.random()", "use noise"),
        ("y = np.random.rand()", "use noise"),
        ("self.total = 1", "changes only its pixel"),
        ("cs.append(1)", "add, remove, sort"),
        ("print(x)", "compiled = False"),
        ("for c in t: pass", "a loop can't go over a whole number"),
        ("y = cs[0] if t else 1.0; pixel.level = y", "on one path"),
    ],
)
def test_a_mistake_is_found_at_its_line_on_loading(load, body, message):
    with pytest.raises(InputError, match=rf"\(mine.py\) failed at line {LINE}: .*{message}") as caught:
        load(body)
    assert caught.value.line == LINE
    assert len(str(caught.value)) < 220


FAULTS = [
    ("pixel.level = cs[2].weight", r"there is no component \[2\], since the pixel has 2"),
    ("cs[0].past[t - 6] = cs[0].past[t]", "index out of range"),
    ("pixel.level = 1 / (t - 5)", "division by zero"),
    ("y = x / (t - 5)", "division by zero"),
    ("y = sqrt(x - 300)", "square root of -"),
    ("y = math.log(t - 5)", "ValueError"),
    ("pixel.level = math.inf - math.inf", "level would become NaN"),
    ("y = x * math.nan < 1", "NaN"),
    ("y = t * math.nan < 1", "NaN"),
    ("cs.add(); cs.add()", "already has 3 components"),
    ("c = cs[0]; cs.remove(c); cs.remove(c)", "removed before"),
    ("min((c for c in cs if t < 5), key=lambda c: c.born, default=None).weight = 1", "NoneType"),
    ("assert t < 5, f'too late: {t}'", "too late: 5"),
]


def test_a_fault_is_an_error_at_its_line_and_leaves_the_model_whole(load):
    """One compilation holds them all, and S chooses which."""
    lines = [f"if self.S == {index} and t == 5: {body}" for index, (body, _) in enumerate(FAULTS)]
    lines += ["if self.S == 50 and t < 5: late = 1", "if self.S == 50: pixel.level = late"]
    lines += ["while self.S == 51 and t == 5: pixel.level = 1"]
    recipe = load("\n".join(lines))
    expected = {index: (index, message) for index, (_, message) in enumerate(FAULTS)}
    expected |= {50: (len(FAULTS) + 1, "UnboundLocalError"), 51: (len(FAULTS) + 2, "still going")}
    for S, (offset, message) in expected.items():
        model = recipe.with_values({"S": S}).start(2, 5)
        model.apply_many(FRAMES[:3])
        before = state(model)
        with pytest.raises(
            InputError, match=rf"mine \(mine.py\) failed at line {LINE + offset}: .*{message}"
        ):
            model.apply_many(FRAMES[3:])
        assert state(model) == before


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize(
    ("body", "message"), [("if t == 3: return", "None"), ("if t: return SHADOW", "marks_shadows")]
)
def test_update_must_return_a_label(load, compiled, body, message):
    with pytest.raises(InputError, match=f"must return True for foreground.*{message}"):
        load(body, compiled).start(2, 5).apply_many(FRAMES)


def test_print_works_uncompiled(load, capsys):
    load("print(t, x.red)", compiled=False).start(1, 1).apply_many(FRAMES[:2, :1, :1])
    assert capsys.readouterr().out.split() == ["0", f"{FRAMES[0, 0, 0, 0]}.0", "1", f"{FRAMES[1, 0, 0, 0]}.0"]


CELL = """\
%time
from mogstudio import Colour, Parameter, Rule, register

class Pixel:
    mean: Colour

@register
class Last(Rule):
    name = "last"
    parameters = (Parameter("S", 15.0, 0, 100),)

    def update(self, pixel: Pixel, x, t):
        changed = t > 0 and any(abs(each) > self.S * FACTOR for each in x - pixel.mean)
        pixel.mean = x
        return changed
"""


def test_a_class_in_a_notebook_cell_with_state_that_is_no_mixture(monkeypatch):
    def run_cell(name, source, factor):
        monkeypatch.setitem(linecache.cache, name, (len(source), None, source.splitlines(True), name))
        exec(compile(source.replace("%time", ""), name, "exec"), {"__name__": "__main__", "FACTOR": factor})
        return Recipe.of("last")

    first, second = run_cell("<cell 1>", CELL, 1), run_cell("<cell 2>", CELL, 2)
    with pytest.raises(InputError, match="line 14: Unknown field 'maen'"):
        run_cell("<cell 3>", CELL.replace("pixel.mean = x", "pixel.maen = x"), 2)
    assert first != second == Recipe.of("last")
    for recipe, limit in ((first, 15), (second, 30)):
        model = recipe.start(2, 5)
        assert np.array_equal(
            model.apply_many(FRAMES), mogstudio.create("frame-difference", S=limit).apply_many(FRAMES)
        )
        assert np.array_equal(model.background(), FRAMES[-1])
    trace = first.method.trace_pixel(FRAMES[:, 0, 0], first.params)
    assert np.array_equal(trace.means[:, 0], FRAMES[:, 0, 0])
    assert trace.why(0) == "Background: the rule says so. Line 15 returns False."


def test_a_subclass_of_a_rule_can_change_one_function():
    class Blind(mogstudio.find_method("kde")):
        name = "blind"

        def is_unlikely(self, pixel, x):
            return x.red < 128 and super().is_unlikely(pixel, x)

    expected = mogstudio.create("kde").apply_many(FRAMES) * (FRAMES[..., 0] < 128)
    assert expected.any()
    assert np.array_equal(mogstudio.create(Blind).apply_many(FRAMES), expected)


@pytest.mark.parametrize("name", ["shimada", "singh", "zivkovic", "kde"])
def test_blocks_threads_copies_subsets_and_traces_agree(name):
    frames, recipe, before = busy_clip(40, 70, 131), Recipe.of(name), threads.thread_count()
    try:
        threads.set_thread_count(3)
        whole = recipe.start(70, 131, frames[-1])
        masks = whole.apply_many(frames)
    finally:
        threads.set_thread_count(before)
    subset = np.ascontiguousarray(frames[:, ::3, ::5])
    model = recipe.start(*subset.shape[1:3], subset[-1])
    assert np.array_equal([model.apply(frame) for frame in subset[:9]], masks[:9, ::3, ::5])
    twins = model.copy(), pickle.loads(pickle.dumps(model))
    model.apply(255 - subset[0])
    assert all(np.array_equal(twin.apply_many(subset[9:]), masks[9:, ::3, ::5]) for twin in twins)
    assert tuple(whole.maps()) == whole.map_names
    for y, x in ((0, 1), (69, 130)):
        trace = recipe.method.trace_pixel(frames[:, y, x], recipe.params, frames[-1, y, x])
        assert np.array_equal(trace.foreground, masks[:, y, x] == 255)
        for part, values in vars(whole.mixture(x, y)).items():
            assert np.array_equal(values, getattr(trace.mixture(39), part))
        for index in range(0, 40, 3):
            assert trace.why(index).startswith("Foreground: " if trace.foreground[index] else "Background: ")
            assert trace.arithmetic(index)


def test_a_rule_runs_on_a_dask_worker_that_has_no_file(tmp_path):
    distributed = pytest.importorskip("distributed")
    path = mogstudio.new_method("mine", "running-average", tmp_path / "mine.py")
    mogstudio.load_plugin(path)
    path.unlink()
    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None, "scheduler_port": 0}
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, scheduler_kwargs=quiet, **local) as cluster:
        there, here = (
            mogstudio.score("demo:", "mine", scope=mogstudio.Scope(last=9), scheduler=address).rows[0]
            for address in (cluster.scheduler_address, None)
        )
    assert there["fp"] == here["fp"]
    assert there["tn"] == here["tn"] > 0


def test_a_loop_that_keeps_sorting_is_stopped(load):
    body = (
        "for c in cs:\n    pixel.steps += 1\n    c.weight = -pixel.steps\n    cs.sort(key=lambda c: c.weight)"
    )
    with pytest.raises(InputError, match=f"line {LINE + 3}: .*keeps sorting"):
        load(body).start(2, 5).apply_many(FRAMES)


def test_a_function_of_the_rule_may_not_take_one_of_the_studios_names():
    with pytest.raises(InputError, match="uses the name background"):

        class Clash(mogstudio.find_method("kde")):
            def background(self, pixel):
                return True
