"""Pools enrolled walks into people, and learns from them how one person's walks vary."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gaitbench.vision.camera import Floats

from .deviation import ORDERS, SWINGS, Kind, Summary

People = NDArray[np.intp]
"""Whose each walk is, numbered from 0 with no gaps."""

_SHARED = 0.5
"""How much a whole gallery may deviate from the average walker, against one person."""
# The waves that show how walks vary in level, with the view and over the cycle.
_TELLING = [0], list(range(1, 7)), np.flatnonzero(SWINGS & (ORDERS <= 2)).tolist()


@dataclass(frozen=True, eq=False)
class Gallery:
    """The weights (waves, values) of one kind of values."""

    kind: Kind
    shared: Floats
    """What everybody has in common, such as the way that the masks were made."""
    candidates: Floats
    """Each candidate's, with that."""
    uncertainty: Floats
    """(waves, waves): the covariance of a usual candidate's weights."""
    variation: list[Floats]
    """The values' covariance between one person's walks: in level, with the view, and in swing."""

    @classmethod
    def of(cls, walks: list[Summary], people: People, kind: Kind, *, pool: bool) -> Self:
        """The candidates are the people, or without `pool` the walks."""
        each = Summary(*(np.array(side, float) for side in zip(*walks, strict=True)))
        information, sums = _by_person(each, people).loosened(kind.person)
        everybody = Summary(information.sum(axis=0), sums.sum(axis=0))
        shared = everybody.uncertainty(_SHARED * kind.person) @ everybody.sums
        each = Summary(each.information, each.sums - each.information @ shared)
        pooled = _by_person(each, people)
        candidates = pooled if pool else each
        uncertainty = candidates.uncertainty(kind.person)
        variation = _variation(each, pooled, people, kind)
        weights = shared + uncertainty @ candidates.sums
        return cls(kind, shared, weights, uncertainty.mean(axis=0), variation)


def _by_person(walks: Summary, people: People) -> Summary:
    owned = [people == person for person in range(people.max() + 1)]
    return Summary(*(np.array([side[own].sum(axis=0) for own in owned]) for side in walks))


def _variation(walks: Summary, pooled: Summary, people: People, kind: Kind) -> list[Floats]:
    """From how each walk differs from what its owner's other walks foretell."""
    repeated = np.bincount(people)[people] > 1
    information, sums = (side[repeated] for side in walks)
    owners = people[repeated]
    others = Summary(pooled.information[owners] - information, pooled.sums[owners] - sums)
    gain = information @ others.uncertainty(kind.person)
    variances = np.diagonal(information + gain @ information, axis1=1, axis2=2)
    surprises = (sums - gain @ others.sums) / np.sqrt(variances + 1e-12)[..., None]
    rows = [surprises[:, waves].reshape(-1, len(kind.values)) for waves in _TELLING]
    return [each.T @ each / max(len(each), 1) for each in rows]
