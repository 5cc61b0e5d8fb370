"""How many frames each of a walk's calibrated cameras is out of step with the others.

Of the planes through two cameras, two just touch the walker, usually at the head and at a foot.
Both cameras see the same two planes, but only in frames of the same moment (Sinha and Pollefeys's
epipolar tangents). Walking moves the planes, so they disagree at any other lag.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .camera import Camera, Floats
from .cleaning import clean
from .rhythm import Ints
from .silhouettes import Silhouettes

Filmed = Sequence[tuple[Camera, Silhouettes]]

LONGEST_LAG = 60
"""In frames, between any two cameras."""

_MOST_FRAMES = 160
_FEWEST_FRAMES = 12
_CORNERS = 32
_GRAIN = 0.3
"""Pixels by which even a perfect outline is off."""
_LEAST_GAIN, _LEAST_PEAK = np.log(1.22), np.log(2.2)
"""How much better a camera must agree with each other one to be moved: than it does now, and than
it does at most lags."""


def lags(filmed: Filmed) -> list[int]:
    """What to add to each camera's frame numbers. The most cameras possible keep theirs."""
    if len(filmed) < 2 or not (frames := _middle(filmed)):
        return [0] * len(filmed)
    outlines = [_outlines(camera, masks, frames) for camera, masks in filmed]
    # gains[a, b, lag] is for adding that much more to b's numbers than to a's.
    gains = np.zeros((len(filmed), len(filmed), 2 * LONGEST_LAG + 1))
    for a, b in combinations(range(len(filmed)), 2):
        gains[a, b] = _gains(filmed[a][0], outlines[a], filmed[b][0], outlines[b])
        gains[b, a] = gains[a, b, ::-1]
    return [int(lag) for lag in _agreed(gains)]


def shift(silhouettes: Silhouettes, lag: int) -> Silhouettes:
    """The same frames, with `lag` added to their numbers."""
    frames = silhouettes.frames + lag
    return Silhouettes(silhouettes.size, frames, silhouettes.__getitem__, fitted=silhouettes.fitted)


def disagreement(filmed: Filmed) -> float | None:
    """In pixels, how far apart the cameras put the planes once in step. None if no two can say."""
    filmed = [(c, shift(masks, lag)) for (c, masks), lag in zip(filmed, lags(filmed), strict=True)]
    frames, misses = _middle(filmed), []
    seen = [(camera, _outlines(camera, masks, frames)) for camera, masks in filmed]
    for (one, rays), (other, other_rays) in combinations(seen, 2):
        apart = np.abs(np.subtract(*_planes(one, rays, other, other_rays)))
        misses += (apart[~np.isnan(apart)] * one.focal.mean()).tolist()
    return float(np.quantile(misses, 0.75)) if misses else None


def _middle(filmed: Filmed) -> range:
    """The frames around the middle of the walk."""
    numbers = [
        n for _, masks in filmed for n in masks.frames[::4].tolist() if not masks.at(n).blank
    ]
    if not numbers:
        return range(0)
    start = max(min(numbers), int(np.median(numbers)) - _MOST_FRAMES // 2)
    return range(start, min(start + _MOST_FRAMES, max(numbers) + 4))


def _outlines(camera: Camera, masks: Silhouettes, frames: range) -> Floats:
    """(frames, corners, 3): rays around the walker's convex hull. NaN where they are not whole."""
    angles = np.linspace(0, 2 * np.pi, _CORNERS, endpoint=False)
    directions = np.array([np.cos(angles), np.sin(angles)])
    corners = np.full((len(frames), _CORNERS, 2), np.nan)
    for row, frame in enumerate(frames):
        walker = clean(masks.at(frame))
        if max(walker.mask.shape) >= 24 and not walker.touches_border(masks.size):
            hull = walker.convex_outline()
            corners[row] = hull[(hull @ directions).argmax(axis=0)] + (walker.left, walker.top)
    rays = np.full((len(frames), _CORNERS, 3), np.nan)
    if (seen := ~np.isnan(corners[:, 0, 0])).any():
        rays[seen] = camera.rays(corners[seen].reshape(-1, 2)).reshape(-1, _CORNERS, 3)
    return rays


def _planes(one: Camera, rays: Floats, other: Camera, other_rays: Floats) -> Floats:
    """(2 cameras, 2 planes, frames): angles about the line between the cameras, or NaN."""
    baseline = other.centre - one.centre
    across = np.linalg.svd(baseline[None])[2][1:].T @ (1, 1j)
    angles = np.angle(np.array([rays, other_rays]) @ across * np.nansum(rays @ across).conjugate())
    planes = np.stack([angles.min(axis=2), angles.max(axis=2)], axis=1)
    # No plane only touches someone who is on that line.
    return np.where((np.diff(planes, axis=1) < 2.5) & baseline.any(), planes, np.nan)


def _gains(one: Camera, rays: Floats, other: Camera, other_rays: Floats) -> Floats:
    """At each lag, the logarithm of how much better two cameras agree than they usually do."""
    nothing = np.zeros(2 * LONGEST_LAG + 1)
    ours, theirs = _planes(one, rays, other, other_rays).astype(np.float32)
    padded = np.pad(ours, ((0, 0), (LONGEST_LAG, LONGEST_LAG)), constant_values=np.nan)
    misses = sliding_window_view(padded, len(rays), axis=1) - theirs[:, None]
    shared = np.count_nonzero(~np.isnan(misses[0]), axis=1)
    enough = shared >= max(_FEWEST_FRAMES, shared.max() / 2)
    # Unless no lag at all is scored too, cameras that share few frames seem to have one.
    enough[LONGEST_LAG] |= shared[LONGEST_LAG] >= 4
    if enough.sum() < 5:
        return nothing
    misses, counts = misses[:, enough], shared[enough]
    # An error of calibration moves the planes steadily. What is left over follows the steps.
    usual = np.nansum(misses, axis=2, keepdims=True) / counts[:, None]
    sizes = np.nansum(np.abs(misses - usual), axis=2) / counts + 0.25 * np.abs(usual[..., 0])
    costs = np.log(sizes + _GRAIN / one.focal.mean() + _GRAIN / other.focal.mean()).mean(axis=0)
    nothing[enough] = np.median(costs) - costs
    return nothing


def _agreed(gains: Floats) -> Ints:
    """The lags at which the cameras agree best, if that is clearly better than at none."""
    count, tried = len(gains), np.arange(-LONGEST_LAG, LONGEST_LAG + 1)
    partners = np.count_nonzero(gains.any(axis=2), axis=1)

    def totals(camera: int, found: Ints, others: list[int]) -> Floats:
        places = (tried - found[others, None]).clip(-LONGEST_LAG, LONGEST_LAG)
        return np.asarray(np.take_along_axis(gains[others, camera], places + LONGEST_LAG, 1).sum(0))

    # Cameras join one at a time, the surest first. Then each is fitted to all the others.
    found, placed = np.zeros(count, np.int64), [int(gains.max(axis=2).sum(axis=1).argmax())]
    while waiting := [camera for camera in range(count) if camera not in placed]:
        best = max(waiting, key=lambda camera: totals(camera, found, placed).max())
        found[best] = tried[totals(best, found, placed).argmax()]
        placed.append(best)
    for camera in placed:
        found[camera] = tried[totals(camera, found, placed).argmax()]
    if not (judged := partners > 0).any():
        return np.zeros(count, np.int64)
    found[judged] -= max(found[judged], key=list(found[judged]).count)
    found[~judged] = 0
    for camera in reversed(placed):
        own = totals(camera, found, placed)
        at = int(found[camera].clip(-LONGEST_LAG, LONGEST_LAG)) + LONGEST_LAG
        gain, witnesses = own[at] - own[LONGEST_LAG], partners[camera]
        # A single partner, with no third camera to confirm it, must be surer.
        if gain < _LEAST_GAIN * (witnesses + 1) or own[at] < _LEAST_PEAK * witnesses:
            found[camera] = 0
    return found
