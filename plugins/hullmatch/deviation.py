"""How a walk deviates from the average walker, as a smooth function of direction and phase.

The function is a sum of waves with Gaussian weights: one set for the person, and a smaller one
for the walk. So it is sure where silhouettes were seen, and falls back on the average elsewhere.
Variances here are in units of one frame's noise.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gaitbench.vision.camera import Floats

from . import average
from .curves import harmonics
from .profiles import CENTRES, VALUES
from .registration import Registration

# Each wave's term in azimuth and in phase, and whether it grows with the camera's elevation.
_AROUND = np.r_[0:13, 0:5, np.tile(np.arange(9), 4)]
_PHASE = np.repeat(range(5), (18, 9, 9, 9, 9))
_TILTED = np.repeat((False, True, False), (13, 5, 36))
SWINGS = _PHASE > 0
ORDERS = (_AROUND + 1) // 2
"""How often each wave repeats around the walker. The first wave is a constant."""

_PERSON, _PERSONS_SWING, _PERSONS_LEVEL = 0.75, 0.22, 15.0
_WALK, _WALKS_SWING = 0.15, 0.3
"""As shares of the person's variance."""
_HIGHEST_USUAL_ORDER = 2.5
_TILT, _ONE_SIDED, _ASYMMETRY = 0.5, 0.1, 0.55

_FRAME = 0.5
"""What a frame counts for. Neighbours share much of their noise."""
_SPEEDS = (0.15, 0.4)
"""Metres a second. Someone who hardly moves has no heading and no gait."""
_ODD_FRAME, _ODD_VALUE = 1.5, 1.5


class Kind(NamedTuple):
    """Values that change alike with direction, and the variance of each wave's weight in them."""

    values: NDArray[np.intp]
    person: Floats
    walk: Floats


def _kind(values: NDArray[np.intp], *, signed: bool) -> Kind:
    """A walker looks like their mirror image from the opposite side, and from their other side
    half a cycle later. Mirroring leaves a width as it is, and changes the sign of a centre."""
    two_sided = (ORDERS % 2 == 1) == signed
    symmetric = average.is_symmetric(_AROUND, _PHASE) != signed
    person = np.where(SWINGS, _PERSONS_SWING, _PERSON) * np.where(ORDERS, 0.64, 1)
    person *= np.exp(-((ORDERS / _HIGHEST_USUAL_ORDER) ** 2)) * np.where(_TILTED, _TILT, 1)
    person *= np.where(two_sided, 1, _ONE_SIDED) * np.where(symmetric, 1, _ASYMMETRY)
    walk = person * np.where(SWINGS, _WALKS_SWING, _WALK)
    if not signed:
        # People differ in size far more than a frame's noise, so none of that is shrunk away.
        person[0] = _PERSONS_LEVEL
    return Kind(values, person, walk)


SIZES = _kind(np.delete(np.arange(VALUES), CENTRES), signed=False)
"""The widths, the gaps, the sole and the crown."""
OFFSETS = _kind(np.arange(VALUES)[CENTRES], signed=True)
KINDS = SIZES, OFFSETS


def waves(registration: Registration) -> Floats:
    """(silhouettes, waves)."""
    eyes = registration.eyes
    elevations = np.arctan2(eyes[:, 2:] - 1, np.hypot(eyes[:, :1], eyes[:, 1:2]))
    around = harmonics(average.azimuths(eyes), _AROUND.max() + 1)[:, _AROUND]
    cycle = harmonics(registration.phases[registration.rows], _PHASE.max() + 1)[:, _PHASE]
    return np.asarray(around * cycle * np.where(_TILTED, elevations - 0.25, 1))


class Summary(NamedTuple):
    """All that frames say of the waves' weights: the two sides of the normal equations.

    Summaries of separate evidence add up. Both arrays may have leading axes.
    """

    information: Floats
    sums: Floats

    def loosened(self, variances: Floats) -> "Summary":
        """What they say of other weights, which differ from these by so much."""
        damping = np.linalg.inv(np.eye(len(variances)) + self.information * variances)
        return Summary(damping @ self.information, damping @ self.sums)

    def uncertainty(self, variances: Floats) -> Floats:
        """The weights' covariance, given their prior variances. Times `sums`, it is their mean."""
        return np.asarray(np.linalg.inv(self.information + np.diag(1 / variances)))


@dataclass(frozen=True, eq=False)
class Deviations:
    """A row for each silhouette."""

    waves: Floats
    weights: Floats
    profiles: Floats
    """Less the average walker's."""
    scatter: Floats
    """What no smooth function explains of them."""

    @classmethod
    def of(cls, registration: Registration) -> Self:
        """A gesture or a fault in a mask is brief, so what departs from the rest is held back."""
        basis, profiles = waves(registration), registration.deviations().astype(float)
        speeds = registration.path.speeds[registration.rows]
        weights = walking = _FRAME * np.interp(speeds, _SPEEDS, (0.02, 1))
        for _ in range(2):
            fit = Summary((basis.T * weights) @ basis, (basis.T * weights) @ profiles)
            smooth = basis @ (fit.uncertainty((SIZES.person + OFFSETS.person) / 2) @ fit.sums)
            misses = np.abs(profiles - smooth)
            oddness = misses.mean(axis=1) / (_ODD_FRAME * np.median(misses.mean(axis=1)) + 1e-9)
            weights = walking / np.maximum(oddness, 1) ** 3
            limits = _ODD_VALUE * (misses.mean(axis=0) + 0.001)
            profiles = profiles.clip(smooth - limits, smooth + limits)
        return cls(basis, weights, profiles, profiles - smooth)

    def summary(self, kind: Kind) -> Summary:
        """What this one walk says of the person."""
        weighted = self.waves.T * self.weights
        whole = Summary(weighted @ self.waves, weighted @ self.profiles[:, kind.values])
        return whole.loosened(kind.walk)
