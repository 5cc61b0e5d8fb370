"""The cost of taking a probe for each candidate.

It is a Mahalanobis distance, split between the head, the legs, the stature and the trunk. Each
share grows only as a logarithm, so a part that has changed cannot outvote the others.
"""

import numpy as np
from numpy.typing import NDArray

from gaitbench.vision.camera import Floats

from .deviation import Deviations
from .evidence import gather
from .gallery import Gallery
from .profiles import CENTRES, CROWN, GAPS, HEIGHTS, STATURE

Chosen = slice | NDArray[np.bool_]

# Each part is judged given those before it. The trunk is last, as arms and loads change it most.
_HEAD, _LEGS, _STATURE, _TRUNK = range(4)
_PARTS = np.select([HEIGHTS > 0.885 * STATURE, HEIGHTS < 0.42 * STATURE], [_HEAD, _LEGS], _TRUNK)
_PARTS[CROWN] = _STATURE
_WEIGHTS = np.array([0.8, 1.6, 1.0, 0.6])
_TAILS = np.array([3.0, 3.0, 20.0, 3.0])
"""The squared distance past which each part's cost flattens."""
_ASPECT_WEIGHTS = (1.0, 1.5, 1.5)
_OWN_SCATTER = 0.5
_CLOSE, _RELATIVE = 5.0, 0.9


def _least_variation() -> Floats:
    """Legs and feet vary more, because a turn changes them most."""
    metres = np.interp(HEIGHTS / STATURE, (0.05, 0.15, 0.4, 0.6), (0.06, 0.04, 0.04, 0.02))
    metres[GAPS.start :] *= 1.5
    metres[CENTRES] *= 0.7
    metres[CROWN] = 0.006
    covariance = np.diag(metres**2)
    # Centres are measured from the silhouette's middle, which anything at all may move.
    covariance[CENTRES, CENTRES] += 0.03**2
    return covariance


_LEAST_VARIATION = _least_variation()


class Comparison:
    """One kind of a probe's values, ready to be compared with a gallery's in any aspect.

    `errors` (m, frames, VALUES) are what each likely error would do to the probe.
    """

    def __init__(self, probe: Deviations, errors: Floats, gallery: Gallery, *, learn: bool) -> None:
        values = gallery.kind.values
        self._gallery, self._learn = gallery, learn
        self._waves, self._profiles = probe.waves, probe.profiles[:, values]
        self._errors, self._aspects = errors[..., values], gather(probe, gallery)
        scatter = probe.scatter[:, values]
        self._scatter = _OWN_SCATTER * (scatter.T * probe.weights) @ scatter / probe.weights.sum()

    def costs(self, aspect: int, chosen: Chosen, each_frame: Floats, all_frames: Floats) -> Floats:
        """For the chosen candidates, allowing for two more covariances over all values.

        One is of changes that come and go, and the other of those that all frames share.
        """
        (filters, trust), values = self._aspects[aspect], self._gallery.kind.values
        shares = np.sqrt(trust / (trust.sum() + 1e-12))[:, None]
        errors = (shares * filters @ self._errors).reshape(-1, len(values))
        allowed = _LEAST_VARIATION + each_frame + filters.sum() ** 2 * all_frames
        covariance = allowed[np.ix_(values, values)] + self._scatter + errors.T @ errors
        if self._learn:
            covariance += self._gallery.variation[aspect]
        misses = filters @ self._profiles - filters @ self._waves @ self._gallery.candidates[chosen]
        squares = trust @ squares_by_part(misses, covariance, _PARTS[values])
        costs: Floats = _ASPECT_WEIGHTS[aspect] * (_TAILS * np.log1p(squares / _TAILS)) @ _WEIGHTS
        return costs


def against_rivals(costs: Floats) -> Floats:
    """Costs that can be compared between probes, as a threshold needs. The order stays.

    A poor probe costs more for every candidate alike, so most of a soft minimum is taken off.
    """
    least = costs.min()
    soft = least - _CLOSE * np.log(np.exp((least - costs) / _CLOSE).sum())
    return np.asarray(costs - _RELATIVE * soft)


def squares_by_part(misses: Floats, covariance: Floats, parts: NDArray[np.intp]) -> Floats:
    """(..., 4): what each part adds to the squared Mahalanobis length of misses (..., values)."""
    from scipy.linalg import cholesky, solve_triangular

    order = np.argsort(parts, stable=True)
    root = cholesky(covariance[np.ix_(order, order)], lower=True, check_finite=False)
    columns = misses.reshape(-1, len(order))[:, order].T
    whitened = solve_triangular(root, columns, lower=True, check_finite=False).T
    squares: Floats = whitened**2 @ np.eye(len(_TAILS))[parts[order]]
    return squares.reshape(*misses.shape[:-1], -1)
