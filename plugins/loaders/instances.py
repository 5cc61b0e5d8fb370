"""Masks that give each person a label of their own: finds the one who walks."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations

import cv2
import numpy as np

from gaitbench.vision.silhouettes import Silhouette

from .masks import MOST_LABELS, Image

Figures = dict[float, Silhouette]
"""Those of one frame, by label."""

_LAG = 3
"""Frames. Over a few, a walker's outline moves much further than a still one flickers."""


@dataclass
class _Track:
    label: float
    last: Silhouette
    frames: dict[int, Silhouette] = field(default_factory=dict)


def figures_in(image: Image, whole: Silhouette) -> Figures:
    """A picture with too many shades to be of labels is one figure."""
    if whole.blank:
        return {}
    crop = np.atleast_3d(image[whole.top : whole.bottom, whole.left : whole.right])
    colours = np.sum([crop[..., i][whole.mask] * 257.0**i for i in range(crop.shape[2])], axis=0)
    labels = colours[:1] if (colours == colours[0]).all() else np.unique(colours)
    if not 1 < len(labels) <= MOST_LABELS:
        return {float(labels[0]): whole}
    numbered = np.full(whole.mask.shape, -1)
    numbered[whole.mask] = np.searchsorted(labels, colours)
    return {
        float(label): Silhouette.crop(numbered == number, whole.left, whole.top)
        for number, label in enumerate(labels)
    }


def are_people(samples: list[Figures]) -> bool:
    """Whether labels are of people. A body's parts are short, and stay with each other."""
    tall = apart = 0
    for figures in (list(each.values()) for each in samples if len(each) > 1):
        height = max(f.bottom for f in figures) - min(f.top for f in figures)
        solid = [f for f in figures if len(f.mask) > 0.4 * height and _is_solid(f)]
        tall += sum(len(f.mask) > 0.75 * height for f in solid) > 1
        apart += any(
            max(a.left - b.right, b.left - a.right) > 0.3 * height
            for a, b in combinations(solid, 2)
        )
    return apart > 0 or 2 * tall > len(samples)


def walker(frames: Iterable[Figures]) -> dict[int, Silhouette]:
    """By position. Labels may change from frame to frame, so figures are followed by place."""
    tracks: list[_Track] = []
    for position, figures in enumerate(frames):
        likeness = {
            (number, label): _overlap(track.last, figure) + 0.25 * (track.label == label)
            for number, track in enumerate(tracks)
            for label, figure in figures.items()
        }
        owners: dict[float, int] = {}
        for (number, label), alike in sorted(likeness.items(), key=lambda pair: -pair[1]):
            if alike > 0 and label not in owners and number not in owners.values():
                owners[label] = number
        for label, figure in figures.items():
            if label not in owners:
                owners[label] = len(tracks)
                tracks.append(_Track(label, figure))
            track = tracks[owners[label]]
            track.label, track.last, track.frames[position] = label, figure, figure
    return max(tracks, key=_movement).frames


def _is_solid(figure: Silhouette) -> bool:
    """Mostly one piece that fills its box, unlike an outline or the shades of compression."""
    stats = cv2.connectedComponentsWithStats(figure.mask.view(np.uint8), connectivity=4)[2]
    areas = np.asarray(stats)[1:, cv2.CC_STAT_AREA]
    return bool(areas.max() > max(0.6 * areas.sum(), 0.15 * figure.mask.size))


def _overlap(a: Silhouette, b: Silhouette) -> float:
    """Of their boxes: intersection over union."""
    width = max(min(a.right, b.right) - max(a.left, b.left), 0)
    height = max(min(a.bottom, b.bottom) - max(a.top, b.top), 0)
    return width * height / (a.mask.size + b.mask.size - width * height)


def _movement(track: _Track) -> int:
    """The pixels that change. Limbs count, so someone on a treadmill walks too."""
    total = 0
    for position, a in track.frames.items():
        if (b := track.frames.get(position + _LAG)) is not None:
            left, top = min(a.left, b.left), min(a.top, b.top)
            size = max(a.right, b.right) - left, max(a.bottom, b.bottom) - top
            one, other = (
                Silhouette(f.mask, f.left - left, f.top - top).image(size) for f in (a, b)
            )
            total += int(np.count_nonzero(one != other))
    return total
