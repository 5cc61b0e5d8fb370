"""What may change a probe's profiles without making it somebody else. Lengths are in metres."""

from dataclasses import replace

import numpy as np

from gaitbench.vision.camera import Floats

from .profiles import (
    BAND_HEIGHTS,
    BANDS,
    CENTRES,
    CROWN,
    GAPS,
    HEIGHTS,
    SOLE,
    SPACING,
    STATURE,
    VALUES,
    WIDTHS,
)
from .registration import Registration
from .sighting import MASS_HEIGHT

# Standard deviations. Lean and stoop are in metres per metre, and the heading is in radians.
_RANGE, _LEAN, _STOOP, _HEADING = 0.06, 0.018, 0.014, 0.07
_HEEL, _HAIR, _CLOTH, _OUTLINE, _ARMS = 0.012, 0.008, 0.008, 0.002, 0.03
# Over what share of the stature a garment's thickness, and an arm's place, stay much the same.
_GARMENT, _LIMB = 0.15, 0.05

_SHARES = BAND_HEIGHTS / STATURE


def range_error(probe: Registration) -> Floats:
    """(1, frames, VALUES): what a likely error in the range does to the deviations."""
    (camera,) = probe.cameras
    near, far = (replace(camera, ranges=camera.ranges + sign * _RANGE) for sign in (-1, 1))
    nearer, farther = (replace(probe, cameras=[each]).deviations() for each in (near, far))
    return np.array([(farther - nearer) / 2], float)


def posture_errors(probe: Registration) -> Floats:
    """(3, frames, VALUES): the same for leaning, stooping and turning a little."""
    (camera,) = probe.cameras
    sighting, lean = camera.sighting, 1j * _LEAN * camera.headings
    # A lean leaves the feet where they are.
    carried = camera.ranges + MASS_HEIGHT * (lean / sighting.bearings).real
    turned = replace(camera, headings=camera.headings * np.exp(1j * _HEADING))
    changes = [
        sighting.profiles(carried, camera.leans + lean) - camera.seen,
        sighting.profiles(camera.ranges, camera.leans + _STOOP * camera.headings) - camera.seen,
        replace(probe, cameras=[turned]).deviations() - probe.deviations(),
    ]
    return np.array(changes, float)


def another_day(profile: Floats) -> Floats:
    """The covariance that other shoes, hair, clothes and masks give to a mean profile."""
    lifted = np.zeros(VALUES)
    for part in (WIDTHS, GAPS):
        lifted[part] = -np.gradient(profile[part], SPACING)
    # Under a higher crown, all the rest is scaled down.
    taller = -(profile + lifted * HEIGHTS) / STATURE
    taller[CROWN] = 1
    # A thicker outline adds to each limb's width, and takes from the gaps between them.
    inside = (profile[WIDTHS] / 0.05).clip(0, 1)
    gaps = inside * np.interp(_SHARES, (0.35, 0.5, 0.7, 0.78), (0.7, 0.6, 0.3, 0))
    thicker = np.zeros((BANDS, VALUES))
    thicker[:, WIDTHS] = np.diag(np.hypot(2 * (inside + gaps), lifted[WIDTHS]))
    thicker[:, GAPS] = np.diag(-2 * gaps)

    heel = taller + lifted * np.interp(HEIGHTS / STATURE, (0.03, 0.1), (0, 1))
    hair = taller + np.interp(_SHARES, (0.87, 0.93), (0, 1)) @ thicker
    outline = taller + thicker.sum(axis=0)
    outline[SOLE] -= 1
    changes = np.array([_HEEL * heel, _HAIR * hair, _OUTLINE * outline])
    clothes = _CLOTH**2 * _smooth((0.02, 0.08, 0.82, 0.87), _GARMENT)
    covariance: Floats = changes.T @ changes + thicker.T @ clothes @ thicker
    return covariance


def _arms_and_loads() -> Floats:
    covariance = np.zeros((VALUES, VALUES))
    for part, share in ((WIDTHS, 1), (GAPS, 1), (CENTRES, 0.5)):
        covariance[part, part] = (share * _ARMS) ** 2 * _smooth((0.3, 0.4, 0.8, 0.87), _LIMB)
    return covariance


def _smooth(span: tuple[float, float, float, float], length: float) -> Floats:
    """The covariance over bands of a smooth change that fades in and out at these heights."""
    present = np.interp(_SHARES, span, (0, 1, 1, 0))
    near = np.exp(-0.5 * ((_SHARES[:, None] - _SHARES) / length) ** 2)
    covariance: Floats = near * np.outer(present, present)
    return covariance


ARMS_AND_LOADS = _arms_and_loads()
"""The covariance that arms held in another way, or a bag, give to a profile."""
