"""People at ease gesture and look about as they walk. All of it is assumed."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from .arms import Posture, free_sides, hold
from .body import Body
from .chance import normal
from .movement import FOREARMS, GAZE, NECK, SHOULDERS, THORAX, Floats, Movement

# Each with how far the forearm moves to and fro meanwhile, in degrees forward and outward.
_GESTURES = {
    "waving": (Posture((60, 45), (170, 5), both=False), (0, 20)),
    "pointing": (Posture((70, 25), (85, 25), both=False), (4, 4)),
    "explaining": (Posture((10, 15), (85, 15), both=True), (18, 12)),
    "making a point": (Posture((15, 12), (100, 0), both=False), (22, 6)),
    "touching the head": (Posture((75, 35), (205, -35), both=False), (4, 4)),
    "reading a watch": (Posture((30, 20), (100, -60), both=False), (0, 0)),
    "shrugging": (Posture((0, 25), (60, 45), both=True), (5, 8)),
}
_RAMP = 0.45
"""Seconds to raise an arm or turn the head."""


def gesture(
    body: Body, movement: Movement, seconds: Floats, liveliness: float, random: Generator
) -> None:
    """At a `liveliness` of 1 the arms are busy for about a third of the time."""
    for share in _episodes(seconds, 3.5 / liveliness, random):
        posture, reach = list(_GESTURES.values())[random.integers(len(_GESTURES))]
        for side in free_sides(body, posture, int(random.random() < 0.7)):
            hold(movement, posture, side, random, share)
            beat = np.sin(2 * np.pi * (random.uniform(0.8, 1.8) * seconds + random.random()))
            movement.angles[:, FOREARMS.start + side] += np.outer(share * beat, np.radians(reach))


def look_about(movement: Movement, seconds: Floats, liveliness: float, random: Generator) -> None:
    """The head turns and nods, and the chest follows a little."""
    for share in _episodes(seconds, 1.5 / liveliness, random):
        left, down = np.radians(random.uniform(-60, 60)), np.radians(5 + 9 * normal(random))
        movement.angles[:, GAZE, 1] += share * left
        movement.angles[:, SHOULDERS, 0] -= share * left / 4
        movement.angles[:, NECK, 0] += share * down
        movement.angles[:, THORAX, 0] += share * down / 5


def _episodes(seconds: Floats, pause: float, random: Generator) -> Iterator[Floats]:
    """Spells of 1.2 to 3 s, `pause` apart on average, as weights that rise from 0 to 1 and fall."""
    end = -random.uniform(0, 3)
    while (start := end + random.exponential(pause)) < seconds[-1]:
        end = start + random.uniform(1.2, 3.0)
        inside = (np.minimum(seconds - start, end - seconds) / _RAMP).clip(0, 1)
        yield inside * inside * (3 - 2 * inside)
