"""Trying settings on a sample of pixels, so that only the most promising need a pass over whole frames.

Nothing here depends on the machine or its memory, so a seed gives the same search everywhere.
The pixels come from an even grid. `estimates.py` draws by the truth, but held-out truth must not steer a
search.

## How trials are screened

To save time, trials are first scored on a sample of about 4,800 pixels, or more when the truth has little
foreground. The four best settings and the start then run on whole frames. The winner and every reported
figure come from those runs. All trials use whole frames if the frames are small, if the method looks at
neighbouring pixels, has its own `refine` or is a rule that isn't compiled, if a filter after the model is on,
if a filter or a compensation is searched, or if there are at most eight trials.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from mogstudio.common import Array, Progress, no_progress, share_of
from mogstudio.evaluation.counting import count_labels
from mogstudio.evaluation.metrics import COUNT_FIELDS
from mogstudio.evaluation.scores import Score, ScoredClip
from mogstudio.evaluation.search import Space
from mogstudio.evaluation.splits import Split
from mogstudio.methods.filters import FILTERS, Preprocessor, preprocessing
from mogstudio.methods.parameters import Params, Stage
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.threads import thread_count
from mogstudio.replay.memory import Reservation
from mogstudio.replay.stream import Stream
from mogstudio.replay.subset import Subset, for_grid, why_no_sample

FINALISTS = 4
_PIXELS = 4800
"""Of all clips together."""
_FOREGROUND = 20_000
"""True foreground labels in all clips' samples. Few truth frames or small objects take more pixels."""
_FEWEST_PIXELS = 600
_MOST_BYTES = 384 << 20
_MOST_SHARE = 1 / 4
"""A larger sample of a frame saves too little."""
_STEP = 256
"""Frames between calls of `progress`: a few milliseconds for a built-in method."""


class GridSample:
    """One pixel, drawn at random with a fixed seed, from each square of a grid. One thread may use it.

    These pixels get their exact raw labels. Smoothing needs neighbours, so it is applied to the grid as a
    small image, which is close to the truth.

    `stream` is a `scoring_stream` of the clip, whose frames may be decoded already.
    """

    def __init__(self, stream: Stream, pixels: int) -> None:
        self._stream, self.scoped = stream, stream.scoped
        height, width, ignored = self.scoped.height, self.scoped.width, self.scoped.ignored
        stride = self._stride = max(1, round(math.sqrt(height * width / pixels)))
        random = np.random.default_rng(0)
        tops, lefts = np.mgrid[:height:stride, :width:stride]
        rows = random.integers(tops, np.minimum(tops + stride, height))
        self._places = rows * width + random.integers(lefts, np.minimum(lefts + stride, width))
        self._ignored = None if ignored is None else ignored.ravel()[self._places]
        self._kept: dict[Params, Subset] = {}
        self._truths: dict[int, Array] = {}
        self._memory = Reservation()

    def score(self, recipes: Sequence[Recipe], progress: Progress = no_progress) -> list[Score]:
        """Each recipe's counts on the sample, for each of the clip's `truth_indices`."""
        models: dict[Params, dict[Recipe, list[Recipe]]] = defaultdict(lambda: defaultdict(list))
        for recipe in dict.fromkeys(recipes):
            if why := why_no_sample(recipe):
                raise ValueError(f"A sample can't score {recipe.name}: {why}.")
            models[preprocessing(recipe.params)][recipe.through(Stage.MODEL)].append(recipe)
        size = thread_count()
        batches = [
            (pre, list(alike.values())[first : first + size])
            for pre, alike in models.items()
            for first in range(0, len(alike), size)
        ]
        rows: dict[Recipe, list[tuple[int, ...]]] = {}
        for done, (pre, groups) in enumerate(batches):
            rows |= self._count(self._subset(pre, progress), groups, share_of(progress, done, len(batches)))
        return [Score(np.array(rows[recipe], np.int32).reshape(-1, COUNT_FIELDS), None) for recipe in recipes]

    def _count(
        self, subset: Subset, groups: list[list[Recipe]], progress: Progress
    ) -> dict[Recipe, list[tuple[int, ...]]]:
        """The recipes of each group share one model."""
        rows: dict[Recipe, list[tuple[int, ...]]] = {each: [] for group in groups for each in group}
        finishers = [[(for_grid(each, self._stride), rows[each]) for each in group] for group in groups]

        def count(position: int, first: int, raws: Array) -> None:
            for index, raw in enumerate(raws, first):
                if index in self._truths:
                    for small, found in finishers[position]:
                        mask = small.finish(subset.values[index], raw, self._ignored)
                        found.append(count_labels(mask, self._truths[index]).as_tuple())

        subset.replay([group[0] for group in groups], _STEP, count, progress)
        return rows

    def _subset(self, pre: Params, progress: Progress) -> Subset:
        """The sample of every frame as models see it. The last one asked for is kept."""
        if pre not in self._kept:
            self._kept, length, preprocess = {}, self._stream.length, Preprocessor(pre)
            self._memory.resize(4 * length * self._places.size)
            subset = Subset.empty(self.scoped, self._places, pre, length)
            for block in self._stream.blocks():
                progress(0, 0)
                assert block.frames is not None
                subset.fill(block.start, preprocess(block.frames))
                labelled = ((index, truth) for index, truth in block.truths.items() if truth is not None)
                self._truths |= {index: truth.ravel()[self._places] for index, truth in labelled}
            self._kept = {pre: subset}
        return self._kept[pre]


def can_screen(start: Recipe, space: Space, trials: int) -> bool:
    """Only the method's own values may be searched, since a filter or a compensation needs whole frames."""
    if why_no_sample(start) or any(each.name in space for each in FILTERS):
        return False
    stages = {each.stage for each in space.values()}
    return trials > 2 * FINALISTS and stages <= {Stage.MODEL, Stage.REFINE}


def sample_sizes(clips: Sequence[ScoredClip], split: Split, foreground: Sequence[Array]) -> dict[int, int]:
    """Pixels by a clip's position, for the clips worth sampling. `foreground` is each truth frame's."""
    tuning = split.parts if split.cross_validated else split.without(split.folds[0])
    positions = sorted({part.clip for part in tuning})
    shapes = {}
    for position in positions:
        with clips[position].opened() as scoped:
            shapes[position] = len(scoped), scoped.height * scoped.width
    sizes, room = {}, _MOST_BYTES
    for position, (length, area) in sorted(shapes.items(), key=lambda item: item[1]):
        found = sum(int(foreground[position][part.rows].sum()) for part in tuning if part.clip == position)
        pixels = max(max(_PIXELS, area * _FOREGROUND // max(found, 1)) // len(positions), _FEWEST_PIXELS)
        if pixels <= area * _MOST_SHARE and 4 * length * pixels <= room:
            sizes[position] = pixels
            room -= 4 * length * pixels
    return sizes


def finalists(trials: Sequence[tuple[Recipe, float]]) -> list[Recipe]:
    """The first trial, and the best of the others by their estimates."""
    first, *others = dict(trials).items()
    best = sorted(others, key=lambda trial: trial[1], reverse=True)[:FINALISTS]
    return [recipe for recipe, _ in (first, *best)]
