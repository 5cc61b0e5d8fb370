"""The room's paths, gestures and pictures."""

import numpy as np
import pytest

from gaitbench_plugins.simulator.movement import turned
from gaitbench_plugins.simulator.pose import FOREARM, HEAD
from gaitbench_plugins.simulator.room import Room
from gaitbench_plugins.simulator.studio import Studio
from gaitbench_plugins.simulator.truth import truth

ROOM = Room(seed=1)
SUBJECTS = [f"{number:03}" for number in range(1, 13)]


@pytest.mark.parametrize(("walk", "way"), [("left-1", 1), ("right-2", -1)])
def test_people_go_right_round_tight_circles(walk, way):
    radii = []
    for subject in SUBJECTS:
        known = truth(ROOM, subject, walk)
        turn = way * (known.frame_headings[-1] - known.frame_headings[0])
        assert turn > 2 * np.pi
        assert len(known.pelvis) > 4 * ROOM.fps
        radii.append(np.linalg.norm(np.diff(known.pelvis[:, :2], axis=0), axis=1).sum() / turn)
    assert 0.68 < min(radii) < 1.0
    assert 1.2 < max(radii) < 1.55


def test_straight_walks_are_only_roughly_so_and_go_both_ways():
    bends = [np.ptp(truth(ROOM, each, "straight-1").frame_headings) for each in SUBJECTS]
    assert 4 < np.degrees(np.median(bends)) < 20
    there, back = (truth(ROOM, "001", f"straight-{take}").pelvis[:, 0] for take in (1, 2))
    assert there[-1] - there[0] > 4
    assert back[0] - back[-1] > 4


def test_enrolled_walks_have_gestures_and_head_turns():
    def ranges(dataset):
        found = []
        for subject in SUBJECTS:
            pose = dataset.scene(subject, "straight-1").pose
            gaze = turned(pose.axes[:, HEAD, :, 0], -pose.heading)[:, 1]
            lift = -pose.axes[:, FOREARM : FOREARM + 2, 2, 2]
            found.append((np.ptp(gaze), np.ptp(lift, axis=0).max()))
        return np.mean(found, axis=0)

    assert (ranges(ROOM) > 1.5 * ranges(Studio(seed=1))).all()


def test_walkers_stay_in_the_pictures():
    films = [each.load() for each in Room(seed=1, people=2).open(None).recordings]
    whole = [not (f.blank or f.touches_border(film.size)) for film in films for f in film]
    assert np.mean(whole) > 0.97
