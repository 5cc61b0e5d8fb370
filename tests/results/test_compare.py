from pathlib import Path

import numpy as np
import pytest
from made_runs import part, random_trial, run_of, trial_of

from gaitbench.results import store
from gaitbench.results.record import Run


def keep(method, missed, people=10, each=1, params=None, **changes):
    """A run that takes each of the first `missed` people for the next."""
    probes = np.repeat(np.arange(people), each)
    distances = np.ones((len(probes), people))
    distances[np.arange(len(probes)), probes] = 0.5
    distances[probes < missed, (probes[probes < missed] + 1) % people] = 0
    run = run_of([trial_of(distances, probes, range(people))], method, params, **changes)
    shuffled = run.rows.take(np.random.default_rng(missed).permutation(len(probes)))
    store.save(Run(run.info, shuffled), Path("leaderboards"))


def test_a_real_difference_by_hand(cli):
    keep("good", 0)
    keep("poor", 7)
    [found] = cli("compare", "poor", "good", "--format", "json").json
    assert (found["difference"], found["p_value"]) == pytest.approx((-0.7, 2 / 2**7))
    assert found["low"] < -0.7 < found["high"] < 0
    wrong = [
        (p["subject"], p["rank_a"], p["rank_b"], p["best_subject_a"])
        for p in found["disagreements"]
    ]
    assert wrong == [(f"{person:03}", 2, 1, f"{person + 1:03}") for person in range(7)]
    text = cli("compare", "poor", "good").stdout
    assert "good is better than poor, by 70.0 points of rank-1 (p = 0.016)." in text
    assert "Only A identifies 0 probes, and only B 7" in text


def test_many_probes_of_two_people_prove_nothing(cli):
    keep("good", 0, each=50)
    keep("poor", 2, each=50)
    [found] = cli("compare", "good", "poor", "--format", "json").json
    assert (found["p_value"], found["better"], len(found["disagreements"])) == (0.5, None, 100)
    assert "They differ on 2 people" in found["verdict"]


def test_a_name_with_no_default_run_stands_for_its_whole_sweep(cli):
    keep("base", 9)
    for frames, missed in ((1, 8), (10, 2)):
        keep("swept", missed, params={"frames": frames})
    assert [row["comparisons"] for row in cli("compare", "swept", "base", "-f", "json").json] == [
        2,
        2,
    ]
    [found] = cli("compare", "swept frames=1", "swept frames=10", "-f", "json").json
    assert (found["a"], found["better"]) == ("swept frames=1", "swept frames=10")


def test_a_name_means_its_latest_run_at_the_defaults(cli):
    keep("base", 9)
    keep("m", 5, source="aaaaaa")
    keep("m", 0, source="bbbbbb", minute=1)
    keep("m", 7, params={"frames": 1}, minute=2)

    def pairs(*names):
        return [(row["a"], row["b"]) for row in cli("compare", *names, "-f", "json").json]

    assert pairs("m", "base") == [("m @bbbbbb", "base")]
    assert pairs("m frames=1", "m") == [("m frames=1", "m @bbbbbb")]
    assert len(pairs("m")) == 3
    assert "m @bbbbbb vs m frames=1" in cli("compare", "m").stdout


def test_spoilt_probes_do_not_weaken_the_verdict_on_clean_ones(cli):
    for spoilt in ({}, {"noise": 0.5}, {"noise": 1.0}):
        keep("good", 0, degradation=spoilt)
        keep("poor", 6, degradation=spoilt)
    result = cli("compare", "good", "poor", "-f", "json")
    assert [(row["p_value"], row["better"]) for row in result.json] == [(2 / 2**6, "good")]
    assert "Left out 2 boards" in result.stderr
    assert len(cli("compare", "good", "poor", "--all", "-f", "json").json) == 3


def test_many_boards_take_a_line_each(cli):
    for name, good, poor in (("x", 0, 9), ("y", 0, 10), ("z", 1, 0)):
        keep("good", good, protocol=part(name))
        keep("poor", poor, protocol=part(name))
    text = cli("compare", "good", "poor").stdout
    lines = [line.split() for line in text.splitlines() if "on walks" in line]
    assert [(line[0], line[-1]) for line in lines] == [("x", "A"), ("y", "A"), ("z", "unclear")]
    assert "good is better on 2, poor on 0" in text


def test_asking_on_two_boards_doubles_p(cli):
    for data in "xy":
        keep("good", 0, data_fingerprint=data)
        keep("poor", 6, data_fingerprint=data)
    found = cli("compare", "good", "poor", "-f", "json").json
    assert [(row["p_value"], row["better"]) for row in found] == [(4 / 2**6, None)] * 2


def test_a_board_too_small_for_a_verdict_does_not_weaken_the_others(cli):
    for data, people in (("real", 10), ("toy", 5)):
        keep("good", 0, people, data_fingerprint=data)
        keep("poor", 6, people, data_fingerprint=data)
    found = cli("compare", "good", "poor", "-f", "json").json
    assert {row["better"]: row["p_value"] for row in found} == {"good": 2 / 2**6, None: 2 / 2**5}


@pytest.mark.parametrize("metric", ["rank1", "map"])
def test_differences_are_those_of_the_leaderboard(cli, metric):
    for name, skill in (("a", 3), ("b", 1)):
        trials = [random_trial(skill, {"t": str(n)}, each=n, in_overall=n < 3) for n in (1, 2, 3)]
        store.save(run_of(trials, name, average="trials"), Path("leaderboards"))
    listed = {
        (row["method"], row["trial"]): row[metric] for row in cli("leaderboard", "-f", "json").json
    }
    found = cli("compare", "a", "b", "--metric", metric, "-f", "json").json
    assert len(found) == 4
    for row in found:
        assert row["difference"] == pytest.approx(
            listed["a", row["trial"]] - listed["b", row["trial"]]
        )


def test_mistakes_are_explained(cli):
    keep("good", 0)
    assert "Did you mean 'good'?" in cli("compare", "good", "god").stderr
    assert "two different runs" in cli("compare", "good", "good").stderr
    assert "cannot be used here" in cli("compare", "good", "good", "--metric", "eer").stderr
