"""How close the key frames come to the true mid-stances, on simulated data.

python benchmarks/key_frames.py [sim-studio sim-room sim-corridor sim-treadmill sim-ellipse]
python benchmarks/key_frames.py mocap --root cmu-walks.zip
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from gaitbench import Unusable
from gaitbench.vision.cycles import key_frames
from gaitbench_plugins.simulator.corridor import Corridor
from gaitbench_plugins.simulator.ellipse import Ellipse
from gaitbench_plugins.simulator.mocap import Mocap
from gaitbench_plugins.simulator.room import Room
from gaitbench_plugins.simulator.studio import Studio
from gaitbench_plugins.simulator.treadmill import Treadmill
from gaitbench_plugins.simulator.truth import truth

SETS = {
    "sim-studio": (Studio, 42),
    "sim-room": (Room, 10),
    "sim-corridor": (Corridor, 15),
    "sim-treadmill": (Treadmill, 5),
    "sim-ellipse": (Ellipse, 15),
}


def simulations(name, options):
    shared = {"seed": options.seed, "noise": options.noise}
    if name == "mocap":
        return Mocap(**shared).clips(options.root)[0]
    kind, people = SETS[name]
    return [kind(people=options.people or people, **shared)]


def measure(simulation, recording, blind):
    """Each key frame's error, and how many true mid-stances the walk has."""
    true = truth(simulation, recording.subject, recording.walk, recording.camera).mid_stances
    known = () if blind else (recording.fps, recording.calibration)
    try:
        keys = key_frames(recording.load(), *known)
    except Unusable:
        keys = np.zeros(0)
    return np.abs(keys[:, None] - true).min(axis=1), len(true)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="*", default=["sim-studio"], help=f"{', '.join(SETS)}, mocap")
    parser.add_argument("--root", type=Path, help="the BVH files of mocap")
    parser.add_argument("--people", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--noise", type=float, default=1)
    parser.add_argument("--blind", action="store_true", help="hide frame rate and calibration")
    options = parser.parse_args()

    print(f"{'simulated':36} walks unusable   keys  of true  within 1  median error")
    for name in options.sets:
        groups = defaultdict(list)
        for simulation in simulations(name, options):
            for recording in simulation.open(None).recordings:
                if recording.probe:
                    labels = (recording.attributes.get(key, "") for key in ("view", "trajectory"))
                    group = " ".join([name, *labels])
                    groups[group].append(measure(simulation, recording, options.blind))
        for group, walks in sorted(groups.items()):
            errors = np.concatenate([found for found, _ in walks])
            unusable = sum(not len(found) for found, _ in walks)
            share = len(errors) / sum(count for _, count in walks)
            print(
                f"{group:36} {len(walks):5} {unusable:8} {len(errors):6} {share:8.1%}"
                f" {np.mean(errors <= 1):9.1%} {np.median(errors):13.2f}"
            )


if __name__ == "__main__":
    main()
