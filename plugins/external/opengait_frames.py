"""Silhouettes as OpenGait prepares them for its networks, pixel for pixel."""

import cv2
import numpy as np
from numpy.typing import NDArray

from gaitbench import Sequence, Unusable

Image = NDArray[np.uint8]

_LEAST_SUM = 10_000
"""A frame whose pixels add up to no more is dropped."""


def opengait_frames(sequence: Sequence, height: int, width: int) -> Image:
    """(frames, height, width). Nothing is cleaned, and frames that are aligned already stay so."""
    silhouettes = sequence.silhouettes
    is_aligned = silhouettes.fitted and silhouettes.size in ((height, height), (width, height))
    frames = []
    for image in map(sequence.picture, range(len(silhouettes))):
        if is_aligned and image.shape == silhouettes.size[::-1]:
            frames.append(_around(image, image.shape[1] // 2, width))
        elif (frame := _aligned(image, height, width)) is not None:
            frames.append(frame)
    if not any(frame.any() for frame in frames):
        raise Unusable("every frame is blank")
    return np.array(frames)


def _aligned(image: Image, height: int, width: int) -> Image | None:
    """Scaled to fill the height, and centred on the column that halves its mass."""
    if image.sum() <= _LEAST_SUM:
        return None
    rows = np.flatnonzero(image.any(axis=1))
    strip = image[rows[0] : rows[-1] + 1]
    # The whole width is scaled, because its rounding decides where each sample falls.
    size = max(int(height * (strip.shape[1] / len(strip))), 1), height
    scaled = np.asarray(cv2.resize(strip, size, interpolation=cv2.INTER_CUBIC), np.uint8)
    mass = scaled.sum(axis=0).cumsum()
    centre = int(np.argmax(2 * mass > mass[-1]))
    return _around(scaled, centre, width) if centre else None


def _around(image: Image, centre: int, width: int) -> Image:
    left = centre - width // 2 + width
    return np.pad(image, ((0, 0), (width, width)))[:, left : left + width]
