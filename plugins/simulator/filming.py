"""Films a posed figure: what the cameras see, and how they draw it."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gaitbench.vision.camera import Camera

from . import raster
from .chance import chance, normal
from .figure import Figure
from .movement import Floats
from .pose import FOOT, Pose

_NO_OFFSETS = np.zeros(4, np.int64)
_NO_CAMOUFLAGE = np.zeros((0, 6))


@dataclass(frozen=True)
class Scene:
    """What all the cameras see of one walk."""

    pose: Pose
    ellipsoids: Floats
    pieces: NDArray[np.int64]
    parts: NDArray[np.int64]
    """The `Part` of each piece."""
    shades: Floats
    """Of each `Part`."""
    shadows: Floats
    """(frames, feet, 3, 4): flat ellipsoids on the floor."""

    @classmethod
    def of(cls, figure: Figure, pose: Pose, slope: float = 0.0) -> "Scene":
        feet = slice(FOOT, FOOT + 2)
        centres = pose.origins[:, feet] + 0.05 * pose.axes[:, feet, :, 0]
        floor = slope * centres[..., 0]
        # A foot's shadow fades as the foot rises.
        size = (1.5 - (centres[..., 2] - floor) / 0.15).clip(0.05, 1)[..., None]
        left = pose.axes[:, feet, :, 1]
        shadows = np.zeros((*floor.shape, 3, 4))
        shadows[..., 0] = 0.17 * size * np.cross(left, (0, 0, 1))
        shadows[..., 1] = 0.085 * size * left
        shadows[..., 2, :2] = slope * shadows[..., 0, :2]
        shadows[..., 2, 2] = 0.002
        shadows[..., 3] = np.dstack([centres[..., :2], floor])
        parts, shades = np.array(figure.parts, np.int64), np.array(figure.shades)
        return cls(pose, figure.posed(pose), figure.pieces, parts, shades, shadows)


class Canvas:
    """Draws into one camera's picture."""

    def __init__(self, camera: Camera) -> None:
        self._size, self._lens = camera.size, _lens(camera)
        self._view = np.column_stack([camera.R, camera.t])

    def draw(
        self,
        ellipsoids: Floats,
        pieces: NDArray[np.int64],
        effects: Floats,
        margin: float,
        offsets: NDArray[np.int64] = _NO_OFFSETS,
        camouflage: Floats = _NO_CAMOUFLAGE,
    ) -> tuple[raster.Bytes, int, int]:
        """A crop with `margin` pixels to spare, and its left and top. See `raster.fill`."""
        corners = np.empty((len(ellipsoids), 3, raster.CORNERS))
        raster.outline(ellipsoids, self._view, self._lens, corners)
        x0, y0, x1, y1 = raster.bounds(corners)
        left, top = max(0, int(x0 - margin)), max(0, int(y0 - margin))
        right, bottom = min(self._size[0], int(x1 + margin)), min(self._size[1], int(y1 + margin))
        mask = np.zeros((max(0, bottom - top), max(0, right - left)), np.uint8)
        if mask.size:
            raster.fill(corners, pieces, effects, camouflage, _grain(), offsets, left, top, mask)
        return mask, left, top


def drift(frames: int, count: int, random: Generator) -> Floats:
    """(frames, count): slow waves between -1 and 1, for faults that come and go."""
    turns = np.outer(np.arange(frames), random.uniform(0.01, 0.04, count))
    return np.sin(2 * np.pi * (turns + random.random(count)))


def miscalibrated(camera: Camera, error: float, random: Generator) -> Camera:
    """What a calibration says of a camera. At `error` 1 it is out by about a pixel."""
    twist = cv2.Rodrigues(normal(random, 3) * np.radians(0.04) * error)[0]
    R = np.asarray(twist, float) @ camera.R
    centre = camera.centre + normal(random, 3) * 0.002 * error
    K = camera.K.copy()
    K[[0, 1], [0, 1]] *= np.exp(0.001 * error * normal(random))
    return Camera(camera.size, K, R, -R @ centre, camera.dist)


def _lens(camera: Camera) -> Floats:
    """Far outside the picture a lens's polynomial folds back, so there it is held constant."""
    k1, k2 = camera.dist[:2]
    r2 = np.linspace(0, 9, 901)
    widest = r2[np.argmax(np.append(1 + r2[:-1] * (3 * k1 + 5 * k2 * r2[:-1]) <= 0, True))]
    return np.array([camera.K[0, 0], camera.K[1, 1], *camera.K[:2, 2], k1, k2, widest])


@cache
def _grain() -> raster.Grain:
    """Noise of unit variance that tiles, with features a few pixels across."""
    white = np.fft.fft2(chance("grain").standard_normal((raster.GRAIN, raster.GRAIN)))
    frequency = np.fft.fftfreq(raster.GRAIN) ** 2
    spread = -2 * np.pi**2 * (frequency + frequency[:, None])
    smooth = np.fft.ifft2(white * (np.exp(1.2**2 * spread) + 3 * np.exp(4**2 * spread))).real
    grain: raster.Grain = (smooth / smooth.std()).clip(-3, 3).astype(np.float32)
    return grain
