"""Where a walker is, faces and leans in every frame: one smooth curve through all the evidence.

Each silhouette gives three equations that are linear in the walker's place: their middle is on its
bearing, their sole is at its expected height, and so is their crown, but for an unknown stature.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaitbench.vision.camera import Floats

from .curves import Points, heading_and_lean, roughness, splines
from .sighting import Sighting

# Standard deviations, in metres.
_ASIDE, _FOOT_PLACE, _SOLE, _CROWN, _SWAY = 0.015, 0.08, 0.01, 0.012, 0.02
_JERK = 0.03


@dataclass(frozen=True, eq=False)
class Path:
    """A row for each frame that any camera saw."""

    frames: NDArray[np.int64]
    places: Points
    speeds: Floats
    headings: Points
    leans: Points
    """How far the body's axis moves over the floor for each metre up it."""

    def rows(self, sighting: Sighting) -> NDArray[np.intp]:
        return np.searchsorted(self.frames, sighting.frames)


class Clues(NamedTuple):
    """What one camera says of the path. The last two are (n, 2): the sole's, and the crown's."""

    sighting: Sighting
    falls: Floats
    """How far the line of sight to it falls per metre."""
    heights: Floats
    """How high it should be. The crown's is counted from its mean."""


def fit_path(frames: NDArray[np.int64], fps: float, clues: list[Clues], sway: Points) -> Path:
    """Robust least squares. The unknowns are x and y at each knot, the sway, and the stature.

    `sway` (frames, k) has the ways in which the body may move about the curve with each step.
    With none, the curve is stiffer, to ride over the steps.
    """
    value, slope, bend = splines(frames / fps)
    knots = value.shape[1]
    moves = np.hstack([value, 1j * value, sway, np.zeros((len(frames), 1))])
    equations = np.vstack(
        [_equations(moves[np.searchsorted(frames, each.sighting.frames)], each) for each in clues]
    )
    design, wanted = equations[:, :-1], equations[:, -1]

    prior = np.diag(np.r_[np.full(2 * knots, 1e-6), np.full(sway.shape[1], _SWAY**-2), 1e-6])
    stiffness = roughness(knots, 3) / (_JERK if sway.size else _JERK / 2) ** 2
    prior[: 2 * knots, : 2 * knots] += np.kron(np.eye(2), stiffness)
    weights = np.ones(len(wanted))
    for _ in range(5):
        weighted = design.T * weights
        solution = np.linalg.solve(weighted @ design + prior, weighted @ wanted)
        weights = 1 / (1 + ((design @ solution - wanted) / 2) ** 2)
    curve = solution[:knots] + 1j * solution[knots : 2 * knots]
    velocities = slope @ curve
    headings, leans = heading_and_lean(velocities, bend @ curve)
    return Path(frames, value @ curve, np.abs(velocities), headings, leans)


def _equations(moves: Points, clues: Clues) -> Floats:
    """Rows of coefficients with the right-hand side last, each in its standard deviations."""
    sighting, falls, heights = clues
    eye = np.full(len(moves), complex(*sighting.eye[:2]))
    turned = np.column_stack([moves, eye]) / sighting.bearings[:, None]
    sole, crown = falls.T[..., None] * turned.real
    sole[:, -1] += sighting.eye[2] - heights[:, 0]
    crown[:, -1] += sighting.eye[2] - heights[:, 1]
    crown[:, -2] = 1
    sole /= np.hypot(_FOOT_PLACE * falls[:, :1], _SOLE)
    return np.vstack([turned.imag / _ASIDE, sole, crown / _CROWN])
