"""Silhouettes from the video of a fixed camera."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from gaitbench.vision.silhouettes import Silhouettes, Size

from . import frames, masks
from .finding import Source
from .masks import Image
from .subtraction import Background

_SAMPLES = 32
"""The background is the median of this many frames, or up to twice as many."""
_SAMPLE_BYTES = 2**27
"""Large pictures make do with fewer."""


def properties(source: Source) -> tuple[Size, float | None]:
    """The picture's size and the frame rate."""
    capture = _open(source)
    size = int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
    fps = capture.get(cv2.CAP_PROP_FPS)
    return size, round(fps, 3) if 1 <= fps < 1000 else None


def damage(source: Source, decoded: int) -> list[str]:
    """The video's name, if it has clearly fewer frames than it states, as half a copy does."""
    stated = int(_open(source).get(cv2.CAP_PROP_FRAME_COUNT))
    short = decoded < 0.9 * stated
    return [f"{source.path} (ends after {decoded:,} of {stated:,} frames)"] if short else []


def segment(source: Source) -> Silhouettes:
    """Every frame's walker. A video that is already of masks is read as masks."""
    samples, stride, count = list[Image](), 1, 0
    for count, picture in enumerate(_pictures(source), 1):
        frames.check_length(count, source.path)
        if (count - 1) % stride == 0:
            samples.append(picture)
        if len(samples) == 2 * min(_SAMPLES, max(_SAMPLE_BYTES // picture.nbytes, 8)):
            samples, stride = samples[::2], stride * 2
    if not samples:
        return frames.nothing(source.path)
    cut_out = masks.silhouette if _are_masks(samples) else Background(samples).subtract
    size = samples[0].shape[1], samples[0].shape[0]
    pictures = _pictures(source)
    silhouettes = Silhouettes(size, range(count), lambda _: cut_out(next(pictures)))
    silhouettes.packed()  # In order, as the pictures come.
    return silhouettes


def _open(source: Source) -> cv2.VideoCapture:
    return cv2.VideoCapture(str(source.tree.on_disk(source.path)), cv2.CAP_FFMPEG)


def _pictures(source: Source) -> Iterator[Image]:
    masks.check_pixels(math.prod(properties(source)[0]), source.path)
    capture = _open(source)
    while (result := capture.read())[0]:
        yield result[1]


def _are_masks(samples: list[Image]) -> bool:
    pixels = np.array([sample[::4, ::4] for sample in samples])
    return bool(np.mean((pixels < 24) | (pixels > 231)) > 0.98 and np.ptp(pixels) > 200)
