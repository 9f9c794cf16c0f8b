"""Two methods on one clip: how many labels differ, and where they first part by more than rounding."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import zip_longest

import numpy as np

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Array, Progress, no_progress
from mogstudio.inspection.partings import Strip, differences, label_partings, partings, states_differ
from mogstudio.inspection.pixel_trace import Pixel, Recorder
from mogstudio.methods.filters import Preprocessor
from mogstudio.methods.readings import Mixture
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.engine.budget import block_length

ROUNDING_SHARE = 0.002
"""The most labels that rounding may change, as a share of the foreground."""
_MOST_SUSPECTS = 8192
_FRAMES_BETWEEN_CHECKS = 32
_STRIP_BYTES = 128 << 20
_NEVER = np.iinfo(np.int32).max
_PARTS = {
    "components": "the number of components",
    "weights": "the weights",
    "means": "the means",
    "sigmas": "σ",
    "in_background": "the background set",
}


@dataclass(frozen=True, eq=False)
class Side:
    """What one method made of the pixel at the frame where the two part."""

    foreground: bool
    reason: str = ""
    before: Mixture | None = None
    after: Mixture | None = None
    """None for a method whose model can't be read."""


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
        verdict = ("agree, up to rounding" if self.differing else "agree") if self.agree else "differ"
        lines = [f"{' and '.join(self.names)} {verdict}."]
        lines.append(
            f"{self.differing:,} of {self.labels:,} labels differ: {100 * self.share:.3g} % of all, "
            f"and {100 * self.foreground_share:.3g} % of the foreground."
        )
        if parting := self.parting:
            place = f"frame {parting.frame}, pixel {parting.pixel}, whose value is {parting.value}"
            lines += [f"They first part at {place}.", f"What differs: {', '.join(parting.what)}.", ""]
            left, right = (_column(name, side) for name, side in zip(self.names, parting.sides, strict=True))
            width = max(map(len, left)) + 4
            lines += [f"{a:<{width}}{b}".rstrip() for a, b in zip_longest(left, right, fillvalue="")]
        return "\n".join(lines)


def _column(name: str, side: Side) -> list[str]:
    lines = [name, f"label: {'foreground' if side.foreground else 'background'}"]
    for when, mixture in (("before", side.before), ("after", side.after)):
        if mixture is not None:
            lines.append(f"{when} the frame:")
            for slot in range(len(mixture)):
                mean, sigma = (
                    ", ".join(f"{each:.5g}" for each in part[slot])
                    for part in (mixture.means, mixture.sigmas)
                )
                member = ", in B" if mixture.in_background[slot] else ""
                lines.append(f"  {slot + 1}. w = {mixture.weights[slot]:.5g}{member}")
                lines += [f"     μ = ({mean})", f"     σ = ({sigma})"]
    return lines


def compare_recipes(
    clip: ScopedClip, first: Recipe, second: Recipe, progress: Progress = no_progress
) -> Comparison:
    recipes = first, second
    scan = _Scan(clip, recipes, progress)
    found = list(_until_real(scan.partings()))
    real = [(index, place) for index, place, rounding in found if not rounding]
    if not real and scan.differing > ROUNDING_SHARE * scan.foreground:
        real = [(int(scan.first_label.min()), int(scan.first_label.argmin()))]  # too many to be rounding
    parting = None
    if candidates := [(*each, False) for each in real] + [(*each, True) for each in scan.after_model]:
        index, place, after_model = min(candidates)
        parting = _describe(clip, recipes, index, place, scan, after_model)
    names = (
        (first.name, second.name) if first.name != second.name else (f"{first.name} (A)", f"{first.name} (B)")
    )
    return Comparison(names, len(clip) * int(scan.counted.sum()), scan.foreground, scan.differing, parting)


def _until_real(found: Iterator[tuple[int, int, bool]]) -> Iterator[tuple[int, int, bool]]:
    for each in found:
        yield each
        if not each[2]:
            return


def _blocks(clip: ScopedClip, recipes: tuple[Recipe, ...], stop: int) -> Iterator[tuple[int, list[Array]]]:
    """Each block's first index, and its frames as each method sees them. The first blocks are short."""
    steps, start = [Preprocessor(recipe.params) for recipe in recipes], 0
    while start < stop:
        frames = clip.read(
            start, min(start + min(max(start, 1), block_length(clip.width * clip.height)), stop)
        )
        yield start, [step(frames) for step in steps]
        start += len(frames)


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
        self.after_model: list[tuple[int, int]] = []
        """The first frame and pixel at which equal raw masks were finished differently."""
        self.after_model_of_a = False
        self._suspects, self._frames = np.zeros(size, bool), []  # type: Array, list[int]
        models = [recipe.start(clip.height, clip.width, clip.starting_background()) for recipe in recipes]
        checked = 0
        for start, seen in _blocks(clip, recipes, len(clip)):
            progress(start, len(clip))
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
            self.after_model, self.after_model_of_a = [(index, place)], bool(a[place])

    def partings(self) -> Iterator[tuple[int, int, bool]]:
        """In order: a frame, a pixel that first parts there, and whether that is rounding."""
        pixelwise = [recipe for recipe in self._recipes if recipe.method.pixelwise]
        places = np.flatnonzero(self._suspects & (len(pixelwise) == 2 or self.first_label < _NEVER))
        if not len(places):
            return
        if not pixelwise:
            yield int(self.first_label.min()), int(self.first_label.argmin()), False
            return
        stop = self._frames[-1] + 1
        places = places[:: 1 + 6 * len(places) * stop // _STRIP_BYTES]
        rows, columns = np.divmod(places[None], self._clip.width)
        blocks = []
        for start, seen in _blocks(self._clip, tuple(pixelwise), stop):
            self._progress(start, stop)
            blocks.append([frames[:, rows, columns] for frames in seen])
        clean = self._clip.starting_background()
        strips = [
            Strip(
                recipe,
                np.ascontiguousarray(np.concatenate(values)),
                None if clean is None else np.ascontiguousarray(recipe.seen_alone(clean)[rows, columns]),
            )
            for recipe, values in zip(pixelwise, zip(*blocks, strict=True), strict=True)
        ]
        found = (
            partings(strips[0], strips[1], self._frames)
            if strips[1:]
            else label_partings(strips[0], self.first_label[places])
        )
        for index, place, rounding in found:
            self._progress(index, stop)
            yield index, int(places[place]), rounding


def _describe(
    clip: ScopedClip, recipes: tuple[Recipe, Recipe], index: int, place: int, scan: _Scan, after_model: bool
) -> Parting:
    y, x = divmod(place, clip.width)
    readable = tuple(recipe for recipe in recipes if recipe.method.readable)
    recorders = {recipe: Recorder(recipe, clip, [(x, y)]) for recipe in readable}
    for _, seen in _blocks(clip, tuple(recorders), index + 1 if readable else 0):
        for recorder, frames in zip(recorders.values(), seen, strict=True):
            recorder.feed(frames)
    of_a = scan.after_model_of_a if after_model else bool(scan.first_label_of_a[place])
    sides = []
    for recipe, label in zip(recipes, (of_a, not of_a), strict=True):
        if recipe in recorders:
            trace = recorders[recipe].trace((x, y))
            label = label if after_model else bool(trace.foreground[index])
            sides.append(
                Side(
                    label, trace.why(index), trace.mixture(index - 1) if index else None, trace.mixture(index)
                )
            )
        else:
            sides.append(Side(label))
    a, b = sides
    what = ["the label, after smoothing or a filter" if after_model else "the label"] * (
        a.foreground != b.foreground
    )
    if a.after is not None and b.after is not None:
        parts = differences((np.array([len(a.after)]), a.after), (np.array([len(b.after)]), b.after))
        what += [_PARTS[part] for part, flags in parts.items() if flags[0]]
    value = tuple(clip.read(index, index + 1)[0, y, x].tolist())
    return Parting(index, clip.number(index), clip.source_pixel(x, y), value, what, (a, b))
