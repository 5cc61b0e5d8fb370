"""Finds what must be put right in real recordings before any method sees them, and says so."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np

from .. import cache
from ..errors import some
from ..hashing import digest
from ..sources import source_of
from ..vision.camera import Camera
from ..vision.frame_rate import estimate, pooled
from ..vision.lag import lags, shift
from ..vision.orientation import Posture, quarter_turns, turn, turn_camera
from ..vision.silhouettes import Silhouettes
from ..vision.standing import standing
from .catalogue import Catalogue, calibration_values
from .workers import Job, Workers

Load = Callable[[], Silhouettes]
T = TypeVar("T")

_SAMPLE = 32
"""If so many walks agree on a frame rate, the others are not timed."""


@dataclass(frozen=True, slots=True)
class Correction:
    turns: int = 0
    """Anticlockwise quarter turns."""
    standing: tuple[tuple[int, int], ...] = ()
    """The start and stop of each stretch to leave out, as positions."""
    lag: int = 0
    """Added to the frames' numbers."""
    fps: float | None = None
    """An estimate, where none was stated."""
    ends: tuple[int, int] | None = None
    """The first and last frame numbers that result, if they differ."""

    @property
    def changes(self) -> list[object]:
        """What is done to the frames. Empty if they stay as they are."""
        changes = [self.turns, self.standing, self.lag]
        return changes if any(changes) else []

    def apply(self, load: Load) -> Silhouettes:
        silhouettes = turn(load(), self.turns)
        if self.standing:
            left_out = np.concatenate([np.arange(*stretch) for stretch in self.standing])
            silhouettes = silhouettes.take(np.delete(np.arange(len(silhouettes)), left_out))
        return shift(silhouettes, self.lag) if self.lag else silhouettes


class Read(NamedTuple):
    """A sequence as it was recorded."""

    key: str
    first: int | None
    load: Load
    posture: Posture


class _Footage(NamedTuple):
    read: Read
    turns: int
    fps: float | None
    camera: Camera | None

    @property
    def key(self) -> object:
        return self.read.key, self.read.first, self.turns, self.fps, calibration_values(self.camera)

    def upright(self) -> Silhouettes:
        return turn(self.read.load(), self.turns)


def find_corrections(
    catalogue: Catalogue, read: Mapping[int, Read], workers: Workers
) -> dict[int, Correction]:
    recordings, footage = catalogue.recordings, {}
    for rows in _grouped(read, lambda row: recordings[row].camera):
        cameras = [recordings[row].calibration for row in rows]
        turns = quarter_turns([read[row].posture for row in rows], cameras)
        for row, own, camera in zip(rows, turns, cameras, strict=True):
            footage[row] = _Footage(read[row], own, recordings[row].fps, camera)

    def examine(stage: str, work: Callable[[list[_Footage]], T], rigs: list[list[int]]) -> list[T]:
        jobs, code = [], source_of(work).key
        for rows in rigs:
            own = [footage[row] for row in rows]
            key = f"corrections/{digest(stage, code, [each.key for each in own])}"
            jobs.append(Job(key, catalogue.label(rows[0]), partial(work, own)))
        workers.complete(f"{catalogue.dataset.name}: {stage}", jobs)
        return [cache.load(job.key) for job in jobs]

    def rig(row: int) -> object:
        """A walk's calibrated, synchronised cameras share a clock. Any other has its own."""
        is_in_step = recordings[row].calibration and recordings[row].synchronised
        return catalogue.ids(row)[:2] if is_in_step else row

    rigs = _grouped(read, rig)
    # By content, so that the sample is the same under any names.
    untimed = [rows for rows in rigs if not any(recordings[row].fps for row in rows)]
    untimed.sort(key=lambda rows: min(read[row].key for row in rows))
    timed = partial(examine, "timing the steps", _estimate)
    rates = pooled(timed(untimed[:_SAMPLE]))
    rates = rates[:1] * len(untimed) if len(set(rates)) == 1 else pooled(timed(untimed))
    for rows, rate in zip(untimed, rates, strict=True):
        footage |= {row: footage[row]._replace(fps=rate) for row in rows}

    found = chain.from_iterable(examine("finding the walks", _correct, rigs))
    return {
        row: replace(each, fps=None) if recordings[row].fps else each
        for row, each in zip(chain.from_iterable(rigs), found, strict=True)
    }


def _grouped(read: Mapping[int, Read], key: Callable[[int], object]) -> list[list[int]]:
    groups = defaultdict(list)
    for row in read:
        groups[key(row)].append(row)
    return list(groups.values())


def _estimate(rig: list[_Footage]) -> float | None:
    return estimate(each.upright() for each in rig)


def _correct(rig: list[_Footage]) -> list[Correction]:
    shared = next((each.fps for each in rig if each.fps), None)
    found, walking = [], []
    for each in rig:
        masks, fps = each.upright(), each.fps or shared
        stands = standing(masks, fps) if fps else np.zeros(len(masks), bool)
        edges = np.flatnonzero(np.diff(stands, prepend=False, append=False)).tolist()
        stretches = tuple(zip(edges[::2], edges[1::2], strict=True))
        found.append(Correction(each.turns, stretches, fps=fps))
        walking.append(masks.take(np.flatnonzero(~stands)) if edges else masks)
    # Numbers that count at different rates cannot be brought into step by adding to them.
    if len(rig) > 1 and len({each.fps for each in found}) == 1:
        cameras = [turn_camera(each.camera, each.turns) for each in rig if each.camera]
        late = lags(list(zip(cameras, walking, strict=True)))
        found = [replace(each, lag=lag) for each, lag in zip(found, late, strict=True)]
    return [
        replace(each, ends=(int(masks.frames[0]) + each.lag, int(masks.frames[-1]) + each.lag))
        if each.standing or each.lag
        else each
        for each, masks in zip(found, walking, strict=True)
    ]


def describe(catalogue: Catalogue, corrections: Mapping[int, Correction]) -> Iterator[str]:
    """A note for each kind of correction that was made."""
    turned, stood, lagging = Counter[str](), [], []
    for row, each in corrections.items():
        if each.turns:
            how = "upside down" if each.turns == 2 else "on its side"
            turned[f"camera {catalogue.recordings[row].camera} {how}"] += 1
        if count := sum(stop - start for start, stop in each.standing):
            stood.append(f"{catalogue.label(row)} ({count} frames)")
        if each.lag:
            lagging.append(f"{catalogue.label(row)} by {each.lag:+}")
    if turned:
        cameras = [f"{name} ({count})" for name, count in turned.items()]
        yield f"Sequences turned upright ({turned.total()}): {some(cameras)}."
    if stood:
        yield f"Standing was left out of sequences ({len(stood)}): {some(stood)}."
    if lagging:
        yield f"Cameras out of step, renumbered ({len(lagging)}): {some(lagging)}."
    if rates := Counter(each.fps for each in corrections.values() if each.fps):
        about = some([f"{fps:g} fps ({count} sequences)" for fps, count in rates.most_common()])
        yield (
            f"Frame rates that were not stated were estimated from the walks: {about}. "
            "State yours with dataset.fps."
        )
