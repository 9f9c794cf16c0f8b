"""Which sliders an experiment has, and what moving one does. Each shows a value that all its panes have."""

from collections import Counter
from dataclasses import dataclass, replace

from mogstudio.experiments.experiment import Experiment, Pane
from mogstudio.methods.parameters import Parameter, Value
from mogstudio.methods.registry import PAPER_METHODS, find_method


@dataclass(frozen=True)
class SharedSlider:
    """It drives the panes at `positions`."""

    parameter: Parameter
    positions: tuple[int, ...]
    group: str = ""
    """Whose it is, if another shared slider has the same label."""

    def value(self, experiment: Experiment) -> Value:
        return experiment.slider_value(self.parameter.slider)

    def moved(self, experiment: Experiment, value: Value) -> Experiment:
        """A pane that disagreed with the slider, as one from a file may, keeps its value."""
        key = self.parameter.slider
        for position, pane in enumerate(experiment.panes):
            if position not in self.positions and (parameter := pane.driven_by(key)):
                experiment = experiment.with_pane(position, replace(pane, own=pane.own | {parameter.name}))
        return experiment.with_slider(key, value)

    def reset(self, experiment: Experiment) -> Experiment:
        return self.moved(experiment, self.parameter.default)

    def can_reset(self, experiment: Experiment) -> bool:
        return self.value(experiment) != self.parameter.default


@dataclass(frozen=True)
class PaneSlider:
    """It sets one pane's value. The shared slider then leaves that alone, until it is reset."""

    parameter: Parameter
    position: int
    group: str = ""

    @property
    def positions(self) -> tuple[int, ...]:
        return (self.position,)

    def value(self, experiment: Experiment) -> Value:
        return _value(experiment.panes[self.position], self.parameter)

    def moved(self, experiment: Experiment, value: Value) -> Experiment:
        pane = experiment.panes[self.position].with_values({self.parameter.name: value})
        if self.parameter.slider:
            pane = replace(pane, own=pane.own | {self.parameter.name})
        return experiment.with_pane(self.position, pane)

    def reset(self, experiment: Experiment) -> Experiment:
        parameter = self.parameter
        apart = self.moved(experiment, self.value(experiment))
        shared = apart.slider_value(parameter.slider) if parameter.slider else None
        pane = experiment.panes[self.position]
        pane = pane.with_values({parameter.name: parameter.default if shared is None else shared})
        return experiment.with_pane(self.position, replace(pane, own=pane.own - {parameter.name}))

    def can_reset(self, experiment: Experiment) -> bool:
        if self.parameter.slider:
            own = self.parameter.name in experiment.panes[self.position].own
            return own or self.value(experiment) != experiment.slider_value(self.parameter.slider)
        return self.value(experiment) != self.parameter.default


Slider = SharedSlider | PaneSlider


def shared_sliders(experiment: Experiment) -> list[SharedSlider]:
    """In the order of the method that has most, with those of one label side by side."""
    declared = [pane.recipe.method.parameters for pane in experiment.panes if pane.recipe]
    declared.sort(key=lambda parameters: -sum(bool(each.slider) for each in parameters))
    sliders = []
    for key in dict.fromkeys(each.slider for parameters in declared for each in parameters if each.slider):
        driven = [
            (at, pane, each) for at, pane in enumerate(experiment.panes) if (each := pane.driven_by(key))
        ]
        if driven:
            value = experiment.slider_value(key)
            agreeing = tuple(at for at, pane, each in driven if _value(pane, each) == value)
            sliders.append(SharedSlider(driven[0][2], agreeing))
    uses = Counter(each.parameter.name for each in sliders)
    sliders.sort(key=lambda each: (not each.parameter.numeric, list(uses).index(each.parameter.name)))
    return [
        replace(each, group=_group(each, experiment)) if uses[each.parameter.name] > 1 else each
        for each in sliders
    ]


def pane_sliders(experiment: Experiment, position: int) -> list[PaneSlider]:
    recipe = experiment.panes[position].recipe
    return [PaneSlider(each, position) for each in (recipe.parameters.values() if recipe else ())]


def is_minor(slider: PaneSlider, experiment: Experiment) -> bool:
    """Whether it can wait to be asked for: a filter, or a default method's parameter with no slider."""
    recipe, parameter = experiment.panes[slider.position].recipe, slider.parameter
    assert recipe is not None
    declared = recipe.method.parameters
    of_the_paper = any(parameter in find_method(name).parameters for name in PAPER_METHODS)
    return parameter not in declared or (
        of_the_paper and not parameter.slider and any(each.slider for each in declared)
    )


def _value(pane: Pane, parameter: Parameter) -> Value:
    assert pane.recipe is not None
    return pane.recipe.params[parameter.name]


def _group(slider: SharedSlider, experiment: Experiment) -> str:
    """ "baselines" for the slider "baseline-alpha"; without such a prefix, the method's name."""
    prefix = slider.parameter.slider.removesuffix(slider.parameter.name).strip("-")
    return f"{prefix}s" if prefix else experiment.panes[slider.positions[0]].source.name
