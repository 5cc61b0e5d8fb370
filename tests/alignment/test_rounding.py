import numpy as np
import pytest

from gaitbench.vision.camera import Camera
from gaitbench.vision.carving import carve
from gaitbench.vision.rendering import overlap, render
from gaitbench.vision.rounding import rounded
from gaitbench.vision.volume import Volume

ORIGIN = (-0.395, -0.395, 0.005)
BOX = (-1, -1, 0), (1, 1, 1.8)
X, Y, Z = np.indices((80, 80, 160)) / 100 + np.reshape(ORIGIN, (3, 1, 1, 1))
TRUNK = (np.hypot(X / 0.14, Y / 0.22) < 1) & (Z > 0.8)
LEGS = (np.hypot(X, np.abs(Y) - 0.12) < 0.07) & (Z <= 0.8)
BODY = Volume.from_occupancy(TRUNK | LEGS, ORIGIN, 0.01)
"""It faces along x."""


def cameras_at(*bearings):
    places = [(5 * np.cos(angle), 5 * np.sin(angle), 1.2) for angle in np.radians(bearings)]
    return [Camera.looking_at((0, 0, 0.8), position=p, focal=900, size=(640, 480)) for p in places]


def hulls(cameras):
    hull = carve(cameras, [render(BODY, camera) for camera in cameras], BOX)
    return hull, rounded(hull, np.array([camera.centre for camera in cameras]), 0.0)


def likeness(volume, camera):
    return overlap(render(volume, camera), render(BODY, camera))


def test_a_hull_from_a_long_rooms_corners_looks_like_the_body_from_the_side():
    cameras, (side,) = cameras_at(25, -25, 155), cameras_at(90)
    hull, body = hulls(cameras)
    assert likeness(hull, side) < 0.45
    assert likeness(body, side) > 0.7
    assert min(likeness(body, camera) for camera in cameras) > 0.88


def test_a_hull_from_all_sides_is_hardly_changed():
    hull, body = hulls(cameras_at(*range(0, 360, 24)))
    assert len(body) == pytest.approx(len(hull), rel=0.06)
    np.testing.assert_allclose(body.bounds, hull.bounds, atol=0.021)


def test_a_hole_bored_by_one_mask_is_closed():
    bored = Volume.from_occupancy((TRUNK | LEGS) & (np.hypot(Y, Z - 1.2) > 0.025), ORIGIN, 0.01)
    front, *others = cameras_at(0, 60, 120)
    body = rounded(bored, np.array([camera.centre for camera in (front, *others)]), 0.0)
    assert (np.abs(body.points() - (0, 0, 1.2)).max(axis=1) < 0.01).any()


@pytest.mark.parametrize("shape", [(0, 0, 0), (1, 1, 1), (1, 1, 90), (90, 1, 1)])
def test_the_least_of_hulls_survives(shape):
    hull = Volume.from_occupancy(np.ones(shape), ORIGIN, 0.01)
    for eyes in ([], [ORIGIN], [(5, 0, 1)] * 2):
        assert bool(len(rounded(hull, np.array(eyes, float), 0.0))) == bool(len(hull))
