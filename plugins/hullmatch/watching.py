"""Chooses the frames of a walk that are worth measuring, from one camera or several."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from gaitbench.vision.camera import Camera
from gaitbench.vision.cleaning import clean
from gaitbench.vision.silhouettes import Silhouette, Silhouettes
from gaitbench.vision.upright import NEAREST, warp_upright

from .sighting import Sighting

Frames = NDArray[np.int64]
Filmed = Sequence[tuple[Camera, Silhouettes]]

FOOT_REACH = 0.2
"""About how much nearer the camera than the walker their nearest foot is, in metres."""
LONGEST_SECONDS = 10.0
"""The most of a recording that is used."""

_ENOUGH_FPS = 10
_MOST_FROM_ONE_CAMERA, _MOST_IN_ALL = 64, 192
_FEWEST_FROM_ONE_CAMERA = 4
_FARTHEST = 200.0
_GOLDEN = (np.sqrt(5) - 1) / 2


def watch(filmed: Filmed, fps: float) -> list[Sighting]:
    """What each camera saw of the whole walker, in the same few seconds."""
    frames = moments([masks.frames for _, masks in filmed], fps)
    if len(frames) and np.ptp(frames) > LONGEST_SECONDS * fps:
        frames = _busiest(filmed, frames, fps)
    quota = min(_MOST_FROM_ONE_CAMERA, -(-_MOST_IN_ALL // len(filmed)))
    sightings = []
    for n, (camera, masks) in enumerate(filmed):
        found = sorted(islice(_whole(camera, masks, scattered(frames, n / len(filmed))), quota))
        if len(found) >= _FEWEST_FROM_ONE_CAMERA:
            numbers, places, silhouettes = zip(*found, strict=True)
            views = [
                warp_upright(seen, camera, (place.real, place.imag))
                for seen, place in zip(silhouettes, places, strict=True)
            ]
            sightings.append(Sighting.of(camera.centre, *map(np.array, (numbers, places, views))))
    return sightings


def moments(numbers: Sequence[Frames], fps: float) -> Frames:
    """The frames that any camera has, thinned to between 10 and 20 a second."""
    frames = np.unique(np.concatenate([np.zeros(0, np.int64), *numbers]))
    _, firsts = np.unique(frames // max(1, int(fps / _ENOUGH_FPS + 0.1)), return_index=True)
    return frames[firsts]


def scattered(frames: Frames, start: float = 0.5) -> Frames:
    """In an order whose first few, however many, are spread out and not in step with the gait."""
    return frames[np.argsort((np.arange(len(frames)) * _GOLDEN + start) % 1)]


def _busiest(filmed: Filmed, frames: Frames, fps: float) -> Frames:
    """The stretch of a long recording in which the cameras see the most walking."""
    _, firsts = np.unique(frames // fps, return_index=True)
    seconds, activity = frames[firsts], np.zeros(len(firsts))
    for camera, masks in filmed:
        places = {frame: place for frame, place, _ in _whole(camera, masks, seconds)}
        steps = np.abs(np.diff(list(places.values())))
        activity[np.searchsorted(seconds, list(places)[:-1])] += 0.01 + steps.clip(0, 0.8)
    totals = np.append(0, activity.cumsum())
    stops = np.searchsorted(seconds, seconds + LONGEST_SECONDS * fps)
    start = seconds[np.argmax(totals[stops] - totals[:-1])]
    return frames.compress((start <= frames) & (frames < start + LONGEST_SECONDS * fps))


def _whole(
    camera: Camera, masks: Silhouettes, frames: Frames
) -> Iterator[tuple[int, complex, Silhouette]]:
    """Those of the frames that show all of someone on the floor, with about where they stand."""
    for frame in frames.tolist():
        seen = clean(masks.at(frame))
        if not (seen.blank or seen.touches_border(camera.size)):
            place = _rough_place(seen, camera)
            if place is not None:
                yield frame, place, seen


def _rough_place(silhouette: Silhouette, camera: Camera) -> complex | None:
    """Where a silhouette stands, going by its lowest point; None if too near or off the floor."""
    rows, columns = np.nonzero(silhouette.mask)
    some = slice(None, None, len(rows) // 200 + 1)
    pixels = np.column_stack([columns[some] + silhouette.left, rows[some] + silhouette.top])
    x, y, z = camera.rays(pixels).T
    bearing = np.sign(np.sign(x + 1j * y).sum())
    fall = -np.min(z / ((x + 1j * y) / bearing).real)
    if not (fall > 0 and NEAREST < (distance := camera.centre[2] / fall + FOOT_REACH) < _FARTHEST):
        return None
    return complex(*camera.centre[:2]) + complex(distance * bearing)
