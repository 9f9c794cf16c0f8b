import base64
import csv
import errno
import io
import json
import os
import re
import warnings
from dataclasses import replace
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from PIL import Image

import mogstudio
from mogstudio import Cancelled, CleanStart, Experiment, InputError, Pane, Recipe, Scope
from mogstudio.cli import main
from mogstudio.clips.fingerprints import fingerprint
from mogstudio.common import no_progress
from mogstudio.experiments.cases import Case, find_cases
from mogstudio.experiments.pictures import colour_bar
from mogstudio.publishing.exports.comparison import comparison_rows, export_comparison
from mogstudio.publishing.exports.destinations import AlreadyExists
from mogstudio.publishing.exports.fonts import USUAL_FONT, font_for
from mogstudio.publishing.exports.masks import export_masks
from mogstudio.publishing.exports.montage import pane_pixels
from mogstudio.publishing.exports.objects import export_objects
from mogstudio.publishing.exports.panels import panels_at
from mogstudio.publishing.exports.printing import PrintStyle
from mogstudio.publishing.exports.text import export_table
from mogstudio.publishing.exports.traces import export_trace, pixel_figure
from mogstudio.publishing.exports.video import export_video
from mogstudio.publishing.packing import pack_experiment
from mogstudio.publishing.tables import Table
from tests.footage import SIDE, corner, read_masks, same_masks, square_clip, square_scene

PANE = Pane(Recipe.of("proposed", {"S": 21}), "$x_{ <b>α</b>")


def traced(case, path, **options):
    trace = mogstudio.trace(case.scoped.clip, "proposed", 20, 18, PANE.recipe.params, case.experiment.scope)
    export_trace(case, PANE, (20, 18), trace, path, **options)


EXPORTS = {
    "masks": lambda case, path, **options: export_masks([case], path, **options),
    "objects.csv": export_objects,
    "panes.mp4": export_video,
    "panes.gif": export_video,
    "figure.svg": lambda case, path, **options: export_comparison([case], path, **options),
    "figure.pdf": lambda case, path, **options: export_comparison([case], path, **options),
    "trace.png": traced,
    "trace.csv": traced,
    "pack.zip": pack_experiment,
}


@pytest.fixture
def case(video):
    return Case(Experiment(str(video), scope=Scope(3, 14), panes=(PANE,)))


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def cancel_late(done, total):
    if done >= total / 2:
        raise Cancelled


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_has_its_record_and_harms_no_earlier_file(case, name):
    path = Path("out", name)
    EXPORTS[name](case, path, progress=no_progress)
    before = contents("out")
    written = b"".join(filter(None, before.values()))
    for part in (fingerprint(case.scoped.clip), mogstudio.__version__, "21.0"):
        assert part.encode() in written
    assert Path.cwd().name.encode() not in written
    with pytest.raises(AlreadyExists):
        EXPORTS[name](case, path)
    with pytest.raises(Cancelled):
        EXPORTS[name](case, path, force=True, progress=cancel_late)
    assert contents("out") == before


@pytest.mark.parametrize("name", EXPORTS)
def test_a_full_disk_is_named_and_leaves_earlier_files_whole(case, name):
    resource = pytest.importorskip("resource")
    path = Path("out", name)
    EXPORTS[name](case, path)
    before, limits = contents("out"), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(InputError) as raised:
            EXPORTS[name](case, path, force=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert str(raised.value) == f"Can't write {path}: {os.strerror(errno.EFBIG)}."
    assert contents("out") == before


def test_replacing_masks_removes_the_old_ones_and_nothing_else(case):
    export_masks([case.with_scope(Scope())], Path("out"))
    Path("out/binoculars.png").write_text("mine")
    export_masks([case], Path("out"), force=True)
    assert Path("out/binoculars.png").read_text() == "mine"
    Path("out/binoculars.png").unlink()
    assert same_masks(read_masks(Path("out")), mogstudio.masks(case.experiment, PANE.recipe))


def test_videos_show_every_frame_with_the_mask_in_its_place(case):
    export_video(case, Path("a.gif"))
    export_video(case, Path("a.mp4"))
    mask = dict(mogstudio.masks(case.experiment, PANE.recipe))[14]
    with av.open("a.mp4") as movie, Image.open("a.gif") as gif:
        frames = [frame.to_ndarray(format="gray") for frame in movie.decode(video=0)]
        assert len(frames) == gif.n_frames == 12
        gif.seek(11)
        for picture in (frames[-1], np.asarray(gif.convert("L"))):
            assert np.array_equal(picture[28:266:5, 660:978:5] > 128, mask > 0)


def test_a_trace_has_a_row_for_each_component_of_each_frame(case):
    traced(case, Path("a.csv"))
    trace = mogstudio.trace(case.scoped.clip, "proposed", 20, 18, {"S": 21}, case.experiment.scope)
    rows = list(csv.DictReader(Path("a.csv").read_text().splitlines()))
    assert [int(row["frame"]) for row in rows] == np.repeat(range(3, 15), trace.k).tolist()
    assert float(rows[-1]["mean_green"]) == pytest.approx(trace.mixture(11).means[-1, 1])
    assert json.loads(Path("a.csv.json").read_text())["pixel"] == [20, 18]


@pytest.mark.parametrize(("frame", "row", "when"), [(3, 0, "after frame 3"), (4, 0, "before frame 4")])
def test_the_pixel_figure_has_the_model_that_labelled_the_frame(case, frame, row, when):
    case = case.with_setup(frame=frame)
    trace = mogstudio.trace(case.scoped.clip, "proposed", 20, 18, PANE.recipe.params, case.experiment.scope)
    figure = pixel_figure(case, PANE, (20, 18), trace, PrintStyle())
    bells = [line.get_xydata() for line in figure.axes[0].lines if len(line.get_xdata()) > 2]
    peaks = [bell[bell[:, 1].argmax(), 0] for bell in bells]
    assert peaks == pytest.approx(trace.mixture(row).means[:, 0].tolist(), abs=0.5)
    assert when in " ".join(figure.get_suptitle().split())


def test_names_stay_text_in_every_table(case):
    table = Table(
        {"clip": "Clip", "f": "F"}, [{"clip": "=a|<b>_50%-->", "f": None}, {"clip": "x", "f": -0.5}]
    )
    for suffix in ("csv", "md", "tex"):
        export_table(table, [case], Path(f"a.{suffix}"))
    assert Path("a.csv").read_text().splitlines() == ["clip,f", "'=a|<b>_50%-->,", "x,-0.5"]
    markdown = Path("a.md").read_text(encoding="utf-8")
    assert r"=a\|&lt;b&gt;\_50%--&gt;" in markdown
    assert markdown.count(">") == 1
    assert r"=a\textbar{}\textless{}b\textgreater{}\_50\%" in Path("a.tex").read_text()


@pytest.mark.parametrize(("crop", "scale"), [(None, 1), ((5, 7, 57, 35), 1), ((4, 6, 58, 36), 0.5)])
def test_the_median_start_leaves_no_ghost_and_centroids_are_true(video, crop, scale):
    params = {"S": 40, "alpha": 0.001, "freeze_after": 1}
    haunted = mogstudio.objects(square_clip(), "haque", params, Scope(crop=crop, scale=scale))
    assert [row["frame"] for row in haunted].count(20) == 2

    scope = Scope(crop=crop, scale=scale, start_from=CleanStart("median"))
    export_objects(
        Case(Experiment(str(video), scope=scope, panes=(Pane(Recipe.of("haque", params)),), fps=25)),
        Path("a.csv"),
    )
    rows = list(csv.DictReader(Path("a.csv").read_text().splitlines()))
    assert [int(row["frame"]) for row in rows] == list(range(1, 41))
    for index, row in enumerate(rows):
        (x, y), slack = corner(index), 0 if scale == 1 else 1
        centroid = float(row["centroid_x"]), float(row["centroid_y"])
        assert centroid == pytest.approx((x + 4.5, y + 4.5), abs=slack / 2)
        assert (int(row["x"]), int(row["y"])) == pytest.approx((x, y), abs=slack)
        assert (int(row["width"]), int(row["height"])) == pytest.approx((SIDE, SIDE), abs=2 * slack)
        assert int(row["area"]) == pytest.approx(SIDE**2, abs=44 * slack)
        assert float(row["timestamp"]) == pytest.approx(index / 25)


@pytest.mark.parametrize("seed", range(12))
def test_objects_are_opencvs_connected_components(seed):
    random = np.random.default_rng(seed)
    mask = (random.random(random.integers(1, 90, 2)) < random.random() ** 3).astype(np.uint8) * 255
    _, _, boxes, centroids = cv2.connectedComponentsWithStats(mask, connectivity=8)
    expected = [(*box[:4], *centroid, box[4]) for box, centroid in zip(boxes[1:], centroids[1:], strict=True)]
    assert mogstudio.find_objects(mask) == sorted(expected, key=lambda blob: (blob[1], blob))


def test_a_datasets_objects_are_pythons_rows_for_each_clip(dataset):
    assert main(["run", str(dataset), "--method", "haque", "--scale", "0.7", "--objects", "a.csv"]) == 0
    with Path("a.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    expected = [
        {"category": path.parent.name, "clip": path.name}
        | {key: "" if value is None else str(value) for key, value in row.items()}
        for path in sorted(dataset.glob("*/*"))
        for row in mogstudio.objects(path, "haque", scope=Scope(scale=0.7))
    ]
    assert rows == expected and len(rows) > 50


def test_a_datasets_masks_say_whose_regions_apply(dataset, capsys):
    Path("e.toml").write_text(
        'clip = "dataset"\n[[pane]]\nmethod = "haque"\n'
        '[[per_clip]]\nclip = "indoor/lab"\nscope.ignore = [[[0, 0], [64, 0], [64, 48], [0, 48]]]\n'
    )
    assert main(["run", "e.toml", "--out", "out"]) == 0
    assert "regions: indoor/lab (1). Clips with none: 2 of 3." in capsys.readouterr().err
    lit = [
        any(mask.any() for mask in read_masks(Path("out/indoor", name)).values()) for name in ("hall", "lab")
    ]
    assert lit == [True, False]


def test_each_clip_of_a_figure_gets_its_own_frame(dataset):
    clips = [str(dataset / "indoor" / name) for name in ("hall", "lab")]
    assert (
        main(["export", *clips, "--method", "haque", "--frame", "17", "--frame", "9", "--out", "a.png"]) == 0
    )
    with Image.open("a.png") as figure:
        assert json.loads(figure.info["Description"])["frames"] == [[17], [9]]


def test_a_figure_has_the_views_zoom_legend_and_scores_and_no_empty_truth(case):
    shown = case.with_panes([replace(PANE, view="errors"), Pane(Recipe.of("haque"), view="background")])
    look = PrintStyle(3.4, 6, zoom=(10, 8, 32, 16), scores=True)
    export_comparison([shown.with_setup(frame=12)], Path("a.svg"), look=look)
    text = Path("a.svg").read_text(encoding="utf-8")
    mask = dict(mogstudio.masks(case.experiment, PANE.recipe))[12]
    f = mogstudio.count(mask, case.scoped.truth(case.scoped.index(12))).f_measure
    assert all(part in text for part in ('width="244.8pt"', "<!-- FP -->", f"F {f:.2f}", "<!-- Ground"))
    images = [Image.open(io.BytesIO(base64.b64decode(data))) for data in re.findall(r'base64,([^"]+)"', text)]
    original = np.asarray(images[0])[..., :3]
    assert np.array_equal(original, case.scoped[case.scoped.index(12)][8:24, 10:42])

    bare = mogstudio.ArrayClip(square_scene(5)[0])
    export_comparison(find_cases(bare), Path("b.svg"))
    assert "<!-- Ground" not in Path("b.svg").read_text(encoding="utf-8")


def test_maps_side_by_side_have_one_scale(case):
    panes = [Pane(Recipe.of(name), view="K") for name in ("stauffer-grimson", "proposed")]
    panes.append(Pane(Recipe.of("haque"), view="sigma"))
    ((_, panels),) = panels_at(case.scoped, panes, [0], PrintStyle(), no_progress)
    three, many, sigma = (panel.picture for panel in list(panels.values())[2:])
    assert three.scale == many.scale == (1, 8) and sigma.scale == (0, 30)
    ((_, panels),) = panels_at(case.scoped, panes[:2], [9], PrintStyle(), no_progress)
    model = mogstudio.create("stauffer-grimson")
    model.apply_many(case.scoped.read(0, 10))
    levels = (model.maps()["K"].values.astype(int) - 1) * 255 // 7
    assert levels.any() and np.array_equal(list(panels.values())[2].picture.image, colour_bar()[0, levels])


def test_wide_pixels_are_exported_at_their_display_aspect():
    clip = square_clip(4)
    clip.pixel_aspect = 1.5
    (case,) = find_cases(clip)
    assert pane_pixels(case, 0, PrintStyle()).shape == (48, 96, 3)
    assert comparison_rows([case], PrintStyle(), no_progress)[0].shape == 0.5
    export_video(case.with_panes([PANE]), Path("a.gif"))
    with Image.open("a.gif") as gif:
        assert gif.size == (3 * 384 + 24, 192 + 32)


def test_chinese_names_are_drawn_with_an_installed_font():
    if font_for("高") == USUAL_FONT:
        pytest.skip("no Chinese font is installed")
    pictures = []
    for name in ("高速", "公路"):
        cases = [find_cases(square_clip(3, name=name))[0].with_panes([replace(PANE, label=name)])]
        with warnings.catch_warnings(action="error"):
            export_comparison(cases, Path("a.pdf"), Path("a.png"), force=True)
        export_video(cases[0], Path("a.gif"), force=True)
        with Image.open("a.png") as figure, Image.open("a.gif") as gif:
            pictures.append((figure.tobytes(), gif.convert("L").tobytes()))
    assert all(first != second for first, second in zip(*pictures, strict=True))
