"""Checkpoints, result files, the terminal and the cluster."""

import io
import json
import sqlite3
import subprocess
import sys
import time
import zipfile
from contextlib import closing, suppress

import numpy as np
import pandas as pd
import pytest

from matsim_core import MatsimError, search_subsets
from matsim_core.cli import main
from matsim_core.relevance import batches
from matsim_core.relevance.distributed import cluster_map
from matsim_core.relevance.plan import Plan
from matsim_core.relevance.problem import make_problem
from matsim_core.relevance.saved import SavedSearch, read_search, write_search
from matsim_core.relevance.search import run_search
from tests.browsing import free_port
from tests.test_relevance import table


@pytest.mark.parametrize("budget", [None, 600])
def test_a_stopped_search_resumes_without_repeating_work(tmp_path, monkeypatch, budget):
    problem, plan, calls = make_problem(*table(30, 10)), Plan(budget), []
    score = batches._score
    monkeypatch.setattr(batches, "_score", lambda *call: calls.append(1) or score(*call))
    expected, whole = run_search(problem, plan).stored.values, len(calls)

    def stop(share):
        if share > 0.6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_search(problem, plan, checkpoint=tmp_path / "c", progress=stop)
    calls.clear()
    resumed = run_search(problem, plan, checkpoint=tmp_path / "c").stored.values
    assert 0 < len(calls) < 0.5 * whole and np.array_equal(resumed, expected, equal_nan=True)


def test_a_checkpoint_serves_only_its_own_data(tmp_path):
    X, y = table(20, 4)
    search_subsets(X, y, checkpoint=tmp_path / "c")
    y[3] += 9
    assert search_subsets(X, y, checkpoint=tmp_path / "c").best == search_subsets(X, y).best
    (tmp_path / "other").write_text("Not a checkpoint, and not to be overwritten.")
    with pytest.raises(MatsimError, match="checkpoint"):
        search_subsets(X, y, checkpoint=tmp_path / "other")


def write_table(path, rows, count):
    X, y = table(rows, count)
    pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(path, index=False)
    return X, y


def result(path):
    with open(path, "rb") as file:
        return read_search(file, "result").search


def test_the_terminal_resumes_after_a_crash(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    X, y = write_table("t.csv", 100, 15)
    command = [sys.executable, "-c", "from matsim_core.cli import main; main()", "search", "t.csv"]
    checkpoint, stored = tmp_path / "t-result.matsim-search.checkpoint", 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as first:
        while not stored and first.poll() is None:
            time.sleep(0.05)
            uri = f"{checkpoint.as_uri()}?mode=ro"
            with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as database:
                (stored,) = database.execute("SELECT COUNT(*) FROM batches").fetchone()
        first.kill()
    main(["search", "t.csv"])
    printed = capsys.readouterr()
    assert "Resuming" in printed.out and "100%" in printed.err and not checkpoint.exists()
    search = result("t-result.matsim-search")
    some = search_subsets(X[:, :6], y).scores
    assert search.scores[1:64] == pytest.approx(some[1:], abs=1e-7)
    assert np.isfinite(search.scores[1:]).all()
    with pytest.raises(SystemExit, match="exists"):
        main(["search", "t.csv"])


def test_the_terminal_runs_a_search_saved_on_the_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    problem, plan = make_problem(*table(30, 40)), Plan(200, 20)
    with open("job.matsim-search", "wb") as file:
        write_search(file, SavedSearch("t", "", False, problem, plan))
    main(["search", "job.matsim-search"])
    search = result("job-result.matsim-search")
    assert search.best == run_search(problem, plan).best and search.problem.y.equals(problem.y)
    for wrong, cause in (
        (["missing.csv"], "missing.csv"),
        (["job.matsim-search", "--overwrite", "--rows", "9"], "own settings"),
    ):
        with pytest.raises(SystemExit, match=cause):
            main(["search", *wrong])


def test_damaged_and_newer_files_are_refused():
    search, file = search_subsets(*table(12, 3)), io.BytesIO()
    write_search(file, SavedSearch("t", "", False, search.problem, search.plan, search.stored))

    def changed(part, content):
        copy = io.BytesIO()
        with zipfile.ZipFile(file) as old, zipfile.ZipFile(copy, "w") as new:
            for name in old.namelist():
                new.writestr(name, content if name == part else old.read(name))
        return copy

    def npy(array):
        np.save(content := io.BytesIO(), array, allow_pickle=True)
        return content.getvalue()

    index = json.loads(zipfile.ZipFile(file).read("matsim.json"))
    values = f"search/{index['parts']['search']['scores']['values']}.npy"
    for content, cause in (
        (io.BytesIO(file.getvalue()[:-90]), "damaged"),
        (changed(values, npy(np.ones(5))), "damaged"),
        (changed(values, npy(np.array([0.5] * 8, object))), "damaged"),
        (changed("matsim.json", json.dumps(index | {"version": 2})), "newer"),
    ):
        with pytest.raises(MatsimError, match=cause):
            read_search(content, "file")


def test_a_cluster_gives_the_same_scores_also_when_a_worker_is_killed():
    from distributed import Client, LocalCluster

    problem = make_problem(*table(60, 13))
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    with LocalCluster(n_workers=0, **options) as cluster, Client(cluster) as client:
        address = cluster.scheduler_address
        with pytest.raises(MatsimError, match="no workers"), cluster_map(address, wait=1):
            pass
        command = [sys.executable, "-m", "dask", "worker", address, "--host=127.0.0.1"]
        command += ["--nthreads=1", "--no-nanny", "--no-dashboard"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]

        def kill(share):
            if 0.2 < share < 0.7:
                workers[0].kill()

        try:
            client.wait_for_workers(2, timeout=90)
            search = run_search(problem, Plan(), scheduler=address, progress=kill)
            assert workers[0].poll() is not None and workers[1].poll() is None
            guided = run_search(problem, Plan(150), scheduler=address)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert np.array_equal(search.scores, run_search(problem, Plan()).scores, equal_nan=True)
    assert np.array_equal(guided.stored.values, run_search(problem, Plan(150)).stored.values)


def test_another_version_and_a_workers_error_are_named(monkeypatch):
    from distributed import LocalCluster

    def items_after_an_upgrade():
        monkeypatch.setattr("matsim_core.relevance.distributed.__version__", "99")
        yield 1

    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    with (
        LocalCluster(n_workers=1, processes=False, protocol="tcp", **options) as cluster,
        cluster_map(cluster.scheduler_address) as mapper,
    ):
        with pytest.raises(MatsimError, match="no attribute"):
            list(mapper(lambda item: item.newer_field, [1]))
        with pytest.raises(MatsimError, match="a worker has MatSim 99"):
            list(mapper(abs, items_after_an_upgrade()))


def test_tls_without_certificates_is_named():
    address = f"tls://127.0.0.1:{free_port()}"
    with pytest.raises(MatsimError, match="certificates"), cluster_map(address, 1):
        pass


def test_an_absent_scheduler_is_named():
    with pytest.raises(MatsimError, match="No Dask"), cluster_map(f"127.0.0.1:{free_port()}", 1):
        pass
