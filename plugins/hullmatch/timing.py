"""The gait phase of every frame, by following the average walker's cycle through a walk.

Unlike key frames, this tells the left step from the right, and needs no whole cycle.
"""

from operator import itemgetter

import numpy as np

from gaitbench.vision.camera import Floats

from .curves import harmonics, roughness, splines
from .profiles import Singles

_PHASES = np.arange(48) / 48
_PACE_ERROR = 0.25
_EVIDENCE = 5.0
_STIFFNESS = 9.0
_STRIDES = np.geomspace(0.6, 1.7, 6)
"""Metres per cycle, from a shuffle to a long stride. Each is tried."""


def phase_costs(seen: Singles, series: Singles) -> Floats:
    """(n, phases): how badly each of one camera's frames fits each phase.

    `series` (n, terms, values) is what each frame should look like over a cycle.
    """
    swings = seen - series[:, 0]
    swings -= swings.mean(axis=0)
    waves, moving = harmonics(_PHASES, series.shape[1])[:, 1:], series[:, 1:]
    costs: Floats = np.vecdot(waves @ (moving @ moving.mT), waves)
    costs -= 2 * np.matvec(moving, swings) @ waves.T
    return costs * (_EVIDENCE / (float(np.vecdot(swings, swings).mean()) + 1e-9))


def follow(times: Floats, metres: Floats, costs: Floats) -> Floats:
    """The likeliest phases, in cycles, given the distance walked from each frame to the next."""
    _, rough = min((_viterbi(metres / stride, costs) for stride in _STRIDES), key=itemgetter(0))
    value = splines(times)[0]
    normal = value.T @ value + _STIFFNESS * roughness(value.shape[1], 2)
    phases: Floats = value @ np.linalg.solve(normal, value.T @ rough)
    return phases


def _viterbi(advances: Floats, costs: Floats) -> tuple[float, Floats]:
    """The cheapest phases and their cost, given the cycles expected between frames."""
    count = len(_PHASES)
    slips = (_PHASES - advances[:, None] + 0.5) % 1 - 0.5
    penalties = 0.5 * (slips / (_PACE_ERROR * (advances[:, None] + 1 / count))) ** 2
    moves = (np.arange(count)[:, None] - np.arange(count)) % count
    totals, origins = costs[0], []
    for cost, penalty in zip(costs[1:], penalties, strict=True):
        options = totals + penalty[moves]
        origins.append(options.argmin(axis=1))
        totals = options[np.arange(count), origins[-1]] + cost
    states = [totals.argmin()]
    for origin in reversed(origins):
        states.append(origin[states[-1]])

    steady = np.concatenate([[0], np.cumsum(advances)])
    return totals.min(), steady + np.unwrap(_PHASES[states[::-1]] - steady, period=1)
