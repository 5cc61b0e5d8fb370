"""Where a walker stands on the floor, from one calibrated silhouette or from a volume."""

import math

import numpy as np

from .camera import Camera, Floats
from .errors import Unusable
from .silhouettes import Silhouette
from .volume import Volume

FOOT_SHARE = 0.11
"""The share of a person's height that counts as feet."""
SHIN_SHARE = 0.3
"""The share that lies below the knees."""
EDGE_DEPTH = 0.025
"""In metres at the walker: how far up from a silhouette's lowest point its edge reaches."""
EDGE_TO_MIDDLE = 0.1
"""In metres: about half the length of a foot, or half the width of two."""

_ENOUGH_PIXELS = 1500


def geometric_median(points: Floats) -> Floats:
    """The point whose distances to points (n, d) have the least sum, by Weiszfeld's iteration."""
    median: Floats = points.mean(axis=0)
    tolerance = 1e-4 * np.abs(points - median).max() + 1e-12
    for _ in range(200):
        weights = 1 / np.maximum(np.linalg.norm(points - median, axis=1), tolerance)
        previous, median = median, weights @ points / weights.sum()
        if np.abs(median - previous).max() < tolerance:
            break
    return median


def feet_from_above(volume: Volume) -> Floats:
    """The top view (n, 2) of a volume's lowest part, which it has even if its feet were lost."""
    if not len(volume):
        raise Unusable("the volume is empty")
    low, high = volume.bounds[:, 2]
    return volume.footprint(low + max(FOOT_SHARE * (high - low), volume.voxel))


def foot_of_volume(volume: Volume) -> Floats:
    """The geometric median of the top view of a volume's feet."""
    return geometric_median(feet_from_above(volume))


def foot_of_silhouette(silhouette: Silhouette, camera: Camera) -> Floats:
    """The same point from one view of a mid-stance, by equation 1.

    The lowest points show only the near edge of one foot. So they give the distance, to which half
    a foot is added, and the bearing is that of both shins, which a shadow hardly moves.
    Raises `Unusable` if the silhouette does not reach down to the floor.
    """
    if silhouette.blank:
        raise Unusable("the frame is blank")
    shins, eye = camera.rays(_shins(silhouette)), camera.centre
    # Lowest means most steeply below the camera, since a walker may lean in its picture.
    dips = np.arctan2(-shins[:, 2], np.hypot(shins[:, 0], shins[:, 1]))
    if not (eye[2] > 0 and np.median(dips) > 0):
        raise Unusable("the feet are not on the calibrated floor")
    rises = (dips.max() - dips) * eye[2] / np.sin(dips.max())
    lowest = rises < min(EDGE_DEPTH, eye[2] / 2)
    # They are a little above the floor, which from a low camera would put them far too distant.
    height = np.median(rises[lowest]) * np.cos(dips.max())
    edge = geometric_median(shins[lowest, :2] * (height - eye[2]) / shins[lowest, 2:])
    bearing = shins[:, :2].mean(axis=0)
    bearing /= np.linalg.norm(bearing)
    foot: Floats = eye[:2] + bearing * (edge @ bearing + EDGE_TO_MIDDLE)
    return foot


def _shins(silhouette: Silhouette) -> Floats:
    """Foreground pixels (n, 2), spread evenly below the knees."""
    band = silhouette.mask[-math.ceil(SHIN_SHARE * len(silhouette.mask)) :]
    pixels = np.argwhere(band)[::-1, ::-1]
    corner = float(silhouette.left), float(silhouette.bottom - len(band))
    shins: Floats = pixels[:: 1 + len(pixels) // _ENOUGH_PIXELS] + np.array(corner)
    return shins
