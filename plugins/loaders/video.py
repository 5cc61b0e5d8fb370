"""Silhouettes from the video of a fixed camera."""

import numpy as np

import gaitbench
from gaitbench.vision.camera import Floats
from gaitbench.vision.silhouettes import Silhouettes

from . import frames, masks
from .decoding import Video
from .finding import Source
from .masks import Image
from .subtraction import Background

_SAMPLES = 32
"""The background is the median of this many frames, or up to twice as many."""
_SAMPLE_BYTES = 2**27
"""Large pictures make do with fewer."""


def read(source: Source, span: tuple[int, int] | None = None) -> Silhouettes:
    """Numbered by their times, at the source's rate. `span` is a range of those numbers."""
    whole, times, damage = gaitbench.cached(_segment, source, stamp=source.stamp)
    ticks = whole.frames if times is None or not source.fps else times * source.fps
    numbers = np.floor(ticks + 0.5).astype(np.int64)
    frames.check_length(numbers[-1], source.path)
    # Of the pictures that get one number, the nearest in time is kept.
    order = np.argsort(np.abs(ticks - numbers), kind="stable")
    kept = order[np.unique(numbers[order], return_index=True)[1]]
    if span:
        kept = kept[slice(*np.searchsorted(numbers[kept], span))]
    silhouettes = Silhouettes(whole.size, numbers[kept], lambda at: whole[int(kept[at])])
    silhouettes.unreadable = damage
    return silhouettes


def _segment(source: Source) -> tuple[Silhouettes, Floats | None, list[str]]:
    """Every picture's walker and time, and any damage. A video of masks is read as masks."""
    video, samples, stride, count = Video(source), list[Image](), 1, 0
    for count, picture in enumerate(video, 1):
        frames.check_length(count, source.path)
        if (count - 1) % stride == 0:
            samples.append(picture)
        if len(samples) == 2 * min(_SAMPLES, max(_SAMPLE_BYTES // picture.nbytes, 8)):
            samples, stride = samples[::2], stride * 2
    if not samples:
        return frames.nothing(source.path), None, [source.path]
    cut_out = masks.silhouette if _are_masks(samples) else Background(samples).subtract
    size = samples[0].shape[1], samples[0].shape[0]
    pictures = iter(Video(source))
    silhouettes = Silhouettes(size, range(count), lambda _: cut_out(next(pictures)))
    silhouettes.packed()  # In order, as the pictures come.
    return silhouettes, video.times, video.damage


def _are_masks(samples: list[Image]) -> bool:
    pixels = np.array([sample[::4, ::4] for sample in samples])
    return bool(np.mean((pixels < 24) | (pixels > 231)) > 0.98 and np.ptp(pixels) > 200)
