"""Enrolment: all that the cameras saw of one walk, straight or curved."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from gaitbench import Unusable, Walk
from gaitbench.vision.cleaning import clean
from gaitbench.vision.hulls import Miscalibrated, require_person, walker_hull
from gaitbench.vision.upright import render_upright
from gaitbench.vision.volume import Volume

from .sighting import Sighting
from .watching import LONGEST_SECONDS, Filmed, Frames, moments, scattered, watch

_CHECKS = 12
_SPECK = 16
"""Pixels: too few to show a person, however far off."""
_EYES = [(np.exp(2j * np.pi * n / 9), (1.2, 2.4, 4.0)[n % 3]) for n in range(9)]
"""The direction and the height from which volumes are rendered."""
_CLEARANCE = 2.5


def sightings_of(walk: Walk, fps: float, *, from_hulls: bool) -> list[Sighting]:
    """The silhouettes. Or renderings, of the volumes supplied with the walk or of its hulls."""
    frames = moments([each.silhouettes.frames for each in walk.sequences], fps)
    if walk.volumes:
        return _rendered(partial(_supplied, walk.volumes), frames, fps)
    filmed = [(each.camera, each.silhouettes) for each in walk.sequences if each.camera]
    if from_hulls:
        return _rendered(partial(_carved, filmed), frames, fps)
    # One hull shows that the cameras agree. Without it, a wrong calibration would pass in silence.
    next(_volumes(partial(_carved, filmed), scattered(frames), _CHECKS))
    return watch(filmed, fps)


def _carved(filmed: Filmed, frame: int) -> Volume:
    views = ((camera, clean(masks.at(frame))) for camera, masks in filmed)
    # A camera that sees only a speck would carve the walker away.
    seeing = {camera: seen for camera, seen in views if max(seen.mask.shape) > _SPECK}
    return walker_hull(list(seeing), list(seeing.values()))


def _supplied(volumes: Callable[[int], Volume], frame: int) -> Volume:
    if not len(volume := volumes(frame)):
        raise Unusable("the volumes are empty")
    return require_person(volume)


def _volumes(
    make: Callable[[int], Volume], frames: Frames, patience: float = np.inf
) -> Iterator[tuple[int, Volume]]:
    """The frames that have a person. With none, raises the commonest reason."""
    wrong: list[str] = []
    unseen, found = Unusable("it has no frames"), False
    for frame in frames.tolist():
        try:
            yield frame, make(frame)
            found = True
        except Miscalibrated as failure:
            wrong.append(str(failure))
        except Unusable as failure:
            unseen = failure
        if len(wrong) >= patience:
            break
    if not found:
        raise Miscalibrated(max(wrong, key=wrong.count)) if wrong else unseen


def _rendered(make: Callable[[int], Volume], frames: Frames, fps: float) -> list[Sighting]:
    """From a ring of eyes around the first few seconds of the walk."""
    volumes: dict[int, Volume] = {}
    for frame, volume in _volumes(make, frames):
        if frame > next(iter(volumes), frame) + LONGEST_SECONDS * fps:
            break
        volumes[frame] = volume
    targets = np.array([volume.bounds[:, :2].mean(axis=0) for volume in volumes.values()])
    places = targets @ (1, 1j)
    radius = np.abs(places - places.mean()).max() + _CLEARANCE
    sightings = []
    for direction, height in _EYES:
        at = places.mean() + radius * direction
        eye = np.array([at.real, at.imag, height])
        views = render_upright(list(volumes.values()), np.tile(eye, (len(places), 1)), targets)
        sightings.append(Sighting.of(eye, np.array(list(volumes)), places, views))
    return sightings
