import csv
import html
import json
import re
import shutil
import subprocess
from pathlib import Path

import markupsafe
import pytest
from scipy import stats

import mogstudio
from mogstudio import Cancelled, CleanStart, Experiment, InputError, Pane, Recipe, Scope
from mogstudio.cli import main
from mogstudio.experiments.evidence import Evidence, SeenClip
from mogstudio.methods import plugins, registry
from mogstudio.publishing.exports.destinations import AlreadyExists
from mogstudio.publishing.latex import latex_text
from mogstudio.publishing.tables import Cell, Table, named_row
from tests.evaluation.test_batches import LOOPBACK
from tests.file_locks import held_open
from tests.footage import counts_of, write_cdnet
from tests.shell import shell_words

METHODS = ["haque", "frame-difference"]
HOSTILE = '_<b>$x&50%#{\\end}~^"é ą α高速</b>'
UNSEEDED = """
import numpy as np
import mogstudio

class Dice(mogstudio.Method):
    name = "dice"
    repeatable = False

    def apply(self, frame):
        return np.random.default_rng().random(frame.shape[:2]) < 0.3
"""
needs_pdflatex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex isn't installed")


def rows_of(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return [{k: v for k, v in row.items() if k != "ms_per_frame"} for row in csv.DictReader(file)]


def text_of(path):
    return Path(path).read_text(encoding="utf-8")


def compile_latex(path):
    """Returns the log."""
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", path.name]
    done = subprocess.run(command, cwd=path.parent, capture_output=True, check=False)
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log[-1500:]
    return log


def test_every_number_is_that_of_score_and_the_pages_command_remakes_it(dataset, monkeypatch):
    chosen = ["--method", "haque", "--method", "frame-difference", "--set", "haque.S=30"]
    assert main(["report", str(dataset), *chosen, "--decimals", "4", "--vary", "S=5,60", "--out", "r"]) == 0
    assert main(["score", str(dataset), *chosen, "--table", "scores.csv"]) == 0
    assert rows_of("r/scores.csv") == rows_of("scores.csv")

    results, page = mogstudio.score(dataset, METHODS, {"haque.S": 30}), text_of("r/index.html")
    table = text_of("r/table-f_measure-by-video.tex")
    for pair in zip(results.rows[::2], results.rows[1::2], strict=True):
        line = next(line for line in table.splitlines() if f" {pair[0]['clip']} &" in line)
        assert re.findall(r"\d\.\d+", line) == [f"{row['f_measure']:.4f}" for row in pair]
        best = f"{max(row['f_measure'] for row in pair):.4f}"
        assert re.findall(r"textbf\{(.*?)\}", line) == [best]
        assert f"<b>{best}</b>" in page
    for row in (*results.categories, *results.overall):
        assert f"{row['f_measure']:.4f}" in text_of("r/table-f_measure-by-category.tex")

    first, second = ([row["f_measure"] for row in results.rows[at::2]] for at in (0, 1))
    assert float(rows_of("r/statistics.csv")[-1]["p"]) == stats.wilcoxon(first, second).pvalue
    assert "too few videos" in page
    swept = mogstudio.sweep(dataset, "haque", {"S": [5, 15, 30, 60]}).overall
    curve = [row for row in rows_of("r/curves.csv") if row["clip"] == "(overall)"][:4]
    assert [float(row["recall"]) for row in curve] == [row["recall"] for row in swept]
    assert all(Path("r", name).is_file() for name in re.findall(r'(?:src|href)="([^#"]+)"', page))

    monkeypatch.chdir("r")
    assert main(shell_words(html.unescape(re.search("<pre>(.*)</pre>", page)[1]))[1:]) == 0
    assert text_of("remade/table-f_measure-by-video.tex") == table
    assert rows_of("remade/curves.csv") == rows_of("curves.csv")


@needs_pdflatex
def test_names_stay_text_and_the_document_compiles(tmp_path):
    video = write_cdnet(tmp_path / "set" / "a&b_50%" / "[x]#1 $y$ 高速", 12)
    write_cdnet(tmp_path / "set" / "plain" / "other", 12, 1)
    panes = Pane(Recipe.of("haque"), HOSTILE), Pane(Recipe.of("frame-difference"))
    report = mogstudio.report(Experiment(str(tmp_path / "set"), panes=panes), "r", curves=False)
    page = text_of(report.page)
    assert markupsafe.escape(HOSTILE) in page and video.name in page and "<b>$" not in page
    assert "Overfull" not in compile_latex(Path("r/report.tex").absolute())
    assert "Unicode numbers" in report.notices[-1]


@needs_pdflatex
@pytest.mark.parametrize(("lines", "columns", "pages"), [(66, 6, 1), (66, 25, 3), (150, 3, 3), (30, 9, 1)])
def test_a_large_table_fits_its_pages(tmp_path, lines, columns, pages):
    headings = [f"Proposed (variable K), S={n}" for n in range(columns)]
    body = [named_row("intermittentObjectMotion", [Cell("0.123", True)] * columns)] * lines
    parts = Table.headed(["Video", *headings], body).pages()
    assert len(parts) == pages
    assert sum(len(part.rows) * (len(part.columns) - 1) for part in parts) == lines * columns
    tables = "".join(rf"\begin{{table}}[p]\caption{{F}}{part.booktabs()}\end{{table}}" for part in parts)
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    letters = latex_text("".join(map(chr, range(32, 0x500))))
    (tmp_path / "a.tex").write_text(rf"{start}\sbox0{{{letters}}}{tables}\end{{document}}", encoding="utf-8")
    log = compile_latex(tmp_path / "a.tex")
    assert "Overfull" not in log and "too large" not in log


def test_a_changed_method_stands_beside_its_defaults(video):
    panes = (
        Pane(Recipe.of("haque", {"S": 40}), evidence=Evidence((SeenClip("other"),))),
        Pane(Recipe.of("frame-difference")),
    )
    report = mogstudio.report(Experiment(str(video), panes=panes), "r", curves=False, with_defaults=True)
    assert [row["params"]["S"] for row in report.results.rows] == [15, 40, 15]
    assert re.search(r"hybrid, default.*\n.*hybrid, tuned\\dag", text_of("r/table-overall.tex"))
    assert "Tuned on other videos than these" in text_of(report.page)


def test_a_copy_gets_a_curve_along_the_parameter_that_it_adds(video, plugin):
    source = mogstudio.new_method("mine", "frame-difference", plugin, force=True).read_text(encoding="utf-8")
    more = source.replace("    parameters = (", '    parameters = (Parameter("extra", 1.0, 0, 2),) + (')
    plugin.write_text(more, encoding="utf-8")
    mogstudio.load_plugin(plugin)
    made = mogstudio.report(video, plugin.with_name("r"), ["frame-difference", "mine"])
    assert "extra" in {row["parameter"] for row in rows_of(made.page.with_name("curves.csv"))}


def test_a_method_that_cant_be_seeded_is_run_once(dataset, plugin):
    plugin.write_text(UNSEEDED)
    mogstudio.load_plugin(plugin)
    first = mogstudio.report(dataset, dataset / "r", "dice")
    assert "run once" in text_of(first.page)
    again = mogstudio.report(dataset, dataset / "r", "dice", force=True)
    from_file = mogstudio.score(dataset / "r" / "report.toml")
    assert counts_of(first.results.rows) == counts_of(again.results.rows) == counts_of(from_file.rows)
    assert len(from_file.rows) == 3
    assert counts_of(mogstudio.score(dataset, "dice").rows) != counts_of(from_file.rows)


def test_a_report_from_a_pack_carries_its_code_and_names_no_local_folder(
    dataset, plugin, workplace, monkeypatch, capsys
):
    assert main(["pack", "dataset", "--plugin", "bright.py", "--method", "bright", "--out", "study.zip"]) == 0
    source = plugin.read_bytes()

    def as_a_new_process():
        registry.remove("bright")
        monkeypatch.setattr(plugins, "_versions", {})
        monkeypatch.setattr(plugins, "_loaded", {})

    as_a_new_process()
    plugin.unlink()
    assert main(["report", "study.zip", "--no-curves", "--out", "r"]) == 1
    assert "--run-code" in capsys.readouterr().err and "bright" not in registry.method_names()
    assert main(["report", "study.zip", "--no-curves", "--out", "r", "--run-code"]) == 0
    (carried,) = Path("r").glob("plugins/*/bright.py")
    assert carried.read_bytes() == source
    for path in filter(Path.is_file, Path("r").rglob("*")):
        assert not re.search(rb"packs|" + re.escape(Path.cwd().name.encode()), path.read_bytes()), path
    assert 'clip = "../study.zip/dataset/dataset"' in text_of("r/report.toml")

    as_a_new_process()
    shutil.rmtree(next(workplace.rglob("unpacked")))
    monkeypatch.chdir("r")
    assert main(shell_words(re.search("<pre>(.*)</pre>", text_of("index.html"))[1])[1:]) == 0
    assert rows_of("remade/scores.csv") == rows_of("scores.csv")

    as_a_new_process()
    mogstudio.report(dataset, ".", "haque", curves=False, force=True)
    assert not list(Path("plugins").iterdir())


def test_an_interrupted_report_leaves_no_file_and_resumes(dataset):
    def cancel_late(done, total):
        if done > 0.9 * total:
            raise Cancelled

    with pytest.raises(Cancelled):
        mogstudio.report(dataset, "r", METHODS, curves=False, progress=cancel_late)
    assert [path.name for path in Path().iterdir()] == ["dataset"]
    assert "6 of its scores" in mogstudio.report(dataset, "r", METHODS, curves=False).notices[0]


def test_a_new_report_replaces_the_old_one_and_nothing_else(video):
    mogstudio.report(video, "r", "haque", metrics=["recall"], curves=False)
    Path("r/table-mine.tex").write_text("mine")
    with pytest.raises(AlreadyExists):
        mogstudio.report(video, "r", "haque")
    with held_open(Path("r/scores.csv").absolute()), pytest.raises(InputError, match="open in another"):
        mogstudio.report(video, "r", "haque", force=True)
    with pytest.raises(InputError, match="is an input"):
        mogstudio.report("r/report.toml", "r", force=True)
    mogstudio.report(video, "r", "haque", curves=False, force=True)
    tables = {path.stem for path in Path("r").glob("table-*")}
    assert tables == {"table-f_measure-by-video", "table-overall", "table-significance", "table-mine"}
    assert json.loads(text_of("r/mogstudio.json"))["methods"][0]["name"] == "haque"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": "recal"}, "mean 'recall'"),
        ({"vary": "alpa"}, "mean 'alpha'"),
        ({"decimals": -1}, "0 to 10"),
    ],
)
def test_bad_options_are_refused_before_the_work(video, options, message):
    with pytest.raises(InputError, match=message):
        mogstudio.report(video, "r", "haque", **options, progress=pytest.fail)


def test_a_cluster_that_loses_a_worker_gives_the_same_tables(dataset):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **LOOPBACK) as cluster:
        working = [cluster.workers[0]]

        def lose_a_worker(done, total):
            if working and done > total / 4:
                cluster.sync(working.pop().close)

        options = {"vary": {"S": [5]}, "scheduler": cluster.scheduler_address, "progress": lose_a_worker}
        mogstudio.report(dataset, "there", METHODS, **options)
    mogstudio.report(dataset, "here", METHODS, vary={"S": [5]})
    assert not working
    for name in ("scores.csv", "curves.csv", "statistics.csv"):
        assert rows_of(f"there/{name}") == rows_of(f"here/{name}")


def test_a_report_on_part_of_the_clips_says_what_was_scored(dataset):
    report = mogstudio.report(dataset, "r", METHODS, scope=Scope(3, 18, scale=0.5), vary={"S": [5]})
    scored = "Scored with frames 3 to 18, 50 % size."
    page = text_of(report.page)
    assert "protocol" not in page + text_of("r/report.tex")
    assert all(scored in caption for caption in re.findall("<figcaption>(.*?)</figcaption>", page))
    for path in [*Path("r").glob("table-*.tex"), *Path("r").glob("[ps]*.svg")]:
        assert scored in text_of(path), path
    assert "CDnet&#39;s protocol" in text_of(mogstudio.report(dataset, "whole", "haque", curves=False).page)


@pytest.mark.parametrize(
    ("setup", "words"),
    [
        ({"scope": Scope(last=20)}, "frames up to 20"),
        ({"scope": Scope(first=4, step=2)}, "frames from 4, one frame in 2"),
        ({"scope": Scope(crop=(2, 4, 40, 30))}, "a crop of 40×30 at (2, 4)"),
        ({"scope": Scope(ignore=(((0, 0), (9, 0), (9, 9)),))}, "1 region ignored"),
        ({"scope": Scope(start_from=CleanStart("median"))}, "a clean start from the median"),
        ({"scope": Scope(start_from=CleanStart("frames", 2, 9))}, "a clean start from frames 2 to 9"),
        ({"labels": "mine"}, "own labels as truth"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*no labels")
def test_scores_say_each_way_in_which_a_clip_was_changed(video, setup, words):
    assert f"Scored with {words}." in mogstudio.score(Experiment(str(video), **setup), "haque").notices


def test_exported_scores_say_what_was_scored(video, capsys):
    half = [str(video), "--method", "haque", "--scale", "0.5"]
    assert main(["score", *half, "--table", "a.md", "--table", "a.tex"]) == 0
    assert main(["sweep", *half, "--vary", "S=5,9", "--plot", "a.svg"]) == 0
    for text in (capsys.readouterr().err, *map(text_of, ["a.md", "a.tex", "a.svg"])):
        assert "Scored with 50 % size." in text


@pytest.mark.parametrize(("frame", "shown"), [(1, 40), (9, 9)])
def test_a_playhead_that_was_never_moved_chooses_no_frame(video, frame, shown):
    mogstudio.report(Experiment(str(video), frame=frame), "r", "haque", curves=False)
    assert re.findall(r"<!-- frame (\d+) -->", text_of("r/comparison.svg")) == [str(shown)]


def test_the_first_frame_can_be_asked_for(video):
    assert main(["report", str(video), "--method", "haque", "--no-curves", "--frame", "1", "--out", "r"]) == 0
    assert re.findall(r"<!-- frame (\d+) -->", text_of("r/comparison.svg")) == ["1"]


def test_a_mean_of_mean_ranks_isnt_called_cdnets(dataset):
    page = text_of(mogstudio.report(dataset, "r", METHODS, curves=False).page)
    assert "across categories" not in page and "rank is CDnet" not in page
    assert "Avg. rank" in text_of("r/table-overall.tex")


def test_the_page_shows_that_the_truth_was_edited(video):
    def fingerprints(out):
        page = text_of(mogstudio.report(video, out, "haque", curves=False).page)
        (clip,) = json.loads(text_of(f"{out}/mogstudio.json"))["clips"]
        assert clip["fingerprint"] in page and clip["truth_fingerprint"] in page
        return clip["fingerprint"], clip["truth_fingerprint"]

    frames, truth = fingerprints("before")
    shutil.copyfile(video / "groundtruth/gt000010.png", video / "groundtruth/gt000020.png")
    same_frames, other_truth = fingerprints("after")
    assert same_frames == frames and other_truth != truth


@pytest.mark.parametrize(
    ("part", "unlike"), [("", " (Overall is the mean of the categories)"), ("indoor", "")]
)
def test_a_verdict_says_that_its_lead_is_a_mean_of_the_videos(dataset, part, unlike):
    found = mogstudio.report(dataset / part, "r", METHODS, curves=False)
    first, second = ([row["f_measure"] for row in found.results.rows[at::2]] for at in (0, 1))
    lead = abs(sum(first) - sum(second)) / len(first)
    assert f"by {lead:.3f} in F-measure, as a mean of the videos{unlike}, and" in found.verdicts[0]
