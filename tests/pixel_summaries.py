"""A few numbers that any change to a simulated set's frames or calibrations moves.

After raising a set's `data_version`, record them with: python tests/pixel_summaries.py
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import xxhash
from bvh_writer import write_walk

from gaitbench_plugins.simulator.corridor import Corridor
from gaitbench_plugins.simulator.ellipse import Ellipse
from gaitbench_plugins.simulator.mocap import Mocap
from gaitbench_plugins.simulator.room import Room
from gaitbench_plugins.simulator.studio import Studio
from gaitbench_plugins.simulator.treadmill import Treadmill

FILE = Path(__file__).parent / "simulator" / "versions.json"
SETS = {kind.name: kind for kind in (Studio, Corridor, Room, Treadmill, Ellipse)} | {"mocap": Mocap}
# Of a million pixels, 20. Rounding on another processor flips hardly any.
TOLERANCE = 2e-5
VARIANTS = {
    "default": {},
    "other days": {"another_day": True, "masks": "learned", "seed": 1},
    "rough": {"another_day": "each", "masks": "subtraction", "noise": 3, "arms": "held"},
}
_PEOPLE, _SEQUENCES, _FRAMES = 24, 24, 5
_POINTS = [(0, 0, 0), (0.4, 0.3, 1.7), (-0.5, -0.2, 1.0)]


def summarise(name, variant, folder):
    recordings = _open(name, VARIANTS[variant], folder)
    labels = [
        (r.subject, r.walk, r.camera, sorted(r.attributes.items()), r.fps, r.probe, r.synchronised)
        for r in recordings
    ]
    cameras = {each.camera: each.calibration for each in recordings}
    pixels = np.array([camera.project(_POINTS) for camera in cameras.values()])
    sums = np.zeros(5)
    # A different person, walk and camera each time.
    for turn, share in enumerate(np.array_split(np.array(recordings), _SEQUENCES)):
        film = share[turn * 37 % len(share)].load()
        sums[0] += len(film)
        for position in np.linspace(0, len(film) - 1, _FRAMES).astype(int):
            frame = film[position]
            rows, columns = np.nonzero(frame.mask)
            edges = np.diff(np.pad(frame.mask, 1)).sum()
            sums[1:] += len(rows), edges, (columns + frame.left).sum(), (rows + frame.top).sum()
    return {
        "labels": xxhash.xxh3_64_hexdigest(json.dumps(labels).encode()),
        "calibrations": pixels.mean(0).ravel().round(5).tolist(),
        **dict(zip(("frames", "area", "edges", "columns", "rows"), sums.tolist(), strict=True)),
    }


def differences(found, recorded):
    """The names of the numbers that moved."""

    def agree(key):
        if key == "labels":
            return found[key] == recorded[key]
        if key == "calibrations":
            return np.allclose(found[key], recorded[key], rtol=0, atol=1e-4)
        return abs(found[key] - recorded[key]) <= max(
            TOLERANCE * recorded[key], 8 * (key == "edges")
        )

    return [key for key in recorded if not agree(key)]


def _open(name, parameters, folder):
    if name != "mocap":
        return SETS[name](people=_PEOPLE, **parameters).open(None).recordings
    for number, curvature in enumerate((0.0, 0.5, 0.0, -0.4, 0.0, 0.6)):
        file = folder / f"{number // 2}" / f"{number}.bvh"
        file.parent.mkdir(exist_ok=True)
        file.write_text(write_walk(curvature, seed=number)[0])
    return Mocap(**{k: v for k, v in parameters.items() if k != "arms"}).open(folder).recordings


def main():
    """A version that is already recorded is left alone, so that new pixels need a new one."""
    recorded = json.loads(FILE.read_text()) if FILE.exists() else {}
    for name, kind in SETS.items():
        if recorded.get(name, {}).get("version") != kind.data_version:
            with tempfile.TemporaryDirectory() as folder:
                summaries = {each: summarise(name, each, Path(folder)) for each in VARIANTS}
            recorded[name] = {"version": kind.data_version} | summaries
            print(f"Recorded version {kind.data_version} of {name}.")
    FILE.write_text(json.dumps(recorded, indent=1) + "\n")


if __name__ == "__main__":
    main()
