import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from gaitbench.scoring import probes
from gaitbench.scoring.probes import score_people, score_probes
from gaitbench.scoring.sketch import EXACT, STRATA, edges
from oracles.retrieval import rank_ap_inp

INF = np.inf


def one(distances, person, gallery):
    table = score_probes(np.array([distances], float), np.array([person]), np.array(gallery, int))
    return table.to_pylist()[0]


def awkward(seed, dtype=np.float32):
    """Ties, unusable entries and people who are not enrolled."""
    random = np.random.default_rng(seed)
    shape = random.integers(1, [8, 100])
    distances = random.choice([-1, 0, 0.5, 1, 2, 3, INF], shape).astype(dtype)
    people, gallery = (random.integers(0, 6, size).astype(np.int32) for size in shape)
    return distances, people, gallery


def test_mates_at_ranks_one_and_three():
    row = one([1, 2, 3, 4], 7, [7, 1, 7, 2])
    assert (row["rank"], row["mates"], row["impostors"], row["best"]) == (1, 2, 2, 0)
    assert (row["ap"], row["inp"]) == pytest.approx((5 / 6, 2 / 3))
    assert (row["genuine"], row["impostor"]) == (1, 2)


def test_a_constant_puts_the_mate_last():
    row = one([1, 1, 1, 1], 0, [0, 3, 1, 2])
    assert (row["rank"], row["best"]) == (4, 2)


@pytest.mark.parametrize(
    ("distances", "gallery", "best"),
    [
        ([INF, INF], [0, 1], -1),
        ([INF], [0], -1),
        ([INF, 5], [0, 1], 1),
        ([5], [1], 0),
        ([], [], -1),
    ],
)
def test_a_mate_out_of_reach_is_missed_at_every_rank(distances, gallery, best):
    row = one(distances, 0, gallery)
    assert (row["rank"], row["ap"], row["inp"], row["best"]) == (INF, 0, 0, best)


def test_no_probes_give_no_rows():
    assert len(score_probes(np.zeros((0, 3)), np.zeros(0, int), np.arange(3))) == 0


def test_distances_that_float32_would_merge_stay_apart():
    assert one([1e-200, 2e-200], 0, [0, 1])["rank"] == 1
    assert one([1e9 + 1e-3, 1e9], 1, [0, 1])["impostor_sketch"] == [1e9 + 1e-3]


@given(st.integers(0, 10**6), st.sampled_from([np.float32, np.float64]))
def test_agrees_with_sorting(seed, dtype):
    distances, people, gallery = awkward(seed, dtype)
    before = distances.copy()
    rows = score_probes(distances, people, gallery).to_pylist()
    assert np.array_equal(distances, before)
    for row, own, person in zip(rows, distances, people, strict=True):
        is_mate = gallery == person
        expected = rank_ap_inp(own, is_mate)
        assert (row["rank"], row["ap"], row["inp"]) == pytest.approx(expected)
        assert (row["mates"], row["impostors"]) == (is_mate.sum(), (~is_mate).sum())
        if (least := own.min(initial=INF)) < INF:
            assert own[row["best"]] == least
            assert (gallery[row["best"]] == person) == (row["rank"] == 1)


@given(st.integers(0, 10**6))
def test_gallery_order_changes_nothing(seed):
    distances, people, gallery = awkward(seed)
    order = np.random.default_rng(seed).permutation(len(gallery))
    first = score_probes(distances, people, gallery)
    second = score_probes(distances[:, order], people, gallery[order])
    assert first.drop_columns("best") == second.drop_columns("best")
    taken_for = np.append(gallery, -1)[first["best"]], np.append(gallery[order], -1)[second["best"]]
    assert np.array_equal(*taken_for)


@given(st.integers(0, 10**6))
def test_people_rank_alike_whether_or_not_their_entries_share_one_distance(seed):
    distances, people, gallery = awkward(seed)
    pooled = np.stack([distances[:, gallery == person].min(axis=1) for person in gallery], axis=1)
    scores = score_people(distances, people, gallery)
    assert scores == score_people(pooled, people, gallery)
    enrolled, firsts = np.unique(gallery, return_index=True)
    for row, own, person in zip(scores.to_pylist(), pooled, people, strict=True):
        expected = rank_ap_inp(own[firsts], enrolled == person)
        assert (row["rank"], row["ap"], row["inp"]) == pytest.approx(expected)
        assert np.append(own, INF)[row["best"]] == own.min()


def test_a_row_depends_on_its_probe_alone(monkeypatch):
    random = np.random.default_rng(0)
    distances, people, gallery = random.random((9, 300)), np.arange(9), np.arange(300) % 40
    alone = [score_probes(distances[[row]], people[[row]], gallery) for row in range(9)]
    monkeypatch.setattr(probes, "_BLOCK", 1200)
    assert score_probes(distances, people, gallery) == pa.concat_tables(alone)


def test_average_precision_is_scikit_learns():
    random = np.random.default_rng(1)
    distances, people, gallery = random.random((20, 200)), np.arange(20), np.arange(200) % 20
    expected = [average_precision_score(gallery == p, -distances[p]) for p in people]
    assert score_probes(distances, people, gallery)["ap"].to_pylist() == pytest.approx(expected)


@pytest.mark.parametrize("count", [EXACT + 1, 200, 5153, 72_000])
def test_a_sketch_keeps_one_distance_from_each_stratum(count):
    distances = np.random.default_rng(count).permutation(count)
    kept = one(distances, -1, np.arange(count))["impostor_sketch"]
    bounds = np.array(edges(count))
    assert (len(kept), bounds[-1]) == (STRATA, count)
    assert ((bounds[:-1] <= kept) & (kept < bounds[1:])).all()
    # The bound that the docs give for one probe's count of false accepts.
    assert (np.diff(bounds)[1:] - 1 <= bounds[1:-1] * (count ** (1 / 31) - 1)).all()
