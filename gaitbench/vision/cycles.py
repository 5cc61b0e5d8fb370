"""Key frames (mid-stances) and gait cycles, from any view.

Each cue of `stance` oscillates once a step. Their phases are followed through the sequence and
averaged, each weighted by how cleanly it oscillates just then, so the view may change on the way.
The legs and feet say when mid-stance is. The head is steadier, but people nod, and a slow walker's
is not highest at mid-stance, so it counts only as far as it agrees with them.
"""

from dataclasses import dataclass

import numpy as np

from .camera import Camera
from .errors import Unusable
from .normalisation import Normalised, normalise
from .rhythm import Floats, Ints, Phasors, crests, phasors, strongest_period, trend
from .silhouettes import Silhouettes
from .stance import cues, floor_speed

_STEP_SECONDS = (0.33, 1.1)
_SLOWEST_DRIFT = 40.0
"""In frames. It lets through the steps of a camera that takes 240 a second."""
_FEWEST_FRAMES_PER_STEP = 2.5
_LONGEST_STEP_METRES = 1.05

USUAL_STEP_SECONDS = 0.55
WIDE = (64, 104)
"""A height and a width with room for a walker who leans by 45 degrees in the picture."""

_HEAD_WEIGHT = 5
"""The head moves least, and keeps time best where it keeps it at all."""
_FAINTEST = 0.002
_NARROWEST_WINDOW = 6.0
"""In frames. Over fewer, noise passes for rhythm."""
_LEAST_CLARITY = 0.12
_DOUBTS = (1, 1 / 3, 0)
"""Shares of the least clarity. Someone who travels must be stepping, however faintly it shows."""
_LEAST_TRAVEL = (0.5, 0.15)
"""Across the picture in heights, and along the line of sight as a share of the distance."""


@dataclass(frozen=True)
class Steps:
    """The rhythm of one sequence. Times are fractional frame numbers."""

    key_frames: Floats
    """The mid-stances, at which the feet pass each other. Those out of sight are missing."""
    cycles: Floats
    """(n, 3): the start, middle and end of each whole, well-seen cycle. There is at least one,
    and one starts at every step, so they overlap."""

    @property
    def period(self) -> float:
        """Frames per cycle of two steps."""
        return float(np.median(self.cycles[:, 2] - self.cycles[:, 0]))


def key_frames(
    silhouettes: Silhouettes, fps: float | None = None, camera: Camera | None = None
) -> Floats:
    """The fractional frame numbers of the mid-stances. Raises `Unusable` with no whole cycle."""
    return find_steps(silhouettes, fps, camera).key_frames


def find_steps(
    silhouettes: Silhouettes, fps: float | None = None, camera: Camera | None = None
) -> Steps:
    """The key frames and cycles of raw silhouettes. Raises `Unusable` with no whole cycle.

    `fps` and `camera` only narrow the search, to steps of a likely duration and length.
    """
    return steps_of(normalise(silhouettes, *WIDE), fps, camera)


def steps_of(walker: Normalised, fps: float | None = None, camera: Camera | None = None) -> Steps:
    """As `find_steps`, for frames that are already normalised."""
    ticks = walker.ticks
    rate = fps / walker.spacing if fps else rough_step(walker) / USUAL_STEP_SECONDS
    slow = max(0.5 * rate, _FEWEST_FRAMES_PER_STEP)
    shortest, longest = _step_bounds(walker, rate, camera, slow)
    lengths = cues(walker, slow)
    legs, head, feet = _swings(walker, lengths, slow).T
    usual = USUAL_STEP_SECONDS * rate
    step = strongest_period(ticks, np.column_stack([legs + feet, head]), shortest, longest, usual)

    phasor, clarity = _rhythm(ticks, _swings(walker, lengths, 1.3 * step), step)
    keys = crests(ticks, phasor, step)
    for doubt in _DOUBTS if _travels(walker) else _DOUBTS[:1]:
        clear = ticks[clarity > doubt]
        seen = np.array([_is_seen(key, clear, step) for key in keys], bool)
        starts = [
            first
            for first in range(len(keys) - 2)
            if seen[first : first + 3].all() and _is_whole(keys[first : first + 3], clear, step)
        ]
        if starts:
            frames = np.interp(keys, ticks, walker.frames)
            return Steps(frames[seen], frames[np.add.outer(starts, range(3))])
    raise Unusable("no whole gait cycle")


def rough_step(walker: Normalised) -> float:
    """About how many ticks a step takes, with nothing known of the frame rate."""
    ticks = walker.ticks
    if ticks[-1] / 2 < 1.1 * _FEWEST_FRAMES_PER_STEP:
        raise Unusable("shorter than a gait cycle")
    slow = float(np.clip(ticks[-1] / 6, _FEWEST_FRAMES_PER_STEP, _SLOWEST_DRIFT))
    # Most of the frames may show standing, so the usual swing is no measure of a wild one.
    lengths = cues(walker, slow)
    swings = (lengths - trend(ticks, lengths, slow)) / walker.boxes[:, 2:]
    limits = np.percentile(np.abs(swings), 90, axis=0)
    legs, head, feet = swings.clip(-limits, limits).T
    signals, longest = np.column_stack([legs + feet, head]), min(ticks[-1] / 2, 4 * slow)
    return strongest_period(ticks, signals, _FEWEST_FRAMES_PER_STEP, longest)


def _rhythm(ticks: Ints, swings: Floats, step: float) -> tuple[Phasors, Floats]:
    """The cues' joint phasor at each tick, and its clarity, which is over 1 where it is clear."""
    each, purity = phasors(ticks, swings, step, max(0.75 * step, _NARROWEST_WINDOW))
    trusted = each * purity**2
    legs, head, feet = trusted.T
    agreement = np.vdot(legs + feet, head).real / (np.abs(legs + feet) @ np.abs(head) + 1e-30)
    weights = np.array([1, _HEAD_WEIGHT * max(agreement, 0) ** 4, 1])
    together = trusted @ weights
    least = np.maximum(_LEAST_CLARITY * np.abs(each) @ weights, _FAINTEST)
    return together, np.abs(together) / least


def _travels(walker: Normalised) -> bool:
    """Whether the walker moves across the picture, or grows or shrinks in it."""
    (left, _, small), (right, _, large) = np.percentile(walker.boxes, (5, 95), axis=0)
    travel = np.divide([right - left, large - small], large)
    return bool(np.linalg.norm(travel / _LEAST_TRAVEL) > 1)


def _step_bounds(
    walker: Normalised, rate: float, camera: Camera | None, sigma: float
) -> tuple[float, float]:
    """The fewest and the most ticks that a step could take."""
    shortest, longest = np.multiply(_STEP_SECONDS, rate)
    shortest = max(shortest, _FEWEST_FRAMES_PER_STEP)
    longest = min(longest, walker.ticks[-1] / 2)
    if longest < 1.1 * shortest:
        raise Unusable("shorter than a gait cycle")
    speed = floor_speed(walker, camera, sigma) if camera else 0
    # A speed that no walker reaches is the calibration's fault, and is for others to report.
    if 1.3 * shortest * speed < _LONGEST_STEP_METRES < longest * speed:
        longest = _LONGEST_STEP_METRES / speed
    return shortest, longest


def _swings(walker: Normalised, lengths: Floats, sigma: float) -> Floats:
    """The cues in heights, without their drift and their wildest values."""
    swings = (lengths - trend(walker.ticks, lengths, sigma)) / walker.boxes[:, 2:]
    limits = 3 * np.median(np.abs(swings), axis=0)
    return np.asarray(swings.clip(-limits, limits))


def _is_seen(key: float, ticks: Ints, step: float) -> bool:
    """Whether there is a frame close before the key frame, and another close after it."""
    after = np.searchsorted(ticks, key)
    inside = len(ticks) and ticks[0] + 0.5 < key < ticks[-1] - 0.5
    return bool(inside and ticks[after] - ticks[after - 1] <= max(2, step / 2))


def _is_whole(keys: Floats, ticks: Ints, step: float) -> bool:
    """Whether both steps take about the usual time, and most of their frames are there."""
    steps = np.diff(keys) / step
    present = np.searchsorted(ticks, keys[2]) - np.searchsorted(ticks, keys[0])
    return bool(0.6 < steps.min() <= steps.max() < 1.5 and present >= 0.6 * (keys[2] - keys[0]))
