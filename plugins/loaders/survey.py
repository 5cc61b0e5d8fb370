"""Holds a rig's calibration against the silhouettes of a few walks."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import fields, replace
from itertools import product
from typing import get_args

import numpy as np

import gaitbench
from gaitbench import GaitbenchError
from gaitbench.vision.camera import Camera, Floats
from gaitbench.vision.plausibility import Sighting, fault, landmarks

from .entries import Entry
from .finding import Source
from .loading import load
from .world import AXES, UNITS, Pose, World


def calibrated_walks(entries: list[Entry]) -> list[list[Entry]]:
    walks = defaultdict(list)
    for entry in entries:
        if entry.calibration is not None:
            walks[entry.walk].append(entry)
    return [walks[key] for key in sorted(walks)]


def sample(entries: list[Entry]) -> list[list[Entry]]:
    """Walks in which every camera appears twice, up to a number that stays quick."""
    seen, walks = Counter[str](), []
    for walk in calibrated_walks(entries):
        names = [entry.calibration_name for entry in walk]
        if any(seen[name] < 2 for name in names) and seen.total() < 100:
            seen.update(names)
            walks.append(walk)
    return walks


def sight(walk: list[Entry]) -> list[Sighting]:
    found = gaitbench.cached_each(
        _landmarks,
        [entry.source for entry in walk],
        stamp=lambda source: source.stamp,
        label=lambda source: source.path,
    )
    return [
        Sighting(entry.calibration_name, entry.flag("synchronised", True), marks)
        for entry, marks in zip(walk, found, strict=True)
    ]


def _landmarks(source: Source) -> Floats:
    return landmarks(load(source))


def _sight_in_step(walk: list[Entry]) -> list[Sighting]:
    """As `sight`, once the cameras' lags are taken out, as a run will."""
    from gaitbench.vision.lag import lags, shift

    rig = [entry for entry in walk if entry.flag("synchronised", True)]
    filmed = [(entry.calibration, load(entry.source)) for entry in rig if entry.calibration]
    return sight([entry for entry in walk if entry not in rig]) + [
        Sighting(entry.calibration_name, True, landmarks(shift(masks, lag)))
        for entry, (_, masks), lag in zip(rig, filmed, lags(filmed), strict=True)
    ]


def check(
    stated: Mapping[str, Camera], world: World, sampled: list[list[Entry]], may_lag: bool
) -> list[list[Sighting]]:
    """Refuse an implausible calibration, naming the convention under which it would be right."""
    walks = list(map(sight, sampled))
    problem = _fault(stated, world, walks)
    if problem and may_lag:
        walks = gaitbench.cached_each(
            _sight_in_step,
            sampled,
            stamp=stamp,
            label=lambda walk: walk[0].source.path,
        )
        problem = _fault(stated, world, walks)
    if problem is None:
        return walks
    others = [
        replace(world, units=units, up=up, pose=pose)
        for units, up, pose in product({world.units, *UNITS}, {world.up, *AXES}, get_args(Pose))
    ]
    changes = [{k: v for k, v in vars(other).items() if v != getattr(world, k)} for other in others]
    for count in (1, 2, 3):
        cures = sorted(
            " ".join(f"--set dataset.{key}={value}" for key, value in change.items())
            for change in changes
            if len(change) == count and _fault(stated, replace(world, **change), walks) is None
        )
        if cures:
            raise GaitbenchError(
                f"The calibration is implausible: {problem}. It would fit the silhouettes with "
                f"{', or with '.join(cures)}. If that is how it was made, say so there or in "
                "cameras.json."
            )
    raise GaitbenchError(
        f"The calibration is implausible: {problem}. No usual unit, up axis or pose would mend it. "
        "Check that each camera has its own calibration, in OpenCV's convention (y down, z ahead, "
        "and t is not the camera's position), and that equal frame numbers are simultaneous. "
        "State an unusual world with dataset.units, dataset.up and dataset.floor. "
        "To go on regardless, set dataset.trust_calibration=true."
    )


def stamp(walk: list[Entry]) -> str:
    """Changes with a walk's frames, labels or calibrations."""
    return " ".join(
        f"{entry.source.stamp} {entry.labels} "
        f"{[np.asarray(getattr(entry.calibration, part.name)).tolist() for part in fields(Camera)]}"
        for entry in walk
    )


def _fault(stated: Mapping[str, Camera], world: World, walks: list[list[Sighting]]) -> str | None:
    return fault({name: world.camera(camera) for name, camera in stated.items()}, walks)
