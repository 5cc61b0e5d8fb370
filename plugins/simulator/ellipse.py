"""`sim-ellipse`: the path, the cameras and the covariates of the USF HumanID Gait Challenge."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import ClassVar

import numpy as np
from pydantic import Field

from gaitbench.vision.camera import Camera

from .body import Body
from .filming import Scene
from .outfit import Outfit
from .route import Route
from .simulation import Attributes, Population, Station

_PEOPLE = 122
# Surface, shoe, briefcase and date, and how many of every 122 people were filmed so.
_WALKS = {
    "G-A-NB-may": 122,
    "C-A-NB-may": 121,
    "G-A-BF-may": 120,
    "C-B-NB-may": 60,
    "G-B-BF-may": 60,
    "G-B-NB-may": 54,
    "G-A-NB-november": 33,
    "C-A-NB-november": 33,
}
_COVARIATES = ("surface", "shoe", "briefcase", "date")
_SEMI_AXES = (5.0, 2.0)
_GRASS = 0.03


def _station(view: str, side: int) -> Station:
    angle = np.radians(15)
    position = (side * 15 * np.sin(angle), -15 * np.cos(angle), 1.65)
    camera = Camera.looking_at((0, 0, 0.9), position=position, focal=1000, size=(720, 480))
    return Station(camera, view)


@cache
def _far_side() -> Route:
    """The part of the ellipse that is filmed, walked from the cameras' right to their left."""
    major, minor = _SEMI_AXES
    angles = np.linspace(-0.85, 0.85, 200)
    rates = np.hypot(major * np.cos(angles), minor * np.sin(angles))
    along = np.cumsum(rates) * (angles[1] - angles[0])
    even = np.linspace(along[0], along[-1], len(along))
    curvatures = np.interp(even, along, major * minor / rates**3)
    return Route.bending(along[-1] - along[0], curvatures).moved(0, minor, np.pi)


class Ellipse(Population):
    """Both cameras film each walk, as in the real set."""

    name: ClassVar[str] = "sim-ellipse"
    data_version: ClassVar[int | None] = 1
    fps: ClassVar[float] = 30.0
    rig: ClassVar[Mapping[str, Station]] = {"L": _station("L", -1), "R": _station("R", 1)}
    clutter: ClassVar[float] = 0.4

    people: int = Field(_PEOPLE, ge=1, le=100_000)
    """How many. Each person is the same whatever the count."""

    def walks(self, subject: str) -> Mapping[str, Attributes]:
        # A step with no factor in common with 122 spreads the rarer walks evenly over people.
        rank = (int(subject) - 1) * 47 % _PEOPLE
        return {
            walk: dict(zip(_COVARIATES, walk.split("-"), strict=True))
            for walk, count in _WALKS.items()
            if rank < count
        }

    def scene(self, subject: str, walk: str, lag: float = 0.0) -> Scene:
        scene = self._follow(_far_side(), subject, walk, lag)
        if walk.startswith("G"):
            _hide_soles(scene)
        else:
            scene.shadows[..., :2] *= 2.5
        return scene

    def _that_day(self, subject: str, walk: str) -> Body:
        _, shoe, briefcase, date = walk.split("-")
        body = super()._that_day(subject, walk)
        outfit = body.outfit
        if self.on_first_day(subject, walk):
            if date == "november":
                outfit = Outfit.draw(self._chance("november", subject), body.female)
            if shoe == "B":
                other = Outfit.draw(self._chance("shoe", subject), body.female)
                outfit = replace(outfit, sole=other.sole)
        if briefcase == "BF":
            outfit = replace(outfit, bag="briefcase", bag_side=1)
        return replace(body, outfit=outfit)


def _hide_soles(scene: Scene) -> None:
    """Nothing is seen below the top of the grass."""
    heights = scene.ellipsoids[..., 2, :]
    lowest = heights[..., 3] - np.linalg.norm(heights[..., :3], axis=-1)
    heights[..., 3] += (_GRASS - lowest).clip(0)
