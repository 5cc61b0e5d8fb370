"""Bodies and walks against the statistics, the floor and each other."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaitbench_plugins.simulator import gait, movement, statistics
from gaitbench_plugins.simulator.body import Body, surveyed
from gaitbench_plugins.simulator.chance import chance
from gaitbench_plugins.simulator.figure import dress
from gaitbench_plugins.simulator.movement import sample, turned
from gaitbench_plugins.simulator.pose import CHEST, FOOT, HEAD, SHANK, THIGH, TOES, pose
from gaitbench_plugins.simulator.route import Route
from gaitbench_plugins.simulator.studio import Studio
from gaitbench_plugins.simulator.truth import truth

SUBJECTS = [f"{number:03}" for number in range(1, 21)]


def test_bodies_have_the_surveys_sizes_and_correlations():
    random, table = chance("bodies"), statistics.read("bodies")
    for sex, stature in (("female", 1.628), ("male", 1.756)):
        sizes = np.array([[*surveyed(random, sex == "female").values()] for _ in range(4000)])
        assert sizes[:, 0].mean() == pytest.approx(stature, abs=0.006)
        expected = table[f"{sex}_spread"].T @ table[f"{sex}_spread"]
        scale = np.sqrt(np.outer(expected.diagonal(), expected.diagonal()))
        assert np.abs((np.cov(np.log(sizes).T) - expected) / scale).max() < 0.12


def test_civilians_have_less_muscle_and_vary_more_in_weight():
    random = chance("civilians")
    civilians = [b.measures for b in map(Body.draw, [random] * 3000) if not b.female]
    soldiers = [surveyed(random, female=False) for _ in civilians]

    def ratio(statistic, name):
        return np.divide(*(statistic([m[name] for m in men]) for men in (civilians, soldiers)))

    assert ratio(np.mean, "stature") == pytest.approx(1, abs=0.005)
    assert 0.85 < ratio(np.mean, "bicepscircumferenceflexed") < 0.93
    assert 1.1 < ratio(np.std, "waistdepth") < 1.4


@pytest.mark.parametrize("subject", SUBJECTS[:5])
def test_a_figure_is_as_tall_as_its_measurements(subject):
    studio = Studio(seed=1)
    body, heights = studio.body(subject), studio.scene(subject, "straight-1").ellipsoids[..., 2, :]
    tallest = (heights[..., 3] + np.linalg.norm(heights[..., :3], axis=-1)).max()
    standing = body.measures["stature"] + body.outfit.sole + body.outfit.hair
    assert standing - 0.05 < tallest < standing + 0.02


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.floats(-0.7, 0.7), st.sampled_from([20, 30]))
def test_feet_stay_planted_and_bones_keep_their_length(seed, curvature, fps):
    random = chance(seed)
    body = Body.draw(random)
    walk = gait.walk(gait.Style.draw(random, body.leg), Route.bending(4, curvature), fps, random)
    posed = pose(body, walk)[fps:-fps]
    ankles = posed.origins[:, FOOT : FOOT + 2]
    heels = ankles + posed.axes[:, FOOT : FOOT + 2] @ (-body.heel, 0, -body.ankle_height)
    balls = posed.origins[:, TOES : TOES + 2]
    contacts = np.concatenate([heels, balls], 1)
    assert contacts[..., 2].min() > -0.002
    touching = contacts[..., 2] < 1e-6
    assert touching.any(1).all()
    slips = np.linalg.norm(np.diff(contacts, axis=0), axis=-1)[touching[1:] & touching[:-1]]
    assert len(slips) > 0.5 * len(touching)
    assert slips.max() < 0.001
    hips, knees = posed.origins[:, THIGH : THIGH + 2], posed.origins[:, SHANK : SHANK + 2]
    assert np.linalg.norm(hips - knees, axis=-1) == pytest.approx(body.thigh)
    assert np.linalg.norm(knees - ankles, axis=-1) == pytest.approx(body.leg - body.thigh)
    lowest = dress(body).posed(posed)[..., 2, :]
    assert (lowest[..., 3] - np.linalg.norm(lowest[..., :3], axis=-1)).min() > -0.01


def test_the_truth_marks_where_the_feet_pass():
    studio = Studio(seed=1)
    known, posed = truth(studio, "001", "circle-1.5"), studio.scene("001", "circle-1.5").pose
    ankles = sample(posed.origins[:, FOOT : FOOT + 2], known.mid_stances)
    assert np.abs(turned(ankles[:, 0] - ankles[:, 1], -known.headings)[:, 0]).max() < 0.005
    assert (ankles[..., 2].argmin(1) == known.planted).all()
    assert np.linalg.norm(known.positions - ankles.mean(1)[:, :2], axis=1).max() < 0.1
    x, y = np.diff(known.positions, axis=0).T
    assert np.abs(np.arctan2(y, x) - known.step_headings).max() < np.radians(10)


@pytest.mark.parametrize("radius", [3, 1.5])
def test_circles_have_their_radius(radius):
    points = truth(Studio(seed=1), "002", f"circle-{radius}").pelvis[:, :2]
    *centre, rest = np.linalg.lstsq(np.c_[2 * points, np.ones(len(points))], (points**2).sum(1))[0]
    assert np.sqrt(rest + np.dot(centre, centre)) == pytest.approx(radius, rel=0.04)


def test_people_lean_look_and_shorten_their_steps_in_a_turn():
    studio = Studio(seed=1)

    def habits(subject, walk):
        posed, known = studio.scene(subject, walk).pose, truth(studio, subject, walk)
        feet = posed.origins[:, FOOT : FOOT + 2].mean(1)
        _, inward, up = turned(posed.origins[:, CHEST] - feet, -posed.heading).mean(0)
        gaze = turned(posed.axes[:, HEAD, :, 0], -posed.heading).mean(0)[1]
        places = sample(known.pelvis[:, :2], known.mid_stances)
        step = np.linalg.norm(np.diff(places, axis=0), axis=1).mean()
        return np.degrees(inward / up), np.degrees(gaze), np.log(step)

    change = np.array(
        [np.subtract(habits(s, "circle-1.5"), habits(s, "straight-1")) for s in SUBJECTS]
    )
    lean, gaze, step = change.mean(0)
    assert 3 < lean < 8
    assert 3 < gaze < 12
    assert -0.15 < step < -0.02
    assert change[:, 1].std() > 3


def test_strides_vary_between_people_and_walks_as_measured():
    table, random, route = statistics.read("gait"), chance("strides"), Route.bending(5, 0.0)

    def log_stride(style):
        style = replace(style, speed=1.25)
        walk = gait.walk(style, route, 20, random, belt=1.25)
        legs = movement.to_directions(walk.angles, walk.heading)
        ankles = legs[:, movement.THIGHS] + legs[:, movement.SHANKS]
        times = movement.mid_stances(ankles, walk.heading)[0]
        return np.log(np.mean(times[2:] - times[:-2]))

    styles = [gait.Style.draw(random, 0.82) for _ in range(150)]
    strides = np.array([[log_stride(style) for _ in range(2)] for style in styles])
    person, walk, cycle = (np.linalg.norm(table[key][:, 0]) for key in ("person", "walk", "cycle"))
    assert np.sqrt(np.cov(strides.T)[0, 1]) == pytest.approx(person, rel=0.2)
    between_walks = np.diff(strides).std() / np.sqrt(2)
    assert between_walks == pytest.approx(np.hypot(walk, cycle / 2), rel=0.2)


def test_a_mirrored_gait_is_the_other_side_half_a_cycle_later():
    original = gait.Style.draw(chance("mirror"), 0.82).gait
    phase = np.linspace(0, 1, 7)

    def directions(vector, phase):
        curves = statistics.fourier_basis(phase) @ vector[1:].reshape(statistics.CURVES, -1).T
        return movement.to_directions(curves[:, :-2].reshape(len(phase), -1, 2), 0 * phase)

    expected = directions(original, phase + 0.5) * (1, -1, 1)
    expected[:, :2] *= -1
    expected[:, 6:] = expected[:, np.arange(6, 16) ^ 1]
    assert directions(statistics.mirrored(original[None])[0], phase) == pytest.approx(expected)


def test_the_script_gives_the_committed_statistics(real_data, tmp_path):
    script = Path(__file__).parents[2] / "tools" / "derive_statistics.py"
    archives = [real_data / "ansur2.zip", real_data / "cmu-walks.zip"]
    subprocess.run([sys.executable, script, *archives, "--out", tmp_path], check=True)
    for name, path in statistics.FILES.items():
        for key, value in json.loads((tmp_path / path.name).read_text()).items():
            derived, committed = np.array(value), statistics.read(name)[key]
            if derived.dtype.kind == "U":
                assert (derived == committed).all()
            elif derived.ndim == 2:  # An eigenvector's sign is arbitrary.
                assert np.allclose(derived.T @ derived, committed.T @ committed, atol=1e-4), key
            else:
                assert np.allclose(derived, committed, atol=2e-4), key
