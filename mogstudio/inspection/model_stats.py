"""How many pixels have only one component, and how many are learning, through a clip. Or its maps' means."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress, no_progress
from mogstudio.methods.filters import preprocessing
from mogstudio.methods.guard import naming_the_update
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.frames import Feed, FrameStore
from mogstudio.replay.memory import Reservation

_MOST_COUNTS = 500


@dataclass(frozen=True, eq=False)
class ModelStats:
    """Shares of the pixels outside ignored regions, after each of the frames at `indices`."""

    indices: Array
    single: Array
    learning: Array | None
    """None for a method in which every pixel always learns."""
    counters: dict[str, int]
    means: dict[str, Array]
    """For a method without components, whose `single` is empty: the mean of each map."""


def measure_model(
    recipe: Recipe, clip: ScopedClip, frames: FrameStore, progress: Progress = no_progress
) -> ModelStats:
    """Run the model over the whole clip. Reading it costs more than a frame, so long clips are sampled."""
    model = recipe.start(clip.height, clip.width, clip.starting_background(), clip.ignored)
    method, feed = recipe.method, Feed(preprocessing(recipe.params))
    counted = np.s_[:] if clip.ignored is None else ~clip.ignored
    indices = np.unique(np.r_[0 : len(clip) : math.ceil(len(clip) / _MOST_COUNTS), len(clip) - 1])
    single, learning, seen = [], [], 0
    means = defaultdict(list)
    with Reservation(model.nbytes) as held, naming_the_update(clip):
        for index in indices:
            for block in frames.between(feed, seen, index + 1):
                progress(seen, len(clip))
                seen += len(model.apply_many(block))
            held.resize(model.nbytes)
            maps = model.maps()
            if method.count_map:
                single.append(_share(maps[method.count_map].values[counted] == 1))
            else:
                for name, each in maps.items():
                    means[name].append(
                        each.values[counted].sum(dtype=float) / max(each.values[counted].size, 1)
                    )
            if method.learning_map:
                learning.append(_share(maps[method.learning_map].values[counted]))
    arrays = {name: np.array(each) for name, each in means.items()}
    return ModelStats(
        indices, np.array(single), np.array(learning) if learning else None, model.counters(), arrays
    )


def _share(flags: Array) -> float:
    return np.count_nonzero(flags) / max(flags.size, 1)
