"""A score on truth that steered a pane's values never appears as a result."""

import csv
import re
import shutil
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

import mogstudio
from mogstudio import InputError, load_experiment, save_experiment
from mogstudio.cli import main
from mogstudio.experiments import presets
from mogstudio.experiments.cases import find_cases
from mogstudio.publishing.packing import pack_experiment
from tests.footage import HEIGHT, SIDE, WIDTH, write_cdnet

# Each clip has another best level, so values that were tuned without a clip do worse on it.
LEVELS = {"set/in/hall": (60, 100), "set/in/lab": (110, 150), "set/out/yard": (160, 200)}
TUNE = ["--method", "bright", "--vary", "level", "--trials", "12"]


def write_clip(place, ground, square):
    """A ramp of brightness up to `ground`, under a square with a ramp from `ground` up to `square`."""
    folder = write_cdnet(Path(place), 8)
    for number in range(1, 9):
        truth = cv2.imread(str(folder / f"groundtruth/gt{number:06d}.png"), cv2.IMREAD_GRAYSCALE)
        frame = np.linspace(0, ground, HEIGHT * WIDTH).reshape(HEIGHT, WIDTH)
        frame[truth > 0] = np.linspace(ground, square, SIDE * SIDE)
        cv2.imwrite(str(folder / f"input/in{number:06d}.png"), frame.astype(np.uint8))


@pytest.fixture(autouse=True)
def _clips(workplace, plugin):
    for place, levels in LEVELS.items():
        write_clip(place, *levels)
    mogstudio.load_plugin(plugin)


def rows_of(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return [{k: v for k, v in row.items() if k != "ms_per_frame"} for row in csv.DictReader(file)]


def tune(*options, targets=("set",)):
    """Returns each clip's held-out F, as `tune` gave it."""
    assert main(["tune", *targets, *TUNE, *options, "--out", "t.toml", "--video-table", "videos.csv"]) == 0
    held = [row for row in rows_of("videos.csv") if row["part"] == "held out"]
    return {row["clip"]: pytest.approx(float(row["tuned_f"])) for row in held}


def report(target, **options):
    return mogstudio.report(target, out="r", curves=False, **options)


def last_pane(found):
    title = found.results.rows[-1]["title"]
    return {row["clip"]: row["f_measure"] for row in found.results.rows if row["title"] == title}


def test_tables_tests_and_bold_use_each_clips_held_out_score():
    held_out = tune("--folds", "3", "--beside")
    training = [row["f_measure"] for row in mogstudio.score("t.toml").rows[1::2]]
    assert training != list(held_out.values())
    assert main(["report", "t.toml", "--vary", "level=50,150", "--out", "r"]) == 0

    rows = [row for row in rows_of("r/scores.csv") if row["clip"] in held_out]
    assert {row["clip"]: float(row["f_measure"]) for row in rows[1::2]} == held_out
    table = Path("r/table-f_measure-by-video.tex").read_text(encoding="utf-8")
    for pair in zip(rows[::2], rows[1::2], strict=True):
        line = next(line for line in table.splitlines() if f" {pair[0]['clip']} &" in line)
        scores = [f"{float(row['f_measure']):.3f}" for row in pair]
        assert re.findall(r"\d\.\d+", line) == scores
        assert set(re.findall(r"textbf\{([\d.]+)", line)) <= {max(scores)}
    mean = sum(float(row["f_measure"]) for row in rows[1::2]) / 3
    assert float(rows_of("r/statistics.csv")[1]["mean"]) == pytest.approx(mean)
    assert "tuned without it" in Path("r/index.html").read_text(encoding="utf-8")


def through_a_pack():
    pack_experiment(find_cases("t.toml"), Path("t.zip"))
    shutil.rmtree("set")
    return "t.zip"


def through_a_preset():
    tuned = load_experiment("t.toml")
    presets.save_preset(tuned, "Mine")
    plain = replace(tuned, panes=(mogstudio.Pane(mogstudio.Recipe.of("bright")),))
    return presets.apply_preset(plain, "Mine")


def with_the_dataset_moved():
    Path("set/in").rename("set/inside")
    Path("set").rename("elsewhere")
    Path("t.toml").write_text(
        re.sub(r'"set\b', '"elsewhere', Path("t.toml").read_text(encoding="utf-8")), encoding="utf-8"
    )
    return "t.toml"


def with_a_frame_edited():
    for place in LEVELS:
        shutil.copyfile(f"{place}/input/in000002.png", f"{place}/input/in000001.png")
    return "t.toml"


@pytest.mark.parametrize(
    "way", [through_a_pack, through_a_preset, with_the_dataset_moved, with_a_frame_edited]
)
def test_the_folds_values_stay_with_the_pane(way):
    held_out = tune("--folds", "3")
    assert last_pane(report(way())) == held_out


def test_a_preset_on_the_command_line_is_held_out_too():
    held_out = tune("--folds", "3")
    presets.save_preset(load_experiment("t.toml"), "Mine")
    assert main(["report", "set", "--method", "bright", "--preset", "Mine", "--no-curves", "--out", "r"]) == 0
    rows = [row for row in rows_of("r/scores.csv") if row["clip"] in held_out]
    assert {row["clip"]: float(row["f_measure"]) for row in rows} == held_out


def test_namesakes_each_get_their_own_folds_values():
    clips = [f"{year}/site/cam" for year in (2024, 2025, 2026)]
    for clip, place in zip(clips, LEVELS, strict=True):
        shutil.copytree(place, clip)
    held_out = tune("--folds", "3", targets=clips)
    assert len(held_out) == 3
    assert last_pane(report("t.toml")) == held_out


def test_a_moved_slider_leaves_no_held_out_values():
    tune("--folds", "3", "--beside")
    tuned = load_experiment("t.toml")
    moved = tuned.panes[1].with_values({"level": 123})
    found = report(tuned.with_pane(1, moved))
    assert [row["params"]["level"] for row in found.results.rows] == [200] * 3
    assert any("left out" in notice for notice in found.notices)
    with pytest.raises(InputError, match="held out"):
        report(replace(tuned, panes=(moved,)), force=True)


def test_after_hold_out_only_that_clip_is_reported():
    held_out = tune("--hold-out", "yard", "--beside")
    found = report("t.toml")
    assert [row["clip"] for row in found.results.rows] == ["yard", "yard"]
    assert last_pane(found) == held_out


@pytest.mark.parametrize("repeatable", [True, False])
@pytest.mark.parametrize("split", [("--folds", "3"), ("--hold-out", "yard")], ids=["folds", "hold-out"])
def test_the_reports_own_file_remakes_it(plugin, split, repeatable):
    plugin.write_text(plugin.read_text().replace('"bright"', f'"bright"\n    repeatable = {repeatable}'))
    mogstudio.load_plugin(plugin)
    held_out = tune(*split, "--beside")
    assert last_pane(report("t.toml")) == held_out
    assert main(["report", "r/report.toml", "--run-code", "--no-curves", "--out", "again"]) == 0
    for name in ("statistics.csv", "table-f_measure-by-video.tex", "table-overall.tex"):
        assert Path("again", name).read_bytes() == Path("r", name).read_bytes()


@pytest.mark.parametrize("split", [("--hold-out", "hall"), ("--hold-out", "in"), ("--folds", "3")])
def test_truth_that_chose_the_starting_values_cannot_be_held_out(split, capsys):
    tune("--hold-out", "yard")
    assert main(["tune", "t.toml", *TUNE, *split]) != 0
    assert "can't be held out" in capsys.readouterr().err


@pytest.mark.parametrize("seed", range(3))
def test_a_second_search_holds_out_only_what_the_first_did_not_see(seed):
    tune("--hold-out", "yard")
    again = mogstudio.tune("t.toml", vary="level", trials=4, seed=seed)
    assert [row["clip"] for row in again.videos if row["part"] == "held out"] == ["yard"]


def test_a_second_search_remembers_the_clips_of_the_first():
    tune("--hold-out", "yard")
    first = load_experiment("t.toml")
    again = mogstudio.tune("set/out/yard", first.panes, vary="level", trials=12)
    assert again.panes[0].recipe != first.panes[0].recipe
    save_experiment(replace(first, panes=tuple(again.panes)), "again.toml")
    assert all(row.get("tuned_on") for row in mogstudio.score("again.toml").rows)
    last = mogstudio.tune("again.toml", vary="level", trials=4)
    assert [row["held_out_f"] for row in last.rows] == [None, None]


def test_values_tuned_on_a_pack_know_the_clips_that_it_came_from():
    pack_experiment(find_cases("set"), Path("set.zip"))
    tuning = mogstudio.tune("set.zip", "bright", vary="level", trials=12, hold_out="yard")
    Path("set/in/hall").rename("set/in/lobby")
    assert list(last_pane(report("set", methods=tuning.panes))) == ["yard"]


def test_plain_names_in_a_version_2_file_count_as_seen():
    pane = '[[pane]]\nmethod = "bright"\ntuned_on = ["hall", "lab"]\nparams = { level = 120 }'
    Path("old.toml").write_text(f'version = 2\nclip = "set"\n{pane}\n')
    save_experiment(load_experiment("old.toml"), "new.toml")
    pack_experiment(find_cases("old.toml"), Path("old.zip"))
    for name in ("old.toml", "new.toml", "old.zip"):
        assert [bool(row.get("tuned_on")) for row in mogstudio.score(name).rows] == [True, True, False]
        with pytest.raises(InputError, match="can't be held out"):
            mogstudio.tune(name, vary="level", trials=2, hold_out="lab")
    assert list(last_pane(report("old.toml"))) == ["yard"]


def test_a_tuned_pane_that_equals_its_start_is_one_column():
    tuning = mogstudio.tune("set", ["bright", "frame-difference"], trials=1, folds=3)
    found = report(tuning.beside)
    assert [row["method"] for row in found.results.overall] == ["bright", "frame-difference"]
    assert len([row for row in rows_of("r/statistics.csv") if row["minus"]]) == 1


def test_a_saved_tuned_pane_that_equals_its_start_is_one_column():
    panes = '[[pane]]\nmethod = "bright"\n[[pane]]\nmethod = "bright"\nlabel = "Tuned"\ntuned_on = ["hall"]'
    Path("old.toml").write_text(f'version = 2\nclip = "set"\n{panes}\n')
    found = report("old.toml")
    assert (len(found.results.overall), len(found.results.rows)) == (1, 3)


def test_against_corrects_only_for_the_comparisons_with_one_method():
    for seed in range(4):
        write_cdnet(Path(f"set/more/clip{seed}"), 8, seed)
    methods = ["--method", "frame-difference", "--method", "running-average", "--method", "bright"]
    assert main(["report", "set", *methods, "--against", "running-average", "--no-curves", "--out", "r"]) == 0
    rows = rows_of("r/statistics.csv")
    pairs = sorted((row for row in rows if row["minus"]), key=lambda row: float(row["p"]))
    title = mogstudio.find_method("running-average").title
    assert [title in (row["method"], row["minus"]) for row in pairs] == [True, True]
    low, high = (float(row["p"]) for row in pairs)
    holm = [min(1, 2 * low), min(1, max(2 * low, high))]
    assert [float(row["p_holm"]) for row in pairs] == pytest.approx(holm)
    assert main(["report", "r/report.toml", "--against", "kde", "--run-code", "--out", "other"]) != 0
    assert "--against" in Path("r/index.html").read_text(encoding="utf-8")


def test_against_tells_a_tuned_pane_from_its_start_by_its_title():
    tune("--folds", "3", "--beside")
    both = load_experiment("t.toml")
    both, title = both.with_pane(0, replace(both.panes[0], label="Start")), both.panes[1].title
    with pytest.raises(InputError, match="Name one"):
        report(both, against="bright")
    (verdict,) = report(both, against=title).verdicts
    assert title in verdict


def texts_in(name):
    """Matplotlib puts each text of an SVG file into a comment."""
    return re.findall(r"<!-- (.*?) -->", Path("r", name).read_text(encoding="utf-8"))


def test_figures_have_daggers_and_a_cross_validated_curve_is_not_called_held_out():
    tune("--folds", "3", "--beside")
    both = load_experiment("t.toml")
    both = both.with_pane(0, replace(both.panes[0].with_values({"level": 90}), label="Start"))
    both = both.with_pane(1, replace(both.panes[1], label="Best"))
    mogstudio.report(both, out="r", vary={"level": "50,150"})
    for name in ("scores.svg", "sensitivity.svg", "comparison.svg"):
        assert {"Start", "Best†"} <= set(texts_in(name))
    assert "† Cross-validated" in " ".join(texts_in("scores.svg"))
    assert {"In use", "Tuned on all videos"} <= set(texts_in("sensitivity.svg"))
    for name in ("sensitivity.svg", "precision-recall.svg"):
        text = " ".join(texts_in(name))
        assert "Best†" in text and "that the tuning saw" in text and "tuned without it" not in text
    assert {row["title"] for row in rows_of("r/curves.csv")} == {"Start", "Best"}


def test_values_tuned_on_other_clips_are_in_use():
    tune("--hold-out", "yard")
    mogstudio.report("t.toml", out="r", vary={"level": "50,150"})
    texts = texts_in("sensitivity.svg")
    assert "In use" in texts and "† Tuned on other videos than these." in texts


def test_namesakes_are_shown_with_their_categories(capsys):
    Path("set/out/yard").rename("set/out/hall")
    tune("--hold-out", "out/hall")
    assert "held out: out/hall." in capsys.readouterr().err
    with pytest.raises(InputError, match="tuned on in/hall, lab, so"):
        mogstudio.tune("t.toml", folds=2)
    report("set", methods="bright")
    assert {"in/hall", "lab", "out/hall"} <= set(texts_in("comparison.svg"))


def test_a_refusal_leaves_nothing_to_resume_and_its_advice_works(plugin, capsys):
    tune("--folds", "3", "--beside")
    assert main(["tune", "t.toml", "--method", "bright", "--folds", "2"]) != 0
    advice = re.search(r"mogstudio (tune .*?), with --plugin FILE", capsys.readouterr().err)[1]
    assert not any("Resumed" in notice for notice in mogstudio.score("t.toml").notices)
    words = advice.replace("CLIPS", "set").replace("NAME", "bright").split()
    assert main([*words, "--plugin", str(plugin), "--trials", "2"]) == 0
    assert "2-fold cross-validation" in capsys.readouterr().err


def test_score_counts_a_clip_whose_fold_found_the_final_values():
    held_out = tune("--folds", "3")
    tuned = load_experiment("t.toml")
    pane = tuned.panes[0]
    fold = pane.evidence.clips[0].held_out
    same = replace(pane.with_values(fold), evidence=replace(pane.evidence, values=fold))
    results = mogstudio.score(tuned.with_pane(0, same))
    assert [row.get("tuned_on") for row in results.rows] == [True] * 3
    assert "tuned on 3 of the 3 clips" in results.notices[0]
    found = report(tuned.with_pane(0, same))
    assert last_pane(found) == held_out
    assert not any(row.get("tuned_on") for row in found.results.rows)
