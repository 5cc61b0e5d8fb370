"""Draws a person's way of walking, and their walks, from the statistics of real ones."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from . import statistics
from .chance import normal
from .movement import BONES, GRAVITY, LEAN, Floats, Movement, sample, turned
from .route import Route

RUN_UP = 1.0
"""Seconds of walking before and after the filmed part, so that every filmed step is whole."""

# An assumption: CMU's speeds say more about each task and the small room than about the person.
_PACE_SPREAD = 0.11
_TIGHTEST = 1.0
_TICKS = 16
_SPARE = 0.5
"""Seconds, for a camera that starts early."""


@dataclass(frozen=True)
class Style:
    """What stays the same in all of one person's walks."""

    speed: float
    """Preferred, in metres a second."""
    leg: float
    gait: Floats
    habits: Floats
    """What a usual turn to the left, and one to the right, add to it."""

    @classmethod
    def draw(cls, random: Generator, leg: float) -> Self:
        table = statistics.read("gait")
        pace = _PACE_SPREAD * normal(random).clip(-2, 2)
        habits = _vary(random, "habit", 2)
        habits[1:] = statistics.mirrored(habits[1:])
        gait = table["mean"] + _vary(random, "person", 1)[0]
        return cls(float(_usual_speed(leg) * np.exp(pace)), leg, gait, habits)


def walk(
    style: Style,
    route: Route,
    fps: float,
    random: Generator,
    lag: float = 0.0,
    belt: float | None = None,
) -> Movement:
    """One walk along the route, with RUN_UP at each end.

    Frames are taken `lag` frames late. A treadmill's `belt` sets the speed.
    """
    table = statistics.read("gait")
    speed = belt or style.speed * np.exp(table["pace_walk"] * normal(random))
    gait = style.gait + _vary(random, "walk", 1)[0]
    # No cycle is shorter than a leg, or quicker than 0.6 s.
    cycles = int(route.length / style.leg + 2 * (RUN_UP + _SPARE) / 0.6) + 3
    phase = np.arange(cycles * _TICKS) / _TICKS + random.random()
    blend = _blend(phase, cycles + 2)
    hurry = blend @ normal(random, cycles + 2) * (0 if belt else table["pace_cycle"])
    effects = [gait, table["pace"], table["bend"], table["left"], *style.habits]
    effects += [*_vary(random, "cycle", cycles + 2), *_vary(random, "turning_cycle", cycles + 2)]
    terms = np.array(effects)

    # The stride depends on the curvature, and so on how far the earlier strides have come.
    distance = np.zeros_like(phase)
    for _ in range(3):
        curvature = route.curvature(distance)
        speeds = speed * np.exp(hurry + table["pace_bend"] * np.abs(curvature))
        weights = _weights(np.log(speeds / _usual_speed(style.leg)), curvature, blend)
        advance = style.leg * np.exp(weights @ terms[:, 0]) / _TICKS
        seconds = np.cumsum(advance / speeds) - _SPARE
        distance = np.cumsum(advance)
        distance -= np.interp(RUN_UP, seconds, distance)

    end = np.interp(route.length, distance, seconds) + RUN_UP
    ticks = np.interp((np.arange(round(end * fps)) + lag) / fps, seconds, np.arange(len(phase)))
    phase, distance, speeds = (sample(values, ticks) for values in (phase, distance, speeds))
    series = (sample(weights, ticks) @ terms[:, 1:]).reshape(len(ticks), statistics.CURVES, -1)
    curves = np.einsum("fct,ft->fc", series, statistics.fourier_basis(phase))
    lean = np.arctan(speeds**2 * route.curvature(distance) / GRAVITY)
    angles = curves[:, :-2].reshape(-1, BONES, 2) + lean[:, None, None] * LEAN
    points, heading = route.at(distance)
    return Movement(fps, points + turned(curves[:, -2:] * style.leg, heading), heading, angles)


def _usual_speed(leg: float) -> float:
    """People of different sizes walk alike at equal Froude numbers."""
    return float(statistics.read("gait")["usual_froude"] * np.sqrt(GRAVITY * leg))


def _vary(random: Generator, level: str, count: int) -> Floats:
    spread: Floats = statistics.read("gait")[level]
    return normal(random, count, len(spread)) @ spread


def _blend(phase: Floats, cycles: int) -> Floats:
    """Weights (phases, cycles) that pass smoothly from each cycle's draw to the next one's."""
    away = np.abs(phase[:, None] - np.arange(cycles)).clip(0, 1)
    # Their squares sum to one, which keeps the variance.
    weights: Floats = np.cos(np.pi / 2 * away * away * (3 - 2 * away))
    return weights


def _weights(pace: Floats, curvature: Floats, blend: Floats) -> Floats:
    """How much of each of a walk's effects applies at each moment."""
    # Nothing was measured on tighter turns, so the effects grow no further.
    curvature = curvature.clip(-_TIGHTEST, _TIGHTEST)
    turn = curvature / statistics.read("gait")["usual_curvature"]
    turning = np.minimum(1, np.abs(turn))[:, None]
    steady = [np.ones_like(pace), pace, np.abs(curvature), curvature, turn.clip(0), (-turn).clip(0)]
    return np.column_stack([*steady, blend * np.sqrt(1 - turning), blend * np.sqrt(turning)])
