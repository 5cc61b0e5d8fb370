import zipfile
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stick_figure import figure, images, walk

from gaitbench import Unusable
from gaitbench.vision.cycles import find_steps, key_frames, steps_of
from gaitbench.vision.normalisation import normalise
from gaitbench.vision.silhouettes import Silhouettes
from gaitbench_plugins.simulator.corridor import Corridor
from gaitbench_plugins.simulator.studio import Studio
from gaitbench_plugins.simulator.truth import truth

TRUE = 3.3 + 12 * np.arange(6)


def errors(found, true):
    return np.abs(np.subtract.outer(found, true)).min(axis=1)


@settings(max_examples=25)
@given(st.floats(5, 35), st.floats(0.3, 0.7))
def test_any_cadence_is_found_with_no_frame_rate(step, offset):
    keys = key_frames(walk(round(5 * step), step=step, first=offset * step, speed=0))
    assert keys == pytest.approx(step * (offset + np.arange(5)), abs=0.06 * step)


def test_cycles_are_triples_of_key_frames():
    steps = find_steps(walk(), fps=25)
    assert steps.key_frames == pytest.approx(TRUE, abs=0.5)
    assert steps.cycles.tolist() == [steps.key_frames[n : n + 3].tolist() for n in range(4)]
    assert steps.period == pytest.approx(24, abs=0.3)


def test_a_walker_who_speeds_up_is_followed():
    phase = np.cumsum(np.linspace(1 / 15, 1 / 11, 200)) + 0.4
    keys = key_frames(Silhouettes.of(figure(200, each) for each in phase), fps=25)
    assert keys == pytest.approx(np.interp(np.arange(1, 17), phase, np.arange(200)), abs=1)


def test_blank_and_missing_frames_keep_their_place_in_time():
    frames = [image * (number % 7 != 0) for number, image in enumerate(images())]
    numbers = [number for number in range(70) if number % 11 != 5]
    keys = key_frames(Silhouettes.of([frames[n].astype(bool) for n in numbers], numbers), fps=25)
    assert keys == pytest.approx(TRUE, abs=0.5)


@pytest.mark.parametrize("gap", [30, 10**9])
def test_no_cycle_spans_a_long_gap(gap):
    steps = find_steps(Silhouettes.of(images(45) * 2, [*range(45), *range(45 + gap, 90 + gap)]))
    assert len(steps.cycles) == 4
    assert np.diff(steps.cycles) == pytest.approx(12, abs=1)


def test_every_other_frame_gives_the_same_key_frames():
    keys = key_frames(Silhouettes.of(images()[::2], range(500, 570, 2)), fps=25)
    assert keys == pytest.approx(500 + TRUE, abs=0.5)


@pytest.mark.parametrize("fps", [25, None])
@pytest.mark.parametrize("count", [1, 2, 9, 22])
def test_less_than_a_cycle_is_unusable(count, fps):
    with pytest.raises(Unusable, match="gait cycle"):
        key_frames(walk(count), fps)


@pytest.mark.parametrize("fps", [25, None])
@pytest.mark.parametrize("fidgeting", [0, 0.1])
def test_standing_is_not_walking(fidgeting, fps):
    phases = np.random.default_rng(0).normal(0.2, fidgeting, 80)
    with pytest.raises(Unusable, match="no whole gait cycle"):
        key_frames(Silhouettes.of(figure(200, phase) for phase in phases), fps)


@pytest.mark.parametrize(
    ("kind", "camera", "walks", "tolerance"),
    [
        (Studio, "c01", ("straight-1", "circle-1.5"), 1),
        (Studio, "c03", ("straight-1", "circle-3"), 1),
        (Studio, "c05", ("straight-1", "circle-1.5"), 1),
        (Corridor, "rear", ("straight-1", "curved-1"), 1),
        (Corridor, "side", ("straight-1", "curved-1"), 2),
    ],
)
def test_key_frames_match_the_simulator(kind, camera, walks, tolerance):
    data, found = kind(seed=5), []
    for subject in ("001", "002", "003", "004"):
        for name in walks:
            keys = key_frames(
                data.film(subject, name, camera), data.fps, data.calibrations()[camera]
            )
            found += list(errors(keys, truth(data, subject, name, camera).mid_stances))
    assert len(found) >= 40
    assert np.mean(np.array(found) <= tolerance) >= 0.95


def test_a_frontal_walk_cropped_to_the_walker_still_has_key_frames():
    data = Studio(seed=5)
    walker = normalise(data.film("001", "straight-1", "c01"), 128, 88)
    keys = key_frames(Silhouettes.of(walker.images >= 128, walker.frames))
    assert errors(keys, truth(data, "001", "straight-1").mid_stances).max() < 2


def test_a_calibration_in_the_wrong_units_does_not_hide_the_steps():
    data = Studio(seed=5)
    walker, camera = normalise(data.film("001", "straight-1", "c05")), data.calibrations()["c05"]
    keys = steps_of(walker, 20, replace(camera, t=1000 * camera.t)).key_frames
    assert keys == pytest.approx(steps_of(walker, 20, camera).key_frames)


@pytest.mark.parametrize("subject", ["fyc", "lsl", "wyc", "xch"])
def test_a_real_walker_has_one_period_from_every_side(real_data, subject):
    archive, periods = zipfile.ZipFile(real_data / "casia-a.zip"), []
    for take in ("00_1", "45_2", "90_1", "90_2"):
        names = sorted(name for name in archive.namelist() if f"/{subject}-{take}-" in name)
        files = (np.frombuffer(archive.read(name), np.uint8) for name in names)
        periods.append(find_steps(Silhouettes.of(cv2.imdecode(file, 0) for file in files)).period)
    assert periods == pytest.approx([np.median(periods)] * 4, rel=0.12)


def test_a_head_that_is_out_of_step_does_not_hide_the_legs():
    frames = []
    for number, image in enumerate(images()):
        # A hat that rises as the feet part, by twice as much as the head falls.
        lift = round(12 * np.sin(np.pi * (number - 3.3) / 12) ** 2)
        frames.append(cv2.circle(image, (61 + 4 * number, 33 - lift), 11, 255, -1))
    assert key_frames(Silhouettes.of(frames), fps=25) == pytest.approx(TRUE, abs=0.6)
