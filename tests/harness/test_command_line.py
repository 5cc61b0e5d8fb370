import subprocess
import sys
import threading
from importlib.metadata import version
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import support
from gaitbench import GaitbenchError

BLOCKS = ("--dataset", f"{support.__file__}:Blocks")
METHOD = """
from typing import Literal

def shape(sequence, axis: Literal[0, 1] = 1, extra: tuple[int, ...] = (), limit: int | None = 9):
    return [sequence.silhouettes[0].mask.shape[axis], *extra]
"""


@pytest.fixture
def run(cli):
    Path("shape.py").write_text(METHOD)

    def invoke(*more):
        usual = (("--protocol", "same-view"), BLOCKS)
        defaults = [word for option in usual if option[0] not in more for word in option]
        return cli("run", "--method", "shape.py", *defaults, *more)

    return invoke


def overall(outcome):
    return [row for row in outcome.json if row["trial"] == "overall"]


def test_a_run_prints_the_fixed_keys_and_stores_a_row_per_probe(run):
    rows = run("--format", "json").json
    keys = "method params dataset protocol trial probes gallery rank1 rank1_low rank1_high"
    assert {*keys.split(), "rank5", "map", "eer", "score_seconds"} <= set(rows[0])
    assert [row["probes"] for row in rows] == [18, 18, 18, 54]
    (file,) = Path("leaderboards").iterdir()
    assert pq.read_table(file).num_rows == 54


def test_a_list_sweeps_a_parameter_unless_the_parameter_is_a_list(run):
    settings = ("--set", "axis=0,1", "--set", "extra=3,4", "--set", "shape.limit=none")
    rows = overall(run(*settings, "--format", "json"))
    assert {row["params"]["axis"]: row["rank1"] for row in rows} == {0: 0, 1: 1}
    assert all(row["params"]["extra"] == [3, 4] and row["params"]["limit"] is None for row in rows)


def test_settings_reach_the_data_set(run):
    rows = overall(run("--set", "dataset.people=2,3", "--format", "json"))
    assert sorted(row["probes"] for row in rows) == [18, 27]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--method", "gai"), "Did you mean 'gei'?"),
        (("--protocol", "same_view"), "Did you mean 'same-view'?"),
        (("--dataset", "sim-studo"), "Did you mean 'sim-studio'?"),
        (("--set", "axes=1"), "Did you mean 'axis'?"),
        (("--set", "people=3"), "Did you mean 'dataset.people'?"),
        (("--set", "axis=2"), "axis=2 is not valid for shape: input should be 0 or 1"),
        (("--set", "axis"), "NAME=VALUE"),
        (("--set", "axis=0", "--set", "axis=1"), "axis=0,1"),
        (("--protocl", "same-view"), "--protocol"),
        (("-p", "cross-view"), "--protocol takes one value"),
        (("--root", "nowhere"), "nowhere does not exist"),
        (("--method", "absent.py"), "There is no file"),
        (("--jobs", "0"), "at least 1"),
        (("--protocol", "straight-curved"), "no attribute 'trajectory'"),
        (("--set", "dataset.walks=1"), "Nobody has two walks"),
        (("--leaderboards", "shape.py"), "shape.py"),
    ],
)
def test_a_mistake_gets_its_cause_and_cure(run, arguments, message):
    outcome = run(*arguments)
    assert outcome.exit_code != 0
    assert message in outcome.stderr
    assert not outcome.stdout


def test_the_recorded_command_gives_the_same_result(cli):
    Path("shape.py").write_text(METHOD)
    settings = {"extra": (1, 2), "limit": None, "dataset.people": 4, "protocol.by": "camera"}
    Path("support.py").write_text(Path(support.__file__).read_text())
    first = support.score("shape.py", "same-view", "support.py:Blocks", set=settings)
    (again,) = overall(cli(*first.runs[0].info.command.split()[1:], "--format", "json"))
    assert again["params"] == {"axis": 1, "extra": [1, 2], "limit": None}
    assert again["probes"] == support.overall(first)["probes"] == 36


def test_list_shows_plugins_and_their_parameters(cli):
    assert all(name in cli("list").stdout for name in ("alignment3d", "sim-studio", "same-view"))
    assert "same-view" not in cli("list", "methods").stdout
    assert "dataset.people" in cli("list", "datasets", "sim-studio").stdout
    assert cli("list", "gei").stdout == cli("list", "methods", "gei").stdout != ""
    assert "Did you mean 'methods'?" in cli("list", "method").stderr
    assert "Cite: Abdulsattar and Carter" in cli("list", "corridor").stdout


def test_the_version_can_be_cited(cli):
    assert cli("--version").stdout == f"gaitbench {version('gaitbench')}\n"


def test_only_run_sweeps(cli):
    for command in (("inspect",), ("explain", "-m", "gei", "-p", "same-view")):
        assert "Only `run` sweeps" in cli(*command, *BLOCKS, "-s", "dataset.people=2,3").stderr


@pytest.mark.parametrize("argument", ["list", "--help"])
def test_listing_imports_nothing_heavy(argument):
    command = [sys.executable, "-X", "importtime", "-m", "gaitbench", argument]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "typer" in imported
    assert not {"numpy", "pyarrow", "numba", "cv2", "scipy", "matplotlib"} & set(imported)


EXPLAINING = """
import gaitbench

class Height(gaitbench.Method):
    def extract(self, sequence):
        return [sequence.silhouettes[0].mask.shape[0]]

    def explain(self, figure, case):
        assert len(case.probe.silhouettes) == 12
        figure.text(0, 0, " | ".join(case.candidates))
"""


def test_explain_has_a_strangers_method_draw_a_miss(cli):
    Path("height.py").write_text(EXPLAINING)
    explain = ("explain", "-m", "height.py", "-p", "same-view", *BLOCKS, "--out", "why.svg")
    assert "secret-ash/w0/c0 is missed" in cli(*explain).stdout
    assert "True person: secret-ash/w1, distance 1" in Path("why.svg").read_text()
    assert "secret-elm/w2/c0" in cli(*explain, "--probe", "secret-elm/w2").stdout
    assert "no probe 'nobody'" in cli(*explain, "--probe", "nobody").stderr


def test_a_results_folder_that_cannot_be_written_is_found_before_the_work(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(GaitbenchError, match=r"taken.*--leaderboards"):
        support.score(lambda _: pytest.fail("work began"), leaderboards=tmp_path / "taken" / "new")


def test_a_function_that_holds_what_cannot_be_pickled_says_so():
    lock = threading.Lock()
    with pytest.raises(GaitbenchError, match="pickle"):
        support.score(lambda _: [lock.locked()])


EXTRACTING = "class M(gaitbench.Method):\n    def extract(self, sequence): return [1]\n    "


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("def f(sequence, size: 'Size' = 1): return [1]", "'Size' is not defined"),
        (EXTRACTING + "batch = 0", "at least 1"),
        (EXTRACTING + "late_parameters = frozenset({'power'})", "no parameter 'power'"),
    ],
)
def test_a_mistake_in_a_method_is_named(run, text, message):
    Path("shape.py").write_text(f"import gaitbench\n{text}")
    assert message in run().stderr


def test_defaults_that_cannot_be_typed_are_not_parameters(run):
    text = "def f(s, reduce=np.mean, weights=np.ones(2), n=1): return weights * reduce(n)"
    Path("shape.py").write_text(f"import numpy as np\n{text}")
    rows = overall(run("--set", "n=1\n2", "--format", "json"))
    assert sorted(row["params"]["n"] for row in rows) == [1, 2]
    assert all(set(row["params"]) == {"n"} for row in rows)


def test_a_guess_may_be_a_number(run):
    Path("shape.py").write_text(
        f"import gaitbench\n{EXTRACTING}def guess(self, _): return {{'view': 3}}"
    )
    assert overall(run("--format", "json"))[0]["view_accuracy"] == 0


def test_two_methods_may_not_import_different_neighbours_of_one_name(run):
    for folder, axis in (("old", 0), ("new", 1)):
        Path(folder).mkdir()
        Path(folder, "namesake.py").write_text(f"AXIS = {axis}")
        Path(folder, "m.py").write_text("from namesake import AXIS\ndef m(sequence): return [AXIS]")
    assert "Rename one" in run("-m", "old/m.py", "-m", "new/m.py").stderr


def test_a_method_that_keeps_its_model_on_itself_is_told_what_to_do(cli):
    Path("habit.py").write_text(
        EXPLAINING + "\n    def fit(self, training):\n        self.basis = 1\n"
    )
    assert (
        "Return what `fit` learns"
        in cli("run", "-m", "habit.py", "-p", "same-view", *BLOCKS).stderr
    )
