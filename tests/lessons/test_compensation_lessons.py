"""What the lessons on lighting and camera motion say, checked on the settings in their own files."""

from dataclasses import dataclass

import numpy as np

import mogstudio
from mogstudio.evaluation.counting import count
from mogstudio.lessons.file import lesson_for, load_lesson


@dataclass
class Shown:
    mask: np.ndarray
    f_measure: float | None
    reason: str


def shown(scene):
    """For each frame that the lesson stops at, the plain pane and the compensated one."""
    clip, steps = mogstudio.open_clip(f"demo:{scene}"), load_lesson(lesson_for(f"demo:{scene}")).steps
    first = steps[0].experiment
    models = [(pane.recipe, pane.recipe.start(clip.height, clip.width)) for pane in first.panes]
    start = 0
    for index in sorted({step.experiment.frame for step in steps}):
        frames, start, panes = clip.read(start, index + 1), index + 1, []
        for recipe, model in models:
            mask = recipe.finish(frames[-1], model.apply_many(frames)[-1])
            panes.append(
                Shown(mask > 0, count(mask, clip.truth(index)).f_measure, model.read(*first.pixel).reason)
            )
        yield panes


def test_clouds():
    steady, (plain, compensated), (_, exposed) = shown("clouds")
    assert not any(pane.mask.any() for pane in steady)
    assert 0.4 < plain.mask.mean() < 0.65
    assert compensated.f_measure > 0.75 and exposed.f_measure > 0.7
    assert exposed.reason.startswith("Background: this colour matches the background only after lighting")


def test_pan():
    fixed, (plain, compensated), (_, back) = shown("pan")
    assert fixed[0].mask.any() and np.array_equal(fixed[0].mask, fixed[1].mask)
    assert 0.25 < plain.mask.mean() < 0.42
    assert compensated.f_measure > 0.95 and back.f_measure > 0.85
    assert back.reason.startswith("Background: this colour matches the background only after camera motion")
