"""Every figure that gaitbench reports, from the outcomes of a set of probes."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import GaitbenchError, nearest_hint
from . import curves
from .intervals import mean_interval
from .outcomes import Outcomes
from .sketch import Floats

Figures = dict[str, float | None]
"""Counts, and each metric with its `_low` and `_high`. What cannot be measured is left out."""


@dataclass(frozen=True)
class Metric:
    label: str
    is_error: bool = False
    """Whether less is better."""


METRICS = {
    "rank1": Metric("rank-1"),
    "rank5": Metric("rank-5"),
    "rank10": Metric("rank-10"),
    "rank20": Metric("rank-20"),
    "map": Metric("mAP"),
    "minp": Metric("mINP"),
    "view_accuracy": Metric("view"),
    "eer": Metric("EER", is_error=True),
    "tar_at_10pc": Metric("TAR at 10% FAR"),
    "tar_at_1pc": Metric("TAR at 1% FAR"),
    "tar_at_0_1pc": Metric("TAR at 0.1% FAR"),
    "fnir_at_10pc": Metric("misses at 10% false alarms", is_error=True),
    "fnir_at_1pc": Metric("misses at 1% false alarms", is_error=True),
}
MEANS = ("rank1", "rank5", "rank10", "rank20", "map", "minp", "view_accuracy")
"""The metrics that average a value over the probes."""
COUNTS = ("probes", "people", "unusable", "unenrolled")

_FALSE_ACCEPT_RATES = {"tar_at_10pc": 0.1, "tar_at_1pc": 0.01, "tar_at_0_1pc": 0.001}
_FALSE_ALARM_RATES = {"fnir_at_10pc": 0.1, "fnir_at_1pc": 0.01}


def check_metric(name: str, known: Collection[str] = METRICS) -> None:
    if name in METRICS and name not in known:
        raise GaitbenchError(f"'{name}' cannot be used here. Use one of: {', '.join(known)}.")
    if name not in known:
        raise GaitbenchError(f"There is no metric '{name}'. {nearest_hint(name, known)}")


def probe_values(outcomes: Outcomes, metric: str) -> NDArray[Any]:
    """What one of `MEANS` averages."""
    if metric.startswith("rank"):
        return outcomes.rank <= int(metric.removeprefix("rank"))
    return {"map": outcomes.ap, "minp": outcomes.inp, "view_accuracy": outcomes.view_hit}[metric]


def cmc(outcomes: Outcomes, ranks: int) -> Floats:
    """Rank-k for k from 1 to `ranks`."""
    sought = outcomes.sought
    rank = np.minimum(outcomes.rank[sought], ranks + 1).astype(int)
    found = np.cumsum(np.bincount(rank, outcomes.weight[sought], ranks + 2))
    curve: Floats = found[1:-1] / found[-1]
    return curve


def figures(outcomes: Outcomes, with_intervals: Collection[str] = METRICS) -> Figures:
    used = ~outcomes.skipped
    found: Figures = {
        "probes": int(used.sum()),
        "people": int(np.count_nonzero(np.bincount(outcomes.person[used]))),
        "unusable": int((outcomes.unusable & used).sum()),
        "unenrolled": int((outcomes.mates == 0).sum()),
    }
    for name in MEANS:
        sums, weights = outcomes.by_person(probe_values(outcomes, name))
        if weights.any():
            found[name] = float(sums.sum() / weights.sum())
            if name in with_intervals:
                found[f"{name}_low"], found[f"{name}_high"] = mean_interval(sums, weights)

    def read(name: str, curve: curves.Curve, reading: curves.Reading) -> None:
        values = [curve.read(reading), *(curve.interval(reading) if name in with_intervals else ())]
        keys = [name, f"{name}_low", f"{name}_high"]
        if METRICS[name].is_error:
            values, keys = [1 - value for value in values], [name, f"{name}_high", f"{name}_low"]
        found.update(zip(keys, values, strict=False))

    pairs = curves.verification(outcomes)
    if pairs:
        read("eer", pairs, curves.equal_accuracy)
    searches = curves.open_set(outcomes) if outcomes.stranger.any() else None
    for curve, rates in ((pairs, _FALSE_ACCEPT_RATES), (searches, _FALSE_ALARM_RATES)):
        for name, rate in rates.items():
            # Too few impostors cannot tell this rate from none at all.
            if curve and curve.impostor.count * rate >= 1:
                read(name, curve, curves.true_accepts_at(rate))
    return found
