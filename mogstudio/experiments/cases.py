"""An experiment together with its open clip: what scores, sweeps, tuning and exports work on."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from mogstudio.clips.clip import Clip
from mogstudio.clips.datasets.listing import DatasetEntry, existing, uniquely_named
from mogstudio.clips.identity import Files, changed
from mogstudio.clips.likeness import origin
from mogstudio.clips.opening import clip_name, identify, open_clip
from mogstudio.clips.scope import Scope
from mogstudio.clips.scoped import ScopedClip
from mogstudio.clips.source import Source
from mogstudio.errors import InputError, unknown_name
from mogstudio.experiments.clip_options import SHARED_KEYS
from mogstudio.experiments.evidence import SeenClip
from mogstudio.experiments.experiment import ClipSetup, Dataset, Experiment, Pane, qualified_name
from mogstudio.experiments.file import is_experiment, load_experiment
from mogstudio.experiments.schema import as_tree, dataset_at
from mogstudio.methods.method import Method
from mogstudio.methods.recipe import Recipe
from mogstudio.replay.sources import ImportedMasks

Target = str | os.PathLike[str] | Clip | Experiment
"""A clip or a dataset's root or an experiment, by its path or already open."""
Choice = str | type[Method] | Recipe | Pane
"""A method by its name or class, a pane by its label, a method with its values, or a whole pane."""
T = TypeVar("T", Scope, ClipSetup)


def open_source(values: ClipSetup) -> Clip:
    """The whole clip, with its truth and labels."""
    return open_clip(values.clip, **values.reading)


def files_of(setup: ClipSetup) -> dict[str, Files]:
    """All files that results with this setup depend on, as they are now. No clip is opened for this.

    The keys are "frames", "truth" and "labels", and the paths of a clean start and of loaded masks.
    """
    clip, start = identify(setup.clip, setup.truth), setup.scope.start_from
    others = [pane.source.path for pane in setup.panes if isinstance(pane.source, ImportedMasks)]
    if start and start.image:
        others.append(start.image)
    own = {"frames": clip.frames, "truth": clip.truth, "labels": Files(setup.labels)}
    return own | {path: Files(path) for path in others}


def open_scoped(experiment: Experiment) -> ScopedClip:
    if not experiment.clip:
        raise InputError("This clip exists only in memory. A cluster needs clips that are given by path.")
    if experiment.source.is_camera:
        raise InputError("A camera works only in the window, where pausing gives a clip that can be saved.")
    return ScopedClip(open_source(experiment), experiment.scope)


class Case:
    """One clip with its panes. The clip is opened on first use, unless the caller has it open already.

    `scoped` keeps the clip open. Work on many clips uses `opened`, which lets go of it, and fails if the
    clip's files are no longer those that the case first opened.
    """

    def __init__(self, experiment: Experiment, scoped: ScopedClip | None = None, category: str = "") -> None:
        self.experiment = replace(experiment, dataset=None)
        self.category = category
        self.root = experiment.clip
        """The path under which the clip was found."""
        self.alone = True
        """Whether it is the only case, so that its clip may as well stay open."""
        self._known: dict[str, Any] = {}
        """What was learnt while the clip was open. Copies for other panes share it."""
        if scoped is not None:
            self.scoped = scoped

    @classmethod
    def member(cls, experiment: Experiment, entry: DatasetEntry, root: str) -> "Case":
        """A clip of a dataset, whose name is known without opening it."""
        case = cls(experiment, category=entry.category)
        case.root, case._known["entry"] = root, entry
        return case

    @cached_property
    def scoped(self) -> ScopedClip:
        return open_scoped(self.experiment)

    @property
    def _is_open(self) -> bool:
        return "scoped" in vars(self)

    @contextmanager
    def opened(self) -> Iterator[ScopedClip]:
        scoped = self.scoped if self.alone or self._is_open else open_scoped(self.experiment)
        if self._known.setdefault("identity", scoped.clip.identity) != scoped.clip.identity:
            raise changed(self.label)
        try:
            yield scoped
        finally:
            self.note(scoped.clip.notices)

    def note(self, notices: Iterable[str]) -> None:
        self._known["notices"] = list(dict.fromkeys([*self.notices, *notices]))

    @property
    def name(self) -> str:
        """No other case of its category has it."""
        return self.entry.name

    @property
    def label(self) -> str:
        """For where no category is shown: the name, with the category if another case has that name too."""
        return qualified_name(self.entry) if self.entry.has_namesake else self.name

    @property
    def notices(self) -> list[str]:
        """What the clip has had to say so far. It isn't opened for this."""
        present = self.scoped.clip.notices if self._is_open else ()
        return list(dict.fromkeys([*self._known.get("notices", ()), *present]))

    @property
    def entry(self) -> DatasetEntry:
        if "entry" not in self._known:
            name = self.scoped.name if self._is_open else clip_name(self.experiment.clip)
            self._known["entry"] = DatasetEntry(self.experiment.clip, name, self.category)
        return self._known["entry"]

    @property
    def has_truth(self) -> bool:
        with self.opened() as scoped:
            return bool(len(scoped.truth_indices))

    @property
    def as_seen(self) -> SeenClip:
        """How a tuned pane knows this clip. The first use opens it."""
        if "seen" not in self._known:
            clip = self.experiment.clip
            with self.opened() as scoped:
                is_path = clip and self.experiment.source.is_path
                name = f"{Path(clip).parent.name}/{scoped.name}" if is_path else scoped.name
                self._known["seen"] = SeenClip(name, origin(scoped.clip))
        return self._known["seen"]

    def steered(self, pane: Pane) -> bool:
        """Whether this clip's truth had a part in the pane's values, even if a fold found the same ones."""
        if pane.recipe is None:
            return self.held_out(pane) is None
        return bool(pane.evidence and pane.evidence.of(self.as_seen))

    def held_out(self, pane: Pane) -> Pane | None:
        """The pane with values that were tuned without this clip, or None if it has none."""
        if not pane.evidence:
            return pane
        if pane.recipe is None:  # masks that a report made from such values
            return pane if all(each.held_out for each in pane.evidence.of(self.as_seen)) else None
        recipe = pane.evidence.held_out(pane.recipe, self.as_seen)
        return replace(pane, source=recipe) if recipe else None

    @property
    def recipes(self) -> list[Recipe]:
        return [pane.recipe for pane in self.experiment.panes if pane.recipe]

    def with_panes(self, panes: Iterable[Pane]) -> "Case":
        return self._with(panes=tuple(panes))

    def with_scope(self, scope: Scope) -> "Case":
        case = self._with(scope=scope)
        if self._is_open and scope != self.scoped.scope:
            case.scoped = ScopedClip(self.scoped.clip, scope)
        return case

    def with_setup(self, **values: Any) -> "Case":
        """With other fields of `ClipSetup`, for which the clip is opened again."""
        case = self._with(**values)
        vars(case).pop("scoped", None)
        case._known = {key: value for key, value in self._known.items() if key != "identity"}
        return case

    def without_frame(self) -> "Case":
        return self._with(frame=None)

    def _with(self, **values: Any) -> "Case":
        """A copy with other values in its experiment. It shares the open clip, which `copy.copy` wouldn't."""
        case = Case.__new__(Case)
        vars(case).update(vars(self), experiment=replace(self.experiment, **values))
        return case

    def __reduce__(self) -> Any:
        """A cluster's worker opens the clip for itself."""
        return Case, (replace(self.experiment, panes=()), None, self.category)


def find_cases(targets: Target | Iterable[Target]) -> list[Case]:
    """One case for each clip, and for each clip of a dataset or of an experiment. None is opened."""
    several = [targets] if isinstance(targets, str | os.PathLike | Clip | Experiment) else list(targets)
    if not several:
        raise InputError("No clip was given.")
    cases = [case for target in several for case in _cases_of(target)]
    for case in cases:
        case.alone = len(cases) == 1
    if len(several) > 1:
        for case, entry in zip(cases, uniquely_named([case.entry for case in cases]), strict=True):
            case._known["entry"] = entry
    return cases


def _cases_of(target: Target) -> list[Case]:
    if isinstance(target, Clip):
        scoped = target if isinstance(target, ScopedClip) else ScopedClip(target, Scope())
        # No path, since a clip opened by the caller may have truth or levels that its path wouldn't give.
        return [Case(Experiment(clip="", scope=scoped.scope), scoped)]
    if isinstance(target, Experiment):
        experiment = target
    elif not Source.parse(target).is_path:
        experiment = Experiment(os.fspath(target))
    elif is_experiment(target):
        experiment = load_experiment(target)
    else:
        experiment = Experiment(str(existing(Path(target))))
    dataset = experiment.whole_dataset
    if dataset is None and experiment.clip and (dataset := dataset_at(experiment.clip)):
        dataset = replace(dataset, shared=replace(experiment.setup, clip="", panes=()))
        experiment = replace(experiment, panes=tuple(map(as_tree, experiment.panes)))
        if experiment.truth or experiment.labels:
            raise InputError(f"Truth and labels belong to one clip, and {experiment.clip} is a dataset.")
    cases = list(_members(experiment, dataset)) if dataset else [Case(experiment)]
    cases[0].note(experiment.notices)
    return cases


def _members(experiment: Experiment, dataset: Dataset) -> Iterator[Case]:
    for entry in dataset.entries:
        root = next(path for path in dataset.paths if Path(entry.path).is_relative_to(path))
        yield Case.member(experiment.on(dataset.setup_of(entry.path), entry), entry, root)


def combined(cases: Sequence[Case]) -> Experiment:
    """The one experiment that stands for all the cases, with the first one's methods."""
    first = cases[0]
    if len(cases) == 1 and first.root == first.experiment.clip:
        return first.experiment
    if not all(case.experiment.clip for case in cases):
        return replace(first.experiment, clip="")  # which can't be saved, like any clip in memory
    setups = [case.experiment.setup for case in cases]
    if len({setup.clip for setup in setups}) < len(setups):
        raise InputError("An experiment holds each clip once, and here is one twice.")
    shared = _usual(ClipSetup(""), setups, SHARED_KEYS)
    scope = _usual(Scope(), [setup.scope for setup in setups], [each.name for each in fields(Scope)])
    shared = replace(shared, scope=scope)
    own = sorted((setup for setup in setups if replace(setup, clip="") != shared), key=lambda each: each.clip)
    roots = tuple(dict.fromkeys(case.root for case in cases))
    dataset = Dataset(roots, tuple(case.entry for case in cases), shared, tuple(own))
    return replace(first.experiment, dataset=dataset)


def _usual(default: T, values: Sequence[T], names: Sequence[str]) -> T:
    """Each field's value in more than half of the values, if there is one."""
    commonest = {name: Counter(getattr(each, name) for each in values).most_common(1)[0] for name in names}
    usual = {name: value for name, (value, uses) in commonest.items() if 2 * uses > len(values)}
    return replace(default, **usual)


def choose_panes(
    cases: Sequence[Case],
    methods: Sequence[Choice] = (),
    params: Mapping[str, object] | None = None,
    masks: Sequence[str | os.PathLike[str]] = (),
) -> list[Case]:
    """Keep the panes of the named methods, or all if none is named, then add imported masks and set values.

    A method that the experiment lacks is added at its defaults.
    """
    chosen = []
    for case in cases:
        panes = [] if methods or masks else list(case.experiment.panes)
        for method in dict.fromkeys(methods):
            panes += _panes_for(method, case.experiment.panes)
        for folder in (existing(Path(each)) for each in masks):
            whole = Pane(ImportedMasks(str(folder)), folder.name)
            part = as_tree(whole).for_clip(case.entry)
            panes.append(part if len(cases) > 1 or _is_there(part) else whole)
        if not panes:
            raise InputError("The experiment has no panes: name a method.")
        chosen.append(case.with_panes(_with_values(panes, params or {})))
    return chosen


def _panes_for(choice: Choice, present: Sequence[Pane]) -> list[Pane]:
    if isinstance(choice, Pane):
        return [choice]
    if isinstance(choice, Recipe):
        return [next((pane for pane in present if pane.recipe == choice), Pane(choice))]
    named = [pane for pane in present if pane.recipe and pane.recipe.name == choice]
    labelled = [pane for pane in present if pane.label and pane.label == choice]
    return named or labelled or [Pane(Recipe.of(choice))]


def _is_there(pane: Pane) -> bool:
    return isinstance(pane.source, ImportedMasks) and Path(pane.source.path).is_dir()


def _with_values(panes: list[Pane], params: Mapping[str, object]) -> list[Pane]:
    """`S` goes to every method that has it, and `proposed.S` to one, for which it wins."""
    recipes = [pane.recipe for pane in panes if pane.recipe]
    methods = dict.fromkeys(recipe.name for recipe in recipes)
    values: dict[Recipe, dict[str, object]] = {recipe: {} for recipe in recipes}
    for key in sorted(params, key=lambda key: "." in key):
        method, _, name = key.rpartition(".")
        if not recipes:
            raise InputError(f"{key} has no method to go to: imported masks have no parameters.")
        if method and method not in methods:
            raise InputError(f"{key} is for {method}, but the methods chosen are {', '.join(methods)}.")
        meant = [recipe for recipe in recipes if method in ("", recipe.name)]
        takers = [recipe for recipe in meant if name in recipe.params]
        if not (takers or method):
            raise unknown_name("parameter", name, [each for recipe in recipes for each in recipe.params])
        for taker in takers or meant:  # which will say that it lacks the name
            values[taker][name] = params[key]
    return [pane.with_values(values[pane.recipe]) if pane.recipe else pane for pane in panes]
