"""A walker's visual hull in one frame, carved around wherever the cameras see them."""

from collections.abc import Sequence

import numpy as np

from .camera import Camera, Floats, meeting_point
from .carving import carve
from .errors import Unusable
from .silhouettes import Silhouette
from .volume import Volume

VOXEL = 0.01
STATURES = (0.8, 2.3)
"""The heights, in metres, between which something can be a person."""

_REACH = 0.96
_SMALLEST_BODY = 0.008
_HIGHEST_FEET = 0.2


class Miscalibrated(Unusable):
    """The silhouettes and their cameras do not add up to a person standing on the floor."""


def walker_hull(
    cameras: Sequence[Camera],
    silhouettes: Sequence[Silhouette],
    near: Floats | None = None,
    dissenters: int = 1,
) -> Volume:
    """The hull, at 1 cm, of simultaneous cleaned silhouettes.

    `near` saves looking for the walker, if their x and y are known to within 30 cm.
    `dissenters` is as for `carve`.
    Raises `Unusable` if fewer than two cameras see them, and `Miscalibrated`, with the likely
    cause, if the hull is not a person.
    """
    views = [view for view in zip(cameras, silhouettes, strict=True) if not view[1].blank]
    if len(views) < 2:
        raise Unusable("never seen by two cameras at once")
    if not all(np.isfinite([*camera.K, *camera.R, camera.t]).all() for camera, _ in views):
        raise Miscalibrated("a calibration holds NaN or infinity")
    x, y = np.round((_locate(views)[0] if near is None else near)[:2] / VOXEL) * VOXEL
    box = (x - _REACH, y - _REACH, 0), (x + _REACH, y + _REACH, STATURES[1] + 0.1)
    hull = carve(cameras, silhouettes, box, VOXEL, dissenters=dissenters)
    if not is_person(hull):
        raise Miscalibrated(f"no person can be carved: {_likely_cause(views)}")
    return hull


def require_person(supplied: Volume) -> Volume:
    """A data set's own volume. Raises `Miscalibrated` unless it could be a person."""
    if not is_person(supplied):
        raise Miscalibrated(
            "the volumes are not of a person on the floor. Are they in metres, with z up?"
        )
    return supplied


def is_person(volume: Volume) -> bool:
    """Whether a volume could be a whole person, standing on the floor."""
    if not (len(volume) * volume.voxel**3 >= _SMALLEST_BODY and np.isfinite(volume.bounds).all()):
        return False
    low, high = volume.bounds[:, 2]
    return bool(abs(low) < _HIGHEST_FEET and STATURES[0] < high < STATURES[1])


def _locate(views: list[tuple[Camera, Silhouette]]) -> tuple[Floats, Floats]:
    """Where the lines of sight to the silhouettes' middles meet, and how far each misses."""
    rays = [
        camera.rays([((seen.left + seen.right) / 2, (seen.top + seen.bottom) / 2)])[0]
        for camera, seen in views
    ]
    return meeting_point(np.array([camera.centre for camera, _ in views]), np.array(rays))


def _likely_cause(views: list[tuple[Camera, Silhouette]]) -> str:
    middle, misses = _locate(views)
    depths = np.array([(camera.R @ middle + camera.t)[2] for camera, _ in views])
    sizes = np.array([max(seen.mask.shape) / camera.focal.max() for camera, seen in views])
    stature = float(np.median(depths * sizes))
    if np.mean((misses > 0.25 * stature) | (depths < 0)) > 0.25:
        return (
            "the cameras' lines of sight do not meet. Are R and t camera-to-world rather than "
            "world-to-camera, are the cameras' names swapped, or are the frames not simultaneous?"
        )
    if not 0.5 < stature < 3:
        return f"the walker would be {stature:,.4g} m tall. Is the calibration in another unit?"
    return (
        f"the walker's middle would be {middle[2]:.2f} m above the floor. Is another axis up, "
        "is the floor not at height 0, are R and t camera-to-world, or are frames not simultaneous?"
    )
