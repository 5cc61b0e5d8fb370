"""A volume as any calibrated camera sees it. For many views of walkers, `upright` is far faster."""

import numpy as np

from .camera import Camera
from .silhouettes import Silhouette
from .volume import Volume


def render(volume: Volume, camera: Camera) -> Silhouette:
    """The pixels whose centres lie in the box around some voxel's image."""
    points = volume.points()
    points = points[camera.sees(points)]
    if not len(points):
        return Silhouette(np.zeros((0, 0), bool))
    pixels = camera.project(points)
    # How far half a voxel along each axis moves a pixel, through any lens.
    nudges = 1e-3 * volume.voxel * np.eye(3)
    reach = sum(np.abs(camera.project(points + nudge) - pixels) for nudge in nudges) * 500
    first = np.clip(np.ceil(pixels - reach), 0, camera.size).astype(int)
    past = np.clip(np.ceil(pixels + reach), 0, camera.size).astype(int)

    # Each box marks its four corners, and two running sums fill it.
    corner = first.min(axis=0)
    (left, top), (right, bottom) = (first - corner).T, (past - corner).T
    shape = bottom.max() + 1, right.max() + 1
    marks = sum(
        sign * np.bincount(y * shape[1] + x, minlength=shape[0] * shape[1])
        for sign, x, y in ((1, left, top), (-1, right, top), (-1, left, bottom), (1, right, bottom))
    )
    covered = np.reshape(marks, shape).cumsum(axis=0).cumsum(axis=1) > 0
    return Silhouette.crop(covered, *corner.tolist())


def overlap(first: Silhouette, second: Silhouette) -> float:
    """Intersection over union; 0 if both are blank."""
    size = max(first.right, second.right), max(first.bottom, second.bottom)
    left, right = first.image(size), second.image(size)
    return int(np.sum(left & right)) / max(int(np.sum(left | right)), 1)
