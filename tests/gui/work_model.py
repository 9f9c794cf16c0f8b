"""A plain model of what a user has made, and the tiny clips that they made it on."""

import shutil
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

import mogstudio
from mogstudio.clips.scope import Scope
from mogstudio.clips.truth.label_store import LabelStore
from mogstudio.experiments.experiment import Experiment, Pane
from mogstudio.methods.recipe import Recipe

WIDTH, HEIGHT, NUMBERS = 32, 24, range(1, 13)


class PaneModel(NamedTuple):
    method: str
    values: tuple = ()
    label: str = ""

    def pane(self):
        return Pane(Recipe.of(self.method).with_values(dict(self.values)), self.label)


class Settings(NamedTuple):
    """A step of the history: the panes and marks to go back to."""

    panes: tuple
    marks: frozenset


class Stroke(NamedTuple):
    """A step of the history: a frame's labels as it left them, and those to go back to. None is no labels."""

    number: int
    left: object
    wanted: object


@dataclass
class Work:
    """What is shown of one clip."""

    marks: set = field(default_factory=set)
    """Bookmarks, which are numbers, pins, which are points, and regions, which are tuples of points."""
    labels: object = None
    """The key in `Model.labels` of those that count."""

    @property
    def regions(self):
        return tuple(sorted(mark for mark in self.marks if np.ndim(mark) == 2))


@dataclass
class View:
    """An experiment. A dataset's has several clips."""

    panes: tuple
    clip: str
    clips: dict

    @property
    def work(self):
        return self.clips[self.clip]

    @property
    def is_dataset(self):
        return len(self.clips) > 1


@dataclass
class Footage:
    """A clip, by the path under which the window knows it."""

    folder: Path
    """Its files. For a clip in a pack, a copy that was made with the pack."""
    frames: int
    """The seed of its frames. Labels belong to frames, wherever they lie, so it is their key too."""
    kept: set = field(default_factory=set)
    """The marks that must be there when the clip is opened by itself."""
    spare: set = field(default_factory=set)
    """Those that may be. Taking a mark out of an experiment file need not take it from the clip."""


class Model:
    def __init__(self, folder):
        self.footage = {}
        self.labels = {}
        """Painted frames by their numbers, for each key."""
        self.files = {}
        """The bytes of each saved file, pack and lesson."""
        self._folder, self._names, self._stores = folder, count(), {}

    def new_path(self, suffix=""):
        return self._folder / f"made{next(self._names)}{suffix}"

    def add_clip(self, folder, seed):
        for part in ("input", "groundtruth"):
            (folder / part).mkdir(parents=True)
        write_frames(folder, seed)
        write_truth(folder, seed)
        self.footage[str(folder)] = Footage(folder, seed)
        return str(folder)

    def frozen(self, clip):
        footage = self.footage[clip]
        return Footage(shutil.copytree(footage.folder, self.new_path()), footage.frames)

    def score(self, view, clip):
        """A row for each pane, from the model and the clip's files alone."""
        work = view.clips[clip]
        experiment = Experiment(
            str(self.footage[clip].folder),
            labels=self._store(self.labels.get(work.labels)),
            scope=Scope(ignore=work.regions),
            panes=tuple(each.pane() for each in view.panes),
        )
        return mogstudio.score(experiment).rows

    def _store(self, painted):
        if not painted:
            return None
        key = tuple((number, labels.tobytes()) for number, labels in painted.items())
        if key not in self._stores:
            self._stores[key] = store = LabelStore(self.new_path(), WIDTH, HEIGHT)
            for number, labels in painted.items():
                store.put(number, labels, done=True)
        return str(self._stores[key].folder)


def block(left, top):
    mask = np.zeros((HEIGHT, WIDTH), np.uint8)
    mask[top : top + 10, left : left + 8] = 255
    return mask


def write_frames(folder, seed):
    random = np.random.default_rng(seed)
    ground = random.integers(60, 160, (HEIGHT, WIDTH, 3))
    for number in NUMBERS:
        frame = ground + random.normal(0, 6, ground.shape)
        if number > 3:
            frame[block(2 * number - 4, 6) > 0] = random.normal((190, 120, 60), 15, (80, 3))
        _write(folder / "input" / f"in{number:06}.png", frame.clip(0, 255).astype(np.uint8))


def write_truth(folder, seed):
    random = np.random.default_rng(seed)
    for number in NUMBERS:
        mask = block(max(2 * number - random.integers(2, 7), 0), random.integers(3, 10))
        _write(folder / "groundtruth" / f"gt{number:06}.png", mask * (number > 3))


def write_roi(folder, seed):
    random = np.random.default_rng(seed)
    _write(folder / "ROI.bmp", 255 - block(random.integers(0, 24), random.integers(0, 14)))


def _write(path, image):
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())
