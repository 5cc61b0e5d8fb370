"""Each metric, against torchreid's Cython evaluator, scikit-learn and SciPy."""

import tracemalloc
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import NamedTuple

import numpy as np
from scipy import stats
from table import GROWTH, Table, duration, ratio, size
from threadpoolctl import threadpool_limits
from timing import fastest

from gaitbench.scoring.figures import cmc, figures
from gaitbench.scoring.intervals import RESAMPLES, mean_interval
from gaitbench.scoring.outcomes import Outcomes
from gaitbench.scoring.probes import score_probes
from gaitbench.scoring.significance import PERMUTATIONS, p_values
from oracles import retrieval

ABOUT = (
    "Processor time on one core, for generated distances of probes x gallery. Cold is the first "
    "call, and the ratio is to the warm one, unless that reuses random weights. Memory is what "
    "the call allocates. Where there is a peer, the result is checked against it."
)
HEADINGS = ("size".rjust(14), "cold", "warm", "peer".rjust(20), "ratio", "memory", *GROWTH)
SHAPES = ((100, 200), (1000, 5369), (3368, 15913))
"""A small set, Gait3D's test set, and Market-1501's, which has ten times the pairs."""
PEOPLE = (100, 1000)


class Contest(NamedTuple):
    ours: Callable
    peer: str = ""
    theirs: Callable | None = None
    tolerance: float = 1e-3
    reuses: bool = False
    """Whether a warm call is spared work that the peer does."""


def torchreid():
    for name in ("rank_cy", "torchreid.metrics.rank_cylib.rank_cy"):
        with suppress(ImportError):
            return import_module(name).evaluate_cy
    return None


def generated(shape, strangers=False):
    """Distances, each probe's and entry's person, and a call that scores them."""
    random, people = np.random.default_rng(7), min(1000, shape[1] // 5)
    probes, gallery = (random.permutation(count).astype(np.int32) % people for count in shape)
    gallery = gallery // 2 * 2 if strangers else gallery
    distances = random.standard_normal(shape, np.float32)
    distances -= np.float32(3.5) * (probes[:, None] == gallery)
    given = {"stranger": ~np.isin(probes, gallery), "view_hit": random.random(len(probes)).round()}

    def score():
        scores = score_probes(distances, probes, gallery)
        return Outcomes.of(scores, probes, ("",) * people, **given)

    return distances, probes, gallery, score


def ranking(shape):
    distances, probes, gallery, score = generated(shape)

    def ours():
        outcomes = score()
        return [*cmc(outcomes, 20), outcomes.ap.mean()]

    def theirs():
        curve, mean_ap = evaluate(distances, probes, gallery, *cameras, 20)
        return [*curve, mean_ap]

    evaluate, cameras = torchreid(), (np.zeros(shape[0]), np.ones(shape[1]))
    return Contest(ours, "torchreid", theirs) if evaluate else Contest(ours)


def verification(shape):
    distances, probes, gallery, score = generated(shape)
    return Contest(
        lambda: figures(score(), with_intervals=())["eer"],
        "scikit-learn",
        lambda: retrieval.eer(distances.astype(float), probes[:, None] == gallery),
        tolerance=5e-3,
    )


def open_set(shape):
    """The peer finds only each probe's best match, where we rank the whole gallery."""
    distances, probes, gallery, score = generated(shape, strangers=True)

    def theirs():
        enrolled, right = np.isin(probes, gallery), gallery[distances.argmin(axis=1)] == probes
        best = np.where(right | ~enrolled, distances.min(axis=1).astype(float), np.inf)
        false, true = retrieval.roc(best, enrolled)
        return 1 - true[false <= 0.1 + 1e-9].max()

    return Contest(lambda: figures(score(), ())["fnir_at_10pc"], "scikit-learn", theirs)


def everything(shape):
    *_, score = generated(shape, strangers=True)
    return Contest(lambda: figures(score()))


def interval(shape):
    hits = np.random.default_rng(7).binomial(8, 0.8, shape).astype(float)
    return Contest(
        lambda: mean_interval(hits, np.full(shape, 8.0)),
        "SciPy",
        lambda: (
            stats.bootstrap(
                [hits / 8], np.mean, n_resamples=RESAMPLES, method="percentile"
            ).confidence_interval
        ),
        tolerance=2 / hits.size,
        reuses=True,
    )


def paired_test(shape):
    gaps = np.random.default_rng(7).normal(1 / np.sqrt(shape), 1, shape)
    options = {"permutation_type": "samples", "n_resamples": PERMUTATIONS, "batch": 512}
    return Contest(
        lambda: p_values(gaps[None])[0],
        "SciPy",
        lambda: stats.permutation_test([gaps], np.mean, **options).pvalue,
        tolerance=0.05,
    )


def allocated(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def report(table, name, shape, contest):
    (cold, ours), (warm, _) = fastest(contest.ours, 1), fastest(contest.ours)
    against, memory = ("", ""), allocated(contest.ours)
    if contest.theirs:
        seconds, theirs = fastest(contest.theirs, 1)
        if seconds < 1:
            seconds, _ = fastest(contest.theirs)
        np.testing.assert_allclose(ours, theirs, atol=contest.tolerance, err_msg=name)
        against = (
            f"{contest.peer} {duration(seconds)}",
            ratio(seconds, cold if contest.reuses else warm),
        )
    label = " x ".join(f"{side:,}" for side in shape) + " people" * (len(shape) == 1)
    growth = table.growth(name, np.prod(shape), warm, memory)
    table.row(name, label, duration(cold), duration(warm), *against, size(memory), *growth)


def measure(options, scratch):
    threadpool_limits(1)
    shapes = [SHAPES[0], *np.rint(np.multiply(SHAPES[1:], options.scale**0.5)).astype(int)]
    people = [(count,) for count in PEOPLE]
    table = Table(ABOUT, "metric", *HEADINGS, width=29)
    for name, contest, sizes in (
        ("Rank-k, mAP and mINP", ranking, shapes),
        ("EER and TAR", verification, shapes),
        ("Open-set misses", open_set, shapes),
        ("Every figure, with intervals", everything, shapes),
        ("One mean's interval", interval, people),
        ("The paired test", paired_test, people),
    ):
        for shape in map(tuple, sizes):
            report(table, name, shape, contest(shape))
