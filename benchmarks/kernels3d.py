"""Times carving, and rendering with descriptors, beside plain NumPy and OpenCV, on one core.

    python benchmarks/kernels3d.py [--people 42]

The plain versions are the tests' oracles. They are spared some work: the carver overrules no
faulty camera, and the renderer is handed the surface voxels.
"""

import argparse
import sys
from functools import partial
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from speed.hall import Hall
from timing import fastest

from gaitbench import Sample, Sequence, Walk
from gaitbench.running.threads import one_thread
from gaitbench.vision.carving import carve
from gaitbench.vision.cleaning import clean
from gaitbench_plugins.alignment.alignment3d import Alignment3d
from gaitbench_plugins.alignment.probe import middle
from gaitbench_plugins.simulator.studio import Studio

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from oracles import alignment, hulls

PROBES = 6


def film(rig, subject, walk):
    return {
        name: Sequence(rig.film(subject, walk, name), rig.fps, camera)
        for name, camera in rig.calibrations().items()
    }


def time_carving(walk, cycle):
    cameras, fast, plain = [sequence.camera for sequence in walk.sequences], [], []
    for frame in cycle.frames[::8]:
        masks = [clean(sequence.silhouettes.at(frame)) for sequence in walk.sequences]
        images = [mask.image(camera.size) for mask, camera in zip(masks, cameras, strict=True)]
        x, y = cycle.stride.position([frame])[0]
        box = (x - 0.6, y - 0.6, 0), (x + 0.6, y + 0.6, 2)
        fast.append(fastest(lambda m=masks, b=box: carve(cameras, m, b))[0])
        plain.append(fastest(lambda i=images, b=box: hulls.carve(cameras, i, b))[0])
    return np.mean(fast), np.mean(plain)


def time_matching(method, probes, cycles):
    """Seconds per rendering each way, and the two tables of distances."""
    gallery = [Sample(cycle) for cycle in cycles]
    surfaces = [[alignment.surface(volume) for volume in cycle.volumes] for cycle in cycles]
    method.match(probes, gallery, None)
    grid = method.areas // method.columns, method.columns
    seconds, renderings, fast, plain = np.zeros(2), 0, [], []
    for probe in probes:
        strides = middle(probe.strides, method.cycles)
        taken, (row,) = fastest(partial(method.match, [probe], gallery, None))
        slow, slow_row = fastest(
            partial(alignment.distances, probe, strides, cycles, surfaces, method.frames, *grid)
        )
        fast.append(row)
        plain.append(slow_row)
        seconds += taken, slow
        frames = np.unique([probe.sample(stride, method.frames)[0] for stride in strides])
        renderings += 2 * len(frames) * len(cycles)
    return seconds / renderings, np.array(fast), np.array(plain)


def report(rig, probe_camera, curve, people):
    method, cycles, probes, carving = Alignment3d(), [], [], []
    for subject in (f"{number:03}" for number in range(1, people + 1)):
        sequences = film(rig, subject, "straight-1")
        del sequences[probe_camera]
        walk = Walk(tuple(sequences.values()))
        cycles.append(method.enrol(walk))
        if len(probes) < PROBES:
            carving.append(time_carving(walk, cycles[-1]))
            probes.append(method.extract(film(rig, subject, curve)[probe_camera]))
    matching, fast, plain = time_matching(method, probes, cycles)

    print(f"{rig.name:36}{'gaitbench':>12}{'plain':>12}{'ratio':>8}")
    for name, (ours, theirs), scale, unit in [
        (f"Carve a hull, {len(sequences)} cameras, 1 cm", np.mean(carving, axis=0), 1e3, "ms"),
        (f"Render and describe, {method.areas} areas", matching, 1e6, "µs"),
    ]:
        times = f"{ours * scale:9.1f} {unit}{theirs * scale:9.1f} {unit}"
        print(f"{name:36}{times}{theirs / ours:7.0f}x")
    gaps = np.abs(fast / plain - 1)
    orders = [spearmanr(ours, theirs).statistic for ours, theirs in zip(fast, plain, strict=True)]
    agreed = np.sum(fast.argmin(axis=1) == plain.argmin(axis=1))
    print(f"Distances differ by {np.median(gaps):.1%} (median) and {gaps.max():.1%} (most).")
    print(f"Same best match for {agreed} of {len(fast)}; rank correlation {np.mean(orders):.3f}.")


@one_thread()
def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--people", type=int, default=42, help="in the gallery")
    people = parser.parse_args().people
    report(Studio(seed=7), "c01", "circle-3", people)
    report(Hall(), "front", "curved-1", people)


if __name__ == "__main__":
    main()
