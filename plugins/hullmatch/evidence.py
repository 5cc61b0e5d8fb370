"""A registered probe, summed over time into a few components.

They are the mean of its profiles, and their swing with the cycle: two harmonics.
"""

from dataclasses import dataclass, replace

import numpy as np

from .curves import harmonics
from .profiles import VALUES, Singles
from .registration import Registration
from .sighting import MASS_HEIGHT

MEAN, SWING = slice(0, 1), slice(1, 5)

_RANGE_ERRORS = np.linspace(-0.075, 0.075, 7)
"""Metres. Only the feet tell how far off a walker is, and less surely on a curve. Seen from close
above, an error moves the head and shoulders too far for a linear allowance like the slack."""
# How wrong a posture may be: lean and stoop in metres per metre, and heading in radians.
_LEAN_ERROR, _STOOP_ERROR, _HEADING_ERROR = 0.025, 0.02, 0.1
_SCATTER = 0.15
"""The share of the frames' covariance that summing them does not average out."""


@dataclass(frozen=True, eq=False)
class Evidence:
    weights: Singles
    """(k, n): how each component is summed from the frames."""
    seen: Singles
    """(ranges, k, VALUES): the probe's components less the reference's, at each range tried."""
    expected: Singles
    """(k, VALUES): those of the reference that it was registered to."""
    noise: Singles
    """(VALUES, VALUES): a component's covariance, going by the scatter from frame to frame."""
    slack: Singles
    """(m, k, VALUES): what each likely error of posture would do to the components."""


def gather(fit: Registration, *, search: bool, slack: bool) -> Evidence:
    probe, path = fit.placed.probe, fit.placed.path
    count = len(probe.frames)
    basis, triangle = np.linalg.qr(harmonics(fit.phases, SWING.stop))
    basis = (basis * np.copysign(np.sqrt(count), np.diag(triangle))).astype(np.float32)
    weights = basis.T / count
    expected = fit.expected(fit.placed)
    scatter = fit.placed.seen - expected
    scatter -= basis @ (weights @ scatter)
    errors = _RANGE_ERRORS if search else [0]
    seen = np.array([probe.profiles(path.ranges + error, path.leans) for error in errors])
    changes = _changes(fit, expected) if slack else np.zeros((0, count, VALUES), np.float32)
    noise = scatter.T @ scatter * np.float32(_SCATTER / count)
    return Evidence(
        weights, weights @ (seen - expected), weights @ expected, noise, weights @ changes
    )


def _changes(fit: Registration, expected: Singles) -> Singles:
    """(3, n, VALUES): what leaning, stooping and turning a little do to each frame."""
    probe, path, seen = fit.placed.probe, fit.placed.path, fit.placed.seen
    lean, stoop = 1j * _LEAN_ERROR * path.headings, _STOOP_ERROR * path.headings
    # A lean leaves the feet where they are.
    carried = path.ranges + MASS_HEIGHT * (lean / probe.bearings).real
    turned = replace(path, headings=path.headings * np.exp(1j * _HEADING_ERROR))
    return np.array(
        [
            probe.profiles(carried, path.leans + lean) - seen,
            probe.profiles(path.ranges, path.leans + stoop) - seen,
            fit.expected(replace(fit.placed, path=turned)) - expected,
        ]
    )
