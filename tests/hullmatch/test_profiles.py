import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitbench.vision.camera import Camera
from gaitbench.vision.rendering import render
from gaitbench.vision.upright import HEIGHT, WIDTH, pack, warp_upright
from gaitbench.vision.volume import Volume
from gaitbench_plugins.hullmatch.curves import heading_and_lean, splines
from gaitbench_plugins.hullmatch.profiles import (
    BAND_HEIGHTS,
    CENTRES,
    CROWN,
    GAPS,
    SOLE,
    STATURE,
    WIDTHS,
    profiles,
    row_moments,
)
from gaitbench_plugins.hullmatch.sighting import MASS_HEIGHT, Sighting

MIDDLE = (BAND_HEIGHTS > 0.5) & (BAND_HEIGHTS < 1.4)


def pillar(lean=0.0):
    """An elliptical column, 1.7 m long and facing along x, leaning left about its mass."""
    x, y, z = np.indices((60, 120, 180)) * 0.01 + np.reshape((-0.295, -0.595, 0.005), (3, 1, 1, 1))
    y = y + MASS_HEIGHT * np.sin(lean)
    across, along = y * np.cos(lean) - z * np.sin(lean), y * np.sin(lean) + z * np.cos(lean)
    inside = ((x / 0.12) ** 2 + (across / 0.2) ** 2 < 1) & (along < 1.7)
    return Volume.from_occupancy(inside, (-0.295, -0.595, 0.005), 0.01)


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
    assert profile[CROWN] == pytest.approx(1.59, abs=1e-3)
    metres = profile * profile[CROWN] / STATURE
    legs, trunk = np.searchsorted(BAND_HEIGHTS, (0.4, 1.2))
    assert metres[WIDTHS][[legs, trunk]] == pytest.approx((0.2, 0.4), abs=1e-4)
    assert metres[GAPS][legs] > 0.2
    assert metres[GAPS][trunk] == pytest.approx(0, abs=1e-4)
    assert metres[CENTRES][trunk] - metres[CENTRES][legs] == pytest.approx(0.05, abs=0.01)
    assert metres[SOLE] == pytest.approx(0.12, abs=1e-3)


@pytest.mark.parametrize("lean", [0, 0.12])
@pytest.mark.parametrize(
    ("eye", "focal", "k1"),
    [((4, 0.3, 2), 900, 0), ((0.4, -1.8, 2.8), 400, -0.2), ((-9, 7, 0.6), 2500, 0)],
)
def test_a_leaning_walker_is_stood_upright_for_any_camera(eye, focal, k1, lean):
    camera = Camera.looking_at(
        (0.2, 0, 1), position=eye, focal=focal, size=(800, 800), dist=(k1, 0, 0, 0, 0)
    )
    views = warp_upright(render(pillar(lean), camera), camera, (0, 0))[None]
    sighting = Sighting.of(camera.centre, np.zeros(1, int), np.zeros(1, complex), views)
    (seen,) = sighting.profiles(sighting.ranges, np.array([1j * np.sin(lean)]))
    azimuth, scale = np.arctan2(eye[1], eye[0]), seen[CROWN] / STATURE
    width = 2 * np.hypot(0.2 * np.cos(azimuth), 0.12 * np.sin(azimuth))
    assert scale * seen[WIDTHS][MIDDLE] == pytest.approx(width, abs=0.025)
    assert np.ptp(seen[CENTRES][MIDDLE]) < 0.02
    # From above, the far rim of its top is higher than its axis.
    rim = 0.2 * abs(eye[2] - 1.7) / np.hypot(*eye[:2])
    assert 1.68 < seen[CROWN] < 1.72 + rim


def test_splines_give_the_lean_of_a_circle():
    times, speed, radius = np.linspace(0, 3, 60), 1.3, 1.5
    value, slope, bend = splines(times)
    places = radius * np.exp(1j * speed / radius * times)
    curve = np.linalg.lstsq(value, places)[0]
    headings, leans = heading_and_lean(slope @ curve, bend @ curve)
    angle = np.arctan(speed**2 / (radius * 9.81))
    np.testing.assert_allclose(headings, 1j * places / radius, atol=0.01)
    np.testing.assert_allclose(leans, -np.sin(angle) * places / radius, atol=0.005)
