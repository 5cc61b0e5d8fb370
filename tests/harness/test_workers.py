"""Local workers, interruptions and a real Dask cluster on the loopback address."""

import json
import os
import runpy
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import cv2
import pytest

import support
from gaitbench import GaitbenchError, cached_each
from gaitbench.running.cluster import connect
from gaitbench.running.request import open_dataset
from gaitbench.running.workers import Job, Workers

pytestmark = pytest.mark.usefixtures("empty_cache")

# While the file `hold` exists, it stops after ten sequences, so that a test can step in.
# It asks by `os.access`, which the cache does not follow.
METHOD = """
import os, time
from pathlib import Path
import numpy as np

HERE = Path(__file__).parent

def method(sequence):
    with (HERE / "calls").open("a") as calls:
        calls.write(f"{os.getpid()}\\n")
    while os.access(HERE / "hold", os.F_OK) and len((HERE / "calls").read_text().split()) > 10:
        time.sleep(0.02)
    block = sequence.silhouettes[0]
    noise = np.random.default_rng([*block.mask.shape, block.top]).normal(size=50)
    return noise + block.mask.shape[1] / 15
"""


@pytest.fixture(autouse=True)
def _method(tmp_path):
    (tmp_path / "method.py").write_text(METHOD)
    (tmp_path / "calls").touch()


def calls():
    return [int(pid) for pid in Path("calls").read_text().split()]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def figures(rows):
    return [
        {key: row[key] for key in ("trial", "rank1", "rank1_low", "map", "eer")} for row in rows
    ]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    """One process's figures."""
    folder = tmp_path_factory.mktemp("expected")
    (folder / "method.py").write_text(METHOD)
    rows = support.score(folder / "method.py", "same-view").to_arrow().to_pylist()
    assert 0.2 < rows[-1]["map"] < 1
    return figures(rows)


def test_runs_that_share_a_cache_agree_for_any_number_of_jobs(gaitbench_process, expected):
    processes = [gaitbench_process("-m", "method.py", "-j", jobs) for jobs in ("1", "3")]
    assert [figures(process.json) for process in processes] == [expected, expected]
    assert len(list(Path("leaderboards").glob("*.parquet"))) == 2


@pytest.mark.parametrize(
    ("send", "stop"),
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGKILL)],
    ids=["ctrl-c", "kill"],
)
def test_an_interrupted_run_leaves_no_worker_and_continues_from_its_finished_work(
    gaitbench_process, expected, send, stop
):
    Path("hold").touch()
    process = gaitbench_process("-m", "method.py", "-j", "2")
    wait_until(lambda: len(calls()) > 10)
    send(process.pid, stop)
    _, stderr = process.communicate(timeout=30)  # An orphan would hold the pipes open.
    assert process.returncode != 0
    assert "Traceback" not in stderr
    assert ("The same command continues" in stderr) == (stop == signal.SIGINT)
    assert not list(Path().glob("leaderboards/*.parquet"))

    Path("hold").unlink()
    Path("calls").write_text("")
    assert figures(gaitbench_process("-m", "method.py", "-j", "1").json) == expected
    assert len(calls()) <= 54 - 9


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_job_keeps_opencv_to_one_thread(jobs):
    def method(sequence):
        assert cv2.getNumThreads() == 1
        return support.width(sequence)

    before = cv2.getNumThreads()
    assert support.overall(support.score(method, jobs=jobs))["rank1"] == 1
    assert cv2.getNumThreads() == before


def test_a_method_that_kills_its_worker_is_named(tmp_path):
    with pytest.raises(GaitbenchError, match=r"<lambda> failed: A worker died"):
        support.score(lambda sequence: os._exit(1), dataset=support.Blocks(people=1), jobs=2)


def test_a_worker_that_was_never_checked_names_the_data_it_lacks():
    with Workers(2) as workers:
        workers.require(None, Path("unmounted"))
        with pytest.raises(GaitbenchError, match=r"A worker on .* lacks unmounted"):
            workers.complete("read", [Job("survey/absent", "a walk", int)])


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_data_set_borrows_the_workers_as_it_opens(jobs):
    found = []

    def inverse_and_process(number):
        return 1 / number, os.getpid()

    def opened_with(numbers):
        class Busy(support.Blocks):
            def open(self, root):
                found.append(
                    cached_each(inverse_and_process, numbers, stamp=str, label="#{}".format)
                )
                return support.Blocks().open(root)

        with Workers(jobs) as workers:
            open_dataset(Busy, None, {}, workers)
        return found[-1]

    first = opened_with([4, 1, 2, 1])
    assert [inverse for inverse, _ in first] == [0.25, 1, 0.5, 1]
    assert {process == os.getpid() for _, process in first} == {jobs == 1}
    assert opened_with([2, 4]) == [first[2], first[0]]
    with pytest.raises(GaitbenchError, match="on #0: ZeroDivisionError"):
        opened_with([1, 0])


def test_a_data_set_that_cannot_be_sent_to_workers_says_so():
    class Locked(support.Blocks):
        def recording(self, *names):
            lock, usual = threading.Lock(), super().recording(*names)
            return replace(usual, load=lambda: lock and usual.load())

    with pytest.raises(GaitbenchError, match=r"cannot be sent to a worker.*--jobs 1"):
        support.score(support.width, dataset=Locked, jobs=2)


@pytest.fixture
def cluster(tmp_path):
    """A scheduler with two workers. Gives its address."""
    card = tmp_path / "scheduler.json"
    common = ["--host", "127.0.0.1", "--scheduler-file", str(card), "--no-dashboard"]
    common += ["--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", "--nthreads", "1", "--no-nanny", "--local-directory", str(tmp_path)]
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *command, *common], stderr=subprocess.DEVNULL
        )
        for command in (["scheduler", "--port", "0"], worker, worker)
    ]
    try:
        wait_until(lambda: card.exists() and card.read_text().endswith("}"))
        address = json.loads(card.read_text())["address"]
        with pytest.importorskip("distributed").Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_results_though_a_worker_dies(
    gaitbench_process, expected, cluster, monkeypatch
):
    Path("hold").touch()
    process = gaitbench_process("-m", "method.py", "--scheduler", cluster)
    wait_until(lambda: len(calls()) > 10)
    os.kill(calls()[-1], signal.SIGKILL)
    Path("hold").unlink()
    assert figures(process.json) == expected
    assert process.pid not in calls()
    assert 54 < len(calls()) < 60

    def run_there():
        return support.score("method.py", "same-view", scheduler=cluster)

    # This plugin's package is on the client's path alone.
    Path("private").mkdir()
    Path("private", "only_here.py").touch()
    Path("method.py").write_text("import only_here\n" + METHOD)
    monkeypatch.syspath_prepend("private")
    with pytest.raises(GaitbenchError, match=r"A worker cannot load the plugin.*only_here"):
        run_there()

    # The workers have imported a neighbour, which has read weights that then change.
    Path("method.py").write_text("import held\n" + METHOD.replace("return ", "return held.W and "))
    Path("held.py").write_text("from pathlib import Path\nW = int(Path('w.txt').read_text())")
    for weight in (1, 0):
        Path("w.txt").write_text(str(weight))
        assert (support.overall(run_there())["rank1"] > 0) == weight
    assert support.overall(support.score("method.py", "same-view"))["rank1"] == 0

    # A module that is not the method's neighbour cannot be imported afresh.
    Path("installed.py").touch()
    before = Path("installed.py").stat().st_mtime_ns
    with pytest.importorskip("distributed").Client(cluster) as client:
        client.run(lambda path: len(runpy.run_path(path)), str(Path("installed.py").absolute()))
    os.utime("installed.py", (0, 0))
    Path("method.py").write_text(METHOD + "\nNEW = 1")
    with pytest.raises(GaitbenchError, match=r"installed.py has changed.*Restart the workers"):
        run_there()
    os.utime("installed.py", ns=(before, before))

    with (
        pytest.raises(GaitbenchError, match=r"lacks .*elsewhere"),
        connect(cluster, (Path("elsewhere"),)),
    ):
        pass

    # The last worker dies, and none comes.
    monkeypatch.setattr("gaitbench.running.workers._SILENCE_SECONDS", 0.1)
    monkeypatch.setattr("gaitbench.running.cluster._WORKER_SECONDS", 0.2)
    with pytest.raises(GaitbenchError, match="has no workers"):
        support.score(lambda sequence: os._exit(1), scheduler=cluster)
