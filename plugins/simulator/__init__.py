"""Simulated data sets, which need no download and no agreement."""

from pathlib import Path

import gaitbench_cards

from gaitbench import Listing, hookimpl

_SETS = {
    "sim-studio": ("studio:Studio", "Simulated: 16 cameras, straight and curved walks, like KY4D"),
    "sim-corridor": ("corridor:Corridor", "Simulated: 12 cameras and 2 wide-angle probe cameras"),
    "sim-room": (
        "room:Room",
        "Simulated: 4 corner cameras, tight circles, gestures, learned masks",
    ),
    "sim-treadmill": ("treadmill:Treadmill", "Simulated: 6 views and 4 conditions, like CMU MoBo"),
    "sim-ellipse": ("ellipse:Ellipse", "Simulated: an outdoor ellipse with covariates, like USF"),
    "mocap": ("mocap:Mocap", "Your BVH motion capture, on simulated bodies in the studio"),
}


@hookimpl
def gaitbench_datasets() -> list[Listing]:
    cards = Path(gaitbench_cards.__path__[0])
    return [
        Listing(name, f"{__name__}.{target}", summary, cards / f"{name}.toml")
        for name, (target, summary) in _SETS.items()
    ]
