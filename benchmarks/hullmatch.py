"""Times hullmatch beside alignment3d with a large gallery, on one core.

    python benchmarks/hullmatch.py [--people 500]

Only a few simulated people are really enrolled. The gallery is filled with copies of them, each
in memory of its own, so this measures time and memory and says nothing of accuracy.
"""

import argparse
import pickle
import time

import numpy as np
from threadpoolctl import threadpool_limits
from timing import peak_bytes

from gaitbench import Sample, Sequence, Walk
from gaitbench_plugins.alignment.alignment3d import Alignment3d
from gaitbench_plugins.hullmatch.method import Hullmatch
from gaitbench_plugins.simulator.studio import Studio

DISTINCT, WALKS_EACH, PROBE_CAMERA = 4, 4, "c01"


def timed(work, items):
    """Each item's result, and the CPU seconds for one, after a call that compiles."""
    work(items[0])
    start = time.process_time()
    results = [work(item) for item in items]
    return results, (time.process_time() - start) / len(items)


def film(studio, subject, walk, camera):
    silhouettes = studio.film(subject, walk, camera)
    silhouettes.packed()  # Simulating the frames is no part of either method's cost.
    return Sequence(silhouettes, studio.fps, studio.calibrations()[camera])


def measure(method, walks, sequences, people):
    templates, enrolling = timed(method.enrol, walks)
    probes, extracting = timed(method.extract, sequences)
    gallery = [
        Sample(pickle.loads(pickle.dumps(templates[person % DISTINCT])), str(person))
        for person in range(people)
        for _ in range(WALKS_EACH)
    ]
    # As many at once as a run would give it.
    batch = [probes[n % DISTINCT] for n in range(method.batch)]
    _, scoring = timed(lambda some: method.match(some, gallery, None), [batch])
    size = np.mean([len(pickle.dumps(template)) for template in templates])
    return scoring / len(batch) * 1e3, extracting * 1e3, enrolling * 1e3, size / 1e3


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--people", type=int, default=500)
    people = parser.parse_args().people

    studio = Studio(seed=31, people=DISTINCT)
    subjects = [f"{number + 1:03}" for number in range(DISTINCT)]
    rig = [camera for camera in studio.calibrations() if camera != PROBE_CAMERA]
    walks = [Walk(tuple(film(studio, who, "straight-1", c) for c in rig)) for who in subjects]
    sequences = [film(studio, who, "circle-1.5", PROBE_CAMERA) for who in subjects]
    with threadpool_limits(1):
        ours = measure(Hullmatch(), walks, sequences, people)
        peak = peak_bytes() / 1e9
        theirs = measure(Alignment3d(), walks, sequences, people)

    print(f"{people} people x {WALKS_EACH} walks, copied from {DISTINCT} simulated walks")
    print(f"{'':24}{'hullmatch':>12}{'alignment3d':>13}{'ratio':>8}")
    rows = "score a probe, ms", "extract a probe, ms", "enrol a walk, ms", "store a walk, kB"
    for row, mine, other in zip(rows, ours, theirs, strict=True):
        print(f"{row:24}{mine:12.0f}{other:13.0f}{other / mine:8.2f}")
    print(f"hullmatch's peak memory: {peak:.2f} GB")


if __name__ == "__main__":
    main()
