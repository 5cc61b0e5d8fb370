"""Frames that are named by the time at which they were taken, and not by a count."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import median

Time = tuple[int, ...]
"""The numbers in a name. The last counts parts of whatever the one before it counts."""

LOOKS_TIMED = re.compile(r"[0-9]{6}|[0-9]\.[0-9]|[0-9]{2}(\D[0-9]{2}){3}")
_NUMBER = re.compile(r"[0-9]+")
_DECIMAL = re.compile(r"[0-9]\.[0-9]+\D*$")
_CLOCK = re.compile(r"(?<![0-9])[0-9]{2}\D[0-5][0-9]\D[0-5][0-9]\D[0-9]+\D*$")
_FRACTION_DIGITS = {9: 3, 17: 3, 20: 6}
"""By the length of a clock that is one number: HHMMSSmmm, or a date, a time and a fraction."""
_LEAST_STEP = 16
"""Nobody keeps every sixteenth frame of a walk, but 60 frames a second are 16 ms apart."""
_EPOCH = 10**12
_LONGEST_LEAD = 600
"""The frames by which one camera may start before another."""


def stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def frames_of(names: Sequence[str], peers: Sequence[str] = ()) -> list[int] | None:
    """Each name's frame number, or None if they are not times.

    `peers` are the first names of the walk's cameras. The earliest is frame 0, which keeps frames
    with one number simultaneous.
    """
    if len(names) < 2 or not (read := _times(names, peers)):
        return None
    times, others, base = read
    order = sorted(set(times))
    steps = [_elapsed(a, b, base) for a, b in pairwise(order)]
    if not steps or not _are_times(names[0], order, steps):
        return None
    usual = median(steps)
    regular = [step for step in steps if abs(step - usual) <= usual / 2]
    period = sum(regular) / len(regular) if regular else usual
    leads = (round(_elapsed(other, order[0], base) / period) for other in others)
    first = max((lead for lead in leads if 0 <= lead < _LONGEST_LEAD), default=0)
    numbers = accumulate((max(round(step / period), 1) for step in steps), initial=first)
    return list(map(dict(zip(order, numbers, strict=True)).__getitem__, times))


def _times(names: Sequence[str], peers: Sequence[str]) -> tuple[list[Time], list[Time], int] | None:
    """Those of the names and of the peers, and how many of the last number make one of the next."""
    fields = [_NUMBER.findall(name) for name in (*names, *peers)]
    fields[len(names) :] = [each for each in fields[len(names) :] if len(each) == len(fields[0])]
    own = fields[: len(names)]
    if len(set(map(len, own))) > 1:
        return None
    varying = [i for i, column in enumerate(zip(*own, strict=True)) if len(set(column)) > 1]
    if not varying:
        return None
    fields = [each[: varying[-1] + 1] for each in fields]
    width = max(len(each[-1]) for each in fields)
    if _DECIMAL.search(names[0]) and len(fields[0]) == len(own[0]):
        fields = [[*each[:-1], each[-1].ljust(width, "0")] for each in fields]
    elif width in _FRACTION_DIGITS and len(varying) == 1:
        width = _FRACTION_DIGITS[width]
        fields = [[*each[:-1], each[-1][:-width] or "0", each[-1][-width:]] for each in fields]
    elif varying[-1] - 1 not in varying and width > 9:
        fields = [each[-1:] for each in fields]
    times = [tuple(map(int, each)) for each in fields]
    lasts = {time[-1] for time in times[: len(names)]}
    counts_frames = width == 2 and _CLOCK.search(names[0]) and len(lasts) > max(lasts) / 2
    return times[: len(names)], times[len(names) :], max(lasts) + 1 if counts_frames else 10**width


def _elapsed(earlier: Time, later: Time, base: int) -> int:
    seconds = later[-2] - earlier[-2] if len(later) > 1 else 0
    if not 0 <= seconds < 40:  # A clock has passed the minute.
        seconds = (later[-2] % 100 - earlier[-2] % 100) % 60
    return seconds * base + later[-1] - earlier[-1]


def _are_times(name: str, times: list[Time], steps: list[int]) -> bool:
    usual = median(steps)
    is_regular = len(steps) >= 8 and 2 * sum(abs(s - usual) <= usual / 4 for s in steps) > len(
        steps
    )
    if len({time[:-1] for time in times}) == 1:
        is_fraction = bool(_DECIMAL.search(name)) and usual > 1
        return times[0][-1] >= _EPOCH or (is_regular and (usual >= _LEAST_STEP or is_fraction))
    # Otherwise they may be two cameras' frames in one folder.
    return bool(_CLOCK.search(name) or (usual > 1 and LOOKS_TIMED.search(name)))
