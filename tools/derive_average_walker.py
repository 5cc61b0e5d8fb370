"""Derive hullmatch's average walker from simulated people, in about two minutes.

    python tools/derive_average_walker.py

Each walks straight once, in front of twelve cameras of their own that have exact masks.
"""

import numpy as np

from gaitbench.vision.camera import Camera
from gaitbench.vision.silhouettes import Silhouettes
from gaitbench_plugins.hullmatch import average
from gaitbench_plugins.hullmatch.curves import harmonics
from gaitbench_plugins.hullmatch.profiles import CENTRES, CROWN, STATURE, VALUES
from gaitbench_plugins.hullmatch.registration import first_path, place
from gaitbench_plugins.hullmatch.watching import watch
from gaitbench_plugins.simulator.segmenter import Segmenter
from gaitbench_plugins.simulator.studio import Studio
from gaitbench_plugins.simulator.truth import truth

STUDIO, WALK, CAMERAS = Studio(seed=1000, people=240), "straight-1", 12


def any_camera(random):
    """From any side, 2.2 to 6 m away, and more often level than steep."""
    azimuth, elevation = 2 * np.pi * random.random(), 1.1 * random.random() ** 1.5 - 0.1
    distance, middle = random.uniform(2.2, 6), np.array([0, 0, 0.9])
    towards = np.cos(elevation) * np.array([np.cos(azimuth), np.sin(azimuth), np.tan(elevation)])
    position = middle + distance * towards
    return Camera.looking_at(middle, position=position, focal=110 * distance, size=(800, 700))


def observations(subject, random):
    """Each camera's eyes, true phases and profiles, with the crown scaled like the rest."""
    scene, true = STUDIO.scene(subject, WALK), truth(STUDIO, subject, WALK)
    frames = range(len(scene.ellipsoids))
    filmed = [
        (camera, Silhouettes(camera.size, frames, Segmenter(scene, camera, 0, random)))
        for camera in (any_camera(random) for _ in range(CAMERAS))
    ]
    sightings = watch(filmed, STUDIO.fps)
    _, cameras = place(sightings, first_path(sightings, STUDIO.fps), lean=True)
    stature = np.median(np.concatenate([camera.seen[:, CROWN] for camera in cameras]))
    steps = true.planted[0] + np.arange(len(true.planted))
    for camera in cameras:
        phases = np.interp(camera.sighting.frames, true.mid_stances, steps / 2, np.nan, np.nan)
        known, profiles = np.isfinite(phases), camera.seen.copy()
        profiles[:, CROWN] *= STATURE / stature
        yield camera.eyes[known], phases[known], profiles[known]


def regress(eyes, phases, profiles):
    """Ridge regression, value by value, on the terms that leave the walker symmetric."""
    shape = average.AZIMUTH_TERMS, average.PHASE_TERMS, average.SLOPE_TERMS
    around, phase, slope = np.indices(shape)
    ridge = 3 * (1 + slope**2) * (1 + ((around + 1) // 2 / 3) ** 2)
    azimuth_terms = harmonics(average.azimuths(eyes), shape[0])
    waves = (azimuth_terms[:, :, None] * harmonics(phases, shape[1])[:, None]).astype(np.float32)
    slopes, weights = average.slope_terms(eyes), np.zeros((VALUES, *shape))
    for value in range(VALUES):
        signed = value in range(VALUES)[CENTRES]
        kept = average.is_symmetric(around, phase) != signed
        basis = (waves[:, kept[..., 0], None] * slopes[:, None, :, value]).reshape(len(eyes), -1)
        mean = 0 if signed else profiles[:, value].mean()
        normal = basis.T @ basis + np.diag(ridge[kept])
        weights[value, kept] = np.linalg.solve(normal, basis.T @ (profiles[:, value] - mean))
        weights[value, 0, 0, 0] += mean
    return np.moveaxis(weights, 0, -1)


def main():
    random = np.random.default_rng(0)
    subjects = (f"{number:03}" for number in range(1, STUDIO.people + 1))
    seen = [each for subject in subjects for each in observations(subject, random)]
    weights = regress(*map(np.concatenate, zip(*seen, strict=True)))
    np.save(average.FILE, np.ascontiguousarray(weights, np.float16))


if __name__ == "__main__":
    main()
