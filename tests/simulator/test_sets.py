"""The generated data sets: what they hold, and what their frames depend on."""

import os
import pickle
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from gaitbench import Card
from gaitbench_plugins.simulator import gaitbench_datasets
from gaitbench_plugins.simulator.corridor import Corridor
from gaitbench_plugins.simulator.ellipse import Ellipse
from gaitbench_plugins.simulator.pose import FOOT
from gaitbench_plugins.simulator.room import Room
from gaitbench_plugins.simulator.studio import Studio
from gaitbench_plugins.simulator.treadmill import Treadmill
from gaitbench_plugins.simulator.truth import truth


@pytest.mark.parametrize(
    ("kind", "people", "walks", "cameras", "views"),
    [
        (Studio, 42, 252, 16, {"front", "oblique", "side"}),
        (Corridor, 50, 600, 14, {"side", "rear"}),
        (Room, 30, 240, 4, {"c1", "c2", "c3", "c4"}),
        (
            Treadmill,
            25,
            100,
            6,
            {"profile", "front-right", "front", "front-left", "back", "back-left"},
        ),
        (Ellipse, 122, 603, 2, {"L", "R"}),
    ],
)
def test_contents(kind, people, walks, cameras, views):
    recordings = kind().open(None).recordings
    assert len({each.subject for each in recordings}) == people
    assert len({each.stamp for each in recordings}) == len(recordings) == walks * cameras
    assert {each.attributes["view"] for each in recordings if each.probe} == views
    assert len(pickle.dumps(recordings[-1].load)) < 1000
    card = Card.read(next(each.card for each in gaitbench_datasets() if each.name == kind.name))
    assert (card.rig["cameras"], card.rig["fps"]) == (cameras, recordings[0].fps)


def test_a_frame_depends_on_nothing_but_its_name():
    script = (
        "import sys, pickle; from gaitbench_plugins.simulator.studio import Studio;"
        "film = Studio(people=9).film('002', 'circle-3', 'c03');"
        "sys.stdout.buffer.write(pickle.dumps(film.take([40, 7]).packed()))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    elsewhere = pickle.loads(
        subprocess.check_output([sys.executable, "-c", script], env=environment)
    )
    here = Studio(people=2).film("002", "circle-3", "c03").packed()
    assert elsewhere == [here[40], here[7]]


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"noise": 2},
        {"masks": "learned"},
        {"another_day": "each"},
        {"arms": "swinging"},
    ],
)
def test_other_pixels_have_other_stamps(change):
    one, other = (Studio(people=1, **given).open(None).recordings[4] for given in ({}, change))
    assert one.stamp != other.stamp
    assert one.load().take([30]).packed() != other.load().take([30]).packed()


def test_the_corridors_middle_is_seen_from_the_side():
    cameras = [station.camera for station in Corridor.rig.values() if station.synchronised]
    assert Counter(round(camera.centre[1], 6) for camera in cameras) == {-1.2: 6, 1.2: 6}
    across = [camera for camera in cameras if abs(camera.R[2, 1]) > 0.95]
    assert len(across) == 2
    assert all(camera.sees([(0, 0, 0), (0, 0, 1.9)]).all() for camera in across)


def test_the_corridors_probe_cameras_are_out_of_step():
    corridor = Corridor(seed=1)
    times = {c: truth(corridor, "001", "straight-1", c).mid_stances for c in ("c01", "c07", "side")}
    assert np.array_equal(times["c01"], times["c07"])
    lag = corridor.lag("001", "straight-1", "side")
    assert abs(lag) > 0.5
    assert np.abs(times["side"] + lag - times["c01"][2]).min() < 0.15


@pytest.mark.parametrize("condition", ["slow", "fast", "incline", "ball"])
def test_the_treadmill_keeps_the_walker_in_view(condition):
    treadmill = Treadmill(seed=1, noise=0)
    film = treadmill.film("001", condition, "profile")
    assert len(film) == 340
    assert not any(film[frame].touches_border(film.size) for frame in range(0, 340, 7))
    assert np.ptp(truth(treadmill, "001", condition).pelvis, axis=0).max() < 0.12


def test_the_belt_carries_planted_feet_back_and_down():
    treadmill = Treadmill(seed=1)
    known = truth(treadmill, "001", "incline")
    ankles = treadmill.scene("001", "incline").pose.origins[:, FOOT : FOOT + 2]
    back, _, down = np.median(
        np.diff(ankles, axis=0)[known.mid_stances.astype(int), known.planted], 0
    )
    assert -30 * back == pytest.approx(0.74 * treadmill.style("001").speed, rel=0.02)
    assert np.degrees(np.arctan(down / back)) == pytest.approx(10, abs=1)
    assert truth(treadmill, "001", "fast").cycle_length < 0.92 * known.cycle_length


def test_the_ellipse_has_the_challenges_probe_counts():
    recordings = [each for each in Ellipse().open(None).recordings if each.camera == "R"]
    names = ("surface", "shoe", "briefcase", "date")
    counts = Counter(" ".join(each.attributes[name] for name in names) for each in recordings)
    assert counts == {
        "G A NB may": 122,
        "G B NB may": 54,
        "C A NB may": 121,
        "C B NB may": 60,
        "G A BF may": 120,
        "G B BF may": 60,
        "G A NB november": 33,
        "C A NB november": 33,
    }


def test_a_briefcase_shows():
    def area(walk):
        return np.mean([each.mask.sum() for each in Ellipse(noise=0).film("001", walk, "R")])

    assert area("G-A-BF-may") > 1.05 * area("G-A-NB-may")


def test_a_run_is_labelled_as_simulated(cli):
    outcome = cli(
        "run", "--method", "gei", "--protocol", "straight-straight", "--set", "dataset.people=2"
    )
    assert outcome.exit_code == 0, outcome.stderr
    assert "simulated" in outcome.stdout.lower()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--root", "."], "Leave out --root"), (["--set", "dataset.noise=-1"], "noise")],
)
def test_mistakes(cli, arguments, message):
    outcome = cli(
        "run", "--method", "gei", "--protocol", "same-view", "--dataset", "sim-studio", *arguments
    )
    assert outcome.exit_code != 0
    assert message in outcome.stderr
