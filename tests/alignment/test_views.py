import numpy as np
import pytest

from gaitbench.vision.boxes import SIDE, Warp, box_camera, box_mesh, cut_box
from gaitbench.vision.camera import Camera
from gaitbench.vision.fourier import ANGULAR, RADIUS, describe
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


def wide_angle(eye, feet, scale=1):
    """It looks past the walker, who therefore leans in its picture."""
    return Camera.looking_at(
        np.add((0.4, 0.4, 0.9), [*feet, 0]),
        position=eye,
        focal=600 * scale,
        size=(1280 * scale, 960 * scale),
        dist=(-0.2, 0.04, 0, 0, 0),
    )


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
    camera = wide_angle(eye, feet)
    warped = warp_upright(render(volume, camera), camera, feet)
    assert same(unpack(warped), unpack(render_upright([volume], [eye], [feet]))[0]) > 0.92


@pytest.mark.parametrize("eye", EYES)
def test_a_warped_rendering_is_what_the_camera_itself_sees(walker, eye):
    volume, feet = walker
    eye = np.add(eye, [*feet, 0])
    camera = wide_angle(eye, feet)
    box = box_camera(camera, feet)
    view = render_upright([volume], [eye], [feet], sharp=True)
    ((bent,),) = unpack(Warp(box_mesh(box, feet)[None])(view[None]))
    assert same(bent, alignment.render(volume.points().T, box)) > 0.93
    assert same(bent, unpack(cut_box(render(volume, camera), camera, box))) > 0.92
    assert not Silhouette.crop(bent.astype("u1")).touches_border((SIDE, SIDE))


def test_a_box_is_the_same_at_any_resolution_and_keeps_a_walkers_height(walker):
    volume, feet = walker

    def seen(volume, scale):
        camera = wide_angle(np.add(EYES[0], [*feet, 0]), feet, scale)
        return unpack(cut_box(render(volume, camera), camera, box_camera(camera, feet)))

    assert same(seen(volume, 1), seen(volume, 3)) > 0.95
    small = Volume(volume.runs, volume.origin, 0.9 * volume.voxel)
    heights = [seen(each, 1).any(axis=1).sum() for each in (small, volume)]
    assert heights[0] / heights[1] == pytest.approx(0.9, abs=0.03)


def test_a_warp_takes_any_mesh_and_only_upright_views():
    full = pack(np.ones((1, 1, HEIGHT, WIDTH)))
    for value in (np.nan, np.inf, -1e9):
        assert not Warp(np.full((1, 2, 17, 25), value, np.float32))(full).any()
    with pytest.raises(ValueError, match="upright"):
        Warp(np.zeros((1, 2, 17, 25), np.float32))(pack(np.ones((1, 1, SIDE, SIDE))))


def test_coarse_voxels_leave_no_gaps_and_nothing_piles_up_at_the_edge():
    wall = Volume.from_occupancy(np.ones((1, 10, 20)), (0, -0.225, 0.025), 0.05)
    views = unpack(render_upright([wall] * 2, [(5, 0, 1), (5, 3, 1)], [(0, 0), (0, 3)]))
    drawn = Silhouette.crop(views[0].astype("u1")).mask
    assert drawn.all()
    np.testing.assert_allclose(drawn.shape, (80, 40), atol=4)
    assert not views[1].any()


@pytest.mark.parametrize(
    ("rows", "columns"), [(1, 1), (2, 1), (4, 1), (6, 1), (8, 1), (2, 2), (3, 2)]
)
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
    expected = [32 / RADIUS, *np.abs(np.sinc(np.arange(1, 4) * 32 / RADIUS))]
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
