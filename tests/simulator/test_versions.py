"""Boards follow each set's version, so its pixels may not change without it."""

import json
from dataclasses import replace

import numpy as np
import pytest
from pixel_summaries import FILE, SETS, VARIANTS, differences, summarise

from gaitbench_plugins.simulator import (
    arms,
    body,
    figure,
    gaitbench_datasets,
    gestures,
    pose,
    segmenter,
    simulation,
    studio,
    subtraction,
)

RECORDED = json.loads(FILE.read_text())
RECORD = "run `python tests/pixel_summaries.py`"


@pytest.fixture(autouse=True)
def _forget_scenes():
    memos = (simulation._shared_scene, simulation._calibrations, simulation._background)
    for memo in memos:
        memo.cache_clear()
    yield
    for memo in memos:
        memo.cache_clear()


def moved(name, variant, folder):
    return differences(summarise(name, variant, folder), RECORDED[name][variant])


def test_every_set_is_guarded():
    assert {listing.name for listing in gaitbench_datasets()} == set(SETS)
    assert all(vars(kind)["data_version"] >= 1 for kind in SETS.values())


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("name", SETS)
def test_the_pixels_are_those_of_the_version(name, variant, tmp_path):
    kind = SETS[name]
    assert RECORDED[name]["version"] == kind.data_version, f"This version is new: {RECORD}."
    changes = moved(name, variant, tmp_path)
    assert not changes, (
        f"{name} has changed ({', '.join(changes)}), so old results are not comparable. "
        f"Raise the version, {kind.__name__}.data_version, and {RECORD}."
    )


@pytest.mark.parametrize(
    ("name", "variant", "module", "constant", "value"),
    [
        ("sim-studio", "default", pose, "_BOB", 0.56),
        ("sim-studio", "default", subtraction, "_LIKENESS", 0.052),
        ("sim-studio", "other days", body, "_WEIGHT_BETWEEN_DAYS", 0.03),
        ("sim-corridor", "rough", arms, "_LOYALTY", 0.5),
        ("sim-room", "default", segmenter, "_BLUR", 0.021),
        ("sim-room", "default", gestures, "_RAMP", 0.47),
        ("sim-treadmill", "default", pose, "_BOB", 0.56),
        ("sim-ellipse", "default", pose, "_BOB", 0.57),
        ("mocap", "default", pose, "_BOB", 0.56),
    ],
)
def test_a_small_change_is_noticed(name, variant, module, constant, value, monkeypatch, tmp_path):
    monkeypatch.setattr(module, constant, value)
    assert moved(name, variant, tmp_path)


def test_a_camera_moved_by_a_millimetre_is_noticed(monkeypatch, tmp_path):
    station = studio.RIG["c09"]
    camera = replace(station.camera, t=station.camera.t + np.array([0.001, 0, 0]))
    monkeypatch.setitem(studio.RIG, "c09", replace(station, camera=camera))
    assert "calibrations" in moved("sim-studio", "default", tmp_path)


@pytest.mark.parametrize("name", ["sim-studio", "sim-room", "sim-ellipse"])
def test_another_processors_rounding_is_not(name, monkeypatch, tmp_path):
    """These errors are a million times those of double precision."""
    exact, random = figure.Figure.posed, np.random.default_rng(0)

    def rounded(self, walk):
        ellipsoids = exact(self, walk)
        return ellipsoids + random.normal(0, 1e-10, ellipsoids.shape)

    monkeypatch.setattr(figure.Figure, "posed", rounded)
    assert not moved(name, "default", tmp_path)
