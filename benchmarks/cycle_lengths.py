"""How close hosvd's cycles come to their true lengths, on the simulated treadmill.

python benchmarks/cycle_lengths.py [--people 12] [--seed 0]
"""

import argparse
from itertools import product

import numpy as np

from gaitbench import Sequence
from gaitbench_plugins.hosvd.cycles import CycleModel
from gaitbench_plugins.hosvd.method import Hosvd
from gaitbench_plugins.simulator.treadmill import Treadmill
from gaitbench_plugins.simulator.truth import truth

VIEWS = ("profile", "front-right", "front", "front-left")
METHOD = Hosvd()


def treadmill_walks(dataset):
    """The features of the slow and fast walks, by subject, speed and view."""
    return {
        (each.subject, each.walk, each.camera): METHOD.extract(Sequence(each.load(), each.fps))
        for each in dataset.open(None).recordings
        if each.walk in ("slow", "fast") and each.camera in VIEWS
    }


def cycle_lengths(dataset, walks):
    """Errors in frames, of each cycle's length and of each walk's mean length."""
    print("detection  view         cycles  mean  worst  within 2    walks  mean  worst")
    for detection, view in product(("steady", "paper"), VIEWS):
        seen = {key[:2]: shapes for key, shapes in walks.items() if key[2] == view}
        slow = [shapes for (_, speed), shapes in seen.items() if speed == "slow"]
        model, errors = CycleModel.learn(slow, detection), []
        for walk, shapes in seen.items():
            steps = truth(dataset, *walk).mid_stances
            starts, lengths = np.array([(c.start, c.length) for c in model.detect(shapes)]).T
            errors.append(lengths - np.interp(starts, steps[:-2], steps[2:] - steps[:-2]))
        by_cycle, by_walk = np.abs(np.concatenate(errors)), np.abs([e.mean() for e in errors])
        print(
            f"{detection:11}{view:12}{len(by_cycle):7}{by_cycle.mean():6.2f}{by_cycle.max():7.2f}"
            f"{np.mean(by_cycle <= 2):10.1%}"
            f"{len(by_walk):9}{by_walk.mean():6.2f}{by_walk.max():7.2f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--people", type=int, default=12)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    dataset = Treadmill(people=options.people, seed=options.seed)
    cycle_lengths(dataset, treadmill_walks(dataset))


if __name__ == "__main__":
    main()
