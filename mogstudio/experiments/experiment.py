"""Everything that the user has chosen, as one frozen value. The window shows it and files hold it."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from mogstudio.clips.datasets.listing import DatasetEntry, existing, find_clips, uniquely_named
from mogstudio.clips.scope import Scope
from mogstudio.clips.source import Source
from mogstudio.common import Pixel
from mogstudio.errors import InputError, unknown_name
from mogstudio.experiments.clip_options import READING_OPTIONS
from mogstudio.experiments.evidence import Evidence, SeenClip
from mogstudio.methods.parameters import Parameter, Value
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.registry import PAPER_METHODS
from mogstudio.replay.sources import ImportedMasks, MaskSource


@dataclass(frozen=True)
class Pane:
    """One source of masks in an experiment, and how it is shown.

    Args:
        source: A `Recipe`, or a folder of masks that another program made.
        label: The user's name for it; empty for the usual one.
        view: What it shows, such as "mask", "overlay" or "errors".
        own: The parameters that the shared sliders leave alone.
        tree: A folder with masks for a whole dataset. `source` is then the part for one clip.
        evidence: The truth that has steered its values.
        number: Which colour it has, from 0. None goes by its position.
        badge: One to three letters that stand for it; empty for the usual ones.
        saved_revision: The method's revision in the file that it came from.
    """

    source: MaskSource
    label: str = ""
    view: str = "mask"
    own: frozenset[str] = frozenset()
    tree: str = ""
    evidence: Evidence = field(default_factory=Evidence)
    number: int | None = field(default=None, compare=False)
    badge: str = field(default="", compare=False)
    saved_revision: int | None = field(default=None, compare=False)

    @property
    def recipe(self) -> Recipe | None:
        """Its method with the values, or None for imported masks."""
        return self.source if isinstance(self.source, Recipe) else None

    @property
    def title(self) -> str:
        """Its label, or else the name of its method or folder."""
        if self.label:
            return self.label
        return self.source.name if isinstance(self.source, ImportedMasks) else self.source.method.title

    def driven_by(self, slider: str) -> Parameter | None:
        """Find the parameter of this pane that a shared slider moves.

        Args:
            slider: The shared slider's name.

        Returns:
            The parameter, or None.
        """
        declared = self.recipe.method.parameters if self.recipe else ()
        return next((each for each in declared if each.slider == slider and each.name not in self.own), None)

    def with_values(self, values: Mapping[str, object]) -> "Pane":
        """Change parameters. A pane of imported masks stays as it is.

        Args:
            values: The new values by parameter name.

        Returns:
            The changed pane.
        """
        return replace(self, source=self.recipe.with_values(values)) if self.recipe else self

    def steered_by(self, clips: Iterable[SeenClip]) -> "Pane":
        """Record that truth had a part in its values.

        Args:
            clips: The clips whose truth was used.

        Returns:
            The pane with more `evidence`.
        """
        return replace(self, evidence=self.evidence.adding(clips))

    def at_defaults(self) -> "Pane":
        """The pane with its method's default values, and no evidence."""
        declared = self.recipe.parameters if self.recipe else {}
        defaults = {name: each.default for name, each in declared.items()}
        return replace(self.with_values(defaults), evidence=Evidence())

    def for_clip(self, entry: DatasetEntry) -> "Pane":
        """Choose one clip's masks from `tree`. CDnet's layout is CATEGORY/VIDEO/bin000001.png.

        Args:
            entry: The clip of the dataset.

        Returns:
            The pane with that folder as its source. Without a `tree`, the pane itself.
        """
        if not self.tree:
            return self
        return replace(self, source=ImportedMasks(str(_masks_of(entry, Path(self.tree)))))


def _masks_of(entry: DatasetEntry, tree: Path) -> Path:
    """A folder that could as well be another clip's is never taken."""
    own, around = tree / entry.folder, Path(entry.path).parent
    if own.is_dir() or entry.has_namesake:
        return own
    places = [tree / around.name / entry.name, tree / entry.name]
    elsewhere = [each for each in tree.glob("*") if (each / entry.name).is_dir()]
    if len(elsewhere) == 1 and not (around.parent / elsewhere[0].name / Path(entry.path).name).exists():
        places.append(elsewhere[0] / entry.name)
    return next(filter(Path.is_dir, places), own)


def paper_panes() -> tuple[Pane, ...]:
    return tuple(Pane(Recipe.of(name)) for name in PAPER_METHODS)


@dataclass(frozen=True)
class ClipSetup:
    """All that belongs to one clip, and stays with it when the methods change.

    Paths are absolute, frames are in the clip's own numbering, and pixels are the source's.
    """

    clip: str = "demo:"
    truth: str | None = None
    """Truth attached by hand."""
    labels: str | None = None
    """The folder of the labels that the user painted."""
    levels: tuple[float, float] | None = None
    """The values of a 16-bit or float clip that map to 0 and 255."""
    scope: Scope = field(default_factory=Scope)
    panes: tuple[Pane, ...] = ()
    """The masks that were loaded for this clip."""
    frame: int | None = None
    pixel: Pixel | None = None
    pins: tuple[Pixel, ...] = ()
    bookmarks: tuple[int, ...] = ()
    _: KW_ONLY
    fps: float | None = None
    """In place of the file's frame rate."""
    channel: int | None = None
    """Of a stack with several, from 1."""
    truth_background: int | tuple[int, int, int] | None = None
    """The value or colour in the truth that is background."""

    @property
    def source(self) -> Source:
        """What kind of source `clip` names: a path, a scene or a camera."""
        return Source.parse(self.clip)

    @property
    def reading(self) -> dict[str, Any]:
        """The keywords of `open_clip` that aren't at their defaults."""
        values = {option.key: getattr(self, option.key) for option in READING_OPTIONS}
        return {key: value for key, value in values.items() if value is not None}

    def with_scope(self, **changes: Any) -> Self:
        """Change the scope.

        Args:
            changes: New values for fields of `Scope`.

        Returns:
            A copy with that scope.
        """
        return replace(self, scope=replace(self.scope, **changes))


@dataclass(frozen=True)
class Dataset:
    """The clips that an experiment covers."""

    paths: tuple[str, ...]
    """Datasets' roots or single clips, as the user named them."""
    entries: tuple[DatasetEntry, ...] = field(repr=False)
    shared: ClipSetup = field(default_factory=lambda: ClipSetup(""))
    """For each clip that has no setup of its own."""
    setups: tuple[ClipSetup, ...] = ()

    @classmethod
    def find(cls, paths: Iterable[str | Path]) -> "Dataset":
        """Lists the folders, and opens no clip. A clip that is named twice counts once."""
        full = tuple(str(existing(path) if Source.parse(path).is_path else path) for path in paths)
        entries: dict[str, DatasetEntry] = {}
        for path in full:
            found = find_clips(path)
            if not found:
                raise InputError(f"{path} holds no images or videos.")
            entries |= {str(entry.path): entry for entry in found if str(entry.path) not in entries}
        if not entries:
            raise InputError("No clip was given.")
        return cls(full, tuple(uniquely_named(list(entries.values()))))

    @property
    def name(self) -> str:
        return Path(self.paths[0]).name if len(self.paths) == 1 else f"{len(self.entries)} clips"

    def __contains__(self, clip: str) -> bool:
        return any(str(entry.path) == clip for entry in self.entries)

    def entry(self, clip: str) -> DatasetEntry:
        return next(entry for entry in self.entries if str(entry.path) == clip)

    def setup_of(self, clip: str | Path) -> ClipSetup:
        own = (setup for setup in self.setups if setup.clip == str(clip))
        return next(own, replace(self.shared, clip=str(clip)))

    def with_setup(self, setup: ClipSetup) -> "Dataset":
        others = tuple(each for each in self.setups if each.clip != setup.clip)
        own = () if replace(setup, clip="") == self.shared else (setup,)
        return replace(self, setups=tuple(sorted(others + own, key=lambda each: each.clip)))


def qualified_name(entry: DatasetEntry) -> str:
    return f"{entry.category}/{entry.name}" if entry.category else entry.name


def named_entry(name: str, entries: Iterable[DatasetEntry]) -> DatasetEntry:
    """The clip called CATEGORY/NAME, or NAME if only one is."""
    entries = list(entries)
    found = [each for each in entries if qualified_name(each) == name]
    found = found or [each for each in entries if name in (each.name, Path(each.path).name)]
    # A saved file may name the folder of frames inside a clip.
    around, _, inner = name.rpartition("/")
    found = found or [each for each in entries if each.name == around and Path(each.path, inner).is_dir()]
    if len(found) > 1:
        raise InputError(f"{len(found)} clips are called {name}: give the category too, or the path.")
    if not found:
        raise unknown_name("clip", name, map(qualified_name, entries))
    return found[0]


@dataclass(frozen=True)
class Experiment(ClipSetup):
    """A clip with the methods to run on it, as one frozen value.

    Args:
        clip: The absolute path of the clip, or `demo:NAME`. With a `dataset`, it is the clip on show.
        truth: The path of truth to use in place of any that is found.
        labels: The folder of the labels that the user painted.
        levels: The values of a 16-bit or float clip that become 0 and 255.
        scope: The part of the clip that methods see.
        panes: The methods and imported masks. By default, the paper's three methods.
        frame: The number of the frame on show.
        pixel: The (x, y) that is inspected, in the source's pixels.
        pins: Other pixels that are kept for inspection.
        bookmarks: The numbers of marked frames.
        fps: Frames a second, in place of the file's.
        channel: The one channel to show, from 1.
        truth_background: The grey value or RGB colour that is background in the truth.
        dataset: All the clips that it covers, if there are several.
    """

    panes: tuple[Pane, ...] = field(default_factory=paper_panes)
    dataset: Dataset | None = field(default=None, kw_only=True)

    @property
    def setup(self) -> ClipSetup:
        """The part that belongs to the clip: all but the methods and the dataset."""
        masks = tuple(pane for pane in self.panes if not (pane.recipe or pane.tree))
        return ClipSetup(**_values(self, masks))

    @property
    def notices(self) -> list[str]:
        """A warning for each method whose masks have changed since the file was saved."""
        changed = (
            f"This experiment was saved with revision {pane.saved_revision} of {pane.recipe.name}, and this "
            f"is revision {pane.recipe.method.revision}, so its masks and scores will differ."
            for pane in self.panes
            if pane.recipe and pane.saved_revision not in (None, pane.recipe.method.revision)
        )
        return list(dict.fromkeys(changed))

    @property
    def whole_dataset(self) -> Dataset | None:
        """`dataset`, with the present setup of the clip on show."""
        dataset = self.dataset
        return dataset.with_setup(self.setup) if dataset and self.clip in dataset else dataset

    def showing(self, setup: ClipSetup) -> "Experiment":
        """Show another clip with the same methods.

        Args:
            setup: The other clip, with its settings.

        Returns:
            The new experiment. It keeps the dataset if the clip is one of it.
        """
        dataset = self.whole_dataset if self.dataset and setup.clip in self.dataset else None
        return replace(self.on(setup, dataset.entry(setup.clip) if dataset else None), dataset=dataset)

    def on(self, setup: ClipSetup, entry: DatasetEntry | None = None) -> "Experiment":
        """Apply the same methods to one clip alone.

        Args:
            setup: The clip, with its settings.
            entry: The clip's place in a dataset. Without it, masks of a whole dataset are left out.

        Returns:
            The new experiment, without a dataset.
        """
        kept = [pane for pane in self.panes if pane.recipe or (entry and pane.tree)]
        panes = [pane.for_clip(entry) for pane in kept] if entry else kept
        return replace(self, **_values(setup, (*panes, *setup.panes)), dataset=None)

    def slider_value(self, slider: str) -> Value:
        """Read a shared slider.

        Args:
            slider: The shared slider's name.

        Returns:
            The value in the first pane that it drives, or None if it drives none.
        """
        for pane in self.panes:
            if pane.recipe and (parameter := pane.driven_by(slider)):
                return pane.recipe.params[parameter.name]
        return None

    def with_slider(self, slider: str, value: Value) -> "Experiment":
        """Move a shared slider.

        Args:
            slider: The shared slider's name.
            value: Its new value.

        Returns:
            A copy with the value in each pane that the slider drives.
        """

        def moved(pane: Pane) -> Pane:
            parameter = pane.driven_by(slider)
            return pane.with_values({parameter.name: value}) if parameter else pane

        return replace(self, panes=tuple(map(moved, self.panes)))

    def with_method(self, name: str) -> "Experiment":
        """Add a pane, whose values agree with the shared sliders.

        Args:
            name: The method's name.

        Returns:
            A copy with the new pane last.
        """
        recipe = Recipe.of(name)
        shared = {
            each.name: self.slider_value(each.slider) for each in recipe.method.parameters if each.slider
        }
        values = {parameter: value for parameter, value in shared.items() if value is not None}
        view = self.panes[-1].view if self.panes else Pane.view
        pane = Pane(recipe.with_values(values), view=view)
        for parameter in recipe.method.parameters:
            if pane.recipe and parameter.slider and parameter.name in pane.recipe.changes:
                giver = next(each for each in self.panes if each.driven_by(parameter.slider))
                pane = pane.steered_by(giver.evidence.clips)
        return replace(self, panes=(*self.panes, pane))

    def with_pane(self, position: int, pane: Pane) -> "Experiment":
        """Replace a pane.

        Args:
            position: Its place in `panes`, from 0.
            pane: The new pane.

        Returns:
            A copy with that pane.
        """
        return replace(self, panes=(*self.panes[:position], pane, *self.panes[position + 1 :]))


def _values(setup: ClipSetup, panes: tuple[Pane, ...]) -> dict[str, Any]:
    return {each.name: getattr(setup, each.name) for each in fields(ClipSetup)} | {"panes": panes}
