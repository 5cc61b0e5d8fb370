"""Cuts videos into the walker's passes across the picture."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

import gaitbench
from gaitbench import GaitbenchError
from gaitbench.vision.camera import Floats
from gaitbench.vision.cleaning import clean
from gaitbench.vision.frame_rate import estimate
from gaitbench.vision.silhouettes import Silhouette, Size

from .entries import Entry
from .loading import load


class Pass(NamedTuple):
    start: int
    stop: int
    direction: str
    """`left`, `right`, `towards` or `away`, or `none` for walking on the spot."""


def split_videos(entries: list[Entry], as_walks: bool, notes: list[str]) -> list[Entry]:
    """An entry for each pass. They stay one walk, and so are never compared, unless `as_walks`."""
    # Calibrated cameras film one stretch of time together, which volumes need whole.
    videos = [entry for entry in entries if entry.is_video and entry.calibration is None]
    cameras = Counter(entry.walk for entry in entries)
    for entry in videos:
        if as_walks and cameras[entry.walk] > 1:
            raise GaitbenchError(
                f"Several cameras filmed the walk in {entry.source.path}, and their passes "
                "cannot be paired, so a probe could meet itself. Leave out dataset.passes."
            )
    found = gaitbench.cached_each(
        _find_passes,
        videos,
        stamp=lambda video: f"{video.source.stamp} {video.number('fps')}",
        label=lambda video: video.source.path,
    )
    split = [entry for entry in entries if not entry.is_video or entry.calibration]
    for entry, passes in zip(videos, found, strict=True):
        split += _split(entry, passes, as_walks)
    if len(split) > len(entries):
        notes.append(
            "Passes of one video count as independent walks, as asked. They share clothes, "
            "light and background, which flatters every method."
            if as_walks
            else "Videos were split into passes. Those of one video are never compared."
        )
    return split


def _split(entry: Entry, passes: list[Pass], as_walks: bool) -> list[Entry]:
    labels, split = entry.labels, []
    for number, (start, stop, direction) in enumerate(passes, 1):
        own = {"view": labels["camera"], "direction": direction} | labels | {"pass": str(number)}
        if len(passes) > 1:
            renamed = "walk" if as_walks else "camera"
            own[renamed] = f"{labels[renamed]} pass {number}"
            own["synchronised"] = "false"
        split.append(replace(entry, labels=own, span=(start, stop)))
    return split or [entry]


def _find_passes(video: Entry) -> list[Pass]:
    """The stretches in which the walker is in the picture and keeps one direction."""
    silhouettes = load(video.source)
    if not (second := video.number("fps") or estimate([silhouettes])):
        return []
    seen = np.array([_whereabouts(clean(raw), silhouettes.size) for raw in silhouettes])
    # A row for every frame number: a picture lasts until the next, or for half a second.
    numbers = np.arange(silhouettes.frames[-1] + 1)
    shown = np.searchsorted(silhouettes.frames, numbers, side="right") - 1
    seen = seen[shown] * (numbers - silhouettes.frames[shown] < second / 2)[:, None]
    if not seen[:, 1].any():
        return []
    present = np.flatnonzero(seen[:, 1] > 0.3 * np.percentile(seen[seen[:, 1] > 0, 1], 90))
    passes = []
    for visit in np.split(present, np.flatnonzero(np.diff(present) > 0.3 * second) + 1):
        column, height, whole = seen[visit].T
        # Progress in body heights: across the picture, or else along the line of sight.
        progress, names = column / np.median(height), ("left", "right")
        depth = 3 * np.log(_steady(height, second))
        if np.ptp(progress) < 0.8 and np.ptp(depth) > np.ptp(progress):
            progress, names = depth, ("away", "towards")
        turns = _turns(_steady(progress, second))
        for start, stop in pairwise([0, *turns, len(visit)]):
            if whole[start:stop].sum() >= 0.6 * second or stop - start >= 2 * second:
                moved = progress[stop - 1] - progress[start]
                direction = names[int(moved > 0)] if abs(moved) > 0.3 else "none"
                passes.append(Pass(int(visit[start]), int(visit[stop - 1]) + 1, direction))
    return passes


def _whereabouts(walker: Silhouette, size: Size) -> tuple[float, int, bool]:
    if walker.blank:
        return 0, 0, False
    whole = walker.left > 0 and walker.right < size[0]
    return (walker.left + walker.right) / 2, len(walker.mask), whole


def _steady(values: Floats, second: float) -> Floats:
    from scipy.ndimage import median_filter

    return np.asarray(median_filter(values, int(second / 2) | 1, mode="nearest"))


def _turns(progress: Floats) -> list[int]:
    """Where the walker turns back, having gone and then going half a body height at least."""
    from scipy.signal import find_peaks

    return sorted(
        int(at) for sign in (1, -1) for at in find_peaks(sign * progress, prominence=0.5)[0]
    )
