"""The stretches of a sequence in which the person stands instead of walking.

Someone stands while their legs keep both their place in the picture and their shape. On a
treadmill, in a cropped picture or straight ahead of a camera, a walker's legs keep only one.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from .cleaning import clean
from .rhythm import Floats
from .silhouettes import Silhouette, Silhouettes

_SAMPLE_SECONDS = 0.13
_WINDOW_SECONDS = (0.4, 0.8, 1.6)
"""A short stand is told only if it is very still. In a long one, people sway."""
_SWAY = 0.02
"""How far standing legs may stray, in heights for each second of the window."""
_SHARE_OF_WALKING = 0.2
"""The same, as a share of how far they move where the sequence is liveliest."""
_KNEES = 0.65
_SMALLEST_WALKER = 24


def standing(silhouettes: Silhouettes, fps: float, shortest: float = 1.2) -> NDArray[np.bool_]:
    """Which frames show standing, or a shuffle of under `shortest` seconds beside it.

    None do if nobody walks.
    """
    frames, nothing = silhouettes.frames, np.zeros(len(silhouettes), bool)
    _, sampled = np.unique(
        (frames - frames[:1]) // max(int(_SAMPLE_SECONDS * fps), 1), return_index=True
    )
    if len(sampled) < 8:
        return nothing
    seconds = frames[sampled] / fps
    legs = np.array([_legs(clean(silhouettes[int(position)])) for position in sampled])
    seen = np.flatnonzero(legs[:, -1] >= _SMALLEST_WALKER)
    sampled, seconds = sampled[seen], seconds[seen]
    if len(seen) < 8 or not (still := _still(legs[seen], float(np.median(np.diff(seconds))))).any():
        return nothing
    moves = np.flatnonzero(np.diff(~still, prepend=False, append=False)).reshape(-1, 2)
    lengths = np.diff(seconds[(moves - (1, 0)).clip(0, len(seen) - 1)])[:, 0]
    # A walk that is itself short is still the walk, if it is half as long.
    walked = moves[lengths >= np.clip(lengths.max(initial=0), shortest / 2, shortest)]
    stands = np.full(len(frames), len(walked) > 0)
    for start, stop in walked:
        first = sampled[start - 1] + 1 if start else 0
        stands[first : sampled[stop] if stop < len(seen) else None] = False
    return stands


def _legs(walker: Silhouette) -> tuple[float, ...]:
    """In pixels: the shins' middle across and down, their spread, their slant, and the height."""
    if walker.blank:
        return (0,) * 5
    knees = int(_KNEES * len(walker.mask))
    m = cv2.moments(walker.mask[knees:].view(np.uint8))
    area = m["m00"]
    return (
        walker.left + m["m10"] / area,
        walker.top + knees + m["m01"] / area,
        (abs(m["mu20"]) / area) ** 0.5,
        m["mu11"] / (abs(m["mu02"]) * area + 1) ** 0.5,
        len(walker.mask),
    )


def _still(legs: Floats, interval: float) -> NDArray[np.bool_]:
    """Which samples lie in a window over which the legs hardly stray."""
    still, walking = np.zeros(len(legs), bool), 0.0
    for seconds in _WINDOW_SECONDS:
        count = max(round(seconds / interval) + 1, 4)
        if count > len(legs):
            break
        # A long window forgives one bad mask, and so cannot vouch for its own ends.
        spare = int(count > 10)
        windows = np.sort(sliding_window_view(legs, count, axis=0))
        ranges = windows[:, :-1, -1 - spare] - windows[:, :-1, spare]
        strays = ranges.max(axis=1) / windows[:, -1, count // 2]
        walking = walking or float(np.sort(strays)[-count:][0])
        for start in np.flatnonzero(strays < seconds * min(_SWAY, _SHARE_OF_WALKING * walking)):
            still[start + spare : start + count - spare] = True
    return still
