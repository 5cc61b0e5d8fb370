"""Standing, a camera's mounting, a lag and an unstated frame rate change nothing that is scored."""

import pickle
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import stick_figure
from loaders.made_files import opened, put, put_frames, shrunk

from gaitbench import Sequence, Unusable
from gaitbench.degradation import Degradation
from gaitbench.running.survey import survey
from gaitbench.running.workers import Workers
from gaitbench.vision.frame_rate import estimate, frame_rate, pooled
from gaitbench.vision.lag import lags, shift
from gaitbench.vision.orientation import posture, quarter_turns, turn, turn_camera
from gaitbench.vision.silhouettes import Silhouettes
from gaitbench.vision.standing import standing
from gaitbench_plugins.hullmatch.method import Hullmatch
from gaitbench_plugins.simulator.corridor import Corridor
from gaitbench_plugins.simulator.ellipse import Ellipse
from gaitbench_plugins.simulator.room import Room
from gaitbench_plugins.simulator.studio import Studio
from gaitbench_plugins.simulator.treadmill import Treadmill

CAMERAS = ("c01", "c03", "c05", "c08", "c13")


@cache
def studio():
    return shrunk(Studio, CAMERAS, ("straight-1", "circle-3"), 0.4).open(None).recordings


@cache
def masks_of(position):
    return studio()[position].load()


def rig(walk="straight-1"):
    own = [n for n, each in enumerate(studio()) if each.walk == walk][: len(CAMERAS)]
    return [(studio()[n].calibration, masks_of(n)) for n in own]


def images(silhouettes):
    return [frame.image(silhouettes.size) for frame in silhouettes]


def renumbered(silhouettes, positions):
    return Silhouettes(silhouettes.size, range(len(positions)), lambda n: silhouettes[positions[n]])


def surveyed(root, dataset="folder", **settings):
    catalogue = opened(root, dataset, **settings)
    with Workers(1, progress=False) as workers:
        return survey(catalogue, range(len(catalogue.recordings)), workers)


def assert_same_frames(found, expected):
    assert (found.size, found.frames.tolist()) == (expected.size, expected.frames.tolist())
    assert found.packed() == expected.packed()


@pytest.mark.parametrize("noise", [0, 0.4])
@pytest.mark.parametrize("camera", [0, 2], ids=["front", "side"])
def test_standing_is_found_before_during_and_after_a_walk(camera, noise):
    masks = rig("circle-3")[camera][1]
    holds = np.ones(len(masks), int)
    holds[[0, len(masks) // 2, -1]] = 50, 30, 40
    waiting = Sequence(renumbered(masks, np.repeat(np.arange(len(masks)), holds)))
    found = standing(Degradation(noise=noise).apply(waiting, 1).silhouettes, 20)
    true = np.repeat(holds > 1, holds)
    assert (true & ~found).sum() <= 6
    assert (found & ~true).sum() <= 12


def test_a_walk_of_one_second_is_kept_and_the_wait_is_not():
    walk = stick_figure.images(25)
    assert standing(Silhouettes.of(walk[:1] * 60 + walk), 25).sum() == pytest.approx(60, abs=2)


def test_someone_who_only_stands_is_left_for_the_method_to_refuse():
    assert not standing(renumbered(rig()[0][1], [20] * 80), 20).any()


@pytest.mark.parametrize(
    ("simulation", "cameras"),
    [(Treadmill, ("front", "profile")), (Corridor, ("c05", "c11")), (Ellipse, ())],
)
def test_no_walk_is_taken_for_standing_lying_or_lagging(simulation, cameras):
    recordings = simulation(people=2).open(None).recordings
    walk = [
        r for r in recordings if (r.subject, r.walk) == (recordings[0].subject, recordings[0].walk)
    ]
    filmed = [
        (each.calibration, masks.take(range(min(len(masks), 120))))
        for each in walk
        if (not cameras or each.camera in cameras) and (masks := each.load())
    ]
    assert len(filmed) == 2
    for _, masks in filmed:
        assert not standing(masks, 30).any()
        assert quarter_turns([posture(masks)] * 30, [None] * 30) == [0] * 30
    assert lags(filmed) == [0, 0]


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_camera_sees_the_turned_picture(turns):
    camera, masks = rig()[1]
    camera = replace(camera, dist=np.array([-0.2, 0.05, 0.01, -0.02, 0.01]))
    assert np.array_equal(images(turn(masks, turns)), np.rot90(images(masks), turns, (1, 2)))
    point = (0.4, -0.3, 1.5)
    x, y = np.rint(camera.project(point)).astype(int)
    picture = np.zeros(camera.size[::-1])
    picture[y, x] = 1
    ((row, column),) = np.argwhere(np.rot90(picture, turns))
    offset = turn_camera(camera, turns).project(point) - (column, row)
    assert np.abs(offset).sum() == pytest.approx(np.abs(camera.project(point) - (x, y)).sum())


@pytest.mark.parametrize("late", [(0, 1, 0, 0, 0), (6, 0, 0, 0, 0), (0, -14, 3, 0, 9), (0, 5)])
@pytest.mark.parametrize("walk", ["straight-1", "circle-3"])
def test_lags_are_found(walk, late):
    filmed = [(c, shift(masks, -lag)) for (c, masks), lag in zip(rig(walk), late, strict=False)]
    found = np.array(lags(filmed))
    assert np.ptp(found - late) == 0
    assert (found == 0).sum() == late.count(0)


@pytest.mark.parametrize("walk", ["straight-1", "straight-2", "left-1", "right-1"])
def test_cameras_that_share_only_a_few_frames_have_no_lag(walk):
    room, filmed = Room(seed=3), []
    for n, (name, camera) in enumerate(room.calibrations().items()):
        masks = room.film("001", walk, name)
        half, positions = len(masks) // 2, np.arange(len(masks))
        filmed.append(
            (camera, masks.take(positions[: half + 4] if n < 2 else positions[half - 4 :]))
        )
    assert lags(filmed) == [0] * 4


def test_an_error_of_calibration_is_no_lag():
    spoil = Degradation(calibration_error=1).apply
    filmed = [(spoil(Sequence(m, 20, c), n).camera, m) for n, (c, m) in enumerate(rig())]
    assert lags(filmed) == [0] * len(CAMERAS)


@pytest.mark.parametrize("fps", [6, 10, 30, 120, 240])
def test_the_frame_rate_follows_from_the_steps(fps):
    walk = stick_figure.images(3 * fps, step=0.55 * fps, speed=90 / fps)
    assert estimate([Silhouettes.of(walk)]) == pytest.approx(fps, rel=0.04)
    assert estimate([Silhouettes.of(walk[:1] * 2 * fps + walk)]) == pytest.approx(fps, rel=0.06)


def test_walks_at_one_rate_share_it_and_a_second_rate_is_kept_apart():
    estimates = [23.0, 25.0, 28.0] * 6 + [9.0, 10.0, 11.0, None, 55.0]
    assert pooled(estimates) == [25] * 18 + [10, 10, 10, 25, 25]


def test_a_rate_that_cannot_be_known_is_asked_for():
    with pytest.raises(Unusable, match=r"dataset\.fps"):
        frame_rate([Sequence(stick_figure.walk(5))])


def test_hullmatch_times_a_probe_that_comes_with_no_rate():
    camera, masks = rig("circle-3")[2]
    slow = renumbered(masks, range(0, len(masks), 2))
    stated, unstated = (Hullmatch().extract(Sequence(slow, fps, camera)) for fps in (10, None))
    assert unstated.path.speeds.mean() == pytest.approx(stated.path.speeds.mean(), rel=0.2)


def put_studio(root, turns, late):
    """With no frame rate. Each camera is turned clockwise, and misses its first frames."""
    for position, each in enumerate(studio()):
        own, folder = turns.get(each.camera, 0), root / each.subject / each.walk / each.camera
        pictures = images(masks_of(position))[late.get(each.camera, 0) :]
        put_frames(folder, [np.rot90(image, -own) * np.uint8(255) for image in pictures])
        camera = turn_camera(each.calibration, -own % 4)
        P = camera.K @ np.column_stack([camera.R, camera.t])
        put(root / f"{each.camera}.txt", "\n".join(" ".join(map(str, row)) for row in P))
    return root


def test_a_calibrated_rig_is_turned_upright_and_brought_into_step(tmp_path, cli):
    root = put_studio(tmp_path / "rig", {"c01": 1, "c03": 2, "c05": 3}, {"c05": 12})
    found = surveyed(root, calibration="{camera}.txt")
    truth = {(r.subject, r.walk, r.camera): n for n, r in enumerate(studio())}
    for row in found.findings:
        position = truth[ids := found.catalogue.ids(row)]
        masks = masks_of(position)
        expected = shift(renumbered(masks, range(len(masks))), 1)
        kept = range(12 * (ids[2] == "c05"), len(masks))
        assert_same_frames(found.loader(row)(), expected.take(kept))
        true = replace(studio()[position].calibration, dist=np.zeros(5))
        assert found.camera(row).project((1, 0, 1)) == pytest.approx(true.project((1, 0, 1)))
        assert found.fps(row) == pytest.approx(20, rel=0.15)

    data = ("-d", "folder", "--root", root, "-s", "dataset.calibration={camera}.txt", "-f", "json")
    inspection = cli("inspect", *data).json
    assert inspection["calibration"] == "plausible for 5 cameras"
    row = cli("run", "-m", "hullmatch", "-p", "same-view", *data).json[-1]
    assert (row["rank1"], row["unusable"]) == (1, 0)
    for notes in map(" ".join, (inspection["notes"], row["notes"])):
        assert all(text in notes for text in ("c03 upside down", "c05 by +12", "estimated"))


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_one_calibrated_camera_may_be_mounted_any_way_up(tmp_path, turns):
    camera, masks = rig()[2]
    pictures = np.rot90(images(masks), -turns, (1, 2)) * np.uint8(255)
    put_frames(tmp_path / "a/walk1/cam1", pictures)
    camera = turn_camera(camera, -turns % 4)
    np.savetxt(tmp_path / "P.txt", camera.K @ np.column_stack([camera.R, camera.t]))
    assert surveyed(tmp_path, calibration="P.txt").loader(0)().packed() == masks.packed()


def test_the_scores_are_those_of_the_plain_walks(tmp_path, cli):
    def run(name, change, *settings):
        for person in range(4):
            for take in range(2):
                walk = stick_figure.images(first=take * 5, girth=6 + 3 * person, step=13)
                put_frames(tmp_path / name / f"{person}/walk{take}/cam1", change(walk, person))
        data = ("-d", "folder", "--root", tmp_path / name, *settings)
        row = cli("run", "-m", "gei", "-p", "same-view", *data, "-f", "json").json[-1]
        return row["rank1"], " ".join(row["notes"])

    def spoilt(walk, person):
        waits = 40 + 20 * person
        return [np.rot90(image, 1 + person % 3) for image in walk[:1] * waits + walk]

    rank1, notes = run("plain", lambda walk, _: walk, "-s", "dataset.fps=25")
    assert rank1 == 1
    assert not any(word in notes for word in ("Standing", "upright", "estimated"))
    rank1, notes = run("spoilt", spoilt)
    assert rank1 == 1
    assert "Standing was left out of sequences (8)" in notes
    assert "turned upright (8)" in notes


def test_frames_can_be_had_as_recorded_and_are_for_published_figures(tmp_path):
    walk = stick_figure.images()
    waiting = walk[:1] * 40 + walk
    put_frames(tmp_path / "own/a/walk1/cam1", waiting)
    put(tmp_path / "pickles/a/nm-01/090/090.pkl", pickle.dumps(np.array(waiting)))
    assert len(surveyed(tmp_path / "own").loader(0)()) == pytest.approx(len(walk), abs=2)
    assert len(surveyed(tmp_path / "own", as_recorded=True).loader(0)()) == len(waiting)
    assert len(surveyed(tmp_path / "pickles", "opengait").loader(0)()) == len(waiting)


def test_casia_a_needs_no_correction(real_data):
    found = surveyed(real_data / "casia-a.zip", "casia-a")
    assert len(found.corrections) == 240
    assert not any(each.changes for each in found.corrections.values())
