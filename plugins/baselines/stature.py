"""A control that knows nothing of gait: height and width in metres, from one calibrated camera."""

from typing import ClassVar

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from gaitbench import Method, Sample, Sequence, Unusable
from gaitbench.vision.camera import Camera
from gaitbench.vision.cleaning import clean
from gaitbench.vision.silhouettes import Silhouette

Floats = NDArray[np.float64]

_MOST_FRAMES, _FEWEST_FRAMES = 60, 3
_HEIGHTS = (0.5, 2.6)
"""In metres. Anything else is a scrap of a walker, or a wrong calibration."""
_EDGE_TO_MIDDLE = 0.2
"""Metres from the near edge of the nearer foot to below the head, on average over a step."""
_HEAD_RADIUS = 0.1


class Stature(Method):
    """A method that does not beat this one has learned nothing from how people move."""

    needs_calibration: ClassVar[bool] = True
    late_parameters: ClassVar[frozenset[str]] = frozenset({"width_weight"})

    width_weight: float = Field(1.0, ge=0)
    """What a centimetre of width counts for, beside one of height. 0 leaves height alone."""

    def extract(self, sequence: Sequence) -> Floats:
        """The height and the mean width: each is the mean of the middle half of the frames'."""
        film, camera = sequence.silhouettes, sequence.camera
        assert camera is not None
        positions = np.linspace(0, len(film) - 1, min(len(film), _MOST_FRAMES)).round()
        walkers = (clean(film[int(position)]) for position in positions)
        sizes = [
            size
            for walker in walkers
            if not (walker.blank or walker.touches_border(film.size))
            and (size := _measure(walker, camera))
        ]
        if len(sizes) < _FEWEST_FRAMES:
            raise Unusable("too few frames show a whole person standing on the floor")
        quarter = len(sizes) // 4
        middle: Floats = np.sort(sizes, axis=0)[quarter : len(sizes) - quarter].mean(0)
        return middle

    def embed(self, sample: Sample[Floats], model: None) -> Floats:
        return sample.data * (1, self.width_weight)


def _measure(walker: Silhouette, camera: Camera) -> tuple[float, float] | None:
    """Height and mean width. Rays are used, not rows, so the camera may be steep or on its side."""
    outline = walker.convex_outline()
    moments = cv2.moments(walker.mask.astype(np.uint8), binaryImage=True)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    pixel = centre + np.array([(0, 0), (1, 0), (0, 1)])
    rays = camera.rays(np.vstack([pixel, outline]) + np.array([walker.left, walker.top]))
    # Each ray now advances one metre towards the walker, over the floor.
    rays /= (rays[:, :2] @ rays[0, :2])[:, None] / np.linalg.norm(rays[0, :2])
    (middle, across, down), slopes, eye = rays[:3], rays[3:, 2], camera.centre[2]
    if slopes.min() >= 0:
        return None
    distance = -eye / slopes.min() + _EDGE_TO_MIDDLE
    # A steep ray grazes the head beside its crown.
    top = slopes.max()
    height = eye + distance * top - _HEAD_RADIUS * (np.hypot(1, top) - 1)
    if not _HEIGHTS[0] < height < _HEIGHTS[1]:
        return None
    area = moments["m00"] * distance**2 * np.linalg.norm(np.cross(across - middle, down - middle))
    return float(height), float(area / height)
