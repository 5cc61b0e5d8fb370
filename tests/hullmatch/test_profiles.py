import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitbench.vision.camera import Camera
from gaitbench.vision.rendering import render
from gaitbench.vision.upright import HEIGHT, WIDTH, pack
from gaitbench.vision.volume import Volume
from gaitbench_plugins.hullmatch.atlas import Lookup, Pose, tabulate
from gaitbench_plugins.hullmatch.curves import heading_and_lean, splines
from gaitbench_plugins.hullmatch.profiles import (
    BAND_HEIGHTS,
    CENTRES,
    CROWN,
    GAPS,
    SOLE,
    WIDTHS,
    profiles,
    row_moments,
)
from gaitbench_plugins.hullmatch.sighting import MASS_HEIGHT, Sighting, fullest

MIDDLE = (BAND_HEIGHTS > 0.5) & (BAND_HEIGHTS < 1.4)


def pillar(lean=0.0):
    """An elliptical column, 1.7 m long and facing along x, leaning left about its mass."""
    x, y, z = np.indices((60, 120, 180)) * 0.01 + np.reshape((-0.295, -0.595, 0.005), (3, 1, 1, 1))
    y = y + MASS_HEIGHT * np.sin(lean)
    across, along = y * np.cos(lean) - z * np.sin(lean), y * np.sin(lean) + z * np.cos(lean)
    inside = ((x / 0.12) ** 2 + (across / 0.2) ** 2 < 1) & (along < 1.7)
    return Volume.from_occupancy(inside, (-0.295, -0.595, 0.005), 0.01)


@pytest.fixture(scope="module")
def atlas():
    volume = pillar()
    return tabulate([Pose(volume, phase, 0j, 1 + 0j) for phase in np.arange(8) / 8])


@given(st.integers(0, 1000), st.floats(0, 1))
def test_row_moments_are_plain_sums(seed, density):
    image = np.random.default_rng(seed).random((HEIGHT, WIDTH)) < density
    x = np.arange(WIDTH) - (WIDTH - 1) / 2
    expected = [image[::-1] @ x**order for order in range(3)]
    np.testing.assert_allclose(row_moments(pack(image[None]))[0], expected, atol=1e-3)


def test_a_profile_of_two_legs_under_a_trunk():
    image = np.zeros((HEIGHT, WIDTH), bool)
    image[10:80, 40:50] = image[10:80, 70:80] = image[80:160, 45:85] = True
    heights = np.arange(HEIGHT)[None] * 0.01 + 0.005
    moments = row_moments(pack(image[None, ::-1]))
    (profile,) = profiles(moments, heights, np.full_like(heights, 0.01), np.zeros_like(heights))
    legs, trunk = np.searchsorted(BAND_HEIGHTS, (0.4, 1.2))
    assert profile[WIDTHS][[legs, trunk]] == pytest.approx((0.2, 0.4))
    assert profile[GAPS][legs] > 0.2
    assert profile[GAPS][trunk] == pytest.approx(0, abs=1e-4)
    assert profile[CENTRES][trunk] - profile[CENTRES][legs] == pytest.approx(0.05, abs=0.01)
    assert profile[[SOLE, CROWN]] == pytest.approx((0.12, 1.59), abs=1e-3)


@pytest.mark.parametrize("lean", [0, 0.12])
@pytest.mark.parametrize(
    ("eye", "focal", "k1"),
    [((4, 0.3, 2), 900, 0), ((0.4, -1.8, 2.8), 400, -0.2), ((-9, 7, 0.6), 2500, 0)],
)
def test_one_atlas_predicts_any_camera(atlas, eye, focal, k1, lean):
    camera = Camera.looking_at(
        (0.2, 0, 1), position=eye, focal=focal, size=(800, 800), dist=(k1, 0, 0, 0, 0)
    )
    sighting = Sighting.of(camera, 25, {0: (render(pillar(lean), camera), 0j)})
    leans = np.array([1j * np.sin(lean)])
    (seen,) = sighting.profiles(sighting.ranges, leans)
    eyes = sighting.eyes(sighting.ranges, np.ones(1, complex), leans)
    errors = np.abs(seen - Lookup(eyes).profiles(atlas, np.zeros(1))[0])
    assert errors[WIDTHS][MIDDLE].max() < 0.025
    assert errors[CENTRES][MIDDLE].max() < 0.01
    assert errors[CROWN] < 0.02


def test_a_glance_is_the_mean_of_what_the_eyes_see(atlas):
    lookup = Lookup(np.array([(4, 0, 2), (0, -1.8, 2.8), (-7, 7, 0.6)]))
    expected = lookup.series(atlas)[:, 0].mean(axis=0)
    np.testing.assert_allclose(lookup.means([atlas])[0, 0], expected, atol=1e-5)


def test_splines_give_the_lean_of_a_circle():
    times, speed, radius = np.linspace(0, 3, 60), 1.3, 1.5
    value, slope, bend = splines(times)
    places = radius * np.exp(1j * speed / radius * times)
    curve = np.linalg.lstsq(value, places)[0]
    headings, leans = heading_and_lean(slope @ curve, bend @ curve)
    angle = np.arctan(speed**2 / (radius * 9.81))
    np.testing.assert_allclose(headings, 1j * places / radius, atol=0.01)
    np.testing.assert_allclose(leans, -np.sin(angle) * places / radius, atol=0.005)


def test_the_fullest_stretch_is_kept():
    frames = np.r_[0:5, 1000:1020, 10**9]
    assert fullest(frames, 100).tolist() == list(range(1000, 1020))
