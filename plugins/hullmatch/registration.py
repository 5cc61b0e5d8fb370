"""Fits a walk's path and phase to the average walker. Probes and gallery are fitted alike."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gaitbench import Unusable
from gaitbench.vision.camera import Floats
from gaitbench.vision.hulls import STATURES

from . import average
from .curves import Points, harmonics
from .path import Clues, Path, fit_path
from .profiles import BAND_HEIGHTS, BANDS, CROWN, SOLE, STATURE, Singles
from .sighting import Sighting
from .timing import follow, phase_costs
from .watching import FOOT_REACH

_FEWEST_FRAMES, _SHORTEST_SECONDS, _SHORTEST_WALK = 8, 0.7, 0.5
_SOLE_HEIGHT, _HALF_A_HEAD = 0.04, 0.1
_FACE, _CHEST = np.searchsorted(BAND_HEIGHTS, (0.93 * STATURE, 0.78 * STATURE))
_ROUNDS = 2
_SALIENCE = np.r_[np.repeat([1, 1.5, 0.5], BANDS), 3, 6].astype(np.float32)
"""How much each value says of the phase."""


@dataclass(frozen=True, eq=False)
class Placed:
    """One camera's frames, measured where the walker is taken to be."""

    sighting: Sighting
    ranges: Floats
    headings: Points
    leans: Points

    @cached_property
    def seen(self) -> Singles:
        return self.sighting.profiles(self.ranges, self.leans)

    @property
    def scale(self) -> float:
        """The walker's size, against the profiles'."""
        return max(float(np.median(self.seen[:, CROWN])) / STATURE, 0.25)

    @cached_property
    def eyes(self) -> Floats:
        return self.sighting.eyes(self.ranges, self.headings, self.leans) / self.scale

    @cached_property
    def series(self) -> Singles:
        """Of the average walker, seen from there."""
        return average.series(self.eyes)

    def clues(self, soles: Floats | Singles, crowns: Floats | Singles) -> Clues:
        """Given the heights at which the scaled silhouettes should start and end."""
        ends = self.seen[:, [SOLE, CROWN]] * (self.scale, 1)
        falls = (self.sighting.eye[2] - ends) / self.ranges[:, None]
        return Clues(self.sighting, falls, self.scale * np.column_stack([soles, crowns - STATURE]))


@dataclass(frozen=True, eq=False)
class Registration:
    path: Path
    phases: Floats
    """For each of the path's frames. 0 is a mid-stance on the left foot."""
    cameras: list[Placed]

    @property
    def rows(self) -> NDArray[np.intp]:
        """Each silhouette's place in the path, camera after camera."""
        return np.concatenate([self.path.rows(camera.sighting) for camera in self.cameras])

    @property
    def eyes(self) -> Floats:
        return np.vstack([camera.eyes for camera in self.cameras])

    @property
    def seen(self) -> Singles:
        return np.vstack([camera.seen for camera in self.cameras])

    def deviations(self) -> Singles:
        """Each silhouette's profile, less the average walker's."""
        series = np.vstack([camera.series for camera in self.cameras])
        return self.seen - average.at_phases(series, self.phases[self.rows])


def register(sightings: list[Sighting], fps: float, *, lean: bool, refine: bool) -> Registration:
    """Raises `Unusable` if the sightings show nobody walking."""
    sightings = _with_heads(place(sightings, first_path(sightings, fps), lean=False)[1])
    path, cameras = place(sightings, first_path(sightings, fps), lean=lean)
    stature = STATURE * np.median([camera.scale for camera in cameras])
    if not STATURES[0] < stature < STATURES[1]:
        raise Unusable(f"the walker would be {stature:.1f} m tall. Is the calibration right?")
    for _ in range(_ROUNDS if refine else 1):
        phases = _phases(cameras, path, fps)
        if refine:
            expected = (average.at_phases(c.series, phases[path.rows(c.sighting)]) for c in cameras)
            clues = [c.clues(*e[:, SOLE:].T) for c, e in zip(cameras, expected, strict=True)]
            sway = harmonics(phases, 3)[:, 1:] * 1j * path.headings[:, None]
            path, cameras = place(sightings, fit_path(path.frames, fps, clues, sway), lean=lean)
    return Registration(path, phases, cameras)


def first_path(sightings: list[Sighting], fps: float) -> Path:
    """With nothing known of the gait."""
    frames = np.unique(np.concatenate([np.zeros(0, int), *(each.frames for each in sightings)]))
    if len(frames) < _FEWEST_FRAMES or np.ptp(frames) < _SHORTEST_SECONDS * fps:
        raise Unusable("too few frames show the whole walker on the floor")
    path = fit_path(
        frames, fps, list(map(_first_clues, sightings)), np.zeros((len(frames), 0), complex)
    )
    if np.abs(path.places - path.places.mean()).max() < _SHORTEST_WALK / 2:
        raise Unusable("the walker stays in one place")
    return path


def _with_heads(cameras: list[Placed]) -> list[Sighting]:
    """Without the frames that have lost the head, or have a hand above it."""
    seen = np.vstack([camera.seen for camera in cameras])
    usual = np.quantile(seen[:, CROWN], 0.7)
    # That holds however many heads are lost, but many raised hands would lift it.
    headed = seen[seen[:, _FACE] < 0.7 * seen[:, _CHEST], CROWN]
    if len(headed) >= _FEWEST_FRAMES:
        usual = min(usual, np.median(headed) + _HALF_A_HEAD / 2)
    kept = [np.abs(camera.seen[:, CROWN] - usual) < _HALF_A_HEAD for camera in cameras]
    if sum(map(np.sum, kept)) < 1.5 * _FEWEST_FRAMES:
        return [camera.sighting for camera in cameras]
    return [c.sighting.take(rows) for c, rows in zip(cameras, kept, strict=True) if rows.sum() > 1]


def _first_clues(sighting: Sighting) -> Clues:
    upright = np.zeros(len(sighting.frames), complex)
    soles = _SOLE_HEIGHT - FOOT_REACH * sighting.eye[2] / sighting.ranges
    return Placed(sighting, sighting.ranges, upright + 1, upright).clues(
        soles, np.full_like(soles, STATURE)
    )


def place(sightings: list[Sighting], path: Path, *, lean: bool) -> tuple[Path, list[Placed]]:
    path = path if lean else replace(path, leans=np.zeros_like(path.leans))
    cameras = []
    for sighting in sightings:
        rows = path.rows(sighting)
        ranges = np.abs(path.places[rows] - complex(*sighting.eye[:2]))
        cameras.append(Placed(sighting, ranges, path.headings[rows], path.leans[rows]))
    return path, cameras


def _phases(cameras: list[Placed], path: Path, fps: float) -> Floats:
    each = [phase_costs(c.seen * _SALIENCE, c.series * _SALIENCE) for c in cameras]
    costs = np.zeros((len(path.frames), each[0].shape[1]))
    for camera, own in zip(cameras, each, strict=True):
        costs[path.rows(camera.sighting)] += own / np.sqrt(len(cameras))
    times = path.frames / fps
    return follow(times, np.diff(times) * (path.speeds[1:] + path.speeds[:-1]) / 2, costs)
