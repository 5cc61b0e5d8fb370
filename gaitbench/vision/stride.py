"""One gait cycle on the floor, as two line segments between three mid-stances."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .camera import Floats

STEP_LENGTHS = (0.1, 2.0)
"""In metres."""

_KEY_PHASES = np.array([0, 0.5, 1])


@dataclass(frozen=True, eq=False)
class Stride:
    """Phase runs from 0 at the first key frame, through 0.5 at the second, to 1 at the third."""

    keys: Floats
    """The three key frames, as fractional frame numbers."""
    feet: Floats
    """(3, 2): where the walker stands in them."""

    @classmethod
    def measure(
        cls, keys: Floats, frames: NDArray[np.int64], foot: Callable[[int], Floats]
    ) -> Self:
        """From the foot positions in the frames on either side of each key frame.

        `frames` are the rising numbers of those that can be used; `foot` takes a position in them.
        """
        places = np.interp(keys, frames, np.arange(len(frames)))
        before = np.minimum(places.astype(int), len(frames) - 2)
        feet = [
            foot(n) + (foot(n + 1) - foot(n)) * share if share else foot(n)
            for n, share in zip(before.tolist(), places - before, strict=True)
        ]
        return cls(keys, np.array(feet))

    @property
    def is_walked(self) -> bool:
        """Whether both steps have a length that a person's could. On a treadmill they do not."""
        lengths = np.linalg.norm(np.diff(self.feet, axis=0), axis=1)
        return bool(STEP_LENGTHS[0] < lengths.min() and lengths.max() < STEP_LENGTHS[1])

    @cached_property
    def headings(self) -> Floats:
        """The walking direction in each half, in radians from the x axis towards y."""
        x, y = np.diff(self.feet, axis=0).T
        headings: Floats = np.arctan2(y, x)
        return headings

    def phase(self, frames: ArrayLike) -> Floats:
        return np.asarray(np.interp(np.asarray(frames, float), self.keys, _KEY_PHASES))

    def progress(self, frames: ArrayLike) -> Floats:
        """The steps taken since the first key frame. Both carry on past the cycle's ends."""
        times = np.asarray(frames, float) - self.keys[1]
        return np.asarray(1 + times / np.diff(self.keys)[(times >= 0).astype(int)])

    def nearest(self, frames: NDArray[np.int64], phases: ArrayLike) -> NDArray[np.intp]:
        """For each phase, the position in `frames` of the one that is closest to it."""
        wanted = np.interp(np.asarray(phases, float), _KEY_PHASES, self.keys)
        return np.asarray(np.searchsorted((frames[1:] + frames[:-1]) / 2, wanted))

    def position(self, frames: ArrayLike) -> Floats:
        """Where the walker is in each frame (n, 2). The segments carry on past their ends."""
        times = np.asarray(frames, float) - self.keys[1]
        velocities = np.diff(self.feet, axis=0) / np.diff(self.keys)[:, None]
        positions: Floats = self.feet[1] + times[:, None] * velocities[(times >= 0).astype(int)]
        return positions


def spacing(frames: NDArray[np.int64]) -> int:
    """The usual gap between frame numbers: more than 1 if only every nth frame was kept."""
    return int(np.median(np.diff(frames))) if len(frames) > 1 else 1


def spanning(frames: NDArray[np.int64], keys: Floats) -> NDArray[np.int64]:
    """The frames from just before the first key frame to just after the last."""
    gap = spacing(frames)
    return frames.compress((keys[0] - gap < frames) & (frames < keys[-1] + gap))
