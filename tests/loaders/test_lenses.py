"""Every lens model of OpenCV, from a file to a hull, against OpenCV's own projection."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from loaders.made_files import as_text, opened, put, put_frames
from loaders.test_calibrations import as_json, as_opencv, extrinsics

from gaitbench import GaitbenchError
from gaitbench.vision.camera import Camera
from gaitbench.vision.carving import carve
from gaitbench.vision.orientation import turn_camera
from gaitbench.vision.rendering import overlap, render
from gaitbench.vision.silhouettes import Silhouette
from gaitbench.vision.upright import unpack, warp_upright
from gaitbench.vision.volume import Volume
from gaitbench_plugins.loaders.calibrations import read_opencv, read_text
from gaitbench_plugins.loaders.camera_files import read_json

RATIONAL = [0.5, 0.05, 2e-3, -1e-3, 2e-3, 0.7, 0.1, 4e-3]
LENSES = {
    "fisheye": [0.05, 0.02, -0.015, 0.004],
    "rational": RATIONAL,
    "wide rational": [4.9, 2.9, 1e-4, -1e-4, 0.1, 5.3, 4.7, 0.7],
    "thin prism": [*RATIONAL, 0.01, -2e-3, -8e-3, 1e-3],
    "tilted": [*RATIONAL, 0.01, -2e-3, -8e-3, 1e-3, 0.06, -0.09],
}
every_lens = pytest.mark.parametrize("lens", LENSES)


def camera_of(lens, angle=0.5, radius=2.2, target=(0, 0, 0.9)):
    position = radius * np.cos(angle), radius * np.sin(angle), 1.8
    camera = Camera.looking_at(target, position=position, focal=170, size=(320, 240))
    return replace(camera, dist=np.array(LENSES[lens]), fisheye=lens == "fisheye")


def by_opencv(camera, points):
    project = cv2.fisheye.projectPoints if camera.fisheye else cv2.projectPoints
    pose = cv2.Rodrigues(camera.R)[0], camera.t
    points = np.ascontiguousarray(points)  # cv2.fisheye ignores strides.
    return project(points[:, None], *pose, camera.K, camera.dist)[0].reshape(-1, 2)


def person(x=0.0, voxel=0.01):
    """A body with a head and two legs."""
    i, j, k = np.indices(np.rint(np.divide((0.6, 0.6, 1.8), voxel)).astype(int)) * voxel
    i, j = i - 0.3, j - 0.3
    solid = (np.hypot(i, j) < 0.2) & (abs(k - 1.2) < 0.3) | (np.hypot(i, j) < 0.09) & (k > 1.4)
    solid |= (np.hypot(abs(i) - 0.1, j) < 0.07) & (k < 1)
    return Volume.from_occupancy(solid, np.array([x - 0.3, -0.3, voxel / 2]), voxel)


def filmed(camera, points):
    image = np.zeros(camera.size[::-1], np.uint8)
    pixels = np.rint(by_opencv(camera, points)).astype(int)
    x, y = pixels[((pixels >= 0) & (pixels < camera.size)).all(axis=1)].T
    image[y, x] = 255
    return cv2.morphologyEx(image, cv2.MORPH_CLOSE, np.ones((3, 3)))


@every_lens
def test_rays_and_projections_are_opencvs_all_over_the_picture(lens):
    camera = camera_of(lens)
    pixels = np.random.default_rng(0).uniform((0, 0), camera.size, (300, 2))
    pixels = np.vstack([pixels, (0, 0), (319, 0), (0, 239), (319, 239), camera.K[:2, 2]])
    points = camera.centre + 2 * camera.rays(pixels)
    np.testing.assert_allclose(by_opencv(camera, points), pixels, atol=0.01)
    np.testing.assert_allclose(camera.project(points), by_opencv(camera, points), atol=1e-6)
    assert camera.faces(points).all()
    assert not camera.sees(2 * camera.centre - points).any()


def test_pixels_that_a_model_never_reaches_still_have_rays():
    folding = np.array([0.5, -0.05, 0, 0, -4e-3, 0.85, 0.04, -0.015, 0.01, 0, 0, 1e-3])
    assert np.isfinite(replace(camera_of("rational"), dist=folding).rays([(0, 0)])).all()


@every_lens
def test_a_turned_camera_keeps_its_lens(lens):
    camera, points = camera_of(lens), person().points()[::999]
    x, y = by_opencv(camera, points).T
    np.testing.assert_allclose(turn_camera(camera, 1).project(points).T, [y, 319 - x], atol=1e-6)
    np.testing.assert_allclose(turn_camera(camera, 3).project(points).T, [239 - y, x], atol=1e-6)


@every_lens
@pytest.mark.parametrize("turns", [0, 1])
def test_the_hull_is_the_voxels_that_opencv_puts_in_every_silhouette(lens, turns):
    # The cameras look past the person, who is then where the lenses bend most.
    angles, voxel, box = (0.3, 1.2, 2.6, 4.0), 0.02, [(-0.4, -0.4, 0), (0.4, 0.4, 1.9)]
    cameras = [camera_of(lens, a, target=(-np.sin(a), np.cos(a), 0.9)) for a in angles]
    images = [filmed(camera, person(voxel=0.02).points()) for camera in cameras]
    centres = (np.indices((40, 40, 95)).reshape(3, -1).T + 0.5) * voxel + box[0]
    for camera, image in zip(cameras, images, strict=True):
        x, y = np.rint(by_opencv(camera, centres)).astype(int).T
        centres = centres[image[y, x] > 0]
    masks = [Silhouette.crop(np.ascontiguousarray(np.rot90(image, turns))) for image in images]
    hull = carve([turn_camera(each, turns) for each in cameras], masks, box, voxel, strict=True)
    found, expected = ({*map(tuple, each // voxel)} for each in (hull.points(), centres))
    assert len(expected) > 5000
    assert len(found ^ expected) < 0.001 * len(expected)


@every_lens
def test_a_view_is_the_same_through_any_lens(lens):
    camera, body = camera_of(lens, target=(-0.5, 0.9, 0.9)), person()
    seen = Silhouette.crop(filmed(camera, body.points()))
    assert overlap(render(body, camera), seen) > 0.9
    plain = replace(camera, dist=np.zeros(5), fisheye=False)
    plainly = Silhouette.crop(filmed(plain, body.points()))
    one, other = (
        unpack(warp_upright(*each, (0, 0))) for each in ((seen, camera), (plainly, plain))
    )
    assert (one & other).sum() > 0.92 * (one | other).sum()


@every_lens
def test_each_format_holds_each_lens(lens):
    camera, is_fisheye = camera_of(lens), lens == "fisheye"
    content = json.loads(as_json({"c": camera}))
    content["cameras"]["c"]["lens"] = "fisheye" if is_fisheye else "pinhole"
    model = "equidistant" if is_fisheye else "rational_polynomial"
    heading = "# fisheye\n" * is_fisheye
    for read in (
        read_json(json.dumps(content), "f").cameras["c"],
        read_opencv(as_opencv(camera, ".yml", distortion_model=model), "f"),
        read_opencv(as_opencv(camera, ".xml", fisheye_model=int(is_fisheye)), "f"),
        read_text(heading + as_text(camera.K, camera.dist, extrinsics(camera)) * 2, "f")["1"],
        read_text(heading + as_text(camera.K, camera.dist, camera.R, camera.t), "f")["0"],
    ):
        points = person().points()[::999]
        np.testing.assert_allclose(read.project(points), by_opencv(camera, points), atol=1e-6)


def test_a_model_that_opencv_lacks_or_that_does_not_fit_its_terms_is_refused():
    with pytest.raises(GaitbenchError, match="lens model 'fov'"):
        read_opencv(as_opencv(camera_of("fisheye"), ".yml", distortion_model="fov"), "f")
    with pytest.raises(GaitbenchError, match="a fisheye has four"):
        read_opencv(as_opencv(camera_of("rational"), ".yml", distortion_model="equidistant"), "f")


@pytest.mark.parametrize("is_fisheye", [True, False])
def test_four_unnamed_terms_get_the_model_that_fits_and_keep_it_on_export(
    is_fisheye, tmp_path, cli
):
    root = tmp_path / "rig"
    for number in range(4):
        camera = camera_of("fisheye", 0.5 + 1.5 * number, radius=3)
        if not is_fisheye:
            camera = replace(camera, dist=np.array([-0.1, 0.01, 1e-3, -1e-3]), fisheye=False)
        walk = [person(x, voxel=0.03).points() for x in np.linspace(-1.6, 1.6, 12)]
        put_frames(root / f"a/walk1/cam{number}", [filmed(camera, points) for points in walk])
        put(root / f"cam{number}.yml", as_opencv(camera, ".yml"))
    data = ("-d", "folder", "--root", root, "-s", "dataset.calibration={camera}.yml")
    assert ("fisheyes" in " ".join(cli("inspect", *data, "-f", "json").json["notes"])) == is_fisheye
    assert cli("export", *data, "--out", "out").exit_code == 0
    read = opened(tmp_path / "out").recordings[-1].calibration
    np.testing.assert_allclose(read.project(walk[0]), by_opencv(camera, walk[0]), atol=1e-6)
    other = "pinhole" if is_fisheye else "fisheye"
    overruled = opened(root, calibration="{camera}.yml", lens=other, trust_calibration=True)
    assert overruled.recordings[0].calibration.fisheye != is_fisheye
