"""Hold a calibration against silhouettes: is there a person of human size on its floor?"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from .camera import Camera, Floats, meeting_point
from .silhouettes import Silhouettes

_SHARE = 1 / 6
"""Of a long sequence's frames, how many are looked at."""
_STATURES = (0.8, 2.8)
"""Metres. Wide, because shadows and steep views distort the measure."""
_WAISTS = (0.35, 1.7)
_MISS = 0.15
"""How far, in statures, a camera's line of sight may pass from where the others see the walker."""


class Sighting(NamedTuple):
    """One camera's view of one walk."""

    camera: str
    synchronised: bool
    landmarks: Floats


class Fix(NamedTuple):
    """Where several cameras place the walker in one frame."""

    centroid: Floats
    stature: float
    misses: dict[str, float]
    """By camera, how far its line of sight passes from the centroid."""


def landmarks(silhouettes: Silhouettes) -> Floats:
    """For some frames with a whole walker: the number, then x and y of head, centroid and feet."""
    from .cleaning import clean
    from .orientation import posture

    # Chosen by number, so that cameras choose alike; the golden ratio suits any step between them.
    chosen = (silhouettes.frames * 0.6180339887 % 1 < _SHARE) | (len(silhouettes) < 3 / _SHARE)
    seen, turns = [], posture(silhouettes).likeliest_turns
    for position in np.flatnonzero(chosen):
        walker = clean(silhouettes[int(position)])
        length = walker.mask.shape[turns % 2]
        if length >= 16 and not walker.touches_border(silhouettes.size):
            pixels = np.argwhere(walker.mask.T) if turns % 2 else np.argwhere(walker.mask)[:, ::-1]
            points = pixels[:: -1 if turns in (1, 2) else 1] + np.array([walker.left, walker.top])
            end = max(len(points) // 50, 1)
            marks = [part.mean(axis=0) for part in (points[:end], points, points[-end:])]
            seen.append((length, silhouettes.frames[position], *np.ravel(marks)))
    table = np.array(seen, float).reshape(-1, 8)
    # With nobody in the picture, the largest piece is noise.
    return table[table[:, 0] >= 0.3 * table[:, 0].max(initial=0), 1:]


def fault(cameras: Mapping[str, Camera], walks: Iterable[list[Sighting]]) -> str | None:
    """What would follow from these calibrations that cannot be so, if anything."""
    fixes: list[Fix] = []
    misses, alone = defaultdict(list), defaultdict(list)
    with np.errstate(all="ignore"):
        for walk in walks:
            fixes += (own := triangulate(cameras, walk))
            located = {name for fix in own for name in fix.misses}
            for name, _, marks in walk:
                if name not in located and len(marks):
                    alone[name].append(_statures(cameras[name], marks))
        for fix in fixes:
            for name, miss in fix.misses.items():
                misses[name].append(np.divide(miss, fix.stature))

    if astray := [name for name, values in misses.items() if not np.median(values) < _MISS]:
        if 2 * len(astray) >= len(misses):
            return "the cameras do not agree on where the walker is, so nothing would carve"
        return f"camera {', '.join(astray)} does not see the walker where the others do"
    if fixes:
        stature, waist = np.median([(fix.stature, fix.centroid[2]) for fix in fixes], axis=0)
        if not _STATURES[0] < stature < _STATURES[1]:
            return f"the walker would be {_metres(stature)} tall"
        if not _WAISTS[0] < waist < _WAISTS[1]:
            return f"the walker's waist would be at a height of {_metres(waist)}"
    if sunk := [name for name in (*misses, *alone) if cameras[name].centre[2] < 0]:
        return f"camera {', '.join(dict.fromkeys(sunk))} would be under the floor"
    for name, statures in alone.items():
        if not (stature := np.median(np.concatenate(statures))) > 0:
            return f"the walker would not stand on the floor in front of camera {name}"
        if not _STATURES[0] < stature < _STATURES[1]:
            return f"the walker would be {_metres(stature)} tall to camera {name}"
    return None


def triangulate(cameras: Mapping[str, Camera], walk: list[Sighting]) -> list[Fix]:
    """A fix for each frame that synchronised cameras share, in order."""
    looks: dict[float, dict[str, Floats]] = defaultdict(dict)
    for name, synchronised, marks in walk:
        if synchronised and len(marks):
            rays = np.nan_to_num(cameras[name].rays(marks[:, 1:].reshape(-1, 2)))
            rays /= np.linalg.norm(rays, axis=1, keepdims=True)
            for frame, own in zip(marks[:, 0], rays.reshape(-1, 3, 3), strict=True):
                looks[frame][name] = own
    fixes = (_fix(cameras, looks[frame]) for frame in sorted(looks))
    return [fix for fix in fixes if fix is not None]


def _fix(cameras: Mapping[str, Camera], looks: dict[str, Floats]) -> Fix | None:
    centres = np.array([cameras[name].centre for name in looks])
    heads, middles, feet = np.array(list(looks.values())).swapaxes(0, 1)
    if not len(middles) - np.linalg.eigvalsh(middles.T @ middles)[-1] > 0.02:
        return None  # There is one line of sight, or they are as good as parallel.
    point, misses = meeting_point(centres, middles)
    ranges = np.einsum("ni,ni->n", point - centres, middles)
    stature = float(np.median(np.abs(ranges) * np.linalg.norm(heads - feet, axis=1)))
    return Fix(point, stature, dict(zip(looks, np.where(ranges > 0, misses, np.inf), strict=True)))


def _statures(camera: Camera, marks: Floats) -> Floats:
    """The head's height above the point where the feet meet the floor; 0 if they never do."""
    heads, feet = camera.rays(marks[:, 1:3]), camera.rays(marks[:, 5:7])
    reach = -camera.centre[2] / feet[:, 2]
    along = reach * np.sum(feet[:, :2] * heads[:, :2], axis=1) / np.sum(heads[:, :2] ** 2, axis=1)
    return np.where((reach > 0) & (along > 0), camera.centre[2] + along * heads[:, 2], 0)


def _metres(length: float) -> str:
    return f"{length:,.0f} m" if abs(length) >= 10 else f"{length:.2g} m"
