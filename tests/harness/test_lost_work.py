"""One fault does not spoil other results, and nothing private is stored with them."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import gaitbench
import support
from gaitbench.results import store

pytestmark = pytest.mark.usefixtures("empty_cache")

WIDTH = "def method(sequence): return [sequence.silhouettes[0].mask.shape[1]]"


def test_with_one_job_a_crash_ends_only_its_own_method(gaitbench_process):
    Path("crash.py").write_text("import os\ndef crash(sequence): os.abort()")
    Path("sound.py").write_text(WIDTH)
    process = gaitbench_process("-m", "crash.py", "-m", "sound.py", "-j", "1")
    assert "crash failed: A worker died" in process.communicate(timeout=200)[1]
    assert [run.info.method.name for run in store.scan(Path("leaderboards"))[0]] == ["sound"]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_nothing_that_a_plugin_prints_reaches_the_results(gaitbench_process, jobs):
    Path("loud.py").write_text(
        "import os, gaitbench\n"
        "def shout(): print('a'); os.write(1, b'b'); return [1]\n"
        "shout()\n"
        "class Loud(gaitbench.Method):\n"
        "    def model_post_init(self, context): shout()\n"
        "    def extract(self, sequence): return shout()\n"
    )
    assert gaitbench_process("-m", "loud.py", "-j", jobs).json[-1]["method"] == "loud"


def test_a_report_that_cannot_be_written_leaves_the_old_one(cli):
    support.score(support.width, leaderboards="leaderboards")
    cli("report")
    before, limits = Path("report.html").read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (3000, limits[1]))
    try:
        outcome = cli("report")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert "Cannot write report.html" in outcome.stderr
    assert Path("report.html").read_bytes() == before
    assert not list(Path().glob(".*unfinished"))


def test_no_absolute_path_is_stored(cli):
    weights = Path("private folder", "w.txt").absolute()
    weights.parent.mkdir()
    weights.write_text("1")

    class Careless(gaitbench.Method):
        caveats = f"Trained on {Path.cwd()}/mine/set, at 25 frames/s."
        file: str
        more: dict[str, list[str]]

        def extract(self, sequence):
            if support.read(sequence) == (0, 0, 0):
                raise gaitbench.Unusable("see /private/logs/today.txt")
            return support.width(sequence)

    method = Careless(file=str(weights), more={"masks": ["/private/masks/{subject}/*"]})
    (run,) = support.score(method, leaderboards="leaderboards").runs
    assert run.info.method.params["file"].startswith("w.txt#")
    assert run.info.method.params["more"] == {"masks": ["masks/{subject}/*"]}
    assert "Trained on mine/set, at 25 frames/s." in run.info.notes
    assert "see today.txt" in run.rows["problem"].to_pylist()
    cli("report")
    for text in (run.info.model_dump_json(), Path("report.html").read_text()):
        assert "private" not in text
        assert str(Path.cwd()) not in text


@pytest.mark.parametrize("cache_is_writable", [True, False])
def test_kernels_compile_in_a_read_only_install_with_no_home(tmp_path, cache_is_writable):
    # Root may write anywhere, so here files stand where Numba's folders would go.
    for blocked in ("home", "__pycache__"):
        (tmp_path / blocked).touch()
    (tmp_path / "loop.py").write_text(
        "import os\n"
        "os.access = lambda *_: False\n"
        "from gaitbench.vision.jit import kernel\n"
        "@kernel\n"
        "def double(x): return 2 * x\n"
        "print(double(21))\n"
    )
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA", "XDG", "GAITBENCH"))}
    chosen = {"GAITBENCH_CACHE": str(tmp_path / "cache")} if cache_is_writable else {}
    environment = kept | chosen | {"HOME": str(tmp_path / "home")}
    command = [sys.executable, tmp_path / "loop.py"]
    assert subprocess.check_output(command, env=environment, text=True) == "42\n"
    assert bool(list(tmp_path.rglob("*.nbi"))) == cache_is_writable
