"""Fits a probe's path and phase to the enrolled walks that look most like it.

That is done once for each probe, not once for each pair: every candidate is then judged on the
same footing, and only has to be read from its atlas.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gaitbench.vision.camera import Floats

from .atlas import TERMS, Atlas, Lookup
from .curves import harmonics
from .enrolment import Enrolled
from .path import Path, refined_path
from .profiles import SALIENCE, Singles
from .sighting import Sighting
from .timing import follow

_ROUNDS = 2


@dataclass(frozen=True, eq=False)
class Placed:
    """A probe, measured along a path."""

    probe: Sighting
    path: Path

    @cached_property
    def eyes(self) -> Floats:
        return self.probe.eyes(self.path.ranges, self.path.headings, self.path.leans)

    @cached_property
    def lookup(self) -> Lookup:
        return Lookup(self.eyes)

    @cached_property
    def seen(self) -> Singles:
        return self.probe.profiles(self.path.ranges, self.path.leans)


@dataclass(frozen=True, eq=False)
class Registration:
    placed: Placed
    phases: Floats
    reference: Atlas
    """The mean atlas of the similar walks."""

    def expected(self, placed: Placed) -> Singles:
        return placed.lookup.profiles(self.reference, self.phases)


def place(probe: Sighting, path: Path, *, lean: bool) -> Placed:
    return Placed(probe, path if lean else replace(path, leans=np.zeros_like(path.leans)))


def register(placed: Placed, similar: list[Enrolled], *, lean: bool, refine: bool) -> Registration:
    # Dividing first cannot overflow, and loses less than a millimetre.
    reference = np.zeros_like(similar[0].atlas)
    for each in similar:
        reference += each.atlas // len(similar)
    stride = np.median([each.stride for each in similar])

    probe, pace = placed.probe, 1 / stride
    for _ in range(_ROUNDS):
        series = placed.lookup.series(reference)
        metres = np.diff(probe.times) * (placed.path.speeds[1:] + placed.path.speeds[:-1]) / 2
        phases = follow(probe.times, pace * metres, placed.seen * SALIENCE, series * SALIENCE)
        pace = np.clip(np.median(np.diff(phases) / (metres + 1e-6)), 0.5 / stride, 2 / stride)
        if refine:
            expected = np.vecmat(harmonics(phases, TERMS).astype(np.float32), series)
            path = refined_path(probe, placed.path, phases, placed.seen, expected)
            placed = place(probe, path, lean=lean)
    return Registration(placed, phases, reference)
