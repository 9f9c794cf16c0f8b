"""What each step of each shipped lesson says, checked on the settings in its own file."""

import re
from functools import cache

import numpy as np
import pytest

import mogstudio
from mogstudio.clips.clip import FOREGROUND, SHADOW
from mogstudio.clips.scenes.catalogue import SCENES
from mogstudio.clips.scoped import ScopedClip
from mogstudio.evaluation.counting import count
from mogstudio.lessons.file import lesson_for, load_lesson

PIXELS = 320 * 240


class Shown:
    """One pane of a step, after the step's frame."""

    def __init__(self, step, pane, frames, run):
        experiment = step.experiment
        self.index, (self.x, self.y) = experiment.frame, experiment.pixel
        clip = ScopedClip(mogstudio.open_clip(experiment.clip), experiment.scope)
        start = clip.starting_background()
        self.model, self.raw = run(pane.recipe, experiment.scope, self.index)
        self.frame, self.truth = frames[self.index], clip.truth(self.index)
        self.mask = pane.recipe.finish(self.frame, self.raw)
        self.counts = count(self.mask, self.truth)
        self.white = bool(self.mask[self.y, self.x])
        self.true_label = self.truth[self.y, self.x]
        if pane.recipe.method.readable:
            values = np.ascontiguousarray(frames[:, self.y, self.x])
            colour = None if start is None else start[self.y, self.x]
            self.trace = pane.recipe.method.trace_pixel(values, pane.recipe.params, colour)
            self.known = self.trace.mixture(self.index - 1)


def steps_of(scene):
    """For each step, its panes."""
    clip = mogstudio.open_clip(f"demo:{scene}")
    frames = clip.read(0, len(clip))

    @cache
    def run(recipe, scope, index):
        model = recipe.start(clip.height, clip.width, ScopedClip(clip, scope).starting_background())
        return model, model.apply_many(frames[: index + 1])[-1].copy()

    steps = load_lesson(lesson_for(f"demo:{scene}")).steps
    return [[Shown(step, pane, frames, run) for pane in step.experiment.panes] for step in steps]


def frames_wrong_from(trace, start):
    return int(np.argmin(trace.foreground[start:]))


@pytest.mark.parametrize("scene", SCENES)
def test_a_lesson_has_three_to_five_steps_of_two_sentences(scene):
    steps = load_lesson(lesson_for(f"demo:{scene}")).steps
    assert 3 <= len(steps) <= 5
    for step in steps:
        assert mogstudio.open_clip(step.experiment.clip).name == scene
        assert step.title and len(re.findall(r"\.(?: |$)", step.text)) == 2, step.text


def test_introduction():
    panes, wall, walker, screen, parked = steps_of("courtyard")
    assert all(pane.counts.f_measure > 0.8 for pane in panes)
    assert len(wall[0].known) == 1 and not wall[0].white
    red, green, _ = walker[0].frame[walker[0].y, walker[0].x]
    assert red > 2 * int(green) and len(walker[0].known) == 1
    assert all(pane.white and pane.true_label == FOREGROUND for pane in walker)
    assert screen[0].known.in_background.tolist() == [True, True]
    assert not any(pane.white for pane in screen)
    assert all(not pane.white and pane.true_label == FOREGROUND for pane in parked)
    slower = mogstudio.trace(
        mogstudio.open_clip("demo:"), "haque", parked[0].x, parked[0].y, {"alpha": 0.001}
    )
    assert slower.foreground[parked[0].index]


def test_moved_object():
    pushed, learnt, slow, never = steps_of("moved-object")
    for pane in pushed:
        false_alarms = (pane.mask > 0) & (pane.truth == 0)
        assert pane.white and pane.true_label == 0
        assert false_alarms[:, :150].sum() > 500 and false_alarms[:, 165:].sum() > 1000
    assert not any(pane.mask.any() for pane in learnt)
    assert all(pane.counts.fp > 3000 for pane in slow[:2])
    arrival = int(np.argmax(slow[0].trace.foreground))
    assert 4.5 < frames_wrong_from(slow[0].trace, arrival) / frames_wrong_from(learnt[0].trace, arrival) < 5.5
    assert never[2].trace.foreground[arrival:].all() and never[2].counts.fp > 3000


def test_time_of_day():
    following, slow, resting, restless = steps_of("time-of-day")
    trace = following[0].trace
    assert not trace.foreground.any() and trace.means[400, 0, 0] > trace.means[0, 0, 0] + 80
    assert slow[0].white and slow[0].counts.fp > 0.9 * PIXELS
    trace = resting[2].trace
    episodes = np.flatnonzero(np.diff(trace.learning.astype(int)) == 1)
    assert resting[2].white and len(episodes) >= 4 and trace.foreground[trace.learning][50:].mean() > 0.7
    assert restless[2].counts.fp < 50 and restless[2].counts.recall > 0.7


def test_light_switch():
    dark, switched, waiting, quicker, shorter = steps_of("light-switch")
    assert not any(pane.mask.any() for pane in dark) and len(dark[0].known) == 1
    assert all(pane.mask.mean() > 0.95 * 255 for pane in switched + waiting)
    assert switched[0].known.in_background.tolist() == [True, False]
    weights = waiting[0].trace.weights[:, 0]
    assert waiting[0].index == 120 + 30 and weights[140] / weights[139] == pytest.approx(0.99, abs=1e-3)
    assert frames_wrong_from(waiting[0].trace, 120) == 36
    assert frames_wrong_from(quicker[0].trace, 120) == 7
    assert all(pane.counts.f_measure > 0.85 for pane in (*quicker[:2], shorter[2]))
    assert frames_wrong_from(quicker[2].trace, 120) == 50
    assert frames_wrong_from(shorter[2].trace, 120) == 15


def test_waving_trees():
    usual, strict, generous, counted = steps_of("waving-trees")
    assert usual[2].known.in_background.sum() > 1 and not usual[2].white
    assert strict[2].known.in_background.sum() == 1 and strict[2].white
    for at_usual, at_strict, at_generous in zip(usual, strict, generous, strict=True):
        assert at_strict.counts.fp > 1.3 * at_usual.counts.fp
        assert at_generous.counts.fp < at_strict.counts.fp / 2 and at_generous.counts.recall > 0.95
    maps = [pane.model.maps()["K"].values for pane in counted]
    assert all((k[190:] == 1).mean() > 0.99 and k[50:100, 240:290].mean() > 1.5 for k in maps)
    assert maps[0].max() == maps[1].max() == 3 < maps[2].max()
    assert (np.diff(counted[2].trace.k) < 0).any()


def test_camouflage():
    hidden, found, noisy = steps_of("camouflage")
    assert all(0.2 < pane.counts.recall < 0.45 and not pane.white for pane in hidden)
    haque = hidden[1]
    assert haque.true_label == FOREGROUND
    assert np.abs(haque.frame[haque.y, haque.x] - haque.known.means[0]).max() < 15
    assert all(pane.counts.f_measure > 0.95 and pane.white for pane in found[1:])
    assert found[0].counts == hidden[0].counts
    assert all(pane.counts.fp > 400 and pane.white and pane.true_label == 0 for pane in noisy[1:])


def test_bootstrap():
    crowded, ghost, healed, median = steps_of("bootstrap")
    clip = mogstudio.open_clip("demo:bootstrap")
    empty = np.median([clip[index] for index in range(120, len(clip), 6)], axis=0)

    def clutter(pane):
        return (np.abs(pane.model.background() - empty).max(axis=2) > 40).sum()

    def on_road(pane):
        return ((pane.mask > 0) & (pane.truth == 0))[200:].sum()

    assert all(clutter(pane) > 4000 and not pane.white and pane.true_label == FOREGROUND for pane in crowded)
    assert all(pane.white and on_road(pane) > 2000 for pane in ghost)
    assert all(clutter(pane) < 300 for pane in healed)
    assert all((clip.truth(index) == FOREGROUND).any() for index in range(healed[0].index + 1))
    assert max(map(on_road, median[:2])) < 400 and on_road(median[2]) > 2000
    assert median[2].trace.k[55] == 1 and median[2].trace.means[55, 0, 0] > 200


def test_foreground_aperture():
    still, moving, smoothed = steps_of("foreground-aperture")
    assert all(not pane.mask.any() and pane.counts.fn > 5000 for pane in still)
    assert all(not pane.white and pane.true_label == FOREGROUND and pane.counts.fn > 2000 for pane in moving)
    assert all(pane.counts.tp > 2000 for pane in moving)
    assert smoothed[2].white and smoothed[2].counts.recall > 0.95
    assert smoothed[2].counts.fp > moving[2].counts.fp + 500


def test_shadows():
    usual, wide, tested = steps_of("shadows")
    shadow = usual[0].truth == SHADOW
    assert all(pane.white and pane.true_label == SHADOW and pane.mask[shadow].mean() > 230 for pane in usual)
    for pane in wide[1:]:
        assert 0.35 < (pane.mask[shadow] > 0).mean() < 0.65 and pane.counts.recall < 0.9
    mog2 = tested[1]
    assert (mog2.raw[shadow] == SHADOW).mean() > 0.8 and mog2.counts.recall > 0.75 and mog2.counts.fp < 50
