"""`sim-room`: four corner cameras, a learned segmenter, and people who circle and gesture."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field

from gaitbench.vision.camera import Camera

from . import gait, gestures
from .body import Body
from .chance import normal
from .filming import Scene
from .movement import Movement
from .route import Route
from .simulation import Attributes, Masks, Population, Station

RADII = (0.7, 1.5)
"""The tightest and the widest that a curved walk bends, in metres."""

# Where each camera is, and its focal length. No two corners of a real room are mounted alike.
_CORNERS = {
    "c1": ((4.1, 2.05, 1.55), 480),
    "c2": ((3.95, -2.15, 1.52), 470),
    "c3": ((-4.15, -2.0, 1.58), 490),
    "c4": ((-4.0, 2.1, 1.54), 475),
}
_WALKS = {
    **{f"straight-{take}": {"trajectory": "straight"} for take in range(1, 5)},
    **{f"{way}-{take}": {"trajectory": "curved"} for way in ("left", "right") for take in (1, 2)},
}
_LENGTH = 4.6
_SHORTEST_CIRCLING = 6.0
_PACE = 0.8
"""Of the preferred speed: nobody strides out in a room."""


def _station(view: str) -> Station:
    position, focal = _CORNERS[view]
    camera = Camera.looking_at(
        (0, 0, 0.8), position=position, focal=focal, size=(640, 480), dist=(-0.12, 0.02, 0, 0, 0)
    )
    return Station(camera, view)


class Room(Population):
    """People cross a long room and circle in it, gesturing and looking about on every walk."""

    name: ClassVar[str] = "sim-room"
    data_version: ClassVar[int | None] = 1
    fps: ClassVar[float] = 10.0
    rig: ClassVar[Mapping[str, Station]] = {view: _station(view) for view in _CORNERS}

    people: int = Field(30, ge=1, le=100_000)
    """How many. Each person is the same whatever the count."""
    masks: Masks = "learned"
    """Whose faults the masks have: background `subtraction`'s or a `learned` segmenter's."""

    def walks(self, subject: str) -> Mapping[str, Attributes]:
        return _WALKS

    def style(self, subject: str) -> gait.Style:
        style = super().style(subject)
        return replace(style, speed=_PACE * style.speed)

    def scene(self, subject: str, walk: str, lag: float = 0.0) -> Scene:
        random, (kind, take) = self._chance("route", subject, walk), walk.split("-")
        if kind == "straight":
            route = _crossing(random, back=int(take) % 2 == 0)
        else:
            route = _circling(random, way=1 if kind == "left" else -1)
        return self._follow(route, subject, walk, lag)

    def _act(self, subject: str, walk: str, body: Body, movement: Movement) -> None:
        super()._act(subject, walk, body, movement)
        liveliness = float(np.exp(0.5 * normal(self._chance("liveliness", subject))))
        seconds = np.arange(len(movement.heading)) / movement.fps
        gestures.look_about(movement, seconds, liveliness, self._chance("looks", subject, walk))
        if self.arms == "usual":
            random = self._chance("gestures", subject, walk)
            gestures.gesture(body, movement, seconds, liveliness, random)


def _crossing(random: Generator, back: bool) -> Route:
    """Along the room, with no line on the floor to follow."""
    aside, askew = normal(random, 2) * (0.2, np.radians(7))
    route = Route.bending(_LENGTH, 0.08 * normal(random, 4))
    return route.moved(0, aside, askew + np.pi * back)


def _circling(random: Generator, way: int) -> Route:
    """At least once round, on a radius that drifts."""
    radius = random.uniform(RADII[0] + 0.05, RADII[1] - 0.1)
    curvatures = 1 / (radius * np.exp(0.15 * normal(random, 6))).clip(*RADII)
    length = max(_SHORTEST_CIRCLING, 1.1 * 2 * np.pi / curvatures.mean())
    route = Route.bending(length, way * curvatures).moved(0, 0, random.uniform(0, 2 * np.pi))
    x, y = (route.points.min(0) + route.points.max(0)) / 2
    return route.moved(0.25 * float(normal(random)) - x, -y)
