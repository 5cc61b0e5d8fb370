"""Which camera has which view: as the user says, or by where the cameras stand."""

from collections.abc import Mapping

import numpy as np

from gaitbench import GaitbenchError
from gaitbench.vision.camera import Camera
from gaitbench.vision.plausibility import Sighting, triangulate

from .entries import Entry
from .survey import calibrated_walks, sight


def stated_views(text: str) -> dict[str, str]:
    pairs = dict(word.partition("=")[::2] for word in text.split())
    if len(set(pairs.values()) - {""}) < len(text.split()):
        raise GaitbenchError(
            f"dataset.views is '{text}'. Write view=camera for each view, with spaces between "
            "and nothing twice, such as 'front=c01 side=c05'."
        )
    return pairs


def views_by_geometry(entries: list[Entry], cameras: dict[str, Camera]) -> dict[str, str]:
    if not cameras:
        raise GaitbenchError(
            "No calibration was found, so the front, oblique and side cameras cannot be worked "
            "out. Say where it is, as in --set 'dataset.calibration=calibration/{camera}.txt', or "
            "name them: --set 'dataset.views=front=CAMERA oblique=CAMERA side=CAMERA'."
        )
    walks = calibrated_walks(entries)
    straight = (w for w in walks if w[0].labels.get("trajectory", "straight") == "straight")
    return _by_bearing(cameras, sight(max(straight, key=len, default=[])))


def _by_bearing(cameras: Mapping[str, Camera], straight: list[Sighting]) -> dict[str, str]:
    """The cameras that see a straight walk from nearest to 0, 45 and 90 degrees off its front."""
    track = np.array([fix.centroid for fix in triangulate(cameras, straight)]).reshape(-1, 3)
    if len(track) < 2 or len(cameras) < 3 or np.linalg.norm(track[-1] - track[0]) < 0.5:
        raise GaitbenchError(
            "The front, oblique and side cameras cannot be worked out without a straight walk "
            "seen by three calibrated cameras. Name them: --set 'dataset.views=front=CAMERA "
            "oblique=CAMERA side=CAMERA'."
        )
    heading, middle = complex(*(track[-1] - track[0])[:2]), (track[-1] + track[0]) / 2
    # Each line of sight's bearing from the walker's front, and its slope.
    bearings, slopes = {}, {}
    for name, camera in cameras.items():
        bearings[name] = np.degrees(np.angle(-complex(*camera.R[2, :2]) / heading))
        offset = camera.centre - middle
        slopes[name] = abs(np.degrees(np.arctan2(offset[2], np.hypot(*offset[:2]))))
    views: dict[str, str] = {}
    for view, angle in (("front", 0), ("oblique", 45), ("side", 90)):
        # Of two cameras that suit alike, the more level one wins, then the one on the right.
        costs = {
            name: abs(abs(bearing) - angle) + 0.2 * slopes[name] + 10 * (min(bearing, angle) > 0)
            for name, bearing in bearings.items()
            if name not in views.values()
        }
        views[view] = min(costs, key=costs.__getitem__)
    return views
