"""What both methods share: a cycle's descriptors (section 2.4), and their distance (2.5)."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator

from gaitbench import Method
from gaitbench.vision.fourier import describe
from gaitbench.vision.upright import PIXEL, Bits

Descriptors = NDArray[np.float32]

BOX_HEIGHT = 2.2
"""In metres at the walker. Centred on a centroid, it holds anyone up to about 2 m tall."""


class DescriptorMethod(Method):
    areas: int = 4
    """The areas into which a silhouette is divided: 1, 2, 4, 6 or 8."""
    columns: int = Field(2, ge=1, le=2)
    """2 makes a grid of four or more areas, split down the middle. 1 stacks them as bands."""
    frames: int = Field(20, ge=2, le=200)
    """The frames to which a cycle is normalised."""

    @field_validator("areas")
    @classmethod
    def _as_in_the_paper(cls, areas: int) -> int:
        if areas not in (1, 2, 4, 6, 8):
            raise ValueError("must be 1, 2, 4, 6 or 8")
        return areas

    def describe(self, views: Bits) -> Descriptors:
        columns = self.columns if self.areas >= 4 else 1
        flat = views.reshape(-1, *views.shape[-2:])
        descriptors = describe(flat, BOX_HEIGHT / PIXEL, self.areas // columns, columns)
        return descriptors.reshape(*views.shape[:-2], -1)


def cycle_distance(probe: Descriptors, gallery: Descriptors) -> Descriptors:
    """Equations 6 and 7, between cycles (..., frames, features) that broadcast together."""
    nearest = _squares(probe - gallery)
    earlier, later = (
        probe[..., 1:, :] - gallery[..., :-1, :],
        probe[..., :-1, :] - gallery[..., 1:, :],
    )
    np.minimum(nearest[..., 1:], _squares(earlier), out=nearest[..., 1:])
    np.minimum(nearest[..., :-1], _squares(later), out=nearest[..., :-1])
    distances: Descriptors = np.sqrt(nearest).sum(axis=-1)
    return distances


def _squares(differences: Descriptors) -> Descriptors:
    squares: Descriptors = np.vecdot(differences, differences)
    return squares
