import subprocess
import sys
import threading
import weakref

import cv2
import numpy as np
import pytest

import mogstudio
from mogstudio import Cancelled, InputError, Scope
from mogstudio.cli import main
from mogstudio.evaluation import batch
from mogstudio.evaluation.journal import resumable
from mogstudio.experiments import cases
from mogstudio.experiments.studies import score_cases
from mogstudio.methods import plugins
from tests.footage import counts_of, square_clip, write_cdnet

VARY = {"S": range(1, 21)}
"""Two passes over each clip."""

LOOPBACK = {
    "host": "127.0.0.1",
    "protocol": "tcp",
    "dashboard_address": None,
    "scheduler_port": 0,
    "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
}

KILLED_AFTER_THREE_PASSES = """
import os, sys
import mogstudio
from mogstudio.evaluation import batch

real, begun = batch.score_sources, []
def score_sources(*given):
    begun.append(1)
    return real(*given) if len(begun) <= 3 else os._exit(9)
batch.score_sources, batch.thread_count = score_sources, lambda: 1
mogstudio.sweep(sys.argv[1], "haque", {"S": range(1, 21)})
"""


@pytest.fixture
def computed(monkeypatch):
    """The sources that are really run, one clip at a time. Past `limit` of them, the batch is cancelled."""

    class Log(list):
        limit = 10**9

    log, real = Log(), batch.score_sources

    def score_sources(stream, sources, progress):
        if len(log) >= log.limit:
            log.limit = Log.limit
            log.clear()
            raise Cancelled
        log.extend(sources)
        return real(stream, sources, progress)

    monkeypatch.setattr(batch, "score_sources", score_sources)
    monkeypatch.setattr(batch, "thread_count", lambda: 1)
    return log


def interrupt(computed, target):
    computed.limit = 16
    with pytest.raises(Cancelled):
        mogstudio.sweep(target, "haque", VARY)


def test_a_killed_batch_resumes_to_the_same_table(dataset, computed, workplace, pytestconfig, monkeypatch):
    whole = mogstudio.sweep(dataset, "haque", VARY)
    computed.clear()
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    assert subprocess.run([sys.executable, "-c", KILLED_AFTER_THREE_PASSES, dataset]).returncode == 9
    resumed = mogstudio.sweep(dataset, "haque", VARY)
    assert counts_of(resumed.rows) == counts_of(whole.rows)
    assert len(computed) == 60 - 36
    assert "Resumed" in resumed.notices[-1]
    assert not list(workplace.rglob("*.npz"))


@pytest.mark.parametrize("changed", ["input/in000022.png", "groundtruth/gt000022.png"])
def test_a_changed_frame_or_truth_is_never_resumed(video, computed, changed):
    interrupt(computed, video)
    cv2.imwrite(str(video / changed), np.full((48, 64), 255, np.uint8))
    mogstudio.sweep(video, "haque", VARY)
    assert len(computed) == 20


def test_other_frames_in_memory_or_another_scope_are_never_resumed(computed):
    interrupt(computed, square_clip())
    mogstudio.sweep(square_clip(seed=1), "haque", VARY)
    mogstudio.sweep(square_clip(), "haque", VARY, scope=Scope(scale=0.5))
    assert len(computed) == 40
    mogstudio.sweep(square_clip(), "haque", VARY)
    assert len(computed) == 44


def test_a_damaged_or_unwritable_journal_only_costs_time(video, computed, workplace, monkeypatch):
    interrupt(computed, video)
    for entry in workplace.rglob("*.npz"):
        entry.write_bytes(entry.read_bytes()[:100])
    first = mogstudio.sweep(video, "haque", VARY)
    monkeypatch.setattr(
        "mogstudio.evaluation.journal.user_cache_path", lambda name: video / "temporalROI.txt"
    )
    assert counts_of(mogstudio.sweep(video, "haque", VARY).rows) == counts_of(first.rows)
    assert len(computed) == 40


def test_clips_side_by_side_give_the_same_rows_and_report_on_the_calling_thread(dataset, monkeypatch):
    in_turn = [mogstudio.score(dataset / place).rows for place in ("indoor", "outdoor")]
    monkeypatch.setattr(batch, "thread_count", lambda: 8)
    reports = []
    results = mogstudio.score(dataset, progress=lambda *now: reports.append((*now, threading.get_ident())))
    assert counts_of(results.rows) == counts_of(in_turn[0] + in_turn[1])
    assert {thread for _, _, thread in reports} == {threading.get_ident()}
    assert reports[-1][0] == reports[-1][1]


def restart_with(plugin):
    plugins._loaded.clear()
    mogstudio.load_plugin(plugin)


def test_scores_of_a_plugins_old_code_are_never_resumed(video, plugin, computed):
    mogstudio.load_plugin(plugin)
    plugin.write_text(plugin.read_text().replace(">", "<"))
    computed.limit = 16
    with pytest.raises(Cancelled):
        mogstudio.sweep(video, "bright", {"level": range(20)})
    restart_with(plugin)
    mogstudio.sweep(video, "bright", {"level": range(20)})
    assert len(computed) == 20


def test_an_edit_to_a_module_of_a_plugin_is_never_resumed(video, plugin, computed):
    plugin.with_name("helper.py").write_text("LIMIT = 2")
    plugin.write_text("import helper\n" + plugin.read_text())
    mogstudio.load_plugin(plugin)
    computed.limit = 16
    with pytest.raises(Cancelled):
        mogstudio.sweep(video, "bright", {"level": range(20)})
    plugin.with_name("helper.py").write_text("LIMIT = 3")
    restart_with(plugin)
    mogstudio.sweep(video, "bright", {"level": range(20)})
    assert len(computed) == 20


def test_scores_that_one_command_needs_twice_are_not_called_resumed(video, computed):
    with resumable():
        notices = [mogstudio.score(video, "haque").notices for _ in range(2)]
    assert (len(computed), notices) == (1, [[], []])


def test_a_dask_cluster_gives_the_same_rows(dataset, plugin):
    distributed = pytest.importorskip("distributed")
    mogstudio.load_plugin(plugin)
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **LOOPBACK) as cluster:
        address = cluster.scheduler_address
        for method, vary in (("haque", VARY), ("bright", {"level": [100, 200]})):
            there = mogstudio.sweep(dataset, method, vary, scheduler=address)
            assert counts_of(there.rows) == counts_of(mogstudio.sweep(dataset, method, vary).rows)
        with pytest.raises(InputError, match="given by path"):
            mogstudio.score(square_clip(), scheduler=address)
        plugin.write_text(plugin.read_text().replace(">", "<"))
        restart_with(plugin)
        edited = mogstudio.score(dataset, "bright", scheduler=address).rows
        assert counts_of(edited) == counts_of(mogstudio.score(dataset, "bright").rows)
        assert counts_of(edited) != counts_of(there.rows[1::2])


def test_a_batch_holds_only_the_clips_that_it_is_working_on(tmp_path, monkeypatch):
    for number in range(12):
        write_cdnet(tmp_path / "many" / f"clip{number}", 8, number)
    alive, real, most = weakref.WeakSet(), cases.open_scoped, []

    def open_scoped(experiment):
        alive.add(scoped := real(experiment))
        most.append(len(alive))
        return scoped

    monkeypatch.setattr(cases, "open_scoped", open_scoped)
    monkeypatch.setattr(batch, "thread_count", lambda: 1)
    arrivals = []
    results = score_cases(cases.find_cases("many"), on_rows=arrivals.append)
    assert [row for rows in arrivals for row in rows] == results.rows
    assert len(arrivals) == 12
    for line in ("tune many --method haque --trials 2", "info many"):
        assert main(line.split()) == 0
    assert max(most) <= 2


def test_a_cluster_says_what_it_waits_for_and_survives_losing_a_worker(dataset, caplog):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=0, threads_per_worker=1, processes=False, **LOOPBACK) as cluster:
        steps = []

        def progress(done, total):
            if not steps and "Waiting for a worker" in caplog.text:
                steps.append(cluster.scale(2))
            busy = [each for each in list(cluster.scheduler.workers.values()) if each.processing]
            if len(steps) == 1 and len(cluster.scheduler.workers) == 2 and busy:
                steps.append(
                    cluster.sync(cluster.scheduler.remove_worker, busy[0].address, stimulus_id="lost")
                )

        there = mogstudio.sweep(
            dataset, "haque", VARY, scheduler=cluster.scheduler_address, progress=progress
        )
    assert len(steps) == 2
    assert counts_of(there.rows) == counts_of(mogstudio.sweep(dataset, "haque", VARY).rows)
