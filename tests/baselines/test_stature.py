"""The control that measures only height and width."""

from dataclasses import replace

import numpy as np
import pytest

import gaitbench
from gaitbench import Sequence, Unusable
from gaitbench.vision.camera import Camera
from gaitbench.vision.silhouettes import Silhouettes
from gaitbench_plugins.baselines.stature import Stature
from gaitbench_plugins.simulator.corridor import Corridor
from gaitbench_plugins.simulator.room import Room
from gaitbench_plugins.simulator.studio import Studio
from support import overall

measure = Stature().extract


def seen(dataset, subject, camera):
    film = dataset.film(subject, "straight-1", camera)
    return Sequence(film, dataset.fps, dataset.calibrations()[camera])


def images(sequence):
    return [frame.image(sequence.silhouettes.size) for frame in sequence.silhouettes]


@pytest.mark.parametrize(
    ("kind", "camera", "tolerance"),
    [(Studio, "c01", 0.03), (Studio, "c05", 0.03), (Room, "c2", 0.03), (Corridor, "side", 0.08)],
)
def test_height_is_in_metres(kind, camera, tolerance):
    dataset = kind(seed=1)
    for subject in ("001", "002", "003"):
        heights = dataset.scene(subject, "straight-1").ellipsoids[..., 2, :]
        crown = (heights[..., 3] + np.linalg.norm(heights[..., :3], axis=-1)).max(1).mean()
        assert measure(seen(dataset, subject, camera))[0] == pytest.approx(crown, abs=tolerance)


@pytest.mark.parametrize("distance", [4, 8])
def test_width_is_in_metres(distance):
    camera = Camera.looking_at((0, 0, 1), position=(distance, 0, 1), focal=900, size=(640, 480))
    (left, top), (right, bottom) = camera.project([(0, -0.2, 1.7), (0, 0.2, 0)]).round().astype(int)
    board = np.zeros((5, 480, 640), bool)
    board[:, top:bottom, left:right] = True
    assert measure(Sequence(Silhouettes.of(board), 25, camera)) == pytest.approx(
        (1.7, 0.4), abs=0.04
    )


def test_a_camera_on_its_side_measures_the_same():
    upright = seen(Room(seed=1), "001", "c1")
    camera, quarter = upright.camera, np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]])
    K = camera.K.copy()
    K[:2, 2] = camera.K[1, 2], camera.size[0] - 1 - camera.K[0, 2]
    rolled = Camera(camera.size[::-1], K, quarter @ camera.R, quarter @ camera.t, camera.dist)
    film = Silhouettes.of(np.ascontiguousarray(np.rot90(each)) for each in images(upright))
    assert measure(Sequence(film, 10, rolled)) == pytest.approx(measure(upright), abs=0.003)


def test_a_few_headless_frames_change_little():
    whole = seen(Room(seed=1), "001", "c1")
    frames = images(whole)
    for image in frames[::6]:
        image[: image.any(1).argmax() + 25] = False
    harmed = replace(whole, silhouettes=Silhouettes.of(frames))
    assert measure(harmed) == pytest.approx(measure(whole), abs=0.01)


@pytest.mark.parametrize("rows", [slice(0, 0), slice(10, 60), slice(300, 480), slice(300, 301)])
def test_what_is_no_person_on_the_floor_is_unusable(rows):
    frames = np.zeros((9, 480, 640), bool)
    frames[:, rows, 300:330] = True
    with pytest.raises(Unusable, match="whole person"):
        measure(Sequence(Silhouettes.of(frames), 10, Room.rig["c1"].camera))


def test_it_tells_people_apart_and_another_day_confuses_it():
    def rank1(**settings):
        dataset = Room(seed=1, people=8, **settings)
        views = {"protocol.views": "c1"}
        return overall(
            gaitbench.run("stature", "straight-curved", dataset, set=views, leaderboards=None)
        )["rank1"]

    assert rank1() > max(0.5, rank1(another_day=True))
