"""What became of a set of probes, as arrays for the metrics to read."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .sketch import Floats, Integers, Sketches

Flags = NDArray[np.bool_]

SKETCHES = ("genuine_sketch", "impostor_sketch")
_MEASURES = ("rank", "ap", "inp", "mates", "impostors", "genuine", "impostor")


@dataclass(frozen=True)
class Outcomes:
    """Every array has an item per probe. The first nine are columns of `score_probes`."""

    rank: NDArray[np.float32]
    ap: Floats
    inp: Floats
    mates: Integers
    impostors: Integers
    genuine: Floats
    impostor: Floats
    genuine_sketch: Sketches
    impostor_sketch: Sketches
    person: Integers
    """A position in `people`."""
    weight: Floats
    stranger: Flags
    """Not enrolled, and meant to be rejected."""
    skipped: Flags
    """Not enrolled, and left out of every figure."""
    unusable: Flags
    view_hit: Floats
    """1 where the view was guessed rightly, 0 where wrongly, NaN where that does not apply."""
    people: tuple[str, ...]

    @classmethod
    def of(cls, scores: pa.Table, person: Integers, people: tuple[str, ...], **given: Any) -> Self:
        """From the rows of `score_probes`. Unless given, probes weigh alike and all are sought."""
        count = len(scores)
        columns: dict[str, Any] = {
            "weight": np.ones(count),
            "view_hit": np.full(count, np.nan),
            **{name: np.zeros(count, bool) for name in ("stranger", "skipped", "unusable")},
        }
        for name in _MEASURES:
            columns[name] = scores[name].to_numpy()
        for name in SKETCHES:
            columns[name] = Sketches.of(scores[name])
        return cls(person=person, people=people, **(columns | given))

    def __len__(self) -> int:
        return len(self.rank)

    def take(self, rows: Integers) -> Self:
        """Some of the probes, given in rising order."""
        if len(rows) == len(self):
            return self
        arrays = (field.name for field in fields(self) if field.name != "people")
        return replace(self, **{name: getattr(self, name).take(rows) for name in arrays})

    def weighted_alike(self) -> Self:
        return replace(self, weight=np.ones(len(self)))

    @property
    def sought(self) -> Flags:
        """The probes whose person should be found: the denominator of rank-k, mAP and mINP."""
        return ~(self.stranger | self.skipped)

    def by_person(self, values: NDArray[Any]) -> tuple[Floats, Floats]:
        """Each person's weighted sum of a value over their sought probes, and their weight."""
        counted = self.sought & ~np.isnan(values)
        person, weight = self.person[counted], self.weight[counted]
        sums = np.bincount(person, weight * values[counted], len(self.people))
        return sums.astype(float), np.bincount(person, weight, len(self.people)).astype(float)


def groups(codes: Integers, count: int) -> list[Integers]:
    """The positions that hold each code from 0 to `count` - 1."""
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.cumsum(np.bincount(codes, minlength=count))[:-1])
