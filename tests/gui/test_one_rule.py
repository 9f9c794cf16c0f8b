"""A mask is a function of (clip, scope, method, parameters, frame), whichever way it is asked for."""

from random import Random

import numpy as np
import pytest
import tifffile

import mogstudio
from mogstudio import CleanStart, Experiment, Pane, Recipe, Scope
from mogstudio.cli import main
from mogstudio.methods.registry import method_names
from mogstudio.publishing.snippets import as_command
from tests.clips import making
from tests.footage import HEIGHT, WIDTH, read_masks, same_masks, square_scene, write_cdnet
from tests.shell import shell_words

LENGTH = 36


def stack(path, frames, **options):
    tifffile.imwrite(path, frames, **options)
    return path


def array_file(path, frames):
    np.save(path, frames)
    return path


SOURCES = {
    "png": lambda folder, frames: write_cdnet(folder / "clip", LENGTH),
    "jpeg": lambda folder, frames: write_cdnet(folder / "clip", LENGTH, suffix="jpg"),
    "grey, with gaps": lambda folder, frames: making.save_all(
        folder / "clip", "f{}.png", range(0, 3 * LENGTH, 3), lambda number: frames[number // 3], "L"
    ),
    "h264": lambda folder, frames: making.video(folder / "clip.mp4", list(frames)),
    "turned h264": lambda folder, frames: making.video(folder / "clip.mp4", list(frames), rotation=90),
    "mjpeg": lambda folder, frames: making.video(folder / "clip.avi", list(frames), "mjpeg", "yuvj420p"),
    "uneven times": lambda folder, frames: making.video(
        folder / "clip.mkv", list(frames), times=[index + index // 5 for index in range(LENGTH)]
    ),
    "16-bit stack": lambda folder, frames: stack(
        folder / "clip.tif", 900 + 7 * frames[..., 0].astype(np.uint16), imagej=True, metadata={"axes": "TYX"}
    ),
    "npy": lambda folder, frames: array_file(folder / "clip.npy", frames),
}
FILTERS = {"grey": True, "blur": 0.8, "temporal": 3, "median": 3, "closing": 3, "min_blob": 5}


def random_scope(random, numbers):
    side = min(WIDTH, HEIGHT)
    start = random.choice([None, CleanStart("median"), CleanStart("frames", numbers[0], numbers[8])])
    return Scope(
        first=random.choice([None, numbers[random.randrange(6)]]),
        last=random.choice([None, numbers[-random.randrange(1, 6)]]),
        step=random.choice([1, 1, 2]),
        crop=random.choice([None, (random.randrange(5), random.randrange(5), side - 5, side - 7)]),
        scale=random.choice([1.0, 0.5, 0.7]),
        ignore=random.choice([(), (((0, 0), (30.5, 0), (0, 35)),)]),
        start_from=start,
    )


@pytest.mark.parametrize("seed", range(2 * len(SOURCES)))
def test_the_window_python_the_command_line_and_a_pack_give_equal_masks(studio, tmp_path, monkeypatch, seed):
    monkeypatch.chdir(tmp_path)
    random, methods = Random(seed), method_names()
    path = list(SOURCES.values())[seed % len(SOURCES)](tmp_path, square_scene(LENGTH)[0])
    scope = random_scope(random, mogstudio.open_clip(path).numbers)
    filters = dict(random.sample(sorted(FILTERS.items()), random.randrange(3)))
    recipe = Recipe.of(list(methods)[seed % len(methods)], filters)
    experiment = Experiment(str(path), scope=scope, panes=(Pane(recipe),))
    expected = dict(mogstudio.masks(mogstudio.open_clip(path), recipe, scope=scope))

    assert main(shell_words(as_command(experiment))[1:]) == 0
    assert same_masks(read_masks(tmp_path / "masks" / recipe.name), expected)

    mogstudio.save_experiment(experiment, "saved.toml")
    assert main(["pack", "saved.toml", "--out", "packed.zip"]) == 0
    assert same_masks(mogstudio.masks("packed.zip", recipe), expected)

    studio.open(tmp_path / "saved.toml")
    for number in random.sample(sorted(expected), 3):
        studio.session.seek_number(number)
        studio.settle()
        np.testing.assert_array_equal(studio.session.display.view.results[0].mask, expected[number])
