"""True accepts against false accepts as a threshold rises: ROC, DET, EER and the open set."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa

from .intervals import Resamples, bounds, resampled, unseen_weight
from .outcomes import Flags, Outcomes
from .sketch import Floats, Integers, Sketches, strata

_THRESHOLDS = 4096
"""Up to this many genuine distances are each tried as the threshold; of more, this many are."""
_RESAMPLED_POINTS = 192
_ROWS_AT_ONCE = 1 << 13
_CELLS = 1 << 17

Reading = Callable[[Resamples, Resamples], Resamples]
"""From false and true accept rates (points, curves) to a figure for each curve."""


@dataclass(frozen=True)
class Attempts:
    """Weighted distances, a sketch for each probe."""

    sketches: Sketches
    counts: Integers
    weight: Floats
    person: Integers

    @classmethod
    def single(cls, distances: Floats, kept: Flags, outcomes: Outcomes) -> Self:
        offsets = np.arange(kept.sum() + 1, dtype=np.int32)
        sketches = Sketches.of(
            pa.chunked_array([pa.ListArray.from_arrays(offsets, distances[kept])])
        )
        return cls(sketches, np.diff(offsets), outcomes.weight[kept], outcomes.person[kept])

    @property
    def count(self) -> int:
        return int(self.counts[self.weight > 0].sum())

    def accepted(self, thresholds: Floats, people: int = 1) -> Floats:
        """The weight accepted (points, people): none, then at each threshold, then all."""
        points = len(thresholds) + 2
        weights = np.zeros(points * people)
        for start in range(0, len(self.counts), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            lengths, _, sizes = strata(self.counts[rows])
            bins = 1 + count_below(thresholds, self.sketches.take(rows).distances())
            if people > 1:
                bins = bins * people + np.repeat(self.person[rows], lengths)
            np.add.at(weights, bins, sizes * np.repeat(self.weight[rows], lengths))
        return np.cumsum(weights.reshape(points, people), axis=0)


def count_below(thresholds: Floats, distances: Floats) -> Integers:
    """`np.searchsorted`, which a table spares all but the distances that lie near a threshold."""
    if len(thresholds) < 3 or len(distances) < _CELLS // 8:
        return np.searchsorted(thresholds, distances)
    with np.errstate(over="ignore"):
        # The last threshold may be the largest float, so the table leaves it out.
        scale = np.clip(_CELLS / (thresholds[-2] - thresholds[0]), 1e-300, 1e300)
        own, cells = (
            ((values - thresholds[0]) * scale + 1).clip(0, _CELLS + 2).astype(np.int64)
            for values in (thresholds[:-1], distances)
        )
    table = np.bincount(own, minlength=_CELLS + 3).cumsum()
    table[own] = -1
    counts: Integers = table[cells]
    near = np.flatnonzero((counts < 0) | (distances > thresholds[-1]))
    counts[near] = np.searchsorted(thresholds, distances[near])
    return counts


class Curve:
    """A distance at or below the threshold is accepted, and an infinite one never is."""

    def __init__(self, genuine: Attempts, impostor: Attempts, people: int) -> None:
        self.genuine, self.impostor, self._people = genuine, impostor, people
        steps = np.sort(genuine.sketches.distances())
        steps = steps[np.isfinite(steps)]
        if len(steps) > _THRESHOLDS:
            steps = steps[np.linspace(0, len(steps) - 1, _THRESHOLDS).round().astype(int)]
        # The curve only rises at a genuine distance, so each one and the float below it trace it.
        corners = [np.nextafter(steps, -np.inf), steps, np.array([np.finfo(float).max])]
        self._thresholds = np.unique(np.concatenate(corners))
        false, true = (side.accepted(self._thresholds) for side in (impostor, genuine))
        self.false_accepts: Floats = (false / false[-1])[:, 0]
        self.true_accepts: Floats = (true / true[-1])[:, 0]

    def read(self, reading: Reading) -> float:
        return float(reading(self.false_accepts[:, None], self.true_accepts[:, None])[0])

    def interval(self, reading: Reading) -> tuple[float, float]:
        """The 95% interval of a figure that is higher for a better curve."""
        worse, better = self._resamples
        return bounds(self.read(reading), reading(*worse), reading(*better))

    @cached_property
    def _resamples(self) -> tuple[tuple[Resamples, Resamples], tuple[Resamples, Resamples]]:
        thresholds = self._spread_thresholds()
        false = resampled(self.impostor.accepted(thresholds, self._people))
        by_person = self.genuine.accepted(thresholds, self._people)
        true, unseen = resampled(by_person), unseen_weight(by_person[-1])
        false /= false[-1]
        worse, better = true / (true[-1] + unseen), (true + unseen) / (true[-1] + unseen)
        worse[-1] = 1
        return (false, worse), (false, better)

    def _spread_thresholds(self) -> Floats:
        """Few enough to resample: evenly spaced along the curve, and closer near its ends."""
        if len(self._thresholds) <= _RESAMPLED_POINTS:
            return self._thresholds
        along = np.cbrt(self.false_accepts[1:-1]) - np.sqrt(1 - self.true_accepts[1:-1])
        chosen = np.searchsorted(along, np.linspace(along[0], along[-1], _RESAMPLED_POINTS))
        # Both ends of each jump, or a long flat stretch would be cut short.
        ends = np.clip([chosen - 1, chosen], 0, len(along) - 1)
        return np.unique(self._thresholds[ends])


def verification(outcomes: Outcomes) -> Curve | None:
    """Every compared pair is an attempt. None if there are no genuine or no impostor pairs."""
    weight = outcomes.weight * ~outcomes.skipped
    genuine = Attempts(outcomes.genuine_sketch, outcomes.mates, weight, outcomes.person)
    impostor = Attempts(outcomes.impostor_sketch, outcomes.impostors, weight, outcomes.person)
    return _curve(genuine, impostor, outcomes)


def open_set(outcomes: Outcomes) -> Curve | None:
    """Every probe is an attempt. An enrolled one must also be at rank 1 to be a true accept."""
    found = np.where(outcomes.rank == 1, outcomes.genuine, np.inf)
    genuine = Attempts.single(found, outcomes.sought, outcomes)
    impostor = Attempts.single(outcomes.impostor, outcomes.stranger, outcomes)
    return _curve(genuine, impostor, outcomes)


def _curve(genuine: Attempts, impostor: Attempts, outcomes: Outcomes) -> Curve | None:
    has_both = genuine.count and impostor.count
    return Curve(genuine, impostor, len(outcomes.people)) if has_both else None


def equal_accuracy(false: Resamples, true: Resamples) -> Resamples:
    """1 - EER: where the curve, joined by straight lines, has as many false accepts as rejects."""
    excess = false + true - 1
    curves = np.arange(false.shape[1])
    after = (excess >= 0).argmax(axis=0).clip(1)
    below, above = excess[after - 1, curves], excess[after, curves]
    share = -below / np.maximum(above - below, 1e-30)
    start = true[after - 1, curves]
    accuracy: Resamples = (start + share * (true[after, curves] - start)).clip(0, 1)
    return accuracy


def true_accepts_at(rate: float) -> Reading:
    """The most true accepts of any threshold whose false accepts do not exceed the rate."""

    def reading(false: Resamples, true: Resamples) -> Resamples:
        last = (false <= rate * (1 + 1e-6)).sum(axis=0) - 1
        accepts: Resamples = true[last, np.arange(true.shape[1])]
        return accepts

    return reading
