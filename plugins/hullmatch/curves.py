"""Bases for things that change smoothly with time, or repeat with the gait cycle."""

import numpy as np
from numpy.typing import NDArray

from gaitbench.vision.camera import Floats

Points = NDArray[np.complex128]
"""Places and directions on the floor, as x + iy."""

GRAVITY = 9.81

_KNOT_SECONDS = 0.35
_STEEPEST_LEAN = 0.3
"""A tangent. More is an error in the path."""


def harmonics(turns: Floats, terms: int) -> Floats:
    """(n, terms): one, then the cosine and sine of each multiple of angles counted in turns."""
    index = np.arange(terms)
    lags = np.where((index % 2 == 0) & (index > 0), 0.25, 0)
    basis: Floats = np.cos(2 * np.pi * (turns[:, None] * ((index + 1) // 2) - lags))
    return basis


def splines(times: Floats) -> Floats:
    """Cubic B-splines with even knots (3, n, k): their values, slopes and second derivatives."""
    spans = int(np.ptp(times) / _KNOT_SECONDS) + 1
    knots = (times[0] + times[-1]) / 2 + (np.arange(-1, spans + 2) - spans / 2) * _KNOT_SECONDS
    offsets = (times[:, None] - knots) / _KNOT_SECONDS
    outer, inner = np.maximum(2 - np.abs(offsets), 0), np.maximum(1 - np.abs(offsets), 0)
    return np.array(
        [
            (outer**3 - 4 * inner**3) / 6,
            np.sign(offsets) * (2 * inner**2 - outer**2 / 2) / _KNOT_SECONDS,
            (outer - 4 * inner) / _KNOT_SECONDS**2,
        ]
    )


def roughness(knots: int, order: int) -> Floats:
    """The quadratic form that sums a spline's squared differences of some order."""
    differences = np.diff(np.eye(knots), order, axis=0)
    return differences.T @ differences


def heading_and_lean(velocities: Points, accelerations: Points) -> tuple[Points, Points]:
    """Which way a walker faces, and how far their axis moves for each metre up it.

    They lean into a turn by the angle whose tangent is v^2 / (r g).
    """
    headings = np.exp(1j * np.angle(velocities))
    tangents = ((accelerations / headings).imag / GRAVITY).clip(-_STEEPEST_LEAN, _STEEPEST_LEAN)
    return headings, 1j * headings * np.sin(np.arctan(tangents))
