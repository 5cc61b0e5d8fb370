from dataclasses import replace

import numpy as np
import pytest
import twenty_cameras

from gaitbench import Unusable
from gaitbench.vision.camera import Camera
from gaitbench.vision.carving import carve
from gaitbench.vision.cleaning import clean
from gaitbench.vision.hulls import Miscalibrated, walker_hull
from gaitbench.vision.rendering import overlap, render
from gaitbench.vision.silhouettes import Silhouette
from gaitbench.vision.volume import Volume
from oracles import hulls

BLANK = Silhouette(np.zeros((0, 0), bool))
BOX = (-0.9, -0.6, 0), (0.9, 0.6, 2.1)


@pytest.fixture(scope="module")
def moment(filmed):
    """The cameras, and their silhouettes half way through a walk."""
    middle = len(filmed()[0].silhouettes) // 2
    return [each.camera for each in filmed()], [clean(s.silhouettes[middle]) for s in filmed()]


def voxels(points, voxel=0.01, corner=BOX[0]):
    return set(map(tuple, ((points - corner) // voxel).astype(int).tolist()))


def agreement(first, second):
    return len(first & second) / len(first | second)


def test_a_walkers_hull_is_the_oracles(moment):
    cameras, masks = moment
    images = [mask.image(camera.size) for camera, mask in zip(*moment, strict=True)]
    expected = hulls.carve(cameras, images, BOX, 0.015)
    carved = carve(cameras, masks, BOX, 0.015, strict=True).points()
    assert agreement(voxels(carved, 0.015), voxels(expected, 0.015)) > 0.999


@pytest.mark.parametrize("seed", range(4))
def test_any_rig_unit_and_box_gives_the_oracles_hull(seed):
    """Cameras stand all round and close by, so they see only part of the box, through a lens."""
    random, unit = np.random.default_rng(seed), 10.0 ** (seed - 1)
    positions = random.normal(size=(10, 3))
    positions *= random.uniform(0.6, 2, (10, 1)) / np.linalg.norm(positions, axis=1, keepdims=True)
    cameras = [
        Camera.looking_at(
            random.normal(size=3) * 0.2 * unit,
            position=position * unit,
            focal=150,
            size=(160, 120),
            dist=(-0.2, 0.05, 0.003, -0.002, 0),
        )
        for position in positions
    ]
    points = np.indices((30, 30, 30)).transpose(1, 2, 3, 0)
    balls = (np.linalg.norm(points[..., None, :] - random.uniform(7, 23, (4, 3)), axis=-1) < 6).any(
        -1
    )
    solid = Volume.from_occupancy(balls, np.full(3, -0.45 * unit), 0.03 * unit)
    masks = [render(solid, camera) for camera in cameras]
    images = [mask.image(camera.size) for camera, mask in zip(cameras, masks, strict=True)]
    box, voxel = np.array([(-0.5, -0.44, -0.3), (0.52, 0.5, 0.4)]) * unit, 0.02 * unit
    carved = voxels(carve(cameras, masks, box, voxel, strict=True).points(), voxel, box[0])
    expected = voxels(hulls.carve(cameras, images, box, voxel), voxel, box[0])
    assert len(expected) > 3000
    assert agreement(carved, expected) > 0.995


def test_a_hull_looks_right_from_a_camera_that_did_not_carve_it(moment):
    cameras, masks = moment
    assert overlap(render(walker_hull(cameras[1:], masks[1:]), cameras[0]), masks[0]) > 0.85


@pytest.mark.parametrize("fault", ["no legs", "no head", "knocked"])
def test_one_faulty_camera_is_overruled(moment, fault):
    cameras, masks = moment
    mask, height = masks[4].mask.copy(), len(masks[4].mask)
    if fault == "no legs":
        mask[int(0.6 * height) :] = False
    if fault == "no head":
        mask[: int(0.15 * height)] = False
    left = masks[4].left + (20 if fault == "knocked" else 0)
    faulty = [*masks[:4], Silhouette.crop(mask, left, masks[4].top), *masks[5:]]

    def fit(hull):
        return np.mean([overlap(render(hull, cameras[n]), masks[n]) for n in (0, 6, 12)])

    sound = fit(carve(cameras, masks, BOX))
    assert fit(carve(cameras, faulty, BOX, strict=True)) < sound - 0.04
    assert fit(carve(cameras, faulty, BOX)) > sound - 0.025


def test_two_faulty_cameras_are_overruled_only_on_request(moment):
    cameras, masks = moment
    faulty = list(masks)
    for n in (4, 9):
        lower = int(0.2 * len(masks[n].mask))
        faulty[n] = Silhouette.crop(masks[n].mask[lower:], masks[n].left, masks[n].top + lower)
    sound, one, two = (
        carve(cameras, each, BOX, dissenters=count).bounds[1, 2]
        for each, count in ((masks, 1), (faulty, 1), (faulty, 2))
    )
    assert one < sound - 0.15
    assert two == pytest.approx(sound, abs=0.03)


def test_a_camera_with_the_only_good_view_is_not_overruled(moment):
    cameras, masks = ([side[n] for n in (0, 1, 4, 7, 8, 9, 15)] for side in moment)
    hull, strict = carve(cameras, masks, BOX), carve(cameras, masks, BOX, strict=True)
    without = carve(cameras[:2] + cameras[3:], masks[:2] + masks[3:], BOX, strict=True)
    assert len(strict) <= len(hull) < 1.05 * len(strict) < 0.8 * len(without)


def test_cameras_that_see_half_the_walker_or_nothing_carve_nothing_more(moment):
    cameras, masks = map(list, moment)
    whole = voxels(carve(cameras, masks, BOX).points())
    for n in (1, 2, 3):
        waist = len(masks[n].mask) // 2
        cameras[n] = replace(cameras[n], size=(cameras[n].size[0], masks[n].top + waist))
        masks[n] = Silhouette.crop(masks[n].mask[:waist], masks[n].left, masks[n].top)
    masks[8] = masks[12] = BLANK
    assert len(whole - voxels(carve(cameras, masks, BOX).points())) < 0.02 * len(whole)


def test_one_view_is_no_hull(moment):
    cameras, masks = moment
    assert len(carve(cameras[:2], [masks[0], BLANK], BOX)) == 0
    with pytest.raises(Unusable, match="two cameras"):
        walker_hull(cameras[:2], [masks[0], BLANK])


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda c: replace(c, t=c.t * 1000), r"1,\d\d\d m tall.*another unit"),
        (lambda c: replace(c, t=c.t * 100), "another unit"),
        (lambda c: replace(c, R=c.R[:, [1, 2, 0]]), "another axis up"),
        (lambda c: replace(c, t=c.t - c.R[:, 2]), "floor not at height 0"),
        (lambda c: replace(c, R=c.R.T, t=c.centre), "camera-to-world"),
    ],
)
def test_a_wrong_calibration_is_named(moment, mistake, cause):
    with pytest.raises(Miscalibrated, match=cause):
        walker_hull([mistake(camera) for camera in moment[0]], moment[1])


def test_a_real_persons_hull_reprojects(real_data):
    overlaps = twenty_cameras.reprojection_overlaps(real_data / "person-20-cameras.zip")
    assert len(overlaps) == 20
    assert np.mean(overlaps) >= 0.92
