"""What arms do when they do not swing. All of it is assumed. Movements are changed in place."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from .body import Body
from .chance import normal
from .movement import ARMS, FOREARMS, Floats, Movement


@dataclass(frozen=True)
class Posture:
    """Degrees forward and outward from hanging."""

    upper_arm: tuple[float, float]
    forearm: tuple[float, float]
    both: bool
    """Whether both arms take it."""
    weight: float = 1.0
    """How common it is, beside the others."""


POSTURES = {
    "hands in pockets": Posture((-15, 15), (25, -14), both=True, weight=5),
    "a hand in a pocket": Posture((-15, 15), (25, -14), both=False, weight=3),
    "holding something": Posture((0, 8), (80, -15), both=False, weight=3),
    "reading a phone": Posture((5, 5), (100, -25), both=True, weight=2),
    "on the phone": Posture((45, 15), (185, -20), both=False, weight=2),
    "behind the back": Posture((-20, 8), (-20, -40), both=True),
    "folded": Posture((20, 5), (90, -70), both=True),
    "on the hips": Posture((-25, 40), (35, -35), both=True, weight=0.5),
}

_OUTWARD = np.array([1.0, -1.0])
_LOYALTY = 0.7
"""How often a person who holds their arms does so in their favourite way."""


@dataclass(frozen=True)
class Habit:
    share: float
    """Of a person's walks on which they hold their arms."""
    favourite: str
    side: int
    """The arm that they use when one will do: 0 is the left."""

    @classmethod
    def draw(cls, random: Generator) -> Self:
        # A fifth of all walks. Most people seldom do it, and a few nearly always.
        return cls(random.beta(0.3, 1.2), _any_posture(random), int(random.random() < 0.8))

    def posture(self, random: Generator, always: bool = False) -> str | None:
        """For one walk. None if the arms swing."""
        held, loyal = random.random(2) < (self.share, _LOYALTY)
        if not (held or always):
            return None
        return self.favourite if loyal else _any_posture(random)


def free_sides(body: Body, posture: Posture, side: int) -> list[int]:
    """The arms that take a posture. A hand that carries a bag leaves it to the other."""
    if (full := body.outfit.full_hand) is not None:
        return [1 - full]
    return [0, 1] if posture.both else [side]


def hold(
    movement: Movement, posture: Posture, side: int, random: Generator, share: Floats | float = 1.0
) -> None:
    """Move one arm into a posture, by `share` of the way in each frame. A little swing is left."""
    held = np.radians(np.add([posture.upper_arm, posture.forearm], 4 * normal(random, 2, 2)))
    bones = [ARMS.start + side, FOREARMS.start + side]
    angles = movement.angles[:, bones]
    target = held * (1, _OUTWARD[side]) + 0.1 * (angles - np.median(angles, 0))
    movement.angles[:, bones] = angles + np.reshape(share, (-1, 1, 1)) * (target - angles)


def fit_to(body: Body, movement: Movement) -> None:
    """Suit swinging arms to this body's hips and to what it carries."""
    angles = movement.angles
    if (side := body.outfit.full_hand) is not None:
        # The weight straightens the arm and damps its swing.
        swing = angles[:, ARMS.start + side, 0]
        carrying = np.column_stack([0.4 * (swing - swing.mean()), np.full_like(swing, 0.14)])
        for bone in (ARMS, FOREARMS):
            angles[:, bone.start + side] = carrying * (1, _OUTWARD[side])

    # Hanging arms that would swing through the hips are held further out.
    arm = body.measures["acromionradialelength"], body.measures["radialestylionlength"]
    spread = [angles[:, part, 1].mean(0) * _OUTWARD for part in (ARMS, FOREARMS)]
    wrist = body.shoulder_offset + np.dot(arm, np.sin(spread))
    extra = (body.measures["hipbreadth"] / 2 + 0.04 - wrist).clip(0) / sum(arm) * _OUTWARD
    extra *= angles[:, FOREARMS, 0].mean(0) < np.radians(70)
    angles[:, ARMS, 1] += extra
    angles[:, FOREARMS, 1] += extra


def _any_posture(random: Generator) -> str:
    weights = np.array([posture.weight for posture in POSTURES.values()])
    return list(POSTURES)[random.choice(len(weights), p=weights / weights.sum())]
