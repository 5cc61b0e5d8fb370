import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import top_k_accuracy_score

from gaitbench.scoring.curves import count_below
from gaitbench.scoring.figures import METRICS, cmc, figures
from gaitbench.scoring.outcomes import Outcomes
from gaitbench.scoring.probes import score_probes
from oracles import retrieval


def outcomes(distances, people, gallery, **given):
    distances, people, gallery = np.array(distances, float), np.array(people), np.array(gallery)
    names = ("",) * (people.max() + 1)
    return Outcomes.of(score_probes(distances, people, gallery), people, names, **given)


def study(seed, people, each=4, skill=2.0):
    probes, gallery = np.repeat(np.arange(people), each), np.arange(people)
    is_mate = probes[:, None] == gallery
    noise = np.random.default_rng(seed).normal(size=is_mate.shape)
    return noise - skill * is_mate, probes, gallery, is_mate


def test_cmc_is_scikit_learns_top_k():
    distances, probes, gallery, _ = study(0, 30)
    expected = [top_k_accuracy_score(probes, -distances, k=k) for k in range(1, 21)]
    scored = outcomes(distances, probes, gallery)
    assert cmc(scored, 20) == pytest.approx(expected)
    found = figures(scored)
    assert [found[f"rank{k}"] for k in (1, 5, 10, 20)] == [expected[k - 1] for k in (1, 5, 10, 20)]


@settings(max_examples=30)
@given(st.integers(0, 1000), st.sampled_from([0, 1, 8]), st.booleans())
def test_verification_on_a_small_gallery_is_exact(seed, decimals, weighted):
    distances, probes, gallery, is_mate = study(seed, 30)
    distances = distances.round(decimals)
    distances[: seed % 5] = np.inf
    weight = 1.0 + weighted * (probes % 3)
    found = figures(outcomes(distances, probes, gallery, weight=weight), ())
    weights = np.broadcast_to(weight[:, None], distances.shape)
    assert found["eer"] == pytest.approx(retrieval.eer(distances, is_mate, weights))
    false, true = retrieval.roc(distances, is_mate, weights)
    for name, rate in (("tar_at_10pc", 0.1), ("tar_at_1pc", 0.01), ("tar_at_0_1pc", 0.001)):
        assert found[name] == pytest.approx(true[false <= rate + 1e-12].max())


@pytest.mark.parametrize(("people", "each"), [(100, 2), (1100, 1), (300, 15)])
def test_verification_on_a_large_gallery_is_within_a_tenth_of_a_point(people, each):
    distances, probes, gallery, is_mate = study(1, people, each)
    found = figures(outcomes(distances, probes, gallery), ())
    assert found["eer"] == pytest.approx(retrieval.eer(distances, is_mate), abs=0.001)


def test_open_set_by_hand():
    # Ten strangers come as close as 1, 2, ... 10, so a tenth of them pass any threshold below 2.
    enrolled = [[0.5, 9], [1.5, 9], [2.5, 9], [0.4, 0.3]]
    strangers = [[closest, 20] for closest in range(1, 11)]
    people = np.array([0, 0, 0, 0, *range(2, 12)])
    found = figures(outcomes(enrolled + strangers, people, [0, 1], stranger=people > 1))
    assert (found["rank1"], found["fnir_at_10pc"], found["unenrolled"]) == (0.75, 0.5, 10)
    assert found["fnir_at_10pc_low"] < 0.5 < found["fnir_at_10pc_high"]
    assert "fnir_at_1pc" not in found


def test_a_constant_does_not_beat_chance():
    _, probes, gallery, is_mate = study(0, 30)
    found = figures(outcomes(np.ones(is_mate.shape), probes, gallery))
    assert (found["rank1"], found["rank20"], found["eer"], found["tar_at_10pc"]) == (0, 0, 0.5, 0)


@given(st.integers(0, 10**6))
def test_every_rate_lies_in_its_interval_and_between_0_and_1(seed):
    random = np.random.default_rng(seed)
    shape = random.integers(1, [30, 6])
    distances = random.choice([0, 1, 2, np.inf], shape)
    people, gallery = (random.integers(0, 5, size) for size in shape)
    rule = random.choice(["stranger", "skipped", "unusable"])
    found = figures(outcomes(distances, people, gallery, **{rule: ~np.isin(people, gallery)}))
    for name in METRICS.keys() & found:
        assert 0 <= found[f"{name}_low"] <= found[name] <= found[f"{name}_high"] <= 1
        assert found[f"{name}_low"] < found[f"{name}_high"]


@pytest.mark.parametrize("scale", [1e-320, 1e-9, 1, 1e307])
@pytest.mark.parametrize("last", [None, np.finfo(float).max])
def test_distances_are_placed_among_thresholds_as_a_binary_search_would(scale, last):
    random = np.random.default_rng(0)
    steps = scale * 10 * random.uniform(-1, 1, 500)
    thresholds = np.unique([*steps, *np.nextafter(steps, -np.inf), last or steps[0]])
    spread = scale * 15 * random.uniform(-1, 1, 20_000)
    distances = np.concatenate([spread, thresholds, np.nextafter(steps, np.inf), [np.inf]])
    assert np.array_equal(count_below(thresholds, distances), thresholds.searchsorted(distances))
