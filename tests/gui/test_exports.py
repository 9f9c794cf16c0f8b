import csv
import json
import re
import threading
import time
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image
from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QMessageBox

import mogstudio
from mogstudio.experiments.cases import find_cases
from mogstudio.gui.common.marks import as_image
from mogstudio.gui.features.exports.dialog import ExportDialog
from mogstudio.gui.jobs import Task
from mogstudio.publishing.exports.frame_curves import frame_curves
from tests.gui.driver import LEFT
from tests.gui.research_steps import agree, make_dataset


@pytest.fixture
def out(studio, small_clip, tmp_path):
    """An empty folder, with a clip open."""
    studio.open(small_clip)
    studio.click_pixel(30, 20)
    studio.session.seek_number(70)
    studio.settle()
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def open_dialog(studio, kind):
    studio.action("Export…").trigger()
    dialog = studio.dialog(ExportDialog)
    item = dialog.kinds.findItems(kind, Qt.MatchFlag.MatchExactly)[0]
    QTest.mouseClick(dialog.kinds.viewport(), LEFT, pos=dialog.kinds.visualItemRect(item).center())
    return dialog


def choose_all_clips(dialog):
    QTest.keyClick(dialog.form.clips, Qt.Key.Key_End)


def save(studio, dialog, path):
    studio.settle()
    assert dialog.shown is not None
    QTest.mouseClick(dialog.save, LEFT)
    studio.answer_file_dialog(path)


def export(studio, kind, path):
    save(studio, open_dialog(studio, kind), path)


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_masks_are_the_panes_and_are_replaced_only_after_asking(studio, out):
    export(studio, "Masks", out)
    studio.settle()
    path = out / "proposed" / "bin000070.png"
    np.testing.assert_array_equal(cv2.imread(str(path), 0), studio.shown_mask(2))
    path.write_bytes(b"mine")
    export(studio, "Masks", out)
    studio.settle()
    assert path.read_bytes() == b"mine"
    agree(studio, "Replace")
    studio.settle()
    np.testing.assert_array_equal(cv2.imread(str(path), 0), studio.shown_mask(2))


def test_a_side_file_is_replaced_only_after_asking(studio, out, small_clip):
    record = out / "objects.csv.json"
    record.write_text("mine")
    export(studio, "Objects", out / "objects")
    studio.dialog(QMessageBox).reject()
    studio.settle()
    assert list(out.iterdir()) == [record]
    assert record.read_text() == "mine"
    export(studio, "Objects", out / "objects")
    assert record.name in agree(studio, "Replace")
    studio.settle()
    assert json.loads(record.read_text())["mogstudio"] == mogstudio.__version__
    areas = [int(row["area"]) for row in rows_of(out / "objects.csv") if row["method"] == "haque"]
    assert areas == [row["area"] for row in mogstudio.objects(small_clip, "haque")]


def test_the_video_shows_the_panes_in_their_views(studio, out):
    studio.session.change(studio.session.experiment.with_scope(first=60, last=64))
    studio.session.show_in_all_panes("errors")
    export(studio, "Video", out / "panes.gif")
    studio.settle()
    with Image.open(out / "panes.gif") as gif:
        assert gif.n_frames == 5
        gif.seek(1)
        bottom = np.array(gif.convert("RGB"))[gif.height // 2 :].astype(int)
    missed = np.abs(bottom - (0x56, 0xB4, 0xE9)).max(axis=2) < 12
    assert missed.sum() > 1000


def test_the_trace_is_the_inspected_pixels(studio, out, small_clip):
    export(studio, "Pixel", out / "trace.csv")
    studio.settle()
    counts = {int(row["frame"]): int(row["k"]) for row in rows_of(out / "trace.csv")}
    assert (
        list(counts.values())
        == mogstudio.trace(mogstudio.open_clip(small_clip), "proposed", 30, 20).k.tolist()
    )


@pytest.mark.parametrize(("item", "name"), [("Pixel", "plots.svg"), ("Figure", "figure.svg")])
def test_figures_are_of_the_frame_on_screen(studio, out, item, name):
    export(studio, item, out / name)
    studio.settle()
    assert [path.name for path in out.iterdir()] == [name]
    assert "frame 70" in (out / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("item", "name"),
    [
        ("Masks", ""),
        ("Video", "a.mp4"),
        ("Objects", "a.csv"),
        ("Figure", "a.png"),
    ],
)
def test_cancel_leaves_no_file(studio, out, monkeypatch, item, name):
    """The work is held as soon as it has begun a file, until Cancel has been clicked."""
    report, held = Task.progress, []

    def hold(task, done, total):
        while task.title and any(out.iterdir()) and not task.cancelled:
            held[:] = [task]
            time.sleep(0.005)
        report(task, done, total)

    monkeypatch.setattr(Task, "progress", hold)
    export(studio, item, out / name)
    studio.wait(lambda: held and studio.window.notices.cancel.isVisible(), 60)
    QTest.mouseClick(studio.window.notices.cancel, LEFT)
    studio.settle()
    assert not list(out.iterdir())


@pytest.mark.parametrize("view", ["mask", "outline", "background"])
def test_a_saved_or_copied_pane_is_the_one_on_screen(studio, out, view):
    studio.session.show_in_all_panes(view)
    studio.settle()
    shown = studio.window.grid.methods[1].canvas.picture.image
    studio.pick(studio.window.grid.methods[1].menu, "Copy picture")
    studio.settle()
    copied = QApplication.clipboard().image()
    assert copied.convertToFormat(as_image(shown).format()) == as_image(shown)
    studio.pick(studio.window.grid.methods[1].menu, "Save picture…")
    save(studio, studio.dialog(ExportDialog), out / "pane")
    studio.settle()
    np.testing.assert_array_equal(cv2.imread(str(out / "pane.png")), shown[..., :3])


def test_the_preview_is_the_file_with_the_zoom_on_screen(studio, out):
    viewport = studio.session.viewport
    viewport.zoom_by(2, QPointF())
    dialog = open_dialog(studio, "One pane")
    studio.settle()
    np.testing.assert_array_equal(
        dialog.shown[..., 0], studio.shown_mask(2)[: viewport.height // 2, : viewport.width // 2]
    )
    dialog.reject()
    dialog = open_dialog(studio, "Figure")
    dialog.form.layout_width.setCurrentText("One column")
    dialog.form.scores.setChecked(True)
    studio.settle()
    preview = dialog.shown
    save(studio, dialog, out / "a.png")
    studio.settle()
    assert preview.shape[1] == 3.4 * 300
    np.testing.assert_array_equal(cv2.imread(str(out / "a.png"), cv2.IMREAD_COLOR_RGB), preview)


def test_the_timelines_curves_are_those_of_a_fresh_run(studio, out, small_clip):
    export(studio, "Timeline curve", out / "f.csv")
    studio.settle()
    fresh = frame_curves(find_cases(small_clip)[0], "F-measure")["Haque hybrid"]
    np.testing.assert_array_equal(
        [float(row["Haque hybrid"] or "nan") for row in rows_of(out / "f.csv")], fresh
    )
    assert np.nanmax(fresh) > 0.5


@pytest.mark.parametrize("in_all", [False, True])
def test_a_datasets_masks_have_the_chosen_regions_and_say_so(studio, out, small_clip, tmp_path, in_all):
    root = make_dataset(small_clip, tmp_path / "set")
    studio.open(root)
    studio.open(root / "in/b")
    studio.session.change(studio.session.experiment.with_scope(ignore=(((0, 0), (999, 0), (0, 999)),)))
    dialog = open_dialog(studio, "Masks")
    choose_all_clips(dialog)
    dialog.form.regions.setChecked(in_all)
    save(studio, dialog, out)
    studio.settle()
    assert ("regions apply to all" if in_all else "regions: in/b (1)") in studio.notice("written")
    found = [cv2.imread(str(out / f"haque/in/{name}/bin000070.png")).any() for name in "ab"]
    assert found == [not in_all, False]


def test_one_panes_masks_and_objects_can_be_exported_for_all_clips(studio, out, small_clip, tmp_path):
    studio.open(make_dataset(small_clip, tmp_path / "set"))
    studio.session.seek_number(70)
    dialog = open_dialog(studio, "Masks")
    choose_all_clips(dialog)
    QTest.keyClick(dialog.form.masks_of, Qt.Key.Key_End)
    dialog.form.objects.click()
    save(studio, dialog, out)
    studio.settle()
    rows = [row for row in rows_of(out / "objects.csv") if (row["clip"], row["frame"]) == ("a", "70")]
    assert sum(int(row["area"]) for row in rows) == np.count_nonzero(studio.fresh_mask(2)) > 0
    assert not (out / "haque").exists()
    np.testing.assert_array_equal(cv2.imread(str(out / "in/a/bin000070.png"), 0), studio.fresh_mask(2))


def test_shadows_can_be_kept_only_for_a_method_that_marks_them(studio, out):
    dialog = open_dialog(studio, "Masks")
    assert not dialog.form.keep_shadows.isEnabled()
    dialog.close()
    experiment = studio.session.experiment
    panes = (*experiment.panes[:2], replace(experiment.panes[2], source=mogstudio.Recipe.of("mog2")))
    studio.session.change(replace(experiment, panes=panes))
    studio.settle()
    dialog = open_dialog(studio, "Masks")
    dialog.form.keep_shadows.click()
    save(studio, dialog, out)
    studio.settle()
    assert json.loads((out / "mog2/mogstudio.json").read_text())["keep_shadows"]
    assert any(50 in cv2.imread(str(path), 0) for path in out.glob("mog2/*.png"))


def test_the_report_command_writes_the_scores_of_the_panes(studio, out, small_clip):
    studio.action("Report…").trigger()
    dialog = studio.dialog(ExportDialog)
    dialog.form.curves.setChecked(False)
    save(studio, dialog, out)
    studio.settle()
    assert "index.html" in studio.notice("written")
    expected = [row["f_measure"] for row in mogstudio.score(small_clip).rows]
    assert [float(row["f_measure"]) for row in rows_of(out / "scores.csv")] == expected


def test_a_report_without_moving_the_timeline_shows_a_frame_with_foreground(studio, out):
    studio.session.seek_number(1)
    studio.action("Report…").trigger()
    dialog = studio.dialog(ExportDialog)
    dialog.form.curves.setChecked(False)
    save(studio, dialog, out)
    studio.settle()
    (number,) = re.findall(r"<!-- frame (\d+) -->", (out / "comparison.svg").read_text("utf-8"))
    assert np.any(studio.session.clip.truth(int(number) - 1) == 255)


@pytest.mark.parametrize("way", ["Quit", "close box"])
def test_closing_during_an_export_asks_first(studio, out, monkeypatch, way):
    report, go_on = Task.progress, threading.Event()

    def hold(task, done, total):
        if task.title.startswith("Writing"):
            go_on.wait(30)
        report(task, done, total)

    def close():
        if way == "Quit":
            studio.action("Quit").trigger()
        else:
            studio.window.windowHandle().close()

    monkeypatch.setattr(Task, "progress", hold)
    export(studio, "Video", out / "a.mp4")
    close()
    assert studio.window.isVisible()
    studio.dialog(QMessageBox).reject()
    (task,) = [each for each in studio.session.tasks.active if each.title.startswith("Writing")]
    assert not task.cancelled
    close()
    assert "a.mp4" in agree(studio, "Stop and quit")
    go_on.set()
    assert task.cancelled and not studio.window.isVisible()
