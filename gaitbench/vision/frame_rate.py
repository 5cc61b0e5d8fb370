"""A frame rate that nobody stated, estimated from the pace of the steps."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Protocol

import numpy as np

from .cycles import USUAL_STEP_SECONDS, WIDE, rough_step, steps_of
from .errors import Unusable
from .normalisation import normalise
from .silhouettes import Silhouettes
from .standing import standing

_MOST_FRAMES = 600
_MOST_CAMERAS = 3
_MISTAKES = 0.07
"""The share of walks in which a cycle may be taken for a step."""
_PACES = 1.45
"""The factor by which people's paces differ from the usual one. Beyond it, the rates differ."""


class Timed(Protocol):
    """A `Sequence` is one."""

    @property
    def silhouettes(self) -> Silhouettes: ...
    @property
    def fps(self) -> float | None: ...


def frame_rate(sequences: Sequence[Timed]) -> float:
    """One walk's rate, as stated or else estimated. Raises `Unusable` with neither."""
    stated = next((each.fps for each in sequences if each.fps), None)
    if rate := stated or estimate(each.silhouettes for each in sequences):
        return rate
    raise Unusable("no frame rate, and no whole gait cycle to tell it from. Set dataset.fps")


def estimate(cameras: Iterable[Silhouettes]) -> float | None:
    """The rate at which one walk would have the usual pace. None if no camera shows a cycle."""
    rates: list[float] = []
    for silhouettes in cameras:
        with suppress(Unusable):
            rates.append(_estimate(silhouettes))
        if len(rates) == _MOST_CAMERAS:
            break
    return sorted(rates)[(len(rates) - 1) // 2] if rates else None


def _estimate(silhouettes: Silhouettes) -> float:
    seen = [position for position, frame in enumerate(silhouettes) if not frame.blank]
    silhouettes = silhouettes.take(seen[max(len(seen) - _MOST_FRAMES, 0) // 2 :][:_MOST_FRAMES])
    walker = normalise(silhouettes, *WIDE)
    rough = rough_step(walker) * walker.spacing / USUAL_STEP_SECONDS
    if (stands := standing(silhouettes, rough, shortest=0.3)).any():
        walker = normalise(silhouettes.take(np.flatnonzero(~stands)), *WIDE)
        return steps_of(walker).period / 2 / USUAL_STEP_SECONDS
    return steps_of(walker, rough).period / 2 / USUAL_STEP_SECONDS


def pooled(estimates: Sequence[float | None]) -> list[float | None]:
    """Walks whose estimates are alike share their median, so that each keeps its own pace.

    A walk with no estimate takes the commonest rate, and so do the odd few that are like no others.
    """
    left = np.sort([each for each in estimates if each])
    rates: dict[float | None, float] = {}
    total = len(left)
    while len(left):
        alike = np.searchsorted(left, left * _PACES, "right") - np.searchsorted(left, left / _PACES)
        middle = float(np.median(left[_near(left, left[alike.argmax()])]))
        members = _near(left, middle)
        rate = float(f"{np.median(left[members]):.3g}")
        if members.sum() < _MISTAKES * total:
            rate = rates.get(None, rate)
        rates = dict.fromkeys([None, *left[members].tolist()], rate) | rates
        left = left[~members]
    return [rates.get(each) for each in estimates]


def _near(rates: np.ndarray, rate: float) -> np.ndarray:
    return np.asarray(np.abs(np.log(rates / rate)) <= np.log(_PACES))
