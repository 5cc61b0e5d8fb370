"""A person's build: a soldier's from ANSUR II, made a civilian's by assumption."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.random import Generator

from . import statistics
from .chance import normal
from .outfit import Outfit

# For each girth: the power of weight with which it grows, and the share that training had added.
_GIRTHS = {
    "bideltoidbreadth": (0.25, 0.04),
    "chestbreadth": (0.3, 0.02),
    "chestdepth": (0.5, 0.03),
    "waistbreadth": (0.6, 0.0),
    "waistdepth": (0.8, -0.03),
    "hipbreadth": (0.35, 0.0),
    "buttockdepth": (0.55, 0.02),
    "thighcircumference": (0.5, 0.04),
    "lowerthighcircumference": (0.4, 0.02),
    "calfcircumference": (0.35, 0.03),
    "bicepscircumferenceflexed": (0.5, 0.09),
    "forearmcircumferenceflexed": (0.3, 0.06),
    "neckcircumference": (0.3, 0.03),
}
_WEIGHT_BETWEEN_DAYS = 0.025


def surveyed(random: Generator, female: bool) -> dict[str, float]:
    """A soldier's measurements."""
    table, sex = statistics.read("bodies"), "female" if female else "male"
    names = table["measures"].tolist()
    logs = table[f"{sex}_mean"] + random.standard_normal(len(names)) @ table[f"{sex}_spread"]
    return dict(zip(names, np.exp(logs).tolist(), strict=True))


def _reshaped(measures: dict[str, float], gain: float, idleness: float = 0.0) -> dict[str, float]:
    """`gain` is the logarithm of a ratio of weights. An `idleness` of 1 undoes the training."""
    return measures | {
        name: measures[name] * float(np.exp(power * gain - muscle * idleness))
        for name, (power, muscle) in _GIRTHS.items()
    }


@dataclass(frozen=True)
class Body:
    female: bool
    measures: dict[str, float]
    """Unclothed, in metres, under ANSUR II's names."""
    stoop: float
    """How far age has bent the upper back, in radians."""
    hair_length: float
    """How far it falls below the ears when it is loose."""
    outfit: Outfit

    @classmethod
    def draw(cls, random: Generator) -> Self:
        female = bool(random.random() < 0.5)
        # An army turns away the very thin and the very heavy, and the heavy have the longer tail.
        gain = 0.055 * min(random.gamma(4), 10) - 0.27
        measures = _reshaped(surveyed(random, female), gain, idleness=random.uniform(0.3, 1.7))
        stoop = np.radians(10) * max(0, (random.uniform(18, 75) - 35) / 40) ** 2
        hair = random.uniform(0.06, 0.2) * (random.random() < 0.6 * female + 0.03)
        return cls(female, measures, stoop, hair, Outfit.draw(random, female))

    def on_another_day(self, random: Generator) -> Self:
        measures = _reshaped(self.measures, _WEIGHT_BETWEEN_DAYS * float(normal(random)))
        outfit = Outfit.draw(random, self.female).perhaps_with_a_bag(random)
        return replace(self, measures=measures, outfit=outfit)

    def above_hips(self, height: str) -> float:
        return self.measures[height] - self.measures["trochanterionheight"]

    def radius(self, part: str) -> float:
        """Of a limb whose circumference has this name."""
        return self.measures[part] / (2 * np.pi)

    @property
    def thigh(self) -> float:
        return -self.above_hips("lateralfemoralepicondyleheight")

    @property
    def leg(self) -> float:
        """From hip to ankle."""
        return -self.above_hips("lateralmalleolusheight")

    @property
    def ankle_height(self) -> float:
        return self.measures["lateralmalleolusheight"] + self.outfit.sole

    @property
    def heel(self) -> float:
        """How far behind the ankle the shoe rocks when it lands."""
        return 0.18 * self.measures["footlength"]

    @property
    def ball(self) -> float:
        """How far ahead of the ankle the shoe bends."""
        return 0.52 * self.measures["footlength"]

    @property
    def toes(self) -> float:
        return 0.32 * self.measures["footlength"]

    @property
    def shoulder_radius(self) -> float:
        return 1.02 * self.radius("bicepscircumferenceflexed")

    @property
    def shoulder_offset(self) -> float:
        """From the spine to a shoulder joint."""
        return self.measures["bideltoidbreadth"] / 2 - 1.15 * self.shoulder_radius

    @property
    def hip_offset(self) -> float:
        """From the middle of the pelvis to a hip joint."""
        return 0.245 * self.measures["hipbreadth"]
