"""Gives each video its frame rate, and the cameras of one walk the same one."""

from collections import defaultdict
from dataclasses import replace

import gaitbench

from .entries import Entry


def time_videos(entries: list[Entry]) -> None:
    """A rate that the user stated is taken to mean that the file's clock runs fast or slow."""
    if not (videos := [entry for entry in entries if entry.is_video and entry.source.count]):
        return
    from .decoding import frame_rate

    rates = gaitbench.cached_each(
        frame_rate,
        [video.source for video in videos],
        stamp=lambda source: source.stamp,
        label=lambda source: source.path,
    )
    for video, fps in zip(videos, rates, strict=True):
        if fps:
            video.source = replace(video.source, fps=fps)
            video.labels.setdefault("fps", str(fps))


def share_rates(entries: list[Entry]) -> list[str]:
    """Make equal frame numbers simultaneous, where a walk's videos differ in rate.

    Calibrated videos are thinned to the slowest, so that each volume has every camera. Others keep
    all their frames, and no longer count as synchronised. Returns notes for the user.
    """
    walks, thinned = defaultdict(list), set()
    for entry in entries:
        if (fps := entry.number("fps")) and entry.flag("synchronised", True):
            walks[entry.walk].append((entry, fps))
    for cameras in walks.values():
        rig = [(entry, fps) for entry, fps in cameras if entry.calibration] or cameras
        # Images have only their numbers, so videos must fall in with them.
        _, shared = min((entry.is_video, fps) for entry, fps in rig)
        for entry, fps in cameras:
            if fps == shared or not (source := entry.source).fps:
                continue
            if entry.calibration:
                rate = source.fps * shared / fps
                entry.source = replace(source, fps=rate, stamp=f"{source.stamp} {rate}")
                entry.labels["fps"] = str(shared)
                thinned.add(shared)
            else:
                entry.labels["synchronised"] = "false"
    rates = " or ".join(f"{fps:g}" for fps in sorted(thinned))
    note = f"Cameras of one walk differ in frame rate. Their videos are read at {rates} a second."
    return [note] if thinned else []
