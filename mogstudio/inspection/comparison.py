"""Two methods on one clip: how many labels differ, and where they first differ by more than rounding.

## Comparing two methods

Two methods differ at a pixel when the label, the number of components or the background set differs. They
also differ when a weight differs by over 0.2 % + 0.0001, a mean by over 0.05 levels, or a σ by over 0.5 % +
0.01 levels. Models are compared for the three mixtures and for rules that see only their own pixel. Other
methods are compared by their labels alone, so give them enough frames for a change to show. Models are
compared at least every 32 frames, so a difference that changes no label and is gone by then is missed.

Two programs round differently, so they sometimes decide a close case differently. A difference counts as
rounding if changing one parameter by up to 0.003 % undoes it, or if two components were tied in w/σ. Even
then the methods agree only if at most 0.2 % of the foreground's labels differ.
"""

import textwrap
from dataclasses import asdict, dataclass, field
from itertools import zip_longest

import numpy as np

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Pixel, Progress, no_progress
from mogstudio.inspection.partings import TOLERANCES, differences, label_partings, partings, states_differ
from mogstudio.inspection.pixel_trace import traces_at
from mogstudio.methods.guard import naming_the_update
from mogstudio.methods.readings import Mixture
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.subset import SubsetRun, exact_on_subsets, gather, seen_blocks

ROUNDING_SHARE = 0.002
"""The most labels that rounding may change, as a share of the foreground."""
GATES, ORDER = "the gates", "the order of the components"
_MOST_SUSPECTS = 8192
_FRAMES_BETWEEN_CHECKS = 32
_SUBSET_BYTES = 128 << 20
_NEVER = np.iinfo(np.int32).max
_PARTS = {
    "components": "the number of components",
    "weights": "the weights",
    "means": "the means",
    "sigmas": "σ",
    "in_background": "the background set",
}
_SAMPLE_PARTS = {
    "components": "the number of samples",
    "means": "the samples",
    "in_background": "the matches",
}


@dataclass(frozen=True, eq=False)
class Side:
    """What one method made of the pixel at the frame where the two part."""

    foreground: bool
    reason: str = ""
    before: Mixture | None = None
    after: Mixture | None = None
    """None for a method whose model can't be read."""
    state: dict[str, float] = field(default_factory=dict)
    """For a model of samples: the pixel's other numbers after the frame."""
    keeps_samples: bool = False
    orders: tuple[list[int], list[int]] = ([], [])
    """The components' numbers, likeliest first, before the frame and after it."""


@dataclass(frozen=True, eq=False)
class Parting:
    index: int
    """Of the frame, in the scoped clip."""
    frame: int
    """The frame's own number."""
    pixel: Pixel
    """In the source's coordinates."""
    value: tuple[int, ...]
    what: list[str]
    """What differs, in words."""
    sides: tuple[Side, Side]


@dataclass(frozen=True, eq=False)
class Comparison:
    names: tuple[str, str]
    labels: int
    foreground: int
    """The labels that are foreground for either method."""
    differing: int
    parting: Parting | None
    """None if they agree."""

    @property
    def agree(self) -> bool:
        return self.parting is None

    @property
    def share(self) -> float:
        """Of all labels."""
        return self.differing / max(self.labels, 1)

    @property
    def foreground_share(self) -> float:
        return self.differing / max(self.foreground, 1)

    def as_dict(self) -> dict[str, object]:
        """For JSON."""

        def plain(pairs: list[tuple[str, object]]) -> dict[str, object]:
            return {name: each.tolist() if isinstance(each, np.ndarray) else each for name, each in pairs}

        shares = {"share": self.share, "foreground_share": self.foreground_share}
        return {"agree": self.agree, **shares, **asdict(self, dict_factory=plain)}

    def __str__(self) -> str:
        agreement = "agree, up to rounding" if self.differing else "agree"
        lines = [f"{' and '.join(self.names)} {agreement if self.agree else 'differ'}."]
        lines.append(
            f"{self.differing:,} of {self.labels:,} labels differ: {100 * self.share:.3g} % of all, "
            f"and {100 * self.foreground_share:.3g} % of the foreground."
        )
        if parting := self.parting:
            place = f"frame {parting.frame}, pixel {parting.pixel}, whose value is {parting.value}"
            lines += [f"They first differ at {place}.", f"What differs: {', '.join(parting.what)}.", ""]
            left, right = (_column(name, side) for name, side in zip(self.names, parting.sides, strict=True))
            width = max(map(len, left)) + 4
            lines += [f"{a:<{width}}{b}".rstrip() for a, b in zip_longest(left, right, fillvalue="")]
        return "\n".join(lines)


def _column(name: str, side: Side) -> list[str]:
    lines = [name, f"label: {'foreground' if side.foreground else 'background'}"]
    if side.keeps_samples and side.after is not None:
        matched = np.flatnonzero(side.after.in_background)
        lines += textwrap.wrap(side.reason.partition(": ")[2], 45)
        lines.append(f"it matches {len(matched)} of {len(side.after)} samples")
        lines += [f"  {slot + 1}. ({_numbers((side.before or side.after).means[slot])})" for slot in matched]
        return [*lines, "after the frame:", *(f"  {name} = {each:.5g}" for name, each in side.state.items())]
    for when, mixture, order in zip(("before", "after"), (side.before, side.after), side.orders, strict=True):
        if mixture is not None:
            lines.append(f"{when} the frame, in the order {', '.join(map(str, order))}:")
            for slot in range(len(mixture)):
                mean, sigma = _numbers(mixture.means[slot]), _numbers(mixture.sigmas[slot])
                member = ", in B" if mixture.in_background[slot] else ""
                lines.append(f"  {slot + 1}. w = {mixture.weights[slot]:.5g}{member}")
                lines += [f"     μ = ({mean})", f"     σ = ({sigma})"]
                lines.append(f"     gate = ({_numbers(mixture.gates[slot])})")
    return lines


def _numbers(values: Array) -> str:
    return ", ".join(f"{each:.5g}" for each in values)


def compare_recipes(
    clip: ScopedClip, first: Recipe, second: Recipe, progress: Progress = no_progress
) -> Comparison:
    scan = _Scan(clip, (first, second), progress)
    in_model = scan.first_real_parting()
    if not in_model and scan.differing > ROUNDING_SHARE * scan.foreground:
        in_model = scan.first_label_parting()  # too many to be rounding
    earliest = min(filter(None, (in_model, scan.after_model)), default=None)
    parting = scan.describe(*earliest, after_model=earliest != in_model) if earliest else None
    names = first.name, second.name
    if first.name == second.name:
        names = f"{first.name} (A)", f"{first.name} (B)"
    return Comparison(names, len(clip) * int(scan.counted.sum()), scan.foreground, scan.differing, parting)


def _causes(a: Side, b: Side) -> list[str]:
    """What tells two equal models apart, and so explains why they went on differently."""
    causes = []
    if a.before and b.before and len(a.before) == len(b.before) and not (a.keeps_samples or b.keeps_samples):
        gates = a.before.gates, b.before.gates
        if all(each.any() for each in gates) and not np.allclose(*gates, *TOLERANCES["sigmas"]):
            causes.append(GATES)
        if a.orders[0] != b.orders[0]:
            causes.append(ORDER)
    return causes


class _Scan:
    """One pass of both methods. It counts labels, and notes the block of frames in which each pixel parts."""

    def __init__(self, clip: ScopedClip, recipes: tuple[Recipe, Recipe], progress: Progress) -> None:
        self._clip, self._recipes, self._progress = clip, recipes, progress
        size = clip.height * clip.width
        self.counted = np.ones(size, bool) if clip.ignored is None else ~clip.ignored.ravel()
        self.foreground = self.differing = 0
        self.first_label = np.full(size, _NEVER)
        """The first frame at which each pixel's raw labels differ."""
        self.first_label_of_a = np.zeros(size, bool)
        self.after_model: tuple[int, int] | None = None
        """The first frame and pixel at which equal raw masks were finished differently."""
        self.after_model_of_a = False
        self._suspects = np.zeros(size, bool)
        self._frames: list[int] = []
        models = [
            recipe.start(clip.height, clip.width, clip.starting_background(), clip.ignored)
            for recipe in recipes
        ]
        checked = 0
        for start, seen in seen_blocks(clip, [each.params for each in recipes], len(clip), progress):
            with naming_the_update(clip):
                raw = [model.apply_many(frames) for model, frames in zip(models, seen, strict=True)]
            for offset in range(len(seen[0])):
                self._count(start + offset, [each[offset] for each in seen], [each[offset] for each in raw])
            # Reading both models costs more than many frames do, and large frames come in short blocks.
            stop = start + len(seen[0])
            if stop < len(clip) and stop + len(seen[0]) - checked <= min(checked, _FRAMES_BETWEEN_CHECKS):
                continue
            if self._suspects.sum() < _MOST_SUSPECTS:
                apart = (self.first_label < _NEVER) | states_differ(*models)
                if (new := apart & self.counted & ~self._suspects).any():
                    self._suspects |= new
                    self._frames += range(checked, stop)
            checked = stop

    def _count(self, index: int, seen: list[Array], raw: list[Array]) -> None:
        a, b = (
            recipe.finish(frame, mask, self._clip.ignored).ravel()
            for recipe, frame, mask in zip(self._recipes, seen, raw, strict=True)
        )
        self.foreground += int(np.count_nonzero(a | b))
        self.differing += int(np.count_nonzero(a != b))
        of_a, of_b = (mask.ravel() == 255 for mask in raw)
        (places,) = np.nonzero((of_a != of_b) & self.counted)
        new = places[self.first_label[places] == _NEVER]
        self.first_label[new], self.first_label_of_a[new] = index, of_a[new]
        if not len(places) and not self.after_model and (a != b).any():
            place = int((a != b).argmax())
            self.after_model, self.after_model_of_a = (index, place), bool(a[place])

    def first_label_parting(self) -> tuple[int, int]:
        """The first frame and pixel at which the raw labels differ."""
        return int(self.first_label.min()), int(self.first_label.argmin())

    def first_real_parting(self) -> tuple[int, int] | None:
        """The first frame and pixel at which the models part by more than rounding."""
        recipes = [recipe for recipe in self._recipes if exact_on_subsets(recipe.method)]
        # States can be compared frame by frame only if both methods can replay the suspects.
        suspects = self._suspects if len(recipes) == 2 else self._suspects & (self.first_label < _NEVER)
        if not suspects.any():
            return None
        if not recipes:
            return self.first_label_parting()
        places, stop = np.flatnonzero(suspects), self._frames[-1] + 1
        places = places[:: 1 + 6 * len(places) * stop // _SUBSET_BYTES]
        subsets = gather(self._clip, places[None], [each.params for each in recipes], stop, self._progress)
        run, *others = map(SubsetRun, subsets, recipes)
        found = (
            partings(run, others[0], self._frames)
            if others
            else label_partings(run, self.first_label[places])
        )
        for index, place, rounding in found:
            self._progress(index, stop)
            if not rounding:
                return index, int(places[place])
        return None

    def describe(self, index: int, place: int, after_model: bool) -> Parting:
        clip = self._clip
        y, x = divmod(place, clip.width)
        readable = [recipe for recipe in self._recipes if recipe.method.readable]
        traces = traces_at(clip, readable, (x, y), index + 1) if readable else []

        def side(recipe: Recipe, foreground: bool) -> Side:
            if recipe not in readable:
                return Side(foreground)
            trace = traces[readable.index(recipe)]
            label = foreground if after_model else bool(trace.foreground[index])
            before, samples = trace.mixture(index - 1) if index else None, recipe.method.keeps_samples
            state = {name: float(each[index]) for name, each in trace.state.items() if samples}
            earlier, later = ((trace.order(row) + 1).tolist() for row in (max(index - 1, 0), index))
            return Side(
                label, trace.why(index), before, trace.mixture(index), state, samples, (earlier, later)
            )

        of_a = self.after_model_of_a if after_model else bool(self.first_label_of_a[place])
        a, b = map(side, self._recipes, (of_a, not of_a))
        what = [] if after_model else _causes(a, b)
        if a.foreground != b.foreground:
            what.append("the label, after smoothing or a filter" if after_model else "the label")
        if a.after is not None and b.after is not None:
            parts = differences((np.array([len(a.after)]), a.after), (np.array([len(b.after)]), b.after))
            words = _SAMPLE_PARTS if a.keeps_samples and b.keeps_samples else _PARTS
            what += [words[part] for part, flags in parts.items() if flags[0] and part in words]
            if what == [_PARTS["in_background"]] and a.orders[1] != b.orders[1]:
                what.insert(0, ORDER)
        what += [name for name, each in a.state.items() if not np.isclose(each, b.state.get(name, each))]
        value = tuple(clip.read(index, index + 1)[0, y, x].tolist())
        return Parting(index, clip.number(index), clip.source_pixel(x, y), value, what, (a, b))
