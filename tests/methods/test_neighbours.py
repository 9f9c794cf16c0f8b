"""Rules that see their neighbours: against NumPy, and the same however they are run."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import mogstudio
from mogstudio import ArrayClip, ByteColour, Colour, InputError, Place, Recipe, Rule, Word, hamming
from mogstudio.inspection.line_trace import trace_update
from mogstudio.methods import registry, threads
from mogstudio.methods.guard import FailedUpdate
from mogstudio.methods.rule_compiler import pixels

IMPORTS = "import numpy as np\nfrom mogstudio import *\n"


@pytest.fixture(autouse=True)
def small_tiles(monkeypatch):
    """So that a tiny frame has many tiles, whose ends fall inside rows."""
    monkeypatch.setattr(pixels, "_TILE", 17)
    monkeypatch.setattr(registry, "_METHODS", dict(registry._METHODS))


def footage(count=12, height=9, width=11):
    rng = np.random.default_rng(5)
    frames = rng.integers(60, 200, (height, width, 3)) + rng.integers(-6, 7, (count, height, width, 3))
    for index in range(3, count):
        frames[index, 2:7, index - 3 : index + 1] = rng.integers(0, 256, 3)
    return frames.astype(np.uint8)


def shifted(plane, across, down):
    rows, columns = (np.arange(size) for size in plane.shape[:2])
    return plane[(rows + down).clip(0, rows[-1])][:, (columns + across).clip(0, columns[-1])]


class State:
    last: ByteColour
    age: Word


class Here(Place):
    level: float
    mean: float


class Everything(Rule):
    name = "everything"

    def before_pixels(self, planes, t):
        planes.level = planes.colour[..., 1] / 2
        planes.mean = planes.level.mean()

    def update(self, pixel: State, x: Colour, t: int, here: Here) -> bool:
        pixel.last = x
        pixel.age = here.near(0, -1).pixel.age + here.column + 2 * here.row
        changed = here.near(2, -1).colour.red > here.near(-1, 1).pixel.last.red
        bright = here.near(0, 3).level > here.mean
        odd = pixel.age.bit_count() % 2 == 1
        return changed ^ bright ^ odd ^ here.near(1, 0).foreground ^ here.final

    def after_pixels(self, planes, mask, t):
        return mask[::-1]


def everything_in_numpy(frames):
    rows, columns = np.indices(frames.shape[1:3])
    last, age, raw, final = np.zeros_like(frames[0]), 0 * rows, rows < 0, rows < 0
    for frame in frames:
        age = shifted(age, 0, -1) + columns + 2 * rows
        changed = shifted(frame, 2, -1)[..., 0] > shifted(last, -1, 1)[..., 0]
        bright = shifted(frame, 0, 3)[..., 1] / 2 > (frame[..., 1] / 2).mean()
        raw = changed ^ bright ^ (np.bitwise_count(age) % 2 == 1) ^ shifted(raw, 1, 0) ^ final
        last, final = frame, raw[::-1]
        yield final


def uncompiled(method):
    return type("Slow", (method,), {"name": "slow", "compiled": False, "__module__": __name__})


@pytest.mark.parametrize("method", [Everything, uncompiled(Everything)])
@pytest.mark.parametrize("shape", [(9, 11), (1, 1), (2, 40)])
def test_a_place_reads_what_numpy_does_up_to_the_edges(method, shape):
    frames = footage(8, *shape)
    masks = Recipe.of(method).start(*shape).apply_many(frames)
    assert np.array_equal(masks == 255, list(everything_in_numpy(frames)))


def load(tmp_path, source):
    (tmp_path / "mine.py").write_text(IMPORTS + source, encoding="utf-8")
    return mogstudio.find_method(mogstudio.load_plugin(tmp_path / "mine.py")[0])


MIXTURE = """
class Component:
    mean: Colour
class Pixel:
    components: Components[Component]
class Mine(Rule):
    name = "mine"
    def update(self, pixel: Pixel, x, t, here: Place):
        other = here.near(int(3 * here.random()) - 1, 1).pixel
        known = any(max(abs(c.mean - x)) < 70 for c in other.components)
        if len(pixel.components) == 3:
            pixel.components.remove(pixel.components[0])
        if here.random() < 0.6:
            pixel.components.add(mean=other.components[-1].mean if len(other.components) == 3 else x)
        return not known
"""


@pytest.mark.parametrize("kind", ["subsense", "mixture"])
def test_the_masks_do_not_depend_on_how_it_is_run(kind, tmp_path):
    method = load(tmp_path, MIXTURE) if kind == "mixture" else mogstudio.find_method(kind)
    frames, recipe, before = footage(), Recipe.of(method), threads.thread_count()
    try:
        threads.set_thread_count(3)
        whole = recipe.start(9, 11)
        masks = whole.apply_many(frames)
        threads.set_thread_count(1)
        model = recipe.start(9, 11)
        assert np.array_equal([model.apply(frame) for frame in frames[:5]], masks[:5])
    finally:
        threads.set_thread_count(before)
    assert 0 < masks.mean() < 255
    checkpoint, thawed = model.copy(), pickle.loads(pickle.dumps(model))
    model.apply_many(255 - frames)
    slow = type(
        "Slow",
        (method.__mro__[kind == "mixture"],),
        {"name": "slow", "compiled": False, "__module__": __name__},
    )
    others = [(checkpoint, 5), (thawed, 5), (Recipe.of(slow).start(9, 11), 0)]
    for other, first in others:
        assert np.array_equal(other.apply_many(frames[first:]), masks[first:])
        everywhere = np.arange(99)
        assert np.array_equal(other.mixtures_at(everywhere)[1].means, whole.mixtures_at(everywhere)[1].means)
        assert all(
            np.array_equal(other.maps()[name].values, each.values) for name, each in whole.maps().items()
        )


def test_random_numbers_differ_by_seed_position_frame_and_call(tmp_path):
    load(
        tmp_path,
        """
class Pixel:
    first: float
    second: float
class Mine(Rule):
    name = "mine"
    def update(self, pixel: Pixel, x, t, here: Place):
        pixel.first, pixel.second = here.random(), here.near(1, 0).random()
        return False
""",
    )
    numbers = []
    for seed in (0, 1):
        model = mogstudio.create("mine", seed=seed)
        for _ in range(2):
            model.apply(np.zeros((40, 50), np.uint8))
            numbers += [each.values.ravel() for each in model.maps().values()]
    assert len(np.unique(numbers)) == np.size(numbers)
    assert abs(np.mean(numbers) - 0.5) < 0.01
    shifts = [np.roll(numbers[0], 1), np.roll(numbers[0], 50)]
    assert np.abs(np.corrcoef([*numbers, *shifts]) - np.eye(10)).max() < 0.08


def rule_with(line, step="pass"):
    return f"""
class Pixel:
    small: Byte
    colour: ByteColour
    recent: list[int] = [0] * 40
class Here(Place):
    level: float
class Mine(Rule):
    name = "mine"
    def before_pixels(self, planes, t):
        {step}
    def update(self, pixel: Pixel, x, t, here: Here):
        {line}
        return False
"""


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize(
    ("line", "step", "words"),
    [
        ("here.near(1, 0).pixel.small = 1", "pass", "only its own pixel"),
        ("here.near(1, 0).pixel.recent[0] = 1", "pass", "only its own pixel"),
        ("here.level = 1.0", "pass", "only its own pixel"),
        ("pixel.small = 256", "pass", "from 0 to 255, not 256"),
        ("pixel.colour = x + 0.5", "pass", "whole numbers from 0 to 255"),
        ("y = here.levle", "pass", "Did you mean 'level'"),
        ("y = here.near(0.5, 0).level", "pass", "two whole numbers"),
        ("pass", "planes.level = np.zeros(3)", r"shape \(3,\)"),
        ("pass", "planes.level = np.nan", "can't hold nan"),
    ],
)
def test_a_mistake_is_named(tmp_path, compiled, line, step, words):
    with pytest.raises(InputError, match=words):
        load(tmp_path, rule_with(line, step) + f"    compiled = {compiled}\n")
        mogstudio.create("mine").apply_many(footage())


def test_a_failure_gives_the_first_update_that_failed(tmp_path):
    """The tile of the later frame's pixel runs first."""
    load(
        tmp_path,
        "class P:\n    a: float\nclass Mine(Rule):\n    name = 'mine'\n"
        "    def update(self, pixel: P, x, t):\n        return 1 / x.red > 1\n",
    )
    frames = footage().clip(1)
    frames[7, 0, 0] = frames[4, 8, 3] = frames[4, 8, 9] = 0
    with pytest.raises(InputError, match="ZeroDivisionError") as failure:
        mogstudio.create("mine").apply_many(frames)
    assert failure.value.update == FailedUpdate((3, 8), 4)


def test_one_update_can_be_followed_with_what_it_read():
    frames, model = footage(), Recipe.of("subsense").start(9, 11)
    model.apply_many(frames[:6])
    lines = trace_update(model, frames[6], 5, 4)
    assert lines.reads["here(-2, 2).colour"] == "({}, {}, {})".format(*frames[6, 6, 3])
    assert any(step.title == "Label" for step in lines.steps)
    model.apply(frames[6])
    assert float(lines.after.pixel["T"]) == pytest.approx(model.maps()["T"].values[4, 5], 1e-4)


def test_a_trace_has_the_samples_that_matched_and_every_number():
    frames = footage()
    trace = mogstudio.trace(ArrayClip(frames), "subsense", 9, 8)
    model = mogstudio.create("subsense")
    for index, frame in enumerate(frames):
        assert trace.foreground[index] == (model.apply(frame)[8, 9] == 255)
        assert trace.state["R"][index] == model.maps()["R"].values[8, 9]
        assert trace.why(index).startswith("Foreground: " if trace.foreground[index] else "Background: ")
    assert (trace.k == 50).all() and trace.b.max() == 2


def test_hamming():
    assert hamming(0b1011, 0b0110) == 3
    assert tuple(hamming(Colour(1, 3, 65535), 0)) == (1, 2, 16)


def test_a_plugin_may_be_called_subsense(tmp_path):
    built_in = Recipe.of("subsense")
    mine = load(tmp_path, rule_with("pass").replace('"mine"', '"subsense"'))
    assert Recipe.of("subsense").method is mine and built_in.method.keeps_samples
    panes = (mogstudio.Pane(built_in), mogstudio.Pane(Recipe.of("subsense")))
    mogstudio.save_experiment(mogstudio.Experiment(panes=panes), tmp_path / "both.toml")
    reopened = mogstudio.load_experiment(tmp_path / "both.toml")
    assert [pane.recipe for pane in reopened.panes] == [pane.recipe for pane in panes]
    load(tmp_path, rule_with("pass"))
    assert Recipe.of("subsense") == built_in
    (tmp_path / "mine.py").unlink()
    with pytest.raises(InputError, match="isn't there"):
        mogstudio.load_experiment(tmp_path / "both.toml")


def test_the_manuals_texture_finds_an_object_in_the_backgrounds_colour(tmp_path):
    path = mogstudio.new_method("textured", "proposed", tmp_path / "textured.py")
    page = (Path(__file__).parents[2] / "docs/change-a-method.md").read_text(encoding="utf-8")
    source = path.read_text(encoding="utf-8")
    for hunk in re.findall(r"```diff\n(.*?)```", page, re.DOTALL)[1].split("@@\n"):
        old, new = ("".join(line[1:] for line in hunk.splitlines(True) if line[0] != sign) for sign in "+-")
        assert source.count(old) == 1
        source = source.replace(old, new)
    path.write_text(source, encoding="utf-8")
    mogstudio.load_plugin(path)
    frames = np.full((30, 20, 20), 100, np.uint8)
    frames[-1, 5:15, 5:15] = 93 + 14 * (np.indices((10, 10)).sum(axis=0) % 2)
    parent, copy = (mogstudio.create(name).apply_many(frames) for name in ("proposed", "textured"))
    assert not parent.any() and not copy[:-1].any()
    assert np.count_nonzero(copy[-1]) == np.count_nonzero(copy[-1, 5:15, 5:15]) >= 32
