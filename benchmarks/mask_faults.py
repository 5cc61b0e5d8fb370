"""How often a band right across the walker is missing, in CASIA-A and in the simulated sets.

python benchmarks/mask_faults.py casia-a.zip
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from gaitbench_plugins.loaders.casia import CasiaA
from gaitbench_plugins.simulator.corridor import Corridor
from gaitbench_plugins.simulator.ellipse import Ellipse
from gaitbench_plugins.simulator.studio import Studio
from gaitbench_plugins.simulator.treadmill import Treadmill


def missing(frame):
    """The share of the rows from head to foot that are empty, leaving specks and shadows aside."""
    _, _, blobs, _ = cv2.connectedComponentsWithStats(frame.mask.view(np.uint8))
    blobs = blobs[1:][blobs[1:, 4] > 0.03 * blobs[1:, 4].sum()]
    filled = np.zeros(len(frame.mask), bool)
    for _, top, _, height, _ in blobs:
        filled[top : top + height] = True
    rows = np.flatnonzero(filled)
    return 1 - len(rows) / (np.ptp(rows) + 1) if len(rows) else 1.0


def report(name, recordings):
    shares = []
    for recording in recordings:
        film = recording.load()
        frames = (film[position] for position in range(0, len(film), max(1, len(film) // 10)))
        shares += [missing(f) for f in frames if not (f.blank or f.touches_border(film.size))]
    shares = np.array(shares)
    print(f"{name:14}", *(f"{(shares > least).mean():9.1%}" for least in (0.02, 0.1, 0.2)))


if __name__ == "__main__":
    print("Frames that lack over 2%       10%       20% of their rows")
    report("casia-a", CasiaA().open(Path(sys.argv[1])).recordings)
    for kind in (Ellipse, Studio, Corridor, Treadmill):
        # Each seed has other backgrounds.
        sets = (kind(seed=seed, people=3).open(None).recordings for seed in range(1, 41))
        report(kind.name, [each for found in sets for each in found[:: len(found) // 5 | 1]])
