"""Key frames, foot positions and headings against the simulator's truth, and a real hull's fit.

    python benchmarks/alignment_accuracy.py [--people 8] [--person person-20-cameras.zip]

A probe camera is judged on every stride that it finds; the hulls on the cycle that is enrolled.
Hulls are carved without the probe cameras, and their excess is measured on straight walks.
"""

import argparse
import sys
from collections import defaultdict
from itertools import groupby
from pathlib import Path

import numpy as np

from gaitbench import Sequence, Unusable
from gaitbench.vision.hull_cycle import hull_cycle
from gaitbench.vision.tracking import Track
from gaitbench.vision.upright import unpack
from gaitbench_plugins.alignment.synthesis import synthesiser
from gaitbench_plugins.simulator.corridor import Corridor
from gaitbench_plugins.simulator.studio import Studio
from gaitbench_plugins.simulator.truth import truth

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import twenty_cameras

from oracles.strides import errors

WALKS = {"straight-1", "circle-3", "circle-1.5", "curved-1"}


def strides(walk):
    """For each probe camera, and the hulls: a name, the camera that keeps time, strides, excess."""
    sequences = [(each, Sequence(each.load(), each.fps, each.calibration)) for each in walk]
    cycle = hull_cycle([sequence for recording, sequence in sequences if not recording.probe])
    for recording, sequence in sequences:
        if recording.probe:
            try:
                track = Track(sequence.silhouettes, sequence.camera, sequence.fps)
                found = track.strides, [excess(track.upright(track.middle), cycle)]
            except Unusable:
                found = [], []
            yield recording.attributes["view"], recording.camera, *found
    yield "hulls", None, [cycle.stride], []


def excess(probe, cycle):
    """By what share a walk's aligned hulls look larger than its own silhouettes."""
    return unpack(synthesiser(probe)([cycle])).mean() / unpack(probe.views).mean() - 1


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
    for simulation in (Studio, Corridor):
        report(simulation(people=options.people, seed=options.seed))
    if options.person:
        overlaps = twenty_cameras.reprojection_overlaps(options.person)
        print(
            f"Real hull's reprojection IoU: mean {np.mean(overlaps):.3f}, least {min(overlaps):.3f}"
        )


if __name__ == "__main__":
    main()
