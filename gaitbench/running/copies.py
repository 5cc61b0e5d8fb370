"""Finds sequences that are copies of each other, though trimmed, renumbered or saved again."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from ..vision.silhouettes import Silhouette, Silhouettes

_SAMPLES = 8
_MOMENTS_WITHIN = 0.15
"""Pixels. Compression roughens an outline, but hardly moves the means over it."""
_DIFFERING = 0.02
"""Of a frame's area. Two walks of one person differ several times as much."""


class _Frames(NamedTuple):
    silhouettes: Silhouettes
    positions: list[int]
    """Of those that are not blank."""
    moments: NDArray[np.float32]


def copies(walks: list[str], loads: list[Callable[[], Silhouettes]]) -> list[tuple[int, int]]:
    """Which pairs of one person's sequences, of different walks, share half of either's frames."""
    sequences = [_measured(load()) for load in loads]
    moments = np.concatenate([each.moments for each in sequences])
    owners = np.repeat(np.arange(len(sequences)), [len(each.positions) for each in sequences])
    positions = [position for each in sequences for position in each.positions]
    order = np.argsort(moments[:, 0])
    keys = moments[order, 0]

    pairs = set()
    for own, (silhouettes, usable, measures) in enumerate(sequences):
        if not usable:
            continue
        shared = np.zeros(len(sequences), int)
        for sample in ((np.arange(_SAMPLES) + 0.5) * len(usable) / _SAMPLES).astype(int):
            ends = np.searchsorted(keys, measures[sample, 0] + [-_MOMENTS_WITHIN, _MOMENTS_WITHIN])
            near = order[ends[0] : ends[1]]
            near = near[np.abs(moments[near] - measures[sample]).max(axis=1) <= _MOMENTS_WITHIN]
            frame, found = silhouettes[usable[sample]], set()
            for other, position in ((int(owners[i]), positions[i]) for i in near):
                is_open = other not in found and walks[other] != walks[own]
                if is_open and _alike(frame, sequences[other].silhouettes[position]):
                    found.add(other)
            shared[list(found)] += 1
        pairs |= {(own, int(other)) for other in np.flatnonzero(2 * shared >= _SAMPLES)}
    return sorted({(min(pair), max(pair)) for pair in pairs})


def _measured(silhouettes: Silhouettes) -> _Frames:
    """Each frame's centre, size and spread, in pixels."""
    positions, rows = [], []
    for position, frame in enumerate(silhouettes):
        if not frame.blank and (m := cv2.moments(frame.mask.view(np.uint8)))["m00"]:
            area = m["m00"]
            centre = frame.left + m["m10"] / area, frame.top + m["m01"] / area
            spread = (m["mu20"] / area) ** 0.5, (m["mu02"] / area) ** 0.5
            positions.append(position)
            rows.append((*centre, area**0.5 / 2, *spread))
    return _Frames(silhouettes, positions, np.array(rows, np.float32).reshape(-1, 5))


def _alike(one: Silhouette, other: Silhouette) -> bool:
    left, top = min(one.left, other.left), min(one.top, other.top)
    size = max(one.right, other.right) - left, max(one.bottom, other.bottom) - top
    a, b = (Silhouette(f.mask, f.left - left, f.top - top).image(size) for f in (one, other))
    return bool(np.count_nonzero(a != b) <= _DIFFERING * np.count_nonzero(a))
