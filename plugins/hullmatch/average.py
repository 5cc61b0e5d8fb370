"""The average walker's profile, from any direction and at any phase.

A row of an upright view is a plane through the eye. What it cuts from a walker depends on the
camera only through the camera's azimuth and the slope of that plane, so one series in azimuth,
slope and phase serves a camera at any height and distance.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gaitbench.vision.camera import Floats

from .curves import harmonics
from .profiles import HEIGHTS, VALUES, Singles

FILE = Path(__file__).with_name("average.npy")
"""The series' weights, from simulated people. tools/derive_average_walker.py writes it."""
AZIMUTH_TERMS, PHASE_TERMS, SLOPE_TERMS = 17, 7, 4

_WEIGHTS = np.load(FILE).astype(np.float32).reshape(AZIMUTH_TERMS, -1)


def is_symmetric(around: NDArray[np.int64], phase: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Whether a product of two harmonics is the same from the other side, half a cycle later."""
    is_sine, is_odd = (around > 0) & (around % 2 == 0), (phase + 1) // 2 % 2 == 1
    return np.asarray(is_sine == is_odd)


def azimuths(eyes: Floats) -> Floats:
    """In turns from straight ahead, for eyes (n, 3) in the walker's axes: ahead, left and up."""
    return np.asarray(np.arctan2(eyes[:, 1], eyes[:, 0]) / (2 * np.pi))


def slope_terms(eyes: Floats) -> Singles:
    """(n, SLOPE_TERMS, VALUES): polynomials in the angle at which each value is looked down on."""
    angles = np.arctan2(eyes[:, 2:] - HEIGHTS, np.hypot(eyes[:, :1], eyes[:, 1:2]))
    spread = ((angles - 0.35) / 0.8).clip(-1, 1).astype(np.float32)
    return np.asarray(np.polynomial.legendre.legvander(spread, SLOPE_TERMS - 1).mT)


def series(eyes: Floats) -> Singles:
    """(n, PHASE_TERMS, VALUES): the Fourier series over the cycle of what each eye would see."""
    around = harmonics(azimuths(eyes), AZIMUTH_TERMS).astype(np.float32)
    terms = (around @ _WEIGHTS).reshape(len(eyes), PHASE_TERMS, SLOPE_TERMS, VALUES)
    summed: Singles = np.einsum("npsv,nsv->npv", terms, slope_terms(eyes))
    return summed


def at_phases(series: Singles, phases: Floats) -> Singles:
    profiles: Singles = np.vecmat(harmonics(phases, PHASE_TERMS).astype(np.float32), series)
    return profiles
