"""Which way up a camera was mounted, and its pictures turned upright.

A walker is long from head to foot. The head's end has shoulders and keeps its shape, while the
legs' end changes with every step.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from .camera import Camera, Floats
from .cleaning import clean
from .lens import Pinhole
from .silhouettes import Silhouette, Silhouettes

_SAMPLES = 14
_ROWS = 32
_SMALLEST_WALKER = 24
_GRAIN = 0.002
"""A width, in heights, that means nothing."""
_SURELY_LYING, _LYING = 0.5, 0.2
"""Of one sequence, and of a camera's. A walker who leans by 45 degrees has 0."""
_SURELY_INVERTED = 1.3
_MOST_WITNESSES = 9


class Posture(NamedTuple):
    """How the walker lies in one sequence's pictures."""

    lying: float = 0.0
    """From -1 for a vertical line to 1 for a horizontal one. An upright walker has about -0.8."""
    head: float = 0.0
    """Above 0 if the head seems to be at the top or, lying, on the right. It is usually 1 to 2."""

    @property
    def likeliest_turns(self) -> int:
        """A guess, with no other sequence to go by. See `quarter_turns`."""
        if self.lying > _LYING:
            return 1 if self.head > 0 else 3
        return 2 if self.head < -_SURELY_INVERTED / _MOST_WITNESSES**0.5 else 0


def posture(silhouettes: Silhouettes) -> Posture:
    """From a few frames, spread out and not in step with the gait."""
    positions = np.unique((np.arange(_SAMPLES) * 0.6180339887 % 1 * len(silhouettes)).astype(int))
    walkers = [clean(silhouettes[int(at)]) for at in positions[: len(silhouettes)]]
    lengths = [max(each.mask.shape) for each in walkers]
    # With nobody in the picture, the largest piece is noise.
    least = max(_SMALLEST_WALKER, 0.3 * max(lengths, default=0))
    walkers = [each for each, length in zip(walkers, lengths, strict=True) if length >= least]
    whole = [each for each in walkers if not each.touches_border(silhouettes.size)]
    masks = [each.mask for each in (whole if 3 * len(whole) > len(walkers) else walkers)]
    if len(masks) < 4:
        return Posture()
    moments = [cv2.moments(mask.view(np.uint8)) for mask in masks]
    lying = float(np.median([(m["mu20"] - m["mu02"]) / (m["mu20"] + m["mu02"]) for m in moments]))

    widths = []
    for mask in map(np.rot90, masks) if lying > 0 else masks:
        rows = mask[((np.arange(_ROWS) + 0.5) * len(mask) / _ROWS).astype(int)]
        spans = rows.shape[1] - rows[:, ::-1].argmax(axis=1) - rows.argmax(axis=1)
        widths.append(np.array([rows.sum(axis=1), spans * rows.any(axis=1)]) / len(mask))
    usual = np.median(widths, axis=0)
    changes = np.median(np.abs(widths - usual).mean(axis=1), axis=0)
    if not changes.any():
        return Posture()
    return Posture(lying, _likeness(usual[0], changes) - _likeness(usual[0, ::-1], changes[::-1]))


def _likeness(widths: Floats, changes: Floats) -> float:
    """To a head, of the end where the rows start: it is steady, and narrower than the shoulders."""
    shoulders = (widths[6:9].mean() + _GRAIN) / (widths[2:5].mean() + _GRAIN)
    return float(np.log(max(shoulders, 1) / (changes[:8].mean() + _GRAIN)))


def quarter_turns(postures: Sequence[Posture], cameras: Sequence[Camera | None]) -> list[int]:
    """The anticlockwise quarter turns that stand each of one camera's sequences upright.

    A sequence that leaves room for doubt follows the others, and the calibration if there is one.
    """
    lying, heads = np.array(postures).T
    seen = heads != 0
    if not seen.any():
        return [0] * len(postures)
    sideways = np.where(np.abs(lying) > _SURELY_LYING, lying > 0, np.median(lying[seen]) > _LYING)
    # How far the world's up points to the picture's top, and to its right.
    ups = np.array([(-each.R[1, 2], each.R[0, 2]) if each else (0, 0) for each in cameras])
    turns = np.zeros(len(postures), int)
    for axis in (0, 1):
        witnesses = heads[seen & ((lying > 0) == axis)]
        if len(witnesses):
            belief = np.median(witnesses) * min(len(witnesses), _MOST_WITNESSES) ** 0.5
            belief += 2 * _SURELY_INVERTED * ups[:, axis]
            # Most cameras are upright, but one on its side may lie either way.
            usually = belief < (0 if axis else -_SURELY_INVERTED)
            is_sure = (np.abs(heads) > _SURELY_INVERTED) & ((lying > 0) == axis)
            own = axis + 2 * np.where(is_sure, heads < 0, usually)
            turns[sideways == axis] = own[sideways == axis]
    return [int(each) for each in turns]


def turn(silhouettes: Silhouettes, turns: int) -> Silhouettes:
    """The pictures turned anticlockwise by so many quarter turns."""
    if not turns:
        return silhouettes
    width, height = silhouettes.size

    def load(position: int) -> Silhouette:
        frame = silhouettes[position]
        margins = (frame.top, width - frame.right, height - frame.bottom, frame.left)
        mask = np.ascontiguousarray(np.rot90(frame.mask, turns))
        return frame if frame.blank else Silhouette(mask, margins[turns - 1], margins[turns])

    size = (height, width) if turns % 2 else (width, height)
    return Silhouettes(size, silhouettes.frames, load, fitted=silhouettes.fitted)


def turn_camera(camera: Camera, turns: int) -> Camera:
    """The calibration of pictures that `turn` has turned."""
    quarter = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]], float)
    for _ in range(turns):
        width, height = camera.size
        K = quarter @ camera.K @ quarter.T
        K[1, 2] += width - 1
        dist = camera.dist
        if isinstance(lens := camera.lens, Pinhole):
            k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4 = lens.terms[:12]
            x, y, z = quarter @ lens.tilt[2]
            tilts = np.arctan2(-y, z), np.arcsin(x)
            terms = np.array([k1, k2, -p2, p1, k3, k4, k5, k6, s3, s4, -s1, -s2, *tilts])
            # Tilts come in a fixed order, so the turned ones also roll the sensor a little.
            K = K @ quarter @ lens.tilt @ quarter.T @ np.linalg.inv(Pinhole(terms).tilt)
            dist = terms[: len(dist)]
        R, t = quarter @ camera.R, quarter @ camera.t
        camera = replace(camera, size=(height, width), K=K, R=R, t=t, dist=dist)
    return camera
