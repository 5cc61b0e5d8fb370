"""An atlas: a walker's profiles from every direction and at every phase, rendered once.

A row of an upright view is a plane through the eye. What it cuts from a walker depends on the
camera only through the camera's azimuth and the slope of that plane, so one table over azimuths
and slopes serves a camera at any height and distance. Over the gait cycle it is a Fourier series.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gaitbench.vision.camera import Floats
from gaitbench.vision.jit import kernel
from gaitbench.vision.upright import Bits, render_upright
from gaitbench.vision.volume import Volume

from .curves import Points, harmonics
from .profiles import HEIGHTS, VALUES, Singles, profiles, row_moments, row_rises

Atlas = NDArray[np.int16]
"""(TERMS, AZIMUTHS, slopes, VALUES), in counts of `UNIT` metres."""

TERMS, AZIMUTHS = 7, 32
SLOPES = np.array([-0.3, 0, 0.25, 0.55, 0.9, 1.4, 2.1])
"""How far a line of sight falls per metre."""
UNIT = 1e-4

_FAR = 50.0


@dataclass(frozen=True, eq=False)
class Pose:
    """One hull of a cycle. Phase 0 is the mid-stance on the left foot."""

    volume: Volume
    phase: float
    place: complex
    heading: complex


def render(poses: Sequence[Pose], eyes: Floats) -> Bits:
    """Each pose from its eye, which is given in the walker's own axes."""
    places: Points = np.array([pose.place for pose in poses])
    level = places + (eyes[:, 0] + 1j * eyes[:, 1]) * [pose.heading for pose in poses]
    return render_upright(
        [pose.volume for pose in poses],
        np.column_stack([level.real, level.imag, eyes[:, 2]]),
        np.column_stack([places.real, places.imag]),
    )


def tabulate(poses: Sequence[Pose]) -> Atlas:
    repeated = [pose for pose in poses for _ in range(AZIMUTHS)]
    around = _FAR * harmonics(np.arange(len(repeated)) / AZIMUTHS, 3)[:, 1:]
    waves = harmonics(np.array([pose.phase for pose in poses]), TERMS)
    # The ridge leaves out the harmonics that a slow camera's few poses cannot settle.
    ridge = np.diag(0.02 * ((np.arange(TERMS) + 1) // 2) ** 2)
    fit = np.linalg.solve(waves.T @ waves + ridge, waves.T).astype(np.float32)
    atlas = np.empty((TERMS, AZIMUTHS, len(SLOPES), VALUES), np.int16)
    for level, slope in enumerate(SLOPES):
        height = 1 + _FAR * slope
        eyes = np.column_stack([around, np.full(len(around), height)])
        heights = np.tile(height + _FAR * row_rises(eyes[0], (0, 0)), (len(eyes), 1))
        pixels = np.full_like(heights, heights[0, 1] - heights[0, 0])
        moments = row_moments(render(repeated, eyes))
        seen = profiles(moments, heights, pixels, np.zeros_like(heights))
        series = fit @ seen.reshape(len(poses), -1)
        atlas[:, :, level] = np.rint(series / UNIT).reshape(TERMS, AZIMUTHS, VALUES)
    return atlas


def directions(eyes: Floats) -> tuple[Floats, Floats]:
    """Each eye's azimuth (n) in turns, and the slope (n, VALUES) at which it sees each value."""
    ahead, left, up = eyes.T
    slopes = (up[:, None] - HEIGHTS) / np.hypot(ahead, left)[:, None]
    return np.arctan2(left, ahead) / (2 * np.pi), slopes


class Lookup:
    """Reads from any atlas what eyes (n, 3), given in the walker's own axes, would see."""

    def __init__(self, eyes: Floats) -> None:
        azimuths, slopes = directions(eyes)
        before, past = np.divmod(azimuths * AZIMUTHS, 1)
        levels = np.arange(len(SLOPES), dtype=np.float32)
        places = np.interp(slopes, SLOPES, levels).astype(np.float32)
        shares = np.maximum(1 - np.abs(places[:, None] - levels[:, None]), 0)
        eye, level = np.nonzero(shares.any(axis=2))
        sides = (before[eye].astype(int) + np.array([[0], [1]])) % AZIMUTHS
        self._cells = np.column_stack([eye, level, *sides])
        self._shares = shares[eye, level] * np.float32(UNIT)
        self._past = past[eye].astype(np.float32)
        self._count = len(eyes)

    def series(self, atlas: Atlas) -> Singles:
        """(n, TERMS, VALUES): the Fourier series over the cycle of each eye's profile."""
        series = np.zeros((self._count, TERMS, VALUES), np.float32)
        _interpolate(atlas, self._cells, self._shares, self._past, series)
        return series

    def profiles(self, atlas: Atlas, phases: Floats) -> Singles:
        waves = harmonics(phases, TERMS).astype(np.float32)
        seen: Singles = np.matmul(waves[:, None], self.series(atlas))[:, 0]
        return seen

    def means(self, atlases: Sequence[Atlas]) -> Singles:
        """(atlases, 1, VALUES): each one's mean profile, over the eyes and the cycle.

        Only the nearest azimuths are read, which halves the memory that a large gallery fetches.
        """
        _, level, before, after = self._cells.T
        nearest = np.where(self._past < 0.5, before, after)
        cells, shares = np.column_stack([nearest, level]), self._shares / self._count
        means = np.zeros((len(atlases), 1, VALUES), np.float32)
        for n, atlas in enumerate(atlases):
            _add_cells(atlas, cells, shares, means, n)
        return means

    def mixtures(self, atlases: Sequence[Atlas], weights: Floats) -> Singles:
        """(atlases, k, VALUES): the sums of each one's series, under weights (k, n, TERMS)."""
        flat = weights.reshape(len(weights), -1).astype(np.float32)
        mixed = np.empty((len(atlases), len(weights), VALUES), np.float32)
        for atlas, out in zip(atlases, mixed, strict=True):
            np.dot(flat, self.series(atlas).reshape(-1, VALUES), out=out)
        return mixed


@kernel
def _add_cells(
    atlas: Atlas, cells: NDArray[np.int64], shares: Singles, means: Singles, n: int
) -> None:
    for cell in range(len(cells)):
        azimuth, level = cells[cell, 0], cells[cell, 1]
        for value in range(VALUES):
            means[n, 0, value] += shares[cell, value] * np.float32(atlas[0, azimuth, level, value])


@kernel
def _interpolate(
    atlas: Atlas, cells: NDArray[np.int64], shares: Singles, past: Singles, series: Singles
) -> None:
    for cell in range(len(cells)):
        eye, level, before, after = cells[cell, 0], cells[cell, 1], cells[cell, 2], cells[cell, 3]
        share, blend = shares[cell], past[cell]
        for term in range(series.shape[1]):
            left, right = atlas[term, before, level], atlas[term, after, level]
            out = series[eye, term]
            for value in range(VALUES):
                start = np.float32(left[value])
                out[value] += share[value] * (start + blend * (np.float32(right[value]) - start))
