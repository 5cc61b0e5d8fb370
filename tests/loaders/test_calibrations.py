"""Calibrations in each format and convention, and those that cannot be right."""

import json
import zipfile
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from loaders.made_files import as_text, opened, put

from gaitbench import GaitbenchError
from gaitbench.vision.camera import Camera
from gaitbench_plugins.loaders import masks
from gaitbench_plugins.loaders.calibrations import read_opencv, read_text
from gaitbench_plugins.loaders.camera_files import read_json

POINTS = np.random.default_rng(0).uniform(-1, 1, (10, 3))
CAMERA = Camera.looking_at((0, 0, 1), position=(4, -3, 2), focal=700, size=(640, 480))
Y_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
"""Takes a point with y up to the same point with z up."""


def extrinsics(camera):
    return np.column_stack([camera.R, camera.t])


def as_opencv(camera, suffix, **extra):
    storage = cv2.FileStorage(suffix, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    parts = {"camera_matrix": camera.K, "distortion_coefficients": camera.dist[None]}
    for name, value in (
        parts | {"rvec": cv2.Rodrigues(camera.R)[0], "T": camera.t[:, None]} | extra
    ).items():
        storage.write(name, value)
    return storage.releaseAndGetString()


def as_json(cameras, **top):
    entries = {
        name: {
            key: np.array(getattr(camera, key)).tolist() for key in ("size", "K", "dist", "R", "t")
        }
        for name, camera in cameras.items()
    }
    return json.dumps({"cameras": entries} | top)


def assert_same(camera, other):
    np.testing.assert_allclose(camera.project(POINTS), other.project(POINTS), atol=1e-6)


FORMS = {
    "P": lambda c: as_text(-3.7 * c.K @ extrinsics(c)),
    "P on a line": lambda c: as_text((c.K @ extrinsics(c)).ravel()),
    "K, [R|t]": lambda c: as_text(c.K, extrinsics(c)),
    "K, 4 x 4": lambda c: as_text(c.K, extrinsics(c), [0, 0, 0, 1]),
    "K, 4 terms, [R|t]": lambda c: as_text(c.K, c.dist[:4], extrinsics(c)),
    "K, R, t": lambda c: as_text(c.K, c.R, c.t),
    "K, R, column t": lambda c: as_text(c.K, c.R, c.t[:, None]),
    "labelled": lambda c: f"# cam 2\nK =\n{as_text(c.K)}\nR:\n{as_text(c.R)}t = {c.t.tolist()};",
    "commas": lambda c: as_text(c.K, extrinsics(c)).replace("\t", ","),
    "decimal commas": lambda c: as_text(c.K, extrinsics(c)).replace(".", ",").replace("\n", "\r\n"),
}


@settings(max_examples=60)
@given(st.sampled_from(list(FORMS)), st.floats(0, 6.28), st.floats(0.5, 4), st.floats(200, 3000))
def test_a_camera_written_as_text_projects_as_before(form, angle, height, focal):
    position = (5 * np.cos(angle), 5 * np.sin(angle), height)
    camera = Camera.looking_at((0.1, 0.2, 1), position=position, focal=focal, size=(640, 480))
    (read,) = read_text(FORMS[form](camera), "file").values()
    assert_same(read, camera)
    np.testing.assert_allclose(read.centre, position, atol=1e-8)


@given(
    st.lists(
        st.lists(st.sampled_from(["0", "1", "-2.5", "nan", "1e99", "x"]), max_size=4), max_size=8
    )
)
def test_any_text_is_cameras_or_a_clear_error(rows):
    try:
        cameras = read_text("\n".join(map(" ".join, rows)), "file")
    except GaitbenchError as error:
        assert str(error).startswith("file")  # noqa: PT017
    else:
        assert all(np.isfinite(camera.centre).all() for camera in cameras.values())


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text("a1", max_size=2), st.lists, max_leaves=5
)


@given(st.sampled_from(["size", "K", "dist", "R", "t", "P", "probe"]), JSON)
def test_any_value_in_cameras_json_is_read_or_named(key, value):
    content = json.loads(as_json({"c1": CAMERA}))
    content["cameras"]["c1"][key] = value
    try:
        assert_same(read_json(json.dumps(content), "file").cameras["c1"], CAMERA)
    except GaitbenchError as error:
        assert "camera c1" in str(error)  # noqa: PT017


@pytest.mark.parametrize("suffix", [".xml", ".yml"])
def test_opencvs_files(suffix):
    camera = replace(CAMERA, dist=np.array([-0.2, 0.05, 1e-3, 2e-3, 0.01]))
    text = as_opencv(camera, suffix, image_width=640, image_height=480)
    assert_same(read_opencv(text, "file"), camera)
    assert read_opencv(text, "file").size == (640, 480)
    with pytest.raises(GaitbenchError, match="file"):
        read_opencv(text[: len(text) // 2], "file")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (as_json({"c": replace(CAMERA, K=CAMERA.K.T)}), "transposed"),
        (as_json({"c": replace(CAMERA, R=CAMERA.R * 1.1)}), "not a rotation"),
        (as_json({"c": replace(CAMERA, dist=np.ones(7))}), "4, 5, 8, 12 or 14"),
        (as_json({"c": CAMERA}, unit="mm"), "Did you mean 'units'"),
        (as_json({"c": CAMERA}).replace('"K"', '"k"'), "Did you mean 'K'"),
        (as_json({"c": CAMERA, "d": CAMERA}).replace('"d"', '"c"'), "'c' twice"),
        (as_json({"c": CAMERA})[:-1], "not valid JSON"),
    ],
    ids=lambda value: value[:16],
)
def test_mistakes_in_cameras_json_are_named(text, message):
    with pytest.raises(GaitbenchError, match=message):
        read_json(text, "cameras.json")


CONVENTIONS = {
    "units=mm": lambda c: replace(c, t=c.t * 1000),
    "units=cm": lambda c: replace(c, t=c.t * 100),
    "up=y": lambda c: replace(c, R=c.R @ Y_UP),
    "pose=camera-to-world": lambda c: replace(c, R=c.R.T, t=c.centre),
}


@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize("cameras", [("c01", "c03", "c05", "c08", "c13"), ("c03",)], ids=len)
def test_a_wrong_convention_is_named_and_the_cure_works(studio, tmp_path, convention, cameras):
    simulation, root = studio
    true = {name: simulation.calibrations()[name] for name in cameras}
    file = put(
        tmp_path / "c.json", as_json({n: CONVENTIONS[convention](c) for n, c in true.items()})
    )
    with pytest.raises(
        GaitbenchError, match=f"implausible.* --set dataset.{convention}[.,]"
    ) as error:
        opened(root, calibration=str(file))
    assert ("m tall" in str(error.value)) or "units" not in convention
    mended = opened(root, calibration=str(file), **dict([convention.split("=")]))
    assert_same(mended.recordings[1].calibration, true["c03"])
    assert str(tmp_path) not in str(mended.dataset.params)


def test_a_camera_with_anothers_calibration_is_singled_out(studio, tmp_path):
    simulation, root = studio
    cameras = simulation.calibrations()
    file = put(tmp_path / "c.json", as_json(cameras | {"c05": cameras["c13"]}))
    with pytest.raises(GaitbenchError, match="camera c05 does not see the walker"):
        opened(root, calibration=str(file))
    assert opened(root, calibration=str(file), trust_calibration="true").recordings


def test_a_floor_that_is_not_at_zero(studio, tmp_path):
    simulation, root = studio
    cameras = simulation.calibrations()
    raised = {name: replace(c, t=c.t - 1.5 * c.R[:, 2]) for name, c in cameras.items()}
    with pytest.raises(GaitbenchError, match="waist would be at a height of 2"):
        opened(root, calibration=str(put(tmp_path / "c.json", as_json(raised))))
    file = put(tmp_path / "c.json", as_json(raised, floor=1.5))
    assert_same(opened(root, calibration=str(file)).recordings[0].calibration, cameras["c01"])


def test_frames_of_another_size_than_was_calibrated(studio, tmp_path):
    simulation, root = studio
    camera = simulation.calibrations()["c01"]
    put(tmp_path / "c.json", as_json({"c01": replace(camera, size=(1032, 776))}))
    put(tmp_path / "c01.txt", as_text(camera.K * [[4], [4], [1]], extrinsics(camera)))
    for name in ("c.json", "{camera}.txt"):
        with pytest.raises(GaitbenchError, match=r"but .* is 258 x 194"):
            opened(root, calibration=f"{tmp_path}/{name}")


def test_one_file_of_numbered_cameras_must_number_them_as_the_folders_do(studio, tmp_path):
    simulation, root = studio
    cameras = simulation.calibrations()

    def numbered(offset):
        blocks = (
            as_text(int(n[1:]) + offset, c.K, c.dist[:2], extrinsics(c)) for n, c in cameras.items()
        )
        return opened(root, calibration=str(put(tmp_path / "all.txt", "\n".join(blocks))))

    assert_same(numbered(0).recordings[2].calibration, cameras["c05"])
    with pytest.raises(GaitbenchError, match="same names or numbers"):
        numbered(-1)


def test_probe_and_synchronised_marks(studio, tmp_path):
    simulation, root = studio
    content = json.loads(as_json(simulation.calibrations()))
    file = put(tmp_path / "c.json", json.dumps(content))
    assert all(each.probe for each in opened(root, calibration=str(file)).recordings)
    content["cameras"]["c03"] |= {"probe": True, "synchronised": False}
    found = opened(root, calibration=str(put(file, json.dumps(content)))).recordings
    assert {each.camera for each in found if each.probe} == {"c03"}
    assert {each.camera for each in found if not each.synchronised} == {"c03"}


def test_the_real_twenty_cameras_all_see_one_point_of_the_person(real_data):
    archive = zipfile.ZipFile(real_data / "person-20-cameras.zip")
    cameras = read_text(archive.read("person-20-cameras/calibParamsI.txt").decode(), "file")
    assert list(cameras) == [str(number) for number in range(20)]
    points = np.random.default_rng(0).uniform((-5, -10, 15), (5, 10, 30), (20_000, 3))
    for name, camera in cameras.items():
        data = archive.read(f"person-20-cameras/wd_segmented/WD2_{name}_00020_segmented.png")
        mask = masks.silhouette(masks.decode(data, name)).image((1024, 768))
        x, y = np.rint(camera.project(points)).astype(int).clip(0, (1023, 767)).T
        points = points[mask[y, x]]
    assert len(points) > 50


def test_the_real_twenty_cameras_need_their_world_stated(real_data):
    root = real_data / "person-20-cameras.zip"
    settings = {
        "pattern": "{subject}_{camera}_{walk}_segmented.png",
        "calibration": "calibParamsI.txt",
    }
    with pytest.raises(GaitbenchError, match=r"the walker would be 1[0-9] m tall"):
        opened(root, **settings)
    found = opened(root, **settings, units="0.11", up="-0.07 -0.91 -0.41", floor="-16.5")
    assert {each.calibration.size for each in found.recordings} == {(1024, 768)}


def test_padded_folder_names_all_pair_with_plain_numbers(studio, tmp_path):
    simulation, root = studio
    cameras = simulation.calibrations()
    blocks = (as_text(int(n[1:]), c.K, np.c_[c.R, c.t]) for n, c in cameras.items())
    path = put(tmp_path / "all.txt", "".join(blocks))
    pattern = "{subject}/{walk}/c{camera}"  # 13 is spelt alike, and 01 is not.
    found = opened(root, pattern=pattern, calibration=str(path), trust_calibration=True)
    for each in found.recordings:
        np.testing.assert_allclose(each.calibration.t, cameras[f"c{each.camera}"].t)


@pytest.mark.parametrize("name", ["dist_coefs", "DistortionCoeffs", "D"])
def test_distortion_is_kept_under_any_usual_name(name):
    K, dist, pose = np.diag([500.0, 500, 1]), np.array([[-0.3, 0.1, 0, 0, 0]]), np.eye(3, 4)
    storage = cv2.FileStorage(".yml", cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    content = {"K": K, name: dist, "distortion_model": "plumb_bob", "R": pose[:, :3]}
    for key, value in (content | {"T": np.ones(3)}).items():
        storage.write(key, value)
    text = f"{as_text(K)}{name} {as_text(dist)}{as_text(pose)}"
    for camera in (read_opencv(storage.releaseAndGetString(), "c"), read_text(text, "c")["0"]):
        np.testing.assert_array_equal(camera.dist, dist[0])
