"""Masks with the faults of a learned segmenter: smooth outlines, lost hands and feet, merged legs.

The figure is drawn as the segmenter's confidence, which is blurred and then cut at a threshold.
"""

import cv2
import numpy as np
from numpy.random import Generator

from gaitbench.vision.camera import Camera
from gaitbench.vision.silhouettes import Silhouette

from .chance import normal
from .filming import Canvas, Scene, drift
from .movement import Floats, unit
from .outfit import Part
from .pose import PELVIS, SHANK
from .raster import SOLID

_SURE = 255
_BLUR = 0.02
"""Metres. A network sees each person in a box of one size, however near they are."""
_CELLS = (9, 4)
"""The threshold varies smoothly between this many places down and across the walker."""


class Segmenter:
    """One camera's film of a scene. `noise` multiplies every fault; 0 gives exact outlines."""

    def __init__(self, scene: Scene, camera: Camera, noise: float, random: Generator) -> None:
        frames, solid = scene.ellipsoids.shape[:2]
        self._canvas = Canvas(camera)
        shins, between = _between_the_legs(scene, camera, noise, random)
        self._ellipsoids = np.concatenate([scene.ellipsoids, shins], 1)
        confidence = np.column_stack([_confidence(scene, noise, random), between])
        pieces = np.vstack([np.column_stack([scene.pieces, scene.parts]), (solid, solid + 1, -1)])
        # A later piece covers an earlier one, so the doubtful ones go first.
        order = np.argsort(confidence, 1, kind="stable")
        self._pieces = pieces[order]
        self._effects = np.tile([0.0, 0.0, 0.0, SOLID], (frames, len(pieces), 1))
        self._effects[..., 0] = _SURE * np.take_along_axis(confidence, order, 1)

        distances = np.linalg.norm(scene.pose.origins[:, PELVIS] - camera.centre, axis=1)
        self._blurs = _BLUR * np.sqrt(noise) * camera.focal[0] / distances
        # Segmenters err on the generous side: by take, by place on the body, and by frame.
        errors = 0.04 * normal(random) + 0.05 * normal(random, *_CELLS) - 0.05
        errors = errors + 0.07 * normal(random, frames, *_CELLS)
        thresholds = (0.5 + np.sqrt(noise) * errors).clip(0.15, 0.85)
        self._thresholds = (_SURE * thresholds).astype(np.uint8)

    def __call__(self, frame: int) -> Silhouette:
        blur = self._blurs[frame]
        confidence, left, top = self._canvas.draw(
            self._ellipsoids[frame], self._pieces[frame], self._effects[frame], 2 + 2 * blur
        )
        if not (blur and confidence.size):
            return Silhouette.crop(confidence, left, top)
        reach = 2 * int(2 * blur + 1) + 1
        smooth = cv2.GaussianBlur(confidence, (reach, reach), blur)
        # The exact kind gives the same bytes on every processor.
        threshold = cv2.resize(
            self._thresholds[frame], confidence.shape[::-1], interpolation=cv2.INTER_LINEAR_EXACT
        )
        return Silhouette.crop(smooth > threshold, left, top)


def _confidence(scene: Scene, noise: float, random: Generator) -> Floats:
    """(frames, pieces), from 0 to 1. Hands and feet are doubted, the more as they move faster."""
    frames = len(scene.ellipsoids)
    confidence = np.ones((frames, len(scene.pieces)))
    for part, least in ((Part.HANDS, 0.25), (Part.SHOES, 0.1)):
        # The left one's pieces come first.
        for pieces in np.split(np.flatnonzero(scene.parts == part), 2):
            places = scene.ellipsoids[:, scene.pieces[pieces[-1], 1], :, 3]
            speed = np.linalg.norm(np.gradient(places, axis=0), axis=1) * scene.pose.fps
            mood = 0.1 * (normal(random) + drift(frames, 1, random)[:, 0] + normal(random, frames))
            doubt = least + 0.08 * speed + mood
            confidence[:, pieces] = (1 - noise * doubt).clip(0, 1)[:, None]
    return confidence


def _between_the_legs(
    scene: Scene, camera: Camera, noise: float, random: Generator
) -> tuple[Floats, Floats]:
    """An ellipsoid inside each leg, and the confidence in what lies between the two."""
    knees = scene.pose.origins[:, SHANK : SHANK + 2]
    axes = scene.pose.axes[:, SHANK : SHANK + 2]
    shins = np.concatenate([axes * (0.03, 0.03, 0.24), knees[..., None]], -1)
    sight = unit(knees.mean(1) - camera.centre)
    calves = knees - 0.24 * axes[..., 2]
    gaps = np.stack([knees[:, 0] - knees[:, 1], calves[:, 0] - calves[:, 1]])
    apart = np.linalg.norm(np.cross(gaps, sight), axis=-1).max(0)
    reach = 0.19 + 0.03 * (normal(random) + drift(len(knees), 1, random)[:, 0])
    return shins, (min(noise, 1) * (0.5 + (reach * np.sqrt(noise) - apart) / 0.15)).clip(0, 1)
