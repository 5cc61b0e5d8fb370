from dataclasses import replace
from itertools import product
from pathlib import Path

import pyarrow as pa
import pytest

import support
from gaitbench import GaitbenchError, Method, Protocol, Trial, Unsuitable, distinct
from gaitbench.choices import choose
from gaitbench.running.request import open_dataset


def index_of(rows):
    rows = [{"camera": row.get("view", "c"), "probe": True} | row for row in rows]
    return pa.Table.from_pylist([row | {"row": i} for i, row in enumerate(rows)])


def trials(protocol, index, **values):
    return {
        t.name: t for t in choose("protocol", protocol).with_values(values).plugin.trials(index)
    }


@pytest.fixture(scope="module")
def studio():
    return open_dataset("sim-studio", None, {"dataset.people": 4}).index


def test_the_alignment_papers_protocols_are_its_tables(studio):
    straight = trials("straight-straight", studio)
    assert list(straight) == ["view front", "view oblique", "view side"]
    assert all(len(t.probes) == len(t.gallery) == 16 for t in straight.values())

    curved = trials("straight-curved", studio)
    assert list(curved) == ["view front, radius 1.5", "view front, radius 3"]
    for trial in curved.values():
        assert (len(trial.probes), len(trial.gallery)) == (4, 16)
        assert distinct(trial.gallery, "trajectory") == ["straight"]
        assert distinct(trial.probes, "radius") == [trial.labels["radius"]]
    assert len(trials("straight-curved", studio, views=["front", "side"])) == 4

    pairs = trials("curved-curved", studio).values()
    radii = [(*distinct(t.gallery, "radius"), *distinct(t.probes, "radius")) for t in pairs]
    assert radii == [("1.5", "3"), ("3", "1.5")]


def test_unknown_view_enrols_the_earlier_walks_and_hides_the_view(studio):
    for trial in trials("unknown-view", studio).values():
        assert distinct(trial.gallery, "walk") == ["straight-1", "straight-2"]
        assert distinct(trial.gallery, "view") == ["front", "oblique", "side"]
        assert distinct(trial.probes, "walk") == ["straight-3", "straight-4"]
        assert trial.shown_on_probes == ()


def test_cross_view_leaves_equal_views_out_of_the_mean(studio):
    pairs = trials("cross-view", studio).values()
    assert len(pairs) == 9
    for trial in pairs:
        differ = distinct(trial.gallery, "view") != distinct(trial.probes, "view")
        assert trial.in_overall == differ


def test_open_set_keeps_strangers_out_of_the_gallery_and_training(studio):
    (trial,) = trials("open-set", studio).values()
    assert len(distinct(trial.gallery, "subject")) == 2
    assert len(distinct(trial.probes, "subject")) == 4
    assert (trial.training, trial.unenrolled) == (None, "impostor")


def casia_b(people, views=11):
    walks = [f"nm-0{i}" for i in range(1, 7)] + ["bg-01", "bg-02", "cl-01", "cl-02"]
    return index_of(
        {"subject": f"{person:03}", "walk": walk, "condition": walk[:2], "view": f"{18 * view:03}"}
        for person, walk, view in product(people, walks, range(views))
    )


def test_casia_b_is_the_standard_protocol():
    found = trials("casia-b", casia_b(range(1, 125)))
    assert len(found) == 3 * 11 * 11
    assert sum(trial.in_overall for trial in found.values()) == 3 * 11 * 10
    trial = found["condition nm, gallery view 000, probe view 090"]
    assert (len(trial.gallery), len(trial.probes), len(trial.training)) == (200, 100, 74 * 110)
    assert distinct(trial.probes, "walk") == ["nm-05", "nm-06"]
    assert (trial.nonstandard, trial.notes) == (None, ())


def test_part_of_a_data_set_is_marked_or_refused():
    found = trials("casia-b", casia_b(range(70, 80), views=14))
    assert len(found) == 3 * 14 * 14
    assert {trial.nonstandard for trial in found.values()} == {
        "5 of the protocol's 50 test subjects"
    }
    with pytest.raises(Unsuitable, match=r"subject 075\.\.124.*none of those.*001, 002"):
        trials("casia-b", casia_b(range(1, 10)))


def test_casia_b_without_some_views_walks_or_sequences_is_not_standard():
    def reason(index):
        return next(iter(trials("casia-b", index).values())).nonstandard

    whole = casia_b(range(75, 125))
    assert reason(whole) is None
    assert reason(casia_b(range(75, 125), views=2)) == "probes of 2 of the protocol's 11 views"
    assert (
        reason(whole.filter([w != "nm-04" for w in whole["walk"].to_pylist()]))
        == "without walk nm-04"
    )
    assert "3,200 sequences" in reason(whole.filter([row % 7 > 0 for row in range(len(whole))]))
    split = whole.append_column("split", [["train"] * len(whole)])
    assert reason(split) == "tests 50 of the people that the data's split trains on"


@pytest.mark.parametrize("name", ["straight-straight", "straight-curved", "curved-curved"])
def test_the_protocols_about_curves_follow_a_split(name):
    splits = {"a": "train", "b": "test", "c": "test"}
    index = index_of(
        {"subject": subject, "walk": f"{path}{take}", "view": "side"}
        | {"trajectory": path, "split": splits[subject]}
        for subject, path, take in product(splits, ("straight", "curved"), "12")
    )
    (trial,) = trials(name, index).values()
    sides = (trial.training, trial.gallery, trial.probes)
    assert [distinct(side, "subject") for side in sides] == [["a"], ["b", "c"], ["b", "c"]]


def test_oumvlp_splits_the_people_by_parity():
    people = product(range(1, 10308), ("00", "01"))
    index = index_of({"subject": f"{n:05}", "walk": walk, "view": "000"} for n, walk in people)
    (trial,) = trials("oumvlp", index).values()
    assert (len(trial.probes), len(trial.gallery), len(trial.training)) == (5154, 5154, 2 * 5153)
    assert not set(distinct(trial.training, "subject")) & set(distinct(trial.probes, "subject"))


OWN = """
group_by = "walk"
exclude_same = "camera"

[gallery]
walk = "w0"
subject = ["secret-ash", "secret-birch", "secret-cedar"]

[probes]
walk = ["w1", "w2"]
"""


def run_own(cli, text, *more):
    Path("my.toml").write_bytes(text.encode())
    method, blocks = f"{support.__file__}:width", f"{support.__file__}:Blocks"
    return cli("run", "-m", method, "-p", "my.toml", "-d", blocks, "-f", "json", *more)


@pytest.mark.parametrize(("rule", "rank1"), [("miss", 0.5), ("skip", 1)])
def test_a_protocol_file_states_the_rule_for_probes_with_no_mate(cli, rule, rank1):
    rows = run_own(cli, OWN, "--set", f"protocol.unenrolled={rule}").json
    assert [row["trial"] for row in rows] == ["walk w1", "walk w2", "overall"]
    assert rows[-1]["rank1"] == rank1


def test_excluded_pairs_are_not_compared(tmp_path):
    (tmp_path / "my.toml").write_text(OWN)
    probes = support.score(support.width, tmp_path / "my.toml").probes()
    assert set(probes["mates"].to_pylist()) == {0, 1}


def test_a_protocol_file_from_notepad_reads_the_same(cli):
    assert run_own(cli, "\ufeff" + OWN.replace("\n", "\r\n")).json[-1]["rank1"] == 0.5


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[probes]", "[probe]", "Did you mean 'probes'?"),
        ("group_by", "groupby", "Did you mean 'group_by'?"),
        ('walk = "w0"', 'wakl = "w0"', "Did you mean 'walk'?"),
        ('walk = "w0"', 'walk = "w9"', "it has w0, w1, w2"),
        ('"camera"', '"camra"', "Did you mean 'camera'?"),
        ('"w0"', "w0", "line 6"),
        ("[probes]", "[probes]\nhide_view = true", "Move it above the first [heading]"),
        ('"w0"', "[]", "walk under [gallery] needs a value"),
        ('"walk"', '"probe"', "cannot be grouped by 'probe'"),
    ],
)
def test_a_mistake_in_a_protocol_file_is_named(cli, old, new, message):
    outcome = run_own(cli, OWN.replace(old, new))
    assert outcome.exit_code == 1
    assert message in outcome.stderr


def test_a_value_that_matches_nothing_is_reported(tmp_path):
    (tmp_path / "my.toml").write_text(OWN.replace('"w2"', '"w22"'))
    notes = support.score(support.width, tmp_path / "my.toml").runs[0].info.notes
    assert any("No sequence has walk w22" in note for note in notes)


def test_a_data_set_may_not_list_a_sequence_twice():
    class Twice(support.Blocks):
        def recording(self, name, walk, camera):
            return super().recording(name, walk, 0)

    with pytest.raises(GaitbenchError, match="3 sequences that are all secret-ash/w0/c0"):
        support.score(support.width, dataset=Twice)


def labelled(label):
    """The blocks, with the attributes that `label` gives each walk's number."""

    class Labelled(support.Blocks):
        def recording(self, name, walk, camera):
            return replace(super().recording(name, walk, camera), attributes=label(walk))

    return Labelled


def score_own(tmp_path, text, dataset=support.Blocks, method=support.width):
    (tmp_path / "my.toml").write_text(text)
    return support.score(method, tmp_path / "my.toml", dataset)


@pytest.mark.parametrize("value", ['"1"', "1", '"0"', "0"])
def test_one_and_nought_in_a_protocol_file_are_not_true_and_false(tmp_path, value):
    takes = labelled(lambda walk: {"take": str(walk)})
    results = score_own(tmp_path, f"[gallery]\ntake = {value}\n[probes]\ntake = 2", takes)
    assert support.overall(results)["gallery"] == 18


@pytest.mark.parametrize("more", ["", 'across = "camera"'])
def test_probes_whose_trial_has_no_gallery_are_misses(tmp_path, more):
    shoes = labelled(lambda walk: {"shoe": "boot" if walk == 2 else "sandal"})
    text = f'within = "shoe"\n{more}\n[gallery]\nwalk = "w0"\n[probes]\nwalk = ["w1", "w2"]'
    assert support.overall(score_own(tmp_path, text, shoes, Learner))["rank1"] == 0.5


class Learner(Method):
    def extract(self, sequence):
        return support.width(sequence)

    def fit(self, training):
        return 1

    def embed(self, sample, model):
        return [sample.data[0] * model]


def test_a_trial_outside_the_mean_in_which_nobody_has_a_mate_is_left_out(tmp_path):
    text = 'across = "walk"\n[gallery]\n[probes]'
    results = score_own(tmp_path, text, method=Learner)
    assert support.overall(results)["rank1"] == 1
    assert len(results.runs[0].info.trials) == 6
    assert "gallery walk w0, probe walk w0" in results.runs[0].info.notes[-1]


def test_walks_with_no_trajectory_stay_among_the_probes():
    paths = labelled(lambda walk: {"trajectory": "straight"} if walk else {})
    assert support.overall(support.score(support.width, "same-view", paths))["probes"] == 54


def test_same_view_refuses_walks_that_lack_its_attribute():
    angles = labelled(lambda walk: {"angle": "90"} if walk else {})
    with pytest.raises(Unsuitable, match="18 sequences have no angle"):
        support.score(support.width, "same-view", angles, set={"protocol.by": "angle"})


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"labels": {"radius": 3}}, "labels must be text"),
        ({"unenrolled": "ignore"}, "not 'ignore'"),
        ({"shown": "view"}, "are tuples"),
        ({"training": pa.table({"subject": ["a"]})}, "column `row`"),
    ],
)
def test_a_faulty_trial_is_refused_before_the_work(fault, message):
    class Faulty(Protocol):
        def trials(self, index):
            yield Trial(probes=index, gallery=index, **fault)

    with pytest.raises(GaitbenchError, match=f"Faulty failed.*{message}"):
        support.score(lambda _: pytest.fail("work began"), Faulty)


def test_a_gallery_of_one_person_is_pointed_out():
    def notes(people):
        results = support.score(support.width, dataset=support.Blocks(people=people))
        return " ".join(results.runs[0].info.notes)

    assert "Only one person is enrolled" in notes(1)
    assert "Only one person is enrolled" not in notes(2)
