"""Cuts one walk from a motion capture, and films it in the studio."""

import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from gaitbench import Contents, GaitbenchError

from . import bvh, studio
from .arms import fit_to
from .capture import LEG, Capture, Cycle, find_cycles, retarget
from .figure import dress
from .filming import Scene
from .movement import Movement, to_angles, turned, unit
from .pose import pose
from .simulation import Attributes, Simulation, Station

LARGEST_FILE = 100_000_000
"""In bytes."""

_MOST_CYCLES = 5
"""They overlap, so that is six steps: about what fits in the studio."""
_MARGIN = (0.25, 0.7)
"""The least and the most that is kept before the first mid-stance and after the last, in steps."""


@dataclass(frozen=True)
class Source:
    """A BVH file, alone or in a zip."""

    path: Path
    member: str | None = None

    def __str__(self) -> str:
        return f"{self.member} in {self.path}" if self.member else str(self.path)

    def read(self) -> bytes:
        file = zipfile.Path(self.path, self.member) if self.member else self.path
        try:
            with file.open("rb") as stream:
                contents = stream.read(LARGEST_FILE + 1)
        except (OSError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise GaitbenchError(f"Cannot read {self}: {error}. Replace or remove it.") from None
        if len(contents) > LARGEST_FILE:
            raise GaitbenchError(
                f"{self} is over {LARGEST_FILE // 10**6} MB. Shorten or remove it."
            )
        return contents

    def capture(self) -> Capture:
        try:
            return retarget(bvh.parse(self.read().decode("utf-8-sig", errors="replace")))
        except bvh.BadCapture as error:
            raise GaitbenchError(
                f"{self} is not usable BVH: {error}. Export it again, or remove it."
            ) from None


def stretches(capture: Capture) -> dict[str, list[Cycle]]:
    """For each trajectory that occurs, the longest run of cycles that all follow it."""
    last = len(capture.pelvis) - 1

    def has_margins(cycle: Cycle) -> bool:
        start, _, end = cycle.times
        return bool(min(start, last - end) >= _MARGIN[0] * (end - start) / 2)

    runs: list[list[Cycle]] = []
    for cycle in filter(has_margins, find_cycles(capture)):
        if runs and _continues(runs[-1][-1], cycle):
            runs[-1].append(cycle)
        else:
            runs.append([cycle])
    longest = {}
    for run in sorted(runs, key=len):
        if trajectory := run[0].trajectory:
            longest[trajectory] = run[max(0, len(run) - _MOST_CYCLES) // 2 :][:_MOST_CYCLES]
    return longest


def _continues(one: Cycle, other: Cycle) -> bool:
    same_way = one.trajectory == "straight" or one.turn * other.turn > 0
    return bool(one.times[1] == other.times[0] and one.trajectory == other.trajectory and same_way)


def restaged(capture: Capture, cycles: list[Cycle], leg: float, fps: float) -> Movement:
    """The cycles at another frame rate and size, passing through the origin along x."""
    from scipy.interpolate import CubicSpline, make_interp_spline

    first, last = cycles[0], cycles[-1]
    start, end = first.times[0], last.times[2]
    margin = _MARGIN[1] * (end - start) / (len(cycles) + 1)
    frames = np.arange(len(capture.pelvis))
    times = np.arange(max(0, start - margin), min(frames[-1], end + margin), capture.fps / fps)
    courses = [first.heading - first.turn / 2, *(cycle.heading for cycle in cycles)]
    courses.append(last.heading + last.turn / 2)
    knots = [start, *(cycle.times[1] for cycle in cycles), end]
    heading = make_interp_spline(knots, np.unwrap(courses), k=1)(times)
    angles = to_angles(unit(CubicSpline(frames, capture.directions)(times)), heading)
    pelvis = CubicSpline(frames, capture.pelvis)(times) * leg / LEG
    middle = len(times) // 2
    pelvis = turned(pelvis - pelvis[middle], -heading[middle])
    return Movement(fps, pelvis, heading - heading[middle], np.unwrap(angles, axis=0))


class Clip(Simulation):
    """The one walk that is taken from a file."""

    name: ClassVar[str] = "mocap"
    fps: ClassVar[float] = studio.FPS
    rig: ClassVar[Mapping[str, Station]] = studio.RIG

    subject: str
    walk: str
    source: Source
    digest: str
    """Of the file's content."""
    trajectory: str

    def open(self, root: Path | None) -> Contents:
        return Contents(self._recordings(self.subject, self.walk))

    def attributes(self, subject: str, walk: str) -> Attributes:
        return {"trajectory": self.trajectory}

    def scene(self, subject: str, walk: str, lag: float = 0.0) -> Scene:
        capture, body = self.source.capture(), self._dressed(subject, walk)
        movement = restaged(capture, stretches(capture)[self.trajectory], body.leg, self.fps)
        fit_to(body, movement)
        return Scene.of(dress(body), pose(body, movement))

    def _stamp(self) -> str:
        return f"{super()._stamp()}/{self.digest}/{self.trajectory}"
