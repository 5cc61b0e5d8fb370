"""Masks with the faults of background subtraction."""

import numpy as np
from numpy.random import Generator

from gaitbench.vision.camera import Camera
from gaitbench.vision.silhouettes import Silhouette

from .chance import normal
from .filming import Canvas, Scene, drift
from .movement import Floats
from .raster import GRAIN, SOLID

_HOLES, _SPECKS = 3, 2
_WIDTHS, _HEIGHTS = (0.4, 2.0), (0.06, 0.4)
"""Of a stretch of background, in metres, as it appears beside a walker in the middle."""
_LIKENESS = 0.05
"""The difference of shades at which half of a garment is lost."""


def background(camera: Camera, clutter: float, random: Generator) -> Floats:
    """Rails, doors and hedges: rows of left, top, right and bottom in the picture, and a shade.

    Together they are `clutter` times as large as the picture.
    """
    scale = camera.focal[0] / np.linalg.norm(camera.centre - (0, 0, 0.9))
    mean = scale * np.mean([_WIDTHS, _HEIGHTS], 1)
    count = round(clutter * np.prod((camera.size + mean) / mean))
    least, most = np.transpose([_WIDTHS, _HEIGHTS])
    sizes = scale * random.uniform(least, most, (count, 2))
    middles = random.uniform(-mean / 2, camera.size + mean / 2, (count, 2))
    return np.column_stack([middles - sizes / 2, middles + sizes / 2, random.random(count)])


class Subtraction:
    """One camera's film of a scene. `noise` multiplies every fault; 0 gives exact outlines."""

    def __init__(
        self, scene: Scene, camera: Camera, behind: Floats, noise: float, random: Generator
    ) -> None:
        frames, solid = scene.ellipsoids.shape[:2]
        self._body, self._canvas = scene.ellipsoids, Canvas(camera)
        self._faults, levels = _faults(scene, noise, random)
        extra = solid + np.arange(levels.shape[1])
        self._pieces = np.block(
            [[scene.pieces, scene.parts[:, None]], [np.column_stack([extra, extra, -extra])]]
        )

        # The threshold of each take makes its silhouettes a little fat or thin.
        growth, ragged = 0.35 * noise * float(normal(random)), 0.6 * noise
        body = len(scene.pieces)
        self._effects = np.tile([1.0, growth, ragged, SOLID], (frames, len(self._pieces), 1))
        self._effects[:, body:, 3] = levels
        self._effects[:, body:, 1] = 0
        self._effects[:, len(self._pieces) - _HOLES :, 0] = 0
        self._margin = 2 + abs(growth) + 5 * ragged
        self._offsets = random.integers(GRAIN, size=(frames, 4))
        self._offsets[:, :2] = self._offsets[0, :2]
        self._camouflage = _camouflage(scene, behind, noise, random)

    def __call__(self, frame: int) -> Silhouette:
        mask, left, top = self._canvas.draw(
            np.concatenate([self._body[frame], self._faults[frame]]),
            self._pieces,
            self._effects[frame],
            self._margin,
            self._offsets[frame],
            self._camouflage,
        )
        return Silhouette.crop(mask, left, top)


def _camouflage(scene: Scene, behind: Floats, noise: float, random: Generator) -> Floats:
    """Where a part of the walker has the shade of what is behind it, as `raster.fill` takes it."""
    # The light is not quite the same from one walk to the next.
    shades = scene.shades + 0.3 * _LIKENESS * normal(random, len(scene.shades))
    # Shades lie on a circle, so that none is safer than another.
    contrast = np.abs((shades[:, None] - behind[:, 4] + 0.5) % 1 - 0.5)
    limit = _LIKENESS * noise
    parts, stretches = np.nonzero(contrast < 1.6 * limit)
    levels = 3 * (1 - contrast[parts, stretches] / limit)
    return np.column_stack([behind[stretches, :4], parts, levels])


def _faults(scene: Scene, noise: float, random: Generator) -> tuple[Floats, Floats]:
    """Shadows, specks and holes, in that order, as ellipsoids and the grain needed to show each."""
    frames, solid = scene.ellipsoids.shape[:2]
    shadows = scene.shadows.copy()
    shadows[..., :2, 3] += normal(random, 2) * 0.025
    specks = np.zeros((frames, _SPECKS, 3, 4))
    specks[..., :3] = np.eye(3) * random.uniform(0.005, 0.025, (frames, _SPECKS, 1, 3))
    specks[..., 3] = scene.pose.origins[:, :1] + random.uniform(-0.45, 0.45, (frames, _SPECKS, 3))
    # A hole is a patch of the walker that has the colour of the background for a while.
    holes = np.zeros((frames, _HOLES, 3, 4))
    holes[..., :3] = np.eye(3) * random.uniform(0.03, 0.07, (_HOLES, 1, 3))
    spot = np.column_stack([random.uniform(-0.6, 0.6, (_HOLES, 3)), np.ones(_HOLES)])
    hosts = scene.ellipsoids[:, random.integers(solid, size=_HOLES)]
    holes[..., 3] = np.einsum("fhij,hj->fhi", hosts, spot)

    levels = [
        0.6 + 0.7 * normal(random) + 0.6 * drift(frames, 2, random),
        np.where(random.random((frames, _SPECKS)) < 0.08 * noise, 0.0, 99),
        2.0 + 0.5 * normal(random, _HOLES) + 0.9 * drift(frames, _HOLES, random),
    ]
    easing = np.log2(noise) * 0.7 if noise else -99
    return np.concatenate([shadows, specks, holes], 1), np.hstack(levels) - easing
