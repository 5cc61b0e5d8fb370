import numpy as np
import pytest

from gaitbench.vision.camera import Camera
from gaitbench.vision.fourier import ANGULAR, describe
from gaitbench.vision.rendering import overlap, render
from gaitbench.vision.silhouettes import Silhouette
from gaitbench.vision.upright import (
    HEIGHT,
    WIDTH,
    pack,
    render_upright,
    unpack,
    upright_camera,
    warp_upright,
)
from gaitbench.vision.volume import Volume
from oracles import alignment

EYES = [(4, 0, 1.2), (0, -3, 2), (-8, 8, 4), (0, 1.2, 2.4), (2, 1, 0.3)]
"""From the walker's feet: level, above, far, close and steep, and low."""


@pytest.fixture(scope="module")
def walker(enrolled):
    cycle = enrolled()
    return cycle.volumes[5], cycle.stride.position(cycle.frames)[5]


def same(first, second):
    return overlap(Silhouette.crop(first.astype("u1")), Silhouette.crop(second.astype("u1")))


@pytest.mark.parametrize("eye", EYES)
def test_an_upright_rendering_is_the_oracles(walker, eye):
    volume, feet = walker
    eye = np.add(eye, [*feet, 0])
    (image,) = unpack(render_upright([volume], [eye], [feet]))
    assert same(image, alignment.render(volume.points().T, upright_camera(eye, feet))) > 0.95
    assert not Silhouette.crop(image.astype("u1")).touches_border((WIDTH, HEIGHT))


@pytest.mark.parametrize("eye", EYES)
def test_a_warped_silhouette_lands_on_the_rendering(walker, eye):
    volume, feet = walker
    eye = np.add(eye, [*feet, 0])
    aside = np.add((0.4, 0.4, 0.9), [*feet, 0])
    camera = Camera.looking_at(
        aside, position=eye, focal=600, size=(1280, 960), dist=(-0.2, 0.04, 0, 0, 0)
    )
    warped = warp_upright(render(volume, camera), camera, feet)
    assert same(unpack(warped), unpack(render_upright([volume], [eye], [feet]))[0]) > 0.92


def test_coarse_voxels_leave_no_gaps_and_nothing_piles_up_at_the_edge():
    wall = Volume.from_occupancy(np.ones((1, 10, 20)), (0, -0.225, 0.025), 0.05)
    views = unpack(render_upright([wall] * 2, [(5, 0, 1), (5, 3, 1)], [(0, 0), (0, 3)]))
    drawn = Silhouette.crop(views[0].astype("u1")).mask
    assert drawn.all()
    np.testing.assert_allclose(drawn.shape, (80, 40), atol=4)
    assert not views[1].any()


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (2, 1), (4, 1), (6, 1), (8, 1), (3, 2)])
def test_descriptors_are_those_of_a_polar_image(walker, rows, columns):
    volume, feet = walker
    views = render_upright([volume] * 3, np.add(EYES[:3], [*feet, 0]), [feet] * 3)
    expected = np.array(
        [alignment.describe(v, 140, rows, columns, 128, 256) for v in unpack(views)]
    )
    assert np.median(np.abs(describe(views, 140, rows, columns) - expected)) < 0.003
    assert np.linalg.norm(describe(views, 140, rows, columns) - expected) < 0.05 * np.linalg.norm(
        expected
    )


def test_a_disc_has_no_angular_frequency_and_a_sinc_of_radial_ones():
    y, x = np.indices((HEIGHT, WIDTH))
    (descriptors,) = describe(pack([np.hypot(x - 50, y - 90) < 32]), 140, 1).reshape(1, -1, ANGULAR)
    assert descriptors[:, 1:].max() < 0.01
    expected = [1 / 3, *np.abs(np.sinc(np.arange(1, 4) / 3))]
    np.testing.assert_allclose(descriptors[:, 0], expected, atol=0.01)


def test_blank_full_and_chequered_views_have_finite_descriptors():
    chequered = np.indices((HEIGHT, WIDTH)).sum(axis=0) % 2
    blank, *others = describe(pack([chequered * 0, chequered * 0 + 1, chequered]), 140, 6)
    assert not blank.any()
    assert np.isfinite(others).all()


def test_impossible_volumes_are_blank_and_other_sizes_of_view_are_refused():
    places = [((0, 0, np.nan), 0.01), ((0, 0, 0), 1e-39)]
    volumes = [Volume.from_occupancy(np.ones((3, 3, 3)), *place) for place in places]
    assert not render_upright(volumes, [(5, 0, 1)] * 2, [(0, 0)] * 2).any()
    with pytest.raises(ValueError, match="192 by 128"):
        describe(pack(np.ones((1, 64, 44))), 140, 4)
