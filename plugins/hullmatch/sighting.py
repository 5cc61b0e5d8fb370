"""What one calibrated camera saw, ready to be measured wherever the walker proves to be."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gaitbench.vision.camera import Floats
from gaitbench.vision.upright import Bits

from .curves import Points
from .profiles import Singles, profiles, row_moments, row_rises

MASS_HEIGHT = 0.95
"""About how high an adult's centre of mass is, in metres."""


@dataclass(frozen=True, eq=False)
class Sighting:
    """Frames that show all of a walker, as the row moments of upright views from `eye`."""

    eye: Floats
    frames: NDArray[np.int64]
    ranges: Floats
    """Roughly how far over the floor the walker is."""
    bearings: Points
    """The direction to the middle of each silhouette."""
    rises: Floats
    moments: Singles

    @classmethod
    def of(cls, eye: Floats, frames: NDArray[np.int64], places: Points, views: Bits) -> Self:
        """From upright views, each aimed at roughly where the walker stands."""
        moments = row_moments(views)
        rises = np.array([row_rises(eye, (place.real, place.imag)) for place in places])
        area, first, _ = moments.sum(axis=2).T
        right = first / np.maximum(area, 1) * (rises[:, 1] - rises[:, 0])
        aims = places - complex(*eye[:2])
        bearings = np.sign(aims * (1 - 1j * right))
        return cls(eye, frames, np.abs(aims), bearings, rises, moments)

    def take(self, kept: NDArray[np.bool_]) -> Self:
        names = "frames", "ranges", "bearings", "rises", "moments"
        return replace(self, **{name: getattr(self, name)[kept] for name in names})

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
