"""Small clips with exact truth for tests of scores, experiments and the command line."""

import cv2
import numpy as np
import pytest

from mogstudio.clips.readers.arrays import ArrayClip

WIDTH, HEIGHT, SIDE = 64, 48, 10

PLUGIN = """
import numpy as np
import mogstudio

class Bright(mogstudio.Method):
    name = "bright"
    parameters = (mogstudio.Parameter("level", 200, 0, 255),)

    def apply(self, frame):
        return frame[..., 0] > self.params["level"]
"""


def corner(index):
    """Where the square is. It is there from the first frame."""
    return 8 + index % 40, 12 + index % 40 // 3


def square_scene(length=40, seed=0):
    """Frames and truths of a bright square that crosses a noisy, textured ground."""
    random = np.random.default_rng(seed)
    ground = random.integers(40, 120, (HEIGHT, WIDTH, 3))
    frames = (ground + random.normal(0, 5, (length, HEIGHT, WIDTH, 3))).clip(0, 255).astype(np.uint8)
    truths = np.zeros((length, HEIGHT, WIDTH), np.uint8)
    for index in range(length):
        x, y = corner(index)
        frames[index, y : y + SIDE, x : x + SIDE] = 230, 200, 60
        truths[index, y : y + SIDE, x : x + SIDE] = 255
    return frames, truths


def square_clip(length=40, seed=0, labelled=None, name="square"):
    frames, truths = square_scene(length, seed)
    return ArrayClip(frames, {index: truths[index] for index in labelled or range(length)}, name)


def write_cdnet(folder, length=40, seed=0, suffix="png"):
    """The square scene as a CDnet video, numbered from 1 and scored from frame 6."""
    for name in ("input", "groundtruth"):
        (folder / name).mkdir(parents=True)
    for number, (frame, truth) in enumerate(zip(*square_scene(length, seed), strict=True), 1):
        cv2.imencode(f".{suffix}", frame[..., ::-1])[1].tofile(folder / "input" / f"in{number:06d}.{suffix}")
        cv2.imencode(".png", truth)[1].tofile(folder / "groundtruth" / f"gt{number:06d}.png")
    (folder / "temporalROI.txt").write_text(f"6 {length}")
    return folder


def read_masks(folder):
    """By frame number."""
    files = sorted(folder.glob("bin*.png"))
    return {
        int(file.stem[3:]): cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_UNCHANGED) for file in files
    }


def same_masks(some, others):
    some, others = dict(some), dict(others)
    lit = any(mask.any() for mask in some.values())
    return lit and some.keys() == others.keys() and all(np.array_equal(some[n], others[n]) for n in some)


def counts_of(rows):
    return [(row["tp"], row["fp"], row["fn"], row["tn"]) for row in rows]


@pytest.fixture(autouse=True)
def workplace(tmp_path, user_folders, monkeypatch):
    """An empty working folder. Returns the user's folder."""
    monkeypatch.chdir(tmp_path)
    return user_folders


@pytest.fixture
def video(tmp_path):
    return write_cdnet(tmp_path / "square")


@pytest.fixture
def dataset(tmp_path):
    for seed, place in enumerate(("indoor/hall", "indoor/lab", "outdoor/yard")):
        write_cdnet(tmp_path / "dataset" / place, 20 + 5 * seed, seed)
    return tmp_path / "dataset"


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """The file of a plugin, which is forgotten again after the test."""
    from mogstudio.methods import plugins, registry

    monkeypatch.setattr(registry, "_METHODS", dict(registry._METHODS))
    monkeypatch.setattr(plugins, "_loaded", {})
    (tmp_path / "bright.py").write_text(PLUGIN)
    return tmp_path / "bright.py"
