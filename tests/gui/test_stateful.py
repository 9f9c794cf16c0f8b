"""Seeded use of the window as it ships, beside a plain model of what the user has made.

After each step nothing of theirs is lost, and each figure that is shown as final equals a fresh `score`.
For a long run, set MOGSTUDIO_STATEFUL to the number of steps, and MOGSTUDIO_STATEFUL_SEEDS as in "7,8,9".
"""

import os
import random
from copy import deepcopy
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PyQt6.QtCore import Qt

import mogstudio
from mogstudio.experiments.experiment import Experiment
from mogstudio.lessons.file import save_lesson
from mogstudio.lessons.lesson import Lesson, LessonStep
from mogstudio.methods.registry import PAPER_METHODS
from tests.gui.commands import COUNTS, Commands
from tests.gui.work_model import (
    NUMBERS,
    Model,
    PaneModel,
    Settings,
    Stroke,
    View,
    Work,
    block,
    write_frames,
    write_roi,
    write_truth,
)

STEPS = int(os.environ.get("MOGSTUDIO_STATEFUL", 40))
SEEDS = [int(seed) for seed in os.environ.get("MOGSTUDIO_STATEFUL_SEEDS", "3,5,6").split(",")]
VALUES = {
    "stauffer-grimson": {"alpha": (0.02, 0.2), "T": (0.5, 0.9)},
    "haque": {"S": (8.0, 30.0), "alpha": (0.02, 0.2)},
    "proposed": {"S": (8.0, 30.0), "th": (5.0, 40.0)},
    "frame-difference": {"S": (8.0, 30.0), "median": (0, 3)},
}
REGIONS = [((x, 2.0), (x + 9, 2.0), (x + 9, 20.0)) for x in (1.0, 8.0, 15.0, 22.0)]
PINS = [(3, 4), (16, 12), (30, 20)]


def counts(rows):
    return [tuple(row[key] for key in COUNTS) for row in rows]


def marks_of(setup):
    return {*setup.bookmarks, *setup.pins, *setup.scope.ignore}


class User:
    """Each step does one thing in the window, and says in the model what should come of it."""

    def __init__(self, folder, seed):
        self.random, self.log = random.Random(seed), []
        self.model = model = Model(folder)
        self.root = folder / "set"
        self.members = [
            model.add_clip(self.root / name, self.seed()) for name in ("day/one", "day/two", "night/one")
        ]
        self.clips = [model.add_clip(folder / "loose" / "one", self.seed()), *self.members]
        self.own = View(tuple(map(PaneModel, PAPER_METHODS)), "", {})
        self.lesson, self.position, self.over = None, 0, None
        """The open lesson's steps, and what it shows over `own`."""
        self.past, self.future, self.painted_in_lesson = [], [], set()
        self.target, self.from_file = None, False
        self.saved, self.packs = {}, {}
        self.settings = folder / "config" / "window.ini"
        self.window = Commands(self.settings)

    @property
    def view(self):
        return self.over or self.own

    def play(self, steps):
        self.do(self.open_clip)
        for _ in range(steps):
            weights = self.choices()
            self.do(*self.random.choices(list(weights), list(weights.values())))
        self.do(self.restart)
        for path in (*self.saved, *self.packs):
            self.do(self.open_saved if path in self.saved else self.open_pack, path)
        self.do(self.open_dataset)
        for clip in self.clips:
            self.do(self.open_clip, clip)

    def choices(self):
        inside, own = bool(self.lesson), not self.lesson
        return {
            self.open_clip: 3,
            self.open_dataset: 2,
            self.open_member: 4 * (own and self.own.is_dataset),
            self.open_saved: 2 * bool(self.saved),
            self.open_pack: 3 * bool(self.packs),
            self.open_lesson: 3 if own else 1,
            self.turn_page: 6 * inside,
            self.close_lesson: 9 * inside,
            self.edit_panes: 4,
            self.toggle_region: 3,
            self.toggle_bookmark: 3,
            self.toggle_pin: 2,
            self.undo: 6 * bool(own and self.past),
            self.redo: 8 * bool(own and self.future),
            self.paint: 3,
            self.save: 3,
            self.pack: 2,
            self.change_files: 4,
            self.score_dataset: 5 * self.view.is_dataset,
            self.restart: 2,
        }

    def do(self, step, *arguments):
        self.log.append(step.__name__)
        try:
            step(*arguments)
            self.window.settle()
            self.check_work()
            self.check_figures()
        except AssertionError as error:
            error.add_note("\n".join(["The steps were:", *self.log]))
            raise

    def pick(self, options):
        chosen = self.random.choice(list(options))
        self.log[-1] += f" {chosen}"
        return chosen

    def seed(self):
        return self.random.getrandbits(32)

    def check_work(self):
        view, shown = self.view, self.window.session.experiment
        assert shown.clip == view.clip
        assert self.window.lesson_is_open == bool(self.lesson)
        assert [(pane.recipe, pane.label) for pane in shown.panes] == [
            (each.pane().recipe, each.label) for each in view.panes
        ]
        assert {clip: marks_of(setup) for clip, setup in self.setups().items()} == {
            clip: work.marks for clip, work in view.clips.items()
        }
        source = self.window.session.source
        for number, labels in self.model.labels.get(view.work.labels, {}).items():
            truth = source.truth(source.index(number))
            in_roi = np.isin(truth, (0, 255))
            assert in_roi.any() and (truth == labels)[in_roi].all(), f"the labels of frame {number} are lost"
        assert [path for path, content in self.model.files.items() if path.read_bytes() != content] == []

    def check_figures(self):
        view = self.view
        fresh = self.model.score(view, view.clip)
        assert self.window.pane_counts() == counts(fresh)
        assert self.window.pane_captions() == [f"clip F {row['f_measure']:.2f}" for row in fresh]
        if table := self.window.dataset_counts():
            assert table == self.fresh_counts(view)

    def fresh_counts(self, view):
        return [each for clip in view.clips for each in counts(self.model.score(view, clip))]

    def setups(self):
        shown = self.window.session.experiment
        if dataset := shown.whole_dataset:
            return {str(entry.path): dataset.setup_of(entry.path) for entry in dataset.entries}
        return {shown.clip: shown}

    def show(self, view, from_file):
        """Opening anything ends the lesson, and starts undo afresh."""
        self.own, self.lesson, self.over, self.from_file = view, None, None, from_file
        self.past, self.future, self.target, self.painted_in_lesson = [], [], None, set()
        if from_file:
            self.model.footage[view.clip].kept |= view.work.marks

    def found_labels(self, clip):
        frames = self.model.footage[clip].frames
        return frames if self.model.labels.get(frames) else None

    def recalled(self, clip, least):
        footage, marks = self.model.footage[clip], marks_of(self.setups()[clip])
        assert least <= marks <= least | footage.kept | footage.spare
        return marks

    def open_clip(self, clip=None):
        clip = clip or self.pick(self.clips)
        self.window.open(clip)
        self.window.settle()
        listed = self.own.is_dataset and clip in self.own.clips
        clips = self.own.clips if listed else {clip: Work(self.model.footage[clip].kept)}
        target, from_file = self.target if self.own.clips is clips else None, listed and self.from_file
        clips[clip] = Work(
            self.recalled(clip, clips[clip].marks), clips[clip].labels or self.found_labels(clip)
        )
        self.show(View(self.own.panes, clip, clips), from_file=False)
        self.target, self.from_file = target, from_file

    def open_member(self):
        self.open_clip(self.pick(self.own.clips))

    def open_dataset(self):
        self.window.open(self.root)
        self.window.settle()
        clips = {
            clip: Work(self.recalled(clip, self.model.footage[clip].kept), self.found_labels(clip))
            for clip in self.members
        }
        self.show(View(self.own.panes, self.members[0], clips), from_file=False)

    def open_saved(self, path=None):
        path = path or self.pick(self.saved)
        self.window.open(path)
        self.show(deepcopy(self.saved[path]), from_file=True)
        self.target = path

    def open_pack(self, path=None):
        path = path or self.pick(self.packs)
        panes, contents, figures = self.packs[path]
        assert counts(mogstudio.score(path).rows) == figures
        self.window.open(path)
        self.window.settle()
        clips = {}
        for clip, (footage, marks, labels) in zip(self.setups(), contents, strict=True):
            self.model.footage.setdefault(clip, footage)
            clips[clip] = Work(set(marks), ("packed", clip) if labels else None)
            self.model.labels["packed", clip] = labels
        self.show(View(panes, next(iter(clips)), clips), from_file=True)

    def restart(self):
        self.window.quit()
        self.window = Commands(self.settings)
        self.window.restore()
        self.show(self.own, from_file=True)

    def open_lesson(self, first=None):
        """Its steps are on the user's own clips, where it could do most harm."""
        first = first or self.pick(self.clips + [self.own.clip] * 3 * (self.own.clip in self.clips))
        self.lesson = [
            View((self.new_pane(),), clip, {clip: Work({self.random.choice(REGIONS)})})
            for clip in (first, first, self.pick(self.clips))
        ]
        steps = (
            Experiment(each.clip, panes=(each.panes[0].pane(),), frame=5).with_scope(ignore=each.work.regions)
            for each in self.lesson
        )
        path = self.model.new_path(".lesson.toml")
        save_lesson(Lesson("A lesson", tuple(LessonStep(each, "A step") for each in steps)), path)
        self.model.files[path] = path.read_bytes()
        self.window.open(path)
        self.position, self.over = 0, deepcopy(self.lesson[0])

    def turn_page(self):
        forward = self.position == 0 or (self.position < len(self.lesson) - 1 and self.pick((0, 1, 1)))
        self.window.next_step() if forward else self.window.previous_step()
        self.position += 1 if forward else -1
        self.over = deepcopy(self.lesson[self.position])

    def close_lesson(self):
        self.window.close_lesson()
        if self.own.clip in self.painted_in_lesson:
            self.own.work.labels = self.own.work.labels or self.found_labels(self.own.clip)
        self.lesson, self.over, self.painted_in_lesson = None, None, set()

    def new_pane(self):
        return self.with_a_value(PaneModel(self.random.choice(list(VALUES))))

    def with_a_value(self, pane):
        name, values = self.random.choice(list(VALUES[pane.method].items()))
        return pane._replace(values=tuple((dict(pane.values) | {name: self.random.choice(values)}).items()))

    def edit_panes(self):
        panes, shown = list(self.view.panes), list(self.window.session.experiment.panes)
        position = self.random.randrange(len(panes))
        how = self.pick(["set", "set", "rename", *["add"] * (len(panes) < 4), *["remove"] * (len(panes) > 1)])
        if how == "add":
            panes.append(self.new_pane())
            shown.append(panes[-1].pane())
        elif how == "remove":
            del panes[position], shown[position]
        elif how == "rename":
            panes[position] = panes[position]._replace(label=f"Mine {len(self.log)}")
            shown[position] = replace(shown[position], label=panes[position].label)
        else:
            panes[position] = self.with_a_value(panes[position])
            shown[position] = shown[position].with_values(dict(panes[position].values))
        if [each.pane() for each in panes] != [each.pane() for each in self.view.panes]:
            self.note_for_undo()
        self.view.panes = tuple(panes)
        self.window.change(panes=tuple(shown))

    def toggle_region(self):
        region, scope = self.pick(REGIONS), self.window.session.experiment.scope
        others = tuple(each for each in scope.ignore if each != region)
        self.note_for_undo()
        self.toggle({region})
        self.window.change(
            scope=replace(scope, ignore=others if region in scope.ignore else (*others, region))
        )

    def toggle_bookmark(self):
        number = self.pick(NUMBERS[::3])
        self.note_for_undo()
        self.toggle({number})
        self.window.toggle_bookmark(number)

    def toggle_pin(self):
        pin = self.pick(PINS)
        self.note_for_undo()
        self.toggle({pin})
        self.window.toggle_pin(pin)

    def toggle(self, marks):
        work, footage = self.view.work, self.model.footage[self.view.clip]
        work.marks = work.marks ^ marks
        if not self.lesson:
            gone = marks - work.marks
            if self.from_file:
                footage.spare |= gone
            footage.kept = (footage.kept | marks) - gone

    def settings_now(self):
        return Settings(self.own.panes, frozenset(self.own.work.marks))

    def note_for_undo(self, stroke=None):
        if not self.lesson:
            self.past.append(stroke or self.settings_now())
            self.future.clear()

    def undo(self):
        self.retrace(self.past, self.future)
        self.window.undo()

    def redo(self):
        self.retrace(self.future, self.past)
        self.window.redo()

    def retrace(self, source, target):
        step = source.pop()
        if isinstance(step, Settings):
            target.append(self.settings_now())
            self.own.panes = step.panes
            self.toggle(set(step.marks) ^ self.own.work.marks)
            return
        target.append(Stroke(step.number, step.wanted, step.left))
        painted = self.model.labels[self.own.work.labels]
        if np.array_equal(painted.get(step.number), step.left):  # or a lesson has painted over it
            painted.pop(step.number, None)
            if step.wanted is not None:
                painted[step.number] = step.wanted

    def paint(self):
        """A pack's labels are painted in a copy, which has whatever was painted there before."""
        work, labels = self.view.work, self.model.labels
        if isinstance(work.labels, tuple):
            packed, work.labels = work.labels, ("copied", work.labels[1])
            labels.setdefault(work.labels, dict(labels[packed]))
        work.labels = work.labels or self.model.footage[self.view.clip].frames
        number, painted = self.pick(NUMBERS[3:]), block(self.random.randrange(24), self.random.randrange(14))
        before = labels.setdefault(work.labels, {}).get(number)
        if not np.array_equal(before, painted):
            self.note_for_undo(Stroke(number, painted, before))
        if self.lesson:
            self.painted_in_lesson.add(self.view.clip)
        labels[work.labels][number] = painted
        self.window.paint(number, painted)

    def save(self):
        path, target = self.model.new_path(".toml"), None if self.lesson else self.target
        if self.pick(("as", "", "")):
            self.window.save_as(path)
        else:
            assert self.window.save(path) == (target is None)
            path = target or path
        self.window.settle()
        self.saved[path], self.model.files[path] = deepcopy(self.view), path.read_bytes()
        if not self.lesson:
            self.target = path

    def pack(self):
        view, model, path = self.view, self.model, self.model.new_path(".zip")
        if not (view.is_dataset and self.pick(("all", "all", ""))):
            view = View(view.panes, view.clip, {view.clip: view.work})
        self.window.pack(path, view.is_dataset)
        self.window.settle()
        contents = [
            (model.frozen(clip), set(work.marks), dict(model.labels.get(work.labels, {})))
            for clip, work in view.clips.items()
        ]
        self.packs[path], model.files[path] = (
            (view.panes, contents, self.fresh_counts(view)),
            path.read_bytes(),
        )
        assert counts(mogstudio.score(path).rows) == self.packs[path][2]

    def change_files(self, clip=None, part=None):
        """Wholly other frames make another clip, so only clips without labels get them."""
        in_use = [clip for clip in (self.view.clip, self.own.clip) if clip in self.clips]
        footage, seed = self.model.footage[clip or self.pick(self.clips + 2 * in_use)], self.seed()
        part = part or self.pick(
            ["truth", "roi", *["frames"] * 2 * (footage.frames not in self.model.labels)]
        )
        {"truth": write_truth, "roi": write_roi, "frames": write_frames}[part](footage.folder, seed)
        if part == "frames":
            footage.frames = seed
        self.window.come_back()

    def score_dataset(self):
        self.window.score_dataset()
        self.window.settle()
        assert self.window.dataset_counts()


@pytest.fixture
def user(qapp, qtbot, tmp_path, seed):
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    user = User(tmp_path, seed)
    yield user
    user.window.session.tasks.close()
    user.window.quit()


@pytest.mark.parametrize("seed", SEEDS)
def test_no_work_is_lost_and_final_figures_are_fresh(user):
    user.play(STEPS)


@pytest.mark.parametrize("seed", [0])
def test_work_comes_back_from_a_lesson_with_its_files_as_they_are_now(user):
    user.do(user.open_clip, user.clips[0])
    user.do(user.paint)
    user.do(user.open_lesson, user.clips[1])
    user.do(user.change_files, user.clips[0], "truth")
    user.do(user.close_lesson)


@pytest.mark.parametrize("seed", [0])
def test_work_comes_back_from_a_lesson_with_its_undo(user):
    user.do(user.open_clip, user.clips[0])
    for step in (user.toggle_region, user.open_lesson, user.close_lesson, user.undo):
        user.do(step)


@pytest.mark.parametrize("seed", [0])
def test_one_history_has_every_kind_of_work_and_outlives_a_lesson_and_new_truth(user):
    edits = (user.paint, user.toggle_bookmark, user.edit_panes, user.paint, user.toggle_pin)
    user.do(user.open_clip, user.clips[0])
    for step in (*edits, user.open_lesson, user.close_lesson):
        user.do(step)
    user.do(user.change_files, user.clips[0], "truth")
    while user.past:
        user.do(user.undo)
    while user.future:
        user.do(user.redo)


@pytest.mark.parametrize("seed", [0])
def test_labels_outlive_a_change_to_another_frame(user):
    clip = user.clips[0]
    user.do(user.open_clip, clip)
    user.do(user.paint)
    user.do(user.open_clip, user.clips[1])
    path = f"{clip}/input/in000006.png"
    cv2.imwrite(path, cv2.imread(path) // 2)
    user.do(user.open_clip, clip)


@pytest.mark.parametrize("seed", [0])
def test_a_dataset_that_was_open_hides_no_later_work_on_its_clip(user):
    clip = user.members[1]
    user.do(user.open_clip, clip)
    for step in (user.save, user.open_dataset, user.open_saved, user.toggle_bookmark):
        user.do(step)
    user.do(user.open_clip, clip)
    assert user.window.session.experiment.bookmarks


@pytest.mark.parametrize("seed", [0])
def test_the_first_labels_of_a_clip_count_after_the_lesson_they_were_painted_in(user):
    user.do(user.open_clip, user.clips[0])
    user.do(user.open_lesson, user.clips[0])
    user.do(user.paint)
    user.do(user.close_lesson)
    assert user.window.session.experiment.labels


@pytest.mark.parametrize("seed", [0])
def test_an_experiment_without_labels_gets_none_from_an_earlier_lesson(user):
    clip = user.clips[0]
    user.do(user.open_clip, clip)
    user.do(user.save)
    user.do(user.open_lesson, clip)
    for step in (user.paint, user.close_lesson, user.open_saved):
        user.do(step)
    user.do(user.change_files, clip, "roi")
    assert not user.window.session.experiment.labels
