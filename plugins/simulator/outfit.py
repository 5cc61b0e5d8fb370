"""What a person wears and carries on one day. All of it is assumed."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Literal, Self

from numpy.random import Generator

from .chance import normal

Bag = Literal["backpack", "shoulder bag", "hand bag", "briefcase"]

_BAGS: tuple[Bag, ...] = ("backpack", "shoulder bag", "hand bag")
_DAYS_WITH_A_BAG = 0.3


class Part(IntEnum):
    """What a piece of a figure is made of, which decides how segmentation fails on it."""

    HEAD = 0
    TOP = 1
    TROUSERS = 2
    SHOES = 3
    HANDS = 4
    BAG = 5


@dataclass(frozen=True)
class Outfit:
    """In metres. Ease is the gap between skin and cloth."""

    top_ease: float
    hem: float
    """How far the top hangs below the hip joints."""
    long_sleeves: bool
    trouser_ease: float
    cuff: float
    """The radius of a trouser leg at the ankle."""
    skirt: float
    """The share of the thigh that a skirt covers."""
    coat: float
    """The same for a coat."""
    sole: float
    """Under the heel."""
    hair: float
    """Its thickness."""
    hair_tied: bool
    """Whether long hair is worn in a bun."""
    shades: tuple[float, ...]
    """Each part's colour, as a number from 0 to 1."""
    bag: Bag | None = None
    bag_side: int = 1
    """0 is the left."""

    @classmethod
    def draw(cls, random: Generator, female: bool) -> Self:
        odds = (0.4, 0.25, 0.15 * female, 0.25 if female else 0.1, 0.35)
        jacket, long, skirt, heels, tied = random.random(len(odds)) < odds
        highest = 0.07 if female else 0.045
        return cls(
            top_ease=random.uniform(0.022, 0.045) if jacket else random.uniform(0.008, 0.028),
            hem=random.uniform(0.02, 0.14) if jacket else random.uniform(-0.05, 0.1),
            long_sleeves=bool(jacket or random.random() < 0.6),
            trouser_ease=random.uniform(0.008, 0.03),
            cuff=random.uniform(0.05, 0.082),
            skirt=random.uniform(0.6, 0.9) if skirt else 0.0,
            coat=random.uniform(0.4, 0.75) if jacket and long else 0.0,
            sole=random.uniform(0.035, highest) if heels else random.uniform(0.01, 0.035),
            hair=random.uniform(0.005, 0.025),
            hair_tied=bool(tied),
            shades=tuple(random.random(len(Part)).tolist()),
        )

    def perhaps_with_a_bag(self, random: Generator) -> Self:
        if random.random() >= _DAYS_WITH_A_BAG:
            return self
        return replace(self, bag=_BAGS[random.integers(3)], bag_side=int(random.random() < 0.65))

    def draped(self, random: Generator) -> Self:
        """As it happens to hang during one walk."""
        top, hem, trousers = normal(random, 3) * (0.002, 0.008, 0.001)
        return replace(
            self,
            top_ease=self.top_ease + top,
            hem=self.hem + hem,
            trouser_ease=self.trouser_ease + trousers,
        )

    @property
    def full_hand(self) -> int | None:
        """The side whose hand carries the bag."""
        return self.bag_side if self.bag in ("hand bag", "briefcase") else None
