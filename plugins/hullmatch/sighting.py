"""What one calibrated camera saw, ready to be measured wherever the walker proves to be."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gaitbench import Sequence, Unusable
from gaitbench.vision.camera import Camera, Floats
from gaitbench.vision.cleaning import clean
from gaitbench.vision.rhythm import USUAL_FPS
from gaitbench.vision.silhouettes import Silhouette
from gaitbench.vision.upright import NEAREST, warp_upright

from .curves import Points
from .profiles import Singles, profiles, row_moments, row_rises

MASS_HEIGHT = 0.95
"""About how high an adult's centre of mass is, in metres."""
FOOT_REACH = 0.2
"""About how much nearer the camera than the walker their nearest foot is, in metres."""

_ENOUGH_FPS = 15
_FEWEST_FRAMES, _MOST_FRAMES = 8, 40
_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.7, 6.0
_SHORTEST_WALK = 0.5


@dataclass(frozen=True, eq=False)
class Sighting:
    """Frames that show all of a walker, as the row moments of upright views from `eye`."""

    eye: Floats
    frames: NDArray[np.int64]
    times: Floats
    ranges: Floats
    """Roughly how far over the floor the walker is."""
    bearings: Points
    """The direction to the middle of each silhouette."""
    rises: Floats
    moments: Singles

    @classmethod
    def of(cls, camera: Camera, fps: float, frames: dict[int, tuple[Silhouette, complex]]) -> Self:
        """From each frame's cleaned silhouette, and roughly where it stands."""
        numbers = np.array(list(frames))
        places = np.array([place for _, place in frames.values()])
        targets = np.column_stack([places.real, places.imag])
        views = [warp_upright(seen, camera, (at.real, at.imag)) for seen, at in frames.values()]
        moments = row_moments(np.array(views))
        rises = np.array([row_rises(camera.centre, target) for target in targets])
        area, first, _ = moments.sum(axis=2).T
        right = first / np.maximum(area, 1) * (rises[:, 1] - rises[:, 0])
        aims = places - complex(*camera.centre[:2])
        bearings = np.sign(aims * (1 - 1j * right))
        return cls(camera.centre, numbers, numbers / fps, np.abs(aims), bearings, rises, moments)

    def places(self, ranges: Floats) -> Points:
        return complex(*self.eye[:2]) + ranges * self.bearings

    def profiles(self, ranges: Floats, leans: Points) -> Singles:
        """The walker's profiles, stood upright, if they are so far off and lean so."""
        relative = (leans / self.bearings)[:, None]
        away, left = relative.real, relative.imag
        feet = ranges[:, None] - MASS_HEIGHT * away
        upward = np.sqrt(1 - np.abs(relative) ** 2)
        heights = (self.eye[2] + self.rises * feet) / np.maximum(upward - self.rises * away, 0.1)
        pixels = (feet + away * heights) * (self.rises[:, 1:2] - self.rises[:, :1])
        return profiles(self.moments, heights, pixels, -left * heights)

    def eyes(self, ranges: Floats, headings: Points, leans: Points) -> Floats:
        """The camera (n, 3) as seen from the walker's feet: ahead, to the left and up the body."""
        level = (MASS_HEIGHT * leans - ranges * self.bearings) / headings
        roll = np.exp(1j * np.arcsin((leans / headings).imag))
        rolled = (level.imag + 1j * self.eye[2]) * roll
        return np.column_stack([level.real, rolled.real, rolled.imag])


def watch(sequence: Sequence) -> Sighting:
    """A probe's fullest few seconds. Raises `Unusable` if it shows nobody walking."""
    camera, fps = sequence.camera, sequence.fps or USUAL_FPS
    assert camera, "the harness gives a volume method only calibrated sequences"
    numbers = sequence.silhouettes.frames
    _, thinned = np.unique(numbers // max(1, fps // _ENOUGH_FPS), return_index=True)
    cleaned = sequence.silhouettes.map(clean)
    whole = numbers[[n for n in thinned if is_whole(cleaned[n], camera)]]
    stretch = fullest(whole, _LONGEST_SECONDS * fps)
    spread = np.linspace(0, len(stretch) - 1, min(len(stretch), _MOST_FRAMES)).round().astype(int)
    frames = {}
    for frame in stretch[spread].tolist():
        silhouette = cleaned.at(frame)
        if (place := _rough_place(silhouette, camera)) is not None:
            frames[frame] = silhouette, place
    if len(frames) < _FEWEST_FRAMES or max(frames) - min(frames) < _SHORTEST_SECONDS * fps:
        raise Unusable("too few frames show the whole walker on the floor")
    places = np.array([place for _, place in frames.values()])
    if np.abs(places - places.mean()).max() < _SHORTEST_WALK / 2:
        raise Unusable("the walker stays in one place")
    return Sighting.of(camera, fps, frames)


def is_whole(silhouette: Silhouette, camera: Camera) -> bool:
    return not (silhouette.blank or silhouette.touches_border(camera.size))


def fullest(frames: NDArray[np.int64], span: float) -> NDArray[np.int64]:
    """The most frames that lie within a span of frame numbers."""
    if not len(frames):
        return frames
    stops = np.searchsorted(frames, frames + span)
    start = int(np.argmax(stops - np.arange(len(frames))))
    return frames[start : stops[start]]


def _rough_place(silhouette: Silhouette, camera: Camera) -> complex | None:
    """Where a silhouette stands, going by its lowest point; None if too near or off the floor."""
    rows, columns = np.nonzero(silhouette.mask)
    some = slice(None, None, len(rows) // 200 + 1)
    pixels = np.column_stack([columns[some] + silhouette.left, rows[some] + silhouette.top])
    x, y, z = camera.rays(pixels).T
    bearing = np.sign(np.sign(x + 1j * y).sum())
    fall = -np.min(z / ((x + 1j * y) / bearing).real)
    if not fall > 0 or (distance := camera.centre[2] / fall + FOOT_REACH) < NEAREST:
        return None
    return complex(*camera.centre[:2]) + complex(distance * bearing)
