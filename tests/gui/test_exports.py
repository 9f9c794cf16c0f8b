import csv
import json
import time

import cv2
import numpy as np
import pytest
from PIL import Image
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QMessageBox

import mogstudio
from mogstudio.gui.common.tasks import Task
from tests.gui.driver import LEFT
from tests.gui.research_steps import agree, make_dataset, menu_named


@pytest.fixture
def out(studio, small_clip, tmp_path):
    """An empty folder, with a clip open."""
    studio.open(small_clip)
    studio.click_pixel(30, 20)
    studio.session.seek_number(70)
    studio.settle()
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def export(studio, item, *paths):
    studio.pick(menu_named(studio, "Export"), item)
    for path in paths:
        studio.answer_file_dialog(path)


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_masks_are_the_panes_and_are_replaced_only_after_asking(studio, out):
    export(studio, "Masks…", out)
    studio.settle()
    path = out / "proposed" / "bin000070.png"
    np.testing.assert_array_equal(cv2.imread(str(path), 0), studio.shown_mask(2))
    path.write_bytes(b"mine")
    export(studio, "Masks…", out)
    studio.settle()
    assert path.read_bytes() == b"mine"
    agree(studio, "Replace")
    studio.settle()
    np.testing.assert_array_equal(cv2.imread(str(path), 0), studio.shown_mask(2))


def test_a_side_file_is_replaced_only_after_asking(studio, out, small_clip):
    record = out / "objects.csv.json"
    record.write_text("mine")
    export(studio, "Objects as CSV…", out / "objects")
    studio.dialog(QMessageBox).reject()
    studio.settle()
    assert list(out.iterdir()) == [record]
    assert record.read_text() == "mine"
    export(studio, "Objects as CSV…", out / "objects")
    assert record.name in agree(studio, "Replace")
    studio.settle()
    assert json.loads(record.read_text())["mogstudio"] == mogstudio.__version__
    areas = [int(row["area"]) for row in rows_of(out / "objects.csv") if row["method"] == "haque"]
    assert areas == [row["area"] for row in mogstudio.objects(small_clip, "haque")]


def test_an_export_can_go_on_past_the_range_on_show(studio, out):
    studio.session.change(
        studio.session.experiment.with_scope(last=70, start_from=mogstudio.CleanStart("median"))
    )
    studio.settle()
    export(studio, "Masks…")
    agree(studio, "Frames 1–90")
    studio.answer_file_dialog(out)
    studio.settle()
    assert len(list(out.glob("haque/bin*.png"))) == 90
    np.testing.assert_array_equal(cv2.imread(str(out / "haque/bin000070.png"), 0), studio.shown_mask(1))


def test_the_video_shows_the_panes_in_their_views(studio, out):
    studio.session.change(studio.session.experiment.with_scope(first=60, last=64))
    studio.session.show_in_all_panes("errors")
    export(studio, "Side-by-side video…")
    agree(studio, "Frames 60–64")
    studio.answer_file_dialog(out / "panes.gif")
    studio.settle()
    with Image.open(out / "panes.gif") as gif:
        assert gif.n_frames == 5
        gif.seek(1)
        bottom = np.array(gif.convert("RGB"))[gif.height // 2 :].astype(int)
    missed = np.abs(bottom - (0x56, 0xB4, 0xE9)).max(axis=2) < 12
    assert missed.sum() > 1000


def test_the_trace_is_the_inspected_pixels(studio, out, small_clip):
    export(studio, "The pixel's trace as CSV…", out / "trace")
    studio.settle()
    counts = {int(row["frame"]): int(row["k"]) for row in rows_of(out / "trace.csv")}
    assert (
        list(counts.values())
        == mogstudio.trace(mogstudio.open_clip(small_clip), "proposed", 30, 20).k.tolist()
    )


@pytest.mark.parametrize(
    ("item", "name"), [("The pixel's plots…", "plots.svg"), ("Comparison figure…", "figure.svg")]
)
def test_figures_are_of_the_frame_on_screen(studio, out, item, name):
    export(studio, item, out / name)
    studio.settle()
    assert [path.name for path in out.iterdir()] == [name]
    assert "frame 70" in (out / name).read_text(encoding="utf-8")


def test_a_datasets_table_has_the_numbers_of_the_python_call(studio, out, small_clip, tmp_path):
    root = make_dataset(small_clip, tmp_path / "set")
    export(studio, "Table of a dataset's scores…", root, out / "scores")
    studio.settle()
    expected = [row["f_measure"] for row in mogstudio.score(root).table().rows]
    assert [float(row["f_measure"]) for row in rows_of(out / "scores.csv")] == expected


def test_the_paper_is_reproduced(studio, out, small_clip):
    export(studio, "The paper's figure and tables…", small_clip, out)
    studio.settle()
    assert {"figure-2.pdf", "table-1.tex", "table-2.md"} <= {path.name for path in out.iterdir()}


@pytest.mark.parametrize(
    ("item", "name"),
    [
        ("Masks…", ""),
        ("Side-by-side video…", "a.mp4"),
        ("Objects as CSV…", "a.csv"),
        ("Comparison figure…", "a.png"),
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
    studio.wait(lambda: held and studio.window.status.cancel.isVisible(), 60)
    QTest.mouseClick(studio.window.status.cancel, LEFT)
    studio.settle()
    assert not list(out.iterdir())
