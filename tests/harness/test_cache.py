import shutil
import textwrap
from pathlib import Path

import cv2
import pytest

import support
from gaitbench import Method, cache, cached, cached_each

pytestmark = pytest.mark.usefixtures("empty_cache")

COUNTING = """
from pathlib import Path
{imports}

def method(sequence, scale: float = 1):
    with open("calls", "a") as calls:
        calls.write(".")
    return [sequence.silhouettes[0].mask.shape[1] * scale * {factor}]
"""


@pytest.fixture
def run(cli):
    def invoke(*more, dataset=f"{support.__file__}:Blocks"):
        Path("calls").write_text("")
        arguments = ("-m", "method.py", "-p", "same-view", "-d", dataset, "-f", "json", *more)
        rows = cli("run", *arguments).json
        rank1 = [row["rank1"] for row in rows if row["trial"] == "overall"]
        return rank1, len(Path("calls").read_text())

    write_method()
    return invoke


def write_method(factor="1", imports=""):
    Path("method.py").write_text(COUNTING.format(factor=factor, imports=imports))


def test_a_repeat_computes_nothing_and_a_new_parameter_computes_again(run):
    assert run() == ([1], 54)
    assert run() == ([1], 0)
    assert run("--set", "scale=0") == ([0], 54)


def test_an_edit_to_the_method_takes_effect(run):
    run()
    write_method(factor="0")
    assert run() == ([0], 54)


def test_an_edit_to_a_file_that_the_method_names_takes_effect(run):
    write_method(factor='int(Path(__file__).with_name("factor.txt").read_text())')
    for factor in (1, 0):
        Path("factor.txt").write_text(str(factor))
        assert run() == ([factor], 54)


def test_an_edit_to_a_module_that_the_method_imports_takes_effect(gaitbench_process):
    write_method(factor="FACTOR", imports="from neighbour import FACTOR")
    for text, rank1 in (("FACTOR = 1", 1), ("FACTOR = 0.0", 0)):
        Path("neighbour.py").write_text(text)
        rows = gaitbench_process("-m", "method.py", "-j", "1").json
        assert rows[-1]["rank1"] == rank1


def test_an_edit_to_a_data_file_takes_effect(run):
    def write(name, walk, drawn_as):
        folder = Path("data", name, str(walk))
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        frames = support.draw(drawn_as, walk, support.NAMES.index(name))
        for number, frame in enumerate(frames):
            cv2.imwrite(str(folder / f"{number}.png"), frame.image(frames.size) * 255.0)

    for name in support.NAMES[:3]:
        write(name, 0, name)
        write(name, 1, name)
    more = ("--root", "data", "--set", "dataset.pattern={subject}/{walk}/{frame}.png")
    assert run(*more, dataset="folder") == ([1], 6)
    write(support.NAMES[0], 1, support.NAMES[5])
    assert run(*more, dataset="folder") == ([pytest.approx(4 / 6)], 1)


@pytest.mark.parametrize("damage", [lambda data: data[:-1] + b"!", lambda data: data[:5]])
def test_damaged_entries_are_computed_again(run, empty_cache, damage):
    run()
    for entry in empty_cache.rglob("*"):
        if entry.is_file():
            entry.write_bytes(damage(entry.read_bytes()))
    assert run() == ([1], 54)


def test_a_sweep_of_a_late_parameter_extracts_once(tmp_path):
    calls = tmp_path / "calls"

    class Late(Method):
        late_parameters = frozenset({"power"})
        power: int = 1

        def extract(self, sequence):
            assert self.power == 1
            with calls.open("a") as file:
                file.write(".")
            return support.width(sequence)[0]

        def compare(self, probe, entry):
            return abs(probe - entry) ** self.power

    rows = support.score(Late, set={"power": [0, 2]}).to_arrow().to_pylist()
    assert sorted(row["rank1"] for row in rows if row["trial"] == "overall") == [0, 1]
    assert len(calls.read_text()) == 54


def test_the_cache_keeps_to_its_limit_by_dropping_the_oldest(run, monkeypatch):
    cache.save("features/old", bytes(50_000))
    monkeypatch.setenv("GAITBENCH_CACHE_LIMIT", "120kB")
    cache.save("features/large", bytes(60_000))
    run()
    assert sum(entry.size for kind in cache.contents().values() for entry in kind) <= 120_000
    assert cache.header("features/old") is None
    assert run() == ([1], 0)


def test_clearing_removes_the_entries_and_nothing_else(run, cli, empty_cache):
    run()
    (empty_cache / "thesis.tex").write_text("mine")
    assert "features" in cli("cache").stdout
    assert cli("cache", "clear").exit_code == 0
    assert "features" not in cli("cache").stdout
    assert [path.name for path in empty_cache.iterdir()] == ["thesis.tex"]
    assert run() == ([1], 54)


def test_what_a_method_prints_stays_out_of_the_results(cli):
    Path("method.py").write_text(
        textwrap.dedent("""
        def method(sequence):
            print("chatter")
            return [1]
        """)
    )
    blocks = f"{support.__file__}:Blocks"
    outcome = cli("run", "-m", "method.py", "-p", "same-view", "-d", blocks, "-f", "json")
    assert outcome.json
    assert "chatter" in outcome.stderr


def test_files_in_a_list_are_keyed_by_content_and_recorded_by_name(tmp_path):
    def weighted(sequence, weights: tuple[Path, ...]):
        return [support.width(sequence)[0] * int(weights[0].read_text())]

    for weight in (1, 0):
        (tmp_path / "weight.txt").write_text(str(weight))
        results = support.score(weighted, set={"weights": [tmp_path / "weight.txt"]})
        assert support.overall(results)["rank1"] == weight
        assert str(tmp_path) not in results.runs[0].info.model_dump_json()


class Private(Method):
    _weight: int = 1

    def extract(self, sequence):
        return [support.width(sequence)[0] * self._weight]


def test_an_instances_private_state_counts():
    for weight in (1, 0):
        method = Private()
        method._weight = weight
        assert support.overall(support.score(method))["rank1"] == weight


def test_a_file_named_by_a_text_parameter_is_keyed_by_content(tmp_path):
    def weighted(sequence, weights=""):
        return [support.width(sequence)[0] * int(Path(weights).read_text())]

    for weight in (1, 0):
        (tmp_path / "weight").write_text(str(weight))
        results = support.score(weighted, set={"weights": str(tmp_path / "weight")})
        assert support.overall(results)["rank1"] == weight


def test_a_file_that_a_notebook_names_is_keyed_by_content(tmp_path, monkeypatch):
    def weighted(sequence):
        return [support.width(sequence)[0] * int(Path("权重.txt").read_text())]

    monkeypatch.chdir(tmp_path)
    for weight in (1, 0):
        Path("权重.txt").write_text(str(weight))
        assert support.overall(support.score(weighted))["rank1"] == weight


def test_a_file_read_on_import_is_read_again_after_an_edit(run):
    write_method(factor="FACTOR", imports='FACTOR = int(Path("factor.txt").read_text())')
    for factor in (1, 0):
        Path("factor.txt").write_text(str(factor))
        assert run() == ([factor], 54)


def test_a_file_named_from_the_current_folder_is_keyed_by_content(run):
    Path("models").mkdir()
    write_method(factor='int(Path("factor.txt").read_text())')
    Path("method.py").rename("models/method.py")
    for factor in (1, 0):
        Path("factor.txt").write_text(str(factor))
        assert support.overall(support.score("models/method.py"))["rank1"] == factor


def test_a_method_may_cache_many_things_in_a_cache_that_is_over_its_limit(monkeypatch):
    def measured(sequence):
        return cached_each(float, support.width(sequence), stamp=str)

    monkeypatch.setenv("GAITBENCH_CACHE_LIMIT", "1B")
    assert support.overall(support.score(measured))["rank1"] == 1


def test_what_a_plugins_own_method_caches_follows_its_parameters():
    opened = [cached(support.Blocks(people=count).open, None, stamp="") for count in (1, 2)]
    assert [len(each.recordings) for each in opened] == [9, 18]
