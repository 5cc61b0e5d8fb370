"""A simulated rig and a seed for timing only, so that nothing is tuned on them."""

from dataclasses import replace

import numpy as np

from gaitbench.vision.camera import Camera
from gaitbench_plugins.simulator.route import Route
from gaitbench_plugins.simulator.simulation import Population, Station

RADIUS = 2.2
WALKS = {
    "straight-1": {"trajectory": "straight"},
    "curved-1": {"trajectory": "curved", "radius": str(RADIUS)},
    "straight-2": {"trajectory": "straight"},
}
# Each camera's bearing from the walker's front in degrees, and its distance and height in metres.
PLACES = {
    "front": (-12, 4.6, 1.7),
    "side": (-97, 4.2, 1.4),
    "c3": (52, 4.8, 2.6),
    "c4": (-148, 4.4, 2.3),
    "c5": (-51, 5.0, 1.1),
    "c6": (88, 3.9, 1.9),
    "c7": (131, 4.7, 1.2),
    "c8": (174, 4.3, 2.5),
}


def _station(name, width):
    bearing, distance, height = PLACES[name]
    x, y = distance * np.cos(np.radians(bearing)), distance * np.sin(np.radians(bearing))
    camera = Camera.looking_at(
        (0, 0, 0.9), position=(x, y, height), focal=0.8 * width, size=(width, width * 3 // 4)
    )
    return Station(replace(camera, dist=np.array([-0.12, 0.03, 0, 0, 0])), name)


class Hall(Population):
    """Eight uneven cameras of 640 x 480. Each person walks straight twice, and once on a curve."""

    name = "hall"
    fps = 25.0
    rig = {name: _station(name, 640) for name in PLACES}

    seed: int = 31

    def walks(self, subject):
        return WALKS

    def scene(self, subject, walk, lag=0.0):
        route = Route.bending(4.4, 1 / RADIUS if walk == "curved-1" else 0.0)
        return self._follow(route, subject, walk, lag)


class SmallHall(Hall):
    """Two walks, from four of the cameras, at CASIA's 320 x 240: for writing to disk."""

    rig = {name: _station(name, 320) for name in list(PLACES)[:4]}

    def walks(self, subject):
        return dict(list(WALKS.items())[:2])
