"""`sim-studio`: the rig and the walks of KY4D."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from gaitbench.vision.camera import Camera

from .filming import Scene
from .route import Route
from .simulation import Attributes, Population, Station

FPS = 20.0

_PROBES = {0: "front", 2: "oblique", 4: "side"}
_WALKS = {
    **{f"straight-{take}": {"trajectory": "straight"} for take in range(1, 5)},
    **{f"circle-{radius}": {"trajectory": "curved", "radius": radius} for radius in ("3", "1.5")},
}
_LENGTH = 4.6


def _station(place: int) -> Station:
    """Cameras stand clockwise from the one that straight walks approach, high and low in turn."""
    angle = -2 * np.pi * place / 16
    camera = Camera.looking_at(
        (0, 0, 0.8),
        position=(3.5 * np.cos(angle), 3.5 * np.sin(angle), 1.2 if place % 2 else 2.0),
        focal=720,
        size=(1032, 776),
        dist=(-0.08, 0.01, 0, 0, 0),
    )
    return Station(camera, _PROBES.get(place, f"c{place + 1:02}"), probe=place in _PROBES)


RIG = {f"c{place + 1:02}": _station(place) for place in range(16)}


class Studio(Population):
    """Every walk passes through the middle of the studio towards the front camera."""

    name: ClassVar[str] = "sim-studio"
    data_version: ClassVar[int | None] = 1
    fps: ClassVar[float] = FPS
    rig: ClassVar[Mapping[str, Station]] = RIG

    def walks(self, subject: str) -> Mapping[str, Attributes]:
        return _WALKS

    def scene(self, subject: str, walk: str, lag: float = 0.0) -> Scene:
        route = Route.bending(_LENGTH, 1 / float(_WALKS[walk].get("radius", "inf")))
        return self._follow(route, subject, walk, lag)
