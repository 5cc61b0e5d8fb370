"""A hull without the corners that few cameras leave on it.

A level slice of a hull is made of polygons, and one of a body is made of rounded shapes inside
them. So each slice is rebuilt from the discs that fit in it, largest first, and a disc is used only
if some camera needs it to fill its silhouette. Corners and ghost limbs hide behind what is already
there, and are dropped. Where cameras look from all sides, almost every disc is needed.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from .camera import Floats
from .jit import kernel
from .volume import Volume

Bytes = NDArray[np.uint8]
Singles = NDArray[np.float32]
Runs = NDArray[np.int16]

_GAP = 0.06
"""In metres. A hole in any one mask bores through a hull, so gaps up to this high are closed."""
_LAYERS = 2
"""Voxels to a slice."""
_SLACK = 0.045
"""Metres of a silhouette's width that may go unfilled, if all cameras look along one line. It
falls in step with the widest angle from which none looks."""
_PULL = 0.15
"""How much of a disc's distance from the body's axis counts against its radius."""
_TRUNK, _FLATTEST = 0.12, 0.6
"""A disc of a greater radius, in metres, is the trunk. That is less deep than wide, so it is
flattened as far as the cameras allow, down to that radius or to this share of its own."""
_BINS = 2
"""Lines of sight to a voxel."""


def rounded(hull: Volume, eyes: Floats, heading: float) -> Volume:
    """The part of a hull that cameras at `eyes` (n, 3) need. The walker faces along `heading`."""
    if not len(hull) or not len(eyes):
        return hull
    runs, corner = _closed(hull), hull.runs[:2].min(axis=1) - 1
    runs[:2] -= corner[:, None]
    origin = hull.origin + hull.voxel * np.append(corner, 0)
    slices = np.zeros((runs[3].max() // _LAYERS + 1, *(runs[:2].max(axis=1) + 2)), np.uint8)
    _slice(runs, slices)
    # Each slice has a blank margin, so all can be measured as one picture.
    radii = cv2.distanceTransform(slices.reshape(-1, slices.shape[2]), cv2.DIST_L2, 5)

    axis = np.average(runs[:2], axis=1, weights=runs[3] - runs[2])
    sights = axis - (eyes[:, :2] - origin[:2]) / hull.voxel
    bearings = np.sort(np.arctan2(sights[:, 1], sights[:, 0]) % np.pi)
    slack = _SLACK / hull.voxel * np.diff(bearings, append=bearings[0] + np.pi).max() / np.pi
    sideways = max(np.max(np.sin(bearings - heading) ** 2), 1e-6)
    trunk = _TRUNK / hull.voxel, sideways, np.cos(heading), np.sin(heading)
    discs = np.zeros_like(slices)
    radii = np.asarray(radii, np.float32).reshape(slices.shape)
    _rebuild(radii, axis, sights, slack, np.array(trunk), discs)

    # A body changes little from slice to slice, so each takes the majority with its neighbours.
    discs[1:-1] = discs[:-2] + discs[1:-1] + discs[2:] >= 2
    kept = np.empty((4, np.sum(runs[3] - runs[2])), np.int16)
    count = _intersect(runs, discs, kept)
    return Volume(kept[:, :count].copy(), origin, hull.voxel) if count else hull


def _closed(hull: Volume) -> Runs:
    """The runs, with those of one column joined across small gaps."""
    i, j, bottom, top = runs = hull.runs[:, np.lexsort(hull.runs[2::-1])]
    joined = (i[1:] == i[:-1]) & (j[1:] == j[:-1]) & (bottom[1:] - top[:-1] <= _GAP / hull.voxel)
    return np.vstack(
        [runs[:3].compress(np.append(True, ~joined), axis=1), top[np.append(~joined, True)]]
    )


@kernel
def _slice(runs: Runs, slices: Bytes) -> None:
    for run in range(runs.shape[1]):
        for k in range(runs[2, run] // _LAYERS, (runs[3, run] - 1) // _LAYERS + 1):
            slices[k, runs[0, run], runs[1, run]] = 1


@kernel
def _rebuild(
    radii: Singles, axis: Floats, sights: Floats, slack: float, trunk: Floats, discs: Bytes
) -> None:
    """Paint each slice's needed discs. Lengths are in voxels; `sights` run from eyes to `axis`."""
    _, rows, columns = radii.shape
    centres, ranks = np.empty((rows * columns, 2), np.int64), np.empty(rows * columns, np.float32)
    # For each camera, how many of the lines of sight before each one already meet a disc.
    filled = np.empty((len(sights), 2 * _BINS * max(rows, columns) + 1), np.int16)
    spans = np.empty((len(sights), 2), np.int64)
    ranges = np.hypot(sights[:, 0], sights[:, 1])
    for k in range(len(radii)):
        count = _largest_discs(radii[k], axis, centres, ranks)
        filled[:] = 0
        for n in np.argsort(ranks[:count]):
            i, j = centres[n, 0], centres[n, 1]
            x, y, radius = i - axis[0], j - axis[1], radii[k, i, j]
            needed, last = False, filled.shape[1] - 1
            for eye in range(len(sights)):
                depth = ranges[eye] + (x * sights[eye, 0] + y * sights[eye, 1]) / ranges[eye]
                scale = _BINS * ranges[eye] / max(depth, 1.0)
                across = last / 2 + scale * (x * sights[eye, 1] - y * sights[eye, 0]) / ranges[eye]
                low = spans[eye, 0] = min(max(int(across - scale * (radius - 0.5)), 0), last)
                high = spans[eye, 1] = min(max(int(across + scale * (radius - 0.5)), 0), last)
                needed |= high - low - filled[eye, high] + filled[eye, low] > _BINS * slack
            if needed:
                for eye in range(len(sights)):
                    _fill(filled[eye], spans[eye, 0], spans[eye, 1])
                _paint(discs[k], i, j, radius, slack, trunk)


@kernel
def _largest_discs(radii: Singles, axis: Floats, centres: NDArray[np.int64], ranks: Singles) -> int:
    """List the discs that no neighbour's disc holds. The best has the lowest rank."""
    count = 0
    for i in range(1, radii.shape[0] - 1):
        for j in range(1, radii.shape[1] - 1):
            radius = radii[i, j]
            if not radius:
                continue
            beside = max(radii[i - 1, j], radii[i + 1, j], radii[i, j - 1], radii[i, j + 1])
            above = max(radii[i - 1, j - 1], radii[i - 1, j + 1])
            askew = max(above, radii[i + 1, j - 1], radii[i + 1, j + 1])
            # A disc one step away holds this one if its radius is greater by about that step.
            if beside < radius + 0.9 and askew < radius + 1.3:
                centres[count, 0], centres[count, 1] = i, j
                ranks[count] = _PULL * np.sqrt((i - axis[0]) ** 2 + (j - axis[1]) ** 2) - radius
                count += 1
    return count


@kernel
def _fill(filled: Runs, low: int, high: int) -> None:
    """Count the lines of sight from `low` up to `high` as met."""
    gained = high - low - filled[high] + filled[low]
    inside, after = filled[low : high + 1], filled[high + 1 :]
    before = inside[0]
    for line in range(len(inside)):
        inside[line] = before + line
    for line in range(len(after)):
        after[line] += gained


@kernel
def _paint(image: Bytes, i: int, j: int, radius: float, slack: float, trunk: Floats) -> None:
    """`trunk` is its least radius, the most of its depth that a camera sees, and its heading."""
    least, sideways, cos, sin = trunk[0], trunk[1], trunk[2], trunk[3]
    allowed = radius**2 - slack * (radius - slack / 4) / sideways
    squash = radius**2 / min(max(allowed, least**2, (_FLATTEST * radius) ** 2), radius**2) - 1
    reach = int(radius)
    for a in range(max(i - reach, 0), min(i + reach + 1, image.shape[0])):
        first = max(j - reach, 0)
        row = image[a, first : j + reach + 1]
        for b in range(len(row)):
            x, y = a - i, first + b - j
            row[b] |= x * x + y * y + squash * (x * cos + y * sin) ** 2 < radius**2 - 0.01


@kernel
def _intersect(runs: Runs, discs: Bytes, kept: Runs) -> int:
    """List the parts of the runs that lie in the discs. Returns the list's length."""
    count = 0
    for run in range(runs.shape[1]):
        i, j, was_inside = runs[0, run], runs[1, run], False
        for k in range(runs[2, run], runs[3, run] + 1):
            inside = k < runs[3, run] and discs[k // _LAYERS, i, j] > 0
            if inside and not was_inside:
                kept[0, count], kept[1, count], kept[2, count] = i, j, k
            if was_inside and not inside:
                kept[3, count] = k
                count += 1
            was_inside = inside
    return count
