"""Key frames, foot positions and headings against the simulator's truth, and a real hull's fit.

    python benchmarks/alignment_accuracy.py [--people 8] [--person person-20-cameras.zip]

A probe camera is judged on every stride that it finds; the hulls on the cycle that is enrolled.
Hulls are carved without the probe's camera, and their excess is measured on straight walks.
"""

import argparse
import sys
from collections import defaultdict
from itertools import groupby
from pathlib import Path

import numpy as np

from gaitbench import Sequence, Unusable, Walk
from gaitbench.vision.tracking import Track
from gaitbench_plugins.alignment.alignment3d import Alignment3d
from gaitbench_plugins.alignment.probe import Probe
from gaitbench_plugins.alignment.synthesis import synthesise
from gaitbench_plugins.simulator.corridor import Corridor
from gaitbench_plugins.simulator.room import Room
from gaitbench_plugins.simulator.studio import Studio
from gaitbench_plugins.simulator.truth import truth

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import twenty_cameras

from oracles.strides import errors

WALKS = {"straight-1", "circle-3", "circle-1.5", "curved-1", "left-1"}


def strides(walk):
    """For each probe camera, and the hulls: a name, the camera that keeps time, strides, excess."""
    sequences = {each.camera: Sequence(each.load(), each.fps, each.calibration) for each in walk}
    rig = [each.camera for each in walk if each.synchronised]
    for recording in walk:
        if recording.probe:
            seen = sequences[recording.camera]
            others = tuple(sequences[camera] for camera in rig if camera != recording.camera)
            try:
                cycle = Alignment3d().enrol(Walk(others))
                yield "hulls", None, [cycle.stride], []
                track = Track(seen.silhouettes, seen.camera, seen.fps)
                found = track.strides, [excess(Probe.of(track), cycle)]
            except Unusable:
                found = [], []
            yield recording.attributes["view"], recording.camera, *found


def excess(probe, cycle):
    """By what share a walk's aligned hulls look larger than its own silhouettes."""
    (rendered,) = synthesise(probe, np.arange(len(probe.frames)), [cycle])
    return np.bitwise_count(rendered).mean() / np.bitwise_count(probe.boxes).mean() - 1


def report(dataset):
    found, excesses, lost = defaultdict(list), defaultdict(list), defaultdict(int)
    recordings = [each for each in dataset.open(None).recordings if each.walk in WALKS]
    for name, walk in groupby(recordings, lambda each: (each.subject, each.walk)):
        for view, camera, measured, larger in strides(list(walk)):
            lost[view] += not measured
            found[view] += [errors(stride, truth(dataset, *name, camera)) for stride in measured]
            excesses[view] += larger if name[1].startswith("straight") else []
    for view, rows in found.items():
        frames, feet, headings = map(np.concatenate, zip(*rows, strict=True))
        print(
            f"{dataset.name:13}{view:9}{len(rows):8}{lost[view]:12}{np.mean(frames <= 1):17.1%}"
            f"{100 * np.median(feet):10.1f}{np.median(headings):14.1f}"
            + (f"{np.median(excesses[view]):13.1%}" if excesses[view] else "")
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--people", type=int, default=8)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--person", type=Path, help="the zip of a real person's 20 masks")
    options = parser.parse_args()
    print("Simulated data. Errors and excesses are medians.")
    print(
        "data set     camera    strides  walks lost  keys in 1 frame  foot, cm  heading, deg"
        "  hull excess"
    )
    for simulation in (Studio, Corridor, Room):
        report(simulation(people=options.people, seed=options.seed))
    if options.person:
        overlaps = twenty_cameras.reprojection_overlaps(options.person)
        print(
            f"Real hull's reprojection IoU: mean {np.mean(overlaps):.3f}, least {min(overlaps):.3f}"
        )


if __name__ == "__main__":
    main()
