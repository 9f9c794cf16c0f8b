import shutil
import threading

import numpy as np
import pytest
from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QInputDialog, QMenu

import mogstudio
from mogstudio.evaluation import batch, journal
from mogstudio.evaluation.frame_metrics import total
from mogstudio.gui.features.measure.tuning_fields import BoundsDialog
from tests.gui.driver import LEFT
from tests.gui.research_steps import agree, make_dataset, menu_named

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def measure(studio, small_clip):
    studio.open(small_clip)
    show(studio, Qt.Key.Key_T)
    return studio.window.measure


def show(studio, key):
    studio.key(key, CONTROL)
    studio.settle()


def choose(box, text):
    place = box.findText(text, Qt.MatchFlag.MatchStartsWith)
    box.setCurrentIndex(place)
    box.activated.emit(place)


def click(studio, button):
    QTest.mouseClick(button, LEFT)
    studio.settle()


def fresh_rows(studio, measure):
    studio.wait(measure.scores.export_button.isEnabled)
    return measure.scores.view.table().rows


def column(rows, key):
    return [row[key] for row in rows]


def clip_f(studio, position):
    studio.settle()
    return total(studio.session.score_pass(studio.session.experiment.panes[position]).rows).f_measure


def sweep(studio, measure, *axes):
    show(studio, Qt.Key.Key_J)
    for fields, (name, values) in zip((measure.sweep.first, measure.sweep.second), axes, strict=False):
        choose(fields.choice, name)
        fields.values.selectAll()
        QTest.keyClicks(fields.values, values)
    click(studio, measure.sweep.start_button)


def click_point(plot, row):
    plot.grab()
    QTest.mouseClick(plot.viewport(), LEFT, pos=plot.place_of(row).toPoint())


def test_the_table_marks_stale_rows_and_catches_up(studio, measure, small_clip):
    assert column(fresh_rows(studio, measure), "fp") == column(mogstudio.score(small_clip).rows, "fp")
    studio.type(studio.window.sliders.editors["S"].field, "40")
    assert [bool(row.get("stale")) for row in measure.scores.view.table().rows] == [
        False,
        True,
        True,
    ]
    expected = mogstudio.score(small_clip, params={"S": 40}).rows
    assert column(fresh_rows(studio, measure), "pwc") == column(expected, "pwc")
    assert all(column(fresh_rows(studio, measure), "ms_per_frame"))
    studio.session.change(studio.session.experiment.with_scope(last=50, scale=0.5))
    assert column(fresh_rows(studio, measure), "f_measure") == [clip_f(studio, each) for each in range(3)]


def test_a_datasets_rows_sort_above_its_means_and_are_exported_as_shown(
    studio, measure, small_clip, tmp_path
):
    root = make_dataset(small_clip, tmp_path / "set")
    studio.open(root)
    expected = mogstudio.score(root)
    assert column(fresh_rows(studio, measure), "f_measure") == column(expected.table().rows, "f_measure")
    view = measure.scores.view
    header, place = view.horizontalHeader(), list(view.table().columns).index("f_measure")
    QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(place) + 12, 8))
    parts = expected.rows, expected.categories, expected.overall
    ordered = [f for part in parts for f in sorted(column(part, "f_measure"), reverse=True)]
    assert column(view.table().rows, "f_measure") == ordered
    QTest.mouseClick(measure.scores.export_button, LEFT)
    studio.answer_file_dialog(tmp_path / "scores.tex")
    studio.settle()
    studio.pick(measure.scores.copy_button.findChild(QMenu), "As LaTeX")
    assert (tmp_path / "scores.tex").read_text(encoding="utf-8").endswith(QApplication.clipboard().text())
    studio.pick(measure.scores.copy_button.findChild(QMenu), "For a spreadsheet")
    assert float(QApplication.clipboard().text().splitlines()[1].split("\t")[place]) == ordered[0]
    studio.type(studio.window.sliders.editors["S"].field, "40")
    assert all(column(view.table().rows, "stale"))


def test_one_clips_masks_are_never_scored_on_a_dataset(studio, measure, small_clip, tmp_path):
    studio.open(make_dataset(small_clip, tmp_path / "set"))
    measure.subject.setChecked(False)
    studio.pick(menu_named(studio, "Load masks as a pane"), "A folder of masks…")
    studio.answer_file_dialog(small_clip / "groundtruth")
    studio.settle()
    assert fresh_rows(studio, measure)[3]["f_measure"] == 1
    measure.subject.setChecked(True)
    click(studio, measure.scores.start_button)
    assert "groundtruth" not in column(fresh_rows(studio, measure), "title")
    assert "groundtruth is left out" in measure.scores.note.text()


def test_results_that_arrive_after_another_clip_was_opened_say_so(studio, measure):
    show(studio, Qt.Key.Key_J)
    QTest.mouseClick(measure.sweep.start_button, LEFT)
    studio.open("demo:")
    assert measure.sweep.note.text() == "These results are for small."


def test_a_click_on_a_point_sets_the_sliders_and_the_pane_scores_as_promised(studio, measure, small_clip):
    sweep(studio, measure, ("Sensitivity", "60,5,30"))
    expected = column(mogstudio.sweep(small_clip, "proposed", {"S": [5, 30, 60]}).rows, "f_measure")
    assert measure.sweep.plot.points[:, 1].tolist() == expected
    assert len(set(expected)) == 3
    editors = studio.window.sliders.editors
    studio.type(editors["T"].field, "0.2")
    click_point(measure.sweep.plot, 1)
    assert (editors["S"].field.text(), editors["T"].field.text()) == ("30", "0.7")
    assert clip_f(studio, 2) == expected[1]
    QTest.keyClick(measure.sweep.plot, Qt.Key.Key_Right)
    assert clip_f(studio, 2) == expected[2]
    click_point(measure.sweep.trade_off, 0)
    assert clip_f(studio, 2) == expected[0]


def test_a_click_on_the_heat_map_sets_both_values_even_if_the_pane_has_gone(studio, measure, small_clip):
    sweep(studio, measure, ("Sensitivity", "5,30"), ("Median", "0,3,7"))
    studio.pick(studio.window.grid.methods[2].menu_button.findChild(QMenu), "Remove")
    click_point(measure.sweep.plot, 5)
    assert studio.session.experiment.panes[2].recipe.changes == {"S": 30, "median": 7}
    assert (
        clip_f(studio, 2)
        == mogstudio.score(small_clip, "proposed", {"S": 30, "median": 7}).rows[0]["f_measure"]
    )


def test_the_best_goes_to_the_swept_pane_though_it_was_renamed(studio, measure, small_clip):
    sweep(studio, measure, ("Sensitivity", "5,30,60"))
    studio.pick(studio.window.grid.methods[2].menu, "Rename…")
    dialog = studio.dialog(QInputDialog)
    dialog.setTextValue("Mine")
    dialog.accept()
    click(studio, measure.sweep.best_button)
    rows = mogstudio.sweep(small_clip, "proposed", {"S": [5, 30, 60]}).rows
    best, panes = max(rows, key=lambda row: row["f_measure"]), studio.session.experiment.panes
    assert len(panes) == 3
    assert (panes[2].title, panes[2].recipe.changes) == ("Mine", {"S": best["params"]["S"]})


def test_bad_values_are_named(studio, measure):
    sweep(studio, measure, ("Sensitivity", "5,500"))
    assert studio.dismiss_messages() == ["S must be a number from 0 to 100, not '500'."]


def test_tuning_equals_the_python_call_and_each_pane_gets_its_own_values(studio, measure, small_clip):
    show(studio, Qt.Key.Key_K)
    page, before = measure.tuning, studio.session.experiment
    studio.pick(page.methods.findChild(QMenu), "Stauffer-Grimson")
    page.trials.setValue(9)
    click(studio, page.start_button)
    expected = mogstudio.tune(small_clip, ["haque", "proposed"], trials=9)
    assert page.view.table().rows == expected.rows
    click(studio, page.apply_button)
    after = studio.session.experiment
    assert after != before
    assert [pane.source for pane in after.panes] == [
        before.panes[0].source,
        *(each.best.recipe for each in expected.methods),
    ]
    for pane in after.panes:
        for slider in ("S", "V0", "T", "baseline-alpha"):
            if parameter := pane.driven_by(slider):
                assert pane.recipe.params[parameter.name] == after.slider_value(slider)
    studio.key(Qt.Key.Key_Z, CONTROL)
    assert studio.session.experiment == before
    click(studio, page.apply_button)
    studio.pick(menu_named(studio, "Presets"), "Paper")
    assert studio.session.experiment == before


def test_an_open_dataset_is_measured_without_asking_and_rows_come_as_clips_finish(
    studio, small_clip, tmp_path, monkeypatch
):
    make_dataset(small_clip, tmp_path / "set")
    (tmp_path / "e.toml").write_text('clip = "set"\nper_clip = [{ clip = "b", scope = { last = 50 } }]')
    expected = mogstudio.score(tmp_path / "e.toml").table().rows
    studio.open(tmp_path / "e.toml")
    real, go_on = batch.score_sources, threading.Event()

    def score_sources(stream, *rest):
        assert stream.scoped.name != "c" or go_on.wait(120)
        return real(stream, *rest)

    monkeypatch.setattr(batch, "score_sources", score_sources)
    studio.key(Qt.Key.Key_T, CONTROL)
    measure = studio.window.measure
    studio.wait(lambda: len(measure.scores.view.table().rows) == 6)
    go_on.set()
    assert column(fresh_rows(studio, measure), "f_measure") == column(expected, "f_measure")


def test_a_dataset_scored_at_half_size_says_so(studio, measure, small_clip, tmp_path):
    root = make_dataset(small_clip, tmp_path / "set")
    halved = column(mogstudio.score(root, scope=mogstudio.Scope(scale=0.5)).rows, "fp")
    studio.open(root)
    whole = column(fresh_rows(studio, measure)[:9], "fp")
    assert "size" not in measure.scores.note.text()
    studio.session.change(studio.session.experiment.with_scope(scale=0.5))
    assert all(column(measure.scores.view.table().rows, "stale"))
    click(studio, measure.scores.start_button)
    assert column(fresh_rows(studio, measure)[:9], "fp") == halved[:3] + whole[3:]
    assert "3 clips scored, 1 of them at 50% size" in measure.scores.note.text()
    (tmp_path / "half.toml").write_text('clip = "set"\nscope = { scale = 0.5 }', "utf-8")
    studio.open(tmp_path / "half.toml")
    click(studio, measure.scores.start_button)
    assert column(fresh_rows(studio, measure)[:9], "fp") == halved
    assert "3 clips scored at 50% size" in measure.scores.note.text()


def test_masks_for_a_part_of_the_clip_are_marked_as_partial(studio, measure, small_clip, tmp_path):
    part = shutil.copytree(
        small_clip / "groundtruth", tmp_path / "part", ignore=shutil.ignore_patterns("*8?.png")
    )
    studio.pick(menu_named(studio, "Load masks as a pane"), "A folder of masks…")
    studio.answer_file_dialog(part)
    studio.settle()
    row = fresh_rows(studio, measure)[3]
    assert (row["title"], row["f_measure"]) == ("part (partial: 60 of 70 frames)", 1)


def test_cross_validation_within_bounds_gives_a_pane_beside_the_default(
    studio, measure, small_clip, tmp_path
):
    show(studio, Qt.Key.Key_K)
    root, page = make_dataset(small_clip, tmp_path / "set"), measure.tuning
    studio.open(root)
    studio.pick(page.methods.findChild(QMenu), "Only Haque hybrid")
    click(studio, page.bounds_button)
    dialog = studio.dialog(BoundsDialog)
    for key, (box, _) in dialog.rows.items():
        box.setChecked(key == "haque.S")
    dialog.rows["haque.S"][1][0].setText("200")
    dialog.accept()
    assert "from 0 to 100" in dialog.problem.text()
    dialog.rows["haque.S"][1][0].setText("90")
    dialog.accept()
    choose(page.hold_out.way, "each clip")
    page.trials.setValue(3)
    click(studio, page.start_button)
    page.by_video.setChecked(True)
    expected = mogstudio.tune(root, "haque", vary={"S": (90, 100)}, trials=3, folds="leave-one-out")
    assert page.view.table().rows == expected.videos
    before = studio.session.experiment.panes
    click(studio, page.add_button)
    assert studio.session.experiment.panes == (*before, expected.beside.panes[1])
    assert "didn't help" in page.note.text()
    QTest.mouseClick(page.apply_button, LEFT)
    assert "held-out F fell" in agree(studio, "Cancel")
    assert studio.session.experiment.panes[:3] == before


def test_tuning_can_be_cancelled(studio, measure):
    show(studio, Qt.Key.Key_K)
    measure.tuning.trials.setValue(10_000)
    QTest.mouseClick(measure.tuning.start_button, LEFT)
    assert measure.tuning.start_button.text() == "Cancel"
    click(studio, measure.tuning.start_button)
    assert measure.tuning.start_button.text() == "Tune"
    assert not measure.tuning.apply_button.isEnabled()


def masks_of(clip, method):
    return np.array([mask for _, mask in mogstudio.masks(clip, method)])


def test_w_goes_through_the_worst_frames(studio, small_clip):
    studio.open(small_clip)
    clip, masks = studio.session.clip, masks_of(small_clip, "haque")
    wrong = {index: np.sum(masks[index] != clip.truth(index)) for index in clip.truth_indices}
    studio.session.select_pane(1)
    studio.key(Qt.Key.Key_W)
    studio.settle()
    worst = studio.session.index
    assert wrong[worst] == max(wrong.values())
    studio.key(Qt.Key.Key_W)
    assert wrong[studio.session.index] == max(
        pixels for index, pixels in wrong.items() if abs(index - worst) > 1
    )


@pytest.mark.parametrize("evicted", [False, True])
def test_d_goes_to_the_greatest_difference_without_truth(studio, small_clip, tmp_path, evicted):
    frames = shutil.copytree(small_clip / "input", tmp_path / "bare" / "frames")
    studio.open(frames)
    if evicted:
        studio.session.frames.cache.forget(studio.session.score_pass(studio.session.experiment.panes[2]))
    studio.key(Qt.Key.Key_D)
    studio.settle()
    unlike = (masks_of(frames, "haque") != masks_of(frames, "proposed")).sum(axis=(1, 2))
    assert studio.session.index == unlike.argmax()
    assert f"{unlike.max():,} pixels" in studio.window.notices.said


def test_a_dataset_is_scored_once_for_each_recipe_until_the_window_closes(
    studio, small_clip, tmp_path, monkeypatch
):
    real, scored = batch.score_sources, []

    def score_sources(stream, sources, *rest):
        scored.extend(source.name for source in sources)
        return real(stream, sources, *rest)

    monkeypatch.setattr(batch, "score_sources", score_sources)
    monkeypatch.setattr(journal, "_folder", lambda: tmp_path / "journal")
    studio.open(make_dataset(small_clip, tmp_path / "set"))
    show(studio, Qt.Key.Key_T)
    measure = studio.window.measure
    assert len(scored) == 9 and studio.window.width() == 1366
    studio.session.change(studio.session.experiment.with_slider("N", 20))
    click(studio, measure.scores.start_button)
    studio.action("Report…").trigger()
    studio.settle()
    assert "Haque" in studio.dialog().shown and scored[9:] == ["proposed"] * 3
    studio.dialog().reject()
    rows = fresh_rows(studio, measure)
    studio.window.close()
    assert not list((tmp_path / "journal").iterdir())
    expected = mogstudio.score(tmp_path / "set", params={"N": 20}).table().rows
    assert column(rows, "f_measure") == column(expected, "f_measure")
