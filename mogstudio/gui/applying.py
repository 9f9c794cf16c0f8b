"""Putting the values of a sweep, a tuning or a preset into the experiment, which may have changed since."""

from collections.abc import Iterable
from dataclasses import replace

from mogstudio.experiments.experiment import Experiment, Pane


def find_pane(experiment: Experiment, pane: Pane) -> int | None:
    """Where that pane is now, whatever its name and values. None if it has gone."""
    places = [(each.number, each.source.name) for each in experiment.panes]
    return (
        places.index((pane.number, pane.source.name)) if (pane.number, pane.source.name) in places else None
    )


def with_sliders_at(experiment: Experiment, pane: Pane) -> Experiment:
    """As if the user had moved the sliders to this pane's values, so panes that share one follow.

    The truth that steered those values has then steered each pane that changed.
    """
    place = find_pane(experiment, pane)
    if place is None:
        return with_own_values(experiment, [pane])
    before, now = experiment.panes, experiment.panes[place]
    assert now.recipe and pane.recipe
    for name, parameter in pane.recipe.parameters.items():
        value = pane.recipe.params[name]
        if parameter.slider and name not in now.own and value != now.recipe.params[name]:
            experiment = experiment.with_slider(parameter.slider, value)
    moved = experiment.with_pane(place, replace(now, source=pane.source)).panes
    pairs = zip(before, moved, strict=True)
    return replace(
        experiment,
        panes=tuple(new if new == old else new.steered_by(pane.evidence.clips) for old, new in pairs),
    )


def with_own_values(experiment: Experiment, given: Iterable[Pane]) -> Experiment:
    """Only these panes change, and any that has gone comes back.

    A value that disagrees with its shared slider becomes the pane's own, so that the slider tells the truth.
    """
    panes, changed = list(experiment.panes), []
    for pane in given:
        place = find_pane(experiment, pane)
        if place is None:
            place = len(panes)
            panes.append(pane)
        panes[place] = replace(panes[place], source=pane.source, evidence=pane.evidence)
        changed.append(place)
    settled = [pane for place, pane in enumerate(panes) if place not in changed]
    for place in changed:
        pane, others = panes[place], replace(experiment, panes=tuple(settled))
        assert pane.recipe
        apart = {
            name
            for name, parameter in pane.recipe.parameters.items()
            if parameter.slider
            and others.slider_value(parameter.slider) not in (None, pane.recipe.params[name])
        }
        panes[place] = replace(pane, own=pane.own | apart)
        settled.append(panes[place])
    return replace(experiment, panes=tuple(panes))
