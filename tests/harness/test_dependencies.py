"""A cached result is used again exactly while all that made it is unchanged."""

import importlib
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

import support

pytestmark = pytest.mark.usefixtures("empty_cache")

METHOD = """
import importlib
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
import numpy as np
import gaitbench

HERE = Path(__file__).parent
{top}

class Weighted(gaitbench.Method):
    def extract(self, sequence):
        with open("log.txt", "a") as log:
            log.write("e")
        return np.array([sequence.silhouettes[0].mask.shape[1] * {extract}])

    def fit(self, training):
        with open("log.txt", "a") as log:
            log.write("f")
        return {fit}

    def embed(self, sample, model):
        return sample.data * model
"""
ONCE = "@cache\ndef once(): return {}"
PLACES = {
    "in parts": ("models/w.npy", {"extract": 'np.load(HERE / "models" / "w.npy")'}),
    "with an odd name": ("epoch=3 (1).npy", {"extract": 'np.load(f"epoch={1 + 2} (1).npy")'}),
    "in fit": ("w.npy", {"fit": 'np.load("w.npy")'}),
    "on import": ("w.npy", {"top": 'W = np.load("w.npy")', "extract": "W"}),
    "once": ("w.npy", {"top": ONCE.format('np.load("w.npy")'), "extract": "once()"}),
    "in a thread": (
        "w.npy",
        {
            "top": ONCE.format('ThreadPoolExecutor().submit(np.load, "w.npy").result()'),
            "extract": "once()",
        },
    ),
    "by a helper": ("w.npy", {"top": "import held", "extract": "held.W"}),
    "by a helper named at run time": ("w.npy", {"extract": 'importlib.import_module("held").W'}),
}


def write_method(top="", extract="1", fit="1", path="weighted.py"):
    Path(path).write_text(METHOD.format(top=top, extract=extract, fit=fit))


@pytest.fixture
def run(cli, monkeypatch):
    """Gives rank-1, and how often `extract` and `fit` ran."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("models").mkdir()
    Path("held.py").write_text('import numpy as np\nW = np.load("w.npy")')

    def invoke(*more, method="weighted.py"):
        Path("log.txt").write_text("")
        data = ("-d", f"{support.__file__}:Blocks", "-s", "dataset.cameras=1")
        invoke.outcome = cli("run", "-m", method, "-p", "same-view", *data, "-f", "json", *more)
        log = Path("log.txt").read_text()
        return invoke.outcome.json[-1]["rank1"], log.count("e"), log.count("f")

    yield invoke
    sys.modules.pop("held", None)


@pytest.mark.parametrize("place", PLACES)
def test_weights_count_however_they_are_read(run, cli, place):
    file, pieces = PLACES[place]
    write_method(**pieces)
    for weight in (1, 0):
        np.save(file, weight)
        assert run()[0] == weight
        assert run() == (weight, 0, 0)
    np.save(file, 0)
    assert run() == (0, 0, 0)
    rows = cli("leaderboard", "-f", "json").json
    assert [row["rank1"] for row in rows if row["trial"] == "overall"] == [1, 0]


def test_weights_that_workers_read_count_in_any_later_process(gaitbench_process):
    write_method(top=ONCE.format('np.load("w.npy")'), extract="once()")
    for weight, jobs, calls in ((1, "2", True), (0, "1", True), (0, "2", False)):
        np.save("w.npy", weight)
        Path("log.txt").write_text("")
        assert gaitbench_process("-m", "weighted.py", "-j", jobs).json[-1]["rank1"] == weight
        assert bool(Path("log.txt").read_text()) == calls


@pytest.mark.parametrize(
    "pieces",
    [
        {"extract": '(np.load("w.npy") if Path("w.npy").exists() else 1)'},
        {"top": 'import os\nW = 0 if os.path.isfile("w.npy") else 1', "extract": "W"},
    ],
)
def test_whether_a_file_exists_counts(run, pieces):
    write_method(**pieces)
    assert [run(), run()] == [(1, 18, 3), (1, 0, 0)]
    np.save("w.npy", 0)
    assert [run(), run()] == [(0, 18, 3), (0, 0, 0)]
    Path("w.npy").unlink()
    assert run()[0] == 1


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_checkpoint_that_is_looked_for_on_import_and_saved_by_fit(run, jobs):
    top = 'RESUMED = Path("w.npy").exists()'
    write_method(top=top, fit='np.save("w.npy", 1) or int(not RESUMED)')
    assert run("-j", jobs)[:2] == (1, 18)
    assert run()[0] == 0


def test_where_a_link_leads_counts(run):
    write_method(extract='np.load(Path("best.npy").resolve())')
    for weight in (1, 0):
        np.save(f"{weight}.npy", weight)
        Path("best.npy").unlink(missing_ok=True)
        Path("best.npy").symlink_to(f"{weight}.npy")
        assert run()[0] == weight


def test_a_file_that_a_method_makes_when_it_finds_none_counts_from_then_on(run):
    top = """
@cache
def once():
    if not Path("made").is_dir():
        Path("made").mkdir()
    try:
        return np.load("made/w.npy")
    except OSError:
        np.save("made/w.npy", 1)
        return 1
"""
    write_method(top=top, extract="once()")
    assert [run(), run()] == [(1, 18, 3), (1, 0, 0)]
    np.save("made/w.npy", 0)
    assert run()[0] == 0


@pytest.mark.parametrize(
    ("top", "culprit"),
    [
        ("import os\ndef read(): return os.popen('cat w.txt').read()", "os.popen"),
        ("from concurrent.futures import ProcessPoolExecutor", "ProcessPoolExecutor"),
        ("import shelve", "shelve"),
    ],
)
def test_nothing_is_used_again_that_another_process_may_have_read(run, top, culprit):
    write_method(top=top)
    assert run() == run() == (1, 18, 3)
    assert f"{culprit} can read files unseen" in run.outcome.stderr


def test_a_script_that_asks_for_a_file_runs_in_workers(run):
    Path("script.py").write_text(
        "import support\nfrom os.path import exists\n"
        "def method(sequence): return [0 if exists('flag') else support.width(sequence)[0]]\n"
        "print(support.overall(support.score(method, jobs=2))['rank1'])"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(support.__file__).parent)}
    for rank1 in (1, 0):
        printed = subprocess.check_output([sys.executable, "script.py"], env=environment)
        assert float(printed) == rank1
        Path("flag").touch()


def test_a_newer_checkpoint_in_a_folder_counts(run):
    write_method(extract='np.load(max((HERE / "models").glob("*.npy")))')
    for step, weight in enumerate((1, 0)):
        np.save(f"models/{step}.npy", weight)
        assert run()[0] == weight


def test_a_relative_path_is_another_file_from_another_folder(run, monkeypatch, tmp_path):
    write_method(extract='np.load(Path("w.npy").absolute())')
    for folder, weight in ((tmp_path, 1), (tmp_path / "models", 0)):
        monkeypatch.chdir(folder)
        np.save("w.npy", weight)
        assert run(method=tmp_path / "weighted.py")[0] == weight


def test_runs_with_other_weights_are_both_listed_though_they_tie(run, cli):
    write_method(extract='np.load("w.npy")')
    for weight in (1, 2, 1):
        np.save("w.npy", weight)
        run()
    assert cli("leaderboard").stdout.count("* ") == 3  # Two runs, and the footnote.


def test_one_methods_weights_are_nothing_to_another(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("plain.py").write_text("import gaitbench\ndef plain(sequence): return [1]")
    Path("first.py").write_text("import numpy\ndef first(sequence): return [numpy.load('w.npy')]")
    np.save("w.npy", 1)
    runs = support.score("first.py").runs + support.score("plain.py").runs
    assert [len(each.info.method.files) for each in runs] == [1, 0]


def test_a_comment_retrains_nothing(run):
    write_method()
    assert run() == (1, 18, 3)
    write_method(top='# A comment.\n\n"""And a docstring."""')
    assert run() == (1, 0, 0)


def test_a_comment_in_a_script_retrains_nothing(run):
    for top in ("", "# A comment.\n"):
        write_method(top=top)
        with Path("weighted.py").open("a") as script:
            script.write("import support\nsupport.score(Weighted)")
        environment = os.environ | {"PYTHONPATH": str(Path(support.__file__).parent)}
        Path("log.txt").write_text("")
        subprocess.run([sys.executable, "weighted.py"], env=environment, check=True)
        assert bool(Path("log.txt").read_text()) == (not top)


def test_counters_and_temporary_files_are_not_inputs(run):
    top = """
import tempfile
def busy():
    counter = Path("counter.txt")
    counter.write_text(counter.read_text() + ".")
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/one.npy", 1)
        return np.load(f"{folder}/one.npy")
"""
    Path("counter.txt").touch()
    write_method(top=top, extract="busy()")
    assert run() == (1, 18, 3)
    assert run() == (1, 0, 0)


@pytest.mark.parametrize("declared", [False, True])
def test_what_native_code_reads_is_declared_or_nothing_is_used_again(run, declared):
    top = "import cv2\n" + 'gaitbench.depends_on("models")' * declared
    write_method(top=top, extract='int(cv2.imread("models/w.png").max())')
    for weight in (1, 0):
        cv2.imwrite("models/w.png", np.uint8([[weight]]))
        assert run()[0] == weight
    assert run() == ((0, 0, 0) if declared else (0, 18, 3))
    assert ("cv2.imread can read files unseen" in run.outcome.stderr) != declared


def test_a_module_that_ran_before_gaitbench_cannot_be_vouched_for(run, monkeypatch):
    np.save("w.npy", 1)
    monkeypatch.syspath_prepend(".")
    importlib.import_module("held")
    monkeypatch.setattr("gaitbench.opened.unseen", {str(Path("held.py").absolute())})
    write_method(top="import held", extract="held.W")
    assert run() == run() == (1, 18, 3)
    assert "held was imported before gaitbench" in run.outcome.stderr


def test_a_file_that_a_data_set_reads_as_it_loads_counts(tmp_path):
    class Renamed(support.Blocks):
        def recording(self, name, walk, camera):
            def load():
                return support.draw((tmp_path / "all.txt").read_text() or name, walk, camera)

            return replace(super().recording(name, walk, camera), load=load)

    for everyone, rank1 in (("", 1), (support.NAMES[0], 0)):
        (tmp_path / "all.txt").write_text(everyone)
        assert support.overall(support.score(support.width, dataset=Renamed))["rank1"] == rank1
