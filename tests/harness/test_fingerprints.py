"""Runs share a leaderboard exactly when their data and their rules are the same."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

import gaitbench
from gaitbench.vision.silhouettes import Silhouettes
from support import Blocks, overall, score, width


class ByShoe(gaitbench.Protocol):
    def trials(self, index):
        yield gaitbench.Trial(probes=index, gallery=index, exclude_same=("shoe",))


def renumbered(load, shift):
    frames = load()
    return Silhouettes(frames.size, frames.frames + shift, frames.__getitem__)


class Altered(Blocks):
    people: int = 2
    change: str = ""

    def recording(self, name, walk, camera):
        usual = super().recording(name, walk, camera)
        labels = {**usual.attributes, "shoe": str(walk)}
        changes = {
            "view": {"attributes": labels | {"view": str(camera % 2)}},
            "shoe": {"attributes": labels | {"shoe": str(walk % 2)}},
            "synchronised": {"synchronised": camera > 0},
            "one camera late": {"load": partial(renumbered, usual.load, camera)},
            "renumbered": {"load": partial(renumbered, usual.load, 7)},
            "unused label": {"attributes": labels | {"weather": "fine"}},
            "whole fps": {"fps": 25},
        }
        return replace(usual, **{"attributes": labels, "fps": 25.0} | changes.get(self.change, {}))


def board(dataset):
    info = score(width, ByShoe, dataset).runs[0].info
    return info.data_fingerprint, info.plan_fingerprint


@pytest.mark.parametrize("change", ["view", "shoe", "synchronised", "one camera late"])
def test_what_can_change_a_score_changes_the_board(change):
    assert board(Altered(change=change)) != board(Altered())


@pytest.mark.parametrize("change", ["renumbered", "unused label", "whole fps"])
def test_what_cannot_change_a_score_keeps_the_board(change):
    assert board(Altered(change=change)) == board(Altered())


SIMULATOR = """
from dataclasses import replace
from functools import partial
import support

class Drawn(support.Blocks):
    simulated = True
    alike: bool = False

    def recording(self, name, walk, camera):
        load = partial(support.draw, support.NAMES[0] if self.alike else name, walk, camera)
        return replace(super().recording(name, walk, camera), load=load)
"""


def test_a_simulator_checked_out_on_windows_keeps_the_board(tmp_path):
    prints = set()
    for name, ending in (("unix.py", "\n"), ("windows.py", "\r\n")):
        Path(tmp_path, name).write_text(SIMULATOR, newline=ending)
        prints.add(score(width, dataset=tmp_path / name).runs[0].info.data_fingerprint)
    assert len(prints) == 1


def test_a_simulators_parameter_counts_though_its_stamps_leave_it_out(tmp_path):
    (tmp_path / "drawn.py").write_text(SIMULATOR)
    runs = [score(width, dataset=tmp_path / "drawn.py", set={"dataset.alike": x}) for x in (0, 1)]
    assert [overall(each)["rank1"] for each in runs] == [1, 0]
    assert len({each.runs[0].info.data_fingerprint for each in runs}) == 2


def test_stamps_that_stand_for_content_must_differ():
    class Careless(Blocks):
        simulated = True

        def recording(self, name, walk, camera):
            return replace(super().recording(name, walk, camera), stamp=name)

    with pytest.raises(gaitbench.GaitbenchError, match="9 sequences the stamp 'secret-ash'"):
        score(width, dataset=Careless)


VERSIONED = SIMULATOR.replace("    alike:", "    data_version = 1\n    alike:")


def edited(tmp_path, *sources):
    """A run after each edit of one file."""
    for source in sources:
        (tmp_path / "drawn.py").write_text(source)
        yield score(width, dataset=f"{tmp_path / 'drawn.py'}:Drawn")


@pytest.mark.parametrize(
    ("before", "after", "boards"),
    [
        (VERSIONED, VERSIONED + "# A comment.", 1),
        (VERSIONED, VERSIONED.replace("version = 1", "version = 2"), 2),
        (SIMULATOR, SIMULATOR + "# A comment.", 2),
    ],
    ids=["a comment", "another version", "no version"],
)
def test_boards_follow_the_version_or_else_the_source(tmp_path, before, after, boards):
    infos = [each.runs[0].info for each in edited(tmp_path, before, after)]
    assert len({(info.data_fingerprint, info.plan_fingerprint) for info in infos}) == boards
    assert infos[0].data_version == (1 if before is VERSIONED else None)


def test_a_version_is_not_inherited(tmp_path):
    source = VERSIONED.replace("class Drawn", "class Parent") + "\nclass Drawn(Parent): pass\n"
    infos = [each.runs[0].info for each in edited(tmp_path, source, source + "# A comment.")]
    assert infos[0].data_version is None
    assert infos[0].data_fingerprint != infos[1].data_fingerprint


def test_the_cache_does_not_trust_a_version(tmp_path):
    runs = edited(tmp_path, VERSIONED, VERSIONED.replace("if self.alike", "if not self.alike"))
    assert [overall(each)["rank1"] for each in runs] == [1, 0]
