"""Enrolment: the atlas of one cycle of hulls, corrected by the silhouettes of the whole walk.

A visual hull is too fat wherever no camera looks along its surface, and too thin where cameras
disagree. The silhouettes have neither fault, and a walker passing the cameras is seen from many
more directions than at any one moment. So the atlas is pulled towards them.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaitbench import Unusable, Walk
from gaitbench.vision.camera import Floats
from gaitbench.vision.cleaning import clean
from gaitbench.vision.hull_cycle import HullCycle, hull_cycle
from gaitbench.vision.hulls import is_person, walker_hull
from gaitbench.vision.rhythm import USUAL_FPS
from gaitbench.vision.silhouettes import Silhouette
from gaitbench.vision.upright import NEAREST
from gaitbench.vision.volume import Volume

from .atlas import AZIMUTHS, SLOPES, UNIT, Atlas, Lookup, Pose, directions, tabulate
from .curves import Points, harmonics, heading_and_lean, roughness, splines
from .profiles import VALUES, Singles
from .sighting import Sighting, is_whole

_POSES = 16
_VIEWS = 140
"""How many whole silhouettes are enough to correct an atlas."""
_MOST_MOMENTS = 30
_CYCLES_EITHER_SIDE = 2
_SHORTEST_STRIDE = 0.3
_ORDERS, _RIDGE = 6, 4


@dataclass(frozen=True, eq=False)
class Enrolled:
    atlas: Atlas
    stride: float
    """Metres per cycle."""
    correction: Singles
    """The weights (basis functions, VALUES) of what the silhouettes added to the atlas."""
    poses: list[Pose]
    """A few hulls, kept only to be drawn."""

    def uncorrected(self) -> "Enrolled":
        return replace(self, atlas=_corrected(self.atlas, -self.correction))


class _Course(NamedTuple):
    """Where the walker is in every frame that has a hull."""

    frames: NDArray[np.int64]
    phases: Floats
    places: Points
    headings: Points
    leans: Points


def enrol(walk: Walk) -> Enrolled:
    cycle = hull_cycle(walk.sequences, walk.volumes)
    fps = next((each.fps for each in walk.sequences if each.fps), USUAL_FPS)
    centres = dict(zip(cycle.frames.tolist(), map(_centre, cycle.volumes), strict=True))
    cameras = [each.camera for each in walk.sequences if each.camera]
    views: list[dict[int, tuple[Silhouette, complex]]] = [{} for _ in cameras]
    for frame in _moments(walk, cycle):
        seen = [clean(each.silhouettes.at(frame)) for each in walk.sequences if each.camera]
        with suppress(Unusable):
            if frame not in centres:
                volume = walk.volumes(frame) if walk.volumes else walker_hull(cameras, seen)
                if not is_person(volume):
                    continue
                centres[frame] = _centre(volume)
            for camera, silhouette, kept in zip(cameras, seen, views, strict=True):
                distance = abs(centres[frame] - complex(*camera.centre[:2]))
                if is_whole(silhouette, camera) and distance > NEAREST:
                    kept[frame] = silhouette, centres[frame]
        if sum(map(len, views)) >= _VIEWS:
            break

    course = _follow(centres, cycle, fps)
    start, end = np.interp(cycle.stride.keys[::2], course.frames, course.places)
    if abs(end - start) < _SHORTEST_STRIDE:
        raise Unusable("the walker stays in one place")
    poses = _poses(cycle, course)
    if _starts_on_the_right(poses):
        course = course._replace(phases=course.phases + 0.5)
        poses = _poses(cycle, course)

    sightings = [
        Sighting.of(camera, fps, kept) for camera, kept in zip(cameras, views, strict=True) if kept
    ]
    atlas = tabulate(poses)
    correction = _correction(atlas, sightings, course)
    return Enrolled(_corrected(atlas, correction), abs(end - start), correction, poses[::2])


def _moments(walk: Walk, cycle: HullCycle) -> list[int]:
    """Frames spread over the part of the walk around the cycle, however few of them are taken."""
    first, _, last = cycle.stride.keys
    frames = np.unique(
        np.concatenate([cycle.frames, *(s.silhouettes.frames for s in walk.sequences)])
    )
    frames = frames[
        np.abs(frames - (first + last) / 2) < (_CYCLES_EITHER_SIDE + 0.5) * (last - first)
    ]
    # Steps of the golden ratio cannot fall in with the walker's, as even ones can.
    shares = np.arange(1, _MOST_MOMENTS + 1) * (np.sqrt(5) - 1) / 2 % 1
    return list(dict.fromkeys(frames[(shares * len(frames)).astype(int)].tolist()))


def _centre(volume: Volume) -> complex:
    """The centre of mass, seen from above."""
    i, j, bottom, top = volume.runs.astype(float)
    middle = np.average(i + 1j * j, weights=top - bottom)
    return complex(*volume.origin[:2]) + volume.voxel * complex(middle)


def _follow(centres: dict[int, complex], cycle: HullCycle, fps: float) -> _Course:
    """Headings from a smooth curve through the centres, less the sway from foot to foot."""
    frames = np.array(sorted(centres))
    places = np.array([centres[frame] for frame in frames])
    first, middle, last = cycle.stride.keys
    cycles, within = np.divmod(frames - first, last - first)
    phases = cycles + np.interp(first + within, (first, middle, last), (0, 0.5, 1))
    value, slope, bend = splines(frames / fps)
    knots = value.shape[1]
    design = np.hstack([value, harmonics(phases, 3)[:, 1:]])
    prior = np.eye(knots + 2) * 0.5
    prior[:knots, :knots] = 2 * roughness(knots, 3) + 0.02 * roughness(knots, 2)
    curve = np.linalg.solve(design.T @ design + prior, design.T @ places)[:knots]
    return _Course(frames, phases, places, *heading_and_lean(slope @ curve, bend @ curve))


def _poses(cycle: HullCycle, course: _Course) -> list[Pose]:
    chosen = np.unique(cycle.stride.nearest(cycle.frames, np.arange(_POSES) / _POSES))
    rows = np.searchsorted(course.frames, cycle.frames[chosen])
    return [
        Pose(cycle.volumes[n], course.phases[row] % 1, course.places[row], course.headings[row])
        for n, row in zip(chosen, rows, strict=True)
    ]


def _starts_on_the_right(poses: list[Pose]) -> bool:
    """Whether it is the left leg that is ahead a quarter of the way through the cycle."""
    evidence = 0.0
    for pose in poses:
        legs = pose.volume.footprint(0.25 * pose.volume.bounds[1, 2]) @ (1, 1j) / pose.heading
        if len(legs):
            evidence += np.mean((legs - legs.mean()) ** 2).imag * np.sin(2 * np.pi * pose.phase)
    return evidence > 0


def _correction(atlas: Atlas, sightings: list[Sighting], course: _Course) -> Singles:
    """Ridge regression, value by value, of what the atlas gets wrong on the direction of view."""
    eyes, errors = [np.zeros((0, 3))], [np.zeros((0, VALUES), np.float32)]
    for sighting in sightings:
        rows = np.searchsorted(course.frames, sighting.frames)
        leans = course.leans[rows]
        eyes.append(sighting.eyes(sighting.ranges, course.headings[rows], leans))
        expected = Lookup(eyes[-1]).profiles(atlas, course.phases[rows])
        errors.append(sighting.profiles(sighting.ranges, leans) - expected)
    basis = _basis(*directions(np.concatenate(eyes)))
    normal = basis.mT @ basis + _RIDGE * np.eye(basis.shape[2])
    weights = np.linalg.solve(normal, basis.mT @ np.concatenate(errors).T[..., None])
    return weights[..., 0].T.astype(np.float32)


def _corrected(atlas: Atlas, weights: Singles) -> Atlas:
    azimuths = np.repeat(np.arange(AZIMUTHS) / AZIMUTHS, len(SLOPES))
    change = _basis(azimuths, np.tile(SLOPES, AZIMUTHS)[:, None])[0] @ weights
    corrected = atlas.copy()
    corrected[0] += np.rint(change / UNIT).astype(np.int16).reshape(atlas.shape[1:])
    return corrected


def _basis(azimuths: Floats, slopes: Floats) -> Floats:
    """(values, n, functions): waves around the walker, and those times the elevation.

    Each is scaled by how much of it is to be expected: a body looks much the same from opposite
    sides, so the odd orders are smaller.
    """
    orders = (np.arange(2 * _ORDERS + 1) + 1) // 2
    sizes = np.exp(-0.5 * (orders / 4) ** 2) / (1 + orders % 2)
    waves = harmonics(azimuths, len(orders)) * sizes
    tilted = waves * (np.arctan(slopes.T) - 0.4)[..., None]
    return np.concatenate([np.broadcast_to(waves, tilted.shape), tilted], axis=2)
