"""Mahalanobis distances from a probe's components to enrolled people's."""

import numpy as np
from numpy.typing import NDArray

from .evidence import Evidence
from .profiles import CROWN, HEIGHTS, VALUES, Singles

People = NDArray[np.intp]
"""Whose each walk is, numbered from 0 with no gaps."""

# The least that a mean and a swing vary, in metres, and how many times more for the legs, which a
# turn changes most.
_MEAN_FLOOR, _SWING_FLOOR, _LEGS = 0.0035, 0.009, 4.5
_WITHIN, _BETWEEN = 1.5, 0.05
_ARMS = 0.36, 0.82
"""From the fingertips to the shoulders, as shares of stature."""


class Pool:
    """Walks' components (walks, k, VALUES), less the reference's, and each person's mean."""

    def __init__(self, walks: Singles, people: People) -> None:
        from scipy.sparse import csc_array

        self._walks, self._counts = walks, np.bincount(people).astype(np.float32)
        mean = csc_array((1 / self._counts[people], people, np.arange(len(walks) + 1)))
        self.means: Singles = (mean @ walks.reshape(len(walks), -1)).reshape(-1, *walks.shape[1:])

    def variation(self, part: slice) -> Singles:
        """The covariance between one person's walks, plus a little of that between people.

        The second stops stature and girth, which move many values at once, counting many times.
        """
        walks, means = self._walks[:, part], self.means[:, part]
        within = _squares(walks) - _squares(np.sqrt(self._counts)[:, None, None] * means)
        within /= max(len(walks) - len(means), 1)
        between = _squares(means - means.mean(axis=0)) / len(means)
        covariance: Singles = (_WITHIN * within + _BETWEEN * between) / walks.shape[1]
        return covariance


class Metric:
    """How to compare one part of the evidence, given everything that can make it vary."""

    def __init__(self, evidence: Evidence, part: slice, learn_from: Pool | None) -> None:
        from scipy.linalg import cholesky

        statures = HEIGHTS / max(evidence.expected[0, CROWN], 0.5)
        floor = _SWING_FLOOR if part.start else _MEAN_FLOOR
        floors = floor * np.interp(statures, (0.4, 0.6), (_LEGS, 1)).astype(np.float32)
        covariance = np.diag(floors**2) + evidence.noise + _squares(evidence.slack[:, part])
        if learn_from:
            covariance += learn_from.variation(part)
        # With the arms' values last, the first whitened values do not depend on them.
        arms = (_ARMS[0] < statures) & (statures < _ARMS[1])
        self._part, self._order, self._rest = part, np.argsort(arms, stable=True), np.sum(~arms)
        ordered = covariance[self._order][:, self._order]
        self._root = cholesky(ordered, lower=True, check_finite=False)
        self._seen = self._whitened(evidence.seen)

    def costs(self, components: Singles) -> Singles:
        """(2, ranges, n): the squared distances to components (n, k, VALUES), in two terms.

        One is over the head and legs alone. The other is what the arms and trunk add to that.
        """
        whitened = self._whitened(components)
        terms = (np.split(whitened - seen, [self._rest], axis=2) for seen in self._seen)
        return np.stack([[np.vecdot(each, each).sum(axis=1) for each in two] for two in terms], 1)

    def _whitened(self, components: Singles) -> Singles:
        from scipy.linalg import solve_triangular

        columns = components[:, self._part].reshape(-1, VALUES).take(self._order, axis=1).T
        whitened: Singles = solve_triangular(self._root, columns, lower=True, check_finite=False)
        return whitened.T.reshape(len(components), -1, VALUES)


def nearest(costs: Singles, *, forgive_arms: bool) -> Singles:
    """Each candidate's distance, at the range that suits them best.

    The second term is usually the smaller. Where it is far larger, the arms are held in another
    way, which says little about who it is.
    """
    rest, arms = costs
    totals = rest + (np.minimum(arms, rest) if forgive_arms else arms)
    distances: Singles = np.sqrt(totals.min(axis=0))
    return distances


def _squares(components: Singles) -> Singles:
    rows = components.reshape(-1, VALUES)
    return rows.T @ rows
