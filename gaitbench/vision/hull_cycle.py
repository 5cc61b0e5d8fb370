"""One gait cycle of a walk in 3D: its key volumes, its foot positions and every hull between.

Mid-stances are found from the feet in 3D, searching outwards from the middle of the walk, so
only that cycle's frames, and a few around it, are ever read.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from .camera import Camera, Floats
from .carving import QUORUM
from .cleaning import clean
from .errors import Unusable
from .feet import feet_from_above, foot_of_volume
from .frame_rate import Timed, frame_rate
from .hulls import require_person, walker_hull
from .stride import Stride, spacing, spanning
from .volume import Volume

_SEARCH_SECONDS = 0.1
_SHORTEST_STEP_SECONDS = 0.25
_MOST_UNEVEN_STEPS = 1.6
_FEWEST_HULLS = 0.7
_MOST_CUT = 0.1
_MANY_CAMERAS = 8
"""Among so many, two often lose the same part of the walker, and the rest can overrule both."""


class Footage(Timed, Protocol):
    """What is needed of each camera's part in a walk. A `Sequence` has it."""

    @property
    def camera(self) -> Camera | None: ...


@dataclass(frozen=True, eq=False)
class HullCycle:
    """The volumes of the frames from one mid-stance to the next but one."""

    stride: Stride
    frames: NDArray[np.int64]
    volumes: list[Volume]

    @cached_property
    def places(self) -> Floats:
        """Where the walker is in each frame (n, 2)."""
        return self.stride.position(self.frames)


def hull_cycle(
    sequences: Sequence[Footage], volumes: Callable[[int], Volume] | None = None
) -> HullCycle:
    """The cycle nearest the middle of a walk: `hull_cycle(walk.sequences, walk.volumes)`.

    Cycles in which the pictures' edges cut the hulls are passed over if there is a better one.
    Hulls are carved unless `volumes` supplies them. Raises `Unusable` with no whole cycle.
    """
    fps = frame_rate(sequences)
    hulls, cut = _Hulls(sequences, volumes, fps), []
    for cycle in _cycles(hulls, fps):
        if hulls.share_cut(cycle) <= _MOST_CUT:
            return cycle
        cut.append(cycle)
    if not cut:
        raise hulls.failure()
    return min(cut, key=hulls.share_cut)


def _cycles(hulls: "_Hulls", fps: float) -> Iterator[HullCycle]:
    """Every whole cycle, from the middle of the walk outwards."""
    searched = hulls.frames[:: max(1, int(_SEARCH_SECONDS * fps / hulls.spacing))]
    tried = set()
    for start, stop in _outwards(len(searched)):
        window = searched[start:stop]
        valleys = window[_valleys(np.array([hulls.spread(frame) for frame in window]))].tolist()
        for rough in zip(valleys, valleys[1:], valleys[2:], strict=False):
            if rough in tried:
                continue
            tried.add(rough)
            keys = np.array([hulls.mid_stance(frame) for frame in rough])
            steps = np.diff(keys)
            shortest = max(_SHORTEST_STEP_SECONDS * fps, steps.max() / _MOST_UNEVEN_STEPS)
            if steps.min() >= shortest and (cycle := hulls.cycle(keys)):
                yield cycle


class _Hulls:
    """A walk's volumes, each made when first wanted. A frame with no whole person has None."""

    def __init__(
        self, sequences: Sequence[Footage], volumes: Callable[[int], Volume] | None, fps: float
    ) -> None:
        numbers = [sequence.silhouettes.frames for sequence in sequences]
        self.frames = np.unique(np.concatenate([np.zeros(0, np.int64), *numbers]))
        self.spacing = spacing(self.frames)
        self._cameras = [sequence.camera for sequence in sequences if sequence.camera]
        self._masks = [sequence.silhouettes for sequence in sequences if sequence.camera]
        self._dissenters = 2 if len(self._cameras) >= _MANY_CAMERAS else 1
        self._supplied = volumes
        self._neighbours = range(-int(_SEARCH_SECONDS * fps), int(_SEARCH_SECONDS * fps) + 1)
        self._volumes: dict[int, Volume | None] = {}
        self._cut: set[int] = set()
        self._spreads: dict[int, float] = {}
        self._failures: list[tuple[int, Unusable]] = []

    def volume(self, frame: int) -> Volume | None:
        if frame not in self._volumes:
            self._volumes[frame] = self._make(int(frame)) if frame in self.frames else None
        return self._volumes[frame]

    def _make(self, frame: int) -> Volume | None:
        if self._supplied:
            volume = self._supplied(frame)
            try:
                return require_person(volume)
            except Unusable as failure:
                self._failures.append((len(volume), failure))
                return None
        silhouettes = [clean(masks.at(frame)) for masks in self._masks]
        views = zip(self._cameras, silhouettes, strict=True)
        whole = sum(not (seen.blank or seen.touches_border(camera.size)) for camera, seen in views)
        if whole < min(QUORUM, len(silhouettes)):
            self._cut.add(frame)
        made = (self._volumes.get(frame + offset) for offset in self._neighbours)
        near = next((volume.bounds.mean(axis=0) for volume in made if volume is not None), None)
        try:
            return walker_hull(self._cameras, silhouettes, near, self._dissenters)
        except Unusable as failure:
            self._failures.append((sum(not seen.blank for seen in silhouettes), failure))
            return None

    def spread(self, frame: int) -> float:
        """The variance of the feet's top view, which is least as they pass each other."""
        if frame not in self._spreads:
            volume = self.volume(frame)
            spread = feet_from_above(volume).var(axis=0).sum() if volume else np.nan
            self._spreads[frame] = float(spread)
        return self._spreads[frame]

    def mid_stance(self, frame: int) -> float:
        """The lowest point of a parabola through the valley of the spread around a frame."""
        gap = self.spacing
        while (lower := min((frame, frame - gap, frame + gap), key=self.spread)) != frame:
            frame = lower
        before, least, after = (self.spread(frame + offset) for offset in (-gap, 0, gap))
        bend = before - 2 * least + after
        return frame + gap * (before - after) / (2 * bend) if bend > 0 else float(frame)

    def cycle(self, keys: Floats) -> HullCycle | None:
        wanted = spanning(self.frames, keys).tolist()
        found = {frame: volume for frame in wanted if (volume := self.volume(frame))}
        if len(found) < _FEWEST_HULLS * (1 + (keys[2] - keys[0]) / self.spacing):
            return None
        frames, volumes = np.array(list(found)), list(found.values())
        stride = Stride.measure(keys, frames, lambda position: foot_of_volume(volumes[position]))
        return HullCycle(stride, frames, volumes) if stride.is_walked else None

    def share_cut(self, cycle: HullCycle) -> float:
        """Of a cycle's frames, those in which too few cameras saw all of the walker."""
        return len(self._cut.intersection(cycle.frames.tolist())) / len(cycle.frames)

    def failure(self) -> Unusable:
        """Why there is no cycle. If hardly a frame carved, the best seen of them says why not."""
        if len(self._failures) > 0.9 * len(self._volumes):
            return max(self._failures, key=lambda failure: failure[0])[1]
        return Unusable("no whole gait cycle that crosses the floor")


def _outwards(count: int) -> Iterator[tuple[int, int]]:
    """Ever wider stretches around the middle of a list, growing by one item at a time."""
    for length in range(1, count + 1):
        start = (count - length) // 2
        yield start, start + length


def _valleys(values: Floats) -> list[int]:
    """The lowest place in each stretch below the halfway level, unless it may go on falling."""
    known = np.flatnonzero(~np.isnan(values))
    if not known.size:
        return []
    # Percentiles, so that one hull with a ghost or without a foot does not set the level.
    levels = np.sqrt(values[known])
    low = np.diff(levels < np.percentile(levels, (10, 90)).mean(), prepend=False, append=False)
    stretches = np.flatnonzero(low).reshape(-1, 2)
    lowest = [start + int(np.argmin(levels[start:stop])) for start, stop in stretches]
    return [int(known[place]) for place in lowest if 0 < place < len(known) - 1]
