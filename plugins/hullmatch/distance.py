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
        self._part, self._root = part, cholesky(covariance, lower=True, check_finite=False)
        self._seen = self._whitened(evidence.seen)

    def costs(self, components: Singles) -> Singles:
        """(ranges, n): the squared distances to components (n, k, VALUES)."""
        whitened = self._whitened(components)
        errors = (whitened - seen for seen in self._seen)
        return np.array([np.vecdot(each, each) for each in errors])

    def _whitened(self, components: Singles) -> Singles:
        from scipy.linalg import solve_triangular

        columns = components[:, self._part].reshape(-1, VALUES).T
        whitened: Singles = solve_triangular(self._root, columns, lower=True, check_finite=False)
        return whitened.T.reshape(len(components), -1)


def _squares(components: Singles) -> Singles:
    rows = components.reshape(-1, VALUES)
    return rows.T @ rows
