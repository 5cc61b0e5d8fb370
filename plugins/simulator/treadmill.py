"""`sim-treadmill`: the rig and the conditions of CMU MoBo."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

import numpy as np
from pydantic import Field

from gaitbench.vision.camera import Camera

from . import gait
from .body import Body
from .chance import normal
from .figure import Figure, dress
from .filming import Scene
from .movement import ARMS, FOREARMS, LUMBAR, THORAX, Movement
from .outfit import Part
from .pose import CHEST, FOREARM, Pose, pose
from .route import Route
from .simulation import Attributes, Population, Station

FRAMES = 340

# The belt's speed in each condition, as a share of the walker's preferred speed.
_BELT = {"slow": 0.74, "fast": 1.0, "incline": 0.74, "ball": 0.74}
_INCLINE = np.radians(10)
_BALL_RADIUS = 0.11
# Degrees to the walker's left.
_VIEWS = {
    "profile": 90,
    "front-right": -45,
    "front": 0,
    "front-left": 45,
    "back": 180,
    "back-left": 135,
}


def _station(view: str) -> Station:
    angle = np.radians(_VIEWS[view])
    position = (3.4 * np.cos(angle), 3.4 * np.sin(angle), 1.5)
    camera = Camera.looking_at((0, 0, 0.95), position=position, focal=900, size=(486, 640))
    return Station(camera, view)


class Treadmill(Population):
    """Each person walks once in each condition."""

    name: ClassVar[str] = "sim-treadmill"
    data_version: ClassVar[int | None] = 1
    fps: ClassVar[float] = 30.0
    rig: ClassVar[Mapping[str, Station]] = {view: _station(view) for view in _VIEWS}

    people: int = Field(25, ge=1, le=100_000)
    """How many. Each person is the same whatever the count."""

    def walks(self, subject: str) -> Mapping[str, Attributes]:
        return {condition: {"condition": condition} for condition in _BELT}

    def scene(self, subject: str, walk: str, lag: float = 0.0) -> Scene:
        random, body = self._chance("walk", subject, walk), self._dressed(subject, walk)
        style = self.style(subject)
        belt = style.speed * _BELT[walk]
        route = Route.bending(belt * (FRAMES + 2) / self.fps, 0.0)
        movement = gait.walk(style, route, self.fps, random, lag, belt)
        self._act(subject, walk, body, movement)
        slope = 0.0
        if walk == "incline":
            slope = np.tan(_INCLINE)
            movement.angles[:, [LUMBAR, THORAX], 0] += _INCLINE / 2
        if walk == "ball":
            _hold_in_front(movement)
        filmed = self._without_run_up(pose(body, movement, slope))[:FRAMES]

        # The belt carries the walker back, to a place that differs a little from walk to walk.
        ahead, aside = normal(random, 2) * (0.04, 0.02)
        travel = belt * np.arange(FRAMES) / self.fps - route.length / 2 - ahead
        back = np.outer(travel, (1, 0, slope)) + np.array([0, aside, 0])
        filmed = replace(filmed, origins=filmed.origins - back[:, None])
        figure = dress(body)
        if walk == "ball":
            _add_ball(figure, filmed, body.measures["radialestylionlength"] + 0.08)
        return Scene.of(figure, filmed, slope)

    def _that_day(self, subject: str, walk: str) -> Body:
        body = super()._that_day(subject, walk)
        if walk == "ball" and body.outfit.full_hand is not None:
            return replace(body, outfit=replace(body.outfit, bag=None))
        return body


def _hold_in_front(movement: Movement) -> None:
    for part, (forward, outward) in ((ARMS, (5, 8)), (FOREARMS, (80, -20))):
        angles = movement.angles[:, part]
        held = np.radians([[forward, outward], [forward, -outward]])
        angles[:] = held + 0.1 * (angles - angles.mean(0))


def _add_ball(figure: Figure, filmed: Pose, elbow_to_palm: float) -> None:
    forearms = slice(FOREARM, FOREARM + 2)
    palms = filmed.origins[:, forearms] - elbow_to_palm * filmed.axes[:, forearms, :, 2]
    between = palms.mean(1) - filmed.origins[:, CHEST]
    x, y, z = np.einsum("fij,fi->j", filmed.axes[:, CHEST], between) / len(between)
    ball = figure.add(CHEST, (x, y, z), _BALL_RADIUS)
    figure.join(Part.BAG, ball, ball)
