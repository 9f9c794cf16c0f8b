"""Putting the values of a sweep or a tuning into the experiment, which may have changed meanwhile."""

from collections.abc import Mapping
from dataclasses import replace

from mogstudio.experiments.experiment import Experiment, Pane


def find_pane(experiment: Experiment, position: int, pane: Pane) -> int | None:
    """Where the pane that was at `position` is now, whatever its values."""
    alike = [
        place
        for place, each in enumerate(experiment.panes)
        if each.recipe and (each.source.name, each.label) == (pane.source.name, pane.label)
    ]
    return position if position in alike else next(iter(alike), None)


def with_sliders_at(experiment: Experiment, position: int, pane: Pane) -> Experiment:
    """As if the user had moved the sliders to this pane's values, so panes that share one follow.

    The truth that steered those values has then steered each pane that changed.
    """
    place = find_pane(experiment, position, pane)
    if place is None:
        return with_own_values(experiment, {position: pane})
    before, now = experiment.panes, experiment.panes[place]
    assert now.recipe and pane.recipe
    for name, parameter in pane.recipe.parameters.items():
        value = pane.recipe.params[name]
        if parameter.slider and name not in now.own and value != now.recipe.params[name]:
            experiment = experiment.with_slider(parameter.slider, value)
    moved = experiment.with_pane(place, replace(now, source=pane.source)).panes
    panes = (
        new if new == old else new.steered_by(pane.evidence.clips)
        for old, new in zip(before, moved, strict=True)
    )
    return replace(experiment, panes=tuple(panes))


def with_own_values(experiment: Experiment, given: Mapping[int, Pane]) -> Experiment:
    """Only these panes change, and any that has gone comes back.

    A value that disagrees with its shared slider becomes the pane's own, so that the slider tells the truth.
    """
    panes, changed = list(experiment.panes), []
    for position, pane in given.items():
        place = find_pane(experiment, position, pane)
        if place is None or place in changed:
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
